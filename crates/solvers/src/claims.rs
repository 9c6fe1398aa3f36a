//! Spot-checks a game's `known` rules, against a search that does not believe them.

use hissho_base::watch;
use hissho_rules::{CheckBudget, Edge, Halt, Key, Known, Rules, Step, Wanted};
use indexmap::IndexSet;

use super::alpha_beta::{Bounds, Limits, Scale};
use super::table::Table;
use super::{alpha_beta, retrograde, unless_cyclic};
use crate::{Attempt, Goal, Knowledge, Method};

/// Positions that the check round one root may take.
const POSITIONS_FOR_A_ROOT: u64 = 4_500;
const MOVES_FOR_ONE: u64 = 3_000;
const NEAR_POSITIONS: usize = 400;
const PLAYS: usize = 20;
const LONGEST_PLAY: usize = 300;
/// Of each play, since those near the end can be solved.
const LAST_POSITIONS: usize = 16;

/// Some of the positions at which a search met a claim: the first few, and then sixteen for each doubling.
pub struct Sample<K> {
    keys: Vec<K>,
    offers: u64,
    was_believed: bool,
}

impl<K> Default for Sample<K> {
    fn default() -> Self {
        Sample { keys: Vec::new(), offers: 0, was_believed: false }
    }
}

impl<K> Sample<K> {
    #[inline]
    pub fn offer(&mut self, key: K, is_believed: bool) {
        const KEPT_BITS: u32 = 5;
        self.was_believed |= is_believed;
        self.offers += 1;
        let significant_bits = u64::BITS - self.offers.leading_zeros() - self.offers.trailing_zeros();
        if significant_bits <= KEPT_BITS {
            self.keys.push(key);
        }
    }

    pub fn drain_into(&mut self, other: &mut Sample<K>) {
        other.keys.append(&mut self.keys);
        other.was_believed |= self.was_believed;
        self.offers = 0;
    }
}

/// Takes the value from a `known` rule, if one holds and may be believed.
pub fn solve_by_lemma<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K, _: Goal) -> Attempt<K> {
    let nature = rules.nature();
    let Some(known) = rules.hints(root)?.known.filter(|&known| nature.believes(known)) else { return Ok(None) };
    let Some(value) = known.exact_value() else { return Ok(None) };
    knowledge.claims.met.offer(root, nature.assumes(known));
    Ok(Some((value, Method::Known)))
}

/// Runs `solve`, and spot-checks the `known` rules before and after, unless they are proved.
pub fn checking<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    goal: Goal,
    solve: impl FnOnce(&mut Knowledge<K>, &mut dyn Rules<K>) -> Step<(i64, Method), K>,
) -> Step<(i64, Method), K> {
    if !rules.nature().has_unproved_lemmas() {
        knowledge.claims.met.keys.clear();
        return solve(knowledge, rules);
    }
    knowledge.claims.check_around(rules, root)?;
    let before = watch::all_positions();
    let (value, method) = solve(knowledge, rules)?;
    // If some claim was believed, the fault could lie with that one.
    if goal == Goal::Value
        && !knowledge.claims.were_believed()
        && let Some(known) = rules.hints(root)?.known
        && !known.admits(value)
    {
        return Err(Halt::FalseKnown { position: root, found: Some(value) }.into());
    }
    knowledge.claims.check_met(rules, watch::all_positions() - before)?;
    Ok((value, method))
}

pub(crate) struct Claims<K> {
    pub met: Sample<K>,
    /// Of the searches that believe no claim.
    values: Table<K, Bounds>,
    checked: Table<K, ()>,
    roots: Table<K, ()>,
    budget: CheckBudget,
}

impl<K: Key> Default for Claims<K> {
    fn default() -> Self {
        Claims {
            met: Sample::default(),
            values: Table::default(),
            checked: Table::default(),
            roots: Table::default(),
            budget: CheckBudget::new(POSITIONS_FOR_A_ROOT),
        }
    }
}

impl<K: Key> Claims<K> {
    /// Whether some search has taken a claim for a value.
    pub fn were_believed(&self) -> bool {
        self.met.was_believed
    }

    /// Before a search: the positions nearest the root, and the ends of some random plays.
    pub fn check_around(&mut self, rules: &mut dyn Rules<K>, root: K) -> Step<(), K> {
        let Some(granted) = self.budget.grant_for_root() else { return Ok(()) };
        if !self.roots.insert(root, ())? {
            return Ok(());
        }
        let began = watch::positions();
        let near = nearest_positions(rules, root)?;
        let mut spent = self.check_some(rules, near, granted / 2)?;
        let mut chance = fastrand::Rng::with_seed(0);
        for _ in 0..PLAYS {
            let play = random_play(rules, root, &mut chance)?;
            let last = play.into_iter().rev().take(LAST_POSITIONS);
            spent += self.check_some(rules, last, granted.saturating_sub(spent))?;
        }
        self.budget.spend_on_root(watch::positions() - began);
        Ok(())
    }

    /// After a search that took so many positions: some of those at which it met a claim.
    pub fn check_met(&mut self, rules: &mut dyn Rules<K>, searched: u64) -> Step<(), K> {
        self.budget.earn(searched);
        self.met.offers = 0;
        for key in std::mem::take(&mut self.met.keys).into_iter().rev() {
            if !self.budget.allows_check_in_search() {
                break;
            }
            let work = self.check_some(rules, [key], u64::MAX)?;
            self.budget.spend_in_search(work);
        }
        Ok(())
    }

    /// Until about `most` positions are spent. Gives how many were.
    fn check_some(&mut self, rules: &mut dyn Rules<K>, keys: impl IntoIterator<Item = K>, most: u64) -> Step<u64, K> {
        let mut spent = 0;
        for key in keys {
            if spent >= most {
                break;
            }
            if self.checked.get(&key).is_some() {
                continue;
            }
            let known = rules.hints(key)?.known;
            let mut relevant = Vec::new();
            if rules.nature().has_relevance {
                rules.list_relevant(key, Wanted::ALL, &mut relevant)?;
            }
            if known.is_some() || !relevant.is_empty() {
                let before = watch::positions();
                self.check(rules, key, known, &relevant)?;
                self.checked.insert(key, ())?;
                spent += watch::positions() - before + 1;
            }
        }
        Ok(spent)
    }

    fn check(&mut self, rules: &mut dyn Rules<K>, key: K, known: Option<Known>, relevant: &[Edge<K>]) -> Step<(), K> {
        let found = self.value_if_near(rules, key)?;
        if let Some(known) = known
            && !found.map_or_else(|| fits_its_options(rules, key, known), |value| Ok(known.admits(value)))?
        {
            return Err(Halt::FalseKnown { position: key, found }.into());
        }
        let Some(best) = found.filter(|_| !relevant.is_empty()) else { return Ok(()) };
        let mut best_kept = i64::MIN;
        for edge in relevant {
            let value = if edge.ending().is_some() { edge.ending() } else { self.value_if_near(rules, edge.to)? };
            best_kept = best_kept.max(value.map_or(best, |value| edge.worth(value)));
            if best_kept >= best {
                return Ok(());
            }
        }
        Err(Halt::FalseRelevance { position: key, best, best_kept }.into())
    }

    /// By a short search that believes no claim.
    fn value_if_near(&mut self, rules: &mut dyn Rules<K>, key: K) -> Step<Option<i64>, K> {
        let scale = if rules.nature().is_scoring { Scale::Score } else { Scale::Outcome };
        let limits = Limits { window: None, moves: MOVES_FOR_ONE, claims: None };
        Ok(match alpha_beta::search(rules, &mut self.values, scale, key, limits) {
            Err(halt) if matches!(*halt, Halt::Cycle(_)) && scale == Scale::Outcome => {
                retrograde::analyse_within(rules, &mut Table::default(), key, NEAR_POSITIONS)?.map(i64::signum)
            }
            found => unless_cyclic(found)?.flatten(),
        })
    }
}

fn nearest_positions<K: Key>(rules: &mut dyn Rules<K>, root: K) -> Step<IndexSet<K>, K> {
    let mut near = IndexSet::from([root]);
    let mut edges = Vec::new();
    let mut next = 0;
    while let Some(&key) = near.get_index(next).filter(|_| near.len() < NEAR_POSITIONS) {
        rules.expand(key, &mut edges)?;
        near.extend(edges.drain(..).filter(|edge| edge.ending().is_none()).map(|edge| edge.to));
        next += 1;
    }
    near.truncate(NEAR_POSITIONS);
    Ok(near)
}

fn random_play<K: Key>(rules: &mut dyn Rules<K>, root: K, chance: &mut fastrand::Rng) -> Step<Vec<K>, K> {
    let mut play = vec![root];
    let mut edges = Vec::new();
    while let Some(&key) = play.last().filter(|_| play.len() < LONGEST_PLAY) {
        edges.clear();
        rules.expand(key, &mut edges)?;
        let Some(edge) = chance.choice(&edges).filter(|edge| edge.ending().is_none()) else { break };
        play.push(edge.to);
    }
    Ok(play)
}

/// Whether the claim agrees with those about the positions one move on.
fn fits_its_options<K: Key>(rules: &mut dyn Rules<K>, key: K, claim: Known) -> Step<bool, K> {
    let mut edges = Vec::new();
    let mut least = i64::MIN;
    let mut most = i64::MIN;
    rules.expand(key, &mut edges)?;
    for edge in &edges {
        let values = match edge.ending() {
            None => rules.hints(edge.to)?.known.map(|known| [known.lower, known.upper]),
            Some(value) => Some([value; 2]),
        };
        let worths = values.map_or([i64::MIN, i64::MAX], |values| values.map(|value| edge.worth(value)));
        least = least.max(worths[0].min(worths[1]));
        most = most.max(worths[0].max(worths[1]));
    }
    Ok(least <= claim.upper && claim.lower <= most)
}
