//! `hissho verify`.

use std::path::Path;

use hissho_base::text::visible;
use hissho_base::{Result, Sources, files};
use hissho_language::value::Value;
use hissho_presentation::render;
use hissho_stored::proof;
use hissho_stored::proof::{Proof, Verdict};

use crate::Session;
use crate::system::terminal;

pub fn verify(session: &Session, path: &Path, shows_rules: bool, sources: &Sources) -> Result<()> {
    let disk = session.settings().files.as_deref().expect("the command uses the machine's disk");
    let proof = Proof::read(path, &files::read(disk, path)?)?;
    let rules = &proof.header.rules.0;
    let fingerprint = String::from(proof.header.fingerprint.clone());
    if shows_rules && !terminal::is_json() {
        for (name, text) in rules.iter().rev() {
            terminal::write_if_read(&visible(&format!("==> {name} <==\n{text}")))?;
        }
    }
    let Verdict { position, result, steps, claim, checked } = proof::verify(&proof, path, sources)?;
    let position = Value::from(position);
    let report = if terminal::is_json() {
        let result: serde_json::Value = serde_json::from_str(&render::json(&result)?).unwrap_or_default();
        let mut report = serde_json::json!({ "position": position.to_text()?, "result": result, "steps": steps, "fingerprint": fingerprint });
        if proof.header.theorem.is_some() {
            report["theorem"] = claim.into();
        }
        if shows_rules {
            report["rules"] = serde_json::json!(rules);
        }
        render::safe_json(report.to_string())
    } else {
        let reminder = if shows_rules { "" } else { "; `--rules` prints the rules that they follow" };
        format!("verified: {claim}\n  checked {checked}{reminder}\n  fingerprint {fingerprint}")
    };
    terminal::write_if_read(&report).map(drop)
}
