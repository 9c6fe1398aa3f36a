//! What Tab offers: names, commands, moves and paths.

use std::collections::BTreeSet;

use hissho_base::text::is_letter;
use hissho_engine::Engine;
use hissho_engine::queries::advice;
use hissho_language::check::table::{CONSTANTS, TABLE};
use hissho_language::check::{LIBRARY, declared_names};
use hissho_language::syntax::{CONTEXTUAL, RESERVED};
use hissho_language::value::{Position, Value};

use crate::commands::COMMANDS;
use crate::{Command, Workbench};

pub enum Completion {
    /// Where the text to replace starts, and what could stand there.
    Words(usize, Vec<String>),
    Paths,
}

#[derive(Default)]
pub struct Vocabulary {
    names: BTreeSet<String>,
    /// What may follow a dot, besides a function's name.
    members: BTreeSet<String>,
    moves: Vec<String>,
    is_in_play: bool,
}

impl Vocabulary {
    pub fn of(bench: &Workbench) -> Vocabulary {
        let library =
            LIBRARY.iter().flat_map(|(_, text)| declared_names(text)).filter(|it| it.0 != "let").map(|it| it.1);
        let fixed = TABLE.iter().map(|entry| entry.name()).chain(CONSTANTS).chain(RESERVED).chain(CONTEXTUAL);
        let own = bench.checker.names().keys().chain(bench.variables.keys()).cloned();
        let names = fixed.chain(library).chain(["here"]).map(str::to_owned).chain(own).collect();
        let games = bench.trail.last().into_iter().flat_map(|here| &here.parts).map(|part| part.variant.game());
        let mut members: BTreeSet<_> =
            games.flat_map(|game| game.fields.iter().chain(&game.parameters)).cloned().collect();
        if let Value::Record(record) = &bench.last_value {
            members.extend(record.fields.iter().map(|field| field.0.to_owned()));
        }
        let moves = bench.trail.last().map(|here| advice::some_move_texts(&bench.engine, here)).unwrap_or_default();
        Vocabulary { names, members, moves, is_in_play: false }
    }

    pub fn of_play(engine: &Engine, position: &Position, words: &[&str]) -> Vocabulary {
        let mut moves = advice::some_move_texts(engine, position);
        moves.extend(words.iter().map(|&word| word.to_owned()));
        Vocabulary { moves, is_in_play: true, ..Vocabulary::default() }
    }

    /// `line` ends at the cursor.
    pub fn complete(&self, line: &str) -> Completion {
        let (before, word) = line.split_at(line.trim_end_matches(is_letter).len());
        let (first, rest) = line.trim_start().split_once(' ').unwrap_or(("", ""));
        let command = first.strip_prefix(':').and_then(Command::named).map(|command| command.name);
        let commands = || COMMANDS.iter().map(|command| command.name);
        let (typed, candidates): (&str, Vec<&str>) = match command {
            _ if self.is_in_play => (line.trim_start(), self.moves.iter().map(String::as_str).collect()),
            _ if command == Some("load") || first == "use" && rest.starts_with('"') => {
                return Completion::Paths;
            }
            Some("go") => (rest.trim_start(), self.moves.iter().map(String::as_str).collect()),
            Some("help") => (word, self.names.iter().map(String::as_str).chain(commands()).collect()),
            _ if before.trim_start() == ":" => (word, commands().collect()),
            _ if before.trim() == "use" => (word, LIBRARY.iter().map(|file| file.0).collect()),
            // At the start of a line, Tab indents.
            _ if line.trim().is_empty() => return Completion::Words(line.len(), vec!["  ".to_owned()]),
            _ if before.ends_with('.') && self.members.iter().any(|it| it.starts_with(word)) => {
                (word, self.members.iter().map(String::as_str).collect())
            }
            _ => (word, self.names.iter().map(String::as_str).collect()),
        };
        let squeezed = |text: &str| text.replace(' ', "");
        let fitting: BTreeSet<_> =
            candidates.into_iter().filter(|it| squeezed(it).starts_with(&squeezed(typed))).collect();
        Completion::Words(line.len() - typed.len(), fitting.into_iter().map(str::to_owned).collect())
    }
}
