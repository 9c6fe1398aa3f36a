//! The methods. They know a game only as [`Rules`], and the engine's planner chooses among them.
//!
//! No method recurses without bound, and none scores a repetition: a depth-first one stops at a cycle,
//! and retrograde analysis takes over.

pub mod alpha_beta;
pub mod breadth;
pub mod canonical;
pub mod census;
pub mod claims;
pub mod cycles;
pub mod genus;
pub mod grundy;
mod knowledge;
mod method;
pub mod monte_carlo;
mod path;
pub mod perft;
mod proof_numbers;
#[cfg(test)]
mod properties;
pub mod puzzle;
pub mod quotients;
pub mod retrograde;
pub mod sampling;
pub mod search;
mod sieve;
mod table;
mod team;
mod threats;
mod tuning;
mod visited;

use hissho_rules::{Halt, Rules, Step};

pub use knowledge::{Knowledge, Size};
pub use method::Method;
pub use tuning::Tuning;

/// An ending in `n` moves counts as `FAR - n` for its winner, so that one number holds outcome and remoteness.
const FAR: i64 = 1 << 40;

/// What a [`Solver`] is to find, for the player to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// The score, or 1, 0 or -1.
    Value,
    /// A number for [`remoteness`], of a position whose outcome is `sign`. A puzzle may look no further than `most` moves.
    Distance { sign: i64, most: usize },
}

impl Goal {
    /// The answer, in a game without scores, from a value on the scale of [`FAR`].
    fn of_distance(self, distance: i64) -> i64 {
        if self == Goal::Value { distance.signum() } else { distance }
    }
}

/// The moves to the end, from the answer to [`Goal::Distance`].
pub fn remoteness(distance: i64) -> Option<u64> {
    (distance != 0).then(|| (FAR - distance.abs()) as u64)
}

/// Solves a position that no terminal rule ends, or gives up with `None`.
pub type Solver<K> = fn(&mut Knowledge<K>, &mut dyn Rules<K>, K, Goal) -> Attempt<K>;

pub type Attempt<K> = Step<Option<(i64, Method)>, K>;

fn unless_cyclic<T, K>(result: Step<T, K>) -> Step<Option<T>, K> {
    match result {
        Err(halt) if matches!(*halt, Halt::Cycle(_)) => Ok(None),
        result => result.map(Some),
    }
}
