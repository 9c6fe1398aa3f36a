//! Writes a form in CGSuite's notation.

use std::fmt::{self, Write};

use hissho_base::memory;

use super::{Form, Forms, LEFT, Options, Plain, RIGHT};

/// More bars in a row are hard to count, so braces take over.
const MOST_BARS: usize = 3;

enum Notation {
    Plain(Plain),
    /// A number, the name, and the argument.
    Tiny(Form, &'static str, Form),
    Switch,
    Options,
}

impl Forms {
    pub fn write(&mut self, out: &mut dyn Write, form: Form) -> fmt::Result {
        memory::with_stack(|| match self.notation(form)? {
            Notation::Plain(plain) => self.write_plain(out, plain),
            Notation::Tiny(number, name, size) => {
                if number != Form::ZERO {
                    self.write(out, number)?;
                }
                write!(out, "{name}(")?;
                self.write(out, size)?;
                out.write_char(')')
            }
            Notation::Switch => {
                let options = self.sorted_options(form, LEFT);
                let (open, close) = match self.notation(options[0])? {
                    _ if options.len() > 1 => ("{", "}"),
                    Notation::Options => ("", ""),
                    _ if self.as_number(options[0]).is_some() => ("", ""),
                    _ => ("(", ")"),
                };
                write!(out, "+-{open}")?;
                self.write_list(out, &options)?;
                out.write_str(close)
            }
            Notation::Options => {
                out.write_char('{')?;
                let bars = self.bars(form, MOST_BARS)?.unwrap_or(1);
                self.write_sides(out, form, bars)?;
                out.write_char('}')
            }
        })
    }

    fn notation(&mut self, form: Form) -> Result<Notation, fmt::Error> {
        if let Some(plain) = self.plain(form) {
            return Ok(Notation::Plain(plain));
        }
        for (side, name) in [(LEFT, "Tiny"), (RIGHT, "Miny")] {
            let sides = self.listed(form);
            if let (&[number], &[threat]) = (sides[side], sides[1 - side])
                && let ([same], &[carried_out]) = (self.listed(threat)[side], self.listed(threat)[1 - side])
                && *same == number
                && self.as_number(number).is_some()
                && self.is_beyond(side, number, carried_out)
            {
                let (high, low) = if side == LEFT { (number, carried_out) } else { (carried_out, number) };
                return Ok(Notation::Tiny(number, name, self.difference(high, low).map_err(|_| fmt::Error)?));
            }
        }
        let [left_stop, right_stop] = self.stops[form.0 as usize];
        let is_switch = left_stop == -right_stop && self.negative(form).map_err(|_| fmt::Error)? == form;
        Ok(if is_switch { Notation::Switch } else { Notation::Options })
    }

    /// Whether that side likes the number more than its own stop in the form.
    fn is_beyond(&self, side: usize, number: Form, form: Form) -> bool {
        let number = self.stops[number.0 as usize][side];
        let stop = self.stops[form.0 as usize][side];
        if side == LEFT { number > stop } else { number < stop }
    }

    fn write_plain(&self, out: &mut dyn Write, Plain { number, ups, star }: Plain) -> fmt::Result {
        if let Some(number) = self.as_number(number).filter(|number| !number.is_zero() || (ups, star) == (0, 0)) {
            write!(out, "{}", number.exact())?;
        }
        let arrow = if ups > 0 { "^" } else { "v" };
        match ups.unsigned_abs() {
            count @ 0..3 => out.write_str(&arrow.repeat(count as usize)),
            count => write!(out, "{arrow}{count}"),
        }?;
        if star < 2 { out.write_str(&"*".repeat(star as usize)) } else { write!(out, "*{star}") }
    }

    fn sorted_options(&self, form: Form, side: usize) -> Options {
        let mut options = Options::from(self.listed(form)[side]);
        options.sort_by(|&a, &b| self.order(a, b));
        options
    }

    /// The side's only option, if that needs braces and so can do without them.
    fn bare_option(&mut self, form: Form, side: usize) -> Result<Option<Form>, fmt::Error> {
        let &[only] = self.listed(form)[side] else { return Ok(None) };
        Ok(matches!(self.notation(only)?, Notation::Options).then_some(only))
    }

    /// How many bars divide the form if all its only options go bare. Nothing if that is more than `most`.
    fn bars(&mut self, form: Form, most: usize) -> Result<Option<usize>, fmt::Error> {
        let mut bars = (most > 0).then_some(1);
        for side in [LEFT, RIGHT] {
            if let (Some(so_far), Some(only)) = (bars, self.bare_option(form, side)?) {
                bars = self.bars(only, most - 1)?.map(|inner| so_far.max(inner + 1));
            }
        }
        Ok(bars)
    }

    fn write_sides(&mut self, out: &mut dyn Write, form: Form, bars: usize) -> fmt::Result {
        for side in [LEFT, RIGHT] {
            out.write_str(&"|".repeat(side * bars))?;
            match self.bare_option(form, side)?.filter(|_| bars > 1) {
                Some(only) => {
                    self.bars(only, bars).and_then(|inner| self.write_sides(out, only, inner.unwrap_or(1)))?
                }
                None => self.write_list(out, &self.sorted_options(form, side))?,
            }
        }
        Ok(())
    }

    fn write_list(&mut self, out: &mut dyn Write, options: &[Form]) -> fmt::Result {
        options.iter().enumerate().try_for_each(|(at, &option)| {
            out.write_str(if at == 0 { "" } else { "," })?;
            self.write(out, option)
        })
    }
}
