//! One workbench under its limits, and the way into it from Python.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hissho_base::{Cause, Diagnostic, Files, Result, Severity, Sources, memory, mistake};
use hissho_engine::{Console, Engine};
use hissho_language::check::Input;
use hissho_language::check::tree::Program;
use hissho_language::value::{Position, Value};
use hissho_presentation::render;
use hissho_workbench::{Screen, Workbench};
use pyo3::prelude::*;

use crate::{convert, interrupt};

pub struct Session {
    pub limits: hissho::Session,
    sources: Sources,
    output: Arc<Output>,
    /// Only dropping it takes this away.
    bench: Mutex<Option<Workbench>>,
}

/// What a call says on its way. Python hears it afterwards, since a display may well ask the session something.
enum Event {
    Shown(Value),
    Printed(String),
    Reported(Diagnostic),
}

struct Output {
    limits: hissho::Session,
    events: Mutex<Vec<Event>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Output {
    fn push(&self, event: Event) -> Result<()> {
        memory::push(&mut locked(&self.events), event)
    }
}

impl Console for Output {
    fn print(&self, line: &str) -> Result<()> {
        self.push(Event::Printed(line.to_owned()))
    }

    fn note(&self, note: &Diagnostic) {
        locked(&self.events).push(Event::Reported(note.clone()));
    }

    fn files(&self) -> Option<&dyn Files> {
        self.limits.settings().files.as_deref()
    }

    fn now(&self) -> Duration {
        (self.limits.settings().clock)()
    }
}

struct Transcript(Arc<Output>);

impl Screen for Transcript {
    fn show(&self, _: &Engine, value: &Value) -> Result<()> {
        self.0.push(Event::Shown(value.clone()))
    }

    fn show_here(&self, _: &Engine, _: &Position) -> Result<()> {
        Ok(())
    }

    fn say(&self, text: &str) -> Result<()> {
        self.0.print(text)
    }

    fn report(&self, diagnostic: &Diagnostic) {
        self.0.note(diagnostic);
    }

    fn locate(&self, written: &str) -> Result<PathBuf> {
        Ok(written.trim_matches(['"', '\'']).into())
    }

    fn read(&self, path: &Path) -> Result<Input> {
        self.0.limits.reader()(path)
    }
}

fn is_main_thread(py: Python) -> bool {
    thread_local!(static IS_MAIN: OnceCell<bool> = const { OnceCell::new() });
    let ask = || {
        let threading = py.import("threading")?;
        PyResult::Ok(threading.call_method0("current_thread")?.is(&threading.call_method0("main_thread")?))
    };
    IS_MAIN.with(|known| *known.get_or_init(|| ask().unwrap_or(false)))
}

impl Session {
    pub fn new(settings: hissho::Settings) -> Arc<Session> {
        let limits = hissho::Session::new(settings);
        let sources = Sources::default();
        let output = Arc::new(Output { limits: limits.clone(), events: Mutex::default() });
        let bench = limits.call(|| {
            let engine = Engine::new(Program::default(), output.clone(), limits.options());
            Workbench::new(engine, &sources, limits.reader(), Box::new(Transcript(output.clone())))
        });
        Arc::new(Session { limits, sources, output, bench: Mutex::new(Some(bench)) })
    }

    /// For short work on values alone, which need not wait for a call that is running.
    pub fn enter<T>(&self, work: impl FnOnce() -> T) -> T {
        self.limits.state().enter(work)
    }

    /// Does the work without Python's lock. `show` gets each value that a script has shown.
    pub fn call_showing<T: Send>(
        self: &Arc<Self>,
        py: Python,
        show: &mut dyn FnMut(&Value) -> PyResult<()>,
        work: impl FnOnce(&mut Workbench) -> Result<T> + Send,
    ) -> PyResult<T> {
        let guarded = || {
            let mut bench = locked(&self.bench);
            let bench = bench.as_mut().expect("the session has not been dropped");
            let result = catch_unwind(AssertUnwindSafe(|| work(bench)));
            let result = result.unwrap_or_else(|_| Err(mistake!("Hissho has a fault of its own here")));
            (result, std::mem::take(&mut *locked(&self.output.events)))
        };
        let hears_keys = is_main_thread(py);
        let (mut result, events) = py.detach(|| match hears_keys {
            true => interrupt::obeying(self.limits.state(), || self.limits.call(guarded)),
            false => self.limits.call(guarded),
        });
        if !events.is_empty() {
            let failure = self.deliver(py, &events, show);
            self.enter(|| drop(events));
            result = failure?.map_or(result, Err);
        }
        if result.is_err() {
            py.check_signals()?;
        }
        result.map_err(|error| self.exception(py, &error))
    }

    pub fn call<T: Send>(
        self: &Arc<Self>,
        py: Python,
        work: impl FnOnce(&mut Workbench) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.call_showing(py, &mut |_| Ok(()), work)
    }

    /// The same, for a value that Python is to have.
    pub fn give<'py>(
        self: &Arc<Self>,
        py: Python<'py>,
        work: impl FnOnce(&mut Workbench) -> Result<Value> + Send,
    ) -> PyResult<Bound<'py, PyAny>> {
        let value = self.call(py, work)?;
        self.enter(move || convert::to_python(py, self, &value))
    }

    /// Gives the error that a script ended with, where the workbench has only reported it.
    fn deliver(
        &self,
        py: Python,
        events: &[Event],
        show: &mut dyn FnMut(&Value) -> PyResult<()>,
    ) -> PyResult<Option<Diagnostic>> {
        for event in events {
            match event {
                Event::Shown(value) => show(value)?,
                Event::Printed(line) => drop(py.import("builtins")?.call_method1("print", (line,))?),
                Event::Reported(error) if error.severity > Severity::Warning => return Ok(Some(error.clone())),
                Event::Reported(note) => {
                    drop(py.import("hissho.errors")?.call_method1("warn", (self.parts(py, note)?,))?)
                }
            }
        }
        Ok(None)
    }

    fn parts<'py>(&self, py: Python<'py>, diagnostic: &Diagnostic) -> PyResult<Bound<'py, PyAny>> {
        // The usual hint names a flag of the command.
        let reworded = diagnostic.is_out_of_resources().then(|| diagnostic.clone().hint("give `Rules` a higher limit"));
        let diagnostic = reworded.as_ref().unwrap_or(diagnostic);
        let place = diagnostic.span.map(|span| {
            let source = self.sources.get(span.file);
            let (line, column) = source.line_and_column(span);
            (source.name.clone(), line, column)
        });
        let text = render::diagnostic_text(diagnostic, &self.sources, false);
        let fields = (&diagnostic.message, place, diagnostic.notes.clone(), diagnostic.hint.clone(), text);
        py.import("hissho.errors")?.getattr("Diagnostic")?.call1(fields)
    }

    pub fn exception(&self, py: Python, error: &Diagnostic) -> PyErr {
        let class = match (error.severity, error.cause) {
            (Severity::FailedAssertion, _) => "FailedAssertion",
            (Severity::Limit, Cause::Memory) => "OutOfMemory",
            (Severity::Limit, Cause::Timeout) => "Timeout",
            (Severity::Limit, _) => "Limit",
            (Severity::Interrupted, _) => "Cancelled",
            _ => "Mistake",
        };
        let made = || py.import("hissho.errors")?.getattr(class)?.call1((self.parts(py, error)?,));
        made().map_or_else(|error| error, PyErr::from_value)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let bench = self.bench.get_mut().unwrap_or_else(PoisonError::into_inner).take();
        self.enter(|| memory::with_ample_stack(|| drop(bench)));
    }
}
