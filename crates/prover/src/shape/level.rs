//! A collection that has the same keys at every position.

use std::rc::Rc;

use hissho_language::value::{Board, Grid, Map, Value};

use super::MOST_SLOTS;
use crate::circuit::Bit;
use crate::reader::Term;

#[derive(Clone, PartialEq)]
pub enum Level {
    List(usize),
    Map(Vec<Value>),
    Grid(Board),
}

impl Level {
    pub fn of(value: &Value) -> Option<(Level, Vec<Value>)> {
        match value {
            Value::List(list) if list.len() <= MOST_SLOTS => Some((Level::List(list.len()), list.iter().collect())),
            Value::Map(map) => Some((Level::Map(map.keys().cloned().collect()), map.values().cloned().collect())),
            Value::Grid(grid) => Some((Level::Grid(grid.board), grid.values().to_vec())),
            _ => None,
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Level::List(length) => *length,
            Level::Map(keys) => keys.len(),
            Level::Grid(board) => board.size(),
        }
    }

    /// The items of all these values, if each is of this level.
    pub fn open(&self, values: &[Value]) -> Option<Vec<Value>> {
        let items = values.iter().map(|value| Level::of(value).filter(|(level, _)| level == self).map(|it| it.1));
        Some(items.collect::<Option<Vec<_>>>()?.concat())
    }

    pub fn close(&self, items: &[Value]) -> Option<Value> {
        Some(match self {
            Level::List(_) => items.to_vec().into(),
            Level::Map(keys) => keys.iter().cloned().zip(items.iter().cloned()).collect::<Map>().into(),
            Level::Grid(board) => Grid::new(*board, items.to_vec()).ok()?.into(),
        })
    }

    pub fn open_term(&self, term: Term) -> Option<Vec<Term>> {
        match (self, term) {
            (Level::List(length), Term::List(items)) if items.len() == *length => {
                items.iter().map(|(guard, item)| (*guard == Bit::TRUE).then(|| item.clone())).collect()
            }
            (Level::Map(keys), Term::Map(map)) if map.keys().eq(keys) => Some(map.values().cloned().collect()),
            (Level::Grid(board), Term::Grid(other, cells)) if *board == other => Some(Rc::unwrap_or_clone(cells)),
            _ => None,
        }
    }

    pub fn close_term(&self, items: &[Term]) -> Term {
        match self {
            Level::List(_) => Term::List(Rc::new(items.iter().map(|item| (Bit::TRUE, item.clone())).collect())),
            Level::Map(keys) => Term::Map(Rc::new(keys.iter().cloned().zip(items.iter().cloned()).collect())),
            Level::Grid(board) => Term::Grid(*board, items.to_vec().into()),
        }
    }
}
