//! What every phase shares: source texts, diagnostics, limits, and the watch on memory and time.

pub mod diagnostic;
pub mod limits;
pub mod memory;
pub mod source;
mod stack;
pub mod text;
pub mod watch;

pub use diagnostic::{Diagnostic, Locate, Result, Severity, plural};
pub use source::{FileId, Source, Sources, Span};
