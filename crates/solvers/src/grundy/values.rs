//! A table of Grundy values that threads read and fill without locks. It forgets nothing, and grows only between their rounds.

use std::marker::PhantomData;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use hissho_base::{Result, memory};
use hissho_rules::Key;

use crate::table::hash;

/// The first word of a slot is one of these, or [`FILLED`] plus the value. The key's words follow.
const FREE: u64 = 0;
const BEING_WRITTEN: u64 = 1;
const FILLED: u64 = 2;

const FEWEST_SLOTS: usize = 16;

/// Open addressing. Two threads may enter the same key twice, which does no harm.
pub struct Values<K> {
    words: Vec<AtomicU64>,
    slots: usize,
    /// How many more may be entered before it must grow.
    pub room: usize,
    key: PhantomData<K>,
}

impl<K: Key> Default for Values<K> {
    fn default() -> Self {
        Values { words: Vec::new(), slots: 0, room: 0, key: PhantomData }
    }
}

impl<K: Key> Values<K> {
    const SLOT_WORDS: usize = 1 + size_of::<K>() / size_of::<u64>();

    #[inline(always)]
    fn home(&self, key: &K) -> usize {
        ((u128::from(hash(key)) * self.slots as u128) >> 64) as usize
    }

    /// The slots from the key's own on, round and round.
    #[inline(always)]
    fn probes(&self, key: &K) -> impl Iterator<Item = &[AtomicU64]> {
        let indices = (self.home(key)..).take(self.slots).map(|at| at & (self.slots - 1));
        indices.map(|at| &self.words[at * Self::SLOT_WORDS..][..Self::SLOT_WORDS])
    }

    #[inline(always)]
    pub fn prefetch(&self, key: &K) {
        memory::prefetch(self.words.as_ptr().wrapping_add(self.home(key) * Self::SLOT_WORDS));
    }

    #[inline(always)]
    pub fn get(&self, key: &K) -> Option<u32> {
        for slot in self.probes(key) {
            match slot[0].load(Acquire) {
                FREE => break,
                BEING_WRITTEN => {}
                state if key_in::<K>(slot) == *key => return Some((state - FILLED) as u32),
                _ => {}
            }
        }
        None
    }

    /// The caller takes it off the room.
    #[inline]
    pub fn put(&self, key: &K, value: u32) {
        let is_won = |slot: &&[AtomicU64]| {
            slot[0].load(Relaxed) == FREE && slot[0].compare_exchange(FREE, BEING_WRITTEN, Relaxed, Relaxed).is_ok()
        };
        let slot = self.probes(key).find(is_won).expect("there is room");
        slot[1..].iter().zip(key.as_ref()).for_each(|(place, &word)| place.store(word, Relaxed));
        slot[0].store(FILLED + u64::from(value), Release);
    }

    /// Doubles it. A quarter of the slots always stay free.
    #[cold]
    pub fn grow(&mut self) -> Result<()> {
        let slots = FEWEST_SLOTS.max(2 * self.slots);
        let mut words = Vec::new();
        memory::reserve(&mut words, slots * Self::SLOT_WORDS)?;
        words.resize_with(slots * Self::SLOT_WORDS, AtomicU64::default);
        let old = std::mem::replace(self, Values { words, slots, room: slots / 4 * 3, key: PhantomData });
        for slot in old.words.chunks(Self::SLOT_WORDS) {
            if let Some(value) = slot[0].load(Relaxed).checked_sub(FILLED) {
                self.put(&key_in(slot), value as u32);
                self.room -= 1;
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn key_in<K: Key>(slot: &[AtomicU64]) -> K {
    let mut key = K::ZERO;
    key.as_mut().iter_mut().zip(&slot[1..]).for_each(|(word, place)| *word = place.load(Relaxed));
    key
}
