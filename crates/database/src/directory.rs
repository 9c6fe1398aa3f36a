//! The folder of a database: its lock, its manifests, and the names of its files.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use hissho_base::{Result, bail, memory, mistake};
use hissho_stored::{Hex, damaged};

use super::blocks::unusable;
use super::manifest::{FORMAT, Manifest, Plan};

pub struct Directory {
    pub path: PathBuf,
    /// By shard, as they were when it was read.
    pub(super) manifests: BTreeMap<usize, Manifest>,
    /// Held by whoever writes. The system frees it when the process ends.
    _lock: Option<File>,
}

pub(super) fn file_of(folder: &Path, shard: usize, kind: &str) -> PathBuf {
    folder.join(format!("shard-{shard}.{kind}"))
}

/// Makes a new file durable under its name, in place of any old one.
pub(super) fn put_in_place(new: &Path, path: &Path) -> Result<()> {
    fs::rename(new, path).map_err(|error| unusable(path, error))?;
    sync_folder_of(path);
    Ok(())
}

/// Not every system can do this, or needs it.
fn sync_folder_of(path: &Path) {
    if let Some(folder) = std::path::absolute(path).ok().as_deref().and_then(Path::parent) {
        _ = File::open(folder).and_then(|folder| folder.sync_all());
    }
}

/// Fails if a name that a database uses stands for a device or a pipe, or for a link where it may be written through.
fn require_plain_files(folder: &Path, is_written: bool) -> Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        let is_own = entry.file_name() == "lock" || entry.file_name().to_string_lossy().starts_with("shard-");
        if is_own && (!path.is_file() || is_written && path.is_symlink()) {
            bail!("`{}` is not a plain file", path.display(); hint: "a database needs a directory of its own");
        }
    }
    Ok(())
}

pub(super) fn save(folder: &Path, manifest: &Manifest) -> Result<()> {
    let new = file_of(folder, manifest.shard, "manifest.new");
    let path = file_of(folder, manifest.shard, "manifest");
    let write = || {
        let mut file = File::create(&new)?;
        file.write_all(&FORMAT.seal(&serde_json::to_vec(manifest)?))?;
        file.sync_all()
    };
    let saved = write().map_err(|error| unusable(&path, error)).and_then(|()| put_in_place(&new, &path));
    saved.inspect_err(|_| _ = fs::remove_file(&new))
}

fn load(path: &Path) -> Result<Manifest> {
    // What it describes takes several times its size.
    let most = memory::available() / 4;
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(most as u64).read_to_end(&mut bytes));
    if read.map_err(|error| unusable(path, error))? == most {
        return Err(memory::exhausted());
    }
    serde_json::from_slice(FORMAT.open(path, &bytes)?).map_err(|_| damaged(path))
}

impl Directory {
    /// A folder that is not there counts as empty. One with other rules or another root is refused.
    pub fn read(path: &Path, fingerprint: &Hex, root: &Hex) -> Result<Directory> {
        require_plain_files(path, false)?;
        let names: Vec<String> = match fs::read_dir(path) {
            Ok(entries) => entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            Err(error) => return Err(unusable(path, error)),
        };
        let shard_in = |name: &str| {
            let (shard, kind) = name.strip_prefix("shard-")?.split_once('.')?;
            shard.parse::<usize>().ok().filter(|_| ["manifest", "keys", "values"].contains(&kind))
        };
        let mut manifests = BTreeMap::new();
        for shard in names.iter().filter_map(|name| shard_in(name)).collect::<std::collections::BTreeSet<_>>() {
            let file = file_of(path, shard, "manifest");
            let manifest = load(&file)?;
            let Plan { position, shards, .. } = &manifest.plan;
            if manifest.plan.fingerprint != *fingerprint {
                bail!("`{}` is from other rules: it was made for {position}", file.display();
                    hint: "give these rules a directory of their own");
            } else if manifest.plan.root != *root {
                bail!("`{}` starts from another position: it was made for {position}", file.display();
                    hint: "tabulate that one, and then ask about any position that it reaches");
            } else if manifest.shard != shard || shard >= *shards || manifest.solved.len() > manifest.layers.len() {
                return Err(damaged(&file));
            } else if manifests.values().any(|other: &Manifest| other.plan.shards != *shards) {
                bail!("`{}` belongs to another database than the files beside it", file.display());
            }
            manifests.insert(shard, manifest);
        }
        Ok(Directory { path: path.into(), manifests, _lock: None })
    }

    /// The same for the one process that may write there.
    pub fn lock(path: &Path, fingerprint: &Hex, root: &Hex) -> Result<Directory> {
        require_plain_files(path, true)?;
        let file = fs::create_dir_all(path)
            .and_then(|()| File::options().write(true).create(true).truncate(false).open(path.join("lock")));
        let lock = file.map_err(|error| unusable(path, error))?;
        sync_folder_of(path);
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => mistake!("another process is working in `{}`", path.display())
                .hint("wait for it to end; in a cluster, each process needs a directory of its own"),
            TryLockError::Error(error) => unusable(path, error),
        })?;
        Ok(Directory { _lock: Some(lock), ..Directory::read(path, fingerprint, root)? })
    }

    /// The latest that any of its shards has.
    pub fn plan(&self) -> Option<&Plan> {
        self.manifests.values().map(|manifest| &manifest.plan).max_by_key(|plan| plan.outgrown.len())
    }

    /// Whether it has every shard, and all of them are solved.
    pub fn is_whole(&self) -> bool {
        self.plan().is_some_and(|plan| plan.shards == self.manifests.len())
            && self.manifests.values().all(|manifest| manifest.totals.is_some())
    }

    /// Fails if it has shards that belong to other processes.
    pub fn admit(&self, own: std::ops::Range<usize>) -> Result<()> {
        match self.manifests.keys().find(|shard| !own.contains(shard)) {
            Some(&shard) => bail!("`{}` belongs to another process", file_of(&self.path, shard, "manifest").display();
                hint: "each process of a cluster keeps its own directory and its own `--process`"),
            None => Ok(()),
        }
    }
}
