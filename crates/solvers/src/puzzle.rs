//! One player's search for a goal: breadth first for distances, and by backtracking where positions do not repeat.

use hissho_base::{memory, watch};
use hissho_rules::{Halt, Key, Rules, Step};

use super::breadth::Explorer;
use super::path::Path;
use super::table::Table;
use super::{FAR, Knowledge, Method, breadth, retrograde, unless_cyclic};
use crate::{Attempt, Goal};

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

/// A puzzle that cannot be solved is lost, and has no distance.
fn answer(goal: Goal, distance: Option<i64>, method: Method) -> Option<(i64, Method)> {
    let unsolved = if goal == Goal::Value { -1 } else { 0 };
    Some((distance.map_or(unsolved, |distance| goal.of_distance(distance)), method))
}

/// Looks in what retrograde analysis has settled, and settles more once single searches have cost as much.
pub fn solve_with_whole_graph<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    goal: Goal,
) -> Attempt<K> {
    let effort = &mut knowledge.puzzle;
    let is_due = effort.spent > 2 * effort.tried_at + NEAR;
    if is_due {
        effort.tried_at = effort.spent;
    }
    let most = if is_due { effort.spent } else { 0 };
    let Some(distance) = retrograde::analyse_within(rules, &mut knowledge.settled, root, most)? else {
        return Ok(None);
    };
    Ok(answer(goal, (distance > 0).then_some(distance), Method::BreadthFirst))
}

/// Breadth first, if a few positions decide it.
pub fn solve_if_near<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    goal: Goal,
) -> Attempt<K> {
    Ok(match nearest(rules, root, usize::MAX, NEAR, &mut knowledge.puzzle)? {
        Nearest::Goal(choices) => answer(goal, Some(FAR - choices.len() as i64), Method::BreadthFirst),
        Nearest::Unsolvable => answer(goal, None, Method::BreadthFirst),
        Nearest::GaveUp => None,
    })
}

/// Only for [`Goal::Value`]. It gives up at a cycle.
pub fn solve_by_backtracking<K: Key>(_: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K, _: Goal) -> Attempt<K> {
    let goals = unless_cyclic(backtrack(rules, root, 1))?;
    Ok(goals.map(|goals| (if goals.is_empty() { -1 } else { 1 }, Method::Backtracking)))
}

pub fn solve_breadth_first<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    goal: Goal,
) -> Attempt<K> {
    let most = if let Goal::Distance { most, .. } = goal { most } else { usize::MAX };
    Ok(match nearest(rules, root, most, usize::MAX, &mut knowledge.puzzle)? {
        Nearest::Goal(choices) => answer(goal, Some(FAR - choices.len() as i64), Method::BreadthFirst),
        Nearest::Unsolvable | Nearest::GaveUp => answer(goal, None, Method::BreadthFirst),
    })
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
    let mut path = Path::new();
    let mut done = Table::default();
    let mut goals = Vec::new();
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
    let mut path = Path::unchecked();
    let mut lines = Vec::new();
    let mut moves = 0;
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
