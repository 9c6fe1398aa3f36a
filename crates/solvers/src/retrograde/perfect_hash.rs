//! Gives each key of a fixed set a slot of its own, in four bits a key and without the keys (as PTHash does: Pibiri and
//! Trani, 2021). A key falls into a bucket, and each bucket has a *pilot* that was tried until its keys found free slots.
//!
//! Any other key gets some slot too, so only members may be asked about.

use hissho_base::{Result, memory, watch};
use hissho_rules::Key;

use crate::table::seeded_hash;

const KEYS_IN_A_BUCKET: usize = 4;
/// One slot in so many stays free, or the last buckets would take long to place.
const SLOTS_FOR_A_SPARE: usize = 12;

/// Its pilots are kept apart, so that those of many can lie together in huge pages.
#[derive(Clone, Copy)]
pub struct PerfectHash {
    seed: u64,
    pub buckets: usize,
    pub slots: usize,
}

#[inline(always)]
fn scaled(hash: u64, count: usize) -> usize {
    ((u128::from(hash) * count as u128) >> 64) as usize
}

impl PerfectHash {
    /// With its pilots. The keys must be distinct.
    pub fn new<K: Key>(keys: &[K]) -> Result<(PerfectHash, Vec<u16>)> {
        memory::ensure(keys.len(), 2 * size_of::<u64>())?;
        let slots = keys.len() + keys.len() / SLOTS_FOR_A_SPARE + 4 * KEYS_IN_A_BUCKET;
        let mut attempt = PerfectHash { seed: 0, buckets: keys.len() / KEYS_IN_A_BUCKET + 1, slots };
        loop {
            attempt.seed = seeded_hash(&[attempt.seed], 1);
            if let Some(pilots) = attempt.pilots_for(keys)? {
                return Ok((attempt, pilots));
            }
        }
    }

    #[inline(always)]
    pub fn hash<K: Key>(&self, key: &K) -> u64 {
        seeded_hash(key, self.seed)
    }

    #[inline(always)]
    pub fn bucket(&self, hash: u64) -> usize {
        scaled(hash, self.buckets)
    }

    #[inline(always)]
    pub fn slot(&self, hash: u64, pilot: u16) -> usize {
        scaled(seeded_hash(&[hash], pilot.into()), self.slots)
    }

    /// The fullest buckets choose first. It fails where two keys have one hash.
    fn pilots_for<K: Key>(&self, keys: &[K]) -> Result<Option<Vec<u16>>> {
        let mut hashes: Vec<_> = keys.iter().map(|key| self.hash(key)).collect();
        hashes.sort_unstable();
        let mut buckets: Vec<_> = hashes.chunk_by(|&a, &b| self.bucket(a) == self.bucket(b)).collect();
        buckets.sort_by_key(|bucket| std::cmp::Reverse(bucket.len()));
        let mut pilots = vec![0; self.buckets];
        let mut is_taken = vec![false; self.slots];
        for bucket in buckets {
            watch::check()?;
            let Some(pilot) = (0..=u16::MAX).find(|&pilot| self.take_slots(bucket, pilot, &mut is_taken)) else {
                return Ok(None);
            };
            pilots[self.bucket(bucket[0])] = pilot;
        }
        Ok(Some(pilots))
    }

    /// All of them or none.
    #[inline(always)]
    fn take_slots(&self, bucket: &[u64], pilot: u16, is_taken: &mut [bool]) -> bool {
        if bucket.iter().fold(false, |is_any, &hash| is_any | is_taken[self.slot(hash, pilot)]) {
            return false;
        }
        for (count, &hash) in bucket.iter().enumerate() {
            if std::mem::replace(&mut is_taken[self.slot(hash, pilot)], true) {
                bucket[..count].iter().for_each(|&hash| is_taken[self.slot(hash, pilot)] = false);
                return false;
            }
        }
        true
    }
}
