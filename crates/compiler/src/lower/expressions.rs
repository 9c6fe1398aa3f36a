//! Lowers expressions.

use std::sync::Arc;

use hissho_base::{memory, mistake, watch};
use hissho_language::builtins::operators;
use hissho_language::check::tree::{
    self, Binary, Clause, Collect, Comparison, Comprehension, Expr, ExprKind, Item, Logic,
};
use hissho_language::check::walk::SyntaxNode;
use hissho_language::interp::{self, Machine, players};
use hissho_language::value::{Kind, Value};
use smallvec::smallvec;

use super::boards::board_only;
use super::iterate::Source;
use super::val::Val;
use super::{Flow, Lowerer, MOST_CODE, Scope, Stop};
use crate::ir::{Op, Word};
use crate::runtime::Register;
use crate::types::{MOST_BITS, Shape, Type};

/// Operations that cost less than a branch round them.
pub const CHEAP: usize = 8;

/// Whether evaluating it can change no variable.
pub fn is_inert(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Function(..) => true,
        ExprKind::Parameter(_) | ExprKind::Constant(_) | ExprKind::Field(_) | ExprKind::Turn | ExprKind::Previous => {
            true
        }
        ExprKind::Negate(operand) | ExprKind::Not(operand) => is_inert(operand),
        ExprKind::Compare(first, rest) => is_inert(first) && rest.iter().all(|(_, operand)| is_inert(operand)),
        ExprKind::Binary(first, rest) => is_inert(first) && rest.iter().all(|(_, operand)| is_inert(operand)),
        ExprKind::Index(parts) => parts.iter().all(is_inert),
        ExprKind::Tuple(items) | ExprKind::Logic(_, items) => items.iter().all(is_inert),
        ExprKind::Call(call) if call.method.is_none() && matches!(call.callee, tree::Callee::Builtin(_)) => {
            call.arguments.iter().all(|argument| is_inert(&argument.value))
        }
        _ => false,
    }
}

/// Whether it is inert and short, so that its code may well be too.
pub fn is_small(expr: &Expr) -> bool {
    const MOST_NODES: usize = 32;
    let mut nodes = 0;
    is_inert(expr)
        && !SyntaxNode::Expr(expr).any(|_| {
            nodes += 1;
            nodes > MOST_NODES
        })
}

/// A comprehension, or a built-in that takes one.
fn is_loop(kind: &ExprKind) -> bool {
    match kind {
        ExprKind::Call(call) if matches!(call.callee, tree::Callee::Builtin(_)) => {
            call.arguments.first().is_some_and(|first| matches!(first.value.kind, ExprKind::Comprehension(_)))
        }
        _ => matches!(kind, ExprKind::Comprehension(_)),
    }
}

/// Whether it is worth writing out however many copies of it there are.
fn is_small_loop(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(call) => is_small_loop(&call.arguments[0].value),
        ExprKind::Comprehension(whole) if let [Clause::For(..), rest @ ..] = &whole.clauses[..] => {
            is_small(&whole.item) && rest.iter().all(|clause| matches!(clause, Clause::If(test) if is_small(test)))
        }
        _ => false,
    }
}

impl Lowerer<'_> {
    pub fn eval(&mut self, expr: &Expr) -> Flow {
        watch::check().map_err(Stop::Refused)?;
        if self.ir.size() > MOST_CODE {
            return Err(Stop::TooLarge);
        }
        self.at(expr.span, |this| {
            memory::with_stack(|| match is_loop(&expr.kind) {
                true if let Some(result) = this.tabulate_expression(expr)? => Ok(result),
                true if is_small_loop(expr) => {
                    this.with_scope(Scope { copies: 1, ..this.scope }, |this| this.eval_kind(&expr.kind))
                }
                _ => this.eval_kind(&expr.kind),
            })
        })
    }

    fn eval_kind(&mut self, kind: &ExprKind) -> Flow {
        let settings = &self.context.variant.settings;
        match kind {
            ExprKind::Literal(value) => Ok(Val::of(value.clone())),
            ExprKind::Local(slot) => Ok(self.get(self.scope.frame + slot)),
            ExprKind::Field(index) => Ok(self.get(self.scope.state + index)),
            ExprKind::Parameter(index) if let Some(types) = self.family => Ok(self.input(types, *index)),
            ExprKind::Constant(index) if let Some(types) = self.family => {
                Ok(self.input(types, settings.parameters.len() + index))
            }
            ExprKind::Parameter(index) => Ok(Val::of(settings.parameters[*index].clone())),
            ExprKind::Constant(index) => settings.constants[*index].get().cloned().map(Val::of).ok_or(Stop::Diverged),
            ExprKind::Turn => Ok(Val::of(players(&self.game.header)[self.scope.turn])),
            ExprKind::Previous => Ok(Val::of(players(&self.game.header)[1 - self.scope.turn])),
            // A used file's constant is evaluated only when it is needed, which may be never.
            &ExprKind::Global(id) => match self.host.world().known_global(id) {
                Some(value) => Ok(Val::of(value)),
                None => self.help(&[], Arc::new(move |machine, _| machine.global(id)), Type::Boxed),
            },
            &ExprKind::Game(id) => self.apply_plainly(&[], Type::Boxed, move |machine, _| machine.start(id)),
            ExprKind::Function(id, _) if self.is_beyond_folding(*id) => {
                Err(Stop::Refused(mistake!("a family cannot share this function")))
            }
            ExprKind::Function(id, slots) => Ok(self.closure(*id, slots)),
            ExprKind::Fail(_) => Err(Stop::Diverged),
            ExprKind::Format(pieces) => self.eval_all(pieces).and_then(|pieces| self.format(&pieces)),
            ExprKind::Tuple(items) => Ok(Val::product(Shape::Tuple, self.eval_all(items)?)),
            ExprKind::Collection(collect, items) => self.collection(*collect, items),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension),
            ExprKind::Negate(operand) => self.eval(operand).and_then(|val| self.negate(&val)),
            ExprKind::Not(operand) => self.test(operand).map(|truth| Val::bool(self.ir.not(truth))),
            ExprKind::Range(ends) => self.eval_all(&ends[..]).and_then(|ends| self.range(&ends)),
            ExprKind::Binary(first, rest) => {
                let first = self.eval(first)?;
                rest.iter().try_fold(first, |left, (operator, right)| {
                    self.eval(right).and_then(|it| self.binary(&left, *operator, &it))
                })
            }
            ExprKind::Compare(first, rest) => self.comparisons(first, rest),
            ExprKind::Logic(logic, operands) => self.logic(*logic, &Vec::from_iter(operands)).map(Val::bool),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Index(parts) => {
                let container = if is_inert(&parts[1]) { self.glance(&parts[0]) } else { self.eval(&parts[0]) }?;
                self.eval(&parts[1]).and_then(|key| self.index(&container, &key))
            }
            ExprKind::Slice(parts) => {
                self.eval_all(&parts[..]).and_then(|parts| self.slice(&parts[0], &parts[1], &parts[2]))
            }
            ExprKind::Dot(base, name) => {
                let base = self.eval(base)?;
                let name = name.clone();
                self.apply_plainly(&[board_only(&base).unwrap_or(base)], Type::Boxed, move |_, it| {
                    interp::member(&it[0], &name)
                })
            }
            ExprKind::If(branches, otherwise) => self.conditional(branches, otherwise.as_deref()),
            ExprKind::Block(statements) => {
                self.scoped(|this| statements.iter().try_fold(Val::NONE, |_, it| this.statement(it)))
            }
        }
    }

    fn input(&mut self, types: &[Type], index: usize) -> Val {
        if let Type::Const(value) = &types[index] {
            return Val::of(value.clone());
        }
        let start = self.register(Register::Inputs);
        let before = types[..index].iter().map(Type::width).sum::<usize>();
        let address = self.ir.add(start, 8 * before as i64);
        self.load(address, &types[index])
    }

    pub fn is_beyond_folding(&self, id: tree::FunctionId) -> bool {
        self.family.is_some() && self.program.functions[id].needs_game
    }

    /// Evaluates for a use that keeps no pointer to a list's items, so that a variable's list stays its own.
    pub fn glance(&mut self, expr: &Expr) -> Flow {
        match expr.kind {
            ExprKind::Local(slot) => Ok(self.peek(self.scope.frame + slot)),
            ExprKind::Field(index) => Ok(self.peek(self.scope.state + index)),
            _ => self.eval(expr),
        }
    }

    fn eval_all(&mut self, exprs: &[Expr]) -> Flow<Vec<Val>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    pub fn test(&mut self, condition: &Expr) -> Flow<Word> {
        self.eval(condition).and_then(|truth| self.bool_word(&truth))
    }

    fn conditional(&mut self, branches: &[(Expr, Expr)], otherwise: Option<&Expr>) -> Flow {
        self.joined(|this, end| {
            for (condition, then) in branches {
                let holds = this.test(condition)?;
                this.when(holds, |this| this.eval(then).and_then(|val| this.jump(end, val)))?;
            }
            otherwise.map_or(Ok(Val::NONE), |block| this.eval(block))
        })
    }

    pub fn all_hold(&mut self, conditions: &[&Expr]) -> Flow<Word> {
        self.logic(Logic::And, conditions)
    }

    /// An operand that is cheap and cannot fail is evaluated with the one before it, which saves a branch.
    fn logic(&mut self, logic: Logic, operands: &[&Expr]) -> Flow<Word> {
        let decisive = logic == Logic::Or;
        let truth = self.joined(|this, end| {
            let mut so_far = Word::Const((!decisive).into());
            for operand in operands {
                let is_eager = so_far.known().is_none() && is_small(operand) && !this.scope.is_sliced;
                if is_eager && let Some(truth) = this.harmless(CHEAP, |this| this.test(operand))? {
                    so_far = this.ir.binary(if decisive { Op::Or } else { Op::And }, so_far, truth);
                    continue;
                }
                let decides = if decisive { so_far } else { this.ir.not(so_far) };
                this.when(decides, |this| this.jump(end, Val::of(decisive)))?;
                so_far = this.test(operand)?;
            }
            if this.has_arrivals(end) {
                // Constants let the jumps go straight to where the result leads.
                this.when(so_far, |this| this.jump(end, Val::of(true)))?;
                return Ok(Val::of(false));
            }
            Ok(Val::bool(so_far))
        })?;
        self.bool_word(&truth)
    }

    fn comparisons(&mut self, first: &Expr, rest: &[(Comparison, Expr)]) -> Flow {
        let mut left = self.eval(first)?;
        self.joined(|this, end| {
            for (comparison, operand) in rest {
                if let (Comparison::In | Comparison::NotIn, 1) = (comparison, rest.len())
                    && let Some(places) = this.places_among(operand, &left)?
                {
                    let is_there = this.has_any(&places);
                    return Ok(Val::bool(if *comparison == Comparison::In { is_there } else { this.ir.not(is_there) }));
                }
                let right = this.eval(operand)?;
                let holds = this.compare(&left, *comparison, &right)?;
                if rest.len() == 1 {
                    return Ok(Val::bool(holds));
                }
                this.unless(holds, |this| this.jump(end, Val::of(false)))?;
                left = right;
            }
            Ok(Val::of(true))
        })
    }

    fn range(&mut self, ends: &[Val]) -> Flow {
        let native = |this: &mut Self| {
            let first = this.int_word(&ends[0])?;
            let last = this.int_word(&ends[1])?;
            this.range_length(first, last)?;
            Ok(Some(Val { ty: Type::Range(this.ir.range(first), this.ir.range(last)), words: smallvec![first, last] }))
        };
        self.apply(ends, |_, ends| operators::range(&ends[0], &ends[1]), native, || Type::Boxed)
    }

    pub fn binary(&mut self, a: &Val, operator: Binary, b: &Val) -> Flow {
        let operation = move |machine: &mut Machine, operands: &[Value]| {
            let mut result = operands[0].clone();
            machine.operate(&mut result, operator, &operands[1]).map(|()| result)
        };
        let likely = || match operator {
            Binary::Power if a.is_int() && b.is_int() => Type::INTEGER,
            Binary::Multiply if a.is(Kind::List) => Type::list(a.ty.item(), super::lists::LENGTHS),
            _ => Type::Boxed,
        };
        self.apply(&[a.clone(), b.clone()], operation, |this| this.binary_natively(a, operator, b), likely)
    }

    fn binary_natively(&mut self, a: &Val, operator: Binary, b: &Val) -> Flow<Option<Val>> {
        let is_tuple = |val: &Val| matches!(val.ty.opened(), Type::Product(Shape::Tuple, _));
        let mut items = |val: &Val| self.open(val).map(|opened| self.parts(&opened));
        let pairs: Vec<(Val, Val)> = match operator {
            _ if a.is_int() && b.is_int() && operator != Binary::Divide => {
                let a = self.int_word(a)?;
                let b = self.int_word(b)?;
                return Ok(self.on_integers(a, operator, b)?.map(|word| self.int(word)));
            }
            _ if a.is_number() && b.is_number() => return self.on_numbers(a, operator, b),
            Binary::Add if a.is(Kind::String) && b.is(Kind::String) => return self.concatenate_text(a, b),
            Binary::Or if a.is(Kind::Set) && matches!(a.ty, Type::Pooled(_)) => return self.with_members(a, b),
            Binary::Or if b.is(Kind::Set) && matches!(b.ty, Type::Pooled(_)) => return self.with_members(b, a),
            Binary::Add if a.is(Kind::List) && matches!(a.ty, Type::Pooled(_)) => return self.with_members(a, b),
            _ if a.is(Kind::Set) && b.is(Kind::Set) => return self.on_sets(a, operator, b),
            Binary::Add if a.is(Kind::List) && b.is(Kind::List) => return self.concatenate(a, b).map(Some),
            Binary::Multiply if a.is(Kind::List) && b.is_int() => return self.repeated(a, b).map(Some),
            Binary::Add | Binary::Subtract if is_tuple(a) && is_tuple(b) => match (items(a)?, items(b)?) {
                (a, b) if a.len() == b.len() => a.into_iter().zip(b).collect(),
                _ => return Err(Stop::Diverged),
            },
            Binary::Multiply | Binary::FloorDivide
                if is_tuple(a) && matches!(b.ty, Type::Int(_) | Type::Const(Value::Int(_))) =>
            {
                items(a)?.into_iter().map(|item| (item, b.clone())).collect()
            }
            Binary::Multiply if is_tuple(b) && matches!(a.ty, Type::Int(_) | Type::Const(Value::Int(_))) => {
                items(b)?.into_iter().map(|item| (a.clone(), item)).collect()
            }
            _ => return Ok(None),
        };
        // The items of tuples do not add as positions do, so only integers are taken item by item here.
        if !pairs.iter().all(|(a, b)| a.is_int() && b.is_int()) {
            return Ok(None);
        }
        let results = pairs.iter().map(|(a, b)| self.binary(a, operator, b)).collect::<Flow<_>>()?;
        Ok(Some(Val::product(Shape::Tuple, results)))
    }

    fn negate(&mut self, val: &Val) -> Flow {
        let is_numeric = val.is_number() || super::access::is_cell(val);
        let native =
            |this: &mut Self| is_numeric.then(|| this.binary(val, Binary::Multiply, &Val::of(-1i64))).transpose();
        self.apply(std::slice::from_ref(val), |machine, it| machine.negate(&it[0]), native, || Type::Boxed)
    }

    fn collection(&mut self, collect: Collect, items: &[Item]) -> Flow {
        let mut list = Val::of(Vec::new());
        let mut plain = Vec::new();
        for item in items {
            let val = self.eval(&item.value)?;
            if item.spreads {
                list = self.binary(&list, Binary::Add, &Val::product(Shape::List, std::mem::take(&mut plain)))?;
                list = self.binary(&list, Binary::Add, &val)?;
            } else {
                plain.push(val);
            }
        }
        let plain = Val::product(Shape::List, plain);
        let list = if items.iter().any(|item| item.spreads) { self.binary(&list, Binary::Add, &plain)? } else { plain };
        self.collect(collect, list)
    }

    /// A set or a map of a list's items.
    pub fn collect(&mut self, collect: Collect, list: Val) -> Flow {
        match (collect, &list.ty) {
            (Collect::List, _) => return Ok(list),
            (Collect::Set, Type::Product(Shape::List | Shape::Tuple, _)) => {
                return Ok(Val::product(Shape::Bag, self.parts(&list)));
            }
            _ => {}
        }
        let native = |this: &mut Self| match (collect, &list.ty) {
            (Collect::Set, _) if list.ty.item().values(MOST_BITS).is_some() => {
                this.accumulate(&Source::Collection(list.clone()), Collect::Set).map(Some)
            }
            (Collect::Map, _) => this.map_of(&list),
            _ => Ok(None),
        };
        self.apply(
            std::slice::from_ref(&list),
            move |_, it| operators::collect(collect, it[0].clone()),
            native,
            || Type::Boxed,
        )
    }

    fn comprehension(&mut self, whole: &Comprehension) -> Flow {
        let source = self.begin(whole)?;
        let Some(stop) = whole.stop else {
            return if whole.collect == Collect::Map {
                self.map_comprehension(&source)
            } else {
                self.accumulate(&source, whole.collect)
            };
        };
        self.joined(|this, end| {
            this.each(&source, &mut |this, item| {
                let decides = match stop {
                    tree::Stop::At(decisive) => {
                        this.bool_word(&item).map(|truth| this.ir.equal(truth, i64::from(decisive)))?
                    }
                    tree::Stop::AtFirst => 1.into(),
                };
                this.when(decides, |this| this.jump(end, Val::product(Shape::List, vec![item])))
            })?;
            Ok(Val::of(Vec::new()))
        })
    }
}
