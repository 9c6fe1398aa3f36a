//! Turns a text as it was typed into the plain one that the grammar reads. Strings keep their contents.

use std::ops::Range;
use std::sync::Arc;

use hissho_base::Source;
use hissho_base::text::{plain, plain_character};
use unicode_normalization::{IsNormalized, is_nfc_quick};

use super::scanner::{Piece, Scanner};

pub fn clean(name: String, text: &str) -> Source {
    let typed: Arc<str> = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").into();
    if typed.is_ascii() && !typed.contains('\u{c}') {
        return Source { name, plain: typed.clone(), typed, changes: Vec::new() };
    }
    let mut cleaned = String::with_capacity(typed.len());
    let mut changes = Vec::new();
    let mut scanner = Scanner::new(&typed);
    while let Some((piece, range)) = scanner.next() {
        let text = &typed[range.clone()];
        let is_kept = match piece {
            Piece::Comment => text.starts_with('#'),
            Piece::Escape => {
                !(scanner.is_in_curly_string() && text.ends_with(|it| "\"'".contains(plain_character(it))))
            }
            _ => piece == Piece::Text,
        };
        if is_kept {
            cleaned += text;
            continue;
        }
        for cluster in clusters(text) {
            let before = &text[cluster.clone()];
            let after = plain(&text[cluster.clone()]);
            if before != after {
                let stretch = |start: usize, text: &str| start as u32..(start + text.len()) as u32;
                changes.push((stretch(cleaned.len(), &after), stretch(range.start + cluster.start, before)));
            }
            cleaned += &after;
        }
    }
    Source { name, plain: cleaned.into(), typed, changes }
}

/// Each character, with those that may combine with it.
fn clusters(text: &str) -> impl Iterator<Item = Range<usize>> {
    let stands_alone = |character: char| {
        is_nfc_quick([character].into_iter()) == IsNormalized::Yes
            && !unicode_normalization::char::is_combining_mark(character)
    };
    let ends = text.char_indices().skip(1).filter(move |it| stands_alone(it.1)).map(|it| it.0).chain([text.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end))
}
