//! Values to Python's own kinds, and back. All of it runs inside the values' session.

use std::sync::Arc;

use hissho_base::{limits, memory};
use hissho_language::value::{Axis, List, Map, Symbol, Value};
use num_bigint::BigInt;
use num_rational::BigRational;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyRecursionError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{
    PyBool, PyBytes, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PyRange, PySet, PySlice, PyString, PyTuple, PyType,
};

use crate::session::Session;
use crate::values::Handle;

/// About what an item of a Python collection takes. One that would not fit the session's limit stays a `Value`.
const ITEM_BYTES: usize = 96;

type Object<'py> = Bound<'py, PyAny>;

fn fraction(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    CLASS.import(py, "fractions", "Fraction")
}

fn symbol_class(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    CLASS.import(py, "hissho.symbols", "Symbol")
}

fn symbol(py: Python<'_>, symbol: Symbol) -> PyResult<Object<'_>> {
    static OUTCOMES: [PyOnceLock<Py<PyAny>>; 2] = [const { PyOnceLock::new() }; 2];
    let made = || symbol_class(py)?.call1((symbol.name(),));
    match [Symbol::WIN, Symbol::LOSS].iter().position(|&it| it == symbol) {
        Some(at) => Ok(OUTCOMES[at].get_or_try_init(py, || made().map(Bound::unbind))?.bind(py).clone()),
        None => made(),
    }
}

fn deeper(depth: usize) -> PyResult<usize> {
    if depth < limits::NESTING { Ok(depth + 1) } else { Err(PyRecursionError::new_err("this value nests too deeply")) }
}

pub fn to_python<'py>(py: Python<'py>, session: &Arc<Session>, value: &Value) -> PyResult<Object<'py>> {
    Exporter { py, session, room: memory::available() / ITEM_BYTES }.export(value, false, 0)
}

struct Exporter<'py, 's> {
    py: Python<'py>,
    session: &'s Arc<Session>,
    /// For how many more items.
    room: usize,
}

impl<'py> Exporter<'py, '_> {
    /// A member of a set or a key must be hashable.
    fn export(&mut self, value: &Value, is_key: bool, depth: usize) -> PyResult<Object<'py>> {
        let py = self.py;
        let value = value.bare();
        let Some(room) = self.room.checked_sub(value.to_size().unwrap_or(0)) else {
            return Handle::wrap(py, self.session, value.clone());
        };
        self.room = room;
        let mut items = |is_key: bool| {
            py.check_signals()?;
            let depth = deeper(depth)?;
            value
                .items()
                .into_iter()
                .flatten()
                .map(|item| self.export(&item, is_key, depth))
                .collect::<PyResult<Vec<_>>>()
        };
        match value {
            Value::None => Ok(py.None().into_bound(py)),
            Value::Bool(truth) => truth.into_bound_py_any(py),
            Value::Int(number) => number.into_bound_py_any(py),
            Value::Big(number) => (&**number).into_bound_py_any(py),
            Value::Float(number) => number.into_bound_py_any(py),
            Value::Fraction(number) => fraction(py)?.call1((number.numer(), number.denom())),
            Value::Str(text) => text.as_str().into_bound_py_any(py),
            Value::Symbol(own) => symbol(py, *own),
            Value::List(_) if !is_key => Ok(PyList::new(py, items(false)?)?.into_any()),
            Value::List(_) | Value::Tuple(_) => Ok(PyTuple::new(py, items(is_key)?)?.into_any()),
            Value::Set(_) | Value::Cells(_) if is_key => Ok(PyFrozenSet::new(py, items(true)?)?.into_any()),
            Value::Set(_) | Value::Cells(_) => Ok(PySet::new(py, items(true)?)?.into_any()),
            Value::Map(map) if !is_key => {
                let dictionary = PyDict::new(py);
                for (key, value) in items(true)?.into_iter().zip(map.values()) {
                    dictionary.set_item(key, self.export(value, false, depth + 1)?)?;
                }
                Ok(dictionary.into_any())
            }
            _ => Handle::wrap(py, self.session, value.clone()),
        }
    }
}

pub fn from_python(session: &Arc<Session>, object: &Object, depth: usize) -> PyResult<Value> {
    let py = object.py();
    let failed = |error| session.exception(py, &error);
    let items = |collection: &Object| {
        let mut items = Vec::new();
        for item in collection.try_iter()? {
            memory::push(&mut items, from_python(session, &item?, deeper(depth)?)?).map_err(failed)?;
        }
        PyResult::Ok(items)
    };
    Ok(if object.is_none() {
        Value::None
    } else if object.is_instance_of::<PyBool>() {
        object.is_truthy()?.into()
    } else if object.is_instance_of::<PyInt>() {
        object.extract::<i64>().map(Value::Int).or_else(|_| object.extract::<BigInt>().map(Value::from))?
    } else if let Ok(handle) = object.cast::<Handle>() {
        handle.get().value_in(session)?
    } else if object.is_instance_of::<PyFloat>() {
        let number: f64 = object.extract()?;
        Value::Float(Some(number).filter(|it| !it.is_nan()).ok_or_else(|| PyValueError::new_err("Hissho has no NaN"))?)
    } else if object.is_instance(symbol_class(py)?)? {
        Symbol::new(&object.extract::<String>()?).into()
    } else if object.is_instance_of::<PyString>() {
        object.extract::<String>()?.into()
    } else if object.is_instance(fraction(py)?)? {
        BigRational::new(object.getattr("numerator")?.extract()?, object.getattr("denominator")?.extract()?).into()
    } else if object.is_instance_of::<PyRange>() && object.getattr("step")?.eq(1)? {
        let [start, stop] = ["start", "stop"].map(|end| object.getattr(end)?.extract::<i64>());
        List::range(start?, stop?.saturating_sub(1)).map_err(failed)?.into()
    } else if object.is_instance_of::<PySlice>()
        && object.getattr("stop")?.is_none()
        && object.getattr("step")?.is_none()
    {
        Axis::From(object.getattr("start")?.extract()?).into()
    } else if object.is_instance_of::<PyTuple>() && object.len()? > 1 {
        Value::tuple(items(object)?)
    } else if object.is_instance_of::<PySet>() || object.is_instance_of::<PyFrozenSet>() {
        Value::set(items(object)?)
    } else if let Ok(dictionary) = object.cast::<PyDict>() {
        items(&dictionary.keys().into_any())?
            .into_iter()
            .zip(items(&dictionary.values().into_any())?)
            .collect::<Map>()
            .into()
    } else if object.hasattr("tolist")? {
        from_python(session, &object.call_method0("tolist")?, deeper(depth)?)?
    } else if object.hasattr("__fspath__")? {
        from_python(session, &object.call_method0("__fspath__")?, deeper(depth)?)?
    } else if object.hasattr("__iter__")? && !object.is_instance_of::<PyBytes>() {
        items(object)?.into()
    } else {
        let hint = if object.is_callable() {
            "; write a function in Hissho, as in rules.eval(\"fn(a, b) = a <= b\")"
        } else {
            ""
        };
        return Err(PyTypeError::new_err(format!("Hissho has no value for a {}{hint}", object.get_type().name()?)));
    })
}
