//! Lists. A short one of known length is a product of its items; any other lies in the arena.

use std::sync::Arc;

use hissho_language::value::{Kind, Value};
use smallvec::smallvec;

use super::coerce::fits;
use super::val::{Val, Words};
use super::{Flow, Lowerer, Stop};
use crate::ir::{Interval, Memory, Op, Word};
use crate::runtime::Register;
use crate::types::{ListType, MOST_ITEMS, Shape, Type};

/// No list in memory is longer, so that sizes cannot overflow.
pub const LENGTHS: Interval = Interval::new(0, 1 << 24);
/// Lists that are joined stay products up to this length.
const MOST_JOINED: usize = 4 * MOST_ITEMS;

impl Lowerer<'_> {
    pub fn address_of(&mut self, start: Word, index: Word, item: &Type) -> Word {
        let offset = self.ir.multiply(index, 8 * item.width() as i64);
        self.ir.add(start, offset)
    }

    /// Of a list in memory, at an index from 0 that is within it.
    pub fn list_item(&mut self, list: &Val, index: Word) -> Val {
        let item = list.ty.item();
        let address = self.address_of(list.words[0], index, &item);
        self.load(address, &item)
    }

    fn allocate(&mut self, length: Word, item: &Type) -> Flow<Word> {
        self.allocations += 1;
        let length = self.ir.require(length, LENGTHS)?;
        let start = self.register(Register::ArenaTop);
        let end = self.register(Register::ArenaEnd);
        let top = self.address_of(start, length, item);
        // It is stored first, so that a failure shows that the arena must grow.
        self.set_register(Register::ArenaTop, top);
        let is_full = self.ir.below(end, top);
        self.ir.fail_if(is_full)?;
        Ok(start)
    }

    /// Puts the words of some items in the arena, and keeps the first `length` items, so that the list ends at its top.
    pub fn spill(&mut self, words: &[Word], length: Word, item: &Type) -> Flow<Word> {
        let start = self.allocate((words.len() as i64).into(), &Type::INTEGER)?;
        self.store(start, words);
        let top = self.address_of(start, length, item);
        self.set_register(Register::ArenaTop, top);
        Ok(start)
    }

    fn put(&mut self, start: Word, index: Word, val: &Val, item: &Type) -> Flow<()> {
        let words = self.words_as(val, item)?;
        let address = self.address_of(start, index, item);
        self.store(address, &words);
        Ok(())
    }

    pub fn list_at(&self, start: Word, length: Word, item: Type) -> Val {
        self.make(Type::list(item, self.ir.range(length)), smallvec![start, length])
    }

    pub fn range_length(&mut self, first: Word, last: Word) -> Flow<Word> {
        let span = self.ir.checked(Op::Subtract, last, first)?;
        let length = self.ir.checked(Op::Add, span, 1.into())?;
        Ok(self.ir.max(length, 0))
    }

    /// The number of items of a collection whose form tells it.
    pub fn length(&mut self, collection: &Val) -> Flow<Option<Word>> {
        if let Some(Ok(size)) = collection.constant().map(Value::size) {
            return Ok(Some((size as i64).into()));
        } else if let Type::Pooled(pool) = collection.ty.opened() {
            return self.open(collection).map(|opened| Some(self.pooled_size(&pool, &opened)));
        } else if collection.is(Kind::Set) {
            return match self.bits(collection)? {
                Some(bits) => Ok(Some(self.population(&bits.words))),
                None => self.distinct_items(collection)?.map_or(Ok(None), |items| self.length(&items)),
            };
        } else if let Type::Product(Shape::Sieve(_), _) = collection.ty {
            let slots = self.sieve_slots(collection);
            return Ok(Some(slots.iter().fold(0.into(), |length, slot| self.ir.add(length, slot.0))));
        }
        let opened = self.open(collection)?;
        Ok(match &opened.ty {
            Type::Product(Shape::Tuple | Shape::List | Shape::Map(_), items) => Some((items.len() as i64).into()),
            Type::List(_) => Some(opened.words[1]),
            Type::Packed(_) => Some(opened.words[0]),
            Type::PartialMap(map) => Some(self.population(&opened.words[..map.keys.words()])),
            Type::Range(..) => Some(self.range_length(opened.words[0], opened.words[1])?),
            _ => None,
        })
    }

    /// The items of any collection, as a list in memory. It keeps that form even if it is empty.
    pub fn in_memory(&mut self, collection: &Val) -> Flow {
        let item = collection.ty.item();
        let is_walked =
            !matches!(collection.ty.opened(), Type::Boxed | Type::Choice(_) | Type::Const(_) | Type::Pooled(_));
        let Some(length) = self.length(collection)?.filter(|_| is_walked) else {
            let ty = Type::list(item, LENGTHS);
            let list = self.help(
                std::slice::from_ref(collection),
                Arc::new(|_, values| Ok(values[0].to_vec()?.into())),
                ty.clone(),
            )?;
            return Ok(Val { words: self.words_as(&list, &ty)?, ty });
        };
        let ty = Type::list(item.clone(), self.ir.range(length));
        let words = match collection.ty.kind() {
            Some(Kind::List) => self.words_as(collection, &ty)?,
            _ => smallvec![self.copied(collection, length, &item)?, length],
        };
        Ok(Val { ty, words })
    }

    /// The address of a new copy of the items. Unless converting them takes memory, it ends at the arena's top.
    pub fn copied(&mut self, collection: &Val, length: Word, item: &Type) -> Flow<Word> {
        let start = self.allocate(length, item)?;
        self.each_written_out(collection, &mut |this, val, index| this.put(start, index, &val, item))?;
        Ok(start)
    }

    pub fn as_list(&mut self, val: &Val, ty: &ListType) -> Flow<Option<Words>> {
        if !val.is(Kind::List) || val.ty.opened().as_list().is_none() {
            return Ok(None);
        }
        let Some(length) = self.length(val)? else { return Ok(None) };
        let length = self.ir.require(length, ty.length)?;
        let start = match &val.ty {
            Type::List(own) if fits(&own.item, &ty.item) && own.is_owned >= ty.is_owned => val.words[0],
            _ => self.copied(val, length, &ty.item)?,
        };
        Ok(Some(smallvec![start, length]))
    }

    /// The items of a tuple or a list. Fails unless there are `count`.
    pub fn unpack(&mut self, val: &Val, count: usize) -> Flow<Vec<Val>> {
        if matches!(val.ty, Type::Const(_) | Type::Choice(_)) || val.ty.kind().is_none() {
            let item = |at| {
                self.apply_plainly(std::slice::from_ref(val), Type::Boxed, move |_, values| {
                    Ok(hissho_language::builtins::access::unpack(&values[0], count)?.nth(at).into())
                })
            };
            return (0..count).map(item).collect();
        }
        let length = self.length(val)?.filter(|_| val.is(Kind::List) || val.is(Kind::Tuple)).ok_or(Stop::Diverged)?;
        self.ir.require(length, Interval::point(count as i64))?;
        let opened = self.open(val)?;
        (0..count as i64).map(|index| self.item_at(&opened, index.into())).collect()
    }

    /// The first list grows in place if it ends at the arena's top, so appending in a loop takes no copies.
    pub fn concatenate(&mut self, a: &Val, b: &Val) -> Flow {
        let is_product = |list: &Val| matches!(list.ty, Type::Const(_) | Type::Product(..));
        if is_product(a)
            && is_product(b)
            && let (Some(a), Some(b)) = (self.known_items(a, MOST_JOINED), self.known_items(b, MOST_JOINED))
            && a.len() + b.len() <= MOST_JOINED
        {
            return Ok(Val::product(Shape::List, [a, b].concat()));
        }
        if let Some(both) = self.concatenate_packed(a, b)? {
            return Ok(both);
        }
        let item = a.ty.item().join(&b.ty.item());
        let any = Type::list(item.clone(), LENGTHS);
        let list_of = |words| Val { ty: Type::list(item.clone(), LENGTHS), words };
        // Converting may take memory too, so it comes first.
        let more = match self.known_items(b, MOST_ITEMS) {
            Some(items) => {
                let types = vec![item.clone(); items.len()];
                let words = self.all_words_as(items.iter().zip(&types))?;
                Val { ty: Type::Product(Shape::List, types.into()), words }
            }
            None => list_of(self.words_as(b, &any)?),
        };
        let first = list_of(self.words_as(a, &any)?);
        let end = self.address_of(first.words[0], first.words[1], &item);
        let top = self.register(Register::ArenaTop);
        let is_at_top = self.ir.equal(end, top);
        let moved = |this: &mut Self| this.raw_copy(&first, &item).map(|start| this.int(start));
        let start = self.choose(is_at_top, |this| Ok(this.int(first.words[0])), moved)?;
        let start = self.int_word(&start)?;
        let more_length = self.length(&more)?.ok_or(Stop::Diverged)?;
        if let Type::Product(..) = more.ty {
            let after = self.allocate(more_length, &item)?;
            self.store(after, &more.words);
        } else {
            self.raw_copy(&more, &item)?;
        }
        let length = self.ir.add(first.words[1], more_length);
        Ok(self.list_at(start, length, item))
    }

    /// Copies the words of a list in memory to the arena's top.
    fn raw_copy(&mut self, list: &Val, item: &Type) -> Flow<Word> {
        let start = self.allocate(list.words[1], item)?;
        let count = self.ir.multiply(list.words[1], item.width() as i64);
        self.count_up(count, &mut |this, index| {
            let [from, to] = [list.words[0], start].map(|start| this.address_of(start, index, &Type::INTEGER));
            let word = this.ir.load(Memory::word(from, 0), Interval::FULL);
            this.store(to, &[word]);
            Ok(())
        })?;
        Ok(start)
    }

    /// `length` items from the index `from`, counting from 0. They are within the list.
    pub fn sublist(&mut self, list: &Val, from: Word, length: Word) -> Flow {
        if matches!(list.ty, Type::Packed(_))
            && let Some(sublist) = self.packed_sublist(list, from, length)
        {
            return Ok(sublist);
        } else if let (Some(from), Some(length), Type::Product(Shape::List | Shape::Tuple, _)) =
            (from.known(), length.known(), &list.ty)
        {
            return Ok(Val::product(
                Shape::List,
                self.parts(list).into_iter().skip(from as usize).take(length as usize).collect(),
            ));
        }
        let list = self.in_memory(list)?;
        let item = list.ty.item();
        let length = self.ir.assume(length, Interval::new(0, self.ir.range(list.words[1]).high));
        let start = self.address_of(list.words[0], from, &item);
        Ok(self.list_at(start, length, item))
    }

    /// Changes the list in place if it is owned. The result is.
    pub fn with_list_item(&mut self, list: &Val, index: Word, val: &Val) -> Flow {
        if matches!(list.ty, Type::Packed(_))
            && let Some(changed) = self.with_packed_item(list, index, val)?
        {
            return Ok(changed);
        }
        let item = list.ty.item().join(&val.ty.shared());
        let length = self.length(list)?.ok_or(Stop::Diverged)?;
        let ty = Type::List(Arc::new(ListType { item: item.clone(), length: self.ir.range(length), is_owned: true }));
        let words = self.words_as(list, &ty)?;
        self.put(words[0], index, val, &item)?;
        Ok(Val { ty, words })
    }

    pub fn reversed(&mut self, collection: &Val) -> Flow {
        if let Some(items) = self.known_items(collection, MOST_ITEMS) {
            return Ok(Val::product(Shape::List, items.into_iter().rev().collect()));
        }
        let list = self.in_memory(collection)?;
        let item = list.ty.item();
        let length = list.words[1];
        let start = self.allocate(length, &item)?;
        let last = self.ir.subtract(length, 1);
        self.each_indexed(&list, &mut |this, val, index| {
            let index = this.ir.subtract(last, index);
            this.put(start, index, &val, &item)
        })?;
        Ok(self.list_at(start, length, item))
    }
}
