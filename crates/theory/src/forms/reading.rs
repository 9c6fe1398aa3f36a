//! Reads CGSuite's notation.

use hissho_base::{Diagnostic, Result, memory, mistake, text, watch};
use num_bigint::BigInt;
use num_rational::BigRational;
use smallvec::smallvec;

use super::loopy::{self, Graph, Node};
use super::uptimals::Uptimal;
use super::{Dyadic, Form, Forms, LEFT, Options, Plain, RIGHT};

/// Characters on either side of a mistake that its message shows.
const CONTEXT: usize = 30;
const MOST_DIGITS: usize = 1 << 20;

pub const LOOPY_NAMES: [(&str, &str); 9] = [
    ("on", "{pass|}"),
    ("off", "{|pass}"),
    ("dud", "{pass|pass}"),
    ("over", "{0|pass}"),
    ("under", "{pass|0}"),
    ("^[on]", "{pass|*}"),
    ("v[on]", "{*|pass}"),
    ("^<on>", "{0|v[on]*}"),
    ("v<on>", "{^[on]*|0}"),
];

/// Of options. Nothing stands for `pass`.
type List = Vec<Option<Node>>;

/// What stands between braces: with no bar, it is only a list.
enum Braced {
    List(List),
    Game(Node),
}

/// Where something starts, in the characters and in the graph.
#[derive(Clone, Copy)]
struct Mark {
    at: usize,
    nodes: usize,
}

struct Reader<'a> {
    forms: &'a mut Forms,
    typed: &'a str,
    /// In their plain spelling and without spaces, each with its place in the typed text.
    characters: Vec<(char, usize)>,
    at: usize,
    /// The games that lead back to a label or have a pass, until their value is needed.
    graph: Graph,
    /// Those whose braces are open.
    labels: Vec<(String, usize)>,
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
        let characters = typed.chars().enumerate().flat_map(spelled).collect();
        let mut reader = Reader { forms: self, typed, characters, at: 0, graph: Graph::new(), labels: Vec::new() };
        let form = reader.value(Reader::game)?;
        match reader.peek() {
            None => Ok(form),
            Some('|' | ',') => Err(reader.wrong("options need braces around them")),
            Some(_) => Err(reader.wrong("expected the end")),
        }
    }
}

/// `place` counts characters from 0.
pub fn wrong_notation(typed: &str, place: usize, cause: &str) -> Diagnostic {
    let stretch =
        |from: usize, count| typed.chars().skip(from).take(count).collect::<String>().replace(char::is_control, " ");
    let before = stretch(place.saturating_sub(CONTEXT), place.min(CONTEXT));
    let caret = "-".repeat(unicode_width::UnicodeWidthStr::width(before.as_str()));
    mistake!("{cause} at character {} of this form", place + 1)
        .note(format!("{before}{}", stretch(place, CONTEXT)))
        .note(caret + "^")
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
        wrong_notation(self.typed, place, cause)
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

    /// A sum, or two as the sides of a loopy game.
    fn game(&mut self) -> Result<Node> {
        let start = self.mark();
        let first = self.sum()?;
        if self.peek() != Some('&') {
            return Ok(first);
        }
        let onside = self.closed(first, start)?;
        let place = self.at;
        self.at += 1;
        let offside = self.value(Reader::sum)?;
        if !self.forms.is_stopper(onside)
            || !self.forms.is_stopper(offside)
            || !self.forms.is_at_most(offside, onside)?
        {
            self.at = place;
            return Err(self.wrong("two sides must be stoppers, and the first at least the second"));
        }
        self.forms.of_sides([onside, offside]).map(Node::Known)
    }

    fn mark(&self) -> Mark {
        Mark { at: self.at, nodes: self.graph.len() }
    }

    /// What `read` gives, which may not lead back to a label outside it.
    fn value(&mut self, read: impl FnOnce(&mut Self) -> Result<Node>) -> Result<Form> {
        let start = self.mark();
        read(self).and_then(|node| self.closed(node, start))
    }

    fn closed(&mut self, node: Node, start: Mark) -> Result<Form> {
        let mut graph = self.graph.split_off(start.nodes);
        let mut root = [node];
        for node in graph.iter_mut().flatten().flatten().chain(&mut root) {
            match node {
                Node::Open(at) if *at >= start.nodes => *at -= start.nodes,
                Node::Open(_) => {
                    self.at = start.at;
                    return Err(self.wrong("what leads back to a label can only be an option"));
                }
                Node::Known(_) => {}
            }
        }
        self.forms.of_graph(&graph, root[0])
    }

    fn sum(&mut self) -> Result<Node> {
        let start = self.mark();
        let first = self.term()?;
        if !matches!(self.peek(), Some('+' | '-')) {
            return Ok(first);
        }
        let mut total = self.closed(first, start)?;
        while matches!(self.peek(), Some('+' | '-')) {
            if self.characters.get(self.at + 1).is_none_or(|next| next.0 != '-') {
                self.take("+");
            }
            total = self.value(Reader::term).and_then(|term| self.forms.sum(total, term))?;
        }
        Ok(Node::Known(total))
    }

    fn term(&mut self) -> Result<Node> {
        watch::check()?;
        memory::with_stack(|| {
            let is_signed_number = self.characters.get(self.at + 1).is_some_and(|next| next.0.is_ascii_digit());
            if self.take("+-") {
                self.switch().map(Node::Known)
            } else if !is_signed_number && self.take("-") {
                self.value(Reader::term).and_then(|form| self.forms.negative(form)).map(Node::Known)
            } else if self.take("(") {
                self.game().and_then(|node| self.expect(")").map(|()| node))
            } else if self.take("{") {
                self.braced_game()
            } else if let Some(node) = self.labelled()? {
                Ok(node)
            } else {
                self.atom().map(Node::Known)
            }
        })
    }

    /// After the sign.
    fn switch(&mut self) -> Result<Form> {
        let start = self.mark();
        let lefts = match if self.take("{") { self.braces()? } else { Braced::Game(self.term()?) } {
            Braced::List(options) => options,
            Braced::Game(only) => vec![Some(only)],
        };
        let graph = self.graph.split_off(start.nodes);
        let mut options = [Options::new(), Options::new()];
        for option in lefts {
            let option = option.ok_or_else(|| self.wrong("a switch has no `pass`"))?;
            self.graph.extend_from_slice(&graph);
            let option = self.closed(option, start)?;
            options[LEFT].push(option);
            options[RIGHT].push(self.forms.negative(option)?);
        }
        self.forms.of_any_options(options)
    }

    /// A label before braces, or one that stands for the game in them.
    fn labelled(&mut self) -> Result<Option<Node>> {
        let characters = self.characters[self.at..].iter().map(|it| it.0);
        let name: String = characters.take_while(char::is_ascii_alphanumeric).collect();
        let start = self.at;
        if !name.starts_with(char::is_alphabetic) || !self.take(&name) {
            return Ok(None);
        } else if self.take("{") || self.take(":{") {
            let place = self.graph.len();
            self.graph.push(Default::default());
            self.labels.push((name, place));
            let game = self.braced_game()?;
            self.labels.pop();
            if let Node::Open(at) = game {
                self.graph[place] = self.graph[at].clone();
            }
            return Ok(Some(game));
        }
        let label = self.labels.iter().rfind(|label| label.0 == name);
        self.at = if label.is_some() { self.at } else { start };
        Ok(label.map(|label| Node::Open(label.1)))
    }

    /// A number, ups or a name, a nimber and a tiny, of which at least one is there.
    fn atom(&mut self) -> Result<Form> {
        let start = self.at;
        let number = self.number()?;
        let named = self.named()?;
        let mut ups = 0i64;
        for (arrow, sign) in [("^", 1), ("v", -1)] {
            let repeats = if ups == 0 { std::iter::from_fn(|| self.take(arrow).then_some(())).count() } else { 0 };
            ups += sign * if repeats == 1 { self.count()?.unwrap_or(1) } else { repeats as i64 };
        }
        let star = if self.take("*") { self.count()?.unwrap_or(1) } else { 0 };
        let mut form = self.forms.of_plain(Plain { number, ups, star })?;
        form = self.forms.sum(form, named)?;
        for (name, side) in [("Tiny(", LEFT), ("Miny(", RIGHT)] {
            if self.take(name) {
                let size = self.value(Reader::game)?;
                self.expect(")")?;
                let mut tiny = self.forms.negative(size)?;
                for _ in 0..2 {
                    tiny = self.forms.of_any_options([smallvec![Form::ZERO], smallvec![tiny]])?;
                }
                form = if side == LEFT { self.forms.sum(form, tiny) } else { self.forms.difference(form, tiny) }?;
            }
        }
        if self.at == start { Err(self.wrong("expected a form")) } else { Ok(form) }
    }

    /// 0 if there is none.
    fn number(&mut self) -> Result<Form> {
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
        self.forms.number(number)
    }

    /// A loopy game's name or an uptimal, and 0 if there is neither.
    fn named(&mut self) -> Result<Form> {
        if let Some((_, meaning)) = LOOPY_NAMES.iter().find(|it| self.take(it.0)) {
            return self.forms.read(meaning);
        }
        let kinds = [("^[", "]", 1), ("^<", ">", 1), ("v[", "]", -1), ("v<", ">", -1)];
        let Some((_, close, ups)) = kinds.into_iter().find(|it| self.take(it.0)) else { return Ok(Form::ZERO) };
        let start = self.at;
        let Some(power @ 1..) = self.count()? else {
            self.at = start;
            return Err(self.wrong("expected a positive integer or `on`"));
        };
        self.expect(close)?;
        self.forms.of_uptimal(Uptimal {
            plain: Plain { number: Form::ZERO, ups, star: 0 },
            is_sum: close == "]",
            power,
        })
    }

    /// After the opening brace.
    fn braced_game(&mut self) -> Result<Node> {
        let Braced::Game(game) = self.braces()? else {
            self.at -= 1;
            return Err(self.wrong("expected `|`"));
        };
        Ok(game)
    }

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
        if bars.is_empty() { Ok(Braced::List(lists.remove(0))) } else { self.divided(&lists, &bars).map(Braced::Game) }
    }

    fn list(&mut self) -> Result<List> {
        let mut options = List::new();
        while if options.is_empty() { !matches!(self.peek(), Some('|' | '}')) } else { self.take(",") } {
            options.push(if self.take("pass") { None } else { Some(self.game()?) });
        }
        Ok(options)
    }

    /// The longest run of bars divides the whole. Each run comes with its place.
    fn divided(&mut self, lists: &[List], bars: &[(usize, usize)]) -> Result<Node> {
        let (longest, place) = bars.iter().max().copied().unwrap_or_default();
        let at = bars.partition_point(|bar| bar.1 < place);
        if bars[..at].iter().any(|bar| bar.0 == longest) {
            self.at = place;
            return Err(self.wrong("two runs of bars are equally long"));
        }
        let mut side = |lists: &[List], bars: &[_]| match bars {
            [] => Ok(lists[0].clone()),
            _ => memory::with_stack(|| self.divided(lists, bars)).map(|game| vec![Some(game)]),
        };
        let sides = [side(&lists[..=at], &bars[..at])?, side(&lists[at + 1..], &bars[at + 1..])?];
        let own = Node::Open(self.graph.len());
        let sides = sides.map(|options| options.into_iter().map(|option| option.unwrap_or(own)).collect());
        match loopy::known(&sides) {
            Some(options) => self.forms.of_any_options(options).map(Node::Known),
            None => memory::push(&mut self.graph, sides).map(|()| own),
        }
    }
}
