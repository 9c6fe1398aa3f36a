//! Counts the nodes and leaves of the whole tree.

use hissho_base::{memory, watch};
use hissho_rules::{Census, Key, Rules, Standing, Step};
use num_bigint::BigUint;

use crate::Tuning;
use crate::path::Path;
use crate::table::Table;
use crate::team::Team;

/// The first plies are made breadth first, until they give so many tasks.
const TASKS: usize = 1_024;
const MOST_FIRST_PLIES: usize = 64;
const AT_THE_ROOT: Standing = Standing { side: 1, lead: 0 };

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

/// Says whether the sums are safely held.
fn add_census<N: Count>(total: &mut Census<N>, more: &Census<N>) -> bool {
    let mut leaves = total.leaves.iter_mut().zip(&more.leaves);
    total.nodes.add(&more.nodes) && leaves.all(|(total, more)| total.add(more))
}

enum Walked<N> {
    Whole(Census<N>),
    TooMany,
    /// It has gone on for long, and met no costly subtree twice. So threads need share no table.
    WorthSharing,
}

/// The tree as the player to move at the root sees it.
pub fn census<K: Key>(rules: &mut dyn Rules<K>, root: K, tuning: Tuning) -> Step<Census<BigUint>, K> {
    let ending = rules.ending(root)?;
    let alone_for = if rules.nature().threads > 1 { tuning.alone_for } else { u64::MAX };
    let small = match Walk::<K, u64>::default().run(rules, (root, ending, AT_THE_ROOT), alone_for)? {
        Walked::Whole(census) => Some(census),
        Walked::TooMany => None,
        Walked::WorthSharing => on_every_thread(rules, root)?,
    };
    if let Some(small) = small {
        return Ok(Census { nodes: small.nodes.into(), leaves: small.leaves.map(BigUint::from) });
    }
    match Walk::default().run(rules, (root, ending, AT_THE_ROOT), u64::MAX)? {
        Walked::Whole(census) => Ok(census),
        _ => unreachable!("big integers hold any count"),
    }
}

/// A position with its ending.
type Start<K> = (K, Option<i64>, Standing);

/// From a position where play goes on. Gives nothing if the counts are too large.
fn on_every_thread<K: Key>(rules: &mut dyn Rules<K>, root: K) -> Step<Option<Census<u64>>, K> {
    let is_scoring = rules.nature().is_scoring;
    let mut total = Census::<u64>::default();
    let mut tasks: Vec<Start<K>> = vec![(root, None, AT_THE_ROOT)];
    let mut edges = Vec::new();
    for _ in 0..MOST_FIRST_PLIES {
        if tasks.len() >= TASKS {
            break;
        }
        for (key, ending, standing) in std::mem::take(&mut tasks) {
            total.nodes += 1;
            if let Some(value) = if ending.is_some() { ending } else { rules.expand(key, &mut edges)? } {
                total.leaves[standing.leaf(value)] += 1;
            }
            for edge in edges.drain(..) {
                memory::push(&mut tasks, (edge.to, edge.ending(), standing.after(&edge.scored(is_scoring))?))?;
            }
        }
    }
    let mut team = Team::<K, Walk<K, u64>>::hire(rules)?;
    let walks = team.share(rules, tasks.len(), &|rules, walk, task| walk.run(rules, tasks[task], u64::MAX))?;
    let fits = walks.iter().all(|walked| matches!(walked, Walked::Whole(below) if add_census(&mut total, below)));
    Ok(fits.then_some(total))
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

impl<K: Key, N: Count> Default for Walk<K, N> {
    fn default() -> Self {
        Walk {
            total: Census::default(),
            path: Path::new(),
            known: Table::default(),
            deepest_known: 0,
            worth_remembering: Self::WITHOUT_HITS,
        }
    }
}

impl<K: Key, N: Count> Walk<K, N> {
    const WITHOUT_HITS: u64 = 4_096;
    const WITH_HITS: u64 = 2;

    /// It keeps its table for the next run. `alone_for` counts positions.
    fn run(&mut self, rules: &mut dyn Rules<K>, start: Start<K>, alone_for: u64) -> Step<Walked<N>, K> {
        self.total = Census::default();
        self.path = Path::new();
        let is_scoring = rules.nature().is_scoring;
        let share_at = watch::positions().saturating_add(alone_for);
        let (root, ending, standing) = start;
        let mut fits = self.visit(rules, root, ending, standing)?;
        while fits {
            if let Some((edge, node)) = self.path.advance() {
                let standing = node.standing.after(&edge.scored(is_scoring))?;
                fits = self.visit(rules, edge.to, edge.ending(), standing)?;
            } else if !self.leave()? {
                return Ok(Walked::Whole(std::mem::take(&mut self.total)));
            } else if watch::positions() > share_at && self.worth_remembering == Self::WITHOUT_HITS {
                return Ok(Walked::WorthSharing);
            }
        }
        Ok(Walked::TooMany)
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
                return Ok(add_census(&mut self.total, known));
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
