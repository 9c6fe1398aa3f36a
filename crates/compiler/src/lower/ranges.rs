//! Loops over a range of integers.

use super::iterate::IndexedBody;
use super::val::Words;
use super::{Flow, Lowerer};
use crate::ir::{Interval, Word};

/// Cranelift unrolls nothing, and where a round is as short as a move on a heap, the jump back takes much of its time.
const ITEMS_IN_A_ROUND: i64 = 4;
/// In operations and blocks.
const SHORT_LOOP: usize = 48;
const MANY_ITEMS: i64 = 256;

/// The last item of a range, and what is known of them all and of their indices.
#[derive(Clone, Copy)]
struct Bounds {
    last: Word,
    items: Interval,
    indices: Interval,
}

impl<'a> Lowerer<'a> {
    pub(super) fn each_in_range(&mut self, first: Word, last: Word, body: IndexedBody<'_, 'a>) -> Flow<()> {
        let length = self.range_length(first, last)?;
        // So that a round can be added to it, or taken from it.
        let last = self.ir.require(last, Interval::new(i64::MIN + ITEMS_IN_A_ROUND, i64::MAX - ITEMS_IN_A_ROUND))?;
        let least = self.ir.range(first).low;
        let bounds = Bounds {
            last,
            items: Interval::new(least, self.ir.range(last).high.max(least)),
            indices: Interval::new(0, self.ir.range(length).high.max(1) - 1),
        };
        let start = [first, 0.into()];
        let may_unroll = self.scope.lists_moves
            && bounds.indices.high >= MANY_ITEMS
            && self.most_unrolled() > ITEMS_IN_A_ROUND as usize;
        if !may_unroll {
            return self.in_rounds(1, &start, length, bounds, body).map(drop);
        }
        self.retry(|this, attempt| {
            if attempt == 0 {
                let size = this.ir.size();
                this.in_rounds(1, &start, length, bounds, body)?;
                return Ok((this.ir.size() - size > SHORT_LOOP).then_some(()));
            }
            this.copied_out(ITEMS_IN_A_ROUND as usize + 1, |this| {
                let rest = this.in_rounds(ITEMS_IN_A_ROUND, &start, length, bounds, body)?;
                this.in_rounds(1, &rest, ITEMS_IN_A_ROUND.into(), bounds, body).map(|_| Some(()))
            })
        })
    }

    /// Goes on from an item and its index while a whole round is left, and gives the next such pair.
    fn in_rounds(
        &mut self,
        round: i64,
        start: &[Word],
        most_items: Word,
        Bounds { last, items, indices }: Bounds,
        body: IndexedBody<'_, 'a>,
    ) -> Flow<Words> {
        let last_start = self.ir.subtract(last, round - 1);
        let enters = self.ir.less_or_equal(start[0], last_start);
        self.repeat(&[(start[0], items), (start[1], indices)], (enters, most_items), &mut |this, cursor| {
            for ahead in 0..round {
                let [item, index] = [cursor[0], cursor[1]].map(|word| this.ir.add(word, ahead));
                this.ir.note_at_most(item, last);
                let item = this.ir.assume(item, items);
                let index = this.ir.assume(index, indices);
                body(this, this.int(item), index)?;
            }
            let next: Words = cursor.iter().map(|&word| this.ir.add(word, round)).collect();
            let goes_on = this.ir.less_or_equal(next[0], last_start);
            Ok((next, goes_on))
        })
    }
}
