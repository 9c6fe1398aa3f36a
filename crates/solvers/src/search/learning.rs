//! An evaluation of moves that is learned during the search: a sum of weights, trained by logistic regression so that
//! a move that cuts off outranks those that failed before it.
//!
//! It knows no game. Its features are the bits that a move changes, which tell captures and advances, its extra turn, and
//! the move together with each nibble of the position.

use hissho_rules::{Edge, Key};

const WEIGHTS: usize = 1 << 15;
const RATE: f32 = 0.02;
const NIBBLES: usize = 16;
/// Of a longer key, only the words that the move changes count.
const WORDS_READ_WHOLE: usize = 2;

#[derive(Clone)]
pub struct Evaluation(Box<[f32; WEIGHTS]>);

impl Default for Evaluation {
    fn default() -> Self {
        Evaluation(vec![0.0; WEIGHTS].try_into().expect("it has that length"))
    }
}

/// Stands for a move by the bits that it changes.
#[inline(always)]
pub fn change<K: Key>(before: &K, after: &K) -> u64 {
    let changes = before.as_ref().iter().zip(after.as_ref()).map(|(before, after)| before ^ after);
    changes.fold(0, |all: u64, change| all.rotate_left(23) ^ change ^ change >> 31)
}

#[inline(always)]
fn scattered(feature: u64) -> usize {
    (feature.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - WEIGHTS.ilog2())) as usize
}

/// Shows `visit` the index of each feature's weight. Features may share one.
#[inline(always)]
fn for_each_feature<K: Key>(key: &K, edge: &Edge<K>, mut visit: impl FnMut(usize)) {
    // The turn, where there is one, is the lowest bit.
    let turn = key.as_ref()[0] & 1;
    let identity = change(key, &edge.to).wrapping_mul(0xd6e8_feb8_6659_fd93) ^ turn;
    let mut visit_at = |index: usize| visit(index % WEIGHTS);
    visit_at(scattered(identity));
    visit_at(scattered(edge.is_again().into()));
    for (word, (&before, &after)) in key.as_ref().iter().zip(edge.to.as_ref()).enumerate() {
        let mut changed = (before ^ after) & !u64::from(word == 0);
        if changed == 0 && key.as_ref().len() > WORDS_READ_WHOLE {
            continue;
        }
        let row = scattered(identity.wrapping_add(2 * word as u64 + 2));
        for nibble in 0..NIBBLES {
            visit_at(row + 16 * nibble + (before >> (4 * nibble) & 15) as usize);
        }
        while changed != 0 {
            let bit = changed.trailing_zeros() as usize;
            visit_at(256 * word + 4 * bit + 2 * (after >> bit & 1) as usize + turn as usize);
            changed &= changed - 1;
        }
    }
}

impl Evaluation {
    #[inline(always)]
    pub fn score<K: Key>(&self, key: &K, edge: &Edge<K>) -> f32 {
        let mut score = 0.0;
        for_each_feature(key, edge, |index| score += self.0[index]);
        score
    }

    pub fn prefer<K: Key>(&mut self, key: &K, better: &Edge<K>, worse: &Edge<K>) {
        let lead = self.score(key, better) - self.score(key, worse);
        // Much as the logistic function of minus the lead, and quicker.
        let surprise = 0.5 - 0.5 * lead / (1.0 + lead.abs());
        for_each_feature(key, better, |index| self.0[index] += RATE * surprise);
        for_each_feature(key, worse, |index| self.0[index] -= RATE * surprise);
    }
}
