//! The transposition table that all threads share. It forgets entries, but never takes one position for another.
//!
//! A bucket is a few whole keys, with 32 bits of data for each and a version. A writer makes the version odd while it
//! works, and a reader that sees the version move treats the bucket as empty.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use hissho_base::memory::{self, Zeroed};
use hissho_rules::{Key, TAGS};

use super::scale::LIMIT;
pub use crate::table::hash;

const CACHE_LINE: usize = 64;
pub const NO_MOVE: usize = TAGS - 1;

/// From the lowest bit: 11 bits for each bound, 6 for the best move, and 4 for the work. It is never 0.
#[derive(Clone, Copy, PartialEq)]
pub struct Entry(u32);

impl Entry {
    pub const UNKNOWN: Entry = Entry::new(-LIMIT, LIMIT, NO_MOVE, 0);

    #[inline(always)]
    pub const fn new(lower: i32, upper: i32, best: usize, work: u64) -> Entry {
        let best = if best < NO_MOVE { best } else { NO_MOVE } as u32;
        let rank = (work | 1).ilog2().div_ceil(2);
        Entry(
            (lower + 1024) as u32
                | ((upper + 1024) as u32) << 11
                | best << 22
                | if rank < 15 { rank } else { 15 } << 28,
        )
    }

    #[inline(always)]
    pub fn lower(self) -> i32 {
        (self.0 & 0x7ff) as i32 - 1024
    }

    #[inline(always)]
    pub fn upper(self) -> i32 {
        (self.0 >> 11 & 0x7ff) as i32 - 1024
    }

    /// The tag of the move that last cut the search off.
    #[inline(always)]
    pub fn best(self) -> usize {
        (self.0 >> 22 & 63) as usize
    }

    /// A bound that says whether the value is at least `threshold`.
    #[inline(always)]
    pub fn answer(self, threshold: i32) -> Option<i32> {
        if self.lower() >= threshold { Some(self.lower()) } else { (self.upper() < threshold).then(|| self.upper()) }
    }

    /// What both say of one position.
    #[inline(always)]
    fn merged(self, new: Entry) -> Entry {
        let best = if new.best() == NO_MOVE { self.best() } else { new.best() };
        let bounds = Entry::new(self.lower().max(new.lower()), self.upper().min(new.upper()), best, 0);
        Entry(bounds.0 | self.0.max(new.0) >> 28 << 28)
    }
}

pub struct TranspositionTable<K> {
    _block: Zeroed,
    /// Into the block.
    start: *const AtomicU64,
    buckets: usize,
    keys: PhantomData<K>,
}

// SAFETY: the pointer leads into the table's own block, which is touched only through atomics.
unsafe impl<K> Sync for TranspositionTable<K> {}
// SAFETY: the block moves with the table.
unsafe impl<K> Send for TranspositionTable<K> {}

impl<K: Key> TranspositionTable<K> {
    const WORDS: usize = size_of::<K>() / 8;
    /// So that short keys fill exactly one cache line.
    const WAYS: usize = if Self::WORDS == 1 { 5 } else { 3 };
    /// The words that hold the version and the entries.
    const HEAD: usize = Self::WAYS.div_ceil(2);
    const STRIDE: usize = Self::HEAD + Self::WAYS * Self::WORDS;

    pub fn new(bytes: usize) -> Self {
        let buckets = (bytes / (8 * Self::STRIDE)).max(1);
        let mut block = Zeroed::new(8 * Self::STRIDE * buckets + CACHE_LINE);
        let skipped = block.as_ptr().align_offset(CACHE_LINE);
        let start = block[skipped..].as_mut_ptr().cast_const().cast();
        TranspositionTable { _block: block, start, buckets, keys: PhantomData }
    }

    pub fn bytes(&self) -> usize {
        8 * Self::STRIDE * self.buckets
    }

    pub fn capacity(&self) -> u64 {
        (Self::WAYS * self.buckets) as u64
    }

    #[inline(always)]
    fn bucket_at(&self, index: usize) -> &[AtomicU64] {
        debug_assert!(index < self.buckets);
        // SAFETY: the block is aligned, was zeroed, and has this many buckets; callers pass a smaller index.
        unsafe { std::slice::from_raw_parts(self.start.add(index * Self::STRIDE), Self::STRIDE) }
    }

    #[inline(always)]
    fn bucket(&self, hash: u64) -> &[AtomicU64] {
        self.bucket_at(((u128::from(hash) * self.buckets as u128) >> 64) as usize)
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        memory::prefetch(self.bucket(hash).as_ptr());
    }

    #[inline(always)]
    fn entry_at(bucket: &[AtomicU64], way: usize) -> u32 {
        (bucket[way.div_ceil(2)].load(Relaxed) >> (32 * ((way + 1) % 2))) as u32
    }

    #[inline(always)]
    fn key_words(bucket: &[AtomicU64], way: usize) -> &[AtomicU64] {
        &bucket[Self::HEAD + way * Self::WORDS..][..Self::WORDS]
    }

    /// The entry if that way holds the key, and otherwise 0.
    #[inline(always)]
    fn matching(bucket: &[AtomicU64], way: usize, key: &K) -> u32 {
        let pairs = Self::key_words(bucket, way).iter().zip(key.as_ref());
        let difference = pairs.fold(0, |difference, (held, word)| difference | (held.load(Relaxed) ^ word));
        std::hint::select_unpredictable(difference == 0, Self::entry_at(bucket, way), 0)
    }

    #[inline(always)]
    pub fn get(&self, key: &K, hash: u64) -> Entry {
        let bucket = self.bucket(hash);
        let version = bucket[0].load(Acquire) as u32;
        // A key stands in one way at most, and an empty way gives 0.
        let found = (0..Self::WAYS).fold(0, |found, way| found | Self::matching(bucket, way, key));
        fence(Acquire);
        let is_whole = (bucket[0].load(Relaxed) as u32 == version) & (version & 1 == 0) & (found != 0);
        std::hint::select_unpredictable(is_whole, Entry(found), Entry::UNKNOWN)
    }

    /// A new key takes the place of the entry that cost least. Says whether the key is new.
    #[inline(always)]
    pub fn put(&self, key: &K, hash: u64, entry: Entry) -> bool {
        let bucket = self.bucket(hash);
        let head = bucket[0].load(Relaxed);
        if head & 1 == 1 || bucket[0].compare_exchange(head, head | 1, Acquire, Relaxed).is_err() {
            return false;
        }
        fence(Release);
        let mut way = 0;
        let mut least = u32::MAX;
        let mut old = 0;
        for other in 0..Self::WAYS {
            let same = Self::matching(bucket, other, key);
            let cost = if same != 0 { 0 } else { Self::entry_at(bucket, other) / 2 + 1 };
            (way, least) = std::hint::select_unpredictable(cost < least, (other, cost), (way, least));
            old |= same;
        }
        Self::write(bucket, way, key, if old == 0 { entry } else { Entry(old).merged(entry) });
        old == 0
    }

    /// For a table that one thread has to itself. A new key takes the place of the oldest.
    #[inline(always)]
    pub fn put_recent(&mut self, key: &K, hash: u64, entry: Entry) {
        let bucket = self.bucket(hash);
        let mut way = (bucket[0].load(Relaxed) as u32 / 2) as usize % Self::WAYS;
        let mut old = 0;
        for other in 0..Self::WAYS {
            let same = Self::matching(bucket, other, key);
            way = std::hint::select_unpredictable(same != 0, other, way);
            old |= same;
        }
        Self::write(bucket, way, key, if old == 0 { entry } else { Entry(old).merged(entry) });
    }

    /// Also moves the version on to the next even number.
    #[inline(always)]
    fn write(bucket: &[AtomicU64], way: usize, key: &K, entry: Entry) {
        Self::key_words(bucket, way).iter().zip(key.as_ref()).for_each(|(held, &word)| held.store(word, Relaxed));
        let word = &bucket[way.div_ceil(2)];
        let shift = 32 * ((way + 1) % 2);
        word.store(word.load(Relaxed) & !(0xffff_ffff << shift) | u64::from(entry.0) << shift, Relaxed);
        let head = bucket[0].load(Relaxed);
        bucket[0].store(head >> 32 << 32 | u64::from((head as u32 | 1).wrapping_add(1)), Release);
    }

    /// Forgets the cheapest entries, until at most `most` are left. Gives their number.
    pub fn thin(&mut self, most: u64) -> u64 {
        let places = || (0..self.buckets).flat_map(|index| (0..Self::WAYS).map(move |way| (index, way)));
        let mut counts = [0; 16];
        for (index, way) in places() {
            let entry = Self::entry_at(self.bucket_at(index), way);
            counts[(entry >> 28) as usize] += u64::from(entry != 0);
        }
        let least = (0..16).find(|&rank| counts[rank..].iter().sum::<u64>() <= most).unwrap_or(16);
        for (index, way) in places() {
            let bucket = self.bucket_at(index);
            if ((Self::entry_at(bucket, way) >> 28) as usize) < least {
                Self::write(bucket, way, &K::ZERO, Entry(0));
            }
        }
        counts[least..].iter().sum()
    }

    /// A table of another size with the same entries, as far as they fit.
    pub fn resized(&self, bytes: usize) -> Self {
        let table = TranspositionTable::new(bytes);
        for (bucket, way) in
            (0..self.buckets).flat_map(|index| (0..Self::WAYS).map(move |way| (self.bucket_at(index), way)))
        {
            let entry = Self::entry_at(bucket, way);
            let mut key = K::ZERO;
            if entry != 0 {
                key.as_mut()
                    .iter_mut()
                    .zip(Self::key_words(bucket, way))
                    .for_each(|(word, held)| *word = held.load(Relaxed));
                table.put(&key, hash(&key), Entry(entry));
            }
        }
        table
    }
}

#[test]
fn threads_that_fight_over_one_bucket_never_read_another_keys_entry() {
    let table = TranspositionTable::<[u64; 2]>::new(1);
    let entry_of = |number: u64| Entry::new(-(number as i32), number as i32, NO_MOVE, 0);
    let fight = |seed| {
        let mut chance = fastrand::Rng::with_seed(seed);
        let mut hits = 0;
        for _ in 0..500_000 {
            let written = chance.u64(..9);
            let read = chance.u64(..9);
            table.put(&[written / 3, written % 3], 0, entry_of(written));
            let found = table.get(&[read / 3, read % 3], 0);
            assert!(found == entry_of(read) || found == Entry::UNKNOWN);
            hits += u32::from(found != Entry::UNKNOWN);
        }
        hits
    };
    let hits =
        std::thread::scope(|scope| [0, 1, 2, 3].map(|seed| scope.spawn(move || fight(seed))).map(|it| it.join()));
    assert!(hits.into_iter().map(|hits| hits.expect("it read no wrong entry")).sum::<u32>() > 0);
}
