//! The built-ins on collections.

use hissho_base::{Result, bail, memory, mistake, watch};
use num_bigint::BigInt;

use super::{Arguments, Caller, access, gathered, given, operators, watched};
use crate::check::Builtin;
use crate::check::tree::{Binary, Comparison};
use crate::value::{Kind, List, Position, Set, Value};

fn or_default(builtin: Builtin, found: Option<Value>, default: Option<&Value>) -> Result<Value> {
    found.or_else(|| default.cloned()).ok_or_else(|| {
        mistake!("`{}` found no item", builtin.entry().name()).hint("add `default = ...` for an empty collection")
    })
}

/// The ends of each run of consecutive integers, for a collection that is kept so.
fn ranges(collection: &Value) -> Option<Vec<[i64; 2]>> {
    match collection {
        Value::List(list) if let List::Range { start, len: len @ 1.. } = **list => {
            Some(vec![[start, start + (len - 1) as i64]])
        }
        Value::Set(set) if let Set::Runs(runs) = &**set => Some(runs.iter().collect()),
        _ => None,
    }
}

/// The items with how often each repeats, for a list that is kept so.
fn repeats(collection: &Value) -> Option<impl Iterator<Item = (&Value, usize)>> {
    if let Value::List(list) = collection { list.runs() } else { None }
}

/// Without going through the items, where they are integers that are kept compactly.
fn quick_sum(collection: &Value) -> Option<BigInt> {
    if let Value::List(list) = collection
        && let Some(numbers) = list.naturals()
    {
        return Some(
            numbers.chunks(1 << 20).map(|it| BigInt::from(it.iter().copied().map(u64::from).sum::<u64>())).sum(),
        );
    } else if let Some(repeats) = repeats(collection) {
        return repeats.map(|(item, count)| Some(BigInt::from(item.to_int()?) * count)).sum();
    }
    let of_range = |[first, last]: [i64; 2]| (BigInt::from(first) + last) * (BigInt::from(last) - first + 1u8) / 2u8;
    Some(ranges(collection)?.into_iter().map(of_range).sum())
}

pub fn extreme(builtin: Builtin, arguments: &Arguments, caller: &mut dyn Caller) -> Result<Value> {
    let items = gathered(arguments);
    let distinct = repeats(&items).map(|repeats| Value::list(repeats.map(|it| it.0.clone())));
    let items = distinct.unwrap_or(items);
    let by = given(arguments, 1);
    let is_least = builtin == Builtin::Min;
    if by.is_none() && ranges(&items).is_some() {
        return or_default(builtin, end_item(&items, is_least)?, arguments.get(2));
    }
    let mut best: Option<(Value, Value)> = None;
    for item in watched(&items)? {
        let item = item?;
        let key = by.map_or(Ok(item.clone()), |by| caller.call(by, std::slice::from_ref(&item)))?;
        let is_better = best.as_ref().is_none_or(|(best_key, best_item)| {
            let holds = if is_least { key < *best_key } else { key > *best_key };
            let (left, right) =
                if item.mark().is_some() && key.mark().is_none() { (&item, best_item) } else { (&key, best_key) };
            caller.compared(left, if is_least { Comparison::Less } else { Comparison::Greater }, right, holds);
            holds
        });
        if is_better {
            best = Some((key, item));
        }
    }
    or_default(builtin, best.map(|best| best.1), arguments.get(2))
}

fn end_item(collection: &Value, is_first: bool) -> Result<Option<Value>> {
    Ok(match collection {
        _ if is_first => collection.items()?.next(),
        Value::List(list) => list.len().checked_sub(1).and_then(|last| list.get(last)),
        Value::Set(set) if let Set::Runs(runs) = &**set => runs.iter().next_back().map(|[_, last]| last.into()),
        _ => collection.items()?.last(),
    })
}

pub fn end(builtin: Builtin, collection: &Value, default: Option<&Value>) -> Result<Value> {
    or_default(builtin, end_item(collection, builtin == Builtin::First)?, default)
}

pub fn total(collection: &Value, operator: Binary, of_none: i64, caller: &mut dyn Caller) -> Result<Value> {
    if operator == Binary::Add
        && let Some(sum) = quick_sum(collection)
    {
        return Ok(sum.into());
    }
    let mut items = watched(collection)?;
    let mut total = items.next().unwrap_or(Ok(Value::Int(of_none)))?;
    if !total.is_number() && !matches!(total.kind(), Kind::Tuple | Kind::List | Kind::Position | Kind::Form) {
        let error = total.mismatch("numbers");
        return Err(if total.kind() == Kind::Bool { error.hint("`count` counts what is true") } else { error });
    }
    if total.as_position().is_ok_and(|position| !position.is_misere) {
        // Even a sum of one part drops that part if it has no move.
        caller.operate(&mut total, operator, &Position::sum([], false).into())?;
        let all = [Ok(total)].into_iter().chain(items).collect::<Result<Vec<_>>>()?;
        return by_halves(&all, operator, caller);
    }
    items.try_for_each(|item| caller.operate(&mut total, operator, &item?))?;
    Ok(total)
}

/// A sum of positions is copied whenever it is added to.
fn by_halves(items: &[Value], operator: Binary, caller: &mut dyn Caller) -> Result<Value> {
    if let [only] = items {
        return Ok(only.clone());
    }
    let (first, second) = items.split_at(items.len() / 2);
    let mut total = by_halves(first, operator, caller)?;
    let rest = by_halves(second, operator, caller)?;
    caller.operate(&mut total, operator, &rest)?;
    Ok(total)
}

pub fn nim_sum(collection: &Value) -> Result<Value> {
    let mut total = Value::Int(0);
    watched(collection)?.try_for_each(|item| operators::apply(&mut total, Binary::Xor, &item?)).map(|()| total)
}

/// Whether some item is `decisive`, for `any`; the opposite, for `all`.
pub fn quantify(collection: &Value, decisive: bool) -> Result<Value> {
    for item in watched(collection)? {
        if item?.as_bool()? == decisive {
            return Ok(decisive.into());
        }
    }
    Ok((!decisive).into())
}

pub fn count(collection: &Value, wanted: Option<&Value>, caller: &mut dyn Caller) -> Result<Value> {
    if let (Some(repeats), Some(wanted)) = (repeats(collection), wanted) {
        return Ok(repeats.filter(|it| it.0 == wanted).map(|it| it.1).sum::<usize>().into());
    }
    let mut count = 0usize;
    for item in watched(collection)? {
        let counts = match wanted {
            Some(wanted) => are_equal(&item?, wanted, caller),
            None => item?.as_bool()?,
        };
        count += usize::from(counts);
    }
    Ok(count.into())
}

fn are_equal(left: &Value, right: &Value, caller: &mut dyn Caller) -> bool {
    let holds = left == right;
    caller.compared(left, Comparison::Equal, right, holds);
    holds
}

pub fn mex(collection: &Value) -> Result<Value> {
    let size = collection.size()?;
    memory::ensure(size, 1)?;
    let mut is_seen = vec![false; size];
    for item in watched(collection)? {
        if let Ok(number) = usize::try_from(item?.as_big()?)
            && number < size
        {
            is_seen[number] = true;
        }
    }
    Ok(is_seen.iter().position(|is_seen| !is_seen).unwrap_or(size).into())
}

pub fn list(collection: &Value) -> Result<Value> {
    match collection {
        Value::List(_) => Ok(collection.clone()),
        Value::Str(text) => {
            memory::ensure(text.len(), 8 * size_of::<Value>()).map(|()| Value::list(text.chars().map(String::from)))
        }
        _ => Ok(collection.to_vec()?.into()),
    }
}

pub fn sort(collection: &Value, by: Option<&Value>, caller: &mut dyn Caller) -> Result<Value> {
    memory::ensure(collection.size()?, 4 * size_of::<Value>())?;
    let mut items = collection.to_vec()?;
    items.iter().try_for_each(refuse_item)?;
    let Some(by) = by else {
        items.sort();
        return Ok(items.into());
    };
    let mut keyed = items
        .into_iter()
        .map(|it| Ok((caller.call(by, std::slice::from_ref(&it))?, it)))
        .collect::<Result<Vec<_>>>()?;
    keyed.iter().try_for_each(|(key, _)| refuse_item(key))?;
    keyed.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(Value::list(keyed.into_iter().map(|pair| pair.1)))
}

fn refuse_item(value: &Value) -> Result<()> {
    if value.holds_items() {
        let error = mistake!(
            "the built-in `sort` cannot take the items of a trace, since its comparisons would not be counted"
        );
        let hint =
            "write that part of the sort yourself; to check the result, compare neighbours or use `counterexample`";
        return Err(error.hint(hint).because(hissho_base::Cause::LostItem));
    }
    Ok(())
}

pub fn range(first: &Value, last: &Value, step: Option<&Value>) -> Result<Value> {
    let step = step.unwrap_or(&Value::Int(1));
    if step.as_big()? == 0.into() {
        bail!("a range cannot have the step 0");
    }
    let steps = num_integer::Integer::div_floor(&(last.as_big()? - first.as_big()?), &step.as_big()?);
    let length = usize::try_from((steps + 1u8).max(0.into())).unwrap_or(usize::MAX);
    let mut items = Vec::new();
    let mut next = first.clone();
    memory::reserve(&mut items, length)?;
    for _ in 0..length {
        watch::check()?;
        items.push(next.clone());
        operators::apply(&mut next, Binary::Add, step)?;
    }
    Ok(items.into())
}

pub fn index_of(collection: &Value, wanted: &Value, caller: &mut dyn Caller) -> Result<Value> {
    for (at, item) in watched(collection)?.enumerate() {
        if are_equal(&item?, wanted, caller) {
            return Ok((at + 1).into());
        }
    }
    Ok(Value::Int(0))
}

/// Puts `new` in at `index`, or without it takes the item there out.
pub fn splice(collection: &Value, index: &Value, new: Option<&Value>) -> Result<Value> {
    let mut items = collection.to_vec()?;
    let at = access::offset(index, items.len() + usize::from(new.is_some()))?;
    match (at, new) {
        (None, _) => return Err(access::missing(&items.into(), index)),
        (Some(at), Some(new)) => items.insert(at, new.clone()),
        (Some(at), None) => drop(items.remove(at)),
    }
    Ok(items.into())
}

pub fn zip(left: &Value, right: &Value) -> Result<Value> {
    memory::ensure(left.size()?.min(right.size()?), 6 * size_of::<Value>())?;
    Ok(Value::list(left.items()?.zip(right.items()?).map(|(a, b)| Value::tuple([a, b]))))
}

pub fn union(sets: &Value) -> Result<Value> {
    let mut union = Value::from(Set::from_iter([]));
    for set in watched(sets)? {
        let set = set?;
        if set.kind().family() != Kind::Set {
            return Err(set.mismatch("sets or cells to join"));
        }
        operators::apply(&mut union, Binary::Or, &set)?;
    }
    Ok(union)
}

pub fn of_map(builtin: Builtin, map: &Value) -> Result<Value> {
    match (builtin, map) {
        (Builtin::Keys, Value::Map(map)) => Ok(Value::list(map.keys().cloned())),
        (Builtin::Keys, _) => Err(map.mismatch("a map")),
        (_, Value::Map(map)) => Ok(Value::list(map.values().cloned())),
        (_, Value::Grid(grid)) => Ok(grid.values().to_vec().into()),
        _ => Err(map.mismatch("a map or a grid")),
    }
}
