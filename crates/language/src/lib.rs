//! The language, from text to its meaning. A module imports only from those before it in this list.
//!
//! 1. [`syntax`] turns text into a tree with spans.
//! 2. [`value`] has the values, their order and their printed form.
//! 3. [`check`] resolves names, and finds the mistakes that need no run.
//! 4. [`builtins`] has the operators and the pure built-in functions.
//! 5. [`interp`] is the interpreter, which defines what a program means.
//! 6. [`symbolic`] reads rules for all integers at once, [`lint`] finds likely slips, and [`trace`] watches sorts.

pub mod builtins;
pub mod check;
pub mod interp;
pub mod lint;
pub mod symbolic;
pub mod syntax;
pub mod trace;
pub mod value;
