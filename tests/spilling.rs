//! A game with cycles that does not fit in memory goes to a temporary file.
#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::support::{Folder, Ran, kill};

/// Two million positions. Nobody is ever stuck or wins, so it is a draw.
const CHASE: &str = "game chase {
  state a = 0
  state b = 0
  state c = 0
  move turn_a(k in {1, 5}) { a = (a * 3 + k) % 128 }
  move turn_b(k in {1, 7}) { b = (b * 5 + k + a) % 128 }
  move turn_c { c = (c + a + b) % 128 }
}
outcome(chase)";

/// `setup` is for the shell that it replaces.
fn solving(folder: &Folder, setup: &str) -> Command {
    let mut command = Command::new("sh");
    let script = format!("{setup} exec \"$0\" eval \"$1\" --memory 40M --threads 2 --timeout 300");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_hissho"), CHASE]).env("TMPDIR", folder.path());
    command
}

#[test]
fn a_full_disk_is_a_limit_and_leaves_nothing() {
    let folder = Folder::new();
    let output = solving(&folder, "trap '' XFSZ; ulimit -f 64;").output().unwrap();
    Ran::of(output).fails(3, "a temporary file failed");
    assert!(folder.files(".").is_empty());
}

#[test]
fn a_kill_leaves_nothing() {
    let folder = Folder::new();
    let mut child = solving(&folder, "").stdout(Stdio::null()).spawn().unwrap();
    let descriptors = format!("/proc/{}/fd", child.id());
    let has_spilled = || {
        let mut open = std::fs::read_dir(&descriptors).into_iter().flatten().flatten();
        open.any(|entry| entry.path().read_link().is_ok_and(|target| target.starts_with(folder.path())))
    };
    while !has_spilled() {
        assert!(child.try_wait().unwrap().is_none(), "it has ended without a temporary file");
        std::thread::sleep(Duration::from_millis(1));
    }
    assert!(kill(child));
    assert!(folder.files(".").is_empty());
}
