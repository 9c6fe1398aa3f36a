//! Writes a form in CGSuite's notation.

use std::fmt::{self, Write};

use hissho_base::{Result, memory};

use super::reading::LOOPY_NAMES;
use super::uptimals::Uptimal;
use super::{Form, Forms, LEFT, Options, Plain, RIGHT};

/// More bars in a row are hard to count, so braces take over.
const MOST_BARS: usize = 3;
/// The letters before `v`, which is down.
const LETTERS: usize = 21;

enum Notation {
    Plain(Plain),
    Uptimal(Uptimal),
    /// A number and a nimber, with the name between them.
    Named(Plain, &'static str),
    /// A number, the name, and the argument.
    Tiny(Form, &'static str, Form),
    Switch,
    Options,
    Cycle,
    Sided,
}

struct Writer<'a> {
    forms: &'a mut Forms,
    out: &'a mut dyn Write,
    names_uptimals: bool,
    /// The forms on cycles whose braces are open. The label of each is its place here.
    path: Vec<Form>,
}

impl Forms {
    pub fn write(&mut self, out: &mut dyn Write, form: Form) -> fmt::Result {
        Writer { forms: self, out, names_uptimals: true, path: Vec::new() }.write(form)
    }

    /// As files hold it, whose bytes are compared: an uptimal goes by its options.
    pub fn write_stored(&mut self, out: &mut dyn Write, form: Form) -> fmt::Result {
        Writer { forms: self, out, names_uptimals: false, path: Vec::new() }.write(form)
    }

    fn notation(&mut self, form: Form, names_uptimals: bool) -> Result<Notation> {
        if let Some(plain) = self.plain(form) {
            return Ok(Notation::Plain(plain));
        } else if let Some(named) = self.as_named(form)? {
            return Ok(named);
        } else if !self.is_stopper(form) {
            return Ok(Notation::Sided);
        } else if self.is_on_a_cycle(form) {
            return Ok(Notation::Cycle);
        } else if let Some(tiny) = self.as_tiny(form)? {
            return Ok(tiny);
        } else if names_uptimals && let Some(uptimal) = self.as_uptimal(form)? {
            return Ok(Notation::Uptimal(uptimal));
        }
        let [left_stop, right_stop] = self.stops[form.0 as usize];
        let is_switch = (left_stop == -right_stop || !self.is_short(form)) && self.negative(form)? == form;
        Ok(if is_switch { Notation::Switch } else { Notation::Options })
    }

    fn as_named(&mut self, form: Form) -> Result<Option<Notation>> {
        if self.is_short(form) || self.listed(form).concat().len() > 3 {
            return Ok(None);
        }
        let near = self.listed(form).into_iter().flatten().find_map(|&option| self.plain(option));
        let number = near.map_or(Form::ZERO, |plain| plain.number);
        for (star, (name, meaning)) in (0..2).flat_map(|star| LOOPY_NAMES.map(|it| (star, it))) {
            let plain = Plain { number, ups: 0, star };
            let parts = [self.read(meaning)?, self.of_plain(plain)?];
            if self.sum(parts[0], parts[1])? == form {
                return Ok(Some(Notation::Named(plain, name)));
            }
        }
        Ok(None)
    }

    fn as_tiny(&mut self, form: Form) -> Result<Option<Notation>> {
        for (side, name) in [(LEFT, "Tiny"), (RIGHT, "Miny")] {
            let sides = self.listed(form);
            if let (&[number], &[threat]) = (sides[side], sides[1 - side])
                && let ([same], &[carried_out]) = (self.listed(threat)[side], self.listed(threat)[1 - side])
                && *same == number
                && self.as_number(number).is_some()
                && self.is_beyond(side, number, carried_out)?
            {
                let (high, low) = if side == LEFT { (number, carried_out) } else { (carried_out, number) };
                return Ok(Some(Notation::Tiny(number, name, self.difference(high, low)?)));
            }
        }
        Ok(None)
    }

    /// Whether that side likes the number more than its own stop in the form.
    fn is_beyond(&mut self, side: usize, number: Form, form: Form) -> Result<bool> {
        if !self.is_short(form) {
            let margin = self.read(["under", "over"][side])?;
            return self.sum(number, margin).and_then(|bound| self.is_no_better(side, form, bound));
        }
        let number = self.stops[number.0 as usize][side];
        let stop = self.stops[form.0 as usize][side];
        Ok(if side == LEFT { number > stop } else { number < stop })
    }
}

impl Writer<'_> {
    fn notation(&mut self, form: Form) -> Result<Notation, fmt::Error> {
        self.forms.notation(form, self.names_uptimals).map_err(|_| fmt::Error)
    }

    fn write(&mut self, form: Form) -> fmt::Result {
        memory::with_stack(|| match self.notation(form)? {
            Notation::Plain(plain) => self.write_plain(plain),
            Notation::Uptimal(Uptimal { plain, is_sum, power }) => {
                let arrow = if plain.ups > 0 { '^' } else { 'v' };
                let [open, close] = if is_sum { ['[', ']'] } else { ['<', '>'] };
                self.write_between(plain, &format!("{arrow}{open}{power}{close}"))
            }
            Notation::Named(plain, name) => self.write_between(plain, name),
            Notation::Tiny(number, name, size) => {
                self.write_between(Plain { number, ups: 0, star: 0 }, &format!("{name}("))?;
                self.write(size)?;
                self.out.write_char(')')
            }
            Notation::Switch => self.write_switch(form),
            Notation::Options => {
                self.out.write_char('{')?;
                let bars = self.bars(form, MOST_BARS)?.unwrap_or(1);
                self.write_sides(form, bars)?;
                self.out.write_char('}')
            }
            Notation::Cycle => self.write_cycle(form),
            Notation::Sided => {
                self.write(self.forms.side_of(form, LEFT))?;
                self.out.write_str(" & ")?;
                self.write(self.forms.side_of(form, RIGHT))
            }
        })
    }

    fn write_plain(&mut self, plain: Plain) -> fmt::Result {
        let arrow = if plain.ups > 0 { "^" } else { "v" };
        match plain.ups.unsigned_abs() {
            0 if plain.number == Form::ZERO && plain.star == 0 => self.out.write_char('0'),
            count @ 0..3 => self.write_between(plain, &arrow.repeat(count as usize)),
            count => self.write_between(plain, &format!("{arrow}{count}")),
        }
    }

    /// The number, the text and the nimber.
    fn write_between(&mut self, Plain { number, star, .. }: Plain, text: &str) -> fmt::Result {
        if let Some(number) = self.forms.as_number(number).filter(|number| !number.is_zero()) {
            write!(self.out, "{}", number.exact())?;
        }
        self.out.write_str(text)?;
        if star < 2 { self.out.write_str(&"*".repeat(star as usize)) } else { write!(self.out, "*{star}") }
    }

    fn write_switch(&mut self, form: Form) -> fmt::Result {
        let options = self.sorted_options(form, LEFT);
        let (open, close) = match self.notation(options[0])? {
            _ if options.len() > 1 => ("{", "}"),
            Notation::Options | Notation::Named(Plain { number: Form::ZERO, star: 0, .. }, _) => ("", ""),
            _ if self.forms.as_number(options[0]).is_some() => ("", ""),
            _ => ("(", ")"),
        };
        write!(self.out, "+-{open}")?;
        self.write_list(&options, form)?;
        self.out.write_str(close)
    }

    fn write_cycle(&mut self, form: Form) -> fmt::Result {
        if let Some(place) = self.path.iter().position(|&open| open == form) {
            return self.write_label(place);
        }
        if self.comes_back(form) {
            self.write_label(self.path.len())?;
        }
        self.path.push(form);
        self.out.write_char('{')?;
        self.write_sides(form, 1)?;
        self.path.pop();
        self.out.write_char('}')
    }

    fn write_label(&mut self, place: usize) -> fmt::Result {
        match place {
            0..LETTERS => self.out.write_char((b'a' + place as u8).into()),
            _ => write!(self.out, "N{}", place + 1 - LETTERS),
        }
    }

    /// Other than by a pass, and without meeting an open brace.
    fn comes_back(&self, form: Form) -> bool {
        let mut met = vec![form];
        let mut next = 0;
        while let Some(&from) = met.get(next) {
            for &option in self.forms.listed(from).into_iter().flatten() {
                if option == form && from != form {
                    return true;
                } else if self.forms.is_on_a_cycle(option) && !self.path.contains(&option) && !met.contains(&option) {
                    met.push(option);
                }
            }
            next += 1;
        }
        false
    }

    fn sorted_options(&self, form: Form, side: usize) -> Options {
        let mut options = Options::from(self.forms.listed(form)[side]);
        options.sort_by(|&a, &b| self.forms.order(a, b));
        options
    }

    /// The side's only option, if that needs braces and so can do without them.
    fn bare_option(&mut self, form: Form, side: usize) -> Result<Option<Form>, fmt::Error> {
        let &[only] = self.forms.listed(form)[side] else { return Ok(None) };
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

    fn write_sides(&mut self, form: Form, bars: usize) -> fmt::Result {
        for side in [LEFT, RIGHT] {
            self.out.write_str(&"|".repeat(side * bars))?;
            match self.bare_option(form, side)?.filter(|_| bars > 1) {
                Some(only) => self.bars(only, bars).and_then(|inner| self.write_sides(only, inner.unwrap_or(1)))?,
                None => self.write_list(&self.sorted_options(form, side), form)?,
            }
        }
        Ok(())
    }

    fn write_list(&mut self, options: &[Form], owner: Form) -> fmt::Result {
        options.iter().enumerate().try_for_each(|(at, &option)| {
            self.out.write_str(if at == 0 { "" } else { "," })?;
            if option == owner { self.out.write_str("pass") } else { self.write(option) }
        })
    }
}
