//! `solve`: the answer, and how it was found.

use std::time::Instant;

use hissho_base::{Result, limits, watch};
use hissho_language::value::{Position, Record, Symbol, Value};
use hissho_presentation::render;
use hissho_solvers::Method;

use super::hints::HintKind;
use super::moves::record_of;
use super::{Engine, unknown};

impl Engine<'_> {
    pub fn report(&self, position: &Position) -> Result<Value> {
        let (start, positions) = (Instant::now(), watch::all_positions());
        let (value, method) = self.value(position)?;
        let (outcome, best) = match self.best(position, false, usize::MAX) {
            Err(error) if unknown::is_refusal(&error) => (self.outcome(position)?, None),
            best => (Symbol::outcome(value), Some(Value::list(best?.into_iter().map(record_of)))),
        };
        // Grundy values have no use for a database or a `known` rule, which may be all that brings the game within reach.
        let grundy = match method == Method::Database || self.rests_on(position, HintKind::Known) {
            true => self.within(limits::NODES_FOR_MOVES, || self.grundy(position))?.and_then(Result::ok),
            false => self.grundy(position)?.ok(),
        };
        let is_searched = !matches!(method, Method::Ending | Method::Database);
        let claims = if is_searched { self.claims(position) } else { Default::default() };
        let (name, reason) = method.name_and_reason();
        let fields = vec![
            ("outcome", outcome.into()),
            ("value", (outcome != Symbol::UNKNOWN).then_some(value).into()),
            ("grundy", grundy.into()),
            ("best", best.into()),
            ("method", format!("{name}, since {reason}").into()),
            ("claims", Value::list(claims)),
            ("nodes", (watch::all_positions() - positions).into()),
            ("seconds", Value::Float(start.elapsed().as_secs_f64())),
        ];
        let view = render::report(&position.clone().into(), &fields);
        Ok(Record { kind: "report", fields, view: Some(Box::new(view)) }.into())
    }
}
