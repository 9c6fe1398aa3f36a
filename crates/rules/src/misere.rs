//! Misère play: the same moves, with the winner of every ending exchanged.

use super::{Census, Edge, Fork, Hints, Key, Nature, Positional, Rules, SlotSum, Standing, Step, Wanted};

/// Unless it is on, it changes nothing.
pub struct Misere<R> {
    pub rules: R,
    pub is_on: bool,
}

impl<R> Misere<R> {
    #[inline]
    fn exchanged<K>(&self, value: Option<i64>, edges: &mut [Edge<K>]) -> Option<i64> {
        if !self.is_on {
            return value;
        }
        for edge in edges {
            edge.ending = edge.ending().map_or(edge.ending, |value| -value);
        }
        value.map(|value| -value)
    }
}

impl<K: Key, R: Rules<K>> Rules<K> for Misere<R> {
    fn nature(&self) -> Nature {
        let nature = self.rules.nature();
        // Hints are written for normal play.
        if self.is_on {
            Nature {
                has_estimate: false,
                has_guide: false,
                has_known: false,
                has_relevance: false,
                only_movers_win: false,
                ..nature
            }
        } else {
            nature
        }
    }

    fn ending(&mut self, key: K) -> Step<Option<i64>, K> {
        Ok(self.rules.ending(key)?.map(|value| if self.is_on { -value } else { value }))
    }

    fn expand(&mut self, key: K, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        let first = edges.len();
        let stuck = self.rules.expand(key, edges)?;
        Ok(self.exchanged(stuck, &mut edges[first..]))
    }

    fn list(&mut self, key: K, wanted: Wanted, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        let first = edges.len();
        let decisive = if self.is_on { -wanted.decisive } else { wanted.decisive };
        let stuck = self.rules.list(key, Wanted { decisive, ..wanted }, edges)?;
        Ok(self.exchanged(stuck, &mut edges[first..]))
    }

    fn list_relevant(&mut self, key: K, wanted: Wanted, edges: &mut Vec<Edge<K>>) -> Step<(), K> {
        if self.is_on { Ok(()) } else { self.rules.list_relevant(key, wanted, edges) }
    }

    fn is_cut_off(&mut self, key: K) -> Step<bool, K> {
        self.rules.is_cut_off(key)
    }

    #[inline]
    fn with_turn(&mut self, key: K, turn: usize) -> Step<K, K> {
        self.rules.with_turn(key, turn)
    }

    fn charge(&mut self, positions: u64, nodes: u64) -> Step<(), K> {
        self.rules.charge(positions, nodes)
    }

    fn hints(&mut self, key: K) -> Step<Hints, K> {
        if self.is_on { Ok(Hints::default()) } else { self.rules.hints(key) }
    }

    fn fork(&mut self) -> Step<Option<Fork<K>>, K> {
        Ok(self
            .rules
            .fork()?
            .map(|rules| if self.is_on { Box::new(Misere { rules: Forked(rules), is_on: true }) } else { rules }))
    }

    fn count_below(&mut self, key: K, standing: Standing, most: u64) -> Step<Option<Census<u64>>, K> {
        // Misère play has no scores, so exchanging the winners is the same as exchanging the sides.
        let side = if self.is_on { -standing.side } else { standing.side };
        self.rules.count_below(key, Standing { side, ..standing }, most)
    }

    fn count_sequences(&mut self, key: K, depth: usize, most: u64) -> Step<Option<u64>, K> {
        self.rules.count_sequences(key, depth, most)
    }

    fn estimate_by_slots(&self, key: K) -> Option<SlotSum<K>> {
        self.rules.estimate_by_slots(key).filter(|_| !self.is_on)
    }

    fn as_positional(&mut self, key: K) -> Step<Option<Positional>, K> {
        if self.is_on { Ok(None) } else { self.rules.as_positional(key) }
    }

    fn list_images(&self, key: K, images: &mut Vec<K>) -> Option<()> {
        self.rules.list_images(key, images)
    }

    fn canonical_key(&mut self, key: K) -> Step<K, K> {
        self.rules.canonical_key(key)
    }
}

/// What misère play needs of a fork, which is no hints and no passes.
struct Forked<K>(Fork<K>);

impl<K: Key> Rules<K> for Forked<K> {
    fn nature(&self) -> Nature {
        self.0.nature()
    }

    fn ending(&mut self, key: K) -> Step<Option<i64>, K> {
        self.0.ending(key)
    }

    fn expand(&mut self, key: K, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        self.0.expand(key, edges)
    }

    fn list(&mut self, key: K, wanted: Wanted, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        self.0.list(key, wanted, edges)
    }

    fn charge(&mut self, positions: u64, nodes: u64) -> Step<(), K> {
        self.0.charge(positions, nodes)
    }

    fn count_below(&mut self, key: K, standing: Standing, most: u64) -> Step<Option<Census<u64>>, K> {
        self.0.count_below(key, standing, most)
    }

    fn count_sequences(&mut self, key: K, depth: usize, most: u64) -> Step<Option<u64>, K> {
        self.0.count_sequences(key, depth, most)
    }

    fn canonical_key(&mut self, key: K) -> Step<K, K> {
        self.0.canonical_key(key)
    }
}
