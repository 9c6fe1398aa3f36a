//! Takes the place of `codegen.rs` in a build without machine code.

use super::Unit;

pub struct Executable {
    pub function: unsafe extern "C" fn(u64, u64, u64, u64) -> i64,
}

pub fn generate(_: Unit) -> Result<Executable, String> {
    Err("this build of Hissho has no code generator".to_owned())
}
