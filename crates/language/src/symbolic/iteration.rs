//! Goes through a collection: for any one item, as a move's argument or a quantifier does, or for all in order.

use hissho_automata::Linear;
use num_bigint::BigInt;
use num_traits::One;

use super::collections::long_range;
use super::evaluator::Evaluator;
use super::opaque::is_long;
use super::values::{Flow, Range, Stop, Symbolic};
use crate::check::Builtin;
use crate::check::tree::{self, Call, Callee, Clause, Collect, Comprehension, Expr, ExprKind, StatementKind};
use crate::check::walk::SyntaxNode;
use crate::value::{Kind, Value};

fn negative_literal(expr: &Expr) -> Option<BigInt> {
    let number = match &expr.kind {
        ExprKind::Literal(value) => value.to_int()?,
        ExprKind::Negate(operand) if let ExprKind::Literal(value) = &operand.kind => value.to_int()?.checked_neg()?,
        _ => return None,
    };
    (number < 0).then(|| number.into())
}

impl Evaluator<'_> {
    /// Any one item, on a path for each or as a new unknown.
    pub fn any_item(&mut self, collection: &Expr) -> Flow {
        if let ExprKind::Comprehension(whole) = &collection.kind
            && whole.stop.is_none()
            && self.only_computes(whole)
            && whole.collect != Collect::Map
        {
            return self.any_made_by(whole);
        }
        if let ExprKind::Call(call) = &collection.kind
            && let Some(item) = self.any_backward(call)?
        {
            return Ok(item);
        }
        let item = match self.eval(collection)? {
            Symbolic::Range(range) => self.path.item_of(&range).map(Symbolic::from),
            Symbolic::Known(value) if let Some(range) = long_range(&value) => {
                self.path.item_of(&range).map(Symbolic::from)
            }
            other if self.opaques.is_some() && is_long(&other) => self.any_of_many(&other),
            other => self.items(&other).and_then(|mut items| Ok(items.swap_remove(self.path.choose(items.len())?))),
        };
        item.map_err(|stop| stop.at(collection))
    }

    /// Of a range that runs downward. Its order makes no difference here.
    fn any_backward(&mut self, call: &Call) -> Flow<Option<Symbolic>> {
        if call.method.is_some() || call.arguments.iter().any(|argument| argument.name.is_some()) {
            return Ok(None);
        }
        match (&call.callee, &call.arguments[..]) {
            (Callee::Builtin(Builtin::Reverse), [only]) if matches!(only.value.kind, ExprKind::Range(_)) => {
                self.any_item(&only.value).map(Some)
            }
            (Callee::Builtin(Builtin::Range), [first, last, step])
                if let Some(step) = negative_literal(&step.value) =>
            {
                let first = self.eval(&first.value).and_then(|it| self.integer(&it))?;
                let last = self.eval(&last.value).and_then(|it| self.integer(&it))?;
                let mirrored = Range { kind: Kind::List, first: -first, last: -last, step: -step };
                self.path.item_of(&mirrored).map(|item| Some((-item).into()))
            }
            _ => Ok(None),
        }
    }

    /// By an index that stays unknown.
    fn any_of_many(&mut self, collection: &Symbolic) -> Flow {
        let items = self.known(collection)?.to_vec()?;
        let [first, last] = [1, items.len()].map(Linear::number);
        let index = self.path.item_of(&Range { kind: Kind::List, first, last, step: BigInt::one() })?;
        self.index(&Symbolic::Known(items.into()), &index.into())
    }

    /// Whether no item changes what a later one sees, so that they can be made in any order.
    fn only_computes(&self, whole: &Comprehension) -> bool {
        let functions = &self.host.world().program.functions;
        let may_act = |node| match node {
            SyntaxNode::Statement(it) => !matches!(it.kind, StatementKind::Expr(_)),
            SyntaxNode::Expr(Expr { kind: ExprKind::Call(call), .. }) => match call.callee {
                _ if call.method.is_some() => true,
                Callee::Function(id) => functions[id].acts || functions[id].signature.has_inout(),
                Callee::Value(_) => true,
                Callee::Builtin(_) | Callee::Game(_) => false,
            },
            SyntaxNode::Expr(_) => false,
        };
        let clauses = whole.clauses.iter().map(|(Clause::For(_, it) | Clause::If(it))| it);
        !whole.may_act || !clauses.chain([&whole.item]).any(|expr| SyntaxNode::Expr(expr).any(may_act))
    }

    fn any_made_by(&mut self, whole: &Comprehension) -> Flow {
        for clause in &whole.clauses {
            match clause {
                Clause::If(condition) => self.test(condition)?.then_some(()).ok_or(Stop::Illegal)?,
                Clause::For(pattern, collection) => self.any_item(collection).and_then(|it| self.bind(pattern, it))?,
            }
        }
        self.eval(&whole.item)
    }

    pub fn comprehension(&mut self, whole: &Comprehension) -> Flow {
        if let Some(tree::Stop::At(decisive)) = whole.stop
            && self.only_computes(whole)
        {
            let runs = self.runs(|this| this.any_made_by(whole).and_then(|item| this.truth(&item)))?;
            let faults: Vec<_> = runs.iter().filter(|run| run.result.is_err()).collect();
            // A fault beyond the item that decides is none, which only taking them in order shows.
            if !self.path.takes_any(faults)? {
                let deciding: Vec<_> = runs.iter().filter(|run| run.result == Ok(decisive)).collect();
                return Ok(Symbolic::Known(Value::list(self.path.takes_any(deciding)?.then_some(decisive))));
            }
        }
        let mut items = Vec::new();
        self.clauses(whole, &whole.clauses, &mut items)?;
        self.collected(whole.collect, items)
    }

    /// Says whether the deciding item was found.
    fn clauses(&mut self, whole: &Comprehension, clauses: &[Clause], items: &mut Vec<Symbolic>) -> Flow<bool> {
        match clauses {
            [Clause::If(condition), rest @ ..] => Ok(self.test(condition)? && self.clauses(whole, rest, items)?),
            [Clause::For(pattern, collection), rest @ ..] => {
                let collection = self.eval(collection)?;
                for item in self.items(&collection)? {
                    self.bind(pattern, item)?;
                    if self.clauses(whole, rest, items)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            [] => {
                let item = self.eval(&whole.item)?;
                if let Some(tree::Stop::At(decisive)) = whole.stop
                    && self.truth(&item)? != decisive
                {
                    return Ok(false);
                }
                items.push(item);
                Ok(whole.stop.is_some())
            }
        }
    }
}
