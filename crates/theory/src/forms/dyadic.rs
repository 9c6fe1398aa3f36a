//! Fractions whose denominator is a power of two: the numbers among short games.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// `above / 2 ** halvings`, in lowest terms.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Dyadic {
    above: BigInt,
    halvings: u64,
}

impl Dyadic {
    pub fn new(above: impl Into<BigInt>, halvings: u64) -> Dyadic {
        let above = above.into();
        let common = above.trailing_zeros().map_or(halvings, |zeros| zeros.min(halvings));
        Dyadic { above: above >> common, halvings: halvings - common }
    }

    pub fn of(number: &BigRational) -> Option<Dyadic> {
        let halvings = number.denom().trailing_zeros()?;
        (number.denom().bits() == halvings + 1).then(|| Dyadic::new(number.numer().clone(), halvings))
    }

    pub fn exact(&self) -> BigRational {
        BigRational::new_raw(self.above.clone(), BigInt::one() << self.halvings)
    }

    /// It never turns two numbers round.
    pub fn roughly(&self) -> f32 {
        const PLACES: u64 = 60;
        self.scaled(PLACES).to_f64().map_or(0.0, |scaled| (scaled / (1u64 << PLACES) as f64) as f32)
    }

    pub fn is_zero(&self) -> bool {
        self.above.is_zero()
    }

    pub fn is_whole(&self) -> bool {
        self.halvings == 0
    }

    /// Times `2 ** halvings`, rounded down.
    fn scaled(&self, halvings: u64) -> BigInt {
        match halvings.checked_sub(self.halvings) {
            Some(more) => &self.above << more,
            None => &self.above >> (self.halvings - halvings),
        }
    }

    pub fn plus(&self, other: &Dyadic) -> Dyadic {
        let halvings = self.halvings.max(other.halvings);
        Dyadic::new(self.scaled(halvings) + other.scaled(halvings), halvings)
    }

    pub fn negated(&self) -> Dyadic {
        Dyadic { above: -&self.above, halvings: self.halvings }
    }

    /// Its option in canonical form, for Left with -1 and for Right with 1.
    pub fn option(&self, step: i32) -> Option<Dyadic> {
        let exists = self.halvings > 0 || (&self.above * step).is_negative();
        exists.then(|| Dyadic::new(&self.above + step, self.halvings))
    }

    /// The simplest number strictly between two, of which the first is the smaller.
    pub fn simplest(low: Option<&Dyadic>, high: Option<&Dyadic>) -> Dyadic {
        match (low, high) {
            (Some(low), _) if !low.above.is_negative() => {
                let next = |halvings| Dyadic::new(low.scaled(halvings) + 1, halvings);
                let mut fewest = 0;
                let mut most = high.map_or(0, |high| high.halvings.max(low.halvings) + 1);
                // The answer is often the middle, and then one step settles it.
                let mut halvings = most.saturating_sub(1);
                while fewest < most {
                    (fewest, most) =
                        if Some(&next(halvings)) < high { (fewest, halvings) } else { (halvings + 1, most) };
                    halvings = (fewest + most) / 2;
                }
                next(most)
            }
            (_, Some(high)) if !high.above.is_positive() => {
                Dyadic::simplest(Some(&high.negated()), low.map(Dyadic::negated).as_ref()).negated()
            }
            _ => Dyadic::default(),
        }
    }
}

impl Ord for Dyadic {
    fn cmp(&self, other: &Dyadic) -> Ordering {
        let halvings = self.halvings.max(other.halvings);
        self.above.sign().cmp(&other.above.sign()).then_with(|| self.scaled(halvings).cmp(&other.scaled(halvings)))
    }
}

impl PartialOrd for Dyadic {
    fn partial_cmp(&self, other: &Dyadic) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
