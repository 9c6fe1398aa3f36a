//! Resolves expressions.

use hissho_base::{Result, Span, bail, limits, memory, watch};

use super::effects::{Effect, Role};
use super::resolver::{Binding, Resolver};
use super::table::TABLE;
use super::tree::{Clause, Collect, Comprehension, Expr, ExprKind, Item, Pattern};
use crate::syntax::ast::{self, ExprKind as Written};
use crate::value::{Callable, Value};

impl Resolver<'_> {
    /// `is_used` is false where the value is thrown away.
    pub fn expression(&mut self, expr: &ast::Expr, is_used: bool) -> Result<Expr> {
        watch::check()?;
        let deeds = self.deeds;
        let kind = memory::with_stack(|| self.expression_kind(expr, is_used))?;
        if !is_used && self.deeds == deeds && !matches!(kind, ExprKind::If(..) | ExprKind::Block(_)) {
            let text: String = self.checker.sources.text(expr.span).chars().take(60).collect();
            let hint = match kind {
                ExprKind::Compare(..) => "to assign, write `=`; to refuse a move, write `require`",
                ExprKind::Call(_) => "built-in functions change nothing: assign the result, as in `xs = sort(xs)`",
                _ => "assign it, return it or print it",
            };
            bail!(expr.span, "the value of `{text}` is thrown away"; hint: "{hint}");
        }
        Ok(Expr { kind, span: expr.span })
    }

    fn expression_kind(&mut self, expr: &ast::Expr, is_used: bool) -> Result<ExprKind> {
        let span = expr.span;
        Ok(match &expr.kind {
            Written::Integer(number) => ExprKind::Literal(number.clone().into()),
            Written::Float(number) => ExprKind::Literal(Value::Float(*number)),
            Written::Bool(truth) => ExprKind::Literal((*truth).into()),
            Written::None => ExprKind::Literal(Value::None),
            Written::String(text) => ExprKind::Literal(text.as_str().into()),
            Written::Turn => self.player(ExprKind::Turn, "turn", span)?,
            Written::Previous => {
                self.note(Effect::UsesPrevious, span);
                self.player(ExprKind::Previous, "previous", span)?
            }
            Written::Name(name) => {
                let kind = self.name(name, span)?;
                self.note_function_value(kind, span)
            }
            Written::Lambda(parameters, body) => {
                let kind = self.lambda(parameters, body, span)?;
                self.note_function_value(kind, span)
            }
            Written::Format(pieces) => ExprKind::Format(self.values(pieces)?),
            Written::Parentheses(inner) => self.value(inner)?.kind,
            Written::Tuple(items) => ExprKind::Tuple(self.values(items)?),
            Written::List(items) => ExprKind::Collection(Collect::List, self.items(items)?),
            Written::Set(items) => ExprKind::Collection(Collect::Set, self.items(items)?),
            Written::Map(entries) => {
                let pairs = entries.iter().map(|(key, value)| {
                    let kind = ExprKind::Tuple(vec![self.value(key)?, self.value(value)?]);
                    Ok(Item { value: Expr { kind, span: key.span.to(value.span) }, spreads: false })
                });
                ExprKind::Collection(Collect::Map, pairs.collect::<Result<_>>()?)
            }
            Written::Comprehension(collect, item, clauses) => ExprKind::Comprehension(Box::new(
                self.scoped(span, |this| this.comprehension(*collect, item, clauses))?,
            )),
            Written::Negate(operand) => ExprKind::Negate(Box::new(self.value(operand)?)),
            Written::Not(operand) => ExprKind::Not(Box::new(self.value(operand)?)),
            Written::Range(first, last) => ExprKind::Range(Box::new([self.value(first)?, self.value(last)?])),
            Written::Binary(first, rest) => ExprKind::Binary(Box::new(self.value(first)?), self.operands(rest)?),
            Written::Compare(first, rest) => ExprKind::Compare(Box::new(self.value(first)?), self.operands(rest)?),
            Written::Logic(logic, operands) => ExprKind::Logic(*logic, self.values(operands)?),
            Written::Call(callee, arguments) => ExprKind::Call(Box::new(self.call(callee, arguments, span)?)),
            Written::Index(base, indices) => self.index(base, indices)?,
            Written::Dot(base, name) if matches!(name.text.as_str(), "rows" | "cols") => {
                ExprKind::Dot(Box::new(self.board(base)?), name.text.as_str().into())
            }
            Written::Dot(base, name) => ExprKind::Dot(Box::new(self.value(base)?), name.text.as_str().into()),
            Written::If(branches, otherwise) => {
                let branches =
                    branches.iter().map(|(test, then)| Ok((self.value(test)?, self.expression(then, is_used)?)));
                let branches = branches.collect::<Result<_>>()?;
                let otherwise = otherwise.as_ref().map(|block| self.expression(block, is_used)).transpose()?;
                ExprKind::If(branches, otherwise.map(Box::new))
            }
            Written::Block(statements) => self.scoped(span, |this| {
                let is_last = |at: usize| at + 1 == statements.len();
                let statements =
                    statements.iter().enumerate().map(|(at, it)| this.statement(it, is_used && is_last(at)));
                Ok(ExprKind::Block(statements.collect::<Result<_>>()?))
            })?,
        })
    }

    fn values(&mut self, exprs: &[ast::Expr]) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn items(&mut self, exprs: &[ast::Expr]) -> Result<Vec<Item>> {
        let spreads = |expr: &ast::Expr| matches!(expr.kind, Written::Range(..));
        exprs.iter().map(|expr| Ok(Item { value: self.value(expr)?, spreads: spreads(expr) })).collect()
    }

    fn operands<T: Copy>(&mut self, rest: &[(T, ast::Expr)]) -> Result<Vec<(T, Expr)>> {
        rest.iter().map(|(operator, operand)| Ok((*operator, self.value(operand)?))).collect()
    }

    /// Whoever holds a function may call it.
    fn note_function_value(&mut self, kind: ExprKind, span: Span) -> ExprKind {
        match &kind {
            ExprKind::Function(id, _) => {
                self.frame().effects.calls.push((*id, span));
                self.checker.note_function_value(*id, span);
            }
            ExprKind::Literal(Value::Function(function)) => {
                if let Callable::Builtin(index) = function.callable {
                    self.frame().effects.note_builtin(TABLE[index].builtin, span);
                }
            }
            _ => {}
        }
        kind
    }

    fn player(&mut self, kind: ExprKind, word: &str, span: Span) -> Result<ExprKind> {
        let role = self.frame().role;
        match self.members {
            Some(members) if role != Role::Default && (members.has_players || role == Role::Winner) => {}
            Some(_) if role != Role::Default => {
                bail!(span, "`{word}` is a value only in a game with `players`";
                    hint: "declare them, as in `players X, O`")
            }
            _ => bail!(span, "`{word}` means something only in a game's rules"; hint: "of a position, write `p.turn`"),
        }
        self.note(Effect::ReadsTurn, span);
        self.need_game();
        Ok(kind)
    }

    fn index(&mut self, base: &ast::Expr, indices: &[ast::Expr]) -> Result<ExprKind> {
        let base = self.value(base)?;
        let key = match indices {
            [ast::Expr { kind: Written::Range(first, last), .. }] => {
                return Ok(ExprKind::Slice(Box::new([base, self.value(first)?, self.value(last)?])));
            }
            [index] => self.value(index)?,
            _ => {
                let span = indices[0].span.to(indices[indices.len() - 1].span);
                Expr { kind: ExprKind::Tuple(self.values(indices)?), span }
            }
        };
        Ok(ExprKind::Index(Box::new([base, key])))
    }

    fn comprehension(&mut self, collect: Collect, item: &ast::Expr, written: &[ast::Clause]) -> Result<Comprehension> {
        if written.len() > limits::NESTING {
            return Err(crate::syntax::too_deep(limits::NESTING, item.span));
        }
        let mut clauses = Vec::new();
        let mut variables = Vec::new();
        let deeds = self.deeds;
        for clause in written {
            clauses.push(match clause {
                ast::Clause::If(test) => Clause::If(self.value(test)?),
                ast::Clause::For(pattern, collection) => {
                    let collection = self.value(collection)?;
                    self.frame().scope_start = item.span.start;
                    let pattern = self.pattern(pattern, &mut |this, name| {
                        let slot = this.new_local(&name.text, Binding::Constant);
                        variables.push((name.text.clone(), slot));
                        Ok(Pattern::Local(slot))
                    })?;
                    Clause::For(pattern, collection)
                }
            });
        }
        Ok(Comprehension {
            collect,
            item: self.value(item)?,
            clauses,
            stop: None,
            may_act: self.deeds > deeds,
            variables,
        })
    }
}
