//! Hissho: a small language for games, with exact solvers.
//!
//! The product is the `hissho` command. From Rust, load some [`Rules`], make a [`Position`], and ask it:
//!
//! ```
//! use hissho::{Outcome, Rules};
//!
//! let rules = Rules::from_text(
//!     "game take {
//!        state n = 10
//!        move take(k in {1, 3, 4}) if k <= n { n -= k }
//!      }",
//! )?;
//! let position = rules.position("take(n = 8)")?;
//! assert_eq!(position.outcome()?, Outcome::Win);
//! assert_eq!(position.moves()?[0].1.outcome()?, Outcome::Loss);
//! assert_eq!(position.query("losing(here, n = 0..9)")?, "[0,2,7,9]");
//! # Ok::<(), hissho::Error>(())
//! ```
#![warn(missing_docs)]

mod api;
mod cli;
#[cfg(fuzzing)]
pub mod fuzzing;
mod repl;
mod system;

pub use hissho_base::memory::CountingAllocator;

pub use api::{Error, Outcome, Position, Rules};
pub use cli::main;
