//! The code of a region, numbered afresh, so that the same test is analysed once wherever it stands.

use std::sync::Arc;

use super::{BlockId, Definition, End, Interval, Table, Word};

/// The code of a region, with what is asked of it. Value 0 is the lane, and block 0 the first.
#[derive(PartialEq, Eq, Hash)]
pub struct Pattern {
    pub(super) values: Vec<PatternValue>,
    pub(super) blocks: Vec<PatternBlock>,
    pub(super) tables: Vec<Arc<Table>>,
    pub(super) results: Vec<Word>,
    /// Each block in which it can fail, with the condition.
    pub(super) failures: Vec<(BlockId, Word)>,
    /// Which of them can be members at all.
    pub(super) lanes: Vec<bool>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct PatternValue {
    pub definition: Definition,
    pub range: Interval,
    pub nature: Nature,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct PatternBlock {
    pub end: End,
    pub dominator: BlockId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Nature {
    Uniform,
    /// It is picked from the bits of uniform words, so it is best read bit by bit.
    Bits,
    Number,
    /// A parameter of a block.
    Joined {
        block: BlockId,
        at: usize,
    },
}

impl Pattern {
    pub(super) fn new(lanes: Vec<bool>) -> Pattern {
        Pattern {
            values: Vec::new(),
            blocks: Vec::new(),
            tables: Vec::new(),
            results: Vec::new(),
            failures: Vec::new(),
            lanes,
        }
    }

    pub(super) fn value(&self, word: Word) -> Option<&PatternValue> {
        if let Word::Value(id) = word { self.values.get(id as usize) } else { None }
    }

    pub(super) fn nature(&self, word: Word) -> Nature {
        self.value(word).map_or(Nature::Number, |value| value.nature)
    }

    pub(super) fn definition(&self, word: Word) -> Definition {
        self.value(word).map_or(Definition::Parameter, |value| value.definition)
    }

    pub(super) fn range(&self, word: Word) -> Interval {
        self.value(word).map_or(Interval::point(word.known().unwrap_or(0)), |value| value.range)
    }

    pub(super) fn original(&self, word: Word) -> Word {
        if let Definition::Alias(wider) = self.definition(word) { wider } else { word }
    }
}
