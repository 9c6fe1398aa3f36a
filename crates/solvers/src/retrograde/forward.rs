//! Finds every position that play can reach, layer by layer, with delayed duplicate detection (Korf, 2004).
//!
//! Positions fall into shards by their hash. Children wait in sorted runs until the layer is done, and each shard then
//! drops those that it has seen. Play is not followed past a position that is won at once.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hissho_base::{Result, memory};
use hissho_rules::{Edge, Key, Rules, Step, Wanted};

use super::runs::{Run, Storage};
use crate::Tuning;
use crate::table::hash;
use crate::team::Team;

pub const SHARDS: usize = 256;

#[inline(always)]
pub fn shard_of<K: Key>(key: &K) -> usize {
    (hash(key) >> 56) as usize
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One thread's children that are not yet in a run, by shard.
type Outboxes<K> = Vec<Vec<K>>;

pub type RunsByShard<K> = Vec<Mutex<Vec<Run<K>>>>;

fn no_runs<K>() -> RunsByShard<K> {
    (0..SHARDS).map(|_| Mutex::default()).collect()
}

pub struct Exploration<K> {
    storage: Arc<Storage>,
    team: Team<K, Outboxes<K>>,
    outbox_keys: usize,
    frontier: Vec<Run<K>>,
    /// The earlier layers of each shard. Each run is at least twice as long as the next.
    seen: RunsByShard<K>,
    /// The same for those that are not won at once.
    contested: RunsByShard<K>,
    pub positions: usize,
    pub depth: usize,
}

impl<K: Key> Exploration<K> {
    pub fn new(rules: &mut dyn Rules<K>, root: K, tuning: Tuning) -> Step<Self, K> {
        const LARGEST_OUTBOX: usize = 1 << 14;
        // Most of the memory is left for the values, which must be at hand.
        let room = (memory::available() / 8).min(tuning.run_bytes);
        let storage = Storage::new(room);
        let team = Team::hire(rules)?;
        let outbox_keys = (room / (2 * team.size() * SHARDS * size_of::<K>())).clamp(4, LARGEST_OUTBOX);
        let start = [root];
        let first_layer = |shard| Run::new(&storage, if shard == shard_of(&root) { &start } else { &[] });
        let frontier = (0..SHARDS).map(first_layer).collect::<Result<_>>()?;
        Ok(Exploration {
            storage,
            team,
            outbox_keys,
            frontier,
            seen: no_runs(),
            contested: no_runs(),
            positions: 1,
            depth: 0,
        })
    }

    pub fn is_done(&self) -> bool {
        self.frontier.iter().all(|run| run.len() == 0)
    }

    /// Finds the next layer, and gives the number of moves that it took.
    pub fn advance(&mut self, rules: &mut dyn Rules<K>) -> Step<u64, K> {
        let waiting = no_runs();
        let Exploration { storage, team, outbox_keys, frontier, seen, contested, .. } = self;
        let moves = team.share(rules, SHARDS, &|rules, outboxes, shard| {
            outboxes.resize_with(SHARDS, Vec::new);
            let mut not_won = Vec::new();
            let moves = for_each_child(rules, &frontier[shard], &mut not_won, |child| {
                let shard = shard_of(&child);
                let outbox = &mut outboxes[shard];
                outbox.push(child);
                if outbox.len() >= *outbox_keys {
                    outbox.sort_unstable();
                    outbox.dedup();
                    let run = Run::new(storage, outbox)?;
                    locked(&waiting[shard]).push(run);
                    outbox.clear();
                }
                Ok(())
            })?;
            let mut contested = locked(&contested[shard]);
            contested.push(Run::new(storage, &not_won)?);
            merge_short_runs(storage, &mut contested)?;
            Ok(moves)
        })?;
        for (runs, layer) in seen.iter().zip(frontier.drain(..)) {
            locked(runs).push(layer);
        }
        let outboxes: Vec<_> = team.kept().map(std::mem::take).collect();
        *frontier = team.share(rules, SHARDS, &|_, _, shard| {
            let mut keys: Vec<_> = outboxes.iter().filter_map(|boxes| boxes.get(shard)).flatten().copied().collect();
            keys.sort_unstable();
            let mut keys = merged(keys, std::mem::take(&mut locked(&waiting[shard])))?;
            let mut seen = locked(&seen[shard]);
            merge_short_runs(storage, &mut seen)?;
            seen.iter().try_for_each(|run| run.remove_from(&mut keys))?;
            Ok(Run::new(storage, &keys)?)
        })?;
        self.positions += self.frontier.iter().map(Run::len).sum::<usize>();
        self.depth += 1;
        Ok(moves.iter().sum())
    }

    /// Once it is done: the storage, all positions, and those that are not won at once.
    pub fn into_shards(self) -> (Arc<Storage>, RunsByShard<K>, RunsByShard<K>) {
        (self.storage, self.seen, self.contested)
    }
}

/// Shows `visit` the canonical keys of the children where play goes on. Gives the number of moves.
fn for_each_child<K: Key>(
    rules: &mut dyn Rules<K>,
    parents: &Run<K>,
    not_won: &mut Vec<K>,
    mut visit: impl FnMut(K) -> Result<()>,
) -> Step<u64, K> {
    let mut keys = Vec::new();
    let mut edges = Vec::new();
    let mut total = 0;
    for block in 0..parents.block_count() {
        keys.clear();
        parents.append_block(block, &mut keys)?;
        let mut moves = 0;
        for &key in &keys {
            edges.clear();
            rules.list(key, Wanted::until_won(false), &mut edges)?;
            moves += edges.len() as u64;
            if !edges.last().is_some_and(Edge::wins_at_once) {
                memory::push(not_won, key)?;
                for edge in edges.iter().filter(|edge| edge.ending().is_none()) {
                    visit(rules.canonical_key(edge.to)?)?;
                }
            }
        }
        rules.charge(keys.len() as u64, moves)?;
        total += moves;
    }
    Ok(total)
}

/// The distinct keys of the runs and of the sorted list, in order.
pub fn merged<K: Key>(mut keys: Vec<K>, runs: Vec<Run<K>>) -> Result<Vec<K>> {
    for run in runs {
        run.append_to(&mut keys)?;
    }
    memory::ensure(keys.len(), size_of::<K>())?;
    // The stable sort finds the stretches that are in order, and only merges them.
    keys.sort();
    keys.dedup();
    Ok(keys)
}

fn merge_short_runs<K: Key>(storage: &Arc<Storage>, runs: &mut Vec<Run<K>>) -> Result<()> {
    let mut first = runs.len() - 1;
    let mut length = runs[first].len();
    while first > 0 && runs[first - 1].len() <= 2 * length {
        first -= 1;
        length += runs[first].len();
    }
    if first + 1 < runs.len() {
        let keys = merged(Vec::new(), runs.split_off(first))?;
        runs.push(Run::new(storage, &keys)?);
    }
    Ok(())
}
