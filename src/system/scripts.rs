//! Finds and reads the scripts that the user names.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use hissho_base::files::unreadable;
use hissho_base::{Result, bail};
use hissho_language::check::Input;

use crate::Session;

/// `-` is standard input.
pub fn read(session: &Session, path: &Path) -> Result<Input> {
    if path != Path::new("-") {
        return session.reader()(path);
    }
    let mut bytes = Vec::new();
    io::stdin().take(Input::MOST_READ).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    Input::decode("<stdin>".to_owned(), None, &bytes)
}

/// The `.game` files under the paths, each folder's in the order of their names.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut scripts = Vec::new();
    let mut seen = HashSet::new();
    let mut waiting: Vec<_> = paths.iter().rev().cloned().collect();
    while let Some(path) = waiting.pop() {
        // A link can lead back to a folder that holds it.
        if !path.is_dir() {
            scripts.push(path);
        } else if seen.insert(path.canonicalize().ok()) {
            let entries = std::fs::read_dir(&path).and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
            let mut entries: Vec<PathBuf> = entries.map_err(|error| unreadable(&path, &error))?;
            entries.retain(|entry| entry.is_dir() || entry.extension().is_some_and(|extension| extension == "game"));
            entries.sort_by(|a, b| b.cmp(a));
            waiting.append(&mut entries);
        }
    }
    if scripts.is_empty() {
        bail!("there is no .game file under these paths");
    }
    Ok(scripts)
}
