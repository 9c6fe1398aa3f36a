//! What can be asked of a game, whatever the size of its keys. No answer holds a key.

use hissho_base::{Diagnostic, memory, watch};
use hissho_language::value::{Position, Value};
use hissho_rules::{Halt, Key, NO_PART, PART, Rules, Step};
use hissho_solvers::{
    Knowledge, Method, breadth, canonical, census, cycles, genus, grundy, monte_carlo, perft, puzzle, retrograde,
    sampling,
};
use hissho_theory::forms::{Form, Refusal};
use hissho_theory::misere::Genus;
use hissho_theory::smith::Smith;
use num_bigint::BigUint;

pub trait Space<K: Key>: Rules<K> {
    fn position(&self, key: K) -> Position;
}

pub trait Question {
    type Answer;
    /// Whether symmetries or `known` rules could make it quicker.
    const USES_HINTS: bool = false;
    /// Whether its answer changes when the players change places, as a form does.
    const TELLS_SIDES_APART: bool = false;
    /// For a profile, where the planner has no choice.
    const METHOD: Option<&str> = None;

    fn ask<K: Key>(&self, space: &mut dyn Space<K>, knowledge: &mut Knowledge<K>, root: K) -> Step<Self::Answer, K>;
}

/// What a move leaves.
pub struct Successor<P> {
    pub parts: Vec<P>,
    pub splits: bool,
    pub gain: i64,
    pub is_again: bool,
}

macro_rules! questions {
    ($(
        $(#[$doc:meta])* $name:ident $($method:literal)? { $($field:ident: $type:ty),* } -> $answer:ty $(, $flag:ident)* =
            |$space:ident, $knowledge:pat_param, $root:ident| $body:expr;
    )*) => {$(
        $(#[$doc])*
        pub struct $name { $(pub $field: $type),* }

        impl Question for $name {
            type Answer = $answer;
            $(const $flag: bool = true;)*
            $(const METHOD: Option<&str> = Some($method);)?

            fn ask<K: Key>(
                &self,
                $space: &mut dyn Space<K>,
                $knowledge: &mut Knowledge<K>,
                $root: K,
            ) -> Step<$answer, K> {
                let $name { $($field),* } = *self;
                $body
            }
        }
    )*};
}

questions! {
    Grundy "Grundy values by search" {} -> (i64, Method), USES_HINTS = |space, knowledge, root| {
        Ok((grundy::solve(knowledge, space, root)?.into(), Method::Grundy))
    };
    Canonical "canonical forms by search" { is_symmetric: bool } -> Form, USES_HINTS, TELLS_SIDES_APART = |space, knowledge, root| {
        canonical::solve(knowledge, space, root, is_symmetric)
    };
    SmithValue "Smith's values, from the whole graph" {} -> Smith = |space, knowledge, root| cycles::smith(knowledge, space, root);
    LoopyForm "loopy forms, from the whole graph" { has_players: bool } -> Result<Form, (Position, Refusal)>, TELLS_SIDES_APART = |space, knowledge, root| {
        Ok(cycles::form(knowledge, space, root, has_players)?.map_err(|(key, refusal)| (space.position(key), refusal)))
    };
    GenusOf "genera by search" {} -> Genus = |space, knowledge, root| genus::solve(knowledge, space, root);
    Perft "a walk of every sequence" { depth: usize } -> u64 = |space, knowledge, root| {
        perft::perft(space, root, depth, knowledge.tuning)
    };
    Census "a walk of the tree, with a table of costly subtrees" {} -> hissho_rules::Census<BigUint> = |space, knowledge, root| {
        census::census(space, root, knowledge.tuning)
    };
    Layers "breadth-first search" { depth: usize, is_symmetric: bool } -> Vec<usize> = |space, knowledge, root| {
        breadth::layers(space, root, depth, is_symmetric, knowledge.tuning)
    };
    Reachable "breadth-first search" { is_symmetric: bool } -> Vec<Value> = |space, knowledge, root| {
        let found = breadth::reachable(space, root, is_symmetric, knowledge.tuning)?;
        positions(space, found.into_iter().map(|found| found.key))
    };
    Solutions {} -> Vec<Value> = |space, _, root| {
        puzzle::solutions(space, root).and_then(|goals| positions(space, goals))
    };
    /// In a scoring game with cycles.
    Rank {} -> u64, USES_HINTS = |space, knowledge, root| retrograde::rank(knowledge, space, root);
    Lines { most: usize } -> Vec<Vec<usize>> = |space, _, root| puzzle::lines(space, root, most);
    EstimateSize { samples: usize, depth: usize, seed: u64 } -> sampling::Size = |space, _, root| {
        sampling::estimate_size(space, root, samples, depth, seed)
    };
    Guess { lead: i64, moves: u64 } -> Option<monte_carlo::Guess> = |space, _, root| {
        monte_carlo::guess(space, root, lead, moves)
    };
    Representative {} -> Position = |space, _, root| space.canonical_key(root).map(|key| space.position(key));
    /// The moves that lead to the nearest error in the rules, with that error.
    NearestError {} -> Option<(Vec<usize>, Diagnostic)> = |space, _, root| {
        let Some((choices, halt)) = breadth::nearest_failure(space, root) else { return Ok(None) };
        if let Halt::Error(error) = *halt { Ok(Some((choices, error))) } else { Err(halt) }
    };
    /// The moves, or else the ending.
    Successors {} -> Result<Vec<Successor<Position>>, i64> = |space, _, root| {
        let mut edges = Vec::new();
        let mut moves = Vec::new();
        let mut parts = Vec::new();
        if let Some(value) = space.ending_or_moves(root, &mut edges)? {
            return Ok(Err(value));
        }
        for edge in edges {
            parts.extend((edge.flags & NO_PART == 0).then(|| space.position(edge.to)));
            if edge.ends_move() {
                let parts = std::mem::take(&mut parts);
                memory::push(&mut moves, Successor { parts, splits: edge.flags & PART != 0, gain: edge.gain, is_again: edge.is_again() })?;
            }
        }
        Ok(Ok(moves))
    };
}

fn positions<K: Key>(space: &dyn Space<K>, keys: impl IntoIterator<Item = K>) -> Step<Vec<Value>, K> {
    keys.into_iter().map(|key| Ok(watch::check().map(|()| space.position(key).into())?)).collect()
}
