//! What the commands and the REPL work with.

use std::sync::Arc;
use std::time::Duration;

use hissho_base::{Diagnostic, Files, Result, Sources};
use hissho_database::cluster::Cluster;
use hissho_engine::{Console, Engine};
use hissho_language::check::tree::Program;
use hissho_language::value::Value;

use super::{profiler, terminal};
use crate::Session;

#[derive(Clone)]
pub struct Context {
    pub session: Session,
    pub cluster: Option<Arc<Cluster>>,
}

/// What becomes of a script's values and asserts.
pub trait Output: Send + Sync {
    fn show(&self, value: &Value) -> Result<()>;

    fn print(&self, line: &str) -> Result<()> {
        self.show(&line.into())
    }

    /// As [`Console::asserted`].
    fn asserted(&self, verdict: Result<()>, _sources: &Sources) -> Result<()> {
        verdict
    }
}

struct Screen {
    context: Context,
    sources: Sources,
    output: Arc<dyn Output>,
}

impl Context {
    /// One whose notes go to standard error.
    pub fn engine(&self, program: Program, sources: &Sources, output: Arc<dyn Output>) -> Engine {
        profiler::follow(sources);
        let screen = Screen { context: self.clone(), sources: sources.clone(), output };
        Engine::new(program, Arc::new(screen), self.session.options())
    }
}

impl Console for Screen {
    fn show(&self, value: &Value) -> Result<()> {
        self.output.show(value)
    }

    fn print(&self, line: &str) -> Result<()> {
        self.output.print(line)
    }

    fn note(&self, note: &Diagnostic) {
        terminal::report(note, &self.sources);
    }

    fn asserted(&self, verdict: Result<()>) -> Result<()> {
        self.output.asserted(verdict, &self.sources)
    }

    fn files(&self) -> Option<&dyn Files> {
        self.context.session.settings().files.as_deref()
    }

    fn now(&self) -> Duration {
        (self.context.session.settings().clock)()
    }

    fn cluster(&self) -> Option<&Cluster> {
        self.context.cluster.as_deref()
    }
}
