//! Resolves names to slots, and finds the mistakes that need no run.
//!
//! There are three passes, so that files may use each other and names may be used before they are declared:
//! `files` loads every file and notes its names, a [`resolver::Resolver`] goes through each body, and `effects`
//! follows the calls to see that rules do only what they may.

mod calls;
mod effects;
mod expressions;
mod files;
mod games;
mod inheritance;
mod library;
#[cfg(test)]
mod reference;
mod resolver;
mod signature;
mod statements;
pub mod table;
pub mod tree;

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use crate::base::{Result, Sources};
use crate::syntax::ast;
use crate::value::Symbol;
use effects::{Effects, Usage};
pub use files::{Input, Reader, Request};
use files::{Module, ModuleId};
pub use library::{LIBRARY, Library, library_file};
use resolver::Resolver;
pub use signature::{Bound, Formal, Signature};
pub use table::{Builtin, Power};
use tree::{Function, FunctionId, Game, Global, Program, Script};

/// Checks a script and all that it uses. `sources` gains their texts, for showing diagnostics.
pub fn check(request: Request, sources: &mut Sources, read: Reader) -> Result<Program> {
    let mut checker = Checker {
        sources,
        read,
        modules: Vec::new(),
        declared_games: Vec::new(),
        functions: Vec::new(),
        globals: Vec::new(),
        symbols: BTreeSet::new(),
        method_names: HashSet::new(),
        usages: Vec::new(),
    };
    let script = checker.load_request(request)?;
    let games = (0..checker.declared_games.len()).map(|id| checker.game(id)).collect::<Result<Vec<Game>>>()?;
    let mut program = Program { games, ..Program::default() };
    for module in 0..checker.modules.len() {
        let statements = checker.top_level(module, module == script)?;
        if module == script {
            program.script = statements;
        }
    }
    checker.finish(program)
}

struct Checker<'a> {
    sources: &'a mut Sources,
    read: Reader<'a>,
    modules: Vec<Module>,
    declared_games: Vec<(ModuleId, Rc<ast::Game>)>,
    functions: Vec<PendingFunction>,
    globals: Vec<Global>,
    symbols: BTreeSet<Symbol>,
    /// The names of all games' functions, which `x.f(y)` may mean.
    method_names: HashSet<String>,
    usages: Vec<Usage>,
}

/// A function is declared before any body is resolved.
struct PendingFunction {
    signature: Signature,
    resolved: Option<(Function, Effects)>,
}

impl Checker<'_> {
    fn declare_function(&mut self, name: &str, parameters: &[ast::Parameter]) -> FunctionId {
        let formal = |parameter: &ast::Parameter| Formal {
            name: parameter.name.text.clone(),
            is_optional: parameter.default.is_some(),
            is_inout: parameter.is_inout,
        };
        let parameters = parameters.iter().map(formal).collect();
        let signature = Signature { name: name.to_owned(), parameters, ..Signature::default() };
        self.functions.push(PendingFunction { signature, resolved: None });
        self.functions.len() - 1
    }

    fn top_level(&mut self, module: ModuleId, is_script: bool) -> Result<Script> {
        for (id, function) in std::mem::take(&mut self.modules[module].functions) {
            Resolver::new(self, module, None).named_function(id, &function)?;
        }
        let statements = std::mem::take(&mut self.modules[module].statements);
        Resolver::new(self, module, None).top_level(&statements, is_script)
    }

    fn finish(self, mut program: Program) -> Result<Program> {
        let resolved = self.functions.into_iter().map(|function| function.resolved.expect("every body is resolved"));
        let effects;
        (program.functions, effects) = resolved.unzip();
        effects::review(&mut program, effects, self.usages)?;
        Ok(Program { globals: self.globals, symbols: self.symbols, ..program })
    }
}
