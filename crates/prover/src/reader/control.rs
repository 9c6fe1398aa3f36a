//! Branches and jumps. Both arms of a branch are read, and what they changed is merged. A jump leaves its store with
//! its target, which merges that with the others.

use hissho_base::memory::with_stack;
use hissho_language::check::tree::Slot;

use super::{Exit, Flow, Reader, Store, Term, UNREADABLE, unless_gone};
use crate::circuit::Bit;

const DEEPEST: usize = 100;

#[derive(Default)]
pub(super) struct Control {
    /// Of the branches that are being read.
    conditions: Vec<Bit>,
    targets: Vec<Target>,
    /// The variables that were declared in those branches.
    pub declared: Vec<Slot>,
    /// Where a `require` has failed.
    pub refusals: Vec<Bit>,
}

/// What a jump leaves.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Call,
    Loop,
    Round,
}

struct Target {
    scope: Scope,
    /// How many conditions were in force at its start.
    depth: usize,
    /// The first whose condition holds is taken.
    jumps: Vec<(Bit, Outcome)>,
}

type Outcome = (Term, Store);

impl Reader<'_> {
    pub(super) fn branch(
        &mut self,
        condition: Bit,
        then: impl FnOnce(&mut Self) -> Flow,
        otherwise: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        if let Some(truth) = condition.to_bool() {
            return if truth { then(self) } else { otherwise(self) };
        }
        self.circuit.budget.spend(4 + self.store.locals.len())?;
        let before = self.store.clone();
        let taken = self.arm(condition, then)?;
        let after = std::mem::replace(&mut self.store, before);
        let other = self.arm(!condition, otherwise)?;
        self.join(taken.map(|term| (condition, (term, after))), other)
    }

    /// Reads a statement that runs only where the condition holds.
    pub(super) fn when(&mut self, condition: Bit, then: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        self.branch(condition, |this| then(this).map(|()| Term::Unreadable), |_| Ok(Term::Unreadable)).map(drop)
    }

    fn arm(&mut self, condition: Bit, read: impl FnOnce(&mut Self) -> Flow) -> Flow<Option<Term>> {
        let declared = self.control.declared.len();
        self.control.conditions.push(condition);
        let term = with_stack(|| read(self));
        self.control.conditions.pop();
        for slot in self.control.declared.drain(declared..) {
            self.store.locals[slot] = Term::Unreadable;
        }
        Ok(unless_gone(term)?)
    }

    /// Merges the outcome that holds under a condition with the present store and term, which hold elsewhere.
    fn join(&mut self, special: Option<(Bit, Outcome)>, otherwise: Option<Term>) -> Flow {
        let Some((condition, (term, store))) = special else { return otherwise.ok_or(Exit::Gone) };
        let Some(otherwise) = otherwise else {
            self.store = store;
            return Ok(term);
        };
        let merged = |these: &[Term], those: &[Term]| -> Flow<Vec<Term>> {
            these.iter().zip(those).map(|(this, that)| self.if_else(condition, this, that)).collect()
        };
        self.store = Store {
            locals: merged(&store.locals, &self.store.locals)?,
            fields: merged(&store.fields, &self.store.fields)?,
            gain: self.if_else(condition, &store.gain, &self.store.gain)?,
            again: self.if_else(condition, &store.again, &self.store.again)?,
        };
        self.if_else(condition, &term, &otherwise)
    }

    /// Reads something that jumps may leave.
    pub(super) fn within(&mut self, scope: Scope, read: impl FnOnce(&mut Self) -> Flow) -> Flow {
        if self.control.targets.len() > DEEPEST {
            return Err(UNREADABLE);
        }
        self.control.targets.push(Target { scope, depth: self.control.conditions.len(), jumps: Vec::new() });
        let term = with_stack(|| read(self));
        let jumps = self.control.targets.pop().map(|target| target.jumps).unwrap_or_default();
        let mut term = unless_gone(term)?;
        for jump in jumps.into_iter().rev() {
            term = Some(self.join(Some(jump), term)?);
        }
        term.ok_or(Exit::Gone)
    }

    /// Also gives what the locals end as.
    pub(super) fn in_frame(
        &mut self,
        locals: Vec<Term>,
        read: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow<(Term, Vec<Term>)> {
        let outer = std::mem::replace(&mut self.store.locals, locals);
        let declared = self.control.declared.len();
        let term = self.within(Scope::Call, read);
        self.control.declared.truncate(declared);
        let locals = std::mem::replace(&mut self.store.locals, outer);
        Ok((term?, locals))
    }

    /// Leaves the innermost scope of this kind.
    pub(super) fn jump<T>(&mut self, scope: Scope, term: Term) -> Flow<T> {
        let target = self.control.targets.iter().rposition(|target| target.scope == scope).ok_or(UNREADABLE)?;
        let condition = self.reached(self.control.targets[target].depth, target + 1);
        let store = self.store.clone();
        self.control.targets[target].jumps.push((condition, (term, store)));
        Err(Exit::Gone)
    }

    /// Where control is here, given the first conditions and that no jump to the first targets was taken.
    fn reached(&self, conditions: usize, targets: usize) -> Bit {
        let jumps = self.control.targets[targets..].iter().flat_map(|target| &target.jumps);
        self.circuit.all(self.control.conditions[conditions..].iter().copied().chain(jumps.map(|jump| !jump.0)))
    }

    pub(super) fn here(&self) -> Bit {
        self.reached(0, 0)
    }

    pub(super) fn require(&mut self, condition: Bit) -> Flow<()> {
        self.control.refusals.push(self.circuit.and(self.here(), !condition));
        if condition == Bit::FALSE { Err(Exit::Gone) } else { Ok(()) }
    }
}
