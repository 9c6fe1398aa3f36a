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
//!
//! A [`Session`] sets limits, and lets another thread watch the work or cancel it:
//!
//! ```
//! use std::time::Duration;
//!
//! use hissho::{Kind, Rules, Session, Settings, Value};
//!
//! let session = Session::new(Settings { time: Some(Duration::from_secs(2)), files: None, ..Settings::default() });
//! let rules = Rules::new(&session);
//! session.cancel();
//! assert_eq!(rules.evaluate("outcome(connect_four)").unwrap_err().kind(), Kind::Cancelled);
//! assert_eq!(rules.evaluate("2 ** 10")?, Value::Integer(1024));
//! # Ok::<(), hissho::Error>(())
//! ```
//!
//! The features `cli`, `machine-code`, `threads`, `pictures` and `databases` are all on by default. Without them the crate compiles
//! for `wasm32-unknown-unknown`.
#![warn(missing_docs)]

mod api;
#[cfg(feature = "cli")]
mod cli;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(feature = "cli")]
mod lsp;
#[cfg(feature = "cli")]
mod repl;
#[cfg(feature = "cli")]
mod system;

pub use hissho_base::{CountingAllocator, Files};
pub use hissho_engine::Backend;

pub use api::{Diagnostic, Error, Kind, Outcome, Place, Position, Progress, Rules, Session, Settings, Value};
#[cfg(feature = "cli")]
pub use cli::{main, main_as};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use system::watchdog::half_of_memory;
