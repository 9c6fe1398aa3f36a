//! The exact value of 6 x 6 Othello after eight moves, by null-window searches.
//!
//! Unlike the other baselines, this one may skip all that it can. Every search asks whether the
//! value is above `alpha`, and returns a bound on the value: a lower one if so, else an upper one.
//! `alpha` is odd and every score is even, so the two are never equal.

use super::Cpu;
use super::othello_six_board::{BOARD, Board, CELLS, CORNERS, Lines, cells, count};

const OPENING: [&[u8; 2]; 8] = [b"c2", b"b4", b"c5", b"d2", b"e4", b"e3", b"d1", b"c1"];
const TABLE_BITS: u32 = 18;
/// The fewest empty cells at which each device repays its cost.
const SORT_FROM: i32 = 6;
const TABLE_FROM: i32 = 7;
const PROMISE_FROM: i32 = 9;
const PROBE_CHILDREN_FROM: i32 = 10;
const LOOK_AHEAD_FROM: i32 = 15;
/// What each reply costs a move's rank, on top of `promise`: few replies make a small proof.
const REPLY: i32 = 12;
/// Beyond any `promise`.
const SURE: i32 = 10_000;
const NO_CELL: u32 = 63;

/// The value for the player to move, and the number of positions searched, by `look_ahead` too.
pub fn solve(cpu: Cpu) -> (i32, u64) {
    let mut solver = Solver { cpu, lines: Lines::new(), table: vec![[0; 4]; 1 << TABLE_BITS], nodes: 0 };
    let board = OPENING.iter().fold(Board::START, |board, [column, row]| {
        let cell = u32::from((row - b'1') * 8 + column - b'a');
        board.place(cell, solver.lines.flips(board, cell))
    });
    (solver.value(board), solver.nodes)
}

struct Solver {
    cpu: Cpu,
    lines: Lines,
    /// Two whole boards to a bucket: the deepest and the latest. Their spare bits hold an `Entry`.
    table: Vec<[u64; 4]>,
    nodes: u64,
}

#[derive(Clone, Copy)]
struct Entry {
    lower: i32,
    upper: i32,
    best: u32,
}

impl Solver {
    fn value(&mut self, board: Board) -> i32 {
        let mut lower = -CELLS;
        let mut upper = CELLS;
        let mut alpha = -1;
        while lower < upper {
            let bound = self.search(board, board.legal(), alpha);
            if bound > alpha {
                lower = bound;
                alpha = bound + 1;
            } else {
                upper = bound;
                alpha = bound - 1;
            }
        }
        lower
    }

    #[inline(always)]
    fn search(&mut self, board: Board, moves: u64, alpha: i32) -> i32 {
        self.cpu.run(
            #[inline(always)]
            move || self.sorted(board, moves, alpha),
        )
    }

    #[inline(always)]
    fn sorted(&mut self, board: Board, moves: u64, alpha: i32) -> i32 {
        self.nodes += 1;
        if moves == 0 {
            let replies = board.pass().legal();
            return if replies == 0 { board.final_score() } else { -self.search(board.pass(), replies, -alpha) };
        }
        if let Some(bound) = ceiling(board, alpha) {
            return bound;
        }
        let empties = count(board.empty());
        let mut entry = Entry::UNKNOWN;
        if empties >= TABLE_FROM {
            entry = self.probe(board);
            if entry.lower > alpha {
                return entry.lower;
            }
            if entry.upper < alpha {
                return entry.upper;
            }
        }

        // A key is a rank, a cell and a place in `children`, so the largest names the move to try next.
        let mut keys = [0; 24];
        let mut left = 0;
        let mut children = [(board, 0); 24];
        for cell in cells(moves) {
            let child = board.place(cell, self.lines.flips(board, cell));
            if empties >= PROBE_CHILDREN_FROM {
                let bound = -self.probe(child).upper;
                if bound > alpha {
                    return bound;
                }
            }
            let replies = child.legal();
            let rank = if cell == entry.best { 2 * SURE } else { self.rank(child, replies, empties) };
            children[left] = (child, replies);
            keys[left] = rank << 11 | (cell as i32) << 5 | left as i32;
            left += 1;
        }

        let mut bound = -CELLS;
        while left > 0 && bound < alpha {
            left -= 1;
            for other in 0..left {
                (keys[other], keys[left]) = (keys[other].min(keys[left]), keys[other].max(keys[left]));
            }
            let (child, replies) = children[keys[left] as usize & 31];
            let score = if empties > SORT_FROM {
                -self.search(child, replies, -alpha)
            } else {
                -self.ending(child, replies, -alpha)
            };
            bound = bound.max(score);
            if score > alpha {
                entry.best = keys[left] as u32 >> 5 & 63;
            }
        }
        if empties >= TABLE_FROM {
            self.store(
                board,
                if bound > alpha { Entry { lower: bound, ..entry } } else { Entry { upper: bound, ..entry } },
            );
        }
        bound
    }

    #[inline(always)]
    fn rank(&mut self, child: Board, replies: u64, empties: i32) -> i32 {
        if empties < PROMISE_FROM {
            return count(child.waiter & CORNERS) - count(replies) - count(replies & CORNERS);
        }
        let promise = if empties >= LOOK_AHEAD_FROM {
            self.look_ahead(child, (empties - LOOK_AHEAD_FROM) / 2 + 1, -SURE, SURE)
        } else {
            child.promise()
        };
        -promise - REPLY * count(replies)
    }

    /// Alpha-beta on `promise`, which only orders moves.
    fn look_ahead(&mut self, board: Board, depth: i32, mut alpha: i32, beta: i32) -> i32 {
        self.cpu.run(
            #[inline(always)]
            move || {
                let moves = board.legal();
                if moves == 0 {
                    return board.promise().max(alpha);
                }
                for cell in cells(moves) {
                    self.nodes += 1;
                    let child = board.place(cell, self.lines.flips(board, cell));
                    let score =
                        if depth == 1 { -child.promise() } else { -self.look_ahead(child, depth - 1, -beta, -alpha) };
                    alpha = alpha.max(score);
                    if alpha >= beta {
                        break;
                    }
                }
                alpha
            },
        )
    }

    /// From three empty cells up: no table, and no order but odd quadrants first.
    #[inline(always)]
    fn ending(&mut self, board: Board, moves: u64, alpha: i32) -> i32 {
        self.cpu.run(
            #[inline(always)]
            move || {
                self.nodes += 1;
                if moves == 0 {
                    let replies = board.pass().legal();
                    return if replies == 0 {
                        board.final_score()
                    } else {
                        -self.ending(board.pass(), replies, -alpha)
                    };
                }
                let odd = board.odd_quadrants();
                let last = count(board.empty()) == 3;
                let mut bound = -CELLS;
                for group in [moves & odd, moves & !odd] {
                    for cell in cells(group) {
                        let child = board.place(cell, self.lines.flips(board, cell));
                        let score =
                            if last { self.last_two(child, -alpha) } else { self.ending(child, child.legal(), -alpha) };
                        bound = bound.max(-score);
                        if bound > alpha {
                            return bound;
                        }
                    }
                }
                bound
            },
        )
    }

    #[inline(always)]
    fn last_two(&mut self, board: Board, alpha: i32) -> i32 {
        self.nodes += 1;
        if let Some(bound) = self.fill_two(board, alpha) {
            return bound;
        }
        self.fill_two(board.pass(), -alpha).map_or(board.final_score(), |bound| -bound)
    }

    /// `None` if the mover must pass.
    #[inline(always)]
    fn fill_two(&mut self, board: Board, alpha: i32) -> Option<i32> {
        let first = board.empty().trailing_zeros();
        let second = 63 - board.empty().leading_zeros();
        let mut bound = None;
        for (cell, other) in [(first, second), (second, first)] {
            let flipped = self.lines.flips(board, cell);
            if flipped != 0 {
                bound = bound.max(Some(-self.last_one(board.place(cell, flipped), other)));
                if bound > Some(alpha) {
                    break;
                }
            }
        }
        bound
    }

    #[inline(always)]
    fn last_one(&mut self, board: Board, cell: u32) -> i32 {
        self.nodes += 1;
        let lead = 2 * count(board.mover) - (CELLS - 1);
        let won = self.lines.count_last_flips(board.mover, cell);
        if won > 0 {
            return lead + 1 + 2 * won;
        }
        let lost = self.lines.count_last_flips(board.waiter, cell);
        if lost > 0 { lead - 1 - 2 * lost } else { lead + lead.signum() }
    }

    #[inline(always)]
    fn probe(&self, board: Board) -> Entry {
        let bucket = &self.table[index(board)];
        for slot in [0, 2] {
            if holds(bucket, slot, board) {
                let bounds = bucket[slot];
                let best = (bucket[slot + 1] >> 56) as u32;
                return Entry { lower: i32::from((bounds >> 48) as i8), upper: i32::from((bounds >> 56) as i8), best };
            }
        }
        Entry::UNKNOWN
    }

    #[inline(always)]
    fn store(&mut self, board: Board, entry: Entry) {
        let bucket = &mut self.table[index(board)];
        let deeper = bucket[0] == 0 || count(board.mover | board.waiter) <= count((bucket[0] | bucket[1]) & BOARD);
        let slot = if deeper { 0 } else { 2 };
        bucket[slot] = board.mover | u64::from(entry.lower as u8) << 48 | u64::from(entry.upper as u8) << 56;
        bucket[slot + 1] = board.waiter | u64::from(entry.best) << 56;
    }
}

impl Entry {
    const UNKNOWN: Self = Self { lower: -CELLS, upper: CELLS, best: NO_CELL };
}

#[inline(always)]
fn holds(bucket: &[u64; 4], slot: usize, board: Board) -> bool {
    ((bucket[slot] ^ board.mover) | (bucket[slot + 1] ^ board.waiter)) & BOARD == 0
}

#[inline(always)]
fn index(board: Board) -> usize {
    let mixed = board.mover.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ board.waiter.wrapping_mul(0xc2b2_ae3d_27d4_eb4f);
    (mixed >> (64 - TABLE_BITS)) as usize
}

/// A bound below `alpha`, if the waiter has enough discs that cannot be flipped.
#[inline(always)]
fn ceiling(board: Board, alpha: i32) -> Option<i32> {
    if CELLS - 2 * count(board.waiter) > alpha {
        return None;
    }
    Some(CELLS - 2 * count(board.settled())).filter(|&bound| bound < alpha)
}
