//! One variant as [`Rules`], on either back end. Where compiled code gives up, the interpreter repeats the position.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hissho_base::activity::{self, Activity, Runner};
use hissho_base::{Diagnostic, Result, Severity, limits, memory, watch};
use hissho_compiler::{Compiled, Layout};
use hissho_language::check::tree::{Ending, ExprKind};
use hissho_language::interp::{Host, Machine, Played, Successor};
use hissho_language::value::{Exact, Part, State};
use hissho_prover::theorems::IntegerFacts;
use hissho_rules::{
    AGAIN, Census, Edge, Fork, GOES_ON, Halt, Hints, Key, Known, LAST_PART, MoveId, NO_PART, Nature, PART, Positional,
    Proved, Rules, SlotSum, Standing, Step, Trust, Wanted,
};
use indexmap::IndexSet;

use super::proving::Proofs;
use crate::budget::NodeBudget;
use crate::{Engine, hints};

const MOVES_PER_POSITION: u64 = 64;

pub enum Keys {
    Packed(Box<Compiled>),
    /// The interpreter numbers the states that it meets.
    Numbered(IndexSet<Exact<State>, FixedState>),
}

/// Why the keys must be replaced.
pub enum Misfit {
    State(State),
    Refused(Diagnostic),
}

pub struct VariantRules<'a> {
    host: &'a Engine,
    /// Any position of the variant.
    part: &'a Part,
    keys: &'a mut Keys,
    nature: Nature,
    /// The count of positions at which to stop.
    spent_at: u64,
    /// A budget bounds the moves too, since a search holds those of its whole path.
    moves_left: u64,
    node_budget: &'a NodeBudget,
    pub misfit: Option<Misfit>,
    /// With whether the symmetries that flip the turn count.
    symmetries: Option<(Proofs<'a>, bool)>,
    proofs: Option<Proofs<'a>>,
}

/// Whether its text alone shows that the player to move does not win by it.
fn is_never_won(ending: &Ending) -> bool {
    match ending {
        Ending::Fixed(value) => *value <= 0,
        Ending::For(player, value) => {
            matches!((&player.body.kind, value), (ExprKind::Previous, 1) | (ExprKind::Turn, -1))
        }
        Ending::Unknown => true,
        Ending::Score(_) => false,
        Ending::If(_, branches) => branches.iter().all(is_never_won),
    }
}

impl<'a> VariantRules<'a> {
    pub fn new(host: &'a Engine, part: &'a Part, keys: &'a mut Keys, budget: u64) -> VariantRules<'a> {
        let game = host.world().game(&part.variant);
        let trust = host.hints.trust();
        let has_pools = matches!(keys, Keys::Packed(compiled) if compiled.layout().has_pools());
        let nature = Nature {
            is_puzzle: game.features.is_puzzle,
            is_scoring: game.features.scores.is_some(),
            has_costs: game.features.costs.is_some(),
            has_estimate: game.estimate.is_some(),
            estimate_is_assumed: hints::assumes_estimate(game) && trust != Trust::Nothing,
            has_guide: game.estimate.is_some()
                || matches!(keys, Keys::Packed(_)) && hissho_compiler::has_guide(&host.world().program, game),
            has_known: hints::uses_known(game) && game.exact_lemmas.len() + game.limits.len() > 0,
            has_relevance: hints::uses_known(game) && !game.relevance.is_empty(),
            relevance_is_assumed: game.relevance.iter().all(|hint| hint.is_assumed),
            trust,
            symmetries: game.symmetries.len(),
            trusted_symmetries: game.symmetries.iter().filter(|hint| trust.believes(hint.is_assumed)).count(),
            only_movers_win: game.features.again.is_none()
                && game.terminals.iter().map(|it| &it.ending).chain([&game.stuck]).all(is_never_won),
            stuck_is_a_draw: matches!(game.stuck, Ending::Fixed(0) | Ending::Unknown),
            has_terminals: !game.terminals.is_empty(),
            // Work that is counted against a budget must take the same course each time.
            threads: if budget == u64::MAX && host.budget.is_endless() && !has_pools {
                host.options.threads
            } else {
                1
            },
            proved: Proved::default(),
        };
        VariantRules {
            host,
            part,
            keys,
            nature,
            spent_at: watch::positions().saturating_add(budget),
            moves_left: budget.saturating_mul(MOVES_PER_POSITION),
            node_budget: &host.budget,
            misfit: None,
            symmetries: None,
            proofs: None,
        }
    }

    pub fn pausing_after(self, positions: u64) -> Self {
        VariantRules { spent_at: self.spent_at.min(watch::positions().saturating_add(positions)), ..self }
    }

    pub fn layout(&self) -> Option<&Layout> {
        if let Keys::Packed(compiled) = &*self.keys { Some(compiled.layout()) } else { None }
    }

    /// Packed keys need tables for the symmetries, which are too slow without.
    pub fn rely_on(&mut self, proofs: Proofs<'a>, may_flip_turn: bool, has_tables: bool) {
        let Proofs { facts, group, .. } = proofs;
        let uses_group = !group.is_trivial() && (has_tables || self.layout().is_none());
        if uses_group && facts.covers_declared_symmetries {
            self.nature.symmetries = 0;
            self.nature.trusted_symmetries = 0;
        }
        // An assumed symmetry could lead out of the positions that the proofs are about.
        if self.nature.trusted_symmetries == 0 {
            let images = group.maps(may_flip_turn).count() - 1 + group.classes().len();
            self.symmetries = uses_group.then_some((proofs, may_flip_turn));
            self.proofs = Some(proofs);
            self.nature.estimate_is_assumed &= !facts.estimate_is_bound;
            self.nature.proved = Proved {
                symmetries: if uses_group { images } else { 0 },
                lemmas_are_true: facts.lemmas_are_true || self.nature.proved.lemmas_are_true,
                relevance_is_true: facts.relevance_is_true,
                estimate_is_bound: facts.estimate_is_bound,
                no_move_gains: facts.no_move_gains,
                routes_are_equally_long: facts.routes_are_equally_long,
                ..self.nature.proved
            };
        }
    }

    /// It comes before the other proofs, which may have better symmetries.
    pub fn rely_on_integers(&mut self, facts: IntegerFacts) {
        self.nature.proved.lemmas_are_true = facts.lemmas_are_true;
        self.nature.proved.declared_symmetries_are_true = facts.symmetries_are_true;
        if facts.symmetries_are_true {
            self.nature.trusted_symmetries = self.nature.symmetries;
        }
    }

    /// What the solvers will be told.
    pub fn proved(&self) -> Proved {
        self.nature.proved
    }

    pub fn key<K: Key>(&mut self, state: State) -> Step<K, K> {
        let mut key = K::ZERO;
        match self.keys {
            Keys::Packed(compiled) if compiled.layout().pack(&state, key.as_mut()).is_some() => {}
            Keys::Packed(_) => return Err(self.outgrown(Misfit::State(state))),
            Keys::Numbered(states) => {
                if states.len() == states.capacity() {
                    memory::ensure(states.len(), 3 * size_of::<State>())?;
                }
                key.as_mut()[0] = states.insert_full(Exact(state)).0 as u64;
            }
        }
        Ok(key)
    }

    pub fn part<K: Key>(&self, key: K) -> Part {
        self.part.with(match &*self.keys {
            Keys::Packed(compiled) => compiled.layout().unpack(key.as_ref(), self.host, self.part),
            Keys::Numbered(states) => states[key.as_ref()[0] as usize].0.clone(),
        })
    }

    #[cold]
    fn outgrown<K>(&mut self, misfit: Misfit) -> Box<Halt<K>> {
        self.misfit = Some(misfit);
        Halt::Outgrown.into()
    }

    /// The compiled code's answer, if it gives one.
    #[inline(always)]
    fn natively<T, K>(
        &mut self,
        ask: impl FnOnce(&mut Compiled, &dyn Host) -> Result<Option<T>>,
    ) -> Step<Option<T>, K> {
        let Keys::Packed(compiled) = self.keys else { return Ok(None) };
        match ask(compiled, self.host) {
            Ok(answer) => Ok(answer),
            Err(error) if error.severity == Severity::Mistake => Err(self.outgrown(Misfit::Refused(error))),
            Err(error) => Err(error.into()),
        }
    }

    fn interpreting(&self) -> Activity {
        let runner = if let Keys::Packed(_) = self.keys { Runner::Repeat } else { Runner::Interpreter };
        Activity::new(runner, self.host.world().game(&self.part.variant).span)
    }

    #[inline(never)]
    fn interpreted<T, K: Key>(&mut self, key: K, run: impl FnOnce(&mut Machine) -> Result<T>) -> Step<T, K> {
        let kinds = || self.part.variant.kinds.iter().filter(|kind| kind.get().is_some()).count();
        let known_before = kinds();
        let result = activity::as_part_of(self.interpreting(), || run(&mut Machine::at(self.host, self.part(key))));
        if let (true, Keys::Packed(compiled)) = (kinds() > known_before, &mut *self.keys) {
            compiled.forget_code();
        }
        Ok(result?)
    }

    #[inline(never)]
    fn expand_plainly<K: Key>(
        &mut self,
        key: K,
        edges: &mut Vec<Edge<K>>,
        ids: &mut Vec<MoveId>,
    ) -> Step<Option<i64>, K> {
        activity::as_part_of(self.interpreting(), || self.interpret_moves(key, edges, ids))
    }

    fn interpret_moves<K: Key>(
        &mut self,
        key: K,
        edges: &mut Vec<Edge<K>>,
        ids: &mut Vec<MoveId>,
    ) -> Step<Option<i64>, K> {
        if let Keys::Packed(compiled) = self.keys {
            compiled.note_failure();
        }
        let moves = self.interpreted(key, |machine| machine.legal_moves(usize::MAX))?;
        self.node_budget.spend(moves.len() * limits::INTERPRETED_NODE)?;
        if moves.is_empty() {
            return self.interpreted(key, |machine| machine.stuck()).map(Some);
        }
        self.append_edges(moves, edges, ids).map(|()| None)
    }

    fn append_edges<K: Key>(
        &mut self,
        moves: Vec<Played>,
        edges: &mut Vec<Edge<K>>,
        ids: &mut Vec<MoveId>,
    ) -> Step<(), K> {
        for played in moves {
            ids.push(FixedState::default().hash_one((played.rule, &played.arguments)) as MoveId);
            let (states, flags, last_flags) = match played.to {
                Successor::Whole(state) => (vec![state], 0, if played.again { AGAIN } else { 0 }),
                Successor::Parts(states) => (states, PART, PART | LAST_PART),
            };
            if states.is_empty() {
                memory::push(edges, Edge { to: K::ZERO, gain: 0, ending: -1, flags: last_flags | NO_PART })?;
            }
            let count = states.len();
            for (state, number) in states.into_iter().zip(1..) {
                let mut machine = Machine::at(self.host, self.part.with(state));
                let ending = machine.ending()?.unwrap_or(GOES_ON);
                let flags = if number == count { last_flags } else { flags };
                memory::push(edges, Edge { to: self.key(machine.into_state())?, gain: played.gain, ending, flags })?;
            }
        }
        Ok(())
    }
}

impl<K: Key> Rules<K> for VariantRules<'_> {
    fn nature(&self) -> Nature {
        self.nature
    }

    /// Edges carry their children's endings, so this is asked too seldom to be worth compiling.
    fn ending(&mut self, key: K) -> Step<Option<i64>, K> {
        self.interpreted(key, |machine| machine.ending())
    }

    #[inline(always)]
    fn expand(&mut self, key: K, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        watch::count_position()?;
        if watch::positions() > self.spent_at || self.moves_left == 0 {
            return Err(Halt::Spent.into());
        }
        let before = edges.len();
        let compiled = self.natively(
            #[inline(always)]
            |compiled, host| compiled.expand(host, key, edges),
        )?;
        let stuck = match compiled {
            Some(stuck) => self.node_budget.spend(edges.len() - before).map(|()| stuck)?,
            None => self.expand_plainly(key, edges, &mut Vec::new())?,
        };
        self.moves_left = self.moves_left.saturating_sub((edges.len() - before) as u64);
        Ok(stuck)
    }

    fn list(&mut self, key: K, wanted: Wanted, edges: &mut Vec<Edge<K>>) -> Step<Option<i64>, K> {
        watch::check()?;
        if let Some(stuck) = self.natively(|compiled, host| compiled.list(host, key, wanted, edges))? {
            return Ok(stuck);
        }
        let first = edges.len();
        let mut ids = Vec::new();
        let stuck = self.expand_plainly(key, edges, &mut ids)?;
        wanted.apply(edges, first, |index| ids.get(index).copied().unwrap_or(0));
        Ok(stuck.filter(|_| wanted.is_whole()))
    }

    fn list_relevant(&mut self, key: K, wanted: Wanted, edges: &mut Vec<Edge<K>>) -> Step<(), K> {
        watch::check()?;
        if self.natively(|compiled, host| compiled.list_relevant(host, key, wanted, edges))?.is_some() {
            return Ok(());
        }
        let moves = self.interpreted(key, |machine| Ok(machine.relevant_moves()?.map(|(_, moves)| moves)))?;
        let first = edges.len();
        let mut ids = Vec::new();
        self.append_edges(moves.unwrap_or_default(), edges, &mut ids)?;
        wanted.apply(edges, first, |index| ids.get(index).copied().unwrap_or(0));
        Ok(())
    }

    fn is_cut_off(&mut self, key: K) -> Step<bool, K> {
        self.interpreted(key, |machine| machine.is_cut_off())
    }

    #[inline]
    fn with_turn(&mut self, mut key: K, turn: usize) -> Step<K, K> {
        if let Keys::Numbered(_) = self.keys {
            return self.key(State { turn, ..self.part(key).state });
        }
        key.as_mut()[0] = key.as_ref()[0] & !1 | turn as u64;
        Ok(key)
    }

    fn charge(&mut self, positions: u64, nodes: u64) -> Step<(), K> {
        watch::add_positions(positions);
        watch::check()?;
        if watch::positions() > self.spent_at {
            Err(Halt::Spent.into())
        } else {
            Ok(self.node_budget.spend(nodes as usize)?)
        }
    }

    fn hints(&mut self, key: K) -> Step<Hints, K> {
        let plainly = |machine: &mut Machine| {
            let claims = machine.claims()?.into_iter();
            let known = claims.map(|it| Known { lower: it.lower, upper: it.upper, is_assumed: it.is_assumed });
            let known = known.reduce(Known::and);
            Ok(Hints { known, estimate: machine.estimate()? })
        };
        self.natively(|compiled, host| compiled.hints(host, key))?.map_or_else(|| self.interpreted(key, plainly), Ok)
    }

    fn fork(&mut self) -> Step<Option<Fork<K>>, K> {
        let nature = self.nature;
        self.natively(|compiled, host| compiled.fork(host, nature))
    }

    fn estimate_by_slots(&self, key: K) -> Option<SlotSum<K>> {
        let Proofs { shape, estimate_by_slots, .. } = self.proofs?;
        super::key_maps::slot_sum(self.layout()?, shape, &self.part(key).state, estimate_by_slots?)
    }

    fn as_positional(&mut self, key: K) -> Step<Option<Positional>, K> {
        Ok(super::proving::positional(self.host, &self.part(key))?)
    }

    fn count_below(&mut self, key: K, standing: Standing, most: u64) -> Step<Option<Census<u64>>, K> {
        watch::check()?;
        self.natively(|compiled, host| compiled.count_below(host, key, standing, most))
    }

    fn count_sequences(&mut self, key: K, depth: usize, most: u64) -> Step<Option<u64>, K> {
        watch::check()?;
        self.natively(|compiled, host| compiled.count_sequences(host, key, depth, most))
    }

    /// By the proved symmetries, the plain way. Packed keys come here only to outgrow their layout.
    fn canonical_key(&mut self, key: K) -> Step<K, K> {
        let Some((Proofs { shape, group, .. }, may_flip_turn)) = self.symmetries else { return Ok(key) };
        let state = self.part(key).state;
        let Some(point) = shape.point(&state) else { return Ok(key) };
        let mut images: Vec<_> = group.images(&point, state.turn, may_flip_turn).collect();
        if self.layout().is_none() {
            images = images.into_iter().min().into_iter().collect();
        }
        let keys = images.iter().filter_map(|(image, turn)| shape.state(image, *turn)).map(|image| self.key(image));
        Ok(keys.collect::<Step<Vec<K>, K>>()?.into_iter().min().unwrap_or(key))
    }

    fn image(&mut self, key: K, symmetry: usize) -> Step<K, K> {
        match self.natively(|compiled, host| compiled.image(host, key, symmetry))? {
            Some(image) => Ok(image),
            None => self.interpreted(key, |machine| machine.image(symmetry)).and_then(|state| self.key(state)),
        }
    }
}
