//! The expressions that a conjecture is made of: their values and their length. Truth is 1 or 0.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use super::bands::runs;
use super::ratios::Ratio;

pub type Term = Rc<Formula>;

const LONGEST_DESCENT: usize = 1_000;

pub enum Formula {
    Name(usize),
    Number(i64),
    Truth(bool),
    Unary(Unary, Term),
    Binary(Binary, Term, Term),
    /// The floor of a multiple.
    Scaled(Ratio, Term),
    /// The ceiling of a quotient.
    Shrunk(Ratio, Term),
    /// The entry at an index from 0.
    Table(Vec<i64>, Term),
    /// The members ascend.
    In(Term, Vec<i64>),
    /// Whether it is a term of the sequence that starts so. The names of `next` are the latest terms.
    Recurs {
        subject: Term,
        first: Vec<i64>,
        next: Term,
    },
    /// Of one name, which is replaced by `index` for as long as it is positive and meets the condition. Then `last` is taken.
    Descent {
        condition: Term,
        index: Term,
        last: Term,
    },
    Not(Term),
    If(Term, Term, Term),
    /// The values at some points, and the rule for the others.
    Except {
        points: BTreeMap<Vec<i64>, i64>,
        rule: Term,
        is_truth: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unary {
    Square,
    Root,
    PowerOfTwo,
    Popcount,
    BitLength,
    DigitSum(i64),
    Valuation(i64),
    OddPart,
    LeadingDigit(i64),
    /// The last term of Zeckendorf's sum, and how many it has.
    LeastFibonacci,
    FibonacciCount,
}

/// From the largest.
fn zeckendorf(number: i64) -> impl Iterator<Item = i64> {
    static FIBONACCI: LazyLock<Vec<i64>> = LazyLock::new(|| {
        std::iter::successors(Some((1i64, 2i64)), |&(a, b)| Some((b, a.checked_add(b)?))).map(|pair| pair.0).collect()
    });
    let mut rest = number;
    let fitting = &FIBONACCI[..FIBONACCI.partition_point(|&term| term <= number)];
    fitting.iter().rev().copied().filter(move |&term| {
        let fits = term <= rest;
        rest -= if fits { term } else { 0 };
        fits
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Xor,
    BitAnd,
    BitOr,
    Min,
    Max,
    Distance,
    Equal,
    Unequal,
    Less,
    AtMost,
    And,
    Or,
}

impl Unary {
    #[inline]
    pub fn apply(self, x: i64) -> Option<i64> {
        let quotients = |base: i64| std::iter::successors(Some(x), move |rest| Some(rest / base));
        Some(match self {
            Unary::Square => x.checked_mul(x)?,
            _ if x < 0 => return None,
            Unary::Root => x.isqrt(),
            Unary::PowerOfTwo => 2i64.checked_pow(u32::try_from(x).ok()?)?,
            Unary::Popcount => x.count_ones().into(),
            Unary::BitLength => (x.max(1).ilog2() + 1).into(),
            Unary::DigitSum(base) => quotients(base).take_while(|&rest| rest > 0).map(|rest| rest % base).sum(),
            Unary::LeadingDigit(base) => quotients(base).find(|&rest| rest < base)?,
            Unary::FibonacciCount => zeckendorf(x).count() as i64,
            _ if x == 0 => return None,
            Unary::LeastFibonacci => zeckendorf(x).last()?,
            Unary::Valuation(base) => quotients(base).take_while(|rest| rest % base == 0).count() as i64,
            Unary::OddPart => x >> x.trailing_zeros(),
        })
    }
}

impl Binary {
    #[inline]
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        Some(match self {
            Binary::Add => a.checked_add(b)?,
            Binary::Subtract => a.checked_sub(b)?,
            Binary::Multiply => a.checked_mul(b)?,
            Binary::Divide => (b > 0).then(|| a.div_euclid(b))?,
            Binary::Remainder => (b > 0).then(|| a.rem_euclid(b))?,
            Binary::Xor => a ^ b,
            Binary::BitAnd | Binary::And => a & b,
            Binary::BitOr | Binary::Or => a | b,
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
            Binary::Distance => a.checked_sub(b)?.checked_abs()?,
            Binary::Equal => (a == b).into(),
            Binary::Unequal => (a != b).into(),
            Binary::Less => (a < b).into(),
            Binary::AtMost => (a <= b).into(),
        })
    }

    pub fn of(self, a: &Term, b: &Term) -> Term {
        Formula::Binary(self, a.clone(), b.clone()).into()
    }

    pub fn by(self, a: &Term, b: i64) -> Term {
        self.of(a, &number(b))
    }
}

pub fn number(value: i64) -> Term {
    Formula::Number(value).into()
}

pub fn digits(number: i64) -> usize {
    number.unsigned_abs().max(1).ilog10() as usize + 1
}

/// The multiples of some terms and a constant, written as a person would.
pub fn linear(terms: &[(i64, &Term)], constant: i64) -> Term {
    let multiple =
        |factor: i64, term: &Term| if factor == 1 { term.clone() } else { Binary::Multiply.of(&number(factor), term) };
    let mut parts: Vec<_> =
        terms.iter().filter(|it| it.0 != 0).map(|it| (it.0 < 0, multiple(it.0.abs(), it.1))).collect();
    parts.extend((constant != 0).then(|| (constant < 0, number(constant.abs()))));
    parts.sort_by_key(|part| part.0);
    let first = if parts.first().is_some_and(|part| !part.0) { parts.remove(0).1 } else { number(0) };
    match (terms.iter().all(|it| it.0 == 0), parts) {
        (true, _) => number(constant),
        (_, parts) => parts
            .iter()
            .fold(first, |sum, (is_less, part)| if *is_less { Binary::Subtract } else { Binary::Add }.of(&sum, part)),
    }
}

pub fn negated(truth: &Term) -> Term {
    match &**truth {
        Formula::Binary(Binary::Equal, a, b) => Binary::Unequal.of(a, b),
        Formula::Binary(Binary::Unequal, a, b) => Binary::Equal.of(a, b),
        Formula::Binary(Binary::Less, a, b) => Binary::AtMost.of(b, a),
        Formula::Binary(Binary::AtMost, a, b) => Binary::Less.of(b, a),
        Formula::Binary(Binary::And, a, b) => Binary::Or.of(&negated(a), &negated(b)),
        _ => Formula::Not(truth.clone()).into(),
    }
}

pub fn member(subject: &Term, members: Vec<i64>) -> Term {
    match members[..] {
        [] => Formula::Truth(false).into(),
        [only] => Binary::Equal.by(subject, only),
        _ => Formula::In(subject.clone(), members).into(),
    }
}

impl Formula {
    /// `None` wherever the language might give an error.
    pub fn at(&self, point: &[i64]) -> Option<i64> {
        match self {
            Formula::Name(index) => Some(point[*index]),
            Formula::Number(value) => Some(*value),
            Formula::Truth(truth) => Some((*truth).into()),
            Formula::Unary(operator, x) => operator.apply(x.at(point)?),
            Formula::Binary(operator, a, b) => match (operator, a.at(point)?) {
                (Binary::And, decided @ 0) | (Binary::Or, decided @ 1) => Some(decided),
                (_, a) => operator.apply(a, b.at(point)?),
            },
            Formula::Scaled(ratio, x) => ratio.floor_of_multiple(x.at(point)?),
            Formula::Shrunk(ratio, x) => ratio.inverse().ceiling_of_multiple(x.at(point)?),
            Formula::Table(entries, index) => entries.get(usize::try_from(index.at(point)?).ok()?).copied(),
            Formula::In(x, members) => Some(members.binary_search(&x.at(point)?).is_ok().into()),
            Formula::Recurs { subject, first, next } => {
                let wanted = subject.at(point)?;
                let mut terms = first.clone();
                while let Some(&last) = terms.last().filter(|&&last| last <= wanted) {
                    terms.push(next.at(&terms[terms.len() - first.len()..]).filter(|&next| next > last)?);
                }
                Some(terms.contains(&wanted).into())
            }
            Formula::Descent { condition, index, last } => {
                let mut number = point[0];
                for _ in 0..LONGEST_DESCENT {
                    if number <= 0 || condition.at(&[number])? == 0 {
                        return last.at(&[number]);
                    }
                    number = index.at(&[number]).filter(|&next| next < number)?;
                }
                None
            }
            Formula::Not(truth) => Some(1 - truth.at(point)?),
            Formula::If(condition, a, b) => if condition.at(point)? == 1 { a } else { b }.at(point),
            Formula::Except { points, rule, .. } => points.get(point).copied().or_else(|| rule.at(point)),
        }
    }

    /// A name or an operator counts 1, a function 2, and a number its digits.
    pub fn length(&self) -> usize {
        let of_all = |numbers: &[i64]| numbers.iter().copied().map(digits).sum::<usize>();
        match self {
            Formula::Name(_) | Formula::Truth(_) => 1,
            Formula::Number(value) => digits(*value),
            Formula::Unary(Unary::OddPart | Unary::DigitSum(_) | Unary::BitLength, x) => 3 + x.length(),
            Formula::Unary(Unary::LeastFibonacci | Unary::FibonacciCount, x) => 3 + x.length(),
            Formula::Unary(Unary::LeadingDigit(base), x) => 3 + digits(*base) + x.length(),
            Formula::Unary(_, x) => 2 + x.length(),
            Formula::Binary(_, a, b) => 1 + a.length() + b.length(),
            Formula::Scaled(ratio, x) => 1 + ratio.length() + x.length(),
            Formula::Shrunk(_, x) => 2 + x.length(),
            Formula::Table(numbers, x) => 1 + of_all(numbers) + x.length(),
            Formula::In(x, members) => {
                let of_run = |[first, last]: [i64; 2]| digits(first) + if first == last { 0 } else { digits(last) };
                1 + runs(members).map(of_run).sum::<usize>() + x.length()
            }
            Formula::Recurs { subject, first, next } => 2 + subject.length() + of_all(first) + next.length(),
            Formula::Descent { condition, index, last } => 3 + condition.length() + index.length() + last.length(),
            Formula::Not(truth) => truth.length(),
            Formula::If(condition, a, b) => 1 + condition.length() + a.length() + b.length(),
            Formula::Except { points, rule, is_truth } => {
                let listed =
                    points.iter().map(|(point, value)| of_all(point) + if *is_truth { 0 } else { digits(*value) });
                2 + listed.sum::<usize>() + rule.length()
            }
        }
    }
}
