//! Grids and sets of cells. Cells are numbered row by row from 0, which is also their sort order.

use std::fmt;

use hissho_base::{Diagnostic, Result, bail, limits, mistake};
use smallvec::{SmallVec, smallvec};

use super::{Kind, Value};

/// Row and column, from 1. Also a direction.
pub type Cell = (i64, i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Board {
    pub rows: i64,
    pub cols: i64,
}

impl Board {
    pub fn new(rows: usize, cols: usize) -> Result<Board> {
        if rows.max(1).saturating_mul(cols.max(1)) > limits::BOARD_CELLS {
            return Err(Diagnostic::limit(format!("a board is limited to {} cells", limits::BOARD_CELLS)));
        }
        Ok(Board { rows: rows as i64, cols: cols as i64 })
    }

    pub fn size(self) -> usize {
        (self.rows * self.cols) as usize
    }

    pub fn index(self, (row, col): Cell) -> Option<usize> {
        ((1..=self.rows).contains(&row) && (1..=self.cols).contains(&col))
            .then(|| ((row - 1) * self.cols + col - 1) as usize)
    }

    pub fn cell(self, index: usize) -> Cell {
        (index as i64 / self.cols + 1, index as i64 % self.cols + 1)
    }

    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (0..self.size()).map(move |index| self.cell(index))
    }

    /// The index of `value`, if it is a cell of this board.
    pub fn find(self, value: &Value) -> Option<usize> {
        self.index(value.to_pair()?)
    }

    pub fn require(self, value: &Value) -> Result<usize> {
        self.find(value).ok_or_else(|| match value.to_pair() {
            Some(_) => mistake!("the cell {value} is off the {self} board").hint("the top left cell is (1, 1)"),
            None => value.mismatch("a cell `(row, col)`"),
        })
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} x {}", self.rows, self.cols)
    }
}

#[derive(Clone)]
pub struct Cells {
    pub board: Board,
    pub bits: SmallVec<[u64; 2]>,
}

impl Cells {
    pub fn none(board: Board) -> Cells {
        Cells { board, bits: smallvec![0; board.size().div_ceil(64)] }
    }

    /// Drops the cells that are off the board.
    pub fn new(board: Board, members: impl IntoIterator<Item = Cell>) -> Cells {
        let mut cells = Cells::none(board);
        members.into_iter().filter_map(|cell| board.index(cell)).for_each(|index| cells.insert(index));
        cells
    }

    /// Refuses members that are not cells of the board.
    pub fn of(board: Board, members: &Value) -> Result<Cells> {
        let mut cells = Cells::none(board);
        for member in members.items()? {
            cells.insert(board.require(&member)?);
        }
        Ok(cells)
    }

    pub fn insert(&mut self, index: usize) {
        self.bits[index / 64] |= 1 << (index % 64);
    }

    pub fn has(&self, index: usize) -> bool {
        self.bits[index / 64] >> (index % 64) & 1 == 1
    }

    pub fn contains(&self, cell: Cell) -> bool {
        self.board.index(cell).is_some_and(|index| self.has(index))
    }

    pub fn len(&self) -> usize {
        self.bits.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = Cell> {
        ones(&self.bits).map(|index| self.board.cell(index))
    }
}

/// The places of the bits that are set, in order.
pub fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(at, &word)| {
        std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
            .take_while(|&rest| rest != 0)
            .map(move |rest| 64 * at + rest.trailing_zeros() as usize)
    })
}

/// Holds `empty` and values of one kind.
#[derive(Clone)]
pub struct Grid {
    pub board: Board,
    values: Vec<Value>,
}

impl Grid {
    /// `values` go row by row.
    pub fn new(board: Board, values: Vec<Value>) -> Result<Grid> {
        let grid = Grid { board, values };
        let held = grid.kind_held();
        grid.values.iter().try_for_each(|value| admit(held, value))?;
        Ok(grid)
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }

    fn kind_held(&self) -> Option<Kind> {
        self.values.iter().find(|value| **value != Value::EMPTY).map(Value::kind)
    }

    pub fn set(&mut self, indices: impl IntoIterator<Item = usize>, value: &Value) -> Result<()> {
        admit(self.kind_held(), value)?;
        indices.into_iter().for_each(|index| self.values[index] = value.clone());
        Ok(())
    }
}

fn admit(held: Option<Kind>, value: &Value) -> Result<()> {
    if !matches!(value.kind(), Kind::Integer | Kind::Bool | Kind::Symbol) {
        bail!("a grid cannot hold {}", value.described(); hint: "it holds `empty` and integers, bools or symbols");
    }
    match held {
        Some(held) if held != value.kind() && *value != Value::EMPTY => {
            bail!("a grid that holds {} cannot also hold {}", held.noun(), value.described())
        }
        _ => Ok(()),
    }
}
