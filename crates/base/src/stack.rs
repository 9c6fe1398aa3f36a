//! Grows the stack by segments, so that the depth of a recursion is bounded by memory alone.

use std::cell::Cell;

use corosensei::stack::{DefaultStack, Stack};

use super::memory;

const SEGMENT_BYTES: usize = 8 << 20;

/// It counts against the memory limit.
struct Segment(DefaultStack);

impl Segment {
    fn new() -> Segment {
        memory::count(SEGMENT_BYTES as isize);
        Segment(DefaultStack::new(SEGMENT_BYTES).expect("the system has address space left"))
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        memory::count(-(SEGMENT_BYTES as isize));
    }
}

thread_local! {
    /// The lowest address of the stack in use, or 0 until the thread's own is known.
    static FLOOR: Cell<usize> = const { Cell::new(0) };
    /// Kept, or a loop at the very end of a stack would map a segment for each of its calls.
    static SPARE: Cell<Option<Segment>> = const { Cell::new(None) };
}

/// It is charged to the session that the thread is leaving.
pub(crate) fn drop_spare() {
    _ = SPARE.try_with(Cell::take);
}

/// For a recursion that comes by here at every level.
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    with_stack_of(256 << 10, work)
}

/// With enough for the deepest expression, for Cranelift, and for recursion in compiled code.
#[inline]
pub fn with_ample_stack<T>(work: impl FnOnce() -> T) -> T {
    with_stack_of(2 << 20, work)
}

#[inline]
fn with_stack_of<T>(needed: usize, work: impl FnOnce() -> T) -> T {
    if remaining() >= needed { work() } else { on_new_segment(work) }
}

/// For a library that asks `stacker` how much stack is left, as the parser's does. That knows only its own segments.
pub fn with_stack_for_library<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    let _restore = RestoreFloor(FLOOR.replace(0));
    stacker::grow(bytes, work)
}

/// Also where the work panics.
struct RestoreFloor(usize);

impl Drop for RestoreFloor {
    fn drop(&mut self) {
        FLOOR.set(self.0);
    }
}

#[inline]
fn remaining() -> usize {
    let local = 0u8;
    let here = (&raw const local).addr();
    if FLOOR.get() == 0 {
        FLOOR.set(here - stacker::remaining_stack().unwrap_or(0));
    }
    here.saturating_sub(FLOOR.get())
}

#[cold]
fn on_new_segment<T>(work: impl FnOnce() -> T) -> T {
    let mut segment = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(Segment::new);
    let _restore = RestoreFloor(FLOOR.replace(segment.0.base().get() - SEGMENT_BYTES));
    let result = corosensei::on_stack(&mut segment.0, work);
    _ = SPARE.try_with(|spare| spare.set(Some(segment)));
    result
}
