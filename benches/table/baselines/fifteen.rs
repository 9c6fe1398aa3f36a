//! The 15-puzzle by IDA* on the Manhattan distance. A board is a word of nibbles, and a move changes the distance by a table.

use super::Cpu;

/// Instance 2 of Korf (1985).
const START: [u64; 16] = [13, 5, 4, 10, 9, 12, 8, 14, 2, 3, 7, 1, 0, 15, 11, 6];

struct Search {
    /// By cell and tile.
    distances: [[u8; 16]; 16],
    neighbours: [Vec<usize>; 16],
}

pub fn fewest_moves(_: Cpu) -> u64 {
    let between = |a: usize, b: usize| ((a / 4).abs_diff(b / 4) + (a % 4).abs_diff(b % 4)) as u8;
    let search = Search {
        distances: std::array::from_fn(|cell| std::array::from_fn(|tile| between(cell, tile))),
        neighbours: std::array::from_fn(|cell| (0..16).filter(|&other| between(cell, other) == 1).collect()),
    };
    let board = START.iter().rev().fold(0, |board, tile| board << 4 | tile);
    let gap = START.iter().position(|&tile| tile == 0).expect("there is a gap");
    let distance: u8 = (0..16).filter(|&cell| cell != gap).map(|cell| between(cell, START[cell] as usize)).sum();
    let detours = (0..).find(|&detours| search.reaches_home(board, [gap, gap], distance, detours));
    u64::from(distance + 2 * detours.expect("it can be solved"))
}

impl Search {
    /// With at most so many moves that take a tile away from its home.
    fn reaches_home(&self, board: u64, [gap, former_gap]: [usize; 2], distance: u8, detours: u8) -> bool {
        let succeeds = |&from: &usize| {
            let tile = board >> (4 * from) & 15;
            let is_detour = self.distances[gap][tile as usize] > self.distances[from][tile as usize];
            if from == former_gap || is_detour && detours == 0 {
                return false;
            }
            let moved = board ^ tile << (4 * from) ^ tile << (4 * gap);
            let detour = u8::from(is_detour);
            self.reaches_home(moved, [from, gap], distance + 2 * detour - 1, detours - detour)
        };
        distance == 0 || self.neighbours[gap].iter().any(succeeds)
    }
}
