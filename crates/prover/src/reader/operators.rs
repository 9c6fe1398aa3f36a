//! The operators.

use std::collections::BTreeSet;

use hissho_language::builtins::operators;
use hissho_language::check::tree::{Binary, Comparison};
use hissho_language::value::Value;

use super::term::Members;
use super::{Flow, Reader, SetKind, Term, UNREADABLE};
use crate::circuit::{Bit, Sum};

impl Reader<'_> {
    pub(super) fn binary(&self, left: &Term, operator: Binary, right: &Term) -> Flow {
        use Binary::*;
        let is_plain =
            |known: &Term, other: &Term| known.known().is_some() && matches!(other, Term::Known(_) | Term::Cases(_));
        let factor = |term: &Term| term.known().and_then(Value::to_int);
        let are_ints = left.is_int() && right.is_int();
        let (factor, scaled) = factor(left).map_or((factor(right), left), |factor| (Some(factor), right));
        Ok(match operator {
            _ if is_plain(left, right) || is_plain(right, left) => self.operate(left, operator, right)?,
            Add if are_ints => self.circuit.total(&[(&*self.sum(left)?, 1), (&*self.sum(right)?, 1)]).into(),
            Subtract if are_ints => self.circuit.difference(&*self.sum(left)?, &*self.sum(right)?).into(),
            Multiply if are_ints && let Some(factor) = factor => {
                self.circuit.total(&[(&*self.sum(scaled)?, factor)]).into()
            }
            Add if left.is_list() && right.is_list() => Term::list([self.items(left)?, self.items(right)?].concat()),
            Or | Xor | And | Subtract if left.is_set() && right.is_set() => {
                self.on_sets(&*self.members(left)?, operator, &*self.members(right)?)?
            }
            _ => self.operate(left, operator, right)?,
        })
    }

    fn operate(&self, left: &Term, operator: Binary, right: &Term) -> Flow {
        self.lift(&[left.clone(), right.clone()], |machine, operands| {
            let mut result = operands[0].clone();
            machine.operate(&mut result, operator, &operands[1]).map(|()| result)
        })
    }

    pub(super) fn negate(&self, term: Term) -> Flow {
        match &term {
            Term::Sum(sum) => Ok(self.circuit.total(&[(sum, -1)]).into()),
            _ => self.lift(&[term], |machine, operands| machine.negate(&operands[0])),
        }
    }

    fn on_sets(&self, left: &Members, operator: Binary, right: &Members) -> Flow {
        let kind = if operator == Binary::Subtract { left.kind } else { common_kind(left.kind, right.kind)? };
        let mut members: BTreeSet<&Value> = left.guards.keys().collect();
        if matches!(operator, Binary::Or | Binary::Xor) {
            members.extend(right.guards.keys());
        }
        self.circuit.budget.spend(6 * members.len())?;
        let guard = |member: &Value| {
            let (this, that) = (left.guard(member), right.guard(member));
            match operator {
                Binary::Or => self.circuit.or(this, that),
                Binary::Xor => !self.circuit.same(this, that),
                Binary::And => self.circuit.and(this, that),
                _ => self.circuit.and(this, !that),
            }
        };
        Ok(Term::set(kind, members.into_iter().map(|member| (member.clone(), guard(member))).collect()))
    }

    pub(super) fn compare(&self, left: &Term, comparison: Comparison, right: &Term) -> Flow<Bit> {
        use Comparison::*;
        let is_structured = left.is_structured() || right.is_structured();
        let has_sum = matches!(left, Term::Sum(_)) || matches!(right, Term::Sum(_));
        match comparison {
            In if right.is_structured() => self.contains(right, left),
            NotIn if right.is_structured() => Ok(!self.contains(right, left)?),
            In | NotIn => self.compare_values(left, comparison, right),
            _ if has_sum && left.is_int() && right.is_int() => {
                Ok(self.compare_to_zero(&self.circuit.difference(&*self.sum(left)?, &*self.sum(right)?), comparison))
            }
            Equal | NotEqual if is_structured => Ok(self.equal(left, right)?.negated_if(comparison == NotEqual)),
            _ if is_structured && left.is_set() && right.is_set() => {
                let (smaller, larger) =
                    if matches!(comparison, Less | LessOrEqual) { (left, right) } else { (right, left) };
                let is_subset = self.is_subset(smaller, larger)?;
                let is_strict = matches!(comparison, Less | Greater);
                Ok(if is_strict { self.circuit.and(is_subset, !self.is_subset(larger, smaller)?) } else { is_subset })
            }
            _ => self.compare_values(left, comparison, right),
        }
    }

    fn compare_values(&self, left: &Term, comparison: Comparison, right: &Term) -> Flow<Bit> {
        let compare = |pair: &[Value]| operators::compare(&pair[0], comparison, &pair[1]).map(Value::Bool);
        self.truth(&self.lift(&[left.clone(), right.clone()], |_, pair| compare(pair))?)
    }

    fn compare_to_zero(&self, sum: &Sum, comparison: Comparison) -> Bit {
        match comparison {
            Comparison::Less => self.circuit.at_most(sum, -1),
            Comparison::LessOrEqual => self.circuit.at_most(sum, 0),
            Comparison::Greater => self.circuit.at_least(sum, 1),
            Comparison::GreaterOrEqual => self.circuit.at_least(sum, 0),
            _ => self.circuit.exactly(sum, 0).negated_if(comparison == Comparison::NotEqual),
        }
    }

    fn is_subset(&self, smaller: &Term, larger: &Term) -> Flow<Bit> {
        let larger = self.members(larger)?;
        let smaller = self.members(smaller)?;
        Ok(self.circuit.all(smaller.guards.iter().map(|(member, &is)| self.circuit.implies(is, larger.guard(member)))))
    }

    /// As the items of collections are compared, which never fails.
    pub(super) fn equal(&self, left: &Term, right: &Term) -> Flow<Bit> {
        let pairwise = |these: &[Term], those: &[Term]| {
            let pairs = these.iter().zip(those).map(|(this, that)| self.equal(this, that));
            Ok(if these.len() == those.len() { self.circuit.all(pairs.collect::<Flow<Vec<_>>>()?) } else { Bit::FALSE })
        };
        let is_whole = |items: &[(Bit, Term)]| items.iter().all(|item| item.0 == Bit::TRUE);
        match (&self.opened(left)?, &self.opened(right)?) {
            (Term::Set(_), Term::Set(_)) => {
                Ok(self.circuit.and(self.is_subset(left, right)?, self.is_subset(right, left)?))
            }
            (Term::Grid(board, these), Term::Grid(other, those)) if board == other => pairwise(these, those),
            (Term::Tuple(these), Term::Tuple(those)) => pairwise(these, those),
            (Term::List(these), Term::List(those)) if is_whole(these) && is_whole(those) => {
                pairwise(&self.whole_items(left)?, &self.whole_items(right)?)
            }
            (Term::List(items), Term::List(none)) | (Term::List(none), Term::List(items)) if none.is_empty() => {
                Ok(!self.circuit.any(items.iter().map(|item| item.0)))
            }
            (Term::Map(these), Term::Map(those)) if these.keys().eq(those.keys()) => {
                pairwise(&Vec::from_iter(these.values().cloned()), &Vec::from_iter(those.values().cloned()))
            }
            (term, Term::Known(value)) | (Term::Known(value), term) => {
                if term.is_structured() {
                    Ok(Bit::FALSE)
                } else {
                    self.is(term, value)
                }
            }
            _ if left.is_int() && right.is_int() => Ok(self.circuit.equal(&*self.sum(left)?, &*self.sum(right)?)),
            _ => self.truth(&self.lift(&[left.clone(), right.clone()], |_, pair| Ok((pair[0] == pair[1]).into()))?),
        }
    }

    fn contains(&self, collection: &Term, wanted: &Term) -> Flow<Bit> {
        let has = |test: &dyn Fn(&Value) -> Bit| self.truth(&self.by_cases(wanted, |value| Ok(test(value).into()))?);
        match collection {
            Term::Set(set) => has(&|value| set.guard(value)),
            Term::Map(map) => has(&|key| map.contains_key(key).into()),
            Term::Grid(board, _) => has(&|cell| board.find(cell).is_some().into()),
            _ => Ok(self.circuit.any(self.matches(collection, wanted)?)),
        }
    }

    /// For each item, where it is there and equals the term.
    pub(super) fn matches(&self, collection: &Term, wanted: &Term) -> Flow<Vec<Bit>> {
        let is_match = |(guard, item): (Bit, Term)| Ok(self.circuit.and(guard, self.equal(&item, wanted)?));
        self.items(collection)?.into_iter().map(is_match).collect()
    }
}

/// Cells and a plain set give cells.
pub(super) fn common_kind(left: SetKind, right: SetKind) -> Flow<SetKind> {
    match (left, right) {
        _ if left.board().zip(right.board()).is_some_and(|(this, that)| this != that) => Err(UNREADABLE),
        (SetKind::Plain, kind) | (_, kind @ SetKind::Cells(_)) | (kind, _) => Ok(kind),
    }
}
