//! `hissho test`. Each file runs in a process of its own, so that the limits hold for it alone, and so that not even an end
//! by force costs another file its result.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use hissho_base::text::visible;
use hissho_base::{Diagnostic, Files, Result, Severity, Sources, mistake, watch};
use hissho_language::check::check_answer;
use hissho_language::value::Value;
use hissho_presentation::render::safe_json;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Mode, execute, execute_checked, note_files_left, request};
use crate::system::context::{Context, Output};
use crate::system::{scripts, terminal};
use crate::{Session, Settings};

const POLL: Duration = Duration::from_millis(50);
const TIME_FOR_AN_ANSWER: Duration = Duration::from_secs(60);

/// Of asserts. An error that ends a file counts as one failure.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Tally {
    passed: u64,
    failed: u64,
    positions: u64,
}

/// Prints nothing, and goes on after a failed `assert`.
#[derive(Default)]
pub struct Scorer {
    passed: AtomicU64,
    failed: AtomicU64,
    /// The file that is being marked.
    answer: Option<PathBuf>,
}

impl Output for Scorer {
    fn show(&self, _: &Value) -> Result<()> {
        Ok(())
    }

    fn asserted(&self, verdict: Result<()>, sources: &Sources) -> Result<()> {
        let count = if verdict.is_ok() { &self.passed } else { &self.failed };
        count.fetch_add(1, Relaxed);
        if let Err(failure) = verdict {
            let answer = self.answer.iter().map(|path| format!("for the answer {}", path.display()));
            terminal::report(&answer.fold(failure, Diagnostic::note), sources);
        }
        Ok(())
    }
}

/// An answer may be endless, and must not change the teacher's files.
pub fn for_marking(settings: Settings) -> Settings {
    let files = settings.files.clone().map(|files| Arc::new(ReadOnly(files)) as Arc<dyn Files>);
    Settings { time: settings.time.or(Some(TIME_FOR_AN_ANSWER)), files, ..settings }
}

struct ReadOnly(Arc<dyn Files>);

impl Files for ReadOnly {
    fn read(&self, path: &Path, most: u64) -> std::io::Result<Vec<u8>> {
        self.0.read(path, most)
    }

    fn write(&self, _: &Path, _: &[u8]) -> std::io::Result<()> {
        Err(std::io::Error::other("nothing is written while answers are marked"))
    }

    fn identity(&self, path: &Path) -> Option<PathBuf> {
        self.0.identity(path)
    }
}

/// In the file's own process, which writes nothing to its output but the tally.
pub fn run_file(path: &Path, asserts: Option<&Path>, context: &Context) -> Result<Severity> {
    let scorer = Arc::new(Scorer { answer: asserts.map(|_| path.to_owned()), ..Scorer::default() });
    let mode = Mode::Test(&scorer);
    let session = &context.session;
    let ending = match asserts {
        None => execute(request(context, path), context, mode),
        Some(asserts) => {
            let check =
                |sources: &Sources| check_answer(scripts::read(session, asserts)?, path, sources, session.reader());
            execute_checked(check, context, mode)
        }
    };
    let mut tally = Tally {
        passed: scorer.passed.load(Relaxed),
        failed: scorer.failed.load(Relaxed),
        positions: watch::all_positions(),
    };
    tally.failed += u64::from(ending != Severity::Note);
    terminal::write_if_read(&json!(tally).to_string())?;
    Ok(if tally.failed > 0 { ending.max(Severity::FailedAssertion) } else { ending })
}

pub fn run_all(
    paths: &[PathBuf],
    asserts: Option<&Path>,
    session: &Session,
    invocation: &Invocation,
) -> Result<Severity> {
    let mut scripts = scripts::find(paths)?;
    if let Some(asserts) = asserts {
        let own = session.reader()(asserts)?.path;
        scripts.retain(|path| path.canonicalize().ok() != own);
    }
    let mut worst = Severity::Note;
    let mut total = Tally::default();
    for (path, done) in scripts.iter().zip(0..) {
        if worst == Severity::Interrupted {
            note_files_left(scripts.len() - done);
            break;
        }
        let (ending, tally) =
            in_own_process(path, invocation).map_err(|error| mistake!("cannot run `{}`: {error}", path.display()))?;
        terminal::write_if_read(&result_line(path, ending, tally, asserts.is_some()))?;
        watch::add_positions(tally.positions);
        total.passed += tally.passed;
        total.failed += tally.failed;
        worst = worst.max(ending);
    }

    let Tally { passed, failed, .. } = total;
    let summary = match terminal::is_json() {
        true => json!({ "passed": passed, "failed": failed }).to_string(),
        false => format!("{passed} passed, {failed} failed"),
    };
    terminal::write_if_read(&summary)?;
    Ok(worst)
}

fn in_own_process(path: &Path, invocation: &Invocation) -> std::io::Result<(Severity, Tally)> {
    let mut flag = OsString::from("--test-file=");
    flag.push(path);
    let mut command = Command::new(&invocation.launcher[0]);
    let mut child =
        command.args(&invocation.launcher[1..]).arg(flag).args(&invocation.words).stdout(Stdio::piped()).spawn()?;
    let mut output = child.stdout.take().expect("its output is piped");
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut said = Vec::new();
        sender.send(output.read_to_end(&mut said).map(|_| said))
    });

    let said = loop {
        match receiver.recv_timeout(POLL) {
            Err(RecvTimeoutError::Timeout) if watch::is_calm() => {}
            // Ctrl-C, which may have reached this process alone.
            Err(_) => {
                child.kill()?;
                break Vec::new();
            }
            Ok(said) => break said?,
        }
    };
    let code = child.wait()?.code();

    let endings = [Severity::Note, Severity::FailedAssertion, Severity::Limit, Severity::Interrupted];
    let ending = match endings.into_iter().find(|&ending| Some(terminal::exit_code(ending)) == code) {
        _ if !watch::is_calm() => Severity::Interrupted,
        ending => ending.unwrap_or(Severity::Mistake),
    };
    Ok((ending, serde_json::from_slice(&said).unwrap_or(Tally { failed: 1, ..Tally::default() })))
}

fn mark(ending: Severity, Tally { passed, failed, .. }: Tally) -> String {
    match ending {
        Severity::Mistake => format!("{passed} passed before an error"),
        Severity::Limit | Severity::Interrupted => format!("{passed} passed before it was stopped"),
        _ => format!("{passed} of {} passed", passed + failed),
    }
}

fn result_line(path: &Path, ending: Severity, tally: Tally, is_marking: bool) -> String {
    let file = path.display().to_string();
    if !terminal::is_json() {
        let line = format!("{:<6}  {}", if ending == Severity::Note { "ok" } else { "FAILED" }, visible(&file));
        return if is_marking { format!("{line}: {}", mark(ending, tally)) } else { line };
    }
    let result = match ending {
        Severity::Note | Severity::Warning => "ok",
        Severity::FailedAssertion => "failed",
        Severity::Mistake => "error",
        Severity::Limit => "limit",
        Severity::Interrupted => "interrupted",
    };
    safe_json(json!({ "file": file, "result": result, "passed": tally.passed, "failed": tally.failed }).to_string())
}

/// How this process was started, so that it can start another like it.
pub struct Invocation {
    /// It is not empty.
    pub launcher: Vec<OsString>,
    pub words: Vec<OsString>,
}
