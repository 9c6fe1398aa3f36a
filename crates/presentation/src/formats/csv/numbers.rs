//! Numbers with a decimal point or a decimal comma, and with their digits in groups.

use hissho_base::{Diagnostic, Result, mistake, text, watch};
use hissho_language::value::Value;

use crate::formats::reading::number;

#[derive(Clone, Copy, PartialEq)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// Besides the mark that is not the decimal one.
const GROUP_MARKS: [char; 2] = [' ', '\''];

/// The cell's number under one convention. A code such as `007` has none, since it would lose its zeros.
pub fn read(typed: &str, mark: DecimalMark) -> Option<Value> {
    let (decimal, other) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let plain = text::plain(typed);
    let plain = plain.trim();
    let unsigned = plain.strip_prefix(['-', '+']).unwrap_or(plain);
    let sign = &plain[..plain.len() - unsigned.len()];
    let (whole, rest) = unsigned.split_at(unsigned.find([decimal, 'e', 'E']).unwrap_or(unsigned.len()));
    let groups: Vec<_> = whole.split(|it| it == other || GROUP_MARKS.contains(&it)).collect();

    let is_code = whole.len() > 1 && whole.starts_with('0');
    let is_grouped_well = groups.len() == 1 || are_groups(&groups);
    if is_code || !is_grouped_well || rest.contains(other) {
        return None;
    }
    number(&format!("{sign}{}{}", groups.concat(), rest.replacen(decimal, ".", 1)))
}

/// By thousands, or in the Indian way, as in `12,34,567`.
fn are_groups(groups: &[&str]) -> bool {
    let [first, middle @ .., last] = groups else { return false };
    let all_have = |length: usize| (1..=length).contains(&first.len()) && middle.iter().all(|it| it.len() == length);
    last.len() == 3 && (all_have(3) || all_have(2))
}

/// Whether the two conventions read it as different numbers, as they do `5.478`.
pub fn is_ambiguous(typed: &str) -> bool {
    read(typed, DecimalMark::Point).zip(read(typed, DecimalMark::Comma)).is_some_and(|(point, comma)| point != comma)
}

/// Such as `5;2`, which a split at the commas of `1,5;2,5` leaves.
pub fn are_run_together(cell: &str) -> bool {
    let pieces: Vec<_> = cell.trim().split([';', '\t']).collect();
    pieces.len() > 1 && pieces.iter().all(|piece| number(piece).is_some())
}

/// The convention that the cells show. Nothing where each cell can go by the one that reads it.
pub fn decimal_mark(records: &[csv::StringRecord], has_commas_between: bool) -> Result<Option<DecimalMark>> {
    let mut only_point = None;
    let mut only_comma = None;
    let mut open = None;
    for cell in records.iter().flatten().filter(|cell| text::plain(cell).contains(['.', ','])) {
        watch::check()?;
        match (read(cell, DecimalMark::Point), read(cell, DecimalMark::Comma)) {
            (Some(_), None) => only_point = only_point.or(Some(cell)),
            (None, Some(_)) => only_comma = only_comma.or(Some(cell)),
            // Commas between the cells speak for decimal points.
            (Some(_), Some(_)) if has_commas_between && !cell.contains(',') => {}
            (Some(_), Some(_)) => open = open.or(Some(cell)),
            (None, None) => {}
        }
    }
    match (only_point, only_comma, open) {
        (None, Some(cell), _) if has_commas_between => Err(ambiguous(cell, "a number or text")),
        (Some(_), None, _) => Ok(Some(DecimalMark::Point)),
        (None, Some(_), _) => Ok(Some(DecimalMark::Comma)),
        (.., Some(cell)) => Err(ambiguous(cell, "thousands or decimals")),
        (.., None) => Ok(has_commas_between.then_some(DecimalMark::Point)),
    }
}

pub fn ambiguous(cell: &str, readings: &str) -> Diagnostic {
    mistake!("{} is ambiguous: it could be {readings}", Value::from(cell).brief())
        .hint("give the file's decimal mark, as `load(path, decimal = \",\")` or `decimal = \".\"`")
}
