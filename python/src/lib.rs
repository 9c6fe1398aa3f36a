//! `hissho._core`, the native part of the Python package. `python/hissho` adds the exceptions, the displays and the notebook.

mod arrays;
mod convert;
mod interrupt;
mod rules;
mod session;
mod values;

use std::ffi::OsString;

use hissho_language::check::table::{Section, TABLE};
use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: hissho::CountingAllocator = hissho::CountingAllocator;

/// Runs the command line, and ends the process.
#[pyfunction]
fn main(py: Python, launcher: Vec<OsString>, words: Vec<OsString>) {
    py.detach(|| hissho::main_as(launcher, words))
}

/// The name, the signature and the help of each built-in function, and whether it is about forms.
#[pyfunction]
fn builtins() -> Vec<(&'static str, &'static str, &'static str, bool)> {
    TABLE.iter().map(|entry| (entry.name(), entry.signature, entry.help, entry.section == Section::Forms)).collect()
}

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(builtins, module)?)?;
    module.add_class::<rules::Rules>()?;
    module.add_class::<values::Handle>()?;
    module.add_class::<values::Position>()?;
    module.add_class::<values::Form>()?;
    module.add_class::<values::Method>()
}
