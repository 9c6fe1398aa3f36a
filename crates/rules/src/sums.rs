//! A sum as one game, for the questions that its parts' values cannot answer.

use std::cmp::Ordering;
use std::sync::Arc;

use foldhash::fast::FixedState;
use hissho_base::{Result, limits, memory, watch};
use indexmap::IndexSet;

use super::{AGAIN, Edge, GOES_ON, Nature, Rules, Step};

pub type PartId = u32;
type K = [u64; 1];

/// What a move makes of a part.
pub struct PartOption {
    /// The new parts in which a player has a move.
    pub alive: Vec<PartId>,
    /// The one new part, with a move or not, unless the move splits.
    pub whole: Option<PartId>,
    pub gain: i64,
    pub is_again: bool,
}

/// Numbered parts, of any games. Whoever has no move in one loses there, unless it keeps a score.
pub trait Parts {
    fn options(&mut self, part: PartId) -> Result<Arc<[PartOption]>>;
    /// Whether either player has a move.
    fn is_alive(&mut self, part: PartId) -> Result<bool>;
    /// For the player to move, who has no move in it.
    fn final_score(&mut self, part: PartId) -> Result<i64>;
    fn representative(&mut self, part: PartId) -> Result<PartId>;
    /// With the other side to move.
    fn passed(&mut self, part: PartId) -> PartId;
    /// The order in which a sum lists its moves.
    fn order(&self, left: PartId, right: PartId) -> Ordering;
}

/// Numbers the sums that have been met.
#[derive(Default)]
pub struct SumKeys(IndexSet<Box<[PartId]>, FixedState>);

impl SumKeys {
    pub fn key(&mut self, parts: &mut [PartId]) -> K {
        parts.sort_unstable();
        [self.0.get_index_of(&*parts).unwrap_or_else(|| self.0.insert_full((&*parts).into()).0) as u64]
    }

    pub fn parts(&self, key: K) -> &[PartId] {
        &self.0[key[0] as usize]
    }
}

pub struct WholeSum<'a, P> {
    pub parts: P,
    pub keys: &'a mut SumKeys,
    pub is_scoring: bool,
}

impl<P: Parts> WholeSum<'_, P> {
    /// A move takes the final scores of the parts that are over, and drops them, but for the last part.
    fn expand_scoring(&mut self, parts: &[PartId], edges: &mut Vec<Edge<K>>) -> Result<Option<i64>> {
        let first = edges.len();
        let mut alive = Vec::new();
        let mut settled = 0;
        for &part in parts {
            match self.parts.is_alive(part)? {
                true => alive.push(part),
                false => settled = limits::total_score(settled, self.parts.final_score(part)?)?,
            }
        }
        let passed: Vec<_> = alive.iter().map(|&part| self.parts.passed(part)).collect();
        for (at, &part) in alive.iter().enumerate() {
            for option in self.parts.options(part)?.iter() {
                watch::check()?;
                let others = if option.is_again { &alive } else { &passed };
                let mut child = [&others[..at], &others[at + 1..]].concat();
                let mut gain = limits::total_score(option.gain, settled)?;
                match option.whole.filter(|_| option.alive.is_empty() && !child.is_empty()) {
                    Some(over) => {
                        let score = self.parts.final_score(over)?;
                        gain = limits::total_score(gain, if option.is_again { score } else { -score })?;
                    }
                    None => child.extend(option.whole),
                }
                let flags = if option.is_again { AGAIN } else { 0 };
                memory::push(edges, Edge { to: self.keys.key(&mut child), gain, ending: GOES_ON, flags })?;
            }
        }
        let total =
            || alive.iter().try_fold(settled, |total, &part| limits::total_score(total, self.parts.final_score(part)?));
        (edges.len() == first).then(total).transpose()
    }
}

impl<P: Parts> Rules<K> for WholeSum<'_, P> {
    fn nature(&self) -> Nature {
        Nature { is_scoring: self.is_scoring, ..Nature::default() }
    }

    fn ending(&mut self, key: K) -> Step<Option<i64>, K> {
        Ok(self.keys.parts(key).is_empty().then_some(-1))
    }

    fn expand(&mut self, key: K, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        watch::count_position()?;
        let first = edges.len();
        let mut parts = self.keys.parts(key).to_vec();
        let mut child = Vec::new();
        parts.sort_by(|&left, &right| self.parts.order(left, right));
        if self.is_scoring {
            return Ok(self.expand_scoring(&parts, edges)?);
        }
        let passed: Vec<_> = parts.iter().map(|&part| self.parts.passed(part)).collect();
        for (at, &part) in parts.iter().enumerate() {
            for option in self.parts.options(part)?.iter() {
                watch::check()?;
                child.clear();
                match option.whole {
                    Some(whole) if parts.len() == 1 => child.push(whole),
                    _ => child.extend(passed[..at].iter().chain(&passed[at + 1..]).chain(&option.alive)),
                }
                let ending = if parts.len() == 1 && option.alive.is_empty() { -1 } else { GOES_ON };
                memory::push(edges, Edge { to: self.keys.key(&mut child), gain: 0, ending, flags: 0 })?;
            }
        }
        Ok((edges.len() == first).then_some(-1))
    }

    fn canonical_key(&mut self, key: K) -> Step<K, K> {
        let parts = self.keys.parts(key).iter().map(|&part| self.parts.representative(part));
        let mut parts = parts.collect::<Result<Vec<_>>>()?;
        Ok(self.keys.key(&mut parts))
    }
}
