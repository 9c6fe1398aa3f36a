//! Sets of Grundy values, in which the least that is missing is quickly found.

use hissho_base::{Result, memory};

/// Words that are looked at together, as one vector.
pub const CHUNK: usize = 4;

pub type Chunk = [u64; CHUNK];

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
    chunks: Vec<Chunk>,
    /// In chunks.
    width: usize,
    /// For each set, how many of its first chunks are full.
    full: Vec<u32>,
}

impl GrowingSets {
    pub fn new(count: usize) -> Result<GrowingSets> {
        memory::ensure(count, size_of::<Chunk>() + size_of::<u32>())?;
        Ok(GrowingSets { chunks: vec![Chunk::default(); count], width: 1, full: vec![0; count] })
    }

    #[inline]
    pub fn make_room(&mut self, value: u32) -> Result<()> {
        if value as usize + 1 < 64 * CHUNK * self.width { Ok(()) } else { self.widen(value as usize + 2) }
    }

    /// The width stays odd, so that sets do not compete for lines of the cache.
    #[cold]
    fn widen(&mut self, values: usize) -> Result<()> {
        let width = (2 * self.width).max(values.div_ceil(64 * CHUNK)) | 1;
        memory::ensure(self.full.len(), width * size_of::<Chunk>())?;
        let mut chunks = vec![Chunk::default(); self.full.len() * width];
        for (new, old) in chunks.chunks_mut(width).zip(self.chunks.chunks(self.width)) {
            new[..old.len()].copy_from_slice(old);
        }
        self.chunks = chunks;
        self.width = width;
        Ok(())
    }

    pub fn clear(&mut self, set: usize) {
        self.chunks[set * self.width..][..self.width].fill(Chunk::default());
        self.full[set] = 0;
    }

    #[inline(always)]
    pub fn insert(&mut self, set: usize, value: u32) {
        let word = &mut self.chunks.as_flattened_mut()[set * self.width * CHUNK + value as usize / 64];
        *word |= 1 << (value % 64);
        if *word == u64::MAX {
            while self.chunks[set * self.width + self.full[set] as usize] == [u64::MAX; CHUNK] {
                self.full[set] += 1;
            }
        }
    }

    #[inline(always)]
    pub fn full_chunks(&self, set: usize) -> usize {
        self.full[set] as usize
    }

    #[inline(always)]
    pub fn chunks(&self, set: usize) -> &[Chunk] {
        &self.chunks[set * self.width..][..self.width]
    }

    /// The least value that none of these has.
    #[inline(always)]
    pub fn mex<const N: usize>(&self, sets: [usize; N]) -> u32 {
        let first = sets.iter().map(|&set| self.full_chunks(set)).max().unwrap_or(0);
        let sets = sets.map(|set| self.chunks(set));
        for at in first..self.width {
            let union =
                sets.iter().fold(Chunk::default(), |union, set| std::array::from_fn(|it| union[it] | set[at][it]));
            if union.iter().fold(u64::MAX, |all, word| all & word) != u64::MAX {
                let open_words = (0..CHUNK).fold(0u32, |open, it| open | u32::from(union[it] != u64::MAX) << it);
                let word = open_words.trailing_zeros() as usize % CHUNK;
                return (64 * (CHUNK * at + word)) as u32 + union[word].trailing_ones();
            }
        }
        unreachable!("no set has the last value")
    }
}
