//! First-order formulas about the natural numbers on the tracks.

use std::collections::BTreeSet;
use std::ops::{BitAnd, BitOr, Not};
use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use crate::{Automaton, Linear, Numeration, Term, Track};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formula(pub(crate) Arc<Node>);

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Truth(bool),
    Atom(Linear, Test),
    /// With a number for each of its tracks. False if one is negative.
    Accepts(Arc<Automaton>, Vec<Linear>),
    Not(Formula),
    All(Vec<Formula>),
    Any(Vec<Formula>),
    Exists(Vec<Track>, Formula),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    AtLeastZero,
    Zero,
    MultipleOf(BigInt),
}

impl From<bool> for Formula {
    fn from(truth: bool) -> Formula {
        Formula(Node::Truth(truth).into())
    }
}

impl Formula {
    pub(crate) fn atom(linear: Linear, test: Test) -> Formula {
        let linear = if let Test::MultipleOf(modulus) = &test { linear.reduced(modulus) } else { linear };
        let (common, _) = linear.factored();
        let common = common.abs();
        let is_natural = |(term, factor): (&Term, &BigInt)| factor.is_positive() && !matches!(term, Term::Quotient(..));
        match test {
            Test::AtLeastZero if linear.terms().all(is_natural) && !linear.constant.is_negative() => true.into(),
            Test::AtLeastZero if common.is_zero() => false.into(),
            _ if common.is_zero() => linear.constant.is_zero().into(),
            Test::Zero if !linear.constant.is_multiple_of(&common) => false.into(),
            Test::MultipleOf(_) => Formula(Node::Atom(linear, test).into()),
            _ => Formula(Node::Atom(linear.quotient(&common), test).into()),
        }
    }

    pub fn at_most(smaller: Linear, larger: Linear) -> Formula {
        Formula::atom(larger - smaller, Test::AtLeastZero)
    }

    pub fn less(smaller: Linear, larger: Linear) -> Formula {
        Formula::at_most(smaller + 1, larger)
    }

    pub fn equal(a: Linear, b: Linear) -> Formula {
        Formula::atom(a - b, Test::Zero)
    }

    /// That the track holds the number.
    pub fn holds(track: Track, number: impl Into<BigInt>) -> Formula {
        Formula::equal(Linear::variable(track), Linear::number(number))
    }

    pub fn is_multiple(linear: Linear, modulus: BigInt) -> Formula {
        Formula::atom(linear, Test::MultipleOf(modulus))
    }

    /// `number` gives what the automaton reads on each of its tracks.
    pub fn accepts(automaton: &Arc<Automaton>, number: impl Fn(Track) -> Linear) -> Formula {
        Formula(Node::Accepts(automaton.clone(), automaton.tracks().iter().copied().map(number).collect()).into())
    }

    pub fn of(automaton: &Arc<Automaton>) -> Formula {
        Formula::accepts(automaton, Linear::variable)
    }

    pub fn as_truth(&self) -> Option<bool> {
        if let Node::Truth(truth) = *self.0 { Some(truth) } else { None }
    }

    pub fn all(formulas: impl IntoIterator<Item = Formula>) -> Formula {
        Formula::joined(formulas, true, Node::All)
    }

    pub fn any(formulas: impl IntoIterator<Item = Formula>) -> Formula {
        Formula::joined(formulas, false, Node::Any)
    }

    fn joined(formulas: impl IntoIterator<Item = Formula>, neutral: bool, node: fn(Vec<Formula>) -> Node) -> Formula {
        let formulas: Vec<_> = formulas.into_iter().filter(|it| it.as_truth() != Some(neutral)).collect();
        match &formulas[..] {
            [] => neutral.into(),
            [only] => only.clone(),
            _ if formulas.iter().any(|it| it.as_truth().is_some()) => (!neutral).into(),
            _ => Formula(node(formulas).into()),
        }
    }

    pub fn differs_from(&self, other: &Formula) -> Formula {
        (self.clone() & !other.clone()) | (other.clone() & !self.clone())
    }

    /// That some natural numbers on the tracks meet all conditions. A track that an equation settles needs no automaton.
    /// No track that is free in a condition may be bound within one.
    pub fn exists(tracks: &[Track], mut conditions: Vec<Formula>) -> Formula {
        let mut unsettled = Vec::new();
        for &track in tracks {
            let Some(value) = conditions.iter().find_map(|condition| condition.solved_for(track)) else {
                unsettled.push(track);
                continue;
            };
            let replaced = |it: Track| if it == track { value.clone() } else { Linear::variable(it) };
            conditions = conditions.iter().map(|condition| condition.substituted(&replaced)).collect();
            conditions.push(Formula::at_most(Linear::default(), value));
        }
        let body = Formula::all(conditions);
        if unsettled.is_empty() || body.as_truth().is_some() {
            body
        } else {
            Formula(Node::Exists(unsettled, body).into())
        }
    }

    fn solved_for(&self, track: Track) -> Option<Linear> {
        let Node::Atom(linear, Test::Zero) = &*self.0 else { return None };
        let (factor, rest) = linear.without(&Term::Variable(track));
        let is_plain = rest.terms().all(|(term, _)| matches!(term, Term::Variable(_)));
        (factor.abs().is_one() && is_plain).then(|| rest * &-factor)
    }

    fn substituted(&self, value: &dyn Fn(Track) -> Linear) -> Formula {
        match &*self.0 {
            Node::Truth(_) => self.clone(),
            Node::Atom(linear, test) => Formula::atom(linear.substituted(value), test.clone()),
            Node::Accepts(automaton, numbers) => Formula(
                Node::Accepts(automaton.clone(), numbers.iter().map(|it| it.substituted(value)).collect()).into(),
            ),
            Node::Not(inner) => !inner.substituted(value),
            Node::All(inner) => Formula::all(inner.iter().map(|it| it.substituted(value))),
            Node::Any(inner) => Formula::any(inner.iter().map(|it| it.substituted(value))),
            Node::Exists(bound, body) => {
                let free = |track: Track| if bound.contains(&track) { Linear::variable(track) } else { value(track) };
                Formula(Node::Exists(bound.clone(), body.substituted(&free)).into())
            }
        }
    }

    fn walk(&self, visitor: &mut dyn FnMut(&Node)) {
        visitor(&self.0);
        match &*self.0 {
            Node::Not(inner) | Node::Exists(_, inner) => inner.walk(visitor),
            Node::All(inner) | Node::Any(inner) => inner.iter().for_each(|it| it.walk(visitor)),
            Node::Truth(_) | Node::Atom(..) | Node::Accepts(..) => {}
        }
    }

    /// With each sum that it tests, or gives to an automaton.
    pub fn visit(&self, visitor: &mut dyn FnMut(&Linear)) {
        self.walk(&mut |node| match node {
            Node::Atom(linear, _) => visitor(linear),
            Node::Accepts(_, numbers) => numbers.iter().for_each(&mut *visitor),
            _ => {}
        });
    }

    /// Those whose digits it speaks of. With two, no automaton decides it.
    pub fn numerations(&self) -> BTreeSet<Numeration> {
        let mut found = BTreeSet::new();
        self.visit(&mut |linear| {
            linear.visit(&mut |term| {
                if let Term::Image(_, numeration, _) = term {
                    found.insert(*numeration);
                }
            })
        });
        self.walk(&mut |node| {
            if let Node::Accepts(automaton, _) = node {
                found.insert(automaton.table().system.numeration);
            }
        });
        found
    }
}

impl Not for Formula {
    type Output = Formula;

    fn not(self) -> Formula {
        match &*self.0 {
            Node::Truth(truth) => (!truth).into(),
            Node::Not(inner) => inner.clone(),
            _ => Formula(Node::Not(self).into()),
        }
    }
}

impl BitAnd for Formula {
    type Output = Formula;

    fn bitand(self, other: Formula) -> Formula {
        Formula::all([self, other])
    }
}

impl BitOr for Formula {
    type Output = Formula;

    fn bitor(self, other: Formula) -> Formula {
        Formula::any([self, other])
    }
}
