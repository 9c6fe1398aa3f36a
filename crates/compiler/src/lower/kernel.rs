//! The routine that fills a line of a dense array. The rules are fused into its loop, so a move is a load, not a call.
//!
//! Its arguments are the table, a point and the last coordinate to fill. It keeps the point up to date, and if a child
//! lies outside the region, writes the child after it.

use std::rc::Rc;

use hissho_base::Result;
use hissho_language::check::tree::Ending;
use hissho_language::interp::Host;
use hissho_language::value::Part;
use hissho_rules::lattice::{BAND, DRAW, FILLED, LOSS, Measure, Region, WIN};

use super::rules::Sink;
use super::val::{Val, Words};
use super::{Flow, Job, Lowerer, Precomputed, Scope, Stop, Style, compile_for};
use crate::ir::{DONE, Interval, Memory, TRUE, Unary, Word};
use crate::runtime::{Register, Routine};
use crate::types::Type;

const TABLE: Word = Word::Argument(1);
const POINT: Word = Word::Argument(2);
const LAST: Word = Word::Argument(3);

/// Steps for one entry. It is less than a position gets, since play may never reach the entry.
const FUEL: i64 = 1 << 22;

/// The status where a child is outside the region.
pub const OUTSIDE: i64 = 3;

/// A stamp of two bytes for each possible entry, and a word of zeros to stop at. A Grundy value has been seen at a
/// position if its stamp is that position's, so nothing is cleared between positions. `Register::Result` holds the
/// address of the stamps, and `Register::SecondResult` the last stamp used.
pub const STAMPS: usize = (1 << 16) + 4;

pub fn kernel(
    host: &dyn Host,
    part: &Part,
    family: Option<&[Type]>,
    region: &Region,
    measure: Measure,
) -> Result<Routine> {
    let along = region.axes[region.axes.len() - 1];
    compile_for(
        Job { host, part, style: Style { is_wary: true }, precomputed: &Precomputed::default() },
        family,
        &|lowerer| {
            let mut point = Words::from_elem(0.into(), region.axes.len());
            for axis in &region.axes {
                point[axis.field] =
                    lowerer.ir.load(Memory::word(POINT, axis.field), Interval::new(axis.low, axis.high));
            }
            let stamps = lowerer.register(Register::Result);
            let cursor = [(point[along.field], Interval::new(along.low, along.high))];
            lowerer.repeat(&cursor, (TRUE, 1.into()), &mut |lowerer, cursor| {
                lowerer.ir.store(Memory::word(POINT, along.field), cursor[0]);
                point[along.field] = cursor[0];
                let fill = |lowerer: &mut Lowerer| {
                    (0..region.turns).try_for_each(|turn| {
                        lowerer.with_scope(Scope { turn, ..lowerer.scope }, |it| {
                            fill_entry(it, region, measure, &point, stamps)
                        })
                    })
                };
                lowerer.at_position(FUEL, stop_if_told, fill)?;
                let next = lowerer.ir.add(cursor[0], if along.fills_down { -1 } else { 1 });
                Ok((Words::from_elem(next, 1), lowerer.ir.not_equal(cursor[0], LAST)))
            })?;
            Err(lowerer.ir.finish(DONE.into()).into())
        },
    )
}

fn stop_if_told(lowerer: &mut Lowerer) -> Flow<()> {
    let address = lowerer.register(Register::Signal);
    let reason = lowerer.ir.load(Memory::word(address, 0), Interval::FULL);
    Ok(lowerer.ir.fail_if(reason)?)
}

fn fill_entry(lowerer: &mut Lowerer, region: &Region, measure: Measure, point: &[Word], stamps: Word) -> Flow<()> {
    let fields = point.iter().map(|&word| lowerer.int(word)).collect();
    lowerer.on_copy(fields, |lowerer| {
        let stamp = if measure == Measure::Grundy { next_stamp(lowerer) } else { 0.into() };
        let least = lowerer.push(Val::of(i64::from(if measure == Measure::Grundy { FILLED } else { WIN.into() })));
        let filler = Rc::new(Filler { region: region.clone(), measure, least, stamps, stamp });
        let place = filler.place(lowerer, point);
        lowerer.sink = Some(filler.clone());
        lowerer.skippable(|lowerer, done| {
            let mut ended = |lowerer: &mut Lowerer, value| {
                let entry = filler.entry_for(lowerer, value);
                lowerer.ir.store(place, entry);
                lowerer.jump(done, Val::NONE)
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
            if measure == Measure::Grundy {
                filler.store_mex(lowerer, place)
            } else {
                filler.store_outcome(lowerer, place)
            }
        })
    })
}

fn next_stamp(lowerer: &mut Lowerer) -> Word {
    let last = lowerer.register(Register::SecondResult);
    let stamp = lowerer.ir.add(last, 1);
    lowerer.set_register(Register::SecondResult, stamp);
    stamp
}

struct Filler {
    region: Region,
    measure: Measure,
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

impl Filler {
    /// Of a point that is within the region, for the turn in hand.
    fn place(&self, lowerer: &mut Lowerer, point: &[Word]) -> Memory {
        let bytes = self.measure.bytes() as i64;
        let mut address = TABLE;
        let mut start = (lowerer.scope.turn * self.region.entries_per_turn()) as i64 * bytes;
        for (at, axis) in self.region.axes.iter().enumerate() {
            let stride = self.region.stride(at) as i64 * bytes;
            let terms = if self.region.is_banded(at) {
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

    fn child_entry(&self, lowerer: &mut Lowerer) -> Flow<Word> {
        let point = lowerer.fields().iter().map(|field| lowerer.int_word(field)).collect::<Flow<Words>>()?;
        let entry = lowerer.joined(|lowerer, end| {
            lowerer.skippable(|lowerer, outside| {
                for axis in &self.region.axes {
                    let is_within = lowerer.ir.is_within(point[axis.field], Interval::new(axis.low, axis.high));
                    lowerer.unless(is_within, |lowerer| lowerer.jump(outside, Val::NONE))?;
                }
                let place = self.place(lowerer, &point);
                let entry = lowerer.ir.load(place, Interval::of_bits(8 * u32::from(place.bytes)));
                let entry = if self.measure == Measure::Grundy {
                    entry
                } else {
                    lowerer.ir.assume(entry, Interval::new(0, WIN.into()))
                };
                lowerer.jump(end, lowerer.int(entry))
            })?;
            lowerer.ending(&mut |lowerer, value| {
                let entry = self.entry_for(lowerer, value);
                lowerer.jump(end, lowerer.int(entry))
            })?;
            lowerer.ir.mark_cold();
            point.iter().zip(point.len()..).for_each(|(&word, at)| lowerer.ir.store(Memory::word(POINT, at), word));
            Err(Stop::from(lowerer.ir.finish(OUTSIDE.into())))
        })?;
        lowerer.int_word(&entry)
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

    /// Branches on the usual cases, so that the next entry need not wait for this one to be worked out.
    fn store_outcome(&self, lowerer: &mut Lowerer, place: Memory) -> Flow<()> {
        let least = lowerer.get(self.least);
        let least = lowerer.int_word(&least)?;
        lowerer.skippable(|lowerer, done| {
            for (worst, entry) in [(LOSS, WIN), (WIN, LOSS)] {
                let is_case = lowerer.ir.equal(least, i64::from(worst));
                lowerer.when(is_case, |lowerer| {
                    lowerer.ir.store(place, i64::from(entry).into());
                    lowerer.jump(done, Val::NONE)
                })?;
            }
            lowerer.ir.store(place, least);
            Ok(())
        })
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
