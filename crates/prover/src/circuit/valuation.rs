//! The values of gates at one position.

use std::collections::HashMap;

use foldhash::fast::FixedState;
use hissho_base::memory::with_stack;

use super::{Bit, Circuit, Gate, Point, Sum};

pub struct Valuation<'a> {
    circuit: &'a Circuit,
    pub point: Point,
    /// By gate. The SAT solver puts its own choices here for the gates that it cannot see into.
    pub(super) known: HashMap<usize, bool, FixedState>,
}

impl<'a> Valuation<'a> {
    pub fn new(circuit: &'a Circuit, point: Point) -> Valuation<'a> {
        Valuation { circuit, point, known: HashMap::default() }
    }

    pub fn holds(&mut self, bit: Bit) -> bool {
        self.circuit.budget.charge(1);
        if let Some((slot, values)) = self.circuit.as_test(bit) {
            return values >> self.point[slot] & 1 == 1;
        }
        let truth = self.known.get(&bit.gate()).copied().unwrap_or_else(|| {
            let truth = with_stack(|| self.gate(bit));
            self.known.insert(bit.gate(), truth);
            truth
        });
        truth != bit.is_negated()
    }

    fn gate(&mut self, bit: Bit) -> bool {
        match self.circuit.gate(bit) {
            Gate::True => true,
            Gate::Is(..) => unreachable!("tests of a slot are answered at once"),
            Gate::And(inputs) => inputs.iter().all(|&input| self.holds(input)),
            Gate::NotNegative(sum) => self.wide_number(&sum) >= 0,
            Gate::Path(graph, [from, to]) => self.has_path(graph, from, to),
        }
    }

    pub fn number(&mut self, sum: &Sum) -> i64 {
        self.wide_number(sum).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    fn wide_number(&mut self, sum: &Sum) -> i128 {
        let of_bits: i64 = sum.terms.iter().filter(|term| self.holds(term.0)).map(|term| term.1).sum();
        let counts = sum.counters.iter().map(|&(slot, factor)| i128::from(self.point[slot]) * i128::from(factor));
        i128::from(sum.constant + of_bits) + counts.sum::<i128>()
    }

    fn has_path(&mut self, graph: usize, from: usize, to: usize) -> bool {
        let graph = self.circuit.graph(graph);
        let mut is_reached = vec![false; graph.is_open.len()];
        let mut waiting = vec![from];
        while let Some(vertex) = waiting.pop() {
            if !is_reached[vertex] && self.holds(graph.is_open[vertex]) {
                is_reached[vertex] = true;
                waiting.extend(graph.edges.range([vertex, 0]..[vertex + 1, 0]).map(|edge| edge[1]));
            }
        }
        is_reached[to]
    }
}
