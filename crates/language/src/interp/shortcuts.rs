//! The commonest phrases on integers and lists, done without copying a value.
//!
//! Each either does just what the plain walk would, or does nothing and says so. None ever fails: whatever could is
//! left to the plain walk, which words the error.

use std::sync::Arc;

use hissho_base::Span;

use super::{Deed, Machine};
use crate::builtins::{arithmetic, operators};
use crate::check::tree::{Argument, Binary, Comparison, Expr, ExprKind, Function, Pattern, Slot};
use crate::value::{List, Value};

#[cfg(feature = "switchable-shortcuts")]
thread_local! {
    /// Lets a test compare with the plain walk.
    pub static ARE_OFF: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

#[inline(always)]
fn are_on() -> Option<()> {
    #[cfg(feature = "switchable-shortcuts")]
    return (!ARE_OFF.get()).then_some(());
    #[cfg(not(feature = "switchable-shortcuts"))]
    Some(())
}

/// A literal, a local, or an element of a local list.
#[inline(always)]
fn peek<'v>(frame: &'v [Value], expr: &'v Expr) -> Option<&'v Value> {
    match &expr.kind {
        ExprKind::Local(slot) => frame.get(*slot),
        ExprKind::Literal(value) => Some(value),
        _ => element(frame, expr).and_then(|(slot, at)| elements(frame, slot)?.get(at)),
    }
}

#[inline(always)]
fn elements(frame: &[Value], slot: Slot) -> Option<&[Value]> {
    if let Value::List(list) = frame.get(slot)?
        && let List::Items(items) = &**list
    {
        Some(items)
    } else {
        None
    }
}

/// The slot of the list, and an offset that may still be past its end.
#[inline(always)]
fn element(frame: &[Value], expr: &Expr) -> Option<(Slot, usize)> {
    let ExprKind::Index(parts) = &expr.kind else { return None };
    let ExprKind::Local(slot) = parts[0].kind else { return None };
    Some((slot, usize::try_from(word(frame, &parts[1])?).ok()?.checked_sub(1)?))
}

#[inline(always)]
fn simple_word(frame: &[Value], expr: &Expr) -> Option<i64> {
    let value = match &expr.kind {
        ExprKind::Local(slot) => frame.get(*slot)?,
        ExprKind::Literal(value) => value,
        _ => return None,
    };
    if let Value::Int(number) = value { Some(*number) } else { None }
}

/// A small integer that is no item: a local, a literal, or one run of operators on those.
#[inline(always)]
fn word(frame: &[Value], expr: &Expr) -> Option<i64> {
    let ExprKind::Binary(first, rest) = &expr.kind else { return simple_word(frame, expr) };
    rest.iter().try_fold(simple_word(frame, first)?, |left, (operator, operand)| {
        operate(left, *operator, simple_word(frame, operand)?)
    })
}

#[inline(always)]
fn operate(left: i64, operator: Binary, right: i64) -> Option<i64> {
    match operator {
        Binary::Add => left.checked_add(right),
        Binary::Subtract => left.checked_sub(right),
        _ => arithmetic::on_words(left, operator, right),
    }
}

impl Machine<'_> {
    #[inline(always)]
    fn frame(&self) -> Option<&[Value]> {
        are_on().and_then(|()| self.stack.get(self.base..))
    }

    #[inline(always)]
    pub(super) fn quick_value(&self, expr: &Expr) -> Option<Value> {
        match expr.kind {
            ExprKind::Binary(..) => word(self.frame()?, expr).map(Value::Int),
            _ => peek(self.frame()?, expr).cloned(),
        }
    }

    #[inline(always)]
    pub(super) fn quick_comparison(&mut self, first: &Expr, rest: &[(Comparison, Expr)]) -> Option<bool> {
        let ([(comparison, second)], frame) = (rest, are_on().and_then(|()| self.stack.get(self.base..))?) else {
            return None;
        };
        let left = peek(frame, first)?;
        let right = peek(frame, second)?;
        let holds = operators::holds(left.to_int()?.cmp(&right.to_int()?), *comparison)?;
        if let Some(watcher) = &mut self.watcher
            && left.mark().or(right.mark()).is_some()
        {
            let deed = Deed::Compared { left, comparison: *comparison, right, holds };
            watcher.saw(deed, first.span.to(second.span), &self.stack);
        }
        Some(holds)
    }

    /// `i += 1`.
    #[inline(always)]
    pub(super) fn quick_update(&mut self, place: &Expr, operator: Binary, value: &Expr) -> Option<()> {
        let (ExprKind::Local(slot), right) = (&place.kind, word(self.frame()?, value)?) else { return None };
        let Value::Int(left) = &mut self.stack[self.base + slot] else { return None };
        operate(*left, operator, right).map(|result| *left = result)
    }

    /// `var (i, j) = (p - 1, r + 1)`.
    #[inline]
    pub(super) fn quick_pair(&mut self, pattern: &Pattern, value: &Expr) -> Option<()> {
        let (Pattern::Tuple(patterns, _), ExprKind::Tuple(values)) = (pattern, &value.kind) else { return None };
        let ([Pattern::Local(first), Pattern::Local(second)], [a, b]) = (&patterns[..], &values[..]) else {
            return None;
        };
        (self.stack[self.base + first], self.stack[self.base + second]) = (self.quick_value(a)?, self.quick_value(b)?);
        Some(())
    }

    /// Pushes the arguments of a call that has one for each parameter, and takes an `inout` variable out of its slot.
    /// Gives the indices in the stack of that variable and of its parameter.
    #[inline(always)]
    pub(super) fn quick_arguments(
        &mut self,
        function: &Function,
        arguments: &[Argument],
    ) -> Option<Option<(usize, usize)>> {
        let base = self.stack.len();
        let mut lent = None;
        are_on().filter(|()| arguments.len() == function.defaults.len() && !function.is_memo)?;
        self.stack.resize_with(base + function.code.slots, || Value::None);
        let (frame, parameters) = self.stack[self.base..].split_at_mut(base - self.base);
        for (at, (argument, formal)) in arguments.iter().zip(&function.signature.parameters).enumerate() {
            let parameter = &mut parameters[at];
            match (&argument.name, formal.is_inout, &argument.value.kind) {
                (None, true, ExprKind::Local(slot)) if lent.is_none() && self.base + slot >= self.kept => {
                    lent = Some((self.base + slot, base + at))
                }
                (None, false, _) if let Some(number) = word(frame, &argument.value) => {
                    std::mem::replace(parameter, Value::Int(number)).discard()
                }
                (None, false, _) if let Some(value) = peek(frame, &argument.value) => {
                    std::mem::replace(parameter, value.clone()).discard()
                }
                _ => {
                    self.stack.truncate(base);
                    return None;
                }
            }
        }
        lent.into_iter().for_each(|(variable, parameter)| self.stack.swap(variable, parameter));
        Some(lent)
    }

    /// The elements of a local list that nothing else shares.
    #[inline(always)]
    fn elements_mut(&mut self, slot: Slot) -> Option<&mut [Value]> {
        let Value::List(list) = &mut self.stack[self.base + slot] else { return None };
        if let List::Items(items) = Arc::get_mut(list)? { Some(items) } else { None }
    }

    /// `swap A[i], A[j]`.
    #[inline]
    pub(super) fn quick_swap(&mut self, first: &Expr, second: &Expr, span: Span) -> Option<()> {
        let (slot, i) = element(self.frame()?, first)?;
        let (same, j) = element(self.frame()?, second)?;
        self.elements_mut(slot).filter(|items| slot == same && i.max(j) < items.len())?.swap(i, j);
        if let (Some(watcher), Some(items)) = (&mut self.watcher, elements(&self.stack[self.base..], slot))
            && items[i].mark().or(items[j].mark()).is_some()
        {
            watcher.saw(Deed::Swapped(&items[j], &items[i]), span, &self.stack);
        }
        Some(())
    }

    /// `A[k] = B[i]`.
    #[inline]
    pub(super) fn quick_store(&mut self, place: &Expr, value: &Expr) -> Option<()> {
        let (slot, at) = element(self.frame()?, place)?;
        let stored = self.quick_value(value)?;
        *self.elements_mut(slot)?.get_mut(at)? = stored;
        if let (Some(watcher), Some(items)) = (&mut self.watcher, elements(&self.stack[self.base..], slot))
            && items[at].mark().is_some()
        {
            watcher.saw(Deed::Wrote(&items[at]), place.span.to(value.span), &self.stack);
        }
        Some(())
    }
}
