//! The Grundy values of Wythoff's game. Each value is kept three times, by row, by column and by
//! diagonal, so that every kind of move reads its children's from consecutive memory.

use super::Cpu;

const SIDE: usize = 1001;

/// For each value, the last position that had a child with it, so that nothing is ever cleared.
/// It has room for any `u16`, which spares the bounds checks.
type Seen = [u32; 1 << 16];

pub fn sum_grundy(cpu: Cpu) -> u64 {
    cpu.run(
        #[inline(always)]
        || {
            let mut columns = vec![Vec::<u16>::new(); SIDE];
            let mut diagonals = vec![Vec::new(); 2 * SIDE];
            let mut seen: Seen = [0; _];
            let mut position = 0;
            let mut sum = 0;
            for a in 0..SIDE {
                let mut row = Vec::with_capacity(SIDE);
                for (b, column) in columns.iter_mut().enumerate() {
                    position += 1;
                    let lines = [column, &mut row, &mut diagonals[SIDE + a - b]];
                    for line in &lines {
                        for &value in line.iter() {
                            seen[usize::from(value)] = position;
                        }
                    }
                    let value = mex(&seen, position);
                    for line in lines {
                        line.push(value);
                    }
                    sum += u64::from(value);
                }
            }
            sum
        },
    )
}

/// Values run into the thousands, so whole blocks are skipped before single entries are.
#[inline(always)]
fn mex(seen: &Seen, position: u32) -> u16 {
    const BLOCK: usize = 32;
    let is_full = |block: &&[u32; BLOCK]| block.iter().fold(0, |gaps, last| gaps | (last ^ position)) == 0;
    let start = seen.as_chunks().0.iter().take_while(is_full).count() * BLOCK;
    (start + seen[start..].iter().take_while(|&&last| last == position).count()) as u16
}
