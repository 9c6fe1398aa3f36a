//! Converts a value to another type's words, and finds a value's index in a domain.

use std::sync::Arc;

use hissho_language::check::tree::Collect;
use hissho_language::interp::Machine;
use hissho_language::value::{Kind, Value};
use smallvec::smallvec;

use super::apply::LARGEST_TABLE;
use super::val::{Val, Words};
use super::{Flow, Lowerer, Stop};
use crate::ir::{FALSE, Interval, TRUE, Word};
use crate::types::{Domain, Shape, Type, codec};

/// Whether the words of any `narrow` are those of the same value as a `wide`.
pub fn fits(narrow: &Type, wide: &Type) -> bool {
    match (narrow, wide) {
        (Type::Int(narrow), Type::Int(wide)) => wide.covers(*narrow),
        (Type::Product(shape, items), Type::Product(same, others)) => {
            shape == same && items.len() == others.len() && items.iter().zip(others.iter()).all(|(a, b)| fits(a, b))
        }
        (Type::List(narrow), Type::List(wide)) => {
            wide.length.covers(narrow.length) && fits(&narrow.item, &wide.item) && narrow.is_owned >= wide.is_owned
        }
        _ => narrow == wide,
    }
}

impl Lowerer<'_> {
    pub fn coerce(&mut self, val: &Val, ty: &Type) -> Flow {
        self.words_as(val, ty).map(|words| self.make(ty.clone(), words))
    }

    /// Fails if the type has no value that is identical to this one.
    pub fn words_as(&mut self, val: &Val, ty: &Type) -> Flow<Words> {
        if fits(&val.ty, ty) {
            return Ok(val.words.clone());
        } else if let Some(words) = self.convert(val, ty)? {
            return Ok(words);
        }
        let shared = ty.shared();
        let same = self.help(std::slice::from_ref(val), Arc::new(|_, values| Ok(values[0].clone())), shared.clone())?;
        // The helper's result may have come out as a constant, and nothing owns its list.
        if fits(&same.ty, ty) { Ok(same.words) } else { self.convert(&same, ty)?.ok_or(Stop::Diverged) }
    }

    fn convert(&mut self, val: &Val, ty: &Type) -> Flow<Option<Words>> {
        Ok(Some(match (&val.ty, ty) {
            (Type::Never, _) | (_, Type::Never) => return Err(Stop::Diverged),
            (Type::Boxed, _) | (_, Type::Boxed) => return Ok(None),
            (_, Type::List(list))
                if list.is_owned || !matches!(val.ty, Type::Const(_) | Type::Choice(_) | Type::Optional(_)) =>
            {
                return self.as_list(val, list);
            }
            (Type::Const(value), _) if !ty.has_boxes() => self.constants_as(0.into(), [value.clone()], ty)?,
            (Type::Choice(domain), _) if !ty.has_boxes() => self.constants_as(val.words[0], domain.iter(), ty)?,
            (Type::Const(Value::None), Type::Optional(_)) => ty.blank().map(Word::Const).collect(),
            (Type::Const(_) | Type::Choice(_), _) => return Ok(None),
            (Type::Optional(_), Type::Optional(_)) => {
                let blank: Words = ty.blank().map(Word::Const).collect();
                let present = |this: &mut Self| Ok(Val::raw(&this.words_as(&this.payload(val), ty)?));
                let words = self.choose(val.words[0], present, |_| Ok(Val::raw(&blank)))?;
                self.raw_words(&words, blank.len())?
            }
            (Type::Optional(_), Type::Const(Value::None)) => self.ir.fail_if(val.words[0]).map(|()| Words::new())?,
            (Type::Optional(_), _) => {
                self.ir.fail_unless(val.words[0])?;
                self.words_as(&self.payload(val), ty)?
            }
            (_, Type::Optional(inner)) => [TRUE].into_iter().chain(self.words_as(val, inner)?).collect(),
            (_, Type::Const(Value::None)) => return Err(Stop::Diverged),
            (Type::Int(_), Type::Int(range)) => smallvec![self.ir.require(val.words[0], *range)?],
            (Type::Product(Shape::Fraction { .. }, _), Type::Int(_))
            | (_, Type::Product(Shape::Fraction { .. }, _)) => {
                return self.as_exact_number(val, ty);
            }
            (_, Type::Packed(list)) => return self.as_packed(val, list),
            (_, Type::Pooled(pool)) => return self.as_pooled(val, pool),
            (Type::Graph(graph), _) => {
                let opened = self.opened_graph(val, graph);
                self.words_as(&opened, ty)?
            }
            (_, Type::PartialMap(map)) => return self.as_partial_map(val, map),
            (Type::PartialMap(_), Type::Product(Shape::Map(keys), types)) => {
                let items = self.items_at_all(val, keys)?;
                self.all_words_as(items.iter().zip(types.iter()))?
            }
            (Type::Range(..), Type::Range(first, last)) => {
                smallvec![self.ir.require(val.words[0], *first)?, self.ir.require(val.words[1], *last)?]
            }
            (Type::Product(shape, items), Type::Product(same, types)) if shape == same && *shape != Shape::Bag => {
                self.ir.fail_if(i64::from(items.len() != types.len()).into())?;
                self.all_words_as(self.parts(val).iter().zip(types.iter()))?
            }
            (
                Type::List(_) | Type::Packed(_) | Type::Range(..) | Type::Product(Shape::Sieve(Collect::List), _),
                Type::Product(Shape::List, types),
            ) => {
                let items = self.unpack(val, types.len())?;
                self.all_words_as(items.iter().zip(types.iter()))?
            }
            (_, Type::Set(_) | Type::Cells { .. }) => return self.as_bits(val, ty),
            (Type::Grid(board, _), Type::Grid(same, colours)) if board == same => self.recolour(val, colours)?,
            (_, Type::Choice(domain))
                if val.ty.is_plain() && domain.iter().is_sorted_by(|a, b| a < b) && ty.is_plain() =>
            {
                let (index, is_member) = self.locate(val, domain)?;
                self.ir.fail_unless(is_member)?;
                smallvec![self.ir.assume(index, Interval::below(domain.len()))]
            }
            _ => return Ok(None),
        }))
    }

    /// What an optional value is where it is not `none`.
    pub fn payload(&self, optional: &Val) -> Val {
        match &optional.ty {
            Type::Optional(inner) => self.make(Type::clone(inner), optional.words[1..].into()),
            _ => optional.clone(),
        }
    }

    /// The words of the constant at `index`.
    fn constants_as(&mut self, index: Word, values: impl IntoIterator<Item = Value>, ty: &Type) -> Flow<Words> {
        let encode = |value| {
            let mut words = Vec::new();
            codec::encode(&value, ty, &mut self.constants, &mut words).map(|()| words)
        };
        let rows: Vec<_> = values.into_iter().map(encode).collect();
        self.fail_where_missing(index, &rows)?;
        let column = |at: usize| rows.iter().map(|row| row.as_ref().map(|row| row[at] as i64)).collect::<Vec<_>>();
        Ok((0..ty.width()).map(|at| self.ir.table(index, &column(at))).collect())
    }

    /// The index of the equal value in a sorted domain, and whether there is one. If not, the index is any word.
    pub fn locate(&mut self, val: &Val, domain: &Domain) -> Flow<(Word, Word)> {
        let found = |value: &Value| domain.find(value).map(|index| index as i64);
        match (&val.ty, domain) {
            _ if domain.len() == 0 => Ok((0.into(), FALSE)),
            (Type::Const(value), _) => Ok(found(value).map_or((0.into(), FALSE), |index| (index.into(), TRUE))),
            (Type::Choice(own), _) if own == domain => Ok((val.words[0], TRUE)),
            (Type::Choice(own), _) => {
                Ok(self.locate_by_table(val.words[0], own.iter().map(|value| found(&value)).collect()))
            }
            (Type::Optional(_), _) => {
                let locate = |this: &mut Self, val| {
                    this.locate(&val, domain).map(|(index, is_member)| Val::raw(&[index, is_member]))
                };
                let both =
                    self.choose(val.words[0], |this| locate(this, this.payload(val)), |this| locate(this, Val::NONE))?;
                let both = self.raw_words(&both, 2)?;
                Ok((both[0], self.ir.assume(both[1], Interval::BOOL)))
            }
            (Type::Int(_), &Domain::Integers { first, len }) => {
                let is_member = self.ir.is_within(val.words[0], Interval::new(first, first + len as i64 - 1));
                Ok((self.ir.subtract(val.words[0], first), is_member))
            }
            (Type::Int(_), _)
                if let Some(range) =
                    Interval::around(domain.iter().filter_map(|it| it.to_int())).filter(|it| it.count() <= 4_096) =>
            {
                let is_near = self.ir.is_within(val.words[0], range);
                let offset = self.ir.subtract(val.words[0], range.low);
                let offset = self.ir.select(is_near, offset, 0.into());
                let (index, is_member) =
                    self.locate_by_table(offset, (range.low..=range.high).map(|it| found(&it.into())).collect());
                Ok((index, self.ir.and(is_near, is_member)))
            }
            (Type::Product(Shape::Tuple, items), Domain::Cells(board))
                if items.len() == 2
                    && items.iter().all(|item| matches!(item, Type::Int(_) | Type::Const(Value::Int(_)))) =>
            {
                let parts = self.parts(val);
                let row = self.int_word(&parts[0])?;
                let col = self.int_word(&parts[1])?;
                let has_row = self.ir.is_within(row, Interval::new(1, board.rows));
                let has_col = self.ir.is_within(col, Interval::new(1, board.cols));
                let start = self.ir.multiply(row, board.cols);
                let along = self.ir.subtract(col, board.cols + 1);
                Ok((self.ir.add(start, along), self.ir.and(has_row, has_col)))
            }
            (Type::Product(Shape::Tuple, _), Domain::Listed(_)) if let Some(board) = domain.board_around(4_096) => {
                let (cell, is_near) = self.locate(val, &Domain::Cells(board))?;
                let cell = self.ir.select(is_near, cell, 0.into());
                let (index, is_member) =
                    self.locate_by_table(cell, board.cells().map(|cell| found(&cell.into())).collect());
                Ok((index, self.ir.and(is_near, is_member)))
            }
            (_, Domain::Listed(_)) if let Some(found) = self.locate_by_code(val, domain)? => Ok(found),
            (Type::Product(Shape::Tuple, _), Domain::Listed(_))
                if let Some(found) = self.locate_by_items(val, domain)? =>
            {
                Ok(found)
            }
            _ => self.locate_plainly(val, domain.clone()),
        }
    }

    fn locate_by_code(&mut self, val: &Val, domain: &Domain) -> Flow<Option<(Word, Word)>> {
        const LONGEST_CODE: usize = 14;
        let ty = val.ty.canonical().packed();

        let Some(bits) = ty.code_bits().filter(|&bits| bits <= LONGEST_CODE && ty.is_plain()) else { return Ok(None) };
        let mut indices = vec![None; 1 << bits];
        for (member, index) in domain.iter().zip(0..) {
            let mut code = vec![0];
            if ty.put_code(&member, &mut code, 0).is_some() {
                indices[code[0] as usize] = Some(index);
            }
        }
        let code = self.code_of(val, &ty, 1)?[0];
        Ok(Some(self.locate_by_table(code, indices)))
    }

    /// For a tuple: each item is found among those at its place, and a table takes it from there.
    fn locate_by_items(&mut self, tuple: &Val, domain: &Domain) -> Flow<Option<(Word, Word)>> {
        const LARGEST: usize = 1 << 16;
        let items = self.parts(tuple);
        let is_alike = |member: &Value| member.kind() == Kind::Tuple && member.to_size() == Some(items.len());
        let Some(rows) = domain.iter().map(|it| it.to_vec().ok().filter(|_| is_alike(&it))).collect::<Option<Vec<_>>>()
        else {
            return Ok(None);
        };
        let column = |at: usize| Domain::sorted(rows.iter().map(|row| row[at].clone()), LARGEST);
        let Some(columns) = (0..items.len()).map(column).collect::<Option<Vec<_>>>() else { return Ok(None) };
        let size = columns.iter().fold(1, |size: usize, column| size.saturating_mul(column.len()));
        if size > LARGEST {
            return Ok(None);
        }
        let mut indices = vec![None; size];
        for (row, index) in rows.iter().zip(0..) {
            let place = row
                .iter()
                .zip(&columns)
                .fold(0, |place, (item, column)| place * column.len() + column.find(item).unwrap_or(0));
            indices[place] = Some(index);
        }
        let mut place = Word::Const(0);
        let mut is_near = TRUE;
        for (item, column) in items.iter().zip(&columns) {
            let (index, is_listed) = self.locate(item, column)?;
            let scaled = self.ir.multiply(place, column.len() as i64);
            place = self.ir.add(scaled, index);
            is_near = self.ir.and(is_near, is_listed);
        }
        let place = self.ir.select(is_near, place, 0.into());
        let (index, is_member) = self.locate_by_table(place, indices);
        Ok(Some((index, self.ir.and(is_near, is_member))))
    }

    fn locate_by_table(&mut self, at: Word, indices: Vec<Option<i64>>) -> (Word, Word) {
        let is_member =
            self.ir.table(at, &indices.iter().map(|index| Some(index.is_some().into())).collect::<Vec<_>>());
        // The table's range holds only for members, so it must not be passed on.
        let index = self.ir.table(at, &indices);
        (self.ir.original(index), is_member)
    }

    fn locate_plainly(&mut self, val: &Val, domain: Domain) -> Flow<(Word, Word)> {
        let likely = Type::Int(Interval::new(-1, domain.len() as i64 - 1));
        let find =
            move |_: &mut Machine, values: &[Value]| Ok(domain.find(&values[0]).map_or(-1, |it| it as i64).into());
        let index = match self.tabulate(std::slice::from_ref(val), &find, LARGEST_TABLE)? {
            Some(index) => index,
            None => self.help(std::slice::from_ref(val), Arc::new(find), likely)?,
        };
        let index = self.int_word(&index)?;
        Ok((index, self.ir.less_or_equal(0, index)))
    }
}
