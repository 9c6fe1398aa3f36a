//! One player's search for a goal.
//!
//! Of several best routes, every method gives the one with the fewest moves, and then the first in move order. So the
//! answer depends neither on the method nor on the threads.

mod backtracking;
mod best_first;
mod deepening;

use hissho_rules::{Key, Rules, Step};

pub use backtracking::{backtrack, lines, solutions};
pub use best_first::{best_first, greedy};
pub use deepening::deepen;

use crate::breadth::Explorer;
use crate::{Attempt, FAR, Goal, Knowledge, Method, Tuning, retrograde};

/// Which route is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    AnyGoal,
    /// A puzzle that needs more than `most` counts as unsolvable.
    FewestMoves {
        most: usize,
    },
    GreatestTotal,
}

impl Aim {
    fn most_moves(self) -> usize {
        if let Aim::FewestMoves { most } = self { most } else { usize::MAX }
    }
}

/// The index of each move.
pub type Route = Vec<usize>;

pub enum Finding {
    Route(Route),
    Unsolvable,
    GaveUp,
}

/// What is known so far, for a search that a limit cuts short. A cost is a number of moves, or minus a total.
#[derive(Default)]
pub struct Progress {
    /// With its cost.
    pub best: Option<(Route, i64)>,
    /// No route costs less.
    pub least_cost: Option<i64>,
    /// Whether the search may take `estimate` for a bound, and whether it did.
    pub trusts_estimate: bool,
    pub has_used_estimate: bool,
    pub tuning: Tuning,
}

impl Progress {
    fn raise_bound(&mut self, cost: i64) {
        self.least_cost = self.least_cost.max(Some(cost));
    }
}

/// Searches from a position that is no goal.
pub type Router<K> = fn(&mut dyn Rules<K>, K, Aim, &mut Progress) -> Step<Finding, K>;

/// What the puzzle's `estimate` claims to remain.
#[inline(always)]
fn remaining<K: Key>(rules: &mut dyn Rules<K>, key: K) -> Step<i64, K> {
    let limit = hissho_base::limits::SCORE;
    Ok(-rules.hints(key)?.estimate.clamp(-limit, limit))
}

/// Whether the estimate claims more than the route takes, at some position along it.
pub fn refutes_estimate<K: Key>(rules: &mut dyn Rules<K>, root: K, route: &[usize]) -> Step<bool, K> {
    let has_costs = rules.nature().has_costs;
    let mut key = root;
    let mut cost = 0;
    let mut claimed = i64::MIN;
    let mut edges = Vec::new();
    for &choice in route {
        claimed = claimed.max(cost + remaining(rules, key)?);
        edges.clear();
        rules.expand(key, &mut edges)?;
        key = edges[choice].to;
        cost += if has_costs { -edges[choice].gain } else { 1 };
    }
    Ok(claimed > cost)
}

/// Breadth first, if a few positions decide it.
pub fn search_near<K: Key>(rules: &mut dyn Rules<K>, root: K, aim: Aim, progress: &mut Progress) -> Step<Finding, K> {
    let mut explorer = Explorer::new(rules, root, true, progress.tuning)?;
    widen(&mut explorer, rules, aim, progress.tuning.near_positions, progress)
}

pub fn breadth_first<K: Key>(rules: &mut dyn Rules<K>, root: K, aim: Aim, progress: &mut Progress) -> Step<Finding, K> {
    let mut explorer = Explorer::new(rules, root, true, progress.tuning)?;
    widen(&mut explorer, rules, aim, usize::MAX, progress)
}

/// Adds layers to a new explorer, and gives up once it holds more positions than these.
fn widen<K: Key>(
    explorer: &mut Explorer<K>,
    rules: &mut dyn Rules<K>,
    aim: Aim,
    positions: usize,
    progress: &mut Progress,
) -> Step<Finding, K> {
    for depth in 0.. {
        if let Some(goal) = explorer.last_layer().find(|&at| explorer.found[at].ending.is_some()) {
            return Ok(Finding::Route(explorer.choices_to(goal)));
        }
        progress.raise_bound(depth as i64 + 1);
        if depth == aim.most_moves() {
            break;
        } else if explorer.found.len() > positions {
            return Ok(Finding::GaveUp);
        } else if !explorer.advance(rules)? {
            break;
        }
    }
    Ok(Finding::Unsolvable)
}

/// What the searches of one puzzle have taken and shown.
#[derive(Default)]
pub struct Record {
    /// Positions of single searches. Once they cost as much as the whole graph would, that is solved for all later ones.
    pub spent: usize,
    tried_at: usize,
    pub has_used_estimate: bool,
    pub is_estimate_refuted: bool,
}

/// A puzzle that cannot be solved is lost, and has no distance.
pub fn answer(goal: Goal, moves: Option<usize>) -> i64 {
    let unsolved = if goal == Goal::Value { -1 } else { 0 };
    moves.map_or(unsolved, |moves| goal.of_distance(FAR - moves as i64))
}

/// Looks in what retrograde analysis has settled, and settles more once single searches have cost as much.
pub fn solve_with_whole_graph<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    goal: Goal,
) -> Attempt<K> {
    /// Beyond this, a graph with its edges takes too much memory for a mere attempt.
    const MOST_POSITIONS: usize = 4_000_000;
    let record = &mut knowledge.puzzle;
    let is_due =
        record.spent > 2 * record.tried_at + knowledge.tuning.near_positions && record.tried_at < MOST_POSITIONS;
    if is_due {
        record.tried_at = record.spent;
    }
    let most = if is_due { record.spent.min(MOST_POSITIONS) } else { 0 };
    let Some(distance) = retrograde::analyse_within(rules, &mut knowledge.settled, root, most)? else {
        return Ok(None);
    };
    let moves = (distance > 0).then_some((FAR - distance) as usize);
    Ok(Some((answer(goal, moves), Method::BreadthFirst)))
}
