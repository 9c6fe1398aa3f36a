//! Conditions on a position, as circuits over its *slots*: the cells, members and numbers that make up its fields.
//!
//! Gates are hashed by their structure, and take their inputs in no order. So a condition and its mirror image mostly
//! come out as the very same gate, and the SAT solver is needed only for the rest.

mod parts;
mod paths;
mod sat;
mod substitution;
mod sum;
mod valuation;

use std::cell::RefCell;
use std::ops::Not;
use std::sync::Arc;

use foldhash::fast::FixedState;
use hissho_base::memory;
use indexmap::IndexSet;

use crate::budget::Budget;
pub use substitution::{Content, Substitution};
pub use sum::Sum;
pub use valuation::Valuation;

pub type Slot = usize;
/// For each slot, the index of its value. A counter has the number itself.
pub type Point = Vec<i64>;

/// The most values that a slot can have. Integers with more are *counters*, of which only sums are known.
pub const MOST_VALUES: usize = u128::BITS as usize;

const MOST_GATES: usize = 4_000_000;
const BYTES_FOR_A_GATE: usize = 128;

/// A gate or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(u32);

impl Bit {
    pub const TRUE: Bit = Bit(0);
    pub const FALSE: Bit = Bit(1);

    pub fn to_bool(self) -> Option<bool> {
        (self.gate() == 0).then_some(self == Bit::TRUE)
    }

    pub fn negated_if(self, is_negated: bool) -> Bit {
        Bit(self.0 ^ u32::from(is_negated))
    }

    fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.negated_if(true)
    }
}

impl From<bool> for Bit {
    fn from(truth: bool) -> Bit {
        Bit::FALSE.negated_if(truth)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Gate {
    True,
    /// The slot has one of these values, of which the first value is never one.
    Is(Slot, u128),
    /// Sorted, with no `And` among them and one `Is` at most for each slot.
    And(Arc<[Bit]>),
    NotNegative(Arc<Sum>),
    /// In this graph, a path leads from one vertex to the other.
    Path(usize, [usize; 2]),
}

pub struct Circuit {
    /// How many values each slot has. A counter has none.
    sizes: Vec<usize>,
    gates: RefCell<IndexSet<Gate, FixedState>>,
    graphs: RefCell<IndexSet<paths::Graph, FixedState>>,
    pub budget: Budget,
}

impl Circuit {
    pub fn new(sizes: Vec<usize>, budget: Budget) -> Circuit {
        Circuit { sizes, gates: RefCell::new(IndexSet::from_iter([Gate::True])), graphs: RefCell::default(), budget }
    }

    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    fn gate(&self, bit: Bit) -> Gate {
        self.gates.borrow()[bit.gate()].clone()
    }

    fn add(&self, gate: Gate) -> Bit {
        self.budget.charge(4);
        let mut gates = self.gates.borrow_mut();
        let (index, is_new) = gates.insert_full(gate);
        // The search needs the memory more.
        if is_new && index % 1_024 == 0 && (index > MOST_GATES || index * BYTES_FOR_A_GATE > memory::available() / 4) {
            self.budget.grant(0);
        }
        Bit((index as u32) << 1)
    }

    fn all_values(&self, slot: Slot) -> u128 {
        u128::MAX >> (MOST_VALUES - self.sizes[slot])
    }

    /// Whether the slot has one of these values.
    pub fn is(&self, slot: Slot, values: u128) -> Bit {
        let is_negated = values & 1 == 1;
        let values = if is_negated { !values & self.all_values(slot) } else { values };
        let bit = if values == 0 { Bit::FALSE } else { self.add(Gate::Is(slot, values)) };
        bit.negated_if(is_negated)
    }

    /// The slot and its values, if the bit asks about one slot alone.
    fn as_test(&self, bit: Bit) -> Option<(Slot, u128)> {
        let Gate::Is(slot, values) = self.gates.borrow()[bit.gate()] else { return None };
        Some((slot, if bit.is_negated() { !values & self.all_values(slot) } else { values }))
    }

    pub fn all(&self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        let mut given: Vec<Bit> = bits.into_iter().filter(|&bit| bit != Bit::TRUE).collect();
        self.budget.charge(given.len());
        match given[..] {
            [] => return Bit::TRUE,
            [only] => return only,
            _ if given.contains(&Bit::FALSE) => return Bit::FALSE,
            _ => {}
        }
        given.sort_unstable();
        let mut inputs = Vec::with_capacity(given.len());
        for &bit in &given {
            match &self.gates.borrow()[bit.gate()] {
                Gate::And(inner) if !bit.is_negated() => inputs.extend_from_slice(inner),
                _ => inputs.push(bit),
            }
        }
        self.budget.charge(inputs.len());
        self.merge_tests(&mut inputs);
        inputs.sort_unstable();
        inputs.dedup();
        if inputs[0] == Bit::FALSE || has_opposites(&given) || has_opposites(&inputs) {
            return Bit::FALSE;
        }
        if let [only] = inputs[..] { only } else { self.add(Gate::And(inputs.into())) }
    }

    fn merge_tests(&self, inputs: &mut Vec<Bit>) {
        let mut tests: Vec<_> = inputs.iter().filter_map(|&bit| self.as_test(bit)).collect();
        tests.sort_unstable();
        for group in tests.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
            let slot = group[0].0;
            inputs.retain(|&bit| self.as_test(bit).is_none_or(|test| test.0 != slot));
            inputs.push(self.is(slot, group.iter().fold(u128::MAX, |common, test| common & test.1)));
        }
    }

    pub fn any(&self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        !self.all(bits.into_iter().map(Bit::not))
    }

    pub fn and(&self, first: Bit, second: Bit) -> Bit {
        self.all([first, second])
    }

    pub fn or(&self, first: Bit, second: Bit) -> Bit {
        self.any([first, second])
    }

    pub fn implies(&self, premise: Bit, conclusion: Bit) -> Bit {
        self.or(!premise, conclusion)
    }

    pub fn same(&self, first: Bit, second: Bit) -> Bit {
        if first == second { Bit::TRUE } else { self.or(self.and(first, second), self.and(!first, !second)) }
    }

    pub fn if_else(&self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        match (then.to_bool(), otherwise.to_bool()) {
            _ if then == otherwise => then,
            (Some(true), _) => self.or(condition, otherwise),
            (_, Some(true)) => self.or(!condition, then),
            _ => self.or(self.and(condition, then), self.and(!condition, otherwise)),
        }
    }

    /// The bit whose guard holds. No two guards hold at once.
    pub fn select(&self, options: &[(Bit, Bit)]) -> Bit {
        match *options {
            [(condition, then), (opposite, otherwise)] if opposite == !condition => {
                self.if_else(condition, then, otherwise)
            }
            [(_, first), ..] if options.iter().all(|option| option.1 == first) => first,
            _ => self.any(options.iter().map(|&(guard, bit)| self.and(guard, bit))),
        }
    }
}

fn has_opposites(sorted: &[Bit]) -> bool {
    sorted.windows(2).any(|pair| pair[0] == !pair[1])
}

/// The indices of the values in a mask.
fn values_in(mask: u128) -> impl Iterator<Item = usize> {
    (0..MOST_VALUES - mask.leading_zeros() as usize).filter(move |value| mask >> value & 1 == 1)
}
