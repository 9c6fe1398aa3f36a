//! Bit slicing: code that makes the decisions of many lanes at once, with a bit for each.
//!
//! Lanes whose decisions have one shape share a formula. The answers to their questions are shifted into place.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::arithmetic::evaluate;
use super::decision::{Decision, Question};
use super::region::Region;
use super::{Definition, Interval, Op, Unit, Word};

/// A question about a word with more values is not answered by a table.
const LARGEST_TABLE: u64 = 1_100;

/// A decision whose questions are numbered in the order in which it asks them.
type Shape = Decision<usize>;

/// Lanes of one shape: the bit of each, and its questions.
type Group = Vec<(u32, Vec<Question>)>;

fn shape_of(decision: &Decision, questions: &mut Vec<Question>) -> Shape {
    match decision {
        Decision::Asks(question, sides) => {
            // Other questions are alike in only some lanes, which would then take a shape of their own.
            let asked_before =
                questions.iter().position(|it| it == question).filter(|_| matches!(question, Question::Bit(..)));
            let number = asked_before.unwrap_or(questions.len());
            questions.extend(asked_before.is_none().then_some(*question));
            Decision::Asks(number, Arc::new([shape_of(&sides[0], questions), shape_of(&sides[1], questions)]))
        }
        Decision::Is(1..) => Decision::Is(1),
        _ => Decision::Is(0),
    }
}

fn visit(decision: &Decision, each: &mut impl FnMut(Question)) {
    if let Decision::Asks(question, sides) = decision {
        each(*question);
        sides.iter().for_each(|side| visit(side, each));
    }
}

fn holds(mut decision: &Decision, value_of: &impl Fn(Word) -> i64) -> bool {
    while let Decision::Asks(question, sides) = decision {
        decision = &sides[usize::from(question.answer(value_of(question.word())))];
    }
    matches!(decision, Decision::Is(1..))
}

impl Question {
    fn word(self) -> Word {
        let (Question::Bit(word, _) | Question::Compares(word, ..) | Question::Selects(word, _)) = self;
        word
    }

    fn answer(self, value: i64) -> bool {
        match self {
            Question::Bit(_, bit) => value >> bit & 1 == 1,
            Question::Compares(_, op, constant) => evaluate(op, value, constant) != 0,
            Question::Selects(_, constant) => evaluate(Op::ShiftRight, constant, value) & 1 == 1,
        }
    }
}

struct Slicer<'a> {
    unit: &'a mut Unit,
    region: &'a Region,
    /// The region's uniform words, as computed outside it.
    copies: HashMap<Word, Word>,
}

impl Unit {
    /// A bit for each of at most 64 decisions, which are sure: whether it comes out above 0.
    pub fn sliced(&mut self, region: &Region, decisions: &[Decision]) -> Option<Word> {
        let mut slicer = Slicer { unit: self, region, copies: HashMap::default() };
        if let Some(mask) = slicer.tabulated(decisions) {
            return Some(mask);
        }
        let mut groups = IndexMap::<Shape, Group>::new();
        for (decision, bit) in decisions.iter().zip(0..) {
            let mut questions = Vec::new();
            groups.entry(shape_of(decision, &mut questions)).or_default().push((bit, questions));
        }
        slicer.any_of(groups.iter())
    }

    /// A word that is other than zero if any of the decisions comes out above 0. Those that differ only by a shift, as
    /// the lines of a board do, take one formula.
    pub fn sliced_any(&mut self, region: &Region, decisions: &[Decision]) -> Option<Word> {
        let mut groups = IndexMap::<(Shape, Vec<Question>), Group>::new();
        for decision in decisions {
            let mut questions = Vec::new();
            let shape = shape_of(decision, &mut questions);
            let bits = questions.iter().filter_map(|it| if let Question::Bit(_, bit) = it { Some(*bit) } else { None });
            let anchor = bits.min().unwrap_or(0);
            let relative = |question: &Question| match *question {
                Question::Bit(word, bit) => Question::Bit(word, bit - anchor),
                other => other,
            };
            groups.entry((shape, questions.iter().map(relative).collect())).or_default().push((anchor, questions));
        }
        let groups = groups.iter().map(|((shape, _), group)| (shape, group));
        Slicer { unit: self, region, copies: HashMap::default() }.any_of(groups)
    }
}

impl Slicer<'_> {
    /// One table for all the lanes, where they ask only about a few small numbers.
    fn tabulated(&mut self, decisions: &[Decision]) -> Option<Word> {
        let mut asked = Vec::new();
        let mut is_about_numbers = false;
        for decision in decisions {
            visit(decision, &mut |question| {
                is_about_numbers |= !matches!(question, Question::Bit(..));
                asked.extend(Some(question.word()).filter(|word| !asked.contains(word)));
            });
        }
        let words: Vec<_> =
            asked.iter().filter(|_| is_about_numbers).map(|&word| self.copy(self.region.word_for(word))).collect();
        let ranges: Vec<_> = words.iter().map(|&word| self.unit.range(word)).collect();
        let count = ranges.iter().fold(1, |count: u64, range| count.saturating_mul(range.count()));
        if !is_about_numbers || count > LARGEST_TABLE {
            return None;
        }
        let mut index = Word::Const(0);
        for (&word, range) in words.iter().zip(&ranges) {
            let scaled = self.unit.multiply(index, range.count() as i64);
            let digit = self.unit.subtract(word, range.low);
            index = self.unit.add(scaled, digit);
        }
        let entry = |number| {
            let values = Interval::digits(number, &ranges);
            let value_of = |word| asked.iter().position(|&it| it == word).map_or(0, |at| values[at] as i64);
            Some(mask(decisions.iter().zip(0..).filter(|(decision, _)| holds(decision, &value_of)).map(|it| it.1)))
        };
        Some(self.unit.table(index, &(0..count).map(entry).collect::<Vec<_>>()))
    }

    fn any_of<'g>(&mut self, groups: impl Iterator<Item = (&'g Shape, &'g Group)>) -> Option<Word> {
        let mut all = Word::Const(0);
        for (shape, group) in groups {
            let asked = |at: usize| group.iter().map(|(bit, questions)| (*bit, questions[at])).collect::<Vec<_>>();
            let answers = (0..group[0].1.len()).map(|at| self.answers(&asked(at))).collect::<Option<Vec<_>>>()?;
            let decided = self.formula(shape, &answers);
            let own = self.unit.and(decided, mask(group.iter().map(|lane| lane.0)));
            all = self.unit.or(all, own);
        }
        Some(all)
    }

    fn formula(&mut self, shape: &Shape, answers: &[Word]) -> Word {
        let Decision::Asks(number, sides) = shape else { return Word::Const(-i64::from(*shape == Decision::Is(1))) };
        let answer = answers[*number];
        let no = self.formula(&sides[0], answers);
        let yes = self.formula(&sides[1], answers);
        let opposite = self.unit.xor(answer, -1);
        match (no.known(), yes.known()) {
            (Some(-1), _) => self.unit.or(opposite, yes),
            (_, Some(-1)) => self.unit.or(answer, no),
            _ => {
                let if_yes = self.unit.and(answer, yes);
                let if_no = self.unit.and(no, opposite);
                self.unit.or(if_yes, if_no)
            }
        }
    }

    /// Each answer at its bit. The other bits may be anything.
    fn answers(&mut self, asked: &[(u32, Question)]) -> Option<Word> {
        if asked.iter().all(|it| it.1 == asked[0].1) && (asked.len() > 1 || !matches!(asked[0].1, Question::Bit(..))) {
            let answer = self.answer(asked[0].1);
            return Some(self.unit.subtract(0, answer));
        }
        // By the word that is asked about, and for its bits by how far they move.
        let mut parts = IndexMap::<(Word, Option<i64>), Vec<(u32, Question)>>::new();
        for &(place, question) in asked {
            let distance =
                if let Question::Bit(_, bit) = question { Some(i64::from(place) - i64::from(bit)) } else { None };
            parts.entry((question.word(), distance)).or_default().push((place, question));
        }
        let mut all = Word::Const(0);
        for (&(word, distance), part) in &parts {
            let word = self.copy(self.region.word_for(word));
            let mut placed = match distance {
                Some(distance @ 0..) => self.unit.shift_left(word, distance),
                Some(distance) => self.unit.shift_right(word, -distance),
                None => self.looked_up(word, part)?,
            };
            if parts.len() > 1 {
                placed = self.unit.and(placed, mask(part.iter().map(|it| it.0)));
            }
            all = self.unit.or(all, placed);
        }
        Some(all)
    }

    /// 0 or 1.
    fn answer(&mut self, question: Question) -> Word {
        let word = self.copy(self.region.word_for(question.word()));
        let shifted = match question {
            Question::Compares(_, op, constant) => return self.unit.binary(op, word, constant.into()),
            Question::Bit(_, bit) => self.unit.shift_right(word, i64::from(bit)),
            Question::Selects(_, constant) => self.unit.shift_right(constant, word),
        };
        self.unit.and(shifted, 1)
    }

    fn looked_up(&mut self, word: Word, asked: &[(u32, Question)]) -> Option<Word> {
        let range = Some(self.unit.range(word)).filter(|range| range.count() <= LARGEST_TABLE)?;
        let entry = |value| Some(mask(asked.iter().filter(|it| it.1.answer(value)).map(|it| it.0)));
        let index = self.unit.subtract(word, range.low);
        Some(self.unit.table(index, &(range.low..=range.high).map(entry).collect::<Vec<_>>()))
    }

    /// The copy is computed whether or not its guards in the region hold, so it assumes nothing.
    fn copy(&mut self, word: Word) -> Word {
        if !self.region.owns(word) {
            return word;
        } else if let Some(&copy) = self.copies.get(&word) {
            return copy;
        }
        let definition = self.unit.definition(word);
        let copied = hissho_base::memory::with_stack(|| definition.with_operands(|operand| self.copy(operand)));
        let copy = match (definition, copied) {
            (Definition::Alias(wider), _) => self.copy(wider),
            (_, Some(Definition::Binary(op, a, b))) => self.unit.binary(op, a, b),
            (_, Some(Definition::Unary(op, a))) => self.unit.unary(op, a),
            (_, Some(Definition::Select(condition, yes, no))) => self.unit.select(condition, yes, no),
            (_, Some(Definition::Entry(table, index))) => {
                let is_within = self.unit.below(index, self.unit.tables[table].len() as i64);
                let index = self.unit.select(is_within, index, 0.into());
                self.unit.define(Definition::Entry(table, index), self.unit.tables[table].range())
            }
            (_, Some(overflows)) => self.unit.define(overflows, Interval::BOOL),
            (_, None) => unreachable!("a uniform word is pure"),
        };
        self.copies.insert(word, copy);
        copy
    }
}

fn mask(bits: impl Iterator<Item = u32>) -> i64 {
    bits.fold(0, |mask, bit| mask | 1 << bit)
}
