//! Operators on integers of 64 bits. Where the exact result would not fit, the code fails.

use hissho_language::check::Builtin;
use hissho_language::check::tree::{Binary, Comparison};

use super::val::Val;
use super::{Flow, Lowerer};
use crate::ir::{Interval, Op, Unary, Word};

impl Lowerer<'_> {
    pub fn on_integers(&mut self, a: Word, operator: Binary, b: Word) -> Flow<Option<Word>> {
        Ok(Some(match operator {
            Binary::Add => self.ir.checked(Op::Add, a, b)?,
            Binary::Subtract => self.ir.checked(Op::Subtract, a, b)?,
            Binary::Multiply => self.ir.checked(Op::Multiply, a, b)?,
            Binary::FloorDivide => self.divide(a, b)?.0,
            Binary::Remainder => self.divide(a, b)?.1,
            Binary::Or => self.ir.or(a, b),
            Binary::Xor => self.ir.xor(a, b),
            Binary::And => self.ir.and(a, b),
            Binary::ShiftLeft => {
                let count = self.ir.require(b, Interval::new(0, 62))?;
                let factor = self.ir.shift_left(1, count);
                self.ir.checked(Op::Multiply, a, factor)?
            }
            Binary::ShiftRight => {
                let count = self.ir.require(b, Interval::NATURAL)?;
                let count = self.ir.min(count, 63);
                self.ir.binary(Op::ShiftRightSigned, a, count)
            }
            Binary::Power => match (a.known(), b.known()) {
                (_, Some(count @ 0..=8)) => {
                    (0..count).try_fold(1.into(), |power, _| self.ir.checked(Op::Multiply, power, a))?
                }
                (Some(2), _) => return self.on_integers(1.into(), Binary::ShiftLeft, b),
                // A negative exponent gives a fraction.
                (Some(base @ 3..), _) if !self.style.is_wary || self.ir.range(b).low >= 0 => {
                    let powers: Vec<_> = (0..).map_while(|count| base.checked_pow(count)).map(Some).collect();
                    let count = self.ir.require(b, Interval::below(powers.len()))?;
                    self.ir.table(count, &powers)
                }
                _ => return Ok(None),
            },
            Binary::Divide => return Ok(None),
        }))
    }

    /// The quotient, rounded down, and the remainder.
    pub fn divide(&mut self, a: Word, b: Word) -> Flow<(Word, Word)> {
        if let Some(divisor) = b.known().filter(|&divisor| divisor > 0 && divisor.count_ones() == 1) {
            let shift = Word::Const(divisor.trailing_zeros().into());
            return Ok((self.ir.binary(Op::ShiftRightSigned, a, shift), self.ir.and(a, divisor - 1)));
        }
        let (b, a) = if self.ir.range(b).low >= 0 {
            (self.ir.require(b, Interval::new(1, i64::MAX))?, a)
        } else {
            // The processor traps on zero, and on the least integer over -1.
            let is_zero = self.ir.equal(b, 0);
            self.ir.fail_if(is_zero)?;
            (b, self.ir.require(a, Interval::new(i64::MIN + 1, i64::MAX))?)
        };
        let quotient = self.ir.binary(Op::Divide, a, b);
        let remainder = self.ir.binary(Op::Remainder, a, b);
        let divisors = self.ir.range(b);
        let is_rounded_up = if divisors.low > 0 {
            self.ir.less(remainder, 0)
        } else {
            let signs = self.ir.xor(remainder, b);
            let is_inexact = self.ir.not_equal(remainder, 0);
            let differ = self.ir.less(signs, 0);
            self.ir.and(differ, is_inexact)
        };
        let correction = self.ir.select(is_rounded_up, b, 0.into());
        let remainder = self.ir.add(remainder, correction);
        let remainders = Interval::new((divisors.low.saturating_add(1)).min(0), divisors.high.saturating_sub(1).max(0));
        Ok((self.ir.subtract(quotient, is_rounded_up), self.ir.assume(remainder, remainders)))
    }

    pub fn compare_integers(&mut self, a: Word, comparison: Comparison, b: Word) -> Option<Word> {
        Some(match comparison {
            Comparison::Equal => self.ir.equal(a, b),
            Comparison::NotEqual => self.ir.not_equal(a, b),
            Comparison::Less => self.ir.less(a, b),
            Comparison::LessOrEqual => self.ir.less_or_equal(a, b),
            Comparison::Greater => self.ir.less(b, a),
            Comparison::GreaterOrEqual => self.ir.less_or_equal(b, a),
            Comparison::In | Comparison::NotIn => return None,
        })
    }

    pub fn magnitude(&mut self, number: Word) -> Flow<Word> {
        let negated = self.ir.checked(Op::Subtract, 0.into(), number)?;
        let larger = self.ir.max(number, negated);
        Ok(self.ir.assume(larger, Interval::NATURAL))
    }

    pub fn of_integer(&mut self, builtin: Builtin, number: &Val) -> Flow {
        let number = self.int_word(number)?;
        let result = match builtin {
            Builtin::Abs => self.magnitude(number)?,
            Builtin::Sign => {
                let at_most_one = self.ir.min(number, 1);
                self.ir.max(at_most_one, -1)
            }
            Builtin::Popcount => {
                let natural = self.ir.require(number, Interval::NATURAL)?;
                self.ir.unary(Unary::Ones, natural)
            }
            _ => number,
        };
        Ok(self.int(result))
    }

    /// By Euclid's algorithm, which takes at most 92 rounds on 64 bits.
    pub fn gcd(&mut self, a: &Val, b: &Val) -> Flow {
        let a = self.int_word(a)?;
        let b = self.int_word(b)?;
        let a = self.magnitude(a)?;
        let b = self.magnitude(b)?;
        let enters = self.ir.not_equal(b, 0);
        let all = Interval::new(0, self.ir.range(a).high.max(self.ir.range(b).high));
        let last = self.repeat(
            &[(a, all), (b, Interval::new(1, all.high.max(1)))],
            (enters, 92.into()),
            &mut |this, pair| {
                let rest = this.ir.binary(Op::Remainder, pair[0], pair[1]);
                Ok(([pair[1], rest].into(), this.ir.not_equal(rest, 0)))
            },
        )?;
        let divisor = self.ir.assume(last[0], all);
        Ok(self.int(divisor))
    }
}
