//! Reads scripts from the disk and from standard input, and reads and writes their files.

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use hissho_base::{Diagnostic, Result, bail, limits, memory, mistake, text};
use hissho_engine::Disk;
use hissho_language::check::Input;

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        io::ErrorKind::IsADirectory => "it is a folder".to_owned(),
        _ => error.to_string(),
    };
    mistake!("cannot read `{}`: {cause}", path.display())
}

pub fn read(path: &Path) -> Result<Input> {
    let (is_standard_input, mut bytes) = (path == Path::new("-"), Vec::new());
    let file: io::Result<Box<dyn Read>> = if is_standard_input {
        Ok(Box::new(io::stdin()))
    } else {
        std::fs::File::open(path).map(|file| Box::new(file) as _)
    };
    file.and_then(|file| file.take(limits::SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|it| unreadable(path, &it))?;
    let name = if is_standard_input { "<stdin>".to_owned() } else { path.display().to_string() };
    if bytes.len() > limits::SOURCE_BYTES {
        return Err(Diagnostic::limit(format!(
            "`{name}` is past the limit of {} MiB for a source file",
            limits::SOURCE_BYTES >> 20
        )));
    }
    Ok(Input { name, path: path.canonicalize().ok(), text: text::decode(&bytes) })
}

pub struct LocalDisk;

impl Disk for LocalDisk {
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let write = || {
            let mut draft = AtomicWriteFile::open(replaceable(path)?)?;
            draft.write_all(bytes)?;
            draft.commit()
        };
        write().map_err(|error| unwritable(path, &error))
    }

    fn first_bytes(&self, path: &Path) -> Result<Vec<u8>> {
        const ENOUGH: u64 = 64;
        let target = replaceable(path).map_err(|error| unwritable(path, &error))?;
        let mut bytes = Vec::new();
        match std::fs::File::open(target).and_then(|file| file.take(ENOUGH).read_to_end(&mut bytes)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(unreadable(path, &error)),
            _ => Ok(bytes),
        }
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        // Its values take several times its size.
        let (most, mut bytes) = (memory::available() / 8, Vec::new());
        let read = std::fs::File::open(path).and_then(|file| file.take(most as u64).read_to_end(&mut bytes));
        if read.map_err(|error| unreadable(path, &error))? == most { Err(memory::exhausted()) } else { Ok(bytes) }
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "there is no such folder".to_owned(),
        _ => error.to_string(),
    };
    mistake!("cannot write `{}`: {cause}", path.display())
}

/// The plain file that the path leads to, or the name for a new one. So a link stays a link.
fn replaceable(path: &Path) -> io::Result<PathBuf> {
    let refusal = |why: &str| Err(io::Error::other(why));
    match std::fs::metadata(path) {
        Ok(old) if old.is_dir() => refusal("it is a folder"),
        Ok(old) if !old.is_file() => refusal("it is a device, a pipe or a socket"),
        Ok(old) if old.permissions().readonly() => refusal("it is read-only"),
        Ok(_) => path.canonicalize(),
        Err(_) if path.is_symlink() => refusal("it is a link that leads nowhere"),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        Err(_) => {
            let path = std::path::absolute(path)?;
            std::fs::metadata(path.parent().unwrap_or(&path)).map(|_| path)
        }
    }
}

/// The `.game` files under the paths, each folder's in the order of their names.
pub fn find_scripts(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let (mut scripts, mut seen) = (Vec::new(), HashSet::new());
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
