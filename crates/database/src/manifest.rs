//! What a shard says of itself, as JSON. Whatever its other files hold beyond this does not count.

use std::hint::select_unpredictable;

use hissho_rules::GOES_ON;
use hissho_stored::{Format, Hex};
use serde::{Deserialize, Serialize};

use super::key::Key;

pub const FORMAT: Format = Format { name: "database", version: 1 };

/// A layer has a table for the positions that no terminal rule ends, and one each for those that are lost, drawn and won.
pub const TABLES: usize = 4;
pub const OPEN: usize = 0;

#[inline(always)]
pub fn table_for(ending: i64) -> usize {
    select_unpredictable(ending == GOES_ON, OPEN, (2 + ending.signum()) as usize)
}

/// What all shards of a database agree on.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The root, for people.
    pub position: String,
    pub fingerprint: Hex,
    pub root: Hex,
    pub shards: usize,
    /// How fields are packed into keys. Without one, a key is an encoded position.
    pub layout: Option<serde_json::Value>,
    /// The states that earlier layouts could not hold. Each made the work start again.
    pub outgrown: Vec<Hex>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub plan: Plan,
    pub shard: usize,
    /// An empty one is the last.
    pub layers: Vec<Layer>,
    /// From the last layer back: how many of the shard's open positions are lost, drawn and won.
    pub solved: Vec<[u64; 3]>,
    /// Of the whole database, once it is finished.
    pub totals: Option<Totals>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Totals {
    pub losses: u64,
    pub draws: u64,
    pub wins: u64,
    /// The stored value of the root.
    pub root: i64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Layer {
    /// Of this shard. The other figures are of all shards.
    pub tables: [Option<Table>; TABLES],
    pub positions: u64,
    pub open: u64,
    /// How many moves the layer before has, and the first layer where one of them leads to an open position.
    pub moves: u64,
    pub earliest: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Table {
    pub count: u64,
    pub outline: Outline,
}

/// Enough of some keys to tell that most others are not among them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outline {
    pub first: Hex,
    pub last: Hex,
    /// A bit for each [`Key::kind`], the even ones first.
    kinds: [u64; 2],
}

impl Outline {
    /// `keys` are sorted.
    pub fn include<K: Key>(&mut self, keys: &[K]) {
        let Some((first, last)) = keys.first().zip(keys.last()) else { return };
        let mut kinds = [0; 2];
        keys.iter()
            .map(Key::kind)
            .for_each(|kind| (0..2).for_each(|at| kinds[at] |= u64::from(kind % 2 == at) << (kind / 2)));
        self.join(Outline { first: Hex(first.to_bytes()), last: Hex(last.to_bytes()), kinds });
    }

    pub fn join(&mut self, other: Outline) {
        if self.kinds == [0; 2] || other.first < self.first {
            self.first = other.first;
        }
        if other.last > self.last {
            self.last = other.last;
        }
        self.kinds = [self.kinds[0] | other.kinds[0], self.kinds[1] | other.kinds[1]];
    }

    pub fn may_meet(&self, other: &Outline) -> bool {
        (self.kinds[0] & other.kinds[0] | self.kinds[1] & other.kinds[1]) != 0
            && self.first <= other.last
            && other.first <= self.last
    }
}

impl Layer {
    pub fn count(&self, table: usize) -> u64 {
        self.tables[table].as_ref().map_or(0, |table| table.count)
    }

    pub fn outline(&self, table: usize) -> Option<&Outline> {
        self.tables[table].as_ref().map(|table| &table.outline)
    }
}

impl Manifest {
    pub fn new(plan: Plan, shard: usize) -> Manifest {
        Manifest { plan, shard, layers: Vec::new(), solved: Vec::new(), totals: None }
    }

    /// Ties the blocks of one of its files to this shard of this database.
    pub fn seed(&self, file: &str) -> Vec<u8> {
        let Plan { fingerprint, root, shards, outgrown, .. } = &self.plan;
        let place = format!("{file} {} {shards} {}", self.shard, outgrown.len());
        [&fingerprint.0[..], &root.0, place.as_bytes()].concat()
    }
}
