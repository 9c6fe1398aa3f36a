//! Sets and lists that gain an item at a time and would make keys too long, such as all earlier boards.
//!
//! Each is a number, and equal ones have the same. The pool keeps each as a smaller one and one more item, so a new one
//! takes a few words however large it is. What is said of sets here holds for lists too.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::quality::FixedState;
use hashbrown::HashTable;
use hissho_language::value::{Kind, Value};

use super::Type;
use crate::ir::Interval;

pub struct Pool {
    /// It has a code.
    pub member: Type,
    /// A list or a set.
    pub kind: Kind,
    /// Of a member's code.
    pub words: usize,
    sets: Mutex<Sets>,
}

/// Set 0 is empty.
struct Sets {
    words: usize,
    are_lists: bool,
    links: Vec<Link>,
    /// The code of the last member of each set.
    codes: Vec<u64>,
    /// Each set's number, with the high bits of its hash above that.
    by_hash: HashTable<u64>,
}

#[derive(Clone, Copy, Default)]
struct Link {
    smaller: usize,
    /// Of a set, the sum of the members' hashes, which does not depend on their order.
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

    /// The smaller ones whose last item this is.
    fn places(&self, set: usize, code: &[u64], hash: u64) -> impl Iterator<Item = usize> {
        let bits = filter_of(hash);
        let suspects = self.chain(set).take_while(move |&set| self.links[set].filter & bits == bits);
        suspects.filter(move |&set| self.last(set).iter().eq(code))
    }

    fn contains(&self, set: usize, code: &[u64], hash: u64) -> bool {
        self.places(set, code, hash).next().is_some()
    }

    /// Whether `other` is the set with this code, which the set lacks.
    fn is_with(&self, other: usize, set: usize, code: &[u64]) -> bool {
        let is_member = |member: &[u64]| member == code || self.contains(set, member, hash_of(member));
        self.links[other].smaller == set && self.last(other) == code
            || !self.are_lists
                && self.chain(other).count() == self.chain(set).count() + 1
                && self.chain(other).all(|it| is_member(self.last(it)))
    }

    fn with(&mut self, set: usize, code: &[u64]) -> usize {
        let own_hash = hash_of(code);
        if !self.are_lists && self.contains(set, code, own_hash) {
            return set;
        }
        let hash =
            if self.are_lists { hash_of(&[set as u64, own_hash]) } else { self.links[set].hash.wrapping_add(own_hash) };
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

    pub fn new(member: &Type, kind: Kind) -> Option<Pool> {
        const MOST_WORDS: usize = 16;
        let member = member.packed();
        let words = member.code_bits().map(|bits| bits.div_ceil(64).max(1)).filter(|&words| words <= MOST_WORDS)?;
        let sets = Sets {
            words,
            are_lists: kind == Kind::List,
            links: vec![Link::default()],
            codes: vec![0; words],
            by_hash: HashTable::new(),
        };
        Some(Pool { member, kind, words, sets: Mutex::new(sets) })
    }

    fn sets(&self) -> MutexGuard<'_, Sets> {
        self.sets.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn len(&self, set: usize) -> usize {
        self.sets().chain(set).count()
    }

    pub fn count(&self, set: usize, code: &[u64]) -> usize {
        self.sets().places(set, code, hash_of(code)).count()
    }

    /// Copies the code of an item, counting from the end and from 0.
    pub fn copy_item(&self, set: usize, from_end: usize, code: &mut [u64]) {
        let sets = self.sets();
        code.copy_from_slice(sets.last(sets.chain(set).nth(from_end).unwrap_or(0)));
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
        let members = members.collect::<Option<Vec<_>>>()?.into_iter().rev();
        Some(if self.kind == Kind::List { Value::list(members) } else { Value::set(members) })
    }
}
