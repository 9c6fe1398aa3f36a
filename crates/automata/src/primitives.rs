//! The automata from which all others are made. Each is written from the highest digit down.

use std::hash::Hash;

use hissho_base::Result;
use num_bigint::BigInt;

use crate::automaton::{count_letters, explore};
use crate::{Automaton, Budget, Numeration, Order, System, Track};

/// Functions of natural numbers that go by their digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Function {
    Xor,
    And,
    Or,
    /// The place of the lowest digit that is not 0, or 0.
    LowestPlace,
    HighestPlace,
    LeadingDigit,
    /// The number with one more 0 below its digits.
    Shift,
    DigitSumModulo(u16),
    /// The sum of the digits, or this if that is less.
    DigitSumUpTo(u16),
}

/// A number so far: so many times the current place, and so many times the one below.
type Prefix = [i64; 2];

struct Builder<'a> {
    system: System,
    tracks: Vec<Track>,
    budget: &'a Budget,
}

impl Builder<'_> {
    fn new(numeration: Numeration, tracks: Vec<Track>, budget: &Budget) -> Builder<'_> {
        Builder { system: System { numeration, order: Order::HighestFirst }, tracks, budget }
    }

    /// `step` gets a digit of each track.
    fn build<S: Hash + Eq + Clone>(
        &self,
        start: S,
        step: impl Fn(&S, &[i64]) -> Option<S>,
        is_accepting: impl Fn(&S) -> bool,
    ) -> Result<Automaton> {
        let count = self.tracks.len();
        let spelt = |letter| self.system.spelt(letter, count).map(|digit| digit as i64);
        let digits: Vec<_> = (0..count_letters(self.system, count)?).flat_map(spelt).collect();
        let step = |state: &Option<S>, letter: usize| step(state.as_ref()?, &digits[letter * count..][..count]);
        let is_accepting = |state: &Option<S>| state.as_ref().is_some_and(&is_accepting);
        explore(self.system, self.tracks.clone(), self.budget, Some(start), step, is_accepting, |_| 1)?
            .only_valid(self.budget)
    }

    /// After the last digit, its first item is the number.
    fn extended(&self, [current, below]: Prefix, digit: i64) -> Prefix {
        let [a, b] = self.system.numeration.recurrence();
        [a * current + below + digit, b * current]
    }

    /// The graph of a function of one number that `fold` takes from its digits, and that is at most `most`.
    fn summary(&self, most: i64, fold: impl Fn(i64, i64) -> i64) -> Result<Automaton> {
        let step = |&(summary, result): &(i64, Prefix), digits: &[i64]| {
            let result = self.extended(result, digits[1]);
            (result[0] <= most).then(|| (fold(summary, digits[0]), result))
        };
        self.build((0, [0, 0]), step, |(summary, result)| *summary == result[0])
    }
}

fn weighted(factors: &[i64], digits: &[i64]) -> i64 {
    factors.iter().zip(digits).map(|(factor, digit)| factor * digit).sum()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sum {
    Open(Prefix),
    /// So far from 0 that no digit can bring it back.
    Settled {
        is_positive: bool,
    },
}

/// Whether the multiples of the tracks and the constant add up to at least 0, or else to just 0.
pub(crate) fn comparison(
    numeration: Numeration,
    terms: &[(Track, i64)],
    constant: i64,
    is_equation: bool,
    budget: &Budget,
) -> Result<Automaton> {
    let (tracks, factors): (_, Vec<_>) = terms.iter().copied().unzip();
    let builder = Builder::new(numeration, tracks, budget);
    // With `growth` the larger root of the places' recurrence, a step multiplies `size = current + below / growth` by it,
    // and adds at most `most`. In base k the size is the sum. Otherwise the sum is a mean of the size and its conjugate,
    // with the weights `growth²` and 1, and the conjugate never passes `drift`. Rounding can only cost states.
    let [a, b] = numeration.recurrence().map(|it| it as f64);
    let growth = (a + (a * a + 4.0 * b).sqrt()) / 2.0;
    let of_sign = |sign: i64| factors.iter().map(|factor| (sign * factor).max(0)).sum::<i64>();
    let most = (of_sign(1).max(of_sign(-1)) * (numeration.radix() as i64 - 1)) as f64;
    let drift = most / (1.0 - 1.0 / growth);
    let margin = constant.abs() as f64;
    let settled = (most / (growth - 1.0)).max(margin + b * (margin + drift) / (growth * growth)) + 0.5;
    let step = |sum: &Sum, digits: &[i64]| {
        let Sum::Open(prefix) = *sum else { return Some(*sum) };
        let prefix = builder.extended(prefix, weighted(&factors, digits));
        let size = prefix[0] as f64 + prefix[1] as f64 / growth;
        Some(if size.abs() > settled { Sum::Settled { is_positive: size > 0.0 } } else { Sum::Open(prefix) })
    };
    builder.build(Sum::Open([0, 0]), step, |sum| match *sum {
        Sum::Open([sum, _]) if is_equation => sum + constant == 0,
        Sum::Open([sum, _]) => sum + constant >= 0,
        Sum::Settled { is_positive } => is_positive && !is_equation,
    })
}

/// Whether such a sum is a multiple of the modulus.
pub(crate) fn congruence(
    numeration: Numeration,
    terms: &[(Track, i64)],
    constant: i64,
    modulus: i64,
    budget: &Budget,
) -> Result<Automaton> {
    let (tracks, factors): (_, Vec<_>) = terms.iter().copied().unzip();
    let builder = Builder::new(numeration, tracks, budget);
    let step = |prefix: &Prefix, digits: &[i64]| {
        Some(builder.extended(*prefix, weighted(&factors, digits)).map(|it| it.rem_euclid(modulus)))
    };
    builder.build([0, 0], step, |prefix| (prefix[0] + constant) % modulus == 0)
}

/// Whether the track holds this natural number.
pub(crate) fn constant(numeration: Numeration, track: Track, number: &BigInt, budget: &Budget) -> Result<Automaton> {
    let wanted: Vec<_> = numeration.digits(number).into_iter().rev().map(|digit| digit as i64).collect();
    let step = |&read: &usize, digits: &[i64]| match digits[0] {
        0 if read == 0 => Some(0),
        digit => (wanted.get(read) == Some(&digit)).then_some(read + 1),
    };
    Builder::new(numeration, vec![track], budget).build(0, step, |&read| read == wanted.len())
}

impl Function {
    /// On a track for each argument, and then one for the result.
    pub(crate) fn graph(self, numeration: Numeration, budget: &Budget) -> Result<Automaton> {
        let unary = Builder::new(numeration, vec![0, 1], budget);
        let digitwise = |operate: fn(i64, i64) -> i64| {
            let step = |(): &(), digits: &[i64]| (operate(digits[0], digits[1]) == digits[2]).then_some(());
            Builder::new(numeration, vec![0, 1, 2], budget).build((), step, |()| true)
        };
        match self {
            Function::Xor => digitwise(|a, b| a ^ b),
            Function::And => digitwise(|a, b| a & b),
            Function::Or => digitwise(|a, b| a | b),
            Function::LowestPlace => {
                let step = |&(has_begun, is_marked): &(bool, bool), digits: &[i64]| match *digits {
                    [0, 0] => Some((has_begun, is_marked)),
                    [digit, mark @ (0 | 1)] if digit > 0 && !is_marked => Some((true, mark == 1)),
                    _ => None,
                };
                unary.build((false, false), step, |(has_begun, is_marked)| has_begun == is_marked)
            }
            Function::HighestPlace => {
                let step = |&has_begun: &bool, digits: &[i64]| {
                    (digits[1] == i64::from(digits[0] > 0 && !has_begun)).then_some(has_begun || digits[0] > 0)
                };
                unary.build(false, step, |_| true)
            }
            Function::Shift => unary.build(0, |&due, digits| (digits[0] == due).then_some(digits[1]), |&due| due == 0),
            Function::LeadingDigit => {
                unary.summary(numeration.radix() as i64, |leading, digit| if leading > 0 { leading } else { digit })
            }
            Function::DigitSumModulo(size) => unary.summary(size.into(), |sum, digit| (sum + digit) % i64::from(size)),
            Function::DigitSumUpTo(most) => unary.summary(most.into(), |sum, digit| (sum + digit).min(most.into())),
        }
    }
}
