//! Source texts, and places in them.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

/// One of the [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub(crate) u32);

/// A stretch of one file, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Offsets fit, since files are limited to `limits::SOURCE_BYTES`.
    pub fn new(file: FileId, start: usize, end: usize) -> Span {
        Span { file, start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

/// Spans count in the plain text, and diagnostics show the typed one.
pub struct Source {
    pub name: String,
    pub plain: Arc<str>,
    pub typed: Arc<str>,
    /// Each stretch that differs: where it is in the plain text, and in the typed one.
    pub changes: Vec<(Range<u32>, Range<u32>)>,
}

impl Source {
    pub fn typed_range(&self, span: Span) -> Range<usize> {
        let typed = |offset: u32, inside: fn(&Range<u32>) -> u32| {
            let before = &self.changes[..self.changes.partition_point(|(plain, _)| plain.start < offset)];
            match before.last() {
                None => offset,
                Some((plain, typed)) if offset < plain.end => inside(typed),
                Some((plain, typed)) => typed.end + (offset - plain.end),
            }
        };
        let start = typed(span.start, |typed| typed.start);
        let end = typed(span.end, |typed| typed.end);
        self.typed.floor_char_boundary(start as usize)..self.typed.ceil_char_boundary(end as usize)
    }

    /// The line and the column where the span starts, in characters, both from 1.
    pub fn line_and_column(&self, span: Span) -> (usize, usize) {
        let before = &self.typed[..self.typed_range(span).start];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

/// Only grows, so that the checker can add to it while others hold it. Clones share their texts.
#[derive(Clone, Default)]
pub struct Sources(Arc<Mutex<Vec<Arc<Source>>>>);

impl Sources {
    pub fn add(&self, source: Source) -> FileId {
        let mut sources = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        sources.push(Arc::new(source));
        FileId(sources.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> Arc<Source> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)[file.0 as usize].clone()
    }

    /// Whether it is the one that was asked for, and not one that it uses.
    pub fn is_first(&self, file: FileId) -> bool {
        file.0 == 0
    }

    pub fn text(&self, span: Span) -> String {
        self.get(span.file).plain[span.range()].to_owned()
    }
}
