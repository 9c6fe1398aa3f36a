//! Values that depend on two large unknowns, and the operators on them.

use std::cmp::Ordering;

use hissho_base::Diagnostic;

use crate::builtins::operators;
use crate::check::tree::{Binary, Comparison};
use crate::value::Value;

/// Larger numbers could overflow in the theorems' bounds.
const LARGEST: i64 = 1 << 40;
const MOST_ITEMS: i64 = 100_000;

pub enum Stop {
    Unsupported,
    /// It can be decided if the unknowns are at least this large.
    Margin(i64),
    /// A `require` failed.
    Illegal,
    Return(Form),
}

pub type Flow<T = Form> = Result<T, Stop>;

impl From<Diagnostic> for Stop {
    fn from(_: Diagnostic) -> Stop {
        Stop::Unsupported
    }
}

/// The factors of the two unknowns, and a constant.
#[derive(Clone, Copy, PartialEq)]
pub struct Linear([i64; 3]);

impl Linear {
    pub fn new(first: i64, second: i64, constant: i64) -> Linear {
        Linear([first, second, constant])
    }

    pub fn constant(self) -> Option<i64> {
        (self.0[..2] == [0, 0]).then_some(self.0[2])
    }

    fn each(term: impl Fn(usize) -> Option<i64>) -> Flow<Linear> {
        let checked = |at| term(at).filter(|number| (-LARGEST..LARGEST).contains(number)).ok_or(Stop::Unsupported);
        Ok(Linear([checked(0)?, checked(1)?, checked(2)?]))
    }

    pub fn plus(self, other: Linear) -> Flow<Linear> {
        Linear::each(|at| self.0[at].checked_add(other.0[at]))
    }

    pub fn minus(self, other: Linear) -> Flow<Linear> {
        Linear::each(|at| self.0[at].checked_sub(other.0[at]))
    }

    /// The sign that it has for all unknowns from `margin` up.
    pub fn sign(self, margin: i64) -> Flow<Ordering> {
        let [first, second, constant] = self.0;
        let slope = (first + second).abs();
        let sign = (first + second).signum();
        match self.constant() {
            Some(constant) => Ok(constant.cmp(&0)),
            None if first.signum() * second.signum() < 0 => Err(Stop::Unsupported),
            None if slope.saturating_mul(margin) > -sign * constant => Ok(sign.cmp(&0)),
            None => Err(Stop::Margin(-sign * constant / slope + 1)),
        }
    }
}

#[derive(Clone)]
pub enum Form {
    Known(Value),
    /// Never constant.
    Integer(Linear),
    /// A list or a tuple.
    Items(Vec<Form>),
    Range(Linear, Linear),
}

impl From<Linear> for Form {
    fn from(linear: Linear) -> Form {
        linear.constant().map_or(Form::Integer(linear), |constant| Form::Known(constant.into()))
    }
}

impl Form {
    pub fn known(&self) -> Option<Value> {
        if let Form::Known(value) = self { Some(value.clone()) } else { None }
    }

    pub fn linear(&self) -> Flow<Linear> {
        match self {
            Form::Integer(linear) => Ok(*linear),
            Form::Known(Value::Int(number)) => Linear::each(|at| Some(if at == 2 { *number } else { 0 })),
            _ => Err(Stop::Unsupported),
        }
    }

    /// Of a collection whose length does not depend on the unknowns.
    pub fn items(&self, margin: i64) -> Flow<Vec<Form>> {
        match self {
            Form::Known(value) if value.size()? <= MOST_ITEMS as usize => Ok(value.items()?.map(Form::Known).collect()),
            Form::Items(items) => Ok(items.clone()),
            Form::Range(first, last) if last.minus(*first)?.sign(margin)?.is_lt() => Ok(Vec::new()),
            Form::Range(first, last) if let Some(more @ ..MOST_ITEMS) = last.minus(*first)?.constant() => {
                (0..=more).map(|step| Ok(first.plus(Linear::new(0, 0, step))?.into())).collect()
            }
            _ => Err(Stop::Unsupported),
        }
    }

    pub fn order(&self, other: &Form, margin: i64) -> Flow<Ordering> {
        self.linear()?.minus(other.linear()?)?.sign(margin)
    }

    pub fn binary(&self, operator: Binary, other: &Form) -> Flow {
        if let (Form::Known(left), Form::Known(right)) = (self, other) {
            return Ok(Form::Known(operators::binary(left, operator, right)?));
        }
        let a = self.linear()?;
        let b = other.linear()?;
        let divides = |divisor: i64| divisor > 0 && a.0[0] % divisor == 0 && a.0[1] % divisor == 0;
        let result = match (operator, a.constant(), b.constant()) {
            (Binary::Add, ..) => a.plus(b),
            (Binary::Subtract, ..) => a.minus(b),
            (Binary::Multiply, Some(factor), _) => Linear::each(|at| b.0[at].checked_mul(factor)),
            (Binary::Multiply, _, Some(factor)) => Linear::each(|at| a.0[at].checked_mul(factor)),
            (Binary::FloorDivide, _, Some(by)) if divides(by) => Linear::each(|at| Some(a.0[at].div_euclid(by))),
            (Binary::Remainder, _, Some(by)) if divides(by) => Ok(Linear::new(0, 0, a.0[2].rem_euclid(by))),
            _ => Err(Stop::Unsupported),
        };
        result.map(Form::from)
    }

    pub fn compare(&self, comparison: Comparison, other: &Form, margin: i64) -> Flow<bool> {
        if let (Form::Known(left), Form::Known(right)) = (self, other) {
            return Ok(operators::compare(left, comparison, right)?);
        }
        let is_member = match (comparison, other) {
            (Comparison::In | Comparison::NotIn, &Form::Range(first, last)) => {
                self.order(&first.into(), margin)?.is_ge() && self.order(&last.into(), margin)?.is_le()
            }
            (Comparison::In | Comparison::NotIn, _) => other
                .items(margin)?
                .iter()
                .rev()
                .try_fold(false, |so_far, item| Ok::<_, Stop>(so_far | self.order(item, margin)?.is_eq()))?,
            _ => return operators::holds(self.order(other, margin)?, comparison).ok_or(Stop::Unsupported),
        };
        Ok(is_member == (comparison == Comparison::In))
    }
}
