//! Tells whether machine code may be given a key that comes from a file or from a peer.
//!
//! The code takes each word to be within its range, and indexes its tables without a check. A range that does not fill its
//! bits leaves patterns that no position has, and so does a grid whose colours are not a power of two.

use super::ir::Interval;
use super::layout::{Layout, bits_of};
use super::types::Type;

#[derive(Default)]
pub struct KeyCheck {
    words: Vec<Word>,
    grids: Vec<Grid>,
}

struct Word {
    start: usize,
    bits: usize,
    greatest: u64,
}

/// A plane for each bit of a cell's colour, the lowest first.
struct Grid {
    start: usize,
    cells: usize,
    planes: usize,
    greatest: u64,
}

#[inline(always)]
fn bits_at(key: &[u64], start: usize, count: usize) -> u64 {
    let word = |at: usize| u128::from(key.get(start / 64 + at).copied().unwrap_or(0));
    let both = word(1) << 64 | word(0);
    (both >> (start % 64)) as u64 & u64::MAX >> (64 - count)
}

impl KeyCheck {
    pub fn new(layout: &Layout) -> KeyCheck {
        let mut check = KeyCheck::default();
        check.add_all(&layout.fields, layout.turn_bits);
        check
    }

    fn add_all(&mut self, types: &[Type], mut start: usize) {
        for ty in types {
            self.add(ty, start);
            start += bits_of(ty);
        }
    }

    fn add(&mut self, ty: &Type, start: usize) {
        match ty {
            Type::Int(range) => self.add_word(*range, start),
            Type::Choice(domain) => self.add_word(Interval::below(domain.len()), start),
            Type::Range(first, last) => self.add_all(&[Type::Int(*first), Type::Int(*last)], start),
            Type::Product(_, items) => self.add_all(items, start),
            Type::Optional(inner) => self.add(inner, start + 1),
            Type::List(list) => {
                self.add_word(list.length, start);
                let items = vec![list.item.clone(); list.length.high as usize];
                self.add_all(&items, start + list.length.bits() as usize);
            }
            Type::Grid(board, colours) if !colours.len().is_power_of_two() => {
                let greatest = colours.len() as u64 - 1;
                self.grids.push(Grid { start, cells: board.size(), planes: colours.index_bits(), greatest });
            }
            // Every pattern of their bits is a value, and a boxed one is looked up with a check.
            Type::Grid(..) | Type::Bool | Type::Set(_) | Type::Cells { .. } | Type::Boxed => {}
            Type::Never | Type::Const(_) => {}
            _ => unreachable!("no stored layout has this type"),
        }
    }

    fn add_word(&mut self, range: Interval, start: usize) {
        let bits = range.bits() as usize;
        let greatest = range.high.abs_diff(range.low);

        if bits > 0 && greatest != u64::MAX >> (64 - bits) {
            self.words.push(Word { start, bits, greatest });
        }
    }

    #[inline]
    pub fn admits(&self, key: &[u64]) -> bool {
        self.words.iter().all(|word| bits_at(key, word.start, word.bits) <= word.greatest)
            && self.grids.iter().all(|grid| grid.admits(key))
    }
}

impl Grid {
    /// Compares 64 cells at once with the greatest colour, from the highest plane down.
    #[inline]
    fn admits(&self, key: &[u64]) -> bool {
        (0..self.cells).step_by(64).all(|first| {
            let mut equal_so_far = u64::MAX;
            let mut greater = 0;
            for plane in (0..self.planes).rev() {
                let bits = bits_at(key, self.start + plane * self.cells + first, (self.cells - first).min(64));
                if self.greatest >> plane & 1 == 1 {
                    equal_so_far &= bits;
                } else {
                    greater |= equal_so_far & bits;
                }
            }
            greater == 0
        })
    }
}
