//! Each solver against plain minimax, on graphs that shrink when a test fails.

use hissho_rules::{AGAIN, Edge, GOES_ON, Nature, Rules, Step};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::{
    FAR, Goal, Knowledge, Method, Solver, Tuning, alpha_beta, grundy, perft, proof_numbers, puzzle, retrograde, search,
};

type Key = [u64; 1];

#[derive(Clone, Debug)]
struct Move {
    to: usize,
    gain: i64,
    again: bool,
}

/// A position is its index. One without moves has its ending.
#[derive(Clone, Debug)]
struct Graph {
    moves: Vec<Vec<Move>>,
    endings: Vec<i64>,
    is_scoring: bool,
    is_puzzle: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Whoever cannot move loses.
    Normal,
    Acyclic,
    Scoring,
    Cyclic,
    Puzzle,
}

fn graphs(style: Style) -> impl Strategy<Value = Graph> {
    let position = (vec((any::<Index>(), -3..4i64, prop::bool::weighted(0.2)), 0..4), -1..2i64);
    vec(position, 2..24).prop_map(move |positions| {
        let mut graph = Graph {
            moves: Vec::new(),
            endings: Vec::new(),
            is_scoring: style == Style::Scoring,
            is_puzzle: style == Style::Puzzle,
        };
        for (at, (moves, ending)) in positions.iter().enumerate() {
            let choices = if matches!(style, Style::Cyclic | Style::Puzzle) { positions.len() } else { at };
            let made = |(to, gain, again): &(Index, i64, bool)| Move {
                to: to.index(choices),
                gain: if style == Style::Scoring { *gain } else { 0 },
                again: style == Style::Puzzle || *again && style != Style::Normal,
            };
            graph.moves.push(moves.iter().filter(|_| choices > 0).map(made).collect());
            graph.endings.push(if style == Style::Normal || style == Style::Puzzle && *ending == 0 {
                -1
            } else {
                *ending
            });
        }
        graph
    })
}

impl Graph {
    /// In a puzzle only a goal is an ending, and at any other end the player is stuck.
    fn ending_at(&self, at: usize) -> Option<i64> {
        (self.moves[at].is_empty() && (!self.is_puzzle || self.endings[at] == 1)).then_some(self.endings[at])
    }

    fn roots(&self) -> Vec<usize> {
        (0..self.moves.len()).rev().filter(|&at| !self.moves[at].is_empty()).collect()
    }

    /// Scores, or else values on the scale of [`FAR`]. No forced win is longer than the graph is large.
    fn minimax(&self) -> Vec<i64> {
        let mut values = vec![0; self.moves.len()];
        for _ in 0..=self.moves.len() {
            let worth = |it: &Move| {
                let worth = it.gain + if it.again { values[it.to] } else { -values[it.to] };
                if self.is_scoring { worth } else { worth - worth.signum() }
            };
            let unit = if self.is_scoring { 1 } else { FAR };
            let value = |at: usize| self.moves[at].iter().map(worth).max().unwrap_or(self.endings[at] * unit);
            values = (0..self.moves.len()).map(value).collect();
        }
        values
    }

    fn perft(&self, at: usize, depth: usize) -> u64 {
        if depth == 0 { 1 } else { self.moves[at].iter().map(|it| self.perft(it.to, depth - 1)).sum() }
    }
}

impl Rules<Key> for Graph {
    fn nature(&self) -> Nature {
        Nature { is_scoring: self.is_scoring, is_puzzle: self.is_puzzle, ..Nature::default() }
    }

    fn ending(&mut self, [at]: Key) -> Step<Option<i64>, Key> {
        Ok(self.ending_at(at as usize))
    }

    fn expand(&mut self, [at]: Key, edges: &mut Vec<Edge<Key>>) -> Step<Option<i64>, Key> {
        let moves = &self.moves[at as usize];
        edges.extend(moves.iter().map(|it| Edge {
            to: [it.to as u64],
            gain: it.gain,
            ending: self.ending_at(it.to).unwrap_or(GOES_ON),
            flags: if it.again { AGAIN } else { 0 },
        }));
        Ok(moves.is_empty().then_some(self.endings[at as usize]))
    }
}

/// One root after another, so that the tables hold what the earlier ones left.
fn assert_agrees_with_minimax(solver: Solver<Key>, mut graph: Graph) {
    let tiny_tables = Tuning { table_bytes: 1, most_table_bytes: 500, recent_bytes: 1, ..Tuning::default() };
    let mut knowledge = Knowledge::new(tiny_tables);
    let values = graph.minimax();
    let Graph { is_scoring, is_puzzle, .. } = graph;
    for root in graph.roots() {
        let mut solve = |goal| solver(&mut knowledge, &mut graph, [root as u64], goal).ok().flatten().map(|it| it.0);
        let sign = if is_puzzle && values[root] == 0 { -1 } else { values[root].signum() };
        assert_eq!(solve(Goal::Value), Some(if is_scoring { values[root] } else { sign }), "at {root}");
        if !is_scoring && sign != 0 {
            let distance = if is_puzzle { values[root].max(0) } else { values[root] };
            assert_eq!(solve(Goal::Distance { sign, most: usize::MAX }), Some(distance), "at {root}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn alpha_beta_agrees_with_minimax(graph in prop_oneof![graphs(Style::Acyclic), graphs(Style::Scoring)]) {
        assert_agrees_with_minimax(alpha_beta::solve, graph);
    }

    #[test]
    fn the_search_for_large_games_agrees_with_minimax(graph in prop_oneof![graphs(Style::Acyclic), graphs(Style::Scoring)]) {
        assert_agrees_with_minimax(search::solve, graph);
    }

    /// Only a cycle may keep it from an answer.
    #[test]
    fn proof_number_search_agrees_with_minimax(
        (is_cyclic, mut graph) in prop_oneof![(Just(false), graphs(Style::Acyclic)), (Just(true), graphs(Style::Cyclic))],
        most_table_bytes in prop_oneof![Just(1), Just(5_000)],
    ) {
        let mut knowledge = Knowledge::new(Tuning { most_table_bytes, ..Tuning::default() });
        let values = graph.minimax();
        for root in graph.roots() {
            let mut turns = (0..20).map(|doublings| {
                proof_numbers::solve_within(&mut knowledge, &mut graph, [root as u64], 1 << doublings).ok().unwrap()
            });
            match turns.find_map(|found| found) {
                Some((value, _)) => assert_eq!(value, values[root].signum(), "at {root}"),
                None => assert!(is_cyclic, "at {root}"),
            }
        }
    }

    #[test]
    fn retrograde_analysis_agrees_with_minimax(graph in graphs(Style::Cyclic)) {
        assert_agrees_with_minimax(retrograde::solve, graph);
    }

    #[test]
    fn retrograde_analysis_without_edges_agrees_with_minimax(graph in graphs(Style::Cyclic)) {
        assert_agrees_with_minimax(retrograde::solve_large, graph);
    }

    #[test]
    fn breadth_first_search_agrees_with_minimax(graph in graphs(Style::Puzzle)) {
        let solver: Solver<Key> = |_, rules, root, goal| {
            let finding = puzzle::breadth_first(rules, root, puzzle::Aim::AnyGoal, &mut Default::default())?;
            let moves = if let puzzle::Finding::Route(route) = finding { Some(route.len()) } else { None };
            Ok(Some((puzzle::answer(goal, moves), Method::BreadthFirst)))
        };
        assert_agrees_with_minimax(solver, graph);
    }

    #[test]
    fn a_grundy_value_is_the_mex_of_the_options(mut graph in graphs(Style::Normal)) {
        let mut expected: Vec<u32> = Vec::new();
        for moves in &graph.moves {
            expected.push((0..4).find(|&value| moves.iter().all(|it| expected[it.to] != value)).unwrap());
        }
        let mut knowledge = Knowledge::default();
        for root in graph.roots() {
            assert_eq!(grundy::solve(&mut knowledge, &mut graph, [root as u64]).ok(), Some(expected[root]));
        }
    }

    #[test]
    fn perft_counts_every_play(mut graph in graphs(Style::Cyclic), depth in 0..6usize) {
        assert_eq!(perft::perft(&mut graph, [0], depth, Tuning::default()).ok(), Some(graph.perft(0, depth)));
    }
}
