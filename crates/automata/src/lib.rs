//! Decides statements about all natural numbers, by automata that read their digits (Büchi, 1960; Bruyère, 1985).
//!
//! A [`Formula`] has sums, order, and some functions of digits. A [`Compiler`] makes the [`Automaton`] that accepts just the
//! tuples of which it is true. [`games`] says what makes such an automaton the solution of a game. Nothing here searches
//! or guesses, since `hissho verify` rests on all of it but `least.rs` and `cases.rs`.

mod automaton;
mod cases;
mod compiler;
mod formula;
pub mod games;
mod least;
mod linear;
mod minimal;
mod numeration;
mod primitives;
#[cfg(test)]
mod properties;

pub use automaton::{Automaton, Budget, Table, is_outgrown};
pub use compiler::Compiler;
pub use formula::Formula;
pub use linear::{Linear, Term};
pub use numeration::{Numeration, Order, System};
pub use primitives::Function;

/// A variable for a natural number, and the row of digits on which an automaton reads it.
pub type Track = u32;
