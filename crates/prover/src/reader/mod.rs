//! Runs the rules on all positions at once, and gives what they compute as circuits.
//!
//! **Where the rules fail, a term may be anything.** That keeps errors out of the circuits, and is safe because a game
//! whose play reaches an error has no value to get wrong. What the reader has no rule for, it has the interpreter do for
//! each value of the operands, and where those are too many, the rules are unreadable.

mod access;
mod boards;
mod calls;
mod cases;
mod collections;
mod control;
mod expressions;
mod merging;
mod moves;
mod operators;
mod statements;
mod term;

use hissho_base::Severity;
use hissho_language::check::tree::{Code, Game};
use hissho_language::interp::{Host, Machine};
use hissho_language::value::{Part, Value};

use crate::budget::{Attempt, Failure};
use crate::circuit::{Bit, Circuit};
pub use moves::Way;
pub use term::{SetKind, Term};

/// Steps of the interpreter for one value.
const MOST_STEPS: u64 = 200_000;

/// Why a piece of the rules gives no term.
pub enum Exit {
    /// Control never gets past it: it fails, or has jumped.
    Gone,
    Failure(Failure),
}

pub type Flow<T = Term> = Result<T, Exit>;

const UNREADABLE: Exit = Exit::Failure(Failure::Unreadable);

impl From<Failure> for Exit {
    fn from(failure: Failure) -> Exit {
        Exit::Failure(failure)
    }
}

/// `None` where control never gets past it.
pub fn unless_gone<T>(flow: Flow<T>) -> Attempt<Option<T>> {
    match flow {
        Ok(found) => Ok(Some(found)),
        Err(Exit::Gone) => Ok(None),
        Err(Exit::Failure(failure)) => Err(failure),
    }
}

/// For what no proof can do without.
pub fn needed<T>(flow: Flow<T>) -> Attempt<T> {
    unless_gone(flow)?.ok_or(Failure::Unreadable)
}

/// All that a statement can change.
#[derive(Clone)]
struct Store {
    locals: Vec<Term>,
    fields: Vec<Term>,
    gain: Term,
    again: Term,
}

pub struct Reader<'a> {
    host: &'a dyn Host,
    /// Any position of the variant with the player to move for whom the rules are read.
    part: Part,
    game: &'a Game,
    pub circuit: &'a Circuit,
    store: Store,
    control: control::Control,
    decisions: Option<moves::Decisions>,
}

impl<'a> Reader<'a> {
    pub fn new(host: &'a dyn Host, part: Part, circuit: &'a Circuit, fields: Vec<Term>) -> Reader<'a> {
        let game = host.world().game(&part.variant);
        let store = Store { locals: Vec::new(), fields, gain: Term::int(0), again: Bit::FALSE.into() };
        Reader { host, part, game, circuit, store, control: control::Control::default(), decisions: None }
    }

    /// Of a rule that changes nothing.
    pub fn run(&mut self, code: &Code) -> Flow {
        self.in_frame(vec![Term::Unreadable; code.slots], |this| this.eval(&code.body)).map(|(term, _)| term)
    }

    pub fn condition(&mut self, code: &Code) -> Flow<Bit> {
        self.run(code).and_then(|term| self.truth(&term))
    }

    /// What the interpreter makes of values that are known.
    fn interpreted(&self, work: impl FnOnce(&mut Machine) -> hissho_base::Result<Value>) -> Flow<Value> {
        let mut machine = Machine::at(self.host, self.part.clone()).with_steps(MOST_STEPS);
        let result = work(&mut machine);
        self.circuit.budget.spend(4 + 4 * (MOST_STEPS - machine.steps_left()) as usize)?;
        result.map_err(|error| if error.severity <= Severity::Mistake { Exit::Gone } else { UNREADABLE })
    }
}
