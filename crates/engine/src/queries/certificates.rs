//! `prove` for theorems and periods: a script that states one, and the evidence for it.

use std::path::Path;

use hissho_base::{Result, Severity, Sources, bail, mistake};
use hissho_language::symbolic::{Recogniser, Statement, captured, closed_text};
use hissho_language::value::Value;
use hissho_presentation::render::{Finding, Theorem};
use hissho_stored::fingerprint;
use hissho_stored::proof::{self, Evidence, Header, Proof};

use super::periods::ProvedPeriod;
use super::theorems;
use crate::Engine;

pub fn proof(engine: &Engine, subject: &Value) -> Result<Proof> {
    match (subject.view::<Theorem>(), subject.view::<ProvedPeriod>()) {
        (Some(Theorem { statement, finding: Finding::Proved { solution, width, .. }, .. }), _) => {
            checked(engine, statement, Evidence::of(solution, *width))
        }
        (Some(Theorem { finding: Finding::Undecided(why), .. }), _) => bail!("this is not proved, since {why}"),
        (Some(_), _) => bail!("this claim is false"),
        (_, Some(ProvedPeriod { statement, of_heaps: Some([start, length]), .. })) => {
            checked(engine, statement, Evidence::Period { start: *start, length: *length })
        }
        (_, Some(ProvedPeriod { statement, .. })) => proof(engine, &theorems::theorem(engine, statement.clone())?),
        _ => Err(subject.mismatch("a position, a theorem or a proved period")),
    }
}

fn checked(engine: &Engine, statement: &Statement, evidence: Evidence) -> Result<Proof> {
    if statement.claim.iter().chain(&statement.only).any(|function| function.view::<Recogniser>().is_some()) {
        bail!("an automaton cannot stand in a proof as a claim"; hint: "ask for the theorem without one");
    }
    let position = Value::from(statement.position.clone());
    let claim = statement.claim.iter().map(|claim| format!("{}, ", closed_text(engine, claim))).collect::<String>();
    let only = statement.only.iter().map(|only| format!(", only = {}", closed_text(engine, only))).collect::<String>();
    let script = format!("theorem({}, {claim}{}{only})", statement.subject(), statement.sweep_text());
    let mut named = vec![position];
    let mut waiting: Vec<_> = statement.claim.iter().chain(&statement.only).collect();
    while let Some(value) = waiting.pop() {
        waiting.extend(captured(engine, value).into_iter().map(|(_, value)| value));
        named.push(value.clone());
    }
    named.extend(statement.axes.iter().filter_map(|(_, axis)| axis.finite_values()).cloned());
    let rules = proof::excerpt(&engine.world.program, script, &named);
    let fingerprint = fingerprint(engine, &statement.position)?;
    let proof = Proof::new(Header { value: 0, by_parts: false, fingerprint, rules, theorem: Some(evidence) }, [])?;
    match proof::verify(&proof, Path::new("the proof"), &Sources::default()) {
        Err(error) if error.severity <= Severity::Mistake => {
            let hint = "the verifier runs no query and no statement: write the values out in the rules and the claim";
            Err(mistake!("this theorem cannot go into a proof, since it does not stand on its own")
                .note(
                    error
                        .notes
                        .last()
                        .filter(|_| error.severity == Severity::FailedAssertion)
                        .unwrap_or(&error.message),
                )
                .hint(hint))
        }
        verdict => verdict.map(|_| proof),
    }
}
