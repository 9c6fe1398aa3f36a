//! Symbols: names that stand for themselves.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// Interned for the life of the process, so that it is one word and free to copy.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(&'static &'static str);

impl Symbol {
    pub const EMPTY: Symbol = Symbol(&"empty");
    pub const WIN: Symbol = Symbol(&"win");
    pub const LOSS: Symbol = Symbol(&"loss");
    pub const DRAW: Symbol = Symbol(&"draw");
    pub const UNKNOWN: Symbol = Symbol(&"unknown");
    /// Reserved words, so that no declared symbol equals them.
    pub const NAMELESS_PLAYERS: [Symbol; 2] = [Symbol(&"turn"), Symbol(&"previous")];

    pub fn new(name: &str) -> Symbol {
        static INTERNED: Mutex<BTreeMap<&'static str, Symbol>> = Mutex::new(BTreeMap::new());
        let mut interned = INTERNED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(symbol) = interned.get(name) {
            return *symbol;
        }
        let name: &'static str = name.to_owned().leak();
        *interned.entry(name).or_insert(Symbol(Box::leak(Box::new(name))))
    }

    pub fn name(self) -> &'static str {
        self.0
    }

    /// The outcome that goes with a position's value.
    pub fn outcome(value: i64) -> Symbol {
        match value.signum() {
            1 => Symbol::WIN,
            0 => Symbol::DRAW,
            _ => Symbol::LOSS,
        }
    }
}
