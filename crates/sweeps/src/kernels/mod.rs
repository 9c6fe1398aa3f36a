//! Ways to fill a frame that do not try every move. Each takes a plan, and gives up where that does not suit it.

pub mod bits;
pub mod breaks;
pub mod grundy;
pub mod intervals;
pub mod outcomes;
mod sieve;
mod value_sets;
mod windows;
