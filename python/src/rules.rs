//! `Rules`: a session, and the names that are defined in it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hissho::{Backend, Settings};
use hissho_base::Result;
use hissho_base::text::is_letter;
use hissho_language::check::{Builtin, LIBRARY, declared_names, table};
use hissho_language::value::Value;
use hissho_workbench::Workbench;
use pyo3::exceptions::{PyAttributeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert;
use crate::session::Session;
use crate::values::Handle;

/// Games and functions, and all that has been learned about them. Each name is an attribute: those that were defined, the
/// library's, and the built-in ones.
#[pyclass(frozen, subclass, weakref, module = "hissho")]
pub struct Rules {
    session: Arc<Session>,
    /// What names have meant since the last definition. Looking one up adds to the program.
    meanings: Mutex<HashMap<String, Py<PyAny>>>,
}

fn library_names() -> impl Iterator<Item = &'static str> {
    LIBRARY.iter().flat_map(|(_, text)| declared_names(text)).filter(|it| it.0 != "let").map(|it| it.1)
}

impl Rules {
    fn meanings(&self) -> MutexGuard<'_, HashMap<String, Py<PyAny>>> {
        self.meanings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run_showing(
        &self,
        py: Python,
        show: Option<Bound<PyAny>>,
        work: impl FnOnce(&mut Workbench) -> Result<()> + Send,
    ) -> PyResult<()> {
        let session = &self.session;
        let mut show = |value: &Value| match &show {
            Some(show) => show.call1((Handle::wrap(py, session, value.clone())?,)).map(drop),
            None => Ok(()),
        };
        let ran = session.call_showing(py, &mut show, work);
        let _outdated = std::mem::take(&mut *self.meanings());
        ran
    }
}

#[pymethods]
impl Rules {
    #[new]
    #[pyo3(signature = (text = "", *, memory = None, timeout = None, threads = None, seed = None, backend = "auto"))]
    fn new(
        py: Python,
        text: &str,
        memory: Option<u64>,
        timeout: Option<f64>,
        threads: Option<usize>,
        seed: Option<u64>,
        backend: &str,
    ) -> PyResult<Rules> {
        let backend = match backend {
            "auto" => Backend::Auto,
            "native" => Backend::Native,
            "interpreter" => Backend::Interpreter,
            _ => return Err(PyValueError::new_err("`backend` is \"auto\", \"native\" or \"interpreter\"")),
        };
        let time = timeout.map(Duration::try_from_secs_f64).transpose();
        let time = time.map_err(|_| PyValueError::new_err("`timeout` is a number of seconds"))?;
        let usual = Settings::default();
        let memory = Some(memory.unwrap_or_else(hissho::half_of_memory));
        let settings = Settings { memory, time, threads: threads.unwrap_or(usual.threads), seed, backend, ..usual };
        let rules = Rules { session: Session::new(settings), meanings: Mutex::default() };
        rules.run(py, text, None).map(|()| rules)
    }

    /// Runs a script or a command of the REPL, and keeps what it defines. `show` gets the value of each expression.
    #[pyo3(signature = (text, show = None))]
    fn run(&self, py: Python, text: &str, show: Option<Bound<PyAny>>) -> PyResult<()> {
        self.run_showing(py, show, |bench| bench.enter(text).map(drop))
    }

    /// The same for a `.game` file.
    #[pyo3(signature = (path, show = None))]
    fn run_file(&self, py: Python, path: PathBuf, show: Option<Bound<PyAny>>) -> PyResult<()> {
        self.run_showing(py, show, |bench| bench.load(&path, bench.screen.read(&path)?))
    }

    /// The value of an expression, which also sees the named arguments.
    #[pyo3(signature = (expression, /, **named))]
    fn eval<'py>(
        &self,
        py: Python<'py>,
        expression: &str,
        named: Option<&Bound<PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let session = &self.session;
        let import = |(name, value): (Bound<PyAny>, Bound<PyAny>)| {
            Ok((name.extract()?, convert::from_python(session, &value, 0)?))
        };
        let given =
            session.enter(|| named.into_iter().flatten().map(import).collect::<PyResult<Vec<(String, Value)>>>())?;
        let _outdated = std::mem::take(&mut *self.meanings());
        session.give(py, move |bench| {
            let hidden: Vec<_> =
                given.into_iter().map(|(name, value)| (bench.variables.insert(name.clone(), value), name)).collect();
            let value = bench.evaluate(expression);
            for (former, name) in hidden {
                bench.variables.remove(&name);
                bench.variables.extend(former.map(|former| (name, former)));
            }
            value
        })
    }

    /// The names that scripts have defined.
    fn names(&self, py: Python) -> PyResult<Vec<String>> {
        self.session.call(py, |bench| Ok(bench.checker.names().keys().chain(bench.variables.keys()).cloned().collect()))
    }

    /// Ends the call that another thread is running, or else the next one.
    fn cancel(&self) {
        self.session.limits.cancel();
    }

    /// The positions that its solvers have expanded, the bytes that it holds, and maybe its stage in words.
    fn progress(&self) -> (u64, u64, Option<String>) {
        let progress = self.session.limits.progress();
        (progress.positions, progress.bytes, progress.stage)
    }

    fn __getitem__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        if let Some(known) = self.meanings().get(name) {
            return Ok(known.bind(py).clone());
        }
        let is_defined =
            |bench: &Workbench| bench.checker.names().contains_key(name) || bench.variables.contains_key(name);
        let is_given =
            Builtin::named(name).is_some() || table::CONSTANTS.contains(&name) || library_names().any(|it| it == name);
        let value = self.session.call(py, |bench| {
            let may_be_known = name.chars().all(is_letter) && (is_given || is_defined(bench));
            may_be_known.then(|| bench.evaluate(name)).transpose()
        })?;
        let value = value.ok_or_else(|| PyAttributeError::new_err(format!("these rules have no `{name}`")))?;
        let object = self.session.enter(move || convert::to_python(py, &self.session, &value))?;
        // A list or a set is the caller's to change.
        if object.is_instance_of::<Handle>() {
            self.meanings().insert(name.to_owned(), object.clone().unbind());
        }
        Ok(object)
    }

    fn __getattr__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        self.__getitem__(py, name)
    }

    fn __dir__(&self, py: Python) -> PyResult<Vec<String>> {
        let own = ["cancel", "eval", "names", "progress", "run", "run_file"];
        let given = table::TABLE.iter().map(|entry| entry.name()).chain(library_names()).chain(own);
        Ok(given.map(str::to_owned).chain(self.names(py)?).collect())
    }
}
