//! The built-ins on collections, and the way to the others.

use hissho_language::check::tree::{Binary, Collect};
use hissho_language::check::{Bound, Builtin};
use hissho_language::value::Value;

use super::calls::Named;
use super::operators::common_kind;
use super::{Exit, Flow, Reader, SetKind, Term, unless_gone};
use crate::circuit::{Bit, Sum};

type Items = Vec<(Bit, Term)>;

impl Reader<'_> {
    pub(super) fn builtin(&self, builtin: Builtin, arguments: Vec<Named>) -> Flow {
        let (names, terms): (Vec<_>, Vec<_>) = arguments.iter().cloned().unzip();
        let bound = builtin.signature().bind(arguments).map_err(|_| Exit::Gone)?;
        if terms.iter().any(|term| term.known().is_none()) {
            if let Some(term) = self.on_boards(builtin, &bound)? {
                return Ok(term);
            } else if let Some(term) = self.on_collections(builtin, &bound)? {
                return Ok(term);
            }
        }
        self.lift(&terms, |machine, values| {
            machine.builtin(builtin, builtin.signature().bind(names.iter().copied().zip(values.iter().cloned()))?)
        })
    }

    /// `None` leaves it to the interpreter.
    fn on_collections(&self, builtin: Builtin, arguments: &Bound<Term>) -> Flow<Option<Term>> {
        let Some(first) = arguments.get(0) else { return Ok(None) };
        let second = arguments.get(1);
        let items = || self.items(first);
        let count = |bits: Vec<Bit>| self.circuit.weighted(0, bits.into_iter().map(|bit| (bit, 1))).into();
        Ok(Some(match (builtin, first, second) {
            (Builtin::Get, _, Some(key)) => {
                self.get(first, key, Some(arguments.get(2).unwrap_or(&Value::None.into())))?
            }
            (Builtin::Min | Builtin::Max, _, None) => {
                let several = Term::whole_list([first].into_iter().chain(&arguments.rest).cloned());
                let all = self.items(if arguments.rest.is_empty() { first } else { &several })?;
                let sorted = self.items(&self.collect(Collect::Set, all)?)?;
                self.end(sorted, builtin == Builtin::Min, arguments.get(2))?
            }
            (Builtin::Count, _, Some(wanted)) => count(self.matches(first, wanted)?),
            (Builtin::IndexOf, _, Some(wanted)) if items()?.iter().all(|item| item.0 == Bit::TRUE) => {
                let places = self.matches(first, wanted)?.into_iter().zip((1..).map(Term::int));
                self.end(places.collect(), true, Some(&Term::int(0)))?
            }
            _ if !first.is_structured() => return Ok(None),
            (Builtin::First | Builtin::Last, ..) => self.end(items()?, builtin == Builtin::First, second)?,
            (Builtin::Len, ..) => count(items()?.into_iter().map(|item| item.0).collect()),
            (Builtin::Count, ..) => count(self.those_that_are(true, items()?)?),
            (Builtin::Any, ..) => self.circuit.any(self.those_that_are(true, items()?)?).into(),
            (Builtin::All, ..) => (!self.circuit.any(self.those_that_are(false, items()?)?)).into(),
            (Builtin::Sum, ..) if items()?.iter().all(|item| item.1.is_int()) => self.total(items()?)?,
            (Builtin::NimSum, ..) => items()?.iter().try_fold(Term::int(0), |total, (guard, item)| {
                self.binary(&total, Binary::Xor, &self.if_else(*guard, item, &Term::int(0))?)
            })?,
            (Builtin::List, ..) | (Builtin::Sort, Term::Set(_), None) | (Builtin::Keys, Term::Map(_), _) => {
                Term::list(items()?)
            }
            (Builtin::Sort, _, None) if items()?.iter().all(|item| item.0 == Bit::TRUE) => self.sort(first)?,
            (Builtin::Set, ..) => self.collect(Collect::Set, items()?)?,
            (Builtin::Reverse, ..) => Term::list(items()?.into_iter().rev()),
            (Builtin::Union, ..) if items()?.iter().all(|item| item.1.is_set()) => self.union(items()?)?,
            (Builtin::Values, Term::Map(map), _) => Term::whole_list(map.values().cloned()),
            (Builtin::Values, Term::Grid(_, cells), _) => Term::whole_list(cells.iter().cloned()),
            (Builtin::Enumerate, ..) => {
                let numbered = self.whole_items(first)?.into_iter().zip(1..);
                Term::whole_list(numbered.map(|(item, number)| Term::tuple(vec![Term::int(number), item])))
            }
            (Builtin::Zip, _, Some(other)) => {
                let pairs = self.whole_items(first)?.into_iter().zip(self.whole_items(other)?);
                Term::whole_list(pairs.map(|(this, that)| Term::tuple(vec![this, that])))
            }
            _ => return Ok(None),
        }))
    }

    /// An item that is no bool counts for neither, since an earlier one may have decided.
    fn those_that_are(&self, wanted: bool, items: Items) -> Flow<Vec<Bit>> {
        let mut bits = Vec::new();
        for (guard, item) in items {
            bits.extend(unless_gone(self.truth(&item))?.map(|bit| self.circuit.and(guard, bit.negated_if(!wanted))));
        }
        Ok(bits)
    }

    /// The first item that is there, or the last.
    fn end(&self, mut items: Items, is_first: bool, default: Option<&Term>) -> Flow {
        if !is_first {
            items.reverse();
        }
        items.extend(default.map(|default| (Bit::TRUE, default.clone())));
        let mut is_none_yet = Bit::TRUE;
        for (guard, _) in &mut items {
            self.circuit.budget.check()?;
            let is_there = *guard;
            *guard = self.circuit.and(is_none_yet, is_there);
            is_none_yet = self.circuit.and(is_none_yet, !is_there);
        }
        self.choose(items)
    }

    /// The item in each place is the least value that so many items do not exceed. That treats all items alike.
    fn sort(&self, list: &Term) -> Flow {
        let items = self.whole_items(list)?;
        let values = self.members(&self.collect(Collect::Set, self.items(list)?)?)?;
        let mut counts = Vec::new();
        let mut count = Sum::default();
        for value in values.guards.keys() {
            let more = self.matches(list, &value.clone().into())?.into_iter().map(|bit| (bit, 1));
            count = self.circuit.total(&[(&count, 1), (&self.circuit.weighted(0, more), 1)]);
            counts.push((count.clone(), value));
        }
        let item_at = |place: i64| {
            let mut is_earlier = Bit::FALSE;
            self.circuit.budget.check()?;
            self.gather(counts.iter().map(|(count, value)| {
                let is_by_now = self.circuit.at_least(count, place);
                let is_this = self.circuit.and(is_by_now, !is_earlier);
                is_earlier = is_by_now;
                (is_this, Value::clone(value))
            }))
        };
        Ok(Term::whole_list((1..=items.len() as i64).map(item_at).collect::<Flow<Vec<_>>>()?))
    }

    fn total(&self, items: Items) -> Flow {
        let part = |(guard, item): &(Bit, Term)| Ok(self.circuit.guarded(*guard, &*self.sum(item)?)?);
        let parts = items.iter().map(part).collect::<Flow<Vec<Sum>>>()?;
        Ok(self.circuit.total(&parts.iter().map(|part| (part, 1)).collect::<Vec<_>>()).into())
    }

    fn union(&self, sets: Items) -> Flow {
        let mut kind = SetKind::Plain;
        let mut members = Vec::new();
        for (guard, set) in sets {
            let set = self.members(&set)?;
            let may_be_absent = set.kind.board().filter(|_| guard != Bit::TRUE).map(SetKind::Either);
            kind = common_kind(kind, may_be_absent.unwrap_or(set.kind))?;
            members.extend(set.guards.iter().map(|(member, &bit)| (self.circuit.and(guard, bit), member.clone())));
        }
        Ok(Term::set(kind, self.union_of(members)?))
    }
}
