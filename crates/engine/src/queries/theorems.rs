//! `theorem`: tries a claim on small positions and then for all, or looks for one.

use hissho_automata::games::{Measure, Solution};
use hissho_base::{Diagnostic, Result, Severity, limits, mistake};
use hissho_language::builtins::operators;
use hissho_language::check::{Builtin, Power};
use hissho_language::interp::Machine;
use hissho_language::symbolic::{Reading, Statement};
use hissho_language::value::{Axis, List, Record, Value};
use hissho_presentation::formats::mathematics;
use hissho_presentation::render::{Finding, Theorem};
use hissho_prover::theorems::{Effort, TheoremProver, Verdict};
use hissho_rules::Trust;

use super::sweep::{Sweep, member_for};
use super::{conjectures, discovery};
use crate::Engine;
use crate::cache::integers::is_no_theorem;
use crate::planner::tables::SmallPositions;
use crate::planner::theorems::remember;

/// About how many points a claim is tried on first, and how many a conjecture is drawn from.
const TRIED_POINTS: f64 = 400.0;
const GUESSED_POINTS: f64 = 1_700.0;
const LONGEST_SIDE: usize = 400;

/// A point has a value for each swept name.
pub enum Ruling {
    Holds(Solution),
    FailsAt(Vec<Value>),
    Undecided(Diagnostic),
}

/// Decides claims about one sweep.
pub struct Judge<'a> {
    engine: &'a Engine,
    statement: &'a Statement,
    reading: &'a Reading,
    prover: TheoremProver<'a>,
}

/// An inner error is the reason why nothing can be proved of that sweep.
pub fn with_judge<T>(
    engine: &Engine,
    statement: &Statement,
    effort: Effort,
    work: impl FnOnce(&mut Judge) -> Result<T>,
) -> Result<Result<T>> {
    let reason = |error: Diagnostic| if is_no_theorem(&error) { Ok(Err(error)) } else { Err(error) };
    let reading = match Reading::new(engine, statement) {
        Ok(reading) => reading,
        Err(error) => return reason(error),
    };
    let tables = SmallPositions::new(engine, &reading.layout);
    match TheoremProver::new(engine, &reading, &tables, effort) {
        Ok(prover) => work(&mut Judge { engine, statement, reading: &reading, prover }).map(Ok),
        Err(error) => reason(error),
    }
}

impl Judge<'_> {
    pub fn decide(&mut self, claim: &Value) -> Result<Ruling> {
        let Judge { engine, statement, reading, .. } = *self;
        match reading.claim(engine, statement, claim).and_then(|claim| self.prover.decide(engine, &claim)) {
            Ok(Verdict::Proved(solution)) => {
                remember(engine, &reading.layout, &solution);
                Ok(Ruling::Holds(solution))
            }
            Ok(Verdict::Refuted(point)) => Ok(Ruling::FailsAt(
                statement.names().into_iter().map(|name| reading.layout.value_of(name, &point)).collect(),
            )),
            Err(error) if is_no_theorem(&error) => Ok(Ruling::Undecided(error)),
            Err(error) => Err(error),
        }
    }

    fn learn(&mut self) -> Result<Ruling> {
        match self.prover.solve(Measure::Outcome) {
            Ok(Some(solution)) => {
                remember(self.engine, &self.reading.layout, &solution);
                Ok(Ruling::Holds(solution))
            }
            Ok(None) => Ok(Ruling::Undecided(mistake!("no formula was proved, and no automaton that fits a table"))),
            Err(error) if is_no_theorem(&error) => Ok(Ruling::Undecided(error)),
            Err(error) => Err(error),
        }
    }

    fn record(&mut self, statement: Statement, ruling: Ruling) -> Result<Value> {
        let Ruling::Holds(solution) = ruling else { return Ok(without_proof(self.engine, statement, ruling)) };
        let automaton = match self.prover.recogniser(&statement, &solution) {
            Ok(recogniser) => Value::from(recogniser),
            Err(error) if is_no_theorem(&error) => {
                return Ok(without_proof(self.engine, statement, Ruling::Undecided(error)));
            }
            Err(error) => return Err(error),
        };
        let is_of_outcomes = claims_outcomes(self.engine, &statement);
        let latex = mathematics::theorem(self.engine, &statement, is_of_outcomes, &automaton.to_string());
        let width = self.reading.layout.width;
        Ok(record(self.engine, statement, Finding::Proved { solution, width, automaton, latex }, Value::None))
    }
}

pub fn theorem(engine: &Engine, statement: Statement) -> Result<Value> {
    engine.trusting(Trust::Nothing, || {
        let claim = statement.claim.clone();
        if let Some(point) =
            claim.as_ref().map(|claim| small_counterexample(engine, &statement, claim)).transpose()?.flatten()
        {
            return Ok(without_proof(engine, statement, Ruling::FailsAt(point)));
        }
        let judged = with_judge(engine, &statement, Effort::FULL, |judge| {
            let claim = if claim.is_some() { claim } else { proved_conjecture(engine, &statement)? };
            let ruling = match &claim {
                Some(claim) => judge.decide(claim)?,
                None => judge.learn()?,
            };
            judge.record(Statement { claim, ..statement.clone() }, ruling)
        })?;
        Ok(judged.unwrap_or_else(|why| without_proof(engine, statement, Ruling::Undecided(why))))
    })
}

/// The first values of each axis, for about so many points in all.
fn corner(engine: &Engine, statement: &Statement, points: f64) -> Result<Vec<(String, Value)>> {
    fn first_values(engine: &Engine, axis: &Axis, side: usize) -> Result<Value> {
        match axis {
            Axis::From(first) => operators::range(&first.clone().into(), &(first + side - 1u8).into()),
            Axis::Values(Value::List(list)) if let List::Range { len, .. } = **list => {
                Ok(list.slice(0..len.min(side)).into())
            }
            Axis::Values(values) => Ok(Value::list(values.items()?.take(LONGEST_SIDE))),
            Axis::Product(factors) => {
                let factors = factors.iter().map(|it| first_values(engine, it, side)).collect::<Result<Vec<_>>>()?;
                let arguments = Builtin::Cartesian.signature().bind([(None, factors.into())])?;
                Machine::new(engine, Power::Pure).builtin(Builtin::Cartesian, arguments)
            }
        }
    }
    let count = |axis: &Axis| if let Axis::Product(factors) = axis { factors.len() } else { 1 };
    let dimensions: usize = statement.axes.iter().map(|(_, axis)| count(axis)).sum();
    let side = (points.powf(1.0 / dimensions as f64) as usize).clamp(1, LONGEST_SIDE);
    statement.axes.iter().map(|(name, axis)| Ok((name.clone(), first_values(engine, axis, side)?))).collect()
}

/// By the solvers, so it needs no reading of the rules. Mistakes in the claim show here too.
fn small_counterexample(engine: &Engine, statement: &Statement, claim: &Value) -> Result<Option<Vec<Value>>> {
    let named = corner(engine, statement, TRIED_POINTS)?;
    let sweep = Sweep::over(engine, &statement.position, &named, statement.only.as_ref());
    match engine.within(limits::NODES_FOR_A_CLAIM, || discovery::first_wrong_point(engine, &sweep, claim)) {
        Err(error) if error.severity == Severity::Limit && is_no_theorem(&error) => Ok(None),
        point => point.map(Option::flatten),
    }
}

fn proved_conjecture(engine: &Engine, statement: &Statement) -> Result<Option<Value>> {
    let named = corner(engine, statement, GUESSED_POINTS)?;
    let sweep = Sweep::over(engine, &statement.position, &named, statement.only.as_ref());
    match engine.within(limits::NODES_FOR_A_WIDER_SWEEP, || conjectures::proved_test(engine, &sweep, statement)) {
        Err(error) if is_no_theorem(&error) => Ok(None),
        test => test.map(Option::flatten),
    }
}

/// As its first value that can be had shows.
fn claims_outcomes(engine: &Engine, statement: &Statement) -> bool {
    let first_value = |claim: &Value| {
        let named = corner(engine, statement, TRIED_POINTS)?;
        let sweep = Sweep::over(engine, &statement.position, &named, statement.only.as_ref());
        let mut point = statement.axes.iter().map(|axis| axis.1.first()).collect::<Result<Vec<_>>>()?;
        let mut kept = Vec::new();
        if sweep.find(&mut kept, &mut |_| Ok(true))? {
            point = kept;
        }
        discovery::claimed(engine, &sweep, claim, &point)
    };
    statement.claim.as_ref().is_none_or(|claim| !first_value(claim).is_ok_and(|value| value.is_number()))
}

pub fn point_text(names: &[&str], point: &[Value]) -> String {
    names.iter().zip(point).map(|(name, value)| format!("{name} = {value:?}")).collect::<Vec<_>>().join(", ")
}

fn without_proof(engine: &Engine, statement: Statement, ruling: Ruling) -> Value {
    let (finding, counterexample) = match ruling {
        Ruling::FailsAt(point) => (Finding::Refuted(point_text(&statement.names(), &point)), member_for(&point)),
        Ruling::Undecided(why) => (Finding::Undecided(reason_text(engine, &why)), Value::None),
        Ruling::Holds(_) => unreachable!("a proof gets its automaton"),
    };
    record(engine, statement, finding, counterexample)
}

fn reason_text(engine: &Engine, why: &Diagnostic) -> String {
    let place = why.span.and_then(|span| {
        let (file, text) = engine.world.program.files.get(&span.file)?;
        let line = text[..span.range().start].matches('\n').count() + 1;
        let code = hissho_presentation::render::clipped(text[span.range()].lines().next()?, 40);
        Some(format!("in `{code}` at line {line} of {file}"))
    });
    [why.message.clone()].into_iter().chain(place).chain(why.notes.iter().cloned()).collect::<Vec<_>>().join(", ")
}

fn record(engine: &Engine, statement: Statement, finding: Finding, counterexample: Value) -> Value {
    let (holds, why, automaton) = match &finding {
        Finding::Proved { automaton, .. } => (Some(true), None, Some(automaton.clone())),
        Finding::Refuted(_) => (Some(false), None, None),
        Finding::Undecided(why) => (None, Some(why.as_str()), None),
    };
    let learned = automaton.as_ref().map(|_| format!("its automaton accepts ({})", statement.names().join(", ")));
    let text = statement.claim.as_ref().map(|claim| statement.expression(engine, claim, true)).or(learned);
    let sentence = text.as_ref().map(|text| statement.sentence(engine, text, claims_outcomes(engine, &statement)));
    let fields = vec![
        ("holds", holds.into()),
        ("why", why.into()),
        ("counterexample", counterexample),
        ("text", text.into()),
        ("test", statement.claim.clone().or(automaton.clone()).into()),
        ("automaton", automaton.into()),
    ];
    Record { kind: "theorem", fields, view: Some(Box::new(Theorem { statement, sentence, finding })) }.into()
}
