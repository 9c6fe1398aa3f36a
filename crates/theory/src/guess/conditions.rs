//! Formulas for truth. It finds short conditions that all points of one kind meet, and joins as many as shut the others out.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use hissho_base::{Result, watch};

use super::bank::{Bank, LANES, fingerprint, mask};
use super::formula::{Binary, Formula, Term, member, negated};
use super::{Fact, ratios, spread};

const HALF: usize = LANES / 2;
const MOST_CONDITIONS: usize = 2_500;
const MOST_MEMBERS: usize = 256;
const MOST_OUTSIDERS: usize = 2_048;
const MOST_JOINED: usize = 4;
const MOST_FOUND: usize = 600;
/// The outsiders that one condition may let in, and still be tried with exceptions.
const SLIPS: u32 = 3;

/// The points where the formula must hold, and the others. The lanes are theirs in the bank.
struct Side<'a> {
    bank: &'a Bank,
    members: Vec<&'a Fact>,
    outsiders: Vec<&'a Fact>,
    own: Range<usize>,
    others: Range<usize>,
}

/// A condition that every member meets, with a bit for each outsider that meets it too.
struct Sieve {
    condition: Term,
    length: usize,
    passed: Vec<u64>,
}

pub fn candidates(facts: &[&Fact]) -> Result<Vec<Term>> {
    let mut found: Vec<Term> = [false, true].map(|truth| Formula::Truth(truth).into()).into();
    let (holding, failing): (Vec<&Fact>, Vec<&Fact>) = facts.iter().partition(|fact| fact.value == 1);
    if holding.is_empty() || failing.is_empty() {
        return Ok(found);
    }
    let sample = [spread(&holding, HALF), spread(&failing, HALF)].concat();
    let bank = Bank::new(&sample.iter().map(|fact| &fact.point[..]).collect::<Vec<_>>())?;
    let side = |members, outsiders, own, others| {
        let some = |facts: &[_], most: usize| spread(facts, facts.len().min(most));
        Side {
            bank: &bank,
            members: some(members, MOST_MEMBERS),
            outsiders: some(outsiders, MOST_OUTSIDERS),
            own,
            others,
        }
    };
    found.extend(side(&holding, &failing, 0..HALF, HALF..LANES).covers()?);
    found.extend(side(&failing, &holding, HALF..LANES, 0..HALF).covers()?.iter().map(negated));
    found.extend(super::residues::candidates(facts, &bank, true)?);
    found.extend(super::bands::geometric(facts, &sample, &bank)?);
    Ok(found)
}

fn passing(a: &[u64], b: &[u64]) -> u32 {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones()).sum()
}

impl Side<'_> {
    /// Each holds in the members' lanes, and comes with the lanes where it holds.
    fn conditions(&self) -> Vec<(Term, u64)> {
        let terms = &self.bank.terms;
        let values = &self.bank.values;
        let mut found = Vec::new();
        let own_lanes = mask(|lane| self.own.contains(&lane));
        let mut offer = |holds: u64, condition: &dyn Fn() -> Term| {
            if holds & own_lanes == own_lanes && holds != u64::MAX {
                found.push((condition(), holds));
            }
        };
        let mut first_alike = HashMap::new();
        for (at, (term, lanes)) in terms.iter().zip(values).enumerate() {
            let own = &lanes[self.own.clone()];
            let alike = *first_alike.entry(fingerprint(own)).or_insert(at);
            if own.iter().all(|&value| value == own[0]) {
                offer(mask(|lane| lanes[lane] == own[0]), &|| Binary::Equal.by(term, own[0].into()));
            } else if alike != at {
                offer(mask(|lane| lanes[lane] == values[alike][lane]), &|| Binary::Equal.of(&terms[alike], term));
            }
        }
        for (term, lanes) in terms.iter().zip(values).take(self.bank.within(2).end) {
            let mut taken = lanes[self.own.clone()].to_vec();
            taken.sort_unstable();
            taken.dedup();
            let least = taken[0];
            let most = taken[taken.len() - 1];
            if (2..=(self.members.len() / 4).min(6)).contains(&taken.len()) {
                offer(mask(|lane| taken.contains(&lanes[lane])), &|| {
                    member(term, taken.iter().map(|&it| it.into()).collect())
                });
            }
            offer(mask(|lane| lanes[lane] <= most), &|| Binary::AtMost.by(term, most.into()));
            offer(mask(|lane| lanes[lane] >= least), &|| {
                Binary::AtMost.of(&Formula::Number(least.into()).into(), term)
            });
            for avoided in [0, 1, 2, lanes[self.others.start]] {
                offer(mask(|lane| lanes[lane] != avoided), &|| Binary::Unequal.by(term, avoided.into()));
            }
        }
        for (a, b) in self.bank.within(1).flat_map(|a| self.bank.within(1).map(move |b| (a, b))) {
            for operator in [Binary::Unequal, Binary::Less, Binary::AtMost] {
                let holds = mask(|lane| operator.apply(values[a][lane].into(), values[b][lane].into()) == Some(1));
                offer(holds, &|| operator.of(&terms[a], &terms[b]));
            }
        }
        found
    }

    /// `a == floor(factor * b)` and `a <= floor(factor * b)`, for short `a` and `b`.
    fn fitted(&self) -> Result<Vec<Term>> {
        let column =
            |term: &Term, facts: &[&Fact]| facts.iter().map(|fact| term.at(&fact.point)).collect::<Option<Vec<_>>>();
        let short = self.bank.terms[self.bank.within(1)].iter();
        let columns: Vec<_> =
            short.filter_map(|it| Some((it, column(it, &self.members)?, column(it, &self.outsiders)?))).collect();
        let mut found = Vec::new();
        for ((a, inside, outside), (b, by_inside, by_outside)) in
            columns.iter().flat_map(|a| columns.iter().map(move |b| (a, b)))
        {
            watch::check()?;
            let mut add = |operator: Binary, bounds: Option<Range<f64>>| {
                let ratios = bounds.into_iter().flat_map(ratios::simplest);
                found.extend(ratios.map(|ratio| operator.of(a, &Formula::Scaled(ratio, Term::clone(b)).into())));
            };
            add(Binary::Equal, ratios::bounds(by_inside.iter().copied().zip(inside.iter().copied())));
            let slope = |(&a, &b): (&i64, &i64)| a as f64 / b as f64;
            let steepest = inside.iter().zip(by_inside).map(slope).fold(0.0, f64::max);
            let flattest = outside
                .iter()
                .zip(by_outside)
                .map(slope)
                .try_fold(f64::MAX, |least, it| (it > steepest).then(|| it.min(least)));
            add(Binary::AtMost, flattest.map(|flattest| steepest..flattest));
        }
        found.sort_by_cached_key(|condition| condition.length());
        found.truncate(MOST_FOUND);
        Ok(found)
    }

    /// The shortest first. Those that agree on the data are merged, unless they differ in a fitted factor.
    fn sieves(&self) -> Result<Vec<Sieve>> {
        let mut conditions = self.conditions();
        conditions.sort_by_cached_key(|it| it.0.length());
        // The sample cannot tell those apart that shut out all of its outsiders.
        let (whole, mut partial): (Vec<_>, Vec<_>) =
            conditions.into_iter().partition(|it| it.1.count_ones() as usize == HALF);
        let mut masks = HashSet::new();
        let mut seen = HashSet::new();
        let mut sieves = Vec::new();
        partial.retain(|it| masks.insert(it.1));
        let plain =
            [whole, partial].into_iter().flat_map(|all| all.into_iter().take(MOST_CONDITIONS)).map(|it| (it.0, false));
        for (condition, is_fitted) in plain.chain(self.fitted()?.into_iter().map(|it| (it, true))) {
            watch::check()?;
            if self.members.iter().all(|fact| condition.at(&fact.point) == Some(1)) {
                let word =
                    |facts: &[&Fact]| mask(|at| facts.get(at).is_some_and(|it| condition.at(&it.point) != Some(0)));
                let passed: Vec<_> = self.outsiders.chunks(LANES).map(word).collect();
                if is_fitted || passed.iter().all(|&word| word == 0) || seen.insert(passed.clone()) {
                    sieves.push(Sieve { length: condition.length(), condition, passed });
                }
            }
        }
        sieves.sort_by_key(|sieve| sieve.length);
        Ok(sieves)
    }

    fn covers(&self) -> Result<Vec<Term>> {
        let sieves = self.sieves()?;
        let alone = sieves.iter().filter(|it| passing(&it.passed, &it.passed) <= SLIPS);
        let mut found: Vec<_> = alone.take(MOST_FOUND).map(|it| it.condition.clone()).collect();
        let partial: Vec<_> = sieves.iter().filter(|it| it.passed.iter().any(|&word| word != 0)).collect();
        for (at, b) in partial.iter().enumerate() {
            watch::check()?;
            let partner = partial[..at].iter().find(|a| a.passed.iter().zip(&b.passed).all(|(a, b)| a & b == 0));
            found.extend(
                partner.filter(|_| found.len() < 2 * MOST_FOUND).map(|a| Binary::And.of(&a.condition, &b.condition)),
            );
        }
        // Longer conjunctions greedily, by what each further condition shuts out for its length.
        for first in partial.iter().take(LANES) {
            let mut joined = first.condition.clone();
            let mut passed = first.passed.clone();
            for _ in 1..MOST_JOINED {
                let left = passing(&passed, &passed) as usize;
                let gain = |it: &&&Sieve| 1_000 * (left - passing(&passed, &it.passed) as usize) / it.length;
                let Some(next) = partial.iter().rev().max_by_key(gain).filter(|_| left > 0) else { break };
                joined = Binary::And.of(&joined, &next.condition);
                passed.iter_mut().zip(&next.passed).for_each(|(word, other)| *word &= other);
            }
            found.extend(passed.iter().all(|&word| word == 0).then_some(joined));
        }
        Ok(found)
    }
}
