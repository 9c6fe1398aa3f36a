//! Fills an entry with a code for its outcome, or with its Grundy value. One that needs an entry without a value gets none.

use std::rc::Rc;

use hissho_language::check::tree::Ending;
use hissho_rules::lattice::{BAND, DRAW, FILLED, LOSS, Measure, Region, WIN};

use super::{Parent, TABLE};
use crate::ir::{Interval, Memory, TRUE, Unary, Word};
use crate::lower::control::Label;
use crate::lower::rules::Sink;
use crate::lower::val::Val;
use crate::lower::{Flow, Lowerer};
use crate::runtime::Register;

/// A stamp of two bytes for each possible entry, and a word of zeros to stop at. A Grundy value has been seen at a
/// position if its stamp is that position's, so nothing is cleared between positions. `Register::Result` holds the
/// address of the stamps, and `Register::SecondResult` the last stamp used.
pub const STAMPS: usize = (1 << 16) + 4;

pub fn fill_entry(lowerer: &mut Lowerer, parent: Parent, stamps: Word) -> Flow<()> {
    let measure = parent.task.measure;
    let stamp = if measure == Measure::Grundy { next_stamp(lowerer) } else { 0.into() };
    let least = lowerer.push(Val::of(i64::from(if measure == Measure::Grundy { FILLED } else { WIN.into() })));
    let place = place(lowerer, &parent.task.region, measure, &parent.point);
    lowerer.skippable(|lowerer, done| {
        let filler = Rc::new(Filler { parent, measure, place, done, least, stamps, stamp });
        lowerer.sink = Some(filler.clone());
        let mut ended = |lowerer: &mut Lowerer, value| {
            let entry = filler.entry_for(lowerer, value);
            filler.finish_with(lowerer, entry)
        };
        lowerer.ending(&mut ended)?;
        let has_moved = lowerer.moves()?;
        // Where being stuck is a loss, having no options already gives that.
        if !matches!(
            (&lowerer.game.stuck, measure),
            (Ending::Fixed(-1), Measure::Grundy | Measure::Outcome { is_misere: false })
        ) {
            lowerer.unless(has_moved, |it| it.result(&it.game.stuck).and_then(|value| ended(it, value)))?;
        }
        if measure == Measure::Grundy { filler.store_mex(lowerer, place) } else { filler.store_outcome(lowerer) }
    })
}

fn next_stamp(lowerer: &mut Lowerer) -> Word {
    let last = lowerer.register(Register::SecondResult);
    let stamp = lowerer.ir.add(last, 1);
    lowerer.set_register(Register::SecondResult, stamp);
    stamp
}

struct Filler {
    parent: Parent,
    measure: Measure,
    place: Memory,
    done: Label,
    /// The slot that holds the `and` of the children's entries.
    least: usize,
    stamps: Word,
    stamp: Word,
}

/// The entry for the other player.
fn negated(lowerer: &mut Lowerer, outcome: Word) -> Word {
    let opposite =
        |code: u8| [(LOSS, WIN), (DRAW, DRAW), (WIN, LOSS)].iter().find(|it| it.0 == code).map_or(0, |it| it.1.into());
    lowerer.ir.table(outcome, &(0..=WIN).map(|code| Some(opposite(code))).collect::<Vec<_>>())
}

/// Of a point that is within the region, for the turn in hand.
fn place(lowerer: &mut Lowerer, region: &Region, measure: Measure, point: &[Word]) -> Memory {
    let bytes = measure.bytes() as i64;
    let mut address = TABLE;
    let mut start = (lowerer.scope.turn * region.entries_per_turn()) as i64 * bytes;
    for (at, axis) in region.axes.iter().enumerate() {
        let stride = region.stride(at) as i64 * bytes;
        let terms = if region.is_banded(at) {
            let steps = lowerer.ir.subtract(point[axis.field], axis.low);
            let band = lowerer.ir.shift_right(steps, i64::from(BAND.ilog2()));
            [(band, stride), (lowerer.ir.and(steps, BAND as i64 - 1), bytes)]
        } else {
            start = start.wrapping_sub(axis.low.wrapping_mul(stride));
            [(point[axis.field], stride), (0.into(), 0)]
        };
        for (count, size) in terms {
            let offset = lowerer.ir.multiply(count, size);
            address = lowerer.ir.add(address, offset);
        }
    }
    Memory { address: lowerer.ir.add(address, start), offset: 0, bytes: bytes as u8 }
}

impl Filler {
    /// The entry of an ending with this value. For Grundy values, any but a loss has none.
    fn entry_for(&self, lowerer: &mut Lowerer, value: Word) -> Word {
        let entries = match self.measure {
            Measure::Grundy => [FILLED, 0, 0],
            Measure::Outcome { is_misere: false } => [LOSS, DRAW, WIN].map(u16::from),
            Measure::Outcome { is_misere: true } => [WIN, DRAW, LOSS].map(u16::from),
        };
        let index = lowerer.ir.add(value, 1);
        lowerer.ir.table(index, &entries.map(|entry| Some(entry.into())))
    }

    fn finish_with(&self, lowerer: &mut Lowerer, entry: Word) -> Flow<()> {
        lowerer.ir.store(self.place, entry);
        lowerer.jump(self.done, Val::NONE)
    }

    fn child_entry(&self, lowerer: &mut Lowerer) -> Flow<Word> {
        let within = |lowerer: &mut Lowerer, point: &[Word]| {
            let place = place(lowerer, &self.parent.task.region, self.measure, point);
            let entry = lowerer.ir.load(place, Interval::of_bits(8 * u32::from(place.bytes)));
            Ok(if self.measure == Measure::Grundy {
                entry
            } else {
                lowerer.ir.assume(entry, Interval::new(0, WIN.into()))
            })
        };
        self.parent.of_child(lowerer, &within, &|lowerer, value| Ok(self.entry_for(lowerer, value)))
    }

    fn and_into_least(&self, lowerer: &mut Lowerer, entry: Word) -> Flow<()> {
        let so_far = lowerer.get(self.least);
        let least = lowerer.int_word(&so_far).map(|so_far| lowerer.ir.and(so_far, entry))?;
        lowerer.set(self.least, lowerer.int(least));
        Ok(())
    }

    fn stamp_of(&self, lowerer: &mut Lowerer, entry: Word) -> Memory {
        let offset = lowerer.ir.multiply(entry, 2);
        Memory { address: lowerer.ir.add(self.stamps, offset), offset: 0, bytes: 2 }
    }

    /// No child was lost. It branches on the usual case, so that the next entry need not wait for this one to be worked out.
    fn store_outcome(&self, lowerer: &mut Lowerer) -> Flow<()> {
        let least = lowerer.get(self.least);
        let least = lowerer.int_word(&least)?;
        let are_all_won = lowerer.ir.equal(least, i64::from(WIN));
        lowerer.when(are_all_won, |lowerer| self.finish_with(lowerer, i64::from(LOSS).into()))?;
        self.finish_with(lowerer, least)
    }

    /// Looks at four stamps at a time.
    fn store_mex(&self, lowerer: &mut Lowerer, place: Memory) -> Flow<()> {
        let first = self.stamp_of(lowerer, i64::from(FILLED).into()).address;
        let fourfold = lowerer.ir.multiply(self.stamp, 0x0001_0001_0001_0001);
        let cursor = [(first, Interval::FULL), (0.into(), Interval::FULL)];
        let last = lowerer.repeat(&cursor, (TRUE, 1.into()), &mut |lowerer, cursor| {
            let stamps = lowerer.ir.load(Memory::word(cursor[0], 0), Interval::FULL);
            let unseen = lowerer.ir.xor(stamps, fourfold);
            Ok(([lowerer.ir.add(cursor[0], 8), unseen].into(), lowerer.ir.equal(unseen, 0)))
        })?;
        let bytes = lowerer.ir.subtract(last[0], self.stamps);
        let bits = lowerer.ir.unary(Unary::TrailingZeros, last[1]);
        let whole = lowerer.ir.shift_right(bytes, 1);
        let part = lowerer.ir.shift_right(bits, 4);
        let past = lowerer.ir.add(whole, part);
        let entry = lowerer.ir.subtract(past, 4);
        let entry = lowerer.ir.require(entry, Interval::new(0, 0xffff))?;
        // A child without a value stamps entry 0, and a part without one clears the least.
        let least = lowerer.get(self.least);
        let of_missing = self.stamp_of(lowerer, 0.into());
        let least = lowerer.int_word(&least)?;
        let of_missing = lowerer.ir.load(of_missing, Interval::FULL);
        let has_parts = lowerer.ir.not_equal(least, 0);
        let has_children = lowerer.ir.not_equal(of_missing, self.stamp);
        let is_known = lowerer.ir.and(has_parts, has_children);
        lowerer.only_if(is_known, |lowerer| {
            lowerer.ir.store(place, entry);
            Ok(())
        })
    }
}

impl Sink for Filler {
    fn child(&self, lowerer: &mut Lowerer, is_again: bool) -> Flow<()> {
        let entry = self.child_entry(lowerer)?;
        if self.measure == Measure::Grundy {
            let stamp = self.stamp_of(lowerer, entry);
            lowerer.ir.store(stamp, self.stamp);
            return Ok(());
        }
        let entry = if is_again { negated(lowerer, entry) } else { entry };
        let is_lost = lowerer.ir.equal(entry, i64::from(LOSS));
        lowerer.when(is_lost, |lowerer| self.finish_with(lowerer, i64::from(WIN).into()))?;
        self.and_into_least(lowerer, entry)
    }

    fn part(&self, lowerer: &mut Lowerer, so_far: Val) -> Flow {
        let entry = self.child_entry(lowerer)?;
        let so_far = lowerer.int_word(&so_far)?;
        self.and_into_least(lowerer, entry)?;
        let sum = lowerer.ir.xor(so_far, entry);
        Ok(lowerer.int(sum))
    }

    fn end_split(&self, lowerer: &mut Lowerer, sum: Val) -> Flow<()> {
        let entry = lowerer.int_word(&sum).map(|sum| lowerer.ir.or(sum, i64::from(FILLED)))?;
        let stamp = self.stamp_of(lowerer, entry);
        // Only Grundy values add up.
        lowerer.ir.fail_if(i64::from(self.measure != Measure::Grundy).into())?;
        lowerer.ir.store(stamp, self.stamp);
        Ok(())
    }
}
