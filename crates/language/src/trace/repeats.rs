//! Finds a call or a loop that has come back to where it was, and so will never end.
//!
//! Keeping every state would copy the list at every step. So only a trace of a short list keeps all the early ones, and
//! stops at the very first repeat. Beyond that, one state is kept at each power of two (Brent's method), starting later
//! than most sorts ever get. That finds every cycle too, a few turns on.

use crate::check::tree::FunctionId;
use crate::interp::Rounds;
use crate::value::Value;

const SHORT_LIST: usize = 200;
const FIRST_SPARSE: usize = 64;
const EARLY_STATES: usize = 1_000;

#[derive(Default)]
pub struct Repeats {
    all_before: usize,
    sparse_from: usize,
    /// The draws so far that could have gone more than one way.
    pub draws: u64,
    enclosing: Vec<KeptCall>,
}

struct KeptCall {
    depth: usize,
    draws: u64,
    function: FunctionId,
    frame: Vec<Value>,
}

/// Indices differ far more often than lists, and cost less to compare.
fn are_same(earlier: &[Value], now: &[Value]) -> bool {
    let pairs = || earlier.iter().zip(now);
    pairs().all(|(a, b)| a.to_int() == b.to_int()) && pairs().all(|(a, b)| a.is_identical(b))
}

impl Repeats {
    pub fn restart(&mut self, length: usize, is_traced: bool) {
        self.all_before = if is_traced && length <= SHORT_LIST { EARLY_STATES } else { 0 };
        // Keeping a state costs a copy of the list, which so many rounds of a loop can pay for.
        self.sparse_from = FIRST_SPARSE + length / 8;
        self.draws = 0;
        self.enclosing.clear();
    }

    /// How many rounds of a loop, or levels of calls, need not be looked at.
    #[inline]
    pub fn patience(&self) -> usize {
        if self.all_before > 0 { 0 } else { FIRST_SPARSE }
    }

    #[inline]
    fn keeps(&self, count: usize, sparse_from: usize) -> bool {
        count < self.all_before || count >= sparse_from && count.is_power_of_two()
    }

    #[inline]
    pub fn is_repeated_call(&mut self, depth: usize, function: FunctionId, frame: &[Value]) -> bool {
        while self.enclosing.pop_if(|call| call.depth >= depth).is_some() {}
        let compared = if depth < self.all_before { usize::MAX } else { 1 };
        let candidates = self.enclosing.iter().rev().take(compared).take_while(|call| call.draws == self.draws);
        if candidates.into_iter().any(|call| call.function == function && are_same(&call.frame, frame)) {
            return true;
        }
        if self.keeps(depth, FIRST_SPARSE) {
            self.enclosing.push(KeptCall { depth, draws: self.draws, function, frame: frame.to_vec() });
        }
        false
    }

    #[inline]
    pub fn is_repeated_round(&self, rounds: &mut Rounds, variables: &[Value]) -> bool {
        if std::mem::replace(&mut rounds.draws, self.draws) != self.draws {
            rounds.earlier.clear();
        }
        if rounds.earlier.iter().any(|earlier| are_same(earlier, variables)) {
            return true;
        }
        if self.keeps(rounds.count, self.sparse_from) {
            if rounds.count >= self.all_before {
                rounds.earlier.clear();
            }
            rounds.earlier.push(variables.to_vec());
        }

        false
    }
}
