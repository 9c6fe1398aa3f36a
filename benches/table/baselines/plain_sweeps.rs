//! Sweeps that try every move, until one leads to a lost position.

use super::Cpu;

/// A row, a column and a diagonal each have a table of their own, so every move reads consecutive memory.
pub fn wythoff_lost(cpu: Cpu) -> u64 {
    const SIDE: usize = 2_001;
    cpu.run(
        #[inline(always)]
        || {
            let mut columns = vec![Vec::new(); SIDE];
            let mut diagonals = vec![Vec::new(); 2 * SIDE];
            let mut count = 0;
            for a in 0..SIDE {
                let mut row = Vec::with_capacity(SIDE);
                for (b, column) in columns.iter_mut().enumerate() {
                    let lines = [column, &mut row, &mut diagonals[SIDE + a - b]];
                    let is_lost = !lines.iter().any(|line| line.iter().rev().any(|&is_lost| is_lost));
                    lines.into_iter().for_each(|line| line.push(is_lost));
                    count += u64::from(is_lost);
                }
            }
            count
        },
    )
}

/// `note_options` stamps the value of each option of a heap.
#[inline(always)]
fn sum_of_values(last: usize, note_options: impl Fn(&[u16], &mut [u32; 1 << 16], u32)) -> u64 {
    let mut values = Vec::with_capacity(last + 1);
    let mut seen = [0; _];
    for stamp in 1..=last as u32 + 1 {
        note_options(&values, &mut seen, stamp);
        let is_full = |block: &&[u32; 32]| block.iter().fold(0, |gaps, last| gaps | (last ^ stamp)) == 0;
        let start = 32 * seen.as_chunks().0.iter().take_while(is_full).count();
        values.push((start + seen[start..].iter().take_while(|&&last| last == stamp).count()) as u16);
    }
    values.into_iter().map(u64::from).sum()
}

pub fn at_most_half(cpu: Cpu) -> u64 {
    cpu.run(
        #[inline(always)]
        || {
            sum_of_values(100_000, |values, seen, stamp| {
                values[values.len().div_ceil(2)..].iter().for_each(|&value| seen[usize::from(value)] = stamp);
            })
        },
    )
}

pub fn unequal_heaps(cpu: Cpu) -> u64 {
    cpu.run(
        #[inline(always)]
        || {
            sum_of_values(30_000, |values, seen, stamp| {
                let smaller = values.get(1..values.len().div_ceil(2)).unwrap_or_default();
                smaller.iter().zip(values.iter().rev()).for_each(|(a, b)| seen[usize::from(a ^ b)] = stamp);
            })
        },
    )
}

pub fn shared_bit(cpu: Cpu) -> u64 {
    cpu.run(
        #[inline(always)]
        || {
            sum_of_values(30_000, |values, seen, stamp| {
                for (amount, &value) in (1..).zip(values.iter().rev()) {
                    if amount & values.len() != 0 {
                        seen[usize::from(value)] = stamp;
                    }
                }
            })
        },
    )
}

pub fn squares(cpu: Cpu) -> u64 {
    const LAST: usize = 10_000_000;
    cpu.run(
        #[inline(always)]
        || {
            let mut lost = vec![0u64; LAST / 64 + 1];
            for heap in 0..=LAST {
                let mut children = (1..).map_while(|root| heap.checked_sub(root * root));
                let is_won = children.any(|child| lost[child / 64] >> (child % 64) & 1 == 1);
                lost[heap / 64] |= u64::from(!is_won) << (heap % 64);
            }
            lost.iter().map(|word| u64::from(word.count_ones())).sum()
        },
    )
}
