//! What an engine needs of whoever runs it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use hissho_base::{Diagnostic, Files, Result, mistake};
#[cfg(feature = "databases")]
use hissho_database::cluster::Cluster;
use hissho_language::value::Value;

/// Where all that a script says goes, and where its files and its clock come from. By default nothing is heard, there
/// are no files, time stands still, and a failed `assert` ends the script.
pub trait Console: Send + Sync {
    /// A value of the top level, which may be `none`.
    fn show(&self, _value: &Value) -> Result<()> {
        Ok(())
    }

    fn print(&self, _line: &str) -> Result<()> {
        Ok(())
    }

    fn note(&self, _note: &Diagnostic) {}

    /// Hears how an `assert` went, and says whether to go on.
    fn asserted(&self, verdict: Result<()>) -> Result<()> {
        verdict
    }

    fn files(&self) -> Option<&dyn Files> {
        None
    }

    /// Since any fixed moment.
    fn now(&self) -> Duration {
        Duration::ZERO
    }

    #[cfg(feature = "databases")]
    fn cluster(&self) -> Option<&Cluster> {
        None
    }
}

/// For the engine of a helper thread. It refuses output, and remembers only that there was a note.
#[derive(Default)]
pub(crate) struct Mute {
    has_noted: AtomicBool,
}

impl Mute {
    /// Since the last call.
    pub fn take_has_noted(&self) -> bool {
        self.has_noted.swap(false, Relaxed)
    }
}

impl Console for Mute {
    fn show(&self, _: &Value) -> Result<()> {
        Err(mistake!("only the main thread writes"))
    }

    fn print(&self, _: &str) -> Result<()> {
        self.show(&Value::None)
    }

    fn note(&self, _: &Diagnostic) {
        self.has_noted.store(true, Relaxed);
    }
}
