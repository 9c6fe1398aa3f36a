//! Answers for positions whose integers are too large for any search, from a period or an automaton that is proved.

use std::sync::Arc;

use hissho_automata::games::{self, Solution, VALUE};
use hissho_automata::{Budget, Compiler, Formula, Linear};
use hissho_base::{Result, Severity};
use hissho_language::check::Power;
use hissho_language::interp::{Host, Machine, Move};
use hissho_language::symbolic::{self, Layout, Reading};
use hissho_language::value::{Part, Position, Value};
use hissho_prover::theorems::{Effort, TheoremProver};
use hissho_rules::lattice::Measure;
use num_bigint::BigInt;

use super::arrays;
use super::tables::SmallPositions;
use crate::Engine;
use crate::cache::integers::{is_no_theorem, open_statement};
use crate::cache::theorems::Proved;

/// A position is *large* if one integer is at least the first, and their product at least the second.
const LARGE: [f64; 2] = [500.0, 2e9];
/// The same where `known` rules say what to prove.
const LARGE_WITH_LEMMAS: [f64; 2] = [500.0, 2e5];
/// The most Grundy values that are computed to prove a period.
const MOST_HEAPS: usize = 1 << 19;
/// Steps for the moves of one position: beyond the first they are costly to try, and beyond the second no search is begun.
pub const MANY_MOVES: u64 = 500;
pub const TOO_MANY_MOVES: u64 = 20_000;

pub fn is_large(engine: &Engine, part: &Part) -> bool {
    let game = engine.world.game(&part.variant);
    let [largest, product] = if game.exact_lemmas.is_empty() { LARGE } else { LARGE_WITH_LEMMAS };
    let items = |field: &'_ Value| match field {
        Value::List(_) | Value::Tuple(_) => field.items().into_iter().flatten().take(games::WIDEST).collect(),
        _ => vec![field.clone()],
    };
    let sizes = |so_far: [f64; 2], value: &Value| match value {
        Value::Int(_) | Value::Big(_) => {
            value.as_float().map_or(so_far, |it| [so_far[0].max(it), so_far[1] * (it.abs() + 1.0)])
        }
        _ => so_far,
    };
    let found = part.state.fields.iter().fold([0.0, 1.0], |so_far, field| match field.owns_memory() {
        true => items(field).iter().fold(so_far, sizes),
        false => sizes(so_far, field),
    });
    let is_vouched_for = game.exact_lemmas.iter().any(|hint| hint.is_assumed);
    found[0] >= largest
        && found[1] >= product
        && !is_vouched_for
        && game.features.scores.is_none()
        && !game.features.is_puzzle
}

/// Whether listing its moves takes more than so many steps.
pub fn is_wider(engine: &Engine, part: &Part, steps: u64) -> bool {
    let moves = Machine::at(engine, part.clone()).with_steps(steps).legal_moves(usize::MAX);
    moves.is_err_and(|error| error.severity == Severity::Limit)
}

pub fn remember(engine: &Engine, layout: &Layout, solution: &Solution) {
    if layout.is_of_one_variant() {
        let proved = Proved::Solved(layout.clone(), solution.clone());
        engine.cache.theorems.keep(&layout.base.parts[0], proved);
    }
}

/// From what has been proved.
pub fn look_up(engine: &Engine, part: &Part, measure: Measure) -> Result<Option<i64>> {
    let is_misere = measure == Measure::Outcome { is_misere: true };
    let of_grundy = |value: i64| if measure == Measure::Grundy { value } else { 2 * value.signum() - 1 };
    for proved in engine.cache.theorems.of(part) {
        let value = match &*proved {
            Proved::Periodic { .. } if is_misere => None,
            Proved::Periodic { values, start } => {
                let beyond =
                    part.state.fields[0].as_big().ok().map(|heap| heap - start).filter(|it| *it >= BigInt::ZERO);
                beyond.and_then(|it| usize::try_from(it % values.len()).ok()).map(|at| of_grundy(values[at].into()))
            }
            Proved::Settled(layout, sets) => {
                let point = layout.point(part).filter(|_| measure == Measure::Outcome { is_misere: false });
                let holding = point
                    .and_then(|point| sets.iter().position(|it| it.accepts(|track| point[track as usize].clone())));
                holding.map(|at| [-1, 1][at])
            }
            Proved::Solved(layout, solution) => {
                let is_covered = |point: &Vec<BigInt>| solution.domain.accepts(|track| point[track as usize].clone());
                match (
                    layout.point(part).filter(is_covered).filter(|_| layout.base.is_misere == is_misere),
                    solution.measure,
                ) {
                    (None, _) => None,
                    (_, games::Measure::Outcome) if measure == Measure::Grundy => None,
                    (Some(point), games::Measure::Outcome) => {
                        Some(if solution.values.accepts(|track| point[track as usize].clone()) { -1 } else { 1 })
                    }
                    (Some(point), _) => grundy_value(solution, &point)?.map(of_grundy),
                }
            }
        };
        if value.is_some() {
            return Ok(value);
        }
    }
    Ok(None)
}

/// Those of a position that is won, if it has many moves and a theorem covers it.
pub fn winning_moves(engine: &Engine, position: &Position) -> Result<Option<Vec<Move>>> {
    let Some(part) = position.as_single() else { return Ok(None) };
    for proved in engine.cache.theorems.of(part) {
        let Proved::Solved(layout, solution) = &*proved else { continue };
        let is_covered = |point: Vec<BigInt>| solution.domain.accepts(|track| point[track as usize].clone());
        if layout.base.is_misere != position.is_misere
            || !layout.point(part).is_some_and(is_covered)
            || !is_wider(engine, part, MANY_MOVES)
        {
            continue;
        }
        let arguments = match symbolic::winning_arguments(engine, layout, solution, part) {
            Err(error) if is_no_theorem(&error) => None,
            arguments => arguments?,
        };
        let Some(arguments) = arguments else { continue };
        let mut winning = Vec::new();
        for played in Machine::new(engine, Power::Pure).with_only_arguments(&arguments).moves_of(position)? {
            let measure = Measure::Outcome { is_misere: position.is_misere };
            let proved = played.to.as_single().map(|child| look_up(engine, child, measure)).transpose()?.flatten();
            let Some(value) = engine.terminal_value(&played.to)?.or(proved) else { return Ok(None) };
            winning.extend((played.worth(value) > 0).then_some(played));
        }
        return Ok(Some(winning));
    }
    Ok(None)
}

/// If it fits 64 bits.
fn grundy_value(solution: &Solution, point: &[BigInt]) -> Result<Option<i64>> {
    let number = |track| point.get(track as usize).map_or(Linear::variable(track), |it| Linear::number(it.clone()));
    let mut compiler = Compiler::new(solution.values.table().system, Budget::new(u64::MAX));
    let value = compiler.automaton(&Formula::accepts(&solution.values, number))?.least(VALUE);
    Ok(value.and_then(|value| match solution.measure {
        games::Measure::PowerOfGrundy(base) => Some(value.to_radix_le(base.into()).1.len() as i64 - 1),
        _ => i64::try_from(value).ok(),
    }))
}

/// Once for each variant and measure.
pub fn try_to_prove(engine: &Engine, part: &Part, measure: Measure) -> Result<()> {
    if !engine.cache.theorems.note_attempt(part, measure) {
        return Ok(());
    }
    if measure == Measure::Grundy
        && let Some((rules, values)) = arrays::heap_values(engine, part, MOST_HEAPS)?
        && let Some((start, length)) = rules.period(&values)?
    {
        engine.cache.theorems.keep(part, Proved::Periodic { values: Arc::from(&values[start..][..length]), start });
        return Ok(());
    }
    match solve(engine, part, measure) {
        Err(error) if is_no_theorem(&error) => Ok(()),
        solved => solved,
    }
}

fn solve(engine: &Engine, part: &Part, measure: Measure) -> Result<()> {
    let game = engine.world().game(&part.variant);
    let statement = open_statement(part, measure == Measure::Outcome { is_misere: true });
    let reading = Reading::new(engine, &statement)?;
    let tables = SmallPositions::new(engine, &reading.layout);
    let mut prover = TheoremProver::new(engine, &reading, &tables, Effort::SLIGHT)?;
    if !game.exact_lemmas.is_empty() && measure == (Measure::Outcome { is_misere: false }) {
        match reading.lemmas(engine, &statement).and_then(|lemmas| prover.settle(&lemmas.claimed)) {
            Ok(Some(settled)) => engine.cache.theorems.keep(part, Proved::Settled(reading.layout.clone(), settled)),
            Err(error) if !is_no_theorem(&error) => return Err(error),
            _ => {}
        }
        if look_up(engine, part, measure)?.is_some() {
            return Ok(());
        }
    }
    let wanted = if measure == Measure::Grundy { games::Measure::Grundy } else { games::Measure::Outcome };
    if let Some(solution) = prover.solve(wanted)? {
        remember(engine, &reading.layout, &solution);
    }
    Ok(())
}
