//! Gives the process to one session: hears Ctrl-C, keeps the progress line moving, and ends work that will not stop.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use hissho_base::memory;
use hissho_base::watch::Reason;

use super::terminal;
use crate::api::{Session, Timer};

const TICK: Duration = Duration::from_millis(100);
/// How long the work has to stop by itself. One operation on a vast number cannot be interrupted.
const GRACE: Duration = Duration::from_millis(1_500);

/// What Ctrl-C and the timeout end.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Process,
    /// The [`Task`] that is running.
    Task,
}

static SESSION: OnceLock<Session> = OnceLock::new();
/// The count of positions when the running task began.
static BEGAN: Mutex<Option<u64>> = Mutex::new(None);

fn session() -> &'static Session {
    SESSION.get().expect("the watchdog starts before any work")
}

fn began() -> MutexGuard<'static, Option<u64>> {
    BEGAN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Work is timed, and shows its progress, for as long as this is held.
pub struct Task(Option<Timer>);

impl Task {
    pub fn begin() -> Task {
        session().state().watch.reset();
        *began() = Some(session().progress().positions);
        Task(session().start_timer())
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0 = None;
        *began() = None;
        session().state().watch.reset();
        terminal::hide_progress();
    }
}

pub fn start(session: &Session, scope: Scope, may_show_progress: bool) {
    let session = SESSION.get_or_init(|| session.clone());
    memory::govern_process(session.state().clone(), terminal::abandon);
    if scope == Scope::Process {
        std::mem::forget(Task::begin());
    }
    let interrupt = move || {
        session.cancel();
        enforce(Reason::Interrupt, scope);
    };
    // If no handler can be set, Ctrl-C still ends the process.
    ctrlc::set_handler(interrupt).unwrap_or_default();
    let shows_progress = may_show_progress && terminal::can_show_progress();
    if session.settings().time.is_some() || shows_progress {
        std::thread::spawn(move || {
            loop {
                tick(shows_progress, scope);
                std::thread::sleep(TICK);
            }
        });
    }
}

fn tick(shows_progress: bool, scope: Scope) {
    if session().state().watch.reason() == Some(Reason::Timeout) {
        enforce(Reason::Timeout, scope);
    }
    // The lock is held while the line is drawn, so that none appears after its task has ended.
    if shows_progress && let Some(before) = *began() {
        let mut progress = session().progress();
        progress.positions -= before;
        terminal::show_progress(&progress);
    }
}

fn enforce(reason: Reason, scope: Scope) {
    if scope == Scope::Process {
        std::thread::sleep(GRACE);
        terminal::abandon(&reason.diagnostic());
    }
}

/// The default limit, in bytes: half of what the machine or the process's control group has.
pub fn half_of_memory() -> u64 {
    const IF_UNKNOWN: u64 = 4 << 30;
    let Ok(mut system) = sysinfo::System::new() else { return IF_UNKNOWN / 2 };
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let machine = Some(system.total_memory()).filter(|&bytes| bytes > 0).unwrap_or(IF_UNKNOWN);
    let own_limits = sysinfo::get_current_pid().ok().and_then(|id| {
        let nothing_else = sysinfo::ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(sysinfo::ProcessesToUpdate::Some(&[id]), false, nothing_else);
        system.process(id)?.cgroup_limits()
    });
    own_limits.or_else(|| system.cgroup_limits()).map_or(machine, |limits| limits.total_memory.min(machine)) / 2
}
