//! The built-ins that use files.

use std::path::Path;

use hissho_base::{Diagnostic, Files, Result, bail, files, mistake};
use hissho_language::value::{Position, Value};
use hissho_presentation::formats;
use hissho_presentation::formats::{Dialect, TreeStyle};
use hissho_presentation::render::Tree;
use hissho_stored::proof::Proof;

use crate::Engine;
use crate::queries::{certificates, proofs, trees};

fn files_of(engine: &Engine) -> Result<&dyn Files> {
    engine.console.files().ok_or_else(|| mistake!("no file can be used here"))
}

pub fn load(engine: &Engine, path: &Path, dialect: Dialect) -> Result<Value> {
    let disk = files_of(engine)?;
    formats::load(path, dialect, &|| files::read(disk, path))
}

pub fn save(engine: &Engine, value: &Value, path: &Path, style: TreeStyle) -> Result<Value> {
    let disk = files_of(engine)?;
    files::write(disk, path, &formats::save(value, path, style, engine)?)?;
    Ok(Value::None)
}

impl formats::Author for Engine {
    fn unfold(&self, tree: &Tree, nodes: usize, may_prune: bool) -> Result<Tree> {
        trees::unfolded(self, tree, nodes, may_prune)
    }

    fn note(&self, note: &Diagnostic) {
        self.console.note(note);
    }
}

pub fn prove(engine: &Engine, subject: &Value, path: &Path) -> Result<Value> {
    let disk = files_of(engine)?;
    // Asked before the work too, which may take hours.
    require_room_for_a_proof(disk, path)?;
    let root = subject.as_position().ok();
    let proof = root.map_or_else(|| certificates::proof(engine, subject), |root| proofs::proof(engine, root))?;
    require_room_for_a_proof(disk, path)?;
    files::write(disk, path, &proof.to_bytes()?)?;
    Ok(root.map_or(true.into(), |root| engine.features(root).result(proof.header.value)))
}

fn require_room_for_a_proof(disk: &dyn Files, path: &Path) -> Result<()> {
    let start = files::start_of_replaced(disk, path)?;
    if !start.is_empty() && !Proof::starts(&start) {
        bail!("`{}` is there already, and is not a proof", path.display();
            hint: "`prove` replaces only a proof; give it a name such as `result.proof`");
    }
    Ok(())
}

#[cfg(feature = "databases")]
pub fn tabulate(engine: &Engine, root: &Position, path: &Path) -> Result<Value> {
    if !files_of(engine)?.is_local() {
        bail!("`tabulate` needs the machine's own disk");
    }
    super::tabulate::tabulate(engine, root, path)
}

#[cfg(not(feature = "databases"))]
pub fn tabulate(_: &Engine, _: &Position, _: &Path) -> Result<Value> {
    bail!("this build of Hissho has no databases")
}
