//! Checks that brackets and quotes pair up, so that an error points at the one left open.

use hissho_base::text::{UNREADABLE, plain_character};
use hissho_base::{Diagnostic, FileId, Result, Span, bail, limits, mistake};

use super::scanner::{Piece, Scanner};

/// A bracket, or a quote as `"`.
#[derive(Clone, Copy)]
struct Opening {
    mark: char,
    span: Span,
    indent: usize,
    /// The first bracket within this one whose closer is indented as if it were this one's.
    suspect: Option<(char, Span)>,
}

pub fn check(file: FileId, text: &str) -> Result<()> {
    if let Some(at) = text.find('\0') {
        bail!(Span::new(file, at, at + 1), "this file has zero bytes, so it is not UTF-8 text";
            hint: "save it as UTF-8; UTF-16 needs its byte-order mark, and UTF-32 is not read");
    }
    let indent_at = |line: usize| text[line..].bytes().take_while(|byte| b" \t".contains(byte)).count();
    let mut open = Vec::<Opening>::new();
    let mut line = 0;
    let mut indent = indent_at(0);
    for (piece, range) in Scanner::new(text) {
        let span = Span::new(file, range.start, range.end);
        let written = &text[range.clone()];
        if let Some(at) = written.find(UNREADABLE).filter(|_| piece != Piece::Comment) {
            let span = Span::new(file, range.start + at, range.start + at + UNREADABLE.len_utf8());
            bail!(span, "this is not UTF-8 text, and nothing says which encoding it has";
                hint: "save the file as UTF-8; only comments may be in Shift-JIS, Latin-1 or the like");
        }
        match piece {
            Piece::Open(_) | Piece::OpenString if open.len() == limits::NESTING => {
                return Err(too_deep(limits::NESTING, span));
            }
            Piece::Open(mark) => open.push(Opening { mark, span, indent, suspect: None }),
            Piece::OpenString => open.push(Opening { mark: '"', span, indent, suspect: None }),
            Piece::CloseString => drop(open.pop()),
            Piece::Close(closer) => close(&mut open, closer, span, (range.start == line + indent).then_some(indent))?,
            Piece::StrayBrace => {
                bail!(span, "this `}}` closes nothing"; hint: "write `}}}}` for a brace in an f-string")
            }
            Piece::Break => break,
            Piece::Code if let Some(at) = written.rfind('\n') => {
                line = range.start + at + 1;
                indent = indent_at(line);
            }
            _ => {}
        }
    }
    open.last().map_or(Ok(()), |last| Err(if last.mark == '"' { open_string(text, last.span) } else { unclosed(last) }))
}

/// `indent` is given for a closer that starts its line.
fn close(open: &mut Vec<Opening>, closer: char, span: Span, indent: Option<usize>) -> Result<()> {
    let is_awaited = open.iter().any(|it| closer_of(it.mark) == closer);
    match open.pop() {
        Some(last) if closer_of(last.mark) == closer => {
            if let Some(outer) = open.last_mut() {
                let is_suspect = indent == Some(outer.indent) && outer.indent < last.indent && outer.mark == last.mark;
                outer.suspect = outer.suspect.or(is_suspect.then(|| last.suspect.unwrap_or((last.mark, last.span))));
            }
            Ok(())
        }
        Some(last) if is_awaited || last.mark != '{' => Err(unclosed(&last)),
        _ => bail!(span, "this `{closer}` closes nothing"),
    }
}

fn unclosed(opening: &Opening) -> Diagnostic {
    let (mark, span) = opening.suspect.unwrap_or((opening.mark, opening.span));
    mistake!("this `{mark}` is never closed").at(span).hint(format!("add the missing `{}`", closer_of(mark)))
}

fn open_string(text: &str, span: Span) -> Diagnostic {
    let (before, after) = text.split_at(span.start as usize);
    let before = before.rsplit('\n').next().unwrap_or("");
    let after = after.lines().next().unwrap_or("");
    let is_curly = |it: char| !it.is_ascii() && "\"'".contains(plain_character(it));
    let hint = match &text[span.range()] {
        _ if before.contains(is_curly) || after.contains(is_curly) => {
            "a curly quote cannot end a string that a straight one starts".to_owned()
        }
        "'" if before.contains("//") || before.contains("/*") => "a comment starts with `#`".to_owned(),
        "\"\"\"" => "end it with \"\"\"".to_owned(),
        quote => format!("end it with {quote}; a string over several lines is written in \"\"\""),
    };
    mistake!("this string is never closed").at(span).hint(hint)
}

/// The brackets and long strings that are open at the end of the text, if nothing else is wrong with it so far.
/// Followed by more lines, they scan as the whole text would.
pub fn left_open(text: &str) -> Option<String> {
    let text = format!("{text}\n");
    let mut open = Vec::new();
    let mut scanner = Scanner::new(&text);
    while let Some((piece, range)) = scanner.next() {
        match piece {
            Piece::Open(mark) => open.push((closer_of(mark), format!(" {mark}"))),
            Piece::OpenString => {
                open.push(('"', format!(" {}{}", if scanner.is_in_format() { "f" } else { "" }, &text[range])))
            }
            Piece::CloseString => drop(open.pop()),
            Piece::Close(closer) if open.pop()?.0 != closer => return None,
            Piece::Break | Piece::StrayBrace => return None,
            _ => {}
        }
        if open.len() > limits::NESTING {
            return None;
        }
    }
    (!open.is_empty()).then(|| open.into_iter().map(|opener| opener.1).collect())
}

pub fn too_deep(limit: usize, span: Span) -> Diagnostic {
    Diagnostic::limit(format!("nesting deeper than the limit of {limit} levels"))
        .at(span)
        .hint("give the inner parts names with `let`")
}

fn closer_of(mark: char) -> char {
    match mark {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        quote => quote,
    }
}
