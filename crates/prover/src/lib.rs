//! Proves hints from the rules of one variant, and finds symmetries that nobody stated.
//!
//! `shape` bounds the positions that play can reach, `reader` turns the rules into a `circuit` over all of them, and
//! `model` holds the result. `symmetry`, `bounds`, `invariants`, `lemmas` and `lines` then ask a SAT solver about it. A
//! proof that fails or runs out of its budget is no error, and refutes nothing.
//!
//! Two stand apart. [`theorems`] is about integers of any size, and asks automata. [`anonymity`] is about all graphs, and gives types.

pub mod anonymity;
mod bounds;
mod budget;
mod circuit;
mod claims;
mod invariants;
mod lemmas;
mod lines;
mod model;
#[cfg(test)]
mod properties;
mod reader;
mod samples;
mod score_lemmas;
mod shape;
mod study;
mod symmetry;
pub mod theorems;

use hissho_base::Result;
use hissho_language::check::tree::Game;
use hissho_language::interp::Host;
use hissho_language::value::{Part, State};

use budget::Failure;
use circuit::Valuation;
pub use lines::Lines;
pub use shape::Shape;
pub use study::Facts;
use study::{Study, Task};
pub use symmetry::{Group, SlotMap};

pub struct Prover {
    root: Part,
    /// Those that have not yet come to an end.
    tasks: Vec<Task>,
    study: Option<Study>,
    facts: Facts,
}

impl Prover {
    pub fn new(game: &Game, root: &Part) -> Prover {
        let features = game.features;
        let uses_lemmas = features.unknown.is_none() && !features.is_puzzle;
        let has_open_relevance = features.scores.is_none() && game.relevance.iter().any(|hint| !hint.is_assumed);
        let has_open_claims =
            game.exact_lemmas.iter().any(|hint| !hint.is_assumed) || game.limits.iter().any(|hint| !hint.is_assumed);
        let tasks = [
            (Task::Gains, features.costs.is_some()),
            (Task::RouteLengths, features.is_puzzle),
            (Task::Symmetries, true),
            (Task::Estimate, features.is_puzzle && game.estimate.is_some()),
            (Task::Lemmas, uses_lemmas && has_open_claims),
            (Task::Relevance, uses_lemmas && has_open_relevance),
        ];
        let tasks = tasks.into_iter().filter(|task| task.1 && features.split.is_none()).map(|task| task.0).collect();
        Prover { root: root.clone(), tasks, study: None, facts: Facts::default() }
    }

    /// Whether more work would prove no more.
    pub fn is_done(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Gives the reading of the rules so many steps, and each open task as many.
    pub fn advance(&mut self, host: &dyn Host, steps: u64) -> Result<()> {
        if self.study.is_none() && !self.is_done() {
            match study::read(host, &self.root, steps) {
                Ok(study) => self.study = Some(study),
                Err(Failure::Unreadable) => self.tasks.clear(),
                Err(Failure::Spent) => {}
                Err(Failure::Stopped(error)) => return Err(error),
            }
        }
        let Some(study) = &mut self.study else { return Ok(()) };
        let mut next = 0;
        while let Some(&task) = self.tasks.get(next) {
            study.model.circuit.budget.grant(steps);
            match study.work_on(task, host, &self.root, &mut self.facts) {
                Ok(()) | Err(Failure::Unreadable) => drop(self.tasks.remove(next)),
                // Invariants must be kept by all symmetries, and `only` rules may cite the others, so what follows waits.
                Err(Failure::Spent) if matches!(task, Task::Symmetries | Task::Lemmas) => break,
                Err(Failure::Spent) => next += 1,
                Err(Failure::Stopped(error)) => return Err(error),
            }
        }
        Ok(())
    }

    /// The positions that the proofs are about, and the symmetries that are proved.
    pub fn symmetries(&self) -> Option<(&Shape, &Group)> {
        self.study.as_ref().map(|study| (&study.model.shape, &study.group))
    }

    /// What each value of each slot adds to a puzzle's estimate, where that is a proved bound and a sum of this kind.
    pub fn estimate_by_slots(&self) -> Option<&[Vec<i64>]> {
        self.study.as_ref()?.estimate_by_slots.as_deref()
    }

    /// Nothing if the proofs are not about this position.
    pub fn facts_at(&self, state: &State) -> Option<Facts> {
        let Study { model, invariants, .. } = self.study.as_ref()?;
        let mut position = Valuation::new(&model.circuit, model.shape.point(state)?);
        invariants.get(state.turn).is_none_or(|&invariant| position.holds(invariant)).then_some(self.facts)
    }

    /// What is proved so far, in words.
    pub fn summary(&self) -> Option<String> {
        let (_, group) = self.symmetries()?;
        let symmetries = format!("{} symmetries", group.maps(true).count());
        let findings = [
            (group.maps(true).count() > 1, symmetries.as_str()),
            (!group.classes().is_empty(), "a list's order does not matter"),
            (self.facts.lemmas_are_true, "the `known` rules"),
            (self.facts.relevance_is_true, "which moves matter"),
            (self.facts.estimate_is_bound, "`estimate` is a bound"),
            (self.facts.no_move_gains, "no move gains"),
            (self.facts.routes_are_equally_long, "all routes are equally long"),
        ];
        let proved: Vec<_> = findings.iter().filter(|finding| finding.0).map(|finding| finding.1).collect();
        (!proved.is_empty()).then(|| proved.join("; "))
    }
}
