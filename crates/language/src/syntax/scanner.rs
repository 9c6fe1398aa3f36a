//! Tells code from strings and comments, in any text, however broken or unfinished.

use std::ops::Range;

use hissho_base::text::{is_letter, plain_character};

#[derive(Clone, Copy, PartialEq)]
pub enum Piece {
    Code,
    Comment,
    Open(char),
    Close(char),
    OpenString,
    CloseString,
    Text,
    /// A backslash and the character after it.
    Escape,
    /// The line end that cuts off a string.
    Break,
    /// A lone `}` in an f-string.
    StrayBrace,
}

#[derive(Clone, Copy)]
struct Quote {
    mark: char,
    count: usize,
    /// A string that opens with a straight quote keeps the curly ones in it.
    is_straight: bool,
    is_format: bool,
}

pub struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// Strings, and brackets as `None`.
    open: Vec<Option<Quote>>,
}

impl Quote {
    fn is_mark(self, character: char) -> bool {
        if self.is_straight { character == self.mark } else { plain_character(character) == self.mark }
    }

    /// The length of its marks, if `text` starts with them.
    fn length_at(self, text: &str) -> Option<usize> {
        let mut characters = text.chars();
        (0..self.count).map(|_| characters.next().filter(|&it| self.is_mark(it)).map(char::len_utf8)).sum()
    }
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Scanner<'a> {
        Scanner { text, at: 0, open: Vec::new() }
    }

    /// Whether the piece just given lies in a string that a curly quote opened.
    pub fn is_in_curly_string(&self) -> bool {
        matches!(self.open.last(), Some(Some(quote)) if !quote.is_straight)
    }

    pub fn is_in_format(&self) -> bool {
        matches!(self.open.last(), Some(Some(quote)) if quote.is_format)
    }

    fn in_code(&mut self, rest: &str, first: char) -> (Piece, usize) {
        let piece = match plain_character(first) {
            '#' => return (Piece::Comment, rest.find('\n').unwrap_or(rest.len())),
            mark @ ('"' | '\'') => return (Piece::OpenString, self.open_string(rest, mark, mark == first)),
            bracket @ ('(' | '[' | '{') => {
                self.open.push(None);
                Piece::Open(bracket)
            }
            bracket @ (')' | ']' | '}') => {
                self.open.pop();
                Piece::Close(bracket)
            }
            _ => {
                let is_special =
                    |it| matches!(plain_character(it), '#' | '"' | '\'' | '(' | '[' | '{' | ')' | ']' | '}');
                return (Piece::Code, rest.find(is_special).unwrap_or(rest.len()));
            }
        };
        (piece, first.len_utf8())
    }

    fn open_string(&mut self, rest: &str, mark: char, is_straight: bool) -> usize {
        let mut before = self.text[..self.at].chars().rev().map(plain_character);
        let is_format = before.next() == Some('f') && !before.next().is_some_and(is_letter);
        let single = Quote { mark, count: 1, is_straight, is_format };
        let triple = Quote { count: 3, ..single };
        let quote = if mark == '"' && triple.length_at(rest).is_some() { triple } else { single };
        self.open.push(Some(quote));
        quote.length_at(rest).unwrap_or(1)
    }

    fn in_string(&mut self, rest: &str, first: char, quote: Quote) -> (Piece, usize) {
        if let Some(length) = quote.length_at(rest) {
            self.open.pop();
            return (Piece::CloseString, length);
        }
        match first {
            '\\' => (Piece::Escape, rest.chars().take(2).map(char::len_utf8).sum()),
            '{' | '}' if quote.is_format && rest[1..].starts_with(first) => (Piece::Text, 2),
            '{' if quote.is_format => self.in_code(rest, first),
            '}' if quote.is_format => (Piece::StrayBrace, 1),
            '\n' if quote.count == 1 => {
                self.open.pop();
                (Piece::Break, 1)
            }
            _ => {
                let taken = first.len_utf8();
                let is_special = |it| matches!(it, '\\' | '{' | '}' | '\n') || quote.is_mark(it);
                (Piece::Text, rest[taken..].find(is_special).map_or(rest.len(), |at| taken + at))
            }
        }
    }
}

impl Iterator for Scanner<'_> {
    type Item = (Piece, Range<usize>);

    fn next(&mut self) -> Option<(Piece, Range<usize>)> {
        let rest = &self.text[self.at..];
        let first = rest.chars().next()?;
        let (piece, length) = match self.open.last() {
            Some(&Some(quote)) => self.in_string(rest, first, quote),
            _ => self.in_code(rest, first),
        };
        self.at += length;
        Some((piece, self.at - length..self.at))
    }
}
