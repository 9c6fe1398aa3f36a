//! A diagnostic with its line of source, drawn by miette, or as JSON.

use std::fmt;

use hissho_base::text::visible;
use hissho_base::{Diagnostic, Severity, Sources, Span};
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan,
    SpanContents,
};
use unicode_width::UnicodeWidthStr;

use super::layout::{WIDTH, clipped, wrapped_to};

/// A line that is wider than this is cut down to the part around the place.
const WIDEST_LINE: usize = WIDTH - 7;

/// One line of a file, clipped: miette cannot draw a label far along a long one.
#[derive(Debug)]
struct Excerpt {
    name: String,
    text: String,
    label: SourceSpan,
    /// From 0.
    line: usize,
    column: usize,
}

impl Excerpt {
    fn new(sources: &Sources, span: Span) -> Excerpt {
        let source = sources.get(span.file);
        let range = source.typed_range(span);
        let (before, after) = source.typed.split_at(range.start);
        let before = before.rsplit('\n').next().unwrap_or("");
        let after = after.split('\n').next().unwrap_or("");
        let (marked, rest) = after.split_at(after.len().min(range.len()));
        let room_before = WIDEST_LINE.saturating_sub(after.width()).max(WIDEST_LINE / 2);
        let reversed = |text: &str| text.chars().rev().take(2 * WIDEST_LINE).collect::<String>();
        let lead = reversed(&clipped(&reversed(before), room_before));
        let marked = clipped(marked, WIDEST_LINE.saturating_sub(lead.width()));
        let rest = if marked.ends_with('…') {
            String::new()
        } else {
            clipped(rest, WIDEST_LINE.saturating_sub(lead.width() + marked.width()))
        };
        let (line, column) = source.line_and_column(span);
        Excerpt {
            name: visible(&source.name),
            label: (lead.len(), marked.len().max(1)).into(),
            text: format!("{lead}{}{rest}", if marked.is_empty() && rest.is_empty() { " " } else { &marked }),
            line: line - 1,
            column: column - 1,
        }
    }
}

impl SourceCode for Excerpt {
    /// The whole excerpt. Asked for no context, miette wants the place to name in its heading.
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        before: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let whole = (0, self.text.len()).into();
        let column = if before == 0 { self.column } else { 0 };
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            self.text.as_bytes(),
            whole,
            self.line,
            column,
            1,
        )))
    }
}

#[derive(Debug)]
struct Report<'a> {
    diagnostic: &'a Diagnostic,
    excerpt: Option<Excerpt>,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let word = match self.diagnostic.severity {
            Severity::Note => "note",
            Severity::Warning => "warning",
            _ => "error",
        };
        let fitted = |text: &str| wrapped_to(WIDTH - "  x ".len(), text, 2);
        f.write_str(&fitted(&format!("{word}: {}", self.diagnostic.message)))?;
        self.diagnostic.notes.iter().try_for_each(|note| write!(f, "\n{}", fitted(note)))
    }
}

impl std::error::Error for Report<'_> {}

impl miette::Diagnostic for Report<'_> {
    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.diagnostic.severity {
            Severity::Note => miette::Severity::Advice,
            Severity::Warning => miette::Severity::Warning,
            _ => miette::Severity::Error,
        })
    }

    fn help<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        Some(Box::new(wrapped_to(WIDTH - "  help: ".len(), self.diagnostic.hint.as_ref()?, 0)))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.excerpt.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(LabeledSpan::new_primary_with_span(None, self.excerpt.as_ref()?.label))))
    }
}

pub fn diagnostic_text(diagnostic: &Diagnostic, sources: &Sources, has_color: bool) -> String {
    let theme = if has_color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let report = Report { diagnostic, excerpt: diagnostic.span.map(|span| Excerpt::new(sources, span)) };
    let mut text = String::new();
    let drawn = GraphicalReportHandler::new_themed(theme)
        .with_wrap_lines(false)
        .with_links(false)
        .render_report(&mut text, &report);
    drawn.map_or_else(|_| report.to_string(), |()| text.trim_matches('\n').to_owned())
}

pub fn diagnostic_json(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let severity = match diagnostic.severity {
        Severity::Note => "note",
        Severity::Warning => "warning",
        Severity::FailedAssertion => "assertion",
        Severity::Mistake => "error",
        Severity::Limit => "limit",
        Severity::Interrupted => "interrupted",
    };
    let place = diagnostic.span.map(|span| sources.get(span.file).line_and_column(span));
    let object = serde_json::json!({
        "severity": severity,
        "message": diagnostic.message,
        "file": diagnostic.span.map(|span| sources.get(span.file).name.clone()),
        "line": place.map(|place| place.0),
        "column": place.map(|place| place.1),
        "notes": diagnostic.notes,
        "hint": diagnostic.hint,
    });
    super::safe_json(object.to_string())
}
