//! Makes the children of many positions and keeps those that are new, on every thread.
//!
//! The keys fall into shards by their hash, and each shard takes its keys in move order. So what is new, and the order
//! in which it comes out, do not depend on the threads.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use hissho_base::{Result, memory};
use hissho_rules::{Edge, Key, Rules, Step};

use crate::table::hash;
use crate::team::Team;
use crate::visited::Visited;

/// Few enough to stay in the cache.
const MOVES_IN_A_TASK: usize = 2_048;
/// Enough to repay the start of a thread.
const TASKS_FOR_A_THREAD: usize = 32;
/// Keys whose trips to memory overlap.
const BATCH: usize = 128;

#[derive(Clone, Copy)]
pub struct Found<K> {
    pub key: K,
    pub ending: Option<i8>,
    /// The number of the position that first led here, and the index of its move.
    pub(crate) parent: usize,
    pub(crate) choice: u32,
}

pub struct Sieve<K> {
    shards: Vec<Mutex<Visited<K>>>,
    team: Team<K, Vec<Edge<K>>>,
    /// With it, only the first position of each class is new.
    is_symmetric: bool,
    /// Until so many more moves are made, one thread works alone.
    moves_until_hiring: Option<u64>,
    parents_in_a_task: usize,
}

/// The children that one task has made.
struct Brood<K> {
    children: Vec<Found<K>>,
    /// For each shard, its canonical keys and their indices among the children.
    by_shard: Vec<(Vec<K>, Vec<u32>)>,
}

fn shard_of<K: Key>(key: &K, shards: usize) -> usize {
    (usize::from((hash(key) >> 24) as u8) * shards) >> u8::BITS
}

impl<K: Key> Sieve<K> {
    /// It has seen the root.
    pub fn new(rules: &mut dyn Rules<K>, root: K, is_symmetric: bool, alone_for: u64) -> Step<Self, K> {
        let class = if is_symmetric { rules.canonical_key(root)? } else { root };
        let mut shards: Vec<_> = (0..rules.nature().threads.max(1)).map(|_| Visited::new()).collect();
        let shard = shard_of(&class, shards.len());
        shards[shard].add_all(&[class], drop)?;
        let shards = shards.into_iter().map(Mutex::new).collect();
        Ok(Sieve {
            shards,
            team: Team::alone(),
            is_symmetric,
            moves_until_hiring: Some(alone_for),
            parents_in_a_task: 1,
        })
    }

    /// Expands the first of these parents, and takes them off the range. `parent` gives nothing where play has ended.
    pub fn sift(
        &mut self,
        rules: &mut dyn Rules<K>,
        parents: &mut Range<usize>,
        parent: &(dyn Fn(usize) -> Option<K> + Sync),
    ) -> Step<Vec<Found<K>>, K> {
        if self.moves_until_hiring.take_if(|moves| *moves == 0).is_some() {
            self.team = Team::hire(rules)?;
        }
        let Sieve { shards, team, is_symmetric, parents_in_a_task, .. } = self;
        let most_tasks = if team.size() == 1 { 1 } else { TASKS_FOR_A_THREAD * team.size() };
        let taken = parents.start..parents.end.min(parents.start + most_tasks * *parents_in_a_task);
        let tasks = taken.len().div_ceil(*parents_in_a_task);

        // 1. Make the children.
        let broods = team.share(rules, tasks, &|rules, edges, task| {
            let numbers = taken.clone().skip(task * *parents_in_a_task).take(*parents_in_a_task);
            let parents = numbers.filter_map(|number| Some((number, parent(number)?)));
            Brood::of(rules, parents, edges, *is_symmetric, shards.len())
        })?;

        // 2. Let each shard say which are new. A small batch is not worth a thread.
        let sift_shard = |shard: usize| {
            let mut visited = shards[shard].lock().unwrap_or_else(PoisonError::into_inner);
            broods.iter().map(|brood| brood.add_to(&mut visited, shard)).collect::<Result<Vec<_>>>()
        };
        let news = match tasks {
            0 | 1 => (0..shards.len()).map(sift_shard).collect::<Result<_>>()?,
            _ => team.share(rules, shards.len(), &|_, _, shard| Ok(sift_shard(shard)?))?,
        };

        // 3. Put those in move order again.
        let mut found = Vec::new();
        memory::reserve(&mut found, news.iter().flatten().map(Vec::len).sum())?;
        for (task, brood) in broods.iter().enumerate() {
            let mut indices: Vec<_> = news.iter().flat_map(|of_shard| &of_shard[task]).copied().collect();
            indices.sort();
            found.extend(indices.into_iter().map(|index| brood.children[index as usize]));
        }

        let moves: usize = broods.iter().map(|brood| brood.children.len()).sum();
        let fitting = MOVES_IN_A_TASK * taken.len() / (moves + taken.len());
        self.parents_in_a_task = fitting.clamp(1, 2 * self.parents_in_a_task);
        self.moves_until_hiring = self.moves_until_hiring.map(|left| left.saturating_sub(moves as u64));
        parents.start = taken.end;
        Ok(found)
    }
}

impl<K: Key> Brood<K> {
    fn of(
        rules: &mut dyn Rules<K>,
        parents: impl Iterator<Item = (usize, K)>,
        edges: &mut Vec<Edge<K>>,
        is_symmetric: bool,
        shards: usize,
    ) -> Step<Self, K> {
        let room = MOVES_IN_A_TASK.min(16 * parents.size_hint().1.unwrap_or(0));
        let mut children = Vec::with_capacity(room);
        let mut by_shard: Vec<_> =
            (0..shards).map(|_| (Vec::with_capacity(room / shards), Vec::with_capacity(room / shards))).collect();
        for (parent, key) in parents {
            edges.clear();
            rules.expand(key, edges)?;
            memory::reserve(&mut children, edges.len())?;
            for (edge, choice) in edges.iter().zip(0..) {
                let class = if is_symmetric { rules.canonical_key(edge.to)? } else { edge.to };
                let (classes, indices) = &mut by_shard[if shards == 1 { 0 } else { shard_of(&class, shards) }];
                classes.push(class);
                indices.push(children.len() as u32);
                let ending = edge.ending().map(|value| value.signum() as i8);
                children.push(Found { key: edge.to, ending, parent, choice });
            }
        }
        Ok(Brood { children, by_shard })
    }

    /// Gives the indices of the new ones.
    fn add_to(&self, visited: &mut Visited<K>, shard: usize) -> Result<Vec<u32>> {
        let (classes, indices) = &self.by_shard[shard];
        let mut new = Vec::with_capacity(indices.len());
        for (classes, indices) in classes.chunks(BATCH).zip(indices.chunks(BATCH)) {
            visited.add_all(classes, |at| new.push(indices[at]))?;
        }
        Ok(new)
    }
}
