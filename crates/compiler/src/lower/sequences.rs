//! The built-ins that make or read a list item by item.

use hissho_language::value::{Board, Grid, Kind, Value};

use super::iterate::Source;
use super::val::Val;
use super::{Flow, Lowerer, Stop};
use crate::ir::{Interval, Op, TRUE, Unary, Word};
use crate::types::{Shape, Type};

impl Lowerer<'_> {
    pub fn appended(&mut self, list: &Val, item: Val) -> Flow {
        self.concatenate(list, &Val::product(Shape::List, vec![item]))
    }

    /// What `item` gives for 0, 1, ... below `count`.
    fn list_of(&mut self, count: Word, item: &mut dyn FnMut(&mut Self, Word) -> Flow) -> Flow {
        let list = self.push(Val::of(Vec::new()));
        self.count_up(count, &mut |this, index| {
            let item = item(this, index)?;
            let so_far = this.get(list);
            this.appended(&so_far, item).map(|all| this.set(list, all))
        })?;
        Ok(self.pop(list))
    }

    /// Of a grid or a map.
    pub fn values_of(&mut self, container: &Val) -> Flow<Option<Val>> {
        Ok(Some(match container.ty {
            Type::Grid(board, _) => {
                self.list_of((board.size() as i64).into(), &mut |this, index| this.cell_value(container, index))?
            }
            Type::Product(Shape::Map(_), _) => Val::product(Shape::List, self.parts(container)),
            Type::PartialMap(_) | Type::Graph(_) => {
                self.fold(&Source::Collection(container.clone()), Val::of(Vec::new()), &mut |this, so_far, key| {
                    this.index(container, &key).and_then(|value| this.appended(&so_far, value))
                })?
            }
            _ => return Ok(None),
        }))
    }

    /// `list * count`.
    pub fn repeated(&mut self, list: &Val, count: &Val) -> Flow {
        let count = self.int_word(count)?;
        let count = self.ir.require(count, Interval::NATURAL)?;
        let list = self.open(list)?;
        let all = self.push(Val::of(Vec::new()));
        self.count_up(count, &mut |this, _| {
            let so_far = this.get(all);
            this.concatenate(&so_far, &list).map(|more| this.set(all, more))
        })?;
        Ok(self.pop(all))
    }

    /// `range` with a constant step.
    pub fn stepped(&mut self, first: &Val, last: &Val, step: i64) -> Flow {
        let first = self.int_word(first)?;
        let last = self.int_word(last)?;
        let (low, high) = if step > 0 { (first, last) } else { (last, first) };
        let span = self.ir.checked(Op::Subtract, high, low)?;
        let (steps, _) = self.divide(span, step.abs().into())?;
        let count = self.ir.checked(Op::Add, steps, TRUE)?;
        let items = self.ir.range(first).hull(self.ir.range(last));
        self.list_of(count, &mut |this, index| {
            let offset = this.ir.multiply(index, step);
            let item = this.ir.add(first, offset);
            let item = this.ir.assume(item, items);
            Ok(this.int(item))
        })
    }

    /// With a constant base above 1.
    pub fn digits(&mut self, number: &Val, base: i64) -> Flow {
        let number = self.int_word(number)?;
        let number = self.ir.require(number, Interval::NATURAL)?;
        let backward = self.push(Val::of(Vec::new()));
        self.repeat(&[(number, Interval::NATURAL)], (TRUE, 64.into()), &mut |this, rest| {
            let (higher, digit) = this.divide(rest[0], base.into())?;
            let so_far = this.get(backward);
            this.appended(&so_far, this.int(digit)).map(|all| this.set(backward, all))?;
            Ok(([higher][..].into(), this.ir.not_equal(higher, 0)))
        })?;
        let backward = self.pop(backward);
        self.reversed(&backward)
    }

    /// Of integers. The code fails unless it is below 64, so that is all that wary code may have.
    pub fn mex(&mut self, items: &Val) -> Flow<Option<Val>> {
        let Type::Int(range) = items.ty.item().canonical().opened() else { return Ok(None) };
        if self.style.is_wary && range.high >= 63 {
            return Ok(None);
        }
        let seen = self.fold(&Source::Collection(items.clone()), Val::of(0i64), &mut |this, seen, item| {
            let seen = this.int_word(&seen)?;
            let item = this.int_word(&item)?;
            let is_low = this.ir.below(item, 64);
            let bit = this.ir.shift_left(is_low, item);
            let seen = this.ir.or(seen, bit);
            Ok(this.int(seen))
        })?;
        let unseen = self.int_word(&seen).map(|seen| self.ir.xor(seen, -1))?;
        let least = self.ir.unary(Unary::TrailingZeros, unseen);
        let least = self.ir.require(least, Interval::below(64))?;
        Ok(Some(self.int(least)))
    }

    /// Puts `new` in at `index`, or without it takes the item there out.
    pub fn splice(&mut self, list: &Val, index: &Val, new: Option<&Val>) -> Flow {
        let number = self.int_word(index)?;
        let length = self.length(list)?.ok_or(Stop::Diverged)?;
        let before = self.ir.subtract(number, 1);
        let room = self.ir.add(length, i64::from(new.is_some()));
        let is_within = self.ir.below(before, room);
        self.ir.fail_unless(is_within)?;
        let resumes = if new.is_some() { before } else { number };
        let list = if number.known().is_some() || matches!(list.ty, Type::Packed(_)) {
            self.open(list)?
        } else {
            self.in_memory(list)?
        };
        let after = self.ir.subtract(length, resumes);
        let mut head = self.sublist(&list, 0.into(), before)?;
        let tail = self.sublist(&list, resumes, after)?;
        if let Some(new) = new {
            head = self.concatenate(&head, &Val::product(Shape::List, vec![new.clone()]))?;
        }
        self.concatenate(&head, &tail)
    }

    pub fn zip(&mut self, left: &Val, right: &Val) -> Flow {
        let right = self.in_memory(right)?;
        let pairs = self.push(Val::of(Vec::new()));
        self.skippable(|this, end| {
            this.each_indexed(left, &mut |this, item, index| {
                let has_partner = this.ir.less(index, right.words[1]);
                this.unless(has_partner, |this| this.jump(end, Val::NONE))?;
                let so_far = this.get(pairs);
                let pair = Val::product(Shape::Tuple, vec![item, this.list_item(&right, index)]);
                this.appended(&so_far, pair).map(|all| this.set(pairs, all))
            })
        })?;
        Ok(self.pop(pairs))
    }

    /// `grid` of a few rows. Where their length is not known, it is likely that of a board at hand.
    pub fn grid_of_rows(&mut self, rows: &Val) -> Flow<Option<Val>> {
        const MOST_CELLS: usize = 128;
        let rows = self.open(rows)?;
        let Some(rows) = self.known_items(&rows, MOST_CELLS).filter(|rows| rows.iter().all(|row| row.is(Kind::List)))
        else {
            return Ok(None);
        };
        let known = self.length(rows.first().ok_or(Stop::Diverged)?)?.and_then(Word::known);
        let mut boards = self.env.slots.iter().flatten().filter_map(super::sets::board_of);
        let likely =
            boards.find(|board| board.rows == rows.len() as i64 && !self.style.is_wary).map(|board| board.cols);
        let board = known.or(likely).and_then(|cols| Board::new(rows.len(), cols as usize).ok());
        let Some(board) = board.filter(|board| (1..=MOST_CELLS).contains(&board.size())) else { return Ok(None) };
        let mut grid = Val::of(Grid::new(board, vec![Value::EMPTY; board.size()]).map_err(|_| Stop::Diverged)?);
        let values = rows.iter().map(|row| self.unpack(row, board.cols as usize)).collect::<Flow<Vec<_>>>()?;
        for (cell, value) in board.cells().zip(values.into_iter().flatten()) {
            grid = self.stored_at(&grid, &[Val::of(cell)], value)?;
        }
        Ok(Some(grid))
    }
}
