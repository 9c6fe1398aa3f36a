//! Hash tables that ask before they grow.

use std::hash::Hash;

use foldhash::fast::FixedState;
use hissho_base::{Result, memory};
use hissho_rules::Key;

pub struct Table<K, V>(hashbrown::HashMap<K, V, FixedState>);

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Table(hashbrown::HashMap::default())
    }
}

impl<K: Hash + Eq, V> Table<K, V> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn get(&self, key: &K) -> Option<&V> {
        self.0.get(key)
    }

    #[inline]
    pub fn entry(&mut self, key: K) -> Result<hashbrown::hash_map::Entry<'_, K, V, FixedState>> {
        if self.0.len() == self.0.capacity() {
            // The new table is twice the size, and is made while the old one stands.
            memory::ensure(2, self.0.allocation_size())?;
        }
        Ok(self.0.entry(key))
    }

    /// Says whether the key is new.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Result<bool> {
        let before = self.0.len();
        self.entry(key)?.insert(value);
        Ok(self.0.len() > before)
    }
}

#[inline(always)]
pub fn hash<K: Key>(key: &K) -> u64 {
    seeded_hash(key, 0)
}

#[inline(always)]
pub fn seeded_hash<K: Key>(key: &K, seed: u64) -> u64 {
    let fold = |hash: u64, word: &u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    key.as_ref().iter().fold(0x2545_f491_4f6c_dd1d ^ seed, fold).wrapping_mul(0xd6e8_feb8_6659_fd93)
}
