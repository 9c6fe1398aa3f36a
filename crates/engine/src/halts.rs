//! The words for why a solver halted.

use hissho_base::{Cause, Diagnostic, mistake};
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
        Halt::FalseKnown { position, claimed, found } => false_claim(engine, &position, claimed, found),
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

fn false_claim(engine: &Engine, position: &Position, claimed: i64, found: Option<i64>) -> Diagnostic {
    let part = &position.parts[0];
    let rule = Machine::at(engine, part.clone()).known().ok().flatten().map_or(0, |(index, _)| index);
    let claim =
        format!("it gives {} for the player to move at {}", engine.value_text(position, claimed), brief(position));
    let error = mistake!("this `known` rule is false").at(engine.world.game(&part.variant).known[rule]
        .rule
        .condition
        .body
        .span);
    error.note(claim).note(match found {
        Some(value) => format!("a search without it gives {}", engine.value_text(position, value)),
        None => "that contradicts what the rules claim of the positions one move later".to_owned(),
    })
}
