//! Decision trees, which say what a result is for each answer to some questions about words.

use std::sync::Arc;

use super::{Op, Word};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    /// Whether the word has this bit.
    Bit(Word, u32),
    /// Whether `word op constant` holds.
    Compares(Word, Op, i64),
    /// Whether the constant has the bit that the word numbers.
    Selects(Word, i64),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Decision<Q = Question> {
    /// No run gets here.
    Unreached,
    /// It depends on more than questions can tell.
    Unknown,
    Is(i64),
    /// For no, and for yes.
    Asks(Q, Arc<[Decision<Q>; 2]>),
}

impl Decision {
    pub(super) fn asking(question: Question, no: Decision, yes: Decision) -> Decision {
        match (no, yes) {
            (Decision::Unreached, only) | (only, Decision::Unreached) => only,
            (no, yes) if no == yes => no,
            (no, yes) => Decision::Asks(question, Arc::new([no, yes])),
        }
    }

    /// With each leaf that is reached replaced.
    pub fn map(&self, leaf: &mut impl FnMut(&Decision) -> Decision) -> Decision {
        match self {
            Decision::Unreached => Decision::Unreached,
            Decision::Asks(question, sides) => Decision::asking(*question, sides[0].map(leaf), sides[1].map(leaf)),
            _ => leaf(self),
        }
    }

    pub fn is_sure(&self) -> bool {
        match self {
            Decision::Asks(_, sides) => sides.iter().all(Decision::is_sure),
            leaf => *leaf != Decision::Unknown,
        }
    }
}

/// Each has a decision for every lane.
pub struct Decisions {
    pub results: Vec<Vec<Decision>>,
    /// Whether it fails, at each place where some lane can.
    pub failures: Vec<Vec<Decision>>,
}
