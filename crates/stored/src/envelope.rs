//! A first line that names a file's format and version, and a last line with the checksum of all before it.

use std::path::Path;

use hissho_base::{Diagnostic, Result, bail, mistake};
use sha2::{Digest, Sha256};

use super::Hex;

pub struct Format {
    pub name: &'static str,
    /// The one that is written. Every earlier one is read too.
    pub version: u32,
}

pub fn damaged(path: &Path) -> Diagnostic {
    mistake!("`{}` is damaged or cut short", path.display())
}

fn last_line(bytes: &[u8]) -> String {
    format!("\nsha256 {}\n", String::from(Hex(Sha256::digest(bytes).to_vec())))
}

impl Format {
    pub fn start(&self) -> String {
        format!("hissho {} ", self.name)
    }

    pub fn seal(&self, body: &[u8]) -> Vec<u8> {
        let mut bytes = [format!("{}{}\n", self.start(), self.version).as_bytes(), body].concat();
        bytes.extend(last_line(&bytes).into_bytes());
        bytes
    }

    /// The body. The version comes first, since a later one may have another checksum.
    pub fn open<'a>(&self, path: &Path, bytes: &'a [u8]) -> Result<&'a [u8]> {
        let start = self.start();
        let Some(rest) = bytes.strip_prefix(start.as_bytes()) else {
            if start.as_bytes().starts_with(bytes) {
                return Err(damaged(path));
            }
            bail!("`{}` is not a Hissho {}, or its start is damaged", path.display(), self.name);
        };
        let digits = rest.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let version = str::from_utf8(digits).ok().and_then(|digits| digits.parse::<u32>().ok());
        if let Some(version) = version.filter(|&version| version > self.version) {
            bail!("`{}` is a {} of version {version}, and this release reads up to version {}", path.display(), self.name, self.version;
                hint: "install a later release of Hissho");
        }
        let (sealed, last) = bytes.split_at(bytes.len().saturating_sub(last_line(&[]).len()));
        let is_whole =
            version.is_some_and(|version| version >= 1) && (last == last_line(sealed).as_bytes() || cfg!(fuzzing));
        sealed.get(start.len() + digits.len() + 1..).filter(|_| is_whole).ok_or_else(|| damaged(path))
    }
}
