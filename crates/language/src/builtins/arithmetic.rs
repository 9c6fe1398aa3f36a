//! Operators on numbers: exact for integers and fractions.

use hissho_base::{Diagnostic, Result, bail, limits, mistake};
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

use crate::check::tree::Binary;
use crate::value::{Kind, Value};

/// The result where it is plain and fits 64 bits.
#[inline]
pub fn on_words(a: i64, operator: Binary, b: i64) -> Option<i64> {
    match operator {
        Binary::Add => a.checked_add(b),
        Binary::Subtract => a.checked_sub(b),
        Binary::Multiply => a.checked_mul(b),
        Binary::FloorDivide => (b > 0).then(|| a.div_euclid(b)),
        Binary::Remainder => (b > 0).then(|| a.rem_euclid(b)),
        Binary::Or => Some(a | b),
        Binary::Xor => Some(a ^ b),
        Binary::And => Some(a & b),
        Binary::ShiftLeft => (0..63).contains(&b).then(|| a.checked_mul(1 << b))?,
        Binary::ShiftRight => (b >= 0).then(|| a >> b.min(63)),
        Binary::Power => a.checked_pow(b.try_into().ok()?),
        Binary::Divide => None,
    }
}

/// Both operands are numbers.
pub fn apply(left: &Value, operator: Binary, right: &Value) -> Result<Value> {
    use Binary::*;
    if matches!(operator, Divide | FloorDivide | Remainder) && *right == Value::Int(0) {
        bail!("division by zero");
    }
    let are_integers = left.kind() == Kind::Integer && right.kind() == Kind::Integer;
    if matches!(operator, Or | Xor | And | ShiftLeft | ShiftRight)
        || are_integers && !matches!(operator, Divide | Power)
    {
        return on_integers(left.as_big()?, operator, right.as_big()?);
    }
    match (left.to_exact(), right.to_exact()) {
        (Some(base), Some(exponent)) if operator == Power && exponent.is_integer() => {
            power(base, exponent.to_integer())
        }
        (Some(a), Some(b)) if operator != Power => on_fractions(a, operator, b),
        _ => on_floats(left.as_float()?, operator, right.as_float()?),
    }
}

pub fn ensure_bits(bits: f64) -> Result<()> {
    if bits > limits::INTEGER_BITS as f64 {
        return Err(Diagnostic::limit(format!("this number is past the limit of {} bits", limits::INTEGER_BITS)));
    }
    Ok(())
}

/// Of the number's size, which may be far beyond the floats.
pub fn log2(number: &BigInt) -> f64 {
    let dropped = number.bits().saturating_sub(64);
    Value::from(number.abs() >> dropped).as_float().unwrap_or(f64::INFINITY).log2() + dropped as f64
}

fn on_integers(a: BigInt, operator: Binary, b: BigInt) -> Result<Value> {
    let count =
        || if b.is_negative() { Err(mistake!("cannot shift by {b} places")) } else { Ok(u64::try_from(&b).ok()) };
    Ok(Value::from(match operator {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => ensure_bits((a.bits() + b.bits()) as f64).map(|()| a * b)?,
        Binary::FloorDivide => a.div_floor(&b),
        Binary::Remainder => a.mod_floor(&b),
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::And => a & b,
        Binary::ShiftLeft => {
            let count = if a.is_zero() { count().map(|_| 0)? } else { count()?.unwrap_or(u64::MAX) };
            ensure_bits(a.bits() as f64 + count as f64).map(|()| a << count)?
        }
        Binary::ShiftRight => &a >> count()?.unwrap_or(u64::MAX).min(a.bits()),
        Binary::Divide | Binary::Power => unreachable!("these may give fractions"),
    }))
}

fn on_fractions(a: BigRational, operator: Binary, b: BigRational) -> Result<Value> {
    ensure_bits([&a, &b].iter().map(|it| it.numer().bits().max(it.denom().bits()) as f64).sum())?;
    Ok(Value::from(match operator {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        Binary::FloorDivide => (a / b).floor(),
        _ => &a - (&a / &b).floor() * b,
    }))
}

fn power(base: BigRational, exponent: BigInt) -> Result<Value> {
    if base.is_zero() && exponent.is_negative() {
        bail!("division by zero");
    }
    let base = if exponent.is_negative() { base.recip() } else { base };
    let exponent = if base.is_zero() || base.abs().is_one() {
        // Only whether it is zero, odd or even matters.
        if exponent.is_zero() { 0 } else { 2 + u32::from(exponent.is_odd()) }
    } else {
        u32::try_from(exponent.abs()).unwrap_or(u32::MAX)
    };
    ensure_bits(log2(base.numer()).max(log2(base.denom())) * f64::from(exponent))?;
    Ok(BigRational::new_raw(base.numer().pow(exponent), base.denom().pow(exponent)).into())
}

fn on_floats(a: f64, operator: Binary, b: f64) -> Result<Value> {
    let remainder = || if a % b != 0.0 && (a < 0.0) != (b < 0.0) { a % b + b } else { a % b };
    float(match operator {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        Binary::FloorDivide => ((a - remainder()) / b).round(),
        Binary::Remainder => remainder(),
        _ if a == 0.0 && b < 0.0 => bail!("division by zero"),
        _ => a.powf(b),
    })
}

pub fn float(number: f64) -> Result<Value> {
    if number.is_nan() { Err(mistake!("the result is not a real number")) } else { Ok(Value::Float(number)) }
}
