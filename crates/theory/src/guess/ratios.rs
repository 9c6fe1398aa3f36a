//! The simplest rational and quadratic-irrational factors that fit some floors.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use num_integer::Integer;

use super::formula::digits;

const IRRATIONALS_TRIED: usize = 4;
const LARGEST_DENOMINATOR: i64 = 30;

/// `(whole + sqrt(radicand)) / below`, or with a negative radicand, `(whole - sqrt(-radicand)) / below`.
#[derive(Clone, Copy)]
pub struct Ratio {
    whole: i64,
    radicand: i64,
    below: i64,
}

/// The simplest first.
static IRRATIONALS: LazyLock<Vec<(f64, Ratio)>> = LazyLock::new(|| {
    let radicands = (-50..=50i64).filter(|it| it.abs().isqrt().pow(2) != it.abs());
    let with_root =
        |radicand| (-6..=9).flat_map(move |whole| (1..=8).map(move |below| Ratio { whole, radicand, below }));
    let mut all: Vec<_> = radicands.flat_map(with_root).collect();
    all.sort_by_key(|it| (it.polynomial().iter().sum::<i64>(), it.below));
    all.into_iter().map(|ratio| (ratio.value(), ratio)).collect()
});

/// The factors `f` with `floor(f * x) == y` for every pair `(x, y)`.
pub fn bounds(pairs: impl IntoIterator<Item = (i64, i64)>) -> Option<Range<f64>> {
    pairs.into_iter().try_fold(0.0..f64::INFINITY, |so_far, (x, y)| {
        let low = y as f64 / x as f64;
        let high = (y as f64 + 1.0) / x as f64;
        let narrowed = if x == 0 { so_far } else { so_far.start.max(low)..so_far.end.min(high) };
        ((x > 0 || x == 0 && y == 0) && narrowed.start < narrowed.end).then_some(narrowed)
    })
}

/// None where the bounds are loose, or a whole number or its inverse fits: other formulas have those.
pub fn simplest(bounds: Range<f64>) -> Vec<Ratio> {
    let over = |below: i64| Ratio { whole: (bounds.start * below as f64 - 1e-9).ceil() as i64, radicand: 0, below };
    let fraction = (1..=LARGEST_DENOMINATOR).map(over).find(|it| it.value() < bounds.end);
    if bounds.end > 1.1 * bounds.start || fraction.is_some_and(|it| it.below == 1 || it.whole == 1) {
        return Vec::new();
    }
    let mut found: Vec<_> = fraction.into_iter().collect();
    for &(value, ratio) in IRRATIONALS.iter().filter(|it| bounds.contains(&it.0)) {
        if found.len() <= IRRATIONALS_TRIED && found.iter().all(|it| (it.value() - value).abs() > 1e-9) {
            found.push(ratio);
        }
    }
    found
}

impl Ratio {
    pub fn as_fraction(self) -> Option<(i64, i64)> {
        (self.radicand == 0).then_some((self.whole, self.below))
    }

    fn above(self) -> f64 {
        self.whole as f64 + self.radicand.signum() as f64 * (self.radicand.abs() as f64).sqrt()
    }

    pub fn value(self) -> f64 {
        self.above() / self.below as f64
    }

    /// Exact. An irrational one takes no negative factor, for which its text would mean something else.
    pub fn floor_of_multiple(self, x: i64) -> Option<i64> {
        let above = self.floor_of_numerator(x)?;
        i64::try_from(Integer::div_floor(&above, &self.below.into())).ok()
    }

    pub fn ceiling_of_multiple(self, x: i64) -> Option<i64> {
        let above = self.floor_of_numerator(x)? + i128::from(self.radicand != 0 && x != 0);
        i64::try_from(Integer::div_ceil(&above, &self.below.into())).ok()
    }

    fn floor_of_numerator(self, x: i64) -> Option<i128> {
        let x = i128::from(x);
        let root = (x * x).checked_mul(self.radicand.abs().into())?.isqrt();
        let floor_of_root = match self.radicand {
            0 => 0,
            _ if x < 0 => return None,
            1.. => root,
            _ => -root - x.signum(),
        };
        Some(x * i128::from(self.whole) + floor_of_root)
    }

    /// With the root taken out of the denominator.
    pub fn inverse(self) -> Ratio {
        let Ratio { whole, radicand, below } = self;
        if radicand == 0 {
            return Ratio { whole: below, radicand, below: whole };
        }
        let norm = whole * whole - radicand.abs();
        let common = below.gcd(&norm);
        let factor = below / common * norm.signum();
        Ratio { whole: whole * factor, radicand: -radicand * factor * factor.abs(), below: norm.abs() / common }
    }

    /// The floor of an irrational one's multiple, or its ceiling, in integers alone. `x` is an operand of `**`.
    pub fn exact_text(self, x: &str, is_ceiling: bool) -> String {
        let root = format!("isqrt({} * {x} ** 2)", self.radicand.abs());
        let multiple = if self.whole.abs() == 1 { x.to_owned() } else { format!("{} * {x}", self.whole.abs()) };
        let mut above = match self.whole {
            _ if self.radicand < 0 => format!("{multiple} - {root}"),
            0 => root,
            1.. => format!("{multiple} + {root}"),
            _ => format!("{root} - {multiple}"),
        };
        // `isqrt` rounds down, and the root is whole only at 0.
        match (is_ceiling, self.radicand > 0) {
            (true, true) => above += &format!(" + sign({x})"),
            (false, false) => above += &format!(" - sign({x})"),
            _ => {}
        }
        let has_terms = self.whole != 0 || is_ceiling;
        let above = if has_terms { format!("({above})") } else { above };
        match (self.below, is_ceiling) {
            (1, _) => above,
            (below, true) => format!("ceil({above} / {below})"),
            (below, false) => format!("{above} // {below}"),
        }
    }

    /// The sizes of the coefficients of its least polynomial. The factors that games give are roots of small ones.
    fn polynomial(self) -> [i64; 3] {
        let coefficients = [self.below.pow(2), 2 * self.below * self.whole, self.whole.pow(2) - self.radicand.abs()];
        let common = coefficients.iter().fold(0, |common: i64, it| common.gcd(it));
        coefficients.map(|it| it.abs() / common)
    }

    /// The digits that it is written with, or those of its polynomial if they are more.
    pub fn length(self) -> usize {
        let written = [(self.whole, 0), (self.radicand, 0), (self.below, 1)].into_iter().filter(|it| it.0 != it.1);
        let written = written.map(|it| digits(it.0)).sum::<usize>();
        if self.radicand == 0 { written } else { (written + 1).max(self.polynomial().map(digits).iter().sum()) }
    }
}

/// An irrational one as a factor, in mathematics.
impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let whole = self.whole;
        let root = format!("√{}", self.radicand.abs());
        match whole {
            _ if self.radicand < 0 => write!(f, "({whole} - {root})"),
            0 => f.write_str(&root),
            1.. => write!(f, "({whole} + {root})"),
            _ => write!(f, "({root} - {})", -whole),
        }?;
        if self.below == 1 { Ok(()) } else { write!(f, " / {}", self.below) }
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigInt;

    use super::*;

    /// Whether `n <= x * ratio`, by squaring.
    fn is_at_most(n: i64, x: i64, ratio: Ratio) -> bool {
        let gap = BigInt::from(n) * ratio.below - BigInt::from(x) * ratio.whole;
        let signed_square = &gap * BigInt::from(gap.magnitude().clone());
        signed_square <= BigInt::from(x) * x * ratio.radicand
    }

    #[test]
    fn multiples_are_exact_where_floats_are_not() {
        let positive = IRRATIONALS.iter().filter(|(value, _)| *value > 0.05).step_by(7);
        for &(value, ratio) in positive {
            assert!((ratio.inverse().value() * value - 1.0).abs() < 1e-9);
            for x in [0, 1, 2, 102_334_155, (1 << 50) + 1] {
                for ratio in [ratio, ratio.inverse()] {
                    let floor = ratio.floor_of_multiple(x).unwrap();
                    assert!(is_at_most(floor, x, ratio) && !is_at_most(floor + 1, x, ratio));
                    assert_eq!(ratio.ceiling_of_multiple(x), Some(floor + x.signum()));
                }
            }
        }
    }
}
