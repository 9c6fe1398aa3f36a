//! `period`: finds the least one, and whether a theorem proves it.

use std::fmt;

use hissho_base::{Diagnostic, Result, Severity, bail, memory};
use hissho_language::builtins::operators;
use hissho_language::check::tree::Binary;
use hissho_language::check::{Builtin, table};
use hissho_language::symbolic::{self, Statement};
use hissho_language::value::{Axis, Callable, Deep, Function, Record, Symbol, Value, View};
use hissho_presentation::render::Table;
use hissho_prover::theorems::Effort;
use hissho_rules::Trust;
use hissho_theory::forms::with_forms;
use hissho_theory::heaps::HeapRules;
use hissho_theory::period;
use hissho_theory::period::Period;
use indexmap::IndexSet;

use super::sweep::{Quantity, Sweep};
use super::theorems::{Ruling, with_judge};
use crate::Engine;

/// The most values, to the end of the first period, that automata are asked about.
const LONGEST_FOR_AUTOMATA: usize = 200;

/// What `prove` needs. It prints as any other period does.
pub struct ProvedPeriod {
    text: String,
    pub statement: Statement,
    /// Its start and its length, if the theorem of Guy and Smith proves it.
    pub of_heaps: Option<[u32; 2]>,
}

impl fmt::Display for ProvedPeriod {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl View for ProvedPeriod {
    fn is_one_line(&self) -> bool {
        true
    }
}

/// Integers as they are, and else a number for each different item. Says which.
fn numbers(items: &Value) -> Result<(Vec<i64>, bool)> {
    memory::ensure(items.size()?, 3 * size_of::<i64>())?;
    let small = |item: Value| item.to_int().filter(|number| number.unsigned_abs() < 1 << 62);
    if let Some(integers) = items.items()?.map(small).collect() {
        return Ok((integers, true));
    }
    let mut seen = IndexSet::new();
    Ok((items.items()?.map(|item| seen.insert_full(item).0 as i64).collect(), false))
}

/// `of` names the sequence.
fn record(period: Period, start: Value, saltus: Value, of: &str) -> Record {
    let fields = vec![
        ("start", start),
        ("length", period.length.into()),
        ("saltus", saltus),
        ("proved", period.is_proved.into()),
        ("of", of.into()),
    ];
    Record { kind: "period", fields, view: None }
}

pub fn of_list(items: &Value) -> Result<Value> {
    Ok(unproved(items)?.map(|(period, saltus)| record(period, (period.start + 1).into(), saltus, "items")).into())
}

/// With its saltus, which may be a form.
fn unproved(items: &Value) -> Result<Option<(Period, Value)>> {
    let (values, may_rise) = numbers(items)?;
    let least = period::least(&values, may_rise, |_, _| false)?;
    let is_short = |item: Value| item.as_form().is_ok_and(|form| with_forms(|forms| forms.is_short(form)));
    if least.is_some() || may_rise || !items.items()?.all(is_short) {
        return Ok(least.map(|period| (period, period.saltus.into())));
    }
    let items = items.to_vec()?;
    let rise = |from: usize, length: usize| operators::binary(&items[from + length], Binary::Subtract, &items[from]);
    let steps = (1..items.len()).map(|at| rise(at - 1, 1)).collect::<Result<Vec<_>>>()?;
    let least = period::least(&numbers(&steps.into())?.0, false, |_, _| false)?;
    least.map(|period| Ok((period, rise(period.start, period.length)?))).transpose()
}

/// What a proof needs besides the values: each player's rules, and where the other player's outcomes begin to repeat.
struct Grounds {
    first_heap: i64,
    rules: Vec<HeapRules>,
    other_starts: Option<Vec<usize>>,
}

/// A period can be `proved`, so its values rest on no assumption.
pub fn period<'a>(engine: &Engine, mut sweep: Sweep<'a>, function: &'a [Value]) -> Result<Value> {
    if sweep.plan.axes.len() != 1 {
        bail!("`period` sweeps exactly one name"; hint: "give the others one value each");
    }
    engine.trusting(Trust::Nothing, || {
        let table = sweep.table_with(function, "period")?;
        if function.is_empty() {
            of_table(engine, &sweep, &table)
        } else {
            of_function(engine, &sweep, &table, &function[0])
        }
    })
}

fn of_function(engine: &Engine, sweep: &Sweep, table: &Table, function: &Value) -> Result<Value> {
    let adds_up =
        [Builtin::Canonical, Builtin::Grundy].map(table::function).contains(function) && !sweep.plan.base.is_misere;
    let proved = if adds_up { of_additive_values(engine, sweep, &numbers(&table.values)?.0)? } else { None };
    let found = match proved.filter(|period| period.is_proved) {
        Some(period) => Some((period, Value::Int(0))),
        None => unproved(&table.values)?,
    };
    let Some((period, saltus)) = found else { return Ok(Value::None) };
    Ok(record(period, sweep.plan.axes[0].1.items()?.nth(period.start).into(), saltus, &table.heading).into())
}

/// Of numbers that stand for values which tell what any sum is worth.
pub fn of_additive_values(engine: &Engine, sweep: &Sweep, values: &[i64]) -> Result<Option<Period>> {
    by_window(engine, sweep, values, false, grounds(engine, sweep, true)?.as_ref())
}

/// The least period, which is proved if the sweep is long enough for the grounds.
fn by_window(
    engine: &Engine,
    sweep: &Sweep,
    values: &[i64],
    may_rise: bool,
    grounds: Option<&Grounds>,
) -> Result<Option<Period>> {
    let name = sweep.plan.axes[0].0;
    let last_needed = |start: usize, length: usize| {
        let Grounds { first_heap, rules, other_starts } = grounds?;
        let start = other_starts.as_ref().map_or(start, |starts| starts[length].max(start)) as i64 + first_heap;
        let last = rules.iter().map(|rules| rules.last_needed(start, length as i64)).max()?;
        Some((last, last < first_heap + values.len() as i64))
    };
    let proves = |start, length| last_needed(start, length).is_some_and(|(_, is_reached)| is_reached);
    let Some(period) = period::least(values, may_rise, proves)? else { return Ok(None) };
    if let Some((last, false)) = last_needed(period.start, period.length).filter(|_| period.saltus == 0) {
        engine
            .console
            .note(&Diagnostic::new(Severity::Note, format!("to prove this period, sweep `{name}` at least to {last}")));
    }
    Ok(Some(period))
}

fn of_table(engine: &Engine, sweep: &Sweep, table: &Table) -> Result<Value> {
    let (values, may_rise) = numbers(&table.values)?;
    let grounds = self::grounds(engine, sweep, table.heading == "grundy")?;
    let Some(mut period) = by_window(engine, sweep, &values, may_rise, grounds.as_ref())? else {
        return Ok(Value::None);
    };
    let start: Value = sweep.plan.axes[0].1.items()?.nth(period.start).into();
    let is_by_window = period.is_proved;
    let suits_automata =
        (grounds.is_none() || period.saltus != 0) && period.start + period.length <= LONGEST_FOR_AUTOMATA;
    let statement = if is_by_window || suits_automata { statement(sweep, table, period)? } else { None };
    if let Some(statement @ Statement { claim: Some(claim), .. }) = statement.as_ref().filter(|_| !is_by_window) {
        let ruling = with_judge(engine, statement, Effort::SLIGHT, |judge| judge.decide(claim))?;
        period.is_proved = matches!(ruling, Ok(Ruling::Holds(_)));
    }
    let plain = || record(period, start.clone(), period.saltus.into(), &table.heading);
    let Some(statement) = statement.filter(|_| period.is_proved) else { return Ok(plain().into()) };
    let of_heaps = start.to_int().and_then(|start| Some([start.try_into().ok()?, period.length.try_into().ok()?]));
    let of_heaps = of_heaps.filter(|_| is_by_window && table.heading == "grundy");
    let view = ProvedPeriod { text: Value::from(plain()).to_string(), statement, of_heaps };
    Ok(Record { view: Some(Box::new(view)), ..plain() }.into())
}

/// That the period goes on for ever.
fn statement(sweep: &Sweep, table: &Table, period: Period) -> Result<Option<Statement>> {
    let (name, axis) = &sweep.plan.axes[0];
    let position = sweep.position(&[])?;
    let first =
        first_of_run(axis).filter(|&first| first >= 0 && position.as_single().is_some() && table.heading != "value");
    let Some(first) = first else { return Ok(None) };
    let claimed =
        |value: Value| if let Value::Symbol(outcome) = value { (outcome == Symbol::LOSS).into() } else { value };
    let values: Vec<_> = table.values.items()?.take(period.start + period.length).map(claimed).collect();
    let text = symbolic::periodic_claim(name, first, first + period.start as i64, &values, period.saltus);
    let claim = Function { callable: Callable::Parsed, label: text.into(), captures: Deep::default(), context: None };
    let axes = vec![((*name).to_owned(), Axis::From(first.into()))];
    Ok(Some(Statement { position, axes, claim: Some(claim.into()), only: None }))
}

/// Of consecutive integers.
fn first_of_run(axis: &Value) -> Option<i64> {
    let Value::List(list) = axis else { return None };
    let is_consecutive =
        list.iter().zip(list.iter().skip(1)).all(|(a, b)| a.to_int().is_some_and(|a| b.to_int() == a.checked_add(1)));
    list.get(0).and_then(|first| first.to_int()).filter(|first| is_consecutive && first.unsigned_abs() < 1 << 40)
}

fn grounds(engine: &Engine, sweep: &Sweep, values_add_up: bool) -> Result<Option<Grounds>> {
    let (name, axis) = &sweep.plan.axes[0];
    let Some(first_heap) = first_of_run(axis) else { return Ok(None) };
    let position = sweep.position(&[first_heap.into()])?;
    let Some(part) = position.as_single().filter(|_| !engine.has_unknown(&position) && !sweep.is_scoring()) else {
        return Ok(None);
    };
    // Outcomes do not tell what a sum is worth.
    let read = |part, field| {
        Ok::<_, Diagnostic>(
            symbolic::heap_rules(engine, part, field)?.filter(|it| values_add_up || it.leave_one_heap()),
        )
    };
    let Some(field) = part.variant.game().fields.iter().position(|field| field == name) else { return Ok(None) };
    let Some(own) = read(part, field)? else { return Ok(None) };
    let Some(waiter) = part.passed().mover() else {
        return Ok(Some(Grounds { first_heap, rules: vec![own], other_starts: None }));
    };

    let passed = part.passed();
    let Some(other) = read(&passed, field)? else { return Ok(None) };
    if values_add_up {
        return Ok(Some(Grounds { first_heap, rules: vec![own, other], other_starts: None }));
    }
    let named = [("turn".to_owned(), waiter.into()), ((*name).to_owned(), axis.clone())];
    let outcomes = match Sweep::new(engine, &position, &named, None)?.values(Quantity::Outcome) {
        Err(error) if error.severity == Severity::Mistake => return Ok(None),
        outcomes => outcomes?,
    };
    Ok(Some(Grounds {
        first_heap,
        rules: vec![own, other],
        other_starts: Some(period::starts(&numbers(&outcomes)?.0)?),
    }))
}
