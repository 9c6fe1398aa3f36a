//! The REPL on a terminal, and play against the user.

mod editor;
mod highlight;
mod keyboard;
mod play;
mod screen;
mod stepping;

use std::path::Path;
use std::sync::Arc;

use hissho_base::{Diagnostic, Result, Sources};
use hissho_language::check::tree::Program;
use hissho_language::value::Value;
use hissho_workbench::{Next, Vocabulary, Workbench};

use crate::system::context::{Context, Output};
use crate::system::watchdog::Task;
use crate::system::{scripts, terminal};
pub use keyboard::Keyboard;
use keyboard::Typed;
pub use play::play;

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
    let screen = screen::Terminal { session: context.session.clone(), sources: sources.clone() };
    let mut bench = Workbench::new(engine, &sources, context.session.reader(), Box::new(screen));
    let report = |error: Diagnostic| terminal::report(&error, &sources);
    if keyboard.is_terminal() {
        terminal::write_text(GREETING)?;
    }
    if let (Some(path), Some(input)) = (file, input) {
        let _task = Task::begin();
        bench.load(path, input).unwrap_or_else(report);
    }
    loop {
        keyboard.offer(|| Vocabulary::of(&bench));
        let text = match keyboard.entry() {
            Typed::Line(text) => text,
            Typed::Interrupt => continue,
            Typed::End => break,
        };
        let task = Task::begin();
        let next = bench.enter(&text);
        drop(task);
        let ended = match next {
            Ok(Next::Quit) => break,
            Ok(Next::Prompt) => Ok(()),
            Ok(Next::Play) => {
                bench.here().and_then(|here| play(&bench.engine, here, &mut keyboard, &sources)).map(drop)
            }
            Ok(Next::Step(view)) => stepping::step_through(&view, &mut keyboard),
            Err(error) => Err(error),
        };
        ended.unwrap_or_else(report);
    }
    // The system frees large tables far quicker.
    std::mem::forget(bench);
    Ok(())
}
