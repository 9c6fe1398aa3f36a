//! Formulas that look a residue up in a table.

use hissho_base::{Result, watch};

use super::Fact;
use super::bank::Bank;
use super::formula::{Binary, Formula, Term, linear, member};

const MOST_FACTS: usize = 2_000;
const LARGEST_MODULUS: i64 = 40;
const LARGEST_OF_TWO: i64 = 8;

/// The entry for an index from 0, or for truth, whether the index is one of those that have a 1.
pub fn looked_up(entries: Vec<i64>, index: &Term, is_truth: bool) -> Term {
    match entries[..] {
        [only] if is_truth => Formula::Truth(only == 1).into(),
        [only] => Formula::Number(only).into(),
        _ if is_truth => member(index, (0..).zip(entries).filter(|it| it.1 == 1).map(|it| it.0).collect()),
        _ => Formula::Table(entries, index.clone()).into(),
    }
}

/// For integers, also after a short term has been taken out.
pub fn candidates(facts: &[&Fact], bank: &Bank, is_truth: bool) -> Result<Vec<Term>> {
    let facts = &facts[..facts.len().min(MOST_FACTS)];
    let column = |term: &Term| facts.iter().map(|fact| term.at(&fact.point)).collect::<Option<Vec<_>>>();
    let names = &bank.terms[bank.within(0)];
    let short = &bank.terms[bank.within(1)];
    let residue = |term: &Term, modulus: i64| Binary::Remainder.by(term, modulus);
    let mut indices: Vec<_> =
        short.iter().flat_map(|term| (2..=LARGEST_MODULUS).map(|size| (residue(term, size), size))).collect();
    for (a, b) in (0..names.len()).flat_map(|b| (0..b).map(move |a| (&names[a], &names[b]))) {
        for (rows, cols) in (2..=LARGEST_OF_TWO).flat_map(|rows| (2..=LARGEST_OF_TWO).map(move |cols| (rows, cols))) {
            indices.push((linear(&[(cols, &residue(a, rows)), (1, &residue(b, cols))], 0), rows * cols));
        }
        indices.extend(
            (2..=LARGEST_MODULUS)
                .flat_map(|size| (2..5).map(move |factor| (residue(&linear(&[(1, a), (factor, b)], 0), size), size))),
        );
    }
    let slopes = short.iter().filter(|_| !is_truth).filter_map(|term| Some((term, column(term)?)));
    let slopes: Vec<_> = slopes.collect();
    let mut found = Vec::new();
    for (index, size) in indices.iter().filter(|it| 3 * it.1 <= facts.len() as i64) {
        watch::check()?;
        let Some(places) = column(index) else { continue };
        let table = |taken: &dyn Fn(usize) -> i64| {
            let mut entries = vec![None; *size as usize];
            for (at, (&place, fact)) in places.iter().zip(facts).enumerate() {
                let rest = fact.value.checked_sub(taken(at))?;
                (*entries[place as usize].get_or_insert(rest) == rest).then_some(())?;
            }
            Some(looked_up(entries.into_iter().map(Option::unwrap_or_default).collect(), index, is_truth))
        };
        let sloped = || slopes.iter().find_map(|(term, values)| Some(Binary::Add.of(term, &table(&|at| values[at])?)));
        found.extend(table(&|_| 0).or_else(sloped));
    }
    Ok(found)
}
