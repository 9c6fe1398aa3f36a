//! Grundy values, depth first with a table. A move that splits is worth the `xor` of its parts.

use super::path::Path;
use super::table::Table;
use crate::base::memory;
use crate::rules::{Halt, Key, Rules, Step};

struct Node {
    /// Where the values of this node's options start among those of the whole path.
    first: usize,
    /// Of the parts so far of the current move.
    sum: u32,
}

pub fn search<K: Key>(rules: &mut dyn Rules<K>, table: &mut Table<K, u32>, root: K) -> Step<u32, K> {
    let (mut path, mut options) = (Path::new(), Vec::new());
    let ending = rules.ending(root)?;
    let mut returned = enter(rules, table, &mut path, root, ending, 0)?;
    loop {
        if let Some(value) = returned {
            let Some((edge, node)) = path.current() else { return Ok(value) };
            node.sum ^= value;
            if edge.ends_move() {
                memory::push(&mut options, std::mem::take(&mut node.sum))?;
            }
        }
        returned = match path.advance() {
            Some((edge, _)) => enter(rules, table, &mut path, edge.to, edge.ending(), options.len())?,
            None => {
                let frame = path.leave().expect("the search ends when the root is left");
                let value = mex(&options[frame.data.first..]);
                options.truncate(frame.data.first);
                table.insert(frame.key, value)?;
                Some(value)
            }
        };
    }
}

/// Gives the value if it needs no search.
#[inline]
fn enter<K: Key>(
    rules: &mut dyn Rules<K>,
    table: &mut Table<K, u32>,
    path: &mut Path<K, Node>,
    mut key: K,
    mut ending: Option<i64>,
    first: usize,
) -> Step<Option<u32>, K> {
    if ending.is_none() {
        if let Some(&value) = table.get(&key) {
            return Ok(Some(value));
        }
        key = rules.representative(key)?;
        if let Some(&value) = table.get(&key) {
            return Ok(Some(value));
        }
        ending = path.enter(rules, key, || Node { first, sum: 0 })?;
    }
    match ending {
        None => Ok(None),
        Some(-1) => Ok(Some(0)),
        Some(_) => Err(Halt::NotLost(key).into()),
    }
}

fn mex(values: &[u32]) -> u32 {
    let mut seen = smallvec::SmallVec::<[u64; 4]>::from_elem(0, values.len() / 64 + 1);
    for &value in values {
        if let Some(word) = seen.get_mut(value as usize / 64) {
            *word |= 1 << (value % 64);
        }
    }
    let full = seen.iter().take_while(|&&word| word == u64::MAX).count();
    64 * full as u32 + seen[full].trailing_ones()
}
