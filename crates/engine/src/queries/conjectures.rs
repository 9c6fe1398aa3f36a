//! `guess` and `guess_grundy`: finds formulas, tests them on a wider sweep, tries to prove them, and keeps the best.

use hissho_base::text::counted;
use hissho_base::{Diagnostic, Result, Severity, watch};
use hissho_language::check::Power;
use hissho_language::interp::Machine;
use hissho_language::symbolic::Statement;
use hissho_language::value::{Axis, Record, Value};
use hissho_prover::theorems::Effort;
use hissho_rules::Trust;
use hissho_theory::guess;
use hissho_theory::guess::{Fact, Term};

use super::facts::{Facts, Names, left_open};
use super::sweep::{Quantity, Sweep};
use super::theorems::{Ruling, point_text, with_judge};
use crate::Engine;
use crate::planner::unknown;

const MOST_SHOWN: usize = 3;
/// Formulas that say different things, and are put to the prover.
const MOST_JUDGED: usize = 6;
/// Facts on which a conjecture's parsed text is checked against the search's own arithmetic.
const CHECKED_FACTS: usize = 2_000;

struct Conjecture {
    formula: Term,
    test: Value,
    holds_wider: Option<bool>,
    standing: Standing,
}

/// With its ranges left open.
enum Standing {
    /// For this sweep.
    Proved(String),
    /// It may fail at a point where play has ended, which the sweep kept clear of.
    Open(Option<String>),
    FailsAt(String),
}

struct Search<'a> {
    engine: &'a Engine,
    names: Names,
    facts: Facts,
    wider: Option<Facts>,
    is_truth: bool,
}

pub fn guess(engine: &Engine, sweep: &Sweep, is_truth: bool) -> Result<Value> {
    let (quantity, words) = match is_truth {
        true => (Quantity::Outcome, "lost just when"),
        false if sweep.integer_quantity() == Quantity::Grundy => (Quantity::Grundy, "the Grundy value is"),
        false => (sweep.integer_quantity(), "the value is"),
    };
    let mut search = Search::of_sweep(engine, sweep, quantity)?;
    unknown::note_unknowns(engine, sweep.unknowns.get());
    search.note_if_too_few();
    let mut found = search.conjectures(Some((sweep, quantity)))?;
    if let Some(statement) = open_statement(sweep).filter(|_| matches!(quantity, Quantity::Outcome | Quantity::Grundy))
    {
        judge(engine, sweep, &statement, &mut found)?;
    }
    Ok(search.records(found, words))
}

pub fn guess_items(engine: &Engine, items: &Value) -> Result<Value> {
    let (facts, is_truth) = Facts::of_list(items)?;
    let mut search = Search { engine, names: Names::new([("n", Value::Int(1))]), facts, wider: None, is_truth };
    search.note_if_too_few();
    let found = search.conjectures(None)?;
    Ok(search.records(found, if is_truth { "item n is true just when" } else { "item n is" }))
}

/// A formula for the lost points of a small sweep that is proved for all of the statement's.
pub fn proved_test(engine: &Engine, sweep: &Sweep, statement: &Statement) -> Result<Option<Value>> {
    let mut found =
        Search::of_sweep(engine, sweep, Quantity::Outcome)?.conjectures(Some((sweep, Quantity::Outcome)))?;
    judge(engine, sweep, statement, &mut found)?;
    Ok(found.into_iter().find(|it| it.is_proved()).map(|it| it.test))
}

/// Nothing if it has no range to leave open.
fn open_statement(sweep: &Sweep) -> Option<Statement> {
    let position = sweep.position(&[]).ok().filter(|position| position.as_single().is_some())?;
    let axes: Vec<_> = sweep.plan.axes.iter().map(|(name, axis)| ((*name).to_owned(), left_open(axis))).collect();
    let is_open = axes.iter().any(|(_, axis)| !matches!(axis, Axis::Values(_)));
    is_open.then(|| Statement { position, axes, claim: None, only: sweep.plan.only.cloned() })
}

/// Stops at the first that is proved.
fn judge(engine: &Engine, sweep: &Sweep, statement: &Statement, found: &mut [Conjecture]) -> Result<()> {
    if found.is_empty() {
        return Ok(());
    }
    let has_ended =
        |point: &[Value]| sweep.position(point).and_then(|it| engine.terminal_value(&it)).is_ok_and(|it| it.is_some());
    let judged = engine.trusting(Trust::Nothing, || {
        with_judge(engine, statement, Effort::SLIGHT, |judge| {
            for conjecture in found.iter_mut().filter(|it| it.holds_wider != Some(false)) {
                conjecture.standing = match judge.decide(&conjecture.test)? {
                    Ruling::Holds(_) => Standing::Proved(statement.sweep_text()),
                    Ruling::FailsAt(point) if has_ended(&point) => {
                        Standing::Open(Some(point_text(&statement.names(), &point)))
                    }
                    Ruling::FailsAt(point) => Standing::FailsAt(point_text(&statement.names(), &point)),
                    Ruling::Undecided(_) => Standing::Open(None),
                };
                if conjecture.is_proved() {
                    break;
                }
            }
            Ok(())
        })
    });
    judged.map(drop)
}

impl Conjecture {
    fn is_proved(&self) -> bool {
        matches!(self.standing, Standing::Proved(_))
    }

    /// The lower the better.
    fn grade(&self) -> u8 {
        match self.standing {
            Standing::Proved(_) => 0,
            _ if self.holds_wider == Some(false) => 3,
            Standing::Open(_) => 1,
            Standing::FailsAt(_) => 2,
        }
    }
}

impl<'a> Search<'a> {
    fn of_sweep(engine: &'a Engine, sweep: &Sweep, quantity: Quantity) -> Result<Search<'a>> {
        let names = Names::of(sweep);
        let facts = Facts::of_sweep(sweep, &names, quantity, None)?;
        Ok(Search { engine, names, facts, wider: None, is_truth: quantity == Quantity::Outcome })
    }

    fn note_if_too_few(&self) {
        if self.facts.facts.len() < guess::FEWEST_FACTS {
            let note = format!("a conjecture needs at least {}", counted(guess::FEWEST_FACTS as u64, "point"));
            self.engine.console.note(&Diagnostic::new(Severity::Note, note));
        }
    }

    /// Those that hold on a wider sweep come first, and otherwise the shortest.
    fn conjectures(&mut self, source: Option<(&Sweep, Quantity)>) -> Result<Vec<Conjecture>> {
        let longest = guess::longest(&self.facts.facts);
        let mut formulas = guess::conjectures(&mut self.facts.facts, self.is_truth, longest)?;
        if let Some((sweep, quantity)) = source.filter(|_| !formulas.is_empty()) {
            self.wider = self.facts.wider(self.engine, sweep, &self.names, quantity)?;
        }
        if let Some(Facts { facts: wider, .. }) = &mut self.wider {
            // All that were found have fitted an accident of the small range.
            if !formulas.iter().any(|formula| guess::holds(formula, wider)) {
                formulas.extend(guess::conjectures(wider, self.is_truth, longest)?);
            }
            formulas.sort_by_cached_key(|formula| !guess::holds(formula, wider));
        }
        let mut found: Vec<Conjecture> = Vec::new();
        for formula in formulas {
            let is_repeat =
                |earlier: &Conjecture| guess::are_alike(&earlier.formula, &formula, &self.facts.facts, self.is_truth);
            if found.len() < MOST_JUDGED
                && !found.iter().any(is_repeat)
                && let Some(test) = self.parsed(&formula)?
            {
                let holds_wider = self.wider.as_ref().map(|wider| guess::holds(&formula, &wider.facts));
                found.push(Conjecture { formula, test, holds_wider, standing: Standing::Open(None) });
            }
        }
        Ok(found)
    }

    /// The function that the text stands for. Nothing if it differs, as where a swept name hides a built-in.
    fn parsed(&self, formula: &Term) -> Result<Option<Value>> {
        let names = &self.names;
        let facts = &self.facts.facts;
        let test = self.engine.world.parse_function(&format!(
            "fn({}) = {}",
            names.swept.join(", "),
            self.facts.legend.text(formula.text(&names.numbers))
        ))?;
        let agrees = |fact: &Fact| {
            let arguments = names.point_of(&fact.point).into_iter().map(|value| (None, value));
            let claimed = Machine::new(self.engine, Power::Pure).apply(&test, arguments);
            claimed.is_ok_and(|claimed| match self.is_truth {
                true => claimed == Value::Bool(fact.value == 1),
                false => self.facts.legend.number(&claimed) == Some(fact.value),
            })
        };
        let is_faithful = facts.iter().step_by(facts.len().div_ceil(CHECKED_FACTS)).all(agrees);
        watch::check().map(|()| is_faithful.then_some(test))
    }

    /// Of the best, and of its rivals while the matter is open.
    fn records(&self, mut found: Vec<Conjecture>, words: &str) -> Value {
        found.sort_by_key(Conjecture::grade);
        let Some((grade, length)) = found.first().map(|best| (best.grade(), best.formula.length())) else {
            return Vec::new().into();
        };
        let rivals = found.into_iter().filter(|it| it.grade() == grade && it.formula.length() <= length + 2);
        Value::list(rivals.take(if grade == 1 { MOST_SHOWN } else { 1 }).map(|it| self.record(it, words)))
    }

    fn record(&self, conjecture: Conjecture, words: &str) -> Value {
        let is_proved = conjecture.is_proved();
        let Conjecture { formula, test, holds_wider, standing } = conjecture;
        let text = self.facts.legend.text(formula.text(&self.names.numbers));
        let mathematics =
            formula.as_mathematics(&self.names.numbers).map(|it| format!("\n  That is, {it}.")).unwrap_or_default();
        let Facts { facts, range, .. } =
            self.wider.as_ref().filter(|_| holds_wider == Some(true)).unwrap_or(&self.facts);
        let verdict = match (&standing, &self.wider) {
            (_, Some(wider)) if holds_wider == Some(false) => format!(", but fails within {}.", wider.range),
            (Standing::Proved(sweep), _) => format!(".\n  It is proved for {sweep}."),
            (Standing::FailsAt(point), _) => format!(", but fails at {point}."),
            (Standing::Open(Some(point)), _) => format!(", but not {point}, where play has ended."),
            (Standing::Open(None), _) => ".".to_owned(),
        };
        let points = counted(facts.len() as u64, "point");
        let view = format!("conjecture: {words} {text}{mathematics}\n  It fits {points} of {range}{verdict}");
        let fields = vec![
            ("text", text.into()),
            ("test", test),
            ("points", facts.len().into()),
            ("range", range.as_str().into()),
            ("wider", holds_wider.into()),
            ("proved", is_proved.into()),
        ];
        Record { kind: "conjecture", fields, view: Some(Box::new(view)) }.into()
    }
}
