//! Guesses a [`Layout`] from the positions seen so far.

use std::sync::Arc;

use hissho_language::builtins::operators::contains;
use hissho_language::value::{Kind, State, Value, Variant};

use super::ir::Interval;
use super::layout::{KEY_WORDS, Layout, bits_of};
use super::runtime::Constants;
use super::types::{Domain, MOST_BITS, MOST_COLOURS, MOST_ITEMS, PartialMapType, Pool, Shape, Type, is_plain};

#[derive(Clone)]
pub struct Survey(Vec<Field>);

/// What is known of one field's values.
#[derive(Clone)]
struct Field {
    seen: Type,
    /// How often it has outgrown a layout.
    growths: usize,
    first: Option<Value>,
    /// Of a set, once it has had a member that the first one lacked.
    members: Option<Type>,
    /// Whether each has been a list that starts with the first one.
    only_grows: bool,
}

impl Field {
    fn observe<'v>(&mut self, values: impl Iterator<Item = &'v Value> + Clone) {
        self.seen = self.seen.join(&Type::holding(values.clone().cloned()));
        let Some(first) = self.first.clone().or_else(|| values.clone().next().cloned()) else { return };
        let first = self.first.insert(first);
        let starts_alike = |value: &Value| match (value, &*first) {
            (Value::List(list), Value::List(start)) => list.iter().take(start.len()).eq(start.iter()),
            _ => false,
        };
        self.only_grows &= values.clone().all(starts_alike);
        let sets: Vec<_> = values.filter(|value| value.kind() == Kind::Set).collect();
        let members = || sets.iter().flat_map(|set| set.items().into_iter().flatten());
        if self.members.is_some() || members().any(|member| contains(first, &member) == Ok(false)) {
            let earlier = self.members.take().unwrap_or_else(|| Type::holding(first.items().into_iter().flatten()));
            self.members = Some(earlier.join(&Type::holding(members())));
        }
    }

    fn guess(&self, spare_bits: u32, constants: &[&Value]) -> Type {
        /// A field that keeps outgrowing its type is boxed.
        const MOST_GROWTHS: usize = 12;
        let spare_bits = spare_bits.max((1 << self.growths.min(8)) / 4);
        let room = Room { spare_bits, growths: self.growths, is_optional: false, constants };
        let growing_set = self.members.as_ref().and_then(|member| room.growing_set(&self.seen, member));
        let guess = growing_set
            .or_else(|| room.history(&self.seen).filter(|_| self.only_grows))
            .unwrap_or_else(|| room.around(&self.seen));
        if guess.has_boxes() || self.growths > MOST_GROWTHS { Type::Boxed } else { guess }
    }
}

impl Survey {
    pub fn new(fields: usize) -> Survey {
        Survey(vec![Field { seen: Type::Never, growths: 0, first: None, members: None, only_grows: true }; fields])
    }

    pub fn observe(&mut self, states: &[State]) {
        for (index, field) in self.0.iter_mut().enumerate() {
            field.observe(states.iter().map(|state| &state.fields[index]));
        }
    }

    /// Notes the fields of `state` that `layout` could not hold.
    pub fn blame(&mut self, layout: &Layout, state: &State) {
        for (index, field) in self.0.iter_mut().enumerate() {
            let words = layout.field_words(index, &state.fields[index], &mut Constants::default());
            if words.is_none() {
                field.growths += 1;
                field.seen = Some(field.seen.join(&layout.offered()[index]))
                    .filter(|it| !it.has_boxes())
                    .unwrap_or(field.seen.clone());
            }
        }
    }

    pub fn layout(&self, variant: &Variant) -> Layout {
        let turn_bits = usize::from(variant.game().players.is_some());
        let settings = &variant.settings;
        let constants: Vec<_> =
            settings.parameters.iter().chain(settings.constants.iter().filter_map(|it| it.get())).collect();
        let mut fields: Vec<_> = self.0.iter().map(|field| field.guess(0, &constants)).collect();
        let size = |fields: &[Type]| fields.iter().map(bits_of).fold(turn_bits, usize::saturating_add).div_ceil(64);
        while size(&fields) > KEY_WORDS[KEY_WORDS.len() - 1]
            && let Some(largest) = fields.iter_mut().filter(|ty| **ty != Type::Boxed).max_by_key(|ty| bits_of(ty))
        {
            *largest = Type::Boxed;
        }
        let words = KEY_WORDS.into_iter().find(|&words| words >= size(&fields)).unwrap_or(usize::MAX);

        // What is left of the last word goes to the integers, which spares most restarts.
        let has_integers = |ty: &Type| ty.any_within(&|ty| matches!(ty, Type::Int(_)));
        let roomier = [32, 24, 16, 12, 8, 6, 4, 3, 2, 1].into_iter().map(|spare_bits| {
            let wider = |(field, ty): (&Field, &Type)| {
                if has_integers(ty) { field.guess(spare_bits, &constants) } else { ty.clone() }
            };
            self.0.iter().zip(&fields).map(wider).collect::<Vec<_>>()
        });
        let fields = roomier.into_iter().find(|fields| size(fields) <= words).unwrap_or_else(|| fields.clone());
        Layout::new(fields, turn_bits, words)
    }
}

#[derive(Clone, Copy)]
struct Room<'a> {
    spare_bits: u32,
    growths: usize,
    /// Then lists must be able to be empty, as they are in the blank that stands for `none`.
    is_optional: bool,
    /// The variant's, whose items a field is likely to hold sooner or later.
    constants: &'a [&'a Value],
}

/// The range from 0, or around 0, that holds `range` and fills its bits.
fn rounded(range: Interval, spare_bits: u32) -> Interval {
    let size = Interval::new(0, range.high.max(!range.low).max(1)).bits().saturating_add(spare_bits);
    let high = Interval::of_bits(size.min(63)).high;
    Interval::new(if range.low < 0 { !high } else { 0 }, high)
}

impl Room<'_> {
    fn around(self, seen: &Type) -> Type {
        const LONGEST_LIST: i64 = 255;
        /// With more strings than this, they are likely made in play.
        const MOST_NAMES: usize = 12;
        let seen = seen.canonical();
        match seen {
            Type::Const(Value::None) => seen,
            _ if let Some((above, below, _)) = seen.as_fraction().filter(|(_, below, _)| below.high > 1) => {
                let below = Interval::new(1, rounded(below, self.spare_bits).high);
                Type::fraction(rounded(above, self.spare_bits), below, true)
            }
            _ if let Some(list) = seen.characters()
                && list.as_list().is_some_and(|list| list.length != Interval::point(1))
                && (self.growths > 1 || seen.values(MOST_NAMES).is_none()) =>
            {
                Type::text(self.around(&list))
            }
            Type::Const(value) if Type::of(&value) == Type::Const(value.clone()) => {
                self.choice(Domain::listed(vec![value]))
            }
            Type::Const(value) => self.around(&Type::of(&value)),
            Type::Choice(domain) if domain.iter().all(|value| value.to_pair().is_some()) => {
                self.around(&Type::Choice(domain).opened())
            }
            Type::Choice(domain) => self.choice(domain),
            Type::Int(range) => Type::Int(rounded(range, self.spare_bits)),
            Type::Product(Shape::Map(keys), items) if let Some(planes) = self.planes(&keys, &items) => planes,
            Type::Product(shape @ (Shape::Tuple | Shape::List | Shape::Map(_)), items) => self.product(shape, &items),
            Type::Packed(list) => self.around(&Type::list(list.item.clone(), list.length)),
            Type::List(list) if list.length.high > LONGEST_LIST => Type::Boxed,
            Type::List(list) => {
                let is_fixed = list.length.as_point().is_some() && !self.is_optional;
                let length = if is_fixed { list.length } else { rounded(list.length, 0) };
                Type::list(self.frugal(length.high as usize).around(&list.item), length)
            }
            Type::PartialMap(map) => {
                let item = self.frugal(usize::MAX).around(&map.item);
                let map = PartialMapType::new(self.more_members(map.keys.clone(), MOST_BITS), &item);
                map.map_or(Type::Boxed, |map| PartialMapType { is_settled: true, ..map }.into())
            }
            // A large set that has only lost members would take whole words more.
            Type::Set(domain) if domain.len() > 256 && self.growths == 0 => Type::Set(domain),
            Type::Set(domain) => Type::Set(self.more_members(domain, MOST_BITS)),
            Type::Grid(board, colours) => Type::Grid(board, more_colours(colours)),
            Type::Optional(inner) => Room { is_optional: true, ..self }.around(&inner).join(&Type::Const(Value::None)),
            other => other,
        }
    }

    /// For each of so many items, where spare bits would make the code slower.
    fn frugal(self, count: usize) -> Self {
        let needed = (1 << self.growths.min(8)) / 4;
        Room { spare_bits: self.spare_bits.min((16 / count.max(1)) as u32).max(needed), ..self }
    }

    /// A map of many keys and few values is a board, of any shape.
    fn planes(self, keys: &Domain, items: &[Type]) -> Option<Type> {
        const MOST_PLANES: usize = 4;
        if !(MOST_ITEMS + 1..=MOST_BITS).contains(&keys.len()) {
            return None;
        }
        let item = items.iter().fold(Type::Never, |all, item| all.join(item));
        let map =
            PartialMapType::new(self.more_members(keys.clone(), MOST_BITS), &self.frugal(usize::MAX).around(&item))?;
        (map.item_bits <= MOST_PLANES).then(|| PartialMapType { is_settled: true, ..map }.into())
    }

    /// Stacks, hands and layers take one type, since what one holds will soon be in another.
    fn product(self, shape: Shape, items: &[Type]) -> Type {
        let is_collection = |item: &Type| matches!(item.kind(), Some(Kind::List | Kind::Set | Kind::Grid | Kind::Map));
        let are_alike = shape != Shape::Tuple && items.iter().all(is_collection);
        let common = are_alike.then(|| self.around(&items.iter().fold(Type::Never, |all, item| all.join(item))));
        let common = common.filter(|common| !common.has_boxes());
        Type::Product(shape, items.iter().map(|item| common.clone().unwrap_or_else(|| self.around(item))).collect())
    }

    /// A set that gains members takes a bit for each value of their type, or a pool if those are too many.
    fn growing_set(self, seen: &Type, member: &Type) -> Option<Type> {
        /// Codes that are tried, to find those of the members.
        const MOST_CODES: usize = 1 << 12;
        let member = member.canonical();
        let is_listed =
            matches!(seen, Type::Set(domain) if self.covers_more(domain)) || matches!(member, Type::Choice(_));
        if seen.any_within(&|ty| matches!(ty, Type::Optional(_))) || is_listed && self.growths < 6 {
            return None;
        }

        let all = member
            .packed()
            .values(MOST_CODES)
            .filter(|_| self.growths < 6)
            .and_then(|all| Domain::sorted(all, MOST_BITS));
        all.map(Type::Set)
            .or_else(|| Pool::new(&self.frugal(1).around(&member), Kind::Set).map(|pool| Type::Pooled(Arc::new(pool))))
    }

    /// A list that has grown long, and whose items are large.
    fn history(self, seen: &Type) -> Option<Type> {
        const SHORTEST: i64 = 12;
        const SMALLEST_CODE: usize = 9;
        let list = seen.as_list().filter(|list| list.length.high >= SHORTEST && list.length.as_point().is_none())?;
        let pool = Pool::new(&self.frugal(1).around(&list.item), Kind::List)?;
        let is_large =
            Room { spare_bits: 0, growths: 0, ..self }.around(&list.item).packed().code_bits()? >= SMALLEST_CODE;
        is_large.then(|| Type::Pooled(Arc::new(pool)))
    }

    /// Whether there is a likely guess at the members that were not seen.
    fn covers_more(self, seen: &Domain) -> bool {
        self.likely_members(seen, MOST_BITS).is_some()
    }

    fn choice(self, domain: Domain) -> Type {
        if domain.iter().all(|it| is_plain(&it)) {
            Type::Choice(self.more_members(domain, MOST_BITS))
        } else {
            Type::Boxed
        }
    }

    fn more_members(self, seen: Domain, most: usize) -> Domain {
        self.likely_members(&seen, most).unwrap_or(seen)
    }

    fn likely_members(self, seen: &Domain, most: usize) -> Option<Domain> {
        let holds_all = |collection: &&&Value| {
            let has = |member| contains(collection, &member) == Ok(true);
            seen.len() > 0 && collection.to_size().is_some_and(|size| size <= most) && seen.iter().all(has)
        };
        let from_constants =
            || self.constants.iter().find(holds_all).and_then(|it| Domain::sorted(it.items().ok()?, most));
        more_integers(seen, most).or_else(from_constants).or(seen.board_around(most).map(Domain::Cells))
    }
}

/// The same values, with all the integers of a round range around those among them.
fn more_integers(seen: &Domain, most: usize) -> Option<Domain> {
    let range = rounded(Interval::around(seen.iter().filter_map(|value| value.to_int()))?, 0);
    (range.count() <= most as u64).then_some(())?;
    Domain::sorted((range.low..=range.high).map(Value::Int).chain(seen.iter()), most)
}

/// The integers leave room for the other values, such as `empty`, where that saves a plane.
fn more_colours(seen: Domain) -> Domain {
    let Some(all) = more_integers(&seen, MOST_COLOURS) else { return seen };
    let spare = all.iter().filter(|value| seen.find(value).is_none()).collect::<Vec<_>>();
    let excess = all.len() - (1 << all.len().ilog2());
    let Some(dropped) = spare.len().checked_sub(excess).map(|kept| &spare[kept..]) else { return all };
    let largest = seen.iter().filter(|value| value.to_int().is_some()).last();
    if dropped.iter().any(|value| Some(value) < largest.as_ref()) {
        return all;
    }
    Domain::listed(all.iter().filter(|value| !dropped.contains(value)).collect())
}
