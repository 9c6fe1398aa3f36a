//! What blocks hold: keys of one word, of two, or of any length, and values.

use hissho_base::memory;
use hissho_stored::{Bytes, put_bytes, put_number, put_signed};

use super::blocks::MOST_BLOCK_BYTES;

pub trait Item: Clone + Default {
    fn encode(items: &[Self], out: &mut Vec<u8>);
    fn decode(bytes: &mut Bytes, count: usize, out: &mut Vec<Self>) -> Option<()>;
    /// For keys, bytes that sort as the keys do.
    fn to_bytes(&self) -> Vec<u8>;

    /// What it holds outside itself.
    #[inline(always)]
    fn outside_bytes(&self) -> usize {
        0
    }
}

pub trait Key: Item + Ord + Send + 'static {
    /// Gives nothing for another length than its own.
    fn from_bytes(bytes: &[u8]) -> Option<Self>;
    /// From a packed key, whose lowest word is first.
    fn from_words(words: &[u64]) -> Self;
    fn to_words(&self, words: &mut [u64]);
    /// The formats fix it: it decides the shard.
    fn hash(&self) -> u64;
    /// Of the difference from another key.
    fn hash_of_step(&self, from: &Self) -> u64;
    /// One of 128 kinds. In most games that fill or empty a board, no two layers share one.
    fn kind(&self) -> usize;
    /// Adds it to a letter.
    fn put(&self, words: &mut Vec<u64>);
    fn take(words: &mut &[u64]) -> Self;

    fn put_all(keys: &[Self], words: &mut Vec<u64>) {
        keys.iter().for_each(|key| key.put(words));
    }

    /// Replaces `keys` with all those of a letter.
    fn take_all(mut words: &[u64], keys: &mut Vec<Self>) {
        keys.clear();
        keys.extend(std::iter::from_fn(|| (!words.is_empty()).then(|| Self::take(&mut words))));
    }
}

/// It is linear over `xor`. So a move that flips the same bits everywhere takes all of one shard to one other, and a shard
/// of a regular set is regular, which compresses well. These shifts make the top bits depend evenly on all others.
#[inline(always)]
fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    let spread = |word: u64| [1, 6, 7, 15, 19, 20].iter().fold(word, |word, shift| word ^ word << shift);
    words.into_iter().fold(0, |hash: u64, word| spread(hash.rotate_left(29) ^ word))
}

/// A hash that says nothing of the other.
#[inline(always)]
pub fn mixed(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(0, |hash: u64, word| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

fn kind(ones: u32, lowest: u8) -> usize {
    ones as usize % 64 * 2 + usize::from(lowest & 1)
}

/// Which of `count` equal parts a hash lies in.
#[inline(always)]
pub fn part_of(hash: u64, count: usize) -> usize {
    ((u128::from(hash) * count as u128) >> 64) as usize
}

/// The differences between neighbours.
impl Item for [u64; 1] {
    fn encode(keys: &[Self], out: &mut Vec<u8>) {
        let mut before = 0;
        keys.iter().for_each(|&[key]| put_number(out, key.wrapping_sub(std::mem::replace(&mut before, key))));
    }

    fn decode(bytes: &mut Bytes, count: usize, out: &mut Vec<Self>) -> Option<()> {
        let mut key = 0u64;
        for _ in 0..count {
            key = key.wrapping_add(bytes.number()?);
            out.push([key]);
        }
        Some(())
    }

    fn to_bytes(&self) -> Vec<u8> {
        self[0].to_be_bytes().into()
    }
}

impl Key for [u64; 1] {
    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Some([u64::from_be_bytes(bytes.try_into().ok()?)])
    }

    #[inline(always)]
    fn from_words(words: &[u64]) -> Self {
        [words[0]]
    }

    #[inline(always)]
    fn to_words(&self, words: &mut [u64]) {
        words[0] = self[0];
    }

    #[inline(always)]
    fn hash(&self) -> u64 {
        hash(*self)
    }

    #[inline(always)]
    fn hash_of_step(&self, from: &Self) -> u64 {
        mixed([self[0].wrapping_sub(from[0])])
    }

    #[inline(always)]
    fn kind(&self) -> usize {
        kind(self[0].count_ones(), self[0] as u8)
    }

    #[inline(always)]
    fn put(&self, words: &mut Vec<u64>) {
        words.push(self[0]);
    }

    #[inline(always)]
    fn take(words: &mut &[u64]) -> Self {
        [words.split_off_first().copied().unwrap_or(0)]
    }

    fn put_all(keys: &[Self], words: &mut Vec<u64>) {
        words.extend(keys.as_flattened());
    }

    fn take_all(words: &[u64], keys: &mut Vec<Self>) {
        words.as_chunks().0.clone_into(keys);
    }
}

/// Each difference as twice its lowest 63 bits, plus 1 if the rest follows as two more numbers.
impl Item for u128 {
    fn encode(keys: &[Self], out: &mut Vec<u8>) {
        let mut before = 0;
        for &key in keys {
            let step = key.wrapping_sub(std::mem::replace(&mut before, key));
            put_number(out, (step as u64) << 1 | u64::from(step >> 63 != 0));
            if step >> 63 != 0 {
                put_number(out, (step >> 63) as u64);
                put_number(out, (step >> 127) as u64);
            }
        }
    }

    fn decode(bytes: &mut Bytes, count: usize, out: &mut Vec<Self>) -> Option<()> {
        let mut key = 0u128;
        for _ in 0..count {
            let low = u128::from(bytes.number()?);
            let rest = if low & 1 == 0 { 0 } else { u128::from(bytes.number()?) | u128::from(bytes.number()?) << 64 };
            key = key.wrapping_add(rest << 63 | low >> 1);
            out.push(key);
        }
        Some(())
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.to_be_bytes().into()
    }
}

impl Key for u128 {
    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Some(u128::from_be_bytes(bytes.try_into().ok()?))
    }

    #[inline(always)]
    fn from_words(words: &[u64]) -> Self {
        u128::from(words[1]) << 64 | u128::from(words[0])
    }

    #[inline(always)]
    fn to_words(&self, words: &mut [u64]) {
        words.copy_from_slice(&[*self as u64, (self >> 64) as u64]);
    }

    #[inline(always)]
    fn hash(&self) -> u64 {
        hash([(self >> 64) as u64, *self as u64])
    }

    #[inline(always)]
    fn hash_of_step(&self, from: &Self) -> u64 {
        let step = self.wrapping_sub(*from);
        mixed([(step >> 64) as u64, step as u64])
    }

    #[inline(always)]
    fn kind(&self) -> usize {
        kind(self.count_ones(), *self as u8)
    }

    #[inline(always)]
    fn put(&self, words: &mut Vec<u64>) {
        words.extend([*self as u64, (self >> 64) as u64]);
    }

    #[inline(always)]
    fn take(words: &mut &[u64]) -> Self {
        words.split_off(..2).map_or(0, Self::from_words)
    }
}

/// How many bytes each shares with the one before, and the rest.
impl Item for Vec<u8> {
    fn encode(keys: &[Self], out: &mut Vec<u8>) {
        let mut before: &[u8] = &[];
        for key in keys {
            let shared = key.iter().zip(before).take_while(|(a, b)| a == b).count();
            put_number(out, shared as u64);
            put_bytes(out, &key[shared..]);
            before = key;
        }
    }

    fn decode(bytes: &mut Bytes, count: usize, out: &mut Vec<Self>) -> Option<()> {
        // A few bytes can stand for a long key, again and again.
        let mut room = MOST_BLOCK_BYTES.min(memory::available());
        for at in 0..count {
            let before = out.last().filter(|_| at > 0).map_or(&[][..], Vec::as_slice);
            let key = [before.get(..bytes.size()?)?, bytes.bytes()?].concat();
            room = room.checked_sub(key.len())?;
            out.push(key);
        }
        Some(())
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.clone()
    }

    fn outside_bytes(&self) -> usize {
        self.len()
    }
}

/// The last is filled up with zeros.
fn words_of(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.chunks(8).map(|chunk| u64::from_be_bytes(std::array::from_fn(|at| chunk.get(at).copied().unwrap_or(0))))
}

impl Key for Vec<u8> {
    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Some(bytes.into())
    }

    fn from_words(words: &[u64]) -> Self {
        words.iter().rev().flat_map(|word| word.to_be_bytes()).collect()
    }

    fn to_words(&self, words: &mut [u64]) {
        words.iter_mut().rev().zip(words_of(self)).for_each(|(place, word)| *place = word);
    }

    fn hash(&self) -> u64 {
        hash(words_of(self))
    }

    fn hash_of_step(&self, from: &Self) -> u64 {
        mixed(words_of(self).zip(words_of(from)).map(|(to, from)| to.wrapping_sub(from)))
    }

    fn kind(&self) -> usize {
        kind(self.iter().map(|byte| byte.count_ones()).sum(), self.last().copied().unwrap_or(0))
    }

    fn put(&self, words: &mut Vec<u64>) {
        words.extend([self.len() as u64].into_iter().chain(words_of(self)));
    }

    fn take(words: &mut &[u64]) -> Self {
        let length = words.split_off_first().map_or(0, |&length| length as usize);
        let own = words.split_off(..length.div_ceil(8)).unwrap_or_default();
        own.iter().flat_map(|word| word.to_be_bytes()).take(length).collect()
    }
}

impl Item for i64 {
    fn encode(values: &[Self], out: &mut Vec<u8>) {
        values.iter().for_each(|&value| put_signed(out, value));
    }

    fn decode(bytes: &mut Bytes, count: usize, out: &mut Vec<Self>) -> Option<()> {
        (0..count).try_for_each(|_| bytes.signed().map(|value| out.push(value)))
    }

    fn to_bytes(&self) -> Vec<u8> {
        Vec::new()
    }
}
