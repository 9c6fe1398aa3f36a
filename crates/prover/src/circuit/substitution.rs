//! What a condition says of another position, whose slots are given in terms of this one's: a child, or an image.

use std::collections::HashMap;
use std::sync::Arc;

use foldhash::fast::FixedState;
use hissho_base::memory::with_stack;

use super::paths::Paths;
use super::{Bit, Circuit, Gate, Slot, Sum, Valuation, values_in};
use crate::budget::Attempt;

/// What a slot holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// For each value, where the slot has it.
    OneOf(Arc<[Bit]>),
    Count(Arc<Sum>),
}

impl Content {
    /// What the slot holds now.
    pub fn of(circuit: &Circuit, slot: Slot) -> Content {
        match circuit.sizes[slot] {
            0 => Content::Count(Sum::counter(slot).into()),
            size => Content::OneOf((0..size).map(|value| circuit.is(slot, 1 << value)).collect()),
        }
    }

    pub fn same_as(&self, other: &Content, circuit: &Circuit) -> Bit {
        match (self, other) {
            _ if self == other => Bit::TRUE,
            (Content::OneOf(these), Content::OneOf(those)) => {
                circuit.all(these.iter().zip(those.iter()).map(|(&this, &that)| circuit.same(this, that)))
            }
            (Content::Count(this), Content::Count(that)) => circuit.equal(this, that),
            _ => Bit::FALSE,
        }
    }

    /// As a point has it. There is none only where the rules fail.
    pub fn at(&self, valuation: &mut Valuation) -> Option<i64> {
        match self {
            Content::OneOf(bits) => bits.iter().position(|&bit| valuation.holds(bit)).map(|value| value as i64),
            Content::Count(sum) => Some(valuation.number(sum)),
        }
    }
}

pub struct Substitution<'a> {
    circuit: &'a Circuit,
    contents: &'a [Content],
    gates: HashMap<usize, Bit, FixedState>,
    graphs: HashMap<usize, Paths, FixedState>,
}

impl<'a> Substitution<'a> {
    pub fn new(circuit: &'a Circuit, contents: &'a [Content]) -> Substitution<'a> {
        Substitution { circuit, contents, gates: HashMap::default(), graphs: HashMap::default() }
    }

    pub fn bit(&mut self, bit: Bit) -> Attempt<Bit> {
        let positive = bit.negated_if(bit.is_negated());
        let image = match self.gates.get(&bit.gate()) {
            Some(&image) => image,
            None => {
                let image = with_stack(|| self.gate(positive))?;
                self.gates.insert(bit.gate(), image);
                image
            }
        };
        Ok(image.negated_if(bit.is_negated()))
    }

    pub fn bits(&mut self, bits: &[Bit]) -> Attempt<Vec<Bit>> {
        self.circuit.budget.spend(1 + bits.len() / 2)?;
        bits.iter().map(|&bit| self.bit(bit)).collect()
    }

    fn gate(&mut self, bit: Bit) -> Attempt<Bit> {
        let circuit = self.circuit;
        circuit.budget.spend(2)?;
        Ok(match circuit.gate(bit) {
            Gate::True => bit,
            Gate::Is(slot, values) => {
                let Content::OneOf(bits) = &self.contents[slot] else { unreachable!("a counter has no `Is`") };
                // The fewer the inputs, the more the SAT solver sees at once.
                let is_most = 2 * values.count_ones() as usize > bits.len();
                let values = if is_most { !values & circuit.all_values(slot) } else { values };
                circuit.any(values_in(values).map(|value| bits[value])).negated_if(is_most)
            }
            Gate::And(inputs) => match self.bits(&inputs)? {
                images if images == *inputs => bit,
                images => circuit.all(images),
            },
            Gate::NotNegative(sum) => circuit.at_least(&self.sum(&sum)?, 0),
            Gate::Path(index, [from, to]) => {
                if !self.graphs.contains_key(&index) {
                    let graph = circuit.graph(index);
                    let paths = circuit.paths(self.bits(&graph.is_open)?, graph.edges.iter().copied());
                    self.graphs.insert(index, paths);
                }
                circuit.path(&self.graphs[&index], from, to)
            }
        })
    }

    pub fn sum(&mut self, sum: &Sum) -> Attempt<Sum> {
        let terms = sum.terms.iter().map(|&(bit, weight)| Ok((self.bit(bit)?, weight))).collect::<Attempt<Vec<_>>>()?;
        if terms == sum.terms && sum.counters.is_empty() {
            return Ok(sum.clone());
        }
        let of_bits = self.circuit.weighted(sum.constant, terms);
        if sum.counters.is_empty() {
            return Ok(of_bits);
        }
        let mut parts = vec![(&of_bits, 1)];
        for &(slot, factor) in &sum.counters {
            let Content::Count(count) = &self.contents[slot] else { unreachable!("a counter holds a count") };
            parts.push((count, factor));
        }
        self.circuit.total(&parts).checked()
    }

    pub fn content(&mut self, content: &Content) -> Attempt<Content> {
        Ok(match content {
            Content::OneOf(bits) => Content::OneOf(self.bits(bits)?.into()),
            Content::Count(sum) => Content::Count(self.sum(sum)?.into()),
        })
    }
}
