//! A game as a database sees it: the moves between stored keys, on either back end.

use std::any::Any;

use hissho_base::{Result, watch};
use hissho_compiler::{Compiled, KeyCheck};
use hissho_database::cluster::Team;
use hissho_database::{Job, Key, Moves, Outgrown, Worker, close};
use hissho_language::value::{Position, State};
use hissho_rules::{AGAIN, Edge, GOES_ON, Halt, Orbits, Rules, Step, Symmetric};
use hissho_stored::put_state;

use crate::cache::stored_keys::{StoredKeys, senseless_key};
use crate::cache::{Keys, Misfit, VariantRules};
use crate::{Backend, Engine, halts};

/// The size of each layer.
pub type Built = Result<Vec<u64>, Outgrown>;

/// One worker's share of the job, on an engine of its own.
pub fn build_shard(engine: &Engine, root: &Position, job: &Job, is_symmetric: bool, team: &mut Team) -> Result<Built> {
    let plain = Plain { engine, keys: &StoredKeys::new(root, job.plan)?, is_symmetric };
    match plain.keys.words() {
        1 => plain.build::<[u64; 1], 1>(job, team),
        2 => plain.build::<u128, 2>(job, team),
        4 => plain.build::<Vec<u8>, 4>(job, team),
        8 => plain.build::<Vec<u8>, 8>(job, team),
        _ => plain.build::<Vec<u8>, 16>(job, team),
    }
}

pub fn outgrown<T>(state: &State) -> Result<Result<T, Outgrown>> {
    let mut bytes = Vec::new();
    put_state(&mut bytes, state).map(|()| Err(Outgrown(bytes)))
}

/// By the interpreter.
#[derive(Clone, Copy)]
struct Plain<'a> {
    engine: &'a Engine,
    keys: &'a StoredKeys,
    /// Whether each child is replaced by its representative.
    is_symmetric: bool,
}

impl Plain<'_> {
    fn build<K: Key, const WORDS: usize>(mut self, job: &Job, team: &mut Team) -> Result<Built> {
        let root = &self.keys.root;
        let layout =
            StoredKeys::new(root, job.plan)?.layout.filter(|_| self.engine.options.backend != Backend::Interpreter);
        let Some(layout) = layout else { return Worker::<K>::run(job, team, &mut self) };
        let key_check = job.has_foreign_keys.then(|| KeyCheck::new(&layout));
        let mut keys = Keys::Packed(Compiled::new(&root.parts[0], layout).into());
        let mut orbits = Orbits::default();
        let rules = VariantRules::new(self.engine, &root.parts[0], &mut keys, u64::MAX);
        let rules = Symmetric::new(rules, &mut orbits, None);
        Worker::<K>::run(job, team, &mut Native::<WORDS> { rules, plain: self, key_check, is_refused: false })
    }
}

impl<K: Key> Moves<K> for Plain<'_> {
    fn expand(&mut self, keys: &[K], _: usize, edges: &mut Vec<Edge<K>>) -> Result<Result<usize, Outgrown>> {
        watch::add_positions(1);
        let engine = self.engine;
        let position = self.keys.position(self.engine, keys[0].to_bytes())?;
        let moves = engine.moves(&position)?;
        let stuck = if moves.is_empty() { engine.ending(&position)? } else { None };
        for played in moves {
            let to = if self.is_symmetric { self.keys.representative(engine, &played.to)?.into() } else { played.to };
            let Some(key) = self.keys.key(&to)?.and_then(|key| K::from_bytes(&key)) else {
                return outgrown(&to.parts[0].state);
            };
            let ending = engine.terminal_value(&to)?.unwrap_or(GOES_ON);
            let flags = if played.again { AGAIN } else { 0 };
            edges.push(Edge { to: key, gain: played.gain, ending, flags });
        }
        close(edges, stuck, K::default());
        Ok(Ok(1))
    }
}

/// By machine code, whose keys are the stored ones.
struct Native<'a, const WORDS: usize> {
    rules: Symmetric<'a, [u64; WORDS], VariantRules<'a>>,

    plain: Plain<'a>,
    key_check: Option<KeyCheck>,
    /// Whether the rules have turned out not to compile.
    is_refused: bool,
}

impl<const WORDS: usize> Native<'_, WORDS> {
    fn attempt<K: Key>(
        &mut self,
        keys: &[K],
        most: usize,
        edges: &mut Vec<Edge<[u64; WORDS]>>,
    ) -> Step<usize, [u64; WORDS]> {
        let mut taken = 0;
        while taken < keys.len() && edges.len() < most {
            let mut words = [0; WORDS];
            keys[taken].to_words(&mut words);
            if self.key_check.as_ref().is_some_and(|check| !check.admits(&words)) {
                return Err(senseless_key().into());
            }
            let stuck = self.rules.rules.expand(words, edges)?;
            close(edges, stuck, words);
            taken += 1;
        }
        if self.plain.is_symmetric {
            edges.iter_mut().try_for_each(|edge| self.rules.canonical_key(edge.to).map(|it| edge.to = it))?;
        }
        if self.plain.keys.root.is_misere {
            edges.iter_mut().for_each(|edge| edge.ending = edge.ending().map_or(GOES_ON, |value| -value));
        }
        Ok(taken)
    }

    #[cold]
    fn halted<K: Key>(
        &mut self,
        halt: Halt<[u64; WORDS]>,
        keys: &[K],
        edges: &mut Vec<Edge<K>>,
    ) -> Result<Result<usize, Outgrown>> {
        edges.clear();
        let engine = self.plain.engine;
        let is_misere = self.plain.keys.root.is_misere;
        match self.rules.rules.misfit.take() {
            Some(Misfit::State(state)) => outgrown(&state),
            Some(Misfit::Refused(cause)) if engine.options.backend == Backend::Native => Err(cause),
            Some(Misfit::Refused(_)) => {
                self.is_refused = true;
                self.plain.expand(keys, 1, edges)
            }
            None => Err(halts::worded(engine, halt.map(|key| Position::single(self.rules.rules.part(key), is_misere)))),
        }
    }
}

impl<K: Key, const WORDS: usize> Moves<K> for Native<'_, WORDS> {
    fn expand(&mut self, keys: &[K], most: usize, edges: &mut Vec<Edge<K>>) -> Result<Result<usize, Outgrown>> {
        if self.is_refused {
            return self.plain.expand(keys, most, edges);
        }
        // A key of one word needs no converting.
        let mut wide = Vec::new();
        let taken = self.attempt(keys, most, (edges as &mut dyn Any).downcast_mut().unwrap_or(&mut wide));
        edges.extend(wide.iter().map(|&Edge { to, gain, ending, flags }| Edge {
            to: K::from_words(&to),
            gain,
            ending,
            flags,
        }));
        taken.map_or_else(|halt| self.halted(*halt, keys, edges), |taken| Ok(Ok(taken)))
    }
}
