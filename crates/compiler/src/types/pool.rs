//! Sets that gain a member at a time and have too many possible ones for a bit each, such as all earlier boards.
//!
//! A set is a number, and equal sets have the same. The pool keeps each as a smaller one and one more member, so a
//! new set takes a few words however large it is.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::quality::FixedState;
use hashbrown::HashTable;
use hissho_language::value::Value;

use super::Type;
use crate::ir::Interval;

pub struct Pool {
    /// It has a code.
    pub member: Type,
    /// Of a member's code.
    pub words: usize,
    sets: Mutex<Sets>,
}

/// Set 0 is empty.
struct Sets {
    words: usize,
    links: Vec<Link>,
    /// The code of the last member of each set.
    codes: Vec<u64>,
    by_hash: HashTable<u32>,
}

#[derive(Clone, Copy, Default)]
struct Link {
    smaller: u32,
    len: u32,
    /// The sum of the members' hashes, which does not depend on their order.
    hash: u64,
    /// A Bloom filter of the members.
    filter: u128,
}

impl Sets {
    fn last(&self, set: u32) -> &[u64] {
        &self.codes[set as usize * self.words..][..self.words]
    }

    fn chain(&self, set: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(set), |&set| Some(self.links[set as usize].smaller)).take_while(|&set| set != 0)
    }

    fn contains(&self, set: u32, code: &[u64], hash: u64) -> bool {
        let bits = filter_of(hash);
        let mut suspects = self.chain(set).take_while(|&set| self.links[set as usize].filter & bits == bits);
        suspects.any(|set| self.last(set).iter().eq(code))
    }

    fn with(&mut self, set: u32, code: &[u64]) -> Option<u32> {
        let own_hash = hash_of(code);
        if self.contains(set, code, own_hash) {
            return Some(set);
        }
        let old = self.links[set as usize];
        let hash = old.hash.wrapping_add(own_hash);
        let link = Link { smaller: set, len: old.len + 1, hash, filter: old.filter | filter_of(own_hash) };
        let is_member = |other: &[u64]| other == code || self.contains(set, other, hash_of(other));
        let is_same = |&other: &u32| {
            let found = self.links[other as usize];
            (found.hash, found.len) == (hash, link.len)
                && self.chain(other).take_while(|&rest| rest != set).all(|rest| is_member(self.last(rest)))
        };
        if let Some(&known) = self.by_hash.find(hash, is_same) {
            return Some(known);
        }
        let number = u32::try_from(self.links.len()).ok()?;
        self.links.push(link);
        self.codes.extend(code);
        self.by_hash.insert_unique(hash, number, |&set| self.links[set as usize].hash);
        Some(number)
    }
}

fn hash_of(code: &[u64]) -> u64 {
    code.iter().fold(0, |hash, word| FixedState::default().hash_one(hash ^ word))
}

fn filter_of(hash: u64) -> u128 {
    1 << (hash & 127) | 1 << (hash >> 7 & 127)
}

impl Pool {
    pub const NUMBERS: Interval = Interval::new(0, u32::MAX as i64);

    pub fn new(member: &Type) -> Option<Pool> {
        const MOST_WORDS: usize = 16;
        let member = member.packed();
        let words = member.code_bits().map(|bits| bits.div_ceil(64).max(1)).filter(|&words| words <= MOST_WORDS)?;
        let sets = Sets { words, links: vec![Link::default()], codes: vec![0; words], by_hash: HashTable::new() };
        Some(Pool { member, words, sets: Mutex::new(sets) })
    }

    fn sets(&self) -> MutexGuard<'_, Sets> {
        self.sets.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn len(&self, set: u32) -> u32 {
        self.sets().links[set as usize].len
    }

    pub fn contains(&self, set: u32, code: &[u64]) -> bool {
        self.sets().contains(set, code, hash_of(code))
    }

    /// The set with one more member, unless the numbers have run out.
    pub fn with(&self, set: u32, code: &[u64]) -> Option<u32> {
        self.sets().with(set, code)
    }

    pub fn number(&self, set: &Value) -> Option<u32> {
        set.items().ok()?.try_fold(0, |smaller, member| {
            let mut code = vec![0; self.words];
            self.member.put_code(&member, &mut code, 0)?;
            self.with(smaller, &code)
        })
    }

    pub fn value(&self, set: u32) -> Option<Value> {
        let sets = self.sets();
        sets.links.get(set as usize)?;
        let members = sets.chain(set).map(|set| self.member.take_code(sets.last(set), 0));
        members.collect::<Option<Vec<_>>>().map(Value::set)
    }
}
