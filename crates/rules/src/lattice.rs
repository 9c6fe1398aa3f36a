//! A game whose fields are all integers, seen as points in a box that can be filled in order.

use hissho_base::Result;

/// One coordinate for each field.
pub type Point = Vec<i64>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Measure {
    Outcome { is_misere: bool },
    Grundy,
}

impl Measure {
    /// The size of an entry.
    #[inline]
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
    #[inline]
    pub fn len(&self) -> usize {
        usize::try_from(self.high.abs_diff(self.low).saturating_add(1)).unwrap_or(usize::MAX)
    }
}

/// Entries lie by turn and then by the axes in order, so that the last axis is contiguous. But where the last two
/// axes are both long, [`BAND`] lines are interleaved, so that moves across the lines stay in the cache too.
#[derive(Clone, PartialEq)]
pub struct Region {
    pub axes: Vec<Axis>,
    pub turns: usize,
}

pub const BAND: usize = 8;

impl Region {
    /// Whether the axis with this index is the one that is cut into bands.
    #[inline]
    pub fn is_banded(&self, axis: usize) -> bool {
        axis + 2 == self.axes.len() && self.axes[axis..].iter().all(|axis| axis.len() >= 8 * BAND)
    }

    /// The distance between entries that differ by one on the axis with this index, or by one band.
    pub fn stride(&self, axis: usize) -> usize {
        let band = if (0..=axis).any(|axis| self.is_banded(axis)) { BAND } else { 1 };
        self.entries_from(axis + 1).saturating_mul(band)
    }

    fn entries_from(&self, first: usize) -> usize {
        let padded = |at: usize| self.axes[at].len().saturating_add(if self.is_banded(at) { BAND - 1 } else { 0 });
        (first..self.axes.len()).map(padded).fold(1, usize::saturating_mul)
    }

    pub fn entries_per_turn(&self) -> usize {
        self.entries_from(0)
    }

    pub fn entries(&self) -> usize {
        self.entries_per_turn().saturating_mul(self.turns)
    }

    /// What going from the low end of the axis with this index adds to an entry's index.
    #[inline]
    pub fn offsets(&self, axis: usize) -> impl Fn(usize) -> usize + Copy + use<> {
        let stride = self.stride(axis);
        let is_banded = self.is_banded(axis);
        move |steps| if is_banded { steps / BAND * stride + steps % BAND } else { steps * stride }
    }

    #[inline]
    pub fn index(&self, point: &[i64], turn: usize) -> Option<usize> {
        self.axes.iter().enumerate().try_fold(turn * self.entries_per_turn(), |index, (at, axis)| {
            let value = point[axis.field];
            (axis.low..=axis.high).contains(&value).then(|| index + self.offsets(at)((value - axis.low) as usize))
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

    /// One that needs no preparing.
    fn ready_region(&self) -> Option<Region>;

    /// Gets ready to fill this region, or says that it cannot.
    fn prepare(&mut self, region: &Region, measure: Measure) -> Result<bool>;

    /// Fills `count` entries along the last axis, from `point` on. If it stops early, `point` is where.
    /// An entry that depends on one without a value gets none either.
    fn fill(&mut self, table: &mut [u8], point: &mut [i64], count: usize) -> Filled;
}
