//! The values that `theorem` sweeps a name over, which may have no end.

use std::fmt;

use hissho_base::{Result, mistake};
use num_bigint::BigInt;

use super::{List, Record, Value, View};

#[derive(Clone)]
pub enum Axis {
    Values(Value),
    /// An open range.
    From(BigInt),
    /// Lists, with an item from each.
    Product(Vec<Axis>),
}

impl Axis {
    pub fn of(value: &Value) -> Axis {
        value.view::<Axis>().cloned().unwrap_or_else(|| Axis::Values(value.clone()))
    }

    pub fn finite_values(&self) -> Option<&Value> {
        if let Axis::Values(values) = self { Some(values) } else { None }
    }

    pub fn first(&self) -> Result<Value> {
        match self {
            Axis::Values(values) => values.items()?.next().ok_or_else(|| mistake!("the sweep has no point")),
            Axis::From(first) => Ok(first.clone().into()),
            Axis::Product(factors) => factors.iter().map(Axis::first).collect::<Result<Vec<_>>>().map(Value::from),
        }
    }
}

impl From<Axis> for Value {
    fn from(axis: Axis) -> Value {
        Record { kind: "sweep", fields: Vec::new(), view: Some(Box::new(axis)) }.into()
    }
}

/// As it is written.
impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Axis::Values(Value::List(list)) if let List::Range { start, len: len @ 1.. } = **list => {
                write!(f, "{start}..{}", start + (len as i64 - 1))
            }
            Axis::Values(values) => write!(f, "{values:?}"),
            Axis::From(first) => write!(f, "{first}..inf"),
            Axis::Product(factors) => {
                write!(f, "cartesian({})", factors.iter().map(Axis::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl View for Axis {
    fn is_one_line(&self) -> bool {
        true
    }
}
