//! Goes through a collection, or through a comprehension without building its list.

use hissho_language::check::Builtin;
use hissho_language::check::tree::{Callee, Clause, Collect, Comprehension, Expr, ExprKind, Logic, Pattern};
use hissho_language::value::{Kind, Value};
use smallvec::smallvec;

use super::val::Val;
use super::{Flow, Lowerer, Scope, Stop};
use crate::ir::{Interval, TRUE, Word};
use crate::types::{Domain, MOST_BITS, Shape, Type, is_atom};

/// A constant collection of at most so many items becomes a table.
const MOST_LISTED: usize = 1 << 16;

/// The digits, or the cells of the smallest board.
const MOST_UNROLLED: usize = 9;

pub enum Source<'e> {
    Collection(Val),
    Enumerated(Val),
    /// With what its first clause goes over.
    Comprehension(&'e Comprehension, Box<Source<'static>>),
}

/// A comprehension with one `for`.
pub struct Filter<'e> {
    pub collection: &'e Val,
    pub pattern: &'e Pattern,
    pub tests: Vec<&'e Expr>,
    pub item: &'e Expr,
}

impl Source<'_> {
    pub fn as_filter(&self) -> Option<Filter<'_>> {
        let Source::Comprehension(whole, first) = self else { return None };
        let (Source::Collection(collection), [Clause::For(pattern, _), rest @ ..]) = (&**first, &whole.clauses[..])
        else {
            return None;
        };
        let (tests, inner) = leading_tests(rest);
        inner.is_empty().then_some(Filter { collection, pattern, tests, item: &whole.item })
    }
}

/// The conditions that `and` joins.
pub fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match &condition.kind {
        ExprKind::Logic(Logic::And, operands) => operands.iter().collect(),
        _ => vec![condition],
    }
}

fn leading_tests(mut clauses: &[Clause]) -> (Vec<&Expr>, &[Clause]) {
    let mut tests = Vec::new();
    while let [Clause::If(condition), rest @ ..] = clauses {
        tests.extend(conjuncts(condition));
        clauses = rest;
    }
    (tests, clauses)
}

pub type Body<'b, 'a> = &'b mut dyn FnMut(&mut Lowerer<'a>, Val) -> Flow<()>;
/// Also takes the item's index, from 0.
pub type IndexedBody<'b, 'a> = &'b mut dyn FnMut(&mut Lowerer<'a>, Val, Word) -> Flow<()>;

/// Of lists whose items are collections themselves, such as shapes.
fn rows_of_collections(lists: &Domain) -> Option<Vec<Vec<Value>>> {
    let rows =
        lists.iter().map(|list| list.to_size().filter(|&size| size <= MOST_BITS).and_then(|_| list.to_vec().ok()));
    let rows = rows.collect::<Option<Vec<_>>>()?;
    let count = rows.iter().map(Vec::len).sum::<usize>();
    ((1..=MOST_BITS).contains(&count) && !rows.iter().flatten().any(is_atom)).then_some(rows)
}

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
            ExprKind::Call(call) if matches!(call.callee, Callee::Builtin(Builtin::Keys)) && call.method.is_none() => {
                let map = self.eval(&call.arguments[0].value)?;
                let keys = if map.is(Kind::Map) {
                    map
                } else {
                    self.builtin(
                        Builtin::Keys,
                        Builtin::Keys.signature().bind([(None, map)]).map_err(|_| Stop::Diverged)?,
                    )?
                };
                Ok(Source::Collection(keys))
            }
            _ => self.eval(expr).map(Source::Collection),
        }
    }

    pub fn begin<'e>(&mut self, whole: &'e Comprehension) -> Flow<Source<'e>> {
        let Some(Clause::For(_, collection)) = whole.clauses.first() else {
            unreachable!("a comprehension starts with `for`")
        };
        Ok(Source::Comprehension(whole, Box::new(self.source(collection)?)))
    }

    pub fn each(&mut self, source: &Source, body: Body<'_, 'a>) -> Flow<()> {
        match source {
            Source::Collection(collection) => self.each_indexed(collection, &mut |this, item, _| body(this, item)),
            Source::Enumerated(collection) => self.each_indexed(collection, &mut |this, item, index| {
                let number = this.ir.add(index, 1);
                body(this, Val::product(Shape::Tuple, vec![this.int(number), item]))
            }),
            Source::Comprehension(whole, first) => {
                let is_pure = whole
                    .clauses
                    .iter()
                    .map(|(Clause::For(_, it) | Clause::If(it))| it)
                    .chain([&whole.item])
                    .all(|it| self.uses_of(it).is_pure());
                self.clauses(first, &whole.clauses, is_pure, &mut |this| {
                    this.eval(&whole.item).and_then(|it| body(this, it))
                })
            }
        }
    }

    /// The first is a `for` over the source. Where they are pure, an item's tests may come before earlier items are used.
    fn clauses(
        &mut self,
        source: &Source,
        clauses: &[Clause],
        is_pure: bool,
        innermost: &mut dyn FnMut(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        let [Clause::For(pattern, _), rest @ ..] = clauses else {
            unreachable!("the tests are taken with their `for`")
        };
        let (mut tests, inner) = leading_tests(rest);
        let narrowed = if is_pure { self.narrowed(source, pattern, &mut tests)? } else { None };
        self.each(narrowed.as_ref().unwrap_or(source), &mut |this, item| {
            this.bind(pattern, item)?;
            let holds = this.all_hold(&tests)?;
            this.only_if(holds, |this| match inner.first() {
                Some(Clause::For(_, collection)) => {
                    this.source(collection).and_then(|it| this.clauses(&it, inner, is_pure, innermost))
                }
                _ => innermost(this),
            })
        })
    }

    /// How many items a loop may have, to be written out here.
    pub fn most_unrolled(&self) -> usize {
        const IN_A_PATTERN: usize = 32;
        if self.scope.is_sliced { IN_A_PATTERN } else { (self.most_copies / self.scope.copies).clamp(1, MOST_UNROLLED) }
    }

    pub fn is_unrolled(&mut self, collection: &Val) -> bool {
        self.slots_of(collection).is_some()
    }

    /// Lowers `body` as one of so many copies.
    pub fn copied_out<T>(&mut self, copies: usize, body: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        self.with_scope(Scope { copies: self.scope.copies.saturating_mul(copies.max(1)), ..self.scope }, body)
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
            Type::Packed(_) => {
                let length = collection.words[0].known().filter(|&length| length as usize <= most)?;
                Some((0..length).map(|index| self.packed_item(collection, index.into())).collect())
            }
            _ => None,
        }
    }

    pub fn each_indexed(&mut self, collection: &Val, body: IndexedBody<'_, 'a>) -> Flow<()> {
        if let Some(slots) = self.slots_of(collection) {
            return self.each_slot(slots, body);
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
            (Type::Choice(lists), Type::List(_) | Type::Product(Shape::List, _))
                if let Some(rows) = rows_of_collections(lists) =>
            {
                self.each_in_row(collection.words[0], rows, body)
            }
            (Type::Choice(_) | Type::Optional(_) | Type::Graph(_), opened) if opened != collection.ty => {
                let opened = self.open(collection)?;
                self.each_indexed(&opened, body)
            }
            (Type::Range(..), _) => self.each_in_range(collection.words[0], collection.words[1], body),
            (Type::List(_), _) => self.count_up(collection.words[1], &mut |this, index| {
                let item = this.list_item(collection, index);
                body(this, item, index)
            }),
            (Type::Packed(_), _) => self.count_up(collection.words[0], &mut |this, index| {
                this.item_at(collection, index).and_then(|item| body(this, item, index))
            }),
            (Type::PartialMap(_), _) => {
                let keys = self.keys_of(collection);
                self.each_indexed(&keys, body)
            }
            _ if collection.is(Kind::Set)
                && let Some(bits) = self.bits(collection)? =>
            {
                self.each_bit(&bits.words, bits.domain.len(), &mut |this, bit, index| {
                    this.member(&bits.domain, bit).and_then(|member| body(this, member, index))
                })
            }
            _ if let Some(items) = self.distinct_items(collection)? => self.each_indexed(&items, body),
            _ => {
                let list = self.in_memory(collection)?;
                self.each_indexed(&list, body)
            }
        }
    }

    /// The same for a short body, which is written out for each item of a product however many they are.
    pub fn each_written_out(&mut self, collection: &Val, body: IndexedBody<'_, 'a>) -> Flow<()> {
        let slots = match collection.ty {
            Type::Product(Shape::Sieve(Collect::List), _) => self.sieve_slots(collection),
            Type::Product(..) if let Some(items) = self.known_items(collection, usize::MAX) => {
                items.into_iter().map(|item| (TRUE, item)).collect()
            }
            _ => return self.each_indexed(collection, body),
        };
        self.each_slot(slots, body)
    }

    /// Each item is then an index into constants, of which tables can be made.
    fn each_in_row(&mut self, row: Word, rows: Vec<Vec<Value>>, body: IndexedBody<'_, 'a>) -> Flow<()> {
        let lengths: Vec<_> = rows.iter().map(|row| Some(row.len() as i64)).collect();
        let starts = lengths.iter().scan(0, |start, length| Some(Some(std::mem::replace(start, *start + (*length)?))));
        let start = self.ir.table(row, &starts.collect::<Vec<_>>());
        let length = self.ir.table(row, &lengths);
        let items = Domain::listed(rows.concat());
        self.count_up(length, &mut |this, index| {
            let at = this.ir.add(start, index);
            this.member(&items, at).and_then(|item| body(this, item, index))
        })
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
}
