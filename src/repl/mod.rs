//! The REPL, and play against the user.

mod commands;
mod completion;
mod editor;
mod help;
mod highlight;
mod keyboard;
mod play;
mod positions;
mod stepping;
mod workbench;

use std::path::Path;

use hissho_base::{Diagnostic, Result, Sources};
use hissho_database::cluster::Cluster;
use hissho_engine::{Console, Disk, Options};
use hissho_language::value::Value;

use crate::system::watchdog::Task;
use crate::system::{files, terminal};
use commands::{Command, Next};
pub use keyboard::Keyboard;
use keyboard::Typed;
pub use play::play;
use workbench::Workbench;

const GREETING: &str = concat!(
    "Hissho ",
    env!("CARGO_PKG_VERSION"),
    ". Try `:at tictactoe` and `:tree`, or `:trace quicksort [3, 1, 2]`.\n`:help` lists the commands, and `:quit` leaves."
);

struct Screen<'a> {
    sources: &'a Sources,
    cluster: Option<&'a Cluster>,
}

impl Console for Screen<'_> {
    fn show(&self, value: &Value) -> Result<()> {
        terminal::write_value(value)
    }

    fn print(&self, line: &str) -> Result<()> {
        terminal::write_text(line)
    }

    fn disk(&self) -> Option<&dyn Disk> {
        Some(&files::LocalDisk)
    }

    fn cluster(&self) -> Option<&Cluster> {
        self.cluster
    }

    fn note(&self, note: &Diagnostic) {
        terminal::report(note, self.sources);
    }
}

/// Goes on until `:quit` or the end of the input. A file that cannot be read at all is the only error.
pub fn run(file: Option<&Path>, options: Options, cluster: Option<&Cluster>) -> Result<()> {
    let input = file.map(files::read).transpose()?;
    let sources = Sources::default();
    let (screen, mut keyboard) = (Screen { sources: &sources, cluster }, Keyboard::new());
    let mut bench = Workbench::new(&sources, &screen, options);
    let report = |error: Diagnostic| screen.note(&error);
    if keyboard.is_terminal() {
        terminal::write_text(GREETING)?;
    }
    if let (Some(path), Some(input)) = (file, input) {
        let _task = Task::begin();
        bench.load(path, input).unwrap_or_else(report);
    }
    loop {
        keyboard.offer(|| completion::Vocabulary::of(&bench));
        let text = match keyboard.entry() {
            Typed::Line(text) => text,
            Typed::Interrupt => continue,
            Typed::End => break,
        };
        let next = match Command::read(&text) {
            Some(command) => command.and_then(|(command, argument)| command.run(&argument, &mut bench, &mut keyboard)),
            None => {
                let _task = Task::begin();
                bench.enter(&text).map(|()| Next::Prompt)
            }
        };
        if next.map_err(report) == Ok(Next::Quit) {
            break;
        }
    }
    // The system frees large tables far quicker.
    std::mem::forget(bench);
    Ok(())
}
