//! A game whose `unknown` endings all count for one of the players.

use foldhash::fast::FixedState;
use hissho_base::memory;
use indexmap::IndexSet;

use super::{Edge, Halt, Key, Nature, Rules, Step};

/// Each position, with whether those endings count for its player to move.
pub type SlantedKeys<K> = IndexSet<(K, bool), FixedState>;

pub struct Slanted<'a, K, R: ?Sized> {
    pub rules: &'a mut R,
    pub keys: &'a mut SlantedKeys<K>,
}

impl<K: Key, R: Rules<K> + ?Sized> Slanted<'_, K, R> {
    pub fn number(&mut self, key: K, is_favoured: bool) -> [u64; 1] {
        [self.keys.insert_full((key, is_favoured)).0 as u64]
    }

    pub fn plain(&self, [number]: [u64; 1]) -> K {
        self.keys[number as usize].0
    }

    fn slanted(&mut self, value: Option<i64>, (key, is_favoured): (K, bool)) -> Step<Option<i64>, K> {
        let is_cut_off = value == Some(0) && self.rules.is_cut_off(key)?;
        Ok(if is_cut_off { Some(if is_favoured { 1 } else { -1 }) } else { value })
    }

    fn numbered(&mut self, halt: Halt<K>) -> Box<Halt<[u64; 1]>> {
        halt.map(|key| self.number(key, false)).into()
    }

    fn expand_plain(&mut self, (key, is_favoured): (K, bool), edges: &mut Vec<Edge<[u64; 1]>>) -> Step<Option<i64>, K> {
        let mut plain = Vec::new();
        let stuck = self.rules.expand(key, &mut plain)?;
        if self.keys.len() + plain.len() > self.keys.capacity() {
            memory::ensure(self.keys.len(), 3 * size_of::<(K, bool)>())?;
        }
        for edge in plain {
            let child = (edge.to, is_favoured == edge.is_again());
            let ending = self.slanted(edge.ending(), child)?.unwrap_or(edge.ending);
            memory::push(
                edges,
                Edge { to: self.number(child.0, child.1), gain: edge.gain, ending, flags: edge.flags },
            )?;
        }
        self.slanted(stuck, (key, is_favoured))
    }
}

impl<K: Key, R: Rules<K> + ?Sized> Rules<[u64; 1]> for Slanted<'_, K, R> {
    fn nature(&self) -> Nature {
        Nature::default()
    }

    fn ending(&mut self, [number]: [u64; 1]) -> Step<Option<i64>, [u64; 1]> {
        let position = self.keys[number as usize];
        self.rules
            .ending(position.0)
            .and_then(|value| self.slanted(value, position))
            .map_err(|halt| self.numbered(*halt))
    }

    fn expand(&mut self, [number]: [u64; 1], edges: &mut Vec<Edge<[u64; 1]>>) -> Step<Option<i64>, [u64; 1]> {
        self.expand_plain(self.keys[number as usize], edges).map_err(|halt| self.numbered(*halt))
    }
}
