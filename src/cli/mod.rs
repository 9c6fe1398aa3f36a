//! The command line.

mod arguments;
mod testing;
mod verify;

use std::cell::Cell;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use hissho_base::{Diagnostic, Result, Severity, Sources, text, watch};
use hissho_database::cluster::{Cluster, Hosts, Secret};
use hissho_engine::{Console, Disk, Engine};
use hissho_language::check::{self, Input, LIBRARY, Library, Request};
use hissho_language::interp::Machine;
use hissho_language::lint;
use hissho_language::value::Value;
use hissho_presentation::render;

use crate::repl;
use crate::system::watchdog::{self, Scope, Task};
use crate::system::{files, terminal};
use arguments::{Arguments, Command, Flags};
use testing::Tally;

/// Runs the command that the process was given, and exits with its code.
pub fn main() -> ! {
    let Arguments { command, files, mut flags } = Arguments::parse();
    terminal::set_style(flags.json, flags.color);
    let command = match command {
        Some(command) if files.is_empty() => command,
        None if files.is_empty() => Command::Repl { file: None },
        None => Command::Run { files },
        Some(_) => Arguments::command()
            .error(clap::error::ErrorKind::MissingSubcommand, "give either a command or a file")
            .exit(),
    };
    let is_interactive = matches!(command, Command::Repl { .. } | Command::Play { .. });
    let runs_test_files = matches!(command, Command::Test { .. }) && flags.test_file.is_none();
    let timeout = flags.timeout.filter(|_| !runs_test_files);
    let scope = if is_interactive { Scope::Task } else { Scope::Process };
    watchdog::start(flags.memory, timeout, scope, !runs_test_files);
    flags.cluster = cluster(&flags).unwrap_or_else(|error| terminal::exit(reported(&error, &Sources::default())));
    let ended = match command {
        Command::Run { files } => Ok(run(&files, &flags)),
        Command::Eval { expression, load } => Ok(execute(Ok(of_expression(expression, load)), &flags, Mode::Eval)),
        Command::Repl { file } => {
            repl::run(file.as_deref(), flags.options(), flags.cluster.as_ref()).map(|()| Severity::Note)
        }
        Command::Play { expression, load } => Ok(execute(Ok(of_expression(expression, load)), &flags, Mode::Play)),
        Command::Completions { shell } => completions(shell).map(|()| Severity::Note),
        Command::Test { .. } if let Some(path) = &flags.test_file => testing::run_file(path, &flags),
        Command::Test { paths } => testing::run_all(&paths),
        Command::Check { files } => check(&files, &flags),
        Command::Verify { file, rules } => {
            let sources = Sources::default();
            Ok(verify::verify(&file, rules, &sources)
                .map_or_else(|error| reported(&error, &sources), |()| Severity::Note))
        }
        Command::Examples { name } => examples(name.as_deref()).map(|()| Severity::Note),
    };
    let severity = ended.unwrap_or_else(|error| reported(&error, &Sources::default()));
    if flags.stats && flags.test_file.is_none() {
        let note = format!("the solvers expanded {}", text::counted(watch::all_positions(), "position"));
        terminal::report(&Diagnostic::new(Severity::Note, note), &Sources::default());
    }
    terminal::exit(severity)
}

fn cluster(flags: &Flags) -> Result<Option<Cluster>> {
    let Some((path, process)) = flags.hosts.as_ref().zip(flags.process) else { return Ok(None) };
    let file = files::read(path)?;
    let hosts = Hosts::parse(&file.name, &file.text, process)?;
    let secret = flags.secret.as_deref().map(|path| Secret::new(&files::read(path)?.text)).transpose()?;
    Cluster::new(hosts, secret).map(Some)
}

#[derive(Clone, Copy)]
enum Mode<'a> {
    Check,
    Run,
    /// Nothing follows, so the tables are left for the system to free, which is quicker.
    Last,
    /// The same, and `none` is printed too if nothing else has been.
    Eval,
    /// The last value is a position to play.
    Play,
    /// Prints nothing, and goes on after a failed `assert`.
    Test(&'a Cell<Tally>),
}

struct Screen<'a> {
    sources: &'a Sources,
    mode: Mode<'a>,
    has_written: Cell<bool>,
    cluster: Option<&'a Cluster>,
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
        terminal::write_value(value)
    }

    fn print(&self, line: &str) -> Result<()> {
        self.show(&line.into())
    }

    fn disk(&self) -> Option<&dyn Disk> {
        Some(&files::LocalDisk)
    }

    fn cluster(&self) -> Option<&Cluster> {
        self.cluster
    }

    fn note(&self, note: &Diagnostic) {
        terminal::report(note, self.sources);
    }

    fn asserted(&self, verdict: Result<()>) -> Result<()> {
        let Mode::Test(tally) = self.mode else { return verdict };
        let mut counts = tally.get();
        match verdict {
            Ok(()) => counts.passed += 1,
            Err(failure) => {
                self.note(&failure);
                counts.failed += 1;
            }
        }
        tally.set(counts);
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

fn of_expression(text: String, loads: Vec<PathBuf>) -> Request {
    Request { script: Input { name: "<eval>".to_owned(), path: None, text }, loads, library: Library::Seen }
}

/// Gives [`Severity::Note`] if all went well, and otherwise has reported why not.
fn execute(request: Result<Request>, flags: &Flags, mode: Mode) -> Severity {
    let sources = Sources::default();
    let screen = Screen { sources: &sources, mode, has_written: Cell::new(false), cluster: flags.cluster.as_ref() };
    let ran = request.and_then(|request| check::check(request, &sources, &files::read)).and_then(|program| {
        if let Mode::Check = mode {
            let warnings = lint::warnings(program, &sources);
            warnings.iter().for_each(|warning| screen.note(warning));
            return watch::check().map(|()| if warnings.is_empty() { Severity::Note } else { Severity::Warning });
        }
        let engine = Engine::new(program, &screen, flags.options());
        let ran = if let Mode::Play = mode { play(&engine, &sources) } else { engine.run().map(|()| Severity::Note) };
        if let Mode::Last | Mode::Eval | Mode::Play = mode {
            std::mem::forget(engine);
        }
        ran
    });
    ran.unwrap_or_else(|error| reported(&error, &sources))
}

fn play(engine: &Engine, sources: &Sources) -> Result<Severity> {
    let (task, last) = (Task::begin(), Machine::last_value(engine, &mut Vec::new())?);
    drop(task);
    repl::play(engine, last.as_position()?, &mut repl::Keyboard::new(), sources)
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "hissho", &mut script);
    terminal::write_line(String::from_utf8_lossy(&script).trim_end())
}

fn run(files: &[PathBuf], flags: &Flags) -> Severity {
    let mode = |at: usize| if at + 1 == files.len() { Mode::Last } else { Mode::Run };
    let mut endings = files.iter().enumerate().map(|(at, path)| execute(request(path), flags, mode(at)));
    endings.find(|&ending| ending != Severity::Note).unwrap_or(Severity::Note)
}

fn check(files: &[PathBuf], flags: &Flags) -> Result<Severity> {
    let mut worst = Severity::Note;
    for (path, done) in files.iter().zip(0..) {
        if worst >= Severity::Limit && watch::check().is_err() {
            note_files_left(files.len() - done);
            break;
        }
        let ending = execute(request(path), flags, Mode::Check);
        if ending <= Severity::Warning && !terminal::is_json() {
            let remark = if ending == Severity::Warning { ", with warnings" } else { "" };
            terminal::write_if_read(&text::visible(&format!("ok  {}{remark}", path.display())))?;
        }
        worst = worst.max(ending);
    }
    Ok(worst)
}

fn note_files_left(count: usize) {
    let note = format!("stopped with {} left", text::counted(count as u64, "file"));
    terminal::report(&Diagnostic::new(Severity::Note, note), &Sources::default());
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
            false => format!("{name:<16} {about}"),
        })
    })
}
