//! Plain mathematics, on numbers alone: canonical forms, periods, the theorems of heap games, and conjectures.

pub mod forms;
pub mod guess;
pub mod heaps;
pub mod period;
pub mod sparse;
