//! Runs code that was written for one member of a set, for each member in turn, to learn what its result depends on.
//!
//! A member is a *lane*, and a word that is the same in all lanes is *uniform*. Whatever depends only on the lane is worked
//! out here. Of a uniform word the run asks [`Question`]s, and goes on for both answers. That makes a [`Decision`] for each
//! lane, from which `slicing` writes code that takes all lanes at once.

use std::rc::Rc;

use foldhash::HashMap;

use super::arithmetic::{evaluate, evaluate_unary};
use super::{BlockId, Definition, End, Instruction, Interval, Op, Unit, Word};

/// Steps for all the runs of one region.
const STEPS: usize = 1 << 20;
/// Ways through the code for one decision.
const MOST_PATHS: usize = 300;
/// A word that is made of unknown bits is taken as a number if at most so many can be set.
const MOST_BITS: u32 = 12;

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
    Asks(Q, Rc<[Decision<Q>; 2]>),
}

impl Decision {
    fn asking(question: Question, no: Decision, yes: Decision) -> Decision {
        match (no, yes) {
            (Decision::Unreached, only) | (only, Decision::Unreached) => only,
            (no, yes) if no == yes => no,
            (no, yes) => Decision::Asks(question, Rc::new([no, yes])),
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

/// Code that no run enters, and that leads nowhere. It may use all that was computed where it was begun.
pub struct Region {
    entry: BlockId,
    pub lane: Word,
    /// For each of its values.
    natures: Vec<Nature>,
    /// The block of each parameter, and its place there.
    parameters: HashMap<u32, (BlockId, usize)>,
    /// Each block in which it can fail, with the condition.
    failures: Vec<(BlockId, Word)>,
    steps_left: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Nature {
    Uniform,
    /// It is picked from the bits of uniform words, so it is best read bit by bit.
    Bits,
    Number,
}

impl Region {
    /// Its own values are numbered from this one on.
    pub(super) fn first(&self) -> u32 {
        if let Word::Value(id) = self.lane { id } else { u32::MAX }
    }

    fn nature(&self, word: Word) -> Nature {
        match word {
            Word::Const(_) => Nature::Number,
            Word::Value(id) if id >= self.first() => self.natures[(id - self.first()) as usize],
            _ => Nature::Uniform,
        }
    }

    /// Says whether it has no loop and no effect.
    pub fn close(&mut self, unit: &mut Unit) -> bool {
        unit.finish(0.into());
        for id in unit.order(self.entry) {
            let block = &unit.blocks[id];
            self.parameters.extend(block.parameters.iter().enumerate().map(|(at, &value)| (value, (id, at))));
            for instruction in &block.instructions {
                match *instruction {
                    Instruction::FailIf(condition) => self.failures.push((id, condition)),
                    Instruction::Store(..) => return false,
                    Instruction::Define(id) if matches!(unit.values[id as usize].0, Definition::Call(..)) => {
                        return false;
                    }
                    Instruction::Define(_) | Instruction::Mark(_) => {}
                }
            }
            match block.end {
                End::Jump(to, _) if unit.dominates(to, id) => return false,
                End::Fail => self.failures.push((id, 1.into())),
                _ => {}
            }
        }
        for &(definition, _) in &unit.values[self.first() as usize..] {
            self.natures.push(self.nature_of(definition));
        }
        true
    }

    fn nature_of(&self, definition: Definition) -> Nature {
        let is_uniform = |word: &Word| word.known().is_some() || self.nature(*word) == Nature::Uniform;
        let has_bits = |words: &[Word]| words.iter().any(|&word| self.nature(word) != Nature::Number);
        match definition {
            Definition::Load(_) | Definition::Call(..) => Nature::Number,
            Definition::Parameter => Nature::Bits,
            // It would be computed where its guards do not hold.
            Definition::Binary(Op::Divide | Op::Remainder, _, by) if by.known().is_none_or(|by| by <= 0) => {
                Nature::Number
            }
            _ if definition.operands().iter().all(is_uniform) => Nature::Uniform,
            Definition::Alias(word) => self.nature(word),
            Definition::Binary(Op::And | Op::Or | Op::Xor | Op::ShiftLeft | Op::ShiftRight, a, b)
            | Definition::Select(_, a, b)
                if has_bits(&[a, b]) =>
            {
                Nature::Bits
            }
            _ => Nature::Number,
        }
    }

    pub fn decide(&mut self, unit: &Unit, lane: usize, word: Word) -> Decision {
        self.explore(unit, lane, &|run| run.number(word))
    }

    /// Whether it fails at one of the places where it could, which are numbered from 0.
    pub fn fails(&mut self, unit: &Unit, lane: usize, place: usize) -> Option<Decision> {
        let &(block, condition) = self.failures.get(place)?;
        let fails = |run: &mut Run| Ok(i64::from(run.truth(condition)? && run.reaches(block)?));
        Some(self.explore(unit, lane, &|run| match fails(run) {
            Err(Stuck::Unreached) => Ok(0),
            result => result,
        }))
    }

    fn explore(&mut self, unit: &Unit, lane: usize, ask: &dyn Fn(&mut Run) -> Result<i64, Stuck>) -> Decision {
        let mut run = Run {
            unit,
            steps_left: self.steps_left,
            region: self,
            lane: lane as i64,
            answers: Vec::new(),
            numbers: HashMap::default(),
            paths: 0,
        };
        let decision = run.explore(ask);
        self.steps_left = run.steps_left;
        decision
    }
}

impl Unit {
    /// Starts writing a region for so many lanes, which are more than one.
    pub fn open_region(&mut self, lanes: usize) -> Region {
        let entry = self.new_block();
        self.link(entry);
        self.current = entry;
        let lane = self.parameter(entry, Interval::below(lanes));
        Region {
            entry,
            lane,
            natures: Vec::new(),
            parameters: HashMap::default(),
            failures: Vec::new(),
            steps_left: STEPS,
        }
    }
}

enum Stuck {
    Asks(Question),
    Unreached,
    Unknown,
}

/// One lane, with some questions answered.
struct Run<'a> {
    unit: &'a Unit,
    region: &'a Region,
    lane: i64,
    answers: Vec<(Question, bool)>,
    numbers: HashMap<Word, i64>,
    paths: usize,
    steps_left: usize,
}

fn ones(bits: u64) -> impl Iterator<Item = u32> {
    (0..64).filter(move |bit| bits >> bit & 1 == 1)
}

impl Run<'_> {
    fn explore(&mut self, ask: &dyn Fn(&mut Run) -> Result<i64, Stuck>) -> Decision {
        self.numbers.clear();
        self.paths += 1;
        match ask(self) {
            Ok(value) => Decision::Is(value),
            Err(Stuck::Unreached) => Decision::Unreached,
            Err(Stuck::Asks(question)) if self.paths < 2 * MOST_PATHS => {
                let [no, yes] = [false, true].map(|answer| {
                    self.answers.push((question, answer));
                    let decision = self.explore(ask);
                    self.answers.pop();
                    decision
                });
                Decision::asking(question, no, yes)
            }
            Err(_) => Decision::Unknown,
        }
    }

    fn step(&mut self) -> Result<(), Stuck> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Stuck::Unknown)?;
        Ok(())
    }

    fn ask(&self, question: Question) -> Result<bool, Stuck> {
        self.answers.iter().find(|it| it.0 == question).map(|it| it.1).ok_or(Stuck::Asks(question))
    }

    /// Follows the code from a block to the last one before `to`, if it gets there.
    fn walk(&mut self, mut block: BlockId, to: BlockId) -> Result<Option<BlockId>, Stuck> {
        loop {
            self.step()?;
            let next = match self.unit.blocks[block].end {
                End::Jump(next, _) => next,
                End::Branch(condition, yes, no) => {
                    if self.truth(condition)? {
                        yes
                    } else {
                        no
                    }
                }
                End::Fail | End::Return(_) => return Ok(None),
            };
            if next == to {
                return Ok(Some(block));
            }
            block = next;
        }
    }

    fn reaches(&mut self, block: BlockId) -> Result<bool, Stuck> {
        Ok(block == self.region.entry || self.walk(self.region.entry, block)?.is_some())
    }

    /// The word that this one stands for on the way that the run takes.
    fn chosen(&mut self, word: Word) -> Result<Word, Stuck> {
        self.step()?;
        let Word::Value(id) = word else { return Ok(word) };
        let next = match self.unit.definition(word) {
            _ if word == self.region.lane => self.lane.into(),
            _ if self.region.nature(word) == Nature::Uniform => return Ok(word),
            Definition::Alias(wider) => wider,
            Definition::Select(condition, yes, no) => {
                if self.truth(condition)? {
                    yes
                } else {
                    no
                }
            }
            Definition::Parameter => {
                let &(block, at) = self.region.parameters.get(&id).ok_or(Stuck::Unknown)?;
                let dominator = self.unit.blocks[block].dominator.ok_or(Stuck::Unknown)?;
                let before = self.walk(dominator, block)?.ok_or(Stuck::Unreached)?;
                let End::Jump(_, arguments) = &self.unit.blocks[before].end else { return Err(Stuck::Unknown) };
                arguments[at]
            }
            _ => return Ok(word),
        };
        hissho_base::memory::with_stack(|| self.chosen(next))
    }

    fn truth(&mut self, word: Word) -> Result<bool, Stuck> {
        self.equal(word, 0.into()).map(|is_zero| !is_zero)
    }

    fn number(&mut self, word: Word) -> Result<i64, Stuck> {
        if let Some(number) = word.known().or_else(|| self.numbers.get(&word).copied()) {
            return Ok(number);
        }
        let chosen = self.chosen(word)?;
        let number = hissho_base::memory::with_stack(|| self.work_out(chosen))?;
        self.numbers.insert(word, number);
        Ok(number)
    }

    fn work_out(&mut self, word: Word) -> Result<i64, Stuck> {
        if let Word::Const(value) = word {
            return Ok(value);
        } else if self.region.nature(word) != Nature::Number {
            let possible = self.possible(word)?;
            // A uniform index has many values, and is better asked about whole.
            let most = if self.region.nature(word) == Nature::Uniform { 3 } else { MOST_BITS };
            if possible.count_ones() > most {
                return Err(Stuck::Unknown);
            }
            return ones(possible).try_fold(0, |all, bit| Ok(all | i64::from(self.bit(word, bit)?) << bit));
        }
        Ok(match self.unit.definition(word) {
            Definition::Binary(Op::Equal, a, b) => self.equal(a, b)?.into(),
            Definition::Binary(Op::NotEqual, a, b) => (!self.equal(a, b)?).into(),
            Definition::Binary(op @ (Op::Less | Op::LessOrEqual), a, b) => self.precedes(op, a, b)?.into(),
            Definition::Binary(op, a, b) => evaluate(op, self.number(a)?, self.number(b)?),
            Definition::Unary(op, a) => evaluate_unary(op, self.number(a)?),
            Definition::Entry(table, index) => {
                self.unit.tables[table].get(self.number(index)?).ok_or(Stuck::Unreached)?
            }
            _ => return Err(Stuck::Unknown),
        })
    }

    /// Whether it is uniform, and has too many values to ask for each of its bits.
    fn is_asked_whole(&self, word: Word) -> bool {
        self.region.nature(word) == Nature::Uniform && !Interval::below(4).covers(self.unit.range(word))
    }

    fn compares(&mut self, uniform: Word, op: Op, other: Word) -> Result<bool, Stuck> {
        let constant = self.number(other)?;
        self.ask(Question::Compares(self.unit.original(uniform), op, constant))
    }

    fn precedes(&mut self, op: Op, a: Word, b: Word) -> Result<bool, Stuck> {
        let a = self.chosen(a)?;
        let b = self.chosen(b)?;
        if self.is_asked_whole(a) {
            self.compares(a, op, b)
        } else if self.is_asked_whole(b) {
            Ok(!self.compares(b, if op == Op::Less { Op::LessOrEqual } else { Op::Less }, a)?)
        } else {
            Ok(evaluate(op, self.number(a)?, self.number(b)?) != 0)
        }
    }

    fn equal(&mut self, a: Word, b: Word) -> Result<bool, Stuck> {
        let a = self.chosen(a)?;
        let b = self.chosen(b)?;
        match (self.region.nature(a), self.region.nature(b)) {
            (Nature::Number, Nature::Number) => return Ok(self.number(a)? == self.number(b)?),
            (_, Nature::Number) if self.is_asked_whole(a) => return self.compares(a, Op::Equal, b),
            (Nature::Number, _) if self.is_asked_whole(b) => return self.compares(b, Op::Equal, a),
            _ => {}
        }
        let possible = self.possible(a)? | self.possible(b)?;
        if possible.count_ones() > 2 * MOST_BITS {
            return Err(Stuck::Unknown);
        }
        for bit in ones(possible) {
            if self.bit(a, bit)? != self.bit(b, bit)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The number, if it depends on no uniform word that is better asked about whole.
    fn count(&mut self, word: Word) -> Result<Option<u32>, Stuck> {
        match self.number(word) {
            Err(Stuck::Unknown) => Ok(None),
            number => number.map(|number| Some(number as u32 % 64)),
        }
    }

    /// The bits that can be set.
    fn possible(&mut self, word: Word) -> Result<u64, Stuck> {
        let bound = self.unit.range(word).possible_bits();
        let word = self.chosen(word)?;
        let found = match (self.region.nature(word), self.unit.definition(word)) {
            (Nature::Number, _) => match self.number(word) {
                Err(Stuck::Unknown) => u64::MAX,
                number => number? as u64,
            },
            (Nature::Bits, Definition::Binary(op, a, b)) => {
                let of_a = hissho_base::memory::with_stack(|| self.possible(a))?;
                match op {
                    Op::And => of_a & self.possible(b)?,
                    Op::Or | Op::Xor => of_a | self.possible(b)?,
                    _ => self.count(b)?.map_or(u64::MAX, |count| evaluate(op, of_a as i64, count.into()) as u64),
                }
            }
            _ => self.unit.range(word).possible_bits(),
        };
        Ok(found & bound)
    }

    fn bit(&mut self, word: Word, bit: u32) -> Result<bool, Stuck> {
        let word = self.chosen(word)?;
        let (op, a, b) = match (self.region.nature(word), self.unit.definition(word)) {
            (Nature::Uniform, _) if self.possible(word)? >> bit & 1 == 0 => return Ok(false),
            (Nature::Uniform, _) => return self.ask(Question::Bit(self.unit.original(word), bit)),
            (Nature::Bits, Definition::Binary(op, a, b)) => (op, a, b),
            _ => return Ok(self.number(word)? >> bit & 1 == 1),
        };
        // What the lane alone settles is read first, since it may spare a question.
        let (first, second) = if self.region.nature(b) == Nature::Number { (b, a) } else { (a, b) };
        hissho_base::memory::with_stack(|| {
            Ok(match op {
                Op::And => self.bit(first, bit)? && self.bit(second, bit)?,
                Op::Or => self.bit(first, bit)? || self.bit(second, bit)?,
                Op::Xor => self.bit(a, bit)? != self.bit(b, bit)?,
                _ => match (op, self.count(b)?) {
                    (Op::ShiftLeft, Some(count)) => count <= bit && self.bit(a, bit - count)?,
                    (_, Some(count)) => bit + count < 64 && self.bit(a, bit + count)?,
                    (Op::ShiftRight, None) if bit == 0 => self.selected_bit(a, b)?,
                    (Op::ShiftLeft, None) if a == 1.into() => self.selected_bit((1i64 << bit).into(), b)?,
                    (_, None) => return Err(Stuck::Unknown),
                },
            })
        })
    }

    /// Of a word at a uniform index. Where the word is not known, its possible bits may still rule that one out.
    fn selected_bit(&mut self, word: Word, index: Word) -> Result<bool, Stuck> {
        let index = self.chosen(index)?;
        if self.region.nature(index) != Nature::Uniform {
            return Err(Stuck::Unknown);
        }
        let possible = self.possible(word)? as i64;
        if !self.ask(Question::Selects(self.unit.original(index), possible))? {
            return Ok(false);
        }
        let word = self.chosen(word)?;
        if self.region.nature(word) == Nature::Number { self.number(word).map(|_| true) } else { Err(Stuck::Unknown) }
    }
}
