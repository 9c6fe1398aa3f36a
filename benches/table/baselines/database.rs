//! Every position of Connect Four on 5 x 5 with its result and remoteness, in sorted and compressed files.
//!
//! A column is six bits: its discs, 1 for the first player's, under a marker. So a position is a number below 2 ** 30,
//! and a bit for each such number sorts a layer, drops its repeats and, with a count for each word, finds its values.
//! The children of sorted positions are five sorted streams, so all of that goes through memory in order.

use std::io::Write;

use super::Cpu;

const SIDE: u32 = 5;
const BOTTOM: u32 = 0b000001_000001_000001_000001_000001;
const COLUMN: u32 = 0b111111;
const WORDS: usize = 1 << 24;
const BLOCK: usize = 1 << 14;

/// A win in `n` moves is `FAR - n`.
const FAR: i8 = 64;

/// The cells that hold a disc.
#[inline(always)]
fn filled(key: u32) -> u32 {
    let mut below = key >> 1 & (BOTTOM * 0b11111);
    below |= below >> 1 & (BOTTOM * 0b11111);
    below |= below >> 2 & (BOTTOM * 0b1111);
    below | below >> 4 & (BOTTOM * 0b11)
}

/// Whether the player who made move number `moves` has four.
#[inline(always)]
fn is_over(key: u32, moves: usize) -> bool {
    let discs = filled(key) & if moves % 2 == 1 { key } else { !key };
    let four = |step: u32| {
        let pairs = discs & discs >> step;
        pairs & pairs >> (2 * step)
    };
    four(1) | four(SIDE) | four(SIDE + 1) | four(SIDE + 2) != 0
}

/// The position itself stands in for a child in a full column, and for all once play has ended. That saves branches.
#[inline(always)]
fn children(key: u32, moves: usize) -> [u32; SIDE as usize] {
    let markers = if is_over(key, moves) { 0 } else { (filled(key) + BOTTOM) & (BOTTOM * 0b11111) };
    std::array::from_fn(|col| key + ((markers & COLUMN << (6 * col)) << (1 - moves % 2)))
}

#[inline(always)]
fn next_layer(layer: &[u32], moves: usize, bits: &mut [u64; WORDS]) -> Vec<u32> {
    for &key in layer {
        for child in children(key, moves) {
            bits[child as usize / 64 % WORDS] |= u64::from(child != key) << (child % 64);
        }
    }
    let mut next = Vec::with_capacity(2 * layer.len());
    for (words, first) in bits.as_chunks_mut::<8>().0.iter_mut().zip((0..).step_by(512)) {
        if words.iter().fold(0, |all, word| all | word) != 0 {
            for (word, first) in words.iter_mut().zip((first..).step_by(64)) {
                while *word != 0 {
                    next.push(first + word.trailing_zeros());
                    *word &= *word - 1;
                }
            }
        }
    }
    next
}

#[inline(always)]
fn solve(
    layer: &[u32],
    moves: usize,
    next: (&[u32], &[i8]),
    bits: &mut [u64; WORDS],
    ranks: &mut [u32; WORDS],
) -> Vec<i8> {
    for (rank, &key) in next.0.iter().enumerate().rev() {
        bits[key as usize / 64 % WORDS] |= 1 << (key % 64);
        ranks[key as usize / 64 % WORDS] = rank as u32;
    }
    let mut values = Vec::with_capacity(layer.len());
    for &key in layer {
        let mut best = -FAR;
        for child in children(key, moves) {
            let word = child as usize / 64 % WORDS;
            let rank = ranks[word] + (bits[word] & ((1 << (child % 64)) - 1)).count_ones();
            let value = next.1[(rank as usize).min(next.1.len() - 1)];
            best = best.max(std::hint::select_unpredictable(child == key, -FAR, value.signum() - value));
        }
        values.push(if moves == (SIDE * SIDE) as usize && !is_over(key, moves) { 0 } else { best });
    }
    next.0.iter().for_each(|&key| bits[key as usize / 64 % WORDS] = 0);
    values
}

#[inline(always)]
fn write(file: &mut std::fs::File, keys: &[u32], values: &[i8]) -> std::io::Result<()> {
    let mut compressor = zstd::bulk::Compressor::new(1)?;
    let mut bytes = Vec::new();
    for (keys, values) in keys.chunks(BLOCK).zip(values.chunks(BLOCK)) {
        bytes.clear();
        let mut before = 0;
        for &key in keys {
            let mut step = key - std::mem::replace(&mut before, key);
            while step >= 0x80 {
                bytes.push(step as u8 | 0x80);
                step >>= 7;
            }
            bytes.push(step as u8);
        }
        for plain in [&bytes, &values.iter().map(|&value| value as u8).collect()] {
            let packed = compressor.compress(plain)?;
            let head = [packed.len() as u32, crc32fast::hash(&packed)].map(u32::to_le_bytes);
            file.write_all(&[head.as_flattened(), &packed].concat())?;
        }
    }
    file.sync_data()
}

/// The wins, times 10 ** 8, plus the positions.
pub fn tabulate(cpu: Cpu) -> u64 {
    let mut bits = vec![0; WORDS];
    let mut ranks = vec![0; WORDS];
    let bits = &mut bits.as_chunks_mut::<WORDS>().0[0];
    let ranks = &mut ranks.as_chunks_mut::<WORDS>().0[0];
    let answer = cpu.run(
        #[inline(always)]
        || {
            let mut layers = vec![vec![BOTTOM]];
            let mut file = tempfile::tempfile_in(env!("CARGO_TARGET_TMPDIR"))?;
            for moves in 0..(SIDE * SIDE) as usize {
                layers.push(next_layer(&layers[moves], moves, bits));
            }
            let mut next = Vec::new();
            let mut values = vec![0];
            let mut answer = 0;
            while let Some(layer) = layers.pop() {
                values = solve(&layer, layers.len(), (&next, &values), bits, ranks);
                write(&mut file, &layer, &values)?;
                answer += layer.len() as u64 + 100_000_000 * values.iter().filter(|&&value| value > 0).count() as u64;
                next = layer;
            }
            std::io::Result::Ok(answer)
        },
    );
    answer.unwrap_or(0)
}
