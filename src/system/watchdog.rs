//! Holds the process to `--memory` and `--timeout`, hears Ctrl-C, and keeps the progress line moving.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use hissho_base::memory;
use hissho_base::watch::{self, Reason};

use super::terminal;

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

/// When the running task began, and the count of positions then.
static BEGAN: Mutex<Option<(Instant, u64)>> = Mutex::new(None);

fn began() -> MutexGuard<'static, Option<(Instant, u64)>> {
    BEGAN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Work is timed, and shows its progress, for as long as this is held.
pub struct Task(());

impl Task {
    pub fn begin() -> Task {
        let mut began = began();
        watch::reset();
        *began = Some((Instant::now(), watch::all_positions()));
        Task(())
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        let mut began = began();
        *began = None;
        watch::reset();
        terminal::hide_progress();
    }
}

pub fn start(memory: Option<u64>, timeout: Option<Duration>, scope: Scope, may_show_progress: bool) {
    memory::set_limit(memory.unwrap_or_else(half_of_memory), || terminal::abandon(&memory::exhausted()));
    if scope == Scope::Process {
        std::mem::forget(Task::begin());
    }
    // If no handler can be set, Ctrl-C still ends the process.
    ctrlc::set_handler(move || stop(Reason::Interrupt, scope)).unwrap_or_default();
    let shows_progress = may_show_progress && terminal::can_show_progress();
    if timeout.is_some() || shows_progress {
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(tick(timeout.unwrap_or(Duration::MAX), shows_progress, scope));
            }
        });
    }
}

/// Says how long to wait for the next one.
fn tick(timeout: Duration, shows_progress: bool, scope: Scope) -> Duration {
    let began = began();
    let Some((start, positions)) = *began else { return TICK };
    let left = timeout.checked_sub(start.elapsed());
    match left {
        None => stop(Reason::Timeout, scope),
        Some(_) if shows_progress => terminal::show_progress(watch::all_positions() - positions),
        Some(_) => {}
    }
    left.map_or(TICK, |left| left.min(TICK))
}

fn stop(reason: Reason, scope: Scope) {
    watch::stop(reason);
    if scope == Scope::Process {
        std::thread::sleep(GRACE);
        terminal::abandon(&reason.diagnostic());
    }
}

fn half_of_memory() -> u64 {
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
