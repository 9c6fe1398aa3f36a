//! Floats, as their bits. Where the interpreter would find no real number, the code fails.

use hissho_language::check::Builtin;
use hissho_language::check::tree::{Binary, Comparison};
use hissho_language::value::{Kind, Value};

use super::val::Val;
use super::{Flow, Lowerer};
use crate::ir::{Callee, Interval, Op, Unary, Word};
use crate::types::Type;

/// The integers that are all floats too.
const EXACT: Interval = Interval::new(-(1 << 53), 1 << 53);

fn bits(float: f64) -> Word {
    (float.to_bits() as i64).into()
}

extern "C" fn power(base: u64, exponent: u64, _: u64, _: u64) -> u64 {
    f64::from_bits(base).powf(f64::from_bits(exponent)).to_bits()
}

extern "C" fn logarithm(number: u64, _: u64, _: u64, _: u64) -> u64 {
    f64::from_bits(number).ln().to_bits()
}

impl Lowerer<'_> {
    /// The float that is nearest to a number.
    fn float_word(&mut self, number: &Val) -> Flow<Option<Word>> {
        if let Some(Ok(float)) = number.constant().map(Value::as_float) {
            return Ok(Some(bits(float)));
        } else if number.is(Kind::Float) {
            return Ok(Some(self.words_as(number, &Type::Float)?[0]));
        } else if number.is_int() {
            return Ok(Some(self.int_word(number).map(|word| self.ir.unary(Unary::ToFloat, word))?));
        }
        let Some(ratio) = self.ratio(number)? else { return Ok(None) };
        let above = self.exactly(ratio.above)?;
        let below = self.exactly(ratio.below)?;
        Ok(Some(self.ir.binary(Op::FloatDivide, above, below)))
    }

    fn exactly(&mut self, integer: Word) -> Flow<Word> {
        let integer = self.ir.require(integer, EXACT)?;
        Ok(self.ir.unary(Unary::ToFloat, integer))
    }

    fn real(&mut self, word: Word) -> Flow<Option<Val>> {
        let is_real = self.ir.binary(Op::FloatEqual, word, word);
        self.ir.fail_unless(is_real)?;
        Ok(Some(self.make(Type::Float, [word][..].into())))
    }

    fn fail_on_zero(&mut self, word: Word) -> Flow<()> {
        let is_zero = self.ir.binary(Op::FloatEqual, word, bits(0.0));
        Ok(self.ir.fail_if(is_zero)?)
    }

    pub fn on_floats(&mut self, a: &Val, operator: Binary, b: &Val) -> Flow<Option<Val>> {
        let (Some(a), Some(b)) = (self.float_word(a)?, self.float_word(b)?) else { return Ok(None) };
        let result = match operator {
            Binary::Add => self.ir.binary(Op::FloatAdd, a, b),
            Binary::Subtract => self.ir.binary(Op::FloatSubtract, a, b),
            Binary::Multiply => self.ir.binary(Op::FloatMultiply, a, b),
            Binary::Divide => self.fail_on_zero(b).map(|()| self.ir.binary(Op::FloatDivide, a, b))?,
            Binary::Power => {
                let is_inverse = self.ir.binary(Op::FloatLess, b, bits(0.0));
                self.only_if(is_inverse, |this| this.fail_on_zero(a))?;
                self.ir.call(Callee::Harmless(power as *const () as usize), [a, b, 0.into(), 0.into()])
            }
            _ => return Ok(None),
        };
        self.real(result)
    }

    /// The interpreter compares exactly, so what is not a float must equal one.
    pub fn compare_floats(&mut self, a: &Val, comparison: Comparison, b: &Val) -> Flow<Option<Word>> {
        let mut exact = |number: &Val| match number.ty.kind() {
            Some(Kind::Float) => self.float_word(number),
            _ if number.is_int() => self.int_word(number).and_then(|word| self.exactly(word)).map(Some),
            _ if number.constant().is_some_and(|it| it.as_float().is_ok_and(|near| Value::Float(near) == *it)) => {
                self.float_word(number)
            }
            _ => Ok(None),
        };
        let (Some(a), Some(b)) = (exact(a)?, exact(b)?) else { return Ok(None) };
        let is_equal = self.ir.binary(Op::FloatEqual, a, b);
        Ok(Some(match comparison {
            Comparison::Equal => is_equal,
            Comparison::NotEqual => self.ir.not(is_equal),
            Comparison::Less => self.ir.binary(Op::FloatLess, a, b),
            Comparison::LessOrEqual => self.ir.binary(Op::FloatLessOrEqual, a, b),
            Comparison::Greater => self.ir.binary(Op::FloatLess, b, a),
            Comparison::GreaterOrEqual => self.ir.binary(Op::FloatLessOrEqual, b, a),
            Comparison::In | Comparison::NotIn => return Ok(None),
        }))
    }

    /// A built-in that takes one number and works in floats.
    pub fn of_float(&mut self, builtin: Builtin, number: &Val) -> Flow<Option<Val>> {
        let Some(word) = self.float_word(number)? else { return Ok(None) };
        let is_negative = self.ir.binary(Op::FloatLess, word, bits(0.0));
        let is_positive = self.ir.binary(Op::FloatLess, bits(0.0), word);
        let negated = self.ir.xor(word, i64::MIN);
        let result = match builtin {
            Builtin::Float => word,
            Builtin::Abs => self.ir.select(is_negative, negated, word),
            Builtin::Sqrt => self.ir.unary(Unary::FloatSqrt, word),
            Builtin::Log => {
                self.ir.fail_unless(is_positive)?;
                self.ir.call(Callee::Harmless(logarithm as *const () as usize), [word, 0.into(), 0.into(), 0.into()])
            }
            Builtin::Sign => {
                let sign = self.ir.subtract(is_positive, is_negative);
                return Ok(Some(self.int(sign)));
            }
            _ => return self.rounded(builtin, word, is_negative).map(Some),
        };
        self.real(result)
    }

    fn rounded(&mut self, builtin: Builtin, word: Word, is_negative: Word) -> Flow {
        let floor = self.ir.unary(Unary::FloatFloor, word);
        let whole = self.ir.unary(Unary::FromFloat, floor);
        let whole = self.ir.require(whole, EXACT)?;
        let half = self.ir.binary(Op::FloatAdd, floor, bits(0.5));
        let goes_up = match builtin {
            Builtin::Floor => 0.into(),
            Builtin::Ceil => self.ir.binary(Op::FloatLess, floor, word),
            _ => {
                // Beyond this, the floats have no halves.
                self.ir.require(whole, Interval::new(-(1 << 51), 1 << 51))?;
                let is_past_half = self.ir.binary(Op::FloatLess, half, word);
                let has_half = self.ir.binary(Op::FloatLessOrEqual, half, word);
                self.ir.select(is_negative, is_past_half, has_half)
            }
        };
        let whole = self.ir.add(whole, goes_up);
        Ok(self.int(whole))
    }

    /// Exactly so far, the floor of the float's root is the integer's.
    pub fn isqrt(&mut self, number: &Val) -> Flow<Option<Val>> {
        let number = self.int_word(number)?;
        if self.style.is_wary && self.ir.range(number).high > 1 << 52 {
            return Ok(None);
        }
        let number = self.ir.require(number, Interval::new(0, 1 << 52))?;
        let float = self.ir.unary(Unary::ToFloat, number);
        let root = self.ir.unary(Unary::FloatSqrt, float);
        let root = self.ir.unary(Unary::FromFloat, root);
        let root = self.ir.assume(root, Interval::new(0, self.ir.range(number).high.isqrt()));
        Ok(Some(self.int(root)))
    }
}
