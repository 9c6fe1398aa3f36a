//! The one interface between a game and a solver, and the wrappers over it.
//!
//! A solver sees a position as an opaque key. Keys are exact: two positions never share one.

pub mod lattice;
mod misere;
mod sums;
mod symmetry;

use std::hash::Hash;

use crate::base::Diagnostic;
pub use misere::Misere;
pub use sums::{PartId, PartOption, Parts, SumKeys, WholeSum};
pub use symmetry::{Orbits, Symmetric};

/// A few machine words.
pub trait Key: Copy + Ord + Hash + AsRef<[u64]> + AsMut<[u64]> + 'static {
    const ZERO: Self;
}

impl<const WORDS: usize> Key for [u64; WORDS] {
    const ZERO: Self = [0; WORDS];
}

/// One move, or one part of a move that splits. Compiled code writes these, so the layout is fixed.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge<K> {
    pub to: K,
    pub gain: i64,
    /// The child's value for its player to move if a terminal rule ends it, else [`GOES_ON`].
    pub ending: i64,
    pub flags: u64,
}

pub const GOES_ON: i64 = i64::MIN;

/// The same player moves next.
pub const AGAIN: u64 = 1;
/// One part of a `split`. Every such move ends with an edge that has [`LAST_PART`] too.
pub const PART: u64 = 2;
pub const LAST_PART: u64 = 4;
/// A `split` into no parts: the key means nothing, and the ending is a loss.
pub const NO_PART: u64 = 8;

impl<K> Edge<K> {
    #[inline]
    pub fn ending(&self) -> Option<i64> {
        (self.ending != GOES_ON).then_some(self.ending)
    }

    #[inline]
    pub fn is_again(&self) -> bool {
        self.flags & AGAIN != 0
    }

    /// Whether the next edge belongs to another move.
    #[inline]
    pub fn ends_move(&self) -> bool {
        self.flags & (PART | LAST_PART) != PART
    }

    /// What the move is worth to its player, if the child is worth `value` to the child's.
    #[inline]
    pub fn worth(&self, value: i64) -> i64 {
        if self.is_again() { self.gain + value } else { self.gain - value }
    }

    /// The child's values between which the move's worth lies between `alpha` and `beta`.
    #[inline]
    pub fn window(&self, alpha: i64, beta: i64) -> (i64, i64) {
        if self.is_again() { (alpha - self.gain, beta - self.gain) } else { (self.gain - beta, self.gain - alpha) }
    }
}

/// Why a solver stopped without an answer.
pub enum Halt<K> {
    /// A mistake in the rules, or a limit.
    Error(Diagnostic),
    /// A position does not fit the keys. Their owner starts again with larger ones.
    Outgrown,
    /// The expansions that the owner allowed are used up.
    Spent,
    /// Each position leads to the next, and the last to the first.
    Cycle(Vec<K>),
    /// An ending that the player to move does not lose, where Grundy values need that.
    NotLost(K),
    /// This symmetry turns the first position into the second, which plays differently.
    FalseSymmetry(usize, K, K),
}

impl<K> Halt<K> {
    pub fn map<P>(self, convert: impl Fn(K) -> P) -> Halt<P> {
        match self {
            Halt::Error(error) => Halt::Error(error),
            Halt::Outgrown => Halt::Outgrown,
            Halt::Spent => Halt::Spent,
            Halt::Cycle(keys) => Halt::Cycle(keys.into_iter().map(convert).collect()),
            Halt::NotLost(key) => Halt::NotLost(convert(key)),
            Halt::FalseSymmetry(symmetry, key, image) => Halt::FalseSymmetry(symmetry, convert(key), convert(image)),
        }
    }
}

/// Boxed, so that the results of the hottest calls come back in registers.
pub type Step<T, K> = Result<T, Box<Halt<K>>>;

impl<K> From<Diagnostic> for Box<Halt<K>> {
    #[cold]
    fn from(error: Diagnostic) -> Box<Halt<K>> {
        Box::new(Halt::Error(error))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Nature {
    pub is_puzzle: bool,
    pub is_scoring: bool,
    pub has_estimate: bool,
    pub symmetries: usize,
}

/// Nodes, and the leaves that are lost, drawn and won.
#[derive(Clone, Default)]
pub struct Census<N> {
    pub nodes: N,
    pub leaves: [N; 3],
}

/// What decides how a position's leaves count, both for the root's player: 1 or -1 for whose move it is, and the score.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Standing {
    pub side: i64,
    pub lead: i64,
}

pub trait Rules<K: Key> {
    fn nature(&self) -> Nature;

    /// The value for the player to move, if a terminal rule ends the game.
    fn ending(&mut self, key: K) -> Step<Option<i64>, K>;

    /// Appends the moves of a position that no terminal rule ends. If there are none, gives its value.
    fn expand(&mut self, key: K, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K>;

    /// As [`Rules::expand`], for any position.
    fn ending_or_moves(&mut self, key: K, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        self.ending(key)?.map_or_else(|| self.expand(key, edges), |value| Ok(Some(value)))
    }

    fn estimate(&mut self, _key: K) -> Step<i64, K> {
        Ok(0)
    }

    /// A short cut, for rules that have one: the tree below a position, if it takes about `most` expansions or fewer.
    fn count_below(&mut self, _key: K, _standing: Standing, _most: u64) -> Step<Option<Census<u64>>, K> {
        Ok(None)
    }

    /// What one of the declared symmetries makes of a position.
    fn image(&mut self, key: K, _symmetry: usize) -> Step<K, K> {
        Ok(key)
    }

    /// A position that plays like this one, and stands for all that do.
    fn representative(&mut self, key: K) -> Step<K, K> {
        Ok(key)
    }
}
