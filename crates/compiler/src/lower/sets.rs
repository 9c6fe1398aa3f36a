//! Sets and cells, as a bit for each possible member.

use hissho_language::check::tree::{Binary, Collect, Comparison};
use hissho_language::value::{Board, Kind, Value};

use super::bits::{constant, zeros};
use super::val::{Val, Words};
use super::{Flow, Lowerer};
use crate::ir::{FALSE, Interval, Op, TRUE, Word};
use crate::types::{Domain, MOST_BITS, MOST_ITEMS, Shape, Type};

pub struct Bits {
    pub domain: Domain,
    pub words: Words,
}

pub fn board_of(val: &Val) -> Option<Board> {
    match val.ty.opened() {
        Type::Cells { board, .. } | Type::Grid(board, _) => Some(board),
        _ => None,
    }
}

fn members_of(set: &Val) -> Option<Domain> {
    set.ty.opened().members()
}

impl Lowerer<'_> {
    /// The bits of a set or of cells, over its own possible members.
    pub fn bits(&mut self, set: &Val) -> Flow<Option<Bits>> {
        let Some(domain) = members_of(set) else { return Ok(None) };
        Ok(self.bits_in(set, &domain)?.map(|(words, _)| Bits { domain, words }))
    }

    /// The members that are in the domain, and whether there are others.
    pub fn bits_in(&mut self, set: &Val, domain: &Domain) -> Flow<Option<(Words, Word)>> {
        let listed = |set: &Value| {
            let indices: Vec<_> = set.items().ok()?.map(|member| domain.find(&member)).collect();
            let mut words = vec![0; domain.words()];
            indices.iter().flatten().for_each(|index| words[index / 64] |= 1 << (index % 64));
            words.push(indices.contains(&None).into());
            Some(words).filter(|_| set.kind().family() == Kind::Set)
        };
        let (mut words, mut has_others) = match &set.ty {
            Type::Const(value)
                if value.to_size().is_some_and(|size| size <= 1 << 16)
                    && let Some(words) = listed(value) =>
            {
                let mut words = constant(words);
                return Ok(words.pop().map(|has_others| (words, has_others)));
            }
            Type::Choice(sets) if set.is(Kind::Set) => {
                let rows: Vec<_> = sets.iter().map(|set| listed(&set)).collect();
                self.fail_where_missing(set.words[0], &rows)?;
                let column =
                    |at: usize| rows.iter().map(|row| row.as_ref().map(|row| row[at] as i64)).collect::<Vec<_>>();
                let mut words: Words =
                    (0..=domain.words()).map(|at| self.ir.table(set.words[0], &column(at))).collect();
                return Ok(words.pop().map(|has_others| (words, has_others)));
            }
            Type::Optional(_) => {
                self.ir.fail_unless(set.words[0])?;
                return self.bits_in(&self.payload(set), domain);
            }
            Type::Product(Shape::Bag | Shape::Sieve(Collect::Set), _) => (zeros(domain.words()), FALSE),
            ty => match ty.members() {
                Some(own) => return self.rebased(&set.words[..own.words()], &own, domain).map(Some),
                None => return Ok(None),
            },
        };
        for (is_there, item) in self.slots_in_any_order(set).unwrap_or_default() {
            let (index, is_listed) = self.locate(&item, domain)?;
            let is_member = self.ir.and(is_there, is_listed);
            let bit = self.single_bit(index, is_member, domain.words());
            let is_other = self.ir.less(is_listed, is_there);
            words = self.bitwise(&words, Op::Or, &bit);
            has_others = self.ir.or(has_others, is_other);
        }
        Ok(Some((words, has_others)))
    }

    pub fn rebased(&mut self, words: &[Word], from: &Domain, to: &Domain) -> Flow<(Words, Word)> {
        if from == to {
            return Ok((words.into(), FALSE));
        }
        let places: Vec<_> = from.iter().map(|member| to.find(&member)).collect();
        let others = self.bitwise(words, Op::And, &constant(from.mask(|index| places[index].is_none())));
        Ok((self.permuted(words, &places, to.words())?, self.has_any(&others)))
    }

    /// Whether a set or cells is cells, as a word.
    fn is_cells(&mut self, set: &Val) -> Flow<Word> {
        Ok(match set.ty.opened() {
            Type::Cells { may_be_plain: true, .. } => self.open(set)?.words.last().copied().unwrap_or(FALSE),
            opened => i64::from(matches!(opened, Type::Cells { .. })).into(),
        })
    }

    /// The board and the bits of cells. Fails on a plain set.
    pub fn cells(&mut self, cells: &Val) -> Flow<Option<(Board, Words)>> {
        let Type::Cells { board, .. } = cells.ty.opened() else { return Ok(None) };
        Ok(Some((board, self.words_as(cells, &Type::cells(board))?)))
    }

    /// The words have no bits beyond the domain's. `is_cells` can be other than 0 only for a board's.
    pub fn set_of(&mut self, domain: Domain, words: &[Word], is_cells: Word) -> Val {
        let ty = match (domain, is_cells) {
            (Domain::Cells(board), TRUE) => Type::cells(board),
            (Domain::Cells(board), Word::Value(_)) => Type::Cells { board, may_be_plain: true },
            (domain, _) => Type::Set(domain),
        };
        let words = words.iter().chain([&is_cells]).zip(ty.ranges()).map(|(&word, range)| self.ir.assume(word, range));
        let words = words.collect();
        self.make(ty, words)
    }

    pub fn cells_of(&mut self, board: Board, words: &[Word]) -> Val {
        self.set_of(Domain::Cells(board), words, TRUE)
    }

    pub fn as_bits(&mut self, set: &Val, ty: &Type) -> Flow<Option<Words>> {
        let is_alike = match (board_of(set), ty) {
            (Some(own), Type::Cells { board, .. }) => own == *board && set.is(Kind::Set),
            (own, _) => set.is(Kind::Set) && (own.is_some() || set.ty.is_plain()),
        };
        let Some(domain) = ty.members().filter(|_| is_alike) else { return Ok(None) };
        let Some((mut words, has_others)) = self.bits_in(set, &domain)? else { return Ok(None) };
        self.ir.fail_if(has_others)?;
        let is_cells = self.is_cells(set)?;
        match ty {
            Type::Cells { may_be_plain: true, .. } => words.push(is_cells),
            Type::Cells { .. } => self.ir.fail_unless(is_cells)?,
            _ => self.ir.fail_if(is_cells)?,
        }
        Ok(Some(words.into_iter().zip(ty.ranges()).map(|(word, range)| self.ir.assume(word, range)).collect()))
    }

    pub fn on_sets(&mut self, a: &Val, operator: Binary, b: &Val) -> Flow<Option<Val>> {
        let adds = matches!(operator, Binary::Or | Binary::Xor);
        let is_bag = |set: &Val| matches!(&set.ty, Type::Product(Shape::Bag, _) | Type::Const(Value::Set(_)));
        let is_known = |set: &Val| board_of(set).is_some() || set.ty.opened().is_plain();
        if let (Some(a), Some(b)) = (board_of(a), board_of(b))
            && a != b
        {
            return Ok(None);
        } else if adds && matches!(a.constant(), Some(Value::Set(set)) if set.len() == 0) {
            return self.open(b).map(|b| Some(self.make(b.ty, b.words)));
        } else if operator == Binary::Or
            && is_bag(a)
            && is_bag(b)
            && let (Some(a), Some(b)) = (self.bag_items(a), self.bag_items(b))
        {
            return Ok(Some(Val::product(Shape::Bag, [a, b].concat())));
        }
        let board = board_of(a).or(board_of(b)).map(Domain::Cells);
        let domain = match operator {
            _ if !is_known(a) || !is_known(b) => None,
            Binary::Subtract => members_of(a),
            Binary::And => board.or_else(|| members_of(a)).or_else(|| members_of(b)),
            // Where the new members cannot be listed, they are likely to be among the old set's.
            _ => board
                .or_else(|| members_of(a)?.union(&members_of(b)?, MOST_BITS))
                .or_else(|| a.constant().map_or_else(|| members_of(a), |_| None)),
        };
        let Some(domain) = domain.filter(|_| adds || matches!(operator, Binary::And | Binary::Subtract)) else {
            return Ok(None);
        };
        let (Some((left, left_others)), Some((right, right_others))) =
            (self.bits_in(a, &domain)?, self.bits_in(b, &domain)?)
        else {
            return Ok(None);
        };
        if adds {
            self.ir.fail_if(left_others)?;
            self.ir.fail_if(right_others)?;
        } else if operator == Binary::And {
            // Two plain sets may meet off the board of cells that turn out to be plain.
            let both = self.ir.and(left_others, right_others);
            self.ir.fail_if(both)?;
        }
        let left_is_cells = self.is_cells(a)?;
        let right_is_cells = self.is_cells(b)?;
        let (words, is_cells) = match operator {
            Binary::Subtract => (self.without_bits(&left, &right), left_is_cells),
            Binary::And => (self.bitwise(&left, Op::And, &right), self.ir.or(left_is_cells, right_is_cells)),
            Binary::Or => (self.bitwise(&left, Op::Or, &right), self.ir.or(left_is_cells, right_is_cells)),
            _ => (self.bitwise(&left, Op::Xor, &right), self.ir.or(left_is_cells, right_is_cells)),
        };
        Ok(Some(self.set_of(domain, &words, is_cells)))
    }

    fn bag_items(&mut self, set: &Val) -> Option<Vec<Val>> {
        match &set.ty {
            Type::Product(_, items) => (items.len() <= MOST_ITEMS).then(|| self.parts(set)),
            _ => self.known_items(set, 1),
        }
    }

    pub fn compare_sets(&mut self, a: &Val, comparison: Comparison, b: &Val) -> Flow<Option<Word>> {
        let is_bits = |set: &&Val| matches!(set.ty, Type::Set(_) | Type::Cells { .. });
        let own = [a, b].into_iter().find(is_bits).into_iter().chain([a, b]).find_map(members_of);
        let Some(domain) = own else { return Ok(None) };
        let (Some((left, left_others)), Some((right, right_others))) =
            (self.bits_in(a, &domain)?, self.bits_in(b, &domain)?)
        else {
            return Ok(None);
        };
        // One side has no members outside the domain, so the other's are all its own.
        let mut has_own = |these: &[Word], those: &[Word], others: Word| {
            let own = self.without_bits(these, those);
            let has_any = self.has_any(&own);
            self.ir.or(has_any, others)
        };
        let left_has_own = has_own(&left, &right, left_others);
        let right_has_own = has_own(&right, &left, right_others);
        let differences = self.bitwise(&left, Op::Xor, &right);
        let differ = self.has_any(&[&differences[..], &[left_others, right_others]].concat());
        Ok(Some(match comparison {
            Comparison::Equal => self.ir.not(differ),
            Comparison::NotEqual => differ,
            Comparison::LessOrEqual => self.ir.not(left_has_own),
            Comparison::GreaterOrEqual => self.ir.not(right_has_own),
            Comparison::Less => self.ir.less(left_has_own, right_has_own),
            Comparison::Greater => self.ir.less(right_has_own, left_has_own),
            Comparison::In | Comparison::NotIn => return Ok(None),
        }))
    }

    /// The least or the greatest member, or the default.
    pub fn end_member(&mut self, set: &Bits, is_least: bool, default: Option<&Val>) -> Flow {
        let has_any = self.has_any(&set.words);
        let found = |this: &mut Self| {
            let index = this.end_bit(&set.words, is_least);
            let index = this.ir.assume(index, Interval::below(set.domain.len()));
            this.member(&set.domain, index)
        };
        match default {
            Some(default) => self.choose(has_any, found, |_| Ok(default.clone())),
            None => self.ir.fail_unless(has_any).map_err(Into::into).and_then(|()| found(self)),
        }
    }
}
