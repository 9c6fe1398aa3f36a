//! Loads files, follows `use`, and knows the names at the top level of each.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hissho_base::files::unreadable;
use hissho_base::{Diagnostic, Files, Locate, Result, Span, bail, limits, memory, mistake, text};

use super::library::{Need, need};
use super::table::CONSTANTS;
use super::tree::{FunctionId, Global, GlobalId};
use super::{BUILT_IN_GAMES, Builtin, Checker, LIBRARY, Library, Variable, library_file};
use crate::syntax::ast::{Item, MemberKind, Name, StatementKind};
use crate::syntax::{ast, parse};
use crate::value::{GameId, Symbol};

pub type ModuleId = usize;
/// Persistent, since each entry of the REPL takes a copy and changes a few.
pub type Names = rpds::RedBlackTreeMapSync<String, Definition>;

/// Reads the file at a path. The checker never touches the disk itself.
pub type Reader = Arc<dyn Fn(&Path) -> Result<Input> + Send + Sync>;

/// For a script that must stand alone.
pub fn no_files() -> Reader {
    Arc::new(|_| Err(mistake!("no file can be used here")))
}

pub fn reader_of(files: Arc<dyn Files>) -> Reader {
    Arc::new(move |path| Input::read(&*files, path))
}

impl Input {
    pub fn read(files: &dyn Files, path: &Path) -> Result<Input> {
        let bytes = files.read(path, Input::MOST_READ).map_err(|error| unreadable(path, &error))?;
        Input::decode(path.display().to_string(), files.identity(path), &bytes)
    }

    /// Enough to tell that a file is past the limit.
    pub const MOST_READ: u64 = limits::SOURCE_BYTES as u64 + 1;

    pub fn decode(name: String, path: Option<PathBuf>, bytes: &[u8]) -> Result<Input> {
        if bytes.len() > limits::SOURCE_BYTES {
            let limit = limits::SOURCE_BYTES >> 20;
            return Err(Diagnostic::limit(format!("`{name}` is past the limit of {limit} MiB for a source file")));
        }
        Ok(Input { name, path, text: text::decode(bytes) })
    }
}

#[derive(Clone)]
pub struct Input {
    /// As diagnostics show it.
    pub name: String,
    /// The same for every spelling of one file's path.
    pub path: Option<PathBuf>,
    pub text: String,
}

pub struct Request {
    pub script: Input,
    /// Files that the script takes as if by `use`.
    pub loads: Vec<PathBuf>,
    pub library: Library,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Definition {
    Function(FunctionId),
    Game(GameId),
    Symbol(Symbol),
    Global(GlobalId),
}

#[derive(Clone)]
pub enum Declaration {
    Function(Arc<ast::Function>),
    Game(Arc<ast::Game>),
}

impl Declaration {
    pub fn name(&self) -> &Name {
        match self {
            Declaration::Function(function) => &function.name,
            Declaration::Game(game) => &game.name,
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Declaration::Function(function) => function.name.span.to(function.body.span),
            Declaration::Game(game) => game.span,
        }
    }
}

#[derive(Default)]
pub struct Module {
    name: String,
    /// Of a file that is used, so that it is loaded only once.
    input: Option<Input>,
    names: HashMap<String, Vec<Definition>>,
    pub uses: Vec<ModuleId>,
    /// The REPL's names, searched after `uses`.
    outer: Names,
    /// Searched last.
    fallbacks: Vec<ModuleId>,
    /// Whether the built-in names come before those of the files that it uses.
    pub keeps_built_ins: bool,
    pub given: Vec<Variable>,
    pub variables: Vec<String>,
    pub declarations: Vec<Declaration>,
    pub functions: Vec<(FunctionId, Arc<ast::Function>)>,
    /// Each with the globals that it declares.
    pub statements: Vec<(ast::Statement, Vec<GlobalId>)>,
}

impl Module {
    pub fn surround(&mut self, outer: Names, library: &[ModuleId], given: &[Variable]) {
        self.outer = outer;
        self.fallbacks = library.to_vec();
        self.given = given.to_vec();
        self.variables.extend(given.iter().map(|variable| variable.name.clone()));
    }

    /// Once it is resolved, only a game that extends one of its own looks up names in it.
    pub fn trim(&mut self) {
        if !self.declarations.iter().any(|declaration| matches!(declaration, Declaration::Game(_))) {
            self.outer = Names::default();
        }
        (self.given, self.variables) = Default::default();
    }

    pub fn declares(&self, name: &str) -> bool {
        self.names.get(name).is_some_and(|all| all.iter().any(|it| !matches!(it, Definition::Global(_))))
    }
}

impl Checker {
    pub(super) fn load_request(&mut self, request: Request) -> Result<ModuleId> {
        let text = if request.library == Library::Seen { request.script.text.clone() } else { String::new() };
        let script = self.load(request.script, true)?;
        for path in &request.loads {
            let used = self.load((self.read)(path)?, false)?;
            self.modules[script].uses.push(used);
        }
        self.modules[script].fallbacks = self.load_served(&text)?;
        Ok(script)
    }

    /// The files of the library that a script may need.
    pub(super) fn load_served(&mut self, script: &str) -> Result<Vec<ModuleId>> {
        let script = text::plain(script);
        let mut served = Vec::new();
        for (name, file) in LIBRARY.iter().filter(|(name, _)| !BUILT_IN_GAMES.contains(name)) {
            match need(file, &script) {
                Need::Nothing => {}
                Need::Symbols(names) => {
                    let text = format!("symbols {}", names.join(", "));
                    served.push(self.load(Input { name: format!("<library>/{name}"), path: None, text }, false)?);
                }
                Need::Whole => served.push(self.load_library(name)?),
            }
        }
        Ok(served)
    }

    fn load_library(&mut self, name: &str) -> Result<ModuleId> {
        let text = library_file(name)?.to_owned();
        self.load(Input { name: format!("<library>/{name}.game"), path: None, text }, false)
    }

    pub(super) fn new_module(&mut self) -> ModuleId {
        self.modules.push(Module::default());
        self.modules.len() - 1
    }

    pub(super) fn load(&mut self, input: Input, is_script: bool) -> Result<ModuleId> {
        let is_same = |known: &Input| known.path == input.path && (input.path.is_some() || known.name == input.name);
        let known = self.used_modules.iter().copied().rfind(|&id| self.modules[id].input.as_ref().is_some_and(is_same));
        if let Some(id) = known.filter(|&id| !is_script && (id >= self.first_fresh || input.path.is_none())) {
            return Ok(id);
        }
        let patched = |plain: &str| self.recovery.as_ref().filter(|_| is_script).map(|it| it.patched(plain));
        let (file, items) = parse(&self.sources, input.name.clone(), &input.text, patched)?;
        self.program.files.insert(file, (input.name.clone(), self.sources.get(file).plain.clone()));
        let is_named =
            |game: &&str| !input.name.starts_with("<library>") && self.sources.get(file).plain.contains(game);
        let built_in_games: Vec<_> = BUILT_IN_GAMES.into_iter().filter(is_named).collect();
        let id = self.new_module();
        self.modules[id].name = input.name.clone();
        match is_script {
            true => self.first_fresh = id,
            false => {
                self.modules[id].input = Some(Input { text: String::new(), ..input });
                self.used_modules.push(id);
            }
        }
        memory::with_stack(|| items.into_iter().try_for_each(|item| self.declare(id, item)))?;
        for name in built_in_games {
            let library = self.load_library(name)?;
            let game = self.declared_games.iter().position(|(module, _)| *module == library);
            self.program.built_in_games.extend(game.map(|game| (name, game)));
        }
        Ok(id)
    }

    fn declare(&mut self, module: ModuleId, item: Item) -> Result<()> {
        match item {
            Item::UseLibrary(name) => {
                let used = self.load_library(&name.text).at(name.span)?;
                self.modules[module].uses.push(used);
            }
            Item::UsePath(path) => {
                let folder = Path::new(&self.modules[module].name).parent().unwrap_or(Path::new(""));
                let input = (self.read)(&folder.join(&path.text)).at(path.span)?;
                let used = self.load(input, false)?;
                self.modules[module].uses.push(used);
            }
            Item::Symbols(names) => self.declare_symbols(module, &names)?,
            Item::Function(function) => _ = self.declare_named(module, Declaration::Function(Arc::new(function)))?,
            Item::Game(game) => _ = self.declare_named(module, Declaration::Game(Arc::new(game)))?,
            Item::Statement(statement) => {
                let mut globals = Vec::new();
                match &statement.kind {
                    StatementKind::Let(pattern, _) => {
                        for name in pattern.names() {
                            globals.push(self.program.globals.len());
                            self.define(module, name, Definition::Global(self.program.globals.len()))?;
                            let name = name.text.clone();
                            let declaration = statement.span;
                            self.program.globals.push(Global {
                                name,
                                definition: None,
                                declaration,
                                mentions: Vec::new(),
                            });
                        }
                    }
                    StatementKind::Var(pattern, _) => {
                        self.modules[module].variables.extend(pattern.names().iter().map(|name| name.text.clone()));
                    }
                    _ => {}
                }
                self.modules[module].statements.push((statement, globals));
            }
        }
        Ok(())
    }

    pub(super) fn declare_named(&mut self, module: ModuleId, declaration: Declaration) -> Result<Definition> {
        let definition = match &declaration {
            Declaration::Function(function) => {
                let id = self.declare_function(&function.name.text, &function.parameters);
                self.modules[module].functions.push((id, function.clone()));
                Definition::Function(id)
            }
            Declaration::Game(game) => {
                for member in &game.members {
                    match &member.kind {
                        MemberKind::Players(names) | MemberKind::Symbols(names) => {
                            self.declare_symbols(module, names)?
                        }
                        MemberKind::Function(function) => drop(self.method_names.insert(function.name.text.clone())),
                        _ => {}
                    }
                }
                self.declared_games.push((module, game.clone()));
                Definition::Game(self.declared_games.len() - 1)
            }
        };
        self.define(module, declaration.name(), definition)?;
        self.modules[module].declarations.push(declaration);
        Ok(definition)
    }

    fn declare_symbols(&mut self, module: ModuleId, names: &[Name]) -> Result<()> {
        names.iter().try_for_each(|name| {
            let symbol = Symbol::new(&name.text);
            self.program.symbols.insert(symbol);
            self.define(module, name, Definition::Symbol(symbol))
        })
    }

    fn define(&mut self, module: ModuleId, name: &Name, definition: Definition) -> Result<()> {
        let is_global = |definition: &Definition| matches!(definition, Definition::Global(_));
        let definitions = self.modules[module].names.entry(name.text.clone()).or_default();
        // A `let` may hide an earlier name, and a symbol may be declared by many games.
        if is_global(&definition) || definitions.iter().all(is_global) {
            definitions.push(definition);
        } else if !definitions.contains(&definition) {
            bail!(name.span, "`{}` is declared twice in this file", name.text; hint: "give one of them another name");
        }
        Ok(())
    }

    /// What `name` means at the top level of a module. Statements there see its constants only in order,
    /// as locals, and so do not ask for `constants`.
    pub(super) fn find(&self, module: ModuleId, name: &str, constants: bool) -> Result<Option<Definition>> {
        let module = &self.modules[module];
        let defined_in = |module: &Module| module.names.get(name).cloned().unwrap_or_default();
        let mut own = defined_in(module);
        own.retain(|definition| constants || !matches!(definition, Definition::Global(_)));
        match own[..] {
            [] if module.keeps_built_ins && (Builtin::named(name).is_some() || CONSTANTS.contains(&name)) => {
                return Ok(None);
            }
            [] => {}
            [definition] => return Ok(Some(definition)),
            _ => bail!("`{name}` is declared twice in this file, so it is not clear which is meant";
                hint: "give one of them another name"),
        }
        for (outer, group) in [(None, &module.uses), (module.outer.get(name), &module.fallbacks)] {
            if outer.is_some() {
                return Ok(outer.copied());
            }
            let modules = group.iter().map(|&used| &self.modules[used]);
            let mut found = modules.flat_map(|used| defined_in(used).into_iter().map(|it| (it, &used.name)));
            let Some((definition, file)) = found.next() else { continue };
            match found.find(|other| other.0 != definition) {
                None => return Ok(Some(definition)),
                Some((_, other)) if other == file => bail!("`{name}` is declared twice in {file}"),
                Some((_, other)) => bail!("`{name}` is defined by both {file} and {other}";
                    hint: "use only one of the files, or define `{name}` in this one"),
            }
        }
        Ok(None)
    }

    pub(super) fn visible_names(&self, module: ModuleId) -> impl Iterator<Item = &str> {
        let own = &self.modules[module];
        let used = own.uses.iter().chain(&own.fallbacks).map(|&used| &self.modules[used]);
        used.chain([own]).flat_map(|module| module.names.keys()).chain(own.outer.keys()).map(String::as_str)
    }

    /// What the module defines or brings in with `use`. A later one hides an earlier one of the same name.
    pub(super) fn offered_names(&self, module: ModuleId) -> Vec<(String, Definition)> {
        let files = self.modules[module].uses.iter().chain([&module]).map(|&file| &self.modules[file]);
        files.flat_map(|file| &file.names).filter_map(|(name, all)| Some((name.clone(), *all.last()?))).collect()
    }
}
