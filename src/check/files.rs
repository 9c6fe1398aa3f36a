//! Loads files, follows `use`, and knows the names at the top level of each.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::tree::{FunctionId, Global, GlobalId};
use super::{Checker, LIBRARY, Library, library_file};
use crate::base::{Locate, Result, bail, memory};
use crate::syntax::ast::{self, Item, MemberKind, Name, StatementKind};
use crate::syntax::parse;
use crate::value::{GameId, Symbol};

pub type ModuleId = usize;

/// Reads the file at a path. Only the command line touches the disk.
pub type Reader<'a> = &'a dyn Fn(&Path) -> Result<Input>;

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

#[derive(Clone, Copy, PartialEq)]
pub enum Definition {
    Function(FunctionId),
    Game(GameId),
    Symbol(Symbol),
    Global(GlobalId),
}

#[derive(Default)]
pub struct Module {
    name: String,
    path: Option<PathBuf>,
    is_script: bool,
    names: HashMap<String, Vec<Definition>>,
    uses: Vec<ModuleId>,
    /// Searched after `uses`.
    fallbacks: Vec<ModuleId>,
    pub variables: Vec<String>,
    pub functions: Vec<(FunctionId, ast::Function)>,
    /// Each with the globals that it declares.
    pub statements: Vec<(ast::Statement, Vec<GlobalId>)>,
}

impl Checker<'_> {
    pub(super) fn load_request(&mut self, request: Request) -> Result<ModuleId> {
        let library: Vec<_> =
            LIBRARY.iter().filter(|(_, text)| request.library.serves(text, &request.script.text)).collect();
        let script = self.load(request.script, true)?;
        for path in &request.loads {
            let used = self.load((self.read)(path)?, false)?;
            self.modules[script].uses.push(used);
        }
        for (name, _) in library {
            let used = self.load_library(name)?;
            self.modules[script].fallbacks.push(used);
        }
        Ok(script)
    }

    fn load_library(&mut self, name: &str) -> Result<ModuleId> {
        let text = library_file(name)?.to_owned();
        self.load(Input { name: format!("<library>/{name}.game"), path: None, text }, false)
    }

    fn load(&mut self, input: Input, is_script: bool) -> Result<ModuleId> {
        let is_same =
            |module: &Module| module.path == input.path && (input.path.is_some() || module.name == input.name);
        if let Some(id) = self.modules.iter().position(|module| !module.is_script && is_same(module)) {
            return Ok(id);
        }
        let file = self.sources.add(input.name.clone(), &input.text);
        let items = parse(file, &self.sources.get(file).text)?;
        let id = self.modules.len();
        self.modules.push(Module { name: input.name, path: input.path, is_script, ..Module::default() });
        memory::with_stack(|| items.into_iter().try_for_each(|item| self.declare(id, item)))?;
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
            Item::Function(function) => {
                let id = self.declare_function(&function.name.text, &function.parameters);
                self.define(module, &function.name, Definition::Function(id))?;
                self.modules[module].functions.push((id, function));
            }
            Item::Game(game) => {
                self.define(module, &game.name, Definition::Game(self.declared_games.len()))?;
                for member in &game.members {
                    match &member.kind {
                        MemberKind::Players(names) | MemberKind::Symbols(names) => {
                            self.declare_symbols(module, names)?
                        }
                        MemberKind::Function(function) => drop(self.method_names.insert(function.name.text.clone())),
                        _ => {}
                    }
                }
                self.declared_games.push((module, Rc::new(game)));
            }
            Item::Statement(statement) => {
                let mut globals = Vec::new();
                match &statement.kind {
                    StatementKind::Let(pattern, _) => {
                        for name in pattern.names() {
                            globals.push(self.globals.len());
                            self.define(module, name, Definition::Global(self.globals.len()))?;
                            self.globals.push(Global { name: name.text.clone(), definition: None });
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

    fn declare_symbols(&mut self, module: ModuleId, names: &[Name]) -> Result<()> {
        names.iter().try_for_each(|name| {
            let symbol = Symbol::new(&name.text);
            self.symbols.insert(symbol);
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
            [] => {}
            [definition] => return Ok(Some(definition)),
            _ => bail!("`{name}` is declared twice in this file, so it is not clear which is meant";
                hint: "give one of them another name"),
        }
        for group in [&module.uses, &module.fallbacks] {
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
        used.chain([own]).flat_map(|module| module.names.keys().map(String::as_str))
    }
}
