//! The built-ins that use files.

use std::path::Path;

use hissho_base::{Result, bail, mistake};
use hissho_language::builtins::given;
use hissho_language::check::{Bound, Builtin};
use hissho_language::value::Value;
use hissho_presentation::formats;
use hissho_stored::proof::Proof;

use super::{Disk, Engine};

impl Engine<'_> {
    pub(super) fn use_file(&self, builtin: Builtin, arguments: &Bound<Value>) -> Result<Value> {
        let disk = self.console.disk().ok_or_else(|| mistake!("no file can be used here"))?;
        let path = Path::new(arguments[usize::from(builtin != Builtin::Load)].as_str()?);
        match builtin {
            Builtin::Load => {
                let dialect = formats::Dialect::new(given(arguments, 1), given(arguments, 2))?;
                formats::load(path, dialect, &|| disk.read(path))
            }
            Builtin::Prove => {
                let root = arguments[0].as_position()?;
                // Asked before the work too, which may take hours.
                require_room_for_a_proof(disk, path)?;
                let proof = self.proof(root)?;
                require_room_for_a_proof(disk, path)?;
                disk.write(path, &proof.to_bytes()?)?;
                Ok(self.features(root).result(proof.header.value))
            }
            Builtin::Tabulate => self.tabulate(arguments[0].as_position()?, path),
            _ => {
                let bytes = formats::save(&arguments[0], path, &|tree, nodes| self.unfolded(tree, nodes))?;
                disk.write(path, &bytes).map(|()| Value::None)
            }
        }
    }
}

fn require_room_for_a_proof(disk: &dyn Disk, path: &Path) -> Result<()> {
    let start = disk.first_bytes(path)?;
    if !start.is_empty() && !Proof::starts(&start) {
        bail!("`{}` is there already, and is not a proof", path.display();
            hint: "`prove` replaces only a proof; give it a name such as `result.proof`");
    }
    Ok(())
}
