//! What is defined by a recursion on a short game's options (Siegel, 2013, chapter II).

use hashbrown::HashMap;
use hissho_base::{Result, memory, watch};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::Signed;

use super::{Dyadic, Form, Forms, LEFT, Options, Plain, RIGHT};

/// What a form becomes without a look at its options, if anything.
type Base<'a> = &'a mut dyn FnMut(&mut Forms, Form) -> Result<Option<Form>>;

/// An operator that makes a form from what it makes of the options.
struct Recursion<'a> {
    base: Base<'a>,
    /// Each of Left's options gains each of these, and each of Right's loses them.
    bonuses: &'a [Form],
    /// Options that are added as they are.
    more: [Options; 2],
    known: HashMap<Form, Form>,
}

impl Recursion<'_> {
    fn apply(&mut self, forms: &mut Forms, form: Form) -> Result<Form> {
        if let Some(&known) = self.known.get(&form) {
            return Ok(known);
        }
        watch::check()?;
        let result = match (self.base)(forms, form)? {
            Some(result) => result,
            None => memory::with_stack(|| self.by_options(forms, form))?,
        };
        self.known.insert(form, result);
        Ok(result)
    }

    fn by_options(&mut self, forms: &mut Forms, form: Form) -> Result<Form> {
        let mut sides = self.more.clone();
        for (side, options) in sides.iter_mut().enumerate() {
            for option in forms.options_of(form, side)? {
                let option = self.apply(forms, option)?;
                for &bonus in self.bonuses {
                    options.push(if side == LEFT {
                        forms.sum(option, bonus)
                    } else {
                        forms.difference(option, bonus)
                    }?);
                }
            }
        }
        forms.simplified(sides)
    }
}

impl Forms {
    fn recursively(&mut self, form: Form, bonuses: &[Form], base: Base) -> Result<Form> {
        Recursion { base, bonuses, more: Default::default(), known: HashMap::new() }.apply(self, form)
    }

    /// So many copies of the unit, if the form is an integer.
    fn counted_in(&mut self, form: Form, unit: Form) -> Result<Option<Form>> {
        let count = self.as_number(form).filter(|number| number.is_whole()).map(|number| number.exact().to_integer());
        count.map(|count| self.multiple(unit, &count)).transpose()
    }

    /// The tax is above -1.
    pub fn cooled(&mut self, form: Form, tax: &Dyadic) -> Result<Form> {
        let bonus = self.number(tax.negated())?;
        let tax = tax.exact();
        let mut thermographs = HashMap::new();
        self.recursively(form, &[bonus], &mut |forms, form| {
            let heat = forms.thermograph_among(form, &mut thermographs)?;
            if tax > heat.temperature {
                return Dyadic::of(&heat.mean).map(|mean| forms.number(mean)).transpose();
            }
            Ok(forms.plain(form).filter(|_| bonus == Form::ZERO).map(|_| form))
        })
    }

    pub fn heated(&mut self, form: Form, by: Form) -> Result<Form> {
        self.recursively(form, &[by], &mut |forms, form| Ok(forms.as_number(form).map(|_| form)))
    }

    pub fn overheated(&mut self, form: Form, unit: Form, by: Form) -> Result<Form> {
        self.recursively(form, &[by], &mut |forms, form| forms.counted_in(form, unit))
    }

    pub fn norton_product(&mut self, form: Form, unit: Form) -> Result<Form> {
        // The unit plus each of its incentives.
        let mut bonuses = self.options_of(unit, LEFT)?;
        let twice = self.sum(unit, unit)?;
        for option in self.options_of(unit, RIGHT)? {
            bonuses.push(self.difference(twice, option)?);
        }
        self.recursively(form, &bonuses, &mut |forms, form| forms.counted_in(form, unit))
    }

    /// A move in the base takes the branch away. The sum depends on the base's options, and not just on its value.
    pub fn ordinal_sum(&mut self, base: [Options; 2], branch: Form) -> Result<Form> {
        Recursion { base: &mut |_, _| Ok(None), bonuses: &[Form::ZERO], more: base, known: HashMap::new() }
            .apply(self, branch)
    }

    /// The simplest form that differs from it by an infinitesimal. Heating by star leaves none but stars on numbers
    /// (Calistrate, 1996; Grossman and Siegel, 2009).
    pub fn reduced(&mut self, form: Form) -> Result<Form> {
        let star = self.nimber(1)?;
        let number_part = &mut |forms: &mut Forms, form| Ok(forms.plain(form).map(|plain| plain.number));
        let heated = self.recursively(form, &[star], number_part)?;
        self.recursively(heated, &[Form::ZERO], number_part)
    }

    /// Left's, then Right's.
    pub fn stops(&self, form: Form) -> Result<[BigRational; 2]> {
        Ok(self.thermograph(form)?.walls.each_ref().map(|wall| wall.corners[0].1.clone()))
    }

    pub fn birthday(&self, form: Form) -> Result<BigInt> {
        self.birthday_among(form, &mut HashMap::new())
    }

    fn birthday_among(&self, form: Form, known: &mut HashMap<Form, BigInt>) -> Result<BigInt> {
        if let Some(Plain { number, ups, star }) = self.plain(form) {
            let number = self.as_number(number).map(Dyadic::exact).unwrap_or_default();
            // Each up is a day after one up fewer with the other parity of star.
            let nimber = if ups == 0 { star } else { (star ^ (ups & 1) as u32).max(1) };
            return Ok(number.abs().ceil().to_integer() + (number.denom().bits() - 1) + ups.unsigned_abs() + nimber);
        } else if let Some(day) = known.get(&form) {
            return Ok(day.clone());
        }
        watch::check()?;
        let mut latest = BigInt::default();
        for &option in self.listed(form).into_iter().flatten() {
            latest = latest.max(memory::with_stack(|| self.birthday_among(option, known))?);
        }
        Ok(known.entry(form).or_insert(latest + 1).clone())
    }
}
