//! Takes conditions apart.

use std::collections::BTreeSet;

use super::{Bit, Circuit, Gate, Slot, Sum, values_in};

impl Circuit {
    /// Conditions of which one holds just where this one does.
    pub fn alternatives(&self, bit: Bit) -> Vec<Bit> {
        match self.gate(bit) {
            Gate::And(inputs) if bit.is_negated() => inputs.iter().map(|&input| !input).collect(),
            _ => vec![bit],
        }
    }

    /// The slots that it reads, unless they are more than these, or it asks for a path.
    pub fn support(&self, bit: Bit, most: usize) -> Option<BTreeSet<Slot>> {
        let mut slots = BTreeSet::new();
        let mut seen = BTreeSet::new();
        let mut waiting = vec![bit];
        while let Some(bit) = waiting.pop().filter(|_| slots.len() <= most) {
            self.budget.charge(2);
            match self.gate(bit) {
                _ if !seen.insert(bit.gate()) => {}
                Gate::True => {}
                Gate::Is(slot, _) => slots.extend([slot]),
                Gate::And(inputs) => waiting.extend_from_slice(&inputs),
                Gate::NotNegative(sum) => {
                    waiting.extend(sum.terms.iter().map(|term| term.0));
                    slots.extend(sum.counters.iter().map(|counter| counter.0));
                }
                Gate::Path(..) => return None,
            }
        }
        (slots.len() <= most).then_some(slots)
    }

    /// For each slot, what each of its values adds, if every term asks about one slot alone.
    pub fn by_slots(&self, sum: &Sum) -> Option<Vec<Vec<i64>>> {
        let mut addends: Vec<_> = self.sizes.iter().map(|&size| vec![0; size]).collect();
        for &(bit, weight) in &sum.terms {
            let (slot, values) = self.as_test(bit)?;
            values_in(values).for_each(|value| addends[slot][value] += weight);
        }
        sum.counters.is_empty().then_some(addends)
    }
}
