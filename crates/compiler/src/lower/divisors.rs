//! `is_prime` and `divisors`, by trial division.

use super::apply::LARGEST_TABLE;
use super::iterate::Source;
use super::val::Val;
use super::{Flow, Lowerer};
use crate::ir::{Interval, Op, Word};

/// Beyond this, the interpreter's methods are quicker.
const LARGEST: i64 = 1 << 24;
const TRIALS: Interval = Interval::new(1, LARGEST.isqrt());

impl Lowerer<'_> {
    /// The number, which the code needs to be from `least` to [`LARGEST`], and its square root. Few numbers are left to a table.
    fn with_root(&mut self, number: Word, least: i64) -> Flow<Option<(Word, Word)>> {
        let range = self.ir.range(number);
        if range.count() <= LARGEST_TABLE || self.style.is_wary && range.high > LARGEST {
            return Ok(None);
        }
        let number = self.ir.require(number, Interval::new(least, LARGEST))?;
        let Some(root) = self.isqrt(&self.int(number))? else { return Ok(None) };
        Ok(Some((number, self.int_word(&root)?)))
    }

    fn divides(&mut self, trial: Word, number: Word) -> Word {
        let remainder = self.ir.binary(Op::Remainder, number, trial);
        self.ir.equal(remainder, 0)
    }

    pub fn primality(&mut self, number: &Val) -> Flow<Option<Val>> {
        let number = self.int_word(number)?;
        let number = self.ir.max(number, 0);
        let Some((number, root)) = self.with_root(number, 0)? else { return Ok(None) };
        let is_prime = self.joined(|this, end| {
            let has_trials = this.ir.less(1, root);
            this.repeat(&[(2.into(), TRIALS)], (has_trials, root), &mut |this, trial| {
                let divides = this.divides(trial[0], number);
                this.when(divides, |this| this.jump(end, Val::of(false)))?;
                let next = this.ir.add(trial[0], 1);
                let odd = this.ir.or(next, 1);
                Ok(([odd][..].into(), this.ir.less_or_equal(odd, root)))
            })?;
            Ok(Val::bool(this.ir.less(1, number)))
        });
        is_prime.map(Some)
    }

    pub fn divisors(&mut self, number: &Val) -> Flow<Option<Val>> {
        let number = self.int_word(number)?;
        let Some((number, root)) = self.with_root(number, 1)? else { return Ok(None) };
        let found = self.push(Val::of(Vec::new()));
        let keep = |this: &mut Self, divisor: Word| {
            let so_far = this.get(found);
            this.appended(&so_far, this.int(divisor)).map(|all| this.set(found, all))
        };
        self.count_up(root, &mut |this, index| {
            let trial = this.ir.add(index, 1);
            let trial = this.ir.assume(trial, TRIALS);
            let divides = this.divides(trial, number);
            this.only_if(divides, |this| keep(this, trial))
        })?;
        let low = self.get(found);
        let low = self.reversed(&low)?;
        self.each(&Source::Collection(low), &mut |this, divisor| {
            let divisor = this.int_word(&divisor)?;
            let (partner, _) = this.divide(number, divisor)?;
            let partner = this.ir.assume(partner, Interval::new(1, LARGEST));
            let is_new = this.ir.not_equal(partner, divisor);
            this.only_if(is_new, |this| keep(this, partner))
        })?;
        Ok(Some(self.pop(found)))
    }
}
