//! The small form that code generation sees: blocks of operations on 64-bit words, in single assignment.
//!
//! It stands between the rules and the code generators for three reasons. It knows each word's range and definition. Several blocks can be
//! open at once, so that a join can add conversions to the branches that lead to it. And it can be rolled back,
//! so that a loop can be lowered again once the types in it are known.
//!
//! Every function takes [`ARGUMENTS`] words and gives a status. Nothing in it traps: a failed check returns [`FAILED`].

mod arithmetic;
#[cfg_attr(not(feature = "machine-code"), path = "no_codegen.rs")]
#[cfg_attr(all(feature = "machine-code", target_family = "wasm"), path = "webassembly/mod.rs")]
pub mod codegen;
mod dead_code;
pub mod decision;
mod interval;
mod lanes;
pub mod pattern;
pub mod region;
mod sharing;
mod slicing;
mod tables;
mod tidy;

pub use interval::Interval;
use sharing::{Fact, Facts};
use tables::Table;

pub const ARGUMENTS: usize = 4;
pub const DONE: i64 = 0;
pub const FAILED: i64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    Const(i64),
    Argument(u8),
    /// The address of the function's own [`Unit::scratch_words`].
    Scratch,
    Value(u32),
}

pub const FALSE: Word = Word::Const(0);
pub const TRUE: Word = Word::Const(1);

impl From<i64> for Word {
    fn from(value: i64) -> Word {
        Word::Const(value)
    }
}

impl Word {
    pub fn known(self) -> Option<i64> {
        match self {
            Word::Const(value) => Some(value),
            _ => None,
        }
    }
}

pub type BlockId = usize;

/// Arithmetic wraps, shifts count modulo 64, and comparisons give 0 or 1. Division rounds toward zero, and whoever
/// emits one has made sure that it cannot trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Hash)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Min,
    Max,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    /// Unsigned.
    Below,
    NotBelow,
    /// These take the words for the bits of floats.
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    FloatEqual,
    FloatLess,
    FloatLessOrEqual,
}

impl Op {
    fn is_on_floats(self) -> bool {
        self >= Op::FloatAdd
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Ones,
    TrailingZeros,
    LeadingZeros,
    ToFloat,
    /// Toward zero, and to the nearest end beyond 64 bits.
    FromFloat,
    FloatFloor,
    FloatSqrt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Address(usize),
    /// The address of a function that need not be called if its result is not used.
    Harmless(usize),
    /// An index into [`Unit::entries`].
    Function(usize),
}

/// Where a word or a part of one lies. Loads extend with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    pub address: Word,
    pub offset: i32,
    pub bytes: u8,
}

impl Memory {
    pub fn word(address: Word, index: usize) -> Memory {
        Memory { address, offset: 8 * index as i32, bytes: 8 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Definition {
    Parameter,
    /// The same word, with a narrower range.
    Alias(Word),
    Binary(Op, Word, Word),
    Overflows(Op, Word, Word),
    Unary(Unary, Word),
    Select(Word, Word, Word),
    /// Of one of [`Unit::tables`], at an index that is within it.
    Entry(usize, Word),
    Load(Memory),
    Call(Callee, [Word; ARGUMENTS]),
}

#[derive(Clone, Copy, Debug)]
enum Instruction {
    Define(u32),
    Store(Memory, Word),
    FailIf(Word),
    /// What follows stands for this [`Unit::place`].
    Mark(u64),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
enum End {
    #[default]
    Fail,
    Jump(BlockId, Vec<Word>),
    /// On a word that is not zero, to the first block.
    Branch(Word, BlockId, BlockId),
    Return(Word),
}

#[derive(Default)]
struct Block {
    parameters: Vec<u32>,
    instructions: Vec<Instruction>,
    end: End,
    is_cold: bool,
    /// The last block that every way here goes through.
    dominator: Option<BlockId>,
    /// Of its last mark.
    place: Option<u64>,
}

/// The block in hand has ended, so no code can follow here.
pub struct Diverged;

/// Some functions, and the block that is being written.
#[derive(Default)]
pub struct Unit {
    values: Vec<(Definition, Interval)>,
    blocks: Vec<Block>,
    /// Values that never exceed another word, with that word.
    bounds: Vec<(u32, Word)>,
    facts: Facts,
    tables: indexmap::IndexSet<std::sync::Arc<Table>>,
    /// How many checks have been written.
    checks: usize,
    pub entries: Vec<BlockId>,
    pub scratch_words: usize,
    pub current: BlockId,
    /// For a profile: the address of a word, and what the code that is written now stores there as it runs.
    /// A function stores 0 as it returns.
    pub place: Option<(u64, u64)>,
}

#[derive(Clone, Copy)]
pub struct Checkpoint {
    values: usize,
    pub blocks: usize,
    entries: usize,
    facts: usize,
    checks: usize,
}

impl Unit {
    pub fn size(&self) -> usize {
        self.values.len() + self.blocks.len()
    }

    /// How many places can fail.
    pub fn checks(&self) -> usize {
        self.checks
    }

    /// Whoever rolls back to it has written only to newer blocks.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            values: self.values.len(),
            blocks: self.blocks.len(),
            entries: self.entries.len(),
            facts: self.facts.len(),
            checks: self.checks,
        }
    }

    pub fn roll_back(&mut self, to: Checkpoint) {
        self.values.truncate(to.values);
        self.bounds.retain(|bound| (bound.0 as usize) < to.values);
        self.blocks.truncate(to.blocks);
        self.entries.truncate(to.entries);
        self.facts.truncate(to.facts);
        self.checks = to.checks;
    }

    /// Whether what was written since then can fail.
    pub fn may_fail_since(&self, then: Checkpoint) -> bool {
        let fails = |id: BlockId| id != self.current && matches!(self.blocks[id].end, End::Fail);
        self.checks > then.checks || (then.blocks..self.blocks.len()).any(fails)
    }

    /// Since then, when this block was in hand.
    pub fn has_branched_since(&self, then: Checkpoint, block: BlockId) -> bool {
        [block]
            .into_iter()
            .chain(then.blocks..self.blocks.len())
            .any(|id| matches!(self.blocks[id].end, End::Branch(..)))
    }

    pub fn is_older(&self, word: Word, than: Checkpoint) -> bool {
        !matches!(word, Word::Value(id) if id as usize >= than.values)
    }

    /// Until it is given another end, a block fails.
    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        self.blocks.len() - 1
    }

    /// Starts writing a function, and gives its index.
    pub fn new_function(&mut self) -> usize {
        self.current = self.new_block();
        self.entries.push(self.current);
        self.entries.len() - 1
    }

    pub fn parameter(&mut self, block: BlockId, range: Interval) -> Word {
        self.blocks[block].parameters.push(self.values.len() as u32);
        self.values.push((Definition::Parameter, range));
        Word::Value(self.values.len() as u32 - 1)
    }

    pub fn range(&self, word: Word) -> Interval {
        match word {
            Word::Const(value) => Interval::point(value),
            Word::Value(id) => self.values[id as usize].1,
            Word::Argument(_) | Word::Scratch => Interval::FULL,
        }
    }

    fn definition(&self, word: Word) -> Definition {
        match word {
            Word::Value(id) => self.values[id as usize].0,
            _ => Definition::Parameter,
        }
    }

    fn push(&mut self, instruction: Instruction) {
        let block = &mut self.blocks[self.current];
        if let Some((_, place)) = self.place
            && block.place.replace(place) != Some(place)
        {
            block.instructions.push(Instruction::Mark(place));
        }
        block.instructions.push(instruction);
    }

    /// A pure operation that has been done on every way here is not done again.
    fn define(&mut self, definition: Definition, range: Interval) -> Word {
        if let Some(value) = range.as_point() {
            return value.into();
        }
        let fact = self.fact_of(definition);
        if let Some(word) = fact.and_then(|fact| self.recall(fact)) {
            return self.assume(word, range);
        }
        let id = self.values.len() as u32;
        self.values.push((definition, range));
        self.push(Instruction::Define(id));
        if let Some(fact) = fact {
            self.note(fact, self.current, Word::Value(id));
        }
        Word::Value(id)
    }

    /// `word`, which the caller knows to be within `range` from here on.
    pub fn assume(&mut self, word: Word, range: Interval) -> Word {
        match self.range(word).overlap(range) {
            Some(narrower) if narrower != self.range(word) => self.define(Definition::Alias(word), narrower),
            Some(_) => word,
            // No run gets here, so any word in the range will do.
            None => Word::Const(range.low),
        }
    }

    /// `word`, after a check that it is within `range`.
    pub fn require(&mut self, word: Word, range: Interval) -> Result<Word, Diverged> {
        let is_within = self.is_within(word, range);
        self.fail_unless(is_within)?;
        Ok(self.assume(word, range))
    }

    pub fn load(&mut self, memory: Memory, range: Interval) -> Word {
        self.define(Definition::Load(memory), range)
    }

    pub fn store(&mut self, memory: Memory, word: Word) {
        self.push(Instruction::Store(memory, word));
    }

    pub fn call(&mut self, callee: Callee, arguments: [Word; ARGUMENTS]) -> Word {
        let result = self.define(Definition::Call(callee, arguments), Interval::FULL);
        // The callee may have left another mark.
        self.blocks[self.current].place = None;
        result
    }

    pub fn fail_if(&mut self, condition: Word) -> Result<(), Diverged> {
        match self.truth_of(condition) {
            Some(false) => {}
            Some(true) => return Err(Diverged),
            None => {
                self.checks += 1;
                self.push(Instruction::FailIf(condition));
                self.note(Fact::Truth(self.original(condition)), self.current, FALSE);
            }
        }
        Ok(())
    }

    pub fn fail_unless(&mut self, condition: Word) -> Result<(), Diverged> {
        let opposite = self.not(condition);
        self.fail_if(opposite)
    }

    pub fn jump(&mut self, to: BlockId, arguments: Vec<Word>) {
        self.blocks[self.current].end = End::Jump(to, arguments);
        self.link(to);
    }

    /// Gives the new blocks for a true condition and for a false one.
    pub fn branch(&mut self, condition: Word) -> (BlockId, BlockId) {
        let yes = self.new_block();
        let no = self.new_block();
        self.blocks[self.current].end = End::Branch(condition, yes, no);
        for (side, truth) in [(yes, TRUE), (no, FALSE)] {
            self.link(side);
            self.note(Fact::Truth(self.original(condition)), side, truth);
        }
        (yes, no)
    }

    pub fn mark_cold(&mut self) {
        self.blocks[self.current].is_cold = true;
    }

    pub fn finish(&mut self, status: Word) -> Diverged {
        self.blocks[self.current].end = End::Return(status);
        Diverged
    }
}
