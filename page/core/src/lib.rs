//! Hissho as the page's worker sees it: a request comes as JSON, and events go out as JSON while it is answered.
//!
//! `page/src/protocol.ts` has the types of both.
#![cfg(target_family = "wasm")]

mod board;
mod files;
mod host;
mod output;
mod page;
mod requests;
mod stepper;
