//! A game whose fields are all integers or bools, seen as points in a box that can be filled in order.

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

/// A region laid out plainly: each entry comes after those that are filled before it.
///
/// Its *coordinates* count from 0 in the order of filling, and the first is that of the region's last axis. The entries that
/// differ only in that one and in the turn make a *row*.
#[derive(Clone, PartialEq)]
pub struct Frame {
    pub region: Region,
    pub sides: Vec<i64>,
    /// What one more on each coordinate adds to an index, and last the number of entries. The turn adds 0 or 1.
    pub strides: Vec<i64>,
}

impl Frame {
    /// With a bit for each entry, rows start at whole words.
    pub fn new(region: &Region, measure: Measure) -> Frame {
        let side = |axis: &Axis| axis.high.saturating_sub(axis.low).saturating_add(1);
        let sides: Vec<_> = region.axes.iter().rev().map(side).collect();
        let row = sides[0].saturating_mul(region.turns as i64);
        let row = if measure == Measure::Grundy { row } else { row.saturating_add(63) / 64 * 64 };
        let mut strides = vec![region.turns as i64, row];
        for (at, &side) in sides.iter().enumerate().skip(1) {
            strides.push(strides[at].saturating_mul(side));
        }
        Frame { region: region.clone(), sides, strides }
    }

    /// The axis of each coordinate.
    pub fn axes(&self) -> impl Iterator<Item = &Axis> {
        self.region.axes.iter().rev()
    }

    pub fn entries(&self) -> usize {
        usize::try_from(self.strides[self.sides.len()]).unwrap_or(usize::MAX)
    }

    pub fn rows(&self) -> i64 {
        self.sides[1..].iter().fold(1, |rows, &side| rows.saturating_mul(side))
    }

    /// Of the first entry in a row.
    pub fn coordinates_of_row(&self, mut row: i64) -> Vec<i64> {
        let mut coordinates = vec![0];
        for side in &self.sides[1..] {
            coordinates.push(row % side);
            row /= side;
        }
        coordinates
    }

    /// What these coordinates add to an index.
    #[inline]
    pub fn offset(&self, coordinates: &[i64]) -> i64 {
        coordinates
            .iter()
            .zip(&self.strides)
            .fold(0, |sum, (at, stride)| sum.saturating_add(at.saturating_mul(*stride)))
    }

    #[inline]
    pub fn index(&self, point: &[i64], turn: usize) -> Option<i64> {
        self.axes().zip(&self.strides).try_fold(turn as i64, |index, (axis, stride)| {
            let value = point[axis.field];
            let is_within = (axis.low..=axis.high).contains(&value);
            is_within.then(|| index + stride * if axis.fills_down { axis.high - value } else { value - axis.low })
        })
    }

    /// Also of a point outside.
    pub fn coordinates(&self, point: &[i64]) -> Vec<i64> {
        let of_axis = |axis: &Axis| match axis.fills_down {
            true => axis.high.saturating_sub(point[axis.field]),
            false => point[axis.field].saturating_sub(axis.low),
        };
        self.axes().map(of_axis).collect()
    }

    pub fn point(&self, coordinates: &[i64]) -> Point {
        let mut point = vec![0; self.sides.len()];
        for (axis, &at) in self.axes().zip(coordinates) {
            point[axis.field] =
                if axis.fills_down { axis.high.saturating_sub(at) } else { axis.low.saturating_add(at) };
        }
        point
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
