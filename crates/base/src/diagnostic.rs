//! The one error type: a short message, its place, and a hint kept apart.

use std::ops::Deref;

use super::Span;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// Ordered by which exit code prevails when a run meets several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Note,
    /// A likely slip, which stops nothing.
    Warning,
    FailedAssertion,
    Mistake,
    Limit,
    Interrupted,
}

/// The errors that some code recovers from. It tells them by this, and never by their words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Memory,
    Timeout,
    /// A query was given only so many nodes.
    NodeBudget,
    /// The answer depends on an ending that the rules call `unknown`.
    UnknownEnding,
    /// A position of a scoring game repeats.
    ScoringCycle,
    /// A sort does what its counts could not be right for.
    LostItem,
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Details {
    pub severity: Severity,
    pub cause: Cause,
    pub message: String,
    pub span: Option<Span>,
    pub hint: Option<String>,
    /// Lines of context, such as the position and the move.
    pub notes: Vec<String>,
}

/// Boxed, so that the interpreter's results stay small.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic(Box<Details>);

impl Diagnostic {
    #[cold]
    pub fn new(severity: Severity, message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic(Box::new(Details {
            severity,
            cause: Cause::Other,
            message,
            span: None,
            hint: None,
            notes: Vec::new(),
        }))
    }

    pub fn limit(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Limit, message)
    }

    /// The innermost place wins: a diagnostic that has one keeps it.
    pub fn at(mut self, span: Span) -> Diagnostic {
        self.0.span.get_or_insert(span);
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Diagnostic {
        self.0.hint = Some(hint.into());
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Diagnostic {
        self.0.notes.push(note.into());
        self
    }

    pub fn because(mut self, cause: Cause) -> Diagnostic {
        self.0.cause = cause;
        self
    }

    pub fn with_severity(mut self, severity: Severity) -> Diagnostic {
        self.0.severity = severity;
        self
    }

    /// Whether the session ran out of time or memory, as against a limit on what one program may do.
    pub fn is_out_of_resources(&self) -> bool {
        matches!(self.cause, Cause::Memory | Cause::Timeout)
    }

    /// Hints at the one of `names` that is nearest to `typed`, if any is near.
    pub fn suggest<'a>(self, typed: &str, names: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        match nearest(typed, names) {
            Some(name) => self.hint(format!("did you mean `{name}`?")),
            None => self,
        }
    }
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

/// Gives a failed result its place in the source.
pub trait Locate {
    fn at(self, span: Span) -> Self;
}

impl<T> Locate for Result<T> {
    #[inline]
    fn at(self, span: Span) -> Self {
        self.map_err(|error| error.at(span))
    }
}

/// A mistake of the user's, with a formatted message.
#[macro_export]
macro_rules! mistake {
    ($($format:tt)*) => {
        $crate::Diagnostic::new($crate::Severity::Mistake, format!($($format)*))
    };
}

/// Returns a [`mistake!`], optionally at a span and with a hint.
#[macro_export]
macro_rules! bail {
    ($message:literal $(, $argument:expr)* $(; hint: $($hint:tt)*)?) => {
        return Err($crate::mistake!($message $(, $argument)*)$(.hint(format!($($hint)*)))?.into())
    };
    ($span:expr, $message:literal $(, $argument:expr)* $(; hint: $($hint:tt)*)?) => {
        return Err($crate::mistake!($message $(, $argument)*).at($span)$(.hint(format!($($hint)*)))?.into())
    };
}

/// The name that a slip of the fingers most likely stood for.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 64;
    let length = typed.chars().count();
    if length > LONGEST_NAME {
        return None;
    }
    let typed = typed.to_lowercase();
    names
        .into_iter()
        .filter(|name| name.chars().count().abs_diff(length) <= length / 3)
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= length / 3)
        .min()
        .map(|(_, name)| name)
}

/// `1 move`, `2 moves`.
pub fn plural(count: usize, noun: &str) -> String {
    super::text::counted(count as u64, noun)
}
