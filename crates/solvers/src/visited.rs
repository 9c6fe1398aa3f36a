//! A set of keys that takes them in batches, so that their trips to memory overlap.

use hissho_base::{Result, memory};
use hissho_rules::Key;

use super::table::hash;

/// The low bits of a slot number a key, from 1. The rest are those of its hash.
const NUMBER: u64 = (1 << 40) - 1;

pub struct Visited<K> {
    keys: Vec<K>,
    /// Open addressing. Their count is a power of two.
    slots: Vec<u64>,
    hashes: Vec<u64>,
}

impl<K: Key> Visited<K> {
    pub fn new() -> Visited<K> {
        Visited { keys: Vec::new(), slots: vec![0; 64], hashes: Vec::new() }
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (hash ^ hash >> 32) as usize & (self.slots.len() - 1)
    }

    /// The key in a slot, unless the hash rules it out.
    #[inline(always)]
    fn suspect(&self, slot: u64, hash: u64) -> Option<&K> {
        self.keys.get((slot ^ hash & !NUMBER).wrapping_sub(1) as usize)
    }

    /// Tells `on_new` the index of each key that is new.
    pub fn add_all(&mut self, batch: &[K], mut on_new: impl FnMut(usize)) -> Result<()> {
        while 2 * (self.keys.len() + batch.len()) > self.slots.len() {
            self.grow()?;
        }
        memory::reserve(&mut self.keys, batch.len())?;
        self.hashes.clear();
        self.hashes.extend(batch.iter().map(hash));
        self.hashes.iter().for_each(|&hash| memory::prefetch(&self.slots[self.home(hash)]));
        for &hash in &self.hashes {
            let number = self.slots[self.home(hash)] & NUMBER;
            memory::prefetch(self.keys.as_ptr().wrapping_add(number as usize).wrapping_sub(1));
        }
        for (index, key) in batch.iter().enumerate() {
            let hash = self.hashes[index];
            let mut at = self.home(hash);
            while self.slots[at] != 0 && self.suspect(self.slots[at], hash) != Some(key) {
                at = (at + 1) & (self.slots.len() - 1);
            }
            if self.slots[at] == 0 {
                self.keys.push(*key);
                self.slots[at] = hash & !NUMBER | self.keys.len() as u64;
                on_new(index);
            }
        }
        Ok(())
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        const AHEAD: usize = 16;
        let count = 2 * std::mem::take(&mut self.slots).len();
        memory::reserve(&mut self.slots, count)?;
        self.slots.resize(count, 0);
        for (key, number) in self.keys.iter().zip(1..) {
            if let Some(later) = self.keys.get(number + AHEAD) {
                memory::prefetch(&self.slots[self.home(hash(later))]);
            }
            let hash = hash(key);
            let mut at = self.home(hash);
            while self.slots[at] != 0 {
                at = (at + 1) & (count - 1);
            }
            self.slots[at] = hash & !NUMBER | number as u64;
        }
        Ok(())
    }
}
