//! Truth that comes in bands: a few runs of one name, or runs that repeat at each power of a base.

use hissho_base::{Result, watch};

use super::Fact;
use super::bank::Bank;
use super::formula::{Binary, Formula, Term, Unary, number};

const MOST_RUNS: usize = 8;
const LARGEST_BASE: i64 = 100;
const MOST_FOUND: usize = 40;

/// The ends of each stretch of consecutive numbers.
pub fn runs(ascending: &[i64]) -> impl Iterator<Item = [i64; 2]> {
    ascending.chunk_by(|a, b| a + 1 == *b).map(|run| [run[0], run[run.len() - 1]])
}

/// Where one name holds the truth in a few long runs.
pub fn of_one_name(members: &[i64], name: &Term) -> Option<Term> {
    let count = runs(members).count();
    ((1..=MOST_RUNS).contains(&count) && members.len() >= 3 * count)
        .then(|| Formula::In(name.clone(), members.to_vec()).into())
}

/// Where the leading digit of a short term decides, by being at least some digit.
pub fn geometric(facts: &[&Fact], sample: &[&Fact], bank: &Bank) -> Result<Vec<Term>> {
    let mut found = Vec::new();
    for (term, values) in bank.terms.iter().zip(&bank.values).take(bank.within(2).end) {
        watch::check()?;
        let largest = values.iter().copied().max().unwrap_or(0);
        for base in (3..=LARGEST_BASE).take_while(|&base| base < largest.into()) {
            let digit = Unary::LeadingDigit(base);
            let of_sample =
                sample.iter().zip(values).map(|(fact, &value)| Some((digit.apply(value.into())?, fact.value)));
            let of_all = facts.iter().map(|fact| Some((digit.apply(term.at(&fact.point)?)?, fact.value)));
            let Some((least, is_rising)) = threshold(of_sample).and_then(|_| threshold(of_all)) else { continue };
            let digit: Term = Formula::Unary(digit, term.clone()).into();
            found.push(if is_rising {
                Binary::AtMost.of(&number(least), &digit)
            } else {
                Binary::Less.by(&digit, least)
            });
        }
        if found.len() >= MOST_FOUND {
            break;
        }
    }
    Ok(found)
}

/// Of pairs of a digit and a truth: the least digit of the upper kind, and whether that kind is true.
fn threshold(pairs: impl Iterator<Item = Option<(i64, i64)>>) -> Option<(i64, bool)> {
    let mut spans = [[i64::MAX, i64::MIN]; 2];
    for pair in pairs {
        let (digit, truth) = pair?;
        let [low, high] = spans[truth as usize];
        spans[truth as usize] = [low.min(digit), high.max(digit)];
        if spans[0][0] <= spans[1][1] && spans[1][0] <= spans[0][1] {
            return None;
        }
    }
    Some((spans[0][0].max(spans[1][0]), spans[1][0] > spans[0][0]))
}
