//! What every move does to some sum: ranks, and a puzzle's costs and estimate.

use crate::budget::Attempt;
use crate::circuit::{Bit, Sum, Valuation};
use crate::model::{Model, Transition};

/// Whether this holds of every legal move.
fn holds_of_all_moves(model: &Model, claim: impl Fn(&Transition) -> Attempt<Bit>) -> Attempt<bool> {
    for (_, [goes_on, is_legal], transition) in model.transitions() {
        let claim = claim(transition)?;
        // Most claims have nothing to do with the endings, which are large.
        if !model.circuit.entails(&[is_legal], claim)? && !model.circuit.entails(&[goes_on, is_legal], claim)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn fall(model: &Model, sum: &Sum, transition: &Transition) -> Attempt<Sum> {
    Ok(model.circuit.difference(sum, &model.after(transition).sum(sum)?))
}

/// Whether some tally falls with each move. Tallies are bounded, so play then ends.
pub fn has_rank(model: &Model) -> Attempt<bool> {
    for tally in model.shape.tallies(&model.circuit) {
        if holds_of_all_moves(model, |transition| Ok(model.circuit.at_least(&fall(model, &tally, transition)?, 1)))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether some tally falls by one amount with each move, and has one value at all goals.
pub fn are_routes_equally_long(model: &Model) -> Attempt<bool> {
    let circuit = &model.circuit;
    let is_goal = model.plies[0].ending.holds;
    let Some(mut goal) = circuit.example([is_goal])? else { return Ok(true) };
    let Some((mut before, transition)) = some_move(model)? else { return Ok(true) };
    for tally in model.shape.tallies(circuit) {
        let amount = before.number(&fall(model, &tally, transition)?);
        if amount > 0
            && holds_of_all_moves(model, |transition| Ok(circuit.exactly(&fall(model, &tally, transition)?, amount)))?
            && circuit.entails(&[is_goal], circuit.exactly(&tally, goal.number(&tally)))?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn some_move(model: &Model) -> Attempt<Option<(Valuation<'_>, &Transition)>> {
    for (_, is_possible, transition) in model.transitions() {
        if let Some(example) = model.circuit.example(is_possible)? {
            return Ok(Some((example, transition)));
        }
    }
    Ok(None)
}

pub fn no_move_gains(model: &Model) -> Attempt<bool> {
    holds_of_all_moves(model, |transition| Ok(model.circuit.at_most(&transition.gain, 0)))
}

/// Whether the estimate is *consistent* where the invariant holds: it claims nothing at a goal, and no move takes more off
/// the claim than it costs.
pub fn is_bound(model: &Model, estimate: &Sum, has_costs: bool, invariant: Bit) -> Attempt<bool> {
    let circuit = &model.circuit;
    let one_move = Sum::constant(-1);
    let pays_its_way = |transition: &Transition| {
        let gain = if has_costs { &transition.gain } else { &one_move };
        Ok(circuit
            .implies(invariant, circuit.at_least(&circuit.difference(&fall(model, estimate, transition)?, gain), 0)))
    };
    Ok(holds_of_all_moves(model, pays_its_way)?
        && circuit.entails(&[invariant, model.plies[0].ending.holds], circuit.at_least(estimate, 0))?)
}
