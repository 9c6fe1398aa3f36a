//! What every other crate shares: sessions, source texts, diagnostics and limits.

pub mod activity;
mod allocator;
pub mod diagnostic;
#[cfg(target_family = "wasm")]
pub mod embedder;
pub mod files;
pub mod limits;
pub mod memory;
pub mod session;
pub mod source;
#[cfg_attr(target_family = "wasm", path = "stack_wasm.rs")]
mod stack;
pub mod text;
pub mod threads;
pub mod watch;

pub use allocator::CountingAllocator;
pub use diagnostic::{Cause, Diagnostic, Locate, Result, Severity, plural};
pub use files::Files;
pub use session::Session;
pub use source::{FileId, Source, Sources, Span};
