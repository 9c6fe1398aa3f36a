//! Iterative-deepening A* (Korf, 1985) for the fewest moves, on every thread and in next to no memory.
//!
//! One layer of a breadth-first search gives the tasks. They stand in move order, so the first that finds a goal has
//! the first of the shortest routes.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use hissho_base::memory;
use hissho_rules::{Key, Rules, SlotSum, Step, Wanted};

use super::{Aim, Finding, Progress, Route, remaining, widen};
use crate::breadth::Explorer;
use crate::path::Path;
use crate::table::hash;
use crate::team::Team;

/// It gives up after so many rounds in a row that did not double the work. A* then repeats less.
const SLOW_ROUNDS: u32 = 3;
const TASKS: usize = 4_000;
/// A table that outgrows the cache saves less than it costs.
const TABLE_BYTES: usize = 1 << 19;
/// With fewer moves left, a subtree costs less than a look in the table.
const REMEMBERED_FROM: i64 = 8;
/// Positions are charged for so many at once, each as a few moves.
const BATCH: u64 = 256;
const MOVES_FOR_A_POSITION: u64 = 4;

/// One thread's transposition table, which may forget.
struct Visits<K> {
    /// Each position with the era and the moves that were left when it was entered.
    entries: Vec<(K, u32, u32)>,
    /// An entry counts only while every task since has been searched in full, without a find.
    era: u32,
    last_task: Option<usize>,
}

impl<K> Default for Visits<K> {
    fn default() -> Self {
        Visits { entries: Vec::new(), era: 0, last_task: None }
    }
}

impl<K: Key> Visits<K> {
    #[inline(always)]
    fn is_repeat(&mut self, key: K, left: i64) -> bool {
        let at = (u128::from(hash(&key)) * self.entries.len() as u128) >> 64;
        let entry = &mut self.entries[at as usize];
        let is_repeat = entry.1 == self.era && i64::from(entry.2) >= left && entry.0 == key;
        if !is_repeat {
            *entry = (key, self.era, left as u32);
        }
        is_repeat
    }
}

/// What one task has shown.
struct Probe {
    route: Option<Route>,
    /// The least by which a route that was cut off was too long.
    excess: i64,
    positions: u64,
}

/// Needs an estimate that is a bound.
pub fn deepen<K: Key>(rules: &mut dyn Rules<K>, root: K, aim: Aim, progress: &mut Progress) -> Step<Finding, K> {
    let tasks = TASKS.min(progress.tuning.near_positions);
    let mut explorer = Explorer::new(rules, root, true, progress.tuning)?;
    match widen(&mut explorer, rules, aim, tasks, progress)? {
        Finding::GaveUp => progress.has_used_estimate = true,
        finding => return Ok(finding),
    }
    let layer = explorer.last_layer();
    let depth = explorer.choices_to(layer.start).len() as i64;
    let mut team = Team::<K, Visits<K>>::hire(rules)?;
    let entries = TABLE_BYTES.min(memory::available() / (4 * team.size())) / size_of::<(K, u32, u32)>();
    team.kept().for_each(|visits| visits.entries = vec![(K::ZERO, 0, 0); entries.max(1)]);
    let mut bound = remaining(rules, root)?.max(depth + 1);
    let by_slots = rules.estimate_by_slots(root);
    let mut work = 0;
    let mut slow_rounds = 0;
    while slow_rounds < SLOW_ROUNDS && bound < i64::from(u32::MAX) {
        if bound as usize > aim.most_moves() {
            return Ok(Finding::Unsolvable);
        }
        progress.raise_bound(bound);
        team.kept().for_each(|visits| visits.last_task = None);
        let first_find = AtomicUsize::new(usize::MAX);
        let probes = team.share(rules, layer.len(), &|rules, visits, task| {
            if visits.last_task.take().is_none_or(|last| last > task) {
                visits.era += 1;
            }
            let is_outrun = || first_find.load(Relaxed) < task;
            let start = explorer.found[layer.start + task].key;
            let probe = probe(rules, visits, by_slots.as_ref(), start, bound - depth, is_outrun)?;
            match probe.route {
                Some(_) => drop(first_find.fetch_min(task, Relaxed)),
                None => visits.last_task = (!is_outrun()).then_some(task),
            }
            Ok(probe)
        })?;
        if let Some(rest) = probes.get(first_find.load(Relaxed)).and_then(|probe| probe.route.as_ref()) {
            let mut route = explorer.choices_to(layer.start + first_find.load(Relaxed));
            route.extend(rest);
            return Ok(Finding::Route(route));
        }
        let excess = probes.iter().map(|probe| probe.excess).min().unwrap_or(i64::MAX);
        if excess == i64::MAX {
            return Ok(Finding::Unsolvable);
        }
        bound += excess;
        let positions = probes.iter().map(|probe| probe.positions).sum();
        slow_rounds = if positions < 2 * work { slow_rounds + 1 } else { 0 };
        work = positions;
    }
    Ok(Finding::GaveUp)
}

/// What a frame of the path keeps.
#[derive(Clone, Copy)]
struct Visit<K> {
    /// No move is taken straight back.
    parent: K,
    key: K,
    remaining: i64,
}

/// Looks for a goal within so many moves of a position that is none.
fn probe<K: Key>(
    rules: &mut dyn Rules<K>,
    visits: &mut Visits<K>,
    by_slots: Option<&SlotSum<K>>,
    start: K,
    moves: i64,
    is_outrun: impl Fn() -> bool,
) -> Step<Probe, K> {
    let mut probe = Probe { route: None, excess: i64::MAX, positions: 0 };
    let needed = remaining(rules, start)?;
    if is_outrun() {
        return Ok(probe);
    } else if needed > moves {
        return Ok(Probe { excess: needed - moves, ..probe });
    }
    let is_proved = rules.nature().proved.estimate_is_bound;
    let mut path = Path::unchecked();
    path.enter(rules, start, || Visit { parent: start, key: start, remaining: needed })?;
    while path.depth() > 0 {
        let left = moves - path.depth() as i64;
        let Some((edge, &mut here)) = path.advance() else {
            path.leave();
            continue;
        };
        if edge.ending().is_some() {
            probe.route = Some(path.choices().collect());
            break;
        } else if edge.to == here.parent {
            continue;
        }
        let remaining = match by_slots {
            Some(estimate) => here.remaining - estimate.change(here.key, edge.to),
            None => remaining(rules, edge.to)?,
        };
        if remaining.max(1) > left {
            probe.excess = probe.excess.min(remaining.max(1) - left);
        } else if left < REMEMBERED_FROM || !visits.is_repeat(edge.to, left) {
            let wanted = if is_proved && remaining > 1 { Wanted::FAR_FROM_GOALS } else { Wanted::ALL };
            path.enter_listed(rules, edge.to, wanted, Visit { parent: here.key, key: edge.to, remaining })?;
            probe.positions += 1;
            if probe.positions.is_multiple_of(BATCH) {
                rules.charge(BATCH, BATCH * MOVES_FOR_A_POSITION)?;
                if is_outrun() {
                    break;
                }
            }
        }
    }
    let uncharged = probe.positions % BATCH;
    rules.charge(uncharged, uncharged * MOVES_FOR_A_POSITION)?;
    Ok(probe)
}
