//! Unpacks a key into fields and packs fields into a key, bit for bit as `layout` does.

use std::sync::Arc;

use hissho_base::mistake;

use super::bits::{constant, zeros};
use super::val::{Val, Words};
use super::{Flow, Lowerer};
use crate::ir::{Interval, Memory, Op, Word};
use crate::layout::{self, Layout, NUMBERED, bits_of, pieces_of};
use crate::types::{Piece, Type};

/// The position that a routine was given.
pub struct Parent {
    pub key: Words,
    pub fields: Vec<Val>,
}

impl Lowerer<'_> {
    pub fn unpack_key(&mut self, layout: &Layout, key: Words) -> Flow<Parent> {
        let mut bit = layout.turn_bits;
        let mut fields = Vec::new();
        for ty in &layout.working_types() {
            let words = self.take_pieces(&key, &mut bit, &pieces_of(ty))?;
            fields.push(if *ty == Type::Boxed {
                let numbering = layout.numbering.clone();
                let find =
                    move |number| layout::numbered(&numbering, number as u64).ok_or_else(|| mistake!("no such value"));
                self.help(&[self.int(words[0])], Arc::new(move |_, it| find(it[0].as_int()?)), Type::Boxed)?
            } else {
                self.make(ty.clone(), words)
            });
        }
        Ok(Parent { key, fields })
    }

    pub fn take(&mut self, key: &[Word], bit: &mut usize, range: Interval) -> Word {
        let moved = self.moved_bits(key, -(*bit as i64), 1)[0];
        let masked = self.ir.and(moved, u64::MAX.checked_shr(64 - range.bits()).unwrap_or(0) as i64);
        *bit += range.bits() as usize;
        let word = self.ir.add(masked, range.bias());
        self.ir.assume(word, range)
    }

    fn take_pieces(&mut self, key: &[Word], bit: &mut usize, pieces: &[Piece]) -> Flow<Words> {
        let mut words = Words::new();
        for piece in pieces {
            match piece {
                Piece::Word(range) => words.push(self.take(key, bit, *range)),
                Piece::List(list) => {
                    let length = self.take(key, bit, list.length);
                    let mut items = Words::new();
                    for _ in 0..list.length.high {
                        items.extend(self.take_pieces(key, bit, &list.item.pieces())?);
                    }
                    words.extend([self.spill(&items, length, &list.item)?, length]);
                }
            }
        }
        Ok(words)
    }

    /// The key of the state in hand. Fails if a field does not fit.
    pub fn pack_key(&mut self, layout: &Layout, parent: &Parent) -> Flow<Words> {
        let mut key = zeros(layout.words);
        let mut bit = layout.turn_bits;
        let mut kept = vec![0u64; layout.words];
        key[0] = (self.scope.turn as i64).into();
        for (index, ((val, ty), old)) in
            self.fields().iter().zip(&layout.working_types()).zip(&parent.fields).enumerate()
        {
            let end = bit + bits_of(ty);
            if val.words == old.words && super::coerce::fits(&val.ty, &old.ty) {
                (bit..end).for_each(|bit| kept[bit / 64] |= 1 << (bit % 64));
            } else if *ty == Type::Boxed {
                let numbering = layout.numbering.clone();
                let number =
                    move |value: &_| layout::number(&numbering, value).ok_or_else(|| mistake!("too many values"));
                let number = self.help(
                    std::slice::from_ref(val),
                    Arc::new(move |_, it| Ok(number(&it[0])?.into())),
                    Type::Int(NUMBERED),
                )?;
                key = self.put_pieces(key, bit, &number.words, &pieces_of(ty))?;
            } else {
                if matches!(val.ty, Type::Set(_) | Type::Choice(_)) && val.ty != *ty {
                    let offered = &mut layout.offered()[index];
                    *offered = offered.join(&val.ty);
                }
                let words = self.words_as(val, ty)?;
                key = self.put_pieces(key, bit, &words, &pieces_of(ty))?;
            }
            bit = end;
        }
        let kept = self.bitwise(&parent.key, Op::And, &constant(kept));
        Ok(self.bitwise(&key, Op::Or, &kept))
    }

    pub fn put_word(&mut self, key: &[Word], bit: &mut usize, word: Word, range: Interval) -> Words {
        let unbiased = self.ir.subtract(word, range.bias());
        let unbiased = self.ir.assume(unbiased, Interval::of_bits(range.bits()));
        let moved = self.moved_bits(&[unbiased], *bit as i64, key.len());
        *bit += range.bits() as usize;
        self.bitwise(key, Op::Or, &moved)
    }

    fn put_pieces(&mut self, mut key: Words, mut bit: usize, mut words: &[Word], pieces: &[Piece]) -> Flow<Words> {
        for piece in pieces {
            let Piece::List(list) = piece else {
                if let (Piece::Word(range), Some(&word)) = (piece, words.split_off_first()) {
                    key = self.put_word(&key, &mut bit, word, *range);
                }
                continue;
            };
            let start = words[0];
            let length = words[1];
            let ranges = list.item.ranges();
            words = &words[2..];
            key = self.put_word(&key, &mut bit, length, list.length);
            let item_bits = bits_of(&list.item);
            let count = key.len();
            let packed = self.joined(|this, end| {
                for index in 0..list.length.high as usize {
                    let is_past_end = this.ir.less_or_equal(length, index as i64);
                    this.when(is_past_end, |this| this.jump(end, Val::raw(&key)))?;
                    let item = ranges
                        .iter()
                        .zip(index * ranges.len()..)
                        .map(|(&range, at)| this.ir.load(Memory::word(start, at), range));
                    let item: Words = item.collect();
                    key = this.put_pieces(key, bit + index * item_bits, &item, &list.item.pieces())?;
                }
                Ok(Val::raw(&key))
            })?;
            key = self.raw_words(&packed, count)?;
            bit += item_bits * list.length.high as usize;
        }
        Ok(key)
    }
}
