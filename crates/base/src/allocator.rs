//! The global allocator that charges each block to the session of the thread that takes it.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

use crate::memory::{count, give_up};

/// What the system's allocator adds to a block.
const BLOCK_OVERHEAD: isize = 16;

/// Left to itself, glibc keeps freed blocks of up to 32 MB, which the process then holds and nobody counts.
pub(crate) fn give_back_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these only set thresholds, and may be called at any time.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
    }
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        give_up();
    }
    block
}

#[cfg(not(target_os = "linux"))]
fn in_huge_pages(block: *mut u8, _size: usize) -> *mut u8 {
    block
}

/// Tables are read all over, which with small pages costs more in finding the page than in reading it.
#[cfg(target_os = "linux")]
#[inline]
fn in_huge_pages(block: *mut u8, size: usize) -> *mut u8 {
    use crate::memory::HUGE_PAGE;

    if size >= HUGE_PAGE
        && !block.is_null()
        && let skipped = block.align_offset(HUGE_PAGE)
        && size - HUGE_PAGE >= skipped
    {
        // SAFETY: the range lies within the block, and the advice changes nothing in it.
        unsafe {
            libc::madvise(block.add(skipped).cast(), (size - skipped) / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE)
        };
    }
    block
}

/// The system's allocator, counting what it hands out. A limit on memory needs it as the global allocator.
pub struct CountingAllocator;

// SAFETY: every request goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count((layout.size() as isize).saturating_add(BLOCK_OVERHEAD));
        // SAFETY: the caller's promises are the same.
        granted(in_huge_pages(unsafe { System.alloc(layout) }, layout.size()))
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count((layout.size() as isize).saturating_add(BLOCK_OVERHEAD));
        // SAFETY: the caller's promises are the same.
        granted(in_huge_pages(unsafe { System.alloc_zeroed(layout) }, layout.size()))
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        // SAFETY: the caller's promises are the same.
        granted(unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize) - BLOCK_OVERHEAD);
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(block, layout) }
    }
}
