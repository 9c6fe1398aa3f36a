//! Hissho from Rust.

mod diagnostic;
#[cfg(not(target_family = "wasm"))]
mod local_files;
mod rules;
mod session;
mod value;

pub use diagnostic::{Diagnostic, Error, Kind, Place};
pub use rules::{Outcome, Position, Rules};
#[cfg(feature = "cli")]
pub(crate) use session::Timer;
pub use session::{Progress, Session, Settings};
pub use value::Value;

type Result<T> = std::result::Result<T, Error>;
