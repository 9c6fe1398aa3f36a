//! Value numbering: what has been computed or tested on every way to the block in hand.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{BlockId, Definition, Instruction, Unit, Word};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fact {
    Value(Definition),
    /// Whether the word is other than zero.
    Truth(Word),
}

/// Each holds in one block, and in those that it dominates.
#[derive(Default)]
pub struct Facts {
    known: HashMap<Fact, SmallVec<[(BlockId, Word); 1]>>,
    order: Vec<Fact>,
}

impl Facts {
    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn truncate(&mut self, len: usize) {
        for fact in self.order.drain(len..) {
            self.known.get_mut(&fact).and_then(SmallVec::pop);
        }
    }
}

impl Definition {
    /// Of a pure operation.
    pub(super) fn with_operands(self, mut operand: impl FnMut(Word) -> Word) -> Option<Definition> {
        Some(match self {
            Definition::Binary(op, a, b) => Definition::Binary(op, operand(a), operand(b)),
            Definition::Overflows(op, a, b) => Definition::Overflows(op, operand(a), operand(b)),
            Definition::Unary(op, a) => Definition::Unary(op, operand(a)),
            Definition::Select(a, b, c) => Definition::Select(operand(a), operand(b), operand(c)),
            Definition::Entry(table, index) => Definition::Entry(table, operand(index)),
            Definition::Parameter | Definition::Alias(_) | Definition::Load(_) | Definition::Call(..) => return None,
        })
    }
}

impl Unit {
    pub(super) fn fact_of(&self, definition: Definition) -> Option<Fact> {
        definition.with_operands(|word| self.original(word)).map(Fact::Value)
    }

    pub(super) fn note(&mut self, fact: Fact, block: BlockId, word: Word) {
        self.facts.known.entry(fact).or_default().push((block, word));
        self.facts.order.push(fact);
    }

    /// Only the latest are looked at, since a fact is seldom noted again while an older one holds.
    pub(super) fn recall(&self, fact: Fact) -> Option<Word> {
        const LATEST: usize = 4;
        let mut places = self.facts.known.get(&fact)?.iter().rev().take(LATEST);
        places.find(|(block, _)| self.dominates(*block, self.current)).map(|&(_, word)| word)
    }

    /// Whether the word is other than zero, if that is settled here.
    pub fn truth_of(&self, word: Word) -> Option<bool> {
        word.known().or_else(|| self.recall(Fact::Truth(self.original(word)))?.known()).map(|truth| truth != 0)
    }

    /// Whether it has been computed on every way here.
    pub fn is_at_hand(&self, word: Word) -> bool {
        let Word::Value(id) = word else { return true };
        let defines = |block: BlockId| {
            let block = &self.blocks[block];
            block.parameters.contains(&id)
                || block.instructions.iter().any(|it| matches!(it, Instruction::Define(own) if *own == id))
        };
        std::iter::successors(Some(self.current), |&block| self.blocks[block].dominator).any(defines)
    }

    /// A dominator is always the older block.
    pub fn dominates(&self, above: BlockId, mut block: BlockId) -> bool {
        while block > above {
            let Some(dominator) = self.blocks[block].dominator else { return false };
            block = dominator;
        }
        block == above
    }

    /// Notes that the block in hand leads to this one.
    pub(super) fn link(&mut self, to: BlockId) {
        let mut common = self.current;
        let mut other = self.blocks[to].dominator.unwrap_or(common);
        while common != other {
            let newer = if common > other { &mut common } else { &mut other };
            *newer = self.blocks[*newer].dominator.expect("the ways to a block start in one function");
        }
        self.blocks[to].dominator = Some(common);
    }
}
