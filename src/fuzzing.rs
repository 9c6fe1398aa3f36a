//! What `fuzz/` calls. Each takes any bytes, and gives the message that they end in, if they do.
//!
//! In this build the checksums of stored files are not looked at, since hardly any input would get past them.

use std::time::Duration;

use hissho_base::{Result, Sources, text};
use hissho_language::check;
use hissho_presentation::render;
use hissho_stored::proof;

use crate::{Rules, Session, Settings};

#[global_allocator]
static ALLOCATOR: crate::CountingAllocator = crate::CountingAllocator;

fn message<T>(result: Result<T>, sources: &Sources) -> Option<String> {
    result
        .err()
        .map(|error| render::diagnostic_text(&error, sources, false) + &render::diagnostic_json(&error, sources))
}

/// As with `--timeout` and `--memory`.
fn limited<T>(work: impl FnOnce() -> T) -> T {
    let session = limited_session();
    let _timer = session.start_timer();
    session.state().enter(work)
}

fn limited_session() -> Session {
    Session::new(Settings { memory: Some(1 << 30), time: Some(Duration::from_millis(300)), ..Settings::default() })
}

/// Reads and checks a script.
pub fn check(bytes: &[u8]) -> Option<String> {
    let script = check::Input { name: "fuzzed".to_owned(), path: None, text: text::decode(bytes) };
    let request = check::Request { script, loads: Vec::new(), library: check::Library::Unseen };
    let sources = Sources::default();
    limited(|| message(check::check(request, &sources, check::no_files()), &sources))
}

/// Verifies a proof.
pub fn proof(bytes: &[u8]) -> Option<String> {
    let path = "fuzzed".as_ref();
    let sources = Sources::default();
    limited(|| message(proof::Proof::read(path, bytes).and_then(|it| proof::verify(&it, path, &sources)), &sources))
}

/// Opens the database of a script's first `tabulate(p, "DIRECTORY")`, and runs the rest. The bytes are the manifest, the
/// keys and the values of one shard, with `@@@@` between them.
pub fn database(script: &str, bytes: &[u8]) -> Option<String> {
    let folder = tempfile::tempdir().ok()?;
    let mut rest = bytes;
    for kind in ["manifest", "keys", "values"] {
        let end = rest.windows(4).position(|it| it == b"@@@@").unwrap_or(rest.len());
        std::fs::write(folder.path().join(format!("shard-0.{kind}")), &rest[..end]).ok()?;
        rest = rest.get(end + 4..).unwrap_or_default();
    }
    let script = script.replace("DIRECTORY", folder.path().to_str()?);
    Rules::new(&limited_session()).load_text(&script).err().map(|error| error.to_string())
}
