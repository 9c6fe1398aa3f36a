//! When a dense array takes the place of a search.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use hissho_base::{Result, memory, watch};
use hissho_compiler::Family;
use hissho_language::symbolic;
use hissho_language::value::{Part, Position, State};
use hissho_rules::lattice::{FILLED, Measure, Point, Region};
use hissho_rules::{Halt, Step, Trust};
use hissho_solvers::Method;
use hissho_sweeps::{Array, Filling, Request};
use hissho_theory::heaps::HeapRules;

use crate::cache::arrays::Effort;
use crate::cache::questions::Grundy;
use crate::planner::theorems::{MANY_MOVES, TOO_MANY_MOVES};
use crate::planner::{Worth, grundy, theorems};
use crate::{Backend, Engine, Options, cache};

/// Expansions that a search gets before an array is tried.
const FIRST_BUDGET: u64 = 1 << 14;
/// And that it gets on large integers, before a theorem is looked for.
const BUDGET_BEFORE_A_THEOREM: u64 = 1 << 17;
/// A searched position costs about as much time and memory as this many entries.
const ENTRIES_PER_POSITION: u64 = 256;

/// What one more question counts for, besides its search.
const POSITIONS_PER_QUESTION: u64 = 32;
/// How much larger an array may get at once, for a point outside it.
const MOST_GROWTH: usize = 8;

/// Below this heap, a kernel is done before the rules would be analysed.
const SPARSE_FROM: usize = 2_000;
/// About what compiling a search for one member of a family would cost.
const ENTRIES_FOR_A_MEMBER: usize = 1 << 14;

/// For an array that comes before any search.
const ENTRIES_FOR_MANY_MOVES: usize = 1 << 23;

/// With fewer points, a search is done before an array's code would be compiled.
const LEAST_FOR_ARRAY: usize = 200;
/// How much larger than the sweep its array may be.
const ENTRIES_PER_POINT: usize = 16;

pub fn value_by_search_or_array(engine: &Engine, position: &Position) -> Result<Option<(i64, Method)>> {
    let found = measure(engine, &position.parts[0], Measure::Outcome { is_misere: position.is_misere });
    found.map(Some).map_err(|halt| cache::explained(engine, position, *halt))
}

/// Whether [`budget_for_sweep`] could give one.
pub fn may_serve(engine: &Engine, points: usize) -> bool {
    points >= LEAST_FOR_ARRAY || engine.cache.arrays.family().is_some()
}

/// How many entries an array may have that serves a sweep of so many points, if one is worth filling.
pub fn budget_for_sweep(engine: &Engine, part: &Part, points: usize) -> Option<usize> {
    let entries = points.saturating_mul(ENTRIES_PER_POINT);
    if points >= LEAST_FOR_ARRAY {
        Some(entries.max(1 << 20))
    } else {
        family_of(engine, part).map(|_| entries.max(ENTRIES_FOR_A_MEMBER))
    }
}

pub fn family_of(engine: &Engine, part: &Part) -> Option<Arc<Family>> {
    engine.cache.arrays.family().filter(|family| family.fits(part))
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
    is_suited.then(|| hissho_sweeps::point_of(&part.state))?
}

/// Sweeps that each reach a little further, as from a comprehension, cost a few times what the last does.
pub fn fill_for_sweep(
    engine: &Engine,
    part: &Part,
    measure: Measure,
    corners: [&[i64]; 2],
    budget: usize,
) -> Result<()> {
    let mut effort = engine.cache.arrays.effort(part, measure);
    corners.iter().rev().try_for_each(|corner| grow_array(engine, part, measure, corner, &mut effort))?;
    engine.cache.arrays.keep_effort(part, measure, effort);
    fill_array(engine, part, measure, corners, budget).map(drop)
}

pub(super) fn fill_array(
    engine: &Engine,
    part: &Part,
    measure: Measure,
    corners: [&[i64]; 2],
    budget: usize,
) -> Result<bool> {
    fill_with(hissho_sweeps::fill, engine, part, measure, corners, budget)
}

/// Fills an array around two corners, unless one holds both. Says whether a larger budget might fill more.
fn fill_with(
    fill: fn(&Request) -> Result<Filling>,
    engine: &Engine,
    part: &Part,
    measure: Measure,
    corners: [&[i64]; 2],
    budget: usize,
) -> Result<bool> {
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
        engine.cache.arrays.forget();
    }
    engine.cache.arrays.meet(part);
    let family = family_of(engine, part);
    let Options { threads, tuning, .. } = engine.options;
    let request = Request {
        host: engine,
        part,
        family: family.as_deref(),
        measure,
        low: bound(i64::min),
        high: bound(i64::max),
        budget,
        threads,
        derives: tuning.derives_sweeps,
        large: tuning.large_array,
    };
    let serves = |array: &Array| corners.iter().any(|corner| array.get(corner, part.state.turn).is_some());
    let (array, is_cramped) = match fill(&request)? {
        Filling::Whole(array) => (Some(array), false),
        Filling::Cramped(array) => (array.filter(serves), true),
        Filling::Unsuited => (None, false),
    };
    array.into_iter().for_each(|array| engine.cache.arrays.keep(part, array));
    Ok(is_cramped && budget < memory::available())
}

/// Says whether the game is a take-and-break game, and now has an array from 0 to `last`.
fn fill_by_sparse_space(engine: &Engine, part: &Part, last: i64, budget: usize) -> Result<bool> {
    if last < SPARSE_FROM as i64 || last as u64 >= budget.min(memory::available() / 8) as u64 {
        return Ok(false);
    }
    let Some((_, values)) = heap_values(engine, part, last as usize + 1)? else { return Ok(false) };
    engine.cache.arrays.keep(part, Array::of_heaps(&values));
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
    let Some(values) = first.and_then(|count| (0..count).map(value).collect::<Option<Vec<_>>>()) else {
        return Ok(None);
    };
    let values = rules.extend(&values, count)?;
    Ok(Some((rules, values)))
}

fn held(engine: &Engine, part: &Part, measure: Measure, point: &[i64]) -> Option<(i64, Method)> {
    Some((engine.cache.arrays.value(part, measure, point)?, Method::Array))
}

/// The corners of a box that holds the region and the point. Where it grows, it gains so many eighths, but does not pass 1.
fn around(region: &Region, point: &[i64], eighths: i64) -> [Point; 2] {
    let mut corners = [point.to_vec(), point.to_vec()];
    for axis in &region.axes {
        let at = point[axis.field];
        let more = (axis.high.saturating_sub(axis.low) / 8).saturating_mul(eighths);
        let floor = if at > 0 { 1 } else { i64::MIN };
        corners[0][axis.field] = if at < axis.low { at.saturating_sub(more).max(floor) } else { axis.low };
        corners[1][axis.field] = if at > axis.high { at.saturating_add(more) } else { axis.high };
    }
    corners
}

/// A point just outside an array is likely to be followed by more, so the array grows by more each time.
fn grow_array(engine: &Engine, part: &Part, measure: Measure, point: &[i64], effort: &mut Effort) -> Result<()> {
    let array = cache::array(engine, part, measure).filter(|array| array.region().index(point, 0).is_none());
    let Some(region) = array.map(|array| array.region().clone()) else { return Ok(()) };
    let [low, high] = around(&region, point, 1 << effort.growths.min(3));
    let sides = low.iter().zip(&high).map(|(low, high)| high.abs_diff(*low) as f64 + 1.0);
    let budget = region.entries().max(ENTRIES_FOR_A_MEMBER).saturating_mul(MOST_GROWTH);
    if effort.may_grow && sides.product::<f64>() <= budget as f64 {
        fill_array(engine, part, measure, [&low, &high], budget)?;
        effort.growths += 1;
        effort.may_grow = held(engine, part, measure, point).is_some();
    }
    Ok(())
}

/// Where an array is likely to be quicker than even a short search.
fn fill_at_once(engine: &Engine, part: &Part, measure: Measure, point: &[i64], effort: &mut Effort) -> Result<()> {
    let is_held = || held(engine, part, measure, point).is_some();
    grow_array(engine, part, measure, point, effort)?;
    engine.cache.arrays.meet(part);
    if let Some(family) = family_of(engine, part).filter(|family| !is_held() && family.suits_points.load(Relaxed)) {
        fill_array(engine, part, measure, [point, point], ENTRIES_FOR_A_MEMBER)?;
        family.suits_points.store(is_held(), Relaxed);
    } else if measure == Measure::Grundy && !is_held() {
        fill_by_sparse_space(engine, part, point[0].saturating_add(point[0] / 4), usize::MAX)?;
    }
    // A search holds all the moves of each position on its path.
    let is_far_out = point.iter().any(|at| at.unsigned_abs() >= MANY_MOVES);
    let is_first = effort.searched == 0 && effort.failures == 0;
    if is_far_out && is_first && !is_held() && theorems::is_wider(engine, part, MANY_MOVES) {
        fill_with(hissho_sweeps::fill_by_shapes, engine, part, measure, [point, point], ENTRIES_FOR_MANY_MOVES)?;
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
    if !theorems::is_wider(engine, part, TOO_MANY_MOVES) {
        let searched = search(engine, part, measure, BUDGET_BEFORE_A_THEOREM);
        if !matches!(searched.as_ref().map_err(|halt| &**halt), Err(Halt::Spent)) {
            return searched.map(Some);
        }
    }
    theorems::try_to_prove(engine, part, measure)?;
    proved()
}

pub fn measure(engine: &Engine, part: &Part, measure: Measure) -> Step<(i64, Method), Position> {
    let point = point_of(engine, part);
    if let Some(found) = point.as_ref().and_then(|point| held(engine, part, measure, point)) {
        return Ok(found);
    } else if theorems::is_large(engine, part)
        && let Some(found) = by_theorem(engine, part, measure)?
    {
        return Ok(found);
    }
    let Some(point) = point else { return search(engine, part, measure, u64::MAX) };
    let mut effort = engine.cache.arrays.effort(part, measure);
    let found = take_turns(engine, part, measure, &point, &mut effort);
    engine.cache.arrays.keep_effort(part, measure, effort);
    found
}

/// Searches and an array take turns, each with eight times its last budget. Which is better depends on how much
/// of the box play reaches, and this way the worse one costs only a share of the time. Many short searches count as one long one.
fn take_turns(
    engine: &Engine,
    part: &Part,
    measure: Measure,
    point: &[i64],
    effort: &mut Effort,
) -> Step<(i64, Method), Position> {
    fill_at_once(engine, part, measure, point, effort)?;
    let mut may_grow = true;
    loop {
        if let Some(found) = held(engine, part, measure, point) {
            return Ok(found);
        } else if !may_grow {
            return search(engine, part, measure, u64::MAX);
        }
        let budget = FIRST_BUDGET << (3 * effort.failures).min(40);
        if let Some(left) = budget.checked_sub(effort.searched).filter(|&left| left > 0) {
            let before = watch::positions();
            let searched = search(engine, part, measure, left);
            if !matches!(searched.as_ref().map_err(|halt| &**halt), Err(Halt::Spent)) {
                return searched.inspect(|_| effort.searched += watch::positions() - before + POSITIONS_PER_QUESTION);
            }
        }
        let entries = usize::try_from(budget * ENTRIES_PER_POSITION).unwrap_or(usize::MAX);
        may_grow = fill_array(engine, part, measure, [point, point], entries)?;
        effort.searched = 0;
        effort.failures += u32::from(held(engine, part, measure, point).is_none());
    }
}
