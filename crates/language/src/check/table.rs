//! What is known of each built-in besides its meaning. The rows themselves are in `entries`.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use hissho_base::{Diagnostic, mistake};

use super::Signature;
pub use super::entries::{Builtin, Group, Primitive, Pure, Query, TABLE};
use crate::value::{Callable, Deep, Function, Position, Symbol, Value};

/// A heading of the manual, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Numbers,
    Collections,
    Text,
    Chance,
    Boards,
    Graphs,
    Queries,
    Sorts,
    Discovery,
    Forms,
    Misere,
    Files,
}

pub struct Entry {
    pub builtin: Builtin,
    pub group: Group,
    pub(super) declared_power: Option<Power>,
    pub section: Section,
    pub signature: &'static str,
    pub help: &'static str,
    /// An expression, and what it prints.
    pub example: (&'static str, &'static str),
}

/// The rows, as the manual lists them.
pub fn sections() -> BTreeMap<Section, Vec<&'static Entry>> {
    let mut sections = BTreeMap::<_, Vec<_>>::new();
    for entry in TABLE {
        sections.entry(entry.section).or_default().push(entry);
    }
    sections
}

/// The built-in names that are not functions.
pub const CONSTANTS: [&str; 14] = [
    "up",
    "down",
    "left",
    "right",
    "sides",
    "diagonals",
    "around",
    "empty",
    "win",
    "loss",
    "draw",
    "unknown",
    "inf",
    "zero",
];

pub fn constant(name: &str) -> Option<Value> {
    let directions = |keep: fn(i64, i64) -> bool| {
        Value::list((-1..=1).flat_map(|row| (-1..=1).map(move |col| (row, col))).filter(|&(row, col)| keep(row, col)))
    };
    Some(match name {
        "up" => (-1, 0).into(),
        "down" => (1, 0).into(),
        "left" => (0, -1).into(),
        "right" => (0, 1).into(),
        "sides" => directions(|row, col| (row == 0) != (col == 0)),
        "diagonals" => directions(|row, col| row != 0 && col != 0),
        "around" => directions(|row, col| row != 0 || col != 0),
        "empty" | "win" | "loss" | "draw" | "unknown" => Symbol::new(name).into(),
        "inf" => Value::Float(f64::INFINITY),
        "zero" => Position::sum([], false).into(),
        _ => return None,
    })
}

/// A built-in function as a value.
pub fn function(builtin: Builtin) -> Value {
    let callable = Callable::Builtin(builtin as usize);
    let label = builtin.entry().name().into();
    Function { callable, label, captures: Deep::default(), context: None }.into()
}

impl Entry {
    /// Adds the help to an error in calling this built-in.
    pub fn explain(&self, error: Diagnostic) -> Diagnostic {
        let (example, printed) = self.example;
        error
            .note(format!("{}: {}", self.signature, self.help))
            .note(format!("for example, `{example}` gives {printed}"))
    }

    pub fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or(self.signature)
    }
}

impl Builtin {
    pub fn named(name: &str) -> Option<Builtin> {
        TABLE.iter().find(|entry| entry.name() == name).map(|entry| entry.builtin)
    }

    pub fn entry(self) -> &'static Entry {
        &TABLE[self as usize]
    }

    pub fn signature(self) -> &'static Signature {
        static SIGNATURES: [OnceLock<Signature>; TABLE.len()] = [const { OnceLock::new() }; TABLE.len()];
        SIGNATURES[self as usize].get_or_init(|| Signature::parse(self.entry().signature))
    }

    /// What it does beyond giving a value.
    pub fn power(self) -> Option<Power> {
        let entry = self.entry();
        match entry.group {
            Group::Pure(_) | Group::Primitive(_) => entry.declared_power,
            Group::Query(_) => entry.declared_power.max(Some(Power::Query)),
        }
    }
}

/// What code may do besides computing. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Power {
    /// Rules.
    Pure,
    /// Constants and initial values.
    Query,
    /// Defaults of a game's parameters.
    Draw,
    /// Scripts.
    Print,
}

impl Power {
    /// The error for calling `builtin`, which needs this power, without having it.
    pub fn refusal(self, builtin: Builtin) -> Diagnostic {
        let (deed, hint) = match self {
            Power::Print if builtin != Builtin::Print => {
                ("use files", "do that in the script, and pass the data as a parameter")
            }
            Power::Print => ("print", "to watch a game, print `moves(p)` or `tree(p)` from the script"),
            Power::Draw => ("draw random numbers", crate::syntax::habits::CHANCE),
            Power::Query | Power::Pure => ("ask a query", "a constant may: `let name = ...`"),
        };
        mistake!("a game's rules cannot {deed}, so they cannot call `{}`", builtin.entry().name()).hint(hint)
    }
}
