//! Lists of subsets, orders, products and partitions. Each is sized first, so that a vast one is refused at once.

use hissho_base::{Result, memory, watch};

use crate::value::Axis;
use crate::value::{Set, Value};

/// Fails unless `count` collections of `length` items fit.
fn ensure(count: f64, length: usize) -> Result<()> {
    memory::ensure(count as usize, (length + 6) * size_of::<Value>())
}

fn pick(items: &[Value], indices: &[usize]) -> Vec<Value> {
    indices.iter().map(|&index| items[index].clone()).collect()
}

pub fn subsets(collection: &Value, size: Option<&Value>) -> Result<Value> {
    let members = Value::from(Set::of(collection)?).to_vec()?;
    let all = members.len();
    let sizes = size.map(Value::as_count).transpose()?.map_or(0..=all, |size| size..=size.min(all));
    let ways = |size: usize| (0..size.min(all - size)).map(|at| (all - at) as f64 / (at + 1) as f64).product::<f64>();
    ensure(if size.is_some() { sizes.clone().map(ways).sum() } else { (all as f64).exp2() }, *sizes.end())?;
    let mut subsets = Vec::new();
    for size in sizes {
        let mut indices: Vec<_> = (0..size).collect();
        loop {
            watch::check()?;
            subsets.push(Value::set(pick(&members, &indices)));
            let Some(at) = (0..size).rfind(|&at| indices[at] + size - at < all) else { break };
            let next = indices[at] + 1;
            indices.splice(at.., next..next + size - at);
        }
    }
    Ok(subsets.into())
}

pub fn permutations(collection: &Value) -> Result<Value> {
    let items = collection.to_vec()?;
    ensure((1..=items.len()).map(|factor| factor as f64).product(), items.len())?;
    let mut indices: Vec<_> = (0..items.len()).collect();
    let mut orders = Vec::new();
    loop {
        watch::check()?;
        orders.push(Value::from(pick(&items, &indices)));
        if !next_permutation(&mut indices) {
            return Ok(orders.into());
        }
    }
}

/// Moves on to the next order in a dictionary, unless this is the last.
pub fn next_permutation(indices: &mut [usize]) -> bool {
    let Some(rise) = indices.windows(2).rposition(|pair| pair[0] < pair[1]) else { return false };
    let larger = indices.iter().rposition(|&index| index > indices[rise]).unwrap_or(rise);
    indices.swap(rise, larger);
    indices[rise + 1..].reverse();
    true
}

pub fn cartesian(collections: &Value) -> Result<Value> {
    if collections.items()?.take(64).any(|factor| factor.view::<Axis>().is_some()) {
        return Ok(Axis::Product(collections.items()?.map(|factor| Axis::of(&factor)).collect()).into());
    }
    let factors = collections.items()?.map(|factor| factor.to_vec()).collect::<Result<Vec<_>>>()?;
    if factors.iter().any(Vec::is_empty) {
        return Ok(Vec::new().into());
    }
    ensure(factors.iter().map(|factor| factor.len() as f64).product(), factors.len())?;
    let mut indices = vec![0; factors.len()];
    let mut picks = Vec::new();
    loop {
        watch::check()?;
        picks.push(Value::list(factors.iter().zip(&indices).map(|(factor, &index)| factor[index].clone())));
        let Some(at) = (0..factors.len()).rfind(|&at| indices[at] + 1 < factors[at].len()) else {
            return Ok(picks.into());
        };
        indices[at] += 1;
        indices[at + 1..].fill(0);
    }
}

pub fn partitions(total: &Value) -> Result<Value> {
    fn extend(parts: &mut Vec<usize>, rest: usize, found: &mut Vec<Value>) -> Result<()> {
        watch::check()?;
        for part in parts.last().copied().unwrap_or(1)..=rest / 2 {
            parts.push(part);
            extend(parts, rest - part, found)?;
            parts.pop();
        }
        found.push(Value::list(parts.iter().copied().chain((rest > 0).then_some(rest))));
        Ok(())
    }
    let total = total.as_count()?;
    // Hardy and Ramanujan's estimate of how many there are.
    let size = total.max(1) as f64;
    ensure((std::f64::consts::PI * (2.0 * size / 3.0).sqrt()).exp() / (7.0 * size), total.isqrt())?;
    let mut found = Vec::new();
    extend(&mut Vec::new(), total, &mut found).map(|()| found.into())
}
