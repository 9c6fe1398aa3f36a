//! What the property tests share: generated games, plain minimax, seeds and shrinking.
//!
//! `HISSHO_SEEDS=FIRST..END` runs other seeds than the usual ones. A failure prints its seed, and the smallest text that
//! fails in the same place.

pub mod generator;
pub mod grammar;
pub mod hinted;
pub mod minimax;
mod seeds;
mod shrink;

use std::cell::RefCell;

use hissho_base::{Result, Sources, mistake};
use hissho_language::check::tree::{Binary, Program};
use hissho_language::check::{self, Bound, Builtin, Input, Power, Query, Request};
use hissho_language::interp::{Host, Machine, World};
use hissho_language::value::{Position, State, Value};

pub use seeds::for_each_seed;
pub use shrink::shrinking;

pub fn program_of(text: &str) -> Program {
    let script = Input { name: "generated".to_owned(), path: None, text: text.to_owned() };
    let request = Request { script, loads: Vec::new(), library: check::Library::Unseen };
    let sources = Sources::default();
    check::check(request, &sources, check::no_files()).unwrap_or_else(|error| {
        panic!("{}, at {:?} in\n{text}", error.message, error.span.map(|span| sources.text(span)))
    })
}

/// A host without solvers. It draws with the length of its text as `--seed`.
pub struct Interpreter {
    world: World,
    chance: RefCell<fastrand::Rng>,
}

impl Interpreter {
    pub fn new(text: &str) -> Interpreter {
        Interpreter { world: World::new(program_of(text)), chance: fastrand::Rng::with_seed(text.len() as u64).into() }
    }
}

impl Host for Interpreter {
    fn world(&self) -> &World {
        &self.world
    }

    fn query(&self, query: Query, _: Bound<Value>) -> Result<Value> {
        Err(mistake!("there is no solver for {query:?}"))
    }

    fn print(&self, _: &str) -> Result<()> {
        Ok(())
    }

    fn draw(&self) -> u64 {
        self.chance.borrow_mut().u64(..)
    }

    fn asserted(&self, verdict: Result<()>) -> Result<()> {
        verdict
    }
}

/// The values of the script's expressions, or its error.
pub fn values_of_script(host: &dyn Host) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    Machine::run_script(host, &mut Vec::new(), &mut |value| {
        values.push(value.clone());
        Ok(())
    })?;
    Ok(values)
}

/// The starting position of the first game.
pub fn start(host: &dyn Host) -> Position {
    let start = Machine::new(host, Power::Print).start(0).expect("generated games can start");
    start.as_position().expect("a game's name is a position").clone()
}

/// That position, its misère form and a sum of it, as far as the game has them.
pub fn roots(host: &dyn Host) -> Vec<Position> {
    let single = Value::from(start(host));
    let mut sum = Value::from(start(host));
    let sum = Machine::new(host, Power::Print).operate(&mut sum, Binary::Add, &single).map(|()| sum);
    let misere = |position: &Value| {
        let arguments = Builtin::Misere.signature().bind([(None, position.clone())])?;
        Machine::new(host, Power::Print).builtin(Builtin::Misere, arguments)
    };
    let all = [Ok(single.clone()), misere(&single), sum.clone(), sum.and_then(|sum| misere(&sum))];
    all.iter().flatten().flat_map(Value::as_position).cloned().collect()
}

/// Some generated moves double a field, which must not be followed far.
pub fn is_small(state: &State) -> bool {
    state.fields.iter().all(|field| field.to_string().len() < 1_500)
}
