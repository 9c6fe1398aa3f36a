//! Hash tables that ask before they grow.

use std::hash::Hash;

use foldhash::fast::FixedState;
use hissho_base::{Result, memory};

pub struct Table<K, V>(hashbrown::HashMap<K, V, FixedState>);

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Table(hashbrown::HashMap::default())
    }
}

impl<K: Hash + Eq, V> Table<K, V> {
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
