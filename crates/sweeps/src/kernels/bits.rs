//! Rows of bits.

use std::ops::Range;

#[inline]
pub fn get(words: &[u64], index: usize) -> bool {
    words[index / 64] >> (index % 64) & 1 == 1
}

/// The 64 bits from this one on. Those outside the words are 0.
#[inline]
pub fn word_from(words: &[u64], first: i64) -> u64 {
    let word = |at: i64| u128::from(words.get(usize::try_from(at).unwrap_or(usize::MAX)).copied().unwrap_or(0));
    ((word((first >> 6) + 1) << 64 | word(first >> 6)) >> (first & 63)) as u64
}

/// Each word that has some of these bits, with a mask of those.
#[inline]
pub fn masks(bits: Range<i64>) -> impl DoubleEndedIterator<Item = (usize, u64)> {
    let words = if bits.is_empty() { 0..0 } else { bits.start >> 6..((bits.end - 1) >> 6) + 1 };
    words.map(move |word| {
        let from_start = u64::MAX << (bits.start - 64 * word).max(0);
        (word as usize, from_start & u64::MAX >> (64 * (word + 1) - bits.end).max(0))
    })
}

/// Sets each of `bits` that is in the lane, and whose source is set. That lies `offset` further on.
#[inline]
pub fn or_shifted(target: &mut [u64], bits: Range<i64>, lane: u64, source: &[u64], offset: i64) {
    // Whole words whose sources are all there go in a loop without tests, which becomes vector instructions.
    let first = (bits.start.max(-offset) + 63) >> 6;
    let end = (bits.end >> 6).min(source.len() as i64 - 1 - (offset >> 6));
    let rims = if first < end {
        let sources = &source[(first + (offset >> 6)) as usize..];
        let shift = offset & 63;
        for (word, (low, high)) in
            target[first as usize..end as usize].iter_mut().zip(sources.iter().zip(&sources[1..]))
        {
            *word |= (low >> shift | high << 1 << (63 - shift)) & lane;
        }
        [bits.start..64 * first, 64 * end..bits.end]
    } else {
        [bits, 0..0]
    };
    for (word, mask) in rims.into_iter().flat_map(masks) {
        target[word] |= word_from(source, 64 * word as i64 + offset) & mask & lane;
    }
}

pub fn set(words: &mut [u64], bits: Range<i64>, lane: u64) {
    let mut masks = masks(bits);
    let Some((first, mask)) = masks.next() else { return };
    words[first] |= mask & lane;
    let Some((last, mask)) = masks.next_back() else { return };
    words[last] |= mask & lane;
    words[first + 1..last].iter_mut().for_each(|word| *word |= lane);
}

/// The last that is set among `highest`, and every `stride` below it down to `lowest`.
#[inline]
pub fn last_set(words: &[u64], [lowest, highest]: [i64; 2], stride: i64) -> Option<i64> {
    if stride > 2 {
        return (lowest..=highest).rev().step_by(stride as usize).find(|&index| get(words, index as usize));
    }
    let lane = if stride == 2 { 0x5555_5555_5555_5555 << (highest & 1) } else { u64::MAX };
    let last_in =
        |(word, mask): (usize, u64)| Some(64 * word as i64 + i64::from((words[word] & mask & lane).checked_ilog2()?));
    masks(lowest..highest + 1).rev().find_map(last_in)
}
