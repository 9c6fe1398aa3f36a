//! Checks the proof of a theorem. Its script ends with the call of `theorem` that states it.

use std::fmt;
use std::sync::Arc;

use hissho_automata::games::{Measure, Solution};
use hissho_automata::{Budget, Compiler, Linear, Table, Term, Track};
use hissho_base::text::counted;
use hissho_base::{Diagnostic, Result, Severity, mistake};
use hissho_language::check::{Bound, Query};
use hissho_language::interp::{Host, Machine, Sandbox, World};
use hissho_language::symbolic::{Reading, Statement};
use hissho_language::value::{Record, Value, View};
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use super::{period, replay};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    Automata {
        domain: Table,
        /// Each sum as its constant and then the factor of each track, in decimal.
        rank: Vec<Vec<String>>,
        measure: Measure,
        values: Table,
    },
    /// The Grundy values of a heap game repeat from that heap on.
    Period { start: u32, length: u32 },
}

impl Evidence {
    pub fn of(solution: &Solution, width: usize) -> Evidence {
        let numbers = |sum: &Linear| {
            let factors = (0..width as Track).map(|track| sum.without(&Term::Variable(track)).0);
            [sum.constant.clone()].into_iter().chain(factors).map(|number| number.to_string()).collect()
        };
        Evidence::Automata {
            domain: solution.domain.table().clone(),
            rank: solution.rank.iter().map(numbers).collect(),
            measure: solution.measure,
            values: solution.values.table().clone(),
        }
    }
}

/// A sandbox in which `theorem` gives its own statement, and proves nothing.
struct Listener<'a>(&'a Sandbox);

struct Stated(Statement);

impl fmt::Display for Stated {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.sweep_text())
    }
}

impl View for Stated {}

impl Host for Listener<'_> {
    fn world(&self) -> &World {
        self.0.world()
    }

    fn query(&self, query: Query, arguments: Bound<Value>) -> Result<Value> {
        if query != Query::Theorem {
            return self.0.query(query, arguments);
        }
        let stated = Stated(Statement::new(self.0, &arguments)?);
        Ok(Record { kind: "theorem", fields: Vec::new(), view: Some(Box::new(stated)) }.into())
    }

    fn print(&self, line: &str) -> Result<()> {
        self.0.print(line)
    }

    fn draw(&self) -> u64 {
        self.0.draw()
    }

    fn asserted(&self, verdict: Result<()>) -> Result<()> {
        verdict
    }
}

pub fn statement(sandbox: &Sandbox) -> Result<Statement> {
    let last = Machine::last_value(&Listener(sandbox), &mut Vec::new())?;
    last.view::<Stated>().map(|it| it.0.clone()).ok_or_else(|| mistake!("the proof's script states no theorem"))
}

pub fn wrong(why: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::FailedAssertion, "the proof is wrong").note(why)
}

/// Gives the theorem as a sentence, and what was checked.
pub fn check(sandbox: &Sandbox, statement: &Statement, evidence: &Evidence) -> Result<[String; 2]> {
    let text = statement.claim.as_ref().map(|claim| statement.expression(sandbox, claim, true));
    let text = text.as_deref().unwrap_or("the proof's automaton accepts");
    let (domain, rank, measure, values) = match evidence {
        Evidence::Automata { domain, rank, measure, values } => (domain, rank, *measure, values),
        Evidence::Period { start, length } => {
            let checked = period::check(sandbox, statement, *start as usize, *length as usize)?;
            return Ok([statement.sentence(sandbox, text, false), counted(checked as u64, "heap")]);
        }
    };
    let reading = Reading::new(sandbox, statement)?;
    let claim = statement.claim.as_ref().map(|claim| reading.claim(sandbox, statement, claim)).transpose()?;
    let budget = Budget::new(u64::MAX);
    let admitted = |table: &Table| table.clone().admitted(&budget).map(Arc::new);
    let rank = rank.iter().map(|numbers| sum_of(numbers, reading.layout.width)).collect::<Option<_>>();
    let rank = rank.ok_or_else(|| mistake!("the proof's rank is malformed"))?;
    let solution = Solution { domain: admitted(domain)?, rank, measure, values: admitted(values)? };
    if let Some(objection) = reading.objection(&solution, claim.as_ref(), &mut Compiler::new(values.system, budget))? {
        return Err(wrong(objection));
    }
    if let Some(position) = replay::first_flaw(sandbox, &reading.layout, &solution)? {
        return Err(wrong(format!("by the interpreter's moves, its automaton is wrong at {position}")));
    }
    let is_of_outcomes = claim.is_none_or(|claim| claim.measure == Measure::Outcome);
    let checked = format!("an automaton in {}", values.system.numeration);
    Ok([statement.sentence(sandbox, text, is_of_outcomes), checked])
}

fn sum_of(numbers: &[String], width: usize) -> Option<Linear> {
    let numbers = numbers.iter().map(|number| number.parse().ok()).collect::<Option<Vec<BigInt>>>()?;
    let (constant, factors) = numbers.split_first().filter(|it| it.1.len() == width)?;
    let terms = (0..).zip(factors).map(|(track, factor)| Linear::variable(track) * factor);
    Some(terms.fold(Linear::number(constant.clone()), |sum, term| sum + term))
}
