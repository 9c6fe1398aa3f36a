//! Holds the process to `--memory` and `--timeout`, hears Ctrl-C, and keeps the progress line moving.

use std::time::{Duration, Instant};

use super::arguments::Flags;
use super::terminal;
use crate::base::memory;
use crate::base::watch::{self, Reason};

const TICK: Duration = Duration::from_millis(100);
/// How long the work has to stop by itself. One operation on a vast number cannot be interrupted.
const GRACE: Duration = Duration::from_millis(1_500);

pub fn start(flags: &Flags) {
    memory::set_limit(flags.memory.unwrap_or_else(half_of_memory), || terminal::abandon(&memory::exhausted()));
    // If no handler can be set, Ctrl-C still ends the process.
    ctrlc::set_handler(|| stop(Reason::Interrupt)).unwrap_or_default();
    let (start, timeout, shows_progress) = (Instant::now(), flags.timeout, terminal::can_show_progress());
    if timeout.is_some() || shows_progress {
        std::thread::spawn(move || {
            while let Some(left) = timeout.unwrap_or(Duration::MAX).checked_sub(start.elapsed()) {
                if shows_progress {
                    terminal::show_progress();
                }
                std::thread::sleep(left.min(TICK));
            }
            stop(Reason::Timeout);
        });
    }
}

fn stop(reason: Reason) {
    watch::stop(reason);
    std::thread::sleep(GRACE);
    terminal::abandon(&reason.diagnostic());
}

fn half_of_memory() -> u64 {
    const IF_UNKNOWN: u64 = 4 << 30;
    let Ok(mut system) = sysinfo::System::new() else { return IF_UNKNOWN / 2 };
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let machine = Some(system.total_memory()).filter(|&bytes| bytes > 0).unwrap_or(IF_UNKNOWN);
    system.cgroup_limits().map_or(machine, |limits| limits.total_memory.min(machine)) / 2
}
