//! Formulas for one name that runs through consecutive values: periods, recurrences, and Beatty sequences.

use hissho_base::Result;

use super::formula::{Binary, Formula, Term, linear};
use super::residues::looked_up;
use super::{FEWEST_FACTS, Fact, holds, numbers, ratios};
use crate::period;

/// First terms that a recurrence may leave to the exceptions.
const MOST_SKIPPED: usize = 4;
const LONGEST_LAG: usize = 8;
/// Terms that a recurrence must give rightly, beyond those that it starts with.
const CONFIRMATIONS: usize = 3;

pub fn candidates(facts: &[Fact], is_truth: bool) -> Result<Vec<Term>> {
    let mut pairs: Vec<_> =
        facts.iter().filter(|fact| fact.point.len() == 1).map(|it| (it.point[0], it.value)).collect();
    pairs.sort_unstable();
    let name: Term = Formula::Name(0).into();
    let values: Vec<_> = pairs.iter().map(|pair| pair.1).collect();
    let mut found = Vec::new();
    if pairs.windows(2).all(|it| it[0].0 + 1 == it[1].0)
        && let Some(period) = period::least(&values, !is_truth, |_, _| false)?
    {
        let length = period.length as i64;
        let mut entries = vec![0; period.length];
        for &(at, value) in &pairs[period.start..][..period.length] {
            entries[at.rem_euclid(length) as usize] =
                value.wrapping_sub(period.saltus.wrapping_mul(at.div_euclid(length)));
        }
        let table = looked_up(entries, &Binary::Remainder.by(&name, length), is_truth);
        let rise = linear(&[(period.saltus, &Binary::Divide.by(&name, length))], 0);
        found.push(if period.saltus == 0 { table } else { Binary::Add.of(&table, &rise) });
    }
    if !is_truth && pairs.len() >= 3 * FEWEST_FACTS && pairs.windows(2).all(|it| it[0].0 + 1 == it[1].0) {
        let ascending: Vec<_> = pairs.iter().map(|&(at, value)| Fact { point: vec![at], value }).collect();
        found.extend(super::descents::candidates(&ascending)?);
    }
    for truth in [1, 0].into_iter().filter(|_| is_truth) {
        let members: Vec<_> = pairs.iter().filter(|pair| pair.1 == truth).map(|pair| pair.0).collect();
        let sets = (0..members.len().min(MOST_SKIPPED + 1)).flat_map(|skipped| recurrences(&members[skipped..], &name));
        let searched = if 3 * members.len() <= pairs.len() { any_recurrence(&members, &name)? } else { Vec::new() };
        let sets =
            sets.chain(beatty(&members, &name)).chain(searched).chain(super::bands::of_one_name(&members, &name));
        found.extend(sets.map(|set| if truth == 1 { set } else { Formula::Not(set).into() }));
    }
    Ok(found)
}

fn recurrences(terms: &[i64], name: &Term) -> Vec<Term> {
    let earliest: Term = Formula::Name(0).into();
    let mut found = Vec::new();
    let mut add = |lag: usize, next| {
        found.push(Formula::Recurs { subject: name.clone(), first: terms[..lag].to_vec(), next }.into())
    };
    for lag in (1..=LONGEST_LAG).filter(|lag| lag + CONFIRMATIONS <= terms.len()) {
        for (a, b) in
            (0..=4).flat_map(|a| (-2..=10).map(move |b| (a, b))).filter(|&(a, b)| b != 0 && (lag > 1 || a == 0))
        {
            let mut rests = terms.windows(lag + 1).map(|it| it[lag] - a * it[lag - 1] - b * it[0]);
            // Equal steps are a matter of residues.
            if let Some(constant) = rests.next().filter(|&first| (a, b) != (0, 1) && rests.all(|rest| rest == first)) {
                add(lag, linear(&[(b, &earliest), (a, &Formula::Name(lag - 1).into())], constant));
            }
        }
    }
    for below in (2..10).filter(|_| terms.len() > CONFIRMATIONS + 1) {
        for above in below + 1..4 * below {
            let rests = || terms.windows(2).map(|it| below * it[1] - above * it[0]);
            if let (Some(least), Some(most)) = (rests().max(), rests().min())
                && least < most + below
            {
                add(1, Binary::Divide.by(&linear(&[(above, &earliest)], least), below));
            }
        }
    }
    found
}

/// Each term as any short formula of the one before.
fn any_recurrence(terms: &[i64], name: &Term) -> Result<Vec<Term>> {
    let steps: Vec<_> = terms.windows(2).map(|pair| Fact { point: vec![pair[0]], value: pair[1] }).collect();
    if steps.len() < FEWEST_FACTS {
        return Ok(Vec::new());
    }
    let found = numbers::candidates(&steps[MOST_SKIPPED / 2..].iter().collect::<Vec<_>>())?.into_iter();
    let recurrence = |next: Term| {
        let skipped = (0..=MOST_SKIPPED).find(|&skipped| holds(&next, &steps[skipped..]))?;
        Some(Formula::Recurs { subject: name.clone(), first: vec![terms[skipped]], next }.into())
    };
    Ok(found.filter_map(recurrence).collect())
}

/// The floors of the multiples of an irrational, moved by a little.
fn beatty(terms: &[i64], name: &Term) -> Vec<Term> {
    let mut found = Vec::new();
    for (first, offset) in (0..3).flat_map(|first| (-2..3).map(move |offset| (first, offset))) {
        let ratios = ratios::bounds((first..).zip(terms.iter().map(|term| term + offset)))
            .into_iter()
            .flat_map(ratios::simplest);
        for ratio in ratios.filter(|ratio| ratio.as_fraction().is_none()) {
            let moved = linear(&[(1, name)], offset);
            found.push(
                Binary::Equal.of(&moved, &Formula::Scaled(ratio, Formula::Shrunk(ratio, moved.clone()).into()).into()),
            );
        }
    }
    found
}
