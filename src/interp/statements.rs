//! Runs statements.

use super::{Exit, Flow, Machine, fields};
use crate::base::{Locate, Result, memory};
use crate::builtins::access;
use crate::check::tree::{Expr, Pattern, Statement, StatementKind};
use crate::value::Value;

impl Machine<'_> {
    /// Gives an expression's value, and otherwise `none`.
    #[inline]
    pub(super) fn statement(&mut self, statement: &Statement) -> Flow {
        match &statement.kind {
            StatementKind::Expr(expr) => self.eval(expr),
            kind => self.perform(kind).map(|()| Value::None).map_err(|exit| exit.at(statement.span)),
        }
    }

    #[inline(never)]
    fn perform(&mut self, kind: &StatementKind) -> Flow<()> {
        match kind {
            StatementKind::Bind(pattern, value) => self.eval(value).and_then(|value| Ok(self.bind(pattern, value)?)),
            StatementKind::Assign(place, operator, value) => self.assign(place, *operator, value),
            StatementKind::Swap(first, second) => self.swap(first, second),
            StatementKind::For(pattern, collection, body) => self.for_loop(pattern, collection, body),
            StatementKind::While(condition, body) => {
                while self.test(condition)? && self.round(body)? {}
                Ok(())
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
            Pattern::Local(slot) => self.stack[self.base + slot] = value,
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
        for item in self.eval(collection)?.items().at(collection.span)? {
            self.bind(pattern, item)?;
            if !self.round(body)? {
                break;
            }
        }
        Ok(())
    }

    /// Says whether the loop goes on.
    #[inline]
    fn round(&mut self, body: &Expr) -> Flow<bool> {
        self.step()?;
        match self.eval(body) {
            Ok(_) | Err(Exit::Continue) => Ok(true),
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
