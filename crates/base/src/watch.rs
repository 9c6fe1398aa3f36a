//! A session's signal to stop, and its progress.
//!
//! Every loop that can run long calls [`check`], which reads one word.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::session::with_current;
use crate::{Cause, Diagnostic, Result, Severity, memory};

/// A later one prevails over an earlier one.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    Memory = 1,
    Timeout = 2,
    Interrupt = 3,
}

impl Reason {
    pub fn diagnostic(self) -> Diagnostic {
        match self {
            Reason::Memory => memory::exhausted(),
            Reason::Timeout => {
                Diagnostic::limit("the time limit was reached").hint("raise it with --timeout").because(Cause::Timeout)
            }
            Reason::Interrupt => Diagnostic::new(Severity::Interrupted, "interrupted"),
        }
    }
}

pub struct Watch {
    /// Zero, or a [`Reason`].
    signal: AtomicU64,
    positions: AtomicU64,
    stage: Mutex<String>,
}

impl Watch {
    pub(crate) const fn new() -> Watch {
        Watch { signal: AtomicU64::new(0), positions: AtomicU64::new(0), stage: Mutex::new(String::new()) }
    }

    pub fn stop(&self, reason: Reason) {
        self.signal.fetch_max(reason as u64, Relaxed);
    }

    /// Takes back any reason to stop, for a new piece of work.
    pub fn reset(&self) {
        self.signal.store(0, Relaxed);
        self.set_stage(String::new());
    }

    pub fn reason(&self) -> Option<Reason> {
        let signal = self.signal.load(Relaxed);
        [Reason::Memory, Reason::Timeout, Reason::Interrupt].into_iter().find(|&reason| reason as u64 == signal)
    }

    /// How many have been expanded, but for the last few of each running thread.
    pub fn positions(&self) -> u64 {
        self.positions.load(Relaxed)
    }

    pub fn stage(&self) -> Option<String> {
        let stage = self.stage.lock().unwrap_or_else(PoisonError::into_inner);
        (!stage.is_empty()).then(|| stage.clone())
    }

    fn set_stage(&self, text: String) {
        *self.stage.lock().unwrap_or_else(PoisonError::into_inner) = text;
    }

    #[cold]
    fn explain(&self) -> Result<()> {
        if IS_DEAF.get() {
            return Ok(());
        }
        // Unwinding frees the memory, so that reason is reported once and the next query starts clean.
        if self.signal.compare_exchange(Reason::Memory as u64, 0, Relaxed, Relaxed).is_ok() {
            return if memory::is_tight() { Err(memory::exhausted()) } else { Ok(()) };
        }
        self.reason().map_or(Ok(()), |reason| Err(reason.diagnostic()))
    }
}

#[inline]
pub fn check() -> Result<()> {
    #[cfg(target_family = "wasm")]
    crate::embedder::tick();
    with_current(|session| if session.watch.signal.load(Relaxed) == 0 { Ok(()) } else { session.watch.explain() })
}

/// Whether nothing asks the work to stop, for a loop that leaves it to its caller to say why.
#[inline]
pub fn is_calm() -> bool {
    #[cfg(target_family = "wasm")]
    crate::embedder::tick();
    with_current(|session| session.watch.signal.load(Relaxed) <= Reason::Memory as u64) || IS_DEAF.get()
}

/// Does short work that has no way to report a stop. The signal stays for the next work.
pub fn unstoppable<T>(work: impl FnOnce() -> T) -> T {
    let was_deaf = IS_DEAF.replace(true);
    let result = work();
    IS_DEAF.set(was_deaf);
    result
}

/// As [`Watch::reset`], for the current session.
pub fn reset() {
    with_current(|session| session.watch.reset());
}

/// Of a word that is 0 until the work must stop, for machine code to read. It is good until the session is left.
pub fn signal_address() -> u64 {
    with_current(|session| session.watch.signal.as_ptr().expose_provenance() as u64)
}

/// For work that knows more of its progress than a count of positions tells.
pub fn set_stage(text: String) {
    with_current(|session| session.watch.set_stage(text));
}

/// A thread publishes its count in steps of this size, since an atomic addition costs as much as a small expansion.
const BATCH: u64 = 1 << 12;

thread_local! {
    static IS_DEAF: Cell<bool> = const { Cell::new(false) };
    static OWN: Cell<u64> = const { Cell::new(0) };
    static PUBLISHED: Cell<u64> = const { Cell::new(0) };
}

#[inline]
pub fn add_positions(count: u64) {
    OWN.set(OWN.get() + count);
    if OWN.get() - PUBLISHED.get() >= BATCH {
        publish_positions();
    }
}

#[cold]
pub(crate) fn publish_positions() {
    let unpublished = OWN.get() - PUBLISHED.get();
    PUBLISHED.set(OWN.get());
    with_current(|session| session.watch.positions.fetch_add(unpublished, Relaxed));
}

#[inline]
pub fn count_position() -> Result<()> {
    add_positions(1);
    check()
}

/// How many positions all threads of the session have expanded.
pub fn all_positions() -> u64 {
    with_current(|session| session.watch.positions()) + OWN.get() - PUBLISHED.get()
}

/// Those of this thread. Only differences mean something.
#[inline]
pub fn positions() -> u64 {
    OWN.get()
}
