//! Proves the `known` rules of a scoring game whose play ends, by induction over one move: each claim must follow from
//! the endings and the claims of the children.

use crate::budget::Attempt;
use crate::circuit::{Bit, Sum};
use crate::claims::Claims;
use crate::model::{Model, Transition, Verdict};

/// `claims` and `invariants` are for each turn.
pub fn follow_by_induction(model: &Model, claims: &[Claims], invariants: &[Bit]) -> Attempt<bool> {
    let circuit = &model.circuit;
    for (turn, ply) in model.plies.iter().enumerate() {
        let is_stuck = !circuit.any(ply.moves.iter().map(|transition| transition.is_legal));
        let premise = |claim: &Verdict| circuit.all([invariants[turn], !ply.ending.holds, claim.holds]);
        for claim in &claims[turn].ceilings {
            let mut cases = vec![(is_stuck, circuit.at_most(&circuit.difference(&ply.stuck, &claim.value), 0))];
            for transition in &ply.moves {
                cases.push((transition.is_legal, is_beyond(model, claims, turn, transition, &claim.value, -1)?));
            }
            for (is_the_case, is_met) in cases {
                if !circuit.entails(&[premise(claim), is_the_case], is_met)? {
                    return Ok(false);
                }
            }
        }
        for claim in &claims[turn].floors {
            let stuck_is_enough = circuit.at_least(&circuit.difference(&ply.stuck, &claim.value), 0);
            let mut reasons = vec![circuit.and(is_stuck, stuck_is_enough)];
            for transition in &ply.moves {
                let is_enough = is_beyond(model, claims, turn, transition, &claim.value, 1)?;
                reasons.push(circuit.and(transition.is_legal, is_enough));
            }
            if !circuit.entails(&[premise(claim)], circuit.any(reasons))? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Where the move is shown to be worth at least `limit` if `direction` is 1, or at most that if it is -1.
fn is_beyond(
    model: &Model,
    claims: &[Claims],
    turn: usize,
    transition: &Transition,
    limit: &Sum,
    direction: i64,
) -> Attempt<Bit> {
    let circuit = &model.circuit;
    let turn = model.turn_after(turn, transition);
    let mut after = model.after(transition);
    let child_direction = if transition.again { direction } else { -direction };
    let is_enough = |child: &Verdict| {
        let parts = [(&transition.gain, direction), (&child.value, child_direction), (limit, -direction)];
        Ok(circuit.and(child.holds, circuit.at_least(&circuit.total(&parts).checked()?, 0)))
    };
    let ending = model.plies[turn].ending.at(&mut after)?;
    let mut by_claims = Vec::new();
    for claim in if child_direction > 0 { &claims[turn].floors } else { &claims[turn].ceilings } {
        by_claims.push(is_enough(&claim.at(&mut after)?)?);
    }
    Ok(circuit.if_else(ending.holds, is_enough(&ending)?, circuit.any(by_claims)))
}
