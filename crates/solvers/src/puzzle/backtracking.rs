//! Depth first, in move order, where positions do not repeat.

use hissho_base::{memory, watch};
use hissho_rules::{Halt, Key, Rules, Step};

use super::{Aim, Finding, Progress};
use crate::path::Path;
use crate::table::Table;
use crate::{breadth, unless_cyclic};

/// Backtracking gives up at this depth, where play is likely to be endless.
const DEEPEST: usize = 4_096;
/// A dead end is remembered if it took this many expansions.
const WORTH_REMEMBERING: u64 = 32;

/// The first route in move order. It gives up at a cycle.
pub fn backtrack<K: Key>(rules: &mut dyn Rules<K>, root: K, _: Aim, _: &mut Progress) -> Step<Finding, K> {
    let mut path = Path::new();
    Ok(match unless_cyclic(goals(rules, &mut path, root, 1))? {
        None => Finding::GaveUp,
        Some(goals) if goals.is_empty() => Finding::Unsolvable,
        Some(_) => Finding::Route(path.choices().collect()),
    })
}

/// The distinct goal positions.
pub fn solutions<K: Key>(rules: &mut dyn Rules<K>, root: K) -> Step<Vec<K>, K> {
    if rules.ending(root)?.is_some() {
        return Ok(vec![root]);
    } else if let Some(goals) = unless_cyclic(goals(rules, &mut Path::new(), root, usize::MAX))? {
        return Ok(goals);
    }
    Ok(breadth::reachable(rules, root, false, crate::Tuning::default())?
        .into_iter()
        .filter(|it| it.ending.is_some())
        .map(|it| it.key)
        .collect())
}

/// Up to `most` distinct goals. If there are so many, the path leads to the last. It needs little memory, since it
/// remembers only what was costly to search.
fn goals<K: Key>(rules: &mut dyn Rules<K>, path: &mut Path<K, u64>, root: K, most: usize) -> Step<Vec<K>, K> {
    // The images of a dead end are dead ends, but those of a goal are other goals.
    let class_of = |rules: &mut dyn Rules<K>, key| if most == 1 { rules.canonical_key(key) } else { Ok(key) };
    let mut done = Table::default();
    let mut goals = Vec::new();
    class_of(rules, root)?;
    path.enter(rules, root, watch::positions)?;
    while goals.len() < most {
        let depth = path.depth();
        match path.advance() {
            Some((edge, _)) if edge.ending().is_some() => {
                if done.insert(edge.to, ())? {
                    memory::push(&mut goals, edge.to)?;
                }
            }
            Some((edge, _)) if done.get(&class_of(rules, edge.to)?).is_some() => {}
            Some(_) if depth == DEEPEST => return Err(Halt::Cycle(Vec::new()).into()),
            Some((edge, _)) => drop(path.enter(rules, edge.to, watch::positions)?),
            None => match path.leave() {
                Some(frame) if watch::positions() - frame.data >= WORTH_REMEMBERING => {
                    done.insert(class_of(rules, frame.key)?, ())?;
                }
                Some(_) => {}
                None => break,
            },
        }
    }
    Ok(goals)
}

/// The first `most` sequences of moves to a goal that repeat no position, each as the indices of its moves.
pub fn lines<K: Key>(rules: &mut dyn Rules<K>, root: K, most: usize) -> Step<Vec<Vec<usize>>, K> {
    /// What a move will take as a value, so that too many are refused before they are made.
    const MOVE_BYTES: usize = 64;
    if rules.ending(root)?.is_some() {
        return Ok(vec![Vec::new(); most.min(1)]);
    }
    let mut path = Path::unchecked();
    let mut lines = Vec::new();
    let mut moves = 0;
    let mut on_path = std::collections::HashSet::from([root]);
    // From these no goal can be reached past the path. That holds until the path gives up a position that led to one.
    let mut dead_ends = Table::default();
    path.enter(rules, root, || (0, watch::positions()))?;
    while lines.len() < most && path.depth() > 0 {
        match path.advance() {
            Some((edge, _)) if edge.ending().is_some() => {
                moves += path.depth();
                memory::ensure(moves, MOVE_BYTES)?;
                memory::push(&mut lines, path.choices().collect())?;
            }
            Some((edge, _)) if on_path.contains(&edge.to) || dead_ends.get(&edge.to).is_some() => {}
            Some((edge, _)) => {
                if path.enter(rules, edge.to, || (lines.len(), watch::positions()))?.is_none() {
                    on_path.insert(edge.to);
                }
            }
            None => {
                let Some(frame) = path.leave() else { break };
                let (lines_before, positions_before) = frame.data;
                on_path.remove(&frame.key);
                if lines.len() > lines_before {
                    dead_ends = Table::default();
                } else if watch::positions() - positions_before >= WORTH_REMEMBERING {
                    dead_ends.insert(frame.key, ())?;
                }
            }
        }
    }
    Ok(lines)
}
