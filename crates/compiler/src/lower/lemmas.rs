//! Lowers a game's `known` rules.

use hissho_base::limits;
use hissho_language::check::tree::Side;
use hissho_rules::GOES_ON;

use super::val::Val;
use super::{Flow, Lowerer};
use crate::ir::{Op, Word};
use crate::runtime::Register;

impl Lowerer<'_> {
    /// Sets the registers to what they claim together.
    pub fn claims(&mut self) -> Flow<()> {
        let lower = self.joined(|this, end| {
            for hint in &this.game.exact_lemmas {
                this.first_that_holds(std::slice::from_ref(&hint.rule), &mut |this, value| {
                    this.set_register(Register::UpperBound, value);
                    this.set_register(Register::IsAssumed, i64::from(hint.is_assumed).into());
                    this.jump(end, this.int(value))
                })?;
            }
            if this.game.limits.is_empty() { Ok(Val::of(GOES_ON)) } else { this.limits() }
        })?;
        self.int_word(&lower).map(|word| self.set_register(Register::SecondResult, word))
    }

    /// Gives the lower bound, or `GOES_ON` if no limit holds. That is less than any, so the first one replaces it.
    fn limits(&mut self) -> Flow {
        let best = if self.game.features.scores.is_some() { limits::SCORE } else { 1 };
        let lower = self.push(Val::of(GOES_ON));
        let upper = self.push(Val::of(best));
        self.set_register(Register::IsAssumed, 1.into());
        for hint in &self.game.limits {
            let rule = &hint.rule.result;
            let holds = self.run(&rule.condition).and_then(|holds| self.bool_word(&holds))?;
            self.only_if(holds, |this| {
                let value = this.result(&rule.ending)?;
                let [least, most] = match hint.rule.side {
                    Side::AtLeast => [value, best.into()],
                    Side::AtMost => [(-best).into(), value],
                    Side::OrDraw => [Op::Min, Op::Max].map(|op| this.ir.binary(op, value, 0.into())),
                };
                if !hint.is_assumed {
                    this.set_register(Register::IsAssumed, 0.into());
                }
                this.tighten(lower, Op::Max, least)?;
                this.tighten(upper, Op::Min, most)
            })?;
        }
        let upper = self.pop(upper);
        self.int_word(&upper).map(|word| self.set_register(Register::UpperBound, word))?;
        Ok(self.pop(lower))
    }

    fn tighten(&mut self, slot: usize, op: Op, bound: Word) -> Flow<()> {
        let so_far = self.get(slot);
        let so_far = self.int_word(&so_far)?;
        let tighter = self.ir.binary(op, so_far, bound);
        self.set(slot, self.int(tighter));
        Ok(())
    }

    /// Gives the sink the children of the first `only` rule that holds and leaves any.
    pub fn relevant_moves(&mut self) -> Flow<()> {
        let has_moved = self.push(Val::of(false));
        for hint in &self.game.relevance {
            let so_far = self.get(has_moved);
            let is_open = self.bool_word(&so_far).map(|so_far| self.ir.not(so_far))?;
            self.only_if(is_open, |this| {
                let holds = this.run(&hint.rule.condition).and_then(|holds| this.bool_word(&holds))?;
                this.only_if(holds, |this| {
                    hint.rule.moves.iter().try_for_each(|(index, rule)| this.moves_of(*index, rule, has_moved))
                })
            })?;
        }
        self.pop(has_moved);
        Ok(())
    }
}
