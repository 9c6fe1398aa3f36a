//! Threads that help one session. Without the feature `threads`, none ever starts.

use std::thread::{Builder, Scope, ScopedJoinHandle};

use crate::Session;

pub fn cores() -> usize {
    if cfg!(feature = "threads") { std::thread::available_parallelism().map_or(1, usize::from) } else { 1 }
}

/// A thread in the current session, unless none can be started.
pub fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    stack_bytes: usize,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, T>> {
    if !cfg!(feature = "threads") {
        return None;
    }
    let session = Session::current()?;
    Builder::new().stack_size(stack_bytes).spawn_scoped(scope, move || session.enter(work)).ok()
}
