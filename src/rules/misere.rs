//! Misère play: the same moves, with the winner of every ending exchanged.

use super::{Census, Edge, Key, Nature, Rules, Standing, Step};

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

    fn count_below(&mut self, key: K, standing: Standing, most: u64) -> Step<Option<Census<u64>>, K> {
        // Misère play has no scores, so exchanging the winners is the same as exchanging the sides.
        let side = if self.is_on { -standing.side } else { standing.side };
        self.rules.count_below(key, Standing { side, ..standing }, most)
    }

    fn representative(&mut self, key: K) -> Step<K, K> {
        self.rules.representative(key)
    }
}
