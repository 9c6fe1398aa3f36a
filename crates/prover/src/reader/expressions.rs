//! Reads expressions.

use std::collections::BTreeMap;
use std::rc::Rc;

use hissho_base::memory::with_stack;
use hissho_language::builtins::operators;
use hissho_language::check::tree::{
    Callee, Clause, Collect, Comparison, Comprehension, Expr, ExprKind, Logic, StatementKind,
};
use hissho_language::check::walk::SyntaxNode;
use hissho_language::value::Value;

use super::cases::MOST_ITEMS;
use super::{Exit, Flow, Reader, SetKind, Term, UNREADABLE};
use crate::circuit::Bit;

impl Reader<'_> {
    pub(super) fn eval(&mut self, expr: &Expr) -> Flow {
        self.circuit.budget.spend(2)?;
        with_stack(|| self.eval_kind(expr))
    }

    fn eval_kind(&mut self, expr: &Expr) -> Flow {
        match &expr.kind {
            ExprKind::Literal(value) => Ok(value.clone().into()),
            ExprKind::Local(slot) => Ok(self.store.locals[*slot].clone()),
            ExprKind::Field(index) => Ok(self.store.fields[*index].clone()),
            ExprKind::Global(_)
            | ExprKind::Parameter(_)
            | ExprKind::Constant(_)
            | ExprKind::Turn
            | ExprKind::Previous => self.interpreted(|machine| machine.evaluate(expr)).map(Term::Known),
            ExprKind::Fail(_) => Err(Exit::Gone),
            ExprKind::Function(..) | ExprKind::Game(_) | ExprKind::Format(_) | ExprKind::Dot(..) => Err(UNREADABLE),
            ExprKind::Tuple(items) => Ok(Term::tuple(items.iter().map(|item| self.eval(item)).collect::<Flow<_>>()?)),
            ExprKind::Collection(collect, items) => {
                let mut all = Vec::new();
                for item in items {
                    let term = self.eval(&item.value)?;
                    all.extend(if item.spreads { self.items(&term)? } else { vec![(Bit::TRUE, term)] });
                }
                self.collect(*collect, all)
            }
            ExprKind::Comprehension(whole) => self.comprehension(expr, whole),
            ExprKind::Negate(operand) => self.eval(operand).and_then(|term| self.negate(term)),
            ExprKind::Not(operand) => Ok((!self.test(operand)?).into()),
            ExprKind::Range(ends) => self.eval_each(ends).and_then(|ends| self.range(ends)),
            ExprKind::Binary(first, rest) => rest.iter().try_fold(self.eval(first)?, |left, (operator, operand)| {
                let right = self.eval(operand)?;
                self.binary(&left, *operator, &right)
            }),
            ExprKind::Compare(first, rest) => self.eval(first).and_then(|left| self.chain(&left, rest)),
            ExprKind::Logic(logic, operands) => self.logic(*logic, operands),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Index(parts) => self.eval_each(parts).and_then(|[container, key]| self.index(&container, &key)),
            ExprKind::Slice(parts) => self.eval_each(parts).and_then(|parts| self.slice(parts)),
            ExprKind::If(branches, otherwise) => self.conditional(branches, otherwise.as_deref()),
            ExprKind::Block(statements) => self.block(statements),
        }
    }

    fn eval_each<const N: usize>(&mut self, exprs: &[Expr; N]) -> Flow<[Term; N]> {
        let mut terms = [const { Term::Unreadable }; N];
        for (term, expr) in terms.iter_mut().zip(exprs) {
            *term = self.eval(expr)?;
        }
        Ok(terms)
    }

    pub(super) fn test(&mut self, condition: &Expr) -> Flow<Bit> {
        self.eval(condition).and_then(|term| self.truth(&term))
    }

    fn conditional(&mut self, branches: &[(Expr, Expr)], otherwise: Option<&Expr>) -> Flow {
        let Some(((condition, then), rest)) = branches.split_first() else {
            return otherwise.map_or(Ok(Value::None.into()), |expr| self.eval(expr));
        };
        let holds = self.test(condition)?;
        self.branch(holds, |this| this.eval(then), |this| with_stack(|| this.conditional(rest, otherwise)))
    }

    fn logic(&mut self, logic: Logic, operands: &[Expr]) -> Flow {
        let decisive = logic == Logic::Or;
        let Some((first, rest)) = operands.split_first() else { return Ok(Bit::from(!decisive).into()) };
        let decides = self.test(first)?.negated_if(!decisive);
        self.branch(decides, |_| Ok(Bit::from(decisive).into()), |this| with_stack(|| this.logic(logic, rest)))
    }

    fn chain(&mut self, left: &Term, rest: &[(Comparison, Expr)]) -> Flow {
        let Some(((comparison, operand), rest)) = rest.split_first() else { return Ok(Bit::TRUE.into()) };
        let right = self.eval(operand)?;
        let holds = self.compare(left, *comparison, &right)?;
        if rest.is_empty() {
            return Ok(holds.into());
        }
        self.branch(holds, |this| with_stack(|| this.chain(&right, rest)), |_| Ok(Bit::FALSE.into()))
    }

    fn range(&self, ends: [Term; 2]) -> Flow {
        if ends.iter().all(|end| end.known().is_some()) || !ends.iter().all(Term::is_int) {
            return self.lift(&ends, |_, ends| operators::range(&ends[0], &ends[1]));
        }
        let first = self.sum(&ends[0])?;
        let last = self.sum(&ends[1])?;
        let (least, _) = first.bounds().ok_or(UNREADABLE)?;
        let (_, most) = last.bounds().filter(|bounds| bounds.1 - least < MOST_ITEMS as i64).ok_or(UNREADABLE)?;
        let item = |number| {
            self.circuit.budget.check()?;
            let is_within =
                self.circuit.and(self.circuit.at_most(&first, number), self.circuit.at_least(&last, number));
            Ok((is_within, Term::int(number)))
        };
        Ok(Term::list((least..=most).map(item).collect::<Flow<Vec<_>>>()?))
    }

    /// It has all items, also those after one that decides an `any`, an `all` or a `first`.
    fn comprehension(&mut self, expr: &Expr, whole: &Comprehension) -> Flow {
        let mut items = Vec::new();
        if whole.stop.is_some() && self.has_effects(expr) {
            return Err(UNREADABLE);
        }
        match self.clauses(whole, &whole.clauses, Bit::TRUE, &mut items) {
            // An earlier item may have decided.
            Err(Exit::Gone) if whole.stop.is_some() => {}
            listed => listed?,
        }
        self.collect(whole.collect, items)
    }

    fn has_effects(&self, expr: &Expr) -> bool {
        SyntaxNode::Expr(expr).any(|node| match node {
            SyntaxNode::Statement(statement) => {
                !matches!(statement.kind, StatementKind::Bind(..) | StatementKind::Expr(_))
            }
            SyntaxNode::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
                let Callee::Function(id) = call.callee else { return false };
                let function = &self.host.world().program.functions[id];
                function.acts || function.signature.has_inout()
            }
            _ => false,
        })
    }

    fn clauses(
        &mut self,
        whole: &Comprehension,
        rest: &[Clause],
        guard: Bit,
        items: &mut Vec<(Bit, Term)>,
    ) -> Flow<()> {
        let circuit = self.circuit;
        match rest {
            [] => items.push((guard, self.eval(&whole.item)?)),
            [Clause::If(condition), rest @ ..] => {
                let holds = self.test(condition)?;
                self.when(holds, |this| this.clauses(whole, rest, circuit.and(guard, holds), items))?;
            }
            [Clause::For(pattern, collection), rest @ ..] => {
                let collection = self.eval(collection)?;
                for (is_item, item) in self.items(&collection)? {
                    self.when(is_item, |this| {
                        this.bind(pattern, item)?;
                        this.clauses(whole, rest, circuit.and(guard, is_item), items)
                    })?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn collect(&self, collect: Collect, items: Vec<(Bit, Term)>) -> Flow {
        let list = Term::list(items);
        let Term::List(items) = &list else {
            return self.lift(&[list], |_, values| operators::collect(collect, values[0].clone()));
        };
        match collect {
            Collect::List => Ok(list),
            Collect::Set => {
                let mut members = Vec::new();
                for (guard, item) in items.iter() {
                    members.extend(self.cases(item)?.into_iter().map(|it| (self.circuit.and(*guard, it.0), it.1)));
                }
                Ok(Term::set(SetKind::Plain, self.union_of(members)?))
            }
            Collect::Map => {
                let mut map = BTreeMap::new();
                for pair in self.whole_items(&list)? {
                    let key = self.index(&pair, &Term::int(1))?;
                    map.insert(key.known().ok_or(UNREADABLE)?.clone(), self.index(&pair, &Term::int(2))?);
                }
                Ok(Term::Map(Rc::new(map)))
            }
        }
    }
}
