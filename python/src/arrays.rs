//! The nested lists of a sweep as one NumPy array, with no Python object for an item.

use std::sync::Arc;

use hissho_base::{Result, memory};
use hissho_language::value::{List, Value};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::convert;
use crate::session::Session;

/// NumPy keeps it alive for as long as an array points into it.
#[pyclass(frozen)]
struct Buffer {
    numbers: Numbers,
    shape: Vec<usize>,
}

enum Numbers {
    /// A stretch of the engine's own array, which nobody may change.
    Shared(Arc<Vec<u32>>, usize),
    Narrow(Vec<i32>),
    Wide(Vec<i64>),
}

#[pymethods]
impl Buffer {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (address, kind) = match &self.numbers {
            Numbers::Shared(all, first) => (all[*first..].as_ptr().expose_provenance(), "=i4"),
            Numbers::Narrow(numbers) => (numbers.as_ptr().expose_provenance(), "=i4"),
            Numbers::Wide(numbers) => (numbers.as_ptr().expose_provenance(), "=i8"),
        };
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("typestr", kind)?;
        interface.set_item("shape", PyTuple::new(py, &self.shape)?)?;
        interface.set_item("data", (address, true))?;
        Ok(interface)
    }
}

/// The innermost lists, and the length at each depth.
fn rows(values: &Value, depth: usize) -> Result<(Vec<Value>, Vec<usize>)> {
    let mut rows = vec![values.clone()];
    let mut shape = vec![values.size()?];
    for _ in 1..depth {
        rows = rows.iter().map(Value::to_vec).collect::<Result<Vec<_>>>()?.concat();
        shape.push(rows.first().map_or(Ok(0), Value::size)?);
    }
    Ok((rows, shape))
}

/// The stretch that the rows are, if they follow each other in one array.
fn shared(rows: &[Value]) -> Option<Numbers> {
    let stretch = |row: &Value| match row {
        Value::List(list) if let List::Naturals { all, indices } = &**list => Some((all.clone(), indices.clone())),
        _ => None,
    };
    let (all, first) = stretch(rows.first()?)?;
    let follows = |end: usize, row: &Value| {
        stretch(row).filter(|it| Arc::ptr_eq(&it.0, &all) && it.1.start == end).map(|it| it.1.end)
    };
    rows.iter().try_fold(first.start, follows)?;
    i32::try_from(all.len()).is_ok().then_some(Numbers::Shared(all, first.start))
}

/// Where each item has a number that fits.
fn numbered<N: TryFrom<i64> + Copy>(
    rows: &[Value],
    count: usize,
    mut number: impl FnMut(&Value) -> Option<i64>,
) -> Option<Vec<N>> {
    let mut fitting = |item: &Value| N::try_from(number(item)?).ok();
    let mut numbers = Vec::with_capacity(count);
    for row in rows {
        match row {
            Value::List(list) if let List::Coded { palette, codes } = &**list => {
                let palette = palette.iter().map(&mut fitting).collect::<Option<Vec<_>>>()?;
                numbers.extend(codes.iter().map(|&code| palette[usize::from(code)]));
            }
            Value::List(list) if let Some(runs) = list.runs() => {
                for (item, count) in runs {
                    numbers.extend(std::iter::repeat_n(fitting(item)?, count));
                }
            }
            _ => row.items().ok()?.try_for_each(|item| fitting(&item).map(|it| numbers.push(it)))?,
        }
    }
    Some(numbers)
}

/// Of integers if all items are that, and else of objects, which equal items share.
pub fn to_array<'py>(
    py: Python<'py>,
    session: &Arc<Session>,
    values: &Value,
    depth: usize,
) -> PyResult<Bound<'py, PyAny>> {
    let failed = |error| session.exception(py, &error);
    let (rows, shape) = rows(values, depth).map_err(failed)?;
    let count = shape.iter().product();
    let numpy = py.import("numpy")?;
    let array = |numbers| numpy.call_method1("asarray", (Buffer { numbers, shape: shape.clone() },));
    if let Some(numbers) = shared(&rows) {
        return array(numbers);
    }
    memory::ensure(count, size_of::<i64>()).map_err(failed)?;
    let narrow = || numbered(&rows, count, Value::to_int).map(Numbers::Narrow);
    let wide = || numbered(&rows, count, Value::to_int).map(Numbers::Wide);
    if let Some(numbers) = memory::handed_over(|| narrow().or_else(wide)) {
        return array(numbers);
    }
    let mut distinct = std::collections::BTreeMap::new();
    let mut palette = Vec::new();
    let index = |item: &Value| {
        Some(*distinct.entry(item.clone()).or_insert_with(|| {
            palette.push(item.clone());
            palette.len() as i64 - 1
        }))
    };
    let indices = array(Numbers::Wide(memory::handed_over(|| numbered(&rows, count, index)).unwrap_or_default()))?;
    let objects = numpy.call_method1("empty", (palette.len(), "object"))?;
    for (at, item) in palette.iter().enumerate() {
        objects.set_item(at, convert::to_python(py, session, item)?)?;
    }
    objects.call_method1("take", (indices,))
}
