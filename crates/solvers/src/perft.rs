//! Counts the sequences of so many moves. It visits each, with no table, as is usual for testing and timing move generation.

use hissho_base::{memory, watch};
use hissho_rules::{Key, Rules, Step};

use crate::Tuning;
use crate::path::Path;
use crate::team::Team;

/// For one short cut, which nothing interrupts.
const MOST_EXPANSIONS: u64 = 1 << 14;
const MOST_PLIES: usize = 10;
const WORTH_COMPILING: u64 = 50_000;
/// With so many moves, nearly all the work is in the last ply, and code for more pays only in a long count.
const WIDE: u64 = 14;
const LONG: u64 = 20_000_000;
/// The first plies are made breadth first, until they give so many tasks.
const TASKS: usize = 256;
const MOST_FIRST_PLIES: usize = 32;

pub fn perft<K: Key>(rules: &mut dyn Rules<K>, root: K, mut depth: usize, tuning: Tuning) -> Step<u64, K> {
    if depth == 0 || rules.ending(root)?.is_some() {
        return Ok(u64::from(depth == 0));
    }
    let mut counter = Counter { review_at: WORTH_COMPILING, ..Counter::default() };
    let mut tasks = vec![root];
    for _ in 0..MOST_FIRST_PLIES.min(depth.saturating_sub(2)) {
        if tasks.len() < TASKS {
            tasks = children_where_play_goes_on(rules, &tasks)?;
            depth -= 1;
        }
    }
    // A helper gets only the code that has been compiled by then.
    while counter.count < tuning.alone_for || counter.review_at != u64::MAX && tuning.alone_for > 0 {
        let Some(key) = tasks.pop() else { return Ok(counter.count) };
        counter.add(rules, key, depth)?;
    }
    let mut team = Team::<K, Counter>::hire(rules)?;
    team.kept().for_each(|own| *own = counter);
    let counts = team.share(rules, tasks.len(), &|rules, counter, task| counter.add(rules, tasks[task], depth))?;
    Ok(counter.count + counts.iter().sum::<u64>())
}

fn children_where_play_goes_on<K: Key>(rules: &mut dyn Rules<K>, parents: &[K]) -> Step<Vec<K>, K> {
    let mut edges = Vec::new();
    let mut children = Vec::new();
    for &parent in parents {
        rules.expand(parent, &mut edges)?;
        memory::reserve(&mut children, edges.len())?;
        children.extend(edges.drain(..).filter(|edge| edge.ending().is_none()).map(|edge| edge.to));
    }
    Ok(children)
}

/// Once the count is worth more code, the rules take the last plies themselves, and one fewer whenever they cannot.
#[derive(Clone, Copy, Default)]
struct Counter {
    count: u64,
    positions: u64,
    last_plies: usize,
    review_at: u64,
}

impl Counter {
    /// Gives what it has added for this position, where play goes on.
    fn add<K: Key>(&mut self, rules: &mut dyn Rules<K>, root: K, depth: usize) -> Step<u64, K> {
        let mut path = Path::unchecked();
        let before = self.count;
        let began = watch::positions();
        let mut next = Some(root);
        loop {
            let left = depth - path.depth();
            if self.count > self.review_at {
                self.review(self.positions + watch::positions() - began);
            }
            match next.take() {
                Some(key) if left <= self.last_plies => match rules.count_sequences(key, left, MOST_EXPANSIONS)? {
                    Some(below) => self.count += below,
                    None => {
                        self.last_plies = left - 1;
                        next = Some(key);
                    }
                },
                Some(key) => drop(path.enter(rules, key, || ())?),
                None if path.depth() == 0 => break,
                None => match path.advance() {
                    Some(_) if left == 0 => self.count += 1,
                    Some((edge, _)) => next = edge.ending().is_none().then_some(edge.to),
                    None => drop(path.leave()),
                },
            }
        }
        self.positions += watch::positions() - began;
        Ok(self.count - before)
    }

    fn review(&mut self, positions: u64) {
        let is_wide = self.count > WIDE * positions && self.review_at < LONG;
        self.last_plies = if is_wide { 1 } else { MOST_PLIES };
        self.review_at = if is_wide { LONG } else { u64::MAX };
    }
}
