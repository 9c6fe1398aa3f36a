//! Checks one entry of the REPL after another, into a program that only grows.
//!
//! When a name is defined again, the games and functions that use it are declared again from their syntax. They get
//! new ids, so nothing that was learned under the old rules can be taken for theirs, and all others keep what they have.

use std::collections::HashSet;
use std::path::PathBuf;

use hissho_base::{Diagnostic, Result, Severity, Sources};
use rpds::RedBlackTreeMapSync;

use super::files::{Declaration, Definition, ModuleId, Names};
use super::tree::{GlobalId, Program};
use super::{Checker, Input, Reader};
use crate::value::GameId;

pub struct IncrementalChecker {
    checker: Checker,
    standing: Standing,
    /// The files of the library that some entry has needed.
    library: Vec<ModuleId>,
}

/// What the names mean between entries.
#[derive(Clone, Default)]
struct Standing {
    names: Names,
    /// The syntax of the user's own games and functions. One whose name has no meaning is set aside until it fits again.
    declarations: RedBlackTreeMapSync<String, Declaration>,
    has_set_aside: bool,
    /// The file that each name was loaded from.
    origins: RedBlackTreeMapSync<String, PathBuf>,
}

/// A name that statements can see and functions cannot. The script's first slots hold these, in order.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub is_constant: bool,
}

/// An entry that is ready to run as the program's script. Its names count once it is committed.
pub struct Entry {
    standing: Standing,
    pub defined: Vec<String>,
    pub constants: Vec<GlobalId>,
    pub last_game: Option<GameId>,
    /// The games and functions that lose their names.
    pub replaced: Vec<Definition>,
    pub warnings: Vec<Diagnostic>,
}

impl IncrementalChecker {
    pub fn new(sources: &Sources, read: Reader) -> IncrementalChecker {
        IncrementalChecker { checker: Checker::new(sources, read), standing: Standing::default(), library: Vec::new() }
    }

    pub fn names(&self) -> &Names {
        &self.standing.names
    }

    /// The text of one of the user's own games or functions.
    pub fn source_of(&self, name: &str) -> Option<String> {
        let declaration = self.standing.declarations.get(name)?;
        let keyword = if matches!(declaration, Declaration::Function(_)) { "fn " } else { "" };
        Some(format!("{keyword}{}", self.checker.sources.text(declaration.span())))
    }

    pub fn commit(&mut self, entry: Entry) {
        self.standing = entry.standing;
    }

    /// A file, which has a path, means what it would on its own. Typed text sees the session and the library.
    pub fn check(&mut self, input: &Input, variables: &[Variable], program: &mut Program) -> Result<Entry> {
        std::mem::swap(program, &mut self.checker.program);
        let checked = self.check_setting_aside(input, variables);
        std::mem::swap(program, &mut self.checker.program);
        checked
    }

    /// An earlier declaration that no longer fits must not block the entry, since mending it may need the entry first.
    fn check_setting_aside(&mut self, input: &Input, variables: &[Variable]) -> Result<Entry> {
        let mut set_aside = Vec::new();
        let mut warnings = Vec::new();
        loop {
            let mark = self.checker.mark();
            let library = self.library.clone();
            let error = match self.attempt(input, variables, &set_aside) {
                Ok(entry) => return Ok(Entry { warnings, ..entry }),
                Err(error) => error,
            };
            self.checker.rewind(mark);
            self.library = library;
            let holds_error = |declaration: &Declaration| error.span.is_some_and(|it| declaration.span().contains(it));
            let culprit =
                self.standing.declarations.iter().find(|(name, it)| holds_error(it) && !set_aside.contains(*name));
            let Some((name, _)) = culprit.filter(|_| error.severity == Severity::Mistake) else { return Err(error) };
            if self.standing.names.contains_key(name) {
                let note = format!("`{name}` is set aside until it fits the new definitions");
                warnings.push(error.with_severity(Severity::Warning).note(note));
            }
            set_aside.push(name.clone());
        }
    }

    fn attempt(&mut self, input: &Input, variables: &[Variable], set_aside: &[String]) -> Result<Entry> {
        let first_global = self.checker.program.globals.len();
        let script = self.checker.load(input.clone(), true)?;
        let mut standing = self.standing.clone();
        let mut seen = self.standing.names.clone();
        let mut touched = input.path.as_ref().map(|path| standing.take_back(path)).unwrap_or_default();
        let defined = standing.take_in(&self.checker, script, input.path.as_ref());
        touched.extend(defined.iter().cloned());

        let renewed = self.checker.new_module();
        let dependents = self.dependents(&standing, &touched);
        if !touched.is_empty() {
            standing.has_set_aside = dependents.iter().any(|name| set_aside.contains(name));
        }
        touched.extend(dependents.iter().cloned());
        for name in dependents {
            let meaning = match set_aside.contains(&name) {
                true => None,
                false => Some(self.checker.declare_named(renewed, standing.declarations[&name].clone())?),
            };
            for names in [&mut standing.names, &mut seen] {
                match meaning {
                    Some(meaning) => names.insert_mut(name.clone(), meaning),
                    None => _ = names.remove_mut(&name),
                }
            }
        }
        if input.path.is_none() {
            let needed = self.checker.load_served(&input.text)?;
            self.library.extend(needed.into_iter().filter(|it| !self.library.contains(it)).collect::<Vec<_>>());
            self.checker.modules[script].surround(seen, &self.library, variables);
        }
        self.checker.modules[renewed].surround(standing.names.clone(), &self.library, &[]);
        let is_own = |id: &GlobalId| self.checker.modules[script].statements.iter().any(|it| it.1.contains(id));
        let constants = (first_global..self.checker.program.globals.len()).filter(is_own).collect();
        self.checker.resolve_from(script)?;
        self.checker.modules[script..].iter_mut().for_each(|module| module.trim());

        let lost = |name: &String| self.standing.names.get(name).filter(|&old| standing.names.get(name) != Some(old));
        let replaced = touched.iter().filter_map(lost).copied().collect();
        let last_game = self.checker.last_game(script);
        Ok(Entry { standing, defined, constants, last_game, replaced, warnings: Vec::new() })
    }

    /// The declarations that use a name whose meaning is changing, directly or not, and those that are set aside.
    fn dependents(&self, new: &Standing, touched: &[String]) -> Vec<String> {
        let old = &self.standing;
        let is_changed = |name: &&String| old.names.get(*name) != new.names.get(*name);
        let functions = touched.iter().filter(|name| matches!(new.names.get(*name), Some(Definition::Function(_))));
        let built_ins: Vec<_> = functions.map(|name| super::built_in_mention(name)).collect();
        let mut changed: HashSet<&String> = touched.iter().filter(is_changed).chain(&built_ins).collect();
        let may_have_any = old.has_set_aside || changed.iter().any(|name| self.checker.ever_mentioned.contains(*name));
        if touched.is_empty() || !may_have_any {
            return Vec::new();
        }
        let mut dependents = Vec::new();
        loop {
            let is_affected = |name: &&String| {
                let mentions = old.names.get(*name).and_then(|meaning| self.checker.mentions.get(meaning));
                !changed.contains(name) && mentions.is_none_or(|names| names.iter().any(|it| changed.contains(it)))
            };
            let found: Vec<_> = new.declarations.keys().filter(is_affected).collect();
            if found.is_empty() {
                return dependents;
            }
            dependents.extend(found.iter().copied().cloned());
            changed.extend(found);
        }
    }
}

impl Standing {
    /// Removes the names that a file gave when it was last loaded, and gives them.
    fn take_back(&mut self, path: &PathBuf) -> Vec<String> {
        let from_before = self.origins.iter().filter(|(_, origin)| *origin == path);
        let names: Vec<_> = from_before.map(|(name, _)| name.clone()).collect();
        names.iter().for_each(|name| self.remove(name));
        names
    }

    /// Gives the names that the module defines or brings in.
    fn take_in(&mut self, checker: &Checker, module: ModuleId, path: Option<&PathBuf>) -> Vec<String> {
        let offered = checker.offered_names(module);
        for (name, meaning) in &offered {
            self.remove(name);
            self.names.insert_mut(name.clone(), *meaning);
            if let Some(path) = path {
                self.origins.insert_mut(name.clone(), path.clone());
            }
        }
        for declaration in &checker.modules[module].declarations {
            self.declarations.insert_mut(declaration.name().text.clone(), declaration.clone());
        }
        offered.into_iter().map(|(name, _)| name).collect()
    }

    fn remove(&mut self, name: &str) {
        self.names.remove_mut(name);
        self.declarations.remove_mut(name);
        self.origins.remove_mut(name);
    }
}

/// How much there was of everything.
struct Mark {
    modules: usize,
    games: usize,
    functions: usize,
    globals: usize,
}

impl Checker {
    fn mark(&self) -> Mark {
        let modules = self.modules.len();
        let globals = self.program.globals.len();
        Mark { modules, games: self.declared_games.len(), functions: self.functions.len(), globals }
    }

    fn rewind(&mut self, mark: Mark) {
        self.modules.truncate(mark.modules);
        self.used_modules.retain(|&id| id < mark.modules);
        self.declared_games.truncate(mark.games);
        self.program.built_in_games.retain(|_, game| *game < mark.games);
        self.program.games.truncate(mark.games);
        self.functions.truncate(mark.functions);
        self.program.functions.truncate(mark.functions);
        self.program.globals.truncate(mark.globals);
        self.usages.clear();
    }

    /// The module's own last game, or else the last of the last used file that has one.
    fn last_game(&self, module: ModuleId) -> Option<GameId> {
        let mut files = [module].into_iter().chain(self.modules[module].uses.iter().rev().copied());
        files.find_map(|file| self.declared_games.iter().rposition(|(owner, _)| *owner == file))
    }
}
