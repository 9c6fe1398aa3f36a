//! The powers of up and their sums. `^<n>` is the nth power, and `^[n]` the sum of the first n.

use hissho_base::{Result, watch};
use smallvec::smallvec;

use super::{Form, Forms, LEFT, Plain, RIGHT};

/// Beside a larger nimber, an uptimal is not recognised.
const NIMBERS: u32 = 16;

#[derive(Clone, Copy)]
pub struct Uptimal {
    /// Its number and its nimber, and 1 or -1 ups for its sign.
    pub(super) plain: Plain,
    pub is_sum: bool,
    pub power: u32,
}

impl Forms {
    /// The power is positive.
    pub(super) fn of_uptimal(&mut self, Uptimal { plain, is_sum, power }: Uptimal) -> Result<Form> {
        let star = self.nimber(1)?;
        let mut sums = [Form::ZERO; 2];
        for _ in 0..power {
            watch::check()?;
            sums = [sums[1], self.simplified([smallvec![sums[1]], smallvec![star]])?];
        }
        let up = match is_sum {
            true => sums[1],
            false => {
                let answer = self.difference(star, sums[0])?;
                self.simplified([smallvec![Form::ZERO], smallvec![answer]])?
            }
        };
        let signed = if plain.ups > 0 { up } else { self.negative(up)? };
        let rest = self.of_plain(Plain { ups: 0, ..plain })?;
        self.sum(signed, rest)
    }

    /// Of a form that is not plain.
    pub(super) fn as_uptimal(&mut self, form: Form) -> Result<Option<Uptimal>> {
        let [left_stop, right_stop] = self.stops[form.0 as usize];
        let Some(number) = (left_stop == right_stop).then(|| self.number_within(form)).flatten() else {
            return Ok(None);
        };
        // A power is confused with every nimber but its own. A sum is confused with only the neighbour of its own.
        let mut confused = Vec::new();
        let mut ordered = Vec::new();
        for star in 0..NIMBERS {
            let nimber = self.of_plain(Plain { number, ups: 0, star })?;
            match i64::from(self.is_at_most(nimber, form)?) - i64::from(self.is_at_most(form, nimber)?) {
                0 => confused.push(star),
                ups => ordered.push(Plain { number, ups, star }),
            }
        }
        let (plain, is_sum) = match (&confused[..], &ordered[..]) {
            (_, &[only]) => (only, false),
            (&[only], &[first, ..]) => (Plain { star: only ^ 1, ..first }, true),
            _ => return Ok(None),
        };
        let rest = self.of_plain(Plain { ups: 0, ..plain })?;
        let bare = self.difference(form, rest)?;
        // Up is plain, and each further power lies one deeper.
        let depth = self.node(bare).depth;
        for power in [depth + 1, depth + 2].into_iter().filter(|&power| power > 1) {
            let uptimal = Uptimal { plain, is_sum, power };
            if self.of_uptimal(uptimal)? == form {
                return Ok(Some(uptimal));
            }
        }
        Ok(None)
    }

    /// That of the first plain form along first options.
    fn number_within(&self, form: Form) -> Option<Form> {
        let first_option = |&form: &Form| self.listed(form)[LEFT].first().or(self.listed(form)[RIGHT].first()).copied();
        std::iter::successors(Some(form), first_option).find_map(|form| self.plain(form)).map(|plain| plain.number)
    }
}
