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
        let line = line.split_once('#').map_or(line, |(code, _)| code);
        let mut words = words(line.strip_prefix("memo ").unwrap_or(line));
        let keyword = words.next().unwrap_or("");
        let count = match keyword {
            "game" | "puzzle" | "fn" | "let" if line.starts_with(is_letter) => 1,
            "players" | "symbols" => usize::MAX,
            _ => 0,
        };
        words.take(count).map(move |name| (keyword, name))
    })
}

/// What a script may need of a file.
pub(super) enum Need<'f> {
    Nothing,
    /// All that it declares. Symbols such as `n` and `b` are in most scripts, and are not worth reading a game for.
    Symbols(Vec<&'f str>),
    Whole,
}

pub(super) fn need<'f>(file: &'f str, script: &str) -> Need<'f> {
    let mut symbols = Vec::new();
    let mut others = Vec::new();
    for (keyword, name) in declared_names(file) {
        if matches!(keyword, "players" | "symbols") { symbols.push(name) } else { others.push(name) }
    }
    // A near name counts, so that a slip gets its suggestion. A part of a word counts for the symbols in a grid.
    let has_one_of = |names: &[&str]| words(script).any(|word| nearest(word, names.iter().copied()).is_some());
    if has_one_of(&others) {
        Need::Whole
    } else if has_one_of(&symbols) || symbols.iter().any(|name| script.contains(name)) {
        Need::Symbols(symbols)
    } else {
        Need::Nothing
    }
}
