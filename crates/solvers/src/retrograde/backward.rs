//! The values of all explored positions, in under three bytes each. No edge is kept: each pass makes the moves of the
//! open positions again, and looks their children up by a perfect hash. What stays open is a draw.
//!
//! For outcomes, a pass uses each value as soon as it is there, and skips the moves that an earlier one found to lose.
//! Remoteness takes more passes, since a win must wait until no quicker one can turn up.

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
    /// The positions that are not won at once.
    contested: Run<K>,
    /// Nothing stands for all of those.
    open: Mutex<Option<Open<K>>>,
}

/// A bit for each move that may not lose. The index of a move wraps round, so several may share one.
type Hopes = u16;

struct Open<K> {
    keys: Run<K>,
    /// Each key's hopes below its index, so that they rise and can be kept as keys are.
    hopes: Run<[u64; 1]>,
}

/// What is found of one position, if its open children count as draws.
#[derive(Clone, Copy)]
struct Outlook {
    worth: i16,
    hopes: Hopes,
}

impl<K: Key> Shard<K> {
    fn count_open(&self) -> usize {
        locked(&self.open).as_ref().map_or(&self.contested, |open| &open.keys).len()
    }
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
    hope: Hopes,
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
        let (storage, seen, contested) = exploration.into_shards();
        let hashed = Team::<K, ()>::hire(rules)?.share(rules, SHARDS, &|_, _, shard| {
            let keys = merged(Vec::new(), std::mem::take(&mut locked(&seen[shard])))?;
            let contested = merged(Vec::new(), std::mem::take(&mut locked(&contested[shard])))?;
            Ok(([Run::new(&storage, &keys)?, Run::new(&storage, &contested)?], PerfectHash::new(&keys)?))
        })?;
        let mut pilots = Vec::new();
        memory::reserve(&mut pilots, hashed.iter().map(|(_, (hash, _))| hash.buckets).sum())?;
        let mut shards = Vec::new();
        let mut slots = 0;
        for ([keys, contested], (hash, own_pilots)) in hashed {
            let open = Mutex::default();
            shards.push(Shard { keys, hash, first_pilot: pilots.len(), first_value: slots, contested, open });
            pilots.extend(own_pilots);
            slots += hash.slots;
        }
        memory::ensure(slots, size_of::<AtomicI16>())?;
        let values = (0..slots).map(|_| AtomicI16::new(NEAR - 1)).collect();
        let mut analysis = Analysis { storage, shards, pilots, values, is_exact: false, passes: 0, is_finished: false };
        analysis.reopen()?;
        Ok(analysis)
    }

    /// Every position but those that are won at once.
    fn reopen(&mut self) -> Result<()> {
        self.passes = 0;
        self.is_finished = false;
        let mut keys = Vec::new();
        for shard in &self.shards {
            *locked(&shard.open) = None;
            keys.clear();
            shard.contested.append_to(&mut keys)?;
            keys.iter().for_each(|&key| self.cell(key).store(0, Relaxed));
        }
        Ok(())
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
            self.reopen()?;
            self.is_exact = true;
        }
        let mut team = Team::<K, ()>::hire(rules)?;
        let mut expanded = 0;
        let mut news = None;
        while !self.is_finished && member.is_none_or(|member| self.value(member) == 0) {
            let open: usize = self.shards.iter().map(Shard::count_open).sum();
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
        let run = open.as_ref().map_or(&shard.contested, |open| &open.keys);
        let mut earlier_hopes = Vec::new();
        if let Some(open) = open.as_ref().filter(|_| !self.is_exact) {
            open.hopes.append_to(&mut earlier_hopes)?;
        }
        let mut earlier_hopes = earlier_hopes.into_iter().map(|[word]| word as Hopes);
        let least_win = if self.is_exact { i64::from(NEAR) - 1 - self.passes as i64 } else { 1 };
        let mut still_open = Vec::new();
        memory::reserve(&mut still_open, run.len())?;
        let mut hopes = Vec::new();
        memory::reserve(&mut hopes, run.len())?;
        let mut has_news = false;
        let mut decided = Some(Vec::new());
        let mut keys = Vec::new();
        let mut outlooks = Vec::new();
        for block in 0..run.block_count() {
            keys.clear();
            run.append_block(block, &mut keys)?;
            outlooks.clear();
            outlooks
                .resize_with(keys.len(), || Outlook { worth: 0, hopes: earlier_hopes.next().unwrap_or(Hopes::MAX) });
            self.revise(rules, &keys, news, &mut outlooks)?;
            for (&key, outlook) in keys.iter().zip(&outlooks) {
                let best = outlook.worth;
                has_news |= best != 0;
                if self.is_exact && best.abs() == 1 {
                    return Err(Diagnostic::limit(format!("the remoteness is past the limit of {NEAR} moves")).into());
                } else if best < 0 || i64::from(best) >= least_win {
                    self.cell(key).store(best, Relaxed);
                    decided.take_if(|keys| keys.len() == MOST_NEWS / SHARDS);
                    decided.iter_mut().for_each(|keys| keys.push(key));
                } else {
                    hopes.push([(still_open.len() as u64) << Hopes::BITS | u64::from(outlook.hopes)]);
                    still_open.push(key);
                }
            }
        }
        *open = Some(Open { keys: Run::new(&self.storage, &still_open)?, hopes: Run::new(&self.storage, &hopes)? });
        Ok(Passed { has_news, decided })
    }

    fn revise(
        &self,
        rules: &mut dyn Rules<K>,
        keys: &[K],
        news: Option<&News>,
        outlooks: &mut [Outlook],
    ) -> Step<(), K> {
        let mut edges = Vec::<Edge<K>>::new();
        let mut lookups = Vec::with_capacity(2 * BATCH);
        let mut moves = 0;
        for (parent, &key) in keys.iter().enumerate() {
            edges.clear();
            let stuck = rules.list(key, Wanted::ALL, &mut edges)?;
            moves += edges.len() as u64;
            if news.is_some_and(|news| !edges.iter().any(|edge| news.may_hold(&edge.to))) {
                continue;
            }
            let mut best = stuck.map_or(-NEAR, |value| value as i16 * NEAR);
            for (index, edge) in edges.iter().enumerate() {
                let hope = Hopes::rotate_left(1, index as u32);
                match edge.ending() {
                    Some(value) => best = best.max(worth(value as i16 * NEAR, edge.is_again())),
                    None if outlooks[parent].hopes & hope == 0 => {}
                    None => {
                        lookups.push(self.start_lookup(parent, rules.canonical_key(edge.to)?, edge.is_again(), hope))
                    }
                }
            }
            outlooks[parent] = Outlook { worth: best, hopes: 0 };
            if lookups.len() >= BATCH {
                self.finish_lookups(&mut lookups, outlooks);
            }
        }
        self.finish_lookups(&mut lookups, outlooks);
        rules.charge(keys.len() as u64, moves)
    }

    #[inline(always)]
    fn start_lookup(&self, parent: usize, child: K, is_again: bool, hope: Hopes) -> Lookup {
        let shard = shard_of(&child);
        let Shard { hash: perfect, first_pilot, .. } = &self.shards[shard];
        let hash = perfect.hash(&child);
        let index = first_pilot + perfect.bucket(hash);
        memory::prefetch(self.pilots.as_ptr().wrapping_add(index));
        Lookup { parent, is_again, hope, shard, hash, index }
    }

    fn finish_lookups(&self, lookups: &mut Vec<Lookup>, outlooks: &mut [Outlook]) {
        for lookup in lookups.iter_mut() {
            let shard = &self.shards[lookup.shard];
            lookup.index = shard.first_value + shard.hash.slot(lookup.hash, self.pilots[lookup.index]);
            memory::prefetch(self.values.as_ptr().wrapping_add(lookup.index));
        }
        for lookup in lookups.drain(..) {
            let worth = worth(self.values[lookup.index].load(Relaxed), lookup.is_again);
            let outlook = &mut outlooks[lookup.parent];
            outlook.worth = worth.max(outlook.worth);
            outlook.hopes |= if worth >= 0 { lookup.hope } else { 0 };
        }
    }
}
