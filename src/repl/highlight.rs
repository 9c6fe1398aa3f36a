//! Colours a line as it is typed, and marks the bracket at the cursor and its partner.

use std::ops::Range;

use hissho_base::text::is_letter;
use hissho_language::check::Builtin;
use hissho_language::syntax::scanner::{Piece, Scanner};
use hissho_language::syntax::{CONTEXTUAL, RESERVED};

// Codes of the terminal's own palette, so that they suit its theme.
pub const PROMPT: &str = "1";
const COMMAND: &str = "1;34";
const KEYWORD: &str = "35";
const BUILT_IN: &str = "34";
const NUMBER: &str = "36";
const STRING: &str = "32";
const COMMENT: &str = "2";
const PAIRED: &str = "1;7";

pub fn styled(style: &str, text: &str) -> String {
    format!("\x1b[{style}m{text}\x1b[0m")
}

pub fn paint(line: &str, cursor: Option<usize>) -> String {
    let paired = cursor.and_then(|cursor| pair_at(line, cursor));
    let piece = |(piece, range): (Piece, Range<usize>)| {
        let text = &line[range.clone()];
        match piece {
            Piece::Code
                if range.start == 0
                    && let Some(rest) = text.strip_prefix(':') =>
            {
                let (command, rest) = text.split_at(1 + rest.find(|it| !is_letter(it)).unwrap_or(rest.len()));
                styled(COMMAND, command) + &words(rest)
            }
            Piece::Code => words(text),
            Piece::Comment => styled(COMMENT, text),
            Piece::Open(_) | Piece::Close(_) if paired.is_some_and(|pair| pair.contains(&range.start)) => {
                styled(PAIRED, text)
            }
            Piece::Open(_) | Piece::Close(_) | Piece::Break => text.to_owned(),
            _ => styled(STRING, text),
        }
    };
    Scanner::new(line).map(piece).collect()
}

fn words(code: &str) -> String {
    let word = |with_end: &str| {
        let (word, end) = with_end.split_at(with_end.trim_end_matches(|it| !is_letter(it)).len());
        match word {
            _ if word.starts_with(char::is_numeric) => styled(NUMBER, word) + end,
            _ if RESERVED.contains(&word) || CONTEXTUAL.contains(&word) => styled(KEYWORD, word) + end,
            _ if Builtin::named(word).is_some() => styled(BUILT_IN, word) + end,
            _ => with_end.to_owned(),
        }
    };
    code.split_inclusive(|it| !is_letter(it)).map(word).collect()
}

/// Where the bracket just before the cursor, or else the one under it, and its partner start.
fn pair_at(line: &str, cursor: usize) -> Option<[usize; 2]> {
    let mut open = Vec::new();
    let mut pairs = Vec::new();
    for (piece, range) in Scanner::new(line) {
        match piece {
            Piece::Open(_) => open.push(range),
            Piece::Close(_) => pairs.extend(open.pop().map(|opener| [opener, range])),
            _ => {}
        }
    }
    let find = |edge: fn(&Range<usize>) -> usize| pairs.iter().find(|pair| pair.iter().any(|it| edge(it) == cursor));
    find(|bracket| bracket.end).or(find(|bracket| bracket.start)).map(|[opener, closer]| [opener.start, closer.start])
}

#[test]
fn a_bracket_is_paired_past_those_in_strings_and_comments() {
    let line = "f(\")\", [1]) # (";
    assert_eq!(
        [11, 1, 8, 4, 15].map(|cursor| pair_at(line, cursor)),
        [Some([1, 10]), Some([1, 10]), Some([7, 9]), None, None]
    );
}
