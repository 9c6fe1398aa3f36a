//! A position as a tuple of natural numbers.

use hissho_automata::games::WIDEST;
use hissho_automata::{Formula, Linear, Track};
use hissho_base::{Result, bail};
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::values::Symbolic;
use crate::check::Power;
use crate::interp::{Host, Machine, players};
use crate::value::{Kind, Part, Position, Value};

/// A parameter, a field or the turn.
#[derive(Clone)]
pub enum Slot {
    /// It has the same value wherever play goes.
    Fixed,
    Integer(Track),
    /// A list or a tuple, with an item on each track.
    Integers(Kind, Vec<Track>),
    /// It takes few values, and the track holds the index of one.
    Listed(Track, Vec<Value>),
}

#[derive(Clone)]
pub struct Layout {
    pub base: Position,
    /// The parameters, the fields, and the turn if there are players.
    pub(super) slots: Vec<Slot>,
    pub width: usize,
    /// The combinations of listed values that play reaches, as a number for each of their tracks.
    pub modes: Vec<Vec<(Track, usize)>>,
}

impl Slot {
    pub fn tracks(&self) -> &[Track] {
        match self {
            Slot::Fixed => &[],
            Slot::Integer(track) | Slot::Listed(track, _) => std::slice::from_ref(track),
            Slot::Integers(_, tracks) => tracks,
        }
    }

    /// Unless it is fixed or listed.
    pub fn unknown(&self) -> Option<Symbolic> {
        let variable = |track: &Track| Linear::variable(*track).into();
        match self {
            Slot::Integer(track) => Some(variable(track)),
            Slot::Integers(kind, tracks) => Some(Symbolic::Items(*kind, tracks.iter().map(variable).collect())),
            Slot::Fixed | Slot::Listed(..) => None,
        }
    }

    /// What stands on each of its tracks for that value, if it can hold it. A number may be negative.
    pub fn numbers(&self, value: &Symbolic) -> Option<Vec<Linear>> {
        let numbers: Vec<_> = match (self, value) {
            (Slot::Integer(_), _) => vec![value.as_linear()?],
            (Slot::Listed(_, values), Symbolic::Known(value)) => {
                vec![Linear::number(values.iter().position(|it| it.is_identical(value))?)]
            }
            (Slot::Integers(kind, _), _) if *kind != value.kind() => return None,
            (Slot::Integers(..), Symbolic::Items(_, items)) => {
                items.iter().map(Symbolic::as_linear).collect::<Option<_>>()?
            }
            (Slot::Integers(_, tracks), Symbolic::Known(value)) if value.to_size() == Some(tracks.len()) => {
                value.items().ok()?.map(|item| Symbolic::Known(item).as_linear()).collect::<Option<_>>()?
            }
            _ => return None,
        };
        Some(numbers).filter(|numbers| numbers.len() == self.tracks().len())
    }

    pub fn coordinates(&self, value: &Value) -> Option<Vec<BigInt>> {
        let numbers = self.numbers(&Symbolic::Known(value.clone()))?;
        numbers.into_iter().map(|number| Some(number.constant).filter(|it| !it.is_negative())).collect()
    }

    /// That its tracks hold these numbers.
    pub fn holding(&self, numbers: Vec<Linear>) -> impl Iterator<Item = Formula> {
        self.tracks().iter().zip(numbers).map(|(&track, number)| Formula::equal(Linear::variable(track), number))
    }

    fn value(&self, point: &[BigInt]) -> Option<Value> {
        let number = |track: &Track| Value::from(point[*track as usize].clone());
        match self {
            Slot::Fixed => None,
            Slot::Integer(track) => Some(number(track)),
            Slot::Integers(Kind::Tuple, tracks) => Some(Value::tuple(tracks.iter().map(number))),
            Slot::Integers(_, tracks) => Some(Value::list(tracks.iter().map(number))),
            Slot::Listed(track, values) => values.get(point[*track as usize].to_usize()?).cloned(),
        }
    }
}

/// In the order of the slots.
fn values_of(part: &Part) -> impl Iterator<Item = Value> {
    let turn = part.has_players().then(|| players(part.variant.game())[part.state.turn].into());
    part.variant.settings.parameters.iter().chain(&part.state.fields).cloned().chain(turn)
}

impl Layout {
    pub(super) fn new(base: &Position) -> Layout {
        let slots = values_of(&base.parts[0]).map(|_| Slot::Fixed).collect();
        Layout { base: base.clone(), slots, width: 0, modes: Vec::new() }
    }

    pub(super) fn first_field(&self) -> usize {
        self.base.parts[0].variant.settings.parameters.len()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let game = self.base.parts[0].variant.game();
        game.parameters.iter().chain(&game.fields).map(String::as_str).chain(game.players.map(|_| "turn"))
    }

    pub(super) fn index_of(&self, name: &str) -> Result<usize> {
        let Some(index) = self.names().position(|it| it == name) else {
            bail!("`{name}` is a constant, so it cannot be swept")
        };
        Ok(index)
    }

    pub(super) fn base_value(&self, slot: usize) -> Value {
        values_of(&self.base.parts[0]).nth(slot).unwrap_or_default()
    }

    /// Gives a fixed slot the tracks for values like this one.
    pub(super) fn widen(&mut self, slot: usize, like: &Value, must_be_listed: bool) -> Result<()> {
        let first = self.width as Track;
        let has_integers = || like.items().is_ok_and(|mut items| items.all(|item| item.kind() == Kind::Integer));
        self.slots[slot] = match (like.kind(), like.to_size()) {
            (Kind::Integer, _) if !must_be_listed => Slot::Integer(first),
            (kind @ (Kind::List | Kind::Tuple), Some(length @ 1..=WIDEST)) if !must_be_listed && has_integers() => {
                Slot::Integers(kind, (first..).take(length).collect())
            }
            _ => Slot::Listed(first, Vec::new()),
        };
        self.width += self.slots[slot].tracks().len();
        if self.width > WIDEST {
            bail!("a position has more than {WIDEST} numbers that change");
        }
        Ok(())
    }

    /// Those that are not for listed values.
    pub fn integer_tracks(&self) -> Vec<Track> {
        let slots = self.slots.iter().filter(|slot| !matches!(slot, Slot::Listed(..)));
        let mut tracks: Vec<_> = slots.flat_map(Slot::tracks).copied().collect();
        tracks.sort_unstable();
        tracks
    }

    /// The index of the field that has the track.
    pub fn field_on(&self, track: Track) -> Option<usize> {
        self.slots[self.first_field()..].iter().position(|slot| slot.tracks().contains(&track))
    }

    pub fn is_of_one_variant(&self) -> bool {
        self.slots[..self.first_field()].iter().all(|slot| matches!(slot, Slot::Fixed))
    }

    /// For a layout of one variant, if it has a point for the part.
    pub fn point(&self, part: &Part) -> Option<Vec<BigInt>> {
        let base = &self.base.parts[0];
        if !self.is_of_one_variant() || part.variant.id != base.variant.id || part.is_negated {
            return None;
        }
        self.point_beside(&vec![BigInt::default(); self.width], part)
    }

    /// For a part of the same variant as the position at that point.
    pub fn point_beside(&self, point: &[BigInt], part: &Part) -> Option<Vec<BigInt>> {
        let base = &self.base.parts[0];
        let mut point = point.to_vec();
        for ((slot, value), usual) in
            self.slots.iter().zip(values_of(part)).zip(values_of(base)).skip(self.first_field())
        {
            let numbers = match slot {
                Slot::Fixed => value.is_identical(&usual).then(Vec::new)?,
                _ => slot.coordinates(&value)?,
            };
            slot.tracks().iter().zip(numbers).for_each(|(&track, number)| point[track as usize] = number);
        }
        Some(point)
    }

    pub fn value_of(&self, name: &str, point: &[BigInt]) -> Value {
        self.index_of(name).ok().and_then(|slot| self.slots[slot].value(point)).unwrap_or_default()
    }

    pub fn position(&self, host: &dyn Host, point: &[BigInt]) -> Result<Position> {
        let value = |(index, slot): (usize, &Slot)| {
            slot.value(point).or_else(|| (index >= self.first_field()).then(|| self.base_value(index)))
        };
        let named = self.names().zip(self.slots.iter().enumerate().map(value));
        let given = named.filter_map(|(name, value)| Some((Some(name), value?)));
        Machine::new(host, Power::Query).apply(&self.base.clone().into(), given)?.as_position().cloned()
    }
}
