//! The ways to write a natural number as digits.

use std::fmt;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Numeration {
    Base(u8),
    /// The places are 1 and `a`, and then each is `a` times the last plus the one before. A digit `a` has a 0 below it, so
    /// it is never the lowest. With `a = 1` these are Zeckendorf's digits and one more 0.
    Ostrowski(u8),
}

/// Which digit is read first. Either may need hundreds of times the states of the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Order {
    HighestFirst,
    LowestFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct System {
    pub numeration: Numeration,
    pub order: Order,
}

impl Numeration {
    pub const BINARY: Numeration = Numeration::Base(2);
    pub const ZECKENDORF: Numeration = Numeration::Ostrowski(1);

    /// How many digits there are.
    pub fn radix(self) -> usize {
        match self {
            Numeration::Base(base) => base.into(),
            Numeration::Ostrowski(a) => usize::from(a) + 1,
        }
    }

    /// A place is the first times the one below it, plus the second times the one below that.
    pub(crate) fn recurrence(self) -> [i64; 2] {
        match self {
            Numeration::Base(base) => [base.into(), 0],
            Numeration::Ostrowski(a) => [a.into(), 1],
        }
    }

    /// From the lowest, which is 1.
    pub fn places(self) -> impl Iterator<Item = BigInt> {
        let [a, b] = self.recurrence();
        let next = move |(place, below): &(BigInt, BigInt)| Some((a * place + b * below, place.clone()));
        std::iter::successors(Some((BigInt::one(), BigInt::zero())), next).map(|pair| pair.0)
    }

    /// From the lowest. 0 has none.
    pub fn digits(self, number: &BigInt) -> Vec<usize> {
        let places: Vec<_> = self.places().take_while(|place| place <= number).collect();
        let mut digits = vec![0; places.len()];
        let mut rest = number.clone();
        for (digit, place) in digits.iter_mut().zip(&places).rev() {
            let (quotient, remainder) = rest.div_rem(place);
            *digit = quotient.to_usize().expect("a digit is below the radix");
            rest = remainder;
        }
        digits
    }

    pub fn systems(self) -> [System; 2] {
        [Order::HighestFirst, Order::LowestFirst].map(|order| System { numeration: self, order })
    }
}

impl fmt::Display for Numeration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Numeration::Base(base) => write!(f, "base {base}"),
            Numeration::ZECKENDORF => f.write_str("Zeckendorf's numeration"),
            Numeration::Ostrowski(_) => {
                let places: Vec<_> = self.places().take(4).map(|place| place.to_string()).collect();
                write!(f, "Ostrowski's numeration with the places {}, ...", places.join(", "))
            }
        }
    }
}

impl fmt::Display for System {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let first = if self.order == Order::HighestFirst { "highest" } else { "lowest" };
        write!(f, "{}, from the {first} digit", self.numeration)
    }
}
