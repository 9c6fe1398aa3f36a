//! The mark that follows a value out of a list that is being sorted, and into all that is computed from it.
//!
//! Marks exist only while a sort is watched, and change no result: order, printing and the operators see through them.

use std::sync::{Arc, OnceLock};

use hissho_base::memory::with_stack;

use super::{Deep, Function, List, Map, Value};

#[derive(Clone)]
pub struct Item {
    pub mark: Mark,
    pub value: Value,
    /// Set once it has been tested, in all its copies.
    tested: OnceLock<()>,
}

/// Which items a value comes from, by their numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// The item, or a part of it such as its key.
    Itself(u32),
    Computed(u32),
    /// As `x - y` is. The two may be one item.
    Pair(u32, u32),
    Many,
}

impl Mark {
    /// Of what is computed from values with these marks, if any has one.
    pub fn of_result(operands: impl IntoIterator<Item = Mark>) -> Option<Mark> {
        operands.into_iter().map(Mark::computed).reduce(Mark::joined)
    }

    fn computed(self) -> Mark {
        if let Mark::Itself(number) = self { Mark::Computed(number) } else { self }
    }

    fn joined(self, other: Mark) -> Mark {
        let Some((own, others)) = self.numbers().zip(other.numbers()) else { return Mark::Many };
        let all = [own, others].concat();
        let second = all.iter().copied().find(|&number| number != own[0]).unwrap_or(own[0]);
        if all.iter().all(|number| [own[0], second].contains(number)) { Mark::Pair(own[0], second) } else { Mark::Many }
    }

    /// The same one twice where there is only one, and nothing where there are more than two.
    pub fn numbers(self) -> Option<[u32; 2]> {
        match self {
            Mark::Itself(number) | Mark::Computed(number) => Some([number; 2]),
            Mark::Pair(first, second) => Some([first, second]),
            Mark::Many => None,
        }
    }

    /// The one item that it stands for.
    #[inline]
    pub fn number(self) -> Option<u32> {
        self.numbers().filter(|[first, second]| first == second).map(|[number, _]| number)
    }
}

impl Item {
    /// Whether it is a value such as `x - y`, and has been through here before. That is one three-way comparison, however
    /// often its sign is asked for.
    pub fn is_tested_again(&self) -> bool {
        matches!(self.mark, Mark::Pair(..)) && self.tested.set(()).is_err()
    }

    /// A part of an item counts as the item.
    pub fn part(&self, part: Value) -> Value {
        part.marked(Some(self.mark))
    }
}

impl Value {
    pub fn item(number: u32, value: Value) -> Value {
        value.marked(Some(Mark::Itself(number)))
    }

    /// A mark that it has already stays.
    pub fn marked(self, mark: Option<Mark>) -> Value {
        match mark {
            Some(mark) if self.mark().is_none() => {
                Value::Item(Arc::new(Item { mark, value: self, tested: OnceLock::new() }))
            }
            _ => self,
        }
    }

    #[inline]
    pub fn mark(&self) -> Option<Mark> {
        if let Value::Item(item) = self { Some(item.mark) } else { None }
    }

    #[inline]
    pub fn item_number(&self) -> Option<u32> {
        self.mark()?.number()
    }

    /// Its own mark, or else those of all that it holds.
    pub fn marks(&self) -> Vec<Mark> {
        self.all_within(|value| value.mark().is_some()).iter().filter_map(Value::mark).collect()
    }

    /// Without its own mark. What it holds may still have some.
    #[inline]
    pub fn bare(&self) -> &Value {
        if let Value::Item(item) = self { &item.value } else { self }
    }

    /// The same, to change it. The mark stays.
    #[inline]
    pub fn bare_mut(&mut self) -> &mut Value {
        if let Value::Item(item) = self { &mut Arc::make_mut(item).value } else { self }
    }

    #[inline]
    pub fn unmark(&mut self) {
        if let Value::Item(item) = self {
            *self = item.value.clone();
        }
    }

    pub fn holds_items(&self) -> bool {
        self.any_within(&|value| match value {
            Value::Function(function) => with_stack(|| function.captures.iter().any(Value::holds_items)),
            _ => value.mark().is_some(),
        })
    }

    /// Without any mark.
    pub fn unmarked(&self) -> Value {
        let each = || self.items().into_iter().flatten().map(|item| item.unmarked());
        with_stack(|| match self {
            Value::Item(item) => item.value.unmarked(),
            _ if !self.holds_items() => self.clone(),
            Value::Tuple(_) => Value::tuple(each()),
            Value::List(list) if matches!(**list, List::Items(_)) => Value::list(each()),
            Value::Set(_) => Value::set(each()),
            Value::Map(map) => {
                map.iter().map(|(key, value)| (key.unmarked(), value.unmarked())).collect::<Map>().into()
            }
            Value::Function(function) => {
                let captures = Deep(function.captures.iter().map(Value::unmarked).collect());
                let label = function.label.clone();
                let context = function.context.clone();
                Function { callable: function.callable, label, captures, context }.into()
            }
            _ => self.clone(),
        })
    }
}
