//! What an editor asks about a text that is being typed. It runs no query and writes no file.

use std::collections::BTreeMap;
use std::ops::Range;

use hissho_base::text::{is_letter, plain};
use hissho_base::{Diagnostic, Sources};
use hissho_language::check::table::{CONSTANTS, TABLE};
use hissho_language::check::{self, Input, LIBRARY, Library, Reader, Request, declared_names};
use hissho_language::lint;
use hissho_language::syntax::{CONTEXTUAL, RESERVED};

use crate::help;

/// A diagnostic with its bytes in the text.
pub struct Mark {
    pub range: Range<usize>,
    pub diagnostic: Diagnostic,
}

/// What may be typed, with its signature or kind, and what it is for.
pub struct Suggestion {
    pub word: String,
    pub kind: &'static str,
    pub detail: &'static str,
    pub help: &'static str,
}

/// The first mistake, or else the warnings. One that lies in another file stands at the start.
pub fn marks(script: Input, read: Reader) -> Vec<Mark> {
    let sources = Sources::default();
    let checked = check::check(Request { script, loads: Vec::new(), library: Library::Unseen }, &sources, read);
    let found = checked.map_or_else(|mistake| vec![mistake], |program| lint::warnings(program, &sources));
    let mark = |diagnostic: Diagnostic| {
        let own = diagnostic.span.filter(|span| sources.is_first(span.file));
        Mark { range: own.map_or(0..0, |span| sources.get(span.file).typed_range(span)), diagnostic }
    };
    found.into_iter().map(mark).collect()
}

fn word_at(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    before.trim_end_matches(is_letter).len()..text.len() - after.trim_start_matches(is_letter).len()
}

/// Each name that a line of the text declares, with its keyword and that line's index. The text need not parse.
fn declarations(text: &str) -> impl Iterator<Item = (&'static str, &str, usize)> {
    const KEYWORDS: [&str; 7] = ["game", "puzzle", "fn", "let", "var", "state", "move"];
    text.lines().enumerate().filter_map(|(at, line)| {
        let code = line.split('#').next()?;
        let mut words = code.split(|it| !is_letter(it)).filter(|word| !["", "memo", "fallback"].contains(word));
        let first = words.next()?;
        Some((KEYWORDS.into_iter().find(|&keyword| keyword == first)?, words.next()?, at))
    })
}

/// The files of the library that the text uses.
fn used_files(text: &str) -> impl Iterator<Item = &'static str> {
    let names = text.lines().filter_map(|line| line.trim().strip_prefix("use "));
    names.filter_map(|name| check::library_file(name.trim()).ok())
}

/// The word at this byte, and what it means.
pub fn hover(text: &str, offset: usize) -> Option<(Range<usize>, String)> {
    let range = word_at(text, offset);
    let word = plain(&text[range.clone()]);
    let declared_in = |file: &str| {
        let (.., at) = declarations(file).find(|(_, name, _)| *name == word)?;
        let lines: Vec<_> = file.lines().take(at + 1).map(str::trim).collect();
        let comments = lines[..at].iter().rev().take_while(|line| line.starts_with('#')).count();
        Some(lines[at - comments..].join("\n").trim_end_matches([' ', '{']).to_owned())
    };
    let from_library = || used_files(text).find_map(declared_in);
    Some((range, declared_in(text).or_else(|| help::of_the_language(&word)).or_else(from_library)?))
}

/// Where the word at this byte starts, and all that could stand there.
pub fn suggestions(text: &str, offset: usize) -> (usize, Vec<Suggestion>) {
    let typed = word_at(text, offset);
    let bare = |word: &str, kind| Suggestion { word: word.to_owned(), kind, detail: "", help: "" };
    if text[..typed.start].rsplit('\n').next().is_some_and(|line| line.trim() == "use") {
        let about = |file: &'static str| file.lines().next().unwrap_or_default().trim_start_matches("# ");
        return (
            typed.start,
            LIBRARY.iter().map(|(name, file)| Suggestion { help: about(file), ..bare(name, "file") }).collect(),
        );
    }
    let others = text[..typed.start].split(|it| !is_letter(it)).chain(text[typed.end..].split(|it| !is_letter(it)));
    let in_code = |word: &&str| word.len() > 2 && !word.starts_with(char::is_numeric);
    let commented: Vec<_> = text.lines().filter_map(|line| line.split('#').next()).collect();
    let code: std::collections::BTreeSet<_> =
        commented.iter().flat_map(|line| line.split(|it| !is_letter(it))).collect();
    let words = others.filter(in_code).filter(|word| code.contains(word)).map(|word| bare(word, "name"));
    let built_in = TABLE.iter().map(|entry| Suggestion {
        detail: &entry.signature[entry.name().len()..],
        help: entry.help,
        ..bare(entry.name(), "fn")
    });
    let all = words
        .chain(CONSTANTS.map(|word| bare(word, "let")))
        .chain(built_in)
        .chain(RESERVED.into_iter().chain(CONTEXTUAL).map(|word| bare(word, "keyword")))
        .chain(
            used_files(text).flat_map(declared_names).filter(|it| it.0 != "let").map(|(kind, name)| bare(name, kind)),
        )
        .chain(declarations(text).filter(|it| it.1 != &text[typed.clone()]).map(|(kind, name, _)| bare(name, kind)));
    // A later meaning of a word hides an earlier one.
    let by_word: BTreeMap<_, _> = all.map(|suggestion| (suggestion.word.clone(), suggestion)).collect();
    (typed.start, by_word.into_values().collect())
}
