//! Runs code that was written for one member of a set, for each member in turn, to learn what its result depends on.
//!
//! A member is a *lane*, and a word that is the same in all lanes is *uniform*. Whatever depends only on the lane is worked
//! out here. Of a uniform word the run asks [`Question`]s, and goes on for both answers. That makes a [`Decision`] for each
//! lane, from which `slicing` writes code that takes all lanes at once.

use super::arithmetic::{evaluate, evaluate_unary};
use super::decision::{Decision, Decisions, Question};
use super::pattern::{Nature, Pattern};
use super::{BlockId, Definition, End, Interval, Op, Word};

/// Steps for all the runs of one region.
const STEPS: usize = 1 << 21;
/// Ways through the code for one decision.
const MOST_PATHS: usize = 300;
/// A word that is made of unknown bits is taken as a number if at most so many can be set.
const MOST_BITS: u32 = 12;

impl Pattern {
    pub fn decide(&self) -> Decisions {
        let known = vec![None; ASPECTS * self.values.len()];
        let mut run = Run {
            pattern: self,
            lane: 0,
            answers: Vec::new(),
            values: Vec::new(),
            known,
            trail: Vec::new(),
            paths: 0,
            steps_left: STEPS,
        };
        let fails =
            |run: &mut Run, (block, condition)| match run.truth(condition).and_then(|it| Ok(it && run.reaches(block)?))
            {
                Err(Stuck::Unreached) => Ok(0),
                result => result.map(i64::from),
            };
        hissho_base::memory::with_ample_stack(|| {
            let results = self.results.iter().map(|&word| run.for_all_lanes(&|run| run.number(word))).collect();
            let failures = self.failures.iter().map(|&place| run.for_all_lanes(&|run| fails(run, place)));
            let can_fail =
                |lanes: &Vec<Decision>| lanes.iter().any(|it| !matches!(it, Decision::Is(0) | Decision::Unreached));
            Decisions { results, failures: failures.filter(can_fail).collect() }
        })
    }
}

enum Stuck {
    Asks(Question),
    /// For the value of a uniform word that has at most 64.
    Needs(Word),
    Unreached,
    Unknown,
}

#[derive(Clone, Copy)]
enum Aspect {
    Chosen,
    Truth,
    Number,
    Possible,
}

const ASPECTS: usize = 4;

/// One lane, with some questions answered.
struct Run<'a> {
    pattern: &'a Pattern,
    lane: i64,
    answers: Vec<(Question, bool)>,
    values: Vec<(Word, i64)>,
    /// What follows from the answers so far, and the order in which it was found.
    known: Vec<Option<Word>>,
    trail: Vec<usize>,
    paths: usize,
    steps_left: usize,
}

fn ones(bits: u64) -> impl Iterator<Item = u32> {
    (0..64).filter(move |bit| bits >> bit & 1 == 1)
}

impl Run<'_> {
    fn for_all_lanes(&mut self, ask: &dyn Fn(&mut Run) -> Result<i64, Stuck>) -> Vec<Decision> {
        let lanes = &self.pattern.lanes;
        let decide = |(&is_possible, lane): (&bool, i64)| {
            self.forget_from(0);
            self.lane = lane;
            self.paths = 0;
            if is_possible { self.explore(ask) } else { Decision::Unreached }
        };
        lanes.iter().zip(0..).map(decide).collect()
    }

    fn forget_from(&mut self, first: usize) {
        self.trail.drain(first..).for_each(|at| self.known[at] = None);
    }

    fn explore(&mut self, ask: &dyn Fn(&mut Run) -> Result<i64, Stuck>) -> Decision {
        self.paths += 1;
        match ask(self) {
            Ok(value) => Decision::Is(value),
            Err(Stuck::Unreached) => Decision::Unreached,
            Err(Stuck::Asks(question)) if self.paths < 2 * MOST_PATHS => {
                let [no, yes] = [false, true].map(|answer| {
                    self.answers.push((question, answer));
                    let decision = self.explore_further(ask);
                    self.answers.pop();
                    decision
                });
                Decision::asking(question, no, yes)
            }
            Err(Stuck::Needs(word)) if self.paths < MOST_PATHS => self.explore_values(word, ask),
            Err(_) => Decision::Unknown,
        }
    }

    /// For one more supposition, whose consequences are then forgotten.
    fn explore_further(&mut self, ask: &dyn Fn(&mut Run) -> Result<i64, Stuck>) -> Decision {
        let found = self.trail.len();
        let decision = self.explore(ask);
        self.forget_from(found);
        decision
    }

    /// The values that lead to the same decision share one question.
    fn explore_values(&mut self, word: Word, ask: &dyn Fn(&mut Run) -> Result<i64, Stuck>) -> Decision {
        let range = self.pattern.range(word);
        let mut groups = indexmap::IndexMap::<Decision, i64>::new();
        for value in range.low..=range.high {
            self.values.push((word, value));
            *groups.entry(self.explore_further(ask)).or_default() |= 1 << value;
            self.values.pop();
        }
        let otherwise = groups.shift_remove_entry(&Decision::Is(0)).map_or(Decision::Unreached, |group| group.0);
        let index = self.pattern.original(word);
        groups
            .into_iter()
            .fold(otherwise, |no, (yes, values)| Decision::asking(Question::Selects(index, values), no, yes))
    }

    fn step(&mut self) -> Result<(), Stuck> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Stuck::Unknown)?;
        Ok(())
    }

    fn remembered(
        &mut self,
        aspect: Aspect,
        word: Word,
        find: impl FnOnce(&mut Self) -> Result<Word, Stuck>,
    ) -> Result<Word, Stuck> {
        let Word::Value(id) = word else { return find(self) };
        let at = ASPECTS * id as usize + aspect as usize;
        if let Some(found) = self.known[at] {
            return Ok(found);
        }
        self.step()?;
        let found = find(self)?;
        self.known[at] = Some(found);
        self.trail.push(at);
        Ok(found)
    }

    fn remembered_number(
        &mut self,
        aspect: Aspect,
        word: Word,
        find: impl FnOnce(&mut Self) -> Result<i64, Stuck>,
    ) -> Result<i64, Stuck> {
        self.remembered(aspect, word, |this| find(this).map(Word::Const))?.known().ok_or(Stuck::Unknown)
    }

    fn ask(&self, question: Question) -> Result<bool, Stuck> {
        self.answers.iter().find(|it| it.0 == question).map(|it| it.1).ok_or(Stuck::Asks(question))
    }

    /// Follows the code from a block to the last one before `to`, if it gets there.
    fn walk(&mut self, mut block: BlockId, to: BlockId) -> Result<Option<BlockId>, Stuck> {
        loop {
            self.step()?;
            let next = match self.pattern.blocks[block].end {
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
        Ok(block == 0 || self.walk(0, block)?.is_some())
    }

    /// The word that this one stands for on the way that the run takes.
    fn chosen(&mut self, word: Word) -> Result<Word, Stuck> {
        match self.pattern.definition(word) {
            _ if word == Word::Value(0) => Ok(self.lane.into()),
            _ if word.known().is_some() || self.pattern.nature(word) == Nature::Uniform => Ok(word),
            Definition::Alias(wider) => self.chosen(wider),
            Definition::Select(condition, yes, no) => self.remembered(Aspect::Chosen, word, |this| {
                let side = if this.truth(condition)? { yes } else { no };
                this.chosen(side)
            }),
            _ if let Nature::Joined { block, at } = self.pattern.nature(word) => {
                self.remembered(Aspect::Chosen, word, |this| this.argument(block, at).and_then(|it| this.chosen(it)))
            }
            _ => Ok(word),
        }
    }

    fn argument(&mut self, block: BlockId, at: usize) -> Result<Word, Stuck> {
        let before = self.walk(self.pattern.blocks[block].dominator, block)?.ok_or(Stuck::Unreached)?;
        let End::Jump(_, arguments) = &self.pattern.blocks[before].end else { return Err(Stuck::Unknown) };
        Ok(arguments[at])
    }

    fn truth(&mut self, word: Word) -> Result<bool, Stuck> {
        Ok(self.remembered_number(Aspect::Truth, word, |this| Ok((!this.equal(word, 0.into())?).into()))? != 0)
    }

    fn number(&mut self, word: Word) -> Result<i64, Stuck> {
        match self.chosen(word)? {
            Word::Const(number) => Ok(number),
            word => self.remembered_number(Aspect::Number, word, |this| this.work_out(word)),
        }
    }

    fn work_out(&mut self, word: Word) -> Result<i64, Stuck> {
        if self.pattern.nature(word) != Nature::Number {
            let possible = self.possible(word)?;
            if self.pattern.nature(word) == Nature::Uniform && possible > 3 {
                let value = self.values.iter().find(|it| it.0 == word).map(|it| it.1);
                return value.ok_or(if possible < 64 { Stuck::Needs(word) } else { Stuck::Unknown });
            } else if possible.count_ones() > MOST_BITS {
                return Err(Stuck::Unknown);
            }
            return ones(possible).try_fold(0, |all, bit| Ok(all | i64::from(self.bit(word, bit)?) << bit));
        }
        Ok(match self.pattern.definition(word) {
            Definition::Binary(Op::Equal, a, b) => self.equal(a, b)?.into(),
            Definition::Binary(Op::NotEqual, a, b) => (!self.equal(a, b)?).into(),
            Definition::Binary(op @ (Op::Less | Op::LessOrEqual), a, b) => self.precedes(op, a, b)?.into(),
            // Arithmetic on whole bitboards is beyond questions, and asking for their bits would only take time.
            Definition::Binary(_, a, b) if self.is_wide(a) || self.is_wide(b) => return Err(Stuck::Unknown),
            Definition::Unary(_, a) if self.is_wide(a) => return Err(Stuck::Unknown),
            Definition::Binary(op, a, b) => evaluate(op, self.number(a)?, self.number(b)?),
            Definition::Unary(op, a) => evaluate_unary(op, self.number(a)?),
            Definition::Entry(table, index) => {
                self.pattern.tables[table].get(self.number(index)?).ok_or(Stuck::Unreached)?
            }
            _ => return Err(Stuck::Unknown),
        })
    }

    fn is_wide(&self, word: Word) -> bool {
        self.pattern.nature(word) != Nature::Number && self.pattern.range(word).bits() > 2 * MOST_BITS
    }

    /// Whether it is uniform, and has too many values to ask for each of its bits.
    fn is_asked_whole(&self, word: Word) -> bool {
        self.pattern.nature(word) == Nature::Uniform && !Interval::below(4).covers(self.pattern.range(word))
    }

    fn compares(&mut self, uniform: Word, op: Op, other: Word) -> Result<bool, Stuck> {
        let constant = self.number(other)?;
        self.ask(Question::Compares(self.pattern.original(uniform), op, constant))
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
        match (self.pattern.nature(a), self.pattern.nature(b)) {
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

    fn number_if_known(&mut self, word: Word) -> Result<Option<i64>, Stuck> {
        match self.number(word) {
            Err(Stuck::Unknown) => Ok(None),
            number => number.map(Some),
        }
    }

    /// Of a shift, unless it is an index that is better asked about whole.
    fn count(&mut self, word: Word) -> Result<Option<u32>, Stuck> {
        let word = self.chosen(word)?;
        let number = if self.is_asked_whole(word) { None } else { self.number_if_known(word)? };
        Ok(number.map(|number| number as u32 % 64))
    }

    /// The bits that can be set.
    fn possible(&mut self, word: Word) -> Result<u64, Stuck> {
        let bound = self.pattern.range(word).possible_bits();
        let word = self.chosen(word)?;
        let found = match (self.pattern.nature(word), self.pattern.definition(word)) {
            (Nature::Number, _) => self.number_if_known(word)?.unwrap_or(-1),
            (Nature::Bits, Definition::Binary(op, a, b)) => self.remembered_number(Aspect::Possible, word, |this| {
                let of_a = this.possible(a)? as i64;
                Ok(match op {
                    Op::And => of_a & this.possible(b)? as i64,
                    Op::Or | Op::Xor => of_a | this.possible(b)? as i64,
                    _ => this.count(b)?.map_or(-1, |count| evaluate(op, of_a, count.into())),
                })
            })?,
            _ => self.pattern.range(word).possible_bits() as i64,
        };
        Ok(found as u64 & bound)
    }

    fn bit(&mut self, word: Word, bit: u32) -> Result<bool, Stuck> {
        self.step()?;
        let word = self.chosen(word)?;
        let (op, a, b) = match (self.pattern.nature(word), self.pattern.definition(word)) {
            (Nature::Uniform, _) if self.possible(word)? >> bit & 1 == 0 => return Ok(false),
            (Nature::Uniform, _) => return self.ask(Question::Bit(self.pattern.original(word), bit)),
            (Nature::Bits, Definition::Binary(op, a, b)) => (op, a, b),
            _ => return Ok(self.number(word)? >> bit & 1 == 1),
        };
        // What the lane alone settles is read first, since it may spare a question.
        let (first, second) = if self.pattern.nature(b) == Nature::Number { (b, a) } else { (a, b) };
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
    }

    /// Of a word at a uniform index. Where the word is not known, its possible bits may still rule that one out.
    fn selected_bit(&mut self, word: Word, index: Word) -> Result<bool, Stuck> {
        let index = self.chosen(index)?;
        if self.pattern.nature(index) != Nature::Uniform {
            return Err(Stuck::Unknown);
        }
        let possible = self.possible(word)? as i64;
        if !self.ask(Question::Selects(self.pattern.original(index), possible))? {
            return Ok(false);
        }
        let word = self.chosen(word)?;
        if self.pattern.nature(word) == Nature::Number { self.number(word).map(|_| true) } else { Err(Stuck::Unknown) }
    }
}
