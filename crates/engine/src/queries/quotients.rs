//! `misere_quotient`.

use hissho_base::{Diagnostic, Result, Severity, memory, mistake};
use hissho_language::value::{Map, Part, Position, Record, Value};
use hissho_presentation::render;
use hissho_rules::PartId;
use hissho_solvers::quotients::{Obstacle, PartQuotient};
use hissho_theory::misere::{Element, Presentation, Quotient};

use super::periods;
use super::sweep::{Sweep, member_for};
use crate::Engine;
use crate::cache::NumberedParts;
use crate::cache::quotients::{self, HeapPeriod, KnownQuotient};
use crate::planner::misere;
use crate::positions::brief;

/// On the way to a quotient, monoids may be several times as large as it.
const MOST_ELEMENTS: usize = 8_000;
/// For each swept heap.
const MOST_WORK: u64 = 1 << 30;

pub fn quotient(engine: &Engine, sweep: &Sweep) -> Result<Value> {
    let mut points = Vec::new();
    let mut heaps = Vec::new();
    sweep.find(&mut Vec::new(), &mut |point| {
        let heap = misere::impartial(engine, &sweep.position(point)?, "misère quotient")?;
        memory::push(&mut points, if point.is_empty() { heap.clone().into() } else { member_for(point) })?;
        memory::push(&mut heaps, heap).map(|()| false)
    })?;
    let all_parts: Vec<_> = heaps.iter().flat_map(|heap| heap.parts.iter().cloned()).collect();
    quotients::with_quotient(engine, &all_parts, |known, parts| {
        let mut of_parts = PartQuotient::default();
        let mut numbers = Vec::new();
        for (at, heap) in heaps.iter().enumerate() {
            let order = of_parts.quotient.order();
            let so_far = |error: Diagnostic| match at > 0 && error.severity >= Severity::Limit {
                true => error.note(format!("up to {} the quotient has {order} elements", brief(&heaps[at - 1]))),
                false => error,
            };
            numbers.push(add(engine, &mut of_parts, parts, heap).map_err(so_far)?);
        }
        let elements: Vec<_> = numbers.iter().filter_map(|sum| of_parts.element_of(sum)).collect();
        let period = period(engine, sweep, &heaps, &elements)?;
        let record = record(&of_parts.quotient, points, &elements, period.as_ref())?;
        if period.is_some() || known.period.is_none() {
            *known = KnownQuotient { of_parts, period, ..KnownQuotient::default() };
        }
        Ok(record)
    })
}

fn record(quotient: &Quotient, points: Vec<Value>, elements: &[Element], period: Option<&HeapPeriod>) -> Result<Value> {
    let Presentation { generators, relations, words } = quotient.presentation()?;
    let relations: Vec<_> = relations.iter().map(|sides| sides.join(" = ")).collect();
    let lost: Vec<_> = (0..).zip(&words).filter(|it| quotient.is_lost(it.0)).map(|it| it.1.clone()).collect();
    let of_heaps: Vec<_> =
        points.into_iter().zip(elements).map(|(point, &it)| (point, words[it as usize].clone())).collect();
    let presentation = format!("<{} | {}>", generators.join(", "), relations.join(", "));
    let view =
        render::quotient(quotient.order(), &presentation, &lost, &of_heaps, period.map(|it| [it.start, it.length]));
    let fields = vec![
        ("order", quotient.order().into()),
        ("proved", period.is_some().into()),
        ("presentation", presentation.into()),
        ("generators", Value::list(generators)),
        ("relations", Value::list(relations)),
        ("lost", Value::list(lost)),
        ("elements", of_heaps.into_iter().map(|(point, word)| (point, word.into())).collect::<Map>().into()),
    ];
    Ok(Record { kind: "quotient", fields, view: Some(Box::new(view)) }.into())
}

/// Gives the numbers of its parts.
fn add(
    engine: &Engine,
    of_parts: &mut PartQuotient,
    parts: &mut NumberedParts,
    heap: &Position,
) -> Result<Vec<PartId>> {
    let text = |part: &Part| brief(&Position::single(part.clone(), false));
    let numbers: Vec<_> = heap.parts.iter().map(|part| parts.number(part)).collect();
    for &number in &numbers {
        let add = || of_parts.add(parts, number, MOST_ELEMENTS, &|work| engine.budget.spend(work));
        match engine.unless_spent(MOST_WORK, add)?.unwrap_or(Some(Obstacle::Size(number))) {
            Some(Obstacle::Cycle(part)) => {
                return Err(mistake!(
                    "{} has no misère quotient: play can come back to {}",
                    brief(heap),
                    text(parts.part(part))
                ));
            }
            Some(Obstacle::Size(part)) => {
                let message = format!("with {} the misère quotient is infinite or too large", text(parts.part(part)));
                return Err(Diagnostic::limit(message));
            }
            None => {}
        }
    }
    Ok(numbers)
}

/// By the periodicity theorem of Plambeck and Siegel.
fn period(engine: &Engine, sweep: &Sweep, heaps: &[Position], elements: &[Element]) -> Result<Option<HeapPeriod>> {
    let ([(name, _)], Some(part)) = (&sweep.plan.axes[..], heaps.first().and_then(Position::as_single)) else {
        return Ok(None);
    };
    let values: Vec<_> = elements.iter().map(|&element| element.into()).collect();
    let period = periods::of_additive_values(engine, sweep, &values)?.filter(|period| period.is_proved);
    let field = part.variant.game().fields.iter().position(|field| field == name);
    Ok(period.zip(field).and_then(|(period, field)| {
        let start = heaps[period.start].parts[0].state.fields[field].to_int()?;
        Some(HeapPeriod { least: part.clone(), field, start, length: period.length as i64 })
    }))
}
