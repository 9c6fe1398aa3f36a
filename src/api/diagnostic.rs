//! Errors and notes, taken apart.

use std::fmt;

use hissho_base::{Cause, Severity, Sources};
use hissho_presentation::render;

/// An error or a note. It prints as the command would print it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// What a program can decide by.
    pub kind: Kind,
    /// One short sentence.
    pub message: String,
    /// Where in the rules or the question.
    pub place: Option<Place>,
    /// Lines of context, such as the position and the move.
    pub notes: Vec<String>,
    /// What to try.
    pub hint: Option<String>,
    drawn: String,
}

/// What a [`Diagnostic`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Something to know, such as that an answer rests on an `assume`.
    Note,
    /// A likely slip, which stops nothing.
    Warning,
    /// An `assert` failed.
    FailedAssertion,
    /// In the rules or in a question.
    Mistake,
    /// The session's limit on memory was reached.
    OutOfMemory,
    /// The session's limit on time was reached.
    Timeout,
    /// A fixed limit was reached, such as that on the depth of calls.
    Limit,
    /// By [`crate::Session::cancel`].
    Cancelled,
}

/// A place in a source text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file's name, or `<text>`.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
}

/// A mistake in the rules or in a question, a failed `assert`, or a limit. It prints as the command would print it.
#[derive(Clone, Debug)]
pub struct Error(pub(super) Box<Diagnostic>);

impl Diagnostic {
    pub(super) fn new(diagnostic: &hissho_base::Diagnostic, sources: &Sources) -> Diagnostic {
        // The usual hint names a flag of the command.
        let reworded = diagnostic.is_out_of_resources().then(|| diagnostic.clone().hint("raise it in the `Settings`"));
        let diagnostic = reworded.as_ref().unwrap_or(diagnostic);
        let kind = match (diagnostic.severity, diagnostic.cause) {
            (Severity::Note, _) => Kind::Note,
            (Severity::Warning, _) => Kind::Warning,
            (Severity::FailedAssertion, _) => Kind::FailedAssertion,
            (Severity::Mistake, _) => Kind::Mistake,
            (Severity::Limit, Cause::Memory) => Kind::OutOfMemory,
            (Severity::Limit, Cause::Timeout) => Kind::Timeout,
            (Severity::Limit, _) => Kind::Limit,
            (Severity::Interrupted, _) => Kind::Cancelled,
        };
        let place = diagnostic.span.map(|span| {
            let source = sources.get(span.file);
            let (line, column) = source.line_and_column(span);
            Place { file: source.name.clone(), line, column }
        });
        Diagnostic {
            kind,
            message: diagnostic.message.clone(),
            place,
            notes: diagnostic.notes.clone(),
            hint: diagnostic.hint.clone(),
            drawn: render::diagnostic_text(diagnostic, sources, false),
        }
    }
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    /// Its message, place, notes and hint.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.drawn)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}
