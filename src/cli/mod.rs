//! The command line: the only code that reads files or prints.

mod arguments;
mod files;
mod terminal;
mod watchdog;

use std::cell::Cell;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};

use crate::base::{Diagnostic, Result, Severity, Sources, watch};
use crate::check::{self, Input, LIBRARY, Library, Request};
use crate::engine::{Console, Engine};
use crate::render;
use crate::value::Value;
use arguments::{Arguments, Command, Flags};

/// Runs the command that the process was given, and exits with its code.
pub fn main() -> ! {
    let Arguments { command, files, flags } = Arguments::parse();
    terminal::set_style(&flags);
    let command = match command {
        Some(command) if files.is_empty() => command,
        None if !files.is_empty() => Command::Run { files },
        _ => Arguments::command()
            .error(clap::error::ErrorKind::MissingSubcommand, "give either a command or a file")
            .exit(),
    };
    watchdog::start(&flags);
    let ended = match command {
        Command::Run { files } => Ok(run(&files, &flags)),
        Command::Eval { expression, load } => {
            let script = Input { name: "<eval>".to_owned(), path: None, text: expression };
            Ok(execute(Ok(Request { script, loads: load, library: Library::Seen }), &flags, Mode::Eval))
        }
        Command::Test { paths } => test(&paths, &flags),
        Command::Check { files } => check(&files, &flags),
        Command::Examples { name } => examples(name.as_deref()).map(|()| Severity::Note),
    };
    terminal::exit(ended.unwrap_or_else(|error| reported(&error, &Sources::default())))
}

#[derive(Clone, Copy)]
enum Mode<'a> {
    Check,
    Run,
    /// Nothing follows, so the tables are left for the system to free, which is quicker.
    Last,
    /// The same, and `none` is printed too if nothing else has been.
    Eval,
    /// Prints nothing, and goes on after a failed `assert`.
    Test(&'a Tally),
}

#[derive(Default)]
struct Tally {
    passed: Cell<u64>,
    failed: Cell<u64>,
}

struct Screen<'a> {
    sources: &'a Sources,
    mode: Mode<'a>,
    has_written: Cell<bool>,
}

impl Console for Screen<'_> {
    fn show(&self, value: &Value) -> Result<()> {
        let is_silent = match (self.mode, value) {
            (Mode::Test(_), _) => true,
            (Mode::Eval, Value::None) => self.has_written.get(),
            (_, value) => matches!(value, Value::None),
        };
        if is_silent {
            return Ok(());
        }
        self.has_written.set(true);
        terminal::write_line(&if terminal::is_json() { render::json(value) } else { value.to_text() }?)
    }

    fn print(&self, line: &str) -> Result<()> {
        self.show(&line.into())
    }

    fn note(&self, note: &Diagnostic) {
        terminal::report(note, self.sources);
    }

    fn asserted(&self, verdict: Result<()>) -> Result<()> {
        let Mode::Test(tally) = self.mode else { return verdict };
        verdict
            .inspect_err(|failure| self.note(failure))
            .map_or(&tally.failed, |()| &tally.passed)
            .update(|count| count + 1);
        Ok(())
    }
}

fn reported(error: &Diagnostic, sources: &Sources) -> Severity {
    terminal::report(error, sources);
    error.severity
}

fn request(path: &Path) -> Result<Request> {
    Ok(Request { script: files::read(path)?, loads: Vec::new(), library: Library::Unseen })
}

/// Gives [`Severity::Note`] if all went well, and otherwise has reported why not.
fn execute(request: Result<Request>, flags: &Flags, mode: Mode) -> Severity {
    let mut sources = Sources::default();
    let ran = request.and_then(|request| check::check(request, &mut sources, &files::read)).and_then(|program| {
        let screen = Screen { sources: &sources, mode, has_written: Cell::new(false) };
        let engine = Engine::new(program, &screen, flags.backend, flags.seed);
        let ran = if let Mode::Check = mode { Ok(()) } else { engine.run() };
        if let Mode::Last | Mode::Eval = mode {
            std::mem::forget(engine);
        }
        ran
    });
    ran.map_or_else(|error| reported(&error, &sources), |()| Severity::Note)
}

fn run(files: &[PathBuf], flags: &Flags) -> Severity {
    let mode = |at: usize| if at + 1 == files.len() { Mode::Last } else { Mode::Run };
    let mut endings = files.iter().enumerate().map(|(at, path)| execute(request(path), flags, mode(at)));
    endings.find(|&ending| ending != Severity::Note).unwrap_or(Severity::Note)
}

/// Does `work` on each file, until time runs out or Ctrl-C is pressed. Gives the worst ending.
fn for_each(files: &[PathBuf], mut work: impl FnMut(&Path) -> Result<Severity>) -> Result<Severity> {
    let mut worst = Severity::Note;
    for path in files {
        if worst >= Severity::Limit && watch::check().is_err() {
            break;
        }
        worst = worst.max(work(path)?);
    }
    Ok(worst)
}

fn check(files: &[PathBuf], flags: &Flags) -> Result<Severity> {
    for_each(files, |path| {
        let ending = execute(request(path), flags, Mode::Check);
        if ending == Severity::Note && !terminal::is_json() {
            terminal::write_if_read(&format!("ok  {}", path.display()))?;
        }
        Ok(ending)
    })
}

/// An error that ends a file counts as one failure.
fn test(paths: &[PathBuf], flags: &Flags) -> Result<Severity> {
    let tally = Tally::default();
    let worst = for_each(&files::find_scripts(paths)?, |path| {
        let failed_before = tally.failed.get();
        let ending = execute(request(path), flags, Mode::Test(&tally));
        tally.failed.update(|count| count + u64::from(ending != Severity::Note));
        let has_failed = tally.failed.get() > failed_before;
        if !terminal::is_json() {
            terminal::write_if_read(&format!("{:<6}  {}", if has_failed { "FAILED" } else { "ok" }, path.display()))?;
        }
        Ok(if has_failed { ending.max(Severity::FailedAssertion) } else { ending })
    })?;
    let (passed, failed) = (tally.passed.get(), tally.failed.get());
    let summary = match terminal::is_json() {
        true => serde_json::json!({ "passed": passed, "failed": failed }).to_string(),
        false => format!("{passed} passed, {failed} failed"),
    };
    terminal::write_if_read(&summary).map(|_| worst)
}

fn examples(name: Option<&str>) -> Result<()> {
    if let Some(name) = name {
        let text = check::library_file(name.trim_end_matches(".game"))?;
        return terminal::write_line(&if terminal::is_json() {
            render::json(&text.into())?
        } else {
            text.trim_end().to_owned()
        });
    }
    LIBRARY.iter().try_for_each(|(name, text)| {
        let about = text.lines().next().unwrap_or_default().trim_start_matches("# ");
        terminal::write_line(&match terminal::is_json() {
            true => serde_json::json!({ "name": name, "about": about }).to_string(),
            false => format!("{name:<13} {about}"),
        })
    })
}
