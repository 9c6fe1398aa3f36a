//! As `stack.rs`, for WebAssembly, whose stack has two parts. The one in memory grows here, and the embedder may
//! switch the other.

use crate::embedder::one_level_deeper;

const SEGMENT_BYTES: usize = 8 << 20;

pub(crate) fn drop_spare() {}

pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, SEGMENT_BYTES, || one_level_deeper(work))
}

pub fn with_ample_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(2 << 20, SEGMENT_BYTES, || one_level_deeper(work))
}

pub fn with_stack_for_library<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    stacker::grow(bytes, work)
}
