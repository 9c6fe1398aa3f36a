//! Grundy values, depth first with a table. A move that splits is worth the `xor` of its parts.

use foldhash::fast::FixedState;
use hissho_base::memory;
use hissho_rules::{Halt, Key, Rules, Step};
use indexmap::IndexSet;

use super::path::Path;
use super::table::Table;
use crate::Knowledge;

const SHORTEST_POSTPONED: usize = 4;

struct MexFrame {
    /// Where the values of this node's options start among those of the whole path.
    first: usize,
    /// Of the parts so far of the current move.
    sum: u32,
}

enum Descent<K> {
    Solved(u32),
    /// The positions of a path that held too many moves. They are taken up again from the last.
    Postponed(Vec<K>),
}

pub fn solve<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K) -> Step<u32, K> {
    search(rules, &mut knowledge.grundy, root, knowledge.tuning.path_moves)
}

/// `most_moves` bounds those that are held at once, which along a path of wide positions would be quadratic.
fn search<K: Key>(rules: &mut dyn Rules<K>, table: &mut Table<K, u32>, root: K, most_moves: usize) -> Step<u32, K> {
    let mut postponed = IndexSet::<K, FixedState>::default();
    let mut next = root;
    loop {
        match descend(rules, table, next, most_moves)? {
            Descent::Solved(value) if postponed.is_empty() => return Ok(value),
            Descent::Solved(_) => {}
            Descent::Postponed(keys) => {
                for key in keys {
                    if let (earlier, false) = postponed.insert_full(key) {
                        return Err(Halt::Cycle(postponed.split_off(earlier).into_iter().collect()).into());
                    }
                }
            }
        }
        next = postponed.pop().expect("a postponed path has two positions or more");
    }
}

fn descend<K: Key>(
    rules: &mut dyn Rules<K>,
    table: &mut Table<K, u32>,
    root: K,
    most_moves: usize,
) -> Step<Descent<K>, K> {
    let mut path = Path::new();
    let mut options = Vec::new();
    let ending = rules.ending(root)?;
    let mut returned = enter(rules, table, &mut path, root, ending, 0)?;
    loop {
        // A short path is kept, since it would be made again for each of its children.
        if returned.is_none() && path.moves_held() > most_moves && path.depth() >= SHORTEST_POSTPONED {
            return Ok(Descent::Postponed(path.keys().collect()));
        }
        if let Some(value) = returned {
            let Some((edge, node)) = path.current() else { return Ok(Descent::Solved(value)) };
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
    path: &mut Path<K, MexFrame>,
    mut key: K,
    mut ending: Option<i64>,
    first: usize,
) -> Step<Option<u32>, K> {
    if ending.is_none() {
        if let Some(&value) = table.get(&key) {
            return Ok(Some(value));
        }
        key = rules.canonical_key(key)?;
        if let Some(&value) = table.get(&key) {
            return Ok(Some(value));
        }
        ending = path.enter(rules, key, || MexFrame { first, sum: 0 })?;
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
