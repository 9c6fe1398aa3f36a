//! The machine's own disk.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use hissho_base::Files;

pub struct LocalFiles;

impl Files for LocalFiles {
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut draft = AtomicWriteFile::open(replaceable(path)?)?;
        draft.write_all(bytes)?;
        draft.commit()
    }

    fn check_writable(&self, path: &Path) -> io::Result<()> {
        replaceable(path).map(drop)
    }

    fn identity(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()
    }

    fn is_local(&self) -> bool {
        true
    }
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
