//! Marks forward along a row, from each lost position to those that have a move to it.

use std::ops::Range;

/// The distances of the moves that lead to a position.
#[derive(Default)]
pub struct Sieve {
    /// Those that share no word with another, ascending.
    singles: Vec<usize>,
    /// The others, as a word and its bits.
    groups: Vec<(usize, u64)>,
}

impl Sieve {
    /// The distances must ascend.
    pub fn new(distances: &[usize]) -> Sieve {
        let mut sieve = Sieve::default();
        for together in distances.chunk_by(|a, b| a / 64 == b / 64) {
            match together {
                [only] => sieve.singles.push(*only),
                _ => sieve.groups.push((together[0] / 64, together.iter().fold(0, |bits, it| bits | 1 << (it % 64)))),
            }
        }
        sieve
    }

    #[inline]
    pub fn mark(&self, row: &mut [u64], lost: usize) {
        let ahead = &mut row[lost / 64..];
        for &(word, bits) in &self.groups {
            let shifted = u128::from(bits) << (lost % 64);
            match ahead.get_mut(word..) {
                Some([low, high, ..]) => [*low, *high] = [*low | shifted as u64, *high | (shifted >> 64) as u64],
                Some([last]) => *last |= shifted as u64,
                _ => break,
            }
        }
        for distance in &self.singles {
            let Some(word) = row.get_mut((lost + distance) / 64) else { break };
            *word |= 1 << ((lost + distance) % 64);
        }
    }
}

/// Looks for a repetition of the marks that lie ahead, by Brent's method. From there, the words repeat too.
pub struct Repetition {
    /// How many words a mark can lie ahead.
    reach: usize,
    /// The words that the same moves fill.
    words: Range<usize>,
    saved: Vec<u64>,
    saved_at: usize,
}

impl Repetition {
    pub fn new(reach: usize, words: Range<usize>) -> Repetition {
        Repetition { reach, saved_at: words.start, words, saved: Vec::new() }
    }

    /// For when all words before `next` are filled. Gives the next that is not, after copying what it can.
    #[inline]
    pub fn skip(&mut self, row: &mut [u64], next: usize) -> usize {
        if next < self.words.start || next + 2 * self.reach > self.words.end {
            return next;
        }
        let marks = &row[next..][..self.reach];
        if self.saved.first() != marks.first() || self.saved != marks {
            if next - self.saved_at >= self.reach.max(self.saved_at - self.words.start) {
                self.saved = marks.to_vec();
                self.saved_at = next;
            }
            return next;
        }
        let period = next - self.saved_at;
        let end = next + (self.words.end - self.reach - next) / period * period;
        let mut filled = next;
        while filled < end {
            let count = (filled - self.saved_at).min(end - filled);
            row.copy_within(self.saved_at..self.saved_at + count, filled);
            filled += count;
        }
        row[end..][..self.reach].copy_from_slice(&std::mem::take(&mut self.saved));
        self.words.end = 0;
        end
    }
}
