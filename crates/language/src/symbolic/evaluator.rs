//! Runs the rules on forms. It knows the usual ways to write a heap game, and gives up on all else.

use hissho_base::{memory, watch};

use super::forms::{Flow, Form, Linear, Stop};
use crate::builtins::{access, operators};
use crate::check::Builtin;
use crate::check::tree::{
    Binary, Call, Callee, Clause, Collect, Comparison, Comprehension, Expr, ExprKind, FunctionId, Logic, Move, Pattern,
    Statement, StatementKind,
};
use crate::interp::{Host, Machine};
use crate::value::{Callable, Kind, Part, Value};

const DEEPEST_CALLS: usize = 32;

pub struct Evaluator<'a> {
    host: &'a dyn Host,
    part: &'a Part,
    /// The index of the heap. No other field may change.
    field: usize,
    heap: Linear,
    /// The value for an argument that ranges over the heap, until one takes it.
    wide: Option<Linear>,
    margin: i64,
    pub steps: u64,
    frame: Vec<Form>,
    calls: usize,
    pieces: Option<Vec<Linear>>,
}

const NONE: Form = Form::Known(Value::None);

fn all_known(forms: &[Form]) -> Option<Vec<Value>> {
    forms.iter().map(Form::known).collect()
}

impl<'a> Evaluator<'a> {
    pub fn new(
        host: &'a dyn Host,
        part: &'a Part,
        field: usize,
        heap: Linear,
        wide: Option<Linear>,
        margin: i64,
        steps: u64,
    ) -> Self {
        Evaluator { host, part, field, heap, wide, margin, steps, frame: Vec::new(), calls: 0, pieces: None }
    }

    /// It has no fields, so whatever reads the state fails in it.
    fn machine(&self) -> Machine<'a> {
        let mut part = self.part.clone();
        part.state.fields.clear();
        Machine::at(self.host, part).with_steps(self.steps)
    }

    /// Each as the heaps that it leaves.
    pub fn options(&mut self) -> Flow<Vec<Vec<Linear>>> {
        let game = self.host.world().game(&self.part.variant);
        let mut options = Vec::new();
        for terminal in &game.terminals {
            self.frame = vec![NONE; terminal.condition.slots];
            if self.test(&terminal.condition.body)? {
                return Err(Stop::Unsupported);
            }
        }
        for rule in &game.moves {
            self.frame = vec![NONE; rule.slots];
            self.list(rule, &rule.arguments, &mut options)?;
        }
        Ok(options)
    }

    fn list(&mut self, rule: &Move, arguments: &[(Pattern, Expr)], options: &mut Vec<Vec<Linear>>) -> Flow<()> {
        let Some(((pattern, collection), rest)) = arguments.split_first() else { return self.try_move(rule, options) };
        let collection = self.eval(collection)?;
        let wide = self.wide;
        let items = match (collection.items(self.margin), &collection) {
            (Err(Stop::Unsupported), &Form::Range(first, last)) => self.take_wide(first, last)?,
            (items, _) => items?,
        };
        for item in items {
            self.bind(pattern, item)?;
            self.list(rule, rest, options)?;
        }
        self.wide = wide;
        Ok(())
    }

    /// The cases cover the heap and a margin on either side, so the range must lie within that.
    fn take_wide(&mut self, first: Linear, last: Linear) -> Flow<Vec<Form>> {
        let wide = Form::from(self.wide.take().ok_or(Stop::Unsupported)?);
        for excess in [Linear::new(0, 0, 0).minus(first)?, last.minus(self.heap)?] {
            match excess.constant() {
                Some(excess) if excess > self.margin => return Err(Stop::Margin(excess)),
                None if excess.sign(self.margin)?.is_gt() => return Err(Stop::Unsupported),
                _ => {}
            }
        }
        let is_within =
            wide.order(&first.into(), self.margin)?.is_ge() && wide.order(&last.into(), self.margin)?.is_le();
        Ok(is_within.then_some(wide).into_iter().collect())
    }

    fn try_move(&mut self, rule: &Move, options: &mut Vec<Vec<Linear>>) -> Flow<()> {
        if !rule.condition.as_ref().map_or(Ok(true), |condition| self.test(condition))? {
            return Ok(());
        }
        let before = self.heap;
        let ran = self.eval(&rule.body);
        let heaps = self.pieces.take().unwrap_or(vec![self.heap]);
        self.heap = before;
        match ran {
            Ok(_) | Err(Stop::Return(_)) => options.push(heaps),
            Err(Stop::Illegal) => {}
            Err(stop) => return Err(stop),
        }
        Ok(())
    }

    fn bind(&mut self, pattern: &Pattern, form: Form) -> Flow<()> {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Local(slot) => self.frame[*slot] = form,
            Pattern::Tuple(patterns, _) if form.items(self.margin)?.len() == patterns.len() => {
                patterns
                    .iter()
                    .zip(form.items(self.margin)?)
                    .try_for_each(|(pattern, item)| self.bind(pattern, item))?;
            }
            _ => return Err(Stop::Unsupported),
        }
        Ok(())
    }

    fn test(&mut self, condition: &Expr) -> Flow<bool> {
        Ok(self.eval(condition)?.known().ok_or(Stop::Unsupported)?.as_bool()?)
    }

    fn eval(&mut self, expr: &Expr) -> Flow {
        self.steps = self.steps.checked_sub(1).ok_or(Stop::Unsupported)?;
        watch::check()?;
        memory::with_stack(|| self.eval_kind(expr))
    }

    fn eval_kind(&mut self, expr: &Expr) -> Flow {
        use ExprKind as E;
        Ok(match &expr.kind {
            E::Local(slot) => self.frame[*slot].clone(),
            E::Field(index) if *index == self.field => self.heap.into(),
            E::Field(index) => Form::Known(self.part.state.fields[*index].clone()),
            E::Literal(_) | E::Global(_) | E::Parameter(_) | E::Constant(_) | E::Turn | E::Previous => {
                Form::Known(self.machine().evaluate(expr)?)
            }
            E::Tuple(items) => {
                let items = items.iter().map(|item| self.eval(item)).collect::<Flow<Vec<_>>>()?;
                all_known(&items).map_or(Form::Items(items), |values| Form::Known(Value::tuple(values)))
            }
            E::Collection(collect, written) => {
                let mut items = Vec::new();
                for item in written {
                    let form = self.eval(&item.value)?;
                    items.extend(if item.spreads { form.items(self.margin)? } else { vec![form] });
                }
                collected(*collect, items)?
            }
            E::Comprehension(whole) if whole.stop.is_none() || !whole.may_act => {
                let mut items = Vec::new();
                self.comprehend(whole, &whole.clauses, &mut items)?;
                collected(whole.collect, items)?
            }
            E::Negate(operand) => Form::Known(0i64.into()).binary(Binary::Subtract, &self.eval(operand)?)?,
            E::Not(operand) => Form::Known((!self.test(operand)?).into()),
            E::Range(ends) => match (self.eval(&ends[0])?, self.eval(&ends[1])?) {
                (Form::Known(first), Form::Known(last)) => Form::Known(operators::range(&first, &last)?),
                (first, last) => Form::Range(first.linear()?, last.linear()?),
            },
            E::Binary(first, rest) => {
                let first = self.eval(first)?;
                rest.iter().try_fold(first, |left, (operator, right)| {
                    self.eval(right).and_then(|right| self.binary(&left, *operator, &right))
                })?
            }
            E::Compare(first, rest) => {
                let mut left = self.eval(first)?;
                for (comparison, right) in rest {
                    let right = self.eval(right)?;
                    if !left.compare(*comparison, &right, self.margin)? {
                        return Ok(Form::Known(false.into()));
                    }
                    left = right;
                }
                Form::Known(true.into())
            }
            E::Logic(logic, operands) => {
                let decisive = matches!(logic, Logic::Or);
                for operand in operands {
                    if self.test(operand)? == decisive {
                        return Ok(Form::Known(decisive.into()));
                    }
                }
                Form::Known((!decisive).into())
            }
            E::Index(parts) => match (self.eval(&parts[0])?, self.eval(&parts[1])?) {
                (Form::Known(base), Form::Known(key)) => Form::Known(access::index(&base, &key)?),
                (Form::Items(items), Form::Known(key)) => {
                    items[access::offset(&key, items.len())?.ok_or(Stop::Unsupported)?].clone()
                }
                _ => return Err(Stop::Unsupported),
            },
            E::If(branches, otherwise) => {
                for (condition, block) in branches {
                    if self.test(condition)? {
                        return self.eval(block);
                    }
                }
                otherwise.as_ref().map_or(Ok(NONE), |block| self.eval(block))?
            }
            E::Block(statements) => statements.iter().try_fold(NONE, |_, statement| self.statement(statement))?,
            E::Call(call) => self.call(call)?,
            _ => return Err(Stop::Unsupported),
        })
    }

    fn binary(&self, left: &Form, operator: Binary, right: &Form) -> Flow {
        match (operator, left, right) {
            (Binary::And, set @ Form::Known(Value::Set(_)), range @ Form::Range(..))
            | (Binary::And, range @ Form::Range(..), set @ Form::Known(Value::Set(_))) => {
                let is_within = |item: Form| {
                    item.compare(Comparison::In, range, self.margin).map(|is| is.then_some(item)).transpose()
                };
                collected(Collect::Set, set.items(self.margin)?.into_iter().filter_map(is_within).collect::<Flow<_>>()?)
            }
            _ => left.binary(operator, right),
        }
    }

    fn comprehend(&mut self, whole: &Comprehension, clauses: &[Clause], items: &mut Vec<Form>) -> Flow<()> {
        match clauses.split_first() {
            None => items.push(self.eval(&whole.item)?),
            Some((Clause::If(condition), rest)) if self.test(condition)? => self.comprehend(whole, rest, items)?,
            Some((Clause::If(_), _)) => {}
            Some((Clause::For(pattern, collection), rest)) => {
                for item in self.eval(collection)?.items(self.margin)? {
                    self.bind(pattern, item)?;
                    self.comprehend(whole, rest, items)?;
                }
            }
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Flow {
        match &statement.kind {
            StatementKind::Expr(expr) => return self.eval(expr),
            StatementKind::Bind(pattern, value) => self.eval(value).and_then(|form| self.bind(pattern, form))?,
            StatementKind::Assign(place, operator, value) => {
                let value = self.eval(value)?;
                let value =
                    operator.map_or(Ok(value.clone()), |operator| self.eval(place)?.binary(operator, &value))?;
                match place.kind {
                    ExprKind::Local(slot) => self.frame[slot] = value,
                    ExprKind::Field(index) if index == self.field => self.heap = value.linear()?,
                    _ => return Err(Stop::Unsupported),
                }
            }
            StatementKind::Require(condition) if self.test(condition)? => {}
            StatementKind::Require(_) => return Err(Stop::Illegal),
            StatementKind::Return(value) => {
                return Err(Stop::Return(value.as_ref().map_or(Ok(NONE), |it| self.eval(it))?));
            }
            StatementKind::Split(fields, pieces) if fields[..] == [self.field] => {
                self.pieces =
                    Some(self.eval(pieces)?.items(self.margin)?.iter().map(Form::linear).collect::<Flow<_>>()?);
                return Err(Stop::Return(NONE));
            }
            _ => return Err(Stop::Unsupported),
        }
        Ok(NONE)
    }

    fn call(&mut self, call: &Call) -> Flow {
        let callee = if let Callee::Value(callee) = &call.callee { self.eval(callee)?.known() } else { None };
        let arguments = call.arguments.iter().map(|argument| self.eval(&argument.value)).collect::<Flow<Vec<_>>>()?;
        let is_position = |form: &Form| form.known().is_some_and(|value| value.kind() == Kind::Position);
        if call.arguments.iter().any(|argument| argument.name.is_some()) || arguments.iter().any(is_position) {
            return Err(Stop::Unsupported);
        }
        match (&call.callee, callee) {
            (Callee::Builtin(builtin), _) => self.builtin(*builtin, arguments),
            (Callee::Function(id), _) => self.inline(*id, &[], arguments),
            (_, Some(Value::Function(function)))
                if let (Callable::Defined(id), None) = (function.callable, &function.context) =>
            {
                self.inline(id, &function.captures, arguments)
            }
            _ => Err(Stop::Unsupported),
        }
    }

    fn inline(&mut self, id: FunctionId, captures: &[Value], mut frame: Vec<Form>) -> Flow {
        let function = &self.host.world().program.functions[id];
        if frame.len() != function.defaults.len() || function.signature.has_inout() || self.calls == DEEPEST_CALLS {
            return Err(Stop::Unsupported);
        }
        frame.resize(function.code.slots, NONE);
        function.captures.iter().zip(captures).for_each(|(&slot, value)| frame[slot] = Form::Known(value.clone()));
        let outer = std::mem::replace(&mut self.frame, frame);
        self.calls += 1;
        let result = self.eval(&function.code.body);
        self.frame = outer;
        self.calls -= 1;
        if let Err(Stop::Return(value)) = result { Ok(value) } else { result }
    }

    fn builtin(&mut self, builtin: Builtin, arguments: Vec<Form>) -> Flow {
        if let Some(values) = all_known(&arguments) {
            let bound = builtin.signature().bind(values.into_iter().map(|value| (None, value)))?;
            return Ok(Form::Known(self.machine().builtin(builtin, bound)?));
        }
        let margin = self.margin;
        let extreme = |items: Vec<Form>, is_least: bool| {
            let first = items.first().cloned().ok_or(Stop::Unsupported)?;
            items.into_iter().try_fold(first, |best, item| {
                Ok(if item.order(&best, margin)?.is_lt() == is_least { item } else { best })
            })
        };
        match (builtin, &arguments[..]) {
            (Builtin::Min | Builtin::Max, [items]) => extreme(items.items(margin)?, builtin == Builtin::Min),
            (Builtin::Min | Builtin::Max, _) => extreme(arguments, builtin == Builtin::Min),
            (Builtin::Abs, [x]) => {
                extreme(vec![x.clone(), Form::Known(0i64.into()).binary(Binary::Subtract, x)?], false)
            }
            (Builtin::Set | Builtin::List, [range @ Form::Range(..)]) => Ok(range.clone()),
            (Builtin::Len, [items]) => Ok(Form::Known(items.items(margin)?.len().into())),
            _ => Err(Stop::Unsupported),
        }
    }
}

fn collected(collect: Collect, items: Vec<Form>) -> Flow {
    match (all_known(&items), collect) {
        (Some(values), _) => Ok(Form::Known(operators::collect(collect, values.into())?)),
        (None, Collect::List) => Ok(Form::Items(items)),
        _ => Err(Stop::Unsupported),
    }
}
