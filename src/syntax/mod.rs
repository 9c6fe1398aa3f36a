//! Text to a tree with spans.
//!
//! `brackets` first makes sure that brackets and quotes pair up and do not nest too deeply. Then pest
//! parses the text by `grammar/hissho.pest`, and the other modules turn its pairs into the [`ast`].

pub mod ast;
mod brackets;
mod declarations;
mod errors;
mod expressions;
pub mod operators;
mod reader;
mod statements;

use pest::Parser as _;

use crate::base::{FileId, Result};
pub use brackets::too_deep;
use reader::Reader;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/hissho.pest"]
struct Grammar;

/// Enough for pest, which recurses on the machine's stack, at the limit of nesting.
const PARSER_STACK: usize = 6 << 20;

pub fn parse(file: FileId, text: &str) -> Result<Vec<ast::Item>> {
    brackets::check(file, text)?;
    stacker::maybe_grow(PARSER_STACK, 2 * PARSER_STACK, || {
        let pairs = Grammar::parse(Rule::file, text).map_err(|error| errors::describe(file, text, &error))?;
        Reader::new(file).file(pairs)
    })
}
