//! Interrupts a long question: for the prover's turns, and once those are over for the note on a hint that is left.

use hissho_base::{Cause, Severity, limits, watch};
use hissho_language::value::{Part, Position};
use hissho_prover::Facts;
use hissho_rules::{Halt, Step};

use super::proving::Proving;
use super::questions::Question;
use super::variants::{Asking, ask_variant};
use crate::{Backend, Engine, hints};

/// The rules of `part` as they are: a move that splits gives a run of edges. It halts after `budget` expansions.
pub fn ask_part<Q: Question>(
    engine: &Engine,
    part: &Part,
    is_misere: bool,
    question: &Q,
    budget: u64,
) -> Step<Q::Answer, Position> {
    let asking = Asking { part, is_misere, budget, pause: u64::MAX, proofs: None, integer_facts: Default::default() };
    if !Q::USES_HINTS {
        return ask_variant(engine, asking, question);
    }
    let kept = engine.cache.proving.borrow_mut().remove(&part.variant.id);
    let mut proving = kept.unwrap_or_else(|| {
        let mut proving = Proving::default();
        if !hints::could_use_proofs(engine.world.game(&part.variant)) {
            proving.give_up();
        }
        proving
    });
    let answer = take_turns(engine, asking, question, &mut proving);
    engine.cache.proving.borrow_mut().insert(part.variant.id, proving);
    answer
}

/// Play may not reach that image, so the error must be found again without symmetries.
fn may_be_about_an_image(halt: &Halt<Position>) -> bool {
    match halt {
        Halt::Error(error) => error.severity <= Severity::Mistake,
        Halt::GainingCycle(_) | Halt::NotLost(_) => true,
        _ => false,
    }
}

fn take_turns<Q: Question>(
    engine: &Engine,
    asking: Asking,
    question: &Q,
    proving: &mut Proving,
) -> Step<Q::Answer, Position> {
    let part = asking.part;
    let weight = if engine.options.backend == Backend::Interpreter { limits::INTERPRETED_NODE as u64 } else { 1 };
    loop {
        proving.prepare(engine, part)?;
        let proofs = proving.proofs(part);
        let integer_facts = proving.integer_facts(part);
        let mut facts = proofs.map_or(Facts::default(), |proofs| proofs.facts);
        facts.lemmas_are_true |= integer_facts.lemmas_are_true;
        facts.covers_declared_symmetries |= integer_facts.symmetries_are_true;
        let has_symmetries = proofs.is_some_and(|proofs| !proofs.group.is_trivial());
        let until_note = hints::nodes_until_reminder(engine, part, facts);
        let until_turn = proving.positions_until_turn(engine);
        let pause = until_turn.or(until_note).map_or(u64::MAX, |nodes| nodes.div_ceil(weight));

        let began = watch::positions();
        let answer = ask_variant(engine, Asking { pause, proofs, integer_facts, ..asking }, question);
        let halt = answer.as_ref().err().map(|halt| &**halt);
        let is_paused = pause < asking.budget && matches!(halt, Some(Halt::Spent));
        let nodes = if is_paused { pause } else { watch::positions() - began }.saturating_mul(weight);
        proving.count(nodes);
        let is_out_of_memory = matches!(halt, Some(Halt::Error(error)) if error.cause == Cause::Memory);
        if is_out_of_memory && proving.finds_more_at_once(engine, part)? {
            continue;
        }
        if until_note.is_some() && proving.has_begun() {
            let has_met_a_limit = matches!(halt, Some(Halt::Error(error)) if error.is_out_of_resources());
            let unaided = if until_turn.is_none() { nodes } else { 0 };
            hints::count_unaided_nodes(engine, part, facts, if has_met_a_limit { u64::MAX } else { unaided });
        }

        if has_symmetries && halt.is_some_and(may_be_about_an_image) {
            proving.give_up();
        } else if !is_paused {
            return answer;
        }
    }
}
