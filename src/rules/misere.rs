//! Misère play: the same moves, with the winner of every ending exchanged.

use super::{Edge, Key, Nature, Rules, Step};

/// Unless it is on, it changes nothing.
pub struct Misere<R> {
    pub rules: R,
    pub is_on: bool,
}

impl<K: Key, R: Rules<K>> Rules<K> for Misere<R> {
    fn nature(&self) -> Nature {
        let nature = self.rules.nature();
        // An estimate is written for normal play.
        Nature { has_estimate: nature.has_estimate && !self.is_on, ..nature }
    }

    fn ending(&mut self, key: K) -> Step<Option<i64>, K> {
        Ok(self.rules.ending(key)?.map(|value| if self.is_on { -value } else { value }))
    }

    fn expand(&mut self, key: K, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        let first = edges.len();
        let stuck = self.rules.expand(key, edges)?;
        if !self.is_on {
            return Ok(stuck);
        }
        for edge in &mut edges[first..] {
            edge.ending = edge.ending().map_or(edge.ending, |value| -value);
        }
        Ok(stuck.map(|value| -value))
    }

    fn estimate(&mut self, key: K) -> Step<i64, K> {
        self.rules.estimate(key)
    }

    fn representative(&mut self, key: K) -> Step<K, K> {
        self.rules.representative(key)
    }
}
