//! Entries in a frame, where every child must come before its parent: outcomes as bits, and lists of children.

use std::rc::Rc;

use hissho_language::check::tree::Ending;
use hissho_rules::lattice::{Frame, Measure};

use super::{LAST, Parent, TABLE};
use crate::ir::{Interval, Memory, Op, Word};
use crate::lower::control::Label;
use crate::lower::rules::Sink;
use crate::lower::val::Val;
use crate::lower::{Flow, Lowerer, Stop};
use crate::runtime::Register;

/// In a list, these stand for a child outside the region at which play has ended.
pub const LOST_ENDING: i64 = -1;
pub const WON_ENDING: i64 = -2;
/// The status where the list is too short.
pub const NO_ROOM: i64 = 4;

struct Framed {
    parent: Parent,
    frame: Frame,
    own_index: Word,
}

/// For the turn in hand.
fn index_of(lowerer: &mut Lowerer, frame: &Frame, point: &[Word]) -> Word {
    let mut start = lowerer.scope.turn as i64;
    let mut index = 0.into();
    for (axis, &stride) in frame.axes().zip(&frame.strides) {
        let [origin, stride] = if axis.fills_down { [axis.high, -stride] } else { [axis.low, stride] };
        start = start.wrapping_sub(origin.wrapping_mul(stride));
        let offset = lowerer.ir.multiply(point[axis.field], stride);
        index = lowerer.ir.add(index, offset);
    }
    lowerer.ir.add(index, start)
}

/// Its byte, and its place in that.
fn bit_at(lowerer: &mut Lowerer, index: Word) -> (Memory, Word) {
    let offset = lowerer.ir.shift_right(index, 3);
    (Memory { address: lowerer.ir.add(TABLE, offset), offset: 0, bytes: 1 }, lowerer.ir.and(index, 7))
}

impl Framed {
    fn new(lowerer: &mut Lowerer, parent: Parent) -> Framed {
        let frame = Frame::new(&parent.task.region, parent.task.measure);
        Framed { own_index: index_of(lowerer, &frame, &parent.point), frame, parent }
    }

    fn earlier_index(&self, lowerer: &mut Lowerer, point: &[Word]) -> Flow<Word> {
        let index = index_of(lowerer, &self.frame, point);
        let is_earlier = lowerer.ir.less(index, self.own_index);
        lowerer.ir.fail_unless(is_earlier)?;
        Ok(index)
    }

    /// Whether an ending with this value is lost. It fails at a draw.
    fn is_lost(&self, lowerer: &mut Lowerer, value: Word) -> Flow<Word> {
        let is_draw = lowerer.ir.equal(value, 0);
        lowerer.ir.fail_if(is_draw)?;
        let is_misere = self.parent.task.measure == Measure::Outcome { is_misere: true };
        Ok(lowerer.ir.equal(value, if is_misere { 1 } else { -1 }))
    }
}

struct Filler {
    framed: Framed,
    done: Label,
}

/// Sets the bit of a position that is lost.
pub fn fill_entry(lowerer: &mut Lowerer, parent: Parent) -> Flow<()> {
    let stuck_is_lost =
        matches!(lowerer.game.stuck, Ending::Fixed(-1)) && parent.task.measure == Measure::Outcome { is_misere: false };
    let framed = Framed::new(lowerer, parent);
    let own_index = framed.own_index;
    lowerer.skippable(|lowerer, done| {
        let filler = Rc::new(Filler { framed, done });
        lowerer.sink = Some(filler.clone());
        lowerer.skippable(|lowerer, lost| {
            let mut ended = |lowerer: &mut Lowerer, value| {
                let is_lost = filler.framed.is_lost(lowerer, value)?;
                lowerer.when(is_lost, |lowerer| lowerer.jump(lost, Val::NONE))?;
                lowerer.jump(done, Val::NONE)
            };
            lowerer.ending(&mut ended)?;
            let has_moved = lowerer.moves()?;
            if stuck_is_lost {
                return Ok(());
            }
            lowerer.unless(has_moved, |it| it.result(&it.game.stuck).and_then(|value| ended(it, value)))
        })?;
        let (place, bit) = bit_at(lowerer, own_index);
        let byte = lowerer.ir.load(place, Interval::of_bits(8));
        let mask = lowerer.ir.binary(Op::ShiftLeft, 1.into(), bit);
        let byte = lowerer.ir.or(byte, mask);
        lowerer.ir.store(place, byte);
        Ok(())
    })
}

impl Sink for Filler {
    fn child(&self, lowerer: &mut Lowerer, is_again: bool) -> Flow<()> {
        let within = |lowerer: &mut Lowerer, point: &[Word]| {
            let index = self.framed.earlier_index(lowerer, point)?;
            let (place, bit) = bit_at(lowerer, index);
            let byte = lowerer.ir.load(place, Interval::of_bits(8));
            let shifted = lowerer.ir.shift_right(byte, bit);
            Ok(lowerer.ir.and(shifted, 1))
        };
        let is_lost = self.framed.parent.of_child(lowerer, &within, &|it, value| self.framed.is_lost(it, value))?;
        let wins = lowerer.ir.equal(is_lost, i64::from(!is_again));
        lowerer.when(wins, |lowerer| lowerer.jump(self.done, Val::NONE))
    }
}

struct Lister(Framed);

pub fn list_children(lowerer: &mut Lowerer, parent: Parent, declarations: &[usize]) -> Flow<()> {
    lowerer.sink = Some(Rc::new(Lister(Framed::new(lowerer, parent))));
    let has_moved = lowerer.push(Val::of(false));
    let game = lowerer.game;
    declarations.iter().try_for_each(|&index| lowerer.moves_of(index, &game.moves[index], has_moved))
}

impl Sink for Lister {
    fn child(&self, lowerer: &mut Lowerer, is_again: bool) -> Flow<()> {
        lowerer.ir.fail_if(i64::from(is_again).into())?;
        let ended = |lowerer: &mut Lowerer, value| {
            let is_lost = self.0.is_lost(lowerer, value)?;
            Ok(lowerer.ir.select(is_lost, LOST_ENDING.into(), WON_ENDING.into()))
        };
        let index = self.0.parent.of_child(lowerer, &|lowerer, point| self.0.earlier_index(lowerer, point), &ended)?;
        let count = lowerer.register(Register::Result);
        let is_full = lowerer.ir.equal(count, LAST);
        lowerer.when(is_full, |lowerer| Err(Stop::from(lowerer.ir.finish(NO_ROOM.into()))))?;
        let offset = lowerer.ir.multiply(count, 8);
        let address = lowerer.ir.add(TABLE, offset);
        lowerer.ir.store(Memory::word(address, 0), index);
        let count = lowerer.ir.add(count, 1);
        lowerer.set_register(Register::Result, count);
        Ok(())
    }
}
