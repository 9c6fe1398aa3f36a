//! Keeps a session within its budget of memory.
//!
//! Large allocations ask first, with [`ensure`]. Many small ones raise the signal in [`crate::watch`] when they near the
//! limit. A program that is one session can add a last resort for whatever passes both: see [`govern_process`].

use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crate::session::with_current;
pub use crate::stack::{with_ample_stack, with_stack, with_stack_for_library};
use crate::watch::Reason;
use crate::{Cause, Diagnostic, Result, Session, stack};

/// What no allocator sees of a process: the program's own pages and its first stack.
const UNCOUNTED: isize = 14 << 20;
/// A thread publishes its count in steps of this size, since atomics are slow.
const BATCH: isize = 64 << 10;
/// Holds where nobody sets a limit, and refuses sizes that no machine has.
const NO_LIMIT: u64 = if isize::BITS < 64 { isize::MAX as u64 } else { 1 << 44 };
pub const HUGE_PAGE: usize = 2 << 20;

/// In bytes.
pub struct Budget {
    held: AtomicIsize,
    limit: isize,
}

impl Budget {
    pub(crate) const fn new(limit: Option<u64>) -> Budget {
        let limit = match limit {
            Some(bytes) if bytes < NO_LIMIT => bytes,
            _ => NO_LIMIT,
        };
        Budget { held: AtomicIsize::new(0), limit: limit as isize }
    }

    pub fn held(&self) -> u64 {
        self.held.load(Relaxed).max(0) as u64
    }

    /// A sixteenth of the limit is kept back to unwind and report.
    fn available(&self) -> usize {
        (self.limit - self.limit / 16).saturating_sub(self.held.load(Relaxed)).max(0) as usize
    }

    pub fn exhausted(&self) -> Diagnostic {
        let error = Diagnostic::limit(format!("this needs more than the memory limit of {} MB", self.limit >> 20));
        error.hint("raise it with --memory").because(Cause::Memory)
    }
}

/// The session that has the process to itself.
struct Governor {
    session: Arc<Session>,
    last_resort: fn(&Diagnostic) -> !,
}

static GOVERNOR: OnceLock<Governor> = OnceLock::new();

thread_local! {
    static UNPUBLISHED: Cell<isize> = const { Cell::new(0) };
    /// What this thread has taken less what it has given back, but for the unpublished.
    static PUBLISHED: Cell<isize> = const { Cell::new(0) };
    static GIVING_UP: Cell<bool> = const { Cell::new(false) };
}

/// Charges all that the process holds to this session. An allocation past its limit then calls `last_resort`.
pub fn govern_process(session: Arc<Session>, last_resort: fn(&Diagnostic) -> !) {
    session.memory.held.fetch_add(UNCOUNTED, Relaxed);
    GOVERNOR.get_or_init(|| Governor { session, last_resort });
    crate::allocator::give_back_large_blocks();
}

/// Bytes that may still be taken.
pub fn available() -> usize {
    with_current(|session| session.memory.available())
}

pub fn held() -> u64 {
    with_current(|session| session.memory.held())
}

pub fn is_tight() -> bool {
    available() == 0
}

pub fn exhausted() -> Diagnostic {
    with_current(|session| session.memory.exhausted())
}

/// Makes what will be freed outside the session, and so must not stay on its account.
pub fn handed_over<T>(make: impl FnOnce() -> T) -> T {
    // A spare stack stays in the session, so it must not be among what is taken off.
    stack::drop_spare();
    let before = taken_by_thread();
    let made = make();
    stack::drop_spare();
    count(before.wrapping_sub(taken_by_thread()));
    made
}

/// Whether the global allocator is the one that counts.
pub fn is_counted() -> bool {
    let before = taken_by_thread();
    let _probe = std::hint::black_box(Box::new(0u64));
    taken_by_thread() != before
}

fn taken_by_thread() -> isize {
    PUBLISHED.get().wrapping_add(UNPUBLISHED.get())
}

/// Fails unless `count` things of `size` bytes fit under the limit.
pub fn ensure(count: usize, size: usize) -> Result<()> {
    if count.saturating_mul(size) > available() { Err(exhausted()) } else { Ok(()) }
}

/// Makes room for `more` items, or fails if the limit does not allow it.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    #[cold]
    fn grow<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
        ensure(more, size_of::<T>())?;
        let affordable = available() / size_of::<T>().max(1) / 2;
        items.reserve_exact(items.len().max(8).min(affordable).max(more));
        Ok(())
    }
    if items.capacity() - items.len() < more { grow(items, more) } else { Ok(()) }
}

#[inline]
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    reserve(items, 1)?;
    items.push(item);
    Ok(())
}

/// Bytes that start as zeros. If they are many, they lie wholly in huge pages.
pub struct Zeroed {
    block: Vec<u8>,
    bytes: std::ops::Range<usize>,
}

impl Zeroed {
    pub fn new(size: usize) -> Zeroed {
        let is_large = size >= HUGE_PAGE / 2;
        let block = vec![0; if is_large { size.next_multiple_of(HUGE_PAGE) + HUGE_PAGE } else { size }];
        let start = if is_large { block.as_ptr().align_offset(HUGE_PAGE) } else { 0 };
        Zeroed { block, bytes: start..start + size }
    }
}

impl std::ops::Deref for Zeroed {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.block[self.bytes.clone()]
    }
}

impl std::ops::DerefMut for Zeroed {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.block[self.bytes.clone()]
    }
}

#[inline]
pub(crate) fn count(bytes: isize) {
    UNPUBLISHED.set(UNPUBLISHED.get().saturating_add(bytes));
    if UNPUBLISHED.get().abs() >= BATCH {
        publish_bytes();
    }
}

#[cold]
pub(crate) fn publish_bytes() {
    let bytes = UNPUBLISHED.replace(0);
    PUBLISHED.set(PUBLISHED.get().wrapping_add(bytes));
    with_current(|session| match GOVERNOR.get() {
        Some(governor) => charge(&governor.session, bytes),
        None if session.is_outside() => {}
        None => charge(session, bytes),
    });
}

fn charge(session: &Session, bytes: isize) {
    let held = session.memory.held.fetch_add(bytes, Relaxed).saturating_add(bytes);
    if bytes > 0 && held > session.memory.limit {
        give_up();
    }
    if bytes > 0 && session.memory.available() == 0 {
        session.watch.stop(Reason::Memory);
    }
}

pub(crate) fn give_up() {
    // The report allocates a little itself.
    if let Some(governor) = GOVERNOR.get()
        && !GIVING_UP.replace(true)
    {
        (governor.last_resort)(&governor.session.memory.exhausted());
    }
}

/// Starts to bring what lies at any address into the cache.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads and changes nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
