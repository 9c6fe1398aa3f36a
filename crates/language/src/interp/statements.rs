//! Runs statements.

use hissho_base::{Locate, Result, memory};

use super::{Exit, Flow, Machine, Rounds, fields};
use crate::builtins::access;
use crate::check::tree::{Expr, ExprKind, Pattern, Statement, StatementKind};
use crate::value::Value;

impl Machine<'_> {
    #[inline]
    pub(super) fn block(&mut self, statements: &[Statement]) -> Flow {
        let Some((last, others)) = statements.split_last() else { return Ok(Value::None) };
        others.iter().try_for_each(|statement| self.execute(statement))?;
        self.statement(last)
    }

    /// Gives an expression's value, and otherwise `none`.
    #[inline]
    pub(super) fn statement(&mut self, statement: &Statement) -> Flow {
        match &statement.kind {
            StatementKind::Expr(expr) => self.eval(expr),
            _ => self.execute(statement).map(|()| Value::None),
        }
    }

    #[inline(always)]
    fn execute(&mut self, statement: &Statement) -> Flow<()> {
        match &statement.kind {
            StatementKind::Assign(place, Some(operator), value)
                if self.quick_update(place, *operator, value).is_some() =>
            {
                Ok(())
            }
            StatementKind::Expr(expr) => self.eval_for_effect(expr),
            _ => self.perform(statement).map_err(|exit| exit.at(statement.span)),
        }
    }

    /// Where the value is thrown away, none is made.
    fn eval_for_effect(&mut self, expr: &Expr) -> Flow<()> {
        match &expr.kind {
            ExprKind::Block(statements) => statements.iter().try_for_each(|statement| self.execute(statement)),
            ExprKind::If(branches, otherwise) => {
                self.branch(branches, otherwise.as_deref())?.map_or(Ok(()), |block| self.eval_for_effect(block))
            }
            _ => self.eval(expr).map(Value::discard),
        }
    }

    #[inline(never)]
    fn perform(&mut self, statement: &Statement) -> Flow<()> {
        match &statement.kind {
            StatementKind::Bind(pattern, value) if self.quick_pair(pattern, value).is_some() => Ok(()),
            StatementKind::Assign(place, None, value) if self.quick_store(place, value).is_some() => Ok(()),
            StatementKind::Swap(first, second) if self.quick_swap(first, second, statement.span).is_some() => Ok(()),
            StatementKind::Bind(pattern, value) => self.eval(value).and_then(|value| Ok(self.bind(pattern, value)?)),
            StatementKind::Assign(place, operator, value) => self.assign(place, *operator, value),
            StatementKind::Swap(first, second) => self.swap(first, second, statement.span),
            StatementKind::For(pattern, collection, body) => self.for_loop(pattern, collection, body),
            StatementKind::While(condition, body, live) => self.while_loop(condition, body, *live),
            StatementKind::DoWhile(body, condition, live) => {
                if self.round(body)? {
                    self.while_loop(condition, body, *live)
                } else {
                    Ok(())
                }
            }
            StatementKind::Break => Err(Exit::Break),
            StatementKind::Continue => Err(Exit::Continue),
            StatementKind::Return(value) => {
                self.returned = value.as_ref().map_or(Ok(Value::None), |value| self.eval(value))?;
                Err(Exit::Return)
            }
            StatementKind::Assert(claim, text) => self.assert(claim, text.as_ref()),
            StatementKind::Require(condition) => self.test(condition)?.then_some(()).ok_or(Exit::Illegal),
            StatementKind::Again => {
                self.deeds.again = true;
                Ok(())
            }
            StatementKind::Gain(points) => {
                let points = self.eval(points)?.as_int().and_then(fields::score)?;
                self.deeds.gain = fields::score(self.deeds.gain + points)?;
                Ok(())
            }
            StatementKind::Split(fields, parts) => self.split(fields, parts),
            StatementKind::Expr(expr) => self.eval(expr).map(drop),
        }
    }

    #[inline]
    pub(super) fn bind(&mut self, pattern: &Pattern, value: Value) -> Result<()> {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Local(slot) => std::mem::replace(&mut self.stack[self.base + slot], value).discard(),
            Pattern::Global(id) => self.world.set_global(*id, value),
            Pattern::Tuple(patterns, span) => {
                let items = access::unpack(&value, patterns.len()).at(*span)?;
                patterns.iter().zip(items).try_for_each(|(pattern, item)| self.bind(pattern, item))?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn for_loop(&mut self, pattern: &Pattern, collection: &Expr, body: &Expr) -> Flow<()> {
        let collected = self.eval(collection)?;
        self.refuse_free_order(&collected).at(collection.span)?;
        for item in collected.items().at(collection.span)? {
            self.bind(pattern, item)?;
            if !self.round(body)? {
                break;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn while_loop(&mut self, condition: &Expr, body: &Expr, live: usize) -> Flow<()> {
        let mut rounds = Rounds::default();
        loop {
            if let Some(watcher) = self.watcher.as_mut().filter(|_| rounds.count >= self.unwatched_rounds) {
                watcher.round(&mut rounds, live, condition.span, &self.stack)?;
            }
            rounds.count += 1;
            if !(self.test(condition)? && self.round(body)?) {
                return Ok(());
            }
        }
    }

    /// Says whether the loop goes on.
    #[inline]
    fn round(&mut self, body: &Expr) -> Flow<bool> {
        self.step()?;
        match self.eval_for_effect(body) {
            Ok(()) | Err(Exit::Continue) => Ok(true),
            Err(Exit::Break) => Ok(false),
            Err(exit) => Err(exit),
        }
    }

    #[inline(never)]
    fn split(&mut self, indices: &[usize], parts: &Expr) -> Flow<()> {
        let mut states = Vec::new();
        for item in self.eval(parts)?.items().at(parts.span)? {
            self.step()?;
            let values = if indices.len() == 1 { vec![item] } else { access::unpack(&item, indices.len())?.collect() };
            let mut state = self.part().state.clone();
            for (&index, value) in indices.iter().zip(values) {
                state.fields[index] = fields::stored(&self.part().variant, index, value)?;
            }
            memory::push(&mut states, state)?;
        }
        self.deeds.parts = Some(states);
        Err(Exit::Return)
    }
}
