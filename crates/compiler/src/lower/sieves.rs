//! Short collections whose items may each be there or not, such as `[c + d for d in sides if is_open(c + d)]`.
//! They take no memory, and a loop over them is written out.

use hissho_language::check::tree::Collect;
use hissho_language::value::{Kind, Value};

use super::expressions::{CHEAP, is_small};
use super::iterate::{Filter, IndexedBody};
use super::val::Val;
use super::{Flow, Lowerer};
use crate::ir::{TRUE, Word};
use crate::types::{Shape, Type};

/// Whether the item is there, and the item, which must not be used otherwise.
pub type Slot = (Word, Val);

/// Of a tuple of one item, whose words stay as they are where it is not there.
pub fn slot_if(is_there: Word, tuple: Val) -> Val {
    let words = [is_there].into_iter().chain(tuple.words).collect();
    Val { ty: Type::Optional(tuple.ty.into()), words }
}

impl<'a> Lowerer<'a> {
    /// Those of a collection whose items come in a known order, if they are few enough to write out a loop over them.
    pub fn slots_of(&mut self, collection: &Val) -> Option<Vec<Slot>> {
        let most = self.most_unrolled();
        match &collection.ty {
            Type::Product(Shape::Sieve(Collect::List), slots) if slots.len() <= most => {
                Some(self.sieve_slots(collection))
            }
            Type::Choice(lists) if self.scope.is_sliced && collection.is(Kind::List) => {
                let lists = lists.iter().map(|list| list.to_vec().ok()).collect::<Option<Vec<_>>>()?;
                let longest = lists.iter().map(Vec::len).max().filter(|&longest| longest <= most)?;
                (0..longest).map(|at| self.column_of(collection.words[0], &lists, at)).collect()
            }
            ty => {
                let most = if matches!(ty, Type::Product(Shape::Tuple, _)) { usize::MAX } else { most };
                Some(self.known_items(collection, most)?.into_iter().map(|item| (TRUE, item)).collect())
            }
        }
    }

    /// The same, and those of a set that is written out.
    pub fn slots_in_any_order(&mut self, collection: &Val) -> Option<Vec<Slot>> {
        match collection.ty {
            Type::Product(Shape::Sieve(_), _) => Some(self.sieve_slots(collection)),
            Type::Product(Shape::Bag, _) => Some(self.parts(collection).into_iter().map(|item| (TRUE, item)).collect()),
            _ => self.slots_of(collection),
        }
    }

    fn column_of(&mut self, index: Word, lists: &[Vec<Value>], at: usize) -> Option<Slot> {
        let is_there =
            self.ir.table(index, &lists.iter().map(|list| Some(i64::from(at < list.len()))).collect::<Vec<_>>());
        let any = lists.iter().find_map(|list| list.get(at))?;
        let item = self.look_up(index, lists.iter().map(|list| Some(list.get(at).unwrap_or(any).clone())).collect());
        Some((is_there, item.ok()?))
    }

    pub fn sieve_slots(&mut self, sieve: &Val) -> Vec<Slot> {
        let slot = |slot: Val| {
            let is_there = if let Type::Optional(_) = slot.ty { slot.words[0] } else { TRUE };
            let tuple = self.payload(&slot);
            Some((is_there, self.known_items(&tuple, 1)?.pop()?))
        };
        let parts = Self::parts_of(sieve);
        parts.into_iter().filter_map(slot).collect()
    }

    /// Each keeps its type, so that one that is not there is never read.
    fn parts_of(sieve: &Val) -> Vec<Val> {
        let Type::Product(_, types) = &sieve.ty else { return Vec::new() };
        let mut words = sieve.words.iter().copied();
        types.iter().map(|ty| Val { ty: ty.clone(), words: words.by_ref().take(ty.width()).collect() }).collect()
    }

    pub fn each_slot(&mut self, slots: Vec<Slot>, body: IndexedBody<'_, 'a>) -> Flow<()> {
        self.copied_out(slots.len(), |this| {
            let mut index = Word::Const(0);
            for (is_there, item) in slots {
                match is_there {
                    TRUE => this.scoped(|this| body(this, item, index))?,
                    _ => this.only_if(is_there, |this| body(this, item, index))?,
                }
                index = this.ir.add(index, is_there);
            }
            Ok(())
        })
    }

    /// The items that pass, if the loop can be written out.
    pub fn sieve(&mut self, filter: &Filter, collect: Collect) -> Flow<Option<Val>> {
        let Some(slots) = self.slots_of(filter.collection) else { return Ok(None) };
        let slots = self.copied_out(slots.len(), |this| {
            slots.into_iter().map(|slot| this.scoped(|this| this.sifted_slot(filter, slot))).collect::<Flow<Vec<_>>>()
        })?;
        let slots: Vec<_> = slots.into_iter().filter(|slot| *slot != Val::NONE).collect();
        let is_sure = slots.iter().all(|slot| !matches!(slot.ty, Type::Optional(_)));
        let sieve = Val::product(Shape::Sieve(collect), slots);
        if sieve.constant().is_some() {
            return Ok(Some(sieve));
        } else if is_sure {
            let items = self.sieve_slots(&sieve).into_iter().map(|slot| slot.1).collect();
            return self.collect(collect, Val::product(Shape::List, items)).map(Some);
        } else if collect == Collect::Set && sieve.ty.members().is_none() {
            let list = Val::product(Shape::Sieve(Collect::List), Self::parts_of(&sieve));
            return self.collect(collect, list).map(Some);
        }
        Ok(Some(sieve))
    }

    fn sifted_slot(&mut self, filter: &Filter, (is_there, item): Slot) -> Flow {
        let passing = |this: &mut Self| {
            this.bind(filter.pattern, item)?;
            let holds = this.all_hold(&filter.tests)?;
            let kept = |this: &mut Self| Ok(Val::product(Shape::Tuple, vec![this.eval(filter.item)?]));
            if holds.known().is_none()
                && is_small(filter.item)
                && let Some(item) = this.harmless(CHEAP, kept)?
            {
                return Ok(slot_if(holds, item));
            }
            this.choose(holds, kept, |_| Ok(Val::NONE))
        };
        self.choose(is_there, passing, |_| Ok(Val::NONE))
    }
}
