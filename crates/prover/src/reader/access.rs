//! Reading and writing the items of lists, tuples, maps and grids.

use std::rc::Rc;

use hissho_language::builtins::access;
use hissho_language::check::tree::{Expr, ExprKind, Slot};
use hissho_language::interp::fields;
use hissho_language::value::{Kind, Value};

use super::{Exit, Flow, Reader, SetKind, Term, UNREADABLE};
use crate::circuit::Bit;

/// A place whose indices have been read.
pub(super) enum Place {
    Path(Root, Vec<Term>),
    Tuple(Vec<Place>),
}

#[derive(Clone, Copy)]
pub(super) enum Root {
    Local(Slot),
    Field(usize),
}

impl Reader<'_> {
    pub(super) fn index(&self, container: &Term, key: &Term) -> Flow {
        self.get(container, key, None)
    }

    /// `container[key]`, or the default where there is none.
    pub(super) fn get(&self, container: &Term, key: &Term, default: Option<&Term>) -> Flow {
        let or_default = |found: Option<Term>| found.or_else(|| default.cloned()).ok_or(Exit::Gone);
        if is_indexable(container) {
            return self.by_cases(key, |key| or_default(find(container, key)?.cloned()));
        }
        self.by_cases(container, |container| {
            self.by_cases(key, |key| {
                let found = access::find(container, key).map_err(|_| Exit::Gone)?;
                or_default(found.map(Term::Known))
            })
        })
    }

    pub(super) fn slice(&self, [container, first, last]: [Term; 3]) -> Flow {
        let (Term::List(items), true) = (&container, is_indexable(&container)) else {
            return self.lift(&[container, first, last], |_, values| access::slice(&values[0], &values[1], &values[2]));
        };
        let places = Value::list(0..items.len());
        let places = self.lift(&[first, last], |_, ends| access::slice(&places, &ends[0], &ends[1]))?;
        self.by_cases(&places, |places| {
            let places = places.items().into_iter().flatten().filter_map(|place| place.to_int());
            Ok(Term::list(places.map(|place| items[place as usize].clone())))
        })
    }

    pub(super) fn locate(&mut self, place: &Expr) -> Flow<Place> {
        Ok(match &place.kind {
            ExprKind::Local(slot) => Place::Path(Root::Local(*slot), Vec::new()),
            ExprKind::Field(index) => Place::Path(Root::Field(*index), Vec::new()),
            ExprKind::Tuple(places) => Place::Tuple(places.iter().map(|it| self.locate(it)).collect::<Flow<_>>()?),
            ExprKind::Index(parts) => {
                let Place::Path(root, mut keys) = self.locate(&parts[0])? else { return Err(UNREADABLE) };
                let key = self.eval(&parts[1])?;
                keys.push(self.decided(key)?);
                Place::Path(root, keys)
            }
            _ => return Err(UNREADABLE),
        })
    }

    fn root(&self, root: Root) -> &Term {
        match root {
            Root::Local(slot) => &self.store.locals[slot],
            Root::Field(index) => &self.store.fields[index],
        }
    }

    pub(super) fn read(&self, place: &Place) -> Flow {
        match place {
            Place::Tuple(places) => Ok(Term::tuple(places.iter().map(|it| self.read(it)).collect::<Flow<_>>()?)),
            Place::Path(root, keys) => {
                keys.iter().try_fold(self.root(*root).clone(), |term, key| self.index(&term, key))
            }
        }
    }

    pub(super) fn write(&mut self, place: &Place, term: Term) -> Flow<()> {
        match place {
            Place::Tuple(places) => {
                let items = self.unpack(&term, places.len())?;
                places.iter().zip(items).try_for_each(|(place, item)| self.write(place, item))?;
            }
            Place::Path(Root::Local(slot), keys) => {
                self.store.locals[*slot] = self.stored(&self.store.locals[*slot], keys, &term)?;
            }
            Place::Path(Root::Field(index), keys) if keys.is_empty() => {
                self.store.fields[*index] = self.conformed(*index, term)?;
            }
            Place::Path(Root::Field(index), keys) => {
                self.store.fields[*index] = self.stored(&self.store.fields[*index], keys, &term)?;
            }
        }
        Ok(())
    }

    /// A field turns a plain set into cells, or cells into a plain set.
    fn conformed(&self, field: usize, term: Term) -> Flow {
        let &kind = self.part.variant.kinds[field].get().ok_or(UNREADABLE)?;
        match &term {
            Term::Set(set) if kind.kind.family() == Kind::Set => {
                Ok(Term::set(kind.board.map_or(SetKind::Plain, SetKind::Cells), set.guards.clone()))
            }
            Term::Known(_) | Term::Cases(_) => {
                self.lift(&[term], |_, values| fields::conform("", kind, values[0].clone()))
            }
            _ => Ok(term),
        }
    }

    /// The container after `container[keys...] = term`.
    fn stored(&self, container: &Term, keys: &[Term], term: &Term) -> Flow {
        let Some((key, rest)) = keys.split_first() else { return Ok(term.clone()) };
        let container = self.opened(container)?;
        match &container {
            Term::Grid(board, cells) if rest.is_empty() && key.is_set() => {
                let cells = cells.iter().zip(self.members(key)?.on(*board));
                let cells = cells.map(|(old, is_written)| self.if_else(is_written, term, old));
                Ok(Term::Grid(*board, Rc::new(cells.collect::<Flow<_>>()?)))
            }
            _ if is_indexable(&container) => self.by_cases(key, |key| self.stored_at(&container, key, rest, term)),
            _ => {
                let operands = [&[container, term.clone()], keys].concat();
                self.lift(&operands, |_, values| {
                    let mut container = values[0].clone();
                    access::store(&mut container, &values[2..], values[1].clone()).map(|()| container)
                })
            }
        }
    }

    fn stored_at(&self, container: &Term, key: &Value, rest: &[Term], term: &Term) -> Flow {
        if matches!(container, Term::Grid(..)) && SetKind::of(key).is_some() {
            return self.stored(container, &[key.clone().into()], term);
        }
        let item = match find(container, key)? {
            Some(old) => self.stored(old, rest, term)?,
            None if matches!(container, Term::Map(_)) && rest.is_empty() => term.clone(),
            None => return Err(Exit::Gone),
        };
        let mut container = container.clone();
        let offset = || key.to_int().map_or(0, |index| index as usize - 1);
        match &mut container {
            Term::Map(map) => drop(Rc::make_mut(map).insert(key.clone(), item)),
            Term::Grid(board, cells) => Rc::make_mut(cells)[board.find(key).ok_or(Exit::Gone)?] = item,
            Term::Tuple(items) => Rc::make_mut(items)[offset()] = item,
            Term::List(items) => Rc::make_mut(items)[offset()].1 = item,
            _ => return Err(UNREADABLE),
        }
        self.circuit.budget.charge(self.circuit.sizes().len() / 2);
        Ok(container)
    }
}

/// Whether each item has the same key at every position.
fn is_indexable(container: &Term) -> bool {
    match container {
        Term::List(items) => items.iter().all(|item| item.0 == Bit::TRUE),
        _ => matches!(container, Term::Tuple(_) | Term::Map(_) | Term::Grid(..)),
    }
}

fn find<'t>(container: &'t Term, key: &Value) -> Flow<Option<&'t Term>> {
    let offset = |length| access::offset(key, length).map_err(|_| Exit::Gone);
    Ok(match container {
        Term::Map(map) => map.get(key),
        Term::Grid(board, cells) => board.index(key.to_pair().ok_or(Exit::Gone)?).map(|at| &cells[at]),
        Term::Tuple(items) => offset(items.len())?.map(|at| &items[at]),
        Term::List(items) => offset(items.len())?.map(|at| &items[at].1),
        _ => return Err(UNREADABLE),
    })
}
