//! Cuts the declarations that a position needs out of their files. The rest of a script is none of a proof's business.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;
use std::path::Path;

use hissho_base::text::is_letter;
use hissho_base::{FileId, Span, memory};
use hissho_language::check::Definition;
use hissho_language::check::tree::{Expr, Program};
use hissho_language::value::{Callable, Symbol, Value};

use super::Rules;

/// What is kept of one file.
#[derive(Default)]
struct Kept {
    /// By where they start.
    declarations: BTreeMap<u32, String>,
    uses: BTreeSet<FileId>,
    symbols: BTreeSet<Symbol>,
    players: Vec<Symbol>,
}

/// `None` stands for the script that makes the position.
type File = Option<FileId>;

struct Excerpt<'a> {
    program: &'a Program,
    files: BTreeMap<File, Kept>,
    seen: HashSet<Definition>,
}

/// `script` is made of the printed forms of these values.
pub fn excerpt(program: &Program, script: String, values: &[Value]) -> Rules {
    let mut excerpt = Excerpt { program, files: BTreeMap::new(), seen: HashSet::new() };
    excerpt.files.entry(None).or_default().declarations.insert(0, script);
    values.iter().for_each(|value| excerpt.value(value));
    excerpt.declare_grid_symbols();
    excerpt.into_rules()
}

impl Excerpt<'_> {
    /// All that its printed form names.
    fn value(&mut self, value: &Value) {
        for held in value.all_within(|it| matches!(it, Value::Symbol(_) | Value::Function(_) | Value::Position(_))) {
            match held {
                Value::Symbol(symbol) => self.mention(None, Definition::Symbol(symbol)),
                Value::Function(function) if let Callable::Defined(id) = function.callable => {
                    self.mention(None, Definition::Function(id))
                }
                Value::Position(position) => position.parts.iter().for_each(|part| {
                    let settings = &part.variant.settings;
                    let given = settings.parameters.iter().zip(&settings.is_unusual).filter(|it| *it.1).map(|it| it.0);
                    memory::with_stack(|| given.chain(&part.state.fields).for_each(|value| self.value(value)));
                    self.mention(None, Definition::Game(part.variant.game().id));
                }),
                _ => {}
            }
        }
    }

    fn mention(&mut self, from: File, definition: Definition) {
        let program = self.program;
        let (span, keyword, mentions): (Span, _, Vec<_>) = match definition {
            Definition::Symbol(symbol) => {
                return self.files.entry(from).or_default().symbols.extend(program.symbols.get(&symbol));
            }
            Definition::Global(id) => (program.globals[id].declaration, "", program.globals[id].mentions.clone()),
            Definition::Function(id) => {
                let function = &program.functions[id];
                let mentions = function.expressions().flat_map(Expr::mentions);
                if !function.is_top_level {
                    // Its text lies within another's, or is printed as a parameter.
                    let mentions: Vec<_> = if self.seen.insert(definition) { mentions.collect() } else { Vec::new() };
                    let place = |span: Span| from.map(|_| span.file);
                    return memory::with_stack(|| {
                        mentions.into_iter().for_each(|(span, it)| self.mention(place(span), it))
                    });
                }
                let keyword = if function.is_memo { "memo fn " } else { "fn " };
                (function.span.to(function.code.body.span), keyword, mentions.collect())
            }
            Definition::Game(id) => {
                let game = &program.games[id];
                let base = game.base.map(|base| (game.declaration, Definition::Game(base)));
                (game.declaration, "", game.all_expressions(program).flat_map(Expr::mentions).chain(base).collect())
            }
        };
        self.files.entry(from).or_default().uses.extend(Some(span.file).filter(|&file| Some(file) != from));
        if self.seen.insert(definition) {
            let kept = self.files.entry(Some(span.file)).or_default();
            kept.declarations.insert(span.start, format!("{keyword}{}", program.text(span).trim_end()));
            if let Definition::Game(id) = definition {
                kept.players.extend(
                    program.games[id].header.players.iter().flatten().filter(|_| program.games[id].base.is_none()),
                );
            }
            memory::with_stack(|| mentions.into_iter().for_each(|(span, it)| self.mention(Some(span.file), it)));
        }
    }

    /// A letter in the string of a grid is a symbol that any file may have declared.
    fn declare_grid_symbols(&mut self) {
        for kept in self.files.values_mut() {
            let strings = || kept.declarations.values().flat_map(|text| text.split(['"', '\'']).skip(1).step_by(2));
            let is_meant = |name: &str| name.chars().count() == 1 && strings().any(|text| text.contains(name));
            kept.symbols.extend(self.program.symbols.iter().filter(|symbol| is_meant(&symbol.name())));
        }
    }

    fn into_rules(self) -> Rules {
        let mut names: BTreeMap<File, String> = BTreeMap::new();
        for &file in self.files.keys() {
            let typed = file.map_or("position", |file| &self.program.files[&file].0);
            let stem =
                Path::new(typed).file_stem().unwrap_or_default().to_string_lossy().replace(|it| !is_letter(it), "");
            let mut choices =
                (1..).map(|count| if count == 1 { format!("{stem}.game") } else { format!("{stem}_{count}.game") });
            let name = choices.find(|name| names.values().all(|taken| taken != name)).unwrap_or_default();
            names.insert(file, name);
        }
        let text = |kept: &Kept| {
            let mut text = String::new();
            kept.uses.iter().for_each(|&used| writeln!(text, "use \"{}\"", names[&Some(used)]).unwrap_or_default());
            let symbols: Vec<_> =
                kept.symbols.iter().filter(|it| !kept.players.contains(it)).map(|it| it.name()).collect();
            text.extend((!symbols.is_empty()).then(|| format!("symbols {}\n", symbols.join(", "))));
            let declarations = kept.declarations.values().map(|declaration| format!("\n{declaration}\n"));
            declarations.fold(text, |text, declaration| text + &declaration).trim_start().to_owned()
        };
        Rules(self.files.iter().map(|(file, kept)| (names[file].clone(), text(kept))).collect())
    }
}
