//! The declarations of a text that need not parse, going by its words and brackets.

use std::ops::Range;

use hissho_base::text::{is_letter, plain, plain_character};
use hissho_language::syntax::scanner::{Piece, Scanner};

const KEYWORDS: [&str; 10] = ["game", "puzzle", "fn", "let", "var", "state", "move", "players", "symbols", "for"];

/// A word or a sign in its plain spelling, a line end, or a whole string as `"`.
pub struct Token {
    pub text: String,
    pub range: Range<usize>,
    /// How many brackets are open around it. A bracket counts as outside itself.
    pub depth: usize,
}

pub struct Declaration {
    /// Its keyword, or `parameter`.
    pub kind: &'static str,
    pub name: String,
    pub name_range: Range<usize>,
    pub range: Range<usize>,
    /// The index of the declaration that holds it.
    pub parent: Option<usize>,
    /// The game that it extends.
    pub base: Option<String>,
}

impl Token {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(|it: char| is_letter(it) && !it.is_numeric())
    }
}

pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut depth = 0usize;
    let is_in_word = |it: char| is_letter(plain_character(it));
    for (piece, range) in Scanner::new(text) {
        depth = depth.saturating_sub(matches!(piece, Piece::Close(_)).into());
        let mut push = |text: String, range| tokens.push(Token { text, range, depth });
        match piece {
            Piece::Open(mark) | Piece::Close(mark) => push(mark.into(), range),
            Piece::OpenString => push("\"".to_owned(), range),
            Piece::Break => push("\n".to_owned(), range),
            Piece::Code => {
                let mut at = range.start;
                while let Some(first) = text[at..range.end].chars().next() {
                    let word = text[at..range.end].find(|it| !is_in_word(it)).unwrap_or(range.end - at);
                    let end = at + word.max(first.len_utf8());
                    if first == '\n' || !plain_character(first).is_whitespace() {
                        push(plain(&text[at..end]), at..end);
                    }
                    at = end;
                }
            }
            _ => {}
        }
        depth += usize::from(matches!(piece, Piece::Open(_)));
    }
    tokens
}

/// In the order of the text.
pub fn declarations(tokens: &[Token]) -> Vec<Declaration> {
    let mut found: Vec<Declaration> = Vec::new();
    // The declarations that have not ended, each with its depth.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let before = |back: usize| at.checked_sub(back).map_or("\n", |at| tokens[at].text.as_str());
        let next = tokens.get(at + 1);
        let is_end = matches!(token.text.as_str(), "\n" | ";");
        // A game that starts a line ends one that was left open.
        let starts_afresh = matches!(token.text.as_str(), "game" | "puzzle") && before(1) == "\n";
        open.retain(|&(_, depth)| !starts_afresh && (depth < token.depth || depth == token.depth && !is_end));
        if !is_end {
            open.iter().for_each(|&(index, _)| found[index].range.end = token.range.end);
        }
        let parent = open.last().copied();
        let own_kind = parent.filter(|it| it.1 == token.depth).map(|it| found[it.0].kind);
        let is_in_header = parent.is_some_and(|(index, depth)| {
            let opened = tokens[..at].iter().rev().take(200).find(|it| it.depth == depth);
            depth + 1 == token.depth
                && opened.is_some_and(|it| it.text == "(" && it.range.start == found[index].name_range.end)
        });
        let starts_statement = matches!(before(2), "\n" | ";" | "{" | "memo" | "fallback");
        let keyword = KEYWORDS.into_iter().find(|&it| it == before(1) && (starts_statement || it == "for"));
        let (kind, parent) = match (keyword, own_kind, before(1)) {
            _ if !token.is_word() || token.text == "inout" => continue,
            (Some(keyword), ..) => (keyword, parent),
            (_, Some(listed @ ("players" | "symbols")), ",") => (listed, open.iter().rev().nth(1).copied()),
            (_, Some("game" | "puzzle"), "extends") => {
                parent.into_iter().for_each(|it| found[it.0].base = Some(token.text.clone()));
                continue;
            }
            (.., "(" | "," | "inout" | "\n") if is_in_header && next.is_some_and(|it| it.text != "(") => {
                ("parameter", parent)
            }
            _ => continue,
        };
        let start = if keyword.is_some() { tokens[at - 1].range.start } else { token.range.start };
        if keyword.is_some_and(|it| it != "for") {
            open.push((found.len(), token.depth));
        }
        found.push(Declaration {
            kind,
            name: token.text.clone(),
            name_range: token.range.clone(),
            range: start..token.range.end,
            parent: parent.map(|it| it.0),
            base: None,
        });
    }
    found
}
