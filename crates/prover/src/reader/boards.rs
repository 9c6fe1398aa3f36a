//! The built-ins on boards. Each is built alike in all directions, so that its mirror image has the same gates.

use std::rc::Rc;

use hissho_language::builtins::boards::{self, AXES, step};
use hissho_language::check::{Bound, Builtin, table};
use hissho_language::value::{Board, Cell, Cells, Value};

use super::term::Members;
use super::{Exit, Flow, Reader, SetKind, Term, UNREADABLE};
use crate::circuit::Bit;

/// A set of cells.
struct Bitboard {
    board: Board,
    bits: Vec<Bit>,
}

impl Bitboard {
    fn has(&self, cell: Cell) -> Bit {
        self.board.index(cell).map_or(Bit::FALSE, |index| self.bits[index])
    }

    fn mapped(&self, bit: impl Fn(Cell) -> Bit) -> Term {
        Term::cells(self.board, self.board.cells().map(bit))
    }
}

fn direction(value: &Value) -> Flow<Cell> {
    value.to_pair().ok_or(Exit::Gone)
}

fn back(cell: Cell, way: Cell) -> Cell {
    step(cell, (way.0.saturating_neg(), way.1.saturating_neg()))
}

fn directions(steps: &Value) -> Flow<Vec<Cell>> {
    steps.items().map_err(|_| Exit::Gone)?.map(|way| direction(&way)).collect()
}

impl Reader<'_> {
    /// `None` leaves it to others.
    pub(super) fn on_boards(&self, builtin: Builtin, arguments: &Bound<Term>) -> Flow<Option<Term>> {
        let Some(first) = arguments.get(0) else { return Ok(None) };
        let sides = Term::Known(table::constant("sides").unwrap_or_default());
        Ok(Some(match builtin {
            Builtin::Cells if arguments.get(1).is_none() => {
                let board = self.board_of(first)?;
                Value::from(Cells::new(board, board.cells())).into()
            }
            Builtin::Row | Builtin::Column => {
                let blank = Value::from(Cells::none(self.board_of(first)?));
                self.lift(&[arguments[1].clone()], |_, number| boards::line(builtin, &blank, &number[0]))?
            }
            Builtin::Where => {
                let Term::Grid(board, cells) = self.opened(first)? else { return Err(UNREADABLE) };
                Term::cells(board, cells.iter().map(|cell| self.equal(cell, &arguments[1])).collect::<Flow<Vec<_>>>()?)
            }
            Builtin::Shift => {
                let cells = self.bitboard(first)?;
                self.by_cases(&arguments[1], |way| {
                    direction(way).map(|way| cells.mapped(|cell| cells.has(back(cell, way))))
                })?
            }
            Builtin::Neighbours => {
                let cells = self.bitboard(first)?;
                self.by_cases(arguments.get(1).unwrap_or(&sides), |steps| {
                    let ways = directions(steps)?;
                    Ok(cells.mapped(|cell| self.circuit.any(ways.iter().map(|&way| cells.has(back(cell, way))))))
                })?
            }
            Builtin::Slide | Builtin::Ray => {
                let starts = self.members(first)?;
                let through = self.bitboard(&arguments[2])?;
                self.by_cases(&arguments[1], |way| {
                    self.slide(&starts, direction(way)?, &through, builtin == Builtin::Ray)
                })?
            }
            Builtin::HasLine | Builtin::Threats => {
                let cells = self.bitboard(first)?;
                self.by_cases(&arguments[1], |length| self.lines(builtin, &cells, length.to_int().ok_or(Exit::Gone)?))?
            }
            Builtin::Flood => {
                let (seeds, through) = (self.members(first)?, self.members(&arguments[1])?);
                self.by_cases(arguments.get(2).unwrap_or(&sides), |steps| self.flood(&seeds, &through, steps))?
            }
            Builtin::Mirror | Builtin::Flip | Builtin::Transpose | Builtin::Rotate => self.reorient(builtin, first)?,
            _ => return Ok(None),
        }))
    }

    fn board_of(&self, term: &Term) -> Flow<Board> {
        match self.opened(term)? {
            Term::Grid(board, _) => Ok(board),
            Term::Set(set) => set.kind.board().ok_or(Exit::Gone),
            _ => Err(UNREADABLE),
        }
    }

    fn bitboard(&self, term: &Term) -> Flow<Bitboard> {
        let members = self.members(term)?;
        let board = members.kind.board().ok_or(Exit::Gone)?;
        self.circuit.budget.spend(8 * board.size())?;
        Ok(Bitboard { board, bits: members.on(board) })
    }

    fn slide(&self, starts: &Members, way: Cell, through: &Bitboard, takes_blocker: bool) -> Flow {
        let mut reasons = vec![Vec::new(); through.bits.len()];
        for (start, &is_start) in &starts.guards {
            self.circuit.budget.check()?;
            let Some(mut cell) = start.to_pair() else { continue };
            let mut is_open = is_start;
            for _ in 0..through.board.rows.max(through.board.cols) {
                cell = step(cell, way);
                let Some(index) = through.board.index(cell) else { break };
                let is_passed = self.circuit.and(is_open, through.bits[index]);
                reasons[index].push(if takes_blocker { is_open } else { is_passed });
                is_open = is_passed;
            }
        }
        Ok(Term::cells(through.board, reasons.into_iter().map(|reasons| self.circuit.any(reasons))))
    }

    /// `has_line` or `threats`.
    fn lines(&self, builtin: Builtin, cells: &Bitboard, length: i64) -> Flow {
        let length = length.clamp(1, cells.board.rows.max(cells.board.cols) + 1);
        let mut lines = Vec::new();
        for (start, axis) in cells.board.cells().flat_map(|start| AXES.map(|axis| (start, axis))) {
            self.circuit.budget.spend(length as usize)?;
            let line = (0..length).map(|along| cells.board.index(step(start, (along * axis.0, along * axis.1))));
            lines.extend(line.collect::<Option<Vec<_>>>());
        }
        let is_full = |line: &[usize], gap| {
            self.circuit.all(line.iter().filter(|&&at| Some(at) != gap).map(|&at| cells.bits[at]))
        };
        if builtin == Builtin::HasLine {
            return Ok(self.circuit.any(lines.iter().map(|line| is_full(line, None))).into());
        }
        let mut reasons = vec![Vec::new(); cells.bits.len()];
        for line in &lines {
            self.circuit.budget.check()?;
            line.iter().for_each(|&gap| reasons[gap].push(is_full(line, Some(gap))));
        }
        let threats = reasons.into_iter().zip(&cells.bits);
        Ok(Term::cells(cells.board, threats.map(|(reasons, &has)| self.circuit.and(!has, self.circuit.any(reasons)))))
    }

    fn flood(&self, seeds: &Members, through: &Members, steps: &Value) -> Flow {
        let vertices: Vec<&Value> = through.guards.keys().collect();
        let number = |vertex: &Value| vertices.binary_search(&vertex).ok();
        let near = |vertex: &Value| -> Flow<Vec<Value>> {
            Ok(match (steps, vertex.to_pair()) {
                (Value::Map(graph), _) => graph.get(vertex).and_then(|near| near.to_vec().ok()).unwrap_or_default(),
                (_, Some(cell)) => directions(steps)?.into_iter().map(|way| step(cell, way).into()).collect(),
                (_, None) => Vec::new(),
            })
        };
        let mut edges = Vec::new();
        for (from, vertex) in vertices.iter().enumerate() {
            edges.extend(near(vertex)?.iter().filter_map(number).map(|to| [from, to]));
        }
        let paths = self.circuit.paths(through.guards.values().copied().collect(), edges);
        let starts: Vec<_> =
            seeds.guards.iter().filter_map(|(seed, &is_seed)| Some((number(seed)?, is_seed))).collect();
        self.circuit.budget.spend(starts.len() * vertices.len())?;
        let is_reached = |to: usize| {
            self.circuit.any(
                starts.iter().map(|&(from, is_seed)| self.circuit.and(is_seed, self.circuit.path(&paths, from, to))),
            )
        };
        Ok(Term::set(
            through.kind,
            vertices.iter().enumerate().map(|(to, &vertex)| (vertex.clone(), is_reached(to))).collect(),
        ))
    }

    fn reorient(&self, builtin: Builtin, term: &Term) -> Flow {
        let board = self.board_of(term)?;
        let (turned, image) = boards::reorientation(builtin, board);
        let Term::Grid(_, cells) = self.opened(term)? else {
            let cells = self.bitboard(term)?;
            let members = board.cells().map(|cell| (image(cell).into(), cells.has(cell)));
            return Ok(Term::set(SetKind::Cells(turned), members.collect()));
        };
        let mut placed: Vec<_> = board.cells().map(image).zip(cells.iter().cloned()).collect();
        placed.sort_by_key(|(cell, _)| *cell);
        Ok(Term::Grid(turned, Rc::new(placed.into_iter().map(|(_, term)| term).collect())))
    }
}
