//! Sets of Grundy values, in which the least that is missing is quickly found.

use hissho_base::{Result, memory};

/// Values that come and go. Above their bits is a 64-way tree, with a bit for each word below it that is full.
#[derive(Clone, Default)]
pub struct Tally {
    counts: Vec<u32>,
    levels: [Vec<u64>; 6],
}

impl Tally {
    #[inline]
    pub fn add(&mut self, value: u32) {
        let mut at = value as usize;
        if at >= self.counts.len() {
            self.grow((at + 1).next_power_of_two().max(64));
        }
        self.counts[at] += 1;
        for level in &mut self.levels {
            level[at / 64] |= 1 << (at % 64);
            at /= 64;
            if level[at] != u64::MAX {
                break;
            }
        }
    }

    #[cold]
    fn grow(&mut self, mut size: usize) {
        self.counts.resize(size, 0);
        for level in &mut self.levels {
            size = size.div_ceil(64);
            level.resize(size, 0);
        }
    }

    #[inline]
    pub fn remove(&mut self, value: u32) {
        let mut at = value as usize;
        self.counts[at] -= 1;
        let mut opens = self.counts[at] == 0;
        for level in &mut self.levels {
            if !opens {
                break;
            }
            opens = level[at / 64] == u64::MAX;
            level[at / 64] &= !(1 << (at % 64));
            at /= 64;
        }
    }

    #[inline]
    pub fn word(&self, at: usize) -> u64 {
        self.levels[0].get(at).copied().unwrap_or(0)
    }

    /// The first word from this one on that is not full.
    #[inline]
    pub fn open_word(&self, from: usize) -> usize {
        self.first_clear(1, from)
    }

    #[inline]
    pub fn mex(&self) -> u32 {
        let top = self.counts.len().max(1).ilog2() as usize / 6;
        let word = |level: &Vec<u64>, at: usize| level.get(at).copied().unwrap_or(0);
        self.levels[..=top].iter().rfold(0, |at, level| 64 * at + word(level, at).trailing_ones() as usize) as u32
    }

    fn first_clear(&self, level: usize, from: usize) -> usize {
        let word = |at: usize| self.levels.get(level).and_then(|words| words.get(at)).copied().unwrap_or(0);
        match !word(from / 64) >> (from % 64) {
            0 => {
                let next = self.first_clear(level + 1, from / 64 + 1);
                64 * next + word(next).trailing_ones() as usize
            }
            clear => from + clear.trailing_zeros() as usize,
        }
    }
}

/// Many sets that only gain values, until one is emptied. All have room for the same values, and none is ever full.
pub struct GrowingSets {
    words: Vec<u64>,
    width: usize,
    /// For each set, how many of its first words are full.
    full: Vec<u32>,
}

impl GrowingSets {
    pub fn new(count: usize) -> Result<GrowingSets> {
        memory::ensure(count, size_of::<u64>() + size_of::<u32>())?;
        Ok(GrowingSets { words: vec![0; count], width: 1, full: vec![0; count] })
    }

    #[inline]
    pub fn make_room(&mut self, value: u32) -> Result<()> {
        if value as usize + 1 < 64 * self.width { Ok(()) } else { self.widen(value as usize + 2) }
    }

    /// The width stays odd, so that sets do not compete for lines of the cache.
    #[cold]
    fn widen(&mut self, values: usize) -> Result<()> {
        let width = (self.width + self.width / 2).max(values.div_ceil(64)) | 1;
        memory::ensure(self.full.len(), width * size_of::<u64>())?;
        let mut words = vec![0; self.full.len() * width];
        for (new, old) in words.chunks_mut(width).zip(self.words.chunks(self.width)) {
            new[..old.len()].copy_from_slice(old);
        }
        self.words = words;
        self.width = width;
        Ok(())
    }

    pub fn clear(&mut self, set: usize) {
        self.words[set * self.width..][..self.width].fill(0);
        self.full[set] = 0;
    }

    #[inline(always)]
    pub fn insert(&mut self, set: usize, value: u32) {
        let word = &mut self.words[set * self.width + value as usize / 64];
        *word |= 1 << (value % 64);
        if *word == u64::MAX {
            while self.words[set * self.width + self.full[set] as usize] == u64::MAX {
                self.full[set] += 1;
            }
        }
    }

    #[inline(always)]
    pub fn full_words(&self, set: usize) -> usize {
        self.full[set] as usize
    }

    #[inline(always)]
    pub fn words(&self, set: usize) -> &[u64] {
        &self.words[set * self.width..][..self.width]
    }

    /// The least value that none of these has.
    #[inline(always)]
    pub fn mex<const N: usize>(&self, sets: [usize; N]) -> u32 {
        let first = sets.iter().fold(0, |first, &set| self.full_words(set).max(first));
        let sets: [_; N] = std::array::from_fn(|at| self.words(sets[at]));
        for at in first..self.width {
            let union = sets.iter().fold(0, |union, set| union | set[at]);
            if union != u64::MAX {
                return 64 * at as u32 + union.trailing_ones();
            }
        }
        unreachable!("no set has the last value")
    }
}
