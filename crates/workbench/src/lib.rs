//! The REPL apart from any terminal, and what an editor asks about a text. The command line and the page are both
//! thin shells round this.

pub mod analysis;
mod commands;
mod completion;
mod help;
pub mod positions;
mod workbench;

use std::path::{Path, PathBuf};

use hissho_base::{Diagnostic, Result};
use hissho_engine::Engine;
use hissho_language::check::Input;
use hissho_language::value::{Position, Value};

pub use commands::{Command, Next};
pub use completion::{Completion, Vocabulary};
pub use workbench::{Replay, Workbench};

/// Where a workbench shows what it has to say, and finds the files that are named to it.
pub trait Screen: Send {
    fn show(&self, engine: &Engine, value: &Value) -> Result<()>;

    /// The position that has just become `here`.
    fn show_here(&self, engine: &Engine, position: &Position) -> Result<()>;

    fn say(&self, text: &str) -> Result<()>;

    fn report(&self, diagnostic: &Diagnostic);

    /// The file that is meant by what was typed after `:load`.
    fn locate(&self, written: &str) -> Result<PathBuf>;

    fn read(&self, path: &Path) -> Result<Input>;
}
