//! A filled array, and the reading of its points and lines.

use std::ops::Range;
use std::sync::Arc;

use hissho_base::memory::Zeroed;
use hissho_rules::lattice::{Axis, DRAW, FILLED, Frame, LOSS, Measure, Region, WIN};

use crate::kernels::bits;

pub struct Array {
    pub measure: Measure,
    pub(crate) entries: Entries,
    /// Such as `rays and plain moves`.
    pub method: String,
}

pub(crate) enum Entries {
    /// These alone may lack a value.
    Codes(Region, Zeroed),
    Lost(Frame, Arc<Vec<u64>>),
    Values(Frame, Arc<Vec<u32>>),
    /// For a frame of one row. For each turn, where each run starts, and its value.
    Runs(Frame, Vec<Vec<(i64, i64)>>),
}

/// Some points of an array, from one of them up along one field.
pub struct Line<'a> {
    array: &'a Array,
    turn: usize,
    /// The index of the first, and for a frame, what each next one adds to it.
    first: i64,
    stride: i64,
    /// For codes: which axis it follows, and how far along that it starts.
    axis: usize,
    skipped: usize,
    pub count: usize,
}

impl Array {
    /// For a game with one field, from 0 on.
    pub fn of_heaps(values: &[u16]) -> Array {
        let axis = Axis { field: 0, low: 0, high: values.len() as i64 - 1, fills_down: false };
        let frame = Frame::new(&Region { axes: vec![axis], turns: 1 }, Measure::Grundy);
        let entries = Entries::Values(frame, Arc::new(values.iter().copied().map(u32::from).collect()));
        Array { measure: Measure::Grundy, entries, method: "the sparse-space method".to_owned() }
    }

    pub fn region(&self) -> &Region {
        match &self.entries {
            Entries::Codes(region, _) => region,
            Entries::Lost(frame, _) | Entries::Values(frame, _) | Entries::Runs(frame, _) => &frame.region,
        }
    }

    fn index(&self, point: &[i64], turn: usize) -> Option<i64> {
        match &self.entries {
            Entries::Codes(region, _) => region.index(point, turn).map(|index| index as i64),
            Entries::Lost(frame, _) | Entries::Values(frame, _) | Entries::Runs(frame, _) => frame.index(point, turn),
        }
    }

    /// The outcome as 1, 0 or -1, or the Grundy value.
    pub fn get(&self, point: &[i64], turn: usize) -> Option<i64> {
        self.entry(self.index(point, turn)?)
    }

    #[inline]
    fn entry(&self, index: i64) -> Option<i64> {
        let at = index as usize;
        match &self.entries {
            Entries::Codes(_, codes) if self.measure == Measure::Grundy => {
                let entry = u16::from_ne_bytes([codes[2 * at], codes[2 * at + 1]]);
                (entry != 0).then_some((entry ^ FILLED).into())
            }
            Entries::Codes(_, codes) => {
                [LOSS, DRAW, WIN].iter().position(|&it| it == codes[at]).map(|it| it as i64 - 1)
            }
            Entries::Lost(_, lost) => Some(if bits::get(lost, at) { -1 } else { 1 }),
            Entries::Values(_, values) => Some(values[at].into()),
            Entries::Runs(frame, runs) => {
                let runs = &runs[(index % frame.strides[0]) as usize];
                Some(runs[runs.partition_point(|run| run.0 <= index / frame.strides[0]) - 1].1)
            }
        }
    }

    /// If all `count` points are in the region.
    pub fn line(&self, point: &[i64], turn: usize, field: usize, count: usize) -> Option<Line<'_>> {
        let axes = &self.region().axes;
        let axis = axes.iter().position(|axis| axis.field == field)?;
        let first = self.index(point, turn)?;
        let stride = match &self.entries {
            Entries::Codes(..) => 0,
            Entries::Lost(frame, _) | Entries::Values(frame, _) | Entries::Runs(frame, _) => {
                frame.strides[axes.len() - 1 - axis] * if axes[axis].fills_down { -1 } else { 1 }
            }
        };
        let skipped = point[field].abs_diff(axes[axis].low) as usize;
        let is_within = count as u64 <= axes[axis].high.abs_diff(point[field]).saturating_add(1);
        is_within.then_some(Line { array: self, turn, first, stride, axis, skipped, count })
    }
}

impl Line<'_> {
    /// What [`Array::get`] gives for each.
    pub fn values(&self) -> impl Iterator<Item = Option<i64>> + Clone {
        self.values_at(0..self.count)
    }

    /// The same for the points that are so many steps from the first.
    pub fn values_at(&self, steps: impl Iterator<Item = usize> + Clone) -> impl Iterator<Item = Option<i64>> + Clone {
        let offsets =
            if let Entries::Codes(region, _) = &self.array.entries { Some(region.offsets(self.axis)) } else { None };
        steps.map(move |steps| {
            let offset = offsets.map(|offsets| (offsets(self.skipped + steps) - offsets(self.skipped)) as i64);
            self.array.entry(self.first + offset.unwrap_or(self.stride * steps as i64))
        })
    }

    /// Each value with how often it repeats, where the array is kept so.
    pub fn runs(&self) -> Option<Vec<(i64, usize)>> {
        let Entries::Runs(frame, runs) = &self.array.entries else { return None };
        let runs = &runs[self.turn];
        let first = self.first / frame.strides[0];
        let count = self.count as i64;
        let [low, end] = if self.stride < 0 { [first + 1 - count, first + 1] } else { [first, first + count] };
        let ends = runs.iter().skip(1).map(|run| run.0).chain([frame.sides[0]]);
        let lengths = runs.iter().zip(ends).map(|(run, own_end)| (run.1, own_end.min(end) - run.0.max(low)));
        let mut within: Vec<_> =
            lengths.filter(|run| run.1 > 0).map(|(value, length)| (value, length as usize)).collect();
        if self.stride < 0 {
            within.reverse();
        }
        Some(within)
    }

    /// Its Grundy values where they lie side by side in the array.
    pub fn shared(&self) -> Option<(Arc<Vec<u32>>, Range<usize>)> {
        let Entries::Values(_, values) = &self.array.entries else { return None };
        (self.stride == 1).then(|| (values.clone(), self.first as usize..self.first as usize + self.count))
    }

    /// The array's own bits for what is lost, and which are its, where those are most of them.
    pub fn shared_losses(&self) -> Option<(Arc<Vec<u64>>, Range<usize>)> {
        let Entries::Lost(_, lost) = &self.array.entries else { return None };
        let is_most = self.stride == 1 && self.count >= 32 * lost.len();
        is_most.then(|| (lost.clone(), self.first as usize..self.first as usize + self.count))
    }

    /// A bit for each point, set if it is lost, or else if it is won. Nothing unless they all have a value.
    pub fn bits(&self, of_losses: bool) -> Option<Vec<u64>> {
        let mut words = vec![0; self.count.div_ceil(64)];
        if let (Entries::Lost(_, lost), 1, true) = (&self.array.entries, self.stride, of_losses) {
            bits::or_shifted(&mut words, 0..self.count as i64, u64::MAX, lost, self.first);
            return Some(words);
        } else if let (Entries::Lost(_, lost), 1 | -1) = (&self.array.entries, self.stride) {
            for (start, word) in (0..).step_by(64).zip(&mut words) {
                let read = match self.stride {
                    1 => bits::word_from(lost, self.first + start),
                    _ => bits::word_from(lost, self.first - start - 63).reverse_bits(),
                };
                *word = if of_losses { read } else { !read };
            }
            let spare = 64 * words.len() - self.count;
            words.last_mut().into_iter().for_each(|last| *last &= u64::MAX >> spare);
            return Some(words);
        }
        let lost = if self.array.measure == Measure::Grundy { 0 } else { -1 };
        for (at, value) in self.values().enumerate() {
            words[at / 64] |= u64::from(if of_losses { value? == lost } else { value? > 0 }) << (at % 64);
        }
        Some(words)
    }
}
