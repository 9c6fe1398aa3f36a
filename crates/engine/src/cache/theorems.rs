//! What is proved of whole variants. It takes little room, so it is never dropped for memory.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use hissho_automata::games::Solution;
use hissho_language::symbolic::Layout;
use hissho_language::value::Part;
use hissho_prover::theorems::Settled;
use hissho_rules::lattice::Measure;

pub enum Proved {
    /// One period of the Grundy values of a game on one heap, from that heap on.
    Periodic {
        values: Arc<[u16]>,
        start: usize,
    },
    Solved(Layout, Solution),
    /// By `known` rules, in normal play.
    Settled(Layout, Settled),
}

#[derive(Default)]
pub struct Theorems {
    proved: RefCell<HashMap<usize, Vec<Arc<Proved>>>>,
    attempts: RefCell<HashSet<(usize, Measure)>>,
}

impl Theorems {
    pub fn of(&self, part: &Part) -> Vec<Arc<Proved>> {
        self.proved.borrow().get(&part.variant.id).cloned().unwrap_or_default()
    }

    pub fn keep(&self, part: &Part, proved: Proved) {
        self.proved.borrow_mut().entry(part.variant.id).or_default().push(proved.into());
    }

    pub fn was_attempted(&self, part: &Part, measure: Measure) -> bool {
        self.attempts.borrow().contains(&(part.variant.id, measure))
    }

    /// Says whether it is the first.
    pub fn note_attempt(&self, part: &Part, measure: Measure) -> bool {
        self.attempts.borrow_mut().insert((part.variant.id, measure))
    }

    pub(super) fn forget(&self, variants: &[usize]) {
        self.proved.borrow_mut().retain(|id, _| !variants.contains(id));
    }
}
