//! Positions from random play. They suggest what to prove, and prove nothing.

use std::collections::BTreeSet;

use hissho_language::interp::{Host, Machine, Successor};
use hissho_language::value::{Part, State};

use crate::budget::{Attempt, Budget};

const POSITIONS: usize = 300;
/// A game with many moves gets fewer positions.
const MOVES: usize = 10_000;
const LONGEST_PLAY: usize = 100;
/// Of the interpreter, at one position.
const MOST_STEPS: u64 = 200_000;

/// All that a symmetry must keep.
#[derive(PartialEq)]
pub enum Conduct {
    Ended(i64),
    /// Each child, with the gain and whether the same player moves again.
    Options(BTreeSet<(State, i64, bool)>),
}

/// The interpreter, on a budget.
pub struct Player<'a> {
    pub host: &'a dyn Host,
    pub root: &'a Part,
    pub budget: &'a Budget,
}

impl Player<'_> {
    /// Nothing where the rules fail.
    pub fn run<T>(&self, state: &State, work: impl FnOnce(&mut Machine) -> Option<T>) -> Attempt<Option<T>> {
        let mut machine = Machine::at(self.host, self.root.with(state.clone())).with_steps(MOST_STEPS);
        let found = work(&mut machine);
        self.budget.spend(20 + 12 * (MOST_STEPS - machine.steps_left()) as usize)?;
        Ok(found)
    }

    pub fn conduct(&self, state: &State) -> Attempt<Option<Conduct>> {
        self.run(state, |machine| {
            if let Some(value) = machine.ending().ok()? {
                return Some(Conduct::Ended(value));
            }
            let mut options = BTreeSet::new();
            for played in machine.legal_moves(usize::MAX).ok()? {
                let Successor::Whole(child) = played.to else { return None };
                options.insert((child, played.gain, played.again));
            }
            Some(if options.is_empty() { Conduct::Ended(machine.stuck().ok()?) } else { Conduct::Options(options) })
        })
    }

    /// The root comes first.
    pub fn samples(&self) -> Attempt<Vec<State>> {
        let mut chance = fastrand::Rng::with_seed(0);
        let mut samples = vec![self.root.state.clone()];
        let mut current = self.root.state.clone();
        let mut listed = 0;
        for count in 1..POSITIONS {
            if listed > MOVES {
                break;
            }
            let child = self.run(&current, |machine| {
                let goes_on = machine.ending() == Ok(None) && count % LONGEST_PLAY != 0;
                let moves = if goes_on { machine.legal_moves(usize::MAX).ok()? } else { Vec::new() };
                listed += moves.len();
                chance.choice(moves)?.to.into_states().pop()
            })?;
            samples.extend(child.clone());
            current = child.unwrap_or_else(|| self.root.state.clone());
        }
        Ok(samples)
    }
}
