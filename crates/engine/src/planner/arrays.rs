//! When a dense array takes the place of a search.

use hissho_base::{Result, memory};
use hissho_compiler::Points;
use hissho_language::symbolic;
use hissho_language::value::{Part, Position, State};
use hissho_rules::lattice::{FILLED, Measure, Point};
use hissho_rules::{Halt, Step, Trust};
use hissho_solvers::dense::Array;
use hissho_solvers::{Method, dense};
use hissho_theory::heaps::HeapRules;

use crate::cache::questions::Grundy;
use crate::planner::{Worth, grundy, theorems};
use crate::{Backend, Engine, cache};

/// Expansions that a search gets before an array is tried.
const FIRST_BUDGET: u64 = 1 << 14;
/// And that it gets on large integers, before a theorem is looked for.
const BUDGET_BEFORE_A_THEOREM: u64 = 1 << 17;
/// A searched position costs about as much time and memory as this many entries.
const ENTRIES_PER_POSITION: u64 = 256;

/// Below this heap, a kernel is done before the rules would be analysed.
const SPARSE_FROM: usize = 2_000;
/// About what compiling a search for one member of a family would cost.
const ENTRIES_FOR_A_MEMBER: usize = 1 << 14;

/// With fewer points, a search is done before an array's code would be compiled.
const LEAST_FOR_ARRAY: usize = 200;
/// How much larger than the sweep its array may be.
const ENTRIES_PER_POINT: usize = 16;

pub fn value_by_search_or_array(engine: &Engine, position: &Position) -> Result<Option<(i64, Method)>> {
    let found = measure(engine, &position.parts[0], Measure::Outcome { is_misere: position.is_misere });
    found.map(Some).map_err(|halt| cache::explained(engine, position, *halt))
}

/// How many entries an array may have that serves a sweep of so many points, if one is worth filling.
pub fn budget_for_sweep(engine: &Engine, points: usize) -> Option<usize> {
    let entries = points.saturating_mul(ENTRIES_PER_POINT);
    if points >= LEAST_FOR_ARRAY {
        Some(entries.max(1 << 20))
    } else {
        engine.family.is_some().then_some(entries.max(ENTRIES_FOR_A_MEMBER))
    }
}

/// What an array must hold to give the position's outcome, or else its Grundy value.
pub fn measure_for(engine: &Engine, position: &Position, is_outcome: bool) -> Option<Measure> {
    if is_outcome && !engine.falls_apart(position) {
        return Some(Measure::Outcome { is_misere: position.is_misere });
    }
    grundy::obstacle_to_grundy(engine, position).is_none().then_some(Measure::Grundy)
}

/// The fields as a point, if an array could hold the position's value.
pub fn point_of(engine: &Engine, part: &Part) -> Option<Point> {
    let features = engine.world.game(&part.variant).features;
    let is_suited = engine.options.backend != Backend::Interpreter && !features.is_puzzle && features.scores.is_none();
    Points::point_of(&part.state).filter(|_| is_suited)
}

/// Fills an array around two corners, unless one holds both. Says whether a larger budget might fill more.
pub fn fill_array(engine: &Engine, part: &Part, measure: Measure, corners: [&[i64]; 2], budget: usize) -> Result<bool> {
    let holds_both = |array: &Array| corners.iter().all(|corner| array.get(corner, part.state.turn).is_some());
    if cache::array(engine, part, measure).is_some_and(|array| holds_both(&array)) {
        return Ok(false);
    }
    if measure == Measure::Grundy && fill_by_sparse_space(engine, part, corners[0][0].max(corners[1][0]), budget)? {
        return Ok(false);
    }
    let bound =
        |pick: fn(i64, i64) -> i64| corners[0].iter().zip(corners[1]).map(|(a, b)| pick(*a, *b)).collect::<Point>();
    if budget.saturating_mul(measure.bytes()) > memory::available() {
        cache::forget_arrays(engine);
    }
    let mut points = Points::new(engine, part, engine.family.as_ref());
    let Some(array) = dense::fill(&mut points, measure, &bound(i64::min), &bound(i64::max), budget)? else {
        return Ok(false);
    };
    let is_cramped = array.is_cramped;
    if !is_cramped || corners.iter().any(|corner| array.get(corner, part.state.turn).is_some()) {
        cache::keep_array(engine, part, measure, array);
    }
    Ok(is_cramped && budget < memory::available())
}

/// Says whether the game is a take-and-break game, and now has an array from 0 to `last`.
fn fill_by_sparse_space(engine: &Engine, part: &Part, last: i64, budget: usize) -> Result<bool> {
    if last < SPARSE_FROM as i64 || last as u64 >= budget.min(memory::available() / 8) as u64 {
        return Ok(false);
    }
    let Some((_, values)) = heap_values(engine, part, last as usize + 1)? else { return Ok(false) };
    cache::keep_array(engine, part, Measure::Grundy, Array::of_grundy_values(&values));
    Ok(true)
}

/// The rules of a take-and-break game, and up to so many of its Grundy values.
pub fn heap_values(engine: &Engine, part: &Part, count: usize) -> Result<Option<(HeapRules, Vec<u16>)>> {
    let has_one_heap = engine.world.game(&part.variant).features.split.is_some() && part.state.fields.len() == 1;
    let rules = if has_one_heap { symbolic::heap_rules(engine, part, 0)? } else { None };
    let Some(rules) = rules.filter(|rules| !rules.breaks.is_empty()) else { return Ok(None) };
    let value = |heap: usize| {
        let state = State { fields: vec![heap.into()], turn: 0 };
        // Arrays serve every query, so they rest on no assumption.
        let (value, _) =
            engine.trusting(Trust::Nothing, || self::measure(engine, &part.with(state), Measure::Grundy)).ok()?;
        u16::try_from(value).ok().filter(|&value| value < FILLED)
    };
    let first = rules.first_values().filter(|&count| count < SPARSE_FROM);
    let Some(mut values) = first.and_then(|count| (0..count).map(value).collect()) else { return Ok(None) };
    rules.extend(&mut values, count)?;
    Ok(Some((rules, values)))
}

/// Where an array is likely to be quicker than even a short search.
fn fill_at_once(engine: &Engine, part: &Part, measure: Measure, point: &[i64]) -> Result<()> {
    let is_held =
        || cache::array(engine, part, measure).is_some_and(|array| array.get(point, part.state.turn).is_some());
    if let Some(family) =
        engine.family.as_ref().filter(|family| !is_held() && family.suits_points.get() && family.fits(part))
    {
        fill_array(engine, part, measure, [point, point], ENTRIES_FOR_A_MEMBER)?;
        family.suits_points.set(is_held());
    } else if measure == Measure::Grundy && !is_held() {
        fill_by_sparse_space(engine, part, point[0].saturating_add(point[0] / 4), usize::MAX)?;
    }
    Ok(())
}

fn search(engine: &Engine, part: &Part, measure: Measure, budget: u64) -> Step<(i64, Method), Position> {
    match measure {
        Measure::Grundy => cache::ask_part(engine, part, false, &Grundy {}, budget),
        Measure::Outcome { is_misere } => cache::ask_part(engine, part, is_misere, &Worth {}, budget),
    }
}

/// Large integers may still leave little play, so a short search comes first.
fn by_theorem(engine: &Engine, part: &Part, measure: Measure) -> Step<Option<(i64, Method)>, Position> {
    let proved = || Ok(theorems::look_up(engine, part, measure)?.map(|value| (value, Method::Theorem)));
    if engine.cache.theorems.was_attempted(part, measure) || proved()?.is_some() {
        return proved();
    }
    if !theorems::is_wide(engine, part) {
        let searched = search(engine, part, measure, BUDGET_BEFORE_A_THEOREM);
        if !matches!(searched.as_ref().map_err(|halt| &**halt), Err(Halt::Spent)) {
            return searched.map(Some);
        }
    }
    theorems::try_to_prove(engine, part, measure)?;
    proved()
}

/// A search and an array take turns, each with eight times its last budget. Which is better depends on how much
/// of the box play reaches, and this way the worse one costs only a share of the time.
pub fn measure(engine: &Engine, part: &Part, measure: Measure) -> Step<(i64, Method), Position> {
    if theorems::is_large(engine, part)
        && let Some(found) = by_theorem(engine, part, measure)?
    {
        return Ok(found);
    }
    let point = point_of(engine, part);
    point.iter().try_for_each(|point| fill_at_once(engine, part, measure, point))?;
    let mut budget = if point.is_some() { FIRST_BUDGET } else { u64::MAX };
    loop {
        if let Some(value) =
            point.as_ref().and_then(|point| cache::array(engine, part, measure)?.get(point, part.state.turn))
        {
            return Ok((value, Method::Array));
        }
        let searched = search(engine, part, measure, budget);
        let (Err(Halt::Spent), Some(point)) = (searched.as_ref().map_err(|halt| &**halt), &point) else {
            return searched;
        };
        let may_grow = fill_array(
            engine,
            part,
            measure,
            [point, point],
            usize::try_from(budget * ENTRIES_PER_POSITION).unwrap_or(usize::MAX),
        )?;
        budget = if may_grow { 8 * budget } else { u64::MAX };
    }
}
