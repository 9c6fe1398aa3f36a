//! The files of `examples/`, built into the binary.

use crate::base::diagnostic::nearest;
use crate::base::{Result, mistake};

macro_rules! library {
    ($($name:literal)*) => {
        /// Each file's name and text. The first line of a text says what it is.
        pub const LIBRARY: &[(&str, &str)] = &[$(($name, include_str!(concat!("../../examples/", $name, ".game")))),*];
    };
}

library! {
    "chomp" "coins" "connect_four" "counting" "digits" "domineering" "hex" "morris" "multiply" "nim" "othello" "queens"
    "sliding" "subtraction" "tictactoe" "wythoff"
}

pub fn library_file(name: &str) -> Result<&'static str> {
    LIBRARY.iter().find(|file| file.0 == name).map(|file| file.1).ok_or_else(|| {
        mistake!("the library has no file `{name}`")
            .hint("`hissho examples` lists the library; a file of your own is written `use \"path.game\"`")
            .suggest(name, LIBRARY.iter().map(|file| file.0))
    })
}

/// Whether the library serves the names that nothing else defines, without a `use`.
#[derive(Clone, Copy)]
pub enum Library {
    Unseen,
    Seen,
}

impl Library {
    /// Whether a script may need this file. Reading them all would take longer than most small queries.
    pub(super) fn serves(self, file: &str, script: &str) -> bool {
        fn words(text: &str) -> impl Iterator<Item = &str> {
            text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
        }
        let mut declared = file.lines().flat_map(|line| {
            let count = match line.split(' ').next() {
                Some("game" | "puzzle" | "fn" | "let" | "memo") => 1 + usize::from(line.starts_with("memo")),
                _ if line.trim_start().starts_with("players ") || line.trim_start().starts_with("symbols ") => {
                    usize::MAX
                }
                _ => 0,
            };
            words(line).skip(1).take(count)
        });
        // A near name counts, so that a slip gets its suggestion. A part of a word counts for the symbols in a grid.
        let is_meant = |name| script.contains(name) || words(script).any(|word| nearest(word, [name]).is_some());
        matches!(self, Library::Seen) && declared.any(is_meant)
    }
}
