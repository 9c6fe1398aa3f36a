//! The programs that are timed, and the command that starts each.

use std::process::Command;

use crate::{Result, child};

/// Makes this executable run the baseline named next, in place of the table.
pub const BASELINE_FLAG: &str = "--baseline";

/// The variable that holds the path of another build, to compare with.
pub const EARLIER: &str = "HISSHO_EARLIER";

const HISSHO: &str = env!("CARGO_BIN_EXE_hissho");

pub enum Program {
    /// `hissho eval`, compiled and on one thread.
    Query(String),
    /// The same, with a file of `benches/games`.
    Game {
        file: &'static str,
        expression: String,
    },
    /// The same, by the program that `HISSHO_EARLIER` names.
    Earlier {
        file: &'static str,
        expression: String,
    },
    /// As a query under `--memory 512M`, in a folder that is emptied first.
    Fresh(String),
    /// `hissho` with exactly these arguments, as a person would start it.
    Hissho(&'static [&'static str]),
    /// `hissho run` on a file of this many functions and games, which prints that number.
    Reading(u64),
    Rust(&'static str),
    /// A script in `benches/python`.
    Python {
        script: &'static str,
        size: u64,
    },
    IdlePython,
}

impl Program {
    pub fn command(&self) -> Result<Command> {
        let mut command = match self {
            Self::Earlier { .. } => Command::new(std::env::var(EARLIER)?),
            Self::Query(_) | Self::Game { .. } | Self::Hissho(_) | Self::Reading(_) => Command::new(HISSHO),
            Self::Fresh(_) => Command::new("sh"),
            Self::Rust(_) => Command::new(std::env::current_exe()?),
            Self::Python { .. } | Self::IdlePython => Command::new(python()?),
        };
        command.current_dir(env!("CARGO_MANIFEST_DIR"));
        match self {
            Self::Query(expression) => command.args(["eval", expression, "--backend", "native", "--threads", "1"]),
            Self::Game { file, expression } | Self::Earlier { file, expression } => command
    .args(["eval", expression, "--backend", "native", "--threads", "1", "--load"])
    .arg(format!("benches/games/{file}.game")),
Self::Fresh(expression) => command.current_dir(env!("CARGO_TARGET_TMPDIR")).args([
"-c", "rm -rf fresh && mkdir fresh && cd fresh && exec \"$0\" eval \"$1\" --backend native --threads 1 --memory 512M", HISSHO, expression]),
Self::Hissho(arguments) => command.args(*arguments),
            Self::Reading(count) => command.arg("run").arg(long_file(*count)?),
            Self::Rust(name) => command.args([BASELINE_FLAG, name]),
            Self::Python { script, size } => command.arg(format!("benches/python/{script}.py")).arg(size.to_string()),
            Self::IdlePython => command.args(["-c", "pass"]),
        };
        Ok(command)
    }
}

fn long_file(count: u64) -> Result<String> {
    let path = format!("{}/long_{count}.game", env!("CARGO_TARGET_TMPDIR"));
    let declarations = (1..=count).map(|k| format!("# Pile {k}, with ≤ as typed.\nfn most{k}(n) = min(n, {k})\n\
             game pile{k} {{\n  state n = {k}\n  move take(k in 1..most{k}(n)) if k ≤ n {{ n -= k }}\n}}\nlet size{k} = {k}\n"));
    std::fs::write(&path, declarations.collect::<String>() + &format!("size{count}\n"))?;
    Ok(path)
}

/// The interpreter itself: `python3` may be a version manager's script, which starts slowly.
fn python() -> Result<String> {
    let (path, _) = child::run(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]))?;
    Ok(path)
}
