//! Every short expression over the names, the shortest first. Those that agree on a sample of points are merged.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use hashbrown::HashSet;
use hissho_base::{Result, memory, watch};

use super::formula::{Binary, Formula, Term, Unary, number};

pub const LANES: usize = 64;
/// A value at each point of the sample.
pub type Lanes = [i32; LANES];

const MOST_TERMS: usize = 400_000;
const MOST_OPERATIONS: usize = 4;
/// With its formula and its places in hash tables.
const TERM_BYTES: usize = 1_024;

const UNARY: [Unary; 10] = {
    use Unary::*;
    [Popcount, Valuation(2), Root, Square, PowerOfTwo, BitLength, OddPart, Valuation(3), DigitSum(3), DigitSum(10)]
};
/// These are slow to compute, and so are taken only of short terms.
const UNARY_OF_SHORT: [Unary; 2] = [Unary::LeastFibonacci, Unary::FibonacciCount];
const WITH_CONSTANTS: [(Binary, Range<i64>); 7] = [
    (Binary::Add, 1..4),
    (Binary::Subtract, 1..4),
    (Binary::Remainder, 2..10),
    (Binary::Divide, 2..10),
    (Binary::Multiply, 2..4),
    (Binary::Min, 1..2),
    (Binary::Xor, 1..2),
];
const COMMUTING: [Binary; 8] = {
    use Binary::*;
    [Add, Xor, Min, Max, Distance, Multiply, BitAnd, BitOr]
};
const ORDERED: [Binary; 3] = [Binary::Subtract, Binary::Divide, Binary::Remainder];

pub struct Bank {
    pub terms: Vec<Term>,
    pub values: Vec<Lanes>,
    /// Where the terms with each number of operations end.
    ends: Vec<usize>,
    seen: HashSet<u64>,
    most: usize,
}

pub fn fingerprint(lanes: &[i32]) -> u64 {
    FixedState::default().hash_one(lanes)
}

/// A bit for each lane.
#[inline]
pub fn mask(holds: impl Fn(usize) -> bool) -> u64 {
    (0..LANES).fold(0, |mask, lane| mask | u64::from(holds(lane)) << lane)
}

#[inline]
pub fn lanes(value: impl Fn(usize) -> Option<i64>) -> Option<Lanes> {
    let mut lanes = [0; LANES];
    for (at, lane) in lanes.iter_mut().enumerate() {
        *lane = i32::try_from(value(at)?).ok()?;
    }
    Some(lanes)
}

impl Bank {
    pub fn new(sample: &[&[i64]]) -> Result<Bank> {
        let most = MOST_TERMS.min(memory::available() / TERM_BYTES);
        let values = Vec::with_capacity(most);
        let mut bank = Bank { terms: Vec::new(), values, ends: Vec::new(), seen: HashSet::new(), most };
        (0..sample[0].len()).for_each(|name| bank.add(|lane| Some(sample[lane][name]), |_| Formula::Name(name)));
        bank.ends.push(bank.terms.len());
        for operations in 1..=MOST_OPERATIONS {
            // Where the bank fills up, the lopsided expressions are the ones to lose.
            for fewer in (0..operations.div_ceil(2)).rev() {
                bank.combine(bank.level(operations - 1 - fewer), bank.level(fewer))?;
            }
            bank.wrap(bank.level(operations - 1))?;
            bank.ends.push(bank.terms.len());
        }
        Ok(bank)
    }

    /// The terms with at most so many operations.
    pub fn within(&self, operations: usize) -> Range<usize> {
        0..self.ends[operations]
    }

    fn level(&self, operations: usize) -> Range<usize> {
        operations.checked_sub(1).map_or(0, |fewer| self.ends[fewer])..self.ends[operations]
    }

    #[inline]
    fn add(&mut self, value: impl Fn(usize) -> Option<i64>, formula: impl FnOnce(&[Term]) -> Formula) {
        if self.terms.len() < self.most
            && let Some(values) = lanes(value)
            && values.iter().any(|&value| value != values[0])
            && self.seen.insert(fingerprint(&values))
        {
            self.terms.push(formula(&self.terms).into());
            self.values.push(values);
        }
    }

    fn combine(&mut self, longer: Range<usize>, shorter: Range<usize>) -> Result<()> {
        for a in longer.clone() {
            watch::check()?;
            for b in shorter.clone().filter(|&b| longer != shorter || a <= b) {
                if self.terms.len() == self.most {
                    return Ok(());
                }
                let both_ways = ORDERED.iter().flat_map(|&operator| [(operator, a, b), (operator, b, a)]);
                for (operator, a, b) in COMMUTING.iter().map(|&operator| (operator, a, b)).chain(both_ways) {
                    let left = self.values[a];
                    let right = self.values[b];
                    let value = |lane: usize| operator.apply(left[lane].into(), right[lane].into());
                    self.add(value, |terms| Formula::Binary(operator, terms[a].clone(), terms[b].clone()));
                }
            }
        }
        Ok(())
    }

    fn wrap(&mut self, inner: Range<usize>) -> Result<()> {
        let constants: Vec<_> = (0..10).map(number).collect();
        for at in inner {
            watch::check()?;
            let values = self.values[at];
            for (operator, constant) in
                WITH_CONSTANTS.into_iter().flat_map(|(it, all)| all.map(move |constant| (it, constant)))
            {
                let value = |lane: usize| operator.apply(values[lane].into(), constant);
                let constant = constants[constant as usize].clone();
                self.add(value, |terms| match operator {
                    Binary::Multiply => Formula::Binary(operator, constant, terms[at].clone()),
                    _ => Formula::Binary(operator, terms[at].clone(), constant),
                });
            }
            let is_short = self.ends.get(1).is_none_or(|&end| at < end);
            for operator in UNARY.into_iter().chain(UNARY_OF_SHORT.into_iter().filter(|_| is_short)) {
                self.add(
                    |lane| operator.apply(values[lane].into()),
                    |terms| Formula::Unary(operator, terms[at].clone()),
                );
            }
        }
        Ok(())
    }
}
