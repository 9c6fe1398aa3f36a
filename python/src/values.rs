//! The values that Python has no kind of its own for: positions, forms, functions, boards and what queries give.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use hissho_base::{Result, watch};
use hissho_language::builtins::{access, operators};
use hissho_language::check::tree::{Binary, Comparison};
use hissho_language::check::{Builtin, Power, Query, table};
use hissho_language::interp::{Machine, member};
use hissho_language::value::{Callable, Symbol, Value};
use hissho_presentation::formats::{self, TreeStyle};
use hissho_presentation::render::{self, Finding, Table, Theorem};
use pyo3::basic::CompareOp;
use pyo3::exceptions::{PyAttributeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyList, PyTuple};

use crate::session::Session;
use crate::{arrays, convert};

const MOST_CELLS_SHOWN: usize = 5_000;

/// The queries whose answer is one value that cannot change.
const SOLVING: [Query; 6] =
    [Query::Outcome, Query::Value, Query::Grundy, Query::Remoteness, Query::Canonical, Query::Genus];

type Object<'py> = Bound<'py, PyAny>;
type Sheet = (Option<String>, Vec<Vec<String>>);

/// A value that stays in Hissho. It prints as it does there, and has its fields as attributes.
#[pyclass(frozen, subclass, name = "Value", module = "hissho")]
pub struct Handle {
    session: Arc<Session>,
    value: Value,
}

/// A position of a game, or a sum of several. Calling it sets parameters and fields, and each query is a method.
#[pyclass(frozen, extends = Handle, module = "hissho")]
#[derive(Default)]
pub struct Position {
    /// For each of [`SOLVING`]. Asking again then need not wait for the session.
    answers: [OnceLock<Py<PyAny>>; SOLVING.len()],
}

/// A game value that is no number.
#[pyclass(frozen, extends = Handle, module = "hissho")]
pub struct Form;

/// A built-in function, as a method of its first argument.
#[pyclass(frozen, module = "hissho")]
pub struct Method(Builtin);

impl Drop for Handle {
    fn drop(&mut self) {
        let value = std::mem::take(&mut self.value);
        self.session.enter(|| drop(value));
    }
}

impl Handle {
    pub fn wrap<'py>(py: Python<'py>, session: &Arc<Session>, value: Value) -> PyResult<Object<'py>> {
        let handle = |value| PyClassInitializer::from(Handle { session: session.clone(), value });
        Ok(match value {
            Value::Position(_) => Bound::new(py, handle(value).add_subclass(Position::default()))?.into_any(),
            Value::Form(_) => Bound::new(py, handle(value).add_subclass(Form))?.into_any(),
            _ => Bound::new(py, handle(value))?.into_any(),
        })
    }

    pub fn value_in(&self, session: &Arc<Session>) -> PyResult<Value> {
        let is_own = Arc::ptr_eq(&self.session, session);
        is_own.then(|| self.value.clone()).ok_or_else(|| PyValueError::new_err("this value belongs to other `Rules`"))
    }

    fn import(&self, object: &Object) -> PyResult<Value> {
        self.session.enter(|| convert::from_python(&self.session, object, 0))
    }

    /// For what takes no time.
    fn read<'py>(&self, py: Python<'py>, read: impl FnOnce(&Value) -> Result<Value>) -> PyResult<Object<'py>> {
        let session = &self.session;
        session.enter(|| convert::to_python(py, session, &read(&self.value).map_err(|it| session.exception(py, &it))?))
    }

    fn operate<'py>(&self, operator: Binary, other: &Object<'py>, is_reflected: bool) -> PyResult<Object<'py>> {
        let operand = self.import(other)?;
        self.session.give(other.py(), move |bench| {
            let own = self.value.clone();
            let (mut left, right) = if is_reflected { (operand, own) } else { (own, operand) };
            Machine::new(&bench.engine, Power::Print).operate(&mut left, operator, &right).map(|()| left)
        })
    }
}

/// How many names a call sweeps, going by how deeply its answer nests. No such query gives a list otherwise.
fn sweep_depth(callee: &Value, answer: &Value) -> usize {
    let is_callee = |query: Query| matches!(callee, Value::Function(it) if it.callable == Callable::Builtin(Builtin::from(query) as usize));
    if !matches!(answer, Value::List(_)) || !SOLVING.into_iter().any(is_callee) {
        return 0;
    }
    let first =
        |value: &Value| if let Value::List(list) = value { Some(list.get(0).unwrap_or_default()) } else { None };
    std::iter::successors(Some(answer.clone()), first).count() - 1
}

fn apply<'py>(
    session: &Arc<Session>,
    callee: impl FnOnce() -> Value + Send,
    arguments: &Bound<'py, PyTuple>,
    named: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let py = arguments.py();
    let given = session.enter(|| {
        let mut given = Vec::new();
        for argument in arguments {
            given.push((None, convert::from_python(session, &argument, 0)?));
        }
        for (name, argument) in named.into_iter().flatten() {
            let name: String = name.extract()?;
            let value = match convert::from_python(session, &argument, 0)? {
                Value::Str(player) if name == "turn" => Symbol::new(&player).into(),
                value => value,
            };
            given.push((Some(name), value));
        }
        PyResult::Ok(given)
    })?;
    let (answer, depth) = session.call(py, move |bench| {
        let callee = callee();
        let given = given.iter().map(|(name, value)| (name.as_deref(), value.clone()));
        let answer = Machine::new(&bench.engine, Power::Print).apply(&callee, given)?;
        let depth = sweep_depth(&callee, &answer);
        Ok((answer, depth))
    })?;
    session.enter(move || {
        if depth > 0 { arrays::to_array(py, session, &answer, depth) } else { convert::to_python(py, session, &answer) }
    })
}

#[pymethods]
impl Method {
    #[new]
    fn new(name: &str) -> PyResult<Method> {
        Builtin::named(name).map(Method).ok_or_else(|| PyValueError::new_err(format!("there is no built-in `{name}`")))
    }

    #[pyo3(signature = (*arguments, **named))]
    fn __call__<'py>(
        &self,
        arguments: &Bound<'py, PyTuple>,
        named: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Object<'py>> {
        let receiver = arguments.get_item(0)?;
        let ask = || apply(&receiver.cast::<Handle>()?.get().session, || table::function(self.0), arguments, named);
        let is_alone = arguments.len() == 1 && named.is_none_or(|named| named.is_empty());
        let query = SOLVING.iter().position(|&query| self.0 == query.into()).filter(|_| is_alone);
        let (Some(query), Ok(position)) = (query, receiver.cast::<Position>()) else { return ask() };
        let kept = &position.get().answers[query];
        if let Some(answer) = kept.get() {
            return Ok(answer.bind(receiver.py()).clone());
        }
        ask().inspect(|answer| _ = kept.set(answer.clone().unbind()))
    }

    fn __get__<'py>(
        this: &Bound<'py, Self>,
        instance: &Object<'py>,
        _class: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        static BOUND: pyo3::sync::PyOnceLock<Py<PyAny>> = pyo3::sync::PyOnceLock::new();
        if instance.is_none() {
            return Ok(this.clone().into_any());
        }
        BOUND.import(this.py(), "types", "MethodType")?.call1((this, instance))
    }

    #[getter]
    fn __doc__(&self) -> String {
        format!("{}\n\n{}", self.0.entry().signature, self.0.entry().help)
    }

    #[getter]
    fn __name__(&self) -> &'static str {
        self.0.entry().name()
    }
}

#[pymethods]
impl Handle {
    #[pyo3(signature = (*arguments, **named))]
    fn __call__<'py>(
        &self,
        arguments: &Bound<'py, PyTuple>,
        named: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Object<'py>> {
        apply(&self.session, || self.value.clone(), arguments, named)
    }

    fn __getattr__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Object<'py>> {
        let detail = || {
            let Value::Record(record) = &self.value else { return None };
            record.view.as_ref()?.details().into_iter().find(|it| it.0 == name).map(|it| it.1)
        };
        self.session.enter(|| {
            let found =
                member(&self.value, name).or_else(|error| (!name.starts_with('_')).then(detail).flatten().ok_or(error));
            convert::to_python(
                py,
                &self.session,
                &found.map_err(|error| PyAttributeError::new_err(error.message.clone()))?,
            )
        })
    }

    fn __getitem__<'py>(&self, key: &Object<'py>) -> PyResult<Object<'py>> {
        let index = self.import(key)?;
        self.read(key.py(), move |value| match (value, &index) {
            (Value::Position(_), Value::Str(name)) => member(value, name),
            _ => access::index(value, &index),
        })
    }

    fn __len__(&self) -> PyResult<usize> {
        self.value.to_size().ok_or_else(|| PyTypeError::new_err("this value is no collection"))
    }

    fn __bool__(&self) -> bool {
        self.value.to_size() != Some(0)
    }

    fn __contains__(&self, item: &Object) -> PyResult<bool> {
        let wanted = self.import(item)?;
        self.read(item.py(), move |value| operators::contains(value, &wanted).map(Value::from))?.is_truthy()
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.__len__()?;
        let items = self.read(py, |value| Ok(value.to_vec()?.into()))?;
        items.cast::<PyList>()?.try_iter()
    }

    fn __str__(&self, py: Python) -> PyResult<String> {
        self.session.call(py, |_| self.value.to_text().map(|text| hissho_base::memory::handed_over(|| text.clone())))
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        self.session
            .call(py, |_| self.value.to_screen_text().map(|text| hissho_base::memory::handed_over(|| text.clone())))
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.session.enter(|| self.value.hash(&mut hasher));
        hasher.finish()
    }

    fn __richcmp__<'py>(&self, other: &Object<'py>, how: CompareOp) -> PyResult<Object<'py>> {
        let py = other.py();
        let Ok(rival) = self.import(other) else { return Ok(py.NotImplemented().into_bound(py)) };
        let comparison = match how {
            CompareOp::Lt => Comparison::Less,
            CompareOp::Le => Comparison::LessOrEqual,
            CompareOp::Gt => Comparison::Greater,
            CompareOp::Ge => Comparison::GreaterOrEqual,
            CompareOp::Eq | CompareOp::Ne => {
                return self.read(py, move |value| {
                    Ok(watch::unstoppable(|| (*value == rival) == matches!(how, CompareOp::Eq)).into())
                });
            }
        };
        self.session.give(py, move |bench| {
            Machine::new(&bench.engine, Power::Print).relate(&self.value, comparison, &rival).map(Value::from)
        })
    }

    fn __add__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.operate(Binary::Add, other, false)
    }

    /// Python's `sum` starts from 0.
    fn __radd__<'py>(this: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
        if other.eq(0)? { Ok(this.clone().into_any()) } else { this.get().operate(Binary::Add, other, true) }
    }

    fn __sub__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.operate(Binary::Subtract, other, false)
    }

    fn __rsub__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.operate(Binary::Subtract, other, true)
    }

    fn __mul__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.operate(Binary::Multiply, other, false)
    }

    fn __rmul__<'py>(&self, other: &Object<'py>) -> PyResult<Object<'py>> {
        self.operate(Binary::Multiply, other, true)
    }

    fn __neg__<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.session.give(py, |bench| Machine::new(&bench.engine, Power::Print).negate(&self.value))
    }

    /// A table's values, with an axis for each swept name.
    fn to_numpy<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let table = self.value.view::<Table>().ok_or_else(|| PyTypeError::new_err("only a table has an array"))?;
        self.session.enter(|| arrays::to_array(py, &self.session, &table.values, table.axes.len()))
    }

    /// As the REPL shows it.
    fn _text(&self, py: Python) -> PyResult<String> {
        self.session.call(py, |_| render::top_level(&self.value))
    }

    fn _svg(&self, py: Python) -> PyResult<Option<String>> {
        let has_figure = matches!(self.value, Value::Record(_)) && self.value.view::<Theorem>().is_none();
        let figure = |bench: &mut hissho_workbench::Workbench| {
            formats::figure_of(&self.value, TreeStyle::default(), &bench.engine)
        };
        self.session.call(py, |bench| Ok(if has_figure { figure(bench)?.map(|figure| figure.svg()) } else { None }))
    }

    /// A board's rows, and what else there is to say of its position.
    fn _board(&self, py: Python) -> PyResult<Option<(Vec<Vec<String>>, String)>> {
        self.session.call(py, |bench| {
            let Value::Position(position) = &self.value else { return Ok(None) };
            let picture = bench.engine.picture(position)?;
            Ok(picture.cells().map(|rows| (rows.to_vec(), picture.caption.clone())))
        })
    }

    /// A table's matrices with their titles, unless they are too large to look at.
    fn _sheets(&self, py: Python) -> PyResult<Option<Vec<Sheet>>> {
        self.session
            .call(py, |_| Ok(self.value.view::<Table>().and_then(|table| table.sheets_within(MOST_CELLS_SHOWN))))
    }

    fn _latex(&self) -> Option<String> {
        match &self.value.view::<Theorem>()?.finding {
            Finding::Proved { latex, .. } => Some(latex.clone()),
            _ => None,
        }
    }
}
