//! What `fuzz/` calls. Each takes any bytes, and gives the message that they end in, if they do.
//!
//! In this build the checksums of stored files are not looked at, since hardly any input would get past them.

use std::sync::mpsc;
use std::time::Duration;

use hissho_base::watch::{self, Reason};
use hissho_base::{Result, Sources, memory, mistake, text};
use hissho_language::check;
use hissho_presentation::render;
use hissho_stored::proof;

fn message<T>(result: Result<T>, sources: &Sources) -> Option<String> {
    result
        .err()
        .map(|error| render::diagnostic_text(&error, sources, false) + &render::diagnostic_json(&error, sources))
}

/// As with `--timeout` and `--memory`.
fn limited<T>(work: impl FnOnce() -> T) -> T {
    memory::set_limit(1 << 30, || std::process::abort());
    watch::reset();
    let (done, timer) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            if timer.recv_timeout(Duration::from_millis(300)) == Err(mpsc::RecvTimeoutError::Timeout) {
                watch::stop(Reason::Timeout);
            }
        });
        (work(), drop(done)).0
    })
}

/// Reads and checks a script.
pub fn check(bytes: &[u8]) -> Option<String> {
    let script = check::Input { name: "fuzzed".to_owned(), path: None, text: text::decode(bytes) };
    let (request, sources) =
        (check::Request { script, loads: Vec::new(), library: check::Library::Unseen }, Sources::default());
    message(check::check(request, &sources, &|_| Err(mistake!("no files"))), &sources)
}

/// Verifies a proof.
pub fn proof(bytes: &[u8]) -> Option<String> {
    let (path, sources) = ("fuzzed".as_ref(), Sources::default());
    message(limited(|| proof::verify(&proof::Proof::read(path, bytes)?, path, &sources)), &sources)
}

/// Opens the database of a script's first `tabulate(p, "DIRECTORY")`, and runs the rest. The bytes are the manifest, the
/// keys and the values of one shard, with `@@@@` between them.
pub fn database(script: &str, bytes: &[u8]) -> Option<String> {
    let (folder, mut rest) = (tempfile::tempdir().ok()?, bytes);
    for kind in ["manifest", "keys", "values"] {
        let end = rest.windows(4).position(|it| it == b"@@@@").unwrap_or(rest.len());
        std::fs::write(folder.path().join(format!("shard-0.{kind}")), &rest[..end]).ok()?;
        rest = rest.get(end + 4..).unwrap_or_default();
    }
    let script = script.replace("DIRECTORY", folder.path().to_str()?);
    limited(|| crate::Rules::from_text(&script)).err().map(|error| error.to_string())
}
