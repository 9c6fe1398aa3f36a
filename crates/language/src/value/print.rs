//! The printed form of values: text that reads back as the same value.

use std::fmt::{self, Debug, Display, Formatter, Write};

use hissho_base::{Result, limits, memory, watch};
use hissho_theory::forms::with_forms;

use super::{Grid, Kind, Part, Position, Record, Set, Value};

/// A string on its own has no quotes. `Debug` is the same with them, and with `#` it only names a picture.
impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.bare() {
            Value::Str(text) => f.write_str(text),
            _ => Debug::fmt(self, f),
        }
    }
}

impl Debug for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Value::None => f.write_str("none"),
            Value::Bool(truth) => write!(f, "{truth}"),
            Value::Int(number) => write!(f, "{number}"),
            Value::Big(number) => write!(f, "{number}"),
            Value::Fraction(number) => write!(f, "{number}"),
            Value::Float(number) => write_float(f, *number),
            Value::Symbol(symbol) => f.write_str(&symbol.name()),
            Value::Form(form) => with_forms(|forms| forms.write(f, *form)),
            Value::Str(text) => write_quoted(f, text),
            Value::Tuple(items) => write_list(f, "(", items.iter(), ")"),
            Value::List(list) => write_list(f, "[", list.iter(), "]"),
            Value::Set(set) if let Set::Runs(runs) = &**set => {
                let run =
                    |[first, last]: [i64; 2]| run(first.into(), last.into(), last.abs_diff(first).saturating_add(1));
                write_list(f, "{", runs.iter().map(run), "}")
            }
            Value::Set(set) => write_list(f, "{", runs(set.iter()), "}"),
            Value::Cells(cells) => write_list(f, "{", cells.iter(), "}"),
            Value::Map(map) if map.is_empty() => f.write_str("{:}"),
            Value::Map(map) => write_list(
                f,
                "{",
                map.iter().map(|(key, value)| {
                    fmt::from_fn(move |f| write!(f, "{key:?}: ").and_then(|()| Debug::fmt(value, f)))
                }),
                "}",
            ),
            Value::Grid(grid) => write_grid(f, grid),
            Value::Function(function) => f.write_str(&function.label),
            Value::Position(position) => write!(f, "{position}"),
            Value::Record(record) => write_record(f, record),
            Value::Item(item) => Debug::fmt(&item.value, f),
        }
    }
}

fn write_list(f: &mut Formatter, open: &str, items: impl Iterator<Item = impl Debug>, close: &str) -> fmt::Result {
    f.write_str(open)?;
    memory::with_stack(|| {
        items
            .enumerate()
            .try_for_each(|(at, item)| f.write_str(if at == 0 { "" } else { ", " }).and_then(|()| item.fmt(f)))
    })?;
    f.write_str(close)
}

/// The members of a set, with three or more consecutive integers as one range.
fn runs(members: impl Iterator<Item = Value>) -> impl Iterator<Item = impl Debug> {
    let mut members = members.peekable();
    std::iter::from_fn(move || {
        let first = members.next()?;
        let mut last = first.clone();
        let mut length = 1;
        while let Some(next) = members.next_if(|next| follows(&last, next)) {
            last = next;
            length += 1;
        }
        Some(run(first, last, length))
    })
}

fn run(first: Value, last: Value, length: u64) -> impl Debug {
    fmt::from_fn(move |f| match length {
        1 => Debug::fmt(&first, f),
        2 => write!(f, "{first}, {last}"),
        _ => write!(f, "{first}..{last}"),
    })
}

fn follows(first: &Value, second: &Value) -> bool {
    match (first, second) {
        (Value::Int(a), Value::Int(b)) => a.checked_add(1) == Some(*b),
        _ if first.kind() == Kind::Integer => first.as_big().map(|a| a + 1) == second.as_big(),
        _ => false,
    }
}

fn write_float(f: &mut Formatter, number: f64) -> fmt::Result {
    let text = format!("{number:?}");
    match text.split_once('e') {
        Some((digits, exponent)) if !digits.contains('.') => write!(f, "{digits}.0e{exponent}"),
        _ => f.write_str(&text),
    }
}

fn write_quoted(f: &mut Formatter, text: &str) -> fmt::Result {
    f.write_char('"')?;
    for character in text.chars() {
        match character {
            '\n' | '\t' | '"' | '\\' => write!(f, "{}", character.escape_default())?,
            _ => f.write_char(character)?,
        }
    }
    f.write_char('"')
}

fn write_grid(f: &mut Formatter, grid: &Grid) -> fmt::Result {
    if grid.values().is_empty() {
        return write!(f, "grid({}, {})", grid.board.rows, grid.board.cols);
    }
    let rows = grid.values().chunks(grid.board.cols as usize);
    let texts: Option<Vec<String>> = rows.clone().map(|row| row.iter().map(character_for).collect()).collect();
    match texts {
        Some(texts) => write!(f, "grid(\"{}\")", texts.join("/")),
        None => write_list(f, "grid([", rows.map(|row| fmt::from_fn(|f| write_list(f, "[", row.iter(), "]"))), "])"),
    }
}

fn character_for(value: &Value) -> Option<char> {
    match value {
        _ if *value == Value::EMPTY => Some('.'),
        Value::Int(digit @ 0..=9) => char::from_digit(*digit as u32, 10),
        Value::Symbol(symbol) => symbol.name().parse().ok(),
        _ => None,
    }
}

fn write_record(f: &mut Formatter, record: &Record) -> fmt::Result {
    match &record.view {
        Some(_) if f.alternate() && record.is_picture() => write!(f, "<{}>", record.kind),
        Some(view) => write!(f, "{view}"),
        None => write_call(f, record.kind, record.fields.iter().map(|(name, value)| (*name, value))),
    }
}

fn write_call<'a>(f: &mut Formatter, name: &str, arguments: impl Iterator<Item = (&'a str, &'a Value)>) -> fmt::Result {
    f.write_str(name)?;
    let mut arguments =
        arguments.map(|(name, value)| fmt::from_fn(move |f| write!(f, "{name} = {value:?}"))).peekable();
    if arguments.peek().is_some() { write_list(f, "(", arguments, ")") } else { Ok(()) }
}

impl Display for Part {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let settings = &self.variant.settings;
        let game = self.variant.game();
        let parameters = game.parameters.iter().zip(&settings.parameters).zip(&settings.is_unusual);
        let is_initial =
            |at: usize, value: &Value| settings.start.get().is_some_and(|start| start[at].as_ref() == Some(value));
        let fields = game.fields.iter().zip(&self.state.fields).enumerate();
        let turn = self.mover().filter(|_| self.side() == Some(1)).map(Value::from);
        f.write_str(if self.is_negated { "-" } else { "" })?;
        let arguments = (parameters.filter(|(_, is_unusual)| **is_unusual).map(|(named, _)| named))
            .chain(fields.filter(|(at, (_, value))| !is_initial(*at, value)).map(|(_, named)| named))
            .map(|(name, value)| (name.as_str(), value))
            .chain(turn.iter().map(|player| ("turn", player)));
        write_call(f, &game.name, arguments)
    }
}

impl Display for Position {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(if self.is_misere { "misere(" } else { "" })?;
        f.write_str(if self.parts.is_empty() { "zero" } else { "" })?;
        for (at, part) in self.parts.iter().enumerate() {
            write!(f, "{}{part}", if at == 0 { "" } else { " + " })?;
        }
        f.write_str(if self.is_misere { ")" } else { "" })
    }
}

/// Collects text until `is_full` says that it has enough.
struct Collector<F> {
    text: String,
    is_full: F,
}

impl<F: FnMut(&str) -> bool> Write for Collector<F> {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        self.text.push_str(more);
        if (self.is_full)(&self.text) { Err(fmt::Error) } else { Ok(()) }
    }
}

impl Value {
    /// The printed form, unless memory or time runs out first.
    pub fn to_text(&self) -> Result<String> {
        memory::ensure(self.form_length() as usize, 2)?;
        let mut status = Ok(());
        let is_full = |text: &str| {
            status = watch::check().and_then(|()| memory::ensure(text.len(), 2));
            status.is_err()
        };
        let mut collector = Collector { text: String::new(), is_full };
        let text = write!(collector, "{self}").map(|()| collector.text);
        // Writing a form can itself run out of time or memory.
        status.and(text.map_err(|_| watch::check().err().unwrap_or_else(memory::exhausted)))
    }

    /// About how long a form is in print, and 0 for anything else.
    fn form_length(&self) -> f32 {
        if let Value::Form(form) = self { with_forms(|forms| forms.length(*form)) } else { 0.0 }
    }

    /// The same for a person to read, who is spared a form that would fill screen after screen.
    pub fn to_screen_text(&self) -> Result<String> {
        if !self.any_within(&|value| value.form_length() > limits::FORM_CHARACTERS) {
            return self.to_text();
        }
        // A form that prints by a name, as an uptimal does, is shorter than its options say.
        Ok(self
            .if_short()
            .unwrap_or_else(|cut| format!("{cut}\n(a form here is too long to print; `save` writes it whole)")))
    }

    /// The printed form with quotes, cut to a length that suits a message.
    pub fn brief(&self) -> String {
        self.if_short().unwrap_or_else(|cut| cut)
    }

    /// The error is its beginning.
    fn if_short(&self) -> Result<String, String> {
        const LONGEST: usize = 200;
        let mut collector = Collector { text: String::new(), is_full: |text: &str| text.len() > LONGEST };
        match write!(collector, "{self:#?}") {
            Ok(()) => Ok(collector.text),
            Err(_) => Err(format!("{}...", &collector.text[..collector.text.floor_char_boundary(LONGEST)])),
        }
    }

    /// `the integer 3`, for messages.
    pub fn described(&self) -> String {
        match self.kind() {
            Kind::None => "none".to_owned(),
            _ if let Value::Record(record) = self
                && record.is_picture() =>
            {
                format!("a {}", record.kind)
            }
            kind => format!("the {} {}", kind.noun().rsplit(' ').next().unwrap_or_default(), self.brief()),
        }
    }
}
