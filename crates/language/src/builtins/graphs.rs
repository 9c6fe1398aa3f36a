//! The standard families of graphs, as maps from each node to a list of its neighbours.

use hissho_base::{Result, bail, memory, watch};
use hissho_theory::graphs;

use crate::value::{Map, Value};

/// About what a node takes, besides its list.
const NODE_BYTES: usize = 160;

fn graph<N: Into<Value> + Copy>(nodes: impl Iterator<Item = N>, near: impl Fn(N) -> Vec<N>) -> Result<Value> {
    let entry = |node: N| watch::check().map(|()| (node.into(), Value::list(near(node))));
    Ok(nodes.map(entry).collect::<Result<Map>>()?.into())
}

/// On the nodes `1..count`.
fn numbered(count: &Value, near: impl Fn(usize, usize) -> Vec<usize>) -> Result<Value> {
    let count = count.as_count()?;
    memory::ensure(count, NODE_BYTES)?;
    graph(1..=count, |node| near(node, count))
}

pub fn path(count: &Value) -> Result<Value> {
    numbered(count, |node, count| [node - 1, node + 1].into_iter().filter(|it| (1..=count).contains(it)).collect())
}

pub fn cycle(count: &Value) -> Result<Value> {
    if count.as_count()? < 3 {
        bail!("a cycle has at least 3 nodes");
    }
    numbered(count, |node, count| {
        let [before, after] = [count - 2, 0].map(|step| (node + step) % count + 1);
        vec![before.min(after), before.max(after)]
    })
}

pub fn complete(count: &Value) -> Result<Value> {
    memory::ensure(count.as_count()?.saturating_pow(2), size_of::<Value>())?;
    numbered(count, |node, count| (1..=count).filter(|&other| other != node).collect())
}

pub fn grid(rows: &Value, cols: &Value) -> Result<Value> {
    memory::ensure(rows.as_count()?.saturating_mul(cols.as_count()?), 3 * NODE_BYTES)?;
    let cols = cols.as_int()?;
    let rows = if cols == 0 { 0 } else { rows.as_int()? };
    let is_inside = |&(row, col): &(i64, i64)| (1..=rows).contains(&row) && (1..=cols).contains(&col);
    graph((1..=rows).flat_map(|row| (1..=cols).map(move |col| (row, col))), |(row, col)| {
        [(row - 1, col), (row, col - 1), (row, col + 1), (row + 1, col)].into_iter().filter(is_inside).collect()
    })
}

pub fn all(count: &Value) -> Result<Value> {
    // No class has more than n! of the graphs on numbered nodes.
    let nodes = count.as_count()?;
    let at_least: f64 = (0..nodes.min(64)).map(|earlier| (earlier as f64).exp2() / (earlier + 1) as f64).product();
    memory::ensure(at_least as usize, nodes.saturating_mul(2 * NODE_BYTES))?;
    let as_map = |graph: graphs::Graph| {
        numbered(count, |node, _| graph.arcs[node - 1].iter().map(|&other| other as usize + 1).collect())
    };
    Ok(graphs::all(nodes)?.into_iter().map(as_map).collect::<Result<Vec<_>>>()?.into())
}
