//! Retrograde analysis, for games whose positions can repeat: it finds the positions that play can reach, and works
//! back from the endings.
//!
//! A small or narrow graph is kept with its edges, in `graph`. A large one is explored in `forward` and solved in
//! `backward`, which keep none. Scoring games are in `scores`.

mod backward;
mod forward;
mod graph;
mod news;
mod perfect_hash;
mod runs;
mod scores;

use hissho_base::{memory, watch};
use hissho_rules::{Key, Rules};

pub(crate) use backward::Analysis;
use forward::Exploration;
pub(crate) use graph::analyse_within;
use graph::{Extent, analyse};
pub(crate) use scores::Scores;
pub use scores::{rank, solve_scores};

use crate::{Attempt, Goal, Knowledge, Method, search};

/// Positions that the search for a forced win may take before any graph is made.
const HEAD_START: u64 = 2_000_000;
/// For so many moves of the exploration, that search gets one position. It then takes about a quarter of the time.
const MOVES_FOR_A_SEARCHED_POSITION: u64 = 8;
/// The same where the layers hardly grow any more, so that the graph is likely to end first.
const MOVES_ONCE_THE_GRAPH_CLOSES: u64 = 48;
/// A graph with more layers is likely to be endless, and an analysis with more passes is quicker with edges.
const MOST_LAYERS: usize = 4_000;
const MOST_PASSES: usize = 200;
const BYTES_WITH_EDGES: usize = 600;

/// Only where the last analysis of a large graph holds the position.
pub fn solve_if_analysed<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    goal: Goal,
) -> Attempt<K> {
    let Some(analysis) = &mut knowledge.analysis else { return Ok(None) };
    let root = rules.canonical_key(root)?;
    if !analysis.holds(root)? {
        return Ok(None);
    }
    let fits_with_edges = analysis.positions().saturating_mul(BYTES_WITH_EDGES) < memory::available();
    let most = if fits_with_edges { MOST_PASSES * analysis.positions() } else { usize::MAX };
    if !analysis.settle(rules, Some(root), goal != Goal::Value, most)? {
        knowledge.analysis = None;
        knowledge.graph = GraphSize::Narrow;
        return Ok(None);
    }
    Ok(Some((goal.of_distance(analysis.value(root)), Method::RetrogradeWithoutEdges)))
}

/// What has been seen of a graph with cycles.
#[derive(Clone, Copy, PartialEq)]
pub enum GraphSize {
    Small,
    Large,
    /// Large, with few positions in each of its many layers.
    Narrow,
}

/// Gives up where the graph turns out to be large.
pub fn solve_if_small<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    goal: Goal,
) -> Attempt<K> {
    if let Some(analysis) = &mut knowledge.analysis {
        analysis.settle(rules, None, true, usize::MAX)?;
    }
    let most = knowledge.tuning.graph_positions.min(memory::available() / (2 * BYTES_WITH_EDGES));
    let extent = Extent::UnlessWide(most);
    let found = analyse(rules, &mut knowledge.settled, knowledge.analysis.as_deref(), root, extent)?;
    if found.is_none() && knowledge.graph == GraphSize::Small {
        knowledge.graph = GraphSize::Large;
    }
    Ok(found.map(|distance| (goal.of_distance(distance), Method::Retrograde)))
}

/// A short search for a forced win, which needs no graph.
pub fn solve_if_forced<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    goal: Goal,
) -> Attempt<K> {
    let positions = HEAD_START.min(4 * knowledge.tuning.graph_positions as u64);
    search::solve_by_deepening(knowledge, rules, root, goal, positions)
}

/// The exploration takes turns with the search for a forced win. It gives up where the graph turns out to be narrow.
pub fn solve_large<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K, goal: Goal) -> Attempt<K> {
    knowledge.analysis = None;
    let start = rules.canonical_key(root)?;
    let mut exploration = Exploration::new(rules, start, knowledge.tuning)?;
    let mut moves_before = 0;
    while !exploration.is_done() {
        if exploration.depth > MOST_LAYERS {
            return Ok(None);
        }
        watch::set_stage(format!("{} positions within {} moves", exploration.positions, exploration.depth));
        let moves = exploration.advance(rules)?;
        let is_closing = moves < moves_before + moves_before / 2;
        let positions = moves / if is_closing { MOVES_ONCE_THE_GRAPH_CLOSES } else { MOVES_FOR_A_SEARCHED_POSITION };
        moves_before = moves;
        if let Some(found) = search::solve_by_deepening(knowledge, rules, root, goal, positions)? {
            watch::set_stage(String::new());
            return Ok(Some(found));
        }
        let needed = exploration.positions.saturating_mul(Analysis::<K>::BYTES_FOR_A_POSITION);
        memory::ensure(needed.saturating_sub(memory::held() as usize), 1)?;
    }
    knowledge.search = None;
    knowledge.proof_search = None;
    knowledge.analysis = Some(Box::new(Analysis::new(rules, exploration)?));
    let found = solve_if_analysed(knowledge, rules, root, goal);
    watch::set_stage(String::new());
    found
}

/// With all edges, however many.
pub fn solve<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K, goal: Goal) -> Attempt<K> {
    let found = analyse(rules, &mut knowledge.settled, None, root, Extent::Any)?;
    Ok(found.map(|distance| (goal.of_distance(distance), Method::Retrograde)))
}
