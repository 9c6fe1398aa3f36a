//! The work that a proof may take. It is counted and not timed, so that it ends alike on every machine.

use std::cell::Cell;

use hissho_base::{Diagnostic, watch};

/// Why there is no proof.
pub enum Failure {
    /// The rules do something that has no circuit.
    Unreadable,
    /// More work might help.
    Spent,
    /// The session was stopped.
    Stopped(Diagnostic),
}

pub type Attempt<T> = Result<T, Failure>;

/// In steps of some tens of nanoseconds.
#[derive(Default)]
pub struct Budget {
    left: Cell<u64>,
}

impl Budget {
    pub fn grant(&self, steps: u64) {
        self.left.set(steps);
    }

    /// For loops that cannot stop halfway. Someone must [`Budget::check`] soon after.
    #[inline]
    pub fn charge(&self, steps: usize) {
        self.left.update(|left| left.saturating_sub(steps as u64));
    }

    pub fn spend(&self, steps: usize) -> Attempt<()> {
        self.charge(steps);
        self.check()
    }

    pub fn check(&self) -> Attempt<()> {
        watch::check().map_err(Failure::Stopped)?;
        if self.left.get() == 0 { Err(Failure::Spent) } else { Ok(()) }
    }
}
