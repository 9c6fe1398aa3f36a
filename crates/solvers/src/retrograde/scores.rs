//! Scoring games with cycles. No move of a cycle may gain, and endless play is worth 0.
//!
//! The strongly connected components are solved one after another, the last in play first. Within one, the scores come
//! from the moves that leave it, and spread backward, the furthest from 0 first. What none reaches is worth 0.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};

use foldhash::fast::FixedState;
use hissho_base::{Result, limits, memory, watch};
use hissho_rules::{Edge, Halt, Key, Rules, Step};
use indexmap::IndexSet;

use crate::table::Table;
use crate::{Attempt, Goal, Knowledge, Method};

#[derive(Clone, Copy)]
struct Score {
    value: i64,
    /// Where the value is not 0, some best move leads to an ending or to a lower rank.
    rank: u64,
}

pub(crate) struct Scores<K>(Table<K, Score>);

impl<K> Default for Scores<K> {
    fn default() -> Self {
        Scores(Table::default())
    }
}

#[derive(Clone, Copy)]
struct Arrow {
    to: usize,
    gain: i64,
    is_again: bool,
}

/// The positions that were not solved before.
struct Graph<K> {
    keys: IndexSet<K, FixedState>,
    /// Where each position's arrows start, and where the last one's end.
    starts: Vec<usize>,
    arrows: Vec<Arrow>,
    /// The best worth of the moves that need no search, and in the end the value.
    values: Vec<Option<i64>>,
}

pub fn solve_scores<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K, _: Goal) -> Attempt<K> {
    Ok(Some((score(&mut knowledge.scores, rules, root)?.value, Method::Retrograde)))
}

/// A number that falls along some best move, so that whoever is ahead need not go round a cycle.
pub fn rank<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K) -> Step<u64, K> {
    if rules.ending(root)?.is_some() { Ok(0) } else { Ok(score(&mut knowledge.scores, rules, root)?.rank) }
}

fn score<K: Key>(scores: &mut Scores<K>, rules: &mut dyn Rules<K>, root: K) -> Step<Score, K> {
    let root = rules.canonical_key(root)?;
    if scores.0.get(&root).is_none() {
        let mut graph = Graph::from(root, rules, scores)?;
        let components = graph.components()?;
        if let Some(cycle) = graph.gaining_cycle(&components) {
            return Err(Halt::GainingCycle(cycle).into());
        }
        let mut order: Vec<_> = (0..graph.keys.len()).collect();
        order.sort_by_key(|&at| components[at]);
        for members in order.chunk_by(|&a, &b| components[a] == components[b]) {
            for at in graph.solve_component(members, &components)? {
                let score = Score { value: graph.values[at].unwrap_or(0), rank: scores.0.len() as u64 + 1 };
                scores.0.insert(graph.keys[at], score)?;
            }
        }
    }
    Ok(*scores.0.get(&root).expect("the root is in its own graph"))
}

fn within_limit(worth: i64) -> Result<i64> {
    if worth.abs() > limits::SCORE { Err(limits::score_exceeded()) } else { Ok(worth) }
}

impl Arrow {
    fn worth(self, value: i64) -> i64 {
        if self.is_again { self.gain + value } else { self.gain - value }
    }
}

impl<K: Key> Graph<K> {
    fn from(root: K, rules: &mut dyn Rules<K>, solved: &Scores<K>) -> Step<Graph<K>, K> {
        let keys = [root].into_iter().collect();
        let mut graph = Graph { keys, starts: vec![0], arrows: Vec::new(), values: Vec::new() };
        let mut edges = Vec::<Edge<K>>::new();
        while let Some(&key) = graph.keys.get_index(graph.values.len()) {
            let mut best = rules.expand(key, &mut edges)?;
            if graph.keys.len() + edges.len() > graph.keys.capacity() {
                memory::ensure(graph.keys.len(), 2 * size_of::<(u64, u64, K)>())?;
            }
            for edge in edges.drain(..) {
                let child = if edge.ending().is_some() { edge.to } else { rules.canonical_key(edge.to)? };
                match edge.ending().or_else(|| Some(solved.0.get(&child)?.value)) {
                    Some(value) => best = best.max(Some(within_limit(edge.worth(value))?)),
                    None => {
                        let to = graph.keys.insert_full(child).0;
                        memory::push(&mut graph.arrows, Arrow { to, gain: edge.gain, is_again: edge.is_again() })?;
                    }
                }
            }
            memory::push(&mut graph.values, best)?;
            memory::push(&mut graph.starts, graph.arrows.len())?;
        }
        Ok(graph)
    }

    fn arrows_from(&self, at: usize) -> &[Arrow] {
        &self.arrows[self.starts[at]..self.starts[at + 1]]
    }

    /// The component of each position. No arrow leads to a higher one.
    fn components(&self) -> Result<Vec<usize>> {
        hissho_theory::components::numbered(self.keys.len(), |at| self.arrows_from(at).iter().map(|arrow| arrow.to))
    }

    /// It starts with a move that gains.
    fn gaining_cycle(&self, components: &[usize]) -> Option<Vec<K>> {
        let mut arrows = (0..self.keys.len()).flat_map(|from| self.arrows_from(from).iter().map(move |it| (from, it)));
        let (from, arrow) =
            arrows.find(|(from, arrow)| arrow.gain != 0 && components[*from] == components[arrow.to])?;
        let mut parents = HashMap::from([(arrow.to, from)]);
        let mut waiting = VecDeque::from([arrow.to]);
        while !parents.contains_key(&from) {
            let at = waiting.pop_front()?;
            for next in self.arrows_from(at) {
                parents.entry(next.to).or_insert_with(|| {
                    waiting.push_back(next.to);
                    at
                });
            }
        }
        let backward = std::iter::successors(Some(from), |at| Some(parents[at]).filter(|&parent| parent != from));
        let mut cycle: Vec<_> = backward.map(|at| self.keys[at]).collect();
        cycle[1..].reverse();
        Some(cycle)
    }

    /// Gives the members in the order in which they were decided.
    fn solve_component(&mut self, members: &[usize], components: &[usize]) -> Result<Vec<usize>> {
        watch::check()?;
        // A move offers its worth to its position. The moves that leave the component count as one.
        let mut offers = BinaryHeap::new();
        let mut offer_count = 0;
        let mut offer = |offers: &mut BinaryHeap<_>, at: usize, worth: i64| {
            offer_count += 1;
            offers.push((worth.abs(), Reverse(offer_count), at, worth));
        };
        let mut open_moves = HashMap::<_, _, FixedState>::default();
        let mut inner = Vec::new();
        for &at in members {
            let mut best_exit = self.values[at].take();
            let before = inner.len();
            for &arrow in self.arrows_from(at) {
                if components[arrow.to] == components[at] {
                    memory::push(&mut inner, (arrow, at))?;
                } else {
                    best_exit = best_exit.max(Some(within_limit(arrow.worth(self.values[arrow.to].unwrap_or(0)))?));
                }
            }
            open_moves.insert(at, inner.len() - before + usize::from(best_exit.is_some()));
            best_exit.into_iter().for_each(|worth| offer(&mut offers, at, worth));
        }
        inner.sort_by_key(|(arrow, _)| arrow.to);
        let mut decided = Vec::new();
        while let Some((1.., _, at, worth)) = offers.pop() {
            watch::check()?;
            let open = open_moves.entry(at).or_default();
            *open -= 1;
            if self.values[at].is_some() || worth < 0 && *open > 0 {
                continue;
            }
            self.values[at] = Some(worth);
            decided.push(at);
            let first = inner.partition_point(|(arrow, _)| arrow.to < at);
            for (arrow, from) in inner[first..].iter().take_while(|(arrow, _)| arrow.to == at) {
                offer(&mut offers, *from, arrow.worth(worth));
            }
        }
        decided.extend(members.iter().filter(|&&at| self.values[at].is_none()));
        Ok(decided)
    }
}
