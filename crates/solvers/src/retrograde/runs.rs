//! Sorted keys in small compressed blocks, which stay in memory while there is room and otherwise go to disk.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use hissho_base::{Diagnostic, Result, memory, watch};
use hissho_rules::Key;

const BLOCK_BYTES: usize = 4_096;
/// Of one word, at seven bits to a byte.
const LONGEST_WORD: usize = 10;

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
            while next < keys.len() && bytes.len() + LONGEST_WORD * first.as_ref().len() <= BLOCK_BYTES {
                encode(&keys[next - 1], &keys[next], &mut bytes);
                next += 1;
            }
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
        let mut bytes = match *block {
            Block::InMemory(ref bytes) => &bytes[..],
            Block::OnDisk { offset, length } => {
                buffer = [0; BLOCK_BYTES];
                self.storage.with_disk(|disk| disk.file_at(offset)?.read_exact(&mut buffer[..length]))?;
                &buffer[..length]
            }
        };
        let mut key = *first;
        keys.push(key);
        while !bytes.is_empty() {
            decode(&mut key, &mut bytes);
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

/// The words up to the first that differs are written as differences, and the rest as they are.
#[inline(always)]
fn encode<K: Key>(before: &K, key: &K, bytes: &mut Vec<u8>) {
    let mut has_differed = false;
    for (&earlier, &word) in before.as_ref().iter().zip(key.as_ref()) {
        let mut rest = if has_differed { word } else { word - earlier };
        has_differed |= rest != 0;
        while rest >= 0x80 {
            bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        bytes.push(rest as u8);
    }
}

#[inline(always)]
fn decode<K: Key>(key: &mut K, bytes: &mut &[u8]) {
    let mut has_differed = false;
    for word in key.as_mut() {
        let mut read = 0;
        let mut shift = 0;
        while let Some(&byte) = bytes.split_off_first() {
            read |= u64::from(byte & 0x7f) << shift;
            shift += 7;
            if byte < 0x80 {
                break;
            }
        }
        *word = if has_differed { read } else { *word + read };
        has_differed |= read != 0;
    }
}
