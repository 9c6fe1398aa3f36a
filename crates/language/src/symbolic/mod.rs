//! Reads rules for all integers at once, as formulas that automata decide.
//!
//! The `evaluator` is the interpreter once more, on `values` that may depend on unknowns. Where a condition does, it takes
//! each branch in a run of its own, so every bool is known and nothing is merged. A run that meets an error, or something
//! that no automaton can do, ends in a *fault*. That harms nobody until a position that matters meets its conditions.

mod arithmetic;
mod builtins;
mod calls;
mod collections;
mod evaluator;
mod heaps;
mod iteration;
mod layout;
mod opaque;
mod paths;
mod play;
mod points;
mod reader;
mod reading;
mod recogniser;
mod statement;
mod statements;
mod values;
mod winning;

pub use heaps::{heap_rules, periodic_claim};
pub use layout::Layout;
pub use opaque::{FIRST_OPAQUE, Opaque, bias};
pub use paths::Run;
pub use points::{Parts, PointRules, TurnRules, point_rules};
pub use reader::{Image, Start};
pub use reading::{Claim, Lemmas, Reading};
pub use recogniser::Recogniser;
pub use statement::{Statement, captured, closed_text, remark_on_variables};
pub use winning::winning_arguments;
