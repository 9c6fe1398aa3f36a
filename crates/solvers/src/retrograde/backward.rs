//! The values of all explored positions, in under three bytes each. No edge is kept: each pass makes the moves of the
//! open positions again, and looks their children up by a perfect hash. What stays open is a draw.
//!
//! For outcomes, a pass uses each value as soon as it is there. Remoteness takes more passes, since a win must wait
//! until no quicker one can turn up.

use std::sync::atomic::AtomicI16;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use hissho_base::{Diagnostic, Result, memory, watch};
use hissho_rules::{Edge, Key, Rules, Step, Wanted};

use super::forward::{Exploration, SHARDS, locked, merged, shard_of};
use super::news::News;
use super::perfect_hash::PerfectHash;
use super::runs::{Run, Storage};
use crate::FAR;
use crate::team::Team;

/// As [`FAR`], for the stored values.
const NEAR: i16 = i16::MAX;
/// Children whose trips to memory overlap.
const BATCH: usize = 192;
/// Where a pass decides more than one open position in so many, most of the others are their parents.
const OPEN_FOR_ONE_DECIDED: usize = 32;
const MOST_NEWS: usize = 1 << 18;

struct Shard<K> {
    keys: Run<K>,
    hash: PerfectHash,
    first_pilot: usize,
    first_value: usize,
    /// Nothing stands for all keys.
    open: Mutex<Option<Run<K>>>,
}

pub(crate) struct Analysis<K> {
    storage: Arc<Storage>,
    shards: Vec<Shard<K>>,
    pilots: Vec<u16>,
    /// 0 while a position is open.
    values: Vec<AtomicI16>,
    /// Whether the values hold the true remoteness.
    is_exact: bool,
    passes: usize,
    is_finished: bool,
}

/// What a pass has done in one shard.
struct Passed<K> {
    /// Whether it decided a position, or met a win that must wait.
    has_news: bool,
    /// Nothing if they are many.
    decided: Option<Vec<K>>,
}

/// A move to a position where play goes on, on its way through the perfect hash.
#[derive(Clone, Copy)]
struct Lookup {
    /// The index of its position in the batch.
    parent: usize,
    is_again: bool,
    shard: usize,
    hash: u64,
    /// Of its pilot, and then of its value.
    index: usize,
}

fn worth(value: i16, is_again: bool) -> i16 {
    let own = if is_again { value } else { -value };
    own - i16::from(own > 1) + i16::from(own < -1)
}

impl<K: Key> Analysis<K> {
    pub const BYTES_FOR_A_POSITION: usize = 3;

    pub fn new(rules: &mut dyn Rules<K>, exploration: Exploration<K>) -> Step<Self, K> {
        let (storage, seen) = exploration.into_shards();
        let hashed = Team::<K, ()>::hire(rules)?.share(rules, SHARDS, &|_, _, shard| {
            let keys = merged(Vec::new(), std::mem::take(&mut locked(&seen[shard])))?;
            Ok((Run::new(&storage, &keys)?, PerfectHash::new(&keys)?))
        })?;
        let mut pilots = Vec::new();
        memory::reserve(&mut pilots, hashed.iter().map(|(_, (hash, _))| hash.buckets).sum())?;
        let mut shards = Vec::new();
        let mut slots = 0;
        for (keys, (hash, own_pilots)) in hashed {
            shards.push(Shard { keys, hash, first_pilot: pilots.len(), first_value: slots, open: Mutex::default() });
            pilots.extend(own_pilots);
            slots += hash.slots;
        }
        memory::ensure(slots, size_of::<AtomicI16>())?;
        let values = (0..slots).map(|_| AtomicI16::new(0)).collect();
        Ok(Analysis { storage, shards, pilots, values, is_exact: false, passes: 0, is_finished: false })
    }

    pub fn positions(&self) -> usize {
        self.shards.iter().map(|shard| shard.keys.len()).sum()
    }

    pub fn holds(&self, key: K) -> Result<bool> {
        self.shards[shard_of(&key)].keys.contains(key)
    }

    fn cell(&self, member: K) -> &AtomicI16 {
        let shard = &self.shards[shard_of(&member)];
        let hash = shard.hash.hash(&member);
        let pilot = self.pilots[shard.first_pilot + shard.hash.bucket(hash)];
        &self.values[shard.first_value + shard.hash.slot(hash, pilot)]
    }

    /// On the scale of [`FAR`], as far as the passes have come.
    pub fn value(&self, member: K) -> i64 {
        let value = i64::from(self.cell(member).load(Relaxed));
        value + value.signum() * (FAR - i64::from(NEAR))
    }

    /// Makes passes until the member is decided, or else all are. It gives up after expanding so many positions.
    pub fn settle(
        &mut self,
        rules: &mut dyn Rules<K>,
        member: Option<K>,
        is_exact: bool,
        most: usize,
    ) -> Step<bool, K> {
        if is_exact && !self.is_exact {
            self.values.fill_with(AtomicI16::default);
            self.shards.iter_mut().for_each(|shard| shard.open = Mutex::default());
            self.is_exact = true;
            self.is_finished = false;
            self.passes = 0;
        }
        let mut team = Team::<K, ()>::hire(rules)?;
        let mut expanded = 0;
        let mut news = None;
        while !self.is_finished && member.is_none_or(|member| self.value(member) == 0) {
            let open_in = |shard: &Shard<K>| locked(&shard.open).as_ref().unwrap_or(&shard.keys).len();
            let open: usize = self.shards.iter().map(open_in).sum();
            watch::set_stage(format!("pass {}, with {open} of {} positions open", self.passes + 1, self.positions()));
            expanded += open;
            if expanded > most {
                return Ok(false);
            }
            let passed =
                team.share(rules, SHARDS, &|rules, _, shard| self.pass(rules, &self.shards[shard], news.as_ref()))?;
            self.is_finished = !passed.iter().any(|shard| shard.has_news);
            // A win that must wait comes due with no news of its children.
            let decided = passed.into_iter().map(|shard| shard.decided.filter(|_| !self.is_exact));
            let decided = decided.collect::<Option<Vec<_>>>().map(|shards| shards.concat());
            let are_few = |decided: &Vec<K>| decided.len() <= open / OPEN_FOR_ONE_DECIDED + 2;
            news = decided.filter(are_few).and_then(|decided| News::of(rules, &decided));
            self.passes += 1;
        }
        Ok(true)
    }

    fn pass(&self, rules: &mut dyn Rules<K>, shard: &Shard<K>, news: Option<&News>) -> Step<Passed<K>, K> {
        let mut open = locked(&shard.open);
        let run = open.as_ref().unwrap_or(&shard.keys);
        let least_win = if self.is_exact { i64::from(NEAR) - 1 - self.passes as i64 } else { 1 };
        let mut still_open = Vec::new();
        memory::reserve(&mut still_open, run.len())?;
        let mut has_news = false;
        let mut decided = Some(Vec::new());
        let mut keys = Vec::new();
        let mut worths = Vec::new();
        for block in 0..run.block_count() {
            keys.clear();
            run.append_block(block, &mut keys)?;
            self.best_worths(rules, &keys, news, &mut worths)?;
            for (&key, &best) in keys.iter().zip(&worths) {
                has_news |= best != 0;
                if self.is_exact && best.abs() == 1 {
                    return Err(Diagnostic::limit(format!("the remoteness is past the limit of {NEAR} moves")).into());
                } else if best < 0 || i64::from(best) >= least_win {
                    self.cell(key).store(best, Relaxed);
                    decided.take_if(|keys| keys.len() == MOST_NEWS / SHARDS);
                    decided.iter_mut().for_each(|keys| keys.push(key));
                } else {
                    still_open.push(key);
                }
            }
        }
        if still_open.len() < run.len() {
            *open = Some(Run::new(&self.storage, &still_open)?);
        }
        Ok(Passed { has_news, decided })
    }

    /// What each position is worth if its open children count as draws.
    fn best_worths(
        &self,
        rules: &mut dyn Rules<K>,
        keys: &[K],
        news: Option<&News>,
        worths: &mut Vec<i16>,
    ) -> Step<(), K> {
        let mut edges = Vec::<Edge<K>>::new();
        let mut lookups = Vec::with_capacity(2 * BATCH);
        let mut moves = 0;
        worths.clear();
        for (parent, &key) in keys.iter().enumerate() {
            edges.clear();
            let stuck = rules.list(key, Wanted::until_won(false), &mut edges)?;
            moves += edges.len() as u64;
            if news.is_some_and(|news| !edges.iter().any(|edge| news.may_hold(&edge.to))) {
                worths.push(0);
                continue;
            }
            let mut best = stuck.map_or(-NEAR, |value| value as i16 * NEAR);
            let first_wanted = if edges.last().is_some_and(Edge::wins_at_once) { edges.len() - 1 } else { 0 };
            for edge in &edges[first_wanted..] {
                match edge.ending() {
                    Some(value) => best = best.max(worth(value as i16 * NEAR, edge.is_again())),
                    None => lookups.push(self.start_lookup(parent, rules.canonical_key(edge.to)?, edge.is_again())),
                }
            }
            worths.push(best);
            if lookups.len() >= BATCH {
                self.finish_lookups(&mut lookups, worths);
            }
        }
        self.finish_lookups(&mut lookups, worths);
        rules.charge(keys.len() as u64, moves)
    }

    #[inline(always)]
    fn start_lookup(&self, parent: usize, child: K, is_again: bool) -> Lookup {
        let shard = shard_of(&child);
        let Shard { hash: perfect, first_pilot, .. } = &self.shards[shard];
        let hash = perfect.hash(&child);
        let index = first_pilot + perfect.bucket(hash);
        memory::prefetch(self.pilots.as_ptr().wrapping_add(index));
        Lookup { parent, is_again, shard, hash, index }
    }

    fn finish_lookups(&self, lookups: &mut Vec<Lookup>, worths: &mut [i16]) {
        for lookup in lookups.iter_mut() {
            let shard = &self.shards[lookup.shard];
            lookup.index = shard.first_value + shard.hash.slot(lookup.hash, self.pilots[lookup.index]);
            memory::prefetch(self.values.as_ptr().wrapping_add(lookup.index));
        }
        for lookup in lookups.drain(..) {
            let best = &mut worths[lookup.parent];
            *best = worth(self.values[lookup.index].load(Relaxed), lookup.is_again).max(*best);
        }
    }
}
