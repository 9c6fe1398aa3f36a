//! The built-ins that boil a collection down, as loops. Over a comprehension they build no list.

use hissho_language::check::tree::{Binary, Collect};
use hissho_language::check::{Bound, Builtin};
use hissho_language::value::{Kind, Value};

use super::expressions::is_small;
use super::iterate::{Filter, Source};
use super::masks::{Ask, Members, Sifted};
use super::val::Val;
use super::{Flow, Lowerer, Stop};
use crate::ir::{FALSE, TRUE, Word};
use crate::types::{Shape, Type};

pub fn is_reduction(builtin: Builtin) -> bool {
    use Builtin as B;
    matches!(builtin, B::Sum | B::Product | B::NimSum | B::Count | B::Len | B::Any | B::All | B::First | B::Last)
        || matches!(builtin, B::Min | B::Max | B::Union | B::Set | B::List)
}

impl<'a> Lowerer<'a> {
    pub fn fold(&mut self, source: &Source, start: Val, step: &mut dyn FnMut(&mut Self, Val, Val) -> Flow) -> Flow {
        let total = self.push(start);
        self.each(source, &mut |this, item| {
            let so_far = this.get(total);
            step(this, so_far, item).map(|next| this.set(total, next))
        })?;
        Ok(self.pop(total))
    }

    /// The items as a list or a set.
    pub fn accumulate(&mut self, source: &Source, collect: Collect) -> Flow {
        if let Some(filter) = source.as_filter() {
            if collect == Collect::Set
                && let Some(image) = self.image_of(&filter)?
            {
                return Ok(image);
            } else if self.is_worth_unrolling(filter.collection)
                && let Some(sieve) = self.sieve(&filter, collect)?
            {
                return Ok(sieve);
            }
        }
        let (empty, shape, operator) = match collect {
            Collect::Set => (Value::set([]), Shape::Bag, Binary::Or),
            _ => (Vec::new().into(), Shape::List, Binary::Add),
        };
        self.fold(source, Val::of(empty), &mut |this, all, item| {
            this.binary(&all, operator, &Val::product(shape.clone(), vec![item]))
        })
    }

    /// The source stands for the first of the arguments.
    pub fn reduce(&mut self, builtin: Builtin, source: &Source, arguments: &Bound<Val>) -> Flow {
        match builtin {
            Builtin::Sum => self.total(source, 0, Binary::Add),
            Builtin::Product => self.total(source, 1, Binary::Multiply),
            Builtin::NimSum => self.fold(source, Val::of(0i64), &mut |this, total, item| {
                let item = if item.is_int() {
                    item
                } else {
                    this.apply_plainly(&[item], Type::Boxed, |_, it| it[0].as_big().map(Value::from))?
                };
                this.binary(&total, Binary::Xor, &item)
            }),
            Builtin::Count | Builtin::Len => self.count(source, &mut |this, item| match arguments.get(1) {
                _ if builtin == Builtin::Len => Ok(TRUE),
                Some(wanted) => this.equal(&item, wanted),
                None => this.bool_word(&item),
            }),
            Builtin::Any | Builtin::All => self.quantify(source, builtin == Builtin::Any),
            Builtin::First => self.joined(|this, end| {
                this.each(source, &mut |this, item| this.jump(end, item))?;
                arguments.get(1).cloned().ok_or(Stop::Diverged)
            }),
            Builtin::Last => {
                let last = self
                    .fold(source, Val::NONE, &mut |_, _, item| Ok(Val::product(Shape::Tuple, vec![Val::NONE, item])))?;
                self.found_or(&last, arguments.get(1))
            }
            Builtin::Min | Builtin::Max => self.extreme(source, builtin == Builtin::Min, arguments),
            Builtin::Union => {
                self.fold(source, Val::of(Value::set([])), &mut |this, all, set| this.binary(&all, Binary::Or, &set))
            }
            Builtin::Set => self.accumulate(source, Collect::Set),
            _ => self.accumulate(source, Collect::List),
        }
    }

    /// The interpreter starts from the first item, which makes a difference unless the items are exact numbers.
    fn total(&mut self, source: &Source, of_none: i64, operator: Binary) -> Flow {
        let mut are_exact = true;
        let exact = self.attempt(|this| {
            let total = this.fold(source, Val::of(of_none), &mut |this, total, item| {
                are_exact &= matches!(item.ty.kind(), Some(Kind::Integer | Kind::Fraction));
                if are_exact { this.binary(&total, operator, &item) } else { Err(Stop::Diverged) }
            })?;
            Ok(are_exact.then_some(total))
        })?;
        if let Some(total) = exact {
            return Ok(total);
        }
        // It is `none`, or a pair whose second item is the total.
        let total = self.fold(source, Val::NONE, &mut |this, so_far, item| {
            let is_first = this.equal(&so_far, &Val::NONE)?;
            let first = |this: &mut Self| match item.ty.kind() {
                Some(Kind::Integer | Kind::Fraction | Kind::Float | Kind::Tuple | Kind::List)
                    if !item.ty.may_be_blank() =>
                {
                    Ok(item.clone())
                }
                _ => this.apply_plainly(std::slice::from_ref(&item), Type::Boxed, |_, it| {
                    it[0].as_float().map(|_| it[0].clone())
                }),
            };
            let more =
                |this: &mut Self| this.unpack(&so_far, 2).and_then(|pair| this.binary(&pair[1], operator, &item));
            Ok(Val::product(Shape::Tuple, vec![Val::NONE, this.choose(is_first, first, more)?]))
        })?;
        // A value that may be an integer or else a float or a tuple would be boxed.
        let is_likely_empty = self.style.is_wary || total == Val::NONE;
        self.found_or(&total, is_likely_empty.then_some(&Val::of(of_none)))
    }

    fn count(&mut self, source: &Source, counts: Ask<'_, 'a, Word>) -> Flow {
        if let Some(filter) = source.as_filter()
            && let Some(Members { bits, are_in_order: true }) = self.sliceable(&filter)?
            && let Some(Sifted { bits, is_exact: true }) =
                self.sift(filter.item.span, &bits, &mut |this, item| this.passes(&filter, item, counts))?
        {
            let count = self.population(&bits);
            return Ok(self.int(count));
        }
        self.fold(source, Val::of(0i64), &mut |this, total, item| {
            let counts = counts(this, item)?;
            this.binary(&total, Binary::Add, &this.int(counts))
        })
    }

    fn quantify(&mut self, source: &Source, decisive: bool) -> Flow {
        let decides = &mut |this: &mut Self, item: Val| {
            let truth = this.bool_word(&item)?;
            Ok(if decisive { truth } else { this.ir.not(truth) })
        };
        let is_found = match source.as_filter() {
            Some(filter) => self.finds_by_masks(&filter, decides)?,
            None => None,
        };
        let is_found = match is_found {
            Some(is_found) => is_found,
            None if let Some(is_found) = self.finds_without_branches(source, decides)? => is_found,
            None => self.finds(source, decides)?,
        };
        Ok(Val::bool(if decisive { is_found } else { self.ir.not(is_found) }))
    }

    /// Whether the test holds for some item. It stops at that one.
    fn finds(&mut self, source: &Source, test: Ask<'_, 'a, Word>) -> Flow<Word> {
        let is_found = self.joined(|this, end| {
            this.each(source, &mut |this, item| {
                let holds = test(this, item)?;
                this.when(holds, |this| this.jump(end, Val::of(true)))
            })?;
            Ok(Val::of(false))
        })?;
        self.bool_word(&is_found)
    }

    fn finds_by_masks(&mut self, filter: &Filter, test: Ask<'_, 'a, Word>) -> Flow<Option<Word>> {
        let place = filter.item.span;
        let passes = &mut |this: &mut Self, item| this.passes(filter, item, test);
        if let Some(collection) = filter.collection.constant() {
            return self.holds_for_any(place, collection, passes);
        }
        let Some(members) = self.sliceable(filter)? else { return Ok(None) };
        match self.sift(place, &members.bits, passes)? {
            Some(sifted) if sifted.is_exact => Ok(Some(self.has_any(&sifted.bits))),
            Some(sifted) if members.are_in_order => {
                let suspects = self.set_of(members.bits.domain, &sifted.bits, FALSE);
                self.finds(&Source::Collection(suspects), passes).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Going through a few items costs less than a wrong guess of where the loop will stop.
    fn finds_without_branches(&mut self, source: &Source, test: Ask<'_, 'a, Word>) -> Flow<Option<Word>> {
        const MOST_ITEMS: i64 = 16;
        let Source::Comprehension(whole, first) = source else { return Ok(None) };
        let (Source::Collection(collection) | Source::Enumerated(collection)) = &**first else { return Ok(None) };
        if whole.clauses.len() > 1 || !is_small(&whole.item) || self.scope.is_sliced {
            return Ok(None);
        }
        self.attempt(|this| {
            if this.length(collection)?.is_none_or(|length| this.ir.range(length).high > MOST_ITEMS) {
                return Ok(None);
            }
            let checks = this.ir.checks();
            let is_found = this.fold(source, Val::of(false), &mut |this, so_far, item| {
                let so_far = this.bool_word(&so_far)?;
                let holds = test(this, item)?;
                Ok(Val::bool(this.ir.or(so_far, holds)))
            })?;
            Ok(Some(this.bool_word(&is_found)?).filter(|_| this.ir.checks() == checks))
        })
    }

    /// `best` is `none`, or a pair whose second item was found.
    fn found_or(&mut self, best: &Val, default: Option<&Val>) -> Flow {
        let is_missing = self.equal(best, &Val::NONE)?;
        self.choose(is_missing, |_| default.cloned().ok_or(Stop::Diverged), |this| Ok(this.unpack(best, 2)?.remove(1)))
    }

    /// Of a few integers, with no branch.
    fn extreme_integer(&mut self, source: &Source, is_least: bool, default: Option<&Val>) -> Flow<Option<Val>> {
        let items = match (source, source.as_filter()) {
            (Source::Collection(items), _) => Some(items.clone()),
            (_, Some(filter)) => self.sieve(&filter, Collect::List)?,
            _ => None,
        };
        let Some(items) = items else { return Ok(None) };
        let (Type::Int(range), Some(slots)) = (items.ty.item().canonical(), self.slots_in_any_order(&items)) else {
            return Ok(None);
        };
        let mut best = Word::Const(if is_least { range.high } else { range.low });
        let mut is_found = FALSE;
        for (is_there, item) in slots {
            let item = self.int_word(&item)?;
            let better = if is_least { self.ir.min(best, item) } else { self.ir.max(best, item) };
            best = self.ir.select(is_there, better, best);
            is_found = self.ir.or(is_found, is_there);
        }
        let best = self.int(best);
        match default {
            Some(default) => self.select(is_found, &best, default).map(Some),
            None => Ok(self.ir.fail_unless(is_found).map(|()| Some(best))?),
        }
    }

    fn extreme(&mut self, source: &Source, is_least: bool, arguments: &Bound<Val>) -> Flow {
        let by = arguments.get(1).filter(|by| **by != Val::NONE);
        if by.is_none()
            && let Some(best) = self.attempt(|this| this.extreme_integer(source, is_least, arguments.get(2)))?
        {
            return Ok(best);
        }
        let best = self.fold(source, Val::NONE, &mut |this, best, item| {
            let key = by.map_or(Ok(item.clone()), |by| this.call_on(by, item.clone()))?;
            let pair = Val::product(Shape::Tuple, vec![key.clone(), item]);
            let is_first = this.equal(&best, &Val::NONE)?;
            let compared = |this: &mut Self| {
                let kept = this.unpack(&best, 2)?;
                let is_better = if is_least { this.precedes(&key, &kept[0]) } else { this.precedes(&kept[0], &key) }?;
                this.select(is_better, &pair, &Val::product(Shape::Tuple, kept))
            };
            this.choose(is_first, |_| Ok(pair.clone()), compared)
        })?;
        self.found_or(&best, arguments.get(2))
    }

    pub fn index_of(&mut self, collection: &Val, wanted: &Val) -> Flow {
        self.joined(|this, end| {
            this.each_indexed(collection, &mut |this, item, index| {
                let is_equal = this.equal(&item, wanted)?;
                let number = this.ir.add(index, 1);
                this.when(is_equal, |this| this.jump(end, this.int(number)))
            })?;
            Ok(Val::of(0i64))
        })
    }
}
