//! Sort order, equality and hashing. All three agree; [`Value::is_identical`] is finer.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use hissho_base::memory::with_stack;
use hissho_theory::forms::with_forms;
use num_rational::BigRational;

use super::sharing::Visits;
use super::{Callable, Function, List, Map, Part, Position, Record, Set, State, Value};

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            (Value::Symbol(a), Value::Symbol(b)) => a.cmp(b),
            (Value::Tuple(_), Value::Tuple(_)) if let (Some(a), Some(b)) = (self.to_pair(), other.to_pair()) => {
                a.cmp(&b)
            }
            _ => compare(self, other, &mut Visits::default()),
        }
    }
}

fn compare(left: &Value, right: &Value, visits: &mut Visits) -> Ordering {
    match (left.bare(), right.bare()) {
        (Value::Int(a), Value::Int(b)) => a.cmp(b),
        (Value::Symbol(a), Value::Symbol(b)) => a.cmp(b),
        (left, right) if visits.is_repeat(left, right) => Ordering::Equal,
        (left, right) => with_stack(|| compare_others(left, right, visits)),
    }
}

fn compare_others(left: &Value, right: &Value, visits: &mut Visits) -> Ordering {
    match (left, right) {
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Str(a), Value::Str(b)) => a.cmp(b),
        (Value::Tuple(a), Value::Tuple(b)) if Arc::ptr_eq(a, b) => Ordering::Equal,
        (Value::Tuple(a), Value::Tuple(b)) => compare_items(a.iter(), b.iter(), visits),
        (Value::List(a), Value::List(b)) if Arc::ptr_eq(a, b) => Ordering::Equal,
        (Value::List(a), Value::List(b)) => compare_lists(a, b, visits),
        (Value::Map(a), Value::Map(b)) => compare_items(keys_and_values(a), keys_and_values(b), visits),
        (Value::Grid(a), Value::Grid(b)) => (a.values(), a.board).cmp(&(b.values(), b.board)),
        (Value::Cells(a), Value::Cells(b)) => a.iter().cmp(b.iter()),
        (Value::Set(a), Value::Set(b)) if let (Set::Runs(a), Set::Runs(b)) = (&**a, &**b) => a.compare(b),
        (Value::Set(_) | Value::Cells(_), Value::Set(_) | Value::Cells(_)) => {
            compare_items(left.items().into_iter().flatten(), right.items().into_iter().flatten(), visits)
        }
        (Value::Function(a), Value::Function(b)) => function_key(a).cmp(&function_key(b)),
        (Value::Position(a), Value::Position(b)) => a.cmp(b),
        (Value::Form(a), Value::Form(b)) if a == b => Ordering::Equal,
        (Value::Form(a), Value::Form(b)) => with_forms(|forms| forms.order(*a, *b)),
        (Value::Record(a), Value::Record(b)) => compare_records(a, b),
        _ if left.is_number() && right.is_number() => compare_numbers(left, right),
        _ => left.kind().family().cmp(&right.kind().family()),
    }
}

fn keys_and_values(map: &Map) -> impl Iterator<Item = &Value> {
    map.iter().flat_map(|(key, value)| [key, value])
}

/// A prefix precedes what it starts.
fn compare_items<V: Borrow<Value>>(
    mut left: impl Iterator<Item = V>,
    mut right: impl Iterator<Item = V>,
    visits: &mut Visits,
) -> Ordering {
    loop {
        let order = match (left.next(), right.next()) {
            (Some(a), Some(b)) => compare(a.borrow(), b.borrow(), visits),
            (a, b) => return a.is_some().cmp(&b.is_some()),
        };
        if order.is_ne() {
            return order;
        }
    }
}

fn compare_lists(left: &List, right: &List, visits: &mut Visits) -> Ordering {
    match (left, right) {
        (List::Items(a), List::Items(b)) => compare_items(a.iter(), b.iter(), visits),
        (List::Range { len: a, .. }, List::Range { len: b, .. }) => (left.get(0), a).cmp(&(right.get(0), b)),
        // Both are constant between one end of a run and the next.
        (List::Runs { ends: a, .. }, List::Runs { ends: b, .. }) => {
            let mut starts = [&[0][..], a, b].concat();
            starts.sort_unstable();
            starts
                .into_iter()
                .map(|at| left.get(at).cmp(&right.get(at)))
                .find(|it| it.is_ne())
                .unwrap_or(Ordering::Equal)
        }
        _ => compare_items(left.iter(), right.iter(), visits),
    }
}

fn compare_records(left: &Record, right: &Record) -> Ordering {
    let details = |record: &Record| record.view.as_ref().map(|view| view.details());
    (left.kind, &left.fields).cmp(&(right.kind, &right.fields)).then_with(|| details(left).cmp(&details(right)))
}

/// Exact, also between a float and an integer that no float equals.
fn compare_numbers(left: &Value, right: &Value) -> Ordering {
    let key = |number: &Value| match number {
        Value::Float(float) if float.is_infinite() => (float.signum() as i8, None),
        Value::Float(float) => (0, BigRational::from_float(*float)),
        _ => (0, number.to_exact()),
    };
    match (left, right) {
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b).unwrap_or(Ordering::Equal),
        (Value::Big(a), Value::Big(b)) => a.cmp(b),
        _ => match (key(left), key(right)) {
            // The library's own comparison recurses once for each term of the continued fraction.
            ((_, Some(a)), (_, Some(b))) => (a.numer() * b.denom()).cmp(&(b.numer() * a.denom())),
            ((a, _), (b, _)) => a.cmp(&b),
        },
    }
}

fn function_key(function: &Function) -> impl Ord {
    let text = (function.callable == Callable::Parsed).then_some(&function.label);
    (function.callable, text, &function.captures[..], &function.context)
}

impl Ord for Part {
    fn cmp(&self, other: &Part) -> Ordering {
        fn rules(part: &Part) -> impl Ord {
            (&part.variant.game().name, part.variant.game().id, &part.variant.settings.parameters)
        }
        let is_same = Arc::ptr_eq(&self.variant, &other.variant);
        let by_rules = if is_same { Ordering::Equal } else { rules(self).cmp(&rules(other)) };
        by_rules.then_with(|| {
            (&self.state.fields, self.is_negated, self.state.turn).cmp(&(
                &other.state.fields,
                other.is_negated,
                other.state.turn,
            ))
        })
    }
}

impl Ord for Position {
    fn cmp(&self, other: &Position) -> Ordering {
        (&self.parts, self.is_misere).cmp(&(&other.parts, other.is_misere))
    }
}

macro_rules! derive_from_order {
    ($($type:ty),*) => {$(
        impl PartialOrd for $type {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl PartialEq for $type {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }

        impl Eq for $type {}
    )*};
}

derive_from_order!(Value, Part, Position);

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        /// Enough to tell most values apart, so that hashing a vast one is quick.
        const ITEMS_HASHED: usize = 8_192;
        self.hash_some(state, &mut { ITEMS_HASHED });
    }
}

impl Value {
    fn hash_some<H: Hasher>(&self, state: &mut H, items_left: &mut usize) {
        match self {
            Value::Int(number) => number.hash(state),
            Value::Float(number) if Value::Int(*number as i64) == *self => (*number as i64).hash(state),
            // No float equals it, and its neighbours would round to the same one.
            Value::Big(big) if big.bits() - big.trailing_zeros().unwrap_or(0) > f64::MANTISSA_DIGITS.into() => {
                big.hash(state)
            }
            Value::Float(_) | Value::Big(_) | Value::Fraction(_) => self.as_float().ok().map(f64::to_bits).hash(state),
            Value::None | Value::Record(_) => {}
            Value::Item(item) => item.value.hash_some(state, items_left),
            Value::Bool(truth) => truth.hash(state),
            Value::Form(form) => form.hash(state),
            Value::Symbol(symbol) => symbol.hash(state),
            Value::Str(text) => text.hash(state),
            Value::Grid(grid) => grid.values().hash(state),
            Value::Map(map) => hash_items(keys_and_values(map), state, items_left),
            Value::Function(function) => {
                function.callable.hash(state);
                hash_items(function.captures.iter(), state, items_left);
            }
            Value::Position(position) => position.hash(state),
            Value::Tuple(_) | Value::List(_) | Value::Set(_) | Value::Cells(_) => {
                self.to_size().hash(state);
                hash_items(self.items().into_iter().flatten(), state, items_left);
            }
        }
    }
}

fn hash_items<H: Hasher>(mut items: impl Iterator<Item = impl Borrow<Value>>, state: &mut H, items_left: &mut usize) {
    with_stack(|| {
        while let Some(item) = items.next().filter(|_| *items_left > 0) {
            *items_left -= 1;
            item.borrow().hash_some(state, items_left);
        }
    })
}

impl Hash for Part {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.variant.game().id, &self.state).hash(state);
    }
}

impl Hash for Position {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.parts.hash(state);
    }
}

impl Value {
    /// Whether no program can tell the two apart: unlike `==`, this separates `1` from `1.0`, and cells
    /// from plain sets and from cells of other boards. Caches and the compiler need it.
    pub fn is_identical(&self, other: &Value) -> bool {
        self.matches_exactly(other, &mut Visits::default())
    }

    fn matches_exactly(&self, other: &Value, visits: &mut Visits) -> bool {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Item(..), _) | (_, Value::Item(..)) => self.bare().matches_exactly(other.bare(), visits),
            _ if visits.is_repeat(self, other) => true,
            (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
            (Value::Cells(a), Value::Cells(b)) => a.board == b.board && a.bits == b.bits,
            (Value::List(a), Value::List(b)) if Arc::ptr_eq(a, b) => true,
            (Value::Set(a), Value::Set(b)) if Arc::ptr_eq(a, b) => true,
            (Value::Map(a), Value::Map(b)) if Arc::ptr_eq(a, b) => true,
            (Value::List(a), Value::List(b)) if a.is_range() && b.is_range() => self == other,
            (Value::List(a), Value::List(b)) if a.runs().is_some() && b.runs().is_some() => self == other,
            (Value::Set(a), Value::Set(b)) if let (Set::Runs(a), Set::Runs(b)) = (&**a, &**b) => a == b,
            (Value::Tuple(_), Value::Tuple(_)) | (Value::List(_), Value::List(_)) | (Value::Set(_), Value::Set(_)) => {
                let mut pairs = self.items().into_iter().flatten().zip(other.items().into_iter().flatten());
                self.size() == other.size() && with_stack(|| pairs.all(|(a, b)| a.matches_exactly(&b, visits)))
            }
            (Value::Map(a), Value::Map(b)) => {
                let mut pairs = keys_and_values(a).zip(keys_and_values(b));
                a.len() == b.len() && with_stack(|| pairs.all(|(a, b)| a.matches_exactly(b, visits)))
            }
            (Value::Function(a), Value::Function(b)) => {
                self == other && with_stack(|| all_identical(&a.captures, &b.captures))
            }
            (Value::Position(a), Value::Position(b)) => {
                a == b && a.origins == b.origins && a.parts.iter().zip(&b.parts).all(|(a, b)| a.is_identical(b))
            }
            _ => self.kind() == other.kind() && self == other,
        }
    }
}

pub fn all_identical(left: &[Value], right: &[Value]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(a, b)| a.is_identical(b))
}

impl Part {
    pub fn is_identical(&self, other: &Part) -> bool {
        (self.variant.id, self.is_negated) == (other.variant.id, other.is_negated)
            && self.state.is_identical(&other.state)
    }
}

impl State {
    fn is_identical(&self, other: &State) -> bool {
        self.turn == other.turn && all_identical(&self.fields, &other.fields)
    }
}

/// A key that is equal only to what is identical.
#[derive(Clone)]
pub struct Exact<T>(pub T);

impl<T: Hash> Hash for Exact<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

macro_rules! exact_keys {
    ($($type:ty => $is_identical:path),*) => {$(
        impl PartialEq for Exact<$type> {
            fn eq(&self, other: &Self) -> bool {
                $is_identical(&self.0, &other.0)
            }
        }

        impl Eq for Exact<$type> {}
    )*};
}

exact_keys!(Value => Value::is_identical, Vec<Value> => all_identical);
exact_keys!(State => State::is_identical, Part => Part::is_identical);
