//! Where the REPL's input comes from: a line editor on a terminal, or else plain lines with no prompt.

use std::collections::VecDeque;
use std::io;
use std::io::{BufRead, IsTerminal, Read};

use hissho_base::{limits, text};
use hissho_language::syntax::left_open;
use hissho_workbench::{Command, Vocabulary};

use super::editor::Editor;

const PROMPT: &str = "hissho> ";
const PROMPT_FOR_MORE: &str = "   ...> ";

pub enum Typed {
    Line(String),
    Interrupt,
    End,
}

#[derive(Clone, Copy)]
pub enum Key {
    Next,
    Back,
    First,
    Last,
    Quit,
    Other,
}

impl Key {
    pub fn of(word: &str) -> Option<Key> {
        Some(match word {
            "" | "n" | "f" | "j" | "l" | "next" => Key::Next,
            "b" | "p" | "k" | "h" | "back" => Key::Back,
            "g" => Key::First,
            "e" | "G" => Key::Last,
            "q" | "quit" => Key::Quit,
            _ => return None,
        })
    }
}

pub struct Keyboard {
    editor: Option<Editor>,
    /// Lines that have been read and not yet used.
    waiting: VecDeque<String>,
}

impl Keyboard {
    pub fn new() -> Keyboard {
        let is_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
        Keyboard { editor: is_terminal.then(Editor::new).flatten(), waiting: VecDeque::new() }
    }

    pub fn is_terminal(&self) -> bool {
        self.editor.is_some()
    }

    /// Sets what Tab completes.
    pub(super) fn offer(&mut self, vocabulary: impl FnOnce() -> Vocabulary) {
        if let Some(editor) = &mut self.editor {
            editor.set_vocabulary(vocabulary());
        }
    }

    pub(super) fn put_back(&mut self, line: String) {
        self.waiting.push_front(line);
    }

    /// Pasted text comes whole, so that its definitions can use each other, unless it holds commands.
    pub(super) fn line(&mut self, prompt: &str) -> Typed {
        let typed = match (self.waiting.pop_front(), &mut self.editor) {
            (Some(line), _) => return Typed::Line(line),
            (None, Some(editor)) => editor.line(prompt),
            (None, None) => piped_line(),
        };
        match typed {
            Typed::Line(text) if text.contains(['\n', '\r']) && text.split(['\n', '\r']).any(Command::starts) => {
                self.waiting.extend(text.split(['\n', '\r']).map(str::to_owned));
                self.line(prompt)
            }
            typed => typed,
        }
    }

    /// Lines, for as long as a bracket is open. A command ends them too, so that a stray bracket swallows nothing.
    pub(super) fn entry(&mut self) -> Typed {
        let mut text = match self.line(PROMPT) {
            Typed::Line(line) => line,
            other => return other,
        };
        let is_code =
            Command::read(&text).is_none_or(|it| it.is_ok_and(|(it, _)| ["at", "trace", "step"].contains(&it.name)));
        let mut open = left_open(&text).filter(|_| is_code);
        while let Some(openers) = open.take().filter(|_| text.len() <= limits::SOURCE_BYTES) {
            match self.line(PROMPT_FOR_MORE) {
                Typed::Line(line) if Command::starts(&line) && !openers.ends_with('"') => self.put_back(line),
                Typed::Line(line) => {
                    open = left_open(&format!("{openers}\n{line}"));
                    text.extend(["\n", &line]);
                }
                Typed::Interrupt => return Typed::Interrupt,
                Typed::End => {}
            }
        }
        self.editor.iter_mut().for_each(|editor| editor.remember(&text));
        Typed::Line(text)
    }

    /// Without an editor a line stands for a key, and one that names none is left for the REPL.
    pub(super) fn key(&mut self, prompt: &str) -> Key {
        let typed = match &mut self.editor {
            Some(editor) if self.waiting.is_empty() => match editor.key(prompt) {
                Ok(key) => return key,
                Err(typed) => typed,
            },
            _ => self.line(prompt),
        };
        let Typed::Line(line) = typed else { return Key::Quit };
        Key::of(line.trim()).unwrap_or_else(|| {
            self.put_back(line);
            Key::Quit
        })
    }

    /// Clears so many lines above the cursor, where the terminal can.
    pub(super) fn erase(&self, lines: usize) {
        self.editor.iter().for_each(|editor| editor.erase(lines));
    }
}

fn piped_line() -> Typed {
    let mut bytes = Vec::new();
    match io::stdin().lock().take(limits::SOURCE_BYTES as u64).read_until(b'\n', &mut bytes) {
        Ok(0) | Err(_) => Typed::End,
        Ok(_) => Typed::Line(text::decode(&bytes).trim_end_matches(['\n', '\r']).to_owned()),
    }
}
