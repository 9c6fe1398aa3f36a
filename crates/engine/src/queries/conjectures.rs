//! `guess` and `guess_grundy`: gathers the facts, tests on a wider sweep, and makes records of what holds.

use hissho_base::text::counted;
use hissho_base::{Diagnostic, Result, Severity, limits, memory, mistake, watch};
use hissho_language::check::Power;
use hissho_language::interp::Machine;
use hissho_language::value::{List, Record, Symbol, Value};
use hissho_theory::guess;
use hissho_theory::guess::{Fact, Term};

use super::sweep::{Plan, Quantity, Sweep};
use crate::Engine;
use crate::planner::unknown;

const MOST_SHOWN: usize = 3;
const MOST_WIDER_POINTS: usize = 20_000;
/// Facts on which a conjecture's parsed text is checked against the search's own arithmetic.
const CHECKED_FACTS: usize = 2_000;

fn facts_of(sweep: &Sweep, quantity: Quantity) -> Result<Vec<Fact>> {
    let mut facts = Vec::new();
    sweep.table_of(quantity)?.for_each(&mut |point, value| {
        let whole = |value: &Value| {
            value.to_int().ok_or_else(|| mistake!("a formula needs integers, but {} is swept", value.described()))
        };
        let value = match value {
            Value::Symbol(outcome) if outcome == Symbol::UNKNOWN => return Ok(()),
            Value::Symbol(outcome) => (outcome == Symbol::LOSS).into(),
            value => value.as_int()?,
        };
        memory::push(&mut facts, Fact { point: point.iter().map(whole).collect::<Result<_>>()?, value })
    })?;
    Ok(facts)
}

/// Each range goes on upward, by as much as the budget of points allows.
fn widened<'a>(sweep: &Sweep<'a>, most: f64) -> Option<Plan<'a>> {
    let mut plan = sweep.plan.clone();
    let points = sweep.size_below(0) as f64;
    let factor = (MOST_WIDER_POINTS as f64 / points).powf(1.0 / plan.axes.len() as f64);
    for (name, axis) in &mut plan.axes {
        if let Value::List(list) = axis
            && let List::Range { start, len } = **list
        {
            // Each value of a parameter is a variant to make.
            let longer = (len as f64 * factor.min(if sweep.is_parameter(name) { 2.0 } else { most })) as i64;
            *axis = List::range(start, start.checked_add(longer - 1)?).ok()?.into();
        }
    }
    (factor > 1.1).then_some(plan)
}

pub fn guess(engine: &Engine, sweep: &Sweep, is_truth: bool) -> Result<Value> {
    let quantity = match is_truth {
        true => Quantity::Outcome,
        false if sweep.is_scoring() => Quantity::Value,
        false => Quantity::Grundy,
    };
    let mut facts = facts_of(sweep, quantity)?;
    unknown::note_unknowns(engine, sweep.unknowns.get());
    if facts.len() < guess::FEWEST_FACTS {
        let note = format!("a conjecture needs at least {}", counted(guess::FEWEST_FACTS as u64, "point"));
        engine.console.note(&Diagnostic::new(Severity::Note, note));
    }
    let longest = guess::longest(&facts);
    let mut found = guess::conjectures(&mut facts, is_truth, longest)?;
    let wider = if found.is_empty() { None } else { wider_facts(engine, sweep, quantity)? };
    let (wider_range, mut wider) = wider.filter(|(_, wider)| wider.len() > facts.len()).unzip();
    if let Some(wider) = &mut wider {
        // All that were found have fitted an accident of the small range.
        if !found.iter().any(|formula| guess::holds(formula, wider)) {
            found.extend(guess::conjectures(wider, is_truth, longest)?);
        }
        found.sort_by_cached_key(|formula| !guess::holds(formula, wider));
    }
    let names: Vec<_> = sweep.plan.axes.iter().map(|axis| axis.0.to_owned()).collect();
    let mut records = Vec::new();
    let mut shown = Vec::new();
    let mut best = None;
    for formula in found {
        let text = formula.text(&names);
        let holds_wider = wider.as_ref().map(|wider| guess::holds(&formula, wider));
        let (best_length, best_holds) = best.unwrap_or((formula.length(), holds_wider));
        let is_repeat = |earlier: &Term| earlier.text(&names) == text || guess::are_alike(earlier, &formula, &facts);
        let is_rival = formula.length() <= best_length + 2 && holds_wider == best_holds && !shown.iter().any(is_repeat);
        if records.len() < MOST_SHOWN
            && is_rival
            && let Some(test) = parsed(engine, &formula, &names, &facts, is_truth)?
        {
            let evidence = match (&wider, &wider_range) {
                (Some(wider), Some(range)) if holds_wider == Some(true) => {
                    Evidence { points: wider.len(), range: range.clone(), holds_wider, failing_range: None }
                }
                _ => {
                    let range = range_text(&sweep.plan);
                    Evidence { points: facts.len(), range, holds_wider, failing_range: wider_range.clone() }
                }
            };
            records.push(record(&formula, &names, test, quantity, evidence));
            shown.push(formula);
            best = Some((best_length, best_holds));
        }
    }
    Ok(records.into())
}

/// With their range. Nothing where that is not cheap, or where the rules fail beyond what was asked.
fn wider_facts(engine: &Engine, sweep: &Sweep, quantity: Quantity) -> Result<Option<(String, Vec<Fact>)>> {
    for plan in [10.0, 2.5].into_iter().filter_map(|most| widened(sweep, most)) {
        let range = range_text(&plan);
        match engine.within(limits::NODES_FOR_A_WIDER_SWEEP, || facts_of(&Sweep::of(engine, plan), quantity)) {
            Err(error) if error.severity < Severity::Interrupted && !error.is_out_of_resources() => {}
            Ok(None) => {}
            facts => return Ok(facts?.map(|facts| (range, facts))),
        }
    }
    Ok(None)
}

/// The function that the text stands for. Nothing if it differs, as where a swept name hides a built-in.
fn parsed(engine: &Engine, formula: &Term, names: &[String], facts: &[Fact], is_truth: bool) -> Result<Option<Value>> {
    let test = engine.world.parse_function(&format!("fn({}) = {}", names.join(", "), formula.text(names)))?;
    let agrees = |fact: &Fact| {
        let claimed = Machine::new(engine, Power::Pure).apply(&test, fact.point.iter().map(|&it| (None, it.into())));
        claimed == Ok(if is_truth { Value::Bool(fact.value == 1) } else { fact.value.into() })
    };
    let is_faithful = facts.iter().step_by(facts.len().div_ceil(CHECKED_FACTS)).all(agrees);
    watch::check().map(|()| is_faithful.then_some(test))
}

/// The points that a conjecture is known to fit.
struct Evidence {
    points: usize,
    range: String,
    holds_wider: Option<bool>,
    failing_range: Option<String>,
}

/// Such as `a = 0..40, b = 0..40`.
fn range_text(plan: &Plan) -> String {
    let values = |axis: &Value| match axis {
        Value::List(list) if let List::Range { start, len: len @ 1.. } = **list => {
            format!("{start}..{}", start + (len as i64 - 1))
        }
        _ => axis.brief(),
    };
    plan.axes.iter().map(|(name, axis)| format!("{name} = {}", values(axis))).collect::<Vec<_>>().join(", ")
}

fn record(formula: &Term, names: &[String], test: Value, quantity: Quantity, evidence: Evidence) -> Value {
    let Evidence { points, range, holds_wider, failing_range } = evidence;
    let claim = match quantity {
        Quantity::Outcome => "lost just when",
        Quantity::Grundy => "the Grundy value is",
        _ => "the value is",
    };
    let text = formula.text(names);
    let mathematics = formula.as_mathematics(names).map(|it| format!("\n  That is, {it}.")).unwrap_or_default();
    let failure = failing_range.map(|range| format!(", but fails within {range}")).unwrap_or_default();
    let fit = format!("It fits {} of {range}{failure}.", counted(points as u64, "point"));
    let view = format!("conjecture: {claim} {text}{mathematics}\n  {fit}");
    let fields = vec![
        ("text", text.into()),
        ("test", test),
        ("points", points.into()),
        ("range", range.into()),
        ("wider", holds_wider.into()),
    ];
    Record { kind: "conjecture", fields, view: Some(Box::new(view)) }.into()
}
