//! Integers that depend on the tracks: sums of multiples of terms.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use crate::{Function, Numeration, Track};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Linear {
    /// No factor is 0.
    terms: BTreeMap<Term, BigInt>,
    pub constant: BigInt,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    Variable(Track),
    /// By a positive number.
    Remainder(Arc<Linear>, BigInt),
    /// It has no value where an argument is negative, so whoever makes one rules that out.
    Image(Function, Numeration, Arc<[Linear]>),
    /// Rounded down, by a positive number. It alone may be negative.
    Quotient(Arc<Linear>, BigInt),
}

impl Term {
    pub fn arguments(&self) -> &[Linear] {
        match self {
            Term::Variable(_) => &[],
            Term::Remainder(of, _) | Term::Quotient(of, _) => std::slice::from_ref(of),
            Term::Image(_, _, arguments) => arguments,
        }
    }
}

impl Linear {
    pub fn number(constant: impl Into<BigInt>) -> Linear {
        Linear { terms: BTreeMap::new(), constant: constant.into() }
    }

    pub fn variable(track: Track) -> Linear {
        Term::Variable(track).into()
    }

    pub fn image(function: Function, numeration: Numeration, arguments: &[Linear]) -> Linear {
        Term::Image(function, numeration, arguments.into()).into()
    }

    pub fn terms(&self) -> impl DoubleEndedIterator<Item = (&Term, &BigInt)> {
        self.terms.iter()
    }

    pub fn as_number(&self) -> Option<&BigInt> {
        self.terms.is_empty().then_some(&self.constant)
    }

    /// The one term that it is.
    pub fn as_term(&self) -> Option<&Term> {
        let (term, factor) = self.terms.first_key_value()?;
        (self.terms.len() == 1 && factor.is_one() && self.constant.is_zero()).then_some(term)
    }

    /// The factor of a term, and all else.
    pub fn without(&self, term: &Term) -> (BigInt, Linear) {
        let mut rest = self.clone();
        (rest.terms.remove(term).unwrap_or_default(), rest)
    }

    /// The greatest common divisor of its factors, with the sign of the first; and the terms, divided by that.
    pub fn factored(&self) -> (BigInt, Linear) {
        let common = self.terms.values().fold(BigInt::zero(), |common, factor| common.gcd(factor));
        let common = if self.terms.values().next().is_some_and(Signed::is_negative) { -common } else { common };
        let terms = self.terms.iter().map(|(term, factor)| (term.clone(), factor / &common)).collect();
        (common, Linear { terms, constant: BigInt::zero() })
    }

    pub fn quotient(&self, by: &BigInt) -> Linear {
        if !self.terms.values().all(|factor| factor.is_multiple_of(by)) {
            return Term::Quotient(self.clone().into(), by.clone()).into();
        }
        let terms = self.terms.iter().map(|(term, factor)| (term.clone(), factor / by)).collect();
        Linear { terms, constant: self.constant.div_floor(by) }
    }

    pub fn remainder(&self, by: &BigInt) -> Linear {
        let reduced = self.reduced(by);
        if reduced.terms.is_empty() { reduced } else { Term::Remainder(reduced.into(), by.clone()).into() }
    }

    /// With each number replaced by its remainder.
    pub(crate) fn reduced(&self, by: &BigInt) -> Linear {
        let terms = self.terms.iter().map(|(term, factor)| (term.clone(), factor.mod_floor(by)));
        Linear { terms: terms.filter(|it| !it.1.is_zero()).collect(), constant: self.constant.mod_floor(by) }
    }

    /// With every term within a term.
    pub fn visit(&self, visitor: &mut dyn FnMut(&Term)) {
        for term in self.terms.keys() {
            visitor(term);
            term.arguments().iter().for_each(|argument| argument.visit(visitor));
        }
    }

    pub fn mentions(&self, track: Track) -> bool {
        let mut is_found = false;
        self.visit(&mut |term| is_found |= *term == Term::Variable(track));
        is_found
    }

    /// With each variable replaced by what `value` gives for its track.
    pub fn substituted(&self, value: &dyn Fn(Track) -> Linear) -> Linear {
        let of_term = |term: &Term| match term {
            Term::Variable(track) => value(*track),
            Term::Remainder(of, by) => of.substituted(value).remainder(by),
            Term::Quotient(of, by) => of.substituted(value).quotient(by),
            Term::Image(function, numeration, arguments) => {
                Term::Image(*function, *numeration, arguments.iter().map(|it| it.substituted(value)).collect()).into()
            }
        };
        let constant = Linear::number(self.constant.clone());
        self.terms.iter().fold(constant, |sum, (term, factor)| sum + of_term(term) * factor)
    }
}

impl From<Term> for Linear {
    fn from(term: Term) -> Linear {
        Linear { terms: [(term, BigInt::one())].into(), constant: BigInt::zero() }
    }
}

impl Add for Linear {
    type Output = Linear;

    fn add(mut self, other: Linear) -> Linear {
        other.terms.into_iter().for_each(|(term, factor)| *self.terms.entry(term).or_default() += factor);
        self.terms.retain(|_, factor| !factor.is_zero());
        self.constant += other.constant;
        self
    }
}

impl Add<i64> for Linear {
    type Output = Linear;

    fn add(self, number: i64) -> Linear {
        self + Linear::number(number)
    }
}

impl Mul<&BigInt> for Linear {
    type Output = Linear;

    fn mul(mut self, by: &BigInt) -> Linear {
        self.terms.values_mut().chain([&mut self.constant]).for_each(|number| *number *= by);
        self.terms.retain(|_, factor| !factor.is_zero());
        self
    }
}

impl Neg for Linear {
    type Output = Linear;

    fn neg(self) -> Linear {
        self * &BigInt::from(-1)
    }
}

impl Sub for Linear {
    type Output = Linear;

    fn sub(self, other: Linear) -> Linear {
        self.add(-other)
    }
}

impl Sub<i64> for Linear {
    type Output = Linear;

    fn sub(self, number: i64) -> Linear {
        self - Linear::number(number)
    }
}
