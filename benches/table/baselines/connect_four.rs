//! Move sequences of Connect Four, on bitboards with one spare bit above each column.

use std::hint::black_box;

use super::Cpu;

const DEPTH: u32 = 9;
const ROWS: u32 = 6;
const COLUMNS: u32 = 7;
const STRIDE: u32 = ROWS + 1;

pub fn perft(cpu: Cpu) -> u64 {
    descend(cpu, 0, 0, DEPTH)
}

/// The last two plies share one call, since nearly all of the nodes are there.
fn descend(cpu: Cpu, mover: u64, waiter: u64, depth: u32) -> u64 {
    cpu.run(
        #[inline(always)]
        move || {
            let mut count = 0;
            for column in 0..COLUMNS {
                let Some(moved) = drop_disc(mover, waiter, column) else {
                    continue;
                };
                if has_four(moved) {
                    continue;
                }
                count += match depth {
                    2 => last_ply(waiter, moved),
                    _ => descend(cpu, waiter, moved, depth - 1),
                };
            }
            count
        },
    )
}

#[inline(always)]
fn last_ply(mover: u64, waiter: u64) -> u64 {
    let mut count = 0;
    for column in 0..COLUMNS {
        if let Some(moved) = drop_disc(mover, waiter, column) {
            black_box((moved, waiter, has_four(moved)));
            count += 1;
        }
    }
    count
}

/// The mover's discs after the move, unless the column is full.
#[inline(always)]
fn drop_disc(mover: u64, waiter: u64, column: u32) -> Option<u64> {
    let filled = mover | waiter;
    let bottom = 1 << (column * STRIDE);
    let top = bottom << (ROWS - 1);
    (filled & top == 0).then_some(mover | ((filled + bottom) & !filled))
}

/// BMI2 rotates without a copy. The bits that come round land above the board, on empty cells.
#[inline(always)]
fn has_four(discs: u64) -> bool {
    let fours = |step: u32| {
        let pairs = discs & discs.rotate_right(step);
        pairs & pairs.rotate_right(2 * step)
    };
    fours(1) | fours(STRIDE - 1) | fours(STRIDE) | fours(STRIDE + 1) != 0
}
