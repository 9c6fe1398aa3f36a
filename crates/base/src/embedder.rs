//! What WebAssembly cannot do by itself. It has no second thread to stop the work, and no way to a deeper stack.

use std::cell::Cell;

/// Checks of the signal between two polls.
const CHECKS: u32 = 256;
/// Of recursion, on one of the engine's stacks.
const LEVELS: u32 = 100;

#[derive(Clone, Copy)]
pub struct Embedder {
    /// Is called now and then during long work, and may raise the signal to stop.
    pub poll: fn(),
    pub on_new_stack: fn(&mut dyn FnMut()),
}

thread_local! {
    static EMBEDDER: Cell<Embedder> = const { Cell::new(Embedder { poll: || {}, on_new_stack: |work| work() }) };
    static CHECKED: Cell<u32> = const { Cell::new(0) };
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

pub fn install(embedder: Embedder) {
    EMBEDDER.set(embedder);
}

#[inline]
pub(crate) fn tick() {
    CHECKED.set(CHECKED.get().wrapping_add(1));
    if CHECKED.get().is_multiple_of(CHECKS) {
        (EMBEDDER.get().poll)();
    }
}

#[inline]
pub(crate) fn one_level_deeper<T>(work: impl FnOnce() -> T) -> T {
    DEPTH.set(DEPTH.get() + 1);
    let result = if DEPTH.get().is_multiple_of(LEVELS) { on_new_stack(work) } else { work() };
    DEPTH.set(DEPTH.get() - 1);
    result
}

#[cold]
fn on_new_stack<T>(work: impl FnOnce() -> T) -> T {
    let mut work = Some(work);
    let mut result = None;
    (EMBEDDER.get().on_new_stack)(&mut || result = work.take().map(|work| work()));
    result.expect("the embedder does the work once")
}
