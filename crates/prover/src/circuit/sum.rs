//! Integers, as weighted sums of bits. Terms that two sums share cancel, which an adder would hide.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Bit, Circuit, Gate, Slot, values_in};
use crate::budget::{Attempt, Failure};

/// Far enough below 64 bits that no sum of as many terms as a budget allows can overflow.
const LARGEST: u64 = 1 << 30;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sum {
    pub(super) constant: i64,
    /// Sorted, with weights above 0. Those on one slot exclude each other.
    pub(super) terms: Vec<(Bit, i64)>,
    pub(super) counters: Vec<(Slot, i64)>,
    /// The most that the terms add up to.
    span: i64,
}

impl Sum {
    pub fn constant(constant: i64) -> Sum {
        Sum { constant, ..Sum::default() }
    }

    pub fn counter(slot: Slot) -> Sum {
        Sum { counters: vec![(slot, 1)], ..Sum::default() }
    }

    /// Whether a number may be a constant, a weight or a factor.
    pub fn admits(number: i64) -> bool {
        number.unsigned_abs() <= LARGEST
    }

    /// Itself, if it may be scaled and added to again.
    pub fn checked(self) -> Attempt<Sum> {
        let factors = self.counters.iter().map(|counter| counter.1);
        let is_small = factors.chain([self.constant, self.span]).all(Sum::admits);
        if is_small { Ok(self) } else { Err(Failure::Unreadable) }
    }

    /// The least and the greatest value, as far as its form shows.
    pub fn bounds(&self) -> Option<(i64, i64)> {
        self.counters.is_empty().then_some((self.constant, self.constant + self.span))
    }

    pub fn to_constant(&self) -> Option<i64> {
        (self.terms.is_empty() && self.counters.is_empty()).then_some(self.constant)
    }
}

impl Circuit {
    pub fn weighted(&self, mut constant: i64, terms: impl IntoIterator<Item = (Bit, i64)>) -> Sum {
        let mut by_slot = BTreeMap::<Slot, Vec<i64>>::new();
        let mut by_gate = BTreeMap::<Bit, i64>::new();
        for (bit, weight) in terms {
            self.budget.charge(3);
            if let Some((slot, values)) = self.as_test(bit) {
                let weights = by_slot.entry(slot).or_insert_with(|| vec![0; self.sizes[slot]]);
                values_in(values).for_each(|value| weights[value] += weight);
            } else if bit.is_negated() {
                constant += weight;
                *by_gate.entry(!bit).or_default() -= weight;
            } else {
                *by_gate.entry(bit).or_default() += weight;
            }
        }
        let mut sum = Sum::constant(constant + by_gate.remove(&Bit::TRUE).unwrap_or(0));
        for (bit, weight) in by_gate.into_iter().filter(|term| term.1 != 0) {
            sum.constant += weight.min(0);
            sum.span += weight.abs();
            sum.terms.push((bit.negated_if(weight < 0), weight.abs()));
        }
        for (slot, weights) in by_slot {
            self.add_slot(&mut sum, slot, &weights);
        }
        sum.terms.sort_unstable();
        sum
    }

    fn add_slot(&self, sum: &mut Sum, slot: Slot, weights: &[i64]) {
        let least = weights.iter().copied().min().unwrap_or(0);
        let mut values_by_weight = BTreeMap::<i64, u128>::new();
        for (value, weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > least) {
            *values_by_weight.entry(weight - least).or_default() |= 1 << value;
        }
        self.budget.charge(weights.len());
        sum.constant += least;
        sum.span += values_by_weight.last_key_value().map_or(0, |(weight, _)| *weight);
        sum.terms.extend(values_by_weight.into_iter().map(|(weight, values)| (self.is(slot, values), weight)));
    }

    /// The total of the sums, each times its factor.
    pub fn total(&self, parts: &[(&Sum, i64)]) -> Sum {
        let constant = parts.iter().map(|(sum, factor)| sum.constant * factor).sum();
        let terms = parts.iter().flat_map(|(sum, factor)| sum.terms.iter().map(move |term| (term.0, term.1 * factor)));
        let mut counters = BTreeMap::<Slot, i64>::new();
        for (sum, factor) in parts {
            sum.counters.iter().for_each(|(slot, weight)| *counters.entry(*slot).or_default() += weight * factor);
        }
        Sum { counters: counters.into_iter().filter(|it| it.1 != 0).collect(), ..self.weighted(constant, terms) }
    }

    pub fn difference(&self, first: &Sum, second: &Sum) -> Sum {
        self.total(&[(first, 1), (second, -1)])
    }

    /// The sum where the guard holds, and 0 elsewhere.
    pub fn guarded(&self, guard: Bit, sum: &Sum) -> Attempt<Sum> {
        if guard == Bit::TRUE {
            return Ok(sum.clone());
        }
        sum.bounds().ok_or(Failure::Unreadable)?;
        let terms = sum.terms.iter().map(|&(bit, weight)| (self.and(guard, bit), weight));
        Ok(self.weighted(0, terms.chain([(guard, sum.constant)])))
    }

    pub fn at_least(&self, sum: &Sum, least: i64) -> Bit {
        let sum = Sum { constant: sum.constant - least, ..sum.clone() };
        self.budget.charge(sum.terms.len());
        if let Some(plain) = self.without_counting(&sum) {
            return plain;
        }
        let opposite = self.total(&[(&sum, -1), (&Sum::constant(1), -1)]);
        let is_negated = opposite < sum;
        self.add(Gate::NotNegative(Arc::new(sum.min(opposite)))).negated_if(is_negated)
    }

    /// Whether the sum is not negative, where simpler gates can say so.
    fn without_counting(&self, sum: &Sum) -> Option<Bit> {
        let (low, high) = sum.bounds()?;
        if low >= 0 || high < 0 {
            return Some((low >= 0).into());
        }
        let is_enough = |term: &&(Bit, i64)| term.1 >= -low;
        if self.only_slot(sum).is_some() || sum.terms.iter().all(|term| is_enough(&term)) {
            return Some(self.any(sum.terms.iter().filter(is_enough).map(|term| term.0)));
        }
        let spare = low + sum.terms.iter().map(|term| term.1).sum::<i64>();
        sum.terms.iter().all(|term| term.1 > spare).then(|| self.all(sum.terms.iter().map(|term| term.0)))
    }

    fn only_slot(&self, sum: &Sum) -> Option<Slot> {
        let slot_of = |term: &(Bit, i64)| self.as_test(term.0).map(|test| test.0);
        let first = slot_of(sum.terms.first()?)?;
        sum.terms.iter().all(|term| slot_of(term) == Some(first)).then_some(first)
    }

    pub fn at_most(&self, sum: &Sum, most: i64) -> Bit {
        !self.at_least(sum, most + 1)
    }

    pub fn exactly(&self, sum: &Sum, number: i64) -> Bit {
        self.and(self.at_least(sum, number), self.at_most(sum, number))
    }

    pub fn equal(&self, first: &Sum, second: &Sum) -> Bit {
        if first == second { Bit::TRUE } else { self.exactly(&self.difference(first, second), 0) }
    }

    /// Each value that the sum may have, with where it has it.
    pub fn cases(&self, sum: &Sum, most: usize) -> Attempt<Vec<(Bit, i64)>> {
        let (low, high) = sum.bounds().ok_or(Failure::Unreadable)?;
        if self.only_slot(sum).is_some() {
            let rest = !self.any(sum.terms.iter().map(|term| term.0));
            return Ok(sum.terms.iter().map(|&(bit, weight)| (bit, low + weight)).chain([(rest, low)]).collect());
        } else if (high - low) as usize >= most {
            return Err(Failure::Unreadable);
        }
        let case = |number| self.budget.check().map(|()| (self.exactly(sum, number), number));
        let cases = (low..=high).map(case).collect::<Attempt<Vec<_>>>()?;
        Ok(cases.into_iter().filter(|case| case.0 != Bit::FALSE).collect())
    }
}
