//! Dots and Boxes on 3 x 3 boxes. Every set of open lines has a byte, and the sets are solved in rising order.

use super::Cpu;

const SIZE: usize = 3;
const LINES: usize = 2 * SIZE * (SIZE + 1);
/// Sets that differ only in their first lines lie side by side, and take each later line together.
const BLOCK: usize = 1 << 6;

/// For each line, the sides of the two boxes that it touches. A line on the rim has all lines for its second.
fn boxes_by_line() -> [[usize; 2]; LINES] {
    let mut boxes = [[usize::MAX; 2]; LINES];
    for (row, col) in (0..SIZE * SIZE).map(|at| (at / SIZE, at % SIZE)) {
        let top = row * SIZE + col;
        let left = LINES / 2 + row * (SIZE + 1) + col;
        let sides = [top, top + SIZE, left, left + 1];
        for line in sides {
            boxes[line].rotate_left(1);
            boxes[line][0] = sides.iter().map(|side| 1 << side).sum();
        }
    }
    boxes
}

/// The second player's margin.
pub fn margin(cpu: Cpu) -> u64 {
    let boxes = boxes_by_line();
    cpu.run(
        #[inline(always)]
        || {
            let mut values = vec![0i8; 1 << LINES];
            let worth = |line: usize, child: u32, value: i8| {
                let [first, second] = boxes[line].map(|sides| i8::from((child | 1 << LINES) & sides as u32 == 0));
                if first + second > 0 { first + second + value } else { -value }
            };
            for start in (0..values.len()).step_by(BLOCK) {
                let mut best = [i8::MIN; BLOCK];
                for line in (BLOCK.ilog2() as usize..LINES).filter(|line| start >> line & 1 == 1) {
                    let children = start ^ 1 << line;
                    for (at, (best, &value)) in best.iter_mut().zip(&values[children..children + BLOCK]).enumerate() {
                        *best = worth(line, (children + at) as u32, value).max(*best);
                    }
                }
                for (open, best) in (start..).zip(best).filter(|&(open, _)| open > 0) {
                    let lines = (0..BLOCK.ilog2() as usize).filter(|line| open >> line & 1 == 1);
                    let worths = lines.map(|line| worth(line, (open ^ 1 << line) as u32, values[open ^ 1 << line]));
                    values[open] = worths.fold(best, i8::max);
                }
            }
            u64::try_from(-values[values.len() - 1]).unwrap_or(u64::MAX)
        },
    )
}
