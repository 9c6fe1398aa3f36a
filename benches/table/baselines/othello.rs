//! Move sequences of Othello on bitboards. A pass is a move, and a finished game has none.

use std::array::from_fn;
use std::hint::black_box;

use super::Cpu;

const DEPTH: u32 = 10;
const BLACK: u64 = 1 << 28 | 1 << 35;
const WHITE: u64 = 1 << 27 | 1 << 36;
/// All but the outer columns, so that a run cannot wrap round the board.
const INNER: u64 = 0x7e7e_7e7e_7e7e_7e7e;
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

/// Tables for one line of eight cells, packed into a byte.
struct Lines {
    /// By the place played and the waiter's discs: the cells just past the runs on either side.
    anchors: [[u8; 256]; 8],
    /// By the place played and the anchors that the mover holds: the cells between.
    between: [[u8; 256]; 8],
    /// A byte laid down the first column.
    column: [u64; 256],
    /// The two diagonals through each cell.
    diagonals: [[u64; 2]; 64],
}

pub fn perft(cpu: Cpu) -> u64 {
    descend(cpu, &Lines::new(), BLACK, WHITE, DEPTH)
}

/// The last two plies share one call, since nearly all of the nodes are there.
fn descend(cpu: Cpu, lines: &Lines, mover: u64, waiter: u64, depth: u32) -> u64 {
    cpu.run(
        #[inline(always)]
        move || {
            sum_children(
                lines,
                mover,
                waiter,
                #[inline(always)]
                |mover, waiter| match depth {
                    2 => sum_children(lines, mover, waiter, leaf),
                    _ => descend(cpu, lines, mover, waiter, depth - 1),
                },
            )
        },
    )
}

#[inline(always)]
fn leaf(mover: u64, waiter: u64) -> u64 {
    black_box((mover, waiter));
    1
}

#[inline(always)]
fn sum_children(lines: &Lines, mover: u64, waiter: u64, count: impl Fn(u64, u64) -> u64) -> u64 {
    let mut moves = legal(mover, waiter);
    if moves == 0 && legal(waiter, mover) != 0 {
        return count(waiter, mover);
    }
    let mut total = 0;
    while moves != 0 {
        let cell = moves.trailing_zeros() as usize;
        moves &= moves - 1;
        let flipped = flips(lines, mover, waiter, cell);
        total += count(waiter ^ flipped, mover | flipped | 1 << cell);
    }
    total
}

#[inline(always)]
fn legal(mover: u64, waiter: u64) -> u64 {
    let inner = waiter & INNER;
    let ends =
        run_ends(mover, inner, 1) | run_ends(mover, inner, 7) | run_ends(mover, waiter, 8) | run_ends(mover, inner, 9);
    ends & !(mover | waiter)
}

/// The cells just past runs of `through` that start beside `from`, both ways along one line.
/// A run has at most six discs: two single steps, then two double ones.
#[inline(always)]
fn run_ends(from: u64, through: u64, step: u32) -> u64 {
    let pairs = through & (through << step);
    let mut rising = through & (from << step);
    let mut falling = through & (from >> step);
    rising |= through & (rising << step);
    falling |= through & (falling >> step);
    for _ in 0..2 {
        rising |= pairs & (rising << (2 * step));
        falling |= (pairs >> step) & (falling >> (2 * step));
    }
    rising << step | falling >> step
}

/// Gathers each of the four lines through the cell into a byte, and looks its flips up.
#[inline(always)]
fn flips(lines: &Lines, mover: u64, waiter: u64, cell: usize) -> u64 {
    let row = cell / 8;
    let column = cell % 8;
    let along = |place: usize, gather: &dyn Fn(u64) -> u8| {
        let anchors = lines.anchors[place][usize::from(gather(waiter))] & gather(mover);
        lines.between[place][usize::from(anchors)]
    };
    let across = along(column, &|discs| (discs >> (row * 8)) as u8);
    let down = along(row, &|discs| top_byte((discs >> column) & FIRST_COLUMN, 0x0102_0408_1020_4080));
    let mut flipped = u64::from(across) << (row * 8) | lines.column[usize::from(down)] << column;
    for diagonal in lines.diagonals[cell] {
        let slanted = along(column, &|discs| top_byte(discs & diagonal, FIRST_COLUMN));
        flipped |= (u64::from(slanted) * FIRST_COLUMN) & diagonal;
    }
    flipped
}

#[inline(always)]
fn top_byte(discs: u64, multiplier: u64) -> u8 {
    (discs.wrapping_mul(multiplier) >> 56) as u8
}

impl Lines {
    fn new() -> Self {
        Self {
            anchors: from_fn(|place| from_fn(|discs| anchors(place, discs))),
            between: from_fn(|place| from_fn(|anchors| between(place, anchors))),
            column: from_fn(|byte| set((0..8).filter(|row| has(byte, *row)).map(|row| row * 8))),
            diagonals: from_fn(|cell| {
                let row = cell / 8;
                let column = cell % 8;
                [
                    set((0..64).filter(|other| other / 8 + column == other % 8 + row)),
                    set((0..64).filter(|other| other / 8 + other % 8 == row + column)),
                ]
            }),
        }
    }
}

fn anchors(place: usize, discs: usize) -> u8 {
    let before = (0..place).rfind(|&other| !has(discs, other));
    let after = (place + 1..8).find(|&other| !has(discs, other));
    set(before.into_iter().chain(after)) as u8
}

fn between(place: usize, anchors: usize) -> u8 {
    let held = (0..8).filter(|&anchor| has(anchors, anchor));
    set(held.flat_map(|anchor| anchor.min(place) + 1..anchor.max(place))) as u8
}

fn has(byte: usize, bit: usize) -> bool {
    byte >> bit & 1 == 1
}

fn set(bits: impl Iterator<Item = usize>) -> u64 {
    bits.fold(0, |set, bit| set | 1 << bit)
}
