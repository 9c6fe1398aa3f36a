//! Records and functions as values.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use hissho_base::{Result, mistake};

use super::{Deep, Part, Value};

/// What a built-in gives: a move, a report, a table, a tree.
pub struct Record {
    pub kind: &'static str,
    pub fields: Vec<(&'static str, Value)>,
    /// Without one, the record prints as its fields.
    pub view: Option<Box<dyn View>>,
}

/// A record's own way to print and to be indexed.
pub trait View: Any + fmt::Display + Send + Sync {
    fn index(&self, _key: &Value) -> Option<Result<Value>> {
        None
    }

    fn call(&self, _arguments: &[Value]) -> Option<Result<Value>> {
        None
    }

    fn is_one_line(&self) -> bool {
        false
    }

    /// What JSON should hold beyond the record's fields.
    fn details(&self) -> Vec<(&'static str, Value)> {
        Vec::new()
    }
}

impl View for String {
    fn is_one_line(&self) -> bool {
        !self.contains('\n')
    }
}

impl Value {
    /// A record's view, if it is of this type.
    pub fn view<T: View>(&self) -> Option<&T> {
        let Value::Record(record) = self else { return None };
        (record.view.as_deref()? as &dyn Any).downcast_ref()
    }
}

impl Record {
    /// Whether it prints as several lines, which have no place in a sentence.
    pub fn is_picture(&self) -> bool {
        self.view.as_deref().is_some_and(|view| !view.is_one_line())
    }

    pub fn field(&self, name: &str) -> Result<&Value> {
        self.fields.iter().find(|field| field.0 == name).map(|field| &field.1).ok_or_else(|| {
            let names: Vec<_> = self.fields.iter().map(|field| field.0).collect();
            mistake!("a {} has no field `{name}`", self.kind).hint(format!("its fields are: {}", names.join(", ")))
        })
    }
}

/// An index into the program's functions, or into the table of built-ins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Callable {
    Defined(usize),
    Builtin(usize),
    /// Read from its label while the program ran, so any thread can read it again.
    Parsed,
}

pub struct Function {
    pub callable: Callable,
    /// The name, or the source of a function that has none.
    pub label: Arc<str>,
    pub captures: Deep<Vec<Value>>,
    /// The state at the time when the function was made, if it reads its game.
    pub context: Option<Part>,
}
