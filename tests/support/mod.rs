//! Runs the real binary.
#![allow(dead_code, reason = "each test binary uses a part of this")]

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub fn hissho(arguments: &[&str]) -> Ran {
    with_input(arguments, "")
}

pub fn with_input(arguments: &[&str], input: impl Into<Vec<u8>>) -> Ran {
    in_folder(Path::new(ROOT), arguments, input)
}

pub fn in_folder(folder: &Path, arguments: &[&str], input: impl Into<Vec<u8>>) -> Ran {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_hissho"));
    let output =
        command.current_dir(folder).args(arguments).write_stdin(input).timeout(Duration::from_secs(300)).output();
    Ran::of(output.expect("the binary can be started"))
}

impl Ran {
    #[track_caller]
    pub fn of(output: Output) -> Ran {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).expect("it writes UTF-8"));
        Ran { code: output.status.code().unwrap_or_else(|| panic!("it ended by a signal\n{err}")), out, err }
    }

    /// On standard error. The library's games say that they rest on theirs.
    pub fn has_only_notes(&self) -> bool {
        self.err.lines().all(|line| line.starts_with("  ☞ note: ") || line.starts_with("  │ "))
    }

    pub fn has_only_assumptions(&self) -> bool {
        self.err.lines().all(|line| line.contains("note: this rests on `assume"))
    }

    #[track_caller]
    pub fn succeeds(self) -> Ran {
        self.fails(0, "")
    }

    /// The words may be wrapped over lines.
    #[track_caller]
    pub fn fails(self, code: i32, words: &str) -> Ran {
        let said = self.err.replace('│', "").split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            self.code == code && said.contains(words),
            "exit code {}, for {words:?}:\n{}{}",
            self.code,
            self.out,
            self.err
        );
        self
    }
}

/// A temporary one to work in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().expect("there is a folder for temporary files"))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        in_folder(self.path(), arguments, "")
    }

    pub fn eval(&self, script: &str, flags: &[&str]) -> Ran {
        self.run(&[&["eval", script], flags].concat())
    }

    pub fn start(&self, arguments: &[&str]) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hissho"));
        command.current_dir(self.path()).args(arguments).args(["--timeout", "300"]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("the binary can be started")
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        let made = std::fs::create_dir_all(path.parent().expect("it is in this folder"));
        made.and_then(|()| std::fs::write(path, bytes)).expect("there is room");
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).expect("the file is there")
    }

    fn entries(&self, folder: &str) -> impl Iterator<Item = std::fs::DirEntry> {
        std::fs::read_dir(self.path().join(folder)).into_iter().flatten().flatten()
    }

    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let file = |entry: std::fs::DirEntry| {
            (entry.file_name().to_string_lossy().into(), std::fs::read(entry.path()).unwrap_or_default())
        };
        self.entries(folder).map(file).collect()
    }

    pub fn size(&self, folder: &str) -> u64 {
        self.entries(folder).flat_map(|entry| entry.metadata()).map(|it| it.len()).sum()
    }

    /// Until the process has written in a folder and that holds so many bytes, or the process has ended.
    pub fn wait_for(&self, folder: &str, size: u64, child: &mut Child) {
        let latest = || self.entries(folder).flat_map(|entry| entry.metadata()?.modified()).max();
        let before = latest();
        while (latest() == before || self.size(folder) < size) && child.try_wait().is_ok_and(|status| status.is_none())
        {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// Sends SIGKILL, and says whether that is what ended it.
pub fn kill(mut child: Child) -> bool {
    child.kill().and_then(|()| child.wait()).expect("it was started").code().is_none()
}

/// Moments in the writing of so many bytes, in order.
pub fn seeded_sizes(total: u64, count: usize) -> Vec<u64> {
    let mut chance = fastrand::Rng::with_seed(0);
    let mut sizes: Vec<_> = (0..count).map(|_| chance.u64(1..total)).collect();
    sizes.sort();
    sizes
}

pub fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).expect("the folder is there").flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] }).collect()
}

/// The crates of the workspace that this one needs, directly or not. Those that only its tests need do not count.
pub fn dependencies_of(name: &str) -> BTreeSet<String> {
    let manifest = std::fs::read_to_string(format!("{ROOT}/crates/{name}/Cargo.toml")).unwrap_or_default();
    let lines = manifest.lines().take_while(|line| *line != "[dev-dependencies]");
    let direct = lines.filter_map(|line| line.strip_prefix("hissho-")?.split(['.', ' ']).next());
    direct.flat_map(|name| dependencies_of(name).into_iter().chain([name.to_owned()])).collect()
}

/// The modules of its own crate that some code names.
pub fn imports(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).filter_map(|rest| rest.split(|it: char| !it.is_alphabetic()).next())
}

/// The files in one folder with this extension, as paths from the root.
pub fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(Path::new(ROOT).join(folder)).expect("the folder is there");
    let mut paths: Vec<_> = entries.flatten().map(|entry| Path::new(folder).join(entry.file_name())).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == extension));
    paths.sort();
    assert!(!paths.is_empty(), "{folder} has no .{extension} file");
    paths
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(path)).expect("the file is there")
}

pub fn assert_fits(text: &str) {
    let wide = text.lines().find(|line| unicode_width::UnicodeWidthStr::width(*line) > 80);
    assert_eq!(wide, None, "in\n{text}");
}
