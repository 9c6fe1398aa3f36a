//! The files that scripts in the page see: those that the user has opened, and those that they have saved.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use hissho_base::{Files, Result, mistake};
use serde_json::{Value as Json, json};

use crate::host;

#[derive(Default)]
pub struct Shelf(Mutex<BTreeMap<PathBuf, Vec<u8>>>);

pub fn decoded(data: &str) -> Result<Vec<u8>> {
    BASE64.decode(data).map_err(|error| mistake!("the file did not arrive whole: {error}"))
}

pub fn download(path: &Path, bytes: &[u8]) -> Json {
    json!({ "kind": "file", "name": path.file_name().unwrap_or_default().to_string_lossy(), "data": BASE64.encode(bytes) })
}

impl Shelf {
    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Vec<u8>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// There are no folders.
    pub fn put(&self, path: &Path, bytes: Vec<u8>) {
        self.files().insert(path.file_name().unwrap_or_default().into(), bytes);
    }
}

impl Files for Shelf {
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        let files = self.files();
        let bytes = self.identity(path).and_then(|name| files.get(&name)).ok_or(io::ErrorKind::NotFound)?;
        Ok(bytes[..most.min(bytes.len() as u64) as usize].to_vec())
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        host::emit(&download(path, bytes));
        self.put(path, bytes.to_vec());
        Ok(())
    }

    fn identity(&self, path: &Path) -> Option<PathBuf> {
        path.file_name().map(PathBuf::from)
    }
}
