//! The order and the group of games.

use hissho_base::{Diagnostic, Result, memory, watch};
use num_bigint::BigInt;
use num_traits::Signed;

use super::{Form, Forms, LEFT, Options, Plain, RIGHT, too_many};

impl Forms {
    /// Whether `a <= b`: Left wins `b - a` moving second.
    #[inline]
    pub fn is_at_most(&mut self, a: Form, b: Form) -> Result<bool> {
        let [a_left, a_right] = self.stops[a.0 as usize];
        let [b_left, b_right] = self.stops[b.0 as usize];
        match () {
            _ if a == b || a_left < b_right => Ok(true),
            _ if a_left > b_left || a_right > b_right => Ok(false),
            _ => self.compare_closely(a, b),
        }
    }

    /// Whether that side likes `a` no better than `b`.
    #[inline]
    pub fn is_no_better(&mut self, side: usize, a: Form, b: Form) -> Result<bool> {
        if side == LEFT { self.is_at_most(a, b) } else { self.is_at_most(b, a) }
    }

    fn compare_closely(&mut self, a: Form, b: Form) -> Result<bool> {
        if let (Some(a), Some(b)) = (self.plain(a), self.plain(b)) {
            // Up is confused with star, and with no other nimber.
            let ups = i128::from(b.ups) - i128::from(a.ups);
            let star = a.star ^ b.star;
            let by_number = || self.as_number(a.number) < self.as_number(b.number);
            return Ok(if a.number == b.number { ups > 1 || ups == 1 && star != 1 } else { by_number() });
        } else if let Some(&known) = self.comparisons.0.get(&(a, b)) {
            return Ok(known);
        } else if !self.is_short(a) || !self.is_short(b) {
            return self.is_loopy_at_most(a, b);
        }
        watch::check()?;
        let holds = memory::with_stack(|| {
            Ok::<_, Diagnostic>(!self.has_move_as_good(LEFT, a, b)? && !self.has_move_as_good(RIGHT, b, a)?)
        })?;
        Ok(self.comparisons.keep((a, b), holds))
    }

    fn has_move_as_good(&mut self, side: usize, form: Form, rival: Form) -> Result<bool> {
        for option in self.useful_options(form, side)? {
            if self.is_no_better(side, rival, option)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Nobody need move in a number while something else is left.
    pub(super) fn useful_options(&mut self, form: Form, side: usize) -> Result<Options> {
        if self.as_number(form).is_some() { Ok(Options::new()) } else { self.options_of(form, side) }
    }

    #[inline]
    pub fn sum(&mut self, a: Form, b: Form) -> Result<Form> {
        match (a.min(b), a.max(b)) {
            (Form::ZERO, other) => Ok(other),
            pair if let Some(&known) = self.sums.0.get(&pair) => Ok(known),
            pair => memory::with_stack(|| self.new_sum(a, b)).map(|sum| self.sums.keep(pair, sum)),
        }
    }

    fn new_sum(&mut self, a: Form, b: Form) -> Result<Form> {
        watch::check()?;
        if let (Some(a), Some(b)) = (self.as_number(a), self.as_number(b)) {
            return self.number(a.plus(b));
        } else if let (Some(a), Some(b)) = (self.plain(a), self.plain(b)) {
            let ups = a.ups.checked_add(b.ups).filter(|&ups| ups > i64::MIN).ok_or_else(|| too_many("2 ** 63 ups"))?;
            let number = self.sum(a.number, b.number)?;
            return self.of_plain(Plain { number, ups, star: a.star ^ b.star });
        } else if !self.is_short(a) || !self.is_short(b) {
            return self.loopy_sum(a, b);
        }
        let mut sides = [Options::new(), Options::new()];
        for (side, options) in sides.iter_mut().enumerate() {
            for (moved, other) in [(a, b), (b, a)] {
                for option in self.useful_options(moved, side)? {
                    options.push(self.sum(option, other)?);
                }
            }
        }
        // Moving a form by a number keeps it canonical.
        if self.as_number(a).or(self.as_number(b)).is_some() { self.of_unsorted(sides) } else { self.simplified(sides) }
    }

    pub(super) fn of_unsorted(&mut self, mut sides: [Options; 2]) -> Result<Form> {
        sides.iter_mut().for_each(|side| side.sort_unstable());
        self.of_options([&sides[LEFT], &sides[RIGHT]])
    }

    pub fn negative(&mut self, form: Form) -> Result<Form> {
        if let Some(number) = self.as_number(form) {
            return self.number(number.negated());
        } else if let Some(plain) = self.plain(form) {
            let number = self.negative(plain.number)?;
            return self.of_plain(Plain { number, ups: -plain.ups, ..plain });
        } else if let Some(&known) = self.negatives.0.get(&form) {
            return Ok(known);
        } else if !self.is_short(form) {
            return self.loopy_negative(form).map(|negative| self.negatives.keep(form, negative));
        }
        watch::check()?;
        let mut negated = |side| -> Result<Options> {
            self.options_of(form, side)?
                .into_iter()
                .map(|option| memory::with_stack(|| self.negative(option)))
                .collect()
        };
        let sides = [negated(RIGHT)?, negated(LEFT)?];
        self.of_unsorted(sides).map(|negative| self.negatives.keep(form, negative))
    }

    pub fn difference(&mut self, a: Form, b: Form) -> Result<Form> {
        self.negative(b).and_then(|negative| self.sum(a, negative))
    }

    /// By doubling.
    pub fn multiple(&mut self, form: Form, count: &BigInt) -> Result<Form> {
        let form = if count.is_negative() { self.negative(form)? } else { form };
        let mut total = Form::ZERO;
        for place in (0..count.bits()).rev() {
            total = self.sum(total, total)?;
            total = self.sum(total, if count.magnitude().bit(place) { form } else { Form::ZERO })?;
        }
        Ok(total)
    }
}
