//! Sweeps as an expert writes them. Each makes a table of its values, as Hissho does, and knows no formula for them.

use std::hint::black_box;

use super::Cpu;

/// A set of values for each row, column and diagonal, with how many of its first words are full.
pub fn wythoff(cpu: Cpu) -> u64 {
    const SIDE: usize = 1_001;
    type Line = ([u64; 33], usize);
    const EMPTY: Line = ([0; _], 0);
    cpu.run(
        #[inline(always)]
        || {
            let mut columns = vec![EMPTY; SIDE];
            let mut diagonals = vec![EMPTY; 2 * SIDE];
            let mut values = Vec::with_capacity(SIDE * SIDE);
            for a in 0..SIDE {
                let mut row = EMPTY;
                for (column, diagonal) in columns.iter_mut().zip(&mut diagonals[SIDE - a..]) {
                    let mut word = row.1.max(column.1).max(diagonal.1);
                    while row.0[word] | column.0[word] | diagonal.0[word] == u64::MAX {
                        word += 1;
                    }
                    let bit = (row.0[word] | column.0[word] | diagonal.0[word]).trailing_ones();
                    for (words, full) in [&mut row, column, diagonal] {
                        words[word] |= 1 << bit;
                        while words[*full] == u64::MAX {
                            *full += 1;
                        }
                    }
                    values.push(64 * word as u16 + bit as u16);
                }
            }
            black_box(values).into_iter().map(u64::from).sum()
        },
    )
}

/// A bit for each column and each diagonal that has a lost position.
pub fn wythoff_lost<const LAST: usize>(cpu: Cpu) -> u64 {
    cpu.run(
        #[inline(always)]
        || {
            let words = LAST / 64 + 1;
            let mut lost = vec![0u64; words * (LAST + 1)];
            let mut columns = vec![0u64; words];
            let mut diagonals = vec![0u64; words];
            for row in lost.chunks_mut(words) {
                let open = columns.iter().zip(&diagonals).position(|(a, b)| a | b != u64::MAX).unwrap_or(words - 1);
                let bit = (columns[open] | diagonals[open]).trailing_ones() as usize;
                if bit < 64 && 64 * open + bit <= LAST {
                    [&mut *row, &mut columns, &mut diagonals].into_iter().for_each(|bits| bits[open] |= 1 << bit);
                }
                (1..words).rev().for_each(|at| diagonals[at] = diagonals[at] << 1 | diagonals[at - 1] >> 63);
                diagonals[0] <<= 1;
            }
            black_box(lost).iter().map(|word| u64::from(word.count_ones())).sum()
        },
    )
}

/// Counts follow both ends of the window, and a 64-way tree has a bit for each value that is absent.
pub fn at_most_half<const LAST: usize>(cpu: Cpu) -> u64 {
    cpu.run(
        #[inline(always)]
        || {
            let mut absent = [18, 12, 6, 0].map(|bits| vec![u64::MAX; (LAST >> (24 - bits)) + 1]);
            let mut counts = vec![0u32; LAST + 1];
            let mut values: Vec<u32> = Vec::with_capacity(LAST + 1);
            let mut flip = |absent: &mut [Vec<u64>; 4], value: u32, is_added: bool| {
                let mut at = value as usize;
                counts[at] = if is_added { counts[at] + 1 } else { counts[at] - 1 };
                let mut changes = counts[at] == u32::from(is_added);
                for level in absent {
                    if !changes {
                        break;
                    }
                    let before = level[at / 64];
                    level[at / 64] ^= 1 << (at % 64);
                    at /= 64;
                    changes = before == 0 || level[at] == 0;
                }
            };
            for heap in 0..=LAST {
                if let Some(&newest) = values.last() {
                    flip(&mut absent, newest, true);
                }
                if heap % 2 == 1 {
                    flip(&mut absent, values[heap / 2], false);
                }
                values.push(absent.iter().rfold(0, |at, level| 64 * at + level[at as usize].trailing_zeros()));
            }
            black_box(values).into_iter().map(u64::from).sum()
        },
    )
}

/// Marks forward from each lost heap.
pub fn squares(cpu: Cpu) -> u64 {
    const LAST: usize = 10_000_000;
    cpu.run(
        #[inline(always)]
        || {
            let mut won = vec![0u64; LAST / 64 + 1];
            let mut count = 0;
            for word in 0..won.len() {
                while let heap = 64 * word + won[word].trailing_ones() as usize
                    && won[word] != u64::MAX
                    && heap <= LAST
                {
                    count += 1;
                    for parent in (0..=(LAST - heap).isqrt()).map(|root| heap + root * root) {
                        won[parent / 64] |= 1 << (parent % 64);
                    }
                }
            }
            count
        },
    )
}
