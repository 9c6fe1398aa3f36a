//! The command line.

mod arguments;
mod testing;
mod verify;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use clap::{CommandFactory, Parser};
use hissho_base::{Diagnostic, Result, Severity, Sources, text, watch};
use hissho_database::cluster::{Cluster, Hosts, Secret};
use hissho_engine::Engine;
use hissho_language::check;
use hissho_language::check::tree::Program;
use hissho_language::check::{Input, LIBRARY, Library, Request};
use hissho_language::interp::Machine;
use hissho_language::value::Value;
use hissho_presentation::render;
use hissho_workbench::analysis;

use crate::system::context::{Context, Output};
use crate::system::profiler::{self, Profile};
use crate::system::watchdog::{Scope, Task};
use crate::system::{scripts, terminal, watchdog};
use crate::{Session, Settings, lsp, repl};
use arguments::{Arguments, Command, Flags};
use testing::Scorer;

/// Runs the command that the process was given, and exits with its code.
pub fn main() -> ! {
    let mut words = std::env::args_os();
    let name = words.next().unwrap_or_default();
    main_as(vec![std::env::current_exe().map_or(name, OsString::from)], words.collect())
}

/// The same inside another program. `launcher` is a command that starts it again.
#[doc(hidden)]
pub fn main_as(launcher: Vec<OsString>, words: Vec<OsString>) -> ! {
    let Arguments { command, files, flags } = Arguments::parse_from(["hissho".into()].iter().chain(&words));
    terminal::set_style(flags.json, flags.color);
    let invocation = testing::Invocation { launcher, words };
    let command = match command {
        // Each text gets a session of its own there, so that nothing is left of it.
        Some(Command::Lsp { .. }) if files.is_empty() => {
            let served = lsp::serve(&flags.settings());
            terminal::exit(served.map_or_else(|error| reported(&error, &Sources::default()), |()| Severity::Note))
        }
        Some(command) if files.is_empty() => command,
        None if files.is_empty() => Command::Repl { file: None },
        None => Command::Run { files },
        Some(_) => Arguments::command()
            .error(clap::error::ErrorKind::MissingSubcommand, "give either a command or a file")
            .exit(),
    };
    let is_interactive = matches!(command, Command::Repl { .. } | Command::Play { .. });
    let runs_test_files = matches!(command, Command::Test { .. }) && flags.test_file.is_none();
    let is_marking = matches!(command, Command::Test { against: Some(_), .. });
    let settings = if is_marking { testing::for_marking(flags.settings()) } else { flags.settings() };
    let session = Session::new(Settings { time: settings.time.filter(|_| !runs_test_files), ..settings });
    watchdog::start(&session, if is_interactive { Scope::Task } else { Scope::Process }, !runs_test_files);
    let profile = (flags.profile && !runs_test_files).then(|| Profile::start(&session));
    if !flags.profile && !matches!(command, Command::Test { .. }) {
        profiler::watch_for_slow_lines(&session);
    }
    let severity = session.state().enter(|| {
        let ended = obey(command, &flags, &session, &invocation);
        let severity = ended.unwrap_or_else(|error| reported(&error, &Sources::default()));
        if flags.stats && flags.test_file.is_none() {
            let note = format!("the solvers expanded {}", text::counted(watch::all_positions(), "position"));
            terminal::report(&Diagnostic::new(Severity::Note, note), &Sources::default());
        }
        if let Some(profile) = profile {
            profile.report();
        }
        severity
    });
    terminal::exit(severity)
}

/// Gives [`Severity::Note`] if all went well. Any other severity has been reported.
fn obey(command: Command, flags: &Flags, session: &Session, invocation: &testing::Invocation) -> Result<Severity> {
    let context = &Context { session: session.clone(), cluster: cluster(flags, session)?.map(Arc::new) };
    match command {
        Command::Run { files } => Ok(run(&files, context)),
        Command::Eval { expression, load } => Ok(execute(Ok(of_expression(expression, load)), context, Mode::Eval)),
        Command::Repl { file } => repl::run(file.as_deref(), context).map(|()| Severity::Note),
        Command::Play { expression, load } => Ok(execute(Ok(of_expression(expression, load)), context, Mode::Play)),
        Command::Completions { shell } => completions(shell).map(|()| Severity::Note),
        Command::Test { against, .. } if let Some(path) = &flags.test_file => {
            testing::run_file(path, against.as_deref(), context)
        }
        Command::Test { paths, against } => testing::run_all(&paths, against.as_deref(), session, invocation),
        Command::Lsp { .. } => unreachable!("it has been served"),
        Command::Check { files } => check(&files, context),
        Command::Verify { file, rules } => {
            let sources = Sources::default();
            let verified = verify::verify(session, &file, rules, &sources);
            Ok(verified.map_or_else(|error| reported(&error, &sources), |()| Severity::Note))
        }
        Command::Examples { name } => examples(name.as_deref()).map(|()| Severity::Note),
    }
}

fn cluster(flags: &Flags, session: &Session) -> Result<Option<Cluster>> {
    let Some((path, process)) = flags.hosts.as_ref().zip(flags.process) else { return Ok(None) };
    let file = scripts::read(session, path)?;
    let hosts = Hosts::parse(&file.name, &file.text, process)?;
    let secret = flags.secret.as_deref().map(|path| Secret::new(&scripts::read(session, path)?.text)).transpose()?;
    Cluster::new(hosts, secret).map(Some)
}

#[derive(Clone, Copy)]
enum Mode<'a> {
    Run,
    /// Nothing follows, so the tables are left for the system to free, which is quicker.
    Last,
    /// The same, and `none` is printed too if nothing else has been.
    Eval,
    /// The last value is a position to play.
    Play,

    Test(&'a Arc<Scorer>),
}

/// Writes a script's values to standard output.
struct Printer {
    /// Until something has been written.
    writes_none: AtomicBool,
}

impl Output for Printer {
    fn show(&self, value: &Value) -> Result<()> {
        if matches!(value, Value::None) && !self.writes_none.load(Relaxed) {
            return Ok(());
        }
        self.writes_none.store(false, Relaxed);
        terminal::write_value(value)
    }
}

fn reported(error: &Diagnostic, sources: &Sources) -> Severity {
    terminal::report(error, sources);
    error.severity
}

fn request(context: &Context, path: &Path) -> Result<Request> {
    Ok(Request { script: scripts::read(&context.session, path)?, loads: Vec::new(), library: Library::Unseen })
}

fn of_expression(text: String, loads: Vec<PathBuf>) -> Request {
    Request { script: Input { name: "<eval>".to_owned(), path: None, text }, loads, library: Library::Seen }
}

/// Gives [`Severity::Note`] if all went well, and otherwise has reported why not.
fn execute(request: Result<Request>, context: &Context, mode: Mode) -> Severity {
    execute_checked(|sources| check::check(request?, sources, context.session.reader()), context, mode)
}

fn execute_checked(check: impl FnOnce(&Sources) -> Result<Program>, context: &Context, mode: Mode) -> Severity {
    let sources = Sources::default();
    let ran = check(&sources).and_then(|program| {
        let output: Arc<dyn Output> = match mode {
            Mode::Test(scorer) => scorer.clone(),
            Mode::Eval => Arc::new(Printer { writes_none: true.into() }),
            Mode::Run | Mode::Last | Mode::Play => Arc::new(Printer { writes_none: false.into() }),
        };
        let engine = context.engine(program, &sources, output);
        let ran = if let Mode::Play = mode { play(&engine, &sources) } else { engine.run().map(|()| Severity::Note) };
        if let Mode::Last | Mode::Eval | Mode::Play = mode {
            std::mem::forget(engine);
        }
        ran
    });
    ran.unwrap_or_else(|error| reported(&error, &sources))
}

fn check_file(path: &Path, context: &Context) -> Result<Severity> {
    let (sources, found) = analysis::diagnostics(&scripts::read(&context.session, path)?, &context.session.reader());
    let worst = found.iter().map(|diagnostic| reported(diagnostic, &sources)).max().unwrap_or(Severity::Note);
    if worst < Severity::Limit { watch::check().map(|()| worst) } else { Ok(worst) }
}

fn play(engine: &Engine, sources: &Sources) -> Result<Severity> {
    let task = Task::begin();
    let last = Machine::last_value(engine, &mut Vec::new())?;
    drop(task);
    repl::play(engine, last.as_position()?, &mut repl::Keyboard::new(), sources)
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "hissho", &mut script);
    terminal::write_line(String::from_utf8_lossy(&script).trim_end())
}

fn run(files: &[PathBuf], context: &Context) -> Severity {
    let mode = |at: usize| if at + 1 == files.len() { Mode::Last } else { Mode::Run };
    let mut endings = files.iter().enumerate().map(|(at, path)| execute(request(context, path), context, mode(at)));
    endings.find(|&ending| ending != Severity::Note).unwrap_or(Severity::Note)
}

fn check(files: &[PathBuf], context: &Context) -> Result<Severity> {
    let mut worst = Severity::Note;
    for (path, done) in files.iter().zip(0..) {
        if worst >= Severity::Limit && watch::check().is_err() {
            note_files_left(files.len() - done);
            break;
        }
        let ending = check_file(path, context).unwrap_or_else(|error| reported(&error, &Sources::default()));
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
