//! Runs a test once for each seed.

use hissho_base::{Session, memory};

/// Each in a session of its own.
pub fn for_each_seed(usual: u64, mut test: impl FnMut(u64)) {
    let chosen = std::env::var("HISSHO_SEEDS").ok().map(|text| {
        let ends = text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
        ends.expect("HISSHO_SEEDS is written FIRST..END")
    });
    memory::with_stack_for_library(16 << 20, || {
        for seed in chosen.unwrap_or(0..usual) {
            let _reminder = Reminder(seed);
            Session::new(None).enter(|| test(seed));
        }
    });
}

/// Names the seed if the test panics while this is held.
struct Reminder(u64);

impl Drop for Reminder {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("to run this case alone, set HISSHO_SEEDS={}..{}", self.0, self.0 + 1);
        }
    }
}
