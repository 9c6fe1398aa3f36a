//! The three ways to make a grid: by size, from rows, and from text.

use std::collections::HashMap;

use hissho_base::text::plain_character;
use hissho_base::{Result, bail, memory};
use unicode_normalization::UnicodeNormalization;

use super::{Arguments, Caller};
use crate::value::{Board, Grid, Symbol, Value};

pub fn grid(arguments: &Arguments, caller: &dyn Caller) -> Result<Value> {
    match (&arguments[0], arguments.get(1), arguments.get(2), arguments.get(3)) {
        (Value::Str(text), key, None, None) | (Value::Str(text), None, None, key) => {
            let key = key.map(composed_key).transpose()?.unwrap_or_default();
            let text: String = text.nfc().collect();
            // A character that the key names is a cell, whatever else it could mean.
            let is_named =
                |character: char| key.contains_key(&character) || key.contains_key(&plain_character(character));
            let is_cell = |character: &char| is_named(*character) || !character.is_whitespace();
            let rows = text
                .split(|character| matches!(character, '/' | '\n') && !is_named(character))
                .filter(|row| row.chars().any(|character| is_cell(&character)))
                .map(|row| row.chars().filter(is_cell).map(|character| meaning(character, &key, caller)).collect());
            from_rows(rows.collect::<Result<_>>()?)
        }
        (rows @ Value::List(_), None, None, None) => {
            from_rows(rows.items()?.map(|row| row.to_vec()).collect::<Result<_>>()?)
        }
        (rows, Some(cols), fill, None) => {
            let board = Board::new(rows.as_count()?, cols.as_count()?)?;
            memory::ensure(board.size(), size_of::<Value>())?;
            Ok(Grid::new(board, vec![fill.cloned().unwrap_or(Value::EMPTY); board.size()])?.into())
        }
        _ => bail!("these arguments do not make a grid";
            hint: "write `grid(rows, cols)`, `grid([[1, 2], [3, 4]])` or `grid(\"X./.O\")`"),
    }
}

/// The key by its characters, with accents and kana composed as they are in the text.
fn composed_key(key: &Value) -> Result<HashMap<char, Value>> {
    let Value::Map(key) = key else { return Err(key.mismatch("a map from characters to values")) };
    let character = |text: &Value| text.as_str().ok()?.nfc().collect::<String>().parse().ok();
    Ok(key.iter().filter_map(|(text, value)| Some((character(text)?, value.clone()))).collect())
}

fn meaning(character: char, key: &HashMap<char, Value>, caller: &dyn Caller) -> Result<Value> {
    let symbol = |name: char| Symbol::new(name.encode_utf8(&mut [0; 4]));
    match plain_character(character) {
        plain if let Some(value) = key.get(&character).or(key.get(&plain)) => Ok(value.clone()),
        '.' => Ok(Value::EMPTY),
        plain if let Some(digit) = plain.to_digit(10) => Ok(Value::Int(digit.into())),
        plain if caller.is_declared(symbol(plain)) => Ok(symbol(plain).into()),
        _ => bail!("the character {character:?} stands for nothing in a grid";
            hint: "declare it with `symbols`, or give it a meaning in `key = {{...}}`"),
    }
}

fn from_rows(rows: Vec<Vec<Value>>) -> Result<Value> {
    let board = Board::new(rows.len(), rows.first().map_or(0, Vec::len))?;
    if let Some(at) = rows.iter().position(|row| row.len() != rows[0].len()) {
        bail!(
            "the rows of a grid must be of one length, but row 1 has {} and row {} has {}",
            board.cols,
            at + 1,
            rows[at].len()
        );
    }
    Ok(Grid::new(board, rows.concat())?.into())
}
