//! Integers that depend on the coordinates of a point and the arguments of a move.

use std::ops::{Add, Mul, Neg, Sub};
use std::rc::Rc;

use hissho_language::interp::Host;
use hissho_language::symbolic::Opaque;
use smallvec::SmallVec;

use super::Attempt;

/// The coordinate along a row. The others follow it, and then come the arguments.
pub const X: usize = 0;
pub const ARGUMENT: usize = 8;
pub const VARIABLES: usize = ARGUMENT + 4;
/// With factors of this size, and terms below the next, no sum overflows in the few steps that rewrite it.
pub const LARGEST_FACTOR: i128 = 1 << 16;
const LARGEST_TERM: u128 = 1 << 80;

#[derive(Clone, Default, PartialEq)]
pub struct Sum {
    pub constant: i128,
    /// No factor is 0, and no term comes twice.
    pub terms: Vec<(Term, i128)>,
}

#[derive(Clone)]
pub enum Term {
    Variable(usize),
    /// Rounded down, by a positive number.
    Quotient(Rc<Sum>, i128),
    Opaque(Rc<Opaque>, Rc<[Sum]>),
}

/// A value for each variable.
#[derive(Clone, Copy)]
pub struct At<'h> {
    pub host: &'h dyn Host,
    pub numbers: [i64; VARIABLES],
}

impl<'h> At<'h> {
    pub fn new(host: &'h dyn Host, coordinates: &[i64]) -> At<'h> {
        let mut numbers = [0; VARIABLES];
        numbers[..coordinates.len()].copy_from_slice(coordinates);
        At { host, numbers }
    }

    #[inline]
    pub fn with(mut self, variable: usize, number: i64) -> At<'h> {
        self.numbers[variable] = number;
        self
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Term) -> bool {
        match (self, other) {
            (Term::Variable(a), Term::Variable(b)) => a == b,
            (Term::Quotient(a, by), Term::Quotient(b, other)) => by == other && a == b,
            (Term::Opaque(a, inputs), Term::Opaque(b, others)) => Rc::ptr_eq(a, b) && inputs == others,
            _ => false,
        }
    }
}

/// Dividing 64 bits is several times quicker.
#[inline]
pub fn floor_quotient(number: i128, by: i128) -> i128 {
    match (i64::try_from(number), i64::try_from(by)) {
        _ if by == 1 => number,
        (Ok(number), Ok(by)) => number.div_euclid(by).into(),
        _ => number.div_euclid(by),
    }
}

impl Term {
    fn inputs(&self) -> &[Sum] {
        match self {
            Term::Variable(_) => &[],
            Term::Quotient(of, _) => std::slice::from_ref(of),
            Term::Opaque(_, inputs) => inputs,
        }
    }

    pub fn mentions(&self, test: &dyn Fn(usize) -> bool) -> bool {
        matches!(*self, Term::Variable(own) if test(own)) || self.inputs().iter().any(|it| it.mentions(test))
    }

    fn applied(&self, host: &dyn Host, inputs: &[i128]) -> Option<i128> {
        let value = match self {
            Term::Variable(_) => unreachable!("a variable has no inputs"),
            Term::Quotient(_, by) => floor_quotient(inputs[0], *by),
            Term::Opaque(opaque, _) => {
                let inputs = inputs.iter().map(|&it| i64::try_from(it).ok()).collect::<Option<SmallVec<[i64; 4]>>>()?;
                opaque.at(host, &inputs)?
            }
        };
        (value.unsigned_abs() < LARGEST_TERM).then_some(value)
    }

    fn is_monotone(&self) -> bool {
        if let Term::Opaque(opaque, _) = self { opaque.is_monotone() } else { true }
    }
}

impl From<Term> for Sum {
    fn from(term: Term) -> Sum {
        Sum { constant: 0, terms: vec![(term, 1)] }
    }
}

impl Sum {
    pub fn number(constant: impl Into<i128>) -> Sum {
        Sum { constant: constant.into(), terms: Vec::new() }
    }

    pub fn variable(variable: usize) -> Sum {
        Term::Variable(variable).into()
    }

    pub fn as_number(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Whole multiples are taken out.
    pub fn quotient(self, by: i128) -> Sum {
        let (whole, rest): (Vec<_>, Vec<_>) = self.terms.into_iter().partition(|(_, factor)| factor % by == 0);
        let terms = whole.into_iter().map(|(term, factor)| (term, factor / by)).collect();
        let whole = Sum { constant: self.constant.div_euclid(by), terms };
        let rest = Sum { constant: self.constant.rem_euclid(by), terms: rest };
        if rest.terms.is_empty() { whole } else { whole + Term::Quotient(rest.into(), by).into() }
    }

    pub fn mentions(&self, test: &dyn Fn(usize) -> bool) -> bool {
        self.terms.iter().any(|(term, _)| term.mentions(test))
    }

    pub fn has(&self, variable: usize) -> bool {
        self.mentions(&|it| it == variable)
    }

    /// The first term that passes the test, also within another.
    pub fn find(&self, test: &dyn Fn(&Term) -> bool) -> Option<&Term> {
        let within = self.terms.iter().flat_map(|(term, _)| term.inputs());
        self.terms
            .iter()
            .map(|it| &it.0)
            .find(|term| test(term))
            .or_else(|| within.into_iter().find_map(|it| it.find(test)))
    }

    /// The factor of a variable, unless that stands within a term too.
    pub fn slope(&self, variable: usize) -> Option<i128> {
        let mut own = self.terms.iter().filter(|(term, _)| term.mentions(&|it| it == variable));
        own.try_fold(0, |_, (term, factor)| matches!(term, Term::Variable(_)).then_some(*factor))
    }

    /// Whether it rises, stays or falls with the variable, as 1, 0 or -1. Nothing if it might do both.
    pub fn trend(&self, variable: usize) -> Option<i128> {
        let own = self.terms.iter().filter(|(term, _)| term.mentions(&|it| it == variable));
        own.into_iter().try_fold(0, |so_far, (term, factor)| {
            let inner = term.inputs().first().map_or(Some(1), |input| input.trend(variable));
            Some(inner.filter(|_| term.is_monotone())? * factor.signum()).filter(|trend| trend * so_far >= 0)
        })
    }

    pub fn substituted(&self, value: &dyn Fn(usize) -> Option<Sum>) -> Sum {
        let of_term = |term: &Term| match term {
            Term::Variable(variable) => value(*variable).unwrap_or_else(|| term.clone().into()),
            Term::Quotient(of, by) => of.substituted(value).quotient(*by),
            Term::Opaque(opaque, inputs) => {
                Term::Opaque(opaque.clone(), inputs.iter().map(|it| it.substituted(value)).collect()).into()
            }
        };
        self.terms.iter().fold(Sum::number(self.constant), |sum, (term, factor)| sum + of_term(term) * *factor)
    }

    pub fn with(&self, variable: usize, value: &Sum) -> Sum {
        self.substituted(&|it| (it == variable).then(|| value.clone()))
    }

    #[inline]
    pub fn at(&self, at: &At) -> Attempt<i128> {
        let mut total = self.constant;
        for (term, factor) in &self.terms {
            total +=
                factor * if let Term::Variable(it) = term { at.numbers[*it].into() } else { Sum::term_at(term, at)? };
        }
        Ok(total)
    }

    fn term_at(term: &Term, at: &At) -> Attempt<i128> {
        let inputs = term.inputs().iter().map(|input| input.at(at)).collect::<Attempt<SmallVec<[i128; 2]>>>()?;
        Ok(term.applied(at.host, &inputs).ok_or("the rules fail at some point")?)
    }

    /// For where it must be a coordinate.
    #[inline]
    pub fn word_at(&self, at: &At) -> Attempt<i64> {
        Ok(i64::try_from(self.at(at)?).map_err(|_| "a number outgrows 64 bits")?)
    }

    /// At most its least value between the two, and at least its greatest.
    pub fn bounds(&self, [low, high]: &[At; 2]) -> Option<[i128; 2]> {
        let mut total = [self.constant; 2];
        for (term, factor) in &self.terms {
            let inputs =
                term.inputs().iter().map(|it| it.bounds(&[*low, *high])).collect::<Option<SmallVec<[_; 2]>>>()?;
            let end = |at: usize| term.applied(low.host, &inputs.iter().map(|it| it[at]).collect::<SmallVec<[_; 2]>>());
            let [least, most] = match term {
                Term::Variable(it) => [low, high].map(|end| end.numbers[*it].into()),
                _ if inputs.iter().all(|it| it[0] == it[1]) => [end(0)?; 2],
                _ if term.is_monotone() => [end(0)?, end(1)?],
                _ => return None,
            };
            total[0] += (factor * least).min(factor * most);
            total[1] += (factor * least).max(factor * most);
        }
        Some(total)
    }
}

impl Add for Sum {
    type Output = Sum;

    fn add(mut self, other: Sum) -> Sum {
        self.constant += other.constant;
        for (term, factor) in other.terms {
            match self.terms.iter_mut().find(|own| own.0 == term) {
                Some(own) => own.1 += factor,
                None => self.terms.push((term, factor)),
            }
        }
        self.terms.retain(|it| it.1 != 0);
        self.terms.sort_by_key(|it| if let Term::Variable(variable) = it.0 { variable } else { VARIABLES });
        self
    }
}

impl Mul<i128> for Sum {
    type Output = Sum;

    fn mul(mut self, by: i128) -> Sum {
        self.constant *= by;
        self.terms.iter_mut().for_each(|it| it.1 *= by);
        self.terms.retain(|it| it.1 != 0);
        self
    }
}

impl Neg for Sum {
    type Output = Sum;

    fn neg(self) -> Sum {
        self * -1
    }
}

impl Sub for Sum {
    type Output = Sum;

    fn sub(self, other: Sum) -> Sum {
        self.add(-other)
    }
}
