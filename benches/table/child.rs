//! Runs one child process and reads what it alone used.

use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use nix::libc;

use crate::Result;

/// macOS counts `ru_maxrss` in bytes, the other systems in KiB.
const RESIDENT_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

#[derive(Clone, Copy)]
pub struct Usage {
    /// User and system time together, so that page faults count.
    pub time: Duration,
    pub peak_bytes: u64,
}

/// Gives the child's standard output, trimmed. Its standard error is shown only if it fails.
pub fn run(command: &mut Command) -> Result<(String, Usage)> {
    // Files need no reader while the child runs, and keep it from drawing progress on a terminal.
    let output = tempfile::NamedTempFile::new()?;
    let errors = tempfile::NamedTempFile::new()?;
    let child = command
        .stdin(Stdio::null())
        .stdout(output.reopen()?)
        .stderr(errors.reopen()?)
        .spawn()
        .map_err(|error| format!("cannot start {command:?}: {error}"))?;
    let (status, usage) = wait(child)?;
    if !status.success() {
        return Err(format!("{command:?} ended with {status}\n{}", text(errors)?).into());
    }
    Ok((text(output)?, usage))
}

fn text(mut file: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim().to_owned())
}

/// `getrusage` would give the largest peak of all children so far; only `wait4` gives this one's.
#[allow(unsafe_code)]
fn wait(child: Child) -> Result<(ExitStatus, Usage)> {
    let id = libc::pid_t::try_from(child.id())?;
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is a valid value.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals, and we own the child, so nothing else reaps it.
    while unsafe { libc::wait4(id, &mut status, 0, &mut usage) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error.into());
        }
    }
    let usage = Usage {
        time: duration(usage.ru_utime) + duration(usage.ru_stime),
        peak_bytes: usage.ru_maxrss as u64 * RESIDENT_UNIT,
    };
    Ok((ExitStatus::from_raw(status), usage))
}

fn duration(time: libc::timeval) -> Duration {
    Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
}
