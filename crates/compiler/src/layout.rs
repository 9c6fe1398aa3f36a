//! How the fields of one variant are packed into a key.
//!
//! Users declare no ranges, so a layout is a guess from the positions seen so far, with some room to spare.
//! It never changes: a position that does not fit calls for a new layout, new code and new tables.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::fast::FixedState;
use hissho_language::interp::Host;
use hissho_language::value::{Exact, Part, State, Value, Variant};
use indexmap::IndexSet;

use super::ir::Interval;
use super::runtime::{self, Constants, Reader};
use super::types::codec::{self, HeapWriter};
use super::types::{Domain, MOST_BITS, MOST_COLOURS, Piece, Shape, Type};

/// The sizes of key that the solvers are built for.
pub const KEY_WORDS: [usize; 5] = [1, 2, 4, 8, 16];

/// A field that has no fixed form is numbered in the order in which its values are met.
pub const NUMBERED: Interval = Interval::new(0, u32::MAX as i64);
pub type Numbering = Arc<Mutex<IndexSet<Exact<Value>, FixedState>>>;

/// What is known of each field's values, and how often it has outgrown a layout.
#[derive(Clone)]
pub struct Survey {
    seen: Vec<Type>,
    growths: Vec<usize>,
}

pub struct Layout {
    /// Each is canonical, and either [`Type::Boxed`] or free of boxes.
    pub fields: Vec<Type>,
    /// 1 in a game with players. The turn is the key's lowest bit.
    pub turn_bits: usize,
    pub words: usize,
    pub numbering: Numbering,
}

impl Survey {
    pub fn new(fields: usize) -> Survey {
        Survey { seen: vec![Type::Never; fields], growths: vec![0; fields] }
    }

    pub fn observe(&mut self, states: &[State]) {
        for (index, seen) in self.seen.iter_mut().enumerate() {
            *seen = seen.join(&Type::holding(states.iter().map(|state| state.fields[index].clone())));
        }
    }

    /// Notes the fields of `state` that `layout` could not hold.
    pub fn blame(&mut self, layout: &Layout, state: &State) {
        for (index, growths) in self.growths.iter_mut().enumerate() {
            *growths +=
                usize::from(layout.field_words(index, &state.fields[index], &mut Constants::default()).is_none());
        }
    }

    pub fn layout(&self, variant: &Variant) -> Layout {
        /// A field that keeps outgrowing its type is boxed.
        const MOST_GROWTHS: usize = 12;
        let turn_bits = usize::from(variant.game().players.is_some());
        let settings = &variant.settings;
        let constants: Vec<_> =
            settings.parameters.iter().chain(settings.constants.iter().filter_map(|it| it.get())).collect();
        let field = |index: usize, spare: u32| {
            let growths = self.growths[index];
            let room =
                Room { spare_bits: spare.max((1 << growths.min(8)) / 4), is_optional: false, constants: &constants };
            Some(room.around(&self.seen[index]))
                .filter(|ty| !ty.has_boxes() && growths <= MOST_GROWTHS)
                .unwrap_or(Type::Boxed)
        };
        let mut fields: Vec<_> = (0..self.seen.len()).map(|index| field(index, 0)).collect();
        let size = |fields: &[Type]| fields.iter().map(bits_of).fold(turn_bits, usize::saturating_add).div_ceil(64);
        while size(&fields) > KEY_WORDS[KEY_WORDS.len() - 1]
            && let Some(largest) = fields.iter_mut().filter(|ty| **ty != Type::Boxed).max_by_key(|ty| bits_of(ty))
        {
            *largest = Type::Boxed;
        }
        let words = KEY_WORDS.into_iter().find(|&words| words >= size(&fields)).unwrap_or(usize::MAX);
        // What is left of the last word goes to the integers, which spares most restarts.
        let roomier = [32, 24, 16, 12, 8, 6, 4, 3, 2, 1].into_iter().map(|spare| {
            let wider =
                |(index, ty): (usize, &Type)| if *ty == Type::Boxed { Type::Boxed } else { field(index, spare) };
            fields.iter().enumerate().map(wider).collect::<Vec<_>>()
        });
        let fields = roomier.into_iter().find(|fields| size(fields) <= words).unwrap_or_else(|| fields.clone());
        Layout { fields, turn_bits, words, numbering: Numbering::default() }
    }
}

struct Room<'a> {
    spare_bits: u32,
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
    fn around(&self, seen: &Type) -> Type {
        const LONGEST_LIST: i64 = 255;
        match seen.canonical() {
            Type::Const(Value::None) => Type::Const(Value::None),
            Type::Const(value) if Type::of(&value) == Type::Const(value.clone()) => {
                self.choice(Domain::listed(vec![value]))
            }
            Type::Const(value) => self.around(&Type::of(&value)),
            Type::Choice(domain) if domain.iter().all(|value| value.to_pair().is_some()) => {
                self.around(&Type::Choice(domain).opened())
            }
            Type::Choice(domain) => self.choice(domain),
            Type::Int(range) => Type::Int(rounded(range, self.spare_bits)),
            Type::Product(shape @ (Shape::Tuple | Shape::List | Shape::Map(_)), items) => {
                Type::Product(shape, items.iter().map(|item| self.around(item)).collect())
            }
            Type::List(list) if list.length.high > LONGEST_LIST => Type::Boxed,
            Type::List(list) => {
                let is_fixed = list.length.as_point().is_some() && !self.is_optional;
                let length = if is_fixed { list.length } else { rounded(list.length, 0) };
                Type::list(self.around(&list.item), length)
            }
            Type::Set(domain) => Type::Set(self.more_members(domain, MOST_BITS)),
            Type::Grid(board, colours) => Type::Grid(board, more_integers(&colours, MOST_COLOURS).unwrap_or(colours)),
            Type::Optional(inner) => Room { is_optional: true, ..*self }.around(&inner).join(&Type::Const(Value::None)),
            other => other,
        }
    }

    fn choice(&self, domain: Domain) -> Type {
        if domain.iter().all(|it| super::types::is_plain(&it)) {
            Type::Choice(self.more_members(domain, MOST_BITS))
        } else {
            Type::Boxed
        }
    }

    fn more_members(&self, seen: Domain, most: usize) -> Domain {
        let holds_all = |collection: &&&Value| {
            let contains = |member| hissho_language::builtins::operators::contains(collection, &member) == Ok(true);
            seen.len() > 0 && collection.to_size().is_some_and(|size| size <= most) && seen.iter().all(contains)
        };
        let from_constants =
            self.constants.iter().find(holds_all).and_then(|it| Domain::sorted(it.items().ok()?, most));
        more_integers(&seen, most).or(from_constants).or(seen.board_around(most).map(Domain::Cells)).unwrap_or(seen)
    }
}

/// The same values, with all the integers of a round range around those among them.
fn more_integers(seen: &Domain, most: usize) -> Option<Domain> {
    let range = rounded(Interval::around(seen.iter().filter_map(|value| value.to_int()))?, 0);
    (range.count() <= most as u64).then_some(())?;
    Domain::sorted((range.low..=range.high).map(Value::Int).chain(seen.iter()), most)
}

/// A word is packed less its bias.
pub fn bias(range: Interval) -> i64 {
    if range.bits() == 64 { 0 } else { range.low }
}

pub fn pieces_of(field: &Type) -> Vec<Piece> {
    if *field == Type::Boxed { vec![Piece::Word(NUMBERED)] } else { field.pieces() }
}

/// A list takes its length and room for the most items, with zeros for those that it lacks.
pub fn bits_of(field: &Type) -> usize {
    let bits = |piece| match piece {
        Piece::Word(range) => range.bits() as usize,
        Piece::List(list) => {
            bits_of(&list.item).saturating_mul(list.length.high as usize).saturating_add(list.length.bits() as usize)
        }
    };
    pieces_of(field).into_iter().map(bits).fold(0, usize::saturating_add)
}

pub fn number(numbering: &Numbering, value: &Value) -> Option<u64> {
    let number = numbering.lock().unwrap_or_else(PoisonError::into_inner).insert_full(Exact(value.clone())).0;
    (number as i64 <= NUMBERED.high).then_some(number as u64)
}

pub fn numbered(numbering: &Numbering, number: u64) -> Option<Value> {
    numbering.lock().unwrap_or_else(PoisonError::into_inner).get_index(number as usize).map(|value| value.0.clone())
}

/// A place in a key, from its lowest bit.
struct Cursor<K> {
    key: K,
    bit: usize,
}

impl Cursor<&mut [u64]> {
    fn write(&mut self, word: u64, range: Interval) {
        let bits = u128::from(word.wrapping_sub(bias(range) as u64)) << (self.bit % 64);
        self.key
            .iter_mut()
            .skip(self.bit / 64)
            .zip([bits as u64, (bits >> 64) as u64])
            .for_each(|(word, bits)| *word |= bits);
        self.bit += range.bits() as usize;
    }

    fn write_all(&mut self, words: &mut dyn Iterator<Item = u64>, pieces: &[Piece]) -> Option<()> {
        for piece in pieces {
            match piece {
                Piece::Word(range) => self.write(words.next()?, *range),
                Piece::List(list) => {
                    let address = words.next()?;
                    let length = words.next()?;
                    self.write(length, list.length);
                    let end = self.bit + bits_of(&list.item) * list.length.high as usize;
                    let length = length as usize;
                    // SAFETY: `encode` just made this list, in a heap that the caller still holds.
                    let mut items = unsafe { runtime::words_at(address, length * list.item.width()) }.iter().copied();
                    (0..length).try_for_each(|_| self.write_all(&mut items, &list.item.pieces()))?;
                    self.bit = end;
                }
            }
        }
        Some(())
    }
}

impl Cursor<&[u64]> {
    fn read(&mut self, range: Interval) -> u64 {
        let word = |at: usize| u128::from(self.key.get(self.bit / 64 + at).copied().unwrap_or(0));
        let bits = (word(1) << 64 | word(0)) >> (self.bit % 64) & ((1 << range.bits()) - 1);
        self.bit += range.bits() as usize;
        (bits as u64).wrapping_add(bias(range) as u64)
    }

    fn read_all(&mut self, pieces: &[Piece], heap: &mut Constants, words: &mut Vec<u64>) {
        for piece in pieces {
            match piece {
                Piece::Word(range) => words.push(self.read(*range)),
                Piece::List(list) => {
                    let length = self.read(list.length);
                    let mut items = Vec::new();
                    let pieces = list.item.pieces();
                    (0..list.length.high).for_each(|_| self.read_all(&pieces, heap, &mut items));
                    words.extend(heap.put_words(&items).into_iter().chain([length]));
                }
            }
        }
    }
}

impl Layout {
    fn field_words(&self, index: usize, value: &Value, heap: &mut Constants) -> Option<Vec<u64>> {
        let mut words = Vec::new();
        match &self.fields[index] {
            Type::Boxed => words.push(number(&self.numbering, value)?),
            ty => codec::encode(value, ty, heap, &mut words)?,
        }
        Some(words)
    }

    /// Into a key of zeros. Gives nothing if the state does not fit.
    pub fn pack(&self, state: &State, key: &mut [u64]) -> Option<()> {
        key[0] = state.turn as u64;
        let mut cursor = Cursor { key, bit: self.turn_bits };
        let mut heap = Constants::default();
        for (index, value) in state.fields.iter().enumerate() {
            let words = self.field_words(index, value, &mut heap)?;
            cursor.write_all(&mut words.into_iter(), &pieces_of(&self.fields[index]))?;
        }
        Some(())
    }

    /// `context` is any position of the variant.
    pub fn unpack(&self, key: &[u64], host: &dyn Host, context: &Part) -> State {
        self.try_unpack(key, host, context).expect("every key was packed from a state")
    }

    /// The same for a key that comes from a file.
    pub fn try_unpack(&self, key: &[u64], host: &dyn Host, context: &Part) -> Option<State> {
        let mut cursor = Cursor { key, bit: self.turn_bits };
        let mut heap = Constants::default();
        let fields = self.fields.iter().map(|ty| {
            let mut words = Vec::new();
            cursor.read_all(&pieces_of(ty), &mut heap, &mut words);
            match ty {
                Type::Boxed => numbered(&self.numbering, words[0]),
                _ => codec::decode(&mut words.into_iter(), ty, &Reader { host, context, boxes: &[] }),
            }
        });
        Some(State { fields: fields.collect::<Option<_>>()?, turn: key[0] as usize & self.turn_bits })
    }
}
