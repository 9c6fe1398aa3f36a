//! The built-ins on cells, written cell by cell. The compiler's shifts and masks are tested against these.

use std::collections::BTreeSet;

use hissho_base::{Result, bail, watch};

use crate::check::{Builtin, table};
use crate::value::{Board, Cell, Cells, Grid, Value};

/// The four ways that a line can run.
pub const AXES: [Cell; 4] = [(0, 1), (1, -1), (1, 0), (1, 1)];

pub fn step(cell: Cell, direction: Cell) -> Cell {
    (cell.0.saturating_add(direction.0), cell.1.saturating_add(direction.1))
}

pub fn direction(value: &Value) -> Result<Cell> {
    value.to_pair().ok_or_else(|| value.mismatch("a direction, such as `up` or `(1, 1)`"))
}

pub fn board_of(value: &Value) -> Result<Board> {
    match value {
        Value::Grid(grid) => Ok(grid.board),
        Value::Set(_) | Value::Cells(_) => Ok(value.as_cells()?.board),
        _ => Err(value.mismatch("a grid or cells")),
    }
}

pub fn all_cells(first: &Value, cols: Option<&Value>) -> Result<Value> {
    let board = cols.map_or_else(|| board_of(first), |cols| Board::new(first.as_count()?, cols.as_count()?))?;
    Ok(Cells::new(board, board.cells()).into())
}

pub fn holding(grid: &Value, wanted: &Value) -> Result<Value> {
    let Value::Grid(grid) = grid else { return Err(grid.mismatch("a grid")) };
    let mut cells = Cells::none(grid.board);
    grid.values().iter().enumerate().filter(|(_, value)| *value == wanted).for_each(|(index, _)| cells.insert(index));
    Ok(cells.into())
}

pub fn line(builtin: Builtin, of: &Value, number: &Value) -> Result<Value> {
    let board = board_of(of)?;
    let number = number.as_int()?;
    let is_row = builtin == Builtin::Row;
    let (count, length) = if is_row { (board.rows, board.cols) } else { (board.cols, board.rows) };
    if !(1..=count).contains(&number) {
        bail!("the {board} board has no {} {number}", builtin.entry().name(); hint: "rows and columns start at 1");
    }
    Ok(Cells::new(board, (1..=length).map(|along| if is_row { (number, along) } else { (along, number) })).into())
}

pub fn shift(cells: &Cells, direction: Cell) -> Cells {
    Cells::new(cells.board, cells.iter().map(|cell| step(cell, direction)))
}

pub fn slide(from: &Value, direction: Cell, through: &Cells) -> Result<Value> {
    if !matches!(from, Value::Set(_) | Value::Cells(_)) {
        return Err(from.mismatch("a set of cells to start from").hint("write one cell as a set: `{c}`"));
    }
    let mut reached = Cells::none(through.board);
    for start in from.items()? {
        let mut cell = step(start.to_pair().ok_or_else(|| start.mismatch("a cell"))?, direction);
        while let Some(index) = through.board.index(cell).filter(|&index| through.has(index) && !reached.has(index)) {
            reached.insert(index);
            cell = step(cell, direction);
        }
    }
    Ok(reached.into())
}

pub fn ray(from: &Value, direction: Cell, through: &Cells) -> Result<Value> {
    let open = slide(from, direction, through)?;
    let behind = from.items()?.chain(open.items()?).filter_map(|cell| cell.to_pair());
    Ok(Cells::new(through.board, behind.map(|cell| step(cell, direction))).into())
}

pub fn neighbours(cells: &Cells, steps: Option<&Value>) -> Result<Value> {
    let sides = table::constant("sides").unwrap_or_default();
    let mut near = Cells::none(cells.board);
    for way in steps.unwrap_or(&sides).items()? {
        watch::check()?;
        let way = direction(&way)?;
        cells.iter().filter_map(|cell| cells.board.index(step(cell, way))).for_each(|index| near.insert(index));
    }
    Ok(near.into())
}

pub fn trim(cells: &Cells) -> Cells {
    let margin = |side: fn(Cell) -> i64| cells.iter().map(side).min().map_or(0, |least| 1 - least);
    shift(cells, (margin(|cell| cell.0), margin(|cell| cell.1)))
}

/// `has_line` or `threats`.
pub fn lines(builtin: Builtin, cells: &Cells, length: &Value) -> Result<Value> {
    let length = match length.as_int()? {
        length @ 1.. => usize::try_from(length).unwrap_or(usize::MAX),
        _ => return Err(length.mismatch("a length of at least 1")),
    };
    let run = |from: Cell, direction: Cell| {
        let ahead = std::iter::successors(Some(step(from, direction)), |&cell| Some(step(cell, direction)));
        ahead.take(length).take_while(|&cell| cells.contains(cell)).count()
    };
    let completes = |cell: Cell| AXES.iter().any(|&axis| run(cell, axis) + 1 + run(cell, (-axis.0, -axis.1)) >= length);
    watch::check()?;
    Ok(match builtin {
        Builtin::HasLine => cells.iter().any(completes).into(),
        _ => Cells::new(cells.board, cells.board.cells().filter(|&it| !cells.contains(it) && completes(it))).into(),
    })
}

/// The board after `mirror`, `flip`, `transpose` or `rotate`, and where each cell goes.
pub fn reorientation(builtin: Builtin, board: Board) -> (Board, impl Fn(Cell) -> Cell) {
    let keeps_shape = matches!(builtin, Builtin::Mirror | Builtin::Flip);
    let turned = if keeps_shape { board } else { Board { rows: board.cols, cols: board.rows } };
    (turned, move |(row, col)| match builtin {
        Builtin::Mirror => (row, board.cols + 1 - col),
        Builtin::Flip => (board.rows + 1 - row, col),
        Builtin::Transpose => (col, row),
        Builtin::Rotate => (col, board.rows + 1 - row),
        _ => unreachable!("{builtin:?} does not reorient a board"),
    })
}

pub fn reorient(builtin: Builtin, value: &Value) -> Result<Value> {
    let (board, image) = reorientation(builtin, board_of(value)?);
    let Value::Grid(grid) = value else { return Ok(Cells::new(board, value.as_cells()?.iter().map(image)).into()) };
    let mut values = grid.values().to_vec();
    for (cell, value) in grid.board.cells().zip(grid.values()) {
        values[board.index(image(cell)).expect("a cell stays on the board")] = value.clone();
    }
    Ok(Grid::new(board, values)?.into())
}

pub fn orientations(shape: &Value) -> Result<Value> {
    let turned = |builtin, shape: &Value| match shape {
        Value::Grid(_) => reorient(builtin, shape),
        _ => reorient_shape(builtin, shape),
    };
    let mut all = BTreeSet::new();
    let mut shape = shape.clone();
    for _ in 0..4 {
        shape = turned(Builtin::Rotate, &shape)?;
        all.insert(turned(Builtin::Mirror, &shape)?);
        all.insert(shape.clone());
    }
    Ok(Value::list(all))
}

/// As [`reorient`], on the least board that holds the cells.
fn reorient_shape(builtin: Builtin, shape: &Value) -> Result<Value> {
    let cells = shape.items()?.map(|cell| cell.to_pair().ok_or_else(|| cell.mismatch("a cell")));
    let cells = cells.collect::<Result<Vec<_>>>()?;
    let span = |side: fn(&Cell) -> i64| {
        let least = cells.iter().map(side).min().unwrap_or(0);
        let most = cells.iter().map(side).max().unwrap_or(0);
        (least, usize::try_from(most.abs_diff(least)).unwrap_or(usize::MAX).saturating_add(1))
    };
    let (top, rows) = span(|cell| cell.0);
    let (left, cols) = span(|cell| cell.1);
    let (_, image) = reorientation(builtin, Board::new(rows, cols)?);
    Ok(Value::set(cells.iter().map(|&(row, col)| image((row - top + 1, col - left + 1)).into())))
}
