//! Collections whose items or ends may be unknown, and comparisons.

use std::cmp::Ordering;

use hissho_automata::{Formula, Function, Linear, Numeration};
use hissho_base::mistake;
use num_bigint::BigInt;
use num_traits::One;

use super::arithmetic::comparable;
use super::evaluator::Evaluator;
use super::opaque::{Operation, is_long};
use super::values::{Flow, Range, Symbolic, unreadable};
use crate::builtins::{access, operators};
use crate::check::tree::{Binary, Collect, Comparison};
use crate::value::{Kind, List, Value};

const MOST_ITEMS: usize = 10_000;
/// An argument from a known range that is longer stays unknown.
const LONGEST_UNROLLED: usize = 16;
pub const FEW_VALUES: usize = 64;

/// Of a known range, or of a set or a list of integers, as pairs of ends.
fn runs(collection: &Value) -> Option<Vec<[BigInt; 2]>> {
    if let Some(range) = long_range(collection) {
        return Some(vec![[range.first.constant, range.last.constant]]);
    }
    let mut runs: Vec<[BigInt; 2]> = Vec::new();
    for item in collection.items().ok()? {
        let number = Symbolic::Known(item).as_number()?;
        match runs.last_mut() {
            Some([_, last]) if &*last + 1 == number => *last = number,
            _ => runs.push([number.clone(), number]),
        }
    }
    Some(runs).filter(|runs| runs.len() <= MOST_ITEMS)
}

pub fn long_range(collection: &Value) -> Option<Range> {
    let Value::List(list) = collection else { return None };
    let List::Range { start, len } = **list else { return None };
    let [first, last] = [start, start + (len.checked_sub(1)? as i64)].map(Linear::number);
    (len > LONGEST_UNROLLED).then(|| Range { kind: Kind::List, first, last, step: BigInt::one() })
}

/// That the number is an item of a collection of integers.
pub fn membership(number: &Linear, collection: &Value) -> Option<Formula> {
    let within = |[first, last]: [BigInt; 2]| match first == last {
        true => Formula::equal(number.clone(), Linear::number(first)),
        false => {
            Formula::at_most(Linear::number(first), number.clone())
                & Formula::at_most(number.clone(), Linear::number(last))
        }
    };
    Some(Formula::any(runs(collection)?.into_iter().map(within)))
}

impl Evaluator<'_> {
    /// On a path for each of its values.
    pub fn known_if_bounded(&mut self, value: &Symbolic) -> Flow<Option<Value>> {
        Ok(match value {
            Symbolic::Known(value) => Some(value.clone()),
            Symbolic::Integer(number) => self.path.value_of(number)?.map(Value::from),
            Symbolic::Square(factor, root) => self.path.value_of(root)?.map(|root| (factor * root.pow(2)).into()),
            Symbolic::Ratio(above, below) => {
                self.path.value_of(above)?.map(|above| num_rational::BigRational::new(above, below.clone()).into())
            }
            Symbolic::Items(..) | Symbolic::Range(_) => {
                let mut items = Vec::new();
                for item in self.items(value)? {
                    let Some(item) = self.known_if_bounded(&item)? else { return Ok(None) };
                    items.push(Symbolic::Known(item));
                }
                Symbolic::collection(value.kind(), items).as_known().cloned()
            }
            _ => None,
        })
    }

    /// The same, where that is better than what could be made of it as an unknown.
    pub fn known_if_few(&mut self, value: &Symbolic) -> Flow<Option<Symbolic>> {
        let Symbolic::Integer(number) = value else { return Ok(None) };
        Ok(self.path.value_among(number, FEW_VALUES)?.map(|number| Symbolic::Known(number.into())))
    }

    pub fn known(&mut self, value: &Symbolic) -> Flow<Value> {
        self.known_if_bounded(value)?.ok_or_else(|| unreadable("this use of a number without a small bound"))
    }

    pub fn all_known(&mut self, values: &[Symbolic]) -> Flow<Vec<Value>> {
        values.iter().map(|value| self.known(value)).collect()
    }

    pub fn integer(&mut self, value: &Symbolic) -> Flow<Linear> {
        value.as_linear().map_or_else(|| Ok(Linear::number(self.known(value)?.as_big()?)), Ok)
    }

    pub fn range(&mut self, first: &Symbolic, last: &Symbolic) -> Flow {
        if let (Symbolic::Known(first), Symbolic::Known(last)) = (first, last) {
            return Ok(Symbolic::Known(operators::range(first, last)?));
        }
        let [first, last] = [self.integer(first)?, self.integer(last)?];
        Ok(Symbolic::Range(Range { kind: Kind::List, first, last, step: BigInt::one() }))
    }

    pub fn items(&mut self, collection: &Symbolic) -> Flow<Vec<Symbolic>> {
        match collection {
            Symbolic::Items(_, items) => Ok(items.clone()),
            Symbolic::Known(value) if value.size()? <= MOST_ITEMS => Ok(value.items()?.map(Symbolic::Known).collect()),
            Symbolic::Range(Range { first, last, step, .. }) => {
                let mut items = Vec::new();
                let mut next = first.clone();
                while self.path.at_most(&next, last)? {
                    self.step()?;
                    items.push(next.clone().into());
                    next.constant += step;
                }
                Ok(items)
            }
            Symbolic::Known(_) => Err(unreadable("so long a collection")),
            Symbolic::Digits(..) => Err(unreadable("this use of all the digits of a number")),
            Symbolic::Opaque(_) => Err(unreadable("a collection that is computed")),
            _ => Err(mistake!("expected a collection, found {}", collection.kind().noun()).into()),
        }
    }

    pub fn collected(&mut self, collect: Collect, items: Vec<Symbolic>) -> Flow {
        if collect == Collect::List {
            return Ok(Symbolic::collection(Kind::List, items));
        } else if collect == Collect::Map || items.iter().all(|item| item.as_known().is_some()) {
            return Ok(Symbolic::Known(operators::collect(collect, self.all_known(&items)?.into())?));
        }
        let mut members: Vec<Symbolic> = Vec::new();
        for item in self.sorted(items)? {
            if !members.last().map_or(Ok(false), |last| self.are_equal(last, &item))? {
                members.push(item);
            }
        }
        Ok(Symbolic::collection(Kind::Set, members))
    }

    pub fn sorted(&mut self, items: Vec<Symbolic>) -> Flow<Vec<Symbolic>> {
        let mut sorted: Vec<Symbolic> = Vec::new();
        for item in items {
            let mut at = sorted.len();
            if item.kind().family() == Kind::Set {
                return Err(unreadable("the order of sets"));
            }
            while at > 0 && self.compare(&item, Comparison::Less, &sorted[at - 1])? {
                at -= 1;
            }
            sorted.insert(at, item);
        }
        Ok(sorted)
    }

    /// As the members of collections are compared: values of different kinds just differ.
    pub fn are_equal(&mut self, a: &Symbolic, b: &Symbolic) -> Flow<bool> {
        match (a, b) {
            (Symbolic::Known(a), Symbolic::Known(b)) => Ok(a == b),
            _ if a.kind().family() != b.kind().family() => Ok(false),
            _ if let Some([a, b]) = comparable(a, b) => self.path.equal(&a, &b),
            _ if matches!(a.kind(), Kind::List | Kind::Tuple | Kind::Set) => {
                let [a, b] = [self.items(a)?, self.items(b)?];
                let is_as_long = a.len() == b.len();
                a.iter().zip(&b).try_fold(is_as_long, |so_far, (a, b)| Ok(so_far && self.are_equal(a, b)?))
            }
            _ => Ok(self.known(a)? == self.known(b)?),
        }
    }

    pub fn compare(&mut self, left: &Symbolic, comparison: Comparison, right: &Symbolic) -> Flow<bool> {
        use Comparison::*;
        let is_blank = |value: &Symbolic| value.as_known().is_some_and(operators::is_blank);
        let is_alike = left.kind().family() == right.kind().family();
        match (left, comparison, right) {
            (Symbolic::Known(left), _, Symbolic::Known(right)) => Ok(operators::compare(left, comparison, right)?),
            _ if let Some(holds) = self.opaque_comparison(left, comparison, right)? => Ok(holds),
            (_, In | NotIn, _) => Ok(self.contains(right, left)? == (comparison == In)),
            (_, Equal | NotEqual, _) if is_alike || is_blank(left) || is_blank(right) => {
                Ok(self.are_equal(left, right)? == (comparison == Equal))
            }
            _ if !is_alike => {
                Err(mistake!("cannot compare {} with {}", left.kind().noun(), right.kind().noun()).into())
            }
            _ if let Some([a, b]) = comparable(left, right) => match comparison {
                LessOrEqual | Greater => Ok(self.path.at_most(&a, &b)? == (comparison == LessOrEqual)),
                _ => Ok(self.path.at_most(&b, &a)? == (comparison == GreaterOrEqual)),
            },
            _ if matches!(left.kind(), Kind::List | Kind::Tuple) => {
                let [a, b] = [self.items(left)?, self.items(right)?];
                for (a, b) in a.iter().zip(&b) {
                    if a.kind().family() == Kind::Set {
                        return Err(unreadable("the order of sets"));
                    } else if !self.are_equal(a, b)? {
                        return self.compare(a, comparison, b);
                    }
                }
                Ok(operators::holds(Ord::cmp(&a.len(), &b.len()), comparison) == Some(true))
            }
            _ => Ok(operators::compare(&self.known(left)?, comparison, &self.known(right)?)?),
        }
    }

    pub fn contains(&mut self, collection: &Symbolic, item: &Symbolic) -> Flow<bool> {
        match (collection, item.as_linear()) {
            (Symbolic::Known(all), Some(number)) if let Some(formula) = membership(&number, all) => {
                self.path.decide(formula)
            }
            (Symbolic::Range(Range { first, last, step, .. }), Some(number)) => {
                Ok(self.path.at_most(first, &number)?
                    && self.path.at_most(&number, last)?
                    && self.path.decide(Formula::is_multiple(number - first.clone(), step.clone()))?)
            }
            (Symbolic::Digits(Numeration::ZECKENDORF, of), Some(number)) => {
                let image = |function, arguments: &[Linear]| Linear::image(function, Numeration::ZECKENDORF, arguments);
                Ok(self.path.at_most(&Linear::number(1), &number)?
                    && self.path.equal(&image(Function::LowestPlace, std::slice::from_ref(&number)), &number)?
                    && self.path.equal(&image(Function::And, &[number.clone(), of.clone()]), &number)?)
            }
            _ => self.items(collection)?.iter().try_fold(false, |so_far, it| Ok(so_far || self.are_equal(it, item)?)),
        }
    }

    /// An index of a list has few values, once it is within the list.
    pub fn key(&mut self, container: &Symbolic, key: &Symbolic) -> Flow<Value> {
        if let (Symbolic::Integer(index), Kind::List | Kind::Tuple) = (key, container.kind()) {
            let length = Linear::number(self.items(container)?.len());
            if !self.path.at_most(&Linear::number(1), index)? || !self.path.at_most(index, &length)? {
                return Err(mistake!("an index is outside its list").into());
            }
        }
        self.known(key)
    }

    /// A map's value for the key, if it has one.
    pub fn look_up(&mut self, map: &crate::value::Map, key: &Symbolic) -> Flow<Option<Symbolic>> {
        for (own, value) in map {
            if self.are_equal(&Symbolic::Known(own.clone()), key)? {
                return Ok(Some(Symbolic::Known(value.clone())));
            }
        }
        Ok(None)
    }

    pub fn index(&mut self, container: &Symbolic, key: &Symbolic) -> Flow {
        let is_opaque = matches!(container, Symbolic::Opaque(_)) || is_long(container) && key.as_known().is_none();
        match container {
            _ if is_opaque && let Some(item) = self.opaque(Operation::Index, &[container, key])? => Ok(item),
            Symbolic::Digits(numeration, of) if key.as_number().is_some_and(|it| it.is_one()) => {
                Ok(end_of_digits(*numeration, of, Ordering::Greater))
            }
            Symbolic::Known(Value::Map(map)) if key.as_known().is_none() => {
                Ok(self.look_up(map, key)?.ok_or_else(|| mistake!("a map lacks a key"))?)
            }
            Symbolic::Known(known) => Ok(Symbolic::Known(access::index(known, &self.key(container, key)?)?)),
            _ if matches!(container.kind(), Kind::List | Kind::Tuple) => {
                let mut items = self.items(container)?;
                let at = access::offset(&self.key(container, key)?, items.len())?;
                Ok(items.swap_remove(at.ok_or_else(|| mistake!("an index is outside its list"))?))
            }
            _ => Err(mistake!("{} cannot be indexed", container.kind().noun()).into()),
        }
    }

    pub fn slice(&mut self, container: &Symbolic, ends: &[Symbolic]) -> Flow {
        let ends = self.all_known(ends)?;
        let slice = |value: &Value| Ok(access::slice(value, &ends[0], &ends[1])?);
        match container.kind() {
            Kind::List | Kind::Tuple if container.as_known().is_none() => self.rearranged(container, slice),
            _ => slice(&self.known(container)?).map(Symbolic::Known),
        }
    }

    /// For an operation that makes a list of some items, whatever they are: it is done on their indices.
    pub fn rearranged(&mut self, collection: &Symbolic, operate: impl FnOnce(&Value) -> Flow<Value>) -> Flow {
        let items = self.items(collection)?;
        let indices = operate(&Value::list(0..items.len()))?;
        let picked = indices.items()?.map(|index| Ok(items[index.as_count()?].clone())).collect::<Flow<_>>()?;
        Ok(Symbolic::collection(Kind::List, picked))
    }

    pub fn on_collections(&mut self, left: &Symbolic, operator: Binary, right: &Symbolic) -> Flow<Option<Symbolic>> {
        let each = |this: &mut Self, pairs: Vec<(Symbolic, Symbolic)>| {
            let results = pairs.iter().map(|(a, b)| this.binary(a, operator, b)).collect::<Flow<_>>()?;
            Ok(Some(Symbolic::collection(Kind::Tuple, results)))
        };
        match (left.kind(), operator, right.kind()) {
            (Kind::List, Binary::Add, Kind::List) => {
                Ok(Some(Symbolic::collection(Kind::List, [self.items(left)?, self.items(right)?].concat())))
            }
            (Kind::Tuple, Binary::Add | Binary::Subtract, Kind::Tuple) => {
                let [a, b] = [self.items(left)?, self.items(right)?];
                if a.len() == b.len() { each(self, a.into_iter().zip(b).collect()) } else { Ok(None) }
            }
            (Kind::Tuple, Binary::Multiply | Binary::FloorDivide, Kind::Integer) => {
                let pairs = self.items(left)?.into_iter().map(|item| (item, right.clone())).collect();
                each(self, pairs)
            }
            (Kind::Integer, Binary::Multiply, Kind::Tuple) => self.on_collections(right, operator, left),
            (Kind::Set, Binary::And, Kind::Set)
                if matches!((left, right), (Symbolic::Range(_), Symbolic::Known(_))) =>
            {
                self.on_collections(right, operator, left)
            }
            (Kind::Set, Binary::And | Binary::Subtract, Kind::Set) => {
                let mut kept = Vec::new();
                for member in self.items(left)? {
                    if self.contains(right, &member)? == (operator == Binary::And) {
                        kept.push(member);
                    }
                }
                Ok(Some(Symbolic::collection(Kind::Set, kept)))
            }
            (Kind::Set, Binary::Or, Kind::Set) => {
                let all = [self.items(left)?, self.items(right)?].concat();
                self.collected(Collect::Set, all).map(Some)
            }
            _ => Ok(None),
        }
    }
}

/// The item for the greatest place or for the least.
pub fn end_of_digits(numeration: Numeration, of: &Linear, end: Ordering) -> Symbolic {
    let image = |function| Linear::image(function, numeration, std::slice::from_ref(of));
    match (numeration, end) {
        (Numeration::Base(_), Ordering::Greater) => image(Function::LeadingDigit),
        (Numeration::Base(base), _) => of.remainder(&base.into()),
        (_, Ordering::Greater) => image(Function::HighestPlace),
        _ => image(Function::LowestPlace),
    }
    .into()
}
