//! Places as the protocol gives them: lines, columns in UTF-16, and files as URIs.

use std::ops::Range;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value as Json, json};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn path_of(uri: &str) -> Option<PathBuf> {
    Some(percent_decode_str(uri.strip_prefix("file://")?).decode_utf8().ok()?.into_owned().into())
}

pub fn uri_of(path: &Path) -> String {
    format!("file://{}", utf8_percent_encode(&path.to_string_lossy(), ESCAPED))
}

/// With the line ends that the checker has, and every line and column where it was.
pub fn normalised(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    text.strip_prefix('\u{feff}').map_or_else(|| text.clone(), |rest| format!(" {rest}"))
}

pub struct Lines<'t> {
    text: &'t str,
    starts: Vec<usize>,
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t str) -> Lines<'t> {
        Lines { text, starts: [0].into_iter().chain(text.match_indices('\n').map(|it| it.0 + 1)).collect() }
    }

    pub fn offset(&self, position: &Json) -> Option<usize> {
        let Some(&start) = self.starts.get(position["line"].as_u64()? as usize) else { return Some(self.text.len()) };
        let line = self.text[start..].split('\n').next().unwrap_or_default();
        let column = position["character"].as_u64()? as usize;
        let mut units = 0;
        let is_there = |(_, letter): &(usize, char)| {
            units += letter.len_utf16();
            units > column
        };
        Some(start + line.char_indices().find(is_there).map_or(line.len(), |it| it.0))
    }

    fn position(&self, offset: usize) -> Json {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        json!({ "line": line, "character": self.text[self.starts[line]..offset].encode_utf16().count() })
    }

    pub fn range(&self, bytes: &Range<usize>) -> Json {
        json!({ "start": self.position(bytes.start), "end": self.position(bytes.end) })
    }
}
