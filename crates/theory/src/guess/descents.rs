//! Recurrences with a computed index: at some residues of the name the value is a short term, and elsewhere it is that of a
//! smaller number. Games that take at most a share of the heap have such values (Levine, 2006).

use hissho_base::{Result, watch};

use super::bank::{Bank, LANES, mask};
use super::formula::{Binary, Formula, Term};
use super::{Fact, spread};

const LARGEST_MODULUS: i64 = 8;
const FEWEST_LANES: u32 = 6;

/// The facts are of consecutive numbers, ascending.
pub fn candidates(facts: &[Fact]) -> Result<Vec<Term>> {
    let value_at = |number: i64| Some(facts.get(usize::try_from(number - facts[0].point[0]).ok()?)?.value);
    let sample = spread(&Vec::from_iter(&facts[facts.len() / 3..]), LANES);
    let bank = Bank::new(&Vec::from_iter(sample.iter().map(|fact| &fact.point[..])))?;
    let name: Term = Formula::Name(0).into();
    let mut found = Vec::new();
    for (modulus, residue) in (2..=LARGEST_MODULUS).flat_map(|modulus| (0..modulus).map(move |it| (modulus, it))) {
        for operator in [Binary::Unequal, Binary::Equal] {
            watch::check()?;
            let descends = mask(|lane| operator.apply(sample[lane].point[0] % modulus, residue) == Some(1));
            let first_fit = |lanes: u64, fits: &dyn Fn(&Fact, i64) -> bool| {
                let fits_all =
                    |values: &[i32]| (0..LANES).all(|it| lanes >> it & 1 == 0 || fits(sample[it], values[it].into()));
                let at = bank.values[bank.within(3)].iter().position(|values| fits_all(values));
                at.filter(|_| lanes.count_ones() >= FEWEST_LANES).map(|at| bank.terms[at].clone())
            };
            if let Some(last) = first_fit(!descends, &|fact, value| fact.value == value)
                && let Some(index) =
                    first_fit(descends, &|fact, it| it < fact.point[0] && value_at(it) == Some(fact.value))
            {
                let condition = operator.by(&Binary::Remainder.by(&name, modulus), residue);
                found.push(Formula::Descent { condition, index, last }.into());
            }
        }
    }
    Ok(found)
}
