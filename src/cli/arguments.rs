//! The commands and flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand};
use hissho_engine::Backend;

use crate::Settings;
use crate::system::watchdog;

/// A small language for games, with exact solvers.
#[derive(Parser)]
#[command(name = "hissho", version)]
#[command(override_usage = "hissho [OPTIONS] [COMMAND]\n       hissho [OPTIONS] <FILE>...")]
#[command(
    after_help = "With no command, it starts the REPL. Try:\n  hissho play tictactoe\n  hissho eval 'losing(multiply, n = 1..999)'\n  hissho examples nim > nim.game && hissho nim.game"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Scripts to run, as with `run`
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run scripts
    Run {
        /// `-` is standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Print one value; the library's games need no `use`
    Eval {
        #[arg(value_name = "EXPR", allow_hyphen_values = true)]
        expression: String,
        /// Take this file's games, functions and constants
        #[arg(long, value_name = "FILE")]
        load: Vec<PathBuf>,
    },
    /// Run a file, then start the REPL on its last game
    Repl {
        #[arg(value_name = "FILE")]
        file: Option<PathBuf>,
    },
    /// Play a position against Hissho
    Play {
        #[arg(value_name = "EXPR", allow_hyphen_values = true)]
        expression: String,
        /// Take this file's games, functions and constants
        #[arg(long, value_name = "FILE")]
        load: Vec<PathBuf>,
    },
    /// Run every .game file under the paths, and count the asserts that pass and fail
    Test {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Take the files for answers, and run this file's asserts on each, for up to 60 seconds or --timeout
        #[arg(long, value_name = "FILE")]
        against: Option<PathBuf>,
    },
    /// Report mistakes and likely slips, without running queries
    Check {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// List the library, or print one file to start from
    Examples { name: Option<String> },
    /// Check a proof that `prove` wrote, with the interpreter alone
    Verify {
        #[arg(value_name = "FILE")]
        file: PathBuf,
        /// Print the rules that the proof holds
        #[arg(long)]
        rules: bool,
    },
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Lsp {
        /// Some editors add this.
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a script that makes a shell complete these commands
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Flags {
    /// What runs the rules; `native` makes it an error to fall back on the interpreter
    #[arg(long, global = true, default_value = "auto", value_parser = backend())]
    pub backend: Backend,
    /// The most threads to solve on [default: every core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub threads: Option<u32>,
    /// The most that the process may hold, such as 512M or 8G [default: half of the memory]
    #[arg(long, global = true, value_name = "SIZE", value_parser = size)]
    pub memory: Option<u64>,
    /// Stop after this long
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Make random draws repeatable
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    /// Write one JSON value per line, and diagnostics as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// At the end, say how many positions the solvers expanded
    #[arg(long, global = true)]
    pub stats: bool,
    /// At the end, say which lines of the rules took the time, and how they ran; uses one thread
    #[arg(long, global = true)]
    pub profile: bool,
    /// Share `layers` and `tabulate` with other processes; the file has one host:port a line
    #[arg(long, global = true, value_name = "FILE", requires = "process")]
    pub hosts: Option<PathBuf>,
    /// Which line of the hosts file this process is, from 1
    #[arg(long, global = true, value_name = "I", requires = "hosts")]
    pub process: Option<usize>,
    /// A file with the secret that a cluster's processes share; only one on loopback needs none
    #[arg(long, global = true, value_name = "FILE", requires = "hosts")]
    pub secret: Option<PathBuf>,
    /// How `test` runs one file in a process of its own.
    #[arg(long, hide = true)]
    pub test_file: Option<PathBuf>,
    /// `auto` follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

impl Flags {
    pub fn settings(&self) -> Settings {
        let default = Settings::default();
        Settings {
            memory: Some(self.memory.unwrap_or_else(watchdog::half_of_memory)),
            time: self.timeout,
            threads: if self.profile { 1 } else { self.threads.map_or(default.threads, |threads| threads as usize) },
            backend: self.backend,
            seed: self.seed,
            ..default
        }
    }
}

fn backend() -> impl TypedValueParser<Value = Backend> {
    PossibleValuesParser::new(["auto", "native", "interpreter"]).map(|name| match name.as_str() {
        "native" => Backend::Native,
        "interpreter" => Backend::Interpreter,
        _ => Backend::Auto,
    })
}

fn size(text: &str) -> Result<u64, String> {
    let upper = text.to_uppercase();
    let (number, unit) = upper.split_at(upper.find(char::is_alphabetic).unwrap_or(upper.len()));
    let power = ["", "K", "M", "G", "T"].iter().position(|it| *it == unit.trim_end_matches('B').trim_end_matches('I'));
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number > 0.0 => Ok((number * 1024f64.powi(power as i32)) as u64),
        _ => Err("write a size such as 512M or 8G".to_owned()),
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|it| !it.is_zero()).ok_or_else(|| "write a number of seconds above 0".to_owned())
}
