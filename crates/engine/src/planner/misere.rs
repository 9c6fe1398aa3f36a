//! Impartial games in misère play: the genus, and the outcomes of sums from a quotient.

use hissho_base::{Result, Severity, mistake};
use hissho_language::symbolic;
use hissho_language::value::{Part, Position, State};
use hissho_rules::Halt;
use hissho_solvers::Method;
use hissho_theory::misere::Genus;

use crate::cache::NumberedParts;
use crate::cache::questions::GenusOf;
use crate::cache::quotients::{self, HeapPeriod, KnownQuotient};
use crate::halts::with_cycle;
use crate::planner::grundy;
use crate::positions::brief;
use crate::{Engine, cache};

/// Up to here, heaps are taken as they come.
const LARGE_HEAP: usize = 1_000;
const WORK_FOR_A_PERIOD: u64 = 1 << 28;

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

/// For a sum of one game's heaps, of which some is too large to be searched.
pub fn look_for_a_period(engine: &Engine, position: &Position) -> Result<()> {
    let is_large =
        |part: &&Part| matches!(&part.state.fields[..], [heap] if heap.as_big().is_ok_and(|it| it > LARGE_HEAP.into()));
    let is_of_one_game = |large: &&Part| position.parts.iter().all(|part| part.variant.id == large.variant.id);
    let Some(part) = position.parts.iter().find(is_large).filter(is_of_one_game) else { return Ok(()) };
    let search = |known: &mut KnownQuotient, parts: &mut NumberedParts| {
        let is_covered = known.period.as_ref().is_some_and(|period| period.reduced(&position.parts).is_some());
        if !is_covered && !std::mem::replace(&mut known.has_sought_a_period, true) {
            known.period = period_of_heaps(engine, part, known, parts)?.or(known.period.take());
        }
        Ok(())
    };
    match engine.unless_spent(WORK_FOR_A_PERIOD, || quotients::with_quotient(engine, &position.parts, search)) {
        Err(error) if error.severity != Severity::Mistake => Err(error),
        _ => Ok(()),
    }
}

/// Adds ever larger heaps to the quotient, until they prove one.
fn period_of_heaps(
    engine: &Engine,
    part: &Part,
    known: &mut KnownQuotient,
    parts: &mut NumberedParts,
) -> Result<Option<HeapPeriod>> {
    let Some(rules) = symbolic::heap_rules(engine, part, 0)? else { return Ok(None) };
    let heap = |size: usize| part.with(State { fields: vec![size.into()], turn: 0 });
    let mut numbers = Vec::new();
    for size in 0..=LARGE_HEAP {
        numbers.push(parts.number(&heap(size)));
        known.add(engine, parts, numbers[size])?;
        let element = |&number| u16::try_from(known.of_parts.element_of(&[number])?).ok();
        let Some(elements) = numbers.iter().map(element).collect::<Option<Vec<_>>>() else { break };
        if let Some((start, length)) = rules.period(&elements)? {
            return Ok(Some(HeapPeriod { least: heap(0), field: 0, start: start as i64, length: length as i64 }));
        }
    }
    Ok(None)
}

/// Gives up where the quotient is too large, or there is none.
pub fn value_by_quotient(engine: &Engine, position: &Position) -> Result<Option<(i64, Method)>> {
    quotients::with_quotient(engine, &position.parts, |known, parts| {
        let numbers: Vec<_> = known.equivalents(&position.parts).iter().map(|part| parts.number(part)).collect();
        numbers.iter().try_for_each(|&number| known.add(engine, parts, number))?;
        let of_parts = &known.of_parts;
        let value = |element| if of_parts.quotient.is_lost(element) { -1 } else { 1 };
        Ok(of_parts.element_of(&numbers).map(|element| (value(element), Method::Quotient)))
    })
}
