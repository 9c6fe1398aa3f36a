//! Answers a script's queries, as the interpreter's [`Host`]. It has three parts, and each uses only those before it.
//!
//! 1. The [`cache`] keeps the keys, the code and the tables of each game and choice of parameters.
//! 2. The [`planner`] chooses the method for a position.
//! 3. The [`queries`] read arguments, and make values of the answers.
//!
//! All of it must run inside one [`hissho_base::Session`].

mod budget;
pub mod cache;
mod console;
mod halts;
mod hints;
pub mod planner;
mod positions;

pub mod queries;

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use hissho_base::{Diagnostic, Result, Severity};
use hissho_language::check::tree::Program;
use hissho_language::check::{Bound, Query};
use hissho_language::interp::{Host, Machine, World};
use hissho_language::value::{GameId, Value};
use hissho_solvers::Tuning;

use budget::NodeBudget;
use cache::Cache;
pub use console::Console;
use hints::Ledger;
pub use positions::record_of;

/// What runs a game's rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Machine code, or else the interpreter with a note.
    #[default]
    Auto,
    /// Machine code, or else an error.
    Native,
    /// The interpreter alone.
    Interpreter,
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub backend: Backend,
    pub seed: Option<u64>,
    pub threads: usize,
    pub tuning: Tuning,
}

pub struct Engine {
    world: World,
    console: Arc<dyn Console>,
    options: Options,
    cache: Cache,
    hints: Ledger,
    budget: NodeBudget,
    chance: RefCell<Option<fastrand::Rng>>,
    remark: Cell<Option<(Query, Diagnostic)>>,
}

impl Engine {
    pub fn new(program: Program, console: Arc<dyn Console>, mut options: Options) -> Engine {
        if options.backend == Backend::Auto && !hissho_compiler::HAS_MACHINE_CODE {
            options.backend = Backend::Interpreter;
        }
        Engine::in_world(World::new(program), console, options)
    }

    fn in_world(world: World, console: Arc<dyn Console>, options: Options) -> Engine {
        Engine {
            world,
            console,
            options,
            cache: Cache::default(),
            hints: Ledger::default(),
            budget: NodeBudget::default(),
            chance: RefCell::default(),
            remark: Cell::default(),
        }
    }

    pub fn run(&self) -> Result<()> {
        Machine::run_script(self, &mut Vec::new(), &mut |value| self.console.show(value))
    }

    /// As [`World::grow`].
    pub fn grow<T>(&mut self, extend: impl FnOnce(&mut Program) -> T) -> T {
        self.world.grow(extend)
    }

    /// Drops the tables of a game that has lost its name.
    pub fn forget_game(&self, game: GameId) {
        self.cache.forget_variants(&self.world.variants_of(game));
    }

    fn announce_a_seed(&self) -> u64 {
        let seed = fastrand::u32(..).into();
        self.console.note(&Diagnostic::new(Severity::Note, format!("drawing random numbers with --seed {seed}")));
        seed
    }
}

impl Host for Engine {
    fn world(&self) -> &World {
        &self.world
    }

    fn query(&self, query: Query, arguments: Bound<Value>) -> Result<Value> {
        queries::answer(self, query, &arguments)
    }

    fn print(&self, line: &str) -> Result<()> {
        self.console.print(line)
    }

    fn draw(&self) -> u64 {
        let seed = || self.options.seed.unwrap_or_else(|| self.announce_a_seed());
        self.chance.borrow_mut().get_or_insert_with(|| fastrand::Rng::with_seed(seed())).u64(..)
    }

    fn stood_alone(&self, query: Query, answer: &Value) {
        self.remark_on(query, answer);
    }

    fn asserted(&self, verdict: Result<()>) -> Result<()> {
        self.console.asserted(verdict)
    }
}
