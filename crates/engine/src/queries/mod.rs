//! Reads each query's arguments, asks the planner or the cache, and makes a value of the answer.

pub mod advice;
mod axes;
pub mod certificates;
mod conjectures;
mod counts;
mod discovery;
mod facts;
mod family;
pub mod files;
mod forms;
mod lookahead;
pub mod moves;
mod periods;
mod plots;
pub mod proofs;
mod quotients;
mod remarks;
pub mod report;
mod rows;
pub mod sorts;
#[cfg(feature = "databases")]
mod stored_moves;
mod sweep;
#[cfg(feature = "databases")]
pub mod tabulate;
mod theorems;
pub mod trees;
pub mod why;

use std::path::Path;

use hissho_base::{Result, bail};
use hissho_language::builtins::given;
use hissho_language::check::{Bound, Builtin, Query};
use hissho_language::symbolic::Statement;
use hissho_language::value::{Position, Record, Symbol, Value};
use hissho_presentation::formats::{Dialect, TreeStyle};
use hissho_rules::Trust;
use hissho_theory::forms::{LEFT, RIGHT};

use crate::cache::questions::{Perft, Solutions};
use crate::planner::{puzzles, unknown};
use crate::positions::record_of;
use crate::{Engine, cache};
use sweep::{Quantity, Sweep};

pub fn answer(engine: &Engine, query: Query, arguments: &Bound<Value>) -> Result<Value> {
    let name = Builtin::from(query).signature().name.as_str();
    let subject = &arguments[0];
    let named = &arguments.sweep;
    let position = || subject.as_position();
    let puzzle = || require_puzzle(engine, position()?, name);
    let flag = |index| arguments.get(index).map_or(Ok(false), Value::as_bool);
    let limit = |index| given(arguments, index).map_or(Ok(usize::MAX), Value::as_count);
    let path = |index: usize| arguments[index].as_str().map(Path::new);
    let values = |quantity| match (&named[..], given(arguments, 1)) {
        ([], None) => Sweep::over(engine, position()?, &[], None).value_of(position()?, quantity),
        (_, only) => Sweep::new(engine, position()?, named, only)?.values(quantity),
    };
    // `only` is the argument at that index.
    let swept = |only| Sweep::new(engine, position()?, named, given(arguments, only))?.with_an_axis(name);
    let is_data = !matches!(subject, Value::Position(_)) && named.is_empty();

    match query {
        Query::Moves => Ok(Value::list(engine.moves(position()?)?.into_iter().map(record_of))),
        Query::Options => moves::options(engine, position()?),
        Query::After => moves::after(engine, position()?, &arguments.rest).map(Value::from),
        Query::IsOver => Ok(engine.ending(position()?)?.is_some().into()),

        Query::Outcome => values(Quantity::Outcome),
        Query::Value => values(Quantity::Value),
        Query::Grundy => values(Quantity::Grundy),
        Query::Remoteness => values(Quantity::Remoteness),
        Query::Losing => points_with(Symbol::LOSS, &swept(1)?),
        Query::Winning => points_with(Symbol::WIN, &swept(1)?),
        Query::Table => table(swept(1)?, &arguments.rest),
        Query::Best => {
            let best = moves::best(engine, position()?, flag(1)?, usize::MAX)?;
            Ok(Value::list(best.into_iter().map(record_of)))
        }
        Query::BestLine => moves::best_line(engine, position()?),
        Query::Solve => report::report(engine, position()?),
        Query::Tree => trees::tree(engine, position()?, limit(1)?, flag(2)?),

        Query::Reachable => counts::reachable(engine, position()?, flag(1)?),
        Query::Layers => counts::layers(engine, position()?, limit(1)?, flag(2)?),
        Query::Perft => cache::ask(engine, position()?, &Perft { depth: arguments[1].as_count()? }).map(Value::from),
        Query::Census => counts::census(engine, position()?),
        Query::EstimateSize => {
            let root = position()?;
            let samples = arguments.get(1).map_or(Ok(100_000), Value::as_count)?;
            counts::estimate_size(engine, root, samples, limit(2)?)
        }

        Query::Solutions => {
            let mut goals = cache::ask(engine, puzzle()?, &Solutions {})?;
            goals.sort();
            Ok(goals.into())
        }
        Query::Shortest => Ok(puzzles::shortest(engine, puzzle()?)?.map(moves::records).into()),
        Query::Lines => moves::lines(engine, puzzle()?, limit(1)?),

        Query::Trace => sorts::trace(engine, arguments),
        Query::Counterexample => sorts::counterexample(engine, arguments),
        Query::Cost => sorts::cost(engine, arguments),

        Query::Classes => discovery::classes(engine, &subject.to_vec()?, named, given(arguments, 1)),
        Query::Refute => engine.trusting(Trust::Nothing, || discovery::refute(engine, &swept(2)?, &arguments[1])),
        Query::Theorem => theorems::theorem(engine, Statement::new(engine, arguments)?),
        Query::Period if is_data && arguments.rest.is_empty() => periods::of_list(subject),
        Query::Period => periods::period(engine, swept(1)?, &arguments.rest),
        Query::Guess if is_data => conjectures::guess_items(engine, subject),
        Query::Guess => conjectures::guess(engine, &swept(1)?, true),
        Query::GuessGrundy => conjectures::guess(engine, &swept(1)?, false),
        Query::Plot => plots::plot(engine, subject, named, given(arguments, 1)),

        Query::Canonical => forms::canonical(engine, subject, named),
        Query::OutcomeClass => forms::outcome_class(engine, subject),
        Query::Temperature => Ok(forms::heat(engine, subject)?.temperature.clone().into()),
        Query::Mean => Ok(forms::heat(engine, subject)?.mean.clone().into()),
        Query::AtomicWeight => forms::atomic_weight(engine, subject),
        Query::Thermograph => forms::thermograph(engine, subject),
        Query::LeftOptions => forms::options(engine, subject, LEFT),
        Query::RightOptions => forms::options(engine, subject, RIGHT),
        Query::LeftStop => forms::operate(engine, arguments, |forms, [x]| Ok(forms.stops(x)?[LEFT].clone())),
        Query::RightStop => forms::operate(engine, arguments, |forms, [x]| Ok(forms.stops(x)?[RIGHT].clone())),
        Query::Birthday => forms::operate(engine, arguments, |forms, [x]| forms.birthday(x)),
        Query::Reduced => forms::operate(engine, arguments, |forms, [x]| forms.reduced(x)),
        Query::Cool => forms::operate(engine, arguments, forms::cool),
        Query::Heat => forms::operate(engine, arguments, |forms, [x, by]| forms.heated(x, by)),
        Query::Overheat => forms::operate(engine, arguments, |forms, [x, unit, by]| forms.overheated(x, unit, by)),
        Query::Norton => forms::operate(engine, arguments, |forms, [x, unit]| forms.norton_product(x, unit)),
        Query::OrdinalSum => forms::ordinal_sum(engine, subject, &arguments[1]),
        Query::Onside => forms::side(engine, subject, LEFT),
        Query::Offside => forms::side(engine, subject, RIGHT),

        Query::Genus => values(Quantity::Genus),
        Query::MisereQuotient => quotients::quotient(engine, &Sweep::new(engine, position()?, named, None)?),

        Query::Save => files::save(engine, subject, path(1)?, TreeStyle::new(given(arguments, 2), flag(3)?)?),
        Query::Load => files::load(engine, path(0)?, Dialect::new(given(arguments, 1), given(arguments, 2))?),
        Query::Prove => files::prove(engine, subject, path(1)?),
        Query::Tabulate => files::tabulate(engine, position()?, path(1)?),
    }
}

fn require_puzzle<'p>(engine: &Engine, position: &'p Position, query: &str) -> Result<&'p Position> {
    if !engine.features(position).is_puzzle {
        bail!("`{query}` is for puzzles"; hint: "for a game, there are `best_line` and `reachable`");
    }
    Ok(position)
}

fn points_with(outcome: Symbol, sweep: &Sweep) -> Result<Value> {
    let points = sweep.points_with(outcome)?;
    unknown::note_unknowns(sweep.engine, sweep.unknowns.get());
    Ok(points)
}

fn table<'a>(mut sweep: Sweep<'a>, rest: &'a [Value]) -> Result<Value> {
    let table = sweep.table_with(rest, "table")?;
    Ok(Record { kind: "table", fields: Vec::new(), view: Some(Box::new(table)) }.into())
}
