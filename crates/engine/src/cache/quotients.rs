//! The misère quotient that is kept for each set of variants.

use std::collections::BTreeSet;

use hissho_base::Result;
use hissho_language::value::{Part, State};
use hissho_rules::{PartId, Trust};
use hissho_solvers::quotients::PartQuotient;

use super::sums::NumberedParts;
use crate::Engine;

/// A quotient that nobody has asked for is given up beyond so many elements.
const MOST_UNASKED_ELEMENTS: usize = 1_000;

/// From `start` on, heaps that differ by `length` are proved to be alike.
pub struct HeapPeriod {
    /// Any heap.
    pub part: Part,
    pub field: usize,
    pub start: i64,
    pub length: i64,
}

#[derive(Default)]
pub struct KnownQuotient {
    pub of_parts: PartQuotient,
    pub period: Option<HeapPeriod>,
    /// Whether it has refused a part.
    pub is_stuck: bool,
}

impl KnownQuotient {
    /// Unless it is stuck, or gets so.
    pub fn add(&mut self, engine: &Engine, parts: &mut NumberedParts, number: PartId) -> Result<()> {
        let spend = |work| engine.budget.spend(work);
        self.is_stuck = self.is_stuck || self.of_parts.add(parts, number, MOST_UNASKED_ELEMENTS, &spend)?.is_some();
        Ok(())
    }

    /// A heap that is like the part and lies in the first period, or else the part.
    pub fn equivalent(&self, part: &Part) -> Part {
        let with = |field: usize, heap| {
            let mut state = State::clone(&part.state);
            state.fields[field] = heap;
            part.with(state)
        };
        let within = |&HeapPeriod { part: ref any, field, start, length }: &HeapPeriod| {
            let heap = part.state.fields.get(field)?.as_big().ok()? - start;
            let is_periodic = heap >= 0.into() && with(field, any.state.fields[field].clone()).is_identical(any);
            is_periodic.then(|| with(field, (heap % length + start).into()))
        };
        self.period.as_ref().and_then(within).unwrap_or_else(|| part.clone())
    }
}

/// No option rests on a hint, so all queries share the one.
pub fn with_quotient<T>(
    engine: &Engine,
    parts: &[Part],
    work: impl FnOnce(&mut KnownQuotient, &mut NumberedParts) -> Result<T>,
) -> Result<T> {
    let variants: BTreeSet<_> = parts.iter().map(|part| part.variant.id).collect();
    let mut sums = engine.cache.sums.borrow_mut().remove(&Trust::Nothing).unwrap_or_default();
    let result =
        work(sums.quotients.entry(variants).or_default(), &mut NumberedParts { engine, parts: &mut sums.parts });
    if !result.as_ref().is_err_and(super::spoils_tables) {
        engine.cache.sums.borrow_mut().insert(Trust::Nothing, sums);
    }
    result
}
