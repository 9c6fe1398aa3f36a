//! Hissho: a small language for games, with exact solvers.
//!
//! The product is the `hissho` command. `docs/architecture.md` is the map of these modules.

mod base;
mod builtins;
mod check;
mod cli;
mod compile;
mod engine;
mod interp;
mod render;
mod rules;
mod solve;
mod syntax;
mod value;

pub use base::memory::CountingAllocator;
pub use cli::main;
