//! Plain alpha-beta with a transposition table that forgets nothing: for small games, long plays and large scores.
//!
//! Every bound rests on a finite tree, so it is right also where endless play would be a draw.

use std::cmp::Reverse;

use hissho_base::{Diagnostic, limits};
use hissho_rules::{Edge, Hints, Key, Known, Nature, Rules, Step};

use super::FAR;
use super::claims::Sample;
use super::path::Path;
use super::table::Table;
use crate::{Attempt, Goal, Knowledge, Method, Size};

/// After so many searches with narrow windows, a position is searched for its exact value. That bounds the whole
/// search by a multiple of the positions, where windows that keep shifting could make it exponential.
const NARROW_SEARCHES: u8 = 4;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scale {
    Outcome,
    Score,
    /// That of [`FAR`].
    Distance,
}

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    lower: i64,
    upper: i64,
    searches: u8,
}

impl Scale {
    fn limit(self) -> i64 {
        match self {
            Scale::Outcome => 1,
            Scale::Score => limits::SCORE + 1,
            Scale::Distance => FAR,
        }
    }

    fn ending(self, value: i64) -> i64 {
        if self == Scale::Distance { value * FAR } else { value }
    }

    fn worth<K>(self, edge: &Edge<K>, value: i64) -> Result<i64, Diagnostic> {
        let worth = edge.worth(value);
        match self {
            Scale::Distance => Ok(worth - worth.signum()),
            Scale::Score if worth.abs() > limits::SCORE && value.abs() <= limits::SCORE => {
                Err(limits::score_exceeded())
            }
            _ => Ok(worth.clamp(-self.limit(), self.limit())),
        }
    }

    fn window<K>(self, edge: &Edge<K>, alpha: i64, beta: i64) -> (i64, i64) {
        match self {
            Scale::Distance => edge.window(alpha + alpha.signum(), beta + beta.signum()),
            _ => edge.window(alpha, beta),
        }
    }
}

struct Window {
    alpha: i64,
    beta: i64,
    best: i64,
}

struct Search<'a, K> {
    rules: &'a mut dyn Rules<K>,
    table: &'a mut Table<K, Bounds>,
    scale: Scale,
    path: Path<K, Window>,
    nature: Nature,
    claims: Option<&'a mut Sample<K>>,
    moves: u64,
}

pub(crate) struct Limits<'a, K> {
    /// The value lies within it, ends included.
    pub window: Option<(i64, i64)>,
    /// The search gives up after making so many.
    pub moves: u64,
    /// Hears where a `known` rule was met. Without it, none is believed.
    pub claims: Option<&'a mut Sample<K>>,
}

/// Gives up after a few moves, and the game then counts as large.
pub fn solve_if_small<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    goal: Goal,
) -> Attempt<K> {
    let found = solve_within(knowledge, rules, root, goal, knowledge.tuning.plain_moves)?;
    if found.is_none() {
        knowledge.size = Size::Large;
    }
    Ok(found)
}

pub fn solve<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K, goal: Goal) -> Attempt<K> {
    solve_within(knowledge, rules, root, goal, u64::MAX)
}

fn solve_within<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    goal: Goal,
    moves: u64,
) -> Attempt<K> {
    let found = match goal {
        Goal::Value => {
            let scale = if rules.nature().is_scoring { Scale::Score } else { Scale::Outcome };
            let limits = Limits { window: None, moves, claims: Some(&mut knowledge.claims.met) };
            search(rules, &mut knowledge.values, scale, root, limits)?
        }
        Goal::Distance { sign, .. } => {
            let window = if sign > 0 { (0, FAR) } else { (-FAR, 0) };
            let limits = Limits { window: Some(window), moves, claims: None };
            search(rules, &mut knowledge.distances, Scale::Distance, root, limits)?
        }
    };
    Ok(found.map(|found| (found, Method::AlphaBeta)))
}

/// The value of `root`, which no terminal rule ends.
pub(crate) fn search<K: Key>(
    rules: &mut dyn Rules<K>,
    table: &mut Table<K, Bounds>,
    scale: Scale,
    root: K,
    Limits { window, moves, claims }: Limits<K>,
) -> Step<Option<i64>, K> {
    let nature = rules.nature();
    let mut search = Search { rules, table, scale, path: Path::new(), nature, claims, moves: 0 };
    let mut returned = search.enter(root, window.unwrap_or((-scale.limit(), scale.limit())))?;
    loop {
        // 1. Take the value of the child that was just searched.
        if let Some(value) = returned {
            let Some((edge, node)) = search.path.current() else { return Ok(Some(value)) };
            node.best = node.best.max(scale.worth(&edge, value)?);
        } else if search.moves > moves {
            return Ok(None);
        }
        // 2. Search the next child, unless the node is cut off or done.
        returned = match search.path.advance() {
            Some((edge, node)) if node.best < node.beta => {
                let window = scale.window(&edge, node.alpha.max(node.best), node.beta);
                if edge.ending().is_some() { None } else { search.enter(edge.to, window)? }
            }
            _ => Some(search.leave()?),
        };
    }
}

impl<K: Key> Search<'_, K> {
    fn bounds(&self, key: K) -> Bounds {
        let limit = self.scale.limit();
        self.table.get(&key).copied().unwrap_or(Bounds { lower: -limit, upper: limit, searches: 0 })
    }

    /// Gives a value if it needs no search: exact within the window, and a bound outside it.
    fn enter(&mut self, key: K, (alpha, beta): (i64, i64)) -> Step<Option<i64>, K> {
        let known = self.believed_claim(key)?;
        if let Some(value) = known.and_then(Known::exact_value) {
            return Ok(Some(value));
        }
        let key = self.rules.canonical_key(key)?;
        let Bounds { mut lower, mut upper, searches } = self.bounds(key);
        if let Some(known) = known {
            lower = lower.max(known.lower);
            upper = upper.min(known.upper).max(lower);
        }
        if lower >= beta || lower == upper {
            return Ok(Some(lower));
        } else if upper <= alpha {
            return Ok(Some(upper));
        }
        let (alpha, beta) =
            if searches < NARROW_SEARCHES { (alpha.max(lower), beta.min(upper)) } else { (lower, upper) };
        let mut best = -self.scale.limit();
        let window = || Window { alpha, beta, best };
        if let Some(claims) = self.claims.as_mut().filter(|_| self.nature.narrows())
            && self.path.enter_narrowed(self.rules, key, window)?
        {
            claims.offer(key, !self.nature.proved.relevance_is_true);
        } else if let Some(stuck) = self.path.enter(self.rules, key, window)? {
            return Ok(Some(self.scale.ending(stuck)));
        }
        self.moves += self.path.untried().len() as u64;
        // Endings cost nothing to look at, and often settle the node.
        for edge in self.path.untried() {
            if let Some(value) = edge.ending() {
                best = best.max(self.scale.worth(edge, self.scale.ending(value))?);
            }
        }
        if (self.nature.has_estimate || self.nature.has_known) && best < beta {
            self.order_moves()?;
        }
        self.path.top().into_iter().for_each(|frame| frame.data.best = best);
        Ok(None)
    }

    fn believed_claim(&mut self, key: K) -> Step<Option<Known>, K> {
        let Some(claims) = self.claims.as_mut().filter(|_| self.nature.has_known) else { return Ok(None) };
        let Some(known) = self.rules.hints(key)?.known else { return Ok(None) };
        claims.offer(key, self.nature.assumes(known));
        Ok(self.nature.believes(known).then_some(known))
    }

    /// By what `known` rules claim, believed or not, and then by the estimate.
    fn order_moves(&mut self) -> Step<(), K> {
        let mut rated = smallvec::SmallVec::<[(Reverse<(i64, i64)>, Edge<K>); 16]>::new();
        for edge in self.path.untried() {
            let hints = if edge.ending().is_some() { Hints::default() } else { self.rules.hints(edge.to)? };
            let claimed = hints.known.and_then(Known::exact_value).map_or(0, |value| edge.worth(value));
            let estimated = edge.worth(hints.estimate.clamp(-limits::SCORE, limits::SCORE));
            rated.push((Reverse((claimed, estimated)), *edge));
        }
        rated.sort_by_key(|pair| pair.0);
        self.path.untried().iter_mut().zip(rated).for_each(|(edge, pair)| *edge = pair.1);
        Ok(())
    }

    fn leave(&mut self) -> Step<i64, K> {
        let frame = self.path.leave().expect("the search ends when the root is left");
        let Window { alpha, beta, best } = frame.data;
        let limit = self.scale.limit();
        let bounds = self.table.entry(frame.key)?.or_insert(Bounds { lower: -limit, upper: limit, searches: 0 });
        bounds.searches = bounds.searches.saturating_add(1);
        if best > alpha {
            bounds.lower = bounds.lower.max(best);
        }
        if best < beta {
            bounds.upper = bounds.upper.min(best);
        }
        Ok(best)
    }
}
