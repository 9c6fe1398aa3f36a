//! The operators, on every kind of value but positions.

use std::cmp::Ordering;
use std::sync::Arc;

use hissho_base::{Diagnostic, Result, Severity, bail, memory, mistake};

use super::{arithmetic, forms, watched};
use crate::check::tree::{Binary, Collect, Comparison};
use crate::value::{Cells, Kind, List, Map, Mark, Set, Value};

const FEW_MEMBERS: usize = 1_000;

/// `left = left operator right`, in place so that growing a list or a set takes no copy.
#[inline]
pub fn apply(left: &mut Value, operator: Binary, right: &Value) -> Result<()> {
    if let (Value::Int(a), Value::Int(b)) = (&mut *left, right)
        && let Some(result) = arithmetic::on_words(*a, operator, *b)
    {
        *a = result;
        return Ok(());
    }
    apply_to_any(left, operator, right)
}

pub fn binary(left: &Value, operator: Binary, right: &Value) -> Result<Value> {
    let mut result = left.clone();
    apply(&mut result, operator, right).map(|()| result)
}

fn apply_to_any(left: &mut Value, operator: Binary, right: &Value) -> Result<()> {
    use Binary::*;
    if left.mark().is_some() || right.mark().is_some() {
        return apply_to_items(left, operator, right);
    }
    let each = |items: &[Value], operate: &dyn Fn(usize, &Value) -> Result<Value>| {
        let results = items.iter().enumerate().map(|(at, item)| operate(at, item));
        memory::with_stack(|| results.collect::<Result<Vec<_>>>()).map(Value::tuple)
    };
    *left = match (&mut *left, operator, right) {
        (Value::List(list), Add, Value::List(more)) => {
            memory::ensure(if Arc::strong_count(list) > 1 { list.len() } else { 0 }, size_of::<Value>())?;
            let items = Arc::make_mut(list).items_mut()?;
            return memory::reserve(items, more.len()).map(|()| items.extend(more.iter()));
        }
        (Value::Str(text), Add, Value::Str(more)) => {
            return memory::ensure(text.len() + more.len(), 2).map(|()| Arc::make_mut(text).push_str(more));
        }
        (Value::Set(_) | Value::Cells(_), Or | Xor | And | Subtract, Value::Set(_) | Value::Cells(_)) => {
            return on_sets(left, operator, right);
        }
        (Value::Tuple(a), Add | Subtract, Value::Tuple(b)) if a.len() == b.len() => {
            each(a, &|at, item| binary(item, operator, &b[at]))?
        }
        (Value::Tuple(a), Multiply | FloorDivide, _) if right.is_number() => {
            each(a, &|_, it| binary(it, operator, right))?
        }
        (factor, Multiply, Value::Tuple(b)) if factor.is_number() => {
            each(b, &|_, item| binary(factor, operator, item))?
        }
        (Value::Form(_), Add | Subtract | Multiply, _) | (_, Add | Subtract | Multiply, Value::Form(_)) => {
            forms::operate(left, operator, right)?
        }
        (Value::List(_) | Value::Str(_), Multiply, _) if right.is_number() => repeat(left, right)?,
        (count, Multiply, Value::List(_) | Value::Str(_)) if count.is_number() => repeat(right, count)?,
        (number, ..) if number.is_number() && right.is_number() => arithmetic::apply(number, operator, right)?,
        (own, Xor, _) if let Some([a, b]) = forms::with_an_infinite(own, right) => a.plus(&b).into(),
        _ => return Err(unsuited(left, operator, right)),
    };
    Ok(())
}

/// The result takes on the marks, unless it is a collection that an item has only lengthened, as in `[0] * x`.
#[cold]
fn apply_to_items(left: &mut Value, operator: Binary, right: &Value) -> Result<()> {
    let mark = Mark::of_result(left.mark().into_iter().chain(right.mark()));
    let is_container = |value: &Value| matches!(value, Value::List(_) | Value::Set(_));
    let is_lengthened = is_container(left) || is_container(right);
    left.unmark();
    apply(left, operator, right.bare())?;
    if !is_lengthened {
        *left = std::mem::take(left).marked(mark);
    }
    Ok(())
}

pub fn unsuited(left: &Value, operator: Binary, right: &Value) -> Diagnostic {
    let error = mistake!("cannot use `{}` on {} and {}", operator.spelling(), left.described(), right.described());
    error.hint(match (left.kind().family(), operator, right.kind().family()) {
        (Kind::Set, Binary::Add, Kind::Set) => "the union of sets is written `|`",
        (Kind::Set, _, _) => "to add or remove one member, write it as a set: `{x}`",
        (Kind::List, Binary::Add, _) => "to add one item, write it as a list: `xs + [x]`",
        (Kind::List, Binary::Subtract, _) => "`without(xs, i)` drops an item, and `-` works on sets",
        (Kind::Bool, _, Kind::Bool) => "bools take `and`, `or`, `not` and `!=`",
        (Kind::String, Binary::Add, _) | (_, Binary::Add, Kind::String) => "`str(x)` gives the text of a value",
        (Kind::Tuple, _, Kind::Tuple) => "tuples of one length add and subtract, item by item",
        _ => "both sides must be of a kind that the operator takes",
    })
}

fn repeat(sequence: &Value, count: &Value) -> Result<Value> {
    let count = count.as_count()?;
    if let Value::Str(text) = sequence {
        return memory::ensure(text.len(), count).map(|()| text.repeat(count).into());
    }
    let items = sequence.to_vec()?;
    let length = items.len().saturating_mul(count);
    let mut repeated = Vec::new();
    memory::reserve(&mut repeated, length)?;
    repeated.extend(items.iter().cycle().take(length).cloned());
    Ok(repeated.into())
}

fn on_sets(left: &mut Value, operator: Binary, right: &Value) -> Result<()> {
    let on_board = |board, set: &Value| match operator {
        Binary::Or | Binary::Xor => Cells::of(board, set),
        _ if set.any_within(&|it| it.kind() == Kind::Float) => {
            Ok(Cells::new(board, board.cells().filter(|&cell| contains(set, &cell.into()) == Ok(true))))
        }
        _ => Ok(Cells::new(board, set.items()?.filter_map(|member| member.to_pair()))),
    };
    match (&mut *left, right) {
        (Value::Cells(a), Value::Cells(b)) if a.board != b.board => {
            bail!("cannot use `{}` on cells of a {} board and of a {} board", operator.spelling(), a.board, b.board)
        }
        (Value::Cells(a), Value::Cells(b)) => on_cells(Arc::make_mut(a), operator, b),
        (Value::Cells(a), _) => on_board(a.board, right).map(|b| on_cells(Arc::make_mut(a), operator, &b))?,
        (_, Value::Cells(b)) if operator != Binary::Subtract => {
            let mut cells = on_board(b.board, left)?;
            on_cells(&mut cells, operator, b);
            *left = cells.into();
        }
        // A few members are put in place, so that a loop of such changes copies nothing.
        (Value::Set(a), Value::Set(b))
            if (operator == Binary::And || b.len() > FEW_MEMBERS)
                && let Some([a, b]) = a.runs_of_both(b) =>
        {
            let runs = match operator {
                Binary::Or => a.union(&b),
                Binary::And => a.without(&a.without(&b)),
                Binary::Xor => a.without(&b).union(&b.without(&a)),
                _ => a.without(&b),
            };
            *left = Set::from_runs(runs)?.into();
        }
        (Value::Set(a), _) if operator == Binary::And || operator == Binary::Subtract && a.len() < right.size()? => {
            let mut kept = Vec::new();
            for member in watched(left)? {
                let member = member?;
                if contains(right, &member)? == (operator == Binary::And) {
                    kept.push(member);
                }
            }
            *left = Value::set(kept);
        }
        (Value::Set(a), _) => {
            let set = Arc::make_mut(a);
            for member in watched(right)? {
                let member = member?;
                let stays = operator == Binary::Or || operator == Binary::Xor && !set.contains(&member);
                set.put(member, stays)?;
            }
        }
        _ => unreachable!("both sides are sets or cells"),
    }
    Ok(())
}

fn on_cells(left: &mut Cells, operator: Binary, right: &Cells) {
    for (word, other) in left.bits.iter_mut().zip(&right.bits) {
        *word = match operator {
            Binary::Or => *word | other,
            Binary::Xor => *word ^ other,
            Binary::And => *word & other,
            _ => *word & !other,
        };
    }
}

pub fn negate(value: &Value) -> Result<Value> {
    match value {
        Value::Item(item) => Ok(negate(&item.value)?.marked(Mark::of_result([item.mark]))),
        Value::Float(number) => Ok(Value::Float(-number)),
        Value::Form(_) => binary(&Value::Int(0), Binary::Subtract, value),
        Value::Tuple(items) => {
            memory::with_stack(|| items.iter().map(negate).collect::<Result<Vec<_>>>()).map(Value::tuple)
        }
        _ if value.is_number() => binary(&Value::Int(0), Binary::Subtract, value),
        _ => Err(value.mismatch("a number or a tuple after `-`")),
    }
}

pub fn range(first: &Value, last: &Value) -> Result<Value> {
    let first = first.bare();
    let last = last.bare();
    match (first, last) {
        (Value::Int(first), Value::Int(last)) => Ok(List::range(*first, *last)?.into()),
        (_, &Value::Float(f64::INFINITY)) => {
            bail!("an open range stands only in the sweep of `theorem`, alone or in `cartesian`"; hint: "give this one an end")
        }
        _ => super::collections::range(first, last, None).map_err(|error| match error.severity {
            Severity::Limit => error.hint("a range takes no room only while its ends are within the limit of 64 bits"),
            _ => error,
        }),
    }
}

/// Makes a list, a set or a map of a list of items. A map's items are pairs, and a later key wins.
pub fn collect(collect: Collect, items: Value) -> Result<Value> {
    match collect {
        Collect::List => Ok(items),
        Collect::Set => Ok(Set::of(&items)?.into()),
        Collect::Map => {
            let entry = |pair: Value| Ok((super::access::item(&pair, 1)?, super::access::item(&pair, 2)?));
            let mut map = Map::new();
            watched(&items)?.try_for_each(|pair| entry(pair?).map(|(key, value)| drop(map.insert(key, value))))?;
            Ok(map.into())
        }
    }
}

#[inline]
pub fn compare(left: &Value, comparison: Comparison, right: &Value) -> Result<bool> {
    let left = left.bare();
    let right = right.bare();
    match (left, right) {
        (Value::Int(a), Value::Int(b)) if let Some(truth) = holds(a.cmp(b), comparison) => Ok(truth),
        _ => compare_any(left, comparison, right),
    }
}

#[inline]
pub fn holds(order: Ordering, comparison: Comparison) -> Option<bool> {
    Some(match comparison {
        Comparison::Equal => order.is_eq(),
        Comparison::NotEqual => order.is_ne(),
        Comparison::Less => order.is_lt(),
        Comparison::LessOrEqual => order.is_le(),
        Comparison::Greater => order.is_gt(),
        Comparison::GreaterOrEqual => order.is_ge(),
        Comparison::In | Comparison::NotIn => return None,
    })
}

/// Whether a value may be tested for equality with any other.
pub fn is_blank(value: &Value) -> bool {
    matches!(value, Value::None) || *value == Value::EMPTY
}

fn compare_any(left: &Value, comparison: Comparison, right: &Value) -> Result<bool> {
    use Comparison::*;
    let family = left.kind().family();
    let is_subset = |a: &Value, b: &Value| match (a, b) {
        (Value::Set(a), Value::Set(b)) if let (Set::Runs(a), Set::Runs(b)) = (&**a, &**b) => {
            Ok(a.without(b).len() == 0)
        }
        _ => Ok(a.items()?.all(|member| contains(b, &member) == Ok(true))),
    };
    match comparison {
        In | NotIn => Ok(contains(right, left)? == (comparison == In)),
        _ if forms::are_compared(left, right) => forms::compare(left, comparison, right),
        Equal | NotEqual if let Some([a, b]) = forms::with_an_infinite(left, right) => {
            Ok((a == b) == (comparison == Equal))
        }
        Equal | NotEqual if family == right.kind().family() || is_blank(left) || is_blank(right) => {
            Ok((left == right) == (comparison == Equal))
        }
        _ if family != right.kind().family() => {
            let error = mistake!("cannot compare {} with {}", left.described(), right.described());
            let is_mixed = [family, right.kind().family()].iter().all(|it| [Kind::List, Kind::Set].contains(it));
            let is_quoted = [family, right.kind().family()].iter().all(|it| [Kind::Symbol, Kind::String].contains(it));
            Err(if is_mixed {
                error.hint("convert one side with `set` or `list`")
            } else if is_quoted {
                error.hint("a symbol is written without quotes")
            } else {
                error
            })
        }
        Less | LessOrEqual if family == Kind::Set => {
            is_subset(left, right).map(|is| is && (comparison != Less || left.size() != right.size()))
        }
        _ if family == Kind::Set => compare_any(right, if comparison == Greater { Less } else { LessOrEqual }, left),
        _ => Ok(holds(left.cmp(right), comparison) == Some(true)),
    }
}

pub fn contains(collection: &Value, value: &Value) -> Result<bool> {
    let value = value.bare();
    Ok(match collection {
        Value::Tuple(items) => items.contains(value),
        Value::List(list) => list.contains(value),
        Value::Set(set) => set.contains(value),
        Value::Map(map) => map.contains_key(value),
        Value::Cells(cells) => match value.to_pair() {
            Some(cell) => cells.contains(cell),
            // As in a plain set, `(1.0, 2)` equals a cell.
            None => value.kind() == Kind::Tuple && cells.iter().any(|cell| *value == cell.into()),
        },
        Value::Grid(grid) => match value.to_pair() {
            Some(cell) => grid.board.index(cell).is_some(),
            None => {
                return Err(value.mismatch("a cell before `in` a grid").hint("for a value, write `v in values(g)`"));
            }
        },
        Value::Str(text) => text.contains(value.as_str()?),
        _ => return Err(collection.mismatch("a collection after `in`")),
    })
}
