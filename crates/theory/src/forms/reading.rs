//! Reads CGSuite's notation.

use hissho_base::{Diagnostic, Result, memory, mistake, text, watch};
use num_bigint::BigInt;
use num_rational::BigRational;
use smallvec::smallvec;

use super::{Dyadic, Form, Forms, Options, Plain};

/// Characters on either side of a mistake that its message shows.
const CONTEXT: usize = 30;
const MOST_DIGITS: usize = 1 << 20;

/// What stands between braces: with no bar, it is only a list.
enum Braced {
    List(Options),
    Form(Form),
}

struct Reader<'a> {
    forms: &'a mut Forms,
    typed: &'a str,
    /// In their plain spelling and without spaces, each with its place in the typed text.
    characters: Vec<(char, usize)>,
    at: usize,
}

impl Forms {
    pub fn read(&mut self, typed: &str) -> Result<Form> {
        memory::ensure(typed.len(), 32)?;
        let spelled = |(place, typed): (usize, char)| {
            let arrows = [('↑', "^"), ('↓', "v"), ('⇑', "^^"), ('⇓', "vv"), ('±', "+-"), ('∗', "*")];
            let plain = arrows
                .iter()
                .find(|it| it.0 == typed)
                .map_or_else(|| text::plain_character(typed).into(), |it| it.1.to_owned());
            plain.chars().filter(|it| !it.is_whitespace()).map(|it| (it, place)).collect::<Vec<_>>()
        };
        let mut reader =
            Reader { forms: self, typed, characters: typed.chars().enumerate().flat_map(spelled).collect(), at: 0 };
        let form = reader.sum()?;
        match reader.peek() {
            None => Ok(form),
            Some('|' | ',') => Err(reader.wrong("options need braces around them")),
            Some(_) => Err(reader.wrong("expected the end")),
        }
    }
}

impl Reader<'_> {
    fn peek(&self) -> Option<char> {
        self.characters.get(self.at).map(|it| it.0)
    }

    fn take(&mut self, word: &str) -> bool {
        let is_next = self.characters[self.at..].iter().map(|it| it.0).take(word.len()).eq(word.chars());
        self.at += if is_next { word.len() } else { 0 };
        is_next
    }

    fn expect(&mut self, word: &str) -> Result<()> {
        if self.take(word) { Ok(()) } else { Err(self.wrong(&format!("expected `{word}`"))) }
    }

    fn wrong(&self, cause: &str) -> Diagnostic {
        let place = self.characters.get(self.at).map_or(self.typed.chars().count(), |it| it.1);
        let stretch = |from: usize, count| {
            self.typed.chars().skip(from).take(count).collect::<String>().replace(char::is_control, " ")
        };
        let before = stretch(place.saturating_sub(CONTEXT), place.min(CONTEXT));
        let caret = "-".repeat(unicode_width::UnicodeWidthStr::width(before.as_str()));
        mistake!("{cause} at character {} of this form", place + 1)
            .note(format!("{before}{}", stretch(place, CONTEXT)))
            .note(caret + "^")
            .hint("forms are written like `-1/2`, `*2`, `^*`, `+-1`, `Tiny(2)` and `{3||2|1,*}`")
    }

    /// Whether the next character follows the last with no space between.
    fn is_joined(&self) -> bool {
        matches!(self.characters.get(self.at - 1..=self.at), Some([last, next]) if next.1 <= last.1 + 1)
    }

    fn digits(&mut self) -> Result<Option<BigInt>> {
        let mut digits = String::new();
        while let Some(digit @ '0'..='9') = self.peek().filter(|_| digits.is_empty() || self.is_joined()) {
            digits.push(digit);
            self.at += 1;
        }
        if digits.len() > MOST_DIGITS { Err(self.wrong("too many digits")) } else { Ok(digits.parse().ok()) }
    }

    fn count<T: TryFrom<BigInt>>(&mut self) -> Result<Option<T>> {
        let start = self.at;
        let count = self.digits()?.map(T::try_from).transpose();
        count.map_err(|_| {
            self.at = start;
            self.wrong("the count is too large")
        })
    }

    fn sum(&mut self) -> Result<Form> {
        let mut total = self.term()?;
        while matches!(self.peek(), Some('+' | '-')) {
            if self.characters.get(self.at + 1).is_none_or(|next| next.0 != '-') {
                self.take("+");
            }
            total = self.term().and_then(|term| self.forms.sum(total, term))?;
        }
        Ok(total)
    }

    fn term(&mut self) -> Result<Form> {
        watch::check()?;
        memory::with_stack(|| {
            let is_signed_number = self.characters.get(self.at + 1).is_some_and(|next| next.0.is_ascii_digit());
            if self.take("+-") {
                let lefts = match if self.take("{") { self.braces()? } else { Braced::Form(self.term()?) } {
                    Braced::List(options) => options,
                    Braced::Form(only) => smallvec![only],
                };
                let rights = lefts.iter().map(|&option| self.forms.negative(option)).collect::<Result<_>>()?;
                self.forms.simplified([lefts, rights])
            } else if !is_signed_number && self.take("-") {
                self.term().and_then(|form| self.forms.negative(form))
            } else if self.take("(") {
                self.sum().and_then(|form| self.expect(")").map(|()| form))
            } else if self.take("{") {
                let Braced::Form(form) = self.braces()? else {
                    self.at -= 1;
                    return Err(self.wrong("expected `|`"));
                };
                Ok(form)
            } else {
                self.atom()
            }
        })
    }

    /// A number, ups, a nimber and a tiny, of which at least one is there.
    fn atom(&mut self) -> Result<Form> {
        let start = self.at;
        let is_negative = self.take("-");
        let above = self.digits()?;
        let below = if above.is_some() && self.take("/") {
            self.digits()?.ok_or_else(|| self.wrong("expected a denominator"))?
        } else {
            1.into()
        };
        let above = above.unwrap_or_default() * if is_negative { -1 } else { 1 };
        let Some(number) = (below != 0.into()).then(|| BigRational::new(above, below)).as_ref().and_then(Dyadic::of)
        else {
            self.at = start;
            return Err(self.wrong("the denominator must be a power of 2"));
        };
        let mut ups = 0i64;
        for (arrow, sign) in [("^", 1), ("v", -1)] {
            let repeats = if ups == 0 { std::iter::from_fn(|| self.take(arrow).then_some(())).count() } else { 0 };
            ups += sign * if repeats == 1 { self.count()?.unwrap_or(1) } else { repeats as i64 };
        }
        let star = if self.take("*") { self.count()?.unwrap_or(1) } else { 0 };
        let number = self.forms.number(number)?;
        let mut form = self.forms.of_plain(Plain { number, ups, star })?;
        for (name, sign) in [("Tiny(", 1), ("Miny(", -1)] {
            if self.take(name) {
                let size = self.sum().and_then(|size| self.expect(")").and_then(|()| self.forms.negative(size)))?;
                let mut beside_zero = |form: Form| self.forms.simplified([smallvec![Form::ZERO], smallvec![form]]);
                let tiny = beside_zero(size).and_then(beside_zero).and_then(|tiny| self.forms.multiple(tiny, sign))?;
                form = self.forms.sum(form, tiny)?;
            }
        }
        if self.at == start { Err(self.wrong("expected a form")) } else { Ok(form) }
    }

    /// After the opening brace.
    fn braces(&mut self) -> Result<Braced> {
        let mut lists = vec![self.list()?];
        let mut bars = Vec::new();
        while self.peek() == Some('|') {
            let start = self.at;
            while (self.at == start || self.is_joined()) && self.take("|") {}
            bars.push((self.at - start, start));
            lists.push(self.list()?);
        }
        self.expect("}")?;
        if bars.is_empty() {
            Ok(Braced::List(lists.remove(0)))
        } else {
            Ok(Braced::Form(self.divided(&lists, &bars)?[0]))
        }
    }

    fn list(&mut self) -> Result<Options> {
        let mut options = Options::new();
        while if options.is_empty() { !matches!(self.peek(), Some('|' | '}')) } else { self.take(",") } {
            options.push(self.sum()?);
        }
        Ok(options)
    }

    /// The longest run of bars divides the whole. Each run comes with its place.
    fn divided(&mut self, lists: &[Options], bars: &[(usize, usize)]) -> Result<Options> {
        let Some(&(longest, place)) = bars.iter().max() else { return Ok(lists[0].clone()) };
        let at = bars.partition_point(|bar| bar.1 < place);
        if bars[..at].iter().any(|bar| bar.0 == longest) {
            self.at = place;
            return Err(self.wrong("two runs of bars are equally long"));
        }
        let sides = memory::with_stack(|| {
            Ok::<_, Diagnostic>([
                self.divided(&lists[..=at], &bars[..at])?,
                self.divided(&lists[at + 1..], &bars[at + 1..])?,
            ])
        })?;
        Ok(smallvec![self.forms.simplified(sides)?])
    }
}
