//! Values that may depend on unknown natural numbers.

use std::rc::Rc;

use hissho_automata::{Linear, Numeration};
use hissho_base::{Diagnostic, mistake};
use num_bigint::BigInt;
use num_traits::One;

use super::opaque::Opaque;
use crate::check::tree::FunctionId;
use crate::value::{Kind, Value};

#[derive(Clone)]
pub enum Symbolic {
    Known(Value),
    /// Never constant.
    Integer(Linear),
    /// Over a denominator above 1. It may well be whole.
    Ratio(Linear, BigInt),
    /// A multiple of a square, which only `isqrt` has a use for.
    Square(BigInt, Linear),
    /// The exponent of a power of the base, plus a number.
    Logarithm {
        base: u8,
        power: Linear,
        offset: BigInt,
    },
    DigitSum(Numeration, Linear),
    /// What `digits` or `zeckendorf` makes of a positive number.
    Digits(Numeration, Linear),
    /// A list, a tuple, or a set with its members in order and distinct.
    Items(Kind, Vec<Symbolic>),
    Range(Range),
    /// Never an integer or a bool.
    Opaque(Rc<Opaque>),
    /// With what it has copied, and the fields as they were.
    Closure(FunctionId, Vec<Symbolic>, Vec<Symbolic>),
}

/// As a list or as a set.
#[derive(Clone)]
pub struct Range {
    pub kind: Kind,
    pub first: Linear,
    pub last: Linear,
    /// Positive.
    pub step: BigInt,
}

/// Why a run left an expression early.
pub enum Stop {
    Fault(Diagnostic),
    /// The move is not legal, or no position takes this path.
    Illegal,
    Break,
    Continue,
    Return(Box<Symbolic>),
}

pub type Flow<T = Symbolic> = Result<T, Stop>;

pub const NONE: Symbolic = Symbolic::Known(Value::None);

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Stop {
        Stop::Fault(error)
    }
}

pub fn unreadable(what: &str) -> Stop {
    Stop::Fault(mistake!("{what} cannot be read for all numbers at once"))
}

impl From<Linear> for Symbolic {
    fn from(linear: Linear) -> Symbolic {
        linear.as_number().cloned().map_or(Symbolic::Integer(linear), |number| Symbolic::Known(number.into()))
    }
}

impl From<bool> for Symbolic {
    fn from(truth: bool) -> Symbolic {
        Symbolic::Known(truth.into())
    }
}

impl Symbolic {
    /// A set's items must be in order and distinct.
    pub fn collection(kind: Kind, items: Vec<Symbolic>) -> Symbolic {
        match (Symbolic::all_known(&items), kind) {
            (None, _) => Symbolic::Items(kind, items),
            (Some(values), Kind::Tuple) => Symbolic::Known(Value::tuple(values)),
            (Some(values), Kind::Set) => Symbolic::Known(Value::set(values)),
            (Some(values), _) => Symbolic::Known(values.into()),
        }
    }

    pub fn as_known(&self) -> Option<&Value> {
        if let Symbolic::Known(value) = self { Some(value) } else { None }
    }

    pub fn all_known<'s>(all: impl IntoIterator<Item = &'s Symbolic>) -> Option<Vec<Value>> {
        all.into_iter().map(|it| it.as_known().cloned()).collect()
    }

    pub fn as_number(&self) -> Option<BigInt> {
        self.as_known().filter(|value| value.kind() == Kind::Integer)?.as_big().ok()
    }

    pub fn as_linear(&self) -> Option<Linear> {
        if let Symbolic::Integer(linear) = self { Some(linear.clone()) } else { self.as_number().map(Linear::number) }
    }

    /// A numerator, and a positive denominator.
    pub fn as_ratio(&self) -> Option<(Linear, BigInt)> {
        match self {
            Symbolic::Ratio(above, below) => Some((above.clone(), below.clone())),
            Symbolic::Known(value) => {
                value.to_exact().map(|it| (Linear::number(it.numer().clone()), it.denom().clone()))
            }
            _ => Some((self.as_linear()?, BigInt::one())),
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Symbolic::Known(value) => value.kind(),
            Symbolic::Ratio(..) => Kind::Fraction,
            Symbolic::Digits(..) => Kind::List,
            Symbolic::Items(kind, _) | Symbolic::Range(Range { kind, .. }) => *kind,
            Symbolic::Closure(..) => Kind::Function,
            Symbolic::Opaque(opaque) => opaque.kind,
            Symbolic::Integer(_) | Symbolic::Square(..) | Symbolic::Logarithm { .. } | Symbolic::DigitSum(..) => {
                Kind::Integer
            }
        }
    }
}
