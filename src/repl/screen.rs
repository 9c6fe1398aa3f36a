//! The terminal as a workbench's screen.

use std::path::{Path, PathBuf};

use hissho_base::{Diagnostic, Result, Sources, bail};
use hissho_engine::Engine;
use hissho_language::check::Input;
use hissho_language::value::{Position, Value};
use hissho_presentation::render::{self, Picture};
use hissho_workbench::Screen;
use hissho_workbench::positions::describe;

use crate::Session;
use crate::system::{scripts, terminal};

pub struct Terminal {
    pub session: Session,
    pub sources: Sources,
}

impl Screen for Terminal {
    /// A value, and under a position or cells its board.
    fn show(&self, engine: &Engine, value: &Value) -> Result<()> {
        terminal::write_value(value)?;
        let picture = match value {
            _ if terminal::is_json() => None,
            Value::Position(position) => engine.picture(position).ok(),
            Value::Cells(_) => Picture::of_board(value),
            _ => None,
        };
        picture.filter(Picture::has_drawing).map_or(Ok(()), |picture| terminal::write_text(&picture.numbered()))
    }

    fn show_here(&self, engine: &Engine, position: &Position) -> Result<()> {
        let value = Value::from(position.clone());
        if terminal::is_json() {
            return terminal::write_value(&value);
        }
        terminal::write_text(&render::clipped(&format!("here = {}", value.brief()), render::WIDTH))?;
        let name = value.brief();
        let description = describe(engine, position)?;
        // The name often says it all.
        if name.contains(description.trim()) { Ok(()) } else { terminal::write_text(&description) }
    }

    fn say(&self, text: &str) -> Result<()> {
        terminal::write_text(text)
    }

    fn report(&self, diagnostic: &Diagnostic) {
        terminal::report(diagnostic, &self.sources);
    }

    fn locate(&self, written: &str) -> Result<PathBuf> {
        let bare = written.trim_matches(['"', '\'']).replace("\\ ", " ");
        let path = match (bare.strip_prefix("~/"), dirs::home_dir()) {
            _ if Path::new(written).exists() => PathBuf::from(written),
            (Some(rest), Some(home)) => home.join(rest),
            _ if Path::new(&format!("{bare}.game")).is_file() => PathBuf::from(format!("{bare}.game")),
            _ => PathBuf::from(&bare),
        };
        if path == Path::new("-") {
            bail!("the REPL cannot load its own input");
        }
        Ok(path)
    }

    fn read(&self, path: &Path) -> Result<Input> {
        scripts::read(&self.session, path)
    }
}
