//! Builds the recursion tree. A helper's comparisons count for the call that it serves, as in a textbook.

use super::frames::{self, Frame};
use crate::interp::{Deed, mark_in};
use crate::value::{Mark, Value};

/// More than this could not be drawn anyway. Levels are totalled to any depth.
const DEPTH_KEPT: usize = 16;
const CALLS_KEPT: usize = 200_000;

#[derive(Default)]
pub struct Recursion {
    /// Each before those that it makes.
    pub calls: Vec<Call>,
    pub levels: Vec<Level>,
}

pub struct Call {
    /// From 0.
    pub depth: usize,
    pub text: String,
    /// Without those of the calls below it.
    pub comparisons: u64,
    /// How many calls lie below it.
    pub below: u64,
    /// Of a short list, the items as they stood when it began, but only those that it went on to touch.
    pub items: Vec<Option<Value>>,
}

#[derive(Clone, Copy, Default)]
pub struct Level {
    pub calls: u64,
    pub comparisons: u64,
}

struct Running {
    kept_as: Option<usize>,
    comparisons: u64,
    calls_before: u64,
    /// A bit for each item.
    touched: u64,
}

pub struct RecursionRecorder {
    tree: Recursion,
    running: Vec<Running>,
    calls: u64,
    /// The comparisons that some call has been charged with.
    charged: u64,
    keeps_items: bool,
}

impl RecursionRecorder {
    pub fn new(length: usize) -> RecursionRecorder {
        let keeps_items = length <= u64::BITS as usize;
        RecursionRecorder { tree: Recursion::default(), running: Vec::new(), calls: 0, charged: 0, keeps_items }
    }

    fn charge(&mut self, comparisons: u64) {
        let since = comparisons - std::mem::replace(&mut self.charged, comparisons);
        self.running.last_mut().into_iter().for_each(|call| call.comparisons += since);
    }

    pub fn enter(&mut self, frames: &[Frame], stack: &[Value], comparisons: u64) {
        self.charge(comparisons);
        let depth = self.running.len();
        let kept = self.tree.calls.len();
        let frame = frames.last().filter(|_| depth <= DEPTH_KEPT && kept < CALLS_KEPT);
        if let Some(frame) = frame {
            let list = frames::lists(frames, stack).next().filter(|_| self.keeps_items);
            let items = list.and_then(|list| list.items().ok()).into_iter().flatten().take(64).map(Some).collect();
            self.tree.calls.push(Call { depth, text: frame.call_text(stack), comparisons: 0, below: 0, items });
        }
        self.calls += 1;
        self.running.push(Running {
            kept_as: frame.map(|_| kept),
            comparisons: 0,
            calls_before: self.calls,
            touched: 0,
        });
        self.tree.levels.resize(self.tree.levels.len().max(depth + 1), Level::default());
    }

    pub fn touch(&mut self, deed: Deed) {
        let (Deed::Compared { left, right, .. } | Deed::Swapped(left, right) | Deed::Wrote(left @ right)) = deed;
        if let Some(call) = self.running.last_mut() {
            call.touched |= bit_of(left) | bit_of(right);
        }
    }

    pub fn leave(&mut self, comparisons: u64) {
        self.charge(comparisons);
        let Some(ended) = self.running.pop() else { return };
        let level = &mut self.tree.levels[self.running.len()];
        level.calls += 1;
        level.comparisons += ended.comparisons;
        self.running.last_mut().into_iter().for_each(|caller| caller.touched |= ended.touched);
        if let Some(call) = ended.kept_as.map(|index| &mut self.tree.calls[index]) {
            call.comparisons = ended.comparisons;
            call.below = self.calls - ended.calls_before;
            for item in &mut call.items {
                *item = item.take().filter(|item| bit_of(item) & ended.touched != 0).map(|item| item.unmarked());
            }
        }
    }

    /// Also ends the calls that a stopped run left open.
    pub fn finish(mut self, comparisons: u64) -> Recursion {
        while !self.running.is_empty() {
            self.leave(comparisons);
        }
        self.tree
    }
}

fn bit_of(value: &Value) -> u64 {
    let numbers = mark_in(value).and_then(Mark::numbers).into_iter().flatten();
    numbers.fold(0, |bits, number| bits | 1u64.checked_shl(number).unwrap_or(0))
}
