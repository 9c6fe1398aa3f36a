//! Resolves names to slots, and finds the mistakes that need no run.
//!
//! There are three passes, so that files may use each other and names may be used before they are declared:
//! `files` loads every file and notes its names, a [`resolver::Resolver`] goes through each body, and `effects`
//! follows the calls to see that rules do only what they may. An [`IncrementalChecker`] repeats them for each entry of
//! the REPL.

mod calls;
mod effects;
mod entries;
mod expressions;
mod files;
mod games;
mod incremental;
mod inheritance;
mod lemmas;
mod library;
mod recovery;
mod resolver;
mod signature;
mod statements;
pub mod table;
pub mod tree;
pub mod walk;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use hissho_base::{Result, Sources};

use crate::syntax::ast;
use effects::{Effects, Usage};
pub use files::{Definition, Input, Reader, Request, no_files, reader_of};
use files::{Module, ModuleId};
pub use incremental::{Entry, IncrementalChecker, Variable};
pub use library::{BUILT_IN_GAMES, LIBRARY, Library, declared_names, library_file};
use recovery::Recovery;
pub use recovery::check_all;
use resolver::Resolver;
pub use signature::{Bound, Formal, Signature};
pub use table::{Builtin, Group, Power, Primitive, Pure, Query};
use tree::{Function, FunctionId, Program};

/// Checks a script and all that it uses. `sources` gains their texts, for showing diagnostics.
pub fn check(request: Request, sources: &Sources, read: Reader) -> Result<Program> {
    let mut checker = Checker::new(sources, read);
    let script = checker.load_request(request)?;
    checker.resolve_from(script).map(|()| checker.program)
}

/// The same for a teacher's asserts, which take an answer as if by `use`. It cannot give a built-in name another meaning.
pub fn check_answer(asserts: Input, answer: &Path, sources: &Sources, read: Reader) -> Result<Program> {
    let mut checker = Checker::new(sources, read);
    let script =
        checker.load_request(Request { script: asserts, loads: vec![answer.into()], library: Library::Unseen })?;
    checker.modules[script].keeps_built_ins = true;
    checker.resolve_from(script).map(|()| checker.program)
}

struct Checker {
    sources: Sources,
    read: Reader,
    program: Program,
    modules: Vec<Module>,
    /// Those that some `use` has loaded.
    used_modules: Vec<ModuleId>,
    /// The latest script. A file that was used before it is read again, since it may have been edited.
    first_fresh: ModuleId,
    declared_games: Vec<(ModuleId, Arc<ast::Game>)>,
    functions: Vec<DeclaredFunction>,
    /// The names of all games' functions, which `x.f(y)` may mean.
    method_names: HashSet<String>,
    usages: Vec<Usage>,
    /// The top-level names that the declaration being resolved has used so far.
    mentioned: HashSet<String>,
    /// The same for each game and function that is done.
    mentions: HashMap<Definition, HashSet<String>>,
    /// All of those together.
    ever_mentioned: HashSet<String>,
    /// Where it is to go on after a mistake.
    recovery: Option<Recovery>,
}

/// A function is declared before any body is resolved.
struct DeclaredFunction {
    signature: Signature,
    effects: Effects,
    /// Until it goes into the program.
    resolved: Option<Function>,
}

impl Checker {
    fn new(sources: &Sources, read: Reader) -> Checker {
        Checker {
            sources: sources.clone(),
            read,
            program: Program::default(),
            modules: Vec::new(),
            used_modules: Vec::new(),
            first_fresh: 0,
            declared_games: Vec::new(),
            functions: Vec::new(),
            method_names: HashSet::new(),
            usages: Vec::new(),
            mentioned: HashSet::new(),
            mentions: HashMap::new(),
            ever_mentioned: HashSet::new(),
            recovery: None,
        }
    }

    fn declare_function(&mut self, name: &str, parameters: &[ast::Parameter]) -> FunctionId {
        let formal = |parameter: &ast::Parameter| Formal {
            name: parameter.name.text.clone(),
            is_optional: parameter.default.is_some(),
            is_inout: parameter.is_inout,
        };
        let parameters = parameters.iter().map(formal).collect();
        let signature = Signature { name: name.to_owned(), parameters, ..Signature::default() };
        self.functions.push(DeclaredFunction { signature, effects: Effects::default(), resolved: None });
        self.functions.len() - 1
    }

    /// Adds the script's module to the program, and all that were loaded after it.
    fn resolve_from(&mut self, script: ModuleId) -> Result<()> {
        for id in self.program.games.len()..self.declared_games.len() {
            let game = self.noting_mentions(Definition::Game(id), |this| this.game(id))?;
            self.program.games.push(game);
        }
        for module in script..self.modules.len() {
            for (id, function) in std::mem::take(&mut self.modules[module].functions) {
                let resolve = |this: &mut Self| Resolver::new(this, module, None).named_function(id, &function);
                self.noting_mentions(Definition::Function(id), resolve)?;
            }
            let statements = std::mem::take(&mut self.modules[module].statements);
            let resolved = Resolver::new(self, module, None).top_level(&statements, module == script)?;
            if module == script {
                self.program.script = resolved;
            }
        }
        let first = self.program.functions.len();
        let resolved = self.functions[first..].iter_mut().map(|it| it.resolved.take().expect("every body is resolved"));
        self.program.functions.extend(resolved);
        effects::review(&mut self.program, &mut self.functions, first, std::mem::take(&mut self.usages))
    }

    fn noting_mentions<T>(&mut self, of: Definition, resolve: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.mentioned.clear();
        let resolved = resolve(self)?;
        self.ever_mentioned.extend(self.mentioned.iter().cloned());
        self.mentions.insert(of, std::mem::take(&mut self.mentioned));
        Ok(resolved)
    }
}

/// How the use of a built-in is noted. Only a function takes its place in earlier definitions, so that a `let count`
/// at the prompt breaks no game that counts.
fn built_in_mention(name: &str) -> String {
    format!("{name}()")
}
