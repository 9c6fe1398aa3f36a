//! The whole tree of arrangements of the digits 1..9, with the cards left as a bit set.

use super::Cpu;

const CARDS: u32 = 0b11_1111_1110;
const DIVISOR: u32 = 3;
/// All 9! arrangements, since the digits add up to 45.
const GOALS: u64 = 362_880;

#[derive(Default)]
struct Census {
    nodes: u64,
    wins: u64,
}

pub fn count_nodes(cpu: Cpu) -> u64 {
    let census = descend(cpu, CARDS, 0);
    assert_eq!(census.wins, GOALS);
    census.nodes
}

/// Three plies share one call, which would otherwise cost more than a node does.
fn descend(cpu: Cpu, left: u32, number: u32) -> Census {
    cpu.run(
        #[inline(always)]
        move || {
            visit(
                left,
                number,
                #[inline(always)]
                |left, number| visit_twice(cpu, left, number),
            )
        },
    )
}

#[inline(always)]
fn visit_twice(cpu: Cpu, left: u32, number: u32) -> Census {
    visit(
        left,
        number,
        #[inline(always)]
        |left, number| visit(left, number, |left, number| descend(cpu, left, number)),
    )
}

#[inline(always)]
fn visit(left: u32, number: u32, below: impl Fn(u32, u32) -> Census) -> Census {
    let mut census = Census { nodes: 1, wins: 0 };
    let mut untried = left;
    while untried != 0 {
        let digit = untried.trailing_zeros();
        untried &= untried - 1;
        let left = left ^ (1 << digit);
        let number = number * 10 + digit;
        if left == 0 {
            census.nodes += 1;
            census.wins += u64::from(number.is_multiple_of(DIVISOR));
        } else {
            let child = below(left, number);
            census.nodes += child.nodes;
            census.wins += child.wins;
        }
    }
    census
}
