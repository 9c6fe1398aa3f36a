//! A game whose fields are all integers, seen as points in a box that can be filled in order.

use crate::base::Result;

/// One coordinate for each field.
pub type Point = Vec<i64>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Measure {
    Outcome { is_misere: bool },
    Grundy,
}

impl Measure {
    /// The size of an entry.
    pub fn bytes(self) -> usize {
        if self == Measure::Grundy { 2 } else { 1 }
    }
}

/// An entry that is zero has no value. So the `and` of some outcomes is the least of them, or zero if one is missing.
pub const LOSS: u8 = 0b001;
pub const DRAW: u8 = 0b011;
pub const WIN: u8 = 0b111;
/// Set in every Grundy entry that has a value. The other bits are the value.
pub const FILLED: u16 = 1 << 15;

#[derive(Clone, Copy, PartialEq)]
pub struct Axis {
    pub field: usize,
    pub low: i64,
    pub high: i64,
    /// Whether moves raise this field, so that it is filled from `high` down.
    pub fills_down: bool,
}

impl Axis {
    pub fn len(&self) -> usize {
        usize::try_from(self.high.abs_diff(self.low).saturating_add(1)).unwrap_or(usize::MAX)
    }
}

/// Entries lie by turn and then by the axes in order, so that the last axis is contiguous.
#[derive(Clone, PartialEq)]
pub struct Region {
    pub axes: Vec<Axis>,
    pub turns: usize,
}

impl Region {
    /// The distance between entries that differ by one on the axis with this index.
    pub fn stride(&self, axis: usize) -> usize {
        self.axes[axis + 1..].iter().fold(1, |stride, axis| stride.saturating_mul(axis.len()))
    }

    pub fn entries_per_turn(&self) -> usize {
        self.stride(0).saturating_mul(self.axes[0].len())
    }

    pub fn entries(&self) -> usize {
        self.entries_per_turn().saturating_mul(self.turns)
    }

    pub fn index(&self, point: &[i64], turn: usize) -> Option<usize> {
        self.axes.iter().try_fold(turn, |index, axis| {
            let at = point[axis.field];
            (axis.low..=axis.high).contains(&at).then(|| index * axis.len() + (at - axis.low) as usize)
        })
    }
}

pub enum Filled {
    All,
    /// The rules failed at the point.
    Failed,
    /// The rules take so long at the point that no more should be tried on the chance that they are needed.
    TooSlow,
    /// The point leads to this one, which is outside the region and not an ending.
    Outside(Point),
}

pub trait Lattice {
    fn turns(&self) -> usize;

    /// Some of the points that this one leads to.
    fn some_children(&mut self, point: &[i64]) -> Vec<Point>;

    /// Gets ready to fill this region, or says that it cannot.
    fn prepare(&mut self, region: &Region, measure: Measure) -> Result<bool>;

    /// Fills `count` entries along the last axis, from `point` on. If it stops early, `point` is where.
    /// An entry that depends on one without a value gets none either.
    fn fill(&mut self, table: &mut [u8], point: &mut [i64], count: usize) -> Filled;
}
