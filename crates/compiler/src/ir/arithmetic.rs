//! Emits operations, folding what is constant and working out the range of what is not.

use super::{Definition, Diverged, FALSE, Interval, Op, TRUE, Unary, Unit, Word};

macro_rules! shorthands {
    ($($name:ident $op:ident),*) => {$(
        pub fn $name(&mut self, a: impl Into<Word>, b: impl Into<Word>) -> Word {
            self.binary(Op::$op, a.into(), b.into())
        }
    )*};
}

pub(super) fn evaluate_unary(op: Unary, word: i64) -> i64 {
    match op {
        Unary::Ones => word.count_ones().into(),
        Unary::TrailingZeros => word.trailing_zeros().into(),
        Unary::LeadingZeros => word.leading_zeros().into(),
        Unary::ToFloat => bits_of(word as f64),
        Unary::FromFloat => float(word) as i64,
        Unary::FloatFloor => bits_of(float(word).floor()),
        Unary::FloatSqrt => bits_of(float(word).sqrt()),
    }
}

fn float(word: i64) -> f64 {
    f64::from_bits(word as u64)
}

fn bits_of(float: f64) -> i64 {
    float.to_bits() as i64
}

pub(super) fn evaluate(op: Op, a: i64, b: i64) -> i64 {
    match op {
        Op::Add => a.wrapping_add(b),
        Op::Subtract => a.wrapping_sub(b),
        Op::Multiply => a.wrapping_mul(b),
        Op::Divide => a.checked_div(b).unwrap_or(0),
        Op::Remainder => a.checked_rem(b).unwrap_or(0),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::ShiftLeft => a.wrapping_shl(b as u32),
        Op::ShiftRight => (a as u64).wrapping_shr(b as u32) as i64,
        Op::ShiftRightSigned => a.wrapping_shr(b as u32),
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Equal => (a == b).into(),
        Op::NotEqual => (a != b).into(),
        Op::Less => (a < b).into(),
        Op::LessOrEqual => (a <= b).into(),
        Op::Below => ((a as u64) < b as u64).into(),
        Op::NotBelow => (a as u64 >= b as u64).into(),
        Op::FloatAdd => bits_of(float(a) + float(b)),
        Op::FloatSubtract => bits_of(float(a) - float(b)),
        Op::FloatMultiply => bits_of(float(a) * float(b)),
        Op::FloatDivide => bits_of(float(a) / float(b)),
        Op::FloatEqual => (float(a) == float(b)).into(),
        Op::FloatLess => (float(a) < float(b)).into(),
        Op::FloatLessOrEqual => (float(a) <= float(b)).into(),
    }
}

/// The range of the true result of an operation that can overflow, and whether it can.
fn unwrapped_range(op: Op, a: Interval, b: Interval) -> (Interval, bool) {
    match op {
        Op::Add => a.combine(b, |a, b| a + b),
        Op::Subtract => a.combine(b, |a, b| a - b),
        Op::Multiply => a.combine(b, |a, b| a * b),
        _ => a.combine(b, |a, b| a << b),
    }
}

fn range_of(op: Op, a: Interval, b: Interval) -> Interval {
    let is_count = Interval::below(64).covers(b);
    let are_natural = a.low >= 0 && b.low >= 0;
    let decided = |is_true: bool, is_false: bool| Interval::new(is_true.into(), (!is_false).into());
    match op {
        Op::ShiftLeft | Op::ShiftRightSigned if !is_count => Interval::FULL,
        Op::Add | Op::Subtract | Op::Multiply | Op::ShiftLeft => match unwrapped_range(op, a, b) {
            (range, false) => range,
            (_, true) => Interval::FULL,
        },
        Op::Divide if b.low > 0 => a.combine(b, |a, b| a / b).0,
        Op::Remainder if b.low > 0 => Interval::new(a.low.clamp(1 - b.high, 0), a.high.clamp(0, b.high - 1)),
        Op::And if a.low >= 0 || b.low >= 0 => {
            Interval::new(0, [a, b].iter().filter(|it| it.low >= 0).map(|it| it.high).min().unwrap_or(0))
        }
        Op::Or | Op::Xor if are_natural => Interval::of_bits(Interval::new(0, a.high.max(b.high)).bits()),
        Op::ShiftRightSigned => a.combine(b, |a, b| a >> b).0,
        Op::ShiftRight if a.low >= 0 && is_count => a.combine(b, |a, b| a >> b).0,
        Op::ShiftRight if a.low >= 0 => Interval::new(0, a.high),
        Op::ShiftRight if is_count => Interval::of_bits(64 - b.low as u32),
        Op::Min => a.combine(b, i128::min).0,
        Op::Max => a.combine(b, i128::max).0,
        Op::Equal => decided(false, a.overlap(b).is_none()),
        Op::NotEqual => decided(a.overlap(b).is_none(), false),
        Op::Less => decided(a.high < b.low, a.low >= b.high),
        Op::LessOrEqual => decided(a.high <= b.low, a.low > b.high),
        Op::Below => decided(are_natural && a.high < b.low, are_natural && a.low >= b.high),
        Op::NotBelow => decided(are_natural && a.low >= b.high, are_natural && a.high < b.low),
        Op::FloatEqual | Op::FloatLess | Op::FloatLessOrEqual => Interval::BOOL,
        _ => Interval::FULL,
    }
}

impl Unit {
    shorthands!(add Add, subtract Subtract, multiply Multiply, and And, or Or, xor Xor, min Min, max Max);
    shorthands!(shift_left ShiftLeft, shift_right ShiftRight);
    shorthands!(equal Equal, not_equal NotEqual, less Less, less_or_equal LessOrEqual, below Below);

    pub fn binary(&mut self, op: Op, a: Word, b: Word) -> Word {
        use Word::Const;
        let commutes = matches!(op, Op::Add | Op::Multiply | Op::And | Op::Or | Op::Xor | Op::Equal | Op::NotEqual);
        let of_a = self.range(a);
        let of_b = self.range(b);
        match (op, a, b) {
            (_, Const(a), Const(b)) => Const(evaluate(op, a, b)),
            (_, Const(_), _) if commutes => self.binary(op, b, a),
            (Op::Add | Op::Subtract | Op::Or | Op::Xor, _, Const(0)) | (Op::Multiply | Op::Divide, _, Const(1)) => a,
            (Op::ShiftLeft | Op::ShiftRight | Op::ShiftRightSigned, _, Const(0)) | (Op::And, _, Const(-1)) => a,
            (Op::ShiftLeft | Op::ShiftRight, Const(0), _) => a,
            (Op::Or, _, Const(-1)) => b,
            (Op::And, _, Const(mask))
                if mask > 0 && mask & mask.wrapping_add(1) == 0 && Interval::new(0, mask).covers(of_a) =>
            {
                a
            }
            (Op::Or, _, Const(1)) if Interval::BOOL.covers(of_a) => TRUE,
            (Op::And | Op::Xor, _, Const(second))
                if let Definition::Binary(same, inner, Const(first)) = self.definition(self.original(a))
                    && same == op =>
            {
                let both = self.binary(op, inner, Const(evaluate(op, first, second)));
                self.assume(both, range_of(op, of_a, of_b))
            }
            (Op::NotEqual, _, Const(0)) | (Op::Equal, _, Const(1)) if Interval::BOOL.covers(of_a) => a,
            (Op::And | Op::Or | Op::Min | Op::Max, ..) if a == b => a,
            (Op::Subtract | Op::Xor | Op::NotEqual | Op::Less, ..) if a == b => FALSE,
            (Op::Equal | Op::LessOrEqual, ..) if a == b => TRUE,
            // In this form Cranelift folds it into an address.
            (Op::Multiply, _, Const(factor @ (2 | 4 | 8))) => self.shift_left(a, i64::from(factor.ilog2())),
            (Op::Subtract, _, Const(b)) => self.add(a, b.wrapping_neg()),
            (Op::Add, _, Const(b)) if let Definition::Binary(Op::Add, inner, Const(first)) = self.definition(a) => {
                let sum = self.add(inner, first.wrapping_add(b));
                self.assume(sum, range_of(op, of_a, Interval::point(b)))
            }
            // Whether a set is empty needs no count of its members.
            (Op::Less, Const(0), _) | (Op::LessOrEqual, Const(1), _) if of_b.low >= 0 => self.not_equal(b, 0),
            (Op::Equal | Op::NotEqual, _, Const(0))
                if let Definition::Unary(Unary::Ones, bits) = self.definition(a) =>
            {
                self.binary(op, bits, b)
            }
            _ => self.define(Definition::Binary(op, a, b), range_of(op, of_a, of_b)),
        }
    }

    /// Addition, subtraction or multiplication that fails where it would overflow.
    pub fn checked(&mut self, op: Op, a: Word, b: Word) -> Result<Word, Diverged> {
        let (range, may_overflow) = unwrapped_range(op, self.range(a), self.range(b));
        if may_overflow {
            let overflows = self.define(Definition::Overflows(op, a, b), Interval::BOOL);
            self.fail_if(overflows)?;
        }
        let is_natural = op == Op::Subtract && self.is_at_most(b, a);
        let result = self.binary(op, a, b);
        let range = if is_natural { Interval::new(range.low.max(0), range.high.max(0)) } else { range };
        Ok(self.assume(result, range))
    }

    /// For a loop's counter, so that `n - k` is known not to be negative where `k` runs up to `n`.
    pub fn note_at_most(&mut self, counter: Word, last: Word) {
        if let Word::Value(id) = counter {
            self.bounds.push((id, last));
        }
    }

    fn is_at_most(&self, a: Word, b: Word) -> bool {
        let a = self.original(a);
        a == self.original(b)
            || match self.definition(a) {
                Definition::Binary(Op::Min, first, second) => {
                    [first, second].iter().any(|&it| self.original(it) == self.original(b))
                }
                _ => self.bounds.iter().any(|&(id, last)| Word::Value(id) == a && self.is_at_most(last, b)),
            }
    }

    /// Of a word that is 0 or 1.
    pub fn not(&mut self, truth: Word) -> Word {
        match self.definition(truth) {
            Definition::Binary(Op::Equal, a, b) => self.not_equal(a, b),
            Definition::Binary(Op::NotEqual, a, b) => self.equal(a, b),
            Definition::Binary(Op::Less, a, b) => self.less_or_equal(b, a),
            Definition::Binary(Op::LessOrEqual, a, b) => self.less(b, a),
            Definition::Binary(Op::Below, a, b) => self.binary(Op::NotBelow, a, b),
            Definition::Binary(Op::NotBelow, a, b) => self.below(a, b),
            _ => self.equal(truth, 0),
        }
    }

    pub fn and_not(&mut self, a: Word, b: Word) -> Word {
        let inverse = self.xor(b, -1);
        self.and(a, inverse)
    }

    pub fn select(&mut self, condition: Word, yes: Word, no: Word) -> Word {
        match (condition, yes, no) {
            _ if yes == no => yes,
            (Word::Const(truth), ..) => {
                if truth != 0 {
                    yes
                } else {
                    no
                }
            }
            (_, TRUE, FALSE) => self.not_equal(condition, 0),
            _ => self.define(Definition::Select(condition, yes, no), self.range(yes).hull(self.range(no))),
        }
    }

    pub fn unary(&mut self, op: Unary, word: Word) -> Word {
        let own = self.range(word);
        let range = match (op, word) {
            (_, Word::Const(value)) => Interval::point(evaluate_unary(op, value)),
            (Unary::Ones, _) if own.low >= 0 => Interval::new(0, Interval::new(0, own.high).bits().into()),
            (Unary::Ones | Unary::TrailingZeros | Unary::LeadingZeros, _) => Interval::new(0, 64),
            _ => Interval::FULL,
        };
        self.define(Definition::Unary(op, word), range)
    }

    /// One comparison, or none.
    pub fn is_within(&mut self, word: Word, range: Interval) -> Word {
        let own = self.range(word);
        match (own.low < range.low, own.high > range.high) {
            _ if own.overlap(range).is_none() => FALSE,
            (false, false) => TRUE,
            (true, false) => self.less_or_equal(range.low, word),
            (false, true) => self.less_or_equal(word, range.high),
            (true, true) => {
                let offset = self.subtract(word, range.low);
                self.below(offset, range.count() as i64)
            }
        }
    }

    /// What a comparison's turning out as `truth` says of the ranges of its operands.
    pub fn consequences(&self, condition: Word, truth: bool) -> Vec<(Word, Interval)> {
        let (smaller, larger, gap) = match (self.definition(condition), truth) {
            (Definition::Binary(Op::Less, a, b), true) | (Definition::Binary(Op::LessOrEqual, b, a), false) => {
                (a, b, 1)
            }
            (Definition::Binary(Op::LessOrEqual, a, b), true) | (Definition::Binary(Op::Less, b, a), false) => {
                (a, b, 0)
            }
            (Definition::Binary(Op::Equal, a, FALSE), _) if self.range(a) == Interval::BOOL => {
                return self.consequences(a, !truth);
            }
            (Definition::Binary(Op::NotEqual, a, FALSE), true) | (Definition::Binary(Op::Equal, a, FALSE), false)
                if self.range(a).low >= 0 =>
            {
                (FALSE, a, 1)
            }
            (Definition::Binary(Op::And, a, b), true) | (Definition::Binary(Op::Or, a, b), false) => {
                return [self.consequences(a, truth), self.consequences(b, truth)].concat();
            }
            _ => return Vec::new(),
        };
        vec![
            (self.original(smaller), Interval::new(i64::MIN, self.range(larger).high.saturating_sub(gap))),
            (self.original(larger), Interval::new(self.range(smaller).low.saturating_add(gap), i64::MAX)),
        ]
    }

    /// The word of which this one is a narrower view, or itself.
    pub fn original(&self, mut word: Word) -> Word {
        while let Definition::Alias(wider) = self.definition(word) {
            word = wider;
        }
        word
    }
}
