//! Answers queries. It owns each variant's keys, code and tables, and is the interpreter's [`Host`].
//!
//! A constant may ask a query while another is running, so nothing stays borrowed during one: an owner is taken out
//! of its map, used, and put back.

mod advice;
mod allowance;
mod arrays;
mod backend;
mod conjectures;
mod databases;
mod discovery;
mod family;
mod files;
mod hints;
mod lookahead;
mod moves;
mod owner;
mod partizan;
mod periods;
mod proofs;
#[cfg(test)]
mod properties;
mod queries;
mod questions;
mod reduced;
mod report;
mod rows;
mod sorts;
mod stored_keys;
mod stored_moves;
mod sums;
mod sweep;
mod trees;
mod unknown;
mod values;
mod why;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use hissho_base::{Diagnostic, Result, Severity};
use hissho_compiler::Family;
use hissho_database::cluster::Cluster;
use hissho_language::check::tree::Program;
use hissho_language::check::{Bound, Builtin};
use hissho_language::interp::{Host, Machine, World};
use hissho_language::value::{GameId, Value};
use hissho_rules::Trust;
use hissho_solvers::{Knowledge, Tuning};

pub use advice::Grounds;
use family::Mute;
pub use sorts::trace_record;
pub use why::mover;

/// What runs a game's rules.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Backend {
    /// Machine code, or else the interpreter with a note.
    #[default]
    Auto,
    /// Machine code, or else an error.
    Native,
    Interpreter,
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub backend: Backend,
    pub seed: Option<u64>,
    pub threads: usize,
    pub tuning: Tuning,
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Where all that a script says goes. By default it goes nowhere, and a failed `assert` ends the script.
pub trait Console {
    /// A value of the top level, which may be `none`.
    fn show(&self, _value: &Value) -> Result<()> {
        Ok(())
    }

    fn print(&self, _line: &str) -> Result<()> {
        Ok(())
    }

    fn note(&self, _note: &Diagnostic) {}

    /// As [`Host::asserted`].
    fn asserted(&self, verdict: Result<()>) -> Result<()> {
        verdict
    }

    fn disk(&self) -> Option<&dyn Disk> {
        None
    }

    fn cluster(&self) -> Option<&Cluster> {
        None
    }
}

pub trait Disk {
    /// Whole or not at all.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()>;
    fn read(&self, path: &Path) -> Result<Vec<u8>>;

    /// Some of the start of the file that a write would replace, and nothing if there is none. It fails where the write
    /// would.
    fn first_bytes(&self, path: &Path) -> Result<Vec<u8>>;
}

pub struct Engine<'a> {
    world: World,
    console: &'a dyn Console,
    options: Options,
    chance: RefCell<Option<fastrand::Rng>>,
    /// By variant and trust.
    owners: RefCell<HashMap<(usize, Trust), owner::Owner>>,
    arrays: RefCell<arrays::Arrays>,
    sums: RefCell<HashMap<Trust, sums::Sums>>,
    reduction: RefCell<HashMap<Trust, Reduced>>,
    hints: hints::Ledger,
    databases: RefCell<Vec<Rc<databases::Tabulated>>>,
    allowance: allowance::Allowance,
    /// The variants that share their kernels, in an engine that works through such a family.
    family: Option<Family>,
    /// The games that have had their note about running in the interpreter.
    excused: RefCell<HashSet<GameId>>,
}

impl<'a> Engine<'a> {
    pub fn new(program: Program, console: &'a dyn Console, options: Options) -> Engine<'a> {
        Engine::in_world(World::new(program), console, options)
    }

    fn in_world(world: World, console: &'a dyn Console, options: Options) -> Engine<'a> {
        Engine {
            world,
            family: None,
            console,
            options,
            chance: RefCell::default(),
            owners: RefCell::default(),
            arrays: RefCell::default(),
            sums: RefCell::default(),
            reduction: RefCell::default(),
            hints: hints::Ledger::default(),
            databases: RefCell::default(),
            allowance: Default::default(),
            excused: RefCell::default(),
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
        for variant in self.world.variants_of(game) {
            self.owners.borrow_mut().retain(|(of, _), _| *of != variant);
            self.arrays.borrow_mut().retain(|(of, _), _| *of != variant);
        }
        self.sums.take();
        self.reduction.take();
    }

    /// Drops every table that is not in use, and says whether there was any.
    fn forget(&self) -> bool {
        self.reduction.take();
        let had_any = !self.owners.take().is_empty() | !self.arrays.take().is_empty();
        had_any | !self.sums.take().is_empty()
    }
}

impl Host for Engine<'_> {
    fn world(&self) -> &World {
        &self.world
    }

    fn query(&self, builtin: Builtin, arguments: Bound<Value>) -> Result<Value> {
        self.answer(builtin, &arguments)
    }

    fn print(&self, line: &str) -> Result<()> {
        self.console.print(line)
    }

    fn draw(&self) -> u64 {
        let announced_seed = || {
            let seed = fastrand::u32(..).into();
            self.console.note(&Diagnostic::new(Severity::Note, format!("drawing random numbers with --seed {seed}")));
            seed
        };
        self.chance
            .borrow_mut()
            .get_or_insert_with(|| fastrand::Rng::with_seed(self.options.seed.unwrap_or_else(announced_seed)))
            .u64(..)
    }

    fn asserted(&self, verdict: Result<()>) -> Result<()> {
        self.console.asserted(verdict)
    }
}

type Reduced = (reduced::Reduction, Knowledge<[u64; 1]>);
