//! Scopes, and what a name means: a local, then a member of the game, then the file's, then a built-in.

use std::collections::HashMap;

use hissho_base::{Diagnostic, Locate, Result, Span, bail, mistake};

use super::effects::{Effect, Effects, Role, Usage};
use super::files::{Definition, ModuleId};
use super::table::{self, CONSTANTS, TABLE};
use super::tree::{
    Code, Expr, ExprKind, Function, FunctionId, GlobalId, Local, Pattern, Slot, Statement, StatementKind,
};
use super::{Builtin, Checker};
use crate::syntax::ast::{self, Name};
use crate::syntax::habits;
use crate::value::{GameId, Symbol, Value};

/// Looking for what each was meant to be takes time.
const MOST_UNKNOWN_NAMES: usize = 100;

/// The names of the game whose declaration is being resolved.
pub struct Members {
    pub game: GameId,
    pub names: HashMap<String, Member>,
    pub has_players: bool,
}

#[derive(Clone, Copy)]
pub enum Member {
    Parameter(usize),
    Constant(usize),
    Field(usize),
    Function(FunctionId),
    Symbol(Symbol),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Constant(Slot),
    Variable(Slot),
    /// A lambda's copy of an outer local.
    Copy(Slot),
    Global(GlobalId),
    /// A variable of a used file, whose statements do not run.
    NeverSet,
}

/// The locals of one function, rule or script.
#[derive(Default)]
pub struct Frame {
    bindings: HashMap<String, Vec<Binding>>,
    declared: Vec<String>,
    pub slots: usize,
    /// The outer slot and the inner one.
    captures: Vec<(Slot, Slot)>,
    captured_names: Vec<String>,
    /// The slots that were read, by lambdas too.
    pub reads: Vec<Slot>,
    pub loops: usize,
    pub role: Role,
    pub effects: Effects,
    needs_game: bool,
    locals: Vec<Local>,
    /// The offset from which a local that is declared now can be read.
    pub scope_start: u32,
}

pub struct Resolver<'r> {
    pub checker: &'r mut Checker,
    pub module: ModuleId,
    pub members: Option<&'r Members>,
    /// Lambdas within the outermost.
    frames: Vec<Frame>,
    /// How many calls and statements so far may do something besides giving a value.
    pub deeds: usize,
}

impl<'r> Resolver<'r> {
    pub fn new(checker: &'r mut Checker, module: ModuleId, members: Option<&'r Members>) -> Self {
        Resolver { checker, module, members, frames: vec![Frame::default()], deeds: 0 }
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("there is always a frame")
    }

    pub fn note(&mut self, effect: Effect, span: Span) {
        self.frame().effects.note(effect, span);
    }

    /// Resolves one part of a game, and files its effects for review under `role`.
    pub fn in_role<T>(&mut self, role: Role, resolve: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.frame().role = role;
        let resolved = resolve(self)?;
        let effects = std::mem::take(&mut self.frame().effects);
        self.checker.usages.push(Usage { role, effects, game: self.members.map(|members| members.game) });
        Ok(resolved)
    }

    pub fn code(&mut self, role: Role, body: &ast::Expr) -> Result<Code> {
        let body = self.in_role(role, |this| this.expression(body, role != Role::Symmetry))?;
        Ok(Code { body, slots: self.frame().slots })
    }

    pub fn scoped<T>(&mut self, span: Span, resolve: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.frame().declared.len();
        let locals = self.frame().locals.len();
        let resolved = resolve(self)?;
        let frame = self.frame();
        frame.locals[locals..].iter_mut().for_each(|local| local.scope.end = local.scope.end.min(span.end));
        for name in frame.declared.split_off(outer) {
            frame.bindings.entry(name).or_default().pop();
        }
        Ok(resolved)
    }

    pub fn bind(&mut self, name: &str, binding: Binding) {
        let frame = self.frame();
        frame.bindings.entry(name.to_owned()).or_default().push(binding);
        frame.declared.push(name.to_owned());
        if let Binding::Constant(slot) | Binding::Variable(slot) = binding {
            frame.locals.push(Local { name: name.to_owned(), slot, scope: frame.scope_start..u32::MAX });
        }
    }

    /// The variables that can be read now.
    pub fn variables(&mut self) -> Vec<(String, Slot)> {
        let variable = |(name, bindings): (&String, &Vec<Binding>)| match bindings.last()? {
            Binding::Variable(slot) => Some((name.clone(), *slot)),
            _ => None,
        };
        self.frame().bindings.iter().filter_map(variable).collect()
    }

    pub fn new_local(&mut self, name: &str, binding: fn(Slot) -> Binding) -> Slot {
        let slot = self.frame().slots;
        self.frame().slots += 1;
        self.bind(name, binding(slot));
        slot
    }

    /// Declares the names of a pattern, each by `declare`.
    pub fn pattern(
        &mut self,
        pattern: &ast::Pattern,
        declare: &mut dyn FnMut(&mut Self, &Name) -> Result<Pattern>,
    ) -> Result<Pattern> {
        no_repeats(pattern.names())?;
        match pattern {
            ast::Pattern::Name(name) if name.text == "_" => Ok(Pattern::Ignore),
            ast::Pattern::Name(name) => declare(self, name),
            ast::Pattern::Tuple(patterns, span) => {
                let patterns = patterns.iter().map(|pattern| self.pattern(pattern, declare));
                Ok(Pattern::Tuple(patterns.collect::<Result<_>>()?, *span))
            }
        }
    }

    /// The pattern of a statement or of a move's argument, which may not hide a field.
    pub fn local_pattern(&mut self, pattern: &ast::Pattern, binding: fn(Slot) -> Binding) -> Result<Pattern> {
        self.pattern(pattern, &mut |this, name| match this.member(&name.text) {
            Some(Member::Field(_)) => bail!(name.span, "this hides the field `{}`", name.text;
                hint: "choose another name; to change the field, write `{} = ...`", name.text),
            _ => Ok(Pattern::Local(this.new_local(&name.text, binding))),
        })
    }

    pub fn member(&self, name: &str) -> Option<Member> {
        self.members?.names.get(name).copied()
    }

    /// Copies the local into each lambda between its frame and this one.
    pub fn local(&mut self, name: &str) -> Option<Binding> {
        let innermost = |frame: &Frame| frame.bindings.get(name)?.last().copied();
        let owner = self.frames.iter().rposition(|frame| innermost(frame).is_some())?;
        let mut binding = innermost(&self.frames[owner])?;
        let (Binding::Constant(mut slot) | Binding::Variable(mut slot) | Binding::Copy(mut slot)) = binding else {
            return Some(binding);
        };
        self.frames[owner].reads.push(slot);
        for frame in &mut self.frames[owner + 1..] {
            frame.captures.push((slot, frame.slots));
            frame.captured_names.push(name.to_owned());
            slot = frame.slots;
            frame.slots += 1;
            binding = Binding::Copy(slot);
            frame.bindings.insert(name.to_owned(), vec![binding]);
        }
        Some(binding)
    }

    pub fn name(&mut self, name: &str, span: Span) -> Result<ExprKind> {
        match self.local(name) {
            Some(Binding::Constant(slot) | Binding::Variable(slot) | Binding::Copy(slot)) => {
                return Ok(ExprKind::Local(slot));
            }
            Some(Binding::Global(id)) => return Ok(ExprKind::Global(id)),
            Some(Binding::NeverSet) => {
                let error = mistake!("the variable `{name}` has no value, since `use` runs no statements");
                return Ok(ExprKind::Fail(error.at(span)));
            }
            None => {}
        }
        if let Some(member) = self.member(name) {
            return self.use_member(member, name, span);
        }
        let sees_constants = self.frames[0].role != Role::Script;
        let found = self.checker.find(self.module, name, sees_constants).at(span)?;
        self.checker.mentioned.insert(if found.is_some() { name.to_owned() } else { super::built_in_mention(name) });
        Ok(match found {
            Some(Definition::Function(id)) => ExprKind::Function(id, Vec::new()),
            Some(Definition::Game(id)) => ExprKind::Game(id),
            Some(Definition::Symbol(symbol)) => ExprKind::Literal(symbol.into()),
            Some(Definition::Global(id)) => ExprKind::Global(id),
            None if let Some(value) = builtin_value(name) => ExprKind::Literal(value),
            None => {
                let error = self.unknown(name).at(span);
                let recovery = self.checker.recovery.as_mut().filter(|it| it.unknown_names.len() < MOST_UNKNOWN_NAMES);
                recovery.ok_or_else(|| error.clone())?.unknown_names.push(error.clone());
                ExprKind::Fail(error)
            }
        })
    }

    fn use_member(&mut self, member: Member, name: &str, span: Span) -> Result<ExprKind> {
        let kind = match member {
            Member::Symbol(symbol) => return Ok(ExprKind::Literal(symbol.into())),
            _ if self.frames[0].role == Role::Default => {
                bail!(span, "a parameter's default cannot use `{name}`"; hint: "it can use the parameters before it")
            }
            Member::Parameter(index) => ExprKind::Parameter(index),
            Member::Constant(index) => ExprKind::Constant(index),
            Member::Function(id) => ExprKind::Function(id, Vec::new()),
            Member::Field(index) => {
                self.note(Effect::ReadsField, span);
                ExprKind::Field(index)
            }
        };
        self.need_game();
        Ok(kind)
    }

    pub fn need_game(&mut self) {
        self.frames.iter_mut().for_each(|frame| frame.needs_game = true);
    }

    fn unknown(&self, name: &str) -> Diagnostic {
        let error = mistake!("unknown name `{name}`");
        if matches!(self.checker.find(self.module, name, true), Ok(Some(_)) | Err(_)) {
            return mistake!("`{name}` is used before it is declared");
        }
        if self.frames[0].role != Role::Script
            && self.checker.modules[self.module].variables.iter().any(|it| it == name)
        {
            return mistake!("functions and games cannot see the variable `{name}`")
                .hint("pass it as an argument, or declare it with `let`");
        }
        if self.frames[0].role == Role::Winner && self.members.is_some_and(|members| !members.has_players) {
            return error.hint("write `turn` or `previous`, or name the players, as in `players X, O`");
        }
        if let Some(hint) = habits::of_word(name) {
            return error.hint(hint);
        }
        let has_it = |text| {
            super::declared_names(text).any(|(keyword, it)| it == name && matches!(keyword, "game" | "puzzle" | "fn"))
        };
        if let Some((file, _)) = super::LIBRARY.iter().find(|(_, text)| has_it(text)) {
            return error.hint(format!("the library has it: add `use {file}`"));
        }
        let locals = self.frames.iter().flat_map(|frame| &frame.declared);
        let members = self.members.iter().flat_map(|members| members.names.keys());
        let builtins = TABLE.iter().map(|entry| entry.name()).chain(CONSTANTS).chain(["true", "false", "none"]);
        let own = locals.chain(members).map(String::as_str).chain(self.checker.visible_names(self.module));
        error.suggest(name, own.chain(builtins.map(|name| -> &str { name })))
    }

    pub fn named_function(&mut self, id: FunctionId, function: &ast::Function) -> Result<()> {
        if function.is_memo && self.members.is_some() {
            bail!(function.name.span, "a game's function cannot be `memo`"; hint: "move it to the top level");
        }
        if let Some(parameter) = function.parameters.iter().find(|parameter| parameter.is_inout && function.is_memo) {
            bail!(parameter.name.span, "a `memo` function cannot have an `inout` parameter");
        }
        self.frame().role = if self.members.is_some() { Role::GameFunction } else { Role::Function };
        self.function(id, &function.name, function.is_memo, &function.parameters, &function.body)
    }

    pub fn lambda(&mut self, parameters: &[ast::Parameter], body: &ast::Expr, span: Span) -> Result<ExprKind> {
        let id = self.checker.declare_function("fn", parameters);
        let label = Name { text: self.checker.sources.text(span), span };
        self.frames.push(Frame { role: Role::Lambda, ..Frame::default() });
        self.function(id, &label, false, parameters, body)?;
        let frame = self.frames.pop().expect("the lambda's frame is on top");
        Ok(ExprKind::Function(id, frame.captures.iter().map(|capture| capture.0).collect()))
    }

    fn function(
        &mut self,
        id: FunctionId,
        label: &Name,
        is_memo: bool,
        parameters: &[ast::Parameter],
        body: &ast::Expr,
    ) -> Result<()> {
        let names = parameters.iter().flat_map(|it| it.pattern.as_ref().map_or(vec![&it.name], ast::Pattern::names));
        no_repeats(names.filter(|name| name.text != "_"))?;
        self.frame().slots = parameters.len();
        let mut defaults = Vec::new();
        for (slot, parameter) in parameters.iter().enumerate() {
            defaults.push(parameter.default.as_ref().map(|default| self.value(default)).transpose()?);
            let binding = if parameter.is_inout { Binding::Variable } else { Binding::Constant };
            self.bind(&parameter.name.text, binding(slot));
        }
        let body = self.body_after_patterns(parameters, body)?;
        let signature = self.checker.functions[id].signature.clone();

        let frame = self.frame();
        let function = Function {
            is_top_level: frame.role == Role::Function,
            locals: std::mem::take(&mut frame.locals),
            signature,
            label: label.text.as_str().into(),
            span: label.span,
            defaults,
            captures: frame.captures.iter().map(|capture| capture.1).collect(),
            captured_names: std::mem::take(&mut frame.captured_names),
            code: Code { body, slots: frame.slots },
            is_memo,
            needs_game: frame.needs_game,
            reads_state: false,
            acts: false,
            is_recursive: false,
        };
        self.checker.functions[id].effects = std::mem::take(&mut self.frame().effects);
        self.checker.functions[id].resolved = Some(function);
        Ok(())
    }

    /// A parameter that is a pattern is taken apart by a statement before the body.
    fn body_after_patterns(&mut self, parameters: &[ast::Parameter], body: &ast::Expr) -> Result<Expr> {
        let mut statements = Vec::new();
        for (slot, parameter) in parameters.iter().enumerate() {
            let Some(pattern) = &parameter.pattern else { continue };
            let declare =
                &mut |this: &mut Self, name: &Name| Ok(Pattern::Local(this.new_local(&name.text, Binding::Constant)));
            let span = parameter.name.span;
            let whole = Expr { kind: ExprKind::Local(slot), span };
            statements.push(Statement { kind: StatementKind::Bind(self.pattern(pattern, declare)?, whole), span });
        }
        let body = self.value(body)?;
        if statements.is_empty() {
            return Ok(body);
        }
        let span = body.span;
        statements.push(Statement { kind: StatementKind::Expr(body), span });
        Ok(Expr { kind: ExprKind::Block(statements), span })
    }

    /// An expression of which only the board matters. That of a field never changes, so a constant may ask for it.
    pub fn board(&mut self, expr: &ast::Expr) -> Result<Expr> {
        if let ast::ExprKind::Name(name) = &expr.kind
            && self.local(name).is_none()
            && let Some(Member::Field(index)) = self.member(name).filter(|_| self.frames[0].role != Role::Default)
        {
            self.note(Effect::ReadsBoard, expr.span);
            self.need_game();
            return Ok(Expr { kind: ExprKind::Field(index), span: expr.span });
        }
        self.value(expr)
    }

    pub fn value(&mut self, expr: &ast::Expr) -> Result<Expr> {
        self.expression(expr, true)
    }
}

fn builtin_value(name: &str) -> Option<Value> {
    table::constant(name).or_else(|| Builtin::named(name).map(table::function))
}

pub fn no_repeats<'a>(names: impl IntoIterator<Item = &'a Name>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    match names.into_iter().find(|name| !seen.insert(&name.text)) {
        Some(name) => bail!(name.span, "`{}` is named twice", name.text),
        None => Ok(()),
    }
}
