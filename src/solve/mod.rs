//! The methods, and the choice among them. They know a game only as [`Rules`].
//!
//! No method recurses on the machine's stack, and none scores a repetition: a depth-first one stops at a cycle,
//! and retrograde analysis takes over.

mod alpha_beta;
pub mod breadth;
pub mod counting;
pub mod dense;
mod grundy;
mod path;
pub mod puzzle;
mod retrograde;
mod table;

use crate::rules::{Halt, Key, Rules, Step};
use alpha_beta::{Bounds, Scale};
use table::Table;

/// An ending in `n` moves counts as `FAR - n` for its winner, so that one number holds outcome and remoteness.
const FAR: i64 = 1 << 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Ending,
    Array,
    AlphaBeta,
    Retrograde,
    Grundy,
    BreadthFirst,
    Backtracking,
}

impl Method {
    pub fn name_and_reason(self) -> (&'static str, &'static str) {
        match self {
            Method::Ending => ("no search", "play has ended"),
            Method::Array => ("an array filled in order", "play reaches much of a box of integers"),
            Method::AlphaBeta => ("alpha-beta with a table", "one value was asked for, and play met no cycle"),
            Method::Retrograde => ("retrograde analysis", "positions can repeat"),
            Method::Grundy => ("Grundy values of the parts", "the position falls into independent games"),
            Method::BreadthFirst => {
                ("breadth-first search", "it is a puzzle with a near goal, few positions or repeats")
            }
            Method::Backtracking => ("backtracking", "it is a large puzzle, and play met no cycle"),
        }
    }
}

/// All that is known of one game's positions. Every value is of the future alone.
pub struct Knowledge<K> {
    values: Table<K, Bounds>,
    distances: Table<K, Bounds>,
    /// Exact, on the scale of [`FAR`].
    settled: Table<K, i64>,
    grundy: Table<K, u32>,
    has_cycles: bool,
    puzzle: puzzle::Effort,
}

impl<K: Key> Default for Knowledge<K> {
    fn default() -> Self {
        Knowledge {
            values: Table::default(),
            distances: Table::default(),
            settled: Table::default(),
            grundy: Table::default(),
            has_cycles: false,
            puzzle: puzzle::Effort::default(),
        }
    }
}

impl<K: Key> Knowledge<K> {
    /// The score, or 1, 0 or -1, for the player to move.
    pub fn value(&mut self, rules: &mut dyn Rules<K>, root: K) -> Step<(i64, Method), K> {
        let nature = rules.nature();
        if let Some(value) = rules.ending(root)? {
            return Ok((value, Method::Ending));
        } else if nature.is_puzzle {
            let (is_solvable, method) = puzzle::is_solvable(self, rules, root)?;
            return Ok((if is_solvable { 1 } else { -1 }, method));
        } else if nature.is_scoring {
            return Ok((alpha_beta::search(rules, &mut self.values, Scale::Score, root, None)?, Method::AlphaBeta));
        }
        match self.unless_cyclic(|this| alpha_beta::search(rules, &mut this.values, Scale::Outcome, root, None))? {
            Some(value) => Ok((value, Method::AlphaBeta)),
            None => Ok((retrograde::analyse(rules, &mut self.settled, root)?.signum(), Method::Retrograde)),
        }
    }

    /// A puzzle gives `None` also where it needs more than `most` moves.
    pub fn remoteness(&mut self, rules: &mut dyn Rules<K>, root: K, most: usize) -> Step<Option<u64>, K> {
        if let Some(value) = rules.ending(root)? {
            return Ok((value != 0).then_some(0));
        } else if rules.nature().is_puzzle {
            return puzzle::distance(self, rules, root, most);
        }
        let window = match self.value(rules, root)?.0 {
            0 => return Ok(None),
            1 => (0, FAR),
            _ => (-FAR, 0),
        };
        let search =
            |this: &mut Self| alpha_beta::search(rules, &mut this.distances, Scale::Distance, root, Some(window));
        let distance = match self.unless_cyclic(search)? {
            Some(distance) => distance,
            None => retrograde::analyse(rules, &mut self.settled, root)?,
        };
        Ok(Some((FAR - distance.abs()) as u64))
    }

    pub fn grundy(&mut self, rules: &mut dyn Rules<K>, root: K) -> Step<u32, K> {
        grundy::search(rules, &mut self.grundy, root)
    }

    fn unless_cyclic(&mut self, search: impl FnOnce(&mut Self) -> Step<i64, K>) -> Step<Option<i64>, K> {
        if self.has_cycles {
            return Ok(None);
        }
        let found = unless_cyclic(search(self))?;
        self.has_cycles = found.is_none();
        Ok(found)
    }
}

fn unless_cyclic<T, K>(result: Step<T, K>) -> Step<Option<T>, K> {
    match result {
        Err(halt) if matches!(*halt, Halt::Cycle(_)) => Ok(None),
        result => result.map(Some),
    }
}
