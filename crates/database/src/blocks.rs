//! Files of compressed blocks, each with a checksum. A *column* is a run of items, as the offsets of its blocks.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crc32fast::Hasher;
use hissho_base::{Diagnostic, Result, memory, mistake, watch};
use hissho_stored::{Bytes, damaged, put_bytes, put_number};
use zstd::bulk::{Compressor, Decompressor};

use super::key::Item;

/// In every block of a column but the last.
pub const BLOCK_ITEMS: usize = 1 << 14;
/// Of a block when it is unpacked. It bounds what a forged one can ask for.
pub const MOST_BLOCK_BYTES: usize = 1 << 30;
const COMPRESSION: i32 = 1;
/// A block's length and its checksum.
const HEAD: u64 = 8;

pub type Column = Vec<u64>;

thread_local! {
    static CODERS: RefCell<Option<(Compressor<'static>, Decompressor<'static>)>> = const { RefCell::new(None) };
}

fn with_coders<T>(work: impl FnOnce(&mut Compressor, &mut Decompressor) -> io::Result<T>) -> io::Result<T> {
    CODERS.with_borrow_mut(|coders| {
        let (compressor, decompressor) = match coders {
            Some(coders) => coders,
            None => coders.insert((Compressor::new(COMPRESSION)?, Decompressor::new()?)),
        };
        work(compressor, decompressor)
    })
}

pub fn unusable(path: &Path, error: io::Error) -> Diagnostic {
    use io::ErrorKind::*;
    match error.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => {
            Diagnostic::limit(format!("there is no room on the disk for `{}`", path.display()))
                .hint("make room and run this again: it goes on from where it stopped")
        }
        UnexpectedEof => damaged(path),
        NotFound => mistake!("`{}` is missing", path.display()),
        _ => mistake!("cannot use `{}`: {error}", path.display()),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// Writes, also if the file is not there yet.
    Create,
}

pub struct BlockFile {
    file: File,
    pub path: PathBuf,
    /// Every checksum starts from it and from the block's offset, so a block is good only in its own place.
    seed: Hasher,
    end: AtomicU64,
}

/// A block whose checksum is right.
pub struct Block {
    pub count: usize,
    /// Of its keys.
    pub last: Vec<u8>,
    packed: Vec<u8>,
    /// The offset of the next.
    pub end: u64,
}

impl BlockFile {
    pub fn open(path: PathBuf, seed: &[u8], access: Access) -> Result<BlockFile> {
        let file = File::options()
            .read(true)
            .write(access != Access::Read)
            .create(access == Access::Create)
            .truncate(false)
            .open(&path);
        BlockFile::new(file, path, seed)
    }

    /// It has no name, so nothing is left of it however the process ends.
    pub fn scratch(folder: &Path) -> Result<BlockFile> {
        BlockFile::new(tempfile::tempfile_in(folder), folder.into(), &[])
    }

    fn new(file: io::Result<File>, path: PathBuf, seed_bytes: &[u8]) -> Result<BlockFile> {
        let (end, file) = file.and_then(|it| Ok((it.metadata()?.len(), it))).map_err(|error| unusable(&path, error))?;
        let mut seed = Hasher::new();
        seed.update(seed_bytes);
        Ok(BlockFile { file, path, seed, end: end.into() })
    }

    pub fn end(&self) -> u64 {
        self.end.load(Relaxed)
    }

    fn at<T>(&self, offset: u64, work: impl FnOnce(&File) -> io::Result<T>) -> Result<T> {
        let done = (&self.file).seek(SeekFrom::Start(offset)).and_then(|_| work(&self.file));
        done.map_err(|error| unusable(&self.path, error))
    }

    pub fn cut(&self, end: u64) -> Result<()> {
        self.at(0, |file| file.set_len(end)).map(|()| self.end.store(end, Relaxed))
    }

    pub fn sync(&self) -> Result<()> {
        self.at(0, File::sync_data)
    }

    fn checksum(&self, offset: u64, body: &[u8]) -> [u8; 4] {
        let mut hasher = self.seed.clone();
        hasher.update(&offset.to_le_bytes());
        hasher.update(body);
        hasher.finalize().to_le_bytes()
    }

    fn append<T: Item>(&self, items: &[T]) -> Result<u64> {
        let offset = self.end();
        let mut plain = Vec::with_capacity(2 * items.len());
        let mut body = Vec::new();
        T::encode(items, &mut plain);
        put_number(&mut body, items.len() as u64);
        put_bytes(&mut body, &items.last().map(T::to_bytes).unwrap_or_default());
        body.extend(with_coders(|compressor, _| compressor.compress(&plain)).map_err(|_| memory::exhausted())?);
        if plain.len() + items.iter().map(T::outside_bytes).sum::<usize>() > MOST_BLOCK_BYTES {
            return Err(Diagnostic::limit("these positions are too large to store"));
        }
        let length = body.len() as u32;
        let bytes = [&length.to_le_bytes()[..], &self.checksum(offset, &body), &body].concat();
        self.at(offset, |mut file| file.write_all(&bytes))?;
        self.end.store(offset + bytes.len() as u64, Relaxed);
        Ok(offset)
    }

    pub fn block(&self, offset: u64) -> Result<Block> {
        watch::check()?;
        let mut head = [[0; 4]; 2];
        self.at(offset, |mut file| file.read_exact(head.as_flattened_mut()))?;
        let end = offset + HEAD + u64::from(u32::from_le_bytes(head[0]));
        if end > self.end() {
            return Err(damaged(&self.path));
        }
        memory::ensure((end - offset) as usize, 2).map_err(|_| damaged(&self.path))?;
        let mut body = vec![0; (end - offset - HEAD) as usize];
        (&self.file).read_exact(&mut body).map_err(|error| unusable(&self.path, error))?;
        let parse = |mut rest: Bytes| {
            let count = rest.size().filter(|count| (1..=BLOCK_ITEMS).contains(count))?;
            Some(Block { count, last: rest.bytes()?.into(), packed: rest.0.into(), end })
        };
        parse(Bytes(&body))
            .filter(|_| self.checksum(offset, &body) == head[1] || cfg!(fuzzing))
            .ok_or_else(|| damaged(&self.path))
    }

    /// Replaces `items`.
    pub fn unpack<T: Item>(&self, block: &Block, items: &mut Vec<T>) -> Result<()> {
        let size = zstd::zstd_safe::get_frame_content_size(&block.packed).ok().flatten();
        let size = size.filter(|&size| size <= MOST_BLOCK_BYTES as u64).ok_or_else(|| damaged(&self.path))? as usize;
        memory::ensure(size, 2)?;
        let plain = with_coders(|_, decompressor| decompressor.decompress(&block.packed, size)).ok();
        items.clear();
        items.reserve(block.count);
        plain.and_then(|plain| T::decode(&mut Bytes(&plain), block.count, items)).ok_or_else(|| damaged(&self.path))
    }

    pub fn read<T: Item>(&self, offset: u64, items: &mut Vec<T>) -> Result<()> {
        self.unpack(&self.block(offset)?, items)
    }

    /// Checks the column of `count` items that starts at `offset`, and moves that past it.
    pub fn scan(&self, offset: &mut u64, mut count: u64) -> Result<Column> {
        let mut column = Column::new();
        while count > 0 {
            let block = self.block(*offset)?;
            if block.count as u64 != count.min(BLOCK_ITEMS as u64) {
                return Err(damaged(&self.path));
            }
            memory::push(&mut column, std::mem::replace(offset, block.end))?;
            count -= block.count as u64;
        }
        Ok(column)
    }

    /// Of a sorted column: the index of the first block that does not end before the key.
    pub fn seek(&self, column: &[u64], key: &[u8]) -> Result<usize> {
        let mut low = 0;
        let mut high = column.len();
        while low < high {
            // Those who go through a column want its first block most often.
            let middle = if low == 0 { 0 } else { low.midpoint(high) };
            if self.block(column[middle])?.last[..] < *key { low = middle + 1 } else { high = middle }
        }
        Ok(low)
    }
}

pub struct Writer<'a, T> {
    file: &'a BlockFile,
    block_items: usize,
    pending: Vec<T>,
    column: Column,
}

impl<'a, T: Item> Writer<'a, T> {
    pub fn new(file: &'a BlockFile) -> Self {
        Writer { file, block_items: BLOCK_ITEMS, pending: Vec::new(), column: Column::new() }
    }

    /// For scratch columns, of which many are written or read at once.
    pub fn small(file: &'a BlockFile) -> Self {
        Writer { block_items: BLOCK_ITEMS / 8, ..Writer::new(file) }
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Result<()> {
        self.pending.push(item);
        if self.pending.len() == self.block_items { self.flush() } else { Ok(()) }
    }

    pub fn extend(&mut self, mut items: &[T]) -> Result<()> {
        while !items.is_empty() {
            let (taken, rest) = items.split_at(items.len().min(self.block_items - self.pending.len()));
            self.pending.extend_from_slice(taken);
            if self.pending.len() == self.block_items {
                self.flush()?;
            }
            items = rest;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        if !self.pending.is_empty() {
            memory::push(&mut self.column, self.file.append(&self.pending)?)?;
            self.pending.clear();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Column> {
        self.flush().map(|()| self.column)
    }
}

pub struct Reader<'a, T> {
    file: &'a BlockFile,
    column: &'a [u64],
    items: Vec<T>,
    taken: usize,
}

impl<'a, T: Item> Reader<'a, T> {
    pub fn new(file: &'a BlockFile, column: &'a [u64]) -> Self {
        Reader { file, column, items: Vec::new(), taken: 0 }
    }

    /// What is left of the current block, or else the next. It is empty only at the end.
    #[inline]
    pub fn peek(&mut self) -> Result<&[T]> {
        if self.taken == self.items.len()
            && let Some(&offset) = self.column.split_off_first()
        {
            self.file.read(offset, &mut self.items)?;
            self.taken = 0;
        }
        Ok(&self.items[self.taken..])
    }

    /// At least one item unless it is at the end, and at most `most`.
    #[inline]
    pub fn take(&mut self, most: usize) -> Result<&[T]> {
        let count = self.peek()?.len().min(most);
        self.taken += count;
        Ok(&self.items[self.taken - count..self.taken])
    }

    /// For a column that must have another.
    #[inline]
    pub fn next(&mut self) -> Result<&T> {
        let file = self.file;
        self.take(1)?.first().ok_or_else(|| damaged(&file.path))
    }
}
