//! Builds the graph of positions with its edges, and works back from its endings. What stays open is a draw.
//!
//! The graph is also analysed each time that it has grown fourfold, so that a near win is found in a game
//! too large to build.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hissho_base::{Diagnostic, Result, memory, watch};
use hissho_rules::{Edge, Key, Rules, Step};

use super::backward::Analysis;
use crate::FAR;
use crate::table::Table;

struct Graph<K> {
    keys: Vec<K>,
    numbers: Table<K, u32>,
    /// On the scale of [`FAR`], for the positions that need no expanding.
    known: Vec<Option<i64>>,
    arrows: Vec<Arrow>,
    expanded: usize,
}

#[derive(Clone, Copy)]
struct Arrow {
    to: u32,
    from: u32,
    is_again: bool,
}

/// How large a graph may grow, in positions.
#[derive(Clone, Copy)]
pub enum Extent {
    Any,
    /// It then settles all or nothing.
    AtMost(usize),
    /// Beyond that, it goes on only if its layers are narrow.
    UnlessWide(usize),
}

/// The value of `root`, which no terminal rule ends, on the scale of [`FAR`], if it takes about `most` positions or fewer.
pub fn analyse_within<K: Key>(
    rules: &mut dyn Rules<K>,
    settled: &mut Table<K, i64>,
    root: K,
    most: usize,
) -> Step<Option<i64>, K> {
    analyse(rules, settled, None, root, Extent::AtMost(most))
}

/// `earlier` must be finished and exact.
pub fn analyse<K: Key>(
    rules: &mut dyn Rules<K>,
    settled: &mut Table<K, i64>,
    earlier: Option<&Analysis<K>>,
    root: K,
    extent: Extent,
) -> Step<Option<i64>, K> {
    /// A graph that takes so many layers to grow large is narrow.
    const NARROW_DEPTH: i64 = 200;
    let root = rules.canonical_key(root)?;
    if let Some(&value) = settled.get(&root) {
        return Ok(Some(value));
    }
    let mut graph =
        Graph { keys: Vec::new(), numbers: Table::default(), known: Vec::new(), arrows: Vec::new(), expanded: 0 };
    graph.number(root, None)?;
    let mut depth = 0;
    let mut analyse_at = if matches!(extent, Extent::AtMost(_)) { usize::MAX } else { 1 << 14 };
    while graph.expanded < graph.keys.len() {
        let most = match extent {
            Extent::AtMost(most) => most,
            Extent::UnlessWide(most) if depth < NARROW_DEPTH => most,
            _ => usize::MAX,
        };
        if !graph.expand_layer(rules, settled, earlier, most)? {
            return Ok(None);
        }
        depth += 1;
        if graph.keys.len() >= analyse_at {
            analyse_at = 4 * graph.keys.len();
            let value = graph.values()?[0];
            // Beyond the depth of the graph there could be a quicker win.
            if FAR - value.abs() < depth {
                settled.insert(root, value)?;
                return Ok(Some(value));
            }
        }
    }
    let values = graph.values()?;
    let Graph { keys, .. } = graph;
    keys.into_iter().zip(&values).try_for_each(|(key, &value)| settled.insert(key, value).map(drop))?;
    Ok(Some(values[0]))
}

impl<K: Key> Graph<K> {
    fn number(&mut self, key: K, known: Option<i64>) -> Result<u32> {
        let next = u32::try_from(self.keys.len())
            .map_err(|_| Diagnostic::limit("retrograde analysis is limited to 2 ** 32 positions"))?;
        let number = *self.numbers.entry(key)?.or_insert(next);
        if number == next {
            memory::push(&mut self.keys, key)?;
            memory::push(&mut self.known, known)?;
        }
        Ok(number)
    }

    /// Says whether the graph has stayed within `most` positions.
    fn expand_layer(
        &mut self,
        rules: &mut dyn Rules<K>,
        settled: &Table<K, i64>,
        earlier: Option<&Analysis<K>>,
        most: usize,
    ) -> Step<bool, K> {
        let mut edges = Vec::new();
        let end = self.keys.len();
        for from in std::mem::replace(&mut self.expanded, end)..end {
            let key = self.keys[from];
            match earlier {
                _ if self.keys.len() > most => return Ok(false),
                _ if self.known[from].is_some() => {}
                Some(analysis) if analysis.holds(key)? => self.known[from] = Some(analysis.value(key)),
                _ => self.known[from] = rules.expand(key, &mut edges)?.map(|stuck| stuck * FAR),
            }
            if edges.iter().any(Edge::wins_at_once) {
                edges.retain(Edge::wins_at_once);
            }
            for edge in edges.drain(..) {
                let key = if edge.ending().is_some() { edge.to } else { rules.canonical_key(edge.to)? };
                let known = edge.ending().map(|value| value * FAR).or_else(|| settled.get(&key).copied());
                let to = self.number(key, known)?;
                memory::push(&mut self.arrows, Arrow { to, from: from as u32, is_again: edge.is_again() })?;
            }
        }
        Ok(true)
    }

    /// Positions are decided in order of remoteness, so a win takes its quickest move and a loss its slowest.
    fn values(&mut self) -> Result<Vec<i64>> {
        memory::ensure(self.keys.len(), 32)?;
        self.arrows.sort_unstable_by_key(|arrow| arrow.to);
        let mut open_moves = vec![0u32; self.keys.len()];
        self.arrows.iter().for_each(|arrow| open_moves[arrow.from as usize] += 1);
        let mut values: Vec<i64> = self.known.iter().map(|known| known.unwrap_or(0)).collect();
        let queued = |node: u32, value: i64| (value.abs(), Reverse(node));
        let decided = values.iter().zip(0..).filter(|(value, _)| **value != 0);
        let mut queue: BinaryHeap<_> = decided.map(|(&value, node)| queued(node, value)).collect();
        while let Some((_, Reverse(node))) = queue.pop() {
            watch::check()?;
            let first = self.arrows.partition_point(|arrow| arrow.to < node);
            for arrow in self.arrows[first..].iter().take_while(|arrow| arrow.to == node) {
                let from = arrow.from as usize;
                let value = values[node as usize];
                let worth = if arrow.is_again { value } else { -value };
                open_moves[from] -= 1;
                if values[from] == 0 && (worth > 0 || open_moves[from] == 0) {
                    values[from] = worth - worth.signum();
                    queue.push(queued(arrow.from, worth - worth.signum()));
                }
            }
        }
        Ok(values)
    }
}
