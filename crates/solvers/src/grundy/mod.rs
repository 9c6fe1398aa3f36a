//! Grundy values, depth first with a table. A move that splits is worth the `xor` of its parts.
//!
//! In a long search, helpers walk the same graph in other orders, and each thread finds what the others have put in the
//! table. Only the main thread's failures count, so they are those of one thread.

mod values;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::fast::FixedState;
use hissho_base::{Result, memory, watch};
use hissho_rules::{Edge, Halt, Key, Rules, Step};
use indexmap::IndexSet;

use crate::Knowledge;
use crate::path::Path;
use crate::team::Team;
pub(crate) use values::Values;

const SHORTEST_POSTPONED: usize = 4;
/// Along a longer path, threads would mostly repeat each other.
const LONGEST_SHARED_PATH: usize = 200;

/// How one thread holds the table.
trait Memo<K> {
    fn values(&self) -> &Values<K>;

    /// Says whether to go on, from a path of this length.
    fn enter(&mut self, key: &K, value: u32, depth: usize) -> Result<bool>;

    fn is_over(&self) -> bool {
        false
    }

    fn reorder(&mut self, _moves: &mut [Edge<K>]) {}
}

struct Alone<'a, K> {
    values: &'a mut Values<K>,
    /// This thread's count of positions at which others should help.
    share_at: u64,
}

impl<K: Key> Memo<K> for Alone<'_, K> {
    #[inline(always)]
    fn values(&self) -> &Values<K> {
        self.values
    }

    #[inline(always)]
    fn enter(&mut self, key: &K, value: u32, depth: usize) -> Result<bool> {
        if self.values.room == 0 {
            self.values.grow()?;
        }
        self.values.put(key, value);
        self.values.room -= 1;
        Ok(watch::positions() < self.share_at || depth > LONGEST_SHARED_PATH)
    }
}

/// One thread's part in a round, which ends when any has used up its room.
struct Together<'a, K> {
    values: &'a Values<K>,
    room: usize,
    is_over: &'a AtomicBool,
    /// Nothing for the main thread.
    chance: Option<fastrand::Rng>,
}

impl<K: Key> Memo<K> for Together<'_, K> {
    #[inline(always)]
    fn values(&self) -> &Values<K> {
        self.values
    }

    #[inline(always)]
    fn enter(&mut self, key: &K, value: u32, _: usize) -> Result<bool> {
        self.values.put(key, value);
        self.room -= 1;
        Ok(self.room > 0)
    }

    #[inline(always)]
    fn is_over(&self) -> bool {
        self.is_over.load(Relaxed)
    }

    #[inline(always)]
    fn reorder(&mut self, moves: &mut [Edge<K>]) {
        let Some(chance) = &mut self.chance else { return };
        let drawn = chance.usize(..moves.len());
        let end_of_move = moves[..drawn].iter().rposition(Edge::ends_move);
        moves.rotate_left(end_of_move.map_or(0, |at| at + 1));
    }
}

struct MexFrame {
    /// Where the values of this node's options start among those of the whole path.
    first: usize,
    /// Of the parts so far of the current move.
    sum: u32,
}

enum Descent<K> {
    Solved(u32),
    Paused,
    /// The positions of a path that held too many moves. They are taken up again from the last.
    Postponed(Vec<K>),
}

pub fn solve<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K) -> Step<u32, K> {
    let Knowledge { grundy: values, tuning, .. } = knowledge;
    match rules.ending(root)? {
        Some(-1) => return Ok(0),
        Some(_) => return Err(Halt::NotLost(root).into()),
        None => {}
    }
    let alone_for = if rules.nature().threads > 1 { tuning.alone_for } else { u64::MAX };
    let mut share_at = watch::positions().saturating_add(alone_for);
    loop {
        if let Some(value) = search(rules, &mut Alone { values, share_at }, root, tuning.path_moves)? {
            return Ok(value);
        }
        fill_together(rules, values, root, tuning.path_moves)?;
        share_at = u64::MAX;
    }
}

/// Until the table holds the root, unless no thread can help.
fn fill_together<K: Key>(rules: &mut dyn Rules<K>, values: &mut Values<K>, root: K, most_moves: usize) -> Step<(), K> {
    let mut team = Team::<K, bool>::hire(rules)?;
    team.kept().skip(1).for_each(|is_helper| *is_helper = true);
    let threads = team.size();
    let mut has_filled_its_room = threads > 1;
    while has_filled_its_room {
        while values.room < threads {
            values.grow()?;
        }
        let room = values.room / threads;
        let is_over = AtomicBool::new(false);
        let shared = &*values;
        let round = team.share(rules, threads, &|rules, &mut is_helper, task| {
            let chance = is_helper.then(|| fastrand::Rng::with_seed(task as u64));
            let mut memo = Together { values: shared, room, is_over: &is_over, chance };
            let found = search(rules, &mut memo, root, most_moves);
            is_over.fetch_or(found.is_ok() || !is_helper, Relaxed);
            Ok((room - memo.room, found.err().filter(|_| !is_helper)))
        })?;
        values.room -= round.iter().map(|(used, _)| used).sum::<usize>();
        has_filled_its_room = round.iter().any(|&(used, _)| used == room);
        if let Some(halt) = round.into_iter().find_map(|(_, halt)| halt) {
            return Err(halt);
        }
    }
    Ok(())
}

/// From a position where play goes on. `most_moves` bounds those that are held at once, which along a path of wide
/// positions would be quadratic.
fn search<K: Key>(
    rules: &mut dyn Rules<K>,
    memo: &mut impl Memo<K>,
    root: K,
    most_moves: usize,
) -> Step<Option<u32>, K> {
    let mut postponed = IndexSet::<K, FixedState>::default();
    let mut next = root;
    loop {
        match descend(rules, memo, next, most_moves, postponed.len())? {
            Descent::Solved(value) if postponed.is_empty() => return Ok(Some(value)),
            Descent::Solved(_) => {}
            Descent::Paused => return Ok(None),
            Descent::Postponed(keys) => {
                for key in keys {
                    if let (earlier, false) = postponed.insert_full(key) {
                        return Err(Halt::Cycle(postponed.split_off(earlier).into_iter().collect()).into());
                    }
                }
            }
        }
        next = postponed.pop().expect("a postponed path has two positions or more");
    }
}

fn descend<K: Key>(
    rules: &mut dyn Rules<K>,
    memo: &mut impl Memo<K>,
    root: K,
    most_moves: usize,
    depth_of_root: usize,
) -> Step<Descent<K>, K> {
    let mut path = Path::new();
    let mut options = Vec::new();
    let mut returned = enter(rules, memo, &mut path, root, None, 0)?;
    loop {
        if returned.is_none() && memo.is_over() {
            return Ok(Descent::Paused);
        }
        // A short path is kept, since it would be made again for each of its children.
        if returned.is_none() && path.moves_held() > most_moves && path.depth() >= SHORTEST_POSTPONED {
            return Ok(Descent::Postponed(path.keys().collect()));
        }
        if let Some(value) = returned {
            let Some((edge, node)) = path.current() else { return Ok(Descent::Solved(value)) };
            node.sum ^= value;
            if edge.ends_move() {
                memory::push(&mut options, std::mem::take(&mut node.sum))?;
            }
        }
        returned = match path.advance() {
            Some((edge, _)) => enter(rules, memo, &mut path, edge.to, edge.ending(), options.len())?,
            None => {
                let frame = path.leave().expect("the search ends when the root is left");
                let value = mex(&options[frame.data.first..]);
                options.truncate(frame.data.first);
                if !memo.enter(&frame.key, value, depth_of_root + path.depth())? {
                    return Ok(Descent::Paused);
                }
                Some(value)
            }
        };
    }
}

/// Gives the value if it needs no search.
#[inline]
fn enter<K: Key>(
    rules: &mut dyn Rules<K>,
    memo: &mut impl Memo<K>,
    path: &mut Path<K, MexFrame>,
    mut key: K,
    mut ending: Option<i64>,
    first: usize,
) -> Step<Option<u32>, K> {
    if ending.is_none() {
        if let Some(value) = memo.values().get(&key) {
            return Ok(Some(value));
        }
        key = rules.canonical_key(key)?;
        if let Some(value) = memo.values().get(&key) {
            return Ok(Some(value));
        }
        ending = path.enter(rules, key, || MexFrame { first, sum: 0 })?;
    }
    match ending {
        None => {
            memo.reorder(path.untried());
            path.untried().iter().for_each(|edge| memo.values().prefetch(&edge.to));
            Ok(None)
        }
        Some(-1) => Ok(Some(0)),
        Some(_) => Err(Halt::NotLost(key).into()),
    }
}

fn mex(values: &[u32]) -> u32 {
    let mut seen = smallvec::SmallVec::<[u64; 4]>::from_elem(0, values.len() / 64 + 1);
    for &value in values {
        if let Some(word) = seen.get_mut(value as usize / 64) {
            *word |= 1 << (value % 64);
        }
    }
    let full = seen.iter().take_while(|&&word| word == u64::MAX).count();
    64 * full as u32 + seen[full].trailing_ones()
}
