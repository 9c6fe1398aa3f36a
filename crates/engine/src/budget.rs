//! Node budgets, which let a query give up, for those who would sooner have a guess than wait.

use std::cell::Cell;

use hissho_base::{Cause, Diagnostic, Result, Severity, limits};

use crate::Engine;

/// What each of two methods gets in its first turn.
const FIRST_TURN: u64 = 1 << 20;

/// How many more nodes the solvers may make. What they learn before it runs out is kept.
pub struct NodeBudget(Cell<u64>);

impl Default for NodeBudget {
    fn default() -> NodeBudget {
        NodeBudget(Cell::new(u64::MAX))
    }
}

impl NodeBudget {
    pub fn is_endless(&self) -> bool {
        self.0.get() > u64::MAX / 2
    }

    #[inline]
    pub fn spend(&self, nodes: usize) -> Result<()> {
        self.0.set(self.0.get().saturating_sub(nodes as u64));
        if self.0.get() == 0 { Err(spent()) } else { Ok(()) }
    }
}

#[cold]
fn spent() -> Diagnostic {
    Diagnostic::limit("this cannot be solved at once").because(Cause::NodeBudget)
}

impl Engine {
    /// The answer of `work`, unless it needs more nodes than this, or more memory than there is, or depends
    /// on an `unknown` ending.
    pub fn within<T>(&self, nodes: u64, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        let outer = self.budget.0.replace(nodes);
        let answer = work();
        self.budget.0.set(outer);
        match answer {
            Err(error) if matches!(error.cause, Cause::NodeBudget | Cause::Memory | Cause::UnknownEnding) => Ok(None),
            answer => answer.map(Some),
        }
    }

    /// The answer of `work`, unless it needs more nodes than this. They count against the node budget in force too.
    pub fn unless_spent<T>(&self, nodes: u64, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        let outer = self.budget.0.get();
        let granted = nodes.min(outer);
        self.budget.0.set(granted);
        let answer = work();
        self.budget.0.update(|left| outer - (granted - left));
        match answer {
            Err(error) if error.cause == Cause::NodeBudget && granted < outer => Ok(None),
            answer => answer.map(Some),
        }
    }

    /// A shortcut and the usual method take turns, with growing budgets. The shortcut may give up. Where it finds a mistake or
    /// runs out of memory, the usual method has the last word too.
    pub fn in_turns<T>(&self, shortcut: impl Fn() -> Result<Option<T>>, usual: impl Fn() -> Result<T>) -> Result<T> {
        let mut nodes = FIRST_TURN;
        loop {
            match self.unless_spent(nodes, &shortcut) {
                Ok(Some(Some(found))) => return Ok(found),
                Ok(None) => {}
                Err(error) if error.severity != Severity::Mistake && error.cause != Cause::Memory => return Err(error),
                Ok(Some(None)) | Err(_) => return usual(),
            }
            if let Some(found) = self.unless_spent(nodes, &usual)? {
                return Ok(found);
            }
            nodes = nodes.saturating_mul(4);
        }
    }

    pub fn at_once<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        self.within(limits::NODES_AT_ONCE, work)
    }
}
