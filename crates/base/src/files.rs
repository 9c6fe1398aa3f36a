//! The files that a session may use, and the words for what goes wrong with them.

use std::io;
use std::path::{Path, PathBuf};

use crate::{Diagnostic, Result, memory, mistake};

/// Where `use`, `load`, `save` and `prove` find their files.
pub trait Files: Send + Sync {
    /// The start of a file: all of it, or `most` bytes.
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>>;

    /// Makes or replaces a file, whole or not at all.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// Fails where a write would. It is asked before work that may take hours.
    fn check_writable(&self, _path: &Path) -> io::Result<()> {
        Ok(())
    }

    /// What all paths to one file share, so that a script that is used twice is read once.
    fn identity(&self, path: &Path) -> Option<PathBuf> {
        Some(path.components().collect())
    }

    /// Whether these are the machine's own files. `tabulate` needs that, since it keeps a folder of its own.
    fn is_local(&self) -> bool {
        false
    }
}

/// A whole file of data.
pub fn read(files: &dyn Files, path: &Path) -> Result<Vec<u8>> {
    // Its values take several times its size.
    let most = memory::available() / 8;
    let bytes = files.read(path, most as u64).map_err(|error| unreadable(path, &error))?;
    if bytes.len() >= most { Err(memory::exhausted()) } else { Ok(bytes) }
}

pub fn write(files: &dyn Files, path: &Path, bytes: &[u8]) -> Result<()> {
    files.write(path, bytes).map_err(|error| unwritable(path, &error))
}

/// Some of the start of the file that a write would replace, and nothing if there is none. It fails where the write would.
pub fn start_of_replaced(files: &dyn Files, path: &Path) -> Result<Vec<u8>> {
    const ENOUGH: u64 = 64;
    files.check_writable(path).map_err(|error| unwritable(path, &error))?;
    match files.read(path, ENOUGH) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        bytes => bytes.map_err(|error| unreadable(path, &error)),
    }
}

pub fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        io::ErrorKind::IsADirectory => "it is a folder".to_owned(),
        _ => error.to_string(),
    };
    mistake!("cannot read `{}`: {cause}", path.display())
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "there is no such folder".to_owned(),
        _ => error.to_string(),
    };
    mistake!("cannot write `{}`: {cause}", path.display())
}
