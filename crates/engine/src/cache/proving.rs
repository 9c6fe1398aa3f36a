//! The prover takes turns with the searches of a variant, so a small question never waits for it.

use hissho_base::{Cause, Result, activity, watch};
use hissho_language::value::Part;
use hissho_prover::theorems::{IntegerFacts, IntegerProofs};
use hissho_prover::{Facts, Group, Lines, Prover, Shape};
use hissho_rules::Positional;

use super::integers;
use crate::Engine;

const TURNS: u32 = 4;
const STEPS_OF_FIRST_TURN: u64 = 4_000_000;
/// Each turn is so much longer than the one before, and comes so much later. Proofs that fail take an ever smaller share.
const LONGER: u64 = 4;
const LATER: u64 = 10;

/// How far the proofs about one variant have come.
#[derive(Default)]
pub struct Proving {
    prover: Option<Prover>,
    /// By automata, which get one try.
    integers: Option<IntegerProofs>,
    turns: u32,
    /// Positions that were searched since the last start.
    searched: u64,
    /// How often a root was outside the proofs. Each start waits twice as long, or a sweep could spend all its time proving.
    restarts: u32,
}

/// What holds for all play from one root.
#[derive(Clone, Copy)]
pub struct Proofs<'p> {
    pub facts: Facts,
    pub shape: &'p Shape,
    pub group: &'p Group,
    pub estimate_by_slots: Option<&'p [Vec<i64>]>,
    /// It changes whenever the shape or the group does.
    pub edition: (u32, usize),
}

/// What is left of a game of lines at this position. The rules are read once, unless a later root is outside the proof.
pub fn positional(engine: &Engine, root: &Part) -> Result<Option<Positional>> {
    let kept = engine.cache.lines.borrow_mut().remove(&root.variant.id);
    let lines = match kept.filter(|lines| lines.as_ref().is_none_or(|lines| lines.covers(&root.state))) {
        Some(lines) => lines,
        None => Lines::read(engine, root)?,
    };
    let game = lines.as_ref().and_then(|lines| lines.at(&root.state));
    engine.cache.lines.borrow_mut().insert(root.variant.id, lines);
    Ok(game)
}

impl Proving {
    pub fn has_begun(&self) -> bool {
        self.turns > 0
    }

    fn is_over(&self) -> bool {
        self.turns >= TURNS
    }

    pub fn give_up(&mut self) {
        self.prover = None;
        self.turns = TURNS;
    }

    pub fn positions_until_turn(&self, engine: &Engine) -> Option<u64> {
        let due = engine.options.tuning.first_proof.saturating_mul(LATER.pow(self.turns) << self.restarts.min(32));
        (!self.is_over()).then(|| due.saturating_sub(self.searched))
    }

    pub fn count(&mut self, positions: u64) {
        self.searched = self.searched.saturating_add(positions);
    }

    /// Takes the turns that are due.
    pub fn prepare(&mut self, engine: &Engine, root: &Part) -> Result<()> {
        let is_outside = |prover: &Prover| prover.symmetries().is_some() && prover.facts_at(&root.state).is_none();
        if self.prover.as_ref().is_some_and(is_outside) {
            *self = Proving { restarts: self.restarts + 1, integers: self.integers.take(), ..Proving::default() };
        }
        while self.positions_until_turn(engine) == Some(0) {
            self.take_turn(engine, root)?;
        }
        Ok(())
    }

    /// For a search that cannot go on: takes turns before they are due, but not the last, which is long.
    pub fn finds_more_at_once(&mut self, engine: &Engine, root: &Part) -> Result<bool> {
        let findings = |this: &Proving| this.prover.as_ref().and_then(Prover::summary);
        let before = findings(self);
        while self.turns + 1 < TURNS {
            self.take_turn(engine, root)?;
            if findings(self).is_some_and(|now| Some(now) != before) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn take_turn(&mut self, engine: &Engine, root: &Part) -> Result<()> {
        let game = engine.world.game(&root.variant);
        // The rules are read round the present root.
        self.prover.take_if(|prover| prover.symmetries().is_none());
        let prover = self.prover.get_or_insert_with(|| Prover::new(game, root));
        watch::set_stage("proving".to_owned());
        let advanced = prover.advance(engine, STEPS_OF_FIRST_TURN * LONGER.pow(self.turns));
        watch::set_stage(String::new());
        if advanced.as_ref().is_err_and(|error| error.cause == Cause::Memory) {
            self.give_up();
            return Ok(());
        }
        advanced?;
        let is_first = self.turns == 0 && self.integers.is_none();
        self.turns = if prover.is_done() { TURNS } else { self.turns + 1 };
        if let Some(proved) = prover.summary() {
            activity::note_choice(|| format!("proved of `{}`: {proved}", game.header.name));
        }
        let facts = prover.facts_at(&root.state).unwrap_or_default();
        if is_first { self.try_automata(engine, root, facts) } else { Ok(()) }
    }

    /// For the hints that circuits have not proved, as where integers are too large for those.
    fn try_automata(&mut self, engine: &Engine, root: &Part, facts: Facts) -> Result<()> {
        let game = engine.world.game(&root.variant);
        let has_open_hints = !game.symmetries.is_empty() && !facts.covers_declared_symmetries
            || !game.exact_lemmas.is_empty() && !facts.lemmas_are_true;
        if !has_open_hints || !game.assume_words.is_empty() || !integers::is_of_integers(root) {
            return Ok(());
        }
        match IntegerProofs::find(engine, &integers::open_statement(root, false)) {
            Ok(proofs) => self.integers = Some(proofs),
            Err(error) if integers::is_no_theorem(&error) => {}
            Err(error) => return Err(error),
        }
        let IntegerFacts { symmetries_are_true, lemmas_are_true } = self.integer_facts(root);
        for (is_proved, hints) in [(symmetries_are_true, "symmetries"), (lemmas_are_true, "`known` rules")] {
            if is_proved {
                activity::note_choice(|| format!("proved of `{}` for all integers: the {hints}", game.header.name));
            }
        }
        Ok(())
    }

    pub fn integer_facts(&self, root: &Part) -> IntegerFacts {
        self.integers.as_ref().map(|proofs| proofs.facts_at(root)).unwrap_or_default()
    }

    pub fn proofs(&self, root: &Part) -> Option<Proofs<'_>> {
        let prover = self.prover.as_ref()?;
        let (shape, group) = prover.symmetries()?;
        let facts = prover.facts_at(&root.state)?;
        let estimate_by_slots = prover.estimate_by_slots();
        Some(Proofs { facts, shape, group, estimate_by_slots, edition: (self.restarts, group.count_generators()) })
    }
}
