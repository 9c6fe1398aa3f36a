//! A host that lets rules and pure functions run, and refuses all that goes beyond them.

use std::sync::{Arc, Mutex, PoisonError};

use hissho_base::{Diagnostic, Result, Sources, mistake};

use super::{Host, Machine, World};
use crate::check::{self, Bound, Builtin, Input, Library, Power, Query, Request};
use crate::value::{Callable, Deep, Function, Value};

pub struct Sandbox(pub World);

impl Host for Sandbox {
    fn world(&self) -> &World {
        &self.0
    }

    fn query(&self, query: Query, _: Bound<Value>) -> Result<Value> {
        Err(mistake!("the query `{}` cannot be asked here", Builtin::from(query).entry().name()))
    }

    fn print(&self, _: &str) -> Result<()> {
        Ok(())
    }

    fn draw(&self) -> u64 {
        0
    }

    fn asserted(&self, verdict: Result<()>) -> Result<()> {
        verdict
    }
}

/// A function that was read from text while the program ran. It lives in a program of its own.
pub struct Parsed {
    sandbox: Sandbox,
    function: Value,
}

/// Its place would be in a text that nobody holds.
fn unplaced(error: Diagnostic, text: &str) -> Diagnostic {
    Diagnostic::new(error.severity, error.message.clone()).because(error.cause).note(format!("in {text}"))
}

impl World {
    /// `text` is `fn(...) = ...`.
    pub fn parse_function(&self, text: &str) -> Result<Value> {
        self.parsed(text)?;
        Ok(Function { callable: Callable::Parsed, label: text.into(), captures: Deep::default(), context: None }.into())
    }

    fn parsed(&self, text: &str) -> Result<Arc<Mutex<Parsed>>> {
        if let Some(parsed) = self.parsed.borrow().get(text) {
            return Ok(parsed.clone());
        }
        let script = Input { name: String::new(), path: None, text: text.to_owned() };
        let request = Request { script, loads: Vec::new(), library: Library::Unseen };
        let program = check::check(request, &Sources::default(), check::no_files());
        let sandbox = Sandbox(World::new(program.map_err(|error| unplaced(error, text))?));
        let function = Machine::last_value(&sandbox, &mut Vec::new())?;
        let parsed = Arc::new(Mutex::new(Parsed { sandbox, function }));
        self.parsed.borrow_mut().insert(text.to_owned(), parsed.clone());
        Ok(parsed)
    }

    pub(super) fn call_parsed<'n>(
        &self,
        text: &str,
        arguments: impl Iterator<Item = (Option<&'n str>, Value)>,
    ) -> Result<Value> {
        self.with_parsed(text, |host, function| Machine::new(host, Power::Pure).apply(function, arguments))
    }

    /// `work` gets the function, and the host of its own program.
    pub fn with_parsed<T>(&self, text: &str, work: impl FnOnce(&dyn Host, &Value) -> Result<T>) -> Result<T> {
        let parsed = self.parsed(text)?;
        let parsed = parsed.lock().unwrap_or_else(PoisonError::into_inner);
        work(&parsed.sandbox, &parsed.function).map_err(|error| unplaced(error, text))
    }

    /// Whether these names are the function's parameters, in any order. A claim then takes each by its name.
    pub fn takes_just(&self, function: &Value, names: &[&str]) -> bool {
        let own = self.parameter_names(function).unwrap_or_default();
        own.len() == names.len() && own.iter().all(|name| names.contains(&name.as_str()))
    }

    /// `None` for a built-in.
    pub fn parameter_names(&self, function: &Value) -> Option<Vec<String>> {
        let Value::Function(function) = function else { return None };
        match function.callable {
            Callable::Defined(id) => {
                Some(self.program.functions[id].signature.parameters.iter().map(|it| it.name.clone()).collect())
            }
            Callable::Parsed => {
                self.with_parsed(&function.label, |host, function| Ok(host.world().parameter_names(function))).ok()?
            }
            Callable::Builtin(_) => None,
        }
    }
}
