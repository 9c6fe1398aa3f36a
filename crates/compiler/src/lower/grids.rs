//! Grids, as one bitboard for each bit of the index of a cell's value.

use hissho_language::value::{Board, Kind, Value};

use super::bits::{constant, zeros};
use super::val::{Val, Words};
use super::{Flow, Lowerer, Stop};
use crate::ir::{Interval, Op, Word};
use crate::types::{Domain, MOST_COLOURS, Type};

pub fn whole(board: Board) -> Words {
    constant(Domain::Cells(board).mask(|_| true))
}

/// The board, the values and the planes of an opened grid.
pub fn planes(grid: &Val) -> Flow<(Board, &Domain, Vec<&[Word]>)> {
    let Type::Grid(board, colours) = &grid.ty else { return Err(Stop::Diverged) };
    Ok((*board, colours, grid.words.chunks(board.size().div_ceil(64)).collect()))
}

impl Lowerer<'_> {
    /// The cells whose value has this index.
    fn cells_with(&mut self, grid: &Val, code: Word) -> Flow<Words> {
        let (board, colours, planes) = planes(grid)?;
        let mut needed = (1 << planes.len()) - 1;
        if let Some(code) = code.known().map(|code| code as usize) {
            // Not every index is in use, so fewer planes may be enough to tell this one from the rest.
            for plane in 0..planes.len() {
                let fewer = needed & !(1 << plane);
                if (0..colours.len()).all(|other| other == code || (other ^ code) & fewer != 0) {
                    needed = fewer;
                }
            }
        }
        let mut cells = None;
        for (plane, at) in planes.iter().zip(0..).filter(|(_, at)| needed >> at & 1 == 1) {
            let is_set = self.bit_at(&[code], at.into());
            let flips: Words = whole(board).into_iter().map(|all| self.ir.select(is_set, 0.into(), all)).collect();
            let agreeing = self.bitwise(plane, Op::Xor, &flips);
            cells = Some(cells.map_or(agreeing.clone(), |cells: Words| self.bitwise(&cells, Op::And, &agreeing)));
        }
        Ok(cells.unwrap_or_else(|| whole(board)))
    }

    pub fn holding(&mut self, grid: &Val, value: &Val) -> Flow {
        let (board, colours, _) = planes(grid)?;
        let (code, is_held) = self.locate(value, colours)?;
        let cells = self.cells_with(grid, code)?;
        let cells: Words = cells.into_iter().map(|word| self.ir.select(is_held, word, 0.into())).collect();
        Ok(self.cells_of(board, &cells))
    }

    /// The value at a cell's index, which is within the board.
    pub fn cell_value(&mut self, grid: &Val, index: Word) -> Flow {
        let (_, colours, planes) = planes(grid)?;
        let code = self.code_at(&planes, index);
        self.member(colours, code)
    }

    /// The bit at an index of each plane, the first lowest.
    pub fn code_at(&mut self, planes: &[&[Word]], index: Word) -> Word {
        planes.iter().zip(0..).fold(0.into(), |code, (plane, at)| {
            let bit = self.bit_at(plane, index);
            let placed = self.ir.shift_left(bit, at);
            self.ir.or(code, placed)
        })
    }

    /// The planes with this code in these places.
    pub fn repainted(&mut self, planes: &[Word], places: &[Word], code: Word) -> Vec<Words> {
        let repaint = |(plane, at): (&[Word], i64)| {
            let is_set = self.bit_at(&[code], at.into());
            let with = self.bitwise(plane, Op::Or, places);
            let without = self.without_bits(plane, places);
            with.into_iter().zip(without).map(|(with, without)| self.ir.select(is_set, with, without)).collect()
        };
        planes.chunks(places.len()).zip(0..).map(repaint).collect()
    }

    /// The grid's planes for other values. Fails if a cell's value is not among them.
    pub fn recolour(&mut self, grid: &Val, colours: &Domain) -> Flow<Words> {
        let (board, own, _) = planes(grid)?;
        let count = board.size().div_ceil(64);
        let mut new = vec![zeros(count); colours.index_bits()];
        let codes: Vec<_> = own.iter().map(|value| colours.find(&value)).collect();
        if codes.iter().enumerate().all(|(old, new)| *new == Some(old)) {
            return Ok(grid
                .words
                .iter()
                .copied()
                .chain(new.into_iter().flatten())
                .take(count * colours.index_bits())
                .collect());
        }
        let mut left_out = whole(board);
        for (old, code) in (0..).zip(&codes).filter_map(|(old, code)| Some((old, (*code)?))) {
            let cells = self.cells_with(grid, old.into())?;
            left_out = self.without_bits(&left_out, &cells);
            for (_, plane) in new.iter_mut().enumerate().filter(|(at, _)| code >> at & 1 == 1) {
                *plane = self.bitwise(plane, Op::Or, &cells);
            }
        }
        if codes.contains(&None) {
            let has_any = self.has_any(&left_out);
            self.ir.fail_if(has_any)?;
        }
        Ok(self.grid_of(board, colours, new).words)
    }

    /// It stays a grid in form, even if it is constant.
    pub fn grid_of(&mut self, board: Board, colours: &Domain, planes: Vec<Words>) -> Val {
        let ty = Type::Grid(board, colours.clone());
        let words = planes.into_iter().flatten().zip(ty.ranges()).map(|(word, range)| self.ir.assume(word, range));
        Val { words: words.collect(), ty }
    }

    /// The grid with `value` in these cells.
    pub fn painted(&mut self, grid: &Val, cells: &[Word], value: &Val) -> Flow<Option<Val>> {
        let (board, own, _) = planes(grid)?;
        let listed =
            value.ty.values(MOST_COLOURS).map(|values| values.into_iter().filter(|it| !matches!(it, Value::None)));
        let more = listed.and_then(|values| Domain::sorted(values.chain(own.iter()), MOST_COLOURS));
        let Some(colours) = more.or_else(|| own.with_bytes().filter(|_| value.is_int())) else { return Ok(None) };
        let mut kinds = colours.iter().filter(|value| *value != Value::EMPTY).map(|value| value.kind());
        let kind = kinds.next().unwrap_or(Kind::Symbol);
        if !matches!(kind, Kind::Integer | Kind::Bool | Kind::Symbol) || kinds.any(|other| other != kind) {
            return Ok(None);
        }
        let (code, is_listed) = self.locate(value, &colours)?;
        self.ir.fail_unless(is_listed)?;
        let code = self.ir.assume(code, Interval::below(colours.len()));
        let words = self.recolour(grid, &colours)?;
        let new = self.repainted(&words, cells, code);
        let Val { ty, words } = self.grid_of(board, &colours, new);
        Ok(Some(self.make(ty, words)))
    }
}
