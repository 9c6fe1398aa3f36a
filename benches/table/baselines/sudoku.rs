//! The whole tree of Inkala's Sudoku: the first empty cell takes each digit that its row, column and box lack.

use super::Cpu;

const PUZZLE: &[u8; 81] = b"8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..";
const DIGITS: u16 = 0x1ff;

struct Search {
    /// For each empty cell in turn, its row, its column and its box among `used`.
    holes: Vec<[u8; 3]>,
    used: [u16; 32],
    nodes: u64,
    solutions: u64,
}

pub fn count_nodes(cpu: Cpu) -> u64 {
    let mut search = Search { holes: Vec::new(), used: [0; 32], nodes: 0, solutions: 0 };
    for (cell, &given) in (0..).zip(PUZZLE) {
        let houses = [cell / 9, 9 + cell % 9, 18 + cell / 27 * 3 + cell % 9 / 3];
        match given {
            b'.' => search.holes.push(houses),
            _ => search.toggle(houses, 1 << (given - b'1')),
        }
    }
    descend(cpu, &mut search, 0);
    assert_eq!(search.solutions, 1);
    search.nodes
}

impl Search {
    #[inline(always)]
    fn toggle(&mut self, houses: [u8; 3], digit: u16) {
        houses.into_iter().for_each(|house| self.used[usize::from(house % 32)] ^= digit);
    }
}

fn descend(cpu: Cpu, search: &mut Search, filled: usize) {
    cpu.run(
        #[inline(always)]
        move || {
            search.nodes += 1;
            let Some(&houses) = search.holes.get(filled) else {
                search.solutions += 1;
                return;
            };
            let mut untried =
                houses.into_iter().fold(DIGITS, |free, house| free & !search.used[usize::from(house % 32)]);
            while untried != 0 {
                let digit = untried & untried.wrapping_neg();
                untried ^= digit;
                search.toggle(houses, digit);
                descend(cpu, search, filled + 1);
                search.toggle(houses, digit);
            }
        },
    );
}
