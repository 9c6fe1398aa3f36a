//! Counts of move sequences: `perft` and `census`.

use hissho_base::watch;
use hissho_rules::{Census, Key, Rules, Standing, Step};
use num_bigint::BigUint;

use super::path::Path;
use super::table::Table;

/// Visits every sequence, with no table, as is usual for testing and timing move generation.
pub fn perft<K: Key>(rules: &mut dyn Rules<K>, root: K, depth: usize) -> Step<u64, K> {
    /// For one short cut, which nothing interrupts.
    const MOST_EXPANSIONS: u64 = 1 << 14;
    const MOST_PLIES: usize = 10;
    const WORTH_COMPILING: u64 = 50_000;
    /// With so many moves, nearly all the work is in the last ply, and code for more pays only in a long count.
    const WIDE: u64 = 14;
    const LONG: u64 = 20_000_000;
    if depth == 0 || rules.ending(root)?.is_some() {
        return Ok(u64::from(depth == 0));
    }
    let mut path = Path::unchecked();
    let mut count = 0;
    // Once the count is worth more code, the rules take the last plies themselves, and one fewer whenever they cannot.
    let mut last_plies = 0;
    let mut review_at = WORTH_COMPILING;
    let began = watch::positions();
    let mut next = Some(root);
    loop {
        let left = depth - path.depth();
        if count > review_at {
            let is_wide = count > WIDE * (watch::positions() - began) && review_at < LONG;
            last_plies = if is_wide { 1 } else { MOST_PLIES };
            review_at = if is_wide { LONG } else { u64::MAX };
        }
        match next.take() {
            Some(key) if left <= last_plies => match rules.count_sequences(key, left, MOST_EXPANSIONS)? {
                Some(below) => count += below,
                None => {
                    last_plies = left - 1;
                    next = Some(key);
                }
            },
            Some(key) => drop(path.enter(rules, key, || ())?),
            None if path.depth() == 0 => return Ok(count),
            None => match path.advance() {
                Some(_) if left == 0 => count += 1,
                Some((edge, _)) => next = edge.ending().is_none().then_some(edge.to),
                None => drop(path.leave()),
            },
        }
    }
}

trait Count: Clone + Default + std::ops::AddAssign<u64> + for<'a> std::ops::SubAssign<&'a Self> {
    /// Says whether the sum is safely held.
    fn add(&mut self, other: &Self) -> bool;
}

impl Count for u64 {
    fn add(&mut self, other: &u64) -> bool {
        *self = self.saturating_add(*other);
        *self < 1 << 62
    }
}

impl Count for BigUint {
    fn add(&mut self, other: &BigUint) -> bool {
        *self += other;
        true
    }
}

/// The tree as the player to move at the root sees it.
pub fn census<K: Key>(rules: &mut dyn Rules<K>, root: K) -> Step<Census<BigUint>, K> {
    if let Some(small) = Walk::<K, u64>::run(rules, root)? {
        return Ok(Census { nodes: small.nodes.into(), leaves: small.leaves.map(BigUint::from) });
    }
    Walk::run(rules, root).map(|census| census.expect("big integers hold any count"))
}

struct CensusFrame<N> {
    standing: Standing,
    /// The totals and the expansions when the node was entered.
    before: Census<N>,
    positions: u64,
}

/// Remembers only the subtrees that were costly, so a tree without transpositions is walked at full speed.
struct Walk<K, N> {
    total: Census<N>,
    path: Path<K, CensusFrame<N>>,
    known: Table<(K, Standing), Census<N>>,
    /// No deeper subtree has been costly, so those are not looked up, and the rules may count them.
    deepest_known: usize,
    worth_remembering: u64,
}

impl<K: Key, N: Count> Walk<K, N> {
    const WITHOUT_HITS: u64 = 4_096;
    const WITH_HITS: u64 = 2;

    fn run(rules: &mut dyn Rules<K>, root: K) -> Step<Option<Census<N>>, K> {
        let total = Census::default();
        let path = Path::new();
        let known = Table::default();
        let mut walk = Walk { total, path, known, deepest_known: 0, worth_remembering: Self::WITHOUT_HITS };
        let is_scoring = rules.nature().is_scoring;
        let ending = rules.ending(root)?;
        walk.visit(rules, root, ending, Standing { side: 1, lead: 0 })?;
        loop {
            if let Some((edge, node)) = walk.path.advance() {
                let standing = node.standing.after(&edge.scored(is_scoring))?;
                if !walk.visit(rules, edge.to, edge.ending(), standing)? {
                    return Ok(None);
                }
            } else if !walk.leave()? {
                return Ok(Some(walk.total));
            }
        }
    }

    /// Says whether the totals still fit.
    #[inline(always)]
    fn visit(
        &mut self,
        rules: &mut dyn Rules<K>,
        key: K,
        mut ending: Option<i64>,
        standing: Standing,
    ) -> Step<bool, K> {
        self.total.nodes += 1;
        if ending.is_none() {
            if self.path.depth() <= self.deepest_known
                && let Some(known) = self.known.get(&(key, standing))
            {
                self.worth_remembering = Self::WITH_HITS;
                let mut leaves = self.total.leaves.iter_mut().zip(&known.leaves);
                return Ok(self.total.nodes.add(&known.nodes) && leaves.all(|(total, more)| total.add(more)));
            }
            if self.path.depth() > self.deepest_known && self.worth_remembering == Self::WITHOUT_HITS {
                match rules.count_below(key, standing, Self::WITHOUT_HITS)? {
                    Some(below) => {
                        self.total.nodes += below.nodes;
                        self.total.leaves.iter_mut().zip(below.leaves).for_each(|(total, more)| *total += more);
                        return Ok(true);
                    }
                    // By ever larger steps, so that a long game wastes few attempts.
                    None => self.deepest_known = self.path.depth() + self.path.depth() / 16,
                }
            }
            let node = || CensusFrame { standing, before: self.total.clone(), positions: watch::positions() };
            ending = self.path.enter(rules, key, node)?;
        }
        if let Some(value) = ending {
            self.total.leaves[standing.leaf(value)] += 1;
        }
        Ok(true)
    }

    /// Says whether there was a node to leave.
    #[inline(always)]
    fn leave(&mut self) -> Step<bool, K> {
        let Some(frame) = self.path.leave() else { return Ok(false) };
        if watch::positions() - frame.data.positions >= self.worth_remembering {
            let mut below = self.total.clone();
            below.nodes -= &frame.data.before.nodes;
            below.leaves.iter_mut().zip(&frame.data.before.leaves).for_each(|(total, before)| *total -= before);
            self.known.insert((frame.key, frame.data.standing), below)?;
            self.deepest_known = self.deepest_known.max(self.path.depth());
        }
        Ok(true)
    }
}
