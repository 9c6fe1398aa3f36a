//! From any options to the canonical form: drop the dominated ones, bypass the reversible ones, and spot a plain form.

use hashbrown::HashMap;
use hissho_base::{Result, memory, watch};

use super::{Dyadic, Form, Forms, LEFT, Options, Plain, RIGHT};

/// A game that is not canonical yet, and how it has compared with forms.
struct Draft {
    sides: [Options; 2],
    verdicts: HashMap<(Form, usize), bool>,
}

impl Forms {
    pub fn simplified(&mut self, mut sides: [Options; 2]) -> Result<Form> {
        self.drop_dominated(&mut sides)?;
        if let Some(form) = self.with_options([&sides[LEFT], &sides[RIGHT]]) {
            return Ok(form);
        } else if let Some(plain) = self.as_plain(&sides)? {
            return Ok(plain);
        }
        let mut draft = Draft { sides: sides.clone(), verdicts: HashMap::new() };
        for (side, options) in sides.iter_mut().enumerate() {
            let mut waiting = std::mem::take(options);
            while let Some(option) = waiting.pop() {
                match self.reversal(&mut draft, side, option)? {
                    Some(reply) => waiting.extend(self.options_of(reply, side)?),
                    None => options.push(option),
                }
            }
        }
        self.drop_dominated(&mut sides)?;
        self.as_plain(&sides)?.map_or_else(|| self.of_options([&sides[LEFT], &sides[RIGHT]]), Ok)
    }

    /// Leaves each list ascending.
    fn drop_dominated(&mut self, sides: &mut [Options; 2]) -> Result<()> {
        for (side, options) in sides.iter_mut().enumerate() {
            options.sort_unstable();
            options.dedup();
            'options: for option in std::mem::take(options) {
                let mut at = 0;
                while let Some(&kept) = options.get(at) {
                    if self.is_no_better(side, option, kept)? {
                        continue 'options;
                    } else if self.is_no_better(side, kept, option)? {
                        options.remove(at);
                    } else {
                        at += 1;
                    }
                }
                options.push(option);
            }
        }
        Ok(())
    }

    /// A reply to the option that leaves its player no better off than before.
    fn reversal(&mut self, draft: &mut Draft, side: usize, option: Form) -> Result<Option<Form>> {
        for reply in self.options_of(option, 1 - side)? {
            if self.is_no_better_than(draft, side, reply)? {
                return Ok(Some(reply));
            }
        }
        Ok(None)
    }

    fn is_no_better_than(&mut self, draft: &mut Draft, side: usize, form: Form) -> Result<bool> {
        for &answer in &draft.sides[1 - side] {
            if self.is_no_better(side, answer, form)? {
                return Ok(false);
            }
        }
        if let Some(&known) = draft.verdicts.get(&(form, side)) {
            return Ok(known);
        }
        watch::check()?;
        let mut holds = true;
        for option in self.options_of(form, side)? {
            holds = holds && !memory::with_stack(|| self.is_no_better_than(draft, 1 - side, option))?;
        }
        draft.verdicts.insert((form, side), holds);
        Ok(holds)
    }

    /// The plain form that has these options, none of which dominates another.
    fn as_plain(&mut self, sides: &[Options; 2]) -> Result<Option<Form>> {
        let plains =
            |side: usize| sides[side].iter().map(|&it| self.plain(it)).collect::<Option<smallvec::SmallVec<[_; 4]>>>();
        let (Some(lefts), Some(rights)) = (plains(LEFT), plains(RIGHT)) else { return Ok(None) };
        let bounds = [LEFT, RIGHT].map(|side| sides[side].first().and_then(|&option| self.as_number(option)));
        let has_only_numbers = sides.iter().flatten().all(|&option| self.as_number(option).is_some());
        if has_only_numbers && bounds[LEFT].zip(bounds[RIGHT]).is_none_or(|(low, high)| low < high) {
            return self.number(Dyadic::simplest(bounds[LEFT], bounds[RIGHT])).map(Some);
        }
        let Some(&Plain { number, .. }) = lefts.first() else { return Ok(None) };
        let is_nimber = |it: &Plain| it.number == number && it.ups == 0 && (it.star as usize) < lefts.len();
        if sides[LEFT] == sides[RIGHT] && lefts.iter().all(is_nimber) {
            return self.of_plain(Plain { number, ups: 0, star: lefts.len() as u32 }).map(Some);
        }
        // With ups, one player has a single option, which has one up fewer and the other parity of star.
        for (sign, own, single) in [(1, &lefts, &rights), (-1, &rights, &lefts)] {
            let (&[Plain { number: same, ups, star }], base) = (&single[..], Plain { number, ups: 0, star: 0 }) else {
                continue;
            };
            let is_match = match (ups * sign, star) {
                (0, 0) => own.len() == 2 && own.contains(&base) && own.contains(&Plain { star: 1, ..base }),
                (count @ 0.., _) => count < i64::MAX && own[..] == [base],
                _ => false,
            };
            if same == number && is_match {
                return self.of_plain(Plain { number, ups: ups + sign, star: star ^ 1 }).map(Some);
            }
        }
        Ok(None)
    }
}
