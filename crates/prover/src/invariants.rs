//! Conditions that all play from the root keeps, such as that no disc floats. They are guessed from the samples, and
//! those that some move can break are dropped until none can (Flanagan and Leino's Houdini, 2001).

use std::collections::HashSet;

use foldhash::fast::FixedState;

use crate::budget::Attempt;
use crate::circuit::{Bit, Content, Point, Substitution, Valuation};
use crate::model::Model;
use crate::symmetry::Group;

/// Of a slot about whose values anything is guessed.
const MOST_VALUES: usize = 4;
const MOST_PAIRS: usize = 40_000;

/// For each turn, a condition that holds in all samples, and that every move and every symmetry keeps.
pub fn mine(model: &Model, group: &Group, samples: &[(Point, usize)]) -> Attempt<Vec<Bit>> {
    let circuit = &model.circuit;
    let mut invariants = guesses(model, samples)?;
    let steps = steps(model, group);
    let mut is_stable = false;
    while !is_stable {
        is_stable = true;
        for step in &steps {
            is_stable &= !step.drop_what_it_breaks(model, &mut invariants)?;
        }
    }
    Ok(invariants.into_iter().map(|conditions| circuit.all(conditions)).collect())
}

/// For each turn, those that the samples do not refute. Only the endings may depend on the turn.
fn guesses(model: &Model, samples: &[(Point, usize)]) -> Attempt<Vec<Vec<Bit>>> {
    let mut shared = [within_fields(model)?, from_single_fields(model, samples)?].concat();
    shared.retain(|&guess| guess != Bit::TRUE);
    shared.sort_unstable();
    shared.dedup();
    let mut go_on = vec![Vec::from_iter(model.plies.iter().map(|ply| !ply.ending.holds)); model.plies.len()];
    for (point, turn) in samples {
        let mut sample = Valuation::new(&model.circuit, point.clone());
        shared.retain(|&guess| sample.holds(guess));
        go_on[*turn].retain(|&guess| sample.holds(guess));
        model.circuit.budget.check()?;
    }
    Ok(go_on.into_iter().map(|guesses| [guesses, shared.clone()].concat()).collect())
}

/// What the value of a field of one slot says of another slot, as where it points at a gap.
fn from_single_fields(model: &Model, samples: &[(Point, usize)]) -> Attempt<Vec<Bit>> {
    let circuit = &model.circuit;
    let has_values = |slot: &usize| circuit.sizes()[*slot] > 1;
    let single = model.shape.slots().into_iter().filter(|slots| slots.len() == 1).map(|slots| slots.start);
    let mut guesses = Vec::new();
    for slot in single.filter(has_values) {
        for value in 0..circuit.sizes()[slot] as i64 {
            let Some((point, _)) = samples.iter().find(|sample| sample.0[slot] == value) else { continue };
            let follows =
                |other: usize| circuit.implies(circuit.is(slot, 1 << value), circuit.is(other, 1 << point[other]));
            guesses.extend((0..point.len()).filter(has_values).map(follows));
            circuit.budget.check()?;
        }
    }
    Ok(guesses)
}

fn steps(model: &Model, group: &Group) -> Vec<Step> {
    let circuit = &model.circuit;
    let slots: Vec<_> = (0..circuit.sizes().len()).map(|slot| Content::of(circuit, slot)).collect();
    let mut steps: Vec<Step> = Vec::new();
    for (turn, guards, transition) in model.transitions() {
        steps.push(Step {
            turn,
            guards,
            next_turn: model.turn_after(turn, transition),
            next: transition.child.clone(),
        });
    }
    for (turn, map) in (0..model.plies.len()).flat_map(|turn| group.generators.iter().map(move |map| (turn, map))) {
        let next_turn = turn ^ usize::from(map.flips_turn);
        steps.push(Step { turn, guards: [Bit::TRUE; 2], next_turn, next: map.apply_to_contents(&slots) });
    }
    steps
}

/// That a slot lacks a value, and that where one slot of a field has a value, another has it too.
fn within_fields(model: &Model) -> Attempt<Vec<Bit>> {
    let circuit = &model.circuit;
    let mut guesses = Vec::new();
    for slots in model.shape.slots().into_iter().filter(|slots| !slots.is_empty()) {
        let size = circuit.sizes()[slots.start];
        for value in (0..size).filter(|_| size <= MOST_VALUES) {
            let has: Vec<_> = slots.clone().map(|slot| circuit.is(slot, 1 << value)).collect();
            guesses.extend(has.iter().map(|&has| !has));
            for &this in has.iter().filter(|_| size * has.len().pow(2) <= MOST_PAIRS) {
                circuit.budget.check()?;
                guesses.extend(has.iter().map(|&that| circuit.implies(this, that)));
            }
        }
    }
    Ok(guesses)
}

/// A move or a symmetry.
struct Step {
    turn: usize,
    guards: [Bit; 2],
    next_turn: usize,
    next: Vec<Content>,
}

impl Step {
    /// Says whether there was any.
    fn drop_what_it_breaks(&self, model: &Model, invariants: &mut [Vec<Bit>]) -> Attempt<bool> {
        let circuit = &model.circuit;
        let mut after = Substitution::new(circuit, &self.next);
        let count = invariants[self.next_turn].len();
        loop {
            let before: HashSet<Bit, FixedState> = invariants[self.turn].iter().copied().collect();
            let images = after.bits(&invariants[self.next_turn])?;
            let are_kept = circuit.all(images.iter().copied().filter(|image| !before.contains(image)));
            let premises = invariants[self.turn].iter().copied().chain(self.guards);
            let Some(mut example) = circuit.example(premises.chain([!are_kept]))? else { break };
            let mut images = images.into_iter();
            invariants[self.next_turn].retain(|_| images.next().is_some_and(|image| example.holds(image)));
        }
        Ok(invariants[self.next_turn].len() < count)
    }
}
