//! Tells how far a stretch of work has come, and how long the rest will take at that pace.

use std::time::{Duration, Instant};

use hissho_base::watch;
use indicatif::HumanDuration;

const INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Progress {
    pub is_shown: bool,
    what: String,
    start: Instant,
    due: Instant,
    done: u64,
    total: u64,
}

impl Progress {
    pub fn new(is_shown: bool) -> Progress {
        Progress { is_shown, start: Instant::now(), due: Instant::now(), what: String::new(), done: 0, total: 0 }
    }

    pub fn begin(&mut self, what: String, total: u64) {
        self.what = what;
        self.start = Instant::now();
        self.done = 0;
        self.total = total;
    }

    pub fn advance(&mut self, steps: usize) {
        self.done += steps as u64;
        if self.is_shown && self.done > 0 && Instant::now() >= self.due {
            let share = (self.done as f64 / self.total as f64).min(1.0);
            let left = HumanDuration(self.start.elapsed().mul_f64((1.0 - share) / share));
            watch::set_stage(format!("{}: {:.0}%, {left} left", self.what, 100.0 * share));
            self.due = Instant::now() + INTERVAL;
        }
    }
}
