//! Constants at an index: as arithmetic where they allow it, and otherwise as a table in memory.

use super::{Definition, Interval, Unit, Word};

#[derive(PartialEq, Eq, Hash)]
pub enum Table {
    Bytes(Box<[u8]>),
    Words(Box<[i64]>),
}

impl Table {
    pub fn len(&self) -> usize {
        match self {
            Table::Bytes(entries) => entries.len(),
            Table::Words(entries) => entries.len(),
        }
    }

    pub fn get(&self, index: i64) -> Option<i64> {
        match self {
            Table::Bytes(entries) => entries.get(index as usize).map(|&entry| entry.into()),
            Table::Words(entries) => entries.get(index as usize).copied(),
        }
    }

    pub fn range(&self) -> Interval {
        Interval::around((0..).map_while(|index| self.get(index))).unwrap_or(Interval::FULL)
    }
}

impl Unit {
    /// `column[index]`, for an index within it. Where there is no entry, any word may come out, and the caller must not
    /// use it.
    pub fn table(&mut self, index: Word, column: &[Option<i64>]) -> Word {
        let known = || column.iter().zip(0i64..).filter_map(|(entry, at)| Some((at, (*entry)?)));
        let range = Interval::around(known().map(|entry| entry.1)).unwrap_or(Interval::point(0));
        if let Some(at) = index.known() {
            return column.get(at as usize).copied().flatten().unwrap_or(range.low).into();
        }
        let first = known().next().unwrap_or((0, 0));
        let slope = known().nth(1).map_or(0, |second| second.1.wrapping_sub(first.1) / (second.0 - first.0));
        let intercept = first.1.wrapping_sub(slope.wrapping_mul(first.0));
        let only = |value: i64| {
            let mut places = known().filter(|entry| entry.1 == value).map(|entry| entry.0);
            places.next().filter(|_| range == Interval::BOOL && places.next().is_none())
        };
        let bits = i64::from(range.bits().next_power_of_two());
        let biased = || column.iter().map(|entry| entry.unwrap_or(range.low).wrapping_sub(range.low));

        let (word, bias) = if known().all(|(at, entry)| slope.wrapping_mul(at).wrapping_add(intercept) == entry) {
            (self.multiply(index, slope), intercept)
        } else if let Some(at) = only(1) {
            (self.equal(index, at), 0)
        } else if let Some(at) = only(0) {
            (self.not_equal(index, at), 0)
        } else if bits * column.len() as i64 <= 64 {
            let packed = biased().rev().fold(0, |all, entry| all << bits | entry);
            let place = self.multiply(index, bits);
            let shifted = self.shift_right(packed, place);
            (self.and(shifted, (1 << bits) - 1), range.low)
        } else if bits <= 8 {
            (self.entry(Table::Bytes(biased().map(|entry| entry as u8).collect()), index), range.low)
        } else {
            (self.entry(Table::Words(column.iter().map(|entry| entry.unwrap_or(range.low)).collect()), index), 0)
        };
        let word = self.add(word, bias);
        self.assume(word, range)
    }

    fn entry(&mut self, table: Table, index: Word) -> Word {
        let range = table.range();
        let (number, _) = self.tables.insert_full(table.into());
        self.define(Definition::Entry(number, index), range)
    }
}
