//! One value as the text of a cell, and back.
//!
//! An apostrophe keeps a spreadsheet from running a cell, rounding it or making a date of it. Before a number that needs
//! that it stands once, and before text that looks like such a number, twice.

use hissho_base::text::{plain, plain_character};
use hissho_language::value::{Kind, Symbol, Value};
use num_rational::BigRational;

use super::numbers::{self, DecimalMark};
use crate::formats::reading::number;

/// What a spreadsheet keeps of an integer.
const EXACT_DIGITS: usize = 15;
/// A blank line is no row, so these stand for rows that would be blank.
const NO_CELLS: &str = "[]";
const NONE: &str = "none";

pub fn texts_of(row: &[Value]) -> Vec<String> {
    match row {
        [] => vec![NO_CELLS.to_owned()],
        _ if row.iter().all(|cell| matches!(cell, Value::None)) => vec![NONE.to_owned(); row.len()],
        _ => row.iter().map(text_of).collect(),
    }
}

pub fn values_of(record: &csv::StringRecord, mark: Option<DecimalMark>) -> Value {
    let cells = record.iter().filter(|_| !record.iter().eq([NO_CELLS]));
    Value::list(cells.map(|cell| value_of(cell, mark)))
}

fn text_of(value: &Value) -> String {
    let text = value.to_string();
    let core = text.trim_start_matches('\'');
    match value.kind() {
        Kind::None => String::new(),
        _ if value.is_number() && fragile_number(&text).is_some() => format!("'{text}"),
        // With a fourth decimal, it cannot be taken for thousands.
        Kind::Float if numbers::is_ambiguous(&text) => text + "0",
        _ if value.is_number() || word(&text).as_ref() == Some(value) => text,
        _ if fragile_number(core).is_some() => format!("''{text}"),
        _ if needs_guard(core) => format!("'{text}"),
        _ => text,
    }
}

fn value_of(cell: &str, mark: Option<DecimalMark>) -> Value {
    let core = cell.trim_start_matches('\'');
    match cell.len() - core.len() {
        0 => unguarded(cell, mark).unwrap_or_else(|| cell.into()),
        1 if let Some(number) = fragile_number(core) => number,
        _ if fragile_number(core).is_some() => cell[2..].into(),
        _ if needs_guard(core) => cell[1..].into(),
        _ => cell.into(),
    }
}

/// Nothing for text.
fn unguarded(cell: &str, mark: Option<DecimalMark>) -> Option<Value> {
    word(plain(cell).trim()).or_else(|| match mark {
        Some(mark) => numbers::read(cell, mark),
        None => numbers::read(cell, DecimalMark::Point).or_else(|| numbers::read(cell, DecimalMark::Comma)),
    })
}

fn word(text: &str) -> Option<Value> {
    Some(match text {
        "" | NONE => Value::None,
        "true" | "TRUE" => true.into(),
        "false" | "FALSE" => false.into(),
        "win" | "loss" | "draw" | "unknown" => Symbol::new(text).into(),
        _ => return None,
    })
}

/// A fraction, a long integer or an infinity, from just the text that it prints as.
fn fragile_number(text: &str) -> Option<Value> {
    let integer = |digits: &str| number(digits)?.as_big().ok();
    let value = match text.split_once('/') {
        Some((above, below)) => {
            BigRational::new(integer(above)?, integer(below).filter(|below| *below > 1.into())?).into()
        }
        None if text.trim_start_matches('-') == "inf" => Value::Float(text.parse().ok()?),
        None if text.trim_start_matches('-').len() > EXACT_DIGITS => integer(text)?.into(),
        None => return None,
    };
    (value.to_string() == text).then_some(value)
}

/// Whether a spreadsheet, or `load`, would take this text for something else.
fn needs_guard(text: &str) -> bool {
    let first = text.trim_start_matches(['\'', ' ']).chars().next().map(plain_character);
    let is_like_a_formula = matches!(first, Some('=' | '+' | '-' | '@' | '\t' | '\r' | '\n'));
    let is_like_a_number = text.chars().all(|it| it.is_ascii_digit() || "/-:.,;% \t".contains(it));
    is_like_a_formula
        || is_like_a_number
        || text == NO_CELLS
        || text.starts_with("sep=")
        || unguarded(text, None).is_some()
}
