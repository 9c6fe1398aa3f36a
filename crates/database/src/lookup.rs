//! Sorted keys with their values. It is quickest for questions that come in ascending runs.

use hissho_base::{Diagnostic, Result, memory, mistake};

use super::blocks::{BlockFile, Reader};
use super::key::Key;

/// How many entries are compared at once, without a branch.
const STRIDE: usize = 8;
/// After so many strides, a binary search takes over.
const STRIDES: usize = 6;

pub struct Lookup<K, V>(Vec<(K, V)>);

/// Columns of keys and of their values.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub keys: (&'a BlockFile, &'a [u64]),
    pub values: (&'a BlockFile, &'a [u64]),
}

pub fn inconsistent() -> Diagnostic {
    mistake!("the database lacks a position that the rules lead to, so it is not of these rules")
}

impl Source<'_> {
    /// Hands on some keys at a time with their values.
    pub fn for_each<K: Key>(self, mut take: impl FnMut(&[K], &[i64]) -> Result<()>) -> Result<()> {
        let mut keys = Reader::new(self.keys.0, self.keys.1);
        let mut values = Reader::new(self.values.0, self.values.1);
        while let count @ 1.. = keys.peek()?.len().min(values.peek()?.len()) {
            take(keys.take(count)?, values.take(count)?)?;
        }
        Ok(())
    }
}

impl<K: Key> Lookup<K, i64> {
    pub fn of(sources: &[Source], count: usize) -> Result<Self> {
        let mut entries = Vec::new();
        memory::reserve(&mut entries, count)?;
        for source in sources {
            source.for_each(|keys: &[K], values| {
                entries.extend(keys.iter().cloned().zip(values.iter().copied()));
                Ok(())
            })?;
        }
        Ok(Lookup::new(entries))
    }
}

impl<K: Key, V: Copy> Lookup<K, V> {
    pub fn new(mut entries: Vec<(K, V)>) -> Self {
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Lookup(entries)
    }

    /// Hands on the value of each key, which must have one.
    #[inline]
    pub fn find(&self, keys: &[K], mut found: impl FnMut(V)) -> Result<()> {
        let mut at = 0;
        for key in keys {
            at = self.near(at, key).unwrap_or_else(|| self.0.partition_point(|entry| entry.0 < *key));
            found(self.0.get(at).filter(|entry| entry.0 == *key).ok_or_else(inconsistent)?.1);
        }
        Ok(())
    }

    /// The place of a key that lies a little after `at`.
    #[inline(always)]
    fn near(&self, mut at: usize, key: &K) -> Option<usize> {
        for _ in 0..STRIDES {
            let stride = self.0.get(at..)?.first_chunk::<STRIDE>()?;
            if stride[STRIDE - 1].0 >= *key {
                let at = at + stride[..STRIDE - 1].iter().filter(|entry| entry.0 < *key).count();
                return (self.0[at].0 == *key).then_some(at);
            }
            at += STRIDE;
        }
        None
    }
}
