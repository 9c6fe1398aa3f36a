//! The process-wide signal to stop, and what the progress line shows.
//!
//! Every loop that can run long calls [`check`], which is one load from memory.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::{Diagnostic, Result, Severity, memory};

#[derive(Clone, Copy)]
pub enum Reason {
    Memory = 1,
    Timeout = 2,
    Interrupt = 3,
}

impl Reason {
    pub fn diagnostic(self) -> Diagnostic {
        match self {
            Reason::Memory => memory::exhausted(),
            Reason::Timeout => Diagnostic::limit("the time limit was reached").hint("raise it with --timeout"),
            Reason::Interrupt => Diagnostic::new(Severity::Interrupted, "interrupted"),
        }
    }
}

/// Zero, or a [`Reason`]. Compiled code reads it by its address.
pub static STOP: AtomicU64 = AtomicU64::new(0);

static ALL: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static OWN: Cell<u64> = const { Cell::new(0) };
    static PUBLISHED: Cell<u64> = const { Cell::new(0) };
}

pub fn stop(reason: Reason) {
    STOP.fetch_max(reason as u64, Relaxed);
}

/// Takes back any reason to stop, for a new piece of work.
pub fn reset() {
    STOP.store(0, Relaxed);
    set_stage(String::new());
}

static STAGE: Mutex<String> = Mutex::new(String::new());

/// For work that knows more of its progress than a count of positions tells.
pub fn set_stage(text: String) {
    *STAGE.lock().unwrap_or_else(PoisonError::into_inner) = text;
}

pub fn stage() -> Option<String> {
    Some(STAGE.lock().unwrap_or_else(PoisonError::into_inner).clone()).filter(|text| !text.is_empty())
}

#[inline]
pub fn check() -> Result<()> {
    match STOP.load(Relaxed) {
        0 => Ok(()),
        _ => stopped(),
    }
}

#[cold]
fn stopped() -> Result<()> {
    // Unwinding frees the memory, so that reason is reported once and the next file starts clean.
    if STOP.compare_exchange(Reason::Memory as u64, 0, Relaxed, Relaxed).is_ok() {
        return if memory::is_tight() { Err(Reason::Memory.diagnostic()) } else { Ok(()) };
    }
    let interrupted = STOP.load(Relaxed) == Reason::Interrupt as u64;
    Err(if interrupted { Reason::Interrupt } else { Reason::Timeout }.diagnostic())
}

/// Whether nothing asks the work to stop, for a loop that leaves it to its caller to say why.
pub fn is_calm() -> bool {
    STOP.load(Relaxed) <= Reason::Memory as u64
}

/// A thread publishes its count in steps of this size, since an atomic addition costs as much as a small expansion.
const BATCH: u64 = 1 << 12;

#[inline]
pub fn add_positions(count: u64) {
    OWN.set(OWN.get() + count);
    if OWN.get() - PUBLISHED.get() >= BATCH {
        publish_positions();
    }
}

/// For a thread that is about to end.
#[cold]
pub fn publish_positions() {
    ALL.fetch_add(OWN.get() - PUBLISHED.replace(OWN.get()), Relaxed);
}

#[inline]
pub fn count_position() -> Result<()> {
    add_positions(1);
    check()
}

/// How many positions all threads have expanded.
pub fn all_positions() -> u64 {
    ALL.load(Relaxed) + OWN.get() - PUBLISHED.get()
}

/// Those of this thread.
#[inline]
pub fn positions() -> u64 {
    OWN.get()
}
