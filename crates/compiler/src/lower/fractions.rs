//! Exact numbers as two words. They are brought to lowest terms only for a key, or where they would soon overflow.

use hissho_language::check::Builtin;
use hissho_language::check::tree::{Binary, Comparison};
use hissho_language::value::Kind;

use super::val::{Val, Words};
use super::{Flow, Lowerer};
use crate::ir::{Interval, Op, Word};
use crate::types::{Shape, Type};

const POSITIVE: Interval = Interval::new(1, i64::MAX);
/// A sum or a product whose denominator can be larger is reduced.
const SMALL_DENOMINATOR: i64 = 1 << 24;

#[derive(Clone, Copy)]
pub struct Ratio {
    pub above: Word,
    /// It is positive.
    pub below: Word,
    is_reduced: bool,
}

impl Ratio {
    fn new(above: Word, below: Word) -> Ratio {
        Ratio { above, below, is_reduced: below.known() == Some(1) }
    }
}

impl Lowerer<'_> {
    pub fn ratio(&mut self, number: &Val) -> Flow<Option<Ratio>> {
        let Some((above, below, is_reduced)) = number.ty.opened().as_fraction() else { return Ok(None) };
        if number.is_int() {
            return Ok(Some(Ratio::new(self.int_word(number)?, 1.into())));
        }
        let words = match number.ty {
            Type::Product(..) => self.parts(number).iter().map(|part| self.int_word(part)).collect::<Flow<_>>()?,
            _ => self.words_as(number, &Type::fraction(above, below, is_reduced))?,
        };
        Ok(Some(Ratio { above: words[0], below: words[1], is_reduced }))
    }

    fn fraction(&mut self, Ratio { above, below, is_reduced }: Ratio) -> Val {
        if below.known() == Some(1) {
            return self.int(above);
        }
        Val::product(Shape::Fraction { is_reduced }, vec![self.int(above), self.int(below)])
    }

    fn reduced(&mut self, ratio: Ratio) -> Flow<Ratio> {
        if ratio.is_reduced {
            return Ok(ratio);
        }
        let common = self.gcd(&self.int(ratio.above), &self.int(ratio.below))?;
        let common = self.int_word(&common).map(|common| self.ir.assume(common, POSITIVE))?;
        let [above, below] = [ratio.above, ratio.below].map(|word| self.ir.binary(Op::Divide, word, common));
        Ok(Ratio { above, below: self.ir.assume(below, POSITIVE), is_reduced: true })
    }

    /// The words of an integer or a fraction as the other, or in other ranges.
    pub fn as_exact_number(&mut self, number: &Val, ty: &Type) -> Flow<Option<Words>> {
        let (Some(mut ratio), Some((above, below, is_reduced))) = (self.ratio(number)?, ty.as_fraction()) else {
            return Ok(None);
        };
        if let Type::Int(range) = ty {
            let (quotient, remainder) = self.divide(ratio.above, ratio.below)?;
            self.ir.fail_if(remainder)?;
            return Ok(Some([self.ir.require(quotient, *range)?][..].into()));
        } else if is_reduced {
            ratio = self.reduced(ratio)?;
        }
        let parts =
            [self.ir.require(ratio.above, above)?, self.ir.require(ratio.below, below)?].map(|word| self.int(word));
        let Type::Product(_, types) = ty else { return Ok(None) };
        self.all_words_as(parts.iter().zip(types.iter())).map(Some)
    }

    pub fn on_numbers(&mut self, a: &Val, operator: Binary, b: &Val) -> Flow<Option<Val>> {
        if a.is(Kind::Float) || b.is(Kind::Float) {
            return self.on_floats(a, operator, b);
        }
        let (Some(a), Some(b)) = (self.ratio(a)?, self.ratio(b)?) else { return Ok(None) };
        let result = match operator {
            Binary::Add | Binary::Subtract | Binary::Remainder => {
                let (left, right) = self.cross_products(a, b)?;
                let Some(above) = self.on_integers(left, operator, right)? else { return Ok(None) };
                Ratio::new(above, self.times(a.below, b.below)?)
            }
            Binary::Multiply => Ratio::new(self.times(a.above, b.above)?, self.times(a.below, b.below)?),
            Binary::Divide => self.cross_products(a, b).and_then(|(above, below)| self.quotient(above, below))?,
            Binary::FloorDivide => {
                let (above, below) = self.cross_products(a, b)?;
                Ratio::new(self.divide(above, below)?.0, 1.into())
            }
            Binary::Power if b.below.known() == Some(1) && b.above.known().is_some() => {
                let above = self.on_integers(a.above, operator, b.above)?;
                let Some((above, below)) = above.zip(self.on_integers(a.below, operator, b.above)?) else {
                    return Ok(None);
                };
                Ratio { above, below, ..a }
            }
            _ => return Ok(None),
        };
        let keeps_growing = a.below.known() != Some(1) && self.ir.range(result.below).high > SMALL_DENOMINATOR;
        let result = if keeps_growing && result.below != a.below { self.reduced(result)? } else { result };
        Ok(Some(self.fraction(result)))
    }

    fn times(&mut self, a: Word, b: Word) -> Flow<Word> {
        Ok(self.ir.checked(Op::Multiply, a, b)?)
    }

    fn cross_products(&mut self, a: Ratio, b: Ratio) -> Flow<(Word, Word)> {
        Ok((self.times(a.above, b.below)?, self.times(b.above, a.below)?))
    }

    fn quotient(&mut self, above: Word, below: Word) -> Flow<Ratio> {
        let is_negative = self.ir.less(below, 0);
        let sign = self.ir.select(is_negative, (-1).into(), 1.into());
        let below = self.times(below, sign)?;
        Ok(Ratio::new(self.times(above, sign)?, self.ir.require(below, POSITIVE)?))
    }

    pub fn compare_numbers(&mut self, a: &Val, comparison: Comparison, b: &Val) -> Flow<Option<Word>> {
        if a.is(Kind::Float) || b.is(Kind::Float) {
            return self.compare_floats(a, comparison, b);
        }
        let (Some(a), Some(b)) = (self.ratio(a)?, self.ratio(b)?) else { return Ok(None) };
        let (left, right) = self.cross_products(a, b)?;
        Ok(self.compare_integers(left, comparison, right))
    }

    /// `abs`, `sign`, `floor`, `ceil` or `round`.
    pub fn of_fraction(&mut self, builtin: Builtin, number: &Val) -> Flow<Option<Val>> {
        let Some(ratio) = self.ratio(number)? else { return Ok(None) };
        let whole = match builtin {
            Builtin::Abs => {
                let above = self.magnitude(ratio.above)?;
                return Ok(Some(self.fraction(Ratio { above, ..ratio })));
            }
            Builtin::Sign => return self.of_integer(builtin, &self.int(ratio.above)).map(Some),
            Builtin::Floor => self.divide(ratio.above, ratio.below)?.0,
            _ => {
                let (floor, rest) = self.divide(ratio.above, ratio.below)?;
                let goes_up =
                    if builtin == Builtin::Ceil { self.ir.not_equal(rest, 0) } else { self.rounds_up(ratio, rest) };
                self.ir.checked(Op::Add, floor, goes_up)?
            }
        };
        Ok(Some(self.int(whole)))
    }

    /// A half goes away from zero.
    fn rounds_up(&mut self, ratio: Ratio, rest: Word) -> Word {
        let missing = self.ir.subtract(ratio.below, rest);
        let is_past_half = self.ir.less(missing, rest);
        let has_half = self.ir.less_or_equal(missing, rest);
        let is_negative = self.ir.less(ratio.above, 0);
        self.ir.select(is_negative, is_past_half, has_half)
    }
}
