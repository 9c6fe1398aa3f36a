//! Lists. Ranges take no room, and the long results of sweeps take a byte an item.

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
}

impl List {
    pub fn range(first: i64, last: i64) -> Result<List> {
        let len = isize::try_from((i128::from(last) - i128::from(first) + 1).max(0)).map_err(|_| {
            Diagnostic::limit(format!("this range is longer than the limit of 2 ** {} items", isize::BITS - 1))
        })?;
        Ok(List::Range { start: first, len: len as usize })
    }

    pub fn len(&self) -> usize {
        match self {
            List::Items(items) => items.len(),
            List::Range { len, .. } => *len,
            List::Coded { codes, .. } => codes.len(),
        }
    }

    /// `index` counts from 0.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Value> {
        match self {
            List::Items(items) => items.get(index).cloned(),
            List::Range { start, len } => (index < *len).then(|| Value::Int(start + index as i64)),
            List::Coded { palette, codes } => codes.get(index).map(|&code| palette[usize::from(code)].clone()),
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
            (List::Coded { .. }, _) => self.iter().any(|item| item == *value),
        }
    }

    /// The indices count from 0, and lie within the list.
    pub fn slice(&self, indices: std::ops::Range<usize>) -> List {
        match self {
            List::Items(items) => List::Items(Deep(items[indices].to_vec())),
            List::Range { start, .. } => List::Range { start: start + indices.start as i64, len: indices.len() },
            List::Coded { palette, codes } => List::Coded { palette: palette.clone(), codes: codes[indices].to_vec() },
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
