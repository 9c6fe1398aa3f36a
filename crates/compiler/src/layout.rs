//! How the fields of one variant are packed into a key.
//!
//! Users declare no ranges, so a layout is a guess from the positions seen so far, with some room to spare.
//! It never changes: a position that does not fit calls for a new layout, new code and new tables.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::fast::FixedState;
use hissho_language::interp::Host;
use hissho_language::value::{Exact, Part, State, Value};
use indexmap::IndexSet;

use super::ir::Interval;
use super::runtime::{self, Constants, Reader};
use super::types::codec::{self, HeapWriter};
use super::types::{Piece, Shape, Type};

/// The sizes of key that the solvers are built for.
pub const KEY_WORDS: [usize; 5] = [1, 2, 4, 8, 16];

/// A field that has no fixed form is numbered in the order in which its values are met.
pub const NUMBERED: Interval = Interval::new(0, u32::MAX as i64);
pub type Numbering = Arc<Mutex<IndexSet<Exact<Value>, FixedState>>>;

pub struct Layout {
    /// Each is canonical, and either [`Type::Boxed`] or free of boxes.
    pub fields: Vec<Type>,
    /// 1 in a game with players. The turn is the key's lowest bit.
    pub turn_bits: usize,
    pub words: usize,
    pub numbering: Numbering,
    /// For each field, the few values that compiled moves could give it, as far as that is known.
    offered: Mutex<Vec<Type>>,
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
        let bits = u128::from(word.wrapping_sub(range.bias() as u64)) << (self.bit % 64);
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
        (bits as u64).wrapping_add(range.bias() as u64)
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
    pub(crate) fn new(fields: Vec<Type>, turn_bits: usize, words: usize) -> Layout {
        let offered = Mutex::new(vec![Type::Never; fields.len()]);
        Layout { fields, turn_bits, words, numbering: Numbering::default(), offered }
    }

    pub(crate) fn offered(&self) -> MutexGuard<'_, Vec<Type>> {
        self.offered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether its keys mean something only with a table that all threads would have to share.
    pub fn has_pools(&self) -> bool {
        self.fields.iter().any(|ty| matches!(ty, Type::Pooled(_)))
    }

    /// Whether each item, cell and member of the field has bits of its own, and the integers that each can hold are a range.
    pub fn keeps_items_apart(&self, field: usize) -> bool {
        let is_simple =
            |value: Value| value.to_int().is_none() && (value.to_size().is_none() || value.to_pair().is_some());
        !self.fields[field].any_within(&|ty| match ty {
            Type::Choice(domain) => !domain.iter().all(|value| !matches!(value, Value::Grid(_)) && is_simple(value)),
            Type::Product(shape, _) => matches!(shape, Shape::Bag | Shape::Sieve(_) | Shape::Closure(_)),
            _ => matches!(ty, Type::Range(..) | Type::Graph(_) | Type::Pooled(_) | Type::Boxed),
        })
    }

    /// For a profile, on the fields of which a key holds only a number.
    pub fn remarks(&self, names: &[String]) -> String {
        let remark = |(ty, name): (&Type, &String)| match ty {
            Type::Boxed => format!(", and every value of `{name}` is kept whole beside them"),
            Type::Pooled(_) => format!(", and `{name}` is in a pool beside them"),
            _ => String::new(),
        };
        self.fields.iter().zip(names).map(remark).collect()
    }

    /// The types that code works with. They take the same bits as the fields.
    pub(crate) fn working_types(&self) -> Vec<Type> {
        self.fields.iter().map(Type::packed).collect()
    }

    pub(crate) fn field_words(&self, index: usize, value: &Value, heap: &mut Constants) -> Option<Vec<u64>> {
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
