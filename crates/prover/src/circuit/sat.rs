//! Asks a SAT solver for a position where a condition holds.
//!
//! The solver may give a path, or a sum that is long or has a counter, any truth that it likes. So where it finds no
//! position there is none, but one that it finds need not be real.

use std::collections::HashMap;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use foldhash::fast::FixedState;
use hissho_base::memory::with_stack;

use super::{Bit, Circuit, Gate, Slot, Sum, Valuation, values_in};
use crate::budget::{Attempt, Budget, Failure};

const STEPS_TO_START: usize = 100;

/// Charges the solver's work to a budget.
struct Meter<'a> {
    budget: &'a Budget,
    /// It grows with the formula, as the propagation does.
    steps_for_a_conflict: usize,
}

impl Callbacks for Meter<'_> {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if kind == ClauseKind::Learnt {
            self.budget.charge(self.steps_for_a_conflict);
        }
    }

    fn stop(&self) -> bool {
        self.budget.spend(4).is_err()
    }
}

/// Tseitin's encoding of the gates that one question needs.
struct Formula<'a> {
    circuit: &'a Circuit,
    solver: Solver<Meter<'a>>,
    literals: HashMap<usize, Lit, FixedState>,
    /// A literal for each value.
    slots: HashMap<Slot, Vec<Lit>, FixedState>,
    unseen: Vec<(usize, Lit)>,
}

impl Circuit {
    /// A position where all of these hold, unless there is none.
    pub fn example(&self, conditions: impl IntoIterator<Item = Bit>) -> Attempt<Option<Valuation<'_>>> {
        let goal = self.all(conditions);
        if goal == Bit::FALSE {
            return Ok(None);
        }
        self.budget.spend(STEPS_TO_START + self.sizes.len())?;
        let meter = Meter { budget: &self.budget, steps_for_a_conflict: 0 };
        let solver = Solver::new(SolverOpts::default(), meter);
        let mut formula = Formula {
            circuit: self,
            solver,
            literals: HashMap::default(),
            slots: HashMap::default(),
            unseen: Vec::new(),
        };
        let goal = formula.literal(goal)?;
        formula.require([goal]);
        formula.solver.cb_mut().steps_for_a_conflict = 60 + 4 * formula.literals.len().isqrt();
        match formula.solver.solve_limited(&[]) {
            answer if answer == lbool::FALSE => Ok(None),
            answer if answer == lbool::TRUE => Ok(Some(formula.valuation())),
            _ => Err(self.budget.check().err().unwrap_or(Failure::Spent)),
        }
    }

    /// Whether the conclusion holds wherever all the premises do.
    pub fn entails(&self, premises: &[Bit], conclusion: Bit) -> Attempt<bool> {
        Ok(self.example(premises.iter().copied().chain([!conclusion]))?.is_none())
    }

    /// Whether the terms from `first` on add up to what is needed, as a decision diagram (Eén and Sörensson, 2006).
    fn reach(&self, diagram: &mut Diagram, first: usize, needed: i64) -> Attempt<Bit> {
        if needed <= 0 || needed > diagram.rests[first] {
            return Ok((needed <= 0).into());
        } else if let Some(&bit) = diagram.nodes.get(&(first, needed)) {
            return Ok(bit);
        }
        self.budget.spend(12)?;
        let (bit, weight) = diagram.terms[first];
        let with = with_stack(|| self.reach(diagram, first + 1, needed - weight))?;
        let without = with_stack(|| self.reach(diagram, first + 1, needed))?;
        let node = self.unflattened([!self.unflattened([bit, with]), !without]);
        diagram.nodes.insert((first, needed), !node);
        Ok(!node)
    }

    /// As [`Circuit::and`], but the nodes of a diagram must stay apart for the solver to learn from them.
    fn unflattened(&self, inputs: [Bit; 2]) -> Bit {
        if inputs.iter().any(|bit| bit.to_bool().is_some()) {
            self.all(inputs)
        } else {
            self.add(Gate::And(inputs.into()))
        }
    }
}

struct Diagram<'a> {
    terms: &'a [(Bit, i64)],
    /// The total weight from each term on.
    rests: Vec<i64>,
    nodes: HashMap<(usize, i64), Bit, FixedState>,
}

impl<'a> Diagram<'a> {
    /// The solver would get nowhere with a larger one.
    fn suits(sum: &Sum) -> bool {
        const MOST_NODES: i64 = 3_000;
        let terms = sum.terms.len() as i64;
        let width = sum.bounds().map(|(low, high)| high.min(-low).min(1 << (terms / 2).min(32)));
        width.is_some_and(|width| terms * width <= MOST_NODES)
    }

    fn of(sum: &'a Sum) -> Diagram<'a> {
        let mut rests = vec![0; sum.terms.len() + 1];
        sum.terms.iter().enumerate().rev().for_each(|(at, term)| rests[at] = rests[at + 1] + term.1);
        Diagram { terms: &sum.terms, rests, nodes: HashMap::default() }
    }
}

impl<'a> Formula<'a> {
    fn fresh(&mut self) -> Lit {
        self.circuit.budget.charge(4);
        Lit::new(self.solver.new_var_default(), true)
    }

    fn require(&mut self, one_of: impl IntoIterator<Item = Lit>) {
        let mut clause: Vec<Lit> = one_of.into_iter().collect();
        self.circuit.budget.charge(2 + clause.len() / 2);
        self.solver.add_clause_reuse(&mut clause);
    }

    fn conjunction(&mut self, inputs: Vec<Lit>) -> Lit {
        if let [only] = inputs[..] {
            return only;
        }
        let output = self.fresh();
        inputs.iter().for_each(|&input| self.require([!output, input]));
        self.require(inputs.into_iter().map(|input| !input).chain([output]));
        output
    }

    fn literal(&mut self, bit: Bit) -> Attempt<Lit> {
        let literal = match self.literals.get(&bit.gate()) {
            Some(&literal) => literal,
            None => {
                let literal = with_stack(|| self.encode(bit))?;
                self.literals.insert(bit.gate(), literal);
                literal
            }
        };
        Ok(if bit.is_negated() { !literal } else { literal })
    }

    fn encode(&mut self, bit: Bit) -> Attempt<Lit> {
        self.circuit.budget.check()?;
        Ok(match self.circuit.gate(bit) {
            Gate::True => self.conjunction(Vec::new()),
            Gate::Is(slot, mask) => {
                let values = self.values_of(slot);
                let absent = values_in(mask).map(|value| !values[value]).collect();
                !self.conjunction(absent)
            }
            Gate::And(inputs) => {
                let inputs = inputs.iter().map(|&input| self.literal(input)).collect::<Attempt<_>>()?;
                self.conjunction(inputs)
            }
            Gate::NotNegative(sum) if Diagram::suits(&sum) => {
                let root = self.circuit.reach(&mut Diagram::of(&sum), 0, -sum.constant)?;
                self.literal(root)?
            }
            Gate::NotNegative(_) | Gate::Path(..) => {
                let literal = self.fresh();
                self.unseen.push((bit.gate(), literal));
                literal
            }
        })
    }

    /// Exactly one of them holds.
    fn values_of(&mut self, slot: Slot) -> Vec<Lit> {
        if let Some(values) = self.slots.get(&slot) {
            return values.clone();
        }
        let values: Vec<Lit> = (0..self.circuit.sizes[slot]).map(|_| self.fresh()).collect();
        self.require(values.clone());
        for (at, &value) in values.iter().enumerate() {
            values[..at].iter().for_each(|&other| self.require([!value, !other]));
        }
        self.slots.insert(slot, values.clone());
        values
    }

    fn valuation(&self) -> Valuation<'a> {
        let holds = |literal: Lit| self.solver.value_lit(literal) == lbool::TRUE;
        let value_of = |slot| self.slots.get(&slot)?.iter().position(|&value| holds(value));
        let point = (0..self.circuit.sizes.len()).map(|slot| value_of(slot).unwrap_or(0) as i64).collect();
        let mut valuation = Valuation::new(self.circuit, point);
        valuation.known.extend(self.unseen.iter().map(|&(gate, literal)| (gate, holds(literal))));
        valuation
    }
}
