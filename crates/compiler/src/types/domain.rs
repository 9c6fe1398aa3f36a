//! Numbered constants: what an index or a bit stands for.

use std::sync::Arc;

use hissho_language::value::{Board, Kind, Value};

/// The members of a set, the values of a grid and the keys of a map are in sort order, distinct and [plain](is_plain).
/// The table of a choice may be any list.
#[derive(Clone)]
pub enum Domain {
    Integers { first: i64, len: usize },
    Cells(Board),
    Listed(Arc<[Value]>),
}

/// Whether all that equals this value is identical to it, so that its index can stand for it.
pub fn is_plain(value: &Value) -> bool {
    value.to_pair().is_some()
        || !value.any_within(&|it| {
            matches!(it.kind(), Kind::Float | Kind::Cells | Kind::Function | Kind::Position | Kind::Record)
        })
}

impl Domain {
    /// Keeps the order, and any repeats.
    pub fn listed(values: Vec<Value>) -> Domain {
        let board = values.last().and_then(Value::to_pair).filter(|&(rows, cols)| rows > 0 && cols > 0);
        let compact = match (values.first(), board) {
            (Some(&Value::Int(first)), _) if first.checked_add(values.len() as i64).is_some() => {
                Some(Domain::Integers { first, len: values.len() })
            }
            (_, Some((rows, cols))) if rows.checked_mul(cols) == Some(values.len() as i64) => {
                Some(Domain::Cells(Board { rows, cols }))
            }
            _ => None,
        };
        compact
            .filter(|it| it.iter().zip(&values).all(|(a, b)| a.is_identical(b)))
            .unwrap_or_else(|| Domain::Listed(values.into()))
    }

    /// If the values are plain, and at most `most` are distinct.
    pub fn sorted(values: impl IntoIterator<Item = Value>, most: usize) -> Option<Domain> {
        // Cells are the commonest, and repeat the most.
        let mut cells = foldhash::HashSet::default();
        let mut values =
            values.into_iter().filter(|value| value.to_pair().is_none_or(|cell| cells.insert(cell))).peekable();
        let mut distinct = Vec::new();
        while values.peek().is_some() {
            let sorted = distinct.len();
            distinct.extend(values.by_ref().take(most.saturating_add(1).saturating_mul(2)));
            distinct[sorted..].iter().all(is_plain).then_some(())?;

            distinct.sort();
            distinct.dedup();
            (distinct.len() <= most).then_some(())?;
        }
        Some(Domain::listed(distinct))
    }

    /// Of two sorted domains.
    pub fn union(&self, other: &Domain, most: usize) -> Option<Domain> {
        if self == other { Some(self.clone()) } else { Domain::sorted(self.iter().chain(other.iter()), most) }
    }

    /// The values of a grid that holds integers, or nothing yet, with as many more small integers as it can have.
    pub fn with_bytes(&self) -> Option<Domain> {
        self.iter().all(|value| value == Value::EMPTY || value.kind() == Kind::Integer).then_some(())?;
        let first = if self.get(0)? < Value::Int(0) { -127 } else { 0 };
        self.union(&Domain::Integers { first, len: super::MOST_COLOURS - 1 }, super::MOST_COLOURS)
    }

    /// The least board that has all of these values as cells, if it has at most `most`.
    pub fn board_around(&self, most: usize) -> Option<Board> {
        let cells = self.iter().map(|value| value.to_pair().filter(|&(row, col)| row > 0 && col > 0));
        let (rows, cols) = cells.reduce(|a, b| Some((a?.0.max(b?.0), a?.1.max(b?.1))))??;
        (rows.saturating_mul(cols) <= most as i64).then_some(Board { rows, cols })
    }

    pub fn len(&self) -> usize {
        match self {
            Domain::Integers { len, .. } => *len,
            Domain::Cells(board) => board.size(),
            Domain::Listed(values) => values.len(),
        }
    }

    pub fn get(&self, index: usize) -> Option<Value> {
        (index < self.len()).then(|| match self {
            Domain::Integers { first, .. } => Value::Int(first + index as i64),
            Domain::Cells(board) => board.cell(index).into(),
            Domain::Listed(values) => values[index].clone(),
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = Value> + Clone {
        (0..self.len()).filter_map(|index| self.get(index))
    }

    /// The index of an equal value, in a sorted domain.
    pub fn find(&self, value: &Value) -> Option<usize> {
        match self {
            Domain::Listed(values) => return values.binary_search(value).ok(),
            Domain::Cells(board) if let Some(cell) = value.to_pair() => return board.index(cell),
            _ => {}
        }
        let mut low = 0;
        let mut high = self.len();
        while low < high {
            let middle = low.midpoint(high);
            match self.get(middle)?.cmp(value) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }

    pub fn find_identical(&self, value: &Value) -> Option<usize> {
        match self {
            Domain::Cells(board) => board.find(value),
            _ => self.find(value).filter(|_| is_plain(value)),
        }
    }

    /// How many words a bit for each member takes.
    pub fn words(&self) -> usize {
        self.len().div_ceil(64)
    }

    /// How many bits an index takes.
    pub fn index_bits(&self) -> usize {
        self.len().next_power_of_two().trailing_zeros() as usize
    }

    /// A bit for each of the members that pass the test.
    pub fn mask(&self, test: impl Fn(usize) -> bool) -> Vec<u64> {
        let mut words = vec![0; self.words()];
        (0..self.len()).filter(|&index| test(index)).for_each(|index| words[index / 64] |= 1 << (index % 64));
        words
    }
}

impl PartialEq for Domain {
    fn eq(&self, other: &Domain) -> bool {
        match (self, other) {
            (Domain::Cells(a), Domain::Cells(b)) if a == b => true,
            (Domain::Listed(a), Domain::Listed(b)) if Arc::ptr_eq(a, b) => true,
            _ => self.len() == other.len() && self.iter().zip(other.iter()).all(|(a, b)| a.is_identical(&b)),
        }
    }
}
