//! Lists. Ranges take no room, and the long results of sweeps take little.

use std::sync::Arc;

use hissho_base::{Diagnostic, Result, memory};

use super::{Deep, Items, Value};

#[derive(Clone)]
pub enum List {
    Items(Deep<Vec<Value>>),
    /// `start + len - 1` fits.
    Range {
        start: i64,
        len: usize,
    },
    /// Each item is an index into the palette.
    Coded {
        palette: Vec<Value>,
        codes: Vec<u8>,
    },
    /// A stretch of an array.
    Naturals {
        all: Arc<Vec<u32>>,
        indices: std::ops::Range<usize>,
    },
    /// Each value repeats from the end before it to just below its own, and at least once.
    Runs {
        values: Vec<Value>,
        ends: Vec<usize>,
    },
}

impl List {
    pub fn range(first: i64, last: i64) -> Result<List> {
        let len = isize::try_from((i128::from(last) - i128::from(first) + 1).max(0)).map_err(|_| {
            Diagnostic::limit(format!("this range is longer than the limit of 2 ** {} items", isize::BITS - 1))
        })?;
        Ok(List::Range { start: first, len: len as usize })
    }

    /// Of values, each with how often it repeats.
    pub fn of_runs(runs: impl IntoIterator<Item = (Value, usize)>) -> List {
        let mut values: Vec<Value> = Vec::new();
        let mut ends = Vec::new();
        for (value, count) in runs.into_iter().filter(|run| run.1 > 0) {
            let end = ends.last().unwrap_or(&0) + count;
            if values.last().is_some_and(|last| last.is_identical(&value)) {
                ends.pop();
            } else {
                values.push(value);
            }
            ends.push(end);
        }
        List::Runs { values, ends }
    }

    /// The other way, if it is kept so.
    pub fn runs(&self) -> Option<impl Iterator<Item = (&Value, usize)>> {
        let List::Runs { values, ends } = self else { return None };
        let starts = [&0].into_iter().chain(ends);
        Some(values.iter().zip(ends.iter().zip(starts).map(|(end, start)| end - start)))
    }

    pub fn is_range(&self) -> bool {
        matches!(self, List::Range { .. })
    }

    pub fn naturals(&self) -> Option<&[u32]> {
        if let List::Naturals { all, indices } = self { Some(&all[indices.clone()]) } else { None }
    }

    pub fn len(&self) -> usize {
        match self {
            List::Items(items) => items.len(),
            List::Range { len, .. } => *len,
            List::Coded { codes, .. } => codes.len(),
            List::Naturals { indices, .. } => indices.len(),
            List::Runs { ends, .. } => ends.last().copied().unwrap_or(0),
        }
    }

    /// `index` counts from 0.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Value> {
        match self {
            List::Items(items) => items.get(index).cloned(),
            List::Range { start, len } => (index < *len).then(|| Value::Int(start + index as i64)),
            List::Coded { palette, codes } => codes.get(index).map(|&code| palette[usize::from(code)].clone()),
            List::Naturals { .. } => self.naturals()?.get(index).map(|&number| Value::Int(number.into())),
            List::Runs { values, ends } => values.get(ends.partition_point(|&end| end <= index)).cloned(),
        }
    }

    pub fn iter(&self) -> Items<'_> {
        match self {
            List::Items(items) => Items::Slice(items.iter()),
            List::Range { len: 0, .. } => Items::Slice([].iter()),
            List::Range { start, len } => Items::Integers(*start..=start + (*len - 1) as i64),
            List::Coded { palette, codes } => {
                Items::Other(Box::new(codes.iter().map(|&code| palette[usize::from(code)].clone())))
            }
            List::Naturals { all, indices } => {
                Items::Other(Box::new(all[indices.clone()].iter().map(|&number| Value::Int(number.into()))))
            }
            List::Runs { .. } => {
                let runs = self.runs().into_iter().flatten();
                Items::Other(Box::new(runs.flat_map(|(value, count)| std::iter::repeat_n(value, count)).cloned()))
            }
        }
    }

    pub fn contains(&self, value: &Value) -> bool {
        match (self, value) {
            (List::Items(items), _) => items.contains(value),
            (List::Range { start, len }, Value::Int(number)) => {
                number >= start && number.abs_diff(*start) < *len as u64
            }
            (List::Range { .. }, Value::Float(number)) => {
                let whole = Value::Int(*number as i64);
                whole == *value && self.contains(&whole)
            }
            (List::Range { .. }, _) => false,
            (List::Runs { values, .. }, _) => values.contains(value),
            (List::Coded { .. } | List::Naturals { .. }, _) => self.iter().any(|item| item == *value),
        }
    }

    /// The indices count from 0, and lie within the list.
    pub fn slice(&self, indices: std::ops::Range<usize>) -> List {
        match self {
            List::Items(items) => List::Items(Deep(items[indices].to_vec())),
            List::Range { start, .. } => List::Range { start: start + indices.start as i64, len: indices.len() },
            List::Coded { palette, codes } => List::Coded { palette: palette.clone(), codes: codes[indices].to_vec() },
            List::Naturals { all, indices: own } => {
                List::Naturals { all: all.clone(), indices: own.start + indices.start..own.start + indices.end }
            }
            List::Runs { values, ends } => {
                let clamped = |end: &usize| (*end).clamp(indices.start, indices.end);
                let counts =
                    ends.iter().zip([&0].into_iter().chain(ends)).map(|(end, start)| clamped(end) - clamped(start));
                List::of_runs(values.iter().cloned().zip(counts))
            }
        }
    }

    /// Unpacks the list, to change it.
    pub fn items_mut(&mut self) -> Result<&mut Vec<Value>> {
        if !matches!(self, List::Items(_)) {
            memory::ensure(self.len(), size_of::<Value>())?;
            let mut items = Vec::with_capacity(self.len());
            items.extend(self.iter());
            *self = List::Items(Deep(items));
        }
        match self {
            List::Items(items) => Ok(items),
            _ => unreachable!("the list was just unpacked"),
        }
    }
}
