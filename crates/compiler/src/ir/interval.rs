//! What is known of a word's range. It removes checks, and sizes tables and keys.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub const FULL: Interval = Interval::new(i64::MIN, i64::MAX);
    pub const BOOL: Interval = Interval::new(0, 1);
    pub const NATURAL: Interval = Interval::new(0, i64::MAX);

    pub const fn new(low: i64, high: i64) -> Interval {
        Interval { low, high }
    }

    pub const fn point(value: i64) -> Interval {
        Interval::new(value, value)
    }

    /// The indices of `count` things.
    pub fn below(count: usize) -> Interval {
        Interval::new(0, count.max(1) as i64 - 1)
    }

    /// A word of which only so many low bits may be set.
    pub fn of_bits(bits: u32) -> Interval {
        if bits >= 64 { Interval::FULL } else { Interval::new(0, ((1u64 << bits) - 1) as i64) }
    }

    pub fn around(values: impl IntoIterator<Item = i64>) -> Option<Interval> {
        values.into_iter().map(Interval::point).reduce(Interval::hull)
    }

    pub fn hull(self, other: Interval) -> Interval {
        Interval::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn overlap(self, other: Interval) -> Option<Interval> {
        Some(Interval::new(self.low.max(other.low), self.high.min(other.high))).filter(|it| it.low <= it.high)
    }

    pub fn covers(self, other: Interval) -> bool {
        self.hull(other) == self
    }

    pub fn as_point(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    /// Saturates.
    pub fn count(self) -> u64 {
        self.high.abs_diff(self.low).saturating_add(1)
    }

    /// How many bits number its values.
    pub fn bits(self) -> u32 {
        64 - self.high.abs_diff(self.low).leading_zeros()
    }

    /// Those that any of its values may have set.
    pub fn possible_bits(self) -> u64 {
        if self.low < 0 { u64::MAX } else { Interval::of_bits(Interval::new(0, self.high).bits()).high as u64 }
    }

    /// What a key takes off a word before it packs it.
    pub fn bias(self) -> i64 {
        if self.bits() == 64 { 0 } else { self.low }
    }

    /// The words that `number` stands for, counting with the last word fastest.
    pub fn digits(mut number: u64, ranges: &[Interval]) -> Vec<u64> {
        let mut words = vec![0; ranges.len()];
        for (word, range) in words.iter_mut().zip(ranges).rev() {
            *word = range.low.wrapping_add((number % range.count()) as i64) as u64;
            number /= range.count();
        }
        words
    }

    /// The range of an operation that is monotonic in each operand, cut to 64 bits, and whether it was cut.
    pub fn combine(self, other: Interval, operation: fn(i128, i128) -> i128) -> (Interval, bool) {
        let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| operation(a.into(), b.into())));
        let corners = corners.as_flattened().iter();
        let cut = corners.clone().map(|&corner| corner.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        (Interval::around(cut).unwrap_or(Interval::FULL), corners.into_iter().any(|&it| i64::try_from(it).is_err()))
    }
}
