//! Standard output, standard error, and the line of progress that shares them.

use std::io;
use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anstream::AutoStream;
use anstream::stream::RawStream;
use clap::ColorChoice;
use hissho_base::{Diagnostic, Result, Severity, Sources, mistake};
use hissho_language::value::Value;
use hissho_presentation::render;
use indicatif::{HumanBytes, HumanCount, ProgressBar};

/// Progress is shown once nothing has been written for this long.
const QUIET: Duration = Duration::from_secs(1);

struct Style {
    is_json: bool,
    color: ColorChoice,
}

struct Progress {
    quiet_since: Option<Instant>,
    line: Option<ProgressBar>,
}

impl Progress {
    fn clear_line(&mut self) {
        if let Some(line) = self.line.take() {
            line.finish_and_clear();
        }
    }
}

/// Static, since the watchdog and the allocator may have to report too.
static STYLE: OnceLock<Style> = OnceLock::new();
static PROGRESS: Mutex<Progress> = Mutex::new(Progress { quiet_since: None, line: None });

pub fn set_style(is_json: bool, color: ColorChoice) {
    STYLE.get_or_init(|| Style { is_json, color });
}

fn has_color(stream: &impl RawStream) -> bool {
    match STYLE.get().map_or(ColorChoice::Never, |style| style.color) {
        ColorChoice::Auto => AutoStream::choice(stream) != anstream::ColorChoice::Never,
        choice => choice == ColorChoice::Always,
    }
}

pub fn colors_input() -> bool {
    has_color(&io::stdout())
}

pub fn is_json() -> bool {
    STYLE.get().is_some_and(|style| style.is_json)
}

pub fn can_show_progress() -> bool {
    io::stderr().is_terminal() && !is_json()
}

/// No progress is drawn for as long as the guard is held.
fn clear_progress() -> MutexGuard<'static, Progress> {
    let mut progress = PROGRESS.lock().unwrap_or_else(PoisonError::into_inner);
    progress.clear_line();
    progress.quiet_since = None;
    progress
}

pub fn hide_progress() {
    drop(clear_progress());
}

pub fn show_progress(done: &crate::Progress) {
    let Ok(mut progress) = PROGRESS.try_lock() else { return };
    let quiet = progress.quiet_since.get_or_insert_with(Instant::now).elapsed();
    if quiet >= QUIET {
        let positions =
            Some(done.positions).filter(|&count| count > 0).map(|it| format!("{} positions, ", HumanCount(it)));
        let message = format!(
            "{} s, {}{}; Ctrl-C stops",
            quiet.as_secs(),
            done.stage.clone().map(|stage| stage + ", ").or(positions).unwrap_or_default(),
            HumanBytes(done.bytes)
        );
        let line = progress.line.get_or_insert_with(ProgressBar::new_spinner);
        line.set_message(message);
        line.tick();
    }
}

pub fn write_value(value: &Value) -> Result<()> {
    write_line(&if is_json() { render::json(value) } else { render::top_level(value) }?)
}

/// Words for people, which with `--json` become one string.
pub fn write_text(text: &str) -> Result<()> {
    if is_json() { write_value(&text.into()) } else { write_line(text) }
}

/// Ends the run if the reader, such as `head`, has had all that it wants.
pub fn write_line(line: &str) -> Result<()> {
    if write_if_read(line)? { Ok(()) } else { std::process::exit(0) }
}

/// Says whether anyone is still reading. For commands whose exit code is their answer.
pub fn write_if_read(line: &str) -> Result<bool> {
    let _quiet = clear_progress();
    match writeln!(io::stdout().lock(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).map_err(|error| mistake!("cannot write the output: {error}")),
    }
}

pub fn report(diagnostic: &Diagnostic, sources: &Sources) {
    let _quiet = clear_progress();
    write_diagnostic(diagnostic, sources);
}

/// A line on standard error.
pub fn remark(line: &str) {
    let _quiet = clear_progress();
    writeln!(io::stderr(), "{line}").unwrap_or_default();
}

fn write_diagnostic(diagnostic: &Diagnostic, sources: &Sources) {
    let text = if is_json() {
        render::diagnostic_json(diagnostic, sources)
    } else {
        render::diagnostic_text(diagnostic, sources, has_color(&io::stderr()))
    };
    // With standard error closed, the exit code still tells.
    writeln!(io::stderr(), "{text}").unwrap_or_default();
}

pub fn exit_code(severity: Severity) -> i32 {
    match severity {
        Severity::Note | Severity::Warning => 0,
        Severity::FailedAssertion => 1,
        Severity::Mistake => 2,
        Severity::Limit => 3,
        Severity::Interrupted => 130,
    }
}

pub fn exit(severity: Severity) -> ! {
    let _quiet = clear_progress();
    std::process::exit(exit_code(severity))
}

/// Ends the process from wherever it is stuck, so it waits for no lock of ours.
pub fn abandon(diagnostic: &Diagnostic) -> ! {
    if let Ok(mut progress) = PROGRESS.try_lock() {
        progress.clear_line();
    }
    write_diagnostic(diagnostic, &Sources::default());
    std::process::exit(exit_code(diagnostic.severity))
}
