//! Single points: where a formula holds, and where a candidate is truly wrong.

use std::sync::Arc;

use hissho_automata::games::{FIRST_ARGUMENT, Measure, Solution, VALUE};
use hissho_automata::{Automaton, Compiler, Formula, Linear, Track};
use hissho_base::{Diagnostic, Result};
use hissho_language::interp::Host;
use hissho_language::symbolic::Reading;
use hissho_language::value::Value;

use super::Point;

const SPARE: Track = FIRST_ARGUMENT - 1;

/// In dictionary order.
pub fn first_point(reading: &Reading, formula: &Formula, compiler: &mut Compiler) -> Result<Option<Point>> {
    let mut points = compiler.automaton(formula)?;
    let mut point = Point::new();
    for track in 0..reading.layout.width as Track {
        let Some(least) = points.least(track) else { return Ok(None) };
        points = compiler.automaton(&(Formula::of(&points) & Formula::holds(track, least.clone())))?;
        point.push(least);
    }
    Ok(Some(point))
}

/// Fails with the first error whose formula holds somewhere, and names such a position.
pub fn refuse_any<'e>(
    host: &dyn Host,
    reading: &Reading,
    errors: impl IntoIterator<Item = (Formula, &'e Diagnostic)>,
    compiler: &mut Compiler,
) -> Result<()> {
    for (formula, error) in errors {
        if compiler.is_satisfiable(&formula)? {
            let position =
                first_point(reading, &formula, compiler)?.and_then(|it| reading.layout.position(host, &it).ok());
            let place = position.map(|position| format!("as at {}", Value::from(position).brief()));
            return Err(place.into_iter().fold(error.clone(), Diagnostic::note));
        }
    }
    Ok(())
}

/// All that they lead to ranks lower, and so has no flaw. By induction the values are right there, and so wrong here.
pub fn least_flaws(reading: &Reading, solution: &Solution, compiler: &mut Compiler) -> Result<Option<Formula>> {
    let flaws = solution.flaws(&reading.game);
    if !compiler.is_satisfiable(&flaws)? {
        return Ok(None);
    }
    let mut flaws = Formula::of(&compiler.automaton(&flaws)?);
    for sum in &solution.rank {
        let mut least = flaws.clone() & Formula::less(sum.clone(), Linear::default());
        if !compiler.is_satisfiable(&least)? {
            let with_sum = compiler.automaton(&(flaws & Formula::equal(sum.clone(), Linear::variable(SPARE))))?;
            let is_least = Formula::holds(SPARE, with_sum.least(SPARE).unwrap_or_default());
            least = Formula::exists(&[SPARE], vec![Formula::of(&with_sum) & is_least]);
        }
        flaws = Formula::of(&compiler.automaton(&least)?);
    }
    Ok(Some(flaws))
}

/// The values, with those that the recurrence gives at the flaws.
pub fn mended(
    reading: &Reading,
    solution: &Solution,
    flaws: Formula,
    compiler: &mut Compiler,
) -> Result<Arc<Automaton>> {
    let values = Formula::of(&solution.values);
    if solution.measure == Measure::Outcome {
        return compiler.automaton(&values.differs_from(&flaws));
    }
    let is_missing = |track: Track| {
        let are_others = solution.options(&reading.game, track).into_iter().map(|option| !option);
        Formula::all([flaws.clone(), solution.measure.is_value(track)].into_iter().chain(are_others))
    };
    let is_smaller = Formula::less(Linear::variable(SPARE), Linear::variable(VALUE));
    let is_mex = is_missing(VALUE) & !Formula::exists(&[SPARE], vec![is_missing(SPARE), is_smaller]);
    compiler.automaton(&((values & !flaws.clone()) | is_mex))
}
