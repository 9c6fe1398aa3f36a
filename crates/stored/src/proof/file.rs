//! The file of a proof, and the position that its rules make.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use hissho_base::text::is_letter;
use hissho_base::{Result, Sources, bail, memory, mistake, watch};
use hissho_language::check::{self, Input, Library, Request};
use hissho_language::interp::{Machine, Sandbox, World};
use hissho_language::value::Position;
use serde::{Deserialize, Serialize};

use super::{Evidence, Step};
use crate::{Bytes, Format, Hex, damaged, put_bytes, put_number};

const FORMAT: Format = Format { name: "proof", version: 2 };
const COMPRESSION: i32 = 6;
/// The decoder's window is not counted against `--memory`, so it is kept to 4 MB.
const WINDOW_BITS: u32 = 22;

pub struct Proof {
    pub header: Header,
    /// For each step its key, rank and choice.
    steps: Vec<u8>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    /// For the player to move.
    pub value: i64,
    /// Whether the steps give Grundy values, and not a strategy.
    pub by_parts: bool,
    pub fingerprint: Hex,
    pub rules: Rules,
    /// With it, there is no value and no step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub theorem: Option<Evidence>,
}

/// Names and texts. The first file is a script whose last value is the position or the theorem, and it can `use` only the others.
#[derive(Clone, Serialize, Deserialize)]
pub struct Rules(pub Vec<(String, String)>);

impl Rules {
    pub fn position(&self, sources: &Sources) -> Result<(Sandbox, Position)> {
        let sandbox = self.sandbox(sources)?;
        let last = Machine::last_value(&sandbox, &mut Vec::new())?;
        Ok((sandbox, last.as_position()?.clone()))
    }

    /// They run where no query, file or output can be reached.
    pub(super) fn sandbox(&self, sources: &Sources) -> Result<Sandbox> {
        let input = |(name, text): &(String, String)| Input { name: name.clone(), path: None, text: text.clone() };
        let files = self.0.clone();
        let read = move |path: &Path| {
            let file = files.iter().find(|file| Path::new(&file.0) == path);
            file.map(input).ok_or_else(|| mistake!("the proof does not hold the file `{}`", path.display()))
        };
        let Some(script) = self.0.first().map(input) else { bail!("the proof holds no rules") };
        let program =
            check::check(Request { script, loads: Vec::new(), library: Library::Unseen }, sources, Arc::new(read))?;
        // What a reader is shown must be what runs: each file once, none besides, and none that reads otherwise than it looks.
        let is_built_in =
            |name: &str| check::BUILT_IN_GAMES.iter().any(|game| name == format!("<library>/{game}.game"));
        let loaded = program.files.values().filter(|file| !is_built_in(&file.0)).map(|file| (&file.0[..], &*file.1));
        let held = self.0.iter().map(|file| (&file.0[..], &file.1[..]));
        let is_named =
            |(name, _): &(&str, &str)| name.strip_suffix(".game").is_some_and(|it| it.chars().all(is_letter));
        let [loaded, held] = [loaded.collect::<BTreeSet<_>>(), held.filter(is_named).collect()];
        if loaded != held || held.len() != self.0.len() {
            bail!("the files that the proof shows are not those that it runs");
        }
        Ok(Sandbox(World::new(program)))
    }
}

impl Proof {
    pub fn new(header: Header, all: impl IntoIterator<Item = (Vec<u8>, Step)>) -> Result<Proof> {
        let mut steps = Vec::new();
        for (key, step) in all {
            memory::reserve(&mut steps, key.len() + 32)?;
            put_bytes(&mut steps, &key);
            put_number(&mut steps, step.rank);
            put_number(&mut steps, step.choice);
        }
        Ok(Proof { header, steps })
    }

    /// They end where the bytes stop making sense. A step that is lost so can only make a proof fail.
    pub fn steps(&self) -> impl Iterator<Item = (&[u8], Step)> {
        let mut rest = Bytes(&self.steps);
        std::iter::from_fn(move || Some((rest.bytes()?, Step { rank: rest.number()?, choice: rest.number()? })))
    }

    /// Whether a file that starts so is a proof, of any version.
    pub fn starts(bytes: &[u8]) -> bool {
        bytes.starts_with(FORMAT.start().as_bytes())
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut body = serde_json::to_vec(&self.header).map_err(|error| mistake!("{error}"))?;
        body.push(b'\n');
        zstd::stream::copy_encode(&self.steps[..], &mut body, COMPRESSION).map_err(|_| memory::exhausted())?;
        Ok(FORMAT.seal(&body))
    }

    pub fn read(path: &Path, bytes: &[u8]) -> Result<Proof> {
        let body = FORMAT.open(path, bytes)?;
        let (header, packed) = body.split_at(body.iter().position(|&byte| byte == b'\n').ok_or_else(|| damaged(path))?);
        let header = serde_json::from_slice(header).map_err(|_| damaged(path))?;
        let mut decoder = zstd::Decoder::with_buffer(&packed[1..]).map_err(|_| damaged(path))?;
        decoder.window_log_max(WINDOW_BITS).map_err(|_| damaged(path))?;
        let mut steps = Vec::new();
        let mut piece = vec![0; 1 << 16];
        loop {
            watch::check()?;
            match decoder.read(&mut piece).map_err(|_| damaged(path))? {
                0 => return Ok(Proof { header, steps }),
                length => memory::reserve(&mut steps, length).map(|()| steps.extend(&piece[..length]))?,
            }
        }
    }
}
