//! Takes the place of `codegen.rs` where Hissho itself is WebAssembly: makes a module of a [`Unit`], and has the host
//! link that to our own memory, stack and table of functions. A place in that table is a function pointer like any other.

mod flow;
mod operations;
mod writer;

use std::sync::Arc;

use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, FunctionSection, GlobalType, ImportSection, MemoryType, Module, RefType,
    TableType, TypeSection, ValType,
};

use super::{ARGUMENTS, Table, Unit};
use flow::Flow;

pub type Function = unsafe extern "C" fn(u64, u64, u64, u64) -> i64;

#[link(wasm_import_module = "hissho")]
unsafe extern "C" {
    /// Gives the place in the table of the module's export `run`, or 0 if the host refuses the module.
    fn link_module(bytes: *const u8, length: usize) -> usize;

    fn unlink_module(place: usize);
}

/// Code in the table, which makes way when this is dropped.
pub struct Executable {
    _tables: Vec<Arc<Table>>,
    /// The unit's first function.
    pub function: Function,
}

impl Drop for Executable {
    fn drop(&mut self) {
        // SAFETY: the code is called only through a borrow of this handle, so none of it is running.
        unsafe { unlink_module(self.function as usize) }
    }
}

pub fn generate(mut unit: Unit) -> Result<Executable, String> {
    let mut functions = FunctionSection::new();
    let mut code = CodeSection::new();
    for entry in unit.entries.clone() {
        // A jump past the head of a loop could give the loop a second way in, which WebAssembly cannot say.
        let untidy = Flow::of(&unit, entry)?;
        unit.tidy(entry, &|block| !untidy.is_loop_head(block));
        functions.function(0);
        code.function(&writer::function(&unit, &Flow::of(&unit, entry)?));
    }
    let bytes = module(&functions, &code);
    // SAFETY: the host only reads the bytes.
    let place = unsafe { link_module(bytes.as_ptr(), bytes.len()) };
    if place == 0 {
        return Err("the browser refuses the code".to_owned());
    }
    // SAFETY: the host has put a function of this type there.
    let function = unsafe { std::mem::transmute::<*const (), Function>(std::ptr::with_exposed_provenance(place)) };
    Ok(Executable { _tables: unit.tables.into_iter().collect(), function })
}

fn module(functions: &FunctionSection, code: &CodeSection) -> Vec<u8> {
    let mut types = TypeSection::new();
    types.ty().function([ValType::I64; ARGUMENTS], [ValType::I64]);
    let memory = MemoryType { minimum: 1, maximum: None, memory64: false, shared: false, page_size_log2: None };
    let table = TableType { element_type: RefType::FUNCREF, table64: false, minimum: 1, maximum: None, shared: false };
    let stack = GlobalType { val_type: ValType::I32, mutable: true, shared: false };
    let mut imports = ImportSection::new();
    imports.import("core", "memory", memory);
    imports.import("core", "__indirect_function_table", table);
    imports.import("core", "__stack_pointer", stack);
    let mut exports = ExportSection::new();
    exports.export("run", ExportKind::Func, 0);
    let mut module = Module::new();
    module.section(&types).section(&imports).section(functions).section(&exports).section(code);
    module.finish()
}
