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
use hissho_base::{Result, Severity, Sources, mistake, watch};
use hissho_language::value::Value;
use hissho_presentation::render::safe_json;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Mode, execute, note_files_left, request};
use crate::system::context::{Context, Output};
use crate::system::{scripts, terminal};

const POLL: Duration = Duration::from_millis(50);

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
}

impl Output for Scorer {
    fn show(&self, _: &Value) -> Result<()> {
        Ok(())
    }

    fn asserted(&self, verdict: Result<()>, sources: &Sources) -> Result<()> {
        let count = if verdict.is_ok() { &self.passed } else { &self.failed };
        count.fetch_add(1, Relaxed);
        if let Err(failure) = verdict {
            terminal::report(&failure, sources);
        }
        Ok(())
    }
}

/// In the file's own process, which writes nothing to its output but the tally.
pub fn run_file(path: &Path, context: &Context) -> Result<Severity> {
    let scorer = Arc::new(Scorer::default());
    let ending = execute(request(context, path), context, Mode::Test(&scorer));
    let mut tally = Tally {
        passed: scorer.passed.load(Relaxed),
        failed: scorer.failed.load(Relaxed),
        positions: watch::all_positions(),
    };
    tally.failed += u64::from(ending != Severity::Note);
    terminal::write_if_read(&json!(tally).to_string())?;
    Ok(if tally.failed > 0 { ending.max(Severity::FailedAssertion) } else { ending })
}

pub fn run_all(paths: &[PathBuf]) -> Result<Severity> {
    let scripts = scripts::find(paths)?;
    let mut worst = Severity::Note;
    let mut total = Tally::default();
    for (path, done) in scripts.iter().zip(0..) {
        if worst == Severity::Interrupted {
            note_files_left(scripts.len() - done);
            break;
        }
        let (ending, tally) =
            in_own_process(path).map_err(|error| mistake!("cannot run `{}`: {error}", path.display()))?;
        terminal::write_if_read(&result_line(path, ending, tally))?;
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

fn in_own_process(path: &Path) -> std::io::Result<(Severity, Tally)> {
    let mut flag = OsString::from("--test-file=");
    flag.push(path);
    let mut command = Command::new(std::env::current_exe()?);
    let mut child = command.arg(flag).args(std::env::args_os().skip(1)).stdout(Stdio::piped()).spawn()?;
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

fn result_line(path: &Path, ending: Severity, tally: Tally) -> String {
    let file = path.display().to_string();
    if !terminal::is_json() {
        return format!("{:<6}  {}", if ending == Severity::Note { "ok" } else { "FAILED" }, visible(&file));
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
