//! Grundy values of positions, and the outcomes of impartial sums that follow from them.

use hissho_base::{Result, mistake};
use hissho_language::interp::Machine;
use hissho_language::value::{Part, Position, Value};
use hissho_rules::lattice::Measure;
use hissho_rules::{Halt, Step};
use hissho_solvers::Method;
use hissho_theory::forms::with_forms;

use crate::halts::with_cycle;
use crate::hints::HintKind;
use crate::planner::{arrays, cycles, misere, shapes};
use crate::positions::brief;
use crate::{Engine, cache, hints};

/// Gives up at a cycle.
pub fn value_of_sum(engine: &Engine, position: &Position) -> Result<Option<(i64, Method)>> {
    match sum_of_grundy_values(engine, position).map_err(|halt| *halt) {
        Ok(0) => Ok(Some((-1, Method::Grundy))),
        Ok(_) => Ok(Some((1, Method::Grundy))),
        Err(Halt::Cycle(_)) => Ok(None),
        Err(halt) => Err(cache::explained(engine, position, halt)),
    }
}

pub fn value_by_smith(engine: &Engine, position: &Position) -> Result<Option<(i64, Method)>> {
    let value = cycles::smith(engine, position).map_err(|halt| cache::explained(engine, position, *halt))?;
    Ok(Some((value.outcome(), Method::Smith)))
}

pub fn of_part(engine: &Engine, part: &Part) -> Step<i64, Position> {
    let of_nimber = |form| with_forms(|forms| forms.nimber_part(form)).into();
    shapes::form_or(engine, part, of_nimber, || Ok(arrays::measure(engine, part, Measure::Grundy)?.0))
}

fn sum_of_grundy_values(engine: &Engine, position: &Position) -> Step<i64, Position> {
    position.parts.iter().try_fold(0, |sum, part| Ok(sum ^ of_part(engine, part)?))
}

/// What rules out Grundy values before any search.
pub fn obstacle_to_grundy(engine: &Engine, position: &Position) -> Option<&'static str> {
    let features = engine.features(position);
    let obstacles = [
        (features.is_puzzle, "it is a puzzle"),
        (position.parts.iter().any(|part| part.variant.game().players.is_some()), "its game has `players`"),
        (features.again.is_some(), "its game uses `again`"),
        (features.scores.is_some(), "its game keeps a score"),
        (position.is_misere, "in misère play the player who cannot move wins"),
    ];
    obstacles.into_iter().find_map(|(holds, obstacle)| holds.then_some(obstacle))
}

/// As the query gives it: also in misère play, and with cycles.
pub fn in_any_sense(engine: &Engine, position: &Position) -> Result<Value> {
    if position.is_misere {
        return Ok(Value::Int(misere::genus(engine, position, "Grundy value")?.beside(0).into()));
    }
    let value = || match sum_of_grundy_values(engine, position) {
        Err(halt) if matches!(*halt, Halt::Cycle(_)) => cycles::smith(engine, position).map(Value::from),
        found => found.map(Value::Int),
    };
    if_any(engine, position, value)?
}

/// In normal play without cycles. The inner error says why the position has none.
pub fn grundy(engine: &Engine, position: &Position) -> Result<Result<i64>> {
    if_any(engine, position, || sum_of_grundy_values(engine, position))
}

fn if_any<T>(engine: &Engine, position: &Position, value: impl FnOnce() -> Step<T, Position>) -> Result<Result<T>> {
    let none =
        |why: &str| mistake!("{} has no Grundy value: {why}", brief(position)).hint("`outcome` works for any game");
    if let Some(obstacle) = obstacle_to_grundy(engine, position) {
        return Ok(Err(none(obstacle)));
    }
    match value().map_err(|halt| *halt) {
        Ok(value) => {
            hints::disclose(engine, position, &[HintKind::Symmetry]);
            Ok(Ok(value))
        }
        Err(Halt::Cycle(cycle)) => Ok(Err(with_cycle(none("play meets a cycle"), &cycle))),
        Err(Halt::NotLost(end))
            if position.parts.len() == 1 && Machine::at(engine, end.parts[0].clone()).is_cut_off()? =>
        {
            Ok(Err(none(&format!("it depends on the `unknown` ending {}", brief(&end)))))
        }
        Err(Halt::NotLost(end)) if position.parts.len() == 1 => {
            Ok(Err(none(&format!("the player to move does not lose at the ending {}", brief(&end)))))
        }
        Err(halt) => Err(cache::explained(engine, position, halt)),
    }
}
