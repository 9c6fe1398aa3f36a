//! The meaning of the language: a walk over the checked tree, written to be plainly right.
//!
//! A [`Machine`] is one thread of evaluation, and cheap to make. What outlives it is in the [`World`].
//! Queries, output and chance are the [`Host`]'s.

mod assertions;
mod builtins;
mod calls;
mod expressions;
pub mod fields;
mod lemmas;
mod places;
mod play;
mod positions;
mod sandbox;
pub mod shortcuts;
mod statements;
mod sums;
mod watcher;
mod world;

use std::collections::BTreeSet;

use hissho_base::{Diagnostic, Result, Span, limits, watch};

use crate::check::tree::{Code, Expr, Game, Program, Statement, StatementKind};
use crate::check::{Bound, Group, Power, Query};
use crate::value::{Part, State, Value};
pub use lemmas::Claim;
pub use play::{Played, Successor, move_text, players};
pub use positions::member;
pub use sandbox::Sandbox;
pub use sums::{Move, not_lost};
pub use watcher::{Deed, Rounds, Watcher, lost_item, mark_in};
pub use world::{Heritage, World};

pub trait Host {
    fn world(&self) -> &World;
    fn query(&self, query: Query, arguments: Bound<Value>) -> Result<Value>;
    fn print(&self, line: &str) -> Result<()>;
    /// A word of random bits.
    fn draw(&self) -> u64;
    /// Hears how a script's `assert` went, and says whether to go on.
    fn asserted(&self, verdict: Result<()>) -> Result<()>;
    /// Hears that a query was a whole statement of the script, once its answer has been shown.
    fn stood_alone(&self, _query: Query, _answer: &Value) {}
}

/// Why evaluation left an expression early.
enum Exit {
    Error(Diagnostic),
    Break,
    Continue,
    /// The value is in `Machine::returned`.
    Return,
    /// A `require` failed.
    Illegal,
}

type Flow<T = Value> = Result<T, Exit>;

impl From<Diagnostic> for Exit {
    fn from(error: Diagnostic) -> Exit {
        Exit::Error(error)
    }
}

impl Exit {
    #[inline]
    fn at(self, span: Span) -> Exit {
        match self {
            Exit::Error(error) => Exit::Error(error.at(span)),
            other => other,
        }
    }

    /// For the boundaries that the checker lets no jump cross.
    fn into_error(self) -> Diagnostic {
        match self {
            Exit::Error(error) => error,
            _ => unreachable!("jumps stay within their loop, function or move"),
        }
    }
}

/// What a move's block has done besides changing fields.
#[derive(Default)]
struct Deeds {
    gain: i64,
    again: bool,
    parts: Option<Vec<State>>,
}

pub struct Machine<'a> {
    host: &'a dyn Host,
    world: &'a World,
    power: Power,
    steps_left: u64,
    /// The frames of all calls. The current one starts at `base`.
    stack: Vec<Value>,
    base: usize,
    /// The position whose rules are running.
    part: Option<Part>,
    deeds: Deeds,
    returned: Value,
    /// The slots of the script, which must keep their values through a call that fails.
    kept: usize,
    watcher: Option<&'a mut dyn Watcher>,
    /// The watcher hears of a loop only after so many rounds.
    unwatched_rounds: usize,
    /// Where the built-in that is running was called.
    call_span: Option<Span>,
    /// While the arguments of `theorem` are evaluated.
    allows_open_ranges: bool,
    /// Of a range of arguments, moves take only these.
    only_arguments: Option<&'a BTreeSet<Value>>,
}

impl<'a> Machine<'a> {
    /// Only a script, which has every power, may take any number of steps.
    pub fn new(host: &'a dyn Host, power: Power) -> Machine<'a> {
        Machine {
            host,
            world: host.world(),
            power,
            steps_left: if power == Power::Print { u64::MAX } else { limits::STEPS_AT_A_POSITION },
            stack: Vec::new(),
            base: 0,
            part: None,
            deeds: Deeds::default(),
            returned: Value::None,
            kept: 0,
            watcher: None,
            unwatched_rounds: 0,
            call_span: None,
            allows_open_ranges: false,
            only_arguments: None,
        }
    }

    /// A machine for the rules of `part`.
    pub fn at(host: &'a dyn Host, part: Part) -> Machine<'a> {
        Machine { part: Some(part), ..Machine::new(host, Power::Pure) }
    }

    pub fn with_only_arguments(self, arguments: &'a BTreeSet<Value>) -> Machine<'a> {
        Machine { only_arguments: Some(arguments), ..self }
    }

    pub fn with_steps(self, steps_left: u64) -> Machine<'a> {
        Machine { steps_left, ..self }
    }

    pub fn into_state(mut self) -> State {
        std::mem::take(self.state_mut())
    }

    pub fn steps_left(&self) -> u64 {
        self.steps_left
    }

    /// Runs the program's script, and hands the value of each of its expressions to `show`. `slots` holds the values
    /// that its first slots start with, and gets those that all have at the end, also after an error.
    pub fn run_script(
        host: &dyn Host,
        slots: &mut Vec<Value>,
        show: &mut dyn FnMut(&Value) -> Result<()>,
    ) -> Result<()> {
        let script = &host.world().program.script;
        let mut machine =
            Machine { stack: std::mem::take(slots), kept: script.slots, ..Machine::new(host, Power::Print) };
        machine.stack.resize(script.slots, Value::None);
        let ran = script.statements.iter().try_for_each(|statement @ Statement { kind, span }| {
            let value = machine.statement(statement).map_err(Exit::into_error)?;
            let StatementKind::Expr(expr) = kind else { return Ok(()) };
            show(&value).map_err(|error| error.at(*span))?;
            if let Some(Group::Query(query)) = expr.called_builtin().map(|builtin| builtin.entry().group) {
                host.stood_alone(query, &value);
            }
            Ok(())
        });
        *slots = machine.stack;
        ran
    }

    /// The same for a script that shows nothing. Gives its last value.
    pub fn last_value(host: &dyn Host, slots: &mut Vec<Value>) -> Result<Value> {
        let mut last = Value::None;
        Machine::run_script(host, slots, &mut |value| {
            last = value.clone();
            Ok(())
        })?;
        Ok(last)
    }

    fn program(&self) -> &'a Program {
        &self.world.program
    }

    fn part(&self) -> &Part {
        self.part.as_ref().expect("the checker lets only a game's own code name its members")
    }

    fn state_mut(&mut self) -> &mut State {
        &mut self.part.as_mut().expect("the checker lets only a game's own code assign to fields").state
    }

    fn game(&self) -> &'a Game {
        self.world.game(&self.part().variant)
    }

    /// One round of a loop, or one call.
    #[inline]
    fn step(&mut self) -> Result<()> {
        #[cold]
        fn too_many() -> Diagnostic {
            let limit = limits::STEPS_AT_A_POSITION;
            Diagnostic::limit(format!("the rules took more than the limit of {limit} steps at one position"))
                .hint("does this loop ever end?")
        }
        self.steps_left = self.steps_left.checked_sub(1).ok_or_else(too_many)?;
        watch::check()
    }

    /// Runs `work` in a new frame, whose first slots are the values on the stack from `base` up.
    #[inline]
    fn in_frame<T>(&mut self, base: usize, slots: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        self.stack.resize_with(base + slots, || Value::None);
        let outer = std::mem::replace(&mut self.base, base);
        let result = work(self);
        // Most slots own nothing, and asking that is far quicker than dropping them.
        for slot in self.stack.iter_mut().skip(base).filter(|slot| slot.owns_memory()) {
            *slot = Value::None;
        }
        self.stack.drain(base..).for_each(std::mem::forget);
        self.base = outer;
        result
    }

    /// The value of an expression that reads no local.
    pub fn evaluate(&mut self, expr: &Expr) -> Result<Value> {
        self.eval(expr).map_err(Exit::into_error)
    }

    /// The value of an expression that changes nothing and jumps nowhere, in a frame that holds these values.
    pub fn evaluate_in(&mut self, expr: &Expr, frame: Vec<Value>) -> Result<Value> {
        let base = self.stack.len();
        let slots = frame.len();
        self.stack.extend(frame);
        self.in_frame(base, slots, |this| this.evaluate(expr))
    }

    fn run(&mut self, code: &Code) -> Result<Value> {
        match self.in_frame(self.stack.len(), code.slots, |this| this.eval(&code.body)) {
            Err(Exit::Return) => Ok(Value::None),
            result => result.map_err(Exit::into_error),
        }
    }
}
