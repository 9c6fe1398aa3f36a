//! What an editor asks about a text that is being typed. It runs no query and writes no file.

mod document;
mod outline;

use std::ops::Range;

use hissho_base::{Diagnostic, Sources};
use hissho_language::check::{self, Input, Reader};
use hissho_language::lint;

pub use document::{Document, Signature, Suggestion};
pub use outline::Declaration;

/// A diagnostic with its bytes in the text.
pub struct Mark {
    pub range: Range<usize>,
    pub diagnostic: Diagnostic,
}

/// The mistakes, or else the warnings.
pub fn diagnostics(script: &Input, read: &Reader) -> (Sources, Vec<Diagnostic>) {
    let (sources, checked) = check::check_all(script, read);
    let found = checked.map_or_else(|mistakes| mistakes, |program| lint::warnings(program, &sources));
    (sources, found)
}

/// The same. One that lies in another file stands at the start, and names its place.
pub fn marks(script: &Input, read: &Reader) -> Vec<Mark> {
    let (sources, found) = diagnostics(script, read);
    let mark = |diagnostic: Diagnostic| match diagnostic.span.map(|span| (span, sources.get(span.file))) {
        Some((span, source)) if sources.is_first(span.file) => Mark { range: source.typed_range(span), diagnostic },
        Some((span, source)) => {
            let place = format!("in {}, line {}", source.name, source.line_and_column(span).0);
            Mark { range: 0..0, diagnostic: diagnostic.note(place) }
        }
        None => Mark { range: 0..0, diagnostic },
    };
    found.into_iter().map(mark).collect()
}
