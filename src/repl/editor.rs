//! The line editor: rustyline, with history across runs, completion, colours, and single key presses.

use std::borrow::Cow;
use std::cell::Cell;
use std::io;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use hissho_workbench::{Completion, Vocabulary};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::FileHistory;
use rustyline::{
    Cmd, ColorMode, CompletionType, ConditionalEventHandler, Config, Context, Event, EventContext, EventHandler,
    KeyCode, KeyEvent, Modifiers, RepeatCount,
};

use super::highlight;
use super::keyboard::{Key, Typed};
use crate::system::terminal;

const HISTORY_ENTRIES: usize = 2_000;

pub struct Editor {
    editor: rustyline::Editor<Helper, FileHistory>,
    history: Option<PathBuf>,
    catcher: KeyCatcher,
    has_caught: bool,
}

#[derive(Default)]
struct Helper {
    vocabulary: Vocabulary,
    /// A finished line keeps no mark on its brackets.
    is_finished: Cell<bool>,
}

/// While it holds a key, the next press replaces that and ends the line.
#[derive(Clone, Default)]
struct KeyCatcher(Arc<Mutex<Option<Option<Key>>>>);

fn history_file() -> Option<PathBuf> {
    let path = match std::env::var_os("HISSHO_HISTORY") {
        Some(path) => PathBuf::from(path),
        None => dirs::data_local_dir()?.join("hissho").join("history"),
    };
    // The editor would change the permissions of a device such as `/dev/null`.
    let is_special = path.exists() && !path.is_file();
    std::fs::create_dir_all(path.parent()?).ok().filter(|()| !is_special).map(|()| path)
}

impl Editor {
    pub fn new() -> Option<Editor> {
        let color = if terminal::colors_input() { ColorMode::Forced } else { ColorMode::Disabled };
        let config = Config::builder().max_history_size(HISTORY_ENTRIES).ok()?;
        let config = config.completion_type(CompletionType::List).color_mode(color).keyseq_timeout(Some(300)).build();
        let mut editor = rustyline::Editor::with_config(config).ok()?;
        let catcher = KeyCatcher::default();
        editor.set_helper(Some(Helper::default()));
        editor.bind_sequence(Event::Any, EventHandler::Conditional(Box::new(catcher.clone())));
        let history = history_file();
        // A history that is missing or cannot be kept is no reason to stop.
        history.iter().for_each(|path| editor.load_history(path).unwrap_or_default());
        Some(Editor { editor, history, catcher, has_caught: false })
    }

    pub fn set_vocabulary(&mut self, vocabulary: Vocabulary) {
        if let Some(helper) = self.editor.helper_mut() {
            helper.vocabulary = vocabulary;
        }
    }

    pub fn line(&mut self, prompt: &str) -> Typed {
        match self.editor.readline(prompt) {
            Ok(line) => Typed::Line(line),
            Err(ReadlineError::Interrupted | ReadlineError::Signal(_)) => Typed::Interrupt,
            // Bytes that are not text lose the line, and nothing more.
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => Typed::Interrupt,
            Err(_) => Typed::End,
        }
    }

    /// Written at once, so that it outlasts any end of the process.
    pub fn remember(&mut self, entry: &str) {
        if let (Ok(true), Some(path)) = (self.editor.add_history_entry(entry.trim()), &self.history) {
            self.editor.append_history(path).unwrap_or_default();
        }
    }

    /// A terminal that knows no single keys gives a line.
    pub fn key(&mut self, prompt: &str) -> Result<Key, Typed> {
        self.catcher.replace(Some(None));
        let typed = self.line(prompt);
        let key = self.catcher.replace(None).flatten();
        self.has_caught = key.is_some();
        key.ok_or(typed)
    }

    pub fn erase(&self, lines: usize) {
        if self.has_caught && !terminal::is_json() {
            write!(io::stdout(), "\x1b[{lines}F\x1b[J").unwrap_or_default();
        }
    }
}

impl KeyCatcher {
    fn replace(&self, state: Option<Option<Key>>) -> Option<Option<Key>> {
        std::mem::replace(&mut *self.0.lock().ok()?, state)
    }
}

impl ConditionalEventHandler for KeyCatcher {
    fn handle(&self, event: &Event, _: RepeatCount, _: bool, _: &EventContext) -> Option<Cmd> {
        let KeyEvent(code, modifiers) = *event.get(0)?;
        *self.0.lock().ok()?.as_mut()? = Some(match code {
            KeyCode::Char('C' | 'D') if modifiers == Modifiers::CTRL => Key::Quit,
            KeyCode::Char('J' | 'M') if modifiers == Modifiers::CTRL => Key::Next,
            KeyCode::Char(letter) => Key::of(letter.to_string().trim()).unwrap_or(Key::Other),
            KeyCode::Right | KeyCode::Down | KeyCode::PageDown | KeyCode::Enter => Key::Next,
            KeyCode::Left | KeyCode::Up | KeyCode::PageUp | KeyCode::Backspace => Key::Back,
            KeyCode::Home => Key::First,
            KeyCode::End => Key::Last,
            KeyCode::Esc => Key::Quit,
            _ => Key::Other,
        });
        Some(Cmd::AcceptLine)
    }
}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let pair = |word: String| Pair { display: word.clone(), replacement: word };
        Ok(match self.vocabulary.complete(&line[..cursor]) {
            Completion::Words(start, words) => (start, words.into_iter().map(pair).collect()),
            Completion::Paths => FilenameCompleter::new().complete_path(line, cursor).unwrap_or_default(),
        })
    }
}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, cursor: usize) -> Cow<'l, str> {
        highlight::paint(line, (!self.is_finished.get()).then_some(cursor)).into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        highlight::styled(highlight::PROMPT, prompt).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.is_finished.set(kind == CmdKind::ForcedRefresh);
        true
    }
}

impl rustyline::hint::Hinter for Helper {
    type Hint = String;
}

impl rustyline::validate::Validator for Helper {}

impl rustyline::Helper for Helper {}
