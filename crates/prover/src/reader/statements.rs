//! Reads statements.

use hissho_language::check::tree::{Binary, Expr, Pattern, Statement, StatementKind};
use hissho_language::value::Value;

use super::control::Scope;
use super::{Exit, Flow, Reader, Term, UNREADABLE};
use crate::circuit::Bit;

/// Of a `while` loop whose end depends on the position.
const MOST_OPEN_ROUNDS: usize = 40;

impl Reader<'_> {
    pub(super) fn block(&mut self, statements: &[Statement]) -> Flow {
        let mut last = Value::None.into();
        for statement in statements {
            last = match &statement.kind {
                StatementKind::Expr(expr) => self.eval(expr)?,
                kind => self.perform(kind).map(|()| Value::None.into())?,
            };
        }
        Ok(last)
    }

    fn perform(&mut self, statement: &StatementKind) -> Flow<()> {
        match statement {
            StatementKind::Bind(pattern, value) => self.eval(value).and_then(|term| self.bind(pattern, term)),
            StatementKind::Assign(place, operator, value) => {
                let mut term = self.eval(value)?;
                let place = self.locate(place)?;
                if let Some(operator) = operator {
                    term = self.binary(&self.read(&place)?, *operator, &term)?;
                }
                self.write(&place, term)
            }
            StatementKind::Swap(first, second) => {
                let first = self.locate(first)?;
                let second = self.locate(second)?;
                let of_first = self.read(&first)?;
                self.write(&first, self.read(&second)?)?;
                self.write(&second, of_first)
            }
            StatementKind::For(pattern, collection, body) => self.for_loop(pattern, collection, body),
            StatementKind::While(condition, body, _) => self.while_loop(condition, body, false),
            StatementKind::DoWhile(body, condition, _) => self.while_loop(condition, body, true),
            StatementKind::Break => self.jump(Scope::Loop, Term::Unreadable),
            StatementKind::Continue => self.jump(Scope::Round, Term::Unreadable),
            StatementKind::Return(value) => {
                let term = value.as_ref().map_or(Ok(Value::None.into()), |value| self.eval(value))?;
                self.jump(Scope::Call, term)
            }
            StatementKind::Assert(expr, _) | StatementKind::Expr(expr) => self.eval(expr).map(drop),
            StatementKind::Require(condition) => self.test(condition).and_then(|holds| self.require(holds)),
            StatementKind::Again => {
                self.store.again = Bit::TRUE.into();
                Ok(())
            }
            StatementKind::Gain(points) => {
                let points = self.eval(points)?;
                self.store.gain = self.binary(&self.store.gain, Binary::Add, &points)?;
                Ok(())
            }
            StatementKind::Split(..) => Err(UNREADABLE),
        }
    }

    pub(super) fn bind(&mut self, pattern: &Pattern, term: Term) -> Flow<()> {
        match pattern {
            Pattern::Ignore => Ok(()),
            Pattern::Global(_) => Err(UNREADABLE),
            Pattern::Local(slot) => {
                self.control.declared.push(*slot);
                self.store.locals[*slot] = term;
                Ok(())
            }
            Pattern::Tuple(patterns, _) => {
                let items = self.unpack(&term, patterns.len())?;
                patterns.iter().zip(items).try_for_each(|(pattern, item)| self.bind(pattern, item))
            }
        }
    }

    pub(super) fn unpack(&self, term: &Term, length: usize) -> Flow<Vec<Term>> {
        if let Term::Cases(_) = term {
            return (1..=length as i64).map(|at| self.index(term, &Term::int(at))).collect();
        }
        let items = self.whole_items(term)?;
        if items.len() == length { Ok(items) } else { Err(Exit::Gone) }
    }

    fn round(&mut self, body: &Expr) -> Flow<()> {
        self.within(Scope::Round, |this| this.eval(body).map(|_| Term::Unreadable)).map(drop)
    }

    fn for_loop(&mut self, pattern: &Pattern, collection: &Expr, body: &Expr) -> Flow<()> {
        let collection = self.eval(collection)?;
        let items = self.items(&collection)?;
        let rounds = |this: &mut Self| {
            for (guard, item) in items {
                this.when(guard, |this| this.bind(pattern, item).and_then(|()| this.round(body)))?;
            }
            Ok(Term::Unreadable)
        };
        self.within(Scope::Loop, rounds).map(drop)
    }

    /// Unrolled, until no position can be shown to go round again.
    fn while_loop(&mut self, condition: &Expr, body: &Expr, starts_with_body: bool) -> Flow<()> {
        let rounds = |this: &mut Self| {
            if starts_with_body {
                this.round(body)?;
            }
            let at_start = this.here();
            let mut open_rounds = 0;
            while open_rounds < MOST_OPEN_ROUNDS {
                let goes_on = this.test(condition)?;
                this.when(!goes_on, |this| this.jump(Scope::Loop, Term::Unreadable))?;
                if this.here() != at_start {
                    this.circuit.example([this.here()])?.ok_or(Exit::Gone)?;
                    open_rounds += 1;
                }
                this.round(body)?;
            }
            Err(UNREADABLE)
        };
        self.within(Scope::Loop, rounds).map(drop)
    }
}
