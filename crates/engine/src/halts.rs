//! The words for why a solver halted.

use hissho_base::{Cause, Diagnostic, limits, mistake};
use hissho_language::interp::{Machine, not_lost};
use hissho_language::value::Position;
use hissho_rules::Halt;

use crate::Engine;
use crate::positions::brief;

/// Of a long list in a message, only so many items at each end are shown.
const SHOWN_AT_EACH_END: usize = 6;

pub fn abridged<T>(items: &[T], text: impl Fn(&T) -> String, separator: &str) -> String {
    let joined = |items: &[T]| items.iter().map(&text).collect::<Vec<_>>().join(separator);
    match items.len().saturating_sub(2 * SHOWN_AT_EACH_END) {
        0 | 1 => joined(items),
        left_out => {
            let first = joined(&items[..SHOWN_AT_EACH_END]);
            let last = joined(&items[SHOWN_AT_EACH_END + left_out..]);
            [first, format!("({left_out} more)"), last].join(separator)
        }
    }
}

pub fn with_cycle(error: Diagnostic, cycle: &[Position]) -> Diagnostic {
    error.note(format!(
        "the cycle: {} -> {}",
        abridged(cycle, brief, " -> "),
        cycle.first().map(brief).unwrap_or_default()
    ))
}

pub fn worded(engine: &Engine, halt: Halt<Position>) -> Diagnostic {
    match halt {
        Halt::Error(error) if error.cause == Cause::Memory => {
            error.note("the game is too large, or play can go on for ever")
        }
        Halt::Error(error) => error,
        Halt::GainingCycle(cycle) => with_cycle(gaining_cycle(engine.features(&cycle[0]).is_puzzle), &cycle),
        Halt::Cycle(cycle) => with_cycle(mistake!("play can be endless, so the whole tree cannot be counted"), &cycle)
            .hint("`perft`, `layers` and `estimate_size` can count to a depth"),
        Halt::NotLost(position) => not_lost(&position.parts[0]),
        Halt::FalseSymmetry(index, position, image) => mistake!("this is not a symmetry of the game")
            .at(engine.world.game(&position.parts[0].variant).symmetries[index].rule.body.span)
            .note(format!("it turns {} into {}", brief(&position), brief(&image)))
            .note("their endings or their options differ"),
        Halt::FalseKnown { position, found } => false_claim(engine, &position, found),
        Halt::FalseRelevance { position, best, best_kept } => false_relevance(engine, &position, best, best_kept),
        Halt::Outgrown | Halt::Spent => unreachable!("whoever sets a layout or a budget handles its end"),
    }
}

fn gaining_cycle(is_puzzle: bool) -> Diagnostic {
    match is_puzzle {
        true => mistake!("a cycle of moves has a positive total, so no total is the greatest"),
        false => mistake!("a move of a cycle gains, so endless play has no score")
            .hint("a scoring game may repeat a position only if no move in between has a `gain`"),
    }
}

fn false_relevance(engine: &Engine, position: &Position, best: i64, best_kept: i64) -> Diagnostic {
    let mut error = mistake!("this `known` rule is false");
    if let Ok(Some((hint, _))) = Machine::at(engine, position.parts[0].clone()).relevant_moves() {
        error = error.at(hint.rule.condition.body.span);
    }
    let [best, best_kept] = [best, best_kept].map(|value| engine.value_text(position, value));
    error
        .note(format!("the moves that it leaves give {best_kept} for the player to move at {}", brief(position)))
        .note(format!("another move gives {best}"))
}

fn false_claim(engine: &Engine, position: &Position, found: Option<i64>) -> Diagnostic {
    let claims = Machine::at(engine, position.parts[0].clone()).claims().unwrap_or_default();
    let mut error = mistake!("this `known` rule is false");
    if let Some(claim) = claims.iter().find(|claim| found.is_none_or(|value| !claim.admits(value))) {
        let text = |value| engine.value_text(position, value);
        let best = if engine.features(position).scores.is_some() { limits::SCORE } else { 1 };
        let claimed = match claim.upper {
            upper if upper == claim.lower => text(upper).to_string(),
            upper if upper == best => format!("at least {}", text(claim.lower)),
            upper => format!("at most {}", text(upper)),
        };
        error = error.at(claim.span).note(format!("it gives {claimed} for the player to move at {}", brief(position)));
    }
    error.note(match found {
        Some(value) => format!("a search without it gives {}", engine.value_text(position, value)),
        None => "that contradicts what the rules claim of the positions one move later".to_owned(),
    })
}
