//! Code that was written for any member of a set, and that no run enters.

use std::sync::Arc;

use foldhash::HashMap;

use super::pattern::{Nature, Pattern, PatternBlock, PatternValue};
use super::{BlockId, Definition, End, Instruction, Interval, Op, Unit, Word};

/// One with more values is not looked into.
const LARGEST: usize = 4_000;

/// It may use all that was computed where it was opened.
pub struct Region {
    entry: BlockId,
    /// The index of the member.
    pub lane: Word,
    /// What each value of its pattern stands for.
    words: Vec<Word>,
}

impl Unit {
    /// Starts writing a region for so many lanes, which are more than one.
    pub fn open_region(&mut self, lanes: usize) -> Region {
        let entry = self.new_block();
        self.link(entry);
        self.current = entry;
        Region { entry, lane: self.parameter(entry, Interval::below(lanes)), words: Vec::new() }
    }
}

impl Region {
    pub(super) fn owns(&self, word: Word) -> bool {
        matches!((word, self.lane), (Word::Value(id), Word::Value(first)) if id >= first)
    }

    pub(super) fn word_for(&self, value: Word) -> Word {
        if let Word::Value(id) = value { self.words[id as usize] } else { value }
    }

    /// Gives its pattern, unless it has a loop or an effect.
    pub fn close(&mut self, unit: &mut Unit, results: &[Word], lanes: Vec<bool>) -> Option<Pattern> {
        unit.finish(0.into());
        let order = unit.order(self.entry);
        let blocks = order.iter().enumerate().map(|(number, &id)| (id, number)).collect();
        let mut copier =
            Copier { unit, region: self, blocks, renamed: HashMap::default(), pattern: Pattern::new(lanes) };
        copier.add(copier.region.lane, Definition::Parameter, Nature::Number);
        order.into_iter().try_for_each(|id| copier.block(id))?;
        copier.pattern.results = results.iter().map(|&word| copier.renamed(word)).collect();
        Some(copier.pattern).filter(|pattern| pattern.values.len() <= LARGEST)
    }
}

/// Numbers values and blocks afresh, so that regions which differ only in their uniform words give equal patterns.
struct Copier<'a> {
    unit: &'a Unit,
    region: &'a mut Region,
    blocks: HashMap<BlockId, usize>,
    /// Of the region's values, the uniform ones come in only when they are used.
    renamed: HashMap<Word, Word>,
    pattern: Pattern,
}

impl Copier<'_> {
    fn add(&mut self, word: Word, definition: Definition, nature: Nature) -> Word {
        let value = Word::Value(self.region.words.len() as u32);
        self.region.words.push(word);
        self.renamed.insert(word, value);
        self.pattern.values.push(PatternValue { definition, range: self.unit.range(word), nature });
        value
    }

    fn renamed(&mut self, word: Word) -> Word {
        if let Some(value) = word.known().map(Word::Const).or_else(|| self.renamed.get(&word).copied()) {
            return value;
        }
        let original = self.unit.original(word);
        let definition =
            if original == word { Definition::Parameter } else { Definition::Alias(self.renamed(original)) };
        self.add(word, definition, Nature::Uniform)
    }

    fn nature(&self, word: Word) -> Nature {
        match word {
            Word::Const(_) => Nature::Number,
            _ => self.renamed.get(&word).map_or(Nature::Uniform, |&value| self.pattern.nature(value)),
        }
    }

    fn block(&mut self, id: BlockId) -> Option<()> {
        let block = &self.unit.blocks[id];
        let number = self.pattern.blocks.len();
        let parameters = block.parameters.iter().map(|&id| Word::Value(id)).filter(|_| number > 0);
        for (at, parameter) in parameters.enumerate() {
            self.add(parameter, Definition::Parameter, Nature::Joined { block: number, at });
        }
        for instruction in &block.instructions {
            match *instruction {
                Instruction::Define(id) => self.value(Word::Value(id))?,
                Instruction::FailIf(condition) => {
                    let condition = self.renamed(condition);
                    self.pattern.failures.push((number, condition));
                }
                Instruction::Store(..) => return None,
                Instruction::Mark(_) => {}
            }
        }
        let end = match &block.end {
            End::Jump(to, _) if self.unit.dominates(*to, id) => return None,
            End::Jump(to, words) => End::Jump(self.blocks[to], words.iter().map(|&word| self.renamed(word)).collect()),
            End::Branch(condition, yes, no) => End::Branch(self.renamed(*condition), self.blocks[yes], self.blocks[no]),
            End::Fail => {
                self.pattern.failures.push((number, 1.into()));
                End::Fail
            }
            End::Return(_) => End::Fail,
        };
        let dominator = block.dominator.and_then(|id| self.blocks.get(&id)).copied().unwrap_or(0);
        self.pattern.blocks.push(PatternBlock { end, dominator });
        Some(())
    }

    fn value(&mut self, word: Word) -> Option<()> {
        let definition = self.unit.definition(word);
        let is_uniform = |word: &Word| word.known().is_some() || self.nature(*word) == Nature::Uniform;
        let has_bits = |words: [Word; 2]| words.iter().any(|&word| self.nature(word) != Nature::Number);
        let nature = match definition {
            Definition::Call(..) => return None,
            Definition::Load(_) => Nature::Number,
            // It would be computed where its guards do not hold.
            Definition::Binary(Op::Divide | Op::Remainder, _, by) if by.known().is_none_or(|by| by <= 0) => {
                Nature::Number
            }
            _ if definition.operands().iter().all(is_uniform) => return Some(()),
            Definition::Alias(wider) if self.nature(wider) != Nature::Number => Nature::Bits,
            Definition::Binary(Op::And | Op::Or | Op::Xor | Op::ShiftLeft | Op::ShiftRight, a, b)
            | Definition::Select(_, a, b)
                if has_bits([a, b]) =>
            {
                Nature::Bits
            }
            _ => Nature::Number,
        };
        let copy = match definition {
            Definition::Alias(wider) => Definition::Alias(self.renamed(wider)),
            Definition::Entry(table, index) => {
                self.pattern.tables.push(Arc::clone(&self.unit.tables[table]));
                Definition::Entry(self.pattern.tables.len() - 1, self.renamed(index))
            }
            _ => definition.with_operands(|operand| self.renamed(operand)).unwrap_or(Definition::Parameter),
        };
        self.add(word, copy, nature);
        Some(())
    }
}
