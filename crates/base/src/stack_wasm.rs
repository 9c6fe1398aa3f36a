//! As `stack.rs`, for WebAssembly, whose call stack no program can switch. Only the part that lies in memory grows.

const SEGMENT_BYTES: usize = 8 << 20;

pub(crate) fn drop_spare() {}

pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, SEGMENT_BYTES, work)
}

pub fn with_ample_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(2 << 20, SEGMENT_BYTES, work)
}

pub fn with_stack_for_library<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    stacker::grow(bytes, work)
}
