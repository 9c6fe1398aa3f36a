//! Atomic weight: about how many ups an all-small game is worth.

use hashbrown::HashMap;
use hissho_base::{Result, memory, watch};

use super::{Dyadic, Form, Forms, LEFT, Options, RIGHT};

/// A form's weight, and the largest nimber within it.
type Weights = HashMap<Form, (Form, u32)>;

impl Forms {
    /// `None` unless both players can move wherever one can.
    pub fn atomic_weight(&mut self, form: Form) -> Result<Option<Form>> {
        Ok(self.weigh(form, &mut Weights::new())?.map(|found| found.0))
    }

    fn whole(&mut self, number: i64) -> Result<Form> {
        self.number(Dyadic::new(number, 0))
    }

    fn weigh(&mut self, form: Form, weights: &mut Weights) -> Result<Option<(Form, u32)>> {
        if let Some(plain) = self.plain(form) {
            return (plain.number == Form::ZERO).then(|| Ok((self.whole(plain.ups)?, plain.star | 1))).transpose();
        } else if let Some(&known) = weights.get(&form) {
            return Ok(Some(known));
        }
        watch::check()?;
        let mut sides = [Options::new(), Options::new()];
        let mut largest = 0;
        for (side, handicap) in [(LEFT, -2), (RIGHT, 2)] {
            for option in self.options_of(form, side)? {
                let Some((weight, star)) = memory::with_stack(|| self.weigh(option, weights))? else { return Ok(None) };
                let handicap = self.whole(handicap)?;
                sides[side].push(self.sum(weight, handicap)?);
                largest = largest.max(star);
            }
        }
        let mut weight = self.simplified(sides.clone())?;
        // An integer gives way to the furthest one that fits, toward whoever wins with a remote star.
        if self.as_number(weight).is_some_and(Dyadic::is_whole) {
            let remote = self.nimber(largest.saturating_add(1))?;
            weight = match [self.is_at_most(remote, form)?, self.is_at_most(form, remote)?] {
                [true, _] => self.furthest(weight, LEFT, &sides[RIGHT])?,
                [_, true] => self.furthest(weight, RIGHT, &sides[LEFT])?,
                _ => Form::ZERO,
            };
        }
        weights.insert(form, (weight, largest));
        Ok(Some((weight, largest)))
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
