//! `:step`: goes through a trace by key presses.

use hissho_base::Result;
use hissho_presentation::render::TraceView;

use super::keyboard::{Key, Keyboard};
use crate::system::terminal;

const KEYS: &str = "→ or space: next   ← or b: back   g, e: first, last   q: quit ";

pub fn step_through(view: &TraceView, keyboard: &mut Keyboard) -> Result<()> {
    terminal::write_text(&view.heading())?;
    let mut at = 0;
    let last = view.trace.steps.len();
    loop {
        let slide = format!("\n{}\n", view.slide(at));
        terminal::write_text(&slide)?;
        at = match keyboard.key(KEYS) {
            Key::Next if at == last => return Ok(()),
            Key::Next => at + 1,
            Key::Back => at.saturating_sub(1),
            Key::First => 0,
            Key::Last => last,
            Key::Other => at,
            Key::Quit => return Ok(()),
        };
        // The slide, the line end after it, and the prompt.
        keyboard.erase(slide.lines().count() + 2);
    }
}
