//! What lies within a field's collections: one of a few values, a counter, or a set.

use std::collections::BTreeSet;

use hissho_language::value::{Board, Value};

use super::MOST_SLOTS;
use crate::budget::{Attempt, Failure};
use crate::circuit::{Bit, Content, MOST_VALUES, Point, Slot, Sum};
use crate::reader::{Reader, SetKind, Term, needed};

#[derive(Clone)]
pub enum Leaf {
    /// One slot, with these values in order.
    OneOf(Vec<Value>),
    Counter,
    /// A slot for each possible member.
    Set(SetKind, Vec<Value>),
}

fn place_of(value: &Value, values: &[Value]) -> Option<usize> {
    values.binary_search(value).ok().filter(|&at| values[at].is_identical(value))
}

impl Leaf {
    pub fn of(samples: &[Value]) -> Option<Leaf> {
        let kind = SetKind::of(samples.first()?).filter(|&kind| samples.iter().all(|it| SetKind::of(it) == Some(kind)));
        let mut leaf = match kind {
            Some(SetKind::Cells(board)) if board.size() > MOST_SLOTS => return None,
            Some(kind) => Leaf::Set(kind, kind.board().into_iter().flat_map(Board::cells).map(Value::from).collect()),
            None => Leaf::OneOf(Vec::new()),
        };
        leaf.admit(&leaf.atoms(samples)?)?;
        Some(leaf)
    }

    /// The members of sets, and any other values as they are.
    pub fn atoms(&self, values: &[Value]) -> Option<BTreeSet<Value>> {
        let Leaf::Set(..) = self else { return Some(values.iter().cloned().collect()) };
        let members = values.iter().map(|set| set.to_size().filter(|&size| size <= MOST_SLOTS).and(set.items().ok()));
        Some(members.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Integers get all that lie between them.
    pub fn admit(&mut self, atoms: &BTreeSet<Value>) -> Option<()> {
        let (Leaf::OneOf(known) | Leaf::Set(_, known)) = self else { return Some(()) };
        let mut all = atoms.clone();
        all.extend(known.drain(..));
        let ends = all.iter().map(Value::to_int).collect::<Option<Vec<_>>>();
        let ends = ends.and_then(|numbers| Some((*numbers.first()?, *numbers.last()?)));
        *known = all.into_iter().collect();
        match (&mut *self, ends) {
            (Leaf::OneOf(values), Some((low, high))) if high.abs_diff(low) < MOST_VALUES as u64 => {
                *values = (low..=high).map(Value::Int).collect();
            }
            (Leaf::OneOf(values), Some(_)) if values.len() > MOST_VALUES => *self = Leaf::Counter,
            (Leaf::OneOf(values), None) if values.len() > MOST_VALUES => return None,
            _ => {}
        }
        Some(())
    }

    /// How many values each of its slots has.
    pub fn sizes(&self) -> Vec<usize> {
        match self {
            Leaf::OneOf(values) => vec![values.len()],
            Leaf::Counter => vec![0],
            Leaf::Set(_, members) => vec![2; members.len()],
        }
    }

    pub fn write(&self, value: &Value, point: &mut Point) -> Option<()> {
        match self {
            Leaf::OneOf(values) => point.push(place_of(value, values)? as i64),
            Leaf::Counter => point.push(value.to_int()?),
            Leaf::Set(kind, members) => {
                (SetKind::of(value)? == *kind).then_some(())?;
                let first = point.len();
                point.resize(first + members.len(), 0);
                for member in value.items().ok()? {
                    point[first + place_of(&member, members)?] = 1;
                }
            }
        }
        Some(())
    }

    pub fn read(&self, slots: &[i64]) -> Option<Value> {
        match self {
            Leaf::OneOf(values) => values.get(slots[0] as usize).cloned(),
            Leaf::Counter => Some(slots[0].into()),
            Leaf::Set(kind, members) => {
                kind.with(members.iter().zip(slots).filter(|it| *it.1 == 1).map(|it| it.0.clone()))
            }
        }
    }

    pub fn term(&self, reader: &Reader, first: Slot) -> Term {
        let circuit = reader.circuit;
        match self {
            Leaf::OneOf(values) => {
                let cases = values.iter().enumerate().map(|(at, value)| (circuit.is(first, 1 << at), value.clone()));
                reader.gather(cases).unwrap_or_default()
            }
            Leaf::Counter => Sum::counter(first).into(),
            Leaf::Set(kind, members) => {
                Term::set(*kind, members.iter().cloned().zip((first..).map(|slot| circuit.is(slot, 0b10))).collect())
            }
        }
    }

    /// Appends what the slots hold, and gives the atoms that they have no room for.
    pub fn contents(&self, reader: &Reader, term: &Term, contents: &mut Vec<Content>) -> Attempt<Vec<(Value, Bit)>> {
        let mut strays = Vec::new();
        let mut placed = |atoms: &[Value], cases: Vec<(Bit, Value)>| {
            let mut bits = vec![Bit::FALSE; atoms.len()];
            for (guard, value) in cases {
                match place_of(&value, atoms) {
                    Some(at) => bits[at] = reader.circuit.or(bits[at], guard),
                    None => strays.push((value, guard)),
                }
            }
            bits
        };
        match self {
            Leaf::OneOf(values) => contents.push(Content::OneOf(placed(values, needed(reader.cases(term))?).into())),
            Leaf::Counter => contents.push(Content::Count(Sum::clone(&*needed(reader.sum(term))?).into())),
            Leaf::Set(kind, members) => {
                let set =
                    Some(needed(reader.members(term))?).filter(|set| set.kind == *kind).ok_or(Failure::Unreadable)?;
                let bits = placed(members, set.guards.iter().map(|(member, guard)| (*guard, member.clone())).collect());
                contents.extend(bits.into_iter().map(|bit| Content::OneOf([!bit, bit].into())));
            }
        }
        Ok(strays)
    }
}
