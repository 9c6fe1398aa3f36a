//! The built-ins on numbers.

use hissho_base::{Diagnostic, Result, bail, memory, watch};
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

use super::arithmetic::{ensure_bits, float, log2};
use super::{Caller, operators, watched};
use crate::check::Builtin;
use crate::check::tree::Binary;
use crate::value::Value;

const ZERO: Value = Value::Int(0);

pub fn abs(number: &Value) -> Result<Value> {
    if sign(number)? < ZERO { operators::negate(number) } else { Ok(number.clone()) }
}

pub fn sign(number: &Value) -> Result<Value> {
    number.as_float()?;
    Ok(Value::Int(number.cmp(&ZERO) as i64))
}

pub fn sqrt(number: &Value) -> Result<Value> {
    let near = number.as_float()?;
    match number {
        _ if *number < ZERO => Err(number.mismatch("a number of at least 0")),
        Value::Big(big) if near.is_infinite() => float(Value::from(big.sqrt()).as_float()?),
        _ => float(near.sqrt()),
    }
}

pub fn nearest_float(number: &Value) -> Result<Value> {
    float(number.as_float()?)
}

/// Rounds down or up, as `to_whole` does.
pub fn whole(number: &Value, to_whole: fn(&BigRational) -> BigRational) -> Result<Value> {
    number.as_float()?;
    if let Value::Int(_) = number { Ok(number.clone()) } else { Ok(to_whole(&exact(number)?).into()) }
}

fn exact(number: &Value) -> Result<BigRational> {
    let exact = number.to_exact().or_else(|| BigRational::from_float(number.as_float().ok()?));
    exact.ok_or_else(|| number.mismatch("a finite number"))
}

fn at_least(least: i64, number: &Value) -> Result<BigInt> {
    number.as_big().and_then(|big| match big >= least.into() {
        true => Ok(big),
        false => Err(number.mismatch(&format!("an integer of at least {least}"))),
    })
}

pub fn isqrt(number: &Value) -> Result<Value> {
    match number {
        Value::Int(small @ 0..) => Ok(small.isqrt().into()),
        _ => Ok(at_least(0, number)?.sqrt().into()),
    }
}

pub fn popcount(number: &Value) -> Result<Value> {
    Ok(at_least(0, number)?.magnitude().count_ones().into())
}

pub fn primality(number: &Value) -> Result<Value> {
    match number {
        Value::Int(small @ ..SMALL) => {
            Ok((*small > 1 && (2..=small.isqrt()).all(|divisor| small % divisor != 0)).into())
        }
        _ => Ok(is_prime(&number.as_big()?)?.into()),
    }
}

pub fn all_divisors(number: &Value) -> Result<Value> {
    let Value::Int(small @ 1..SMALL) = number else { return divisors(at_least(1, number)?) };
    let low: Vec<_> = (1..=small.isqrt()).filter(|divisor| small % divisor == 0).collect();
    let high = low.iter().rev().map(|divisor| small / divisor).filter(|other| other * other != *small);
    Ok(Value::list(low.iter().copied().chain(high)))
}

pub fn factorial(number: &Value) -> Result<Value> {
    let count = Value::from(at_least(0, number)?).as_float()?;
    ensure_bits(count * (count.max(1.0).log2() - std::f64::consts::LOG2_E))?;
    Ok(falling(&number.as_big()?, count as u64)?.into())
}

/// Below this, trial division is the quickest way.
const SMALL: i64 = 1 << 24;

/// The product of `count` integers from `top` down, by halves so that the factors are of one size.
fn falling(top: &BigInt, count: u64) -> Result<BigInt> {
    watch::check()?;
    Ok(match count {
        0 => BigInt::one(),
        1 => top.clone(),
        _ => falling(top, count / 2)? * falling(&(top - count / 2), count - count / 2)?,
    })
}

pub fn choose(all: &Value, picked: &Value) -> Result<Value> {
    let all = at_least(0, all)?;
    let picked = picked.as_big()?;
    let fewer = (&all - &picked).min(picked);
    if fewer.is_negative() {
        return Ok(ZERO);
    }
    let count = u64::try_from(&fewer).unwrap_or(u64::MAX);
    ensure_bits(least_bits_of_binomial(&all, count))?;
    if count < SIEVED_FROM {
        return Ok((falling(&all, count)? / falling(&fewer, count)?).into());
    }
    let binomial = product(&cancelled_factors(&all, count as usize)?)?;
    ensure_bits(binomial.bits() as f64)?;
    Ok(binomial.into())
}

/// From here on, one long division costs more than cancelling.
const SIEVED_FROM: u64 = 1_000;

/// Each factor of `all / count * (all - 1) / (count - 1) * ...` is at least the first.
fn least_bits_of_binomial(all: &BigInt, count: u64) -> f64 {
    if count == 0 { 0.0 } else { count as f64 * (log2(all) - (count as f64).log2()) }
}

/// The `count` integers from `top` down, with each prime factor of `count!` divided out of one of them.
fn cancelled_factors(top: &BigInt, count: usize) -> Result<Vec<BigInt>> {
    memory::ensure(count, 80 + top.bits() as usize / 8)?;
    let mut factors: Vec<_> = (0..count).map(|below| top - below).collect();
    let mut is_composite = vec![false; count + 1];
    for prime in 2..=count {
        if is_composite[prime] {
            continue;
        }
        watch::check()?;
        (prime..=count).step_by(prime).for_each(|multiple| is_composite[multiple] = true);
        // By Legendre's formula. Any `count` consecutive integers have at least as many.
        let mut owed: usize =
            std::iter::successors(Some(count / prime), |it| Some(it / prime)).take_while(|&it| it > 0).sum();
        let first = usize::try_from(top % prime).expect("a remainder is less than its divisor");
        for factor in factors.iter_mut().skip(first).step_by(prime) {
            while owed > 0 && (&*factor % prime).is_zero() {
                *factor /= prime;
                owed -= 1;
            }
        }
    }
    Ok(factors)
}

fn product(factors: &[BigInt]) -> Result<BigInt> {
    watch::check()?;
    Ok(match factors {
        [] => BigInt::one(),
        [only] => only.clone(),
        _ => product(&factors[..factors.len() / 2])? * product(&factors[factors.len() / 2..])?,
    })
}

/// Miller and Rabin's test. The first 13 primes settle every number below 3.3e24 (Sorenson and Webster, 2015).
/// A larger composite would have to pass 64 random bases too, with a chance below 4 ** -64.
fn is_prime(number: &BigInt) -> Result<bool> {
    const BASES: [u64; 13] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41];
    if *number < BigInt::from(2) || BASES.iter().any(|base| (number % base).is_zero()) {
        return Ok(BASES.iter().any(|&base| *number == base.into()));
    }
    let less: BigInt = number - 1;
    let twos = less.trailing_zeros().unwrap_or(0);
    let random = std::iter::repeat_with(|| fastrand::u64(2..)).take(if number.bits() > 81 { 64 } else { 0 });
    for base in BASES.into_iter().chain(random) {
        watch::check()?;
        let first = BigInt::from(base).modpow(&(&less >> twos), number);
        let mut squares = std::iter::successors(Some(first.clone()), |it| Some(it * it % number)).take(twos as usize);
        if !first.is_one() && !squares.any(|square| square == less) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn divisors(mut rest: BigInt) -> Result<Value> {
    const LARGEST_TRIAL: u64 = 100_000_000;
    let mut divisors = vec![BigInt::one()];
    let mut trials = 2..=LARGEST_TRIAL;
    while !rest.is_one() {
        let prime = match is_prime(&rest)? {
            true => rest.clone(),
            false => trials.find(|trial| (&rest % trial).is_zero()).map(BigInt::from).ok_or_else(|| {
                Diagnostic::limit(format!("`divisors` is limited to one prime factor above {LARGEST_TRIAL}"))
            })?,
        };
        let count = divisors.len();
        while rest.is_multiple_of(&prime) {
            watch::check()?;
            rest /= &prime;
            let multiples: Vec<_> = divisors[divisors.len() - count..].iter().map(|divisor| divisor * &prime).collect();
            divisors.extend(multiples);
        }
    }
    divisors.sort();
    Ok(Value::list(divisors))
}

pub fn common(builtin: Builtin, numbers: &Value) -> Result<Value> {
    let mut result = BigInt::from(builtin == Builtin::Lcm);
    for number in watched(numbers)? {
        let number = number?.as_big()?;
        result = if builtin == Builtin::Lcm { result.lcm(&number) } else { result.gcd(&number) };
        ensure_bits(result.bits() as f64)?;
    }
    Ok(result.into())
}

pub fn log(number: &Value, base: Option<&Value>) -> Result<Value> {
    let natural = |number: &Value| match number {
        _ if number.as_float().is_ok() && *number <= ZERO => Err(number.mismatch("a number above 0")),
        Value::Big(big) => Ok(log2(big) * std::f64::consts::LN_2),
        _ => Ok(number.as_float()?.ln()),
    };
    let Some(base) = base else { return float(natural(number)?) };
    if *base == Value::Int(1) {
        bail!("a logarithm cannot have the base 1");
    }
    // `floor(log(1000, 10))` must not come out as 2.
    let near = natural(number)? / natural(base)?;
    let is_power =
        operators::binary(base, Binary::Power, &Value::Int(near.round() as i64)).is_ok_and(|it| it == *number);
    float(if is_power { near.round() } else { near })
}

pub fn round(number: &Value, places: Option<&Value>) -> Result<Value> {
    let Some(places) = places else { return Ok(exact(number)?.round().into()) };
    let scale = exact(&operators::binary(&Value::Int(10), Binary::Power, &places.as_big()?.into())?)?;
    float(Value::from((exact(number)? * &scale).round() / scale).as_float()?)
}

pub fn digits(number: &Value, base: Option<&Value>) -> Result<Value> {
    let mut rest = at_least(0, number)?;
    let base = base.map_or(Ok(10.into()), |base| at_least(2, base))?;
    memory::ensure((rest.bits() / (base.bits() - 1)) as usize, size_of::<Value>())?;
    if let Ok(base @ ..=256) = u32::try_from(&base) {
        return Ok(Value::list(rest.to_radix_be(base).1.into_iter().map(i64::from)));
    }
    let mut digits = Vec::new();
    while digits.is_empty() || !rest.is_zero() {
        watch::check()?;
        let (higher, digit) = rest.div_rem(&base);
        digits.push(digit);
        rest = higher;
    }
    Ok(Value::list(digits.into_iter().rev()))
}

pub fn zeckendorf(number: &Value) -> Result<Value> {
    let mut rest = at_least(0, number)?;
    // The terms together have about a seventh of the square of its bits.
    memory::ensure(rest.bits() as usize, rest.bits() as usize / 32 + 64)?;
    let mut pair = [BigInt::one(), BigInt::from(2)];
    while pair[1] <= rest {
        watch::check()?;
        pair[0] = &pair[0] + &pair[1];
        pair.swap(0, 1);
    }
    let mut terms = Vec::new();
    while !rest.is_zero() {
        watch::check()?;
        if pair[0] <= rest {
            rest -= &pair[0];
            terms.push(pair[0].clone());
        }
        pair[1] = &pair[1] - &pair[0];
        pair.swap(0, 1);
    }
    Ok(Value::list(terms))
}

pub fn valuation(number: &Value, base: Option<&Value>) -> Result<Value> {
    let mut rest = number.as_big()?;
    let base = base.map_or(Ok(2.into()), |base| at_least(2, base))?;
    if rest.is_zero() {
        bail!("0 has no valuation, since every power divides it");
    }
    let mut count = 0u64;
    while rest.is_multiple_of(&base) {
        watch::check()?;
        rest /= &base;
        count += 1;
    }
    Ok(count.into())
}

pub fn recurrence(first: &Value, next: &Value, limit: &Value, caller: &mut dyn Caller) -> Result<Value> {
    let mut terms = first.to_vec()?;
    let order = first.size()?;
    let limit = limit.as_big()?;
    let mut last = terms.last().ok_or_else(|| first.mismatch("at least one first term"))?.as_big()?;
    while last <= limit {
        let term = caller.call(next, &terms[terms.len() - order..])?;
        if term.as_big()? <= last {
            bail!("the terms of a recurrence must rise, but {} follows {last}", term.brief());
        }
        last = term.as_big()?;
        memory::push(&mut terms, term)?;
    }
    let limit = Value::from(limit);
    terms.retain(|term| *term <= limit);
    Ok(terms.into())
}
