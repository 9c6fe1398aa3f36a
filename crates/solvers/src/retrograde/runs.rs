//! Sorted keys in small compressed blocks, which stay in memory while there is room and otherwise go to disk.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use hissho_base::{Diagnostic, Result, memory, watch};
use hissho_rules::Key;

const BLOCK_BYTES: usize = 4_096;
const WORD_BYTES: usize = size_of::<u64>();

/// Where the blocks of one analysis are kept.
pub struct Storage {
    /// Bytes of memory that blocks may still take.
    room: AtomicIsize,
    disk: Mutex<Disk>,
}

#[derive(Default)]
struct Disk {
    /// It has no name, so it goes with the process however that ends.
    file: Option<File>,
    length: u64,
    free_offsets: Vec<u64>,
}

enum Block {
    InMemory(Box<[u8]>),
    OnDisk { offset: u64, length: usize },
}

impl Storage {
    pub fn new(memory_bytes: usize) -> Arc<Storage> {
        Arc::new(Storage { room: AtomicIsize::new(memory_bytes as isize), disk: Mutex::default() })
    }

    fn with_disk<T>(&self, work: impl FnOnce(&mut Disk) -> std::io::Result<T>) -> Result<T> {
        work(&mut self.disk.lock().unwrap_or_else(PoisonError::into_inner)).map_err(|error| {
            Diagnostic::limit(format!("memory is short, and a temporary file failed too: {error}"))
                .hint("raise --memory, make room on the disk, or name another folder in TMPDIR")
        })
    }

    fn put(&self, bytes: &[u8]) -> Result<Block> {
        if self.room.load(Relaxed) >= bytes.len() as isize {
            self.room.fetch_sub(bytes.len() as isize, Relaxed);
            return Ok(Block::InMemory(bytes.into()));
        }
        self.with_disk(|disk| {
            let offset = disk.free_offsets.pop().unwrap_or(disk.length);
            disk.length = disk.length.max(offset + BLOCK_BYTES as u64);
            disk.file_at(offset)?.write_all(bytes)?;
            Ok(Block::OnDisk { offset, length: bytes.len() })
        })
    }

    fn release(&self, block: &Block) {
        match block {
            Block::InMemory(bytes) => drop(self.room.fetch_add(bytes.len() as isize, Relaxed)),
            Block::OnDisk { offset, .. } => {
                self.disk.lock().unwrap_or_else(PoisonError::into_inner).free_offsets.push(*offset)
            }
        }
    }
}

impl Disk {
    fn file_at(&mut self, offset: u64) -> std::io::Result<&mut File> {
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
        let file = self.file.insert(file);
        file.seek(SeekFrom::Start(offset))?;
        Ok(file)
    }
}

/// Distinct keys in rising order.
pub struct Run<K> {
    storage: Arc<Storage>,
    /// Each with its first key. The bytes hold the others.
    blocks: Vec<(K, Block)>,
    len: usize,
}

impl<K> Drop for Run<K> {
    fn drop(&mut self) {
        self.blocks.iter().for_each(|(_, block)| self.storage.release(block));
    }
}

impl<K: Key> Run<K> {
    pub fn new(storage: &Arc<Storage>, keys: &[K]) -> Result<Run<K>> {
        let mut run = Run { storage: storage.clone(), blocks: Vec::new(), len: keys.len() };
        let mut bytes = Vec::with_capacity(BLOCK_BYTES);
        let mut next = 0;
        while let Some(&first) = keys.get(next) {
            next += 1;
            bytes.clear();
            while next < keys.len() && bytes.len() + 2 * size_of::<K>() + WORD_BYTES <= BLOCK_BYTES {
                encode(&keys[next - 1], &keys[next], &mut bytes);
                next += 1;
            }
            bytes.extend([0; WORD_BYTES]);
            run.blocks.push((first, storage.put(&bytes)?));
        }
        run.blocks.shrink_to_fit();
        Ok(run)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn append_block(&self, index: usize, keys: &mut Vec<K>) -> Result<()> {
        watch::check()?;
        let (first, block) = &self.blocks[index];
        let mut buffer;
        let bytes = match *block {
            Block::InMemory(ref bytes) => &bytes[..],
            Block::OnDisk { offset, length } => {
                buffer = [0; BLOCK_BYTES];
                self.storage.with_disk(|disk| disk.file_at(offset)?.read_exact(&mut buffer[..length]))?;
                &buffer[..length]
            }
        };
        let mut key = *first;
        keys.push(key);
        let mut at = 0;
        while at + WORD_BYTES < bytes.len() {
            at = decode(&mut key, bytes, at);
            keys.push(key);
        }
        Ok(())
    }

    pub fn append_to(&self, keys: &mut Vec<K>) -> Result<()> {
        memory::reserve(keys, self.len)?;
        (0..self.blocks.len()).try_for_each(|index| self.append_block(index, keys))
    }

    pub fn contains(&self, key: K) -> Result<bool> {
        let mut sought = vec![key];
        self.remove_from(&mut sought)?;
        Ok(sought.is_empty())
    }

    /// Takes its keys out of these sorted ones. It reads only the blocks that could hold some.
    pub fn remove_from(&self, keys: &mut Vec<K>) -> Result<()> {
        let mut held = Vec::new();
        let mut next = 0;
        let mut kept = 0;
        while let Some(&key) = keys.get(next) {
            let blocks_before = self.blocks.partition_point(|(first, _)| *first <= key);
            let end = match self.blocks.get(blocks_before) {
                Some((first, _)) => next + keys[next..].partition_point(|key| key < first),
                None => keys.len(),
            };
            held.clear();
            if blocks_before > 0 {
                self.append_block(blocks_before - 1, &mut held)?;
            }
            let mut at = 0;
            for index in next..end {
                while held.get(at).is_some_and(|it| *it < keys[index]) {
                    at += 1;
                }
                keys[kept] = keys[index];
                kept += usize::from(held.get(at) != Some(&keys[index]));
            }
            next = end;
        }
        keys.truncate(kept);
        Ok(())
    }
}

/// The words up to the first that differs are written as differences, and the rest as they are. Each pair of words has a
/// byte with their lengths, so that reading takes no branch.
#[inline(always)]
fn encode<K: Key>(before: &K, key: &K, bytes: &mut Vec<u8>) {
    let mut has_differed = false;
    for (earlier, words) in before.as_ref().chunks(2).zip(key.as_ref().chunks(2)) {
        let header = bytes.len();
        bytes.push(0);
        for (half, (&earlier, &word)) in earlier.iter().zip(words).enumerate() {
            let written = if has_differed { word } else { word - earlier };
            has_differed |= written != 0;
            let length = WORD_BYTES - written.leading_zeros() as usize / 8;
            bytes[header] |= (length as u8) << (4 * half);
            bytes.extend_from_slice(&written.to_le_bytes());
            bytes.truncate(bytes.len() - WORD_BYTES + length);
        }
    }
}

/// Gives where the next key starts. It reads up to a word past this one.
#[inline(always)]
fn decode<K: Key>(key: &mut K, bytes: &[u8], mut at: usize) -> usize {
    let mut has_differed = false;
    for words in key.as_mut().chunks_mut(2) {
        let header = usize::from(bytes[at]);
        at += 1;
        for (half, word) in words.iter_mut().enumerate() {
            let length = header >> (4 * half) & 15;
            let whole = u64::from_le_bytes(*bytes[at..].first_chunk().expect("a block ends in a spare word"));
            let read = whole & !u64::MAX.unbounded_shl(8 * length as u32);
            *word = read + if has_differed { 0 } else { *word };
            has_differed |= read != 0;
            at += length;
        }
    }
    at
}

#[cfg(test)]
mod tests {
    use proptest::collection::btree_set;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Of every length in bytes.
    fn words() -> impl Strategy<Value = u64> {
        (any::<u64>(), 0..=64u32).prop_map(|(word, shift)| word.unbounded_shr(shift))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_run_gives_its_keys_back_from_memory_and_from_disk(
            keys in btree_set([words(), words(), words()], 0..900),
            room in 0..3 * BLOCK_BYTES,
        ) {
            let keys = Vec::from_iter(keys);
            let mut read = Vec::new();
            Run::new(&Storage::new(room), &keys).unwrap().append_to(&mut read).unwrap();
            assert_eq!(read, keys);
        }
    }
}
