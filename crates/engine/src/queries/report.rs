//! `solve`: the answer, and how it was found.

use hissho_base::{Cause, Result, limits, watch};
use hissho_language::value::{Position, Record, Symbol, Value};
use hissho_presentation::render;
use hissho_rules::lattice::Measure;
use hissho_solvers::Method;

use crate::hints::HintKind;
use crate::planner::{grundy, puzzles, unknown};
use crate::positions::record_of;
use crate::queries::moves;
use crate::{Engine, cache, hints, planner};

pub fn report(engine: &Engine, position: &Position) -> Result<Value> {
    let start = engine.console.now();
    let positions = watch::all_positions();
    let (value, method) = planner::value(engine, position)?;
    let (outcome, best) = match moves::best(engine, position, false, usize::MAX) {
        Err(error) if error.cause == Cause::UnknownEnding => (unknown::outcome(engine, position)?, None),
        best => (Symbol::outcome(value), Some(Value::list(best?.into_iter().map(record_of)))),
    };
    // Grundy values have no use for a database or a `known` rule, which may be all that brings the game within reach.
    let grundy = match method == Method::Database || hints::rests_on(engine, position, HintKind::Known) {
        true => engine.within(limits::NODES_FOR_MOVES, || grundy::grundy(engine, position))?.and_then(Result::ok),
        false => grundy::grundy(engine, position)?.ok(),
    };
    let is_searched = !matches!(method, Method::Ending | Method::Database);
    let claims = if is_searched { hints::claims(engine, position) } else { Default::default() };
    let (value, method) = match engine.features(position).costs {
        Some(_) => (puzzles::best_route(engine, position)?.map(|route| puzzles::total(&route)), Method::BestFirst),
        None => ((outcome != Symbol::UNKNOWN).then_some(value), method),
    };
    let (name, reason) = method.name_and_reason();
    let measure = match method {
        Method::Array => Some(Measure::Outcome { is_misere: position.is_misere }),
        Method::Grundy => Some(Measure::Grundy),
        _ => None,
    };
    let array = position.as_single().zip(measure).and_then(|(part, measure)| cache::array(engine, part, measure));
    let name = array.map_or_else(|| name.to_owned(), |array| format!("{name}, by {}", array.method));
    let fields = vec![
        ("outcome", outcome.into()),
        ("value", value.into()),
        ("grundy", grundy.into()),
        ("best", best.into()),
        ("method", format!("{name}, since {reason}").into()),
        ("claims", Value::list(claims)),
        ("nodes", (watch::all_positions() - positions).into()),
        ("seconds", Value::Float((engine.console.now() - start).as_secs_f64())),
    ];
    let view = render::report(&position.clone().into(), &fields);
    Ok(Record { kind: "report", fields, view: Some(Box::new(view)) }.into())
}
