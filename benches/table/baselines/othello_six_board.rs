//! The 6 x 6 Othello board, a byte to a row. The spare columns stop runs from wrapping round.

use std::array::from_fn;

pub const CELLS: i32 = 36;
pub const BOARD: u64 = 0x3f3f_3f3f_3f3f;
pub const CORNERS: u64 = 0x2100_0000_0021;
const RIM: u64 = SIDE_COLUMNS | END_ROWS;
const FIRST_COLUMN: u64 = 0x0101_0101_0101;
const SIDE_COLUMNS: u64 = FIRST_COLUMN * 0x21;
const END_ROWS: u64 = 0x3f00_0000_003f;
const QUADRANTS: [u64; 4] = [0x07_0707, 0x38_3838, 0x07_0707 << 24, 0x38_3838 << 24];
const STEPS: [u32; 4] = [1, 7, 8, 9];

#[derive(Clone, Copy)]
pub struct Board {
    pub mover: u64,
    pub waiter: u64,
}

impl Board {
    pub const START: Self = Self { mover: 1 << 19 | 1 << 26, waiter: 1 << 18 | 1 << 27 };

    #[inline(always)]
    pub fn empty(self) -> u64 {
        BOARD ^ (self.mover | self.waiter)
    }

    #[inline(always)]
    pub fn pass(self) -> Self {
        Self { mover: self.waiter, waiter: self.mover }
    }

    #[inline(always)]
    pub fn place(self, cell: u32, flipped: u64) -> Self {
        Self { mover: self.waiter ^ flipped, waiter: self.mover | flipped | 1 << cell }
    }

    /// Empty cells go to the winner.
    #[inline(always)]
    pub fn final_score(self) -> i32 {
        let lead = count(self.mover) - count(self.waiter);
        lead + lead.signum() * count(self.empty())
    }

    /// A run has at most four discs: two single steps, then a double one.
    #[inline(always)]
    pub fn legal(self) -> u64 {
        let mut ends = 0;
        for step in STEPS {
            let pairs = self.waiter & (self.waiter << step);
            let mut rising = self.waiter & (self.mover << step);
            let mut falling = self.waiter & (self.mover >> step);
            rising |= self.waiter & (rising << step);
            falling |= self.waiter & (falling >> step);
            rising |= pairs & (rising << (2 * step));
            falling |= (pairs >> step) & (falling >> (2 * step));
            ends |= rising << step | falling >> step;
        }
        ends & self.empty()
    }

    /// Discs of the waiter that can never be flipped: along each line, they are in a full line,
    /// at the rim, or beside another such disc.
    #[inline(always)]
    pub fn settled(self) -> u64 {
        let full = |step: u32| {
            let mut open = self.empty();
            for reach in [1, 2, 2] {
                open = (open | open << (reach * step) | open >> (reach * step)) & BOARD;
            }
            !open
        };
        let safe = [SIDE_COLUMNS | full(1), RIM | full(7), END_ROWS | full(8), RIM | full(9)];
        let mut settled = 0;
        loop {
            let mut grown = self.waiter;
            for (step, safe) in STEPS.into_iter().zip(safe) {
                grown &= safe | settled << step | settled >> step;
            }
            if grown == settled {
                return settled;
            }
            settled = grown;
        }
    }

    /// How good the board looks for the mover, in eighths of a disc.
    #[inline(always)]
    pub fn promise(self) -> i32 {
        self.assets() - self.pass().assets()
    }

    /// The weights are rounded from a least-squares fit to the values of random endings.
    #[inline(always)]
    fn assets(self) -> i32 {
        let moves = self.legal();
        let discs = self.mover;
        let risky = spread(self.empty() & CORNERS) & !CORNERS;
        let mobility = 12 * count(moves) + 21 * count(moves & CORNERS) - 8 * count(moves & risky);
        let edges = 47 * count(discs & CORNERS) + 6 * count(discs & RIM) - 13 * count(discs & RIM & risky);
        mobility + edges + 4 * count(discs) - 10 * count(discs & spread(self.empty()))
    }

    /// The quadrants with an odd number of empty cells, where the mover can hope to move last.
    #[inline(always)]
    pub fn odd_quadrants(self) -> u64 {
        let mut odd = 0;
        for quadrant in QUADRANTS {
            odd |= quadrant * u64::from((self.empty() & quadrant).count_ones() & 1);
        }
        odd
    }
}

#[inline(always)]
pub fn count(cells: u64) -> i32 {
    cells.count_ones() as i32
}

#[inline(always)]
pub fn cells(mut set: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let cell = (set != 0).then(|| set.trailing_zeros());
        set &= set.wrapping_sub(1);
        cell
    })
}

/// The cells and their neighbours, some of them off the board.
#[inline(always)]
fn spread(cells: u64) -> u64 {
    let wide = cells | cells << 1 | cells >> 1;
    wide | wide << 8 | wide >> 8
}

/// Tables for one line of six cells, packed into six bits.
pub struct Lines {
    /// By the place played, the waiter's discs and the mover's: the discs flipped.
    flipped: [[[u8; 64]; 64]; 8],
    /// By the place played and the mover's discs, in a line with no other gap: how many are flipped.
    last: [[u8; 64]; 8],
    /// Six bits laid down the first column.
    column: [u64; 256],
    /// The two diagonals through each cell.
    diagonals: [[u64; 2]; 64],
}

impl Lines {
    pub fn new() -> Self {
        Self {
            flipped: from_fn(|place| from_fn(|waiter| from_fn(|mover| flips_in_line(place, mover, waiter)))),
            last: from_fn(|place| from_fn(|mover| flips_in_line(place, mover, !mover & 63).count_ones() as u8)),
            column: from_fn(|line| select(|row, column| column == 0 && line >> row & 1 == 1)),
            diagonals: from_fn(|cell| {
                let row = cell / 8;
                let column = cell % 8;
                [select(|r, c| r + column == c + row), select(|r, c| r + c == row + column)]
            }),
        }
    }

    #[inline(always)]
    pub fn flips(&self, board: Board, cell: u32) -> u64 {
        let row = cell as usize / 8 % 8;
        let column = cell as usize % 8;
        let mover = self.gather(board.mover, row, column);
        let waiter = self.gather(board.waiter, row, column);
        let along = |line: usize, place: usize| self.flipped[place][waiter[line]][mover[line]];
        let [falling, rising] = self.diagonals[row * 8 + column];
        u64::from(along(0, column)) << (row * 8)
            | self.column[usize::from(along(1, row))] << column
            | (u64::from(along(2, column)) * FIRST_COLUMN) & falling
            | (u64::from(along(3, column)) * FIRST_COLUMN) & rising
    }

    /// How many discs the owner of `discs` flips by filling the only empty cell.
    #[inline(always)]
    pub fn count_last_flips(&self, discs: u64, cell: u32) -> i32 {
        let row = cell as usize / 8 % 8;
        let column = cell as usize % 8;
        let [across, down, falling, rising] = self.gather(discs, row, column);
        let last = &self.last[column];
        i32::from(last[across] + self.last[row][down] + last[falling] + last[rising])
    }

    /// The row, the column and the two diagonals through a cell.
    #[inline(always)]
    fn gather(&self, discs: u64, row: usize, column: usize) -> [usize; 4] {
        let top = |discs: u64, multiplier: u64| (discs.wrapping_mul(multiplier) >> 58) as usize;
        let [falling, rising] = self.diagonals[row * 8 + column];
        [
            (discs >> (row * 8)) as usize & 63,
            top((discs >> column) & FIRST_COLUMN, 0x0408_1020_4080_0000),
            top(discs & falling, FIRST_COLUMN << 18),
            top(discs & rising, FIRST_COLUMN << 18),
        ]
    }
}

fn flips_in_line(place: usize, mover: usize, waiter: usize) -> u8 {
    let run = |step: fn(usize) -> usize| {
        let mut run = 0;
        let mut at = step(1 << place);
        while at & waiter != 0 {
            run |= at;
            at = step(at);
        }
        if at & mover == 0 { 0 } else { run as u8 }
    };
    run(|at| at << 1) | run(|at| at >> 1)
}

fn select(wanted: impl Fn(usize, usize) -> bool) -> u64 {
    (0..64).filter(|cell| wanted(cell / 8, cell % 8)).fold(0, |set, cell| set | 1 << cell) & BOARD
}
