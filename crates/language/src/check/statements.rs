//! Resolves statements and the places that they assign to.

use std::sync::Arc;

use hissho_base::{Diagnostic, Result, Span, bail, mistake};

use super::effects::{Effect, Role};
use super::resolver::{Binding, Member, Resolver, no_repeats};
use super::tree::{Code, Expr, ExprKind, GlobalId, Pattern, Script, Source, Statement, StatementKind};
use crate::syntax::ast::{self, ExprKind as WrittenExpr, StatementKind as Written};

impl Resolver<'_> {
    /// Of a file that is only used, just the constants are kept, each to be evaluated when first needed.
    pub fn top_level(&mut self, written: &[(ast::Statement, Vec<GlobalId>)], is_script: bool) -> Result<Script> {
        for (slot, given) in self.checker.modules[self.module].given.clone().iter().enumerate() {
            self.frame().slots += 1;
            if !self.checker.modules[self.module].declares(&given.name) {
                self.bind(
                    &given.name,
                    if given.is_constant { Binding::Constant(slot) } else { Binding::Variable(slot) },
                );
            }
        }
        let mut statements = Vec::new();
        for (statement, globals) in written {
            let span = statement.span;
            match &statement.kind {
                Written::Let(pattern, value) => {
                    let value = self.value(value)?;
                    globals.iter().for_each(|&id| self.checker.program.globals[id].mentions = value.mentions());
                    let mut ids = globals.iter();
                    let pattern = self.pattern(pattern, &mut |this, name| {
                        let id = *ids.next().expect("each name was declared");
                        this.bind(&name.text, Binding::Global(id));
                        Ok(Pattern::Global(id))
                    })?;
                    statements.push(Statement { kind: StatementKind::Bind(pattern, value), span });
                    if !is_script {
                        let body = Expr { kind: ExprKind::Block(std::mem::take(&mut statements)), span };
                        let code = Arc::new(Code { body, slots: self.frame().slots });
                        globals.iter().for_each(|&id| self.checker.program.globals[id].definition = Some(code.clone()));
                    }
                }
                _ if is_script => statements.push(self.statement(statement, true)?),
                Written::Var(pattern, _) => {
                    pattern.names().iter().for_each(|it| self.bind(&it.text, Binding::NeverSet))
                }
                _ => {}
            }
        }
        Ok(Script { statements, slots: self.frame().slots, variables: self.variables() })
    }

    /// `is_used` says whether an expression's value goes anywhere.
    pub fn statement(&mut self, statement: &ast::Statement, is_used: bool) -> Result<Statement> {
        let span = statement.span;
        self.deeds += usize::from(!matches!(statement.kind, Written::Expr(_) | Written::Let(..) | Written::Var(..)));
        let kind = match &statement.kind {
            Written::Expr(expr) => StatementKind::Expr(self.expression(expr, is_used)?),
            Written::Let(pattern, value) | Written::Var(pattern, value) => {
                let binding =
                    if matches!(statement.kind, Written::Let(..)) { Binding::Constant } else { Binding::Variable };
                let value = self.value(value)?;
                self.frame().scope_start = span.end;
                StatementKind::Bind(self.local_pattern(pattern, binding)?, value)
            }
            Written::Assign(place, operator, value) => {
                StatementKind::Assign(self.place(place)?, *operator, self.value(value)?)
            }
            Written::Swap(first, second) => StatementKind::Swap(self.place(first)?, self.place(second)?),
            Written::For(pattern, collection, body) => {
                let collection = self.value(collection)?;
                self.frame().scope_start = span.end;
                self.scoped(body.span, |this| {
                    let pattern = this.local_pattern(pattern, Binding::Constant)?;
                    Ok(StatementKind::For(pattern, collection, this.loop_body(body)?))
                })?
            }
            Written::While(condition, body) => {
                let live = self.frame().slots;
                StatementKind::While(self.value(condition)?, self.loop_body(body)?, live)
            }
            Written::DoWhile(body, condition) => {
                let live = self.frame().slots;
                StatementKind::DoWhile(self.loop_body(body)?, self.value(condition)?, live)
            }
            Written::Break | Written::Continue if self.frame().loops == 0 => {
                bail!(span, "`{}` belongs in a loop", self.checker.sources.text(span))
            }
            Written::Break => StatementKind::Break,
            Written::Continue => StatementKind::Continue,
            Written::Return(value) => self.leave(value.as_ref(), span)?,
            Written::Assert(claim, text) => {
                StatementKind::Assert(self.value(claim)?, text.as_ref().map(|text| self.value(text)).transpose()?)
            }
            Written::Require(condition) => {
                self.move_statement(Effect::Requires, "require", span)?;
                StatementKind::Require(self.value(condition)?)
            }
            Written::Again => {
                self.move_statement(Effect::Again, "again", span)?;
                StatementKind::Again
            }
            Written::Gain(points) => {
                self.move_statement(Effect::Gains, "gain", span)?;
                StatementKind::Gain(self.value(points)?)
            }
            Written::Split(fields, parts) => self.split(fields, parts, span)?,
        };
        Ok(Statement { kind, span })
    }

    fn loop_body(&mut self, body: &ast::Expr) -> Result<Expr> {
        self.frame().loops += 1;
        let body = self.expression(body, false)?;
        self.frame().loops -= 1;
        Ok(body)
    }

    fn leave(&mut self, value: Option<&ast::Expr>, span: Span) -> Result<StatementKind> {
        match (self.frame().role, value) {
            (Role::Function | Role::GameFunction | Role::Lambda, _) | (Role::Move | Role::Symmetry, None) => {
                Ok(StatementKind::Return(value.map(|value| self.value(value)).transpose()?))
            }
            (Role::Move | Role::Symmetry, Some(_)) => bail!(span, "this block gives no value, so `return` takes none";
                hint: "to refuse a move, write `require false`"),
            _ => bail!(span, "`return` belongs in a function or in a move's block"),
        }
    }

    fn move_statement(&mut self, effect: Effect, word: &str, span: Span) -> Result<()> {
        if !matches!(self.frame().role, Role::Move | Role::GameFunction) {
            bail!(span, "`{word}` belongs in a move's block, or in a function of its game");
        }
        self.note(effect, span);
        self.need_game();
        Ok(())
    }

    fn split(&mut self, pattern: &ast::Pattern, parts: &ast::Expr, span: Span) -> Result<StatementKind> {
        if self.frame().role != Role::Move {
            bail!(span, "`split` belongs in a move's own block");
        }
        self.note(Effect::Splits, span);
        let patterns = match pattern {
            ast::Pattern::Tuple(patterns, _) => patterns,
            single => std::slice::from_ref(single),
        };
        no_repeats(pattern.names())?;
        let fields = patterns.iter().map(|pattern| match pattern {
            ast::Pattern::Name(name) if let Some(Member::Field(index)) = self.member(&name.text) => Ok(index),
            ast::Pattern::Name(name) => bail!(name.span, "`split` sets fields, and `{}` is not one", name.text),
            ast::Pattern::Tuple(_, span) => bail!(*span, "`split` sets one field, or one tuple of fields"),
        });
        Ok(StatementKind::Split(fields.collect::<Result<_>>()?, self.value(parts)?))
    }

    fn place(&mut self, written: &ast::Expr) -> Result<Expr> {
        if let WrittenExpr::Tuple(places) = &written.kind {
            let places = places.iter().map(|place| self.place(place)).collect::<Result<_>>()?;
            return Ok(Expr { kind: ExprKind::Tuple(places), span: written.span });
        }
        let place = self.value(written).map_err(|error| match &written.kind {
            WrittenExpr::Name(name) if error.hint.is_none() => {
                error.hint(format!("declare it first: `let {name} = ...`, or `var {name} = ...` if it changes"))
            }
            _ => error,
        })?;
        if self.source(written) != Source::Place {
            return Err(self.not_a_place(written).at(written.span));
        }
        self.note_store(&place);
        Ok(place)
    }

    pub fn note_store(&mut self, place: &Expr) {
        match &place.kind {
            ExprKind::Field(_) => self.note(Effect::WritesField, place.span),
            ExprKind::Index(parts) => self.note_store(&parts[0]),
            ExprKind::Tuple(places) => places.iter().for_each(|place| self.note_store(place)),
            _ => {}
        }
    }

    pub fn source(&mut self, expr: &ast::Expr) -> Source {
        match &expr.kind {
            WrittenExpr::Name(name) => match (self.local(name), self.member(name)) {
                (Some(Binding::Variable(_)), _) => Source::Place,
                (None, Some(Member::Field(_))) if self.frame().role != Role::Lambda => Source::Place,
                _ => Source::Constant,
            },
            WrittenExpr::Parentheses(inner) => self.source(inner),
            WrittenExpr::Index(base, indices) => match (self.source(base), &indices[..]) {
                (Source::Temporary, _) => Source::Temporary,
                (_, [ast::Expr { kind: WrittenExpr::Range(..), .. }]) => Source::Slice,
                (Source::Place, _) if is_tuple(base) => Source::Temporary,
                (source, _) => source,
            },
            WrittenExpr::Tuple(items) if items.iter().all(|item| self.source(item) == Source::Place) => Source::Place,
            WrittenExpr::Dot(base, _) if self.source(base) != Source::Temporary => Source::Constant,
            _ => Source::Temporary,
        }
    }

    fn not_a_place(&mut self, expr: &ast::Expr) -> Diagnostic {
        match &expr.kind {
            WrittenExpr::Index(..) if self.source(expr) == Source::Slice => {
                mistake!("a slice cannot be assigned to").hint("assign to the items one by one, or to the whole list")
            }
            WrittenExpr::Index(base, _) | WrittenExpr::Parentheses(base) => self.not_a_place(base),
            WrittenExpr::Name(name) => match (self.local(name), self.member(name)) {
                (Some(Binding::Copy(_)), _) | (None, Some(Member::Field(_))) => {
                    mistake!("this function has only a copy of `{name}`, so it cannot assign to it")
                }
                (None, Some(_)) => mistake!("`{name}` is not a field, so it cannot change")
                    .hint("what changes in play is declared with `state`"),
                _ => mistake!("`{name}` is a constant, so it cannot change")
                    .hint("a variable is declared with `var`, and a parameter that changes with `inout`"),
            },
            WrittenExpr::Turn | WrittenExpr::Previous => {
                mistake!("the player to move cannot be assigned to").hint("`again` keeps the turn")
            }
            WrittenExpr::Dot(_, name) => mistake!("`.{}` cannot be assigned to", name.text)
                .hint(format!("calling a position gives a changed one: `p({} = ...)`", name.text)),
            _ => mistake!("only a variable, a field or an item of one can be assigned to"),
        }
    }
}

fn is_tuple(expr: &ast::Expr) -> bool {
    match &expr.kind {
        WrittenExpr::Parentheses(inner) => is_tuple(inner),
        kind => matches!(kind, WrittenExpr::Tuple(_)),
    }
}
