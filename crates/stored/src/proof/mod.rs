//! Proofs: what they claim, their files, and the verifier.
//!
//! To trust `hissho verify`, read `claims` and `verifier`. They rest on the parser, the checker, the interpreter, and
//! `stored::put_position`. For a theorem, read `theorem` and `period`, which also rest on the symbolic reading of rules and
//! on `hissho-automata`. No prover, solver, compiler or hint takes part. `excerpt` serves only the making of a proof.

mod claims;
mod excerpt;
mod file;
mod period;
mod replay;
mod theorem;
mod verifier;

pub use claims::{Claim, Step, encoded};
pub use excerpt::excerpt;
pub use file::{Header, Proof, Rules};
pub use theorem::Evidence;
pub use verifier::{Verdict, verify};
