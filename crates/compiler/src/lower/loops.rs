//! Loops. The types at a loop's head are not known until its body has been lowered, so it is lowered on a guess,
//! and again with wider types until the guess holds.

use std::collections::{BTreeMap, HashMap};

use super::val::{Val, Words};
use super::{Flow, Lowerer, Scope, Stop};
use crate::ir::{Interval, Word};
use crate::runtime::Register;
use crate::types::Type;

/// Loops that can run at most this often in all are not charged for their steps.
const FREE_ROUNDS: u64 = 1 << 16;
/// Within a loop that is charged, the same for each of its rounds.
const FREE_INNER_ROUNDS: u64 = 64;
/// A loop of at most so many rounds is charged once, on entry.
const PREPAID_ROUNDS: i64 = 1 << 20;

/// The slots that change in a loop, with their types at its head.
type Changing = BTreeMap<usize, Type>;

/// The last answer for each loop, so that an inner one does not start afresh at each attempt of the outer.
#[derive(Default)]
pub struct Guesses(HashMap<(u32, u32, usize, usize, usize), Changing>);

/// A round's next cursor, and whether there is another round.
pub type Round = (Words, Word);

impl Lowerer<'_> {
    pub fn charge(&mut self, steps: Word) -> Flow<()> {
        self.uses_fuel = true;
        let fuel = self.register(Register::Fuel);
        let left = self.ir.subtract(fuel, steps);
        self.set_register(Register::Fuel, left);
        let is_spent = self.ir.less(left, 0);
        Ok(self.ir.fail_if(is_spent)?)
    }

    pub fn charged_scope(&self) -> Scope {
        Scope { rounds: FREE_ROUNDS / FREE_INNER_ROUNDS, ..self.scope }
    }

    /// A loop that tests at the bottom, and gives its last cursor. Each word of the cursor comes with the range that it
    /// has in the body. `most_rounds` is not negative where `enters` holds.
    pub fn repeat(
        &mut self,
        cursor: &[(Word, Interval)],
        (enters, most_rounds): (Word, Word),
        body: &mut dyn FnMut(&mut Self, &[Word]) -> Flow<Round>,
    ) -> Flow<Words> {
        let first: Words = cursor.iter().map(|it| it.0).collect();
        let last = self.joined(|this, exit| {
            this.unless(enters, |this| this.jump(exit, Val::raw(&first)))?;
            let bound = this.ir.range(most_rounds).high.max(1);
            let rounds = this.scope.rounds.saturating_mul(bound as u64);
            let scope = if rounds <= FREE_ROUNDS { Scope { rounds, ..this.scope } } else { this.charged_scope() };
            if rounds > FREE_ROUNDS && bound <= PREPAID_ROUNDS {
                this.charge(most_rounds)?;
            }
            this.with_scope(scope, |this| {
                this.go_round(cursor, &mut |this, cursor| {
                    if bound > PREPAID_ROUNDS {
                        this.charge(1.into())?;
                    }
                    let (next, goes_on) = body(this, cursor)?;
                    this.unless(goes_on, |this| this.jump(exit, Val::raw(&next))).map(|()| next)
                })
            })
        })?;
        self.raw_words(&last, cursor.len())
    }

    /// Runs `body` for 0, 1, ... below `count`.
    pub fn count_up(&mut self, count: Word, body: &mut dyn FnMut(&mut Self, Word) -> Flow<()>) -> Flow<()> {
        let enters = self.ir.less(0, count);
        let indices = Interval::new(0, self.ir.range(count).high.max(1) - 1);
        let round = &mut |this: &mut Self, cursor: &[Word]| {
            body(this, cursor[0])?;
            let next = this.ir.add(cursor[0], 1);
            Ok(([next][..].into(), this.ir.less(next, count)))
        };
        self.repeat(&[(0.into(), indices)], (enters, count), round).map(drop)
    }

    fn go_round(
        &mut self,
        cursor: &[(Word, Interval)],
        body: &mut dyn FnMut(&mut Self, &[Word]) -> Flow<Words>,
    ) -> Flow {
        let place = (self.span.start, self.span.end, self.env.slots.len(), self.labels.len(), self.scope.turn);
        let mut changing = self.guesses.0.get(&place).cloned().unwrap_or_default();
        changing.retain(|&slot, _| self.env.slots[slot].is_some());
        if self.scope.lists_moves
            && let Some(tally) = self.sink.as_ref().and_then(|sink| sink.tally())
        {
            changing.extend([(tally, Type::INTEGER), (self.scope.has_moved, Type::Bool)]);
        }
        changing.iter_mut().for_each(|(&slot, ty)| *ty = ty.join(&self.peek(slot).ty));

        let outside = self.ir.checkpoint();
        let mut hoisted = Vec::new();
        let mut is_inherited = self.guesses.0.get(&place).is_some_and(|guess| !guess.values().any(Type::has_boxes));
        let mut first_round = 0;
        self.retry(|this, round| {
            hoisted.iter().cloned().try_for_each(|call| this.make_call(call).map(drop))?;
            let calls = this.terms.calls.len();
            let head = this.ir.new_block();
            this.jump_to_head(head, &changing, &cursor.iter().map(|it| it.0).collect::<Words>())?;
            this.ir.current = head;
            let cursor: Words = cursor.iter().map(|it| this.ir.parameter(head, it.1)).collect();
            for (&slot, ty) in &changing {
                let words = ty.ranges().into_iter().map(|range| this.ir.parameter(head, range));
                let words: Words = words.collect();
                let words =
                    words.into_iter().map(|word| this.ir.range(word).as_point().map_or(word, Word::Const)).collect();
                this.set(slot, this.make(ty.clone(), words));
            }
            let at_head = this.env.slots.clone();
            let next = body(this, &cursor)?;
            if this.widen(&mut changing, &at_head, round - first_round) {
                // One built-in can have several loops at one place, so the guess may have been another's.
                if is_inherited && changing.values().any(Type::has_boxes) {
                    changing.clear();
                    is_inherited = false;
                    first_round = round + 1;
                }
                return Ok(None);
            }
            if hoisted.is_empty() {
                hoisted = this.invariant_calls(calls, outside, Some(head));
                if !hoisted.is_empty() {
                    return Ok(None);
                }
            }
            this.guesses.0.insert(place, changing.clone());
            this.jump_to_head(head, &changing, &next).and(Err(Stop::Diverged))
        })
    }

    fn jump_to_head(&mut self, head: usize, changing: &Changing, cursor: &[Word]) -> Flow<()> {
        let vals: Vec<_> = changing.keys().map(|&slot| self.peek(slot)).collect();
        let words = self.all_words_as(vals.iter().zip(changing.values()))?;
        self.ir.jump(head, cursor.iter().copied().chain(words).collect());
        Ok(())
    }

    /// Takes in what a round did to the slots, and says whether the guess had to change.
    fn widen(&mut self, changing: &mut Changing, at_head: &[Option<Val>], round: usize) -> bool {
        let mut has_widened = false;
        for (slot, (before, after)) in at_head.iter().zip(&self.env.slots).enumerate() {
            let (Some(before), Some(after)) = (before, after) else { continue };
            if before != after {
                let wider = changing.get(&slot).unwrap_or(&before.ty).widened(&after.ty, round);
                has_widened |= changing.insert(slot, wider.clone()) != Some(wider);
            }
        }
        has_widened
    }
}
