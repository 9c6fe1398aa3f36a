//! The positions near one root, numbered, and what they seem to be worth when play is followed only to a depth.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use hissho_base::{Result, limits, memory};
use hissho_language::interp::Machine;
use hissho_language::value::Position;
use indexmap::IndexMap;

use crate::Engine;

/// A win that is seen to be forced. It is above every estimate.
pub const DECIDED: i64 = 2 * limits::SCORE;

/// One option: moves with the same result count once.
#[derive(Clone)]
pub struct Branch {
    pub text: Rc<str>,
    /// The index of its first move.
    pub choice: usize,
    pub to: usize,
    pub gain: i64,
    pub again: bool,
}

impl Branch {
    pub fn worth(&self, value: i64) -> i64 {
        self.gain.saturating_add(if self.again { value } else { -value })
    }
}

/// For the player to move.
#[derive(Clone, Copy)]
pub struct Outlook {
    pub value: i64,
    /// Whether no estimate went into it.
    pub is_exact: bool,
}

/// The root is number 0.
pub struct Neighbourhood<'a> {
    pub engine: &'a Engine,
    positions: IndexMap<Position, Option<Rc<[Branch]>>>,
    outlooks: HashMap<(usize, usize), Outlook>,
    pub is_scoring: bool,
}

impl<'a> Neighbourhood<'a> {
    pub fn new(engine: &'a Engine, root: &Position) -> Neighbourhood<'a> {
        let is_scoring = engine.features(root).scores.is_some();
        Neighbourhood { engine, positions: [(root.clone(), None)].into(), outlooks: HashMap::new(), is_scoring }
    }

    pub fn position(&self, number: usize) -> &Position {
        self.positions.get_index(number).expect("positions keep their numbers").0
    }

    pub fn branches(&mut self, number: usize) -> Result<Rc<[Branch]>> {
        if let Some(branches) = &self.positions[number] {
            return Ok(branches.clone());
        }
        let mut branches = Vec::new();
        let mut seen = HashSet::new();
        for (choice, played) in self.engine.moves(self.position(number))?.into_iter().enumerate() {
            let text = played.text().into();
            let entry = self.positions.entry(Position::clone(&played.to));
            let branch = Branch { text, choice, to: entry.index(), gain: played.score, again: played.again };
            entry.or_default();
            branches.extend(seen.insert((branch.to, branch.gain, branch.again)).then_some(branch));
        }
        Ok(self.positions[number].insert(branches.into()).clone())
    }

    /// An `estimate` speaks of one game in normal play.
    pub fn has_estimate(&self) -> bool {
        let root = self.position(0);
        !self.engine.falls_apart(root)
            && !root.is_misere
            && self.engine.world.game(&root.parts[0].variant).estimate.is_some()
    }

    /// Minimax over `depth` more moves, with estimates at the leaves.
    pub fn outlook(&mut self, number: usize, depth: usize) -> Result<Outlook> {
        if let Some(&known) = self.outlooks.get(&(number, depth)) {
            return Ok(known);
        }
        let position = self.position(number);
        let outlook = match self.engine.ending(position)? {
            Some(value) => Outlook { value: if self.is_scoring { value } else { value * DECIDED }, is_exact: true },
            None if depth > 0 => memory::with_ample_stack(|| self.backed_up(number, depth))?,
            None if self.has_estimate() => {
                let estimate = Machine::at(self.engine, position.parts[0].clone()).estimate()?;
                Outlook { value: estimate.clamp(-limits::SCORE, limits::SCORE), is_exact: false }
            }
            None => Outlook { value: 0, is_exact: false },
        };
        self.outlooks.insert((number, depth), outlook);
        Ok(outlook)
    }

    fn backed_up(&mut self, number: usize, depth: usize) -> Result<Outlook> {
        let mut value = -i64::MAX;
        let mut is_exact = true;
        for branch in self.branches(number)?.iter() {
            let below = self.outlook(branch.to, depth - 1)?;
            value = value.max(branch.worth(below.value));
            is_exact = is_exact && below.is_exact;
        }
        Ok(Outlook { value, is_exact: is_exact || !self.is_scoring && value.abs() == DECIDED })
    }
}
