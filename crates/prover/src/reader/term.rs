//! A value that depends on the position.

use std::collections::BTreeMap;
use std::rc::Rc;

use hissho_language::value::{Board, Cells, Value};

use crate::circuit::{Bit, Sum};

#[derive(Clone, Default)]
pub enum Term {
    /// It has no circuit, which matters only if it is read.
    #[default]
    Unreadable,
    Known(Value),
    /// No two guards hold at once, and none holds only where the rules fail.
    Cases(Rc<[(Bit, Value)]>),
    Truth(Bit),
    Sum(Rc<Sum>),
    Tuple(Rc<Vec<Term>>),
    /// Those items whose guards hold.
    List(Rc<Vec<(Bit, Term)>>),
    Set(Rc<Members>),
    Map(Rc<BTreeMap<Value, Term>>),
    Grid(Board, Rc<Vec<Term>>),
}

#[derive(Clone)]
pub struct Members {
    pub kind: SetKind,
    /// Each possible member, with where it is one.
    pub guards: BTreeMap<Value, Bit>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SetKind {
    Plain,
    Cells(Board),
    /// Cells at some positions, and a plain set at others.
    Either(Board),
}

impl SetKind {
    pub fn of(value: &Value) -> Option<SetKind> {
        match value {
            Value::Set(_) => Some(SetKind::Plain),
            Value::Cells(cells) => Some(SetKind::Cells(cells.board)),
            _ => None,
        }
    }

    pub fn board(self) -> Option<Board> {
        match self {
            SetKind::Plain => None,
            SetKind::Cells(board) | SetKind::Either(board) => Some(board),
        }
    }

    /// The set of this kind. Members that are off its board are left out.
    pub fn with(self, members: impl Iterator<Item = Value>) -> Option<Value> {
        match self {
            SetKind::Plain => Some(Value::set(members)),
            SetKind::Cells(board) => Some(Cells::new(board, members.filter_map(|cell| cell.to_pair())).into()),
            SetKind::Either(_) => None,
        }
    }
}

impl Members {
    pub fn guard(&self, member: &Value) -> Bit {
        self.guards.get(member).copied().unwrap_or(Bit::FALSE)
    }

    /// A bit for each cell of the board.
    pub fn on(&self, board: Board) -> Vec<Bit> {
        let mut bits = vec![Bit::FALSE; board.size()];
        for (member, &guard) in &self.guards {
            board.find(member).into_iter().for_each(|index| bits[index] = guard);
        }
        bits
    }
}

impl Term {
    pub fn int(number: i64) -> Term {
        Term::Known(Value::Int(number))
    }

    pub fn known(&self) -> Option<&Value> {
        if let Term::Known(value) = self { Some(value) } else { None }
    }

    pub fn list(items: impl IntoIterator<Item = (Bit, Term)>) -> Term {
        let items: Vec<_> = items.into_iter().filter(|item| item.0 != Bit::FALSE).collect();
        let known = |(guard, item): &(Bit, Term)| item.known().filter(|_| *guard == Bit::TRUE).cloned();
        match items.iter().map(known).collect::<Option<Vec<_>>>() {
            Some(values) => Term::Known(values.into()),
            None => Term::List(items.into()),
        }
    }

    pub fn whole_list(items: impl IntoIterator<Item = Term>) -> Term {
        Term::list(items.into_iter().map(|item| (Bit::TRUE, item)))
    }

    pub fn tuple(items: Vec<Term>) -> Term {
        match items.iter().map(|item| item.known().cloned()).collect::<Option<Vec<_>>>() {
            Some(values) => Term::Known(Value::tuple(values)),
            None => Term::Tuple(items.into()),
        }
    }

    pub fn set(kind: SetKind, mut guards: BTreeMap<Value, Bit>) -> Term {
        let fits = |member: &Value| !matches!(kind, SetKind::Cells(board) if board.find(member).is_none());
        guards.retain(|member, guard| *guard != Bit::FALSE && fits(member));
        let is_known = guards.values().all(|&guard| guard == Bit::TRUE);
        match is_known.then(|| kind.with(guards.keys().cloned())).flatten() {
            Some(value) => Term::Known(value),
            None => Term::Set(Members { kind, guards }.into()),
        }
    }

    /// From a bit for each cell of the board.
    pub fn cells(board: Board, bits: impl IntoIterator<Item = Bit>) -> Term {
        let members = board.cells().zip(bits).filter(|member| member.1 != Bit::FALSE);
        Term::set(SetKind::Cells(board), members.map(|(cell, bit)| (cell.into(), bit)).collect())
    }

    /// A quick test, which may miss.
    pub fn is_same(&self, other: &Term) -> bool {
        match (self, other) {
            (Term::Unreadable, Term::Unreadable) => true,
            (Term::Known(a), Term::Known(b)) => a.is_identical(b),
            (Term::Cases(a), Term::Cases(b)) => Rc::ptr_eq(a, b),
            (Term::Truth(a), Term::Truth(b)) => a == b,
            (Term::Sum(a), Term::Sum(b)) => a == b,
            (Term::Tuple(a), Term::Tuple(b)) => Rc::ptr_eq(a, b),
            (Term::List(a), Term::List(b)) => Rc::ptr_eq(a, b),
            (Term::Set(a), Term::Set(b)) => Rc::ptr_eq(a, b),
            (Term::Map(a), Term::Map(b)) => Rc::ptr_eq(a, b),
            (Term::Grid(board, a), Term::Grid(other, b)) => board == other && Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// Whether each value that it may have passes the test, if its values are listed.
    pub fn is_always(&self, test: impl Fn(&Value) -> bool) -> bool {
        match self {
            Term::Known(value) => test(value),
            Term::Cases(cases) => cases.iter().all(|case| test(&case.1)),
            _ => false,
        }
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Term::Sum(_)) || self.is_always(|value| value.to_int().is_some_and(Sum::admits))
    }

    pub fn is_bool(&self) -> bool {
        matches!(self, Term::Truth(_)) || self.is_always(|value| matches!(value, Value::Bool(_)))
    }

    pub fn is_set(&self) -> bool {
        matches!(self, Term::Set(_)) || self.is_always(|value| SetKind::of(value).is_some())
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Term::List(_)) || self.is_always(|value| matches!(value, Value::List(_)))
    }

    /// Whether it is held item by item.
    pub fn is_structured(&self) -> bool {
        matches!(self, Term::Tuple(_) | Term::List(_) | Term::Set(_) | Term::Map(_) | Term::Grid(..))
    }
}

impl From<Value> for Term {
    fn from(value: Value) -> Term {
        Term::Known(value)
    }
}

impl From<Bit> for Term {
    fn from(bit: Bit) -> Term {
        bit.to_bool().map_or(Term::Truth(bit), |truth| Term::Known(truth.into()))
    }
}

impl From<Sum> for Term {
    fn from(sum: Sum) -> Term {
        match sum.checked() {
            Ok(sum) => sum.to_constant().map_or_else(|| Term::Sum(sum.into()), Term::int),
            Err(_) => Term::Unreadable,
        }
    }
}
