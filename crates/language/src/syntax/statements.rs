//! Reads statements and patterns.

use hissho_base::{Result, Span};

use super::Rule;
use super::ast::{Expr, Pattern, Statement, StatementKind};
use super::operators::Infix;
use super::reader::{Children, Pair, Reader};

impl Reader {
    pub fn statement(&mut self, pair: Pair) -> Result<Statement> {
        let whole = self.span(&pair);
        let text = pair.as_str();
        let mut children = Children::of(pair.clone());
        let kind = match pair.as_rule() {
            Rule::binding => {
                let is_constant = children.take_next().as_str() == "let";
                let pattern = self.pattern(children.take_next());
                let value = self.expression(children.take_next())?;
                if is_constant { StatementKind::Let(pattern, value) } else { StatementKind::Var(pattern, value) }
            }
            Rule::swap => {
                StatementKind::Swap(self.expression(children.take_next())?, self.expression(children.take_next())?)
            }
            Rule::for_loop => StatementKind::For(
                self.pattern(children.take_next()),
                self.expression(children.take_next())?,
                self.expression(children.take_next())?,
            ),
            Rule::while_loop => {
                StatementKind::While(self.expression(children.take_next())?, self.expression(children.take_next())?)
            }
            Rule::do_loop => {
                StatementKind::DoWhile(self.expression(children.take_next())?, self.expression(children.take_next())?)
            }
            Rule::jump if text == "break" => StatementKind::Break,
            Rule::jump if text == "continue" => StatementKind::Continue,
            Rule::jump => StatementKind::Again,
            Rule::leave => StatementKind::Return(self.optional(children.next())?),
            Rule::assertion => {
                StatementKind::Assert(self.expression(children.take_next())?, self.optional(children.next())?)
            }
            Rule::require => StatementKind::Require(self.expression(children.take_next())?),
            Rule::gain => StatementKind::Gain(self.expression(children.take_next())?),
            Rule::split => {
                StatementKind::Split(self.pattern(children.take_next()), self.expression(children.take_next())?)
            }
            _ => self.assignment_or_expression(children)?,
        };
        let span = last_expression(&kind).map_or_else(
            || Span { end: whole.start + text.bytes().take_while(u8::is_ascii_alphabetic).count() as u32, ..whole },
            |last| whole.to(last.span),
        );
        Ok(Statement { kind, span })
    }

    fn assignment_or_expression(&mut self, mut children: Children) -> Result<StatementKind> {
        let first = self.expression(children.take_next())?;
        let Some(assign) = children.next() else { return Ok(StatementKind::Expr(first)) };
        let operator = match assign.as_str().trim_end_matches('=') {
            "" => None,
            spelling => match Infix::read(spelling).0 {
                Infix::Binary(operator) => Some(operator),
                _ => unreachable!("only arithmetic operators assign"),
            },
        };
        Ok(StatementKind::Assign(first, operator, self.expression(children.take_next())?))
    }

    pub fn pattern(&self, pair: Pair) -> Pattern {
        if pair.as_rule() == Rule::name {
            return Pattern::Name(self.name(pair));
        }
        let span = self.span(&pair);
        let mut items: Vec<_> = Children::of(pair).map(|item| self.pattern(item)).collect();
        if items.len() == 1 { items.remove(0) } else { Pattern::Tuple(items, span) }
    }

    pub fn pattern_and_collection(&mut self, pair: Pair) -> Result<(Pattern, Expr)> {
        let mut children = Children::of(pair);
        Ok((self.pattern(children.take_next()), self.expression(children.take_next())?))
    }
}

/// Where the statement's span ends. The span of a `for` or a `while` is its head alone.
fn last_expression(kind: &StatementKind) -> Option<&Expr> {
    use StatementKind::*;
    match kind {
        Break | Continue | Again => None,
        Return(value) => value.as_ref(),
        Assert(condition, text) => text.as_ref().or(Some(condition)),
        Let(_, last) | Var(_, last) | Assign(_, _, last) | Swap(_, last) | For(_, last, _) | While(last, _) => {
            Some(last)
        }
        DoWhile(_, last) | Require(last) | Gain(last) | Split(_, last) | Expr(last) => Some(last),
    }
}
