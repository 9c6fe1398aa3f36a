//! Keeps the process under `--memory`.
//!
//! There are three lines of defence. Large allocations ask first, with [`ensure`]. Many small ones
//! raise the signal in `watch` when they near the limit. Whatever passes both meets the allocator,
//! which hands over to a function that reports the limit and exits.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

pub use super::stack::{with_ample_stack, with_stack, with_stack_for_library};
use super::watch::{self, Reason};
use super::{Diagnostic, Result};

/// An allowance for what no allocator sees: the program's own pages and its first stack.
const UNCOUNTED: isize = 14 << 20;
/// What the system's allocator adds to a block.
const BLOCK_OVERHEAD: isize = 16;
/// A thread publishes its count in steps of this size, since atomics are slow.
const BATCH: isize = 64 << 10;
/// Holds where nobody sets a limit, and refuses sizes that no machine has.
const NO_LIMIT: isize = 1 << 44;

pub const HUGE_PAGE: usize = 2 << 20;

static HELD: AtomicIsize = AtomicIsize::new(UNCOUNTED);
static LIMIT: AtomicIsize = AtomicIsize::new(NO_LIMIT);
static LAST_RESORT: OnceLock<fn() -> !> = OnceLock::new();

thread_local! {
    static UNPUBLISHED: Cell<isize> = const { Cell::new(0) };
    static GIVING_UP: Cell<bool> = const { Cell::new(false) };
}

pub fn set_limit(bytes: u64, last_resort: fn() -> !) {
    LIMIT.store(bytes.min(NO_LIMIT as u64) as isize, Relaxed);
    LAST_RESORT.get_or_init(|| last_resort);
    give_back_large_blocks();
}

/// Left to itself, glibc keeps freed blocks of up to 32 MB, which the process then holds and nobody counts.
#[allow(unsafe_code)]
fn give_back_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these only set thresholds, and may be called at any time.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
    }
}

/// Bytes that may still be taken. A sixteenth of the limit is kept back to unwind and report.
pub fn available() -> usize {
    let limit = LIMIT.load(Relaxed);
    (limit - limit / 16 - HELD.load(Relaxed)).max(0) as usize
}

pub fn held() -> u64 {
    HELD.load(Relaxed).max(0) as u64
}

pub fn is_tight() -> bool {
    available() == 0
}

pub fn exhausted() -> Diagnostic {
    let megabytes = LIMIT.load(Relaxed) >> 20;
    Diagnostic::limit(format!("this needs more than the memory limit of {megabytes} MB")).hint("raise it with --memory")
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

    fn deref(&self) -> &[u8] {
        &self.block[self.bytes.clone()]
    }
}

impl std::ops::DerefMut for Zeroed {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.block[self.bytes.clone()]
    }
}

#[inline]
pub(super) fn count(bytes: isize) {
    let unpublished = UNPUBLISHED.get().saturating_add(bytes);
    if unpublished.abs() < BATCH {
        UNPUBLISHED.set(unpublished);
    } else {
        UNPUBLISHED.set(0);
        publish(unpublished);
    }
}

#[cold]
fn publish(bytes: isize) {
    let held = HELD.fetch_add(bytes, Relaxed).saturating_add(bytes);
    if bytes > 0 && held > LIMIT.load(Relaxed) {
        give_up();
    } else if bytes > 0 && is_tight() {
        watch::stop(Reason::Memory);
    }
}

fn give_up() {
    // The report allocates a little itself.
    if let Some(last_resort) = LAST_RESORT.get()
        && !GIVING_UP.replace(true)
    {
        last_resort();
    }
}

fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        give_up();
    }
    block
}

/// Tables are read all over, which with small pages costs more in finding the page than in reading it.
#[allow(unsafe_code)]
#[inline]
fn in_huge_pages(block: *mut u8, size: usize) -> *mut u8 {
    #[cfg(target_os = "linux")]
    if size >= 2 * HUGE_PAGE && !block.is_null() {
        let skipped = block.align_offset(HUGE_PAGE);
        // SAFETY: the range lies within the block, and the advice changes nothing in it.
        unsafe {
            libc::madvise(block.add(skipped).cast(), (size - skipped) / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE)
        };
    }
    block
}

/// The system's allocator, counting what it hands out. `--memory` needs it as the global allocator.
pub struct CountingAllocator;

// SAFETY: every request goes unchanged to the system's allocator.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count((layout.size() as isize).saturating_add(BLOCK_OVERHEAD));
        // SAFETY: the caller's promises are the same.
        granted(in_huge_pages(unsafe { System.alloc(layout) }, layout.size()))
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count((layout.size() as isize).saturating_add(BLOCK_OVERHEAD));
        // SAFETY: the caller's promises are the same.
        granted(in_huge_pages(unsafe { System.alloc_zeroed(layout) }, layout.size()))
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        // SAFETY: the caller's promises are the same.
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize) - BLOCK_OVERHEAD);
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(block, layout) }
    }
}
