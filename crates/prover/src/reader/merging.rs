//! One term for several, each of which stands where its guard holds.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use hissho_base::memory::with_stack;
use hissho_language::value::{Kind, Value};

use super::term::Members;
use super::{Exit, Flow, Reader, SetKind, Term, UNREADABLE};
use crate::budget::Failure;
use crate::circuit::Bit;

type Options = Vec<(Bit, Term)>;

impl Reader<'_> {
    /// No two guards hold at once. Where none does, the term may be anything.
    pub fn choose(&self, mut options: Options) -> Flow {
        self.circuit.budget.spend(options.len())?;
        options.retain(|option| option.0 != Bit::FALSE);
        let (_, first) = options.first().ok_or(Exit::Gone)?;
        if options.iter().all(|option| option.1.is_same(first)) {
            return Ok(first.clone());
        }
        match with_stack(|| self.merge(options)) {
            Err(Exit::Failure(Failure::Unreadable)) => Ok(Term::Unreadable),
            merged => merged,
        }
    }

    pub(super) fn if_else(&self, condition: Bit, then: &Term, otherwise: &Term) -> Flow {
        if then.is_same(otherwise) {
            return Ok(then.clone());
        }
        self.choose(vec![(condition, then.clone()), (!condition, otherwise.clone())])
    }

    fn merge(&self, options: Options) -> Flow {
        let terms = || options.iter().map(|option| &option.1);
        let is_collection = |value: &Value| matches!(value.kind().family(), Kind::List | Kind::Set | Kind::Grid);
        if terms().any(|term| matches!(term, Term::Unreadable)) {
            Err(UNREADABLE)
        } else if terms().all(Term::is_bool) {
            let bits = options.iter().map(|(guard, term)| Ok((*guard, self.truth(term)?)));
            Ok(self.circuit.select(&bits.collect::<Flow<Vec<_>>>()?).into())
        } else if terms().all(Term::is_int) && terms().any(|term| matches!(term, Term::Sum(_))) {
            self.merge_sums(&options)
        } else if terms().any(Term::is_structured) || terms().all(|term| term.is_always(is_collection)) {
            self.merge_open(options.iter().map(|(guard, term)| Ok((*guard, self.opened(term)?))).collect::<Flow<_>>()?)
        } else {
            self.merge_cases(&options)
        }
    }

    /// As the last and what each other adds to it, so that all which they share stays as it is.
    fn merge_sums(&self, options: &Options) -> Flow {
        let ((_, last), others) = options.split_last().ok_or(Exit::Gone)?;
        let last = self.sum(last)?;
        let added = |(guard, term): &(Bit, Term)| {
            Ok(self.circuit.guarded(*guard, &self.circuit.difference(&*self.sum(term)?, &last))?)
        };
        let added = others.iter().map(added).collect::<Flow<Vec<_>>>()?;
        Ok(self.circuit.total(&added.iter().chain([&*last]).map(|sum| (sum, 1)).collect::<Vec<_>>()).into())
    }

    fn merge_cases(&self, options: &Options) -> Flow {
        let mut cases = Vec::new();
        for (guard, term) in options {
            cases.extend(self.cases(term)?.into_iter().map(|(bit, value)| (self.circuit.and(*guard, bit), value)));
        }
        self.gather(cases)
    }

    /// Item by item, where all have one form.
    pub(super) fn merge_open(&self, options: Options) -> Flow {
        fn each<'t, T>(options: &'t Options, read: impl Fn(&'t Term) -> Option<T>) -> Option<Vec<(Bit, T)>> {
            options.iter().map(|(guard, term)| Some((*guard, read(term)?))).collect()
        }
        let merged = match &options[0].1 {
            Term::Set(_) => each(&options, |term| if let Term::Set(set) = term { Some(&**set) } else { None })
                .map(|sets| self.merge_sets(&sets)),
            Term::List(_) => each(&options, |term| if let Term::List(list) = term { Some(&list[..]) } else { None })
                .map(|lists| self.merge_lists(&lists)),
            Term::Tuple(first) => each(&options, |term| match term {
                Term::Tuple(items) if items.len() == first.len() => Some(items.iter().collect()),
                _ => None,
            })
            .map(|tuples| Ok(Term::Tuple(self.merge_items(&tuples)?.into()))),
            Term::Grid(board, _) => each(&options, |term| match term {
                Term::Grid(other, cells) if other == board => Some(cells.iter().collect()),
                _ => None,
            })
            .map(|grids| Ok(Term::Grid(*board, self.merge_items(&grids)?.into()))),
            Term::Map(first) => each(&options, |term| match term {
                Term::Map(map) if have_same_keys(map, first) => Some(map.values().collect()),
                _ => None,
            })
            .map(|maps| Ok(Term::Map(Rc::new(first.keys().cloned().zip(self.merge_items(&maps)?).collect())))),
            _ => None,
        };
        merged.unwrap_or_else(|| self.merge_cases(&options))
    }

    fn merge_items(&self, options: &[(Bit, Vec<&Term>)]) -> Flow<Vec<Term>> {
        let item = |at: usize| self.choose(options.iter().map(|(guard, items)| (*guard, items[at].clone())).collect());
        (0..options[0].1.len()).map(item).collect()
    }

    fn merge_sets(&self, options: &[(Bit, &Members)]) -> Flow {
        let boards: BTreeSet<_> = options.iter().filter_map(|option| option.1.kind.board()).collect();
        let kind = match boards.first() {
            _ if options.iter().all(|option| option.1.kind == options[0].1.kind) => options[0].1.kind,
            Some(&board) if boards.len() == 1 => SetKind::Either(board),
            _ => return Err(UNREADABLE),
        };
        let members: BTreeSet<_> = options.iter().flat_map(|option| option.1.guards.keys()).collect();
        self.circuit.budget.spend(4 * members.len() * options.len())?;
        let guard = |member: &Value| {
            self.circuit.select(&options.iter().map(|(guard, set)| (*guard, set.guard(member))).collect::<Vec<_>>())
        };
        let guards = members.into_iter().map(|member| (member.clone(), guard(member))).collect();
        Ok(Term::Set(Members { kind, guards }.into()))
    }

    /// Lists of different lengths keep the start that they share, and then have all their other items in turn.
    fn merge_lists(&self, options: &[(Bit, &[(Bit, Term)])]) -> Flow {
        let first = options[0].1;
        let is_alike = |at: usize| options.iter().all(|(_, list)| list.get(at).is_some_and(|it| it.0 == first[at].0));
        let is_shared = |at: &usize| is_alike(*at) && options.iter().all(|it| it.1[*at].1.is_same(&first[*at].1));
        if options.iter().all(|option| option.1.len() == first.len()) && (0..first.len()).all(is_alike) {
            let items: Vec<_> = options.iter().map(|it| (it.0, it.1.iter().map(|item| &item.1).collect())).collect();
            let guards = first.iter().map(|item| item.0);
            return Ok(Term::List(Rc::new(guards.zip(self.merge_items(&items)?).collect())));
        }
        let shared = (0..first.len()).take_while(is_shared).count();
        let mut items = first[..shared].to_vec();
        for (guard, list) in options {
            items.extend(list[shared..].iter().map(|(bit, item)| (self.circuit.and(*guard, *bit), item.clone())));
        }
        self.circuit.budget.spend(items.len())?;
        Ok(Term::List(items.into()))
    }
}

fn have_same_keys(first: &BTreeMap<Value, Term>, second: &BTreeMap<Value, Term>) -> bool {
    first.len() == second.len() && first.keys().zip(second.keys()).all(|(a, b)| a.is_identical(b))
}
