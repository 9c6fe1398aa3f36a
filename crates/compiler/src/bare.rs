//! Machine code on its own, for a thread that has no interpreter to fall back on.

use std::sync::Arc;

use hissho_base::watch;
use hissho_rules::{Census, Edge, Halt, Hints, Key, KeyMap, Nature, Orbits, Rules, Standing, Step, Wanted};

use super::ir::DONE;
use super::runtime::{Code, Register, Runtime};
use super::{address, count_below, count_sequences, hints_in, write_edges};

/// None of its routines calls a helper. Wherever one gives up, it halts with [`Halt::Outgrown`].
#[repr(align(128))]
pub struct Bare<K> {
    pub(super) orbits: Orbits<K>,
    pub(super) key_map: Option<KeyMap<K>>,
    pub(super) nature: Nature,
    pub(super) runtime: Runtime,
    pub(super) has_turns: bool,
    pub(super) list: Arc<Code>,
    pub(super) list_relevant: Option<Arc<Code>>,
    pub(super) hints: Option<Arc<Code>>,
    pub(super) test: Option<Arc<Code>>,
    /// These two are there only if a count has already needed them.
    pub(super) census: Option<Arc<Code>>,
    pub(super) perft: [Option<Arc<Code>>; 2],
    pub(super) images: Vec<Option<Arc<Code>>>,
}

#[cold]
fn given_up<K>() -> Box<Halt<K>> {
    Halt::Outgrown.into()
}

impl<K: Key> Rules<K> for Bare<K> {
    fn nature(&self) -> Nature {
        self.nature
    }

    fn ending(&mut self, _: K) -> Step<Option<i64>, K> {
        Err(given_up())
    }

    fn expand(&mut self, key: K, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        watch::count_position()?;
        self.list(key, Wanted::ALL, edges)
    }

    fn charge(&mut self, positions: u64, _nodes: u64) -> Step<(), K> {
        watch::add_positions(positions);
        Ok(watch::check()?)
    }

    #[inline(always)]
    fn list(&mut self, key: K, wanted: Wanted, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        self.runtime.want(wanted);
        // SAFETY: this routine was written for these arguments, and for the layout that gave the key its size.
        let stuck = write_edges(&mut self.runtime, key, edges, |runtime, arguments| unsafe {
            runtime.run(&self.list, arguments)
        });
        Ok(stuck.ok_or_else(given_up)?.filter(|_| wanted.is_whole()))
    }

    fn list_relevant(&mut self, key: K, wanted: Wanted, edges: &mut Vec<Edge<K>>) -> Step<(), K> {
        let code = self.list_relevant.as_ref().ok_or_else(given_up)?;
        self.runtime.want(wanted);
        // SAFETY: as in `list`.
        let written =
            write_edges(&mut self.runtime, key, edges, |runtime, arguments| unsafe { runtime.run(code, arguments) });
        written.map(drop).ok_or_else(given_up)
    }

    #[inline(always)]
    fn hints(&mut self, key: K) -> Step<Hints, K> {
        // SAFETY: the key has the layout's size.
        let status = unsafe { self.runtime.run(self.hints.as_ref().ok_or_else(given_up)?, [address(&key), 0, 0]) };
        if status == DONE { Ok(hints_in(&self.runtime)) } else { Err(self.after_failure()) }
    }

    #[inline(always)]
    fn test_below(&mut self, key: K, threshold: i64, most: u64) -> (Option<i64>, u64) {
        let Some(code) = &self.test else { return (None, 0) };
        self.runtime.reset();
        self.runtime[Register::Result] = most;
        // SAFETY: the key has the layout's size.
        let status = unsafe { self.runtime.run(code, [address(&key), threshold as u64, 0]) };
        let positions = most.wrapping_sub(self.runtime[Register::Result]);
        if status != DONE {
            self.runtime.grow_arena();
        }
        ((status == DONE).then(|| self.runtime[Register::SecondResult] as i64), positions)
    }

    fn count_below(&mut self, key: K, standing: Standing, most: u64) -> Step<Option<Census<u64>>, K> {
        watch::check()?;
        let Some(code) = &self.census else { return Ok(None) };
        // SAFETY: the key has the layout's size.
        let run = |runtime: &mut Runtime, arguments| unsafe { runtime.run(code, arguments) };
        Ok(count_below(&mut self.runtime, key, standing, most, run))
    }

    fn count_sequences(&mut self, key: K, depth: usize, most: u64) -> Step<Option<u64>, K> {
        watch::check()?;
        let Some(code) = self.perft[usize::from(depth > 1)].as_ref().or(self.perft[1].as_ref()) else {
            return Ok(None);
        };
        // SAFETY: the key has the layout's size.
        let run = |runtime: &mut Runtime, arguments| unsafe { runtime.run(code, arguments) };
        Ok(count_sequences(&mut self.runtime, key, depth, most, run))
    }

    fn image(&mut self, key: K, symmetry: usize) -> Step<K, K> {
        let code = self.images[symmetry].as_ref().ok_or_else(given_up)?;
        let mut image = K::ZERO;
        // SAFETY: both keys have the layout's size.
        let status = unsafe { self.runtime.run(code, [address(&key), address(&raw mut image), 0]) };
        if status == DONE { Ok(image) } else { Err(self.after_failure()) }
    }

    fn adopt(&mut self, key_map: KeyMap<K>) {
        self.key_map = Some(key_map);
    }

    fn canonical_key(&mut self, key: K) -> Step<K, K> {
        if let Some(images) = &self.key_map {
            return images.least(key).ok_or_else(given_up);
        } else if self.nature.trusted_symmetries == 0 {
            return Ok(key);
        }
        let mut orbits = std::mem::take(&mut self.orbits);
        let least = orbits.least_image(self, key, self.nature.trusted_symmetries);
        self.orbits = orbits;
        Ok(least?.unwrap_or(key))
    }

    fn pass(&self, mut key: K) -> Option<K> {
        key.as_mut()[0] ^= 1;
        self.has_turns.then_some(key)
    }
}

impl<K> Bare<K> {
    /// The next call has more room, if that is what this one lacked.
    #[cold]
    fn after_failure(&mut self) -> Box<Halt<K>> {
        self.runtime.grow_arena();
        given_up()
    }
}

impl Runtime {
    #[inline(always)]
    pub(super) fn want(&mut self, wanted: Wanted) {
        self[Register::OnlyMove] = i64::from(wanted.id) as u64;
        self[Register::IdMask] = i64::from(wanted.mask) as u64;
        self[Register::Decisive] = wanted.decisive as u64;
    }
}
