//! A sum with a term for each slot of a key. A move changes few slots, so a child's sum is quickly had from its parent's.

use crate::Key;

pub struct SlotSum<K> {
    /// The bits of all slots.
    mask: K,
    slot_of_bit: Vec<u16>,
    slots: Vec<Slot<K>>,
}

/// A multiplicative hash that is perfect on its values finds their terms.
struct Slot<K> {
    mask: K,
    factors: K,
    shift: u32,
    terms: Vec<i64>,
}

impl<K: Key> Slot<K> {
    /// From its bits in their places, and the term, for each value.
    fn new(mask: K, values: &[(K, i64)], chance: &mut fastrand::Rng) -> Slot<K> {
        let mut slot = Slot { mask, factors: K::ZERO, shift: 0, terms: Vec::new() };
        for tries in 0.. {
            let bits = values.len().next_power_of_two().ilog2() + 1 + tries / 64;
            slot.shift = u64::BITS - bits;
            slot.factors.as_mut().fill_with(|| chance.u64(..));
            let mut is_taken = vec![false; 1 << bits];
            if values.iter().all(|(code, _)| !std::mem::replace(&mut is_taken[slot.index(code)], true)) {
                slot.terms = vec![0; 1 << bits];
                break;
            }
        }
        for (code, term) in values {
            let index = slot.index(code);
            slot.terms[index] = *term;
        }
        slot
    }

    #[inline(always)]
    fn index(&self, key: &K) -> usize {
        let words = key.as_ref().iter().zip(self.mask.as_ref()).zip(self.factors.as_ref());
        let products = words.map(|((word, mask), factor)| u128::from(word & mask) * u128::from(*factor));
        let hash = products.fold(0, |hash, product| hash ^ product as u64 ^ (product >> 64) as u64);
        (hash >> self.shift) as usize
    }
}

impl<K: Key> SlotSum<K> {
    /// For each slot, and each of its values: a key with no bits but the slot's, and the term. No two slots share a bit.
    pub fn new(slots: impl IntoIterator<Item = Vec<(K, i64)>>) -> SlotSum<K> {
        let mut chance = fastrand::Rng::with_seed(0);
        let mut sum = SlotSum { mask: K::ZERO, slot_of_bit: vec![0; 8 * size_of::<K>()], slots: Vec::new() };
        for values in slots {
            let mut mask = K::ZERO;
            for bit in 0..sum.slot_of_bit.len() {
                if values.iter().any(|(code, _)| code.as_ref()[bit / 64] >> (bit % 64) & 1 == 1) {
                    mask.as_mut()[bit / 64] |= 1 << (bit % 64);
                    sum.mask.as_mut()[bit / 64] |= 1 << (bit % 64);
                    sum.slot_of_bit[bit] = sum.slots.len() as u16;
                }
            }
            sum.slots.push(Slot::new(mask, &values, &mut chance));
        }
        sum
    }

    #[inline(always)]
    pub fn change(&self, from: K, to: K) -> i64 {
        let mut unseen = self.mask;
        let mut change = 0;
        for word in 0..from.as_ref().len() {
            while let changed @ 1.. = (from.as_ref()[word] ^ to.as_ref()[word]) & unseen.as_ref()[word] {
                let slot = &self.slots[usize::from(self.slot_of_bit[64 * word + changed.trailing_zeros() as usize])];
                unseen.as_mut().iter_mut().zip(slot.mask.as_ref()).for_each(|(unseen, mask)| *unseen &= !mask);
                change += slot.terms[slot.index(&to)] - slot.terms[slot.index(&from)];
            }
        }
        change
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_the_difference_of_the_plain_sums() {
        let mut chance = fastrand::Rng::with_seed(1);
        // As on a board of 64 cells, with a word for each bit of a cell's value.
        let code = |slot: usize, value: usize| [0, 1, 2].map(|bit| (value as u64 >> bit & 1) << slot);
        let terms: Vec<[i64; 7]> = (0..64).map(|_| std::array::from_fn(|_| chance.i64(-9..9))).collect();
        let values = |slot: usize| (0..7).map(|value| (code(slot, value), terms[slot][value])).collect();
        let sum = SlotSum::new((0..64).map(values));
        let mut position = || {
            let mut key = [0; 3];
            let mut total = 0;
            for (slot, terms) in terms.iter().enumerate() {
                let value = if chance.bool() { chance.usize(..7) } else { 0 };
                key.iter_mut().zip(code(slot, value)).for_each(|(word, bits)| *word |= bits);
                total += terms[value];
            }
            (key, total)
        };
        for _ in 0..200 {
            let (from, before) = position();
            let (to, after) = position();
            assert_eq!(sum.change(from, to), after - before);
        }
    }
}
