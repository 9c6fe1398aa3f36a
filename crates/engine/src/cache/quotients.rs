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

/// From `start` on, heaps that differ by `length` are proved to be alike, in sums of heaps from the least on.
pub struct HeapPeriod {
    pub least: Part,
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
    pub has_sought_a_period: bool,
}

impl KnownQuotient {
    /// Unless it is stuck, or gets so.
    pub fn add(&mut self, engine: &Engine, parts: &mut NumberedParts, number: PartId) -> Result<()> {
        let spend = |work| engine.budget.spend(work);
        self.is_stuck = self.is_stuck || self.of_parts.add(parts, number, MOST_UNASKED_ELEMENTS, &spend)?.is_some();
        Ok(())
    }

    /// Parts whose sum has the same outcome, with each heap in the first period if that is proved of this sum.
    pub fn equivalents(&self, parts: &[Part]) -> Vec<Part> {
        self.period.as_ref().and_then(|period| period.reduced(parts)).unwrap_or_else(|| parts.to_vec())
    }
}

impl HeapPeriod {
    /// Nothing if some part is not one of its heaps: beside that, heaps that were alike may differ.
    pub fn reduced(&self, parts: &[Part]) -> Option<Vec<Part>> {
        let with = |part: &Part, heap| {
            let mut state = State::clone(&part.state);
            state.fields[self.field] = heap;
            part.with(state)
        };
        let least = &self.least.state.fields[self.field];
        let reduced = |part: &Part| {
            let heap = part.state.fields.get(self.field).filter(|heap| *heap >= least)?.as_big().ok()?;
            let beyond = &heap - self.start;
            let heap = if beyond < 0.into() { heap } else { beyond % self.length + self.start };
            with(part, least.clone()).is_identical(&self.least).then(|| with(part, heap.into()))
        };
        parts.iter().map(reduced).collect()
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
