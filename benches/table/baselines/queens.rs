//! The whole tree of the queens puzzle. As in the rule, each column is tested against the placed
//! queens; there are no masks of attacked columns.

use super::Cpu;

const SIZE: usize = 12;
/// OEIS A000170.
const SOLUTIONS: u64 = 14_200;

struct Search {
    placed: [i32; SIZE],
    nodes: u64,
    wins: u64,
}

pub fn count_nodes(cpu: Cpu) -> u64 {
    let mut search = Search { placed: [0; SIZE], nodes: 1, wins: 0 };
    descend(cpu, &mut search, 0);
    assert_eq!(search.wins, SOLUTIONS);
    search.nodes
}

fn descend(cpu: Cpu, search: &mut Search, row: usize) {
    cpu.run(
        #[inline(always)]
        move || {
            for column in 0..SIZE as i32 {
                if is_attacked(&search.placed[..row], column) {
                    continue;
                }
                search.placed[row] = column;
                search.nodes += 1;
                if row + 1 == SIZE {
                    search.wins += 1;
                } else {
                    descend(cpu, search, row + 1);
                }
            }
        },
    );
}

/// Going through every queen is faster than stopping at the first attack, which mispredicts.
#[inline(always)]
fn is_attacked(placed: &[i32], column: i32) -> bool {
    let mut attacked = false;
    for (row, &other) in placed.iter().enumerate() {
        let distance = (placed.len() - row) as i32;
        attacked |= (other == column) | ((other - column).abs() == distance);
    }
    attacked
}
