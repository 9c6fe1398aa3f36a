//! Grundy values of positions, and the outcomes of impartial sums that follow from them.

use hissho_base::{Result, mistake};
use hissho_language::interp::Machine;
use hissho_language::value::Position;
use hissho_rules::lattice::Measure;
use hissho_rules::{Halt, Step};
use hissho_solvers::Method;

use crate::halts::with_cycle;
use crate::hints::HintKind;
use crate::planner::arrays;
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

fn sum_of_grundy_values(engine: &Engine, position: &Position) -> Step<i64, Position> {
    position.parts.iter().try_fold(0, |sum, part| Ok(sum ^ arrays::measure(engine, part, Measure::Grundy)?.0))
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

/// The inner error says why the position has no Grundy value.
pub fn grundy(engine: &Engine, position: &Position) -> Result<Result<i64>> {
    let none =
        |why: &str| mistake!("{} has no Grundy value: {why}", brief(position)).hint("`outcome` works for any game");
    if let Some(obstacle) = obstacle_to_grundy(engine, position) {
        return Ok(Err(none(obstacle)));
    }
    match sum_of_grundy_values(engine, position).map_err(|halt| *halt) {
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
