//! Comparisons, and `in`.

use hissho_language::builtins::operators::{self, is_blank};
use hissho_language::check::tree::Comparison;
use hissho_language::interp::Machine;
use hissho_language::value::{Kind, Value};

use super::access::is_cell;
use super::boards::board_only;
use super::iterate::Source;
use super::val::Val;
use super::{Flow, Lowerer};
use crate::ir::{FALSE, Op, TRUE, Word};
use crate::types::{Domain, Shape, Type};

/// Whether both are surely numbers, and not both integers.
fn are_other_numbers(a: &Val, b: &Val) -> bool {
    [a, b].iter().all(|it| it.is_number() && !it.ty.may_be_blank()) && !(a.is(Kind::Integer) && b.is(Kind::Integer))
}

impl Lowerer<'_> {
    pub fn compare(&mut self, a: &Val, comparison: Comparison, b: &Val) -> Flow<Word> {
        let is_membership = matches!(comparison, Comparison::In | Comparison::NotIn);
        let b = &board_only(b).filter(|_| is_membership && b.is(Kind::Grid)).unwrap_or_else(|| b.clone());
        let native = |this: &mut Self| {
            let truth = match comparison {
                Comparison::In | Comparison::NotIn => this.contains(b, a)?,
                Comparison::Equal | Comparison::NotEqual => {
                    let family = |val: &Val| val.ty.kind().map(Kind::family);
                    let has_blank = [a, b].iter().any(|it| it.constant().is_some_and(is_blank));
                    if has_blank || family(a).is_some() && family(a) == family(b) {
                        this.equal_natively(a, b)?
                    } else {
                        None
                    }
                }
                _ => return Ok(this.order(a, comparison, b)?.map(Val::bool)),
            };
            let is_negated = matches!(comparison, Comparison::NotIn | Comparison::NotEqual);
            Ok(truth.map(|truth| Val::bool(if is_negated { this.ir.not(truth) } else { truth })))
        };
        let operation = move |_: &mut Machine, it: &[Value]| Ok(operators::compare(&it[0], comparison, &it[1])?.into());
        // Two indices are quicker compared than looked up.
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let are_indices = [a, b].iter().all(|it| matches!(it.ty, Type::Choice(_) | Type::Int(_)));
        let truth = match is_equality && are_indices {
            true if let Some(truth) = native(self)? => truth,
            _ => self.apply(&[a.clone(), b.clone()], operation, native, || Type::Bool)?,
        };
        self.bool_word(&truth)
    }

    fn order(&mut self, a: &Val, comparison: Comparison, b: &Val) -> Flow<Option<Word>> {
        if a.is_int() && b.is_int() {
            let a = self.int_word(a)?;
            let b = self.int_word(b)?;
            return Ok(self.compare_integers(a, comparison, b));
        } else if a.is_number() && b.is_number() {
            return self.compare_numbers(a, comparison, b);
        } else if a.is(Kind::Set) && b.is(Kind::Set) {
            return self.compare_sets(a, comparison, b);
        } else if !a.is(Kind::Tuple) || !b.is(Kind::Tuple) {
            return Ok(None);
        }
        let a = self.open(a)?;
        let b = self.open(b)?;
        Ok(match comparison {
            Comparison::Less => self.precedes_natively(&a, &b)?,
            Comparison::Greater => self.precedes_natively(&b, &a)?,
            Comparison::LessOrEqual => self.precedes_natively(&b, &a)?.map(|truth| self.ir.not(truth)),
            _ => self.precedes_natively(&a, &b)?.map(|truth| self.ir.not(truth)),
        })
    }

    /// In sort order, which holds between any two values.
    pub fn precedes(&mut self, a: &Val, b: &Val) -> Flow<Word> {
        let native = |this: &mut Self| Ok(this.precedes_natively(a, b)?.map(Val::bool));
        let truth = self.apply(&[a.clone(), b.clone()], |_, it| Ok((it[0] < it[1]).into()), native, || Type::Bool)?;
        self.bool_word(&truth)
    }

    fn precedes_natively(&mut self, a: &Val, b: &Val) -> Flow<Option<Word>> {
        if are_other_numbers(a, b) {
            return self.compare_numbers(a, Comparison::Less, b);
        }
        match a.ty.join(&b.ty).canonical() {
            ty @ (Type::Int(_) | Type::Bool | Type::Choice(_)) => {
                let a = self.words_as(a, &ty)?;
                let b = self.words_as(b, &ty)?;
                Ok(Some(self.ir.less(a[0], b[0])))
            }
            Type::Product(Shape::Tuple | Shape::List, items) => {
                let a = self.unpack(a, items.len())?;
                let b = self.unpack(b, items.len())?;
                a.iter()
                    .zip(&b)
                    .rev()
                    .try_fold(FALSE, |later, (a, b)| {
                        let is_equal = self.equal(a, b)?;
                        let is_less = self.precedes(a, b)?;
                        Ok(self.ir.select(is_equal, later, is_less))
                    })
                    .map(Some)
            }
            _ => Ok(None),
        }
    }

    /// As within collections: values of different kinds are just unequal.
    pub fn equal(&mut self, a: &Val, b: &Val) -> Flow<Word> {
        let native = |this: &mut Self| Ok(this.equal_natively(a, b)?.map(Val::bool));
        let truth = self.apply(&[a.clone(), b.clone()], |_, it| Ok((it[0] == it[1]).into()), native, || Type::Bool)?;
        self.bool_word(&truth)
    }

    fn equal_natively(&mut self, a: &Val, b: &Val) -> Flow<Option<Word>> {
        if are_other_numbers(a, b) {
            return self.compare_numbers(a, Comparison::Equal, b);
        }
        for (one, other) in [(a, b), (b, a)] {
            if let Type::Optional(_) = one.ty {
                let equal = |this: &mut Self, val| this.equal(&val, other).map(Val::bool);
                let truth =
                    self.choose(one.words[0], |this| equal(this, this.payload(one)), |this| equal(this, Val::NONE))?;
                return self.bool_word(&truth).map(Some);
            } else if one.constant().is_some_and(is_blank) && !other.ty.may_be_blank() {
                return Ok(Some(FALSE));
            } else if let (Type::Choice(_), Type::Choice(domain)) = (&one.ty, one.ty.canonical())
                && !matches!(other.ty, Type::Product(Shape::Text, _))
            {
                let own = self.words_as(one, &Type::Choice(domain.clone()))?[0];
                let (index, is_member) = self.locate(other, &domain)?;
                let is_same = self.ir.equal(own, index);
                return Ok(Some(self.ir.and(is_member, is_same)));
            }
        }
        if a.is(Kind::Set) && b.is(Kind::Set) && !a.ty.may_be_blank() && !b.ty.may_be_blank() {
            return self.compare_sets(a, Comparison::Equal, b);
        }
        let ty = a.ty.join(&b.ty).canonical();
        let is_loose = |ty: &Type| {
            matches!(
                ty,
                Type::List(_)
                    | Type::Cells { may_be_plain: true, .. }
                    | Type::Boxed
                    | Type::Float
                    | Type::Product(Shape::Closure(_), _)
            )
        };
        match &ty {
            _ if !ty.any_within(&is_loose) => {
                let a = self.words_as(a, &ty)?;
                let b = self.words_as(b, &ty)?;
                if let ([a], [b]) = (&a[..], &b[..]) {
                    return Ok(Some(self.ir.equal(*a, *b)));
                }
                let differences = self.bitwise(&a, Op::Xor, &b);
                let differ = self.has_any(&differences);
                Ok(Some(self.ir.not(differ)))
            }
            Type::Product(Shape::Text, _) if let (Some(a), Some(b)) = (self.characters(a)?, self.characters(b)?) => {
                self.equal(&a, &b).map(Some)
            }
            Type::List(_) => self.equal_lists(a, b).map(Some),
            Type::Product(Shape::Tuple | Shape::List, items) => {
                let a = self.unpack(a, items.len())?;
                let b = self.unpack(b, items.len())?;
                a.iter()
                    .zip(&b)
                    .try_fold(TRUE, |all, (a, b)| self.equal(a, b).map(|same| self.ir.and(all, same)))
                    .map(Some)
            }
            _ => Ok(None),
        }
    }

    fn equal_lists(&mut self, a: &Val, b: &Val) -> Flow<Word> {
        let a = self.in_memory(a)?;
        let b = self.in_memory(b)?;
        let truth = self.joined(|this, end| {
            let lengths_differ = this.ir.not_equal(a.words[1], b.words[1]);
            this.when(lengths_differ, |this| this.jump(end, Val::of(false)))?;
            let length = this.ir.min(a.words[1], b.words[1]);
            this.count_up(length, &mut |this, index| {
                let a = this.list_item(&a, index);
                let b = this.list_item(&b, index);
                let is_equal = this.equal(&a, &b)?;
                this.unless(is_equal, |this| this.jump(end, Val::of(false)))
            })?;
            Ok(Val::of(true))
        })?;
        self.bool_word(&truth)
    }

    fn contains(&mut self, collection: &Val, val: &Val) -> Flow<Option<Word>> {
        let listed = collection.constant().filter(|it| it.to_size().is_some_and(|size| size <= 4_096));
        let keys = match collection.ty.opened() {
            _ if collection.is(Kind::String) => return self.contains_text(collection, val),
            Type::PartialMap(_) => return self.open(collection).and_then(|map| Ok(Some(self.find_key(&map, val)?.1))),
            Type::Pooled(_) => {
                return Ok(self.count_in_pool(collection, val)?.map(|count| self.ir.not_equal(count, 0)));
            }
            Type::Grid(board, _) if is_cell(val) => {
                self.open(collection)?;
                let cell = self.open(val)?;
                return Ok(Some(self.locate(&cell, &Domain::Cells(board))?.1));
            }
            Type::Range(..) if matches!(val.ty, Type::Int(_) | Type::Const(Value::Int(_))) => {
                let ends = self.open(collection)?.words;
                let number = self.int_word(val)?;
                let from_first = self.ir.less_or_equal(ends[0], number);
                let to_last = self.ir.less_or_equal(number, ends[1]);
                return Ok(Some(self.ir.and(from_first, to_last)));
            }
            Type::Product(Shape::Map(keys), _) => self.open(collection).map(|_| Some(keys))?,
            Type::Cells { .. } => None,
            _ => listed.and_then(|listed| Domain::sorted(listed.items().ok()?, usize::MAX)),
        };
        if let Some(keys) = keys {
            return Ok(Some(self.locate(val, &keys)?.1));
        }
        let source = match collection.ty {
            Type::Product(Shape::Bag, _) => Val::product(Shape::List, self.parts(collection)),
            _ if collection.is(Kind::Set) => {
                let Some(bits) = self.bits(collection)? else { return Ok(None) };
                let (index, is_possible) = self.locate(val, &bits.domain)?;
                let is_set = self.bit_at(&bits.words, index);
                return Ok(Some(self.ir.and(is_possible, is_set)));
            }
            _ if collection.is(Kind::List) || collection.is(Kind::Tuple) => collection.clone(),
            _ => return Ok(None),
        };
        let truth = self.joined(|this, end| {
            this.each(&Source::Collection(source), &mut |this, item| {
                let is_equal = this.equal(&item, val)?;
                this.when(is_equal, |this| this.jump(end, Val::of(true)))
            })?;
            Ok(Val::of(false))
        })?;
        self.bool_word(&truth).map(Some)
    }
}
