//! Sorts any number of keys and drops their repeats, within a fixed amount of memory. It is quickest for keys that come
//! in long ascending runs.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::path::Path;

use hissho_base::{Result, memory, watch};

use super::blocks::{BLOCK_ITEMS, BlockFile, Column, Reader, Writer};
use super::key::Key;
use super::manifest::Outline;

/// Shorter runs are sorted together.
const SHORTEST_RUN: usize = 32;
/// About so many keys are merged at once, which fit in the cache.
const STRETCH: usize = 1 << 14;
const SAMPLES_PER_STRETCH: usize = 16;

type Take<'a, K> = &'a mut dyn FnMut(&[K]) -> Result<()>;

pub struct Sorter<'a, K> {
    folder: &'a Path,
    /// The most keys to hold in memory.
    pub room: usize,
    keys: Vec<K>,
    /// Of those keys.
    runs: Vec<Range<usize>>,
    /// Each column is sorted.
    spilled: Option<(BlockFile, Vec<Column>)>,
    pub outline: Outline,
}

impl<'a, K: Key> Sorter<'a, K> {
    pub fn new(folder: &'a Path) -> Self {
        Sorter { folder, room: 0, keys: Vec::new(), runs: Vec::new(), spilled: None, outline: Outline::default() }
    }

    pub fn add(&mut self, keys: &[K]) -> Result<()> {
        let needed = self.keys.len() + keys.len();
        if needed > self.room && !self.keys.is_empty() {
            self.spill()?;
        }
        if self.keys.len() + keys.len() > self.keys.capacity() {
            // In few steps, since pages that are never touched cost nothing. Only a new block gets huge ones.
            let size = if 128 * needed < self.room { 16 * needed } else { self.room.max(keys.len()) };
            memory::ensure(size, size_of::<K>())?;
            let earlier = std::mem::replace(&mut self.keys, Vec::with_capacity(size));
            self.keys.extend(earlier);
        }
        let mut loose = Vec::new();
        for run in keys.chunk_by(|a, b| a < b) {
            if run.len() < SHORTEST_RUN { loose.extend_from_slice(run) } else { self.add_run(run) }
        }
        loose.sort_unstable();
        loose.dedup();
        self.add_run(&loose);
        Ok(())
    }

    fn add_run(&mut self, run: &[K]) {
        self.outline.include(run);
        self.runs.extend((!run.is_empty()).then_some(self.keys.len()..self.keys.len() + run.len()));
        self.keys.extend_from_slice(run);
    }

    /// Cuts all runs at the same keys, which a sample picks, and merges the pieces of one stretch after another.
    fn merge_held(&mut self, take: Take<K>) -> Result<()> {
        let mut sample: Vec<_> = self.keys.iter().step_by(STRETCH / SAMPLES_PER_STRETCH).collect();
        sample.sort_unstable();
        let cuts: Vec<&K> = sample.into_iter().skip(SAMPLES_PER_STRETCH).step_by(SAMPLES_PER_STRETCH).collect();
        let stretch_of = |key: &K| cuts.partition_point(|cut| *cut <= key);
        // Each run waits at the stretch of its next key.
        let mut waiting = vec![Vec::new(); cuts.len() + 1];
        let mut merger = Merger::default();
        self.runs.drain(..).for_each(|run| waiting[stretch_of(&self.keys[run.start])].push(&self.keys[run]));
        for stretch in 0..waiting.len() {
            watch::check()?;
            let mut pieces = std::mem::take(&mut waiting[stretch]);
            for run in &mut pieces {
                let end = cuts.get(stretch).map_or(run.len(), |cut| run.partition_point(|it| it < cut));
                let (piece, rest) = run.split_at(end);
                *run = piece;
                if let Some(next) = rest.first() {
                    waiting[stretch_of(next)].push(rest);
                }
            }
            take(merger.merge(&pieces))?;
        }
        self.keys.clear();
        Ok(())
    }

    fn spill(&mut self) -> Result<()> {
        let fresh = || BlockFile::scratch(self.folder).map(|file| (file, Vec::new()));
        let (file, mut columns) = self.spilled.take().map_or_else(fresh, Ok)?;
        let mut writer = Writer::new(&file);
        self.merge_held(&mut |keys| writer.extend(keys))?;
        columns.push(writer.finish()?);
        // Merging holds a block of each column, and twice as much again.
        if columns.len() < (self.room / BLOCK_ITEMS / 3).max(4) {
            self.spilled = Some((file, columns));
            return Ok(());
        }
        let merged = BlockFile::scratch(self.folder)?;
        let mut writer = Writer::new(&merged);
        self.keys = Vec::new();
        merge_columns(&file, &columns, &mut |keys: &[K]| writer.extend(keys))?;
        let column = writer.finish()?;
        self.spilled = Some((merged, vec![column]));
        Ok(())
    }

    /// Hands on all the keys in order, some at a time. It keeps its memory for the next ones.
    pub fn drain(&mut self, take: Take<K>) -> Result<()> {
        if self.spilled.is_some() {
            self.spill()?;
            self.keys = Vec::new();
        }
        self.outline = Outline::default();
        match self.spilled.take() {
            Some((file, columns)) => merge_columns(&file, &columns, take),
            None => self.merge_held(take),
        }
    }
}

/// Merges runs two at a time, to and fro between its buffers.
#[derive(Default)]
struct Merger<K>([Vec<K>; 2]);

impl<K: Key> Merger<K> {
    fn merge(&mut self, runs: &[&[K]]) -> &[K] {
        let size = runs.iter().map(|run| run.len()).sum();
        let [merged, spare] = &mut self.0;
        [&mut *merged, spare].into_iter().for_each(|buffer| buffer.resize(buffer.len().max(size), K::default()));
        let mut bounds = merge_pairs(runs, merged);
        while bounds.len() > 1 {
            bounds = merge_pairs(&bounds.into_iter().map(|run| &merged[run]).collect::<Vec<_>>(), spare);
            std::mem::swap(merged, spare);
        }
        &merged[bounds.pop().unwrap_or_default()]
    }
}

/// Writes the union of each two runs, and gives their places. It has no branch that could be mispredicted.
fn merge_pairs<K: Key>(runs: &[&[K]], out: &mut [K]) -> Vec<Range<usize>> {
    let mut end = 0;
    let union = |pair: &[&[K]]| {
        let a = pair[0];
        let b = pair.get(1).copied().unwrap_or_default();
        let start = end;
        let mut i = 0;
        let mut j = 0;
        let mut at = start;
        while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
            out[at] = select_unpredictable(x < y, x, y).clone();
            (i, j, at) = (i + usize::from(x <= y), j + usize::from(y <= x), at + 1);
        }
        let rest = if i < a.len() { &a[i..] } else { &b[j..] };
        end = at + rest.len();
        out[at..end].clone_from_slice(rest);
        start..end
    };
    runs.chunks(2).map(union).collect()
}

/// Each round takes all up to the lowest end of any current block, which no later key can come before.
fn merge_columns<K: Key>(file: &BlockFile, columns: &[Column], take: Take<K>) -> Result<()> {
    let mut readers: Vec<_> = columns.iter().map(|column| Reader::<K>::new(file, column)).collect();
    let mut merger = Merger::default();
    loop {
        let ends = readers.iter_mut().map(|reader| Ok(reader.peek()?.last().cloned())).collect::<Result<Vec<_>>>()?;
        let Some(bound) = ends.into_iter().flatten().min() else { return Ok(()) };
        let mut pieces = Vec::new();
        for reader in &mut readers {
            let count = reader.peek()?.partition_point(|key| *key <= bound);
            pieces.push(reader.take(count)?);
        }
        take(merger.merge(&pieces))?;
    }
}
