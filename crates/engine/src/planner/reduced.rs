//! A sum with two sides as one game, in which all small parts have been replaced by the sum of their forms.

use std::sync::Arc;

use foldhash::fast::FixedState;
use hissho_base::{Result, limits, memory, watch};
use hissho_language::value::{Exact, Part, Position};
use hissho_rules::{Edge, GOES_ON, Halt, Hints, Key, NO_PART, Nature, Rules, Step};
use hissho_solvers::Knowledge;
use hissho_theory::forms::{LEFT, RIGHT, with_forms};
use indexmap::IndexSet;

use crate::cache::questions::{Question, Space};
use crate::cache::reductions::{Known, Reduction, Rest};
use crate::planner::forms;
use crate::{Engine, cache, halts};

/// With more for its two players, a part's form is not even tried.
const MOVES_OF_A_SMALL_PART: usize = 22;

type K = [u64; 1];

/// For each move, its parts with the moves that either player has in each.
struct Pieces {
    is_symmetric: bool,
}

type Piece = (Position, [usize; 2]);

impl Question for Pieces {
    type Answer = Vec<Vec<Piece>>;

    fn ask<K: Key>(&self, space: &mut dyn Space<K>, _: &mut Knowledge<K>, root: K) -> Step<Self::Answer, K> {
        let mut edges = Vec::new();
        let mut replies = Vec::new();
        let mut moves = Vec::new();
        let mut pieces = Vec::new();
        let require_loss =
            |value: Option<i64>, key| if value.is_some_and(|it| it != -1) { Err(Halt::NotLost(key)) } else { Ok(()) };
        require_loss(space.ending_or_moves(root, &mut edges)?, root)?;
        for edge in edges {
            if edge.flags & NO_PART == 0 {
                let key = space.with_turn(edge.to, LEFT)?;
                let key = if self.is_symmetric { space.canonical_key(key)? } else { key };
                let mut counts = [0; 2];
                for turn in [LEFT, RIGHT].into_iter().filter(|_| edge.ending().is_none()) {
                    let turned = space.with_turn(key, turn)?;
                    space.expand(turned, &mut replies)?;
                    counts[turn] = replies.drain(..).filter(Edge::ends_move).count();
                }
                pieces.push((space.position(key), counts));
            }
            if edge.ends_move() {
                memory::push(&mut moves, std::mem::take(&mut pieces))?;
            }
        }
        Ok(moves)
    }
}

struct Reduced<'a> {
    engine: &'a Engine,
    kept: &'a mut Reduction,
}

impl Reduced<'_> {
    fn add(&mut self, rest: &mut Rest, part: &Part, [first, second]: [usize; 2]) -> Result<()> {
        let part = Exact(part.clone());
        if !self.kept.parts.contains_key(&part) {
            let form = || forms::short_form(self.engine, &Position::single(part.0.clone(), false));
            let form = match part.0.has_players() {
                true if first + second > MOVES_OF_A_SMALL_PART => None,
                true => self.engine.unless_spent(self.engine.options.tuning.small_part, form)?,
                false => Some(form()?),
            };
            let balance = (first as i64 - second as i64) * if part.0.is_negated { -1 } else { 1 };
            self.kept.parts.insert(part.clone(), Known { form, balance, ..Known::default() });
        }
        let (number, _, known) = self.kept.parts.get_full(&part).expect("it has just been put in");
        match known.form {
            Some(form) => rest.small = with_forms(|forms| forms.sum(rest.small, form))?,
            None => rest.large.push(number as u32),
        }
        Ok(())
    }

    fn options(&mut self, number: u32, side: usize) -> Result<Arc<[Rest]>> {
        let (Exact(part), known) = self.kept.parts.get_index(number as usize).expect("parts keep their numbers");
        if let Some(options) = &known.options[side] {
            return Ok(options.clone());
        }
        let part = if part.side() == Some(side) { part.clone() } else { part.passed() };
        let question =
            Pieces { is_symmetric: self.engine.world.game(&part.variant).features.turn_in_symmetry.is_none() };
        let mut options = IndexSet::<Rest, FixedState>::default();
        for pieces in cache::ask_part(self.engine, &part, false, &question, u64::MAX)
            .map_err(|halt| halts::worded(self.engine, *halt))?
        {
            let mut rest = Rest::default();
            pieces.iter().try_for_each(|(piece, counts)| self.add(&mut rest, &piece.parts[0], *counts))?;
            options.insert(rest);
        }
        Ok(self.kept.parts[number as usize].options[side].insert(options.into_iter().collect()).clone())
    }

    fn edge_to(&mut self, mut rest: Rest, side: usize) -> Result<Edge<K>> {
        rest.large.sort_unstable();
        let ending = if rest.large.is_empty() { with_forms(|forms| forms.outcome(rest.small, side))? } else { GOES_ON };
        Ok(Edge { to: [self.kept.sums.insert_full((rest, side)).0 as u64], gain: 0, ending, flags: 0 })
    }
}

impl Rules<K> for Reduced<'_> {
    fn nature(&self) -> Nature {
        Nature { has_estimate: true, has_guide: true, ..Nature::default() }
    }

    fn ending(&mut self, [key]: K) -> Step<Option<i64>, K> {
        let (rest, side) = self.kept.sums[key as usize].clone();
        Ok(self.edge_to(rest, side)?.ending())
    }

    fn expand(&mut self, [key]: K, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        watch::count_position()?;
        let (Rest { large, small }, side) = self.kept.sums[key as usize].clone();
        let first = edges.len();
        for (at, &number) in large.iter().enumerate() {
            for option in self.options(number, side)?.iter() {
                let large = large[..at].iter().chain(&large[at + 1..]).chain(&option.large).copied().collect();
                let small = with_forms(|forms| forms.sum(small, option.small))?;
                memory::push(edges, self.edge_to(Rest { large, small }, 1 - side)?)?;
            }
        }
        let options = with_forms(|forms| forms.options_of(small, side))?;
        for small in options {
            memory::push(edges, self.edge_to(Rest { large: large.clone(), small }, 1 - side)?)?;
        }
        self.engine.budget.spend((edges.len() - first) * limits::INTERPRETED_NODE / 4)?;
        Ok((edges.len() == first).then_some(-1))
    }

    /// The moves that the player to move is ahead by.
    fn hints(&mut self, [key]: K) -> Step<Hints, K> {
        let (Rest { large, small }, side) = &self.kept.sums[key as usize];
        let balance: i64 = large.iter().map(|&number| self.kept.parts[number as usize].balance).sum();
        let estimate = 4 * balance + (8.0 * with_forms(|forms| forms.rough_value(*small)).clamp(-1e9, 1e9)) as i64;
        Ok(Hints { estimate: if *side == LEFT { estimate } else { -estimate }, known: None })
    }
}

/// 1, 0 or -1, for the side to move.
pub fn value(
    engine: &Engine,
    kept: &mut Reduction,
    knowledge: &mut Knowledge<K>,
    position: &Position,
    side: usize,
) -> Result<i64> {
    let mut rules = Reduced { engine, kept };
    let mut rest = Rest::default();
    for part in &position.parts {
        let left_to_move = if part.state.turn == LEFT { part.clone() } else { part.passed() };
        rules.add(&mut rest, &left_to_move, [0; 2])?;
    }
    let root = rules.edge_to(rest, side)?.to;
    let found = super::value_in(knowledge, &mut rules, root);
    let (value, _) = found.map_err(|halt| halts::worded(engine, halt.map(|_| position.clone())))?;
    Ok(value)
}
