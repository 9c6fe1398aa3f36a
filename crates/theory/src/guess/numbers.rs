//! Formulas for integers. It works backward from the data: take a short term out, and look the rest up in the bank.

use hashbrown::HashMap;
use hissho_base::{Result, watch};
use num_integer::Integer;

use super::bank::{Bank, LANES, Lanes, lanes, mask};
use super::formula::{Binary, Formula, Term, linear, number};
use super::{Fact, ratios, spread};

/// Of each kind of candidate, only the first so many are made.
const MOST_OF_A_KIND: usize = 400;
const MOST_SECOND_STEPS: usize = 40;
/// The lanes in which a term may be wrong, and still be tried with exceptions.
const SLIPS: u32 = 4;

/// Two weighted sums of the lanes, whose weights add up to 0. So the terms `k * x + c` all have the same quotient, and
/// the sums of a difference are the differences of the sums.
#[derive(Clone, Copy)]
struct Shadow(i64, i64);

impl Shadow {
    fn shape(self) -> u64 {
        (self.0 as f64 / self.1 as f64).to_bits()
    }

    fn less(self, factor: i64, other: Shadow) -> Shadow {
        Shadow(self.0 - factor * other.0, self.1 - factor * other.1)
    }
}

struct Search<'a> {
    bank: &'a Bank,
    weights: [(i64, i64); LANES],
    shadows: Vec<Shadow>,
    /// The shortest term of each shape.
    by_shape: HashMap<u64, usize>,
}

pub fn candidates(facts: &[&Fact]) -> Result<Vec<Term>> {
    let sample = spread(facts, LANES);
    let Some(target) = lanes(|lane| Some(sample[lane].value)) else { return Ok(Vec::new()) };
    let bank = Bank::new(&sample.iter().map(|fact| &fact.point[..]).collect::<Vec<_>>())?;
    let search = Search::new(&bank);
    let mut found = vec![number(target[0].into())];
    found.extend(search.one_step(&target, bank.terms.len())?);
    found.extend(search.two_steps(&target)?);
    found.extend(search.over_a_name(&target)?);
    found.extend(by_cases(&bank, &target));
    for term in &bank.terms[bank.within(1)] {
        let bounds = ratios::bounds(facts.iter().filter_map(|fact| Some((term.at(&fact.point)?, fact.value))));
        found.extend(bounds.into_iter().flat_map(ratios::simplest).map(|it| Formula::Scaled(it, term.clone()).into()));
    }
    found.extend(super::residues::candidates(facts, &bank, false)?);
    Ok(found)
}

fn less(target: &Lanes, factor: i64, term: &Lanes) -> Option<Lanes> {
    lanes(|lane| Some(i64::from(target[lane]) - factor * i64::from(term[lane])))
}

impl<'a> Search<'a> {
    fn new(bank: &'a Bank) -> Search<'a> {
        let mut chance = fastrand::Rng::with_seed(0);
        let mut weights: [(i64, i64); LANES] =
            std::array::from_fn(|_| (chance.i64(-99_999..99_999), chance.i64(-99_999..99_999)));
        weights[0] = weights[1..].iter().fold((0, 0), |sum, weight| (sum.0 - weight.0, sum.1 - weight.1));
        let mut search = Search { bank, weights, shadows: Vec::new(), by_shape: HashMap::new() };
        search.shadows = bank.values.iter().map(|values| search.shadow(values)).collect();
        search.by_shape = search.shadows.iter().enumerate().rev().map(|(at, shadow)| (shadow.shape(), at)).collect();
        search
    }

    fn shadow(&self, values: &Lanes) -> Shadow {
        let weighted = values.iter().zip(&self.weights).map(|(&value, weight)| (i64::from(value), weight));
        weighted.fold(Shadow(0, 0), |sum, (value, weight)| Shadow(sum.0 + value * weight.0, sum.1 + value * weight.1))
    }

    /// The factor, the term and the constant that give these values. `values` is called only where that is likely.
    fn look_up(&self, shadow: Shadow, values: impl FnOnce() -> Option<Lanes>) -> Option<(i64, &Term, i64)> {
        let at = *self.by_shape.get(&shadow.shape())?;
        let factor = shadow.0.checked_div(self.shadows[at].0)?;
        let rest = less(&values()?, factor, &self.bank.values[at])?;
        rest.iter().all(|&it| it == rest[0]).then(|| (factor, &self.bank.terms[at], rest[0].into()))
    }

    fn affine(&self, values: &Lanes) -> Option<Term> {
        self.look_up(self.shadow(values), || Some(*values))
            .map(|(factor, term, constant)| linear(&[(factor, term)], constant))
    }

    /// Adds, subtracts, xors or divides out each of the bank's first `count` terms.
    fn one_step(&self, target: &Lanes, count: usize) -> Result<Vec<Term>> {
        let shadow = self.shadow(target);
        let mut found = Vec::from_iter(self.affine(target));
        let mut sums = Vec::new();
        let mut others = Vec::new();
        for (at, (term, values)) in self.bank.terms.iter().zip(&self.bank.values).enumerate().take(count) {
            watch::check()?;
            for factor in [1, -1, 2, -2, 3, 4].into_iter().take(if at < self.bank.within(2).end { 6 } else { 2 }) {
                if sums.len() < MOST_OF_A_KIND
                    && let Some((times, rest, constant)) =
                        self.look_up(shadow.less(factor, self.shadows[at]), || less(target, factor, values))
                {
                    sums.push(linear(&[(factor, term), (times, rest)], constant));
                }
            }
            if others.len() < MOST_OF_A_KIND {
                let quotient = |lane: usize| {
                    (target[lane].checked_rem(values[lane])? == 0).then(|| (target[lane] / values[lane]).into())
                };
                others.extend(
                    self.affine(&std::array::from_fn(|lane| target[lane] ^ values[lane]))
                        .map(|rest| Binary::Xor.of(term, &rest)),
                );
                others.extend(
                    lanes(quotient).and_then(|rest| self.affine(&rest)).map(|rest| Binary::Multiply.of(term, &rest)),
                );
            }
        }
        found.extend(sums.into_iter().chain(others));
        Ok(found)
    }

    /// Where taking a short term out leaves multiples of a name, such as a parameter, looks the quotients up.
    fn over_a_name(&self, target: &Lanes) -> Result<Vec<Term>> {
        let Bank { terms, values, .. } = self.bank;
        let mut found = Vec::new();
        for (at, name) in self.bank.within(2).flat_map(|at| self.bank.within(0).map(move |name| (at, name))) {
            watch::check()?;
            let quotient = |lane: usize| {
                let rest = i64::from(target[lane]) - i64::from(values[at][lane]);
                let by = i64::from(values[name][lane]);
                (rest.checked_rem(by)? == 0).then(|| rest / by)
            };
            let inner = lanes(quotient).filter(|_| found.len() < MOST_OF_A_KIND).and_then(|it| self.affine(&it));
            found.extend(inner.map(|inner| Binary::Add.of(&terms[at], &Binary::Multiply.of(&terms[name], &inner))));
        }
        Ok(found)
    }

    /// Where taking a term or a constant out leaves multiples of one number, goes on with the quotients.
    fn two_steps(&self, target: &Lanes) -> Result<Vec<Term>> {
        let mut found = Vec::new();
        let mut steps = 0;
        let short = self.bank.within(2);
        let terms = short.clone().flat_map(|at| [(1, at, 0), (-1, at, 0)]);
        for (factor, at, constant) in
            [-2, -1, 1, 2].map(|constant| (0, 0, constant)).into_iter().chain([(0, 0, 0)]).chain(terms)
        {
            let Some(rest) = self.bank.values.get(at).and_then(|values| less(target, factor, values)) else { continue };
            let common = rest.iter().fold(0, |common: i64, &value| common.gcd(&(i64::from(value) - constant)));
            if steps < MOST_SECOND_STEPS && (common > 1 || common == 1 && constant != 0) {
                steps += 1;
                let Some(quotients) = lanes(|lane| Some((i64::from(rest[lane]) - constant) / common)) else { continue };
                let inner = self.one_step(&quotients, short.end)?;
                found.extend(
                    inner
                        .iter()
                        .take(8)
                        .map(|inner| linear(&[(factor, &self.bank.terms[at]), (common, inner)], constant)),
                );
            }
        }
        Ok(found)
    }
}

/// The terms that are nearly right, and pairs that are each right on one side of a short condition.
fn by_cases(bank: &Bank, target: &Lanes) -> Vec<Term> {
    let constants = (0..4).map(|value| (number(value), mask(|lane| i64::from(target[lane]) == value)));
    let terms = bank
        .terms
        .iter()
        .zip(&bank.values)
        .map(|(term, values)| (term.clone(), mask(|lane| values[lane] == target[lane])));
    let mut seen = hashbrown::HashSet::new();
    let right: Vec<_> =
        constants.chain(terms).filter(|it| it.1.count_ones() >= 6 && seen.insert(it.1)).take(20_000).collect();
    let mut found: Vec<_> =
        right.iter().filter(|it| it.1.count_zeros() <= SLIPS).map(|it| it.0.clone()).take(MOST_OF_A_KIND).collect();
    let terms = &bank.terms;
    let values = &bank.values;
    let constants = bank.within(2).flat_map(|at| {
        (0..2).map(move |it| (Binary::Equal.by(&terms[at], it.into()), mask(|lane| values[at][lane] == it)))
    });
    let pairs = bank.within(1).flat_map(|a| bank.within(0).map(move |b| (a, b)));
    let pairs =
        pairs.map(|(a, b)| (Binary::AtMost.of(&terms[a], &terms[b]), mask(|lane| values[a][lane] <= values[b][lane])));
    seen.clear();
    for (condition, holds) in
        pairs.chain(constants).filter(|it| (6..=58).contains(&it.1.count_ones()) && seen.insert(it.1))
    {
        let right_on =
            |lanes: u64| right.iter().find(|it| it.1 & lanes == lanes && it.1 != u64::MAX).map(|it| it.0.clone());
        if found.len() < 2 * MOST_OF_A_KIND
            && let Some(then) = right_on(holds)
            && let Some(otherwise) = right_on(!holds)
        {
            found.push(Formula::If(condition, then, otherwise).into());
        }
    }
    found
}
