//! Hissho from Rust: load rules, make a position, ask a query.

use std::cell::RefCell;
use std::fmt;
use std::path::Path;
use std::rc::Rc;

use hissho_base::{self as base, Diagnostic, Sources};
use hissho_engine::{Console, Disk, Engine, Options, cores};
use hissho_language::check::tree::Program;
use hissho_language::check::{Input, Session, Variable};
use hissho_language::interp::Machine;
use hissho_language::value::{self, Symbol, Value};
use hissho_presentation::render;

use crate::system::files;

/// Games and functions, and all that has been learned about them. The library's games are always at hand.
///
/// Searches use every core. Nothing is printed, and there is no limit on time or memory.
#[derive(Clone)]
pub struct Rules(Rc<RefCell<Workspace>>);

/// A position of a game, or a sum of several. It prints as an expression that makes it.
#[derive(Clone)]
pub struct Position {
    rules: Rules,
    position: value::Position,
}

/// The result of best play, for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The player can force a win, or a score above 0.
    Win,
    /// The other player can.
    Loss,
    /// Neither can.
    Draw,
    /// It depends on an ending that the rules call `unknown`.
    Unknown,
}

/// A mistake in the rules or in a question, a failed `assert`, or a limit. It prints as the command would print it.
#[derive(Clone, Debug)]
pub struct Error(String);

type Result<T> = std::result::Result<T, Error>;

struct Workspace {
    engine: Engine<'static>,
    session: Session<'static>,
    sources: Sources,
}

struct Quiet;

impl Console for Quiet {
    fn disk(&self) -> Option<&dyn Disk> {
        Some(&files::LocalDisk)
    }
}

impl Rules {
    /// Only the library's games.
    pub fn library() -> Rules {
        let (sources, threads) = (Sources::default(), cores());
        let engine = Engine::new(Program::default(), &Quiet, Options { threads, ..Options::default() });
        Rules(Rc::new(Workspace { engine, session: Session::new(&sources, &files::read), sources }.into()))
    }

    /// Runs a script, and keeps its games, functions and constants.
    pub fn from_text(text: &str) -> Result<Rules> {
        let rules = Rules::library();
        rules.run(Ok(typed(text)), None).map(|_| rules)
    }

    /// The same for a `.game` file.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Rules> {
        let rules = Rules::library();
        rules.run(files::read(path.as_ref()), None).map(|_| rules)
    }

    /// The position that an expression gives, such as `nim(heaps = [1, 2])`.
    pub fn position(&self, expression: &str) -> Result<Position> {
        let value = self.run(Ok(typed(expression)), None)?;
        Ok(Position { position: self.ask(|_| value.as_position().cloned())?, rules: self.clone() })
    }

    /// The last value of the input, which sees `here`.
    fn run(&self, input: base::Result<Input>, here: Option<&value::Position>) -> Result<Value> {
        let Workspace { engine, session, sources } = &mut *self.0.borrow_mut();
        let given = here.map(|_| Variable { name: "here".to_owned(), is_constant: true });
        let ran = input.and_then(|input| {
            let entry = engine.grow(|program| session.check(&input, given.as_slice(), program))?;
            let last = Machine::last_value(engine, &mut Vec::from_iter(here.cloned().map(Value::from)))?;
            session.commit(entry);
            Ok(last)
        });
        ran.map_err(|error| Error::new(&error, sources))
    }

    fn ask<T>(&self, question: impl FnOnce(&Engine) -> base::Result<T>) -> Result<T> {
        let workspace = self.0.borrow();
        base::memory::with_ample_stack(|| question(&workspace.engine)).map_err(|it| Error::new(&it, &workspace.sources))
    }
}

fn typed(text: &str) -> Input {
    Input { name: "<text>".to_owned(), path: None, text: text.to_owned() }
}

impl Position {
    /// Who wins.
    pub fn outcome(&self) -> Result<Outcome> {
        Ok(match self.rules.ask(|engine| engine.outcome(&self.position))? {
            symbol if symbol == Symbol::WIN => Outcome::Win,
            symbol if symbol == Symbol::LOSS => Outcome::Loss,
            symbol if symbol == Symbol::DRAW => Outcome::Draw,
            _ => Outcome::Unknown,
        })
    }

    /// The score that the player to move can force. In a game without scores it is 1, 0 or -1.
    pub fn value(&self) -> Result<i64> {
        self.rules.ask(|engine| engine.sure_value(&self.position))
    }

    /// The text of each legal move, such as `take(2, 1)`, and the position after it.
    pub fn moves(&self) -> Result<Vec<(String, Position)>> {
        let moves = self.rules.ask(|engine| engine.moves(&self.position))?;
        Ok(moves
            .into_iter()
            .map(|it| (it.text(), Position { rules: self.rules.clone(), position: value::Position::clone(&it.to) }))
            .collect())
    }

    /// The value of any expression, in which this position is `here`, as the JSON that `hissho --json` prints.
    pub fn query(&self, expression: &str) -> Result<String> {
        let value = self.rules.run(Ok(typed(expression)), Some(&self.position))?;
        self.rules.ask(|_| render::json(&value))
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.position.fmt(f)
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    fn new(diagnostic: &Diagnostic, sources: &Sources) -> Error {
        Error(render::diagnostic_text(diagnostic, sources, false))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
