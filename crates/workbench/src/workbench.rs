//! All that the REPL remembers: the definitions, the variables, what was learned, and where the user is.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hissho_base::{Diagnostic, Result, Severity, Sources, mistake, text};
use hissho_engine::Engine;
use hissho_language::check::tree::{Statement, StatementKind};
use hissho_language::check::{Definition, Entry, IncrementalChecker, Input, Power, Reader, Variable};
use hissho_language::interp::{Host, Machine};
use hissho_language::value::{Callable, GameId, Position, Value};

use crate::{Command, Next, Screen};

const FEW_VARIABLES: usize = 100;

pub struct Workbench {
    pub engine: Engine,
    pub checker: IncrementalChecker,
    pub screen: Box<dyn Screen>,
    pub variables: BTreeMap<String, Value>,
    /// The positions that `:go` has led through. The last is `here`.
    pub trail: Vec<Position>,
    pub last_value: Value,
    pub loaded: Option<PathBuf>,
}

type Show<'a> = &'a mut dyn FnMut(&Workbench, &Value) -> Result<()>;

/// Which statements of an entry run again. Its games and functions come back in any case.
#[derive(Clone, Copy)]
pub enum Replay {
    /// All that can change a variable.
    Whole,
    /// Only the bindings that come before any other such statement, for an entry that did not end.
    Bindings,
    Nothing,
}

impl Replay {
    fn select(self, statements: &mut Vec<Statement>) {
        statements.retain(|statement| match &statement.kind {
            StatementKind::Expr(expr) => expr.called_builtin().is_none(),
            kind => !matches!(kind, StatementKind::Assert(..)),
        });
        match self {
            Replay::Whole => {}
            Replay::Bindings => statements
                .truncate(statements.iter().take_while(|it| matches!(it.kind, StatementKind::Bind(..))).count()),
            Replay::Nothing => statements.clear(),
        }
    }
}

/// What an entry changed that bears on `here`.
#[derive(Default)]
struct Changes {
    last_game: Option<GameId>,
    replaced: Vec<Definition>,
}

impl Workbench {
    pub fn new(engine: Engine, sources: &Sources, read: Reader, screen: Box<dyn Screen>) -> Workbench {
        Workbench {
            engine,
            checker: IncrementalChecker::new(sources, read),
            screen,
            variables: BTreeMap::new(),
            trail: Vec::new(),
            last_value: Value::None,
            loaded: None,
        }
    }

    pub fn here(&self) -> Result<&Position> {
        let hint = "move to one with `:at tictactoe`, or define a game; `:games` lists those at hand";
        self.trail.last().ok_or_else(|| mistake!("there is no current position").hint(hint))
    }

    pub fn move_to(&mut self, position: Position) -> Result<()> {
        self.trail = vec![position];
        self.screen.show_here(&self.engine, &self.trail[0])
    }

    /// A command, or anything in the language.
    pub fn enter(&mut self, text: &str) -> Result<Next> {
        match Command::read(text).transpose()? {
            Some((command, argument)) => command.run(&argument, self),
            None => self.run_and_show(&typed(text)).map(|()| Next::Prompt),
        }
    }

    /// Takes an earlier entry or file again, without its answers, after all that was known has been lost.
    pub fn restore(&mut self, text: &str, path: Option<&Path>, replay: Replay) -> Result<()> {
        let name = path.map_or(typed(text).name, |path| path.display().to_string());
        let input = Input { name, path: path.map(Path::to_owned), text: text.to_owned() };
        let (changes, ran) = self.run(&input, Some(replay), &mut |_, _| Ok(()));
        ran.and(self.follow(&changes))
    }

    pub fn load(&mut self, path: &Path, input: Input) -> Result<()> {
        self.loaded = Some(path.to_owned());
        self.run_and_show(&Input { path: input.path.or(Some(path.to_owned())), ..input })
    }

    /// The value of a command's argument.
    pub fn evaluate(&mut self, text: &str) -> Result<Value> {
        let mut last = Value::None;
        let (_, ran) = self.run(&typed(text), None, &mut |_, value| {
            last = value.clone();
            Ok(())
        });
        ran.map(|()| last)
    }

    fn run_and_show(&mut self, input: &Input) -> Result<()> {
        let mut last = None;
        let (changes, ran) = self.run(input, None, &mut |bench, value| match value {
            Value::None => Ok(()),
            _ => bench.screen.show(&bench.engine, last.insert(value.clone())),
        });
        self.last_value = last.unwrap_or(std::mem::take(&mut self.last_value));
        if let Err(error) = &ran
            && (changes.last_game.is_some() || !changes.replaced.is_empty())
        {
            // The games of a file are at hand even if one of its queries failed or was stopped.
            self.screen.report(error);
            hissho_base::watch::reset();
            return self.follow(&changes);
        }
        ran.and_then(|()| self.follow(&changes))
    }

    /// `here` and `_`, which give way to the user's own names, and the variables that the text may mean.
    fn given(&self, typed: &str) -> (Vec<Variable>, Vec<Value>) {
        let special = [("here", self.trail.last().cloned().into()), ("_", self.last_value.clone())];
        let special = special.into_iter().filter(|(name, _)| !self.checker.names().contains_key(*name));
        let special = special.map(|(name, value)| (Variable { name: name.to_owned(), is_constant: true }, value));
        let plain = text::plain(typed);
        let words: BTreeSet<_> = plain.split(|it: char| it.is_ascii() && !text::is_letter(it)).collect();
        let meant: Vec<_> = match self.variables.len() {
            // All of them, so that a slip gets its suggestion.
            ..FEW_VARIABLES => self.variables.iter().collect(),
            _ => words.into_iter().filter_map(|word| self.variables.get_key_value(word)).collect(),
        };
        let own =
            meant.into_iter().map(|(name, value)| (Variable { name: name.clone(), is_constant: false }, value.clone()));
        special.chain(own).unzip()
    }

    fn run(&mut self, input: &Input, replay: Option<Replay>, show: Show) -> (Changes, Result<()>) {
        let (given, mut slots) = if input.path.is_none() { self.given(&input.text) } else { Default::default() };
        let entry = match self.engine.grow(|program| self.checker.check(input, &given, program)) {
            Ok(entry) => entry,
            Err(error) => return (Changes::default(), Err(error)),
        };
        if let Some(replay) = replay {
            self.engine.grow(|program| replay.select(&mut program.script.statements));
        }
        let ran = Machine::run_script(&self.engine, &mut slots, &mut |value| show(self, value));
        // A typed `let` that failed must not cost the name its value.
        let is_whole = entry.constants.iter().all(|&id| self.engine.world().known_global(id).is_some());
        let changes = if is_whole || input.path.is_some() { self.commit(entry) } else { Changes::default() };
        for (name, slot) in &self.engine.world().program.script.variables {
            if ran.is_ok() || *slot < given.len() || slots[*slot] != Value::None {
                self.variables.insert(name.clone(), std::mem::take(&mut slots[*slot]));
            }
        }
        self.note_leftovers(&changes.replaced);
        (changes, ran)
    }

    fn commit(&mut self, mut entry: Entry) -> Changes {
        entry.warnings.iter().for_each(|warning| self.screen.report(warning));
        for name in &entry.defined {
            self.variables.remove(name);
        }
        let changes = Changes { last_game: entry.last_game, replaced: std::mem::take(&mut entry.replaced) };
        self.checker.commit(entry);
        for definition in &changes.replaced {
            if let Definition::Game(game) = definition {
                self.engine.forget_game(*game);
            }
        }
        changes
    }

    /// A value is a copy, so one that was made before keeps the old rules. That must not go unnoticed.
    fn note_leftovers(&self, replaced: &[Definition]) {
        if replaced.iter().all(|definition| matches!(definition, Definition::Global(_) | Definition::Symbol(_))) {
            return;
        }
        let constants = self.checker.names().iter().filter_map(|(name, definition)| match definition {
            Definition::Global(id) => Some((name.clone(), self.engine.world().known_global(*id)?)),
            _ => None,
        });
        for (name, value) in constants.chain(self.variables.clone()) {
            if value.any_within(&|value| is_outdated(value, replaced)) {
                let note = format!("`{name}` keeps the old rules until it is given its value again");
                self.screen.report(&Diagnostic::new(Severity::Note, note));
            }
        }
    }

    /// Moves to a new game, or makes `here` again under rules that have changed.
    fn follow(&mut self, changes: &Changes) -> Result<()> {
        let here = Value::from(self.trail.last().cloned());
        let is_outdated = is_outdated(&here, &changes.replaced);
        if is_outdated {
            self.trail.clear();
        }
        let position = match changes.last_game {
            Some(game) => Machine::new(&self.engine, Power::Print).start(game)?,
            None if is_outdated => self.evaluate(&here.to_text()?).unwrap_or_default(),
            None => Value::None,
        };
        position.as_position().map_or(Ok(()), |position| self.move_to(position.clone()))
    }
}

fn typed(text: &str) -> Input {
    Input { name: "<repl>".to_owned(), path: None, text: text.to_owned() }
}

fn is_outdated(value: &Value, replaced: &[Definition]) -> bool {
    match value {
        Value::Position(position) => {
            position.parts.iter().any(|part| replaced.contains(&Definition::Game(part.variant.game().id)))
        }
        Value::Function(function) if let Callable::Defined(id) = function.callable => {
            replaced.contains(&Definition::Function(id))
        }
        Value::Record(record) => record.fields.iter().any(|field| field.1.any_within(&|it| is_outdated(it, replaced))),
        _ => false,
    }
}
