//! The built-ins on cells, as shifts and masks. Bit `i` is the board's cell `i`, row by row, with no gaps between rows.

use hissho_language::builtins::boards::{AXES, reorientation, step};
use hissho_language::check::tree::Binary;
use hissho_language::check::{Builtin, table};
use hissho_language::value::{Board, Cell, Cells, Grid, Kind, Value};

use super::bits::{constant, zeros};
use super::grids::{planes, whole};
use super::val::{Val, Words};
use super::{Flow, Lowerer, Stop};
use crate::ir::{Op, Word};
use crate::types::{Domain, Type};

/// The cells from which this step stays on the board.
fn starts(board: Board, direction: Cell) -> Words {
    constant(Domain::Cells(board).mask(|index| board.index(step(board.cell(index), direction)).is_some()))
}

pub fn times(direction: Cell, count: i64) -> Cell {
    (direction.0.saturating_mul(count), direction.1.saturating_mul(count))
}

/// How far a step moves a bit. For one that cannot stay on the board, some distance that leaves it.
fn distance(board: Board, direction: Cell) -> i64 {
    direction.0.clamp(-board.rows, board.rows) * board.cols + direction.1.clamp(-board.cols, board.cols)
}

/// Of a short list of steps.
pub fn directions_in(steps: &Value) -> Option<Vec<Cell>> {
    steps.to_size().filter(|&size| size <= 64)?;
    steps.items().ok()?.map(|step| step.to_pair()).collect()
}

impl Lowerer<'_> {
    fn shifted(&mut self, board: Board, cells: &[Word], direction: Cell) -> Words {
        let staying = self.bitwise(cells, Op::And, &starts(board, direction));
        self.moved_bits(&staying, distance(board, direction), cells.len())
    }

    fn in_direction(&mut self, direction: &Val, lower: &mut dyn FnMut(&mut Self, Cell) -> Flow) -> Flow<Option<Val>> {
        self.by_cases(direction, &mut |this, direction| lower(this, direction.to_pair().ok_or(Stop::Diverged)?))
    }

    pub fn shift(&mut self, cells: &Val, direction: &Val) -> Flow<Option<Val>> {
        let Some((board, cells)) = self.cells(cells)? else { return Ok(None) };
        self.in_direction(direction, &mut |this, direction| {
            let shifted = this.shifted(board, &cells, direction);
            Ok(this.cells_of(board, &shifted))
        })
    }

    pub fn neighbours(&mut self, cells: &Val, steps: Option<&Val>) -> Flow<Option<Val>> {
        let sides = table::constant("sides");
        let directions = steps.map_or(sides.as_ref(), Val::constant).and_then(directions_in);
        let (Some(directions), Some((board, cells))) = (directions, self.cells(cells)?) else { return Ok(None) };
        let near = self.spread(board, &cells, &directions);
        Ok(Some(self.cells_of(board, &near)))
    }

    pub fn spread(&mut self, board: Board, cells: &[Word], directions: &[Cell]) -> Words {
        directions.iter().fold(zeros(cells.len()), |all, &direction| {
            let moved = self.shifted(board, cells, direction);
            self.bitwise(&all, Op::Or, &moved)
        })
    }

    pub fn ray(&mut self, from: &Val, direction: &Val, through: &Val) -> Flow<Option<Val>> {
        let Some(open) = self.slide(from, direction, through)? else { return Ok(None) };
        let behind = self.binary(&open, Binary::Or, from)?;
        self.shift(&behind, direction)
    }

    /// By doubling: after each round, runs twice as long are reached.
    pub fn slide(&mut self, from: &Val, direction: &Val, through: &Val) -> Flow<Option<Val>> {
        let Some((board, through)) =
            self.cells(through)?.filter(|_| from.is(Kind::Set) && (from.ty.is_plain() || from.is(Kind::Cells)))
        else {
            return Ok(None);
        };
        if let ([through], Some([cell])) = (&through[..], self.known_items(from, 1).as_deref()) {
            let (index, is_on_board) = self.locate(cell, &Domain::Cells(board))?;
            self.ir.fail_unless(is_on_board)?;
            return self
                .in_direction(direction, &mut |this, direction| Ok(this.slide_one(board, index, direction, *through)));
        }
        let Some((from, has_others)) = self.bits_in(from, &Domain::Cells(board))? else { return Ok(None) };
        self.ir.fail_if(has_others)?;
        self.in_direction(direction, &mut |this, direction| {
            let mut open = this.bitwise(&through, Op::And, &starts(board, times(direction, -1)));
            let first = this.moved_bits(&from, distance(board, direction), from.len());
            let mut reached = this.bitwise(&first, Op::And, &open);
            let mut length = 1;
            while direction != (0, 0) && starts(board, times(direction, length + 1)) != zeros(from.len()) {
                let jump = distance(board, direction) * length;
                let further = this.moved_bits(&reached, jump, from.len());
                let behind = this.moved_bits(&open, jump, from.len());
                let further = this.bitwise(&further, Op::And, &open);
                reached = this.bitwise(&reached, Op::Or, &further);
                open = this.bitwise(&open, Op::And, &behind);
                length *= 2;
            }
            Ok(this.cells_of(board, &reached))
        })
    }

    /// From one cell of a board of one word: its ray, up to the nearest cell that is not open.
    fn slide_one(&mut self, board: Board, index: Word, direction: Cell, through: Word) -> Val {
        let ray_from = |cell| {
            let cells = (1..=board.size() as i64).map_while(|count| board.index(step(cell, times(direction, count))));
            Some(cells.fold(0, |ray, index| ray | 1 << index))
        };
        let ray = self.ir.table(index, &board.cells().map(ray_from).collect::<Vec<_>>());
        let open = self.ir.and(ray, through);
        let closed = self.ir.and_not(ray, through);
        let near = if distance(board, direction) > 0 {
            self.ir.subtract(closed, 1)
        } else {
            let closed = self.ir.or(closed, 1);
            let highest = self.end_bit(&[closed], false);
            self.ir.shift_left(-1, highest)
        };
        let reached = self.ir.and(open, near);
        self.cells_of(board, &[reached])
    }

    pub fn lines(&mut self, builtin: Builtin, cells: &Val, length: &Val) -> Flow<Option<Val>> {
        let Some((board, cells)) = self.cells(cells)? else { return Ok(None) };
        self.by_cases(length, &mut |this, length| {
            let length = length.to_int().filter(|&length| length > 0).ok_or(Stop::Diverged)?;
            let mut found = zeros(cells.len());
            for axis in AXES.into_iter().filter(|&axis| starts(board, times(axis, length - 1)) != zeros(cells.len())) {
                let more = match builtin {
                    Builtin::HasLine => this.line_starts(board, &cells, axis, length),
                    _ => this.completing(board, &cells, axis, length),
                };
                found = this.bitwise(&found, Op::Or, &more);
            }
            let outside = this.without_bits(&found, &cells);
            Ok(if builtin == Builtin::HasLine {
                Val::bool(this.has_any(&found))
            } else {
                this.cells_of(board, &outside)
            })
        })
    }

    /// Runs that wrap round an edge start at cells that the last mask takes out.
    fn line_starts(&mut self, board: Board, cells: &[Word], axis: Cell, length: i64) -> Words {
        let mut runs: Words = cells.into();
        let mut reached = 1;
        while reached < length {
            let more = reached.min(length - reached);
            let ahead = self.moved_bits(&runs, -distance(board, axis) * more, cells.len());
            runs = self.bitwise(&runs, Op::And, &ahead);
            reached += more;
        }
        self.bitwise(&runs, Op::And, &starts(board, times(axis, length - 1)))
    }

    /// The cells that have enough of `cells` beside them, on their two sides together.
    fn completing(&mut self, board: Board, cells: &[Word], axis: Cell, length: i64) -> Words {
        let [behind, ahead] = [1, -1].map(|side| {
            let mut runs = vec![whole(board)];
            for count in 1..length {
                let next = self.shifted(board, cells, times(axis, side * count));
                runs.push(self.bitwise(&runs[runs.len() - 1], Op::And, &next));
            }
            runs
        });
        behind.iter().zip(ahead.iter().rev()).fold(zeros(cells.len()), |all, (behind, ahead)| {
            let both = self.bitwise(behind, Op::And, ahead);
            self.bitwise(&all, Op::Or, &both)
        })
    }

    pub fn trim(&mut self, cells: &Val) -> Flow<Option<Val>> {
        let Some((board, mut cells)) = self.cells(cells)? else { return Ok(None) };
        for direction in [(-1, 0), (0, -1)] {
            let can_move = |this: &mut Self, cells: &[Word]| {
                let at_edge = this.without_bits(cells, &starts(board, direction));
                let touches = this.has_any(&at_edge);
                let has_any = this.has_any(cells);
                Words::from_elem(this.ir.less(touches, has_any), 1)
            };
            let enters = can_move(self, &cells);
            let round = &mut |this: &mut Self, cursor: &[&[Word]]| {
                let moved = this.moved_bits(cursor[1], distance(board, direction), cursor[1].len());
                Ok(vec![can_move(this, &moved), moved])
            };
            cells = self.while_any(&[&enters, &cells], board.rows.max(board.cols) as usize, round)?.remove(1);
        }
        Ok(Some(self.cells_of(board, &cells)))
    }

    pub fn reorient(&mut self, builtin: Builtin, val: &Val) -> Flow<Option<Val>> {
        let Some(board) = super::sets::board_of(val) else { return Ok(None) };
        let (turned, image) = reorientation(builtin, board);
        let places: Vec<_> = board.cells().map(|cell| turned.index(image(cell))).collect();
        if let Some((_, cells)) = self.cells(val)? {
            let cells = self.permuted(&cells, &places, cells.len())?;
            return Ok(Some(self.cells_of(turned, &cells)));
        }
        let grid = self.open(val)?;
        let (_, colours, planes) = planes(&grid)?;
        let planes = planes.into_iter().map(|plane| self.permuted(plane, &places, plane.len())).collect::<Flow<_>>()?;
        let Val { ty, words } = self.grid_of(turned, colours, planes);
        Ok(Some(self.make(ty, words)))
    }
}

/// A constant that serves as well as `val` where only its board matters.
pub fn board_only(val: &Val) -> Option<Val> {
    match val.ty {
        Type::Cells { board, may_be_plain: false } => Some(Val::of(Cells::none(board))),
        Type::Grid(board, _) => Grid::new(board, vec![Value::EMPTY; board.size()]).ok().map(Val::of),
        _ => None,
    }
}
