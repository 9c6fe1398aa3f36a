//! Conjectures: short formulas that fit a table.
//!
//! The points are ranked by their distance from the origin. The outer fifth is held back, and only tests. The innermost
//! ones are often irregular, so the searches skip them, and they may become exceptions.

mod bands;
mod bank;
mod conditions;
mod descents;
mod formula;
mod numbers;
mod ratios;
mod residues;
mod sequences;
mod text;

use std::collections::{BTreeMap, HashMap};

use hissho_base::{Result, watch};

use formula::Formula;
pub use formula::Term;
pub use text::Name;

/// With fewer, nothing is left to test on.
pub const FEWEST_FACTS: usize = 10;
const MOST_SEARCHED: usize = 20_000;
const MOST_KEPT: usize = 60;
/// Beyond this, a formula's own arithmetic could overflow.
const LARGEST_NUMBER: u64 = 1 << 40;

#[derive(Clone)]
pub struct Fact {
    pub point: Vec<i64>,
    /// For truth, 1 or 0.
    pub value: i64,
}

pub fn holds(formula: &Term, facts: &[Fact]) -> bool {
    facts.iter().all(|fact| formula.at(&fact.point) == Some(fact.value))
}

/// Whether they say the same, as far as points well beyond the facts show. Equations with fitted factors hold too seldom
/// for that to tell them apart.
pub fn are_alike(a: &Term, b: &Term, facts: &[Fact], is_truth: bool) -> bool {
    let further = |fact: &Fact, factor: i64| fact.point.iter().map(|it| it * factor + factor / 4).collect::<Vec<_>>();
    let mut points = facts.iter().rev().take(2_000).flat_map(|fact| [3, 5, 17, 64].map(|factor| further(fact, factor)));
    let names: Vec<_> = (0..facts[0].point.len()).map(|at| Name::number(format!("x{at}"))).collect();
    let is_fitted = |formula: &Term| is_truth && formula.as_mathematics(&names).is_some();
    // Where one of them overflows, it says nothing.
    let agree = |point: Vec<i64>| a.at(&point).zip(b.at(&point)).is_none_or(|(a, b)| a == b);
    a.text(&names) == b.text(&names) || !is_fitted(a) && !is_fitted(b) && points.all(agree)
}

/// So many of the facts, from all over. If they are fewer, they repeat.
fn spread<'a>(facts: &[&'a Fact], count: usize) -> Vec<&'a Fact> {
    let mut shuffled = facts.to_vec();
    fastrand::Rng::with_seed(0).shuffle(&mut shuffled);
    shuffled.into_iter().cycle().take(count).collect()
}

fn counts(facts: &[Fact]) -> HashMap<i64, usize> {
    let mut counts = HashMap::new();
    facts.iter().for_each(|fact| *counts.entry(fact.value).or_default() += 1);
    counts
}

/// The longest formula that is much shorter than these facts. A symbol can say about 3 bits, and must explain 5.
pub fn longest(facts: &[Fact]) -> usize {
    let bits: f64 =
        counts(facts).values().map(|&count| count as f64 * (facts.len() as f64 / count as f64).log2()).sum();
    (facts.len() / 4).min(4 + bits as usize / 5)
}

/// The formulas of at most this length that fit every fact, the shortest first.
pub fn conjectures(facts: &mut [Fact], is_truth: bool, longest: usize) -> Result<Vec<Term>> {
    let size = |numbers: &[i64]| numbers.iter().map(|it| it.unsigned_abs()).max().unwrap_or(0);
    if facts.len() < FEWEST_FACTS
        || facts.iter().any(|it| size(&it.point).max(it.value.unsigned_abs()) > LARGEST_NUMBER)
    {
        return Ok(Vec::new());
    }
    facts.sort_by_cached_key(|fact| (size(&fact.point), fact.point.iter().map(|it| it.abs()).sum::<i64>()));
    let (searched, held_back) = facts.split_at((facts.len() * 4 / 5).min(MOST_SEARCHED));
    // Truth may be rare, so each of its two values loses its own first quarter.
    let kind = |fact: &Fact| if is_truth { fact.value } else { 0 };
    let of_kind = |wanted| {
        let all: Vec<_> = searched.iter().filter(|fact| kind(fact) == wanted).collect();
        all[all.len() / 4..].to_vec()
    };
    let regular = [of_kind(0), of_kind(1)].concat();
    let mut candidates = if is_truth { conditions::candidates(&regular) } else { numbers::candidates(&regular) }?;
    candidates.extend(sequences::candidates(searched, is_truth)?);
    candidates.sort_by_cached_key(|formula| formula.length());
    let informative = searched.len() - counts(searched).into_values().max().unwrap_or(0);
    let mut found = Vec::new();
    for rule in candidates.iter().take_while(|rule| rule.length() <= longest) {
        watch::check()?;
        let whole = with_exceptions(rule, searched, is_truth, longest, informative);
        found.extend(whole.filter(|whole| {
            found.len() < 10 * MOST_KEPT && holds(whole, &held_back[..held_back.len().min(MOST_SEARCHED)])
        }));
    }
    found.sort_by_cached_key(|formula| formula.length());
    Ok(found.into_iter().take(MOST_KEPT).filter(|formula| watch::is_calm() && holds(formula, held_back)).collect())
}

/// Exceptions must be few beside the facts that the rule explains, unless they all lie near the origin.
fn with_exceptions(rule: &Term, facts: &[Fact], is_truth: bool, longest: usize, informative: usize) -> Option<Term> {
    let wrong = facts.iter().enumerate().filter(|(_, fact)| rule.at(&fact.point) != Some(fact.value));
    let wrong: Vec<_> = wrong.take(longest.min(64) + 1).collect();
    let Some(&(last, _)) = wrong.last() else { return Some(rule.clone()) };
    let points: BTreeMap<_, _> = wrong.iter().map(|(_, fact)| (fact.point.clone(), fact.value)).collect();
    let is_constant = matches!(**rule, Formula::Truth(_) | Formula::Number(_));
    let are_few = wrong.len() <= 64 && (3 * wrong.len() <= informative || is_constant && 4 * last < facts.len());
    Some(Term::from(Formula::Except { points, rule: rule.clone(), is_truth }))
        .filter(|it| are_few && it.length() <= longest)
}
