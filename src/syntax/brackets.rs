//! Checks that brackets and quotes pair up, so that an error points at the one left open.

use crate::base::{Diagnostic, FileId, Result, Span, bail, limits};

#[derive(Clone, Copy)]
enum Open {
    Bracket(u8),
    Quote { closer: &'static str, is_format: bool },
}

struct Scanner<'a> {
    file: FileId,
    text: &'a [u8],
    at: usize,
    open: Vec<(Open, usize)>,
}

pub fn check(file: FileId, text: &str) -> Result<()> {
    let mut scanner = Scanner { file, text: text.as_bytes(), at: 0, open: Vec::new() };
    while scanner.at < text.len() {
        match scanner.open.last() {
            Some(&(Open::Quote { closer, is_format }, _)) => scanner.step_in_string(closer, is_format)?,
            _ => scanner.step_in_code()?,
        }
    }
    scanner.unclosed()
}

pub fn too_deep(limit: usize, span: Span) -> Diagnostic {
    Diagnostic::limit(format!("nesting deeper than the limit of {limit} levels"))
        .at(span)
        .hint("give the inner parts names with `let`")
}

fn closer_of(bracket: u8) -> u8 {
    match bracket {
        b'(' => b')',
        b'[' => b']',
        _ => b'}',
    }
}

impl Scanner<'_> {
    fn span(&self, at: usize) -> Span {
        Span::new(self.file, at, at + 1)
    }

    fn sees(&self, text: &str) -> bool {
        self.text[self.at..].starts_with(text.as_bytes())
    }

    fn enter(&mut self, open: Open, length: usize) -> Result<()> {
        if self.open.len() == limits::NESTING {
            return Err(too_deep(limits::NESTING, self.span(self.at)));
        }
        self.open.push((open, self.at));
        self.at += length;
        Ok(())
    }

    fn step_in_code(&mut self) -> Result<()> {
        if let Some(closer) = ["\"\"\"", "\"", "'"].into_iter().find(|quote| self.sees(quote)) {
            let is_format = match self.text[..self.at] {
                [.., before, b'f'] => !(before.is_ascii_alphanumeric() || before == b'_'),
                [b'f'] => true,
                _ => false,
            };
            return self.enter(Open::Quote { closer, is_format }, closer.len());
        }
        match self.text[self.at] {
            b'#' => self.at += self.text[self.at..].iter().take_while(|&&byte| byte != b'\n').count(),
            bracket @ (b'(' | b'[' | b'{') => self.enter(Open::Bracket(bracket), 1)?,
            closer @ (b')' | b']' | b'}') => {
                match self.open.last() {
                    Some(&(Open::Bracket(bracket), _)) if closer_of(bracket) == closer => self.open.pop(),
                    Some(_) => return self.unclosed(),
                    None => bail!(self.span(self.at), "this `{}` closes nothing", closer as char),
                };
                self.at += 1;
            }
            _ => self.at += 1,
        }
        Ok(())
    }

    fn step_in_string(&mut self, closer: &str, is_format: bool) -> Result<()> {
        if self.sees(closer) {
            self.open.pop();
            self.at += closer.len();
        } else if self.sees("\\") || is_format && (self.sees("{{") || self.sees("}}")) {
            self.at += 2;
        } else if is_format && self.sees("{") {
            self.enter(Open::Bracket(b'{'), 1)?;
        } else if is_format && self.sees("}") {
            bail!(self.span(self.at), "this `}}` closes nothing"; hint: "write `}}}}` for a brace in an f-string");
        } else if self.sees("\n") && closer.len() == 1 {
            return self.unclosed();
        } else {
            self.at += 1;
        }
        Ok(())
    }

    fn unclosed(&self) -> Result<()> {
        match self.open.last() {
            None => Ok(()),
            Some(&(Open::Bracket(bracket), at)) => {
                let closer = closer_of(bracket) as char;
                bail!(self.span(at), "this `{}` is never closed", bracket as char; hint: "add the missing `{closer}`")
            }
            Some(&(Open::Quote { closer, .. }, at)) => {
                bail!(self.span(at), "this string is never closed";
                    hint: "end it with {closer}; a string over several lines is written in \"\"\"")
            }
        }
    }
}
