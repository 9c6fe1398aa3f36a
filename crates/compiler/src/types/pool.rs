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
    /// Each set's number, with the high bits of its hash above that.
    by_hash: HashTable<u64>,
}

#[derive(Clone, Copy, Default)]
struct Link {
    smaller: usize,
    /// The sum of the members' hashes, which does not depend on their order.
    hash: u64,
    /// A Bloom filter of the members.
    filter: u128,
}

const NUMBER: u64 = Pool::NUMBERS.high as u64;

impl Sets {
    fn last(&self, set: usize) -> &[u64] {
        &self.codes[set * self.words..][..self.words]
    }

    fn chain(&self, set: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(set), |&set| Some(self.links[set].smaller)).take_while(|&set| set != 0)
    }

    fn contains(&self, set: usize, code: &[u64], hash: u64) -> bool {
        let bits = filter_of(hash);
        let mut suspects = self.chain(set).take_while(|&set| self.links[set].filter & bits == bits);
        suspects.any(|set| self.last(set).iter().eq(code))
    }

    /// Whether `other` is the set with this code, which the set lacks.
    fn is_with(&self, other: usize, set: usize, code: &[u64]) -> bool {
        let is_member = |member: &[u64]| member == code || self.contains(set, member, hash_of(member));
        self.links[other].smaller == set && self.last(other) == code
            || self.chain(other).count() == self.chain(set).count() + 1
                && self.chain(other).all(|it| is_member(self.last(it)))
    }

    fn with(&mut self, set: usize, code: &[u64]) -> usize {
        let own_hash = hash_of(code);
        if self.contains(set, code, own_hash) {
            return set;
        }
        let hash = self.links[set].hash.wrapping_add(own_hash);
        let is_same = |&entry: &u64| {
            let other = (entry & NUMBER) as usize;
            entry & !NUMBER == hash & !NUMBER && self.links[other].hash == hash && self.is_with(other, set, code)
        };
        if let Some(&entry) = self.by_hash.find(hash, is_same) {
            return (entry & NUMBER) as usize;
        }
        let number = self.links.len();
        self.links.push(Link { smaller: set, hash, filter: self.links[set].filter | filter_of(own_hash) });
        self.codes.extend(code);
        self.by_hash
            .insert_unique(hash, hash & !NUMBER | number as u64, |&entry| self.links[(entry & NUMBER) as usize].hash);
        number
    }
}

fn hash_of(code: &[u64]) -> u64 {
    code.iter().fold(0, |hash, word| FixedState::default().hash_one(hash ^ word))
}

fn filter_of(hash: u64) -> u128 {
    1 << (hash & 127) | 1 << (hash >> 7 & 127)
}

impl Pool {
    /// No memory holds more sets.
    pub const NUMBERS: Interval = Interval::new(0, (1 << 40) - 1);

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

    pub fn len(&self, set: usize) -> usize {
        self.sets().chain(set).count()
    }

    pub fn contains(&self, set: usize, code: &[u64]) -> bool {
        self.sets().contains(set, code, hash_of(code))
    }

    /// The set with one more member.
    pub fn with(&self, set: usize, code: &[u64]) -> usize {
        self.sets().with(set, code)
    }

    pub fn number(&self, set: &Value) -> Option<usize> {
        set.items().ok()?.try_fold(0, |smaller, member| {
            let mut code = vec![0; self.words];
            self.member.put_code(&member, &mut code, 0)?;
            Some(self.with(smaller, &code))
        })
    }

    pub fn value(&self, set: usize) -> Option<Value> {
        let sets = self.sets();
        sets.links.get(set)?;
        let members = sets.chain(set).map(|set| self.member.take_code(sets.last(set), 0));
        members.collect::<Option<Vec<_>>>().map(Value::set)
    }
}
