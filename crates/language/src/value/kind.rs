//! The kinds of value.

use hissho_base::memory::with_stack;

use super::sharing::Visits;
use super::{List, Value};

/// In sort order, which is that of the names; numbers sort together, and so do sets and cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Bool,
    Form,
    Function,
    Grid,
    Integer,
    Fraction,
    Float,
    List,
    Map,
    None,
    Position,
    Record,
    Set,
    Cells,
    String,
    Symbol,
    Tuple,
}

impl Kind {
    /// The same for all kinds whose values can be equal.
    pub fn family(self) -> Kind {
        match self {
            Kind::Fraction | Kind::Float => Kind::Integer,
            Kind::Cells => Kind::Set,
            kind => kind,
        }
    }

    /// The name with its article.
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Bool => "a bool",
            Kind::Form => "a form",
            Kind::Function => "a function",
            Kind::Grid => "a grid",
            Kind::Integer => "an integer",
            Kind::Fraction => "a fraction",
            Kind::Float => "a float",
            Kind::List => "a list",
            Kind::Map => "a map",
            Kind::None => "none",
            Kind::Position => "a position",
            Kind::Record => "a record",
            Kind::Set => "a set",
            Kind::Cells => "cells",
            Kind::String => "a string",
            Kind::Symbol => "a symbol",
            Kind::Tuple => "a tuple",
        }
    }
}

impl Value {
    pub fn kind(&self) -> Kind {
        match self {
            Value::None => Kind::None,
            Value::Bool(_) => Kind::Bool,
            Value::Int(_) | Value::Big(_) => Kind::Integer,
            Value::Fraction(_) => Kind::Fraction,
            Value::Float(_) => Kind::Float,
            Value::Symbol(_) => Kind::Symbol,
            Value::Form(_) => Kind::Form,
            Value::Str(_) => Kind::String,
            Value::Tuple(_) => Kind::Tuple,
            Value::List(_) => Kind::List,
            Value::Set(_) => Kind::Set,
            Value::Map(_) => Kind::Map,
            Value::Grid(_) => Kind::Grid,
            Value::Cells(_) => Kind::Cells,
            Value::Function(_) => Kind::Function,
            Value::Position(_) => Kind::Position,
            Value::Record(_) => Kind::Record,
            Value::Item(item) => item.value.kind(),
        }
    }

    /// Those that pass `test`, of this value and the values within it.
    pub fn all_within(&self, test: impl Fn(&Value) -> bool) -> Vec<Value> {
        let mut found = Vec::new();
        self.find_within(&mut None, &mut |value| {
            found.extend(test(value).then(|| value.clone()));
            false
        });
        found
    }

    /// Whether `test` holds for this value or for any value within it.
    pub fn any_within(&self, test: &impl Fn(&Value) -> bool) -> bool {
        self.find_within(&mut Some(Visits::default()), &mut |value| test(value))
    }

    /// Without `visits`, a shared part is met as often as it stands there.
    fn find_within(&self, visits: &mut Option<Visits>, test: &mut impl FnMut(&Value) -> bool) -> bool {
        if test(self) {
            return true;
        } else if !self.owns_memory() || visits.as_mut().is_some_and(|visits| visits.is_repeat(self, self)) {
            return false;
        }
        match self {
            Value::Map(map) => with_stack(|| map.keys().chain(map.values()).any(|item| item.find_within(visits, test))),
            Value::Grid(grid) => grid.values().iter().any(test),
            Value::List(list) if matches!(**list, List::Range { .. } | List::Naturals { .. }) => false,
            Value::List(list) if let List::Runs { values, .. } = &**list => values.iter().any(test),
            Value::Set(set) if !matches!(**set, super::Set::Items(_)) => false,
            Value::Tuple(_) | Value::List(_) | Value::Set(_) => {
                with_stack(|| self.items().is_ok_and(|mut items| items.any(|item| item.find_within(visits, test))))
            }
            _ => false,
        }
    }
}
