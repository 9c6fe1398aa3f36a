//! Reading and writing the items of lists, tuples, maps and grids.

use std::sync::Arc;

use hissho_base::{Diagnostic, Result, bail, memory, mistake, plural};

use super::operators;
use crate::value::{Items, Mark, Value};

/// From 0, if the index from 1 is within `length`.
#[inline]
pub fn offset(index: &Value, length: usize) -> Result<Option<usize>> {
    match index.bare() {
        Value::Big(_) => Ok(None),
        _ => Ok(usize::try_from(index.as_int()?).ok().and_then(|it| it.checked_sub(1)).filter(|&it| it < length)),
    }
}

/// `container[key]`, if it is there.
#[inline]
pub fn find(container: &Value, key: &Value) -> Result<Option<Value>> {
    Ok(match container {
        Value::List(list) => offset(key, list.len())?.and_then(|at| list.get(at)),
        Value::Tuple(items) => offset(key, items.len())?.map(|at| items[at].clone()),
        Value::Map(map) => map.get(key).cloned(),
        Value::Grid(grid) => {
            let cell = key.to_pair().ok_or_else(|| key.mismatch("a cell `(row, col)`"))?;
            grid.board.index(cell).map(|at| grid.values()[at].clone())
        }
        Value::Str(text) => {
            offset(key, text.len())?.and_then(|at| text.chars().nth(at)).map(|it| it.to_string().into())
        }
        Value::Record(record) if let Some(found) = record.view.as_ref().and_then(|view| view.index(key)) => {
            Some(found?)
        }
        Value::Item(whole) => find(&whole.value, key)?.map(|part| whole.part(part)),
        _ => return Err(not_indexable(container)),
    })
}

#[inline]
pub fn index(container: &Value, key: &Value) -> Result<Value> {
    let found = find(container, key)?.ok_or_else(|| missing(container, key))?;
    Ok(if matches!(key, Value::Int(_)) { found } else { looked_up(found, key) })
}

/// What a table gives for an item of a sort is computed from that item. A container stays a place to put things.
pub fn looked_up(found: Value, key: &Value) -> Value {
    let is_container = matches!(found, Value::List(_) | Value::Set(_) | Value::Map(_));
    found.marked(Mark::of_result(key.mark()).filter(|_| !is_container))
}

pub fn item(container: &Value, index: i64) -> Result<Value> {
    self::index(container, &Value::Int(index))
}

fn not_indexable(container: &Value) -> Diagnostic {
    let error = mistake!("{} cannot be indexed", container.described());
    match container {
        Value::Set(_) | Value::Cells(_) => error.hint("`list(s)` numbers its members, and `x in s` tests for one"),
        Value::Function(_) | Value::Position(_) => error.hint("a call is written with parentheses"),
        _ => error,
    }
}

#[cold]
pub fn missing(container: &Value, key: &Value) -> Diagnostic {
    let length = match container {
        Value::Map(_) => {
            return mistake!("the map has no key {}", key.brief()).hint("`get(m, key, default = ...)` allows for that");
        }
        Value::Grid(grid) if let Err(error) = grid.board.require(key) => return error,
        Value::Str(text) => text.chars().count(),
        _ => container.to_size().unwrap_or(0),
    };
    let noun = container.kind().noun();
    let error = mistake!("index {} is outside {noun} of {}", key.brief(), plural(length, "item"));
    if *key < Value::Int(1) { error.hint("lists start at 1; the last item is `last(xs)`") } else { error }
}

pub fn slice(container: &Value, first: &Value, last: &Value) -> Result<Value> {
    if let Value::Item(whole) = container {
        return Ok(whole.part(slice(&whole.value, first, last)?));
    }
    let length = match container {
        Value::List(list) => list.len(),
        Value::Tuple(items) => items.len(),
        Value::Str(text) => text.chars().count(),
        _ => return index(container, &operators::range(first, last)?),
    };
    let indices = match (offset(first, length)?, offset(last, length)?) {
        _ if last < first => 0..0,
        (Some(first), Some(last)) => first..last + 1,
        (None, _) => return Err(missing(container, first)),
        (_, None) => return Err(missing(container, last)),
    };
    Ok(match container {
        Value::List(list) => list.slice(indices).into(),
        Value::Str(text) => text.chars().take(indices.end).skip(indices.start).collect::<String>().into(),
        _ => container.to_vec()?[indices].to_vec().into(),
    })
}

/// `container[keys...] = value`. The last key may be new to a map, or a set of a grid's cells.
pub fn store(container: &mut Value, keys: &[Value], value: Value) -> Result<()> {
    let Some((last, path)) = keys.split_last() else {
        *container = value;
        return Ok(());
    };
    update(container, path, |container| match (container.bare_mut(), last) {
        (Value::Map(map), _) => {
            Arc::make_mut(map).insert(last.clone(), value);
            Ok(())
        }
        (Value::Grid(grid), Value::Set(_) | Value::Cells(_)) => {
            let indices = last.items()?.map(|cell| grid.board.require(&cell)).collect::<Result<Vec<_>>>()?;
            Arc::make_mut(grid).set(indices, value.bare())
        }
        (Value::Grid(grid), _) => {
            let index = grid.board.require(last)?;
            Arc::make_mut(grid).set([index], value.bare())
        }
        (container, _) => item_mut(container, last).map(|item| *item = value),
    })
}

/// Changes `container[keys...]`, which must be there, in place.
pub fn update(container: &mut Value, keys: &[Value], change: impl FnOnce(&mut Value) -> Result<()>) -> Result<()> {
    let mut place = container;
    for (at, key) in keys.iter().enumerate() {
        place = place.bare_mut();
        if let Value::Grid(grid) = place {
            let index = grid.board.require(key)?;
            let mut value = grid.values()[index].clone();
            if at + 1 < keys.len() {
                return Err(not_indexable(&value));
            }
            change(&mut value)?;
            return Arc::make_mut(grid).set([index], &value);
        }
        place = item_mut(place, key)?;
    }
    change(place)
}

#[inline]
fn item_mut<'a>(container: &'a mut Value, key: &Value) -> Result<&'a mut Value> {
    let at = match container {
        Value::Map(map) => map.contains_key(key).then_some(0),
        Value::List(_) | Value::Tuple(_) => offset(key, container.size()?)?,
        Value::Str(_) | Value::Record(_) => bail!("the items of {} cannot be changed", container.kind().noun()),
        _ => return Err(not_indexable(container)),
    };
    let Some(at) = at else { return Err(missing(container, key)) };
    Ok(match container {
        Value::List(list) => {
            if Arc::strong_count(list) > 1 {
                memory::ensure(list.len(), size_of::<Value>())?;
            }
            &mut Arc::make_mut(list).items_mut()?[at]
        }
        Value::Tuple(items) => &mut Arc::make_mut(items)[at],
        Value::Map(map) => Arc::make_mut(map).get_mut(key).expect("the key was just found"),
        _ => unreachable!("other kinds were refused"),
    })
}

/// The items that a tuple pattern of this length takes.
pub fn unpack(value: &Value, length: usize) -> Result<Items<'_>> {
    match value.bare() {
        Value::Tuple(_) | Value::List(_) if value.size()? == length => value.items(),
        _ => Err(value.mismatch(&format!("a tuple or a list of {}", plural(length, "item")))),
    }
}
