//! What the names of a text mean, with those of the files that it uses.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use hissho_base::text::{is_letter, plain, plain_character};
use hissho_language::check::table::{CONSTANTS, TABLE};
use hissho_language::check::{self, Builtin, Input, LIBRARY, Reader};
use hissho_language::syntax::{CONTEXTUAL, RESERVED};

use super::outline::{self, Declaration, Token};
use crate::help;

const MOST_FILES: usize = 32;

pub struct File {
    /// Of one that is used, unless it is the library's.
    pub path: Option<PathBuf>,
    pub text: String,
    pub declarations: Vec<Declaration>,
    tokens: Vec<Token>,
}

/// The first file is the text itself.
pub struct Document(pub Vec<File>);

/// A file and one of its declarations, by their indices.
type Found = (usize, usize);

/// What may be typed, with its signature or kind, and what it is for.
pub struct Suggestion {
    pub word: String,
    pub kind: &'static str,
    pub detail: &'static str,
    pub help: &'static str,
    /// Whether it is a name of the game that the place is about.
    pub is_likely: bool,
}

pub struct Signature {
    pub name: String,
    pub parameters: Vec<String>,
    /// The index of the one that is being typed.
    pub active: usize,
    pub help: &'static str,
}

impl File {
    fn new(path: Option<PathBuf>, text: String) -> File {
        let tokens = outline::tokens(&text);
        File { path, declarations: outline::declarations(&tokens), tokens, text }
    }

    /// The last that starts before the offset.
    fn token_before(&self, offset: usize) -> Option<usize> {
        self.tokens.partition_point(|token| token.range.start < offset).checked_sub(1)
    }

    /// The name of the innermost call that is open at the offset, and the tokens of its arguments so far.
    fn call_at(&self, offset: usize) -> Option<(&Token, &[Token])> {
        let before = &self.tokens[..=self.token_before(offset)?];
        let last = before.last()?;
        let mut depth = last.depth + usize::from(matches!(last.text.as_str(), "(" | "[" | "{"));
        for (at, token) in before.iter().enumerate().skip(1).rev() {
            if token.depth < depth && token.text == "(" && before[at - 1].is_word() {
                return Some((&before[at - 1], &before[at + 1..]));
            }
            depth = depth.min(token.depth);
        }
        None
    }
}

impl Document {
    pub fn new(script: &Input, read: &Reader) -> Document {
        let mut files = vec![File::new(None, script.text.clone())];
        let folder = Path::new(&script.name).parent().unwrap_or(Path::new(""));
        let used = script.text.lines().filter_map(|line| plain(line).trim().strip_prefix("use ").map(str::to_owned));
        for name in used.take(MOST_FILES) {
            let name = name.split('#').next().unwrap_or_default().trim();
            files.extend(match name.strip_prefix(['"', '\'']) {
                Some(path) => {
                    read(&folder.join(path.trim_end_matches(['"', '\'']))).ok().map(|it| File::new(it.path, it.text))
                }
                None => check::library_file(name).ok().map(|text| File::new(None, text.to_owned())),
            });
        }
        Document(files)
    }

    fn declaration(&self, (file, index): Found) -> &Declaration {
        &self.0[file].declarations[index]
    }

    fn all(&self) -> impl Iterator<Item = Found> {
        self.0.iter().enumerate().flat_map(|(file, it)| (0..it.declarations.len()).map(move |index| (file, index)))
    }

    fn children(&self, (file, parent): Found) -> impl Iterator<Item = Found> {
        let declarations = &self.0[file].declarations;
        let within = (parent + 1..declarations.len()).take_while(move |&it| declarations[it].parent >= Some(parent));
        within.filter(move |&it| declarations[it].parent == Some(parent)).map(move |index| (file, index))
    }

    fn at_top_level(&self, name: &str) -> Option<Found> {
        self.all().find(|&it| self.declaration(it).parent.is_none() && self.declaration(it).name == name)
    }

    /// Those of a declaration, and then those of the games that it extends.
    fn members(&self, owner: Found) -> impl Iterator<Item = Found> {
        let base = |&game: &Found| self.at_top_level(self.declaration(game).base.as_ref()?);
        std::iter::successors(Some(owner), base).take(MOST_FILES).flat_map(|game| self.children(game))
    }

    /// What can be named at this offset, the nearest first.
    fn in_scope(&self, offset: usize) -> Vec<Found> {
        let own = self.0[0].declarations.iter().enumerate().rev();
        let around = own.filter(|(_, it)| it.range.start <= offset && offset <= it.range.end + 1).map(|it| (0, it.0));
        let is_symbol = |it: &Declaration| matches!(it.kind, "players" | "symbols");
        let top = self.all().filter(|&it| self.declaration(it).parent.is_none() || is_symbol(self.declaration(it)));
        around.flat_map(|owner| self.members(owner)).chain(top).collect()
    }

    /// The names that a call at this offset may set, and after a dot, those that may follow.
    fn settable(&self, offset: usize) -> Vec<Found> {
        let file = &self.0[0];
        let is_game = |it: &Found| matches!(self.declaration(*it).kind, "game" | "puzzle");
        let game = |token: &Token| self.at_top_level(&token.text).filter(is_game);
        let last = file.token_before(offset).map(|at| &file.tokens[..=at]);
        let games: Vec<_> = match (last, file.call_at(offset)) {
            (Some([.., owner, dot]), _) if dot.text == "." && owner.text != "." => {
                game(owner).map_or_else(|| self.all().filter(is_game).collect(), |game| vec![game])
            }
            (_, Some((callee, arguments))) => {
                [callee].into_iter().chain(arguments).find_map(game).into_iter().collect()
            }
            _ => Vec::new(),
        };
        let is_value = |it: &Found| matches!(self.declaration(*it).kind, "state" | "parameter");
        games.into_iter().flat_map(|game| self.members(game)).filter(is_value).collect()
    }

    fn word_at(&self, offset: usize) -> Range<usize> {
        let text = &self.0[0].text;
        let is_in_word = |it: char| is_letter(plain_character(it));
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        before.trim_end_matches(is_in_word).len()..text.len() - after.trim_start_matches(is_in_word).len()
    }

    fn meaning(&self, range: &Range<usize>) -> Option<Found> {
        let file = &self.0[0];
        let word = plain(&file.text[range.clone()]);
        let itself = file.declarations.iter().position(|it| it.name_range == *range).map(|index| (0, index));
        let is_member = file.text[..range.start].chars().next_back().map(plain_character) == Some('.');
        let is_set = file.text[range.end..].trim_start().chars().next().map(plain_character) == Some('=');
        let settable = if is_member || is_set { self.settable(range.start) } else { Vec::new() };
        let candidates = settable.into_iter().chain(self.in_scope(range.start));
        itself.or_else(|| candidates.into_iter().find(|&it| self.declaration(it).name == word))
    }

    /// The file that declares the word at this byte, and the bytes of its name there.
    pub fn definition(&self, offset: usize) -> Option<(usize, Range<usize>)> {
        let found = self.meaning(&self.word_at(offset))?;
        Some((found.0, self.declaration(found).name_range.clone()))
    }

    /// The word at this byte, and what it means.
    pub fn hover(&self, offset: usize) -> Option<(Range<usize>, String)> {
        let range = self.word_at(offset);
        let declared = |found: Found| {
            let text = &self.0[found.0].text;
            let name = &self.declaration(found).name_range;
            let end = text[name.end..].find('\n').map_or(text.len(), |at| name.end + at);
            let lines: Vec<_> = text[..end].lines().map(str::trim).collect();
            let comments = lines.iter().rev().skip(1).take_while(|line| line.starts_with('#')).count();
            lines[lines.len() - 1 - comments..].join("\n").trim_end_matches([' ', '{']).to_owned()
        };
        let of_the_language = || help::of_the_language(&plain(&self.0[0].text[range.clone()]));
        Some((range.clone(), self.meaning(&range).map(declared).or_else(of_the_language)?))
    }

    /// Of the call that is open at this byte.
    pub fn signature(&self, offset: usize) -> Option<Signature> {
        let (callee, arguments) = self.0[0].call_at(offset)?;
        let given: Vec<_> = arguments.split(|it| it.text == "," && it.depth == callee.depth + 1).collect();
        let (parameters, help): (Vec<_>, _) = match self.meaning(&callee.range) {
            Some(owner) => {
                let own = self.members(owner).map(|it| self.declaration(it));
                (own.filter(|it| matches!(it.kind, "parameter" | "state")).map(|it| it.name.clone()).collect(), "")
            }
            None => {
                let entry = Builtin::named(&callee.text)?.entry();
                let listed = entry.signature[entry.name().len()..].strip_prefix('(')?.strip_suffix(')')?;
                (listed.split(", ").map(str::to_owned).collect(), entry.help)
            }
        };
        let named = |name: &str| parameters.iter().position(|it| it.split([' ', '?']).next() == Some(name));
        let active = match given.last() {
            Some([name, is, ..]) if is.text == "=" => named(&name.text).or(named("SWEEP")),
            _ => None,
        };
        Some(Signature { name: callee.text.clone(), active: active.unwrap_or(given.len() - 1), parameters, help })
    }

    /// Where the word at this byte starts, and all that could stand there.
    pub fn suggestions(&self, offset: usize) -> (usize, Vec<Suggestion>) {
        let typed = self.word_at(offset);
        let bare =
            |word: &str, kind| Suggestion { word: word.to_owned(), kind, detail: "", help: "", is_likely: false };
        if self.0[0].text[..typed.start].rsplit('\n').next().is_some_and(|line| line.trim() == "use") {
            let about = |file: &'static str| file.lines().next().unwrap_or_default().trim_start_matches("# ");
            let files = LIBRARY.iter().map(|(name, file)| Suggestion { help: about(file), ..bare(name, "file") });
            return (typed.start, files.collect());
        }
        let declared = |found: Found| {
            let it = self.declaration(found);
            (found.0 > 0 || it.name_range != typed).then(|| bare(&it.name, it.kind))
        };
        let built_in = TABLE.iter().map(|entry| Suggestion {
            detail: &entry.signature[entry.name().len()..],
            help: entry.help,
            ..bare(entry.name(), "fn")
        });
        let settable = self.settable(typed.start).into_iter().filter_map(declared);
        let all = (CONSTANTS.map(|word| bare(word, "let")).into_iter().chain(built_in))
            .chain(RESERVED.into_iter().chain(CONTEXTUAL).map(|word| bare(word, "keyword")))
            .chain(self.in_scope(typed.start).into_iter().rev().filter_map(declared))
            .chain(settable.map(|it| Suggestion { is_likely: true, ..it }));
        // A later meaning of a word hides an earlier one.
        let by_word: BTreeMap<_, _> = all.map(|suggestion| (suggestion.word.clone(), suggestion)).collect();
        (typed.start, by_word.into_values().collect())
    }
}
