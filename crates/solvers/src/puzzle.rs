//! One player's search for a goal: breadth first for distances, and by backtracking where positions do not repeat.

use hissho_base::{memory, watch};
use hissho_rules::{Halt, Key, Rules, Step};

use super::breadth::{self, Explorer};
use super::path::Path;
use super::table::Table;
use super::{FAR, Knowledge, Method, retrograde, unless_cyclic};

/// Breadth-first search has this many positions to find a goal before backtracking is tried.
const NEAR: usize = 50_000;
/// Backtracking gives up at this depth, where play is likely to be endless.
const DEEPEST: usize = 4_096;
/// A dead end is remembered if it took this many expansions.
const WORTH_REMEMBERING: u64 = 32;

/// Once single searches have cost as much as the whole graph would, the whole graph is solved for all later ones.
#[derive(Default)]
pub struct Effort {
    spent: usize,
    tried_at: usize,
}

enum Nearest {
    Goal(Vec<usize>),
    Unsolvable,
    GaveUp,
}

fn nearest<K: Key>(
    rules: &mut dyn Rules<K>,
    root: K,
    moves: usize,
    positions: usize,
    effort: &mut Effort,
) -> Step<Nearest, K> {
    let mut explorer = Explorer::new(rules, root, false)?;
    for depth in 0.. {
        effort.spent += explorer.last_layer().len();
        if let Some(goal) = explorer.last_layer().find(|&at| explorer.found[at].ending.is_some()) {
            return Ok(Nearest::Goal(explorer.choices_to(goal)));
        } else if depth == moves || explorer.found.len() > positions {
            return Ok(Nearest::GaveUp);
        } else if !explorer.advance(rules)? {
            break;
        }
    }
    Ok(Nearest::Unsolvable)
}

/// The indices of the fewest moves to a goal, the first such in move order.
pub fn shortest<K: Key>(rules: &mut dyn Rules<K>, root: K) -> Step<Option<Vec<usize>>, K> {
    Ok(match nearest(rules, root, usize::MAX, usize::MAX, &mut Effort::default())? {
        Nearest::Goal(choices) => Some(choices),
        _ => None,
    })
}

fn settled<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K) -> Step<Option<i64>, K> {
    let effort = &mut knowledge.puzzle;
    let is_due = effort.spent > 2 * effort.tried_at + NEAR;
    if is_due {
        effort.tried_at = effort.spent;
    }
    retrograde::analyse_within(rules, &mut knowledge.settled, root, if is_due { effort.spent } else { 0 })
}

pub(super) fn distance<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    most: usize,
) -> Step<Option<u64>, K> {
    if let Some(value) = settled(knowledge, rules, root)? {
        return Ok((value > 0).then_some((FAR - value) as u64));
    }
    Ok(match nearest(rules, root, most, usize::MAX, &mut knowledge.puzzle)? {
        Nearest::Goal(choices) => Some(choices.len() as u64),
        _ => None,
    })
}

pub(super) fn is_solvable<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
) -> Step<(bool, Method), K> {
    if let Some(value) = settled(knowledge, rules, root)? {
        return Ok((value > 0, Method::BreadthFirst));
    }
    let mut found = nearest(rules, root, usize::MAX, NEAR, &mut knowledge.puzzle)?;
    if let Nearest::GaveUp = found {
        if let Some(goals) = unless_cyclic(backtrack(rules, root, 1))? {
            return Ok((!goals.is_empty(), Method::Backtracking));
        }
        found = nearest(rules, root, usize::MAX, usize::MAX, &mut knowledge.puzzle)?;
    }
    Ok((matches!(found, Nearest::Goal(_)), Method::BreadthFirst))
}

/// The distinct goal positions.
pub fn solutions<K: Key>(rules: &mut dyn Rules<K>, root: K) -> Step<Vec<K>, K> {
    if rules.ending(root)?.is_some() {
        return Ok(vec![root]);
    } else if let Some(goals) = unless_cyclic(backtrack(rules, root, usize::MAX))? {
        return Ok(goals);
    }
    Ok(breadth::reachable(rules, root, false)?.into_iter().filter(|it| it.ending.is_some()).map(|it| it.key).collect())
}

/// Up to `most` distinct goals. It needs little memory, since it remembers only what was costly to search.
fn backtrack<K: Key>(rules: &mut dyn Rules<K>, root: K, most: usize) -> Step<Vec<K>, K> {
    let (mut path, mut done, mut goals) = (Path::new(), Table::default(), Vec::new());
    path.enter(rules, root, watch::positions)?;
    while goals.len() < most {
        let depth = path.depth();
        match path.advance() {
            Some((edge, _)) if done.get(&edge.to).is_some() => {}
            Some((edge, _)) if edge.ending().is_some() => {
                done.insert(edge.to, ())?;
                memory::push(&mut goals, edge.to)?;
            }
            Some(_) if depth == DEEPEST => return Err(Halt::Cycle(Vec::new()).into()),
            Some((edge, _)) => drop(path.enter(rules, edge.to, watch::positions)?),
            None => match path.leave() {
                Some(frame) if watch::positions() - frame.data >= WORTH_REMEMBERING => {
                    done.insert(frame.key, ())?;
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
    let (mut path, mut lines, mut moves) = (Path::unchecked(), Vec::new(), 0);
    let mut on_path = std::collections::HashSet::from([root]);
    path.enter(rules, root, || ())?;
    while lines.len() < most && path.depth() > 0 {
        match path.advance() {
            Some((edge, _)) if edge.ending().is_some() => {
                moves += path.depth();
                memory::ensure(moves, MOVE_BYTES)?;
                memory::push(&mut lines, path.choices().collect())?;
            }
            Some((edge, _)) => {
                if !on_path.contains(&edge.to) && path.enter(rules, edge.to, || ())?.is_none() {
                    on_path.insert(edge.to);
                }
            }
            None => path.leave().into_iter().for_each(|frame| _ = on_path.remove(&frame.key)),
        }
    }
    Ok(lines)
}
