//! Assignment, `swap`, and the places that `inout` arguments come from.

use hissho_base::{Result, Span};
use smallvec::SmallVec;

use super::{Deed, Flow, Machine, fields};
use crate::builtins::access;
use crate::check::tree::{Binary, Expr, ExprKind};
use crate::value::Value;

/// A place whose indices have been evaluated.
pub(super) enum Place {
    Path(Root, SmallVec<[Value; 2]>),
    Tuple(Vec<Place>),
}

impl Place {
    /// Its index in the stack, if it is a whole variable.
    pub fn as_variable(&self) -> Option<usize> {
        match self {
            Place::Path(Root::Local(index), keys) if keys.is_empty() => Some(*index),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Root {
    /// An index into the whole stack.
    Local(usize),
    Field(usize),
}

impl Machine<'_> {
    pub(super) fn locate(&mut self, place: &Expr) -> Flow<Place> {
        Ok(match &place.kind {
            ExprKind::Local(slot) => Place::Path(Root::Local(self.base + slot), SmallVec::new()),
            ExprKind::Field(index) => {
                // A field's initial value may call a function that takes another field as `inout`.
                if *index >= self.part().state.fields.len() {
                    self.eval(place)?;
                }
                Place::Path(Root::Field(*index), SmallVec::new())
            }
            ExprKind::Tuple(places) => Place::Tuple(places.iter().map(|it| self.locate(it)).collect::<Flow<_>>()?),
            ExprKind::Index(parts) => {
                let Place::Path(root, mut keys) = self.locate(&parts[0])? else {
                    unreachable!("the checker refuses an index of a tuple of places");
                };
                keys.push(self.eval(&parts[1])?);
                Place::Path(root, keys)
            }
            _ => unreachable!("the checker lets only places be assigned to"),
        })
    }

    fn root(&mut self, root: Root) -> &mut Value {
        match root {
            Root::Local(index) => &mut self.stack[index],
            Root::Field(index) => &mut self.state_mut().fields[index],
        }
    }

    pub(super) fn read(&mut self, place: &Place) -> Result<Value> {
        match place {
            Place::Tuple(places) => places.iter().map(|it| self.read(it)).collect::<Result<Vec<_>>>().map(Value::tuple),
            Place::Path(root, keys) => match (self.root(*root), &keys[..]) {
                (value, []) => Ok(value.clone()),
                (value, [key, rest @ ..]) => {
                    rest.iter().try_fold(access::index(value, key)?, |it, key| access::index(&it, key))
                }
            },
        }
    }

    pub(super) fn write(&mut self, place: &Place, mut value: Value) -> Result<()> {
        let (root, keys) = match place {
            Place::Path(root, keys) => (*root, keys),
            Place::Tuple(places) => {
                let items = access::unpack(&value, places.len())?;
                return places.iter().zip(items).try_for_each(|(place, item)| self.write(place, item));
            }
        };
        match root {
            Root::Field(index) if keys.is_empty() => value = fields::stored(&self.part().variant, index, value)?,
            Root::Field(_) => keys.iter().chain([&value]).try_for_each(fields::admit)?,
            Root::Local(_) => {}
        }
        access::store(self.root(root), keys, value)
    }

    #[inline(never)]
    pub(super) fn assign(&mut self, place: &Expr, operator: Option<Binary>, value: &Expr) -> Flow<()> {
        let span = place.span.to(value.span);
        let value = self.eval(value)?;
        if let ExprKind::Local(slot) = place.kind {
            return Ok(self.assign_local(self.base + slot, operator, value)?);
        }
        let place = self.locate(place)?;
        match (operator, &place) {
            (None, _) if self.watcher.is_some() => self.write_watched(&place, value, span)?,
            (Some(operator), _) if self.watcher.is_some() && self.read(&place)?.to_size().is_none() => {
                let mut current = self.read(&place)?;
                self.operate(&mut current, operator, &value)?;
                self.write_watched(&place, current, span)?;
            }
            (None, _) => self.write(&place, value)?,
            (Some(operator), Place::Path(root @ Root::Local(_), keys)) => {
                // Taken out, so that a list or a set grows in place.
                let mut whole = std::mem::take(self.root(*root));
                let result = access::update(&mut whole, keys, |item| self.operate(item, operator, &value));
                *self.root(*root) = whole;
                result?;
            }
            (Some(operator), _) => {
                let mut current = self.read(&place)?;
                self.operate(&mut current, operator, &value)?;
                self.write(&place, current)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn assign_local(&mut self, index: usize, operator: Option<Binary>, value: Value) -> Result<()> {
        let Some(operator) = operator else {
            self.stack[index] = value;
            return Ok(());
        };
        let mut whole = std::mem::take(&mut self.stack[index]);
        let result = self.operate(&mut whole, operator, &value);
        self.stack[index] = whole;
        result
    }

    /// Empties a variable that a call will write back, so that the callee changes the value in place and copies nothing.
    pub(super) fn lend(&mut self, index: usize) {
        if index >= self.kept {
            self.stack[index] = Value::None;
        }
    }

    #[inline(never)]
    pub(super) fn swap(&mut self, first: &Expr, second: &Expr, span: Span) -> Flow<()> {
        let first = self.locate(first)?;
        let second = self.locate(second)?;
        let of_first = self.read(&first)?;
        let of_second = self.read(&second)?;
        self.write(&first, of_second.clone())?;
        self.write(&second, of_first.clone())?;
        self.tell(Deed::Swapped(&of_first, &of_second), span);
        Ok(())
    }
}
