//! The small numbers that the search works in.
//!
//! In a scoring game they are scores. Otherwise a win in `n` moves is `LIMIT - n`, a loss is the opposite, and a draw is
//! 0. A win that is further off than the scale reaches, or at an unknown distance, is 1. So outcomes and remoteness share
//! one table.

use hissho_rules::{Edge, Known, Nature};

pub const LIMIT: i32 = 1023;

/// A game with a larger score is left to the plain search.
const LARGEST_SCORE: i64 = 1000;

#[derive(Clone, Copy)]
pub struct Scale {
    pub is_scoring: bool,
    /// The least and the most that a position can be worth if no terminal rule ends it.
    pub floor: i32,
    pub ceiling: i32,
    /// Whether every win takes an odd number of moves, and every loss an even one.
    pub has_parity: bool,
}

impl Scale {
    pub fn of(nature: Nature) -> Scale {
        let is_scoring = nature.is_scoring;
        let has_parity = nature.only_movers_win && !nature.is_scoring;
        let floor = match (is_scoring || !nature.stuck_is_a_draw, has_parity) {
            (true, _) => -LIMIT,
            (false, true) => 2 - LIMIT,
            (false, false) => 1 - LIMIT,
        };
        Scale { is_scoring, floor, ceiling: if has_parity { LIMIT - 1 } else { -floor }, has_parity }
    }

    /// A bound that answers the test for any position that no terminal rule ends.
    #[inline(always)]
    pub fn answer(self, threshold: i32) -> Option<i32> {
        if threshold > self.ceiling { Some(self.ceiling) } else { (threshold <= self.floor).then_some(self.floor) }
    }

    /// `None` is for a score that does not fit.
    #[inline(always)]
    pub fn ending(self, value: i64) -> Option<i32> {
        if self.is_scoring { score(value) } else { Some(value as i32 * LIMIT) }
    }

    /// What a move is worth, if the child is worth `value` to its own player.
    #[inline(always)]
    pub fn worth<K>(self, edge: &Edge<K>, value: i32) -> Option<i32> {
        let value = if edge.is_again() { value } else { -value };
        if self.is_scoring {
            score(edge.gain + i64::from(value))
        } else {
            Some(value - i32::from(value > 1) + i32::from(value < -1))
        }
    }

    /// The test of the child that decides whether the move is worth `threshold`.
    #[inline(always)]
    pub fn threshold<K>(self, edge: &Edge<K>, threshold: i32) -> Option<i32> {
        let needed = match self.is_scoring {
            true => score(i64::from(threshold) - edge.gain)?,
            false => threshold + i32::from(threshold > 1) - i32::from(threshold < 0),
        };
        Some(if edge.is_again() { needed } else { 1 - needed })
    }

    /// The bounds that `known` rules give. `None` is for a value that cannot fit.
    #[inline(always)]
    pub fn known(self, known: Known) -> Option<(i32, i32)> {
        let floor = |lower: i64| match self.is_scoring {
            true if lower < -LARGEST_SCORE => Some(-LIMIT),
            true => score(lower),
            false => Some(if lower < 0 { -LIMIT } else { lower as i32 }),
        };
        Some((floor(known.lower)?, -floor(-known.upper)?))
    }

    /// Whether a test asks for a value alone. The moves that do not matter for that may still put off a loss.
    #[inline(always)]
    pub fn asks_for_value(self, threshold: i32) -> bool {
        self.is_scoring || threshold == 0 || threshold == 1
    }

    /// An upper bound that says nothing of distance.
    #[inline(always)]
    pub fn at_any_distance(self, bound: i32) -> i32 {
        if self.is_scoring { bound } else { bound.max(-1) }
    }
}

#[inline(always)]
fn score(value: i64) -> Option<i32> {
    (value.abs() <= LARGEST_SCORE).then_some(value as i32)
}
