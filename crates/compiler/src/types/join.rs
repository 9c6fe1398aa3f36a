//! The type that holds the values of two others, for where branches meet and loops come round.
//!
//! [`Type::Boxed`] holds everything, so there always is one.

use std::sync::Arc;

use hissho_language::builtins::operators::is_blank;
use hissho_language::check::tree::Collect;
use hissho_language::value::{Kind, List, Value};

use super::{
    DEEPEST, Domain, ListType, MOST_BITS, MOST_COLOURS, MOST_ITEMS, PackedType, PartialMapType, Shape, Type, is_deeper,
};
use crate::ir::Interval;

/// Values that are better kept as an index into a table than taken apart.
pub fn is_atom(value: &Value) -> bool {
    value.to_pair().is_some()
        || matches!(value.kind(), Kind::Symbol | Kind::String | Kind::Fraction | Kind::Integer | Kind::Bool)
}

impl Type {
    /// The type of just these values, or of little more.
    pub fn holding(values: impl IntoIterator<Item = Value>) -> Type {
        let (nones, values): (Vec<_>, Vec<_>) = values.into_iter().partition(|value| matches!(value, Value::None));
        let integers = values.iter().map(Value::to_int);
        let rest = match integers.collect::<Option<Vec<_>>>().map(Interval::around) {
            Some(None) => Type::Never,
            _ if values.iter().all(|value| value.is_identical(&values[0])) => Type::Const(values[0].clone()),
            Some(Some(range)) => Type::Int(range),
            None if values.iter().all(|value| value.kind() == Kind::Bool) => Type::Bool,
            None if values.iter().all(is_atom)
                && let Some(domain) = Domain::sorted(values.clone(), MOST_BITS) =>
            {
                Type::Choice(domain)
            }
            None => Type::layers_of(values),
        };
        if nones.is_empty() { rest } else { rest.or_none() }
    }

    fn layers_of(values: impl IntoIterator<Item = Value>) -> Type {
        let values: Vec<_> = values.into_iter().collect();
        Type::of_sequences(&values).or_else(|| Type::of_sets(&values)).unwrap_or_else(|| {
            let layers = values.iter().map(Type::of);
            layers.reduce(|all, next| all.join_layers(&next).unwrap_or(Type::Boxed)).unwrap_or(Type::Never)
        })
    }

    /// What joining tuples or lists one by one gives, far sooner.
    fn of_sequences(values: &[Value]) -> Option<Type> {
        let kind = values.first().filter(|_| values.len() > 2)?.kind();
        let row = |value: &Value| {
            let is_range = matches!(value, Value::List(list) if matches!(**list, List::Range { .. }));
            (value.kind() == kind && !is_range && !is_deeper(value, DEEPEST)).then(|| value.to_vec().ok())?
        };
        let rows =
            values.iter().filter(|_| matches!(kind, Kind::Tuple | Kind::List)).map(row).collect::<Option<Vec<_>>>()?;
        let length = Interval::around(rows.iter().map(|row| row.len() as i64))?;
        let columns =
            || (0..length.high as usize).map(|at| Type::holding(rows.iter().map(|row| row[at].clone()))).collect();
        match (kind, length.as_point()) {
            (Kind::Tuple, size) => size.map(|_| Type::Product(Shape::Tuple, columns())),
            (_, Some(size)) if size as usize <= MOST_ITEMS => Some(Type::Product(Shape::List, columns())),
            _ => Some(Type::list(Type::holding(rows.concat()), length)),
        }
    }

    /// The same for plain sets.
    fn of_sets(values: &[Value]) -> Option<Type> {
        let members = values.iter().flat_map(|set| set.items().into_iter().flatten());
        let are_sets = values.len() > 2 && values.iter().all(|value| value.kind() == Kind::Set);
        are_sets.then(|| Domain::sorted(members, MOST_BITS).map_or(Type::Boxed, Type::Set))
    }

    fn or_none(self) -> Type {
        match self {
            Type::Never => Type::Const(Value::None),
            Type::Boxed => Type::Boxed,
            inner => Type::Optional(Arc::new(inner.shared())),
        }
    }

    /// Without `none` and `empty`, and with one layer of constants taken apart: what most operations work on.
    pub fn opened(&self) -> Type {
        match self {
            Type::Optional(inner) => inner.opened(),
            Type::Const(value) => Type::of(value),
            Type::Graph(graph) => graph.opened(),
            Type::Product(Shape::Sieve(Collect::List), _) => self.canonical(),
            Type::Choice(domain) => match Type::layers_of(domain.iter().filter(|value| !is_blank(value))) {
                Type::Boxed | Type::Never => self.clone(),
                opened => opened,
            },
            _ => self.clone(),
        }
    }

    /// The type for the same values in which each has only one form, lists aside.
    pub fn canonical(&self) -> Type {
        match self {
            Type::Choice(domain) => Type::holding(domain.iter()),
            Type::Product(Shape::Bag | Shape::Sieve(Collect::Set), _) => self.members().map_or(Type::Boxed, Type::Set),
            Type::Product(Shape::Sieve(_), slots) => {
                Type::list(self.item().canonical(), Interval::new(0, slots.len() as i64))
            }
            Type::Product(Shape::Fraction { is_reduced: false }, parts) => {
                let [numerator, denominator] = [0, 1].map(|at| parts[at].integers());
                Type::fraction(numerator.hull(Interval::point(0)), Interval::new(1, denominator.high), true)
            }
            Type::Graph(graph) => graph.opened().canonical(),
            Type::Product(shape, items) => Type::Product(shape.clone(), items.iter().map(Type::canonical).collect()),
            Type::Range(..) => self.as_list().map_or(Type::Boxed, |list| Type::List(Arc::new(list))),
            Type::List(list) => Type::list(list.item.canonical(), list.length),
            Type::Optional(inner) => inner.canonical().join(&Type::Const(Value::None)),
            _ => self.clone(),
        }
    }

    pub fn join(&self, other: &Type) -> Type {
        match (self, other) {
            _ if self == other => self.clone(),
            (Type::Never, only) | (only, Type::Never) => only.clone(),
            (Type::Boxed, _) | (_, Type::Boxed) => Type::Boxed,
            (Type::Const(_) | Type::Choice(_), Type::Const(_) | Type::Choice(_)) => {
                Type::holding(self.constants().into_iter().chain(other.constants()))
            }
            _ => match (self.without_none(), other.without_none()) {
                (None, None) => {
                    let joined =
                        self.join_forms(other).or_else(|| self.opened_whole().join_layers(&other.opened_whole()));
                    joined.unwrap_or_else(|| self.join_listed(other))
                }
                (a, b) => a.as_ref().unwrap_or(self).join(b.as_ref().unwrap_or(other)).or_none(),
            },
        }
    }

    pub fn constants(&self) -> Vec<Value> {
        match self {
            Type::Const(value) => vec![value.clone()],
            Type::Choice(domain) => domain.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Only if it can be `none`.
    fn without_none(&self) -> Option<Type> {
        let is_none = |value: &Value| matches!(value, Value::None);
        match self {
            Type::Optional(inner) => Some(inner.without_none().unwrap_or_else(|| Type::clone(inner))),
            _ => self
                .constants()
                .iter()
                .any(is_none)
                .then(|| Type::holding(self.constants().into_iter().filter(|it| !is_none(it)))),
        }
    }

    fn opened_whole(&self) -> Type {
        match self {
            Type::Const(_) | Type::Choice(_) => Type::layers_of(self.constants()),
            Type::Graph(graph) => graph.opened(),
            _ => self.clone(),
        }
    }

    /// Where one has a form that the other can be brought into.
    fn join_forms(&self, other: &Type) -> Option<Type> {
        [(self, other), (other, self)].into_iter().find_map(|(own, other)| match own {
            Type::Product(Shape::Fraction { .. }, _) => own.join_as_fractions(other),
            Type::Product(Shape::Text, _) => own.join_as_text(other),
            Type::Packed(list) => {
                let more = other.opened_whole().as_list().filter(|more| list.item.holds(&more.item))?;
                PackedType::new(&list.item, list.length.hull(more.length)).map(Type::from)
            }
            Type::Pooled(pool) => {
                let is_written_out = matches!(other, Type::Product(Shape::Bag | Shape::List, _) | Type::Const(_));
                (is_written_out && other.kind() == Some(pool.kind)).then(|| own.clone())
            }
            _ => None,
        })
    }

    /// Whether this canonical type has all the values of the other.
    pub fn holds(&self, other: &Type) -> bool {
        self.join(other).canonical().packed() == *self
    }

    fn join_as_fractions(&self, other: &Type) -> Option<Type> {
        let (a, b, is_reduced) = self.as_fraction()?;
        let (c, d, is_other_reduced) = other.as_fraction()?;
        Some(Type::fraction(a.hull(c), b.hull(d), is_reduced && is_other_reduced))
    }

    fn join_as_text(&self, other: &Type) -> Option<Type> {
        Some(Type::text(self.characters()?.join(&other.characters()?)))
    }

    /// The keys of a map, and the type of its values.
    pub fn as_map(&self) -> Option<(Domain, Type)> {
        match self {
            Type::Product(Shape::Map(keys), items) => {
                Some((keys.clone(), items.iter().fold(Type::Never, |all, item| all.join(item))))
            }
            Type::PartialMap(map) => Some((map.keys.clone(), map.item.clone())),
            _ => None,
        }
    }

    /// For mixed kinds, such as a small integer or `empty`.
    fn join_listed(&self, other: &Type) -> Type {
        let values = self.values(MOST_COLOURS).zip(other.values(MOST_COLOURS)).map(|(a, b)| [a, b].concat());
        values.filter(|values| values.iter().all(is_atom)).map_or(Type::Boxed, Type::holding)
    }

    fn join_layers(&self, other: &Type) -> Option<Type> {
        Some(match (self, other) {
            _ if self == other => (*self != Type::Boxed).then(|| self.clone())?,
            (Type::Int(a), Type::Int(b)) => Type::Int(a.hull(*b)),
            (Type::Range(a, b), Type::Range(c, d)) => Type::Range(a.hull(*c), b.hull(*d)),
            (Type::Product(shape, items), Type::Product(same, others))
                if shape == same && items.len() == others.len() && *shape != Shape::Bag =>
            {
                Type::Product(shape.clone(), items.iter().zip(others.iter()).map(|(a, b)| a.join(b)).collect())
            }
            (Type::Grid(board, a), Type::Grid(same, b)) if board == same => {
                Type::Grid(*board, a.union(b, MOST_COLOURS)?)
            }
            (&Type::Cells { board, .. }, rest) | (rest, &Type::Cells { board, .. }) => {
                let fits = match rest {
                    Type::Cells { board: same, .. } => board == *same,
                    _ => rest.members()?.iter().all(|member| board.find(&member).is_some()),
                };
                fits.then_some(Type::Cells { board, may_be_plain: true })?
            }
            _ if let (Some((a, first)), Some((b, second))) = (self.as_map(), other.as_map()) => {
                let is_settled = [self, other].iter().any(|it| matches!(it, Type::PartialMap(map) if map.is_settled));
                PartialMapType { is_settled, ..PartialMapType::new(a.union(&b, MOST_BITS)?, &first.join(&second))? }
                    .into()
            }
            _ if let Some(joined) = self.join_as_fractions(other).or_else(|| self.join_as_text(other)) => joined,
            _ if let (Some(a), Some(b)) = (self.as_list(), other.as_list()) => {
                let length = a.length.hull(b.length);
                let is_owned = a.is_owned || b.is_owned;
                Type::List(Arc::new(ListType { item: a.item.join(&b.item), length, is_owned }))
            }
            _ => Type::Set(self.members()?.union(&other.members()?, MOST_BITS)?),
        })
    }

    pub fn as_list(&self) -> Option<ListType> {
        let length = match self {
            Type::List(list) => return Some(ListType::clone(list)),
            Type::Product(Shape::List, items) => Interval::point(items.len() as i64),
            Type::Product(Shape::Sieve(Collect::List), slots) => Interval::new(0, slots.len() as i64),
            Type::Packed(list) => list.length,
            Type::Range(first, last) => last.combine(*first, |last, first| (last - first + 1).max(0)).0,
            _ => return None,
        };
        Some(ListType { item: self.item(), length, is_owned: false })
    }

    /// The possible members of a set or of cells, if a bit each is not too many.
    pub fn members(&self) -> Option<Domain> {
        match self {
            Type::Set(domain) => Some(domain.clone()),
            Type::Cells { board, .. } => Some(Domain::Cells(*board)),
            Type::Product(Shape::Sieve(Collect::Set), slots) => {
                Type::Product(Shape::Bag, slots.iter().map(Type::item).collect()).members()
            }
            Type::Product(Shape::Bag, items) if items.iter().all(Type::is_plain) => {
                let values = items.iter().map(|item| item.values(MOST_BITS)).collect::<Option<Vec<_>>>()?;
                Domain::sorted(values.concat(), MOST_BITS)
            }
            _ => None,
        }
    }

    /// A type for a loop's next attempt that holds `self` and `met`. It grows faster with each round, and then is
    /// boxed.
    pub fn widened(&self, met: &Type, round: usize) -> Type {
        const ROUNDS: usize = 12;
        match self.join(met) {
            joined if round == 0 || joined == *self => joined,
            joined if round < ROUNDS => self.leap(&joined, round),
            _ => Type::Boxed,
        }
    }

    fn leap(&self, joined: &Type, round: usize) -> Type {
        const LISTING_ROUNDS: usize = 4;
        let stretch = |old: &Interval, new: &Interval| {
            let low = if new.low >= old.low { new.low } else { new.low.signum().min(0) & i64::MIN };
            Interval::new(low, if new.high > old.high { i64::MAX } else { new.high })
        };
        match (self, joined) {
            _ if self == joined => joined.clone(),
            (Type::Int(old), Type::Int(new)) => Type::Int(stretch(old, new)),
            (Type::Range(a, b), Type::Range(c, d)) => Type::Range(stretch(a, c), stretch(b, d)),
            (Type::Product(_, old), Type::Product(shape, new)) if old.len() == new.len() => Type::Product(
                shape.clone(),
                old.iter().zip(new.iter()).map(|(old, new)| old.leap(new, round)).collect(),
            ),
            (Type::List(old), Type::List(new)) => {
                let item = old.item.leap(&new.item, round);
                let length = stretch(&old.length, &new.length);
                Type::List(Arc::new(ListType { item, length, is_owned: new.is_owned }))
            }
            (Type::Packed(old), Type::Packed(new)) if old.length.high == new.length.high => {
                PackedType { length: stretch(&old.length, &new.length), ..PackedType::clone(new) }.into()
            }
            (_, Type::Packed(new)) => Type::list(new.item.clone(), Interval::NATURAL),
            (Type::PartialMap(old), Type::PartialMap(new))
                if let (Type::Int(a), Type::Int(b)) = (&old.item, &new.item)
                    && a != b =>
            {
                // Each bit of a value takes a plane, so this takes shorter steps.
                let high = Interval::of_bits((8 << round.min(3)).min(62)).high;
                let item = Type::Int(b.hull(Interval::new(if b.low < 0 { !high } else { 0 }, high)));
                PartialMapType::new(new.keys.clone(), &item)
                    .map_or(Type::Boxed, |map| PartialMapType { is_settled: true, ..map }.into())
            }
            (Type::Grid(..), Type::Grid(board, colours)) if round > 1 => {
                Type::Grid(*board, colours.with_bytes().unwrap_or_else(|| colours.clone()))
            }
            (Type::Optional(old), Type::Optional(new)) => old.leap(new, round).or_none(),
            (Type::Choice(_), Type::Choice(_)) if round >= LISTING_ROUNDS && joined.opened_whole() != Type::Boxed => {
                joined.opened_whole()
            }
            _ => joined.clone(),
        }
    }
}
