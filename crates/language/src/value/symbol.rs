//! Symbols: names that stand for themselves.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::{PoisonError, RwLock};

use hissho_base::session::{self, Table};
use indexmap::IndexSet;

/// One word, and free to copy. It holds a short name itself, and else the name's number in its session.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Symbol(u64);

/// A short name has its first byte highest and zeros at its end, so the words sort as the names do.
const SHORT_BYTES: usize = size_of::<u64>();
/// The words from here up are numbers. No text starts with this byte.
const FIRST_NUMBER: u64 = 0xff << 56;

fn with_long_names<T>(work: impl FnOnce(&RwLock<IndexSet<String>>) -> T) -> T {
    session::with_table(Table::Symbols, RwLock::default, work)
}

impl Symbol {
    pub const EMPTY: Symbol = Symbol::short("empty");
    pub const WIN: Symbol = Symbol::short("win");
    pub const LOSS: Symbol = Symbol::short("loss");
    pub const DRAW: Symbol = Symbol::short("draw");
    pub const UNKNOWN: Symbol = Symbol::short("unknown");
    /// Reserved words, so that no declared symbol equals them.
    pub const NAMELESS_PLAYERS: [Symbol; 2] = [Symbol::short("turn"), Symbol::short("previous")];

    pub fn new(name: &str) -> Symbol {
        if name.len() <= SHORT_BYTES && !name.contains('\0') {
            return Symbol::short(name);
        }
        with_long_names(|names| {
            let (number, _) = names.write().unwrap_or_else(PoisonError::into_inner).insert_full(name.to_owned());
            Symbol(FIRST_NUMBER + number as u64)
        })
    }

    const fn short(name: &str) -> Symbol {
        let mut bytes = [0; SHORT_BYTES];
        bytes.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
        Symbol(u64::from_be_bytes(bytes))
    }

    fn is_short(self) -> bool {
        self.0 < FIRST_NUMBER
    }

    pub fn name(self) -> String {
        self.with_name(str::to_owned)
    }

    /// The work must use no other symbol.
    fn with_name<T>(self, work: impl FnOnce(&str) -> T) -> T {
        if self.is_short() {
            let bytes = self.0.to_be_bytes();
            let length = SHORT_BYTES - self.0.trailing_zeros() as usize / 8;
            return work(str::from_utf8(&bytes[..length]).expect("it was made from text"));
        }
        let number = (self.0 - FIRST_NUMBER) as usize;
        with_long_names(|names| work(&names.read().unwrap_or_else(PoisonError::into_inner)[number]))
    }

    /// The outcome that goes with a position's value.
    #[inline]
    pub fn outcome(value: i64) -> Symbol {
        match value.signum() {
            1 => Symbol::WIN,
            0 => Symbol::DRAW,
            _ => Symbol::LOSS,
        }
    }
}

/// By name.
impl Ord for Symbol {
    #[inline]
    fn cmp(&self, other: &Symbol) -> Ordering {
        if self == other || self.is_short() && other.is_short() {
            return self.0.cmp(&other.0);
        }
        self.name().cmp(&other.name())
    }
}

impl PartialOrd for Symbol {
    #[inline]
    fn partial_cmp(&self, other: &Symbol) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// By name, so that a search takes the same course whatever else the session has named.
impl Hash for Symbol {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.with_name(|name| name.hash(state));
    }
}
