//! Reading and writing the items of lists, tuples, maps and grids.

use hissho_language::builtins::access;
use hissho_language::interp::Machine;
use hissho_language::value::{Kind, Value};

use super::val::{Val, Words};
use super::{Flow, Lowerer, Stop};
use crate::ir::{FALSE, Interval, TRUE, Word};
use crate::types::{Domain, MOST_ITEMS, Shape, Type};

/// A constant of at most so many items is indexed as a table.
const MOST_LISTED: usize = 1 << 16;

/// The keys of a constant map or grid, and what a constant holds at each index.
fn listing(container: &Value) -> Option<(Option<Domain>, Vec<Value>)> {
    match container {
        Value::Grid(grid) if grid.board.size() <= MOST_LISTED => {
            Some((Some(Domain::Cells(grid.board)), grid.values().to_vec()))
        }
        Value::Map(map) => {
            Some((Some(Domain::sorted(map.keys().cloned(), MOST_LISTED)?), map.values().cloned().collect()))
        }
        Value::List(_) | Value::Tuple(_) if container.to_size()? <= MOST_LISTED => {
            Some((None, container.to_vec().ok()?))
        }
        _ => None,
    }
}

/// Whether it is certainly a tuple of two integers, or else `none` or `empty`.
pub fn is_cell(key: &Val) -> bool {
    matches!(key.ty.opened(), Type::Product(Shape::Tuple, items) if items.len() == 2 && items.iter().all(|item| {
        matches!(item, Type::Int(_) | Type::Const(Value::Int(_)))
    }))
}

impl Lowerer<'_> {
    /// A container in the form that [`Lowerer::item_at`] takes, the key's index in it, and whether the key is there.
    fn find(&mut self, container: &Val, key: &Val) -> Flow<Option<(Val, Word, Word)>> {
        if container.is(Kind::String)
            && let Some(characters) = self.characters(container)?
        {
            return self.find(&characters, key);
        }
        let listed = container.constant().and_then(listing);
        let container = if listed.is_some() { container.clone() } else { self.open(container)? };
        let keys = match &container.ty {
            Type::Product(Shape::Map(keys), _) => Some(keys.clone()),
            Type::Grid(board, _) => Some(Domain::Cells(*board)),
            Type::Pooled(pool) if pool.kind == Kind::List => None,
            Type::PartialMap(_) => {
                return self.find_key(&container, key).map(|(index, is_there)| Some((container, index, is_there)));
            }
            Type::Product(Shape::List | Shape::Tuple, _) | Type::List(_) | Type::Packed(_) | Type::Range(..) => None,
            _ if let Some((keys, _)) = listed => keys,
            _ => return Ok(None),
        };
        let (index, is_there) = match keys {
            Some(keys) if container.is(Kind::Map) => self.locate(key, &keys)?,
            Some(cells) => {
                // What is not a cell is an error even for `get`, and not just missing.
                let is_sure = matches!(key.ty, Type::Const(_) | Type::Choice(_))
                    && key.ty.values(MOST_LISTED).is_some_and(|all| all.iter().all(|it| it.to_pair().is_some()));
                let pair = Type::Product(Shape::Tuple, [Type::INTEGER, Type::INTEGER].into());
                let key = if is_sure { key.clone() } else { self.coerce(key, &pair)? };
                self.locate(&key, &cells)?
            }
            None => {
                let number = self.int_word(key)?;
                let length = self.length(&container)?.ok_or(Stop::Diverged)?;
                let index = self.ir.subtract(number, 1);
                (index, self.ir.below(index, length))
            }
        };
        Ok(Some((container, index, is_there)))
    }

    /// Of a container from [`Lowerer::find`] or [`Lowerer::open`], at an index from 0 that is within it.
    pub fn item_at(&mut self, container: &Val, index: Word) -> Flow {
        match &container.ty {
            Type::Const(value) => {
                let (_, items) = listing(value).ok_or(Stop::Diverged)?;
                let index = self.ir.assume(index, Interval::below(items.len()));
                self.look_up(index, items.into_iter().map(Some).collect())
            }
            Type::Grid(..) => self.cell_value(container, index),
            Type::Packed(_) => Ok(self.packed_item(container, index)),
            Type::Pooled(pool) => Ok(self.pooled_item(pool, container, index)),
            Type::PartialMap(_) => Ok(self.value_at(container, index)),
            Type::Range(first, last) => {
                let item = self.ir.add(container.words[0], index);
                let item = self.ir.assume(item, Interval::new(first.low, last.high.max(first.low)));
                Ok(self.int(item))
            }
            Type::Product(..) if let Some(index) = index.known() => {
                self.parts(container).into_iter().nth(index as usize).ok_or(Stop::Diverged)
            }
            Type::Product(_, items) if items.len() > MOST_ITEMS && !self.scope.is_sliced => {
                let list = self.in_memory(&Val::product(Shape::List, self.parts(container)))?;
                Ok(self.list_item(&list, index))
            }
            Type::Product(..) => {
                let mut items = self.parts(container).into_iter().zip(0..);
                let first = items.next().ok_or(Stop::Diverged)?.0;
                items.try_fold(first, |chosen, (item, at)| {
                    let is_this = self.ir.equal(index, at);
                    self.select(is_this, &item, &chosen)
                })
            }
            _ => Ok(self.list_item(container, index)),
        }
    }

    /// One of two values that are both at hand, with no branch.
    pub fn select(&mut self, condition: Word, yes: &Val, no: &Val) -> Flow {
        if let Some(truth) = condition.known() {
            return Ok(if truth != 0 { yes } else { no }.clone());
        }
        let ty = yes.ty.shared().join(&no.ty.shared());
        let yes = self.words_as(yes, &ty)?;
        let no = self.words_as(no, &ty)?;
        let words: Words = yes.into_iter().zip(no).map(|(yes, no)| self.ir.select(condition, yes, no)).collect();
        Ok(self.make(ty, words))
    }

    pub fn index(&mut self, container: &Val, key: &Val) -> Flow {
        let native = |this: &mut Self| {
            let Some((container, index, is_there)) = this.find(container, key)? else { return Ok(None) };
            this.ir.fail_unless(is_there)?;
            this.item_at(&container, index).map(Some)
        };
        self.apply(&[container.clone(), key.clone()], |_, it| access::index(&it[0], &it[1]), native, || Type::Boxed)
    }

    pub fn get_or(&mut self, container: &Val, key: &Val, default: &Val) -> Flow<Option<Val>> {
        let Some((container, index, is_there)) = self.find(container, key)? else { return Ok(None) };
        self.item_or(&container, index, is_there, Some(default)).map(Some)
    }

    pub fn item_or(&mut self, container: &Val, index: Word, is_there: Word, default: Option<&Val>) -> Flow {
        let Some(default) = default else {
            self.ir.fail_unless(is_there)?;
            return self.item_at(container, index);
        };
        // At any index, planes hold the code of some value.
        if matches!(container.ty, Type::Grid(..) | Type::PartialMap(_))
            && index.known().is_none()
            && !self.scope.is_sliced
        {
            let index = self.ir.select(is_there, index, FALSE);
            let item = self.item_at(container, index)?;
            return self.select(is_there, &item, default);
        }
        self.choose(is_there, |this| this.item_at(container, index), |_| Ok(default.clone()))
    }

    pub fn slice(&mut self, list: &Val, first: &Val, last: &Val) -> Flow {
        let native = |this: &mut Self| {
            if list.is(Kind::String)
                && let Some(characters) = this.characters(list)?
            {
                return Ok(Some(Val::product(Shape::Text, vec![this.slice(&characters, first, last)?])));
            }
            let Some(size) = this.length(list)?.filter(|_| list.is(Kind::List) || list.is(Kind::Tuple)) else {
                return Ok(None);
            };
            let first = this.int_word(first)?;
            let last = this.int_word(last)?;
            let length = this.range_length(first, last)?;
            let from = this.ir.subtract(first, 1);
            let starts_early = this.ir.less(first, 1);
            let ends_late = this.ir.less(size, last);
            let is_outside = this.ir.or(starts_early, ends_late);
            let has_items = this.ir.not_equal(length, 0);
            let is_wrong = this.ir.and(is_outside, has_items);
            this.ir.fail_if(is_wrong)?;
            let from = this.ir.select(has_items, from, 0.into());
            this.sublist(list, from, length).map(Some)
        };
        self.apply(
            &[list.clone(), first.clone(), last.clone()],
            |_, it| access::slice(&it[0], &it[1], &it[2]),
            native,
            || Type::Boxed,
        )
    }

    /// The container with `val` at the end of this path.
    pub fn stored_at(&mut self, container: &Val, keys: &[Val], val: Val) -> Flow {
        let [key, rest @ ..] = keys else { return Ok(val) };
        let inner = if rest.is_empty() { Val::NONE } else { self.index(container, key)? };
        let val = self.stored_at(&inner, rest, val)?;
        let operation = |_: &mut Machine, values: &[Value]| {
            let mut container = values[0].clone();
            access::store(&mut container, &values[1..2], values[2].clone()).map(|()| container)
        };
        let native = |this: &mut Self| this.with_item(container, key, &val);
        self.apply(&[container.clone(), key.clone(), val.clone()], operation, native, || Type::Boxed)
    }

    fn with_item(&mut self, container: &Val, key: &Val, val: &Val) -> Flow<Option<Val>> {
        let container = self.open(container)?;
        if let Type::Grid(board, _) = container.ty
            && !is_cell(key)
        {
            let is_set = key.is(Kind::Set) && (key.ty.is_plain() || key.is(Kind::Cells));
            let Some((cells, has_others)) = self.bits_in(key, &Domain::Cells(board))?.filter(|_| is_set) else {
                return Ok(None);
            };
            self.ir.fail_if(has_others)?;
            return self.painted(&container, &cells, val);
        }
        if container.is(Kind::String) {
            return Err(Stop::Diverged);
        } else if let Type::PartialMap(_) = container.ty {
            return self.with_entry(&container, key, val);
        }
        let Some((container, index, is_there)) = self.find(&container, key)? else { return Ok(None) };
        // A map that is being built up from a constant is likely to gain this key, and any other to have it.
        let may_gain = is_there == FALSE || is_there != TRUE && (container.words.is_empty() || self.style.is_wary);
        if container.is(Kind::Map) && may_gain {
            return self.with_entry(&container, key, val);
        }
        self.ir.fail_unless(is_there)?;
        match &container.ty {
            Type::Grid(board, _) => {
                let cell = self.single_bit(index, 1.into(), board.size().div_ceil(64));
                self.painted(&container, &cell, val)
            }
            Type::Product(shape, items)
                if *shape != Shape::List || items.len() <= MOST_ITEMS || index.known().is_some() =>
            {
                let mut items = self.parts(&container);
                for (item, at) in items.iter_mut().zip(0..) {
                    let is_this = self.ir.equal(index, at);
                    *item = self.select(is_this, val, item)?;
                }
                Ok(Some(Val::product(shape.clone(), items)))
            }
            _ => self.with_list_item(&container, index, val).map(Some),
        }
    }
}
