//! Values as they are stored, and what they make a move worth.
//!
//! A score is stored as it is. Otherwise 0 is a draw, `n + 1` a win in `n` moves, and `-n - 1` a loss in as many. A
//! *worth* is the same on a scale where more is always better.

use hissho_base::{Result, limits};

const FAR: i64 = 1 << 48;

/// Of a score that depends on one not known yet. It is above all others, so it wins any comparison of moves.
pub const UNDECIDED: i64 = i64::MAX;

#[derive(Clone, Copy)]
pub struct Scale {
    pub is_scoring: bool,
}

impl Scale {
    /// What a position counts as until it is solved.
    pub fn blank(self) -> i64 {
        if self.is_scoring { UNDECIDED } else { 0 }
    }

    /// Turns a stored value into its worth, and back.
    #[inline(always)]
    pub fn turned(self, value: i64) -> i64 {
        if self.is_scoring { value } else { value.signum() * FAR - value }
    }

    /// To the player who makes a move, if its child has this stored value. An ending's value is one.
    #[inline(always)]
    pub fn worth(self, gain: i64, is_again: bool, value: i64) -> i64 {
        let own = if is_again { value } else { value.wrapping_neg() };
        match self.is_scoring {
            true if value == UNDECIDED => UNDECIDED,
            true => gain.wrapping_add(own),
            false => (own.signum() * (FAR - 1)).wrapping_sub(own),
        }
    }

    /// The value to store for a position whose best move is worth this.
    #[inline(always)]
    pub fn stored(self, worth: i64) -> Result<i64> {
        if worth.unsigned_abs() > limits::SCORE as u64 && worth != UNDECIDED {
            return Err(limits::score_exceeded());
        }
        Ok(self.turned(worth))
    }

    /// Whether a value can no longer change, after so many passes over all that it depends on.
    #[inline(always)]
    pub fn is_final(self, value: i64, passes: u64) -> bool {
        if self.is_scoring { value != UNDECIDED } else { (1..=passes).contains(&value.unsigned_abs()) }
    }
}

/// Adds to the counts of losses, draws and wins.
pub fn tally(counts: &mut [u64; 3], values: &[i64]) {
    let (losses, wins) =
        values.iter().fold((0, 0), |(losses, wins), &it| (losses + u64::from(it < 0), wins + u64::from(it > 0)));
    *counts = [counts[0] + losses, counts[1] + values.len() as u64 - losses - wins, counts[2] + wins];
}
