//! Numbers the parts of sums, and keeps what is known of whole sums.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use foldhash::fast::FixedState;
use hissho_base::{Result, limits};
use hissho_language::interp::not_lost;
use hissho_language::value::{Exact, Part, Position};
use hissho_rules::{Halt, Misere, PartId, PartOption, Parts, Step, SumKeys, WholeSum};
use hissho_solvers::Knowledge;
use indexmap::IndexMap;

use crate::cache::questions::{Question, Representative, Space, Successor, Successors};
use crate::cache::quotients::KnownQuotient;
use crate::{Engine, cache, halts, hints};

#[derive(Default)]
pub struct Sums {
    pub(super) parts: IndexMap<Exact<Part>, Known, FixedState>,
    /// By the ids of their variants.
    pub(super) quotients: HashMap<BTreeSet<usize>, KnownQuotient>,
    keys: SumKeys,
    /// For normal play, for misère play and for scores.
    knowledge: [Knowledge<[u64; 1]>; 3],
}

type Moves = Arc<[Successor<PartId>]>;

#[derive(Default)]
pub(super) struct Known {
    moves: Option<Moves>,
    /// Where there are none.
    ending: i64,
    options: Option<Arc<[PartOption]>>,
    representative: Option<PartId>,
    passed: Option<PartId>,
}

pub struct NumberedParts<'a> {
    pub(super) engine: &'a Engine,
    pub(super) parts: &'a mut IndexMap<Exact<Part>, Known, FixedState>,
}

impl NumberedParts<'_> {
    pub fn number(&mut self, part: &Part) -> PartId {
        let entry = self.parts.entry(Exact(part.clone()));
        let number = entry.index() as PartId;
        entry.or_default();
        number
    }

    pub fn part(&self, number: PartId) -> &Part {
        &self.parts.get_index(number as usize).expect("parts keep their numbers").0.0
    }

    fn ask<Q: Question>(&self, number: PartId, question: &Q) -> Result<Q::Answer> {
        cache::ask_part(self.engine, self.part(number), false, question, u64::MAX)
            .map_err(|halt| halts::worded(self.engine, *halt))
    }

    fn moves(&mut self, number: PartId) -> Result<Moves> {
        if let Some(moves) = &self.parts[number as usize].moves {
            return Ok(moves.clone());
        }
        let is_scoring = self.engine.world.game(&self.part(number).variant).features.scores.is_some();
        let moves = match self.ask(number, &Successors {})? {
            Ok(moves) => moves,
            Err(ending) if ending == -1 || is_scoring => {
                self.parts[number as usize].ending = ending;
                Vec::new()
            }
            Err(_) => return Err(not_lost(self.part(number))),
        };
        let numbered = |Successor { parts, splits, gain, is_again }: Successor<Position>| Successor {
            parts: parts.iter().map(|it| self.number(&it.parts[0])).collect(),
            splits,
            gain,
            is_again,
        };
        let moves: Arc<[_]> = moves.into_iter().map(numbered).collect();
        Ok(self.parts[number as usize].moves.insert(moves).clone())
    }
}

impl Parts for NumberedParts<'_> {
    fn options(&mut self, number: PartId) -> Result<Arc<[PartOption]>> {
        if let Some(options) = &self.parts[number as usize].options {
            self.engine.budget.spend(options.len() * limits::INTERPRETED_NODE)?;
            return Ok(options.clone());
        }
        let mut options = Vec::new();
        for &Successor { ref parts, splits, gain, is_again } in self.moves(number)?.iter() {
            let alive = parts.iter().filter_map(|&part| self.is_alive(part).map(|it| it.then_some(part)).transpose());
            options.push(PartOption {
                alive: alive.collect::<Result<_>>()?,
                whole: (!splits).then(|| parts[0]),
                gain,
                is_again,
            });
        }
        Ok(self.parts[number as usize].options.insert(options.into()).clone())
    }

    fn is_alive(&mut self, number: PartId) -> Result<bool> {
        let passed = self.passed(number);
        Ok(!self.moves(number)?.is_empty() | !self.moves(passed)?.is_empty())
    }

    fn final_score(&mut self, number: PartId) -> Result<i64> {
        self.moves(number).map(|_| self.parts[number as usize].ending)
    }

    fn representative(&mut self, number: PartId) -> Result<PartId> {
        let game = self.engine.world.game(&self.part(number).variant);
        let has_symmetries = !game.symmetries.is_empty() && game.features.turn_in_symmetry.is_none();
        let representative = match self.parts[number as usize].representative {
            Some(known) => known,
            None if has_symmetries => self.ask(number, &Representative {}).map(|it| self.number(&it.parts[0]))?,
            None => number,
        };
        Ok(*self.parts[number as usize].representative.insert(representative))
    }

    fn passed(&mut self, number: PartId) -> PartId {
        let passed = self.parts[number as usize].passed.unwrap_or_else(|| self.number(&self.part(number).passed()));
        *self.parts[number as usize].passed.insert(passed)
    }

    fn order(&self, left: PartId, right: PartId) -> Ordering {
        self.part(left).cmp(self.part(right))
    }
}

impl Space<[u64; 1]> for Misere<WholeSum<'_, NumberedParts<'_>>> {
    fn position(&self, key: [u64; 1]) -> Position {
        Position::sum(self.rules.keys.parts(key).iter().map(|&part| self.rules.parts.part(part).clone()), self.is_on)
    }
}

/// Asks about the whole position, so that each move is one edge.
pub fn ask_whole<Q: Question>(engine: &Engine, position: &Position, question: &Q) -> Step<Q::Answer, Position> {
    if !engine.falls_apart(position) {
        return cache::ask_part(engine, &position.parts[0], position.is_misere, question, u64::MAX);
    }
    let trust = hints::trust_in(engine, &position.parts);
    let mut sums = engine.cache.sums.borrow_mut().remove(&trust).unwrap_or_default();
    let mut parts = NumberedParts { engine, parts: &mut sums.parts };
    let root = sums.keys.key(&mut position.parts.iter().map(|part| parts.number(part)).collect::<Vec<_>>());
    let is_scoring = engine.features(position).scores.is_some();
    let mut space = Misere { rules: WholeSum { parts, keys: &mut sums.keys, is_scoring }, is_on: position.is_misere };
    let knowledge = &mut sums.knowledge[if is_scoring { 2 } else { usize::from(position.is_misere) }];
    let answer = question.ask(&mut space, knowledge, root);
    let answer = answer.map_err(|halt| Box::new(halt.map(|key| space.position(key))));
    if !answer.as_ref().is_err_and(|halt| matches!(&**halt, Halt::Error(error) if super::spoils_tables(error))) {
        engine.cache.sums.borrow_mut().insert(trust, sums);
    }
    answer
}
