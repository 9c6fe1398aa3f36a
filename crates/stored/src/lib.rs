//! What proofs and databases share. `docs/formats.md` describes every byte, and users' files depend on it: a change
//! here is a new version of both formats.

mod bytes;
mod decoding;
mod encoding;
mod envelope;
mod fingerprint;
pub mod proof;

pub use bytes::{Bytes, Hex, put_bytes, put_number, put_signed};
pub use encoding::{put_position, put_state, put_value};
pub use envelope::{Format, damaged};
pub use fingerprint::fingerprint;
