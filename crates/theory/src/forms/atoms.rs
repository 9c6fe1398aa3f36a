//! Atomic weight: about how many ups an infinitesimal is worth.

use hashbrown::HashMap;
use hissho_base::{Result, memory, watch};

use super::{Dyadic, Form, Forms, LEFT, Options, Plain, RIGHT};

/// What a positive number is taken to weigh, since it is more than any number of ups.
const HEAVY: i64 = 1 << 60;

#[derive(Clone, Copy)]
struct Weighing {
    weight: Form,
    /// Any larger nimber is remote.
    largest_nimber: u32,
    /// Then the weight is sure to be right.
    is_all_small: bool,
}

impl Forms {
    /// `None` unless the form and so many ups are alike beside a remote star.
    pub fn atomic_weight(&mut self, form: Form) -> Result<Option<Form>> {
        let known = &mut HashMap::new();
        let Weighing { weight, is_all_small, .. } = self.weigh(form, known)?;
        if is_all_small {
            return Ok(Some(weight));
        } else if self.birthday(weight)? > (HEAVY / 2).into() {
            return Ok(None);
        }
        let up = self.of_plain(Plain { number: Form::ZERO, ups: 1, star: 0 })?;
        let error = self.norton_product(weight, up).and_then(|ups| self.difference(form, ups))?;
        let remote = (self.weigh(error, known)?.largest_nimber | 1).saturating_add(1);
        let high = self.of_plain(Plain { number: Form::ZERO, ups: 1, star: remote })?;
        let low = self.negative(high)?;
        Ok((self.is_at_most(low, error)? && self.is_at_most(error, high)?).then_some(weight))
    }

    fn whole(&mut self, number: i64) -> Result<Form> {
        self.number(Dyadic::new(number, 0))
    }

    fn weigh(&mut self, form: Form, weights: &mut HashMap<Form, Weighing>) -> Result<Weighing> {
        if let Some(Plain { number, ups, star }) = self.plain(form) {
            let sign = self.as_number(number).cmp(&self.as_number(Form::ZERO)) as i64;
            let weight = self.whole(ups.saturating_add(sign * HEAVY))?;
            return Ok(Weighing { weight, largest_nimber: star | 1, is_all_small: sign == 0 });
        } else if let Some(&known) = weights.get(&form) {
            return Ok(known);
        }
        watch::check()?;
        let mut sides = [Options::new(), Options::new()];
        let mut largest_nimber = 0;
        let mut is_all_small = true;
        for (side, handicap) in [(LEFT, -2), (RIGHT, 2)] {
            for option in self.options_of(form, side)? {
                let option = memory::with_stack(|| self.weigh(option, weights))?;
                let handicap = self.whole(handicap)?;
                sides[side].push(self.sum(option.weight, handicap)?);
                largest_nimber = option.largest_nimber.max(largest_nimber);
                is_all_small &= option.is_all_small;
            }
        }
        let mut weight = self.simplified(sides.clone())?;
        // An integer gives way to the furthest one that fits, toward whoever wins with a remote star.
        if self.as_number(weight).is_some_and(Dyadic::is_whole) {
            let remote = self.nimber(largest_nimber.saturating_add(1))?;
            weight = match [self.is_at_most(remote, form)?, self.is_at_most(form, remote)?] {
                [true, _] => self.furthest(weight, LEFT, &sides[RIGHT])?,
                [_, true] => self.furthest(weight, RIGHT, &sides[LEFT])?,
                _ => Form::ZERO,
            };
        }
        Ok(*weights.entry(form).or_insert(Weighing { weight, largest_nimber, is_all_small }))
    }

    /// The integer that `side` likes best among those that are not as good as any of the bounds. `start` is such a one.
    fn furthest(&mut self, start: Form, side: usize, bounds: &[Form]) -> Result<Form> {
        let mut best = start;
        let mut step = 1i64;
        while step > 0 {
            let stride = self.whole(if side == LEFT { step } else { -step })?;
            let next = self.sum(best, stride)?;
            let mut fits = true;
            for &bound in bounds {
                fits = fits && !self.is_no_better(side, bound, next)?;
            }
            (best, step) = if fits { (next, step.saturating_mul(2)) } else { (best, step / 2) };
        }
        Ok(best)
    }
}
