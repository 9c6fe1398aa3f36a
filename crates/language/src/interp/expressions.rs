//! Evaluates expressions.

use hissho_base::{Locate, Result, Span, bail, memory};

use super::{Deed, Flow, Machine, players, watcher};
use crate::builtins::{self, access, operators};
use crate::check::tree::{
    Binary, Clause, Collect, Comparison, Comprehension, Expr, ExprKind, FunctionId, Item, Logic, Stop,
};
use crate::value::{Axis, Callable, Deep, Function, Part, State, Value};

impl Machine<'_> {
    #[inline]
    pub(super) fn eval(&mut self, expr: &Expr) -> Flow {
        match &expr.kind {
            ExprKind::Literal(value) => Ok(value.clone()),
            ExprKind::Local(slot) if let Value::Int(number) = self.stack[self.base + slot] => Ok(Value::Int(number)),
            ExprKind::Local(slot) => Ok(self.stack[self.base + slot].clone()),
            _ => self.eval_compound(expr).map_err(|exit| exit.at(expr.span)),
        }
    }

    /// Each arm is a call, so that a deep recursion keeps little on the stack.
    fn eval_compound(&mut self, expr: &Expr) -> Flow {
        match &expr.kind {
            ExprKind::Binary(..) | ExprKind::Index(_) if let Some(value) = self.quick_value(expr) => Ok(value),
            ExprKind::Binary(first, rest) => self.binary(first, rest),
            ExprKind::Compare(first, rest) => self.compare(first, rest).map(Value::Bool),
            ExprKind::Logic(logic, operands) => self.logic(*logic, operands),
            ExprKind::Call(call) => self.call(call, expr.span),
            ExprKind::Index(parts) => self.index(parts),
            ExprKind::If(branches, otherwise) => {
                self.branch(branches, otherwise.as_deref())?.map_or(Ok(Value::None), |block| self.eval(block))
            }
            ExprKind::Block(statements) => self.block(statements),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension),
            kind => self.eval_other(kind),
        }
    }

    #[inline(never)]
    fn eval_other(&mut self, kind: &ExprKind) -> Flow {
        Ok(match kind {
            ExprKind::Global(id) => self.global(*id)?,
            ExprKind::Parameter(index) => self.part().variant.settings.parameters[*index].clone(),
            ExprKind::Constant(index) => constant(self.part(), *index)?,
            ExprKind::Field(index) => self.field(*index)?,
            ExprKind::Turn => players(self.part().variant.game())[self.part().state.turn].into(),
            ExprKind::Previous => players(self.part().variant.game())[1 - self.part().state.turn].into(),
            ExprKind::Function(id, slots) => {
                self.closure(*id, slots.iter().map(|slot| self.stack[self.base + slot].clone()).collect())
            }
            ExprKind::Game(id) => self.start(*id)?,
            ExprKind::Fail(error) => return Err(error.clone().into()),
            ExprKind::Format(pieces) => {
                let mut pieces = self.eval_all(pieces)?;
                let mark = self.watcher.as_ref().and_then(|_| watcher::take_marks(pieces.iter_mut()));
                Value::from(builtins::join(pieces, "")?).marked(mark)
            }
            ExprKind::Tuple(items) => match &items[..] {
                [first, second] => Value::tuple([self.eval(first)?, self.eval(second)?]),
                _ => Value::tuple(self.eval_all(items)?),
            },
            ExprKind::Collection(collect, items) => self.collection(*collect, items)?,
            ExprKind::Negate(operand) => self.eval(operand).and_then(|value| Ok(self.negate(&value)?))?,
            ExprKind::Not(operand) => (!self.test(operand)?).into(),
            ExprKind::Range(ends) => match [self.eval(&ends[0])?, self.eval(&ends[1])?] {
                [first, Value::Float(f64::INFINITY)] if self.allows_open_ranges => Axis::From(first.as_big()?).into(),
                [first, last] => operators::range(&first, &last)?,
            },
            ExprKind::Slice(parts) => {
                access::slice(&self.eval(&parts[0])?, &self.eval(&parts[1])?, &self.eval(&parts[2])?)?
            }
            ExprKind::Dot(base, name) => {
                let base = self.eval(base)?;
                super::positions::member(base.bare(), name)?.marked(base.mark())
            }
            _ => unreachable!("the common kinds are evaluated before this"),
        })
    }

    fn eval_all(&mut self, exprs: &[Expr]) -> Flow<Vec<Value>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    #[inline]
    pub(super) fn test(&mut self, condition: &Expr) -> Flow<bool> {
        match &condition.kind {
            ExprKind::Literal(Value::Bool(truth)) => Ok(*truth),
            ExprKind::Compare(first, rest) if let Some(truth) = self.quick_comparison(first, rest) => Ok(truth),
            ExprKind::Compare(first, rest) => self.compare(first, rest).map_err(|exit| exit.at(condition.span)),
            _ => Ok(self.eval(condition)?.as_bool().at(condition.span)?),
        }
    }

    /// A function as a value. It copies the state too, if it reads it.
    pub fn closure(&self, id: FunctionId, captures: Vec<Value>) -> Value {
        let function = &self.program().functions[id];
        let context = self.part.as_ref().filter(|_| function.needs_game);
        let context =
            context.map(|part| part.with(if function.reads_state { part.state.clone() } else { State::default() }));
        Function { callable: Callable::Defined(id), label: function.label.clone(), captures: Deep(captures), context }
            .into()
    }

    #[inline(never)]
    fn binary(&mut self, first: &Expr, rest: &[(Binary, Expr)]) -> Flow {
        let mut left = self.eval(first)?;
        for (operator, operand) in rest {
            let right = self.eval(operand)?;
            self.operate(&mut left, *operator, &right).at(first.span.to(operand.span))?;
        }
        Ok(left)
    }

    #[inline(never)]
    fn compare(&mut self, first: &Expr, rest: &[(Comparison, Expr)]) -> Flow<bool> {
        let mut left = self.eval(first)?;
        let mut left_span = first.span;
        for (comparison, operand) in rest {
            let right = self.eval(operand)?;
            if !self.holds(&left, *comparison, &right, left_span.to(operand.span))? {
                return Ok(false);
            }
            left = right;
            left_span = operand.span;
        }
        Ok(true)
    }

    #[inline]
    pub(super) fn holds(&mut self, left: &Value, comparison: Comparison, right: &Value, span: Span) -> Result<bool> {
        let holds = self.relate(left, comparison, right)?;
        self.tell(Deed::Compared { left, comparison, right, holds }, span);
        Ok(holds)
    }

    #[inline(never)]
    fn logic(&mut self, logic: Logic, operands: &[Expr]) -> Flow {
        let decisive = logic == Logic::Or;
        for operand in operands {
            if self.test(operand)? == decisive {
                return Ok(decisive.into());
            }
        }
        Ok((!decisive).into())
    }

    #[inline(never)]
    fn index(&mut self, [base, key]: &[Expr; 2]) -> Flow {
        Ok(access::index(&self.eval(base)?, &self.eval(key)?)?)
    }

    /// The block of an `if` that is to run.
    #[inline]
    pub(super) fn branch<'e>(
        &mut self,
        branches: &'e [(Expr, Expr)],
        otherwise: Option<&'e Expr>,
    ) -> Flow<Option<&'e Expr>> {
        for (condition, then) in branches {
            if self.test(condition)? {
                return Ok(Some(then));
            }
        }
        Ok(otherwise)
    }

    fn collection(&mut self, collect: Collect, items: &[Item]) -> Flow {
        let mut values = Value::from(Vec::with_capacity(items.len()));
        // Long ranges in a set are joined to it whole.
        let mut ranges = Vec::new();
        for item in items {
            let value = self.eval(&item.value)?;
            if item.spreads && items.len() == 1 {
                return Ok(operators::collect(collect, value)?);
            } else if item.spreads && collect == Collect::Set && value.size()? > LONGEST_SPREAD {
                ranges.push(operators::collect(collect, value)?);
            } else {
                push(&mut values, value, item.spreads)?;
            }
        }
        let mut collection = operators::collect(collect, values)?;
        ranges.iter().try_for_each(|range| operators::apply(&mut collection, Binary::Or, range))?;
        Ok(collection)
    }

    #[inline(never)]
    fn comprehension(&mut self, comprehension: &Comprehension) -> Flow {
        let mut items = Vec::new();
        memory::with_ample_stack(|| self.clauses(comprehension, &comprehension.clauses, &mut items))?;
        Ok(operators::collect(comprehension.collect, items.into())?)
    }

    /// Says whether the deciding item was found.
    fn clauses(&mut self, whole: &Comprehension, clauses: &[Clause], items: &mut Vec<Value>) -> Flow<bool> {
        match clauses {
            [Clause::If(condition), rest @ ..] => Ok(self.test(condition)? && self.clauses(whole, rest, items)?),
            [Clause::For(pattern, collection), rest @ ..] => {
                let collected = self.eval(collection)?;
                self.refuse_free_order(&collected).at(collection.span)?;
                for item in collected.items().at(collection.span)? {
                    self.step()?;
                    self.bind(pattern, item)?;
                    if self.clauses(whole, rest, items)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            [] => {
                let item = self.eval(&whole.item)?;
                match whole.stop {
                    Some(Stop::At(decisive)) if item.as_bool().at(whole.item.span)? != decisive => Ok(false),
                    stop => Ok(memory::push(items, item).map(|()| stop.is_some())?),
                }
            }
        }
    }
}

const LONGEST_SPREAD: usize = 1 << 16;

fn push(list: &mut Value, value: Value, spreads: bool) -> Result<()> {
    match list {
        Value::List(list) if !spreads => memory::push(std::sync::Arc::make_mut(list).items_mut()?, value),
        _ => operators::apply(list, Binary::Add, &value),
    }
}

pub(super) fn constant(part: &Part, index: usize) -> Result<Value> {
    match part.variant.settings.constants[index].get() {
        Some(value) => Ok(value.clone()),
        None => too_early(&part.variant.game().constants[index]),
    }
}

impl Machine<'_> {
    #[inline]
    fn field(&mut self, index: usize) -> Result<Value> {
        self.part().state.fields.get(index).cloned().map_or_else(|| self.field_before_start(index), Ok)
    }

    /// The checker lets a constant ask a field only for its board, which is that of the initial value.
    #[cold]
    fn field_before_start(&mut self, index: usize) -> Result<Value> {
        let field = &self.game().fields[index];
        let name = &self.game().header.fields[index];
        if self.part().variant.settings.start.get().is_some() {
            return too_early(name);
        } else if field.reads_state {
            bail!("the board of `{name}` depends on the state, so a constant cannot ask for it";
            hint: "make the constant a function: `fn name() = ...`");
        }
        self.run(&field.initial)
    }
}

#[cold]
fn too_early(name: &str) -> Result<Value> {
    bail!("`{name}` has no value yet"; hint: "constants and fields are evaluated in the order written")
}
