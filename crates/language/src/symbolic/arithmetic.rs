//! The operators on numbers that may be unknown.

use hissho_automata::{Function, Linear, Numeration};
use hissho_base::mistake;
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::evaluator::Evaluator;
use super::opaque::Operation;
use super::values::{Flow, Symbolic, unreadable};
use crate::builtins::operators;
use crate::check::tree::Binary;
use crate::value::Kind;

const MOST_TERMS: usize = 400;
const LARGEST_EXPONENT: u32 = 1_000;
const LARGEST_DIGIT_SUM: u16 = 200;
/// The greatest partial quotient of a numeration in which a root is looked for.
const LARGEST_QUOTIENT: u8 = 8;

fn ratio(above: Linear, below: BigInt) -> Symbolic {
    let common = above.factored().0.gcd(&above.constant).gcd(&below) * below.signum();
    let above = (above * &below.signum()).quotient(&common.abs());
    match (above.as_number(), below / common) {
        (Some(number), below) => Symbolic::Known(BigRational::new(number.clone(), below).into()),
        (None, below) if below.is_one() => Symbolic::Integer(above),
        (None, below) => Symbolic::Ratio(above, below),
    }
}

pub fn power_of(base: u8, exponent: &BigInt) -> Option<BigInt> {
    Some(BigInt::from(base).pow(exponent.to_u32().filter(|&it| it <= LARGEST_EXPONENT)?))
}

/// A loop could double a term in each round.
fn within_limit(result: Symbolic) -> Flow {
    let mut terms = 0;
    if let Symbolic::Integer(linear) | Symbolic::Ratio(linear, _) = &result {
        linear.visit(&mut |_| terms += 1);
    }
    if terms > MOST_TERMS { Err(unreadable("so long a calculation")) } else { Ok(result) }
}

/// Two sums that stand in the same order as these numbers.
pub fn comparable(left: &Symbolic, right: &Symbolic) -> Option<[Linear; 2]> {
    use Symbolic::{DigitSum, Logarithm};
    match (left, right) {
        (Logarithm { base, power, offset }, Logarithm { base: other, power: second, offset: shift })
            if base == other =>
        {
            let least = offset.min(shift);
            Some([
                power.clone() * &power_of(*base, &(offset - least))?,
                second.clone() * &power_of(*base, &(shift - least))?,
            ])
        }
        (Logarithm { base, power, offset }, _) => {
            let exponent = right.as_number()? - offset;
            let bound = if exponent.is_negative() { BigInt::zero() } else { power_of(*base, &exponent)? };
            Some([power.clone(), Linear::number(bound)])
        }
        (DigitSum(numeration, of), _) => {
            let bound = right.as_number()?;
            let most = bound.clone().max(BigInt::zero()).to_u16().filter(|&it| it < LARGEST_DIGIT_SUM)? + 1;
            Some([
                Linear::image(Function::DigitSumUpTo(most), *numeration, std::slice::from_ref(of)),
                Linear::number(bound),
            ])
        }
        (_, Logarithm { .. } | DigitSum(..)) => comparable(right, left).map(|[a, b]| [b, a]),
        _ => {
            let [(a, below_a), (b, below_b)] = [left.as_ratio()?, right.as_ratio()?];
            Some([a * &below_b, b * &below_a])
        }
    }
}

/// The product of two sums that are multiples of each other.
fn square(a: &Linear, b: &Linear) -> Option<Symbolic> {
    let root = a.quotient(&a.factored().0.gcd(&a.constant));
    let [of_a, of_b] = [a, b].map(|it| it.factored().0 / root.factored().0);
    (root.clone() * &of_b == *b).then(|| Symbolic::Square(of_a * of_b, root))
}

/// Numbers that count digits are too slow to grow for an automaton, but for their remainders and their powers.
fn on_counts(left: &Symbolic, operator: Binary, right: &Symbolic) -> Option<Symbolic> {
    use Symbolic::{DigitSum, Known, Logarithm};
    let sum_modulo = |numeration, of: Linear, size: BigInt| {
        let size = size.to_u16().filter(|size| (1..=LARGEST_DIGIT_SUM).contains(size))?;
        Some(Linear::image(Function::DigitSumModulo(size), numeration, &[of]))
    };
    match (left, operator, right) {
        (Logarithm { base, power, offset }, Binary::Add | Binary::Subtract, _) => {
            let more = if operator == Binary::Add { right.as_number()? } else { -right.as_number()? };
            Some(Logarithm { base: *base, power: power.clone(), offset: offset + more })
        }
        (Known(_), Binary::Add, Logarithm { .. }) => on_counts(right, operator, left),
        // One less than a power has the greatest digit as often as the exponent says.
        (Logarithm { base, power, offset }, Binary::Remainder, _) => {
            let greatest = BigInt::from(base - 1);
            let size = right.as_number()?;
            let exponent =
                sum_modulo(Numeration::Base(*base), power.clone() - 1, &size * &greatest)?.quotient(&greatest);
            Some((exponent + Linear::number(offset.clone())).remainder(&size).into())
        }
        (DigitSum(numeration, of), Binary::Remainder, _) => {
            Some(sum_modulo(*numeration, of.clone(), right.as_number()?)?.into())
        }
        (Known(_), Binary::Power, Logarithm { base, power, offset }) if left.as_number() == Some((*base).into()) => {
            let factor = power_of(*base, &offset.abs())?;
            Some(if offset.is_negative() { ratio(power.clone(), factor) } else { (power.clone() * &factor).into() })
        }
        (Known(_), Binary::ShiftLeft, Logarithm { base: 2, power, offset }) => {
            Some((power.clone() * &(left.as_number()? * power_of(2, offset)?)).into())
        }
        _ => None,
    }
}

fn on_ratios(left: &Symbolic, operator: Binary, right: &Symbolic) -> Option<Symbolic> {
    use Binary::*;
    match (left, operator, right) {
        (Symbolic::Integer(a), Multiply, Symbolic::Integer(b)) => return square(a, b),
        (Symbolic::Integer(a), Power, _) if right.as_number() == Some(2.into()) => return square(a, a),
        (Symbolic::Square(factor, root), Multiply, other) | (other, Multiply, Symbolic::Square(factor, root)) => {
            return Some(Symbolic::Square(factor * other.as_number()?, root.clone()));
        }
        (_, ShiftLeft | ShiftRight, _) => {
            let factor = power_of(2, &right.as_number()?)?;
            let shifted = left.as_linear()?;
            return Some(if operator == ShiftLeft { shifted * &factor } else { shifted.quotient(&factor) }.into());
        }
        _ => {}
    }
    let [(a, below_a), (b, below_b)] = [left.as_ratio()?, right.as_ratio()?];
    let below = &below_a * &below_b;
    let divisor = b.as_number().filter(|it| !it.is_zero()).map(|number| number * &below_a);
    Some(match operator {
        Add => ratio(a * &below_b + b * &below_a, below),
        Subtract => ratio(a * &below_b - b * &below_a, below),
        Multiply if let Some(factor) = a.as_number() => ratio(b * factor, below),
        Multiply => ratio(a * b.as_number()?, below),
        Divide => ratio(a * &below_b, divisor?),
        FloorDivide => (a * &below_b * &divisor.as_ref()?.signum()).quotient(&divisor?.abs()).into(),
        Remainder => {
            let sign = divisor.as_ref()?.signum();
            ratio((a * &below_b * &sign).remainder(&divisor?.abs()) * &sign, below)
        }
        _ => return None,
    })
}

impl Evaluator<'_> {
    pub fn binary(&mut self, left: &Symbolic, operator: Binary, right: &Symbolic) -> Flow {
        if let (Symbolic::Known(left), Symbolic::Known(right)) = (left, right) {
            return Ok(Symbolic::Known(operators::binary(left, operator, right)?));
        }
        let read = on_counts(left, operator, right).or_else(|| on_ratios(left, operator, right));
        // A factor or a divisor with few values leaves the other side in sight.
        if read.is_none() && [left, right].iter().all(|it| matches!(it, Symbolic::Integer(_))) && self.opaques.is_some()
        {
            if let Some(right) = self.known_if_few(right)? {
                return self.binary(left, operator, &right);
            } else if let Some(left) = self.known_if_few(left)? {
                return self.binary(&left, operator, right);
            }
        }
        if matches!(read, None | Some(Symbolic::Square(..)))
            && [left, right].iter().all(|it| it.kind().family() == Kind::Integer)
            && let Some(result) = self.opaque(Operation::Binary(operator), &[left, right])?
        {
            return Ok(result);
        } else if let Some(result) = read {
            return within_limit(result);
        } else if let Some(result) = self.on_collections(left, operator, right)? {
            return Ok(result);
        }
        if let (Binary::Xor | Binary::And | Binary::Or, Some(a), Some(b)) =
            (operator, left.as_linear(), right.as_linear())
        {
            return within_limit(self.on_bits(a, operator, b)?.into());
        }
        if right.as_known().is_none()
            && let Some(right) = self.known_if_bounded(right)?
        {
            return self.binary(left, operator, &Symbolic::Known(right));
        }
        if left.as_known().is_none()
            && let Some(left) = self.known_if_bounded(left)?
        {
            return self.binary(&Symbolic::Known(left), operator, right);
        }
        if [left, right].iter().any(|it| it.kind().family() != Kind::Integer) || right.as_number() == Some(0.into()) {
            return Err(mistake!("this `{}` fails", operator.spelling()).into());
        }
        Err(unreadable(match operator {
            _ if [left, right].iter().any(|it| it.kind() == Kind::Float) => "a calculation with floats",
            Binary::Multiply => "a product of two unknowns",
            Binary::Divide | Binary::FloorDivide | Binary::Remainder if right.as_known().is_none() => {
                "a division by an unknown"
            }
            Binary::Power | Binary::ShiftLeft | Binary::ShiftRight => "a power with an unknown",
            _ => "arithmetic on a square, or on a count of digits,",
        }))
    }

    /// A negative number has the opposite bits of one that is not.
    fn on_bits(&mut self, a: Linear, operator: Binary, b: Linear) -> Flow<Linear> {
        let opposite = |number: Linear| -number - 1;
        let is_mask = |number: &Linear| {
            number.as_number().map(|it| it + 1u8).filter(|it| it.is_positive() && it.magnitude().count_ones() == 1)
        };
        let image = |function, a, b| Linear::image(function, Numeration::BINARY, &[a, b]);
        if let (Binary::And, Some(size)) = (operator, is_mask(&b)) {
            return Ok(a.remainder(&size));
        }
        Ok(match (operator, self.path.is_negative(&a)?, self.path.is_negative(&b)?) {
            (Binary::Xor, false, false) => image(Function::Xor, a, b),
            (Binary::And, false, false) => image(Function::And, a, b),
            (_, false, false) => image(Function::Or, a, b),
            (_, true, false) => self.on_bits(b, operator, a)?,
            (Binary::Xor, ..) => opposite(self.on_bits(a, operator, opposite(b))?),
            (Binary::And, false, true) => a.clone() - image(Function::And, a, opposite(b)),
            (Binary::And, true, true) => opposite(image(Function::Or, opposite(a), opposite(b))),
            _ => opposite(self.on_bits(opposite(a), Binary::And, opposite(b))?),
        })
    }

    pub fn size_of(&mut self, number: Linear) -> Flow<Linear> {
        Ok(if self.path.is_negative(&number)? { -number } else { number })
    }

    /// The floor of `|x| * √factor`, if the factor is positive and some numeration has that root.
    ///
    /// Ostrowski's places for `a` grow by `α = (a + √(a² + 4)) / 2`, and `⌊m * α⌋` is `a` more than `m - 1` with its digits
    /// shifted, for every positive `m`.
    pub fn multiple_of_root(&mut self, factor: &BigInt, x: Linear) -> Flow<Option<Linear>> {
        let whole_root = |number: BigInt| Some(number.sqrt()).filter(|root| root * root == number);
        if !factor.is_positive() {
            return Ok(None);
        } else if let Some(root) = whole_root(factor.clone()) {
            return Ok(Some(self.size_of(x)? * &root));
        }
        let discriminant = |a: u8| BigInt::from(a).pow(2) + 4u8;
        let found = (1..=LARGEST_QUOTIENT).find_map(|a| Some((a, whole_root(factor * discriminant(a))?)));
        let Some((a, root)) = found else { return Ok(None) };
        let x = self.size_of(x)?;
        if self.path.equal(&x, &Linear::default())? {
            return Ok(Some(Linear::default()));
        }
        // √factor = root * (2 α - a) / discriminant.
        let numbers = [&root * 2, &root * a, discriminant(a)];
        let common = numbers.iter().fold(BigInt::zero(), |common, it| common.gcd(it));
        let [of_growth, less, below] = numbers.map(|it| it / &common);
        let shifted = Linear::image(Function::Shift, Numeration::Ostrowski(a), &[x.clone() * &of_growth - 1]);
        Ok(Some((shifted + i64::from(a) - x * &less).quotient(&below)))
    }
}
