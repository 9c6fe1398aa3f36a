//! What one user of Hissho owns: a budget of memory, a signal to stop, progress, symbols and forms.
//!
//! Every allocation and every long loop needs it, so it is not passed along. A thread *enters* a session instead, and
//! the threads that it starts through [`crate::threads`] are in the same one.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::Cell;
use std::sync::{Arc, OnceLock, Weak};

use crate::activity::Monitor;
use crate::memory::{self, Budget};
use crate::stack;
use crate::watch::{self, Watch};

pub struct Session {
    pub watch: Watch,
    pub monitor: Monitor,
    pub memory: Budget,
    tables: [OnceLock<Box<dyn Any + Send + Sync>>; 2],
    own: Weak<Session>,
}

/// What values point into. The crates that define these tables come after this one.
#[derive(Clone, Copy)]
pub enum Table {
    Symbols,
    Forms,
}

/// Where a thread is while it is in no session. Nothing stops it, and it has no tables.
static OUTSIDE: Session = Session::with(Budget::new(None), Weak::new());

thread_local! {
    static CURRENT: Cell<*const Session> = const { Cell::new(&raw const OUTSIDE) };
}

impl Session {
    /// With so many bytes of memory, or with no limit.
    pub fn new(memory: Option<u64>) -> Arc<Session> {
        Arc::new_cyclic(|own| Session::with(Budget::new(memory), own.clone()))
    }

    const fn with(memory: Budget, own: Weak<Session>) -> Session {
        Session { watch: Watch::new(), monitor: Monitor::new(), memory, tables: [const { OnceLock::new() }; 2], own }
    }

    /// Does the work in this session.
    pub fn enter<T>(&self, work: impl FnOnce() -> T) -> T {
        settle();
        let _leave = Leave(CURRENT.replace(self));
        work()
    }

    /// That of this thread.
    pub fn current() -> Option<Arc<Session>> {
        with_current(|session| session.own.upgrade())
    }

    pub(crate) fn is_outside(&self) -> bool {
        std::ptr::eq(self, &OUTSIDE)
    }
}

/// Goes back to the session that the thread was in, also where the work panics.
struct Leave(*const Session);

impl Drop for Leave {
    fn drop(&mut self) {
        settle();
        CURRENT.set(self.0);
    }
}

/// Gives the session what the thread still keeps for it.
fn settle() {
    stack::drop_spare();
    watch::publish_positions();
    memory::publish_bytes();
}

#[inline(always)]
pub(crate) fn with_current<T>(work: impl FnOnce(&Session) -> T) -> T {
    // SAFETY: it points at a static, or at a session that `enter` borrows further up this thread's stack.
    work(unsafe { &*CURRENT.get() })
}

/// Lends the current session's table, which is made when it is first needed.
///
/// # Panics
/// Outside a session, where a value could only be looked up in the wrong table.
#[inline]
pub fn with_table<Contents: Any + Send + Sync, T>(
    table: Table,
    make: impl FnOnce() -> Contents,
    work: impl FnOnce(&Contents) -> T,
) -> T {
    with_current(|session| {
        assert!(!session.is_outside(), "values are used only inside their session");
        let contents = session.tables[table as usize].get_or_init(|| Box::new(make()));
        work(contents.downcast_ref().expect("each table has one type"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cause;
    use crate::watch::Reason;

    #[test]
    fn a_signal_reaches_its_own_session_and_that_session_s_threads() {
        let stopped = Session::new(None);
        stopped.watch.stop(Reason::Timeout);
        assert_eq!(Session::new(None).enter(watch::check), Ok(()));
        assert_eq!(stopped.enter(watch::check).unwrap_err().cause, Cause::Timeout);
        assert_eq!(watch::check(), Ok(()));

        let helped = stopped
            .enter(|| std::thread::scope(|scope| crate::threads::spawn(scope, 1 << 20, watch::check)?.join().ok()));
        assert_eq!(helped.map(|checked| checked.is_err()), cfg!(feature = "threads").then_some(true));
    }
}
