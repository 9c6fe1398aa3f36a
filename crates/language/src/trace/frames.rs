//! Reads the calls that are running: their arguments, their variables, and the list that they work on.

use hissho_base::Span;

use crate::check::tree::{Function, FunctionId, Local, Program, Slot};
use crate::value::Value;

/// Longer values are shown by their parameter's name.
const SHORT_VALUE: usize = 24;

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub id: FunctionId,
    pub function: &'a Function,
    pub program: &'a Program,
    pub base: usize,
}

impl<'a> Frame<'a> {
    pub fn slots(self, stack: &[Value]) -> &[Value] {
        &stack[self.base..][..self.function.code.slots]
    }

    pub fn is_named(self) -> bool {
        *self.function.label == self.function.signature.name
    }

    /// `partition(A, 1, 8)`.
    pub fn call_text(self, stack: &[Value]) -> String {
        let arguments = self.function.signature.parameters.iter().zip(self.slots(stack)).map(|(formal, value)| {
            let text =
                (!formal.is_inout && value.to_size().is_none_or(|size| size < SHORT_VALUE)).then(|| value.brief());
            text.filter(|text| text.len() <= SHORT_VALUE).unwrap_or(formal.name.clone())
        });
        format!("{}({})", self.function.signature.name, arguments.collect::<Vec<_>>().join(", "))
    }

    /// On one line.
    pub fn source_text(self, span: Span) -> String {
        let text = self.function.code.body.span.contains(span).then(|| self.program.text(span));
        text.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The parameters and variables that can be read at a place in the function.
    pub fn locals_at(self, span: Span) -> impl Iterator<Item = &'a Local> {
        self.function.locals.iter().filter(move |local| local.scope.contains(&span.start))
    }

    /// The first parameter that holds a list.
    fn given_list(self, stack: &[Value]) -> Option<&Value> {
        self.slots(stack)[..self.function.signature.parameters.len()]
            .iter()
            .find(|value| matches!(value, Value::List(_)))
    }

    /// The first `inout` parameter that holds a list.
    pub fn list_slot(self, stack: &[Value]) -> Option<Slot> {
        let mut parameters = self.function.signature.parameters.iter().zip(self.slots(stack));
        parameters.position(|(formal, value)| formal.is_inout && matches!(value, Value::List(_)))
    }
}

/// The lists that the running calls are changing, from the innermost, and then those that they were only given.
pub fn lists<'s>(frames: &[Frame], stack: &'s [Value]) -> impl Iterator<Item = &'s Value> {
    let changed = frames.iter().rev().filter_map(|frame| Some(&frame.slots(stack)[frame.list_slot(stack)?]));
    changed.chain(frames.iter().rev().filter_map(|frame| frame.given_list(stack)))
}
