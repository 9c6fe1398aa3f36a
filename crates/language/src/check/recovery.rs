//! Goes on after a mistake, to find them all.
//!
//! An unknown name stops nothing. At any other mistake, its declaration or statement is blanked out, and the text is checked
//! again. What only follows from a blank is not reported.

use std::ops::Range;

use hissho_base::text::is_letter;
use hissho_base::{Diagnostic, Severity, Sources};

use super::tree::Program;
use super::{Checker, Input, Library, Reader, Request};
use crate::syntax::scanner::{Piece, Scanner};

const MOST_PASSES: usize = 30;
/// A line that starts with one of these, and is not indented, ends whatever was left open above it.
const OPENERS: [&str; 8] = ["game ", "puzzle ", "fn ", "memo ", "let ", "var ", "use ", "assert "];

/// What is known of the script from earlier passes.
#[derive(Default)]
pub struct Recovery {
    /// In its plain text. One that follows `=` stands for a 0.
    blanks: Vec<Range<usize>>,
    pub unknown_names: Vec<Diagnostic>,
}

impl Recovery {
    /// Every offset stays what it was.
    pub fn patched(&self, plain: &str) -> String {
        let mut text = plain.to_owned();
        for blank in &self.blanks {
            let is_value = plain[..blank.start].ends_with('=');
            let filling = if is_value { "0" } else { "" };
            text.replace_range(blank.clone(), &(filling.to_owned() + &" ".repeat(blank.len() - filling.len())));
        }
        text
    }

    /// Whether the mistake may only be that something was blanked out.
    fn explains(&self, plain: &str, at: Range<usize>, unit: &Range<usize>) -> bool {
        let is_declared_in_a_blank = |blank: &Range<usize>| {
            !plain[..blank.start].ends_with('=')
                && plain[blank.clone()].split(|it| !is_letter(it)).any(|it| it == &plain[at.clone()])
        };
        let is_touched = |blank: &Range<usize>| unit.contains(&blank.start) && at.start < blank.start;
        !at.is_empty() && self.blanks.iter().any(is_declared_in_a_blank) || self.blanks.iter().any(is_touched)
    }
}

/// The program, or all the mistakes of the script in their order, and then the first of another file.
pub fn check_all(script: &Input, read: &Reader) -> (Sources, Result<Program, Vec<Diagnostic>>) {
    let mut recovery = Recovery::default();
    let mut mistakes: Vec<Diagnostic> = Vec::new();
    let mut sources = Sources::default();
    for _ in 0..MOST_PASSES {
        sources = Sources::default();
        let mut checker = Checker { recovery: Some(recovery), ..Checker::new(&sources, read.clone()) };
        let request = Request { script: script.clone(), loads: Vec::new(), library: Library::Unseen };
        let checked = checker.load_request(request).and_then(|script| checker.resolve_from(script));
        recovery = checker.recovery.unwrap_or_default();
        let unknown_names = std::mem::take(&mut recovery.unknown_names);
        if checked.is_ok() && mistakes.is_empty() && unknown_names.is_empty() {
            return (sources, Ok(checker.program));
        }
        let mut last_unit = None;
        for error in unknown_names.into_iter().chain(checked.clone().err()) {
            let Some(span) = error.span.filter(|span| sources.is_first(span.file)) else {
                last_unit = None;
                mistakes.extend((!mistakes.contains(&error)).then_some(error));
                continue;
            };
            let plain = &sources.get(span.file).plain;
            let unit = unit_at(&recovery.patched(plain), span.start as usize);
            let is_new =
                mistakes.iter().all(|it| it.span.is_none_or(|it| (it.file, it.start) != (span.file, span.start)));
            if is_new && !recovery.explains(plain, span.range(), &unit) {
                mistakes.push(error.clone());
            }
            // Without what a `use` brings, no name can be judged.
            let may_go_on =
                error.severity == Severity::Mistake && !plain[unit.clone()].trim_start().starts_with("use ");
            last_unit = Some(unit).filter(|unit| may_go_on && !unit.is_empty() && !recovery.blanks.contains(unit));
        }
        let Some(unit) = last_unit.filter(|_| checked.is_err()) else { break };
        recovery.blanks.push(unit);
    }
    mistakes.sort_by_key(|it| it.span.map_or((true, 0), |span| (!sources.is_first(span.file), span.start)));
    (sources, Err(mistakes))
}

/// What to blank out for a mistake at this offset: its line with all that the line opens, or only the value that it binds.
fn unit_at(text: &str, offset: usize) -> Range<usize> {
    let line_start = |offset: usize| text[..offset].rfind('\n').map_or(0, |at| at + 1);
    let mut open = Vec::new();
    for (piece, range) in Scanner::new(&text[..line_start(offset)]) {
        match piece {
            Piece::Open(mark) => open.push((mark, range.start)),
            Piece::OpenString => open.push(('"', range.start)),
            Piece::Close(_) | Piece::CloseString | Piece::Break => _ = open.pop(),
            _ => {}
        }
    }
    // A line within brackets goes with the one that opened them, as does one that closes a block and then goes on.
    let line = &text[line_start(offset)..];
    let closes = usize::from(line.trim_start_matches([' ', '\t']).starts_with('}'));
    let blocks = open.iter().rposition(|it| it.0 == '{').map_or(0, |at| at + 1 - closes);
    let start = line_start(open.get(blocks).map_or(offset, |it| it.1));
    let end = start + length_of_unit(&text[start..], offset - start);
    let head = text[start..offset].split_once('=').map(|it| it.0).filter(|head| {
        let mut words = head.split_whitespace();
        matches!(words.next(), Some("let" | "var" | "state")) && words.count() == 1
    });
    head.map_or(start, |head| start + head.len() + 1)..end
}

/// Up to the first line end past `least` at which no bracket is open.
fn length_of_unit(text: &str, least: usize) -> usize {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let mut depth = 0usize;
    for (piece, range) in Scanner::new(text) {
        match piece {
            Piece::Open(_) => depth += 1,
            Piece::Close(_) if depth == 0 && range.start > least => return range.start,
            Piece::Close(_) => depth = depth.saturating_sub(1),
            Piece::Break => return range.start,
            Piece::Code => {
                for (at, _) in text[range.clone()].match_indices('\n').filter(|it| range.start + it.0 >= least) {
                    let next = &text[range.start + at + 1..];
                    let first = next.trim_start_matches([' ', '\t']);
                    let is_sibling =
                        indent(next) <= indent(text) && first.starts_with(is_letter) && !first.starts_with("else");
                    let is_outer = indent(next) < indent(text) && first.starts_with('}');
                    if depth == 0
                        || is_outer
                        || is_sibling && (indent(text) > 0 || OPENERS.iter().any(|it| next.starts_with(it)))
                    {
                        return range.start + at;
                    }
                }
            }
            _ => {}
        }
    }
    text.len()
}
