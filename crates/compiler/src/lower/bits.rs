//! Strings of bits that are several words long, lowest word first.

use super::val::Words;
use super::{Flow, Lowerer};
use crate::ir::{Interval, Op, Unary, Word};

pub fn constant(words: impl IntoIterator<Item = u64>) -> Words {
    words.into_iter().map(|word| Word::Const(word as i64)).collect()
}

pub fn zeros(count: usize) -> Words {
    Words::from_elem(0.into(), count)
}

impl<'a> Lowerer<'a> {
    pub fn bitwise(&mut self, a: &[Word], op: Op, b: &[Word]) -> Words {
        a.iter().zip(b).map(|(&a, &b)| self.ir.binary(op, a, b)).collect()
    }

    pub fn without_bits(&mut self, a: &[Word], b: &[Word]) -> Words {
        a.iter().zip(b).map(|(&a, &b)| self.ir.and_not(a, b)).collect()
    }

    pub fn has_any(&mut self, bits: &[Word]) -> Word {
        let all = bits.iter().fold(0.into(), |all, &word| self.ir.or(all, word));
        self.ir.not_equal(all, 0)
    }

    pub fn population(&mut self, bits: &[Word]) -> Word {
        bits.iter().fold(0.into(), |total, &word| {
            let ones = self.ir.unary(Unary::Ones, word);
            self.ir.add(total, ones)
        })
    }

    /// Bit `i` goes to `i + distance`, in a string of `count` words.
    pub fn moved_bits(&mut self, bits: &[Word], distance: i64, count: usize) -> Words {
        let whole = distance.div_euclid(64);
        let part = distance.rem_euclid(64);
        let word = |at: i64| usize::try_from(at).ok().and_then(|at| bits.get(at)).copied().unwrap_or(0.into());
        let moved = |at: i64| {
            let high = self.ir.shift_left(word(at - whole), part);
            let low = if part == 0 { 0.into() } else { self.ir.shift_right(word(at - whole - 1), 64 - part) };
            self.ir.or(high, low)
        };
        (0..count as i64).map(moved).collect()
    }

    /// Word number `which` of a string. Past its end, any of them.
    fn word_at(&mut self, bits: &[Word], which: Word) -> Word {
        bits.iter().zip(0..).skip(1).fold(bits.first().copied().unwrap_or(0.into()), |chosen, (&word, at)| {
            let is_this = self.ir.equal(which, at);
            self.ir.select(is_this, word, chosen)
        })
    }

    /// 0 or 1. An index outside the string gives either.
    pub fn bit_at(&mut self, bits: &[Word], index: Word) -> Word {
        let which = self.ir.shift_right(index, 6);
        let word = self.word_at(bits, which);
        let shifted = self.ir.shift_right(word, index);
        self.ir.and(shifted, 1)
    }

    /// `count` words of a string, from a bit on. From its very end, any words.
    pub fn bits_from(&mut self, bits: &[Word], start: Word, count: usize) -> Words {
        if let Some(start) = start.known() {
            return self.moved_bits(bits, -start, count);
        }
        let which = self.ir.shift_right(start, 6);
        let rest = self.ir.xor(start, 63);
        let padded = [bits, &zeros(count)].concat();
        let taken = |at: usize| {
            let low = self.word_at(&padded[at..][..bits.len()], which);
            let high = self.word_at(&padded[at + 1..][..bits.len()], which);
            let low = self.ir.shift_right(low, start);
            // In two steps, since a shift by 64 would do nothing.
            let high = self.ir.shift_left(high, 1);
            let high = self.ir.shift_left(high, rest);
            self.ir.or(low, high)
        };
        (0..count).map(taken).collect()
    }

    /// A string of `count` words that has `bits` from `start` on. They fit there.
    pub fn bits_at(&mut self, bits: &[Word], start: Word, count: usize) -> Words {
        if let Some(start) = start.known() {
            return self.moved_bits(bits, start, count);
        }
        let which = if count == 1 { 0.into() } else { self.ir.shift_right(start, 6) };
        let rest = self.ir.xor(start, 63);
        let mut shifted = zeros(count);
        let mut carry = Word::Const(0);
        for &word in bits.iter().chain([&0.into()]) {
            let low = self.ir.shift_left(word, start);
            shifted.push(self.ir.or(low, carry));
            let high = self.ir.shift_right(word, 1);
            carry = self.ir.shift_right(high, rest);
        }
        shifted.extend(zeros(count));
        let placed = |at: usize| {
            let choices: Words = (0..count).map(|which| shifted[count + at - which]).collect();
            self.word_at(&choices, which)
        };
        (0..count).map(placed).collect()
    }

    /// A string of `count` words whose lowest `size` bits are set.
    pub fn low_bits(&mut self, size: Word, count: usize) -> Words {
        let power = self.ir.shift_left(1, size);
        let partial = self.ir.subtract(power, 1);
        let word = |at: i64| {
            let is_full = self.ir.less_or_equal(64 * (at + 1), size);
            let is_empty = self.ir.less(size, 64 * at);
            let some = self.ir.select(is_empty, 0.into(), partial);
            self.ir.select(is_full, (-1).into(), some)
        };
        (0..count as i64).map(word).collect()
    }

    /// A string of `count` words with `truth` at `index`, which is within it if `truth` is 1.
    pub fn single_bit(&mut self, index: Word, truth: Word, count: usize) -> Words {
        let bit = self.ir.shift_left(truth, index);
        let which = self.ir.shift_right(index, 6);
        let placed = |at: i64| {
            let is_this = if count == 1 { 1.into() } else { self.ir.equal(which, at) };
            self.ir.select(is_this, bit, 0.into())
        };
        (0..count as i64).map(placed).collect()
    }

    /// The index of the lowest or the highest bit of a string that has one.
    pub fn end_bit(&mut self, bits: &[Word], is_lowest: bool) -> Word {
        let mut order: Vec<_> = bits.iter().copied().zip(0i64..).collect();
        if is_lowest {
            order.reverse();
        }
        let index = order.into_iter().fold(None, |found, (word, at)| {
            let zeros = self.ir.unary(if is_lowest { Unary::TrailingZeros } else { Unary::LeadingZeros }, word);
            let here = if is_lowest { self.ir.add(zeros, 64 * at) } else { self.ir.subtract(64 * at + 63, zeros) };
            Some(found.map_or(here, |found| self.ir.select(word, here, found)))
        });
        index.unwrap_or(0.into())
    }

    pub fn without_lowest(&mut self, bits: &[Word]) -> Words {
        let mut borrow = Word::Const(1);
        let cleared = |&word: &Word| {
            let less = self.ir.subtract(word, borrow);
            let is_zero = self.ir.equal(word, 0);
            borrow = self.ir.and(borrow, is_zero);
            self.ir.and(word, less)
        };
        bits.iter().map(cleared).collect()
    }

    /// A loop whose cursor is some strings of bits, while the first has any. Gives the last cursor.
    pub fn while_any(
        &mut self,
        strings: &[&[Word]],
        most_rounds: usize,
        body: &mut impl FnMut(&mut Self, &[&[Word]]) -> Flow<Vec<Words>>,
    ) -> Flow<Vec<Words>> {
        fn cut<'w>(mut words: &'w [Word], like: &[&[Word]]) -> Vec<&'w [Word]> {
            like.iter().filter_map(|string| words.split_off(..string.len())).collect()
        }
        let cursor: Vec<_> = strings.concat().into_iter().map(|word| (word, Interval::FULL)).collect();
        let enters = self.has_any(strings[0]);
        let last = self.repeat(&cursor, (enters, (most_rounds as i64).into()), &mut |this, cursor| {
            let next = body(this, &cut(cursor, strings))?;
            let goes_on = this.has_any(&next[0]);
            Ok((next.into_iter().flatten().collect(), goes_on))
        })?;
        Ok(cut(&last, strings).into_iter().map(Words::from).collect())
    }

    /// Gives `body` the index of each bit of a string of `length`, and how many came before it.
    pub fn each_bit(
        &mut self,
        bits: &[Word],
        length: usize,
        body: &mut dyn FnMut(&mut Self, Word, Word) -> Flow<()>,
    ) -> Flow<()> {
        let round = &mut |this: &mut Self, cursor: &[&[Word]]| {
            let bit = this.end_bit(cursor[0], true);
            let [bit, before] = [bit, cursor[1][0]].map(|word| this.ir.assume(word, Interval::below(length)));
            body(this, bit, before)?;
            Ok(vec![this.without_lowest(cursor[0]), [this.ir.add(before, 1)][..].into()])
        };
        self.while_any(&[bits, &[0.into()]], length, round).map(drop)
    }

    /// Moves each bit `i` to `places[i]`, in a string of `count` words, or drops it.
    pub fn permuted(&mut self, bits: &[Word], places: &[Option<usize>], count: usize) -> Flow<Words> {
        /// With more distances than this, a loop over the bits is shorter than a shift for each.
        const MOST_SHIFTS: usize = 64;
        let mut masks = std::collections::BTreeMap::new();
        for (from, to) in places.iter().enumerate().filter_map(|(from, to)| Some((from, (*to)?))) {
            masks.entry(to as i64 - from as i64).or_insert_with(|| vec![0u64; bits.len()])[from / 64] |=
                1 << (from % 64);
        }
        if masks.len() * count <= MOST_SHIFTS {
            return Ok(masks.into_iter().fold(zeros(count), |all, (distance, mask)| {
                let group = self.bitwise(bits, Op::And, &constant(mask));
                let moved = self.moved_bits(&group, distance, count);
                self.bitwise(&all, Op::Or, &moved)
            }));
        }
        let column: Vec<_> = places.iter().map(|place| place.map(|place| place as i64)).collect();
        let kept = masks
            .into_values()
            .fold(vec![0; bits.len()], |all, mask| all.iter().zip(mask).map(|(a, b)| a | b).collect());
        let kept = self.bitwise(bits, Op::And, &constant(kept));
        let mut last = self.while_any(&[&kept, &zeros(count)], places.len(), &mut |this, cursor| {
            let from = this.end_bit(cursor[0], true);
            let to = this.ir.table(from, &column);
            let bit = this.single_bit(to, 1.into(), count);
            Ok(vec![this.without_lowest(cursor[0]), this.bitwise(cursor[1], Op::Or, &bit)])
        })?;
        Ok(last.remove(1))
    }
}
