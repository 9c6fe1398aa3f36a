//! Between terms and the values that they may have.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::fast::FixedState;
use hissho_language::interp::Machine;
use hissho_language::value::{Exact, Grid, Kind, Map, Value};
use indexmap::IndexMap;

use super::term::Members;
use super::{Exit, Flow, Reader, SetKind, Term, UNREADABLE, unless_gone};
use crate::circuit::{Bit, Sum};

const MOST_CASES: usize = 4_096;
/// Of a collection that is gone through.
pub const MOST_ITEMS: usize = 20_000;

type Cases<T> = Vec<(Bit, T)>;

impl Reader<'_> {
    pub fn cases(&self, term: &Term) -> Flow<Cases<Value>> {
        let built = |terms: &[Term], build: &dyn Fn(Vec<Value>) -> Option<Value>| -> Flow<Cases<Value>> {
            let cases = self.product(terms)?.into_iter();
            Ok(cases.filter_map(|(guard, values)| Some((guard, build(values)?))).collect())
        };
        let present = |values: &[Value], index: usize| values[index] == Value::Bool(true);
        match term {
            Term::Unreadable => Err(UNREADABLE),
            Term::Known(value) => Ok(vec![(Bit::TRUE, value.clone())]),
            Term::Cases(cases) => Ok(cases.to_vec()),
            Term::Truth(bit) => Ok(vec![(!*bit, false.into()), (*bit, true.into())]),
            Term::Sum(sum) => Ok(self.circuit.cases(sum, 512)?.into_iter().map(|it| (it.0, it.1.into())).collect()),
            Term::Tuple(items) => built(items, &|values| Some(Value::tuple(values))),
            Term::Grid(board, cells) => built(cells, &|values| Grid::new(*board, values).ok().map(Value::from)),
            Term::Map(map) => built(&Vec::from_iter(map.values().cloned()), &|values| {
                Some(map.keys().cloned().zip(values).collect::<Map>().into())
            }),
            Term::Set(set) if matches!(set.kind, SetKind::Either(_)) => Err(UNREADABLE),
            Term::Set(set) => built(&Vec::from_iter(set.guards.values().map(|&it| it.into())), &|values| {
                set.kind.with(set.guards.keys().enumerate().filter(|it| present(&values, it.0)).map(|it| it.1.clone()))
            }),
            Term::List(items) => self.cases_of_list(items),
        }
    }

    fn cases_of_list(&self, items: &[(Bit, Term)]) -> Flow<Cases<Value>> {
        let mut lists = vec![(Bit::TRUE, Vec::new())];
        for (guard, item) in items {
            let cases = unless_gone(self.cases(item))?.unwrap_or_default().into_iter();
            let present = cases.map(|(bit, value)| (self.circuit.and(*guard, bit), Some(value)));
            lists = self.extended(&lists, &present.chain([(!*guard, None)]).collect::<Vec<_>>())?;
        }
        Ok(lists.into_iter().map(|(guard, items)| (guard, Value::list(items.into_iter().flatten()))).collect())
    }

    /// Each choice of a value for every term.
    fn product(&self, terms: &[Term]) -> Flow<Cases<Vec<Value>>> {
        terms.iter().try_fold(vec![(Bit::TRUE, Vec::new())], |starts, term| self.extended(&starts, &self.cases(term)?))
    }

    fn extended<T: Clone>(&self, starts: &[(Bit, Vec<T>)], cases: &[(Bit, T)]) -> Flow<Cases<Vec<T>>> {
        let mut longer = Vec::new();
        for (start_guard, start) in starts {
            self.circuit.budget.spend(cases.len() * (1 + start.len()))?;
            for (guard, last) in cases {
                let guard = self.circuit.and(*start_guard, *guard);
                if guard != Bit::FALSE {
                    longer.push((guard, start.iter().chain([last]).cloned().collect()));
                }
            }
            if longer.len() > MOST_CASES {
                return Err(UNREADABLE);
            }
        }
        Ok(longer)
    }

    /// The term with these cases, of which several may have one value.
    pub fn gather(&self, cases: impl IntoIterator<Item = (Bit, Value)>) -> Flow {
        let mut guards = IndexMap::<Exact<Value>, Vec<Bit>, FixedState>::default();
        for (guard, value) in cases.into_iter().filter(|case| case.0 != Bit::FALSE) {
            guards.entry(Exact(value)).or_default().push(guard);
        }
        let mut cases: Cases<Value> =
            guards.into_iter().map(|(value, bits)| (self.circuit.any(bits), value.0)).collect();
        cases.sort_by(|a, b| a.1.cmp(&b.1));
        match &cases[..] {
            [] => Err(Exit::Gone),
            [(_, only)] => Ok(only.clone().into()),
            [(_, Value::Bool(false)), (bit, Value::Bool(true))] => Ok((*bit).into()),
            _ => Ok(Term::Cases(cases.into())),
        }
    }

    /// Has the interpreter do an operation for each choice of the operands' values.
    pub(super) fn lift(
        &self,
        operands: &[Term],
        operate: impl Fn(&mut Machine, &[Value]) -> hissho_base::Result<Value>,
    ) -> Flow {
        if let Some(values) = operands.iter().map(|term| term.known().cloned()).collect::<Option<Vec<_>>>() {
            return self.interpreted(|machine| operate(machine, &values)).map(Term::Known);
        }
        let mut results = Vec::new();
        for (guard, values) in self.product(operands)? {
            let result = unless_gone(self.interpreted(|machine| operate(machine, &values)))?;
            results.extend(result.map(|value| (guard, value)));
        }
        self.gather(results)
    }

    /// Reads on for each value of the term.
    pub(super) fn by_cases(&self, term: &Term, read: impl Fn(&Value) -> Flow) -> Flow {
        let mut options = Vec::new();
        for (guard, value) in self.cases(term)? {
            options.extend(unless_gone(read(&value))?.map(|term| (guard, term)));
        }
        self.choose(options)
    }

    pub fn truth(&self, term: &Term) -> Flow<Bit> {
        match term {
            Term::Truth(bit) => Ok(*bit),
            Term::Known(Value::Bool(truth)) => Ok((*truth).into()),
            Term::Cases(_) => self.is(term, &true.into()),
            Term::Unreadable => Err(UNREADABLE),
            _ => Err(Exit::Gone),
        }
    }

    /// Whether the term equals the value, as an item of a collection would.
    pub(super) fn is(&self, term: &Term, wanted: &Value) -> Flow<Bit> {
        match term {
            Term::Sum(sum) if let Some(number) = wanted.to_int().filter(|&it| Sum::admits(it)) => {
                Ok(self.circuit.exactly(sum, number))
            }
            Term::Cases(cases) => Ok(self.circuit.any(cases.iter().filter(|it| it.1 == *wanted).map(|it| it.0))),
            _ => Ok(self.circuit.any(self.cases(term)?.into_iter().filter(|it| it.1 == *wanted).map(|it| it.0))),
        }
    }

    pub fn sum(&self, term: &Term) -> Flow<Rc<Sum>> {
        match term {
            Term::Sum(sum) => Ok(sum.clone()),
            _ if !term.is_int() => Err(UNREADABLE),
            _ => {
                let cases = self.cases(term)?.into_iter().filter_map(|(guard, value)| Some((guard, value.to_int()?)));
                Ok(self.circuit.weighted(0, cases).checked()?.into())
            }
        }
    }

    /// The same collection, held item by item. Any other term stays as it is.
    pub fn opened(&self, term: &Term) -> Flow {
        let is_open = |value: &Value| matches!(value.kind().family(), Kind::List | Kind::Set | Kind::Map | Kind::Grid);
        match term {
            Term::Known(value) => self.open(value),
            Term::Cases(cases) if term.is_always(is_open) => self
                .merge_open(cases.iter().map(|(guard, value)| Ok((*guard, self.open(value)?))).collect::<Flow<_>>()?),
            Term::Unreadable => Err(UNREADABLE),
            _ => Ok(term.clone()),
        }
    }

    fn open(&self, value: &Value) -> Flow {
        let size = if let Value::Grid(grid) = value { grid.board.size() } else { value.to_size().unwrap_or(0) };
        if size > MOST_ITEMS {
            return Err(UNREADABLE);
        }
        self.circuit.budget.spend(2 * size)?;
        let items = || value.items().into_iter().flatten();
        Ok(match value {
            Value::Tuple(_) => Term::Tuple(Rc::new(items().map(Term::Known).collect())),
            Value::List(_) => Term::List(Rc::new(items().map(|item| (Bit::TRUE, item.into())).collect())),
            Value::Map(map) => Term::Map(Rc::new(map.iter().map(|it| (it.0.clone(), it.1.clone().into())).collect())),
            Value::Grid(grid) => {
                Term::Grid(grid.board, Rc::new(grid.values().iter().cloned().map(Term::Known).collect()))
            }
            _ if let Some(kind) = SetKind::of(value) => {
                Term::Set(Members { kind, guards: self.union_of(items().map(|member| (Bit::TRUE, member)))? }.into())
            }
            _ => value.clone().into(),
        })
    }

    /// The guards of a set with these members, which may repeat.
    pub(super) fn union_of(&self, members: impl IntoIterator<Item = (Bit, Value)>) -> Flow<BTreeMap<Value, Bit>> {
        // Such a member can equal another that it is not identical to, and a set keeps whichever came first.
        let has_twins = |value: &Value| matches!(value.kind(), Kind::Float | Kind::Cells | Kind::Function);
        let mut guards = BTreeMap::<Value, Vec<Bit>>::new();
        for (guard, member) in members {
            self.circuit.budget.charge(4);
            if member.to_pair().is_none() && member.any_within(&has_twins) {
                return Err(UNREADABLE);
            }
            guards.entry(member).or_default().push(guard);
        }
        Ok(guards.into_iter().map(|(member, bits)| (member, self.circuit.any(bits))).collect())
    }

    pub fn members(&self, set: &Term) -> Flow<Rc<Members>> {
        if let Term::Set(members) = self.opened(set)? { Ok(members) } else { Err(UNREADABLE) }
    }

    /// What a loop goes through, each item with where it does.
    pub(super) fn items(&self, collection: &Term) -> Flow<Cases<Term>> {
        Ok(match self.opened(collection)? {
            Term::List(items) => Rc::unwrap_or_clone(items),
            Term::Tuple(items) => items.iter().map(|item| (Bit::TRUE, item.clone())).collect(),
            Term::Set(set) => set.guards.iter().map(|(member, guard)| (*guard, member.clone().into())).collect(),
            Term::Map(map) => map.keys().map(|key| (Bit::TRUE, key.clone().into())).collect(),
            Term::Cases(cases) => {
                let mut all = Vec::new();
                for (guard, value) in cases.iter() {
                    let items = unless_gone(self.items(&value.clone().into()))?.unwrap_or_default();
                    all.extend(items.into_iter().map(|(_, item)| (*guard, item)));
                }
                all
            }
            _ => return Err(Exit::Gone),
        })
    }

    /// The items of a collection whose length does not depend on the position.
    pub fn whole_items(&self, collection: &Term) -> Flow<Vec<Term>> {
        let items = self.items(collection)?.into_iter();
        items.map(|(guard, item)| if guard == Bit::TRUE { Ok(item) } else { Err(UNREADABLE) }).collect()
    }
}
