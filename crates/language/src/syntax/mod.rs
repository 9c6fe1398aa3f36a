//! Text to a tree with spans.
//!
//! `cleaning` gives the text its plain spelling, and `brackets` makes sure that brackets and quotes pair up and do
//! not nest too deeply. Then pest parses the text by `grammar/hissho.pest`, and the other modules turn its pairs
//! into the [`ast`].

pub mod ast;
mod brackets;
mod cleaning;
mod declarations;
mod errors;
mod expressions;
pub mod habits;
pub mod operators;
mod reader;
pub mod scanner;
mod statements;

use hissho_base::{Diagnostic, FileId, Result, Source, Sources, memory};
use hissho_grammar::{Grammar, Rule};
use pest::Parser as _;

pub use brackets::{left_open, too_deep};
use reader::Reader;

/// Enough for pest, which recurses on the machine's stack, at the limit of nesting.
const PARSER_STACK: usize = 6 << 20;

/// The words that no name may be.
pub const RESERVED: [&str; 30] = [
    "again", "and", "assert", "break", "continue", "else", "false", "fn", "for", "gain", "game", "if", "in", "inout",
    "let", "none", "not", "or", "previous", "puzzle", "require", "return", "split", "swap", "true", "turn", "use",
    "var", "while", "xor",
];

/// The words that are keywords only where their construct starts.
pub const CONTEXTUAL: [&str; 21] = [
    "assume", "cannot", "do", "estimate", "extends", "fallback", "goal", "known", "loses", "memo", "move", "only",
    "players", "score", "show", "state", "stuck", "symbols", "symmetry", "terminal", "wins",
];

/// `sources` gains the text, for showing diagnostics. `patched` may give another plain text to read, with the same offsets.
pub fn parse(
    sources: &Sources,
    name: String,
    text: &str,
    patched: impl FnOnce(&str) -> Option<String>,
) -> Result<(FileId, Vec<ast::Item>)> {
    let file = sources.add(cleaning::clean(name, text));
    let source = sources.get(file);
    let patched = patched(&source.plain);
    Ok((
        file,
        parse_plain(file, patched.as_deref().unwrap_or(&source.plain))
            .map_err(|error| with_curly_quotes(error, &source))?,
    ))
}

/// A curly quote that was meant as a string's contents ends it, and the error comes a little later.
fn with_curly_quotes(error: Diagnostic, source: &Source) -> Diagnostic {
    let before = error.span.map_or("", |span| &source.typed[..source.typed_range(span).end]);
    match before.rsplit('\n').next().is_some_and(|line| line.contains(['“', '”', '‘', '’'])) {
        true => error.note("this line has curly quotes: to keep one in a string, put straight quotes around it"),
        false => error,
    }
}

fn parse_plain(file: FileId, text: &str) -> Result<Vec<ast::Item>> {
    brackets::check(file, text)?;
    memory::with_stack_for_library(PARSER_STACK, || {
        let pairs = Grammar::parse(Rule::file, text).map_err(|error| errors::describe(file, text, &error))?;
        Reader::new(file).file(pairs)
    })
}
