//! The programs that are timed, and the command that starts each.

use std::process::Command;

use crate::{Result, child};

/// Makes this executable run the baseline named next, in place of the table.
pub const BASELINE_FLAG: &str = "--baseline";

const HISSHO: &str = env!("CARGO_BIN_EXE_hissho");

pub enum Program {
    /// `hissho eval`, compiled and on one thread.
    Query(String),
    /// `hissho` with exactly these arguments, as a person would start it.
    Hissho(&'static [&'static str]),
    Rust(&'static str),
    /// A script in `benches/python`. They remember results with `functools.cache`, an unbounded `lru_cache`.
    Python {
        script: &'static str,
        size: u64,
    },
    IdlePython,
}

impl Program {
    pub fn command(&self) -> Result<Command> {
        let mut command = match self {
            Self::Query(_) | Self::Hissho(_) => Command::new(HISSHO),
            Self::Rust(_) => Command::new(std::env::current_exe()?),
            Self::Python { .. } | Self::IdlePython => Command::new(python()?),
        };
        command.current_dir(env!("CARGO_MANIFEST_DIR"));
        match self {
            Self::Query(expression) => command.args(["eval", expression, "--backend", "native", "--threads", "1"]),
            Self::Hissho(arguments) => command.args(*arguments),
            Self::Rust(name) => command.args([BASELINE_FLAG, name]),
            Self::Python { script, size } => command.arg(format!("benches/python/{script}.py")).arg(size.to_string()),
            Self::IdlePython => command.args(["-c", "pass"]),
        };
        Ok(command)
    }
}

/// The interpreter itself: `python3` may be a version manager's script, which starts slowly.
fn python() -> Result<String> {
    let (path, _) = child::run(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]))?;
    Ok(path)
}
