//! Finds the files of the library that a script needs.

use hissho_base::diagnostic::nearest;
use hissho_base::text::is_letter;
use hissho_base::{Result, mistake};
pub use hissho_examples::LIBRARY;

/// The files that hold the game of a built-in of the same name.
pub const BUILT_IN_GAMES: [&str; 2] = ["octal", "minimax_tree"];

pub fn library_file(name: &str) -> Result<&'static str> {
    LIBRARY.iter().find(|file| file.0 == name).map(|file| file.1).ok_or_else(|| {
        mistake!("the library has no file `{name}`")
            .hint("`hissho examples` lists the library; a file of your own is written `use \"path.game\"`")
            .suggest(name, LIBRARY.iter().map(|file| file.0))
    })
}

/// Whether the library serves the names that nothing else defines, without a `use`.
#[derive(Clone, Copy, PartialEq)]
pub enum Library {
    Unseen,
    Seen,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !is_letter(it)).filter(|word| !word.is_empty())
}

/// The names that a file of the library declares, each after its keyword. Parsing them all would take longer than
/// most small queries.
pub fn declared_names(file: &str) -> impl Iterator<Item = (&str, &str)> {
    file.lines().flat_map(|line| {
        let mut words = words(line.strip_prefix("memo ").unwrap_or(line));
        let keyword = words.next().unwrap_or("");
        let count = match keyword {
            "game" | "puzzle" | "fn" | "let" if line.starts_with(is_letter) => 1,
            "players" | "symbols" if !line.trim_start().starts_with('#') => usize::MAX,
            _ => 0,
        };
        words.take(count).map(move |name| (keyword, name))
    })
}

/// Whether a script may need this file.
pub(super) fn serves(file: &str, script: &str) -> bool {
    // A near name counts, so that a slip gets its suggestion. A part of a word counts for the symbols in a grid.
    let is_meant = |name| script.contains(name) || words(script).any(|word| nearest(word, [name]).is_some());
    declared_names(file).any(|(_, name)| is_meant(name))
}
