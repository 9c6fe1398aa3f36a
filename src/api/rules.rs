//! Load rules, make a position, ask a query.

use std::fmt::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hissho_base::{self as base, Files, Sources, bail, memory, watch};
use hissho_engine::planner::unknown;
use hissho_engine::{Console, Engine};
use hissho_language::check::tree::Program;
use hissho_language::check::{IncrementalChecker, Input, Variable};
use hissho_language::interp::{Machine, Move};
use hissho_language::value::{self, Symbol};
use hissho_presentation::render;

use super::{Diagnostic, Error, Result, Session, Value};

/// Notes that nobody takes are dropped beyond this many.
const MOST_NOTES: usize = 1_000;

/// Games and functions, and all that has been learned about them. The library's games are always at hand.
///
/// Nothing is printed. The functions that take no [`Session`] make one with the default [`crate::Settings`].
#[derive(Clone)]
pub struct Rules(Arc<Loaded>);

struct Loaded {
    session: Session,
    /// Made at the first call, and dropped inside the session, so that the session's account of memory stays right.
    workspace: Mutex<Option<Workspace>>,
}

struct Workspace {
    engine: Engine,
    checker: IncrementalChecker,
    sources: Sources,
    notebook: Arc<Notebook>,
}

/// Keeps a script's notes, and drops its output.
struct Notebook {
    session: Session,
    notes: Mutex<Vec<base::Diagnostic>>,
}

/// A position of a game, or a sum of several. It prints as an expression that makes it.
#[derive(Clone)]
pub struct Position {
    rules: Rules,
    /// Only dropping it takes this away.
    position: Option<Arc<value::Position>>,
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

impl Console for Notebook {
    fn note(&self, note: &base::Diagnostic) {
        let mut notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        if notes.len() < MOST_NOTES {
            notes.push(note.clone());
        }
    }

    fn files(&self) -> Option<&dyn Files> {
        self.session.settings().files.as_deref()
    }

    fn now(&self) -> Duration {
        (self.session.settings().clock)()
    }
}

impl Workspace {
    fn new(session: &Session) -> Workspace {
        let sources = Sources::default();
        let notebook = Arc::new(Notebook { session: session.clone(), notes: Mutex::default() });
        let engine = Engine::new(Program::default(), notebook.clone(), session.options());
        Workspace { engine, checker: IncrementalChecker::new(&sources, session.reader()), sources, notebook }
    }

    /// The last value of the input, which sees `here`.
    fn run(&mut self, input: &Input, here: Option<&Position>) -> base::Result<value::Value> {
        let given = here.map(|_| Variable { name: "here".to_owned(), is_constant: true });
        let entry = self.engine.grow(|program| self.checker.check(input, given.as_slice(), program))?;
        let mut slots = Vec::from_iter(here.map(|here| here.inner().clone().into()));
        let last = Machine::last_value(&self.engine, &mut slots)?;
        for warning in &entry.warnings {
            self.notebook.note(warning);
        }
        self.checker.commit(entry);
        Ok(last)
    }

    fn run_text(&mut self, text: &str, here: Option<&Position>) -> base::Result<value::Value> {
        self.run(&Input { name: "<text>".to_owned(), path: None, text: text.to_owned() }, here)
    }
}

impl Rules {
    /// Only the library's games.
    pub fn library() -> Rules {
        Rules::new(&Session::default())
    }

    /// Runs a script, and keeps its games, functions and constants.
    pub fn from_text(text: &str) -> Result<Rules> {
        let rules = Rules::library();
        rules.load_text(text)?;
        Ok(rules)
    }

    /// The same for a `.game` file.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Rules> {
        let rules = Rules::library();
        rules.load_file(path)?;
        Ok(rules)
    }

    /// Only the library's games, under the limits of a session.
    pub fn new(session: &Session) -> Rules {
        Rules(Arc::new(Loaded { session: session.clone(), workspace: Mutex::new(None) }))
    }

    /// Runs a script, and adds its games, functions and constants to these.
    pub fn load_text(&self, text: &str) -> Result<()> {
        self.call(|workspace| workspace.run_text(text, None), |_| Ok(()))
    }

    /// The same for a `.game` file.
    pub fn load_file(&self, path: impl AsRef<Path>) -> Result<()> {
        self.call(|workspace| workspace.run(&self.0.session.reader()(path.as_ref())?, None), |_| Ok(()))
    }

    /// The position that an expression gives, such as `nim(heaps = [1, 2])`.
    pub fn position(&self, expression: &str) -> Result<Position> {
        let export = |value: &value::Value| match value {
            value::Value::Position(position) => Ok(Position::new(self, position)),
            _ => Err(value.mismatch("a position")),
        };
        self.call(|workspace| workspace.run_text(expression, None), export)
    }

    /// The value of any expression, or the last value of a script.
    pub fn evaluate(&self, expression: &str) -> Result<Value> {
        self.call(|workspace| workspace.run_text(expression, None), |value| Value::new(value, self, 0))
    }

    /// What the command would have said on standard error since the last time, such as that an answer rests on an `assume`.
    /// It waits for a call that is running.
    pub fn take_notes(&self) -> Vec<Diagnostic> {
        let workspace = self.0.workspace.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(Workspace { notebook, sources, .. }) = &*workspace else { return Vec::new() };
        self.0.session.state().enter(|| {
            let notes = std::mem::take(&mut *notebook.notes.lock().unwrap_or_else(PoisonError::into_inner));
            memory::handed_over(|| notes.iter().map(|note| Diagnostic::new(note, sources)).collect())
        })
    }

    /// Does the work inside the session. `export` makes what leaves it.
    fn call<T, U>(
        &self,
        work: impl FnOnce(&mut Workspace) -> base::Result<T>,
        export: impl FnOnce(&T) -> base::Result<U>,
    ) -> Result<U> {
        let session = &self.0.session;
        session.call(|| {
            let mut workspace = self.0.workspace.lock().unwrap_or_else(PoisonError::into_inner);
            let workspace = workspace.get_or_insert_with(|| Workspace::new(session));
            let found = check_limits(session).and_then(|()| work(workspace));
            memory::handed_over(|| {
                let exported = found.as_ref().map_err(Clone::clone).and_then(export);
                exported.map_err(|error| Error(Diagnostic::new(&error, &workspace.sources).into()))
            })
        })
    }
}

fn check_limits(session: &Session) -> base::Result<()> {
    if session.settings().memory.is_some() && !memory::is_counted() {
        bail!("a limit on memory needs `hissho::CountingAllocator` as the global allocator");
    }
    watch::check()
}

impl Drop for Loaded {
    fn drop(&mut self) {
        let workspace = self.workspace.get_mut().unwrap_or_else(PoisonError::into_inner);
        self.session.state().enter(|| memory::with_ample_stack(|| *workspace = None));
    }
}

impl Position {
    pub(super) fn new(rules: &Rules, position: &Arc<value::Position>) -> Position {
        Position { rules: rules.clone(), position: Some(position.clone()) }
    }

    fn inner(&self) -> &Arc<value::Position> {
        self.position.as_ref().expect("it has not been dropped")
    }

    fn in_session<T>(&self, work: impl FnOnce() -> T) -> T {
        self.rules.0.session.state().enter(work)
    }

    /// Who wins.
    pub fn outcome(&self) -> Result<Outcome> {
        let export = |symbol: &Symbol| {
            Ok(match *symbol {
                Symbol::WIN => Outcome::Win,
                Symbol::LOSS => Outcome::Loss,
                Symbol::DRAW => Outcome::Draw,
                _ => Outcome::Unknown,
            })
        };
        self.rules.call(|workspace| unknown::outcome(&workspace.engine, self.inner()), export)
    }

    /// The score that the player to move can force. In a game without scores it is 1, 0 or -1.
    pub fn value(&self) -> Result<i64> {
        self.rules.call(|workspace| unknown::sure_value(&workspace.engine, self.inner()), |value| Ok(*value))
    }

    /// The text of each legal move, such as `take(2, 1)`, and the position after it.
    pub fn moves(&self) -> Result<Vec<(String, Position)>> {
        let export = |played: &Move| (played.text(), Position::new(&self.rules, &played.to));
        self.rules
            .call(|workspace| workspace.engine.moves(self.inner()), |moves| Ok(moves.iter().map(export).collect()))
    }

    /// The value of any expression, in which this position is `here`.
    pub fn evaluate(&self, expression: &str) -> Result<Value> {
        let export = |value: &value::Value| Value::new(value, &self.rules, 0);
        self.rules.call(|workspace| workspace.run_text(expression, Some(self)), export)
    }

    /// The same, as the JSON that `hissho --json` prints.
    pub fn query(&self, expression: &str) -> Result<String> {
        self.rules.call(|workspace| workspace.run_text(expression, Some(self)), render::json)
    }
}

impl Drop for Position {
    fn drop(&mut self) {
        let position = self.position.take();
        self.in_session(|| drop(position));
    }
}

/// Positions of different [`Rules`] always differ.
impl PartialEq for Position {
    fn eq(&self, other: &Position) -> bool {
        Arc::ptr_eq(&self.rules.0, &other.rules.0) && self.in_session(|| self.inner() == other.inner())
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = || {
            let mut text = String::new();
            // Only a vast form, in a session that is out of memory, cannot be written.
            if write!(text, "{}", self.inner()).is_err() {
                text.push('…');
            }
            text
        };
        f.write_str(&self.in_session(|| {
            let text = watch::unstoppable(text);
            memory::handed_over(|| text.clone())
        }))
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
