//! Lets a [`Watcher`] see what a function does to the items of a list.

use hissho_base::{Diagnostic, Result, Span, memory, mistake};
use num_bigint::BigInt;

use super::places::Place;
use super::{Host, Machine};
use crate::builtins::access;
use crate::check::tree::{Comparison, FunctionId};
use crate::check::{Bound, Builtin, Power};
use crate::value::{Kind, Mark, Value};

/// Each involves at least one item, and has just happened.
#[derive(Clone, Copy)]
pub enum Deed<'a> {
    Compared { left: &'a Value, comparison: Comparison, right: &'a Value, holds: bool },
    Swapped(&'a Value, &'a Value),
    Wrote(&'a Value),
}

/// What a watcher keeps for one run of one `while` loop.
#[derive(Default)]
pub struct Rounds {
    pub count: usize,
    pub draws: u64,
    pub earlier: Vec<Vec<Value>>,
}

/// `stack` holds the frames of all calls. An error from any method stops the run.
pub trait Watcher {
    fn enter(&mut self, function: FunctionId, base: usize, stack: &[Value]) -> Result<()>;
    fn leave(&mut self);
    fn saw(&mut self, deed: Deed, span: Span, stack: &[Value]);
    /// A loop is about to test its condition. The first `live` slots of the frame are its variables.
    fn round(&mut self, rounds: &mut Rounds, live: usize, condition: Span, stack: &[Value]) -> Result<()>;
    /// The number below `count` that is drawn, unless it is left to chance.
    fn draw(&mut self, count: &BigInt) -> Option<u64>;
    /// The innermost call is ending in an error.
    fn failing(&mut self, stack: &[Value]);
    fn hears_output(&self) -> bool;
}

/// That of an item, or of the first item in a key such as `(A[i], i)`.
#[inline]
pub fn mark_in(operand: &Value) -> Option<Mark> {
    match operand {
        Value::Tuple(_) | Value::List(_) => {
            operand.items().ok()?.find_map(|part| memory::with_stack(|| mark_in(&part)))
        }
        _ => operand.mark(),
    }
}

/// A list is compared by its items only with another such list, which `xs == []` is not.
fn compares_items(left: &Value, right: &Value) -> bool {
    let is_list = |value: &Value| matches!(value, Value::List(_));
    match (mark_in(left), mark_in(right)) {
        (Some(_), Some(_)) => true,
        (Some(_), None) => !is_list(left),
        (None, Some(_)) => !is_list(right),
        (None, None) => false,
    }
}

impl<'a> Machine<'a> {
    pub fn watched(host: &'a dyn Host, watcher: &'a mut dyn Watcher, unwatched_rounds: usize) -> Machine<'a> {
        Machine {
            watcher: Some(watcher),
            unwatched_rounds,
            stack: Vec::with_capacity(64),
            ..Machine::new(host, Power::Print)
        }
    }

    #[inline]
    pub(super) fn tell(&mut self, deed: Deed, span: Span) {
        let Some(watcher) = &mut self.watcher else { return };
        let has_item = match deed {
            Deed::Compared { left, right, .. } => compares_items(left, right),
            Deed::Swapped(first, second) => first.mark().or(second.mark()).is_some(),
            Deed::Wrote(value) => value.mark().is_some(),
        };
        if has_item {
            watcher.saw(deed, span, &self.stack);
        }
    }

    /// Assigns, and tells of each element of a list that this sets.
    pub(super) fn write_watched(&mut self, place: &Place, value: Value, span: Span) -> Result<()> {
        let (root, last, path) = match place {
            Place::Path(root, keys) if let Some((last, path)) = keys.split_last() => (*root, last, path),
            Place::Path(..) => return self.write(place, value),
            Place::Tuple(places) => {
                let mut pairs = places.iter().zip(access::unpack(&value, places.len())?);
                return pairs.try_for_each(|(place, item)| self.write_watched(place, item, span));
            }
        };
        // In `counts[x] = counts[x] + 1`, what is stored is a tally and no item.
        let is_tally = last.mark().is_some() && !matches!(value.mark(), Some(Mark::Itself(_)));
        let value = if is_tally { value.bare().clone() } else { value };
        let container = self.read(&Place::Path(root, path.iter().cloned().collect()))?.kind();
        if container == Kind::Grid && value.mark().is_some() {
            return Err(lost_item("a grid cannot hold an item").hint("keep the items in a list of lists"));
        }
        self.write(place, value.clone())?;
        if container == Kind::List {
            self.tell(Deed::Wrote(&value), span);
        }
        Ok(())
    }

    /// For a collection that is about to be gone through.
    #[inline]
    pub(super) fn refuse_free_order(&self, collection: &Value) -> Result<()> {
        if self.watcher.is_some() && is_ordered_by_items(collection) {
            let error = lost_item("a set or a map puts its items in order by comparisons of its own");
            return Err(error.hint("keep the items in a list"));
        }
        Ok(())
    }

    /// Takes the marks off where a built-in computes with its arguments, and gives the mark of its result.
    pub(super) fn follow_into(&self, builtin: Builtin, arguments: &mut Bound<Value>) -> Result<Option<Mark>> {
        use Builtin::*;
        let is_blind_to_order = matches!(builtin, Len | Get | Set | Print | Sum | Product | NimSum | Count | Any | All);
        if !is_blind_to_order {
            arguments.slots.iter().flatten().try_for_each(|argument| self.refuse_free_order(argument))?;
        }
        Ok(match builtin {
            Min | Max if !arguments.rest.is_empty() => None,
            // These only move values about, or tell of their own comparisons.
            Min | Max | First | Last | Len | List | Set | Get | Sort | Reverse | Insert | Without | Zip | Enumerate
            | Keys | Values | Shuffle | Subsets | Permutations | Cartesian | Union | Count | IndexOf => {
                let mark = Mark::of_result(arguments.slots[0].as_ref().and_then(|first| first.mark()));
                arguments.slots[0].iter_mut().for_each(|first| first.unmark());
                mark
            }
            _ => {
                let named = arguments.sweep.iter_mut().map(|pair| &mut pair.1);
                let mark = take_marks(arguments.slots.iter_mut().flatten().chain(&mut arguments.rest).chain(named));
                mark.filter(|_| !matches!(builtin, Range | Any | All | Print))
            }
        })
    }
}

/// Gives the mark of what is computed from these values.
pub(super) fn take_marks<'v>(values: impl Iterator<Item = &'v mut Value>) -> Option<Mark> {
    let mut marks = Vec::new();
    for value in values {
        marks.extend(value.marks());
        *value = value.unmarked();
    }
    Mark::of_result(marks)
}

fn is_ordered_by_items(collection: &Value) -> bool {
    let members = matches!(collection, Value::Set(_) | Value::Map(_)).then(|| collection.items().ok()).flatten();
    members.is_some_and(|members| members.filter(Value::holds_items).nth(1).is_some())
}

pub fn lost_item(cause: &str) -> Diagnostic {
    mistake!("the counts of this sort cannot be right, since {cause}").because(hissho_base::Cause::LostItem)
}
