//! Goes through a collection, or through a comprehension without building its list.

use hissho_language::check::Builtin;
use hissho_language::check::tree::{Callee, Clause, Collect, Comprehension, Expr, ExprKind};
use hissho_language::value::{Kind, Value};
use smallvec::smallvec;

use super::val::{Val, Words};
use super::{Flow, Lowerer, Scope};
use crate::ir::{Interval, Word};
use crate::types::{Domain, MOST_ITEMS, Shape, Type};

/// A constant collection of at most so many items becomes a table.
const MOST_LISTED: usize = 1 << 16;

pub enum Source<'e> {
    Collection(Val),
    Enumerated(Val),
    Comprehension(&'e Comprehension),
}

pub type Body<'b, 'a> = &'b mut dyn FnMut(&mut Lowerer<'a>, Val) -> Flow<()>;
/// Also takes the item's index, from 0.
pub type IndexedBody<'b, 'a> = &'b mut dyn FnMut(&mut Lowerer<'a>, Val, Word) -> Flow<()>;

/// The list comprehension that `expr` is, if it is one.
pub fn list_comprehension(expr: &Expr) -> Option<&Comprehension> {
    match &expr.kind {
        ExprKind::Comprehension(comprehension) if comprehension.collect == Collect::List => Some(comprehension),
        _ => None,
    }
}

impl<'a> Lowerer<'a> {
    /// Evaluates what a `for` goes over. A comprehension is built, since the loop may change what it reads.
    pub fn source(&mut self, expr: &Expr) -> Flow<Source<'static>> {
        match &expr.kind {
            ExprKind::Call(call)
                if matches!(call.callee, Callee::Builtin(Builtin::Enumerate)) && call.method.is_none() =>
            {
                self.eval(&call.arguments[0].value).map(Source::Enumerated)
            }
            _ => self.eval(expr).map(Source::Collection),
        }
    }

    pub fn each(&mut self, source: &Source, body: Body<'_, 'a>) -> Flow<()> {
        match source {
            Source::Collection(collection) => self.each_indexed(collection, &mut |this, item, _| body(this, item)),
            Source::Enumerated(collection) => self.each_indexed(collection, &mut |this, item, index| {
                let number = this.ir.add(index, 1);
                body(this, Val::product(Shape::Tuple, vec![this.int(number), item]))
            }),
            Source::Comprehension(whole) => {
                self.clauses(&whole.clauses, &mut |this| this.eval(&whole.item).and_then(|it| body(this, it)))
            }
        }
    }

    fn clauses(&mut self, clauses: &[Clause], innermost: &mut dyn FnMut(&mut Self) -> Flow<()>) -> Flow<()> {
        match clauses {
            [] => innermost(self),
            [Clause::If(condition), rest @ ..] => {
                let holds = self.test(condition)?;
                self.only_if(holds, |this| this.clauses(rest, innermost))
            }
            [Clause::For(pattern, collection), rest @ ..] => {
                let source = self.source(collection)?;
                self.each(&source, &mut |this, item| {
                    this.bind(pattern, item).and_then(|()| this.clauses(rest, innermost))
                })
            }
        }
    }

    /// The items, if their number is known and at most `most`.
    pub fn known_items(&mut self, collection: &Val, most: usize) -> Option<Vec<Val>> {
        match &collection.ty {
            Type::Const(value) if value.to_size()? <= most => Some(value.items().ok()?.map(Val::of).collect()),
            Type::Product(Shape::Tuple | Shape::List, items) if items.len() <= most => Some(self.parts(collection)),
            Type::Product(Shape::Bag, items) if items.len() == 1 => Some(self.parts(collection)),
            Type::Product(Shape::Map(keys), _) if keys.len() <= most => Some(keys.iter().map(Val::of).collect()),
            Type::List(_) => {
                let length = collection.words[1].known().filter(|&length| length as usize <= most)?;
                Some((0..length).map(|index| self.list_item(collection, index.into())).collect())
            }
            _ => None,
        }
    }

    pub fn each_indexed(&mut self, collection: &Val, body: IndexedBody<'_, 'a>) -> Flow<()> {
        let most = (self.most_copies / self.scope.copies).clamp(1, MOST_ITEMS);
        let is_tuple = matches!(collection.ty, Type::Product(Shape::Tuple, _));
        if let Some(items) = self.known_items(collection, if is_tuple { usize::MAX } else { most }) {
            let scope = Scope { copies: self.scope.copies * items.len().max(1), ..self.scope };
            return self.with_scope(scope, |this| {
                items
                    .into_iter()
                    .zip(0i64..)
                    .try_for_each(|(item, index)| this.scoped(|this| body(this, item, index.into())))
            });
        }
        match (&collection.ty, collection.ty.opened()) {
            (Type::Product(Shape::Map(keys), _), _) => self.each_of(keys, body),
            (Type::Const(Value::Cells(_)), Type::Cells { .. }) | (Type::Const(Value::List(_)), Type::Range(..)) => {
                let opened = self.open(collection)?;
                self.each_indexed(&opened, body)
            }
            (Type::Const(value), _) if value.to_size().is_some_and(|size| size <= MOST_LISTED) => {
                self.each_of(&Domain::listed(value.items().into_iter().flatten().collect()), body)
            }
            (Type::Choice(_) | Type::Optional(_), opened) if opened != collection.ty => {
                let opened = self.open(collection)?;
                self.each_indexed(&opened, body)
            }
            (Type::Range(..), _) => self.each_in_range(collection.words[0], collection.words[1], body),
            (Type::List(_), _) => self.count_up(collection.words[1], &mut |this, index| {
                let item = this.list_item(collection, index);
                body(this, item, index)
            }),
            _ if collection.is(Kind::Set)
                && let Some(bits) = self.bits(collection)? =>
            {
                self.each_bit(&bits.words, bits.domain.len(), &mut |this, bit, index| {
                    this.member(&bits.domain, bit).and_then(|member| body(this, member, index))
                })
            }
            _ => {
                let list = self.in_memory(collection)?;
                self.each_indexed(&list, body)
            }
        }
    }

    fn each_of(&mut self, domain: &Domain, body: IndexedBody<'_, 'a>) -> Flow<()> {
        self.count_up((domain.len() as i64).into(), &mut |this, index| {
            this.member(domain, index).and_then(|it| body(this, it, index))
        })
    }

    /// The value at an index that is known to be within the domain.
    pub fn member(&mut self, domain: &Domain, index: Word) -> Flow {
        let index = self.ir.assume(index, Interval::below(domain.len()));
        match domain {
            Domain::Cells(board) if board.size() > 0 => Ok(self.make(Type::Choice(domain.clone()), smallvec![index])),
            _ => self.look_up(index, domain.iter().map(Some).collect()),
        }
    }

    fn each_in_range(&mut self, first: Word, last: Word, body: IndexedBody<'_, 'a>) -> Flow<()> {
        let length = self.range_length(first, last)?;
        let enters = self.ir.less_or_equal(first, last);
        // So that the item after the last one can be counted too.
        let last = self.ir.require(last, Interval::new(i64::MIN, i64::MAX - 1))?;
        let items = Interval::new(self.ir.range(first).low, self.ir.range(last).high.max(self.ir.range(first).low));
        let indices = Interval::new(0, self.ir.range(length).high.max(1) - 1);
        let round = &mut |this: &mut Self, cursor: &[Word]| {
            this.ir.note_at_most(cursor[0], last);
            body(this, this.int(cursor[0]), cursor[1])?;
            let next: Words = cursor.iter().map(|&word| this.ir.add(word, 1)).collect();
            let goes_on = this.ir.less_or_equal(next[0], last);
            Ok((next, goes_on))
        };
        self.repeat(&[(first, items), (0.into(), indices)], (enters, length), round).map(drop)
    }
}
