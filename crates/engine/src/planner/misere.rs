//! Impartial games in misère play: the genus, and the outcomes of sums from a quotient.

use hissho_base::{Result, mistake};
use hissho_language::value::Position;
use hissho_rules::Halt;
use hissho_solvers::Method;
use hissho_theory::misere::Genus;

use crate::cache::questions::GenusOf;
use crate::cache::quotients::{self, KnownQuotient};
use crate::halts::with_cycle;
use crate::planner::grundy;
use crate::positions::brief;
use crate::{Engine, cache};

/// A quotient that nobody has asked for is given up beyond so many elements.
const MOST_UNASKED_ELEMENTS: usize = 1_000;

/// The position in normal play, unless it cannot have what is wanted.
pub fn impartial(engine: &Engine, position: &Position, wanted: &str) -> Result<Position> {
    let normal = Position { is_misere: false, ..position.clone() };
    match grundy::obstacle_to_grundy(engine, &normal) {
        Some(why) => Err(mistake!("{} has no {wanted}: {why}", brief(position)).hint("`outcome` works for any game")),
        None => Ok(normal),
    }
}

pub fn genus(engine: &Engine, position: &Position, wanted: &str) -> Result<Genus> {
    let normal = impartial(engine, position, wanted)?;
    let none = |why: &str| mistake!("{} has no {wanted}: {why}", brief(position)).hint("`outcome` works for any game");
    cache::ask_whole(engine, &normal, &GenusOf {}).map_err(|halt| match *halt {
        Halt::Cycle(cycle) => with_cycle(none("play meets a cycle"), &cycle),
        Halt::NotLost(end) => none(&format!("in normal play the player to move does not lose at {}", brief(&end))),
        halt => cache::explained(engine, &normal, halt),
    })
}

/// Gives up where the quotient is too large, or there is none.
pub fn value_by_quotient(engine: &Engine, position: &Position) -> Result<Option<(i64, Method)>> {
    quotients::with_quotient(engine, &position.parts, |known, parts| {
        let numbers: Vec<_> = position.parts.iter().map(|part| parts.number(&known.equivalent(part))).collect();
        let KnownQuotient { of_parts, is_stuck, .. } = known;
        for &number in &numbers {
            if !*is_stuck {
                *is_stuck =
                    of_parts.add(parts, number, MOST_UNASKED_ELEMENTS, &|work| engine.budget.spend(work))?.is_some();
            }
        }
        let value = |element| if of_parts.quotient.is_lost(element) { -1 } else { 1 };
        Ok(of_parts.element_of(&numbers).map(|element| (value(element), Method::Quotient)))
    })
}
