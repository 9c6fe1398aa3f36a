//! Values and positions as bytes. Two get the same bytes only if no rule can tell them apart.

use hissho_base::{Result, memory, watch};
use hissho_language::value::{Board, List, Part, Position, State, Value};
use hissho_theory::forms::with_forms;
use indexmap::IndexSet;

use super::{put_bytes, put_number, put_signed};

pub(super) mod tag {
    pub const NONE: u8 = 0;
    pub const FALSE: u8 = 1;
    pub const TRUE: u8 = 2;
    pub const INTEGER: u8 = 3;
    pub const EXACT: u8 = 4;
    pub const SYMBOL: u8 = 5;
    pub const STRING: u8 = 6;
    pub const TUPLE: u8 = 7;
    pub const LIST: u8 = 8;
    pub const RANGE: u8 = 9;
    pub const SET: u8 = 10;
    pub const MAP: u8 = 11;
    pub const GRID: u8 = 12;
    pub const CELLS: u8 = 13;
    pub const FORM: u8 = 14;
    /// What no field can hold. Only fingerprints have it.
    pub const OTHER: u8 = 15;
}

/// The first of three or more consecutive integers, if the list is that.
fn start_of_range(list: &List) -> Option<i64> {
    let first = list.get(0)?.to_int().filter(|_| list.len() >= 3)?;
    let is_next = |(item, at): (Value, i64)| item.to_int().is_some_and(|it| first.checked_add(at) == Some(it));
    (matches!(list, List::Range { .. }) || list.iter().zip(0..).all(is_next)).then_some(first)
}

fn put_board(out: &mut Vec<u8>, tag: u8, board: Board) {
    out.push(tag);
    put_number(out, board.rows as u64);
    put_number(out, board.cols as u64);
}

fn put_text(out: &mut Vec<u8>, tag: u8, text: &str) {
    out.push(tag);
    put_bytes(out, text.as_bytes());
}

fn put_items(out: &mut Vec<u8>, tag: u8, collection: &Value) -> Result<()> {
    watch::check()?;
    out.push(tag);
    put_number(out, collection.size()? as u64);
    memory::with_stack(|| {
        collection.items()?.try_for_each(|item| put_value(out, &item))?;
        let Value::Map(map) = collection.bare() else { return Ok(()) };
        map.values().try_for_each(|item| put_value(out, item))
    })
}

pub fn put_value(out: &mut Vec<u8>, value: &Value) -> Result<()> {
    match value.bare() {
        Value::None => out.push(tag::NONE),
        Value::Bool(truth) => out.push(if *truth { tag::TRUE } else { tag::FALSE }),
        Value::Int(number) => {
            out.push(tag::INTEGER);
            put_signed(out, *number);
        }
        Value::Big(_) | Value::Fraction(_) => put_text(out, tag::EXACT, &value.to_text()?),
        Value::Symbol(symbol) => put_text(out, tag::SYMBOL, &symbol.name()),
        Value::Str(text) => put_text(out, tag::STRING, text),
        Value::Tuple(_) => put_items(out, tag::TUPLE, value)?,
        Value::List(list) if let Some(first) = start_of_range(list) => {
            out.push(tag::RANGE);
            put_signed(out, first);
            put_number(out, list.len() as u64);
        }
        Value::List(_) => put_items(out, tag::LIST, value)?,
        Value::Set(_) => put_items(out, tag::SET, value)?,
        Value::Map(_) => put_items(out, tag::MAP, value)?,
        Value::Grid(grid) => {
            put_board(out, tag::GRID, grid.board);
            let mut seen = IndexSet::<_, foldhash::fast::RandomState>::default();
            for value in grid.values() {
                let (number, is_new) = seen.insert_full(value);
                put_number(out, number as u64);
                if is_new {
                    put_value(out, value)?;
                }
            }
        }
        Value::Cells(cells) => {
            put_board(out, tag::CELLS, cells.board);
            out.extend(cells.bits.iter().flat_map(|word| word.to_le_bytes()).take(cells.board.size().div_ceil(8)));
        }
        &Value::Form(form) => {
            memory::ensure(with_forms(|forms| forms.length(form)) as usize, 2)?;
            let mut text = String::new();
            with_forms(|forms| forms.write_stored(&mut text, form)).map_err(|_| memory::exhausted())?;
            put_text(out, tag::FORM, &text);
        }
        _ => put_text(out, tag::OTHER, &value.to_text()?),
    }
    Ok(())
}

pub fn put_state(out: &mut Vec<u8>, state: &State) -> Result<()> {
    out.push(state.turn as u8);
    state.fields.iter().try_for_each(|field| put_value(out, field))
}

/// A position that play can reach from `root`. A part names its rules by the first of the root's parts that has them.
/// Says whether every part could.
pub fn put_position(out: &mut Vec<u8>, position: &Position, root: &Position) -> Result<bool> {
    let rules_of = |part: &Part| root.parts.iter().position(|it| it.variant.id == part.variant.id);
    put_number(out, 2 * position.parts.len() as u64 + u64::from(position.is_misere));
    for part in &position.parts {
        let Some(rules) = rules_of(part) else { return Ok(false) };
        put_number(out, 2 * rules as u64 + u64::from(part.is_negated));
        put_state(out, &part.state)?;
    }
    Ok(true)
}
