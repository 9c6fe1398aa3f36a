//! The 15-puzzle by IDA* on the Manhattan distance. A board is a word of nibbles, and each place of the gap has its own code.

use super::Cpu;

/// Instance 2 of Korf (1985).
const START: [u64; 16] = [13, 5, 4, 10, 9, 12, 8, 14, 2, 3, 7, 1, 0, 15, 11, 6];
const HOME: u64 = 0xfedc_ba98_7654_3210;

type Search = fn(board: u64, former_gap: usize, detours: u64) -> bool;

macro_rules! searches {
    ($($gap:literal)*) => { [$(reaches_home::<$gap>),*] };
}

const BY_GAP: [Search; 16] = searches!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

pub fn fewest_moves(_: Cpu) -> u64 {
    let start = std::hint::black_box(START);
    let board = start.iter().rev().fold(0, |board, tile| board << 4 | tile);
    let gap = start.iter().position(|&tile| tile == 0).expect("there is a gap");
    let distance: usize = (0..16).filter(|&cell| cell != gap).map(|cell| between(cell, start[cell] as usize)).sum();
    let detours = (0..).find(|&detours| BY_GAP[gap](board, gap, detours));
    distance as u64 + 2 * detours.expect("it can be solved")
}

#[inline(always)]
fn between(a: usize, b: usize) -> usize {
    (a / 4).abs_diff(b / 4) + (a % 4).abs_diff(b % 4)
}

/// With at most so many moves that take a tile away from its home.
fn reaches_home<const GAP: usize>(board: u64, former_gap: usize, detours: u64) -> bool {
    let (row, column) = (GAP / 4, GAP % 4);
    let position = (board, former_gap, detours);
    GAP == 0 && board == HOME
        || row > 0 && wins_by_sliding::<GAP>(position, GAP.wrapping_sub(4), |tile| tile / 4 < row)
        || column > 0 && wins_by_sliding::<GAP>(position, GAP.wrapping_sub(1), |tile| tile % 4 < column)
        || column < 3 && wins_by_sliding::<GAP>(position, GAP + 1, |tile| tile % 4 > column)
        || row < 3 && wins_by_sliding::<GAP>(position, GAP + 4, |tile| tile / 4 > row)
}

#[inline(always)]
fn wins_by_sliding<const GAP: usize>(
    (board, former_gap, detours): (u64, usize, u64),
    from: usize,
    is_detour: impl Fn(usize) -> bool,
) -> bool {
    let tile = board >> (4 * from) & 15;
    let detour = u64::from(is_detour(tile as usize));
    let moved = board ^ tile << (4 * from) ^ tile << (4 * GAP);
    (from != former_gap) & (detour <= detours) && BY_GAP[from](moved, GAP, detours - detour)
}
