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
use std::sync::Arc;

use hissho_base::{Diagnostic, Result, Sources};
use hissho_language::check::tree::Program;
use hissho_language::value::Value;

use crate::system::context::{Context, Output};
use crate::system::watchdog::Task;
use crate::system::{scripts, terminal};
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

struct Echo;

impl Output for Echo {
    fn show(&self, value: &Value) -> Result<()> {
        terminal::write_value(value)
    }

    fn print(&self, line: &str) -> Result<()> {
        terminal::write_text(line)
    }
}

/// Goes on until `:quit` or the end of the input. A file that cannot be read at all is the only error.
pub fn run(file: Option<&Path>, context: &Context) -> Result<()> {
    let input = file.map(|path| scripts::read(&context.session, path)).transpose()?;
    let sources = Sources::default();
    let mut keyboard = Keyboard::new();
    let engine = context.engine(Program::default(), &sources, Arc::new(Echo));
    let mut bench = Workbench::new(&context.session, engine, &sources);
    let report = |error: Diagnostic| terminal::report(&error, &sources);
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
