//! What one thread of the search keeps, and what all share.

use std::sync::atomic::{AtomicBool, AtomicU64};

use hissho_rules::{Edge, Fork, Halt, Key, MoveId, Nature};

use super::learning::Evaluation;
use super::ordering::{Candidate, History, Style};
use super::scale::Scale;
use super::table::TranspositionTable;
use crate::claims::Sample;

/// The search recurses, so a longer play is left to the plain one.
pub const DEEPEST: usize = 600;
pub const MARKS: usize = 1 << 12;

/// What the threads of one round have in common.
pub struct Shared<'a, K> {
    pub table: &'a TranspositionTable<K>,
    /// The hashes of the subtrees that some thread is in. Empty on one thread.
    pub marks: &'a [AtomicU64],
    pub is_over: &'a AtomicBool,
}

/// Why a test has no answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    /// The round's time is up. What it found is in the table.
    Paused,
    /// Play is too long or a score too large.
    Unsuited,
    /// The reason is in [`Worker::halt`].
    Halted,
    /// Another thread has settled the position at this depth.
    SettledAt(u16),
}

/// What is learned about one depth of the tree. It decides which costly steps pay there.
#[derive(Clone, Copy)]
pub struct Level<K> {
    /// Sixteen times the positions that a subtree has lately taken.
    pub work: u32,
    pub symmetry_tries: u32,
    pub symmetry_hits: u32,
    /// The killer move: the reply that has just won at once against a sibling.
    pub killer: Option<MoveId>,
    pub key: K,
    pub threshold: i32,
}

impl<K> Level<K> {
    #[inline(always)]
    pub fn usual_work(&self) -> u32 {
        self.work / 16
    }

    #[inline(always)]
    pub fn note_work(&mut self, positions: u64) {
        self.work = self.work - self.work / 16 + positions.min(1 << 24) as u32;
    }
}

/// What a thread keeps from one test to the next. No two share a cache line.
#[repr(align(128))]
pub struct Worker<K> {
    /// Machine code alone. Where it gives up, only the main thread can go on.
    pub fork: Option<Fork<K>>,
    pub nature: Nature,
    pub scale: Scale,
    pub style: Style,
    pub history: History,
    pub evaluation: Evaluation,
    /// The latest results, small enough to stay in the cache. Most subtrees cost less than a trip to the shared table.
    pub recent: TranspositionTable<K>,
    pub levels: Vec<Level<K>>,
    pub edges: Vec<Edge<K>>,
    pub candidates: Vec<Candidate>,
    pub halt: Option<Box<Halt<K>>>,
    pub positions: u64,
    /// Those of them in subtrees that were left whole to the machine code.
    pub whole_positions: u64,
    pub nodes: u64,
    /// A measure of time that does not depend on the machine.
    pub effort: u64,
    pub new_entries: u64,
    /// Where `known` rules were met.
    pub claims: Sample<K>,
    /// Tests are kept for trials at the last depth where they usually take more positions than this.
    pub sample_size: u32,
    pub samples: Vec<(K, i32)>,
}

impl<K: Key> Worker<K> {
    pub fn new(fork: Option<Fork<K>>, nature: Nature, style: Style, recent_bytes: usize) -> Worker<K> {
        let mut worker = Worker {
            fork,
            nature,
            scale: Scale::of(nature),
            style,
            history: History::default(),
            evaluation: Evaluation::default(),
            recent: TranspositionTable::new(recent_bytes),
            levels: Vec::new(),
            edges: Vec::new(),
            candidates: Vec::new(),
            halt: None,
            positions: 0,
            whole_positions: 0,
            nodes: 0,
            effort: 0,
            new_entries: 0,
            claims: Sample::default(),
            sample_size: u32::MAX,
            samples: Vec::new(),
        };
        worker.forget_levels();
        worker
    }

    /// For a new root, from which depths count anew.
    pub fn forget_levels(&mut self) {
        let level =
            Level { work: 16 * 256, symmetry_tries: 0, symmetry_hits: 0, killer: None, key: K::ZERO, threshold: 0 };
        self.levels.clear();
        self.levels.resize(DEEPEST + 2, level);
    }
}
