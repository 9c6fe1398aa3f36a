//! Plain mathematics, on numbers alone: the values of games, periods, the theorems of heap games, graphs, and conjectures.

pub mod components;
pub mod forms;
pub mod graphs;
pub mod guess;
pub mod heaps;
pub mod misere;
pub mod nimbers;
pub mod period;
pub mod smith;
pub mod sparse;

/// The parts that a move leaves, by their numbers.
pub type Sum = smallvec::SmallVec<[u32; 2]>;

/// Hears of each piece of work, in about so many moves of a search, and may end it.
pub type Meter<'a> = &'a dyn Fn(usize) -> hissho_base::Result<()>;
