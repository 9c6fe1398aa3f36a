//! A formula as an expression of the language.

use super::bands::runs;
use super::formula::{Binary, Formula, Unary};

/// How one number of a fact is written.
#[derive(Clone)]
pub struct Name {
    pub text: String,
    /// Then the number is 1 or 0, and the text a bool.
    pub is_truth: bool,
}

impl Name {
    pub fn number(text: impl Into<String>) -> Name {
        Name { text: text.into(), is_truth: false }
    }

    fn as_number(&self) -> String {
        if self.is_truth { format!("count([{}])", self.text) } else { self.text.clone() }
    }
}

/// How tightly a text holds together, from the loosest. Bit operators always get their brackets, since few know their rank.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    Or,
    And,
    Comparison,
    Bits,
    Sum,
    Product,
    Power,
    Atom,
}

#[derive(Clone, Copy)]
struct Style<'a> {
    names: &'a [Name],
    is_mathematics: bool,
}

impl Style<'_> {
    fn point(self) -> String {
        tuple(&self.names.iter().map(Name::as_number).collect::<Vec<_>>())
    }
}

/// Runs of three or more are ranges.
fn members_text(ascending: &[i64]) -> String {
    joined(
        runs(ascending)
            .map(|[first, last]| if last - first > 1 { format!("{first}..{last}") } else { joined(first..=last) }),
    )
}

fn joined<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn tuple<T: ToString>(items: &[T]) -> String {
    match items {
        [only] => only.to_string(),
        _ => format!("({})", joined(items.iter().map(T::to_string))),
    }
}

impl Formula {
    /// Exact at any size.
    pub fn text(&self, names: &[Name]) -> String {
        self.written(Style { names, is_mathematics: false })
    }

    /// For a person to read, if it has an irrational factor.
    pub fn as_mathematics(&self, names: &[Name]) -> Option<String> {
        let mathematics = self.written(Style { names, is_mathematics: true });
        (mathematics != self.text(names)).then_some(mathematics)
    }

    fn written(&self, style: Style) -> String {
        self.ranked(style).0
    }

    fn within(&self, least: Rank, style: Style) -> String {
        let (text, rank) = self.ranked(style);
        if rank < least { format!("({text})") } else { text }
    }

    fn ranked(&self, style: Style) -> (String, Rank) {
        match self {
            Formula::Name(index) => (style.names[*index].as_number(), Rank::Atom),
            Formula::Number(value) => (value.to_string(), if *value < 0 { Rank::Product } else { Rank::Atom }),
            Formula::Truth(truth) => (truth.to_string(), Rank::Atom),
            Formula::Unary(operator, x) => unary(*operator, x, style),
            Formula::Binary(operator, a, b) => binary(*operator, a, b, style),
            Formula::Scaled(ratio, x) => match ratio.as_fraction() {
                Some((above, below)) => {
                    (format!("{above} * {} // {below}", x.within(Rank::Power, style)), Rank::Product)
                }
                None if style.is_mathematics => (format!("⌊{} * {ratio}⌋", x.within(Rank::Product, style)), Rank::Atom),
                None => (ratio.exact_text(&x.within(Rank::Atom, style), false), Rank::Product),
            },
            Formula::Shrunk(ratio, x) => match ratio.as_fraction() {
                Some((above, below)) => {
                    (format!("ceil({below} * {} / {above})", x.within(Rank::Power, style)), Rank::Atom)
                }
                None if style.is_mathematics => {
                    (format!("⌈{} / ({ratio})⌉", x.within(Rank::Product, style)), Rank::Atom)
                }
                None => (ratio.inverse().exact_text(&x.within(Rank::Atom, style), true), Rank::Atom),
            },
            Formula::Table(entries, index) => {
                (format!("[{}][{} + 1]", joined(entries), index.within(Rank::Sum, style)), Rank::Atom)
            }
            Formula::In(x, members) => {
                (format!("{} in {{{}}}", x.within(Rank::Sum, style), members_text(members)), Rank::Comparison)
            }
            Formula::Recurs { subject, first, next } => {
                let terms: Vec<_> = ('s'..='z').rev().take(first.len()).map(String::from).collect();
                let terms: Vec<_> =
                    if let [_] = first[..] { vec!["x".to_owned()] } else { terms.into_iter().rev().collect() };
                let subject = subject.within(Rank::Sum, style);
                let rule =
                    format!("fn({}) = {}", joined(&terms), next.text(&Vec::from_iter(terms.iter().map(Name::number))));
                (format!("{subject} in recurrence([{}], {rule}, {subject})", joined(first)), Rank::Comparison)
            }
            Formula::Descent { condition, index, last } => {
                let name = &style.names[0].text;
                let own = if name == "m" { "k" } else { "m" };
                let inner = Style { names: &[Name::number(own)], ..style };
                let [condition, index, last] = [condition, index, last].map(|it| it.written(inner));
                let text = match style.is_mathematics {
                    true => {
                        format!("f({name}), where f({own}) = f({index}) if {own} > 0 and {condition}, and else {last}")
                    }
                    false => format!(
                        "(fn() {{ var {own} = {name}; while {own} > 0 and {condition} {{ {own} = {index} }}; {last} }})()"
                    ),
                };
                (text, Rank::Atom)
            }
            Formula::Not(truth) => match **truth {
                Formula::In(..) | Formula::Recurs { .. } => {
                    (truth.written(style).replacen(" in ", " not in ", 1), Rank::Comparison)
                }
                _ => (format!("not ({})", truth.written(style)), Rank::And),
            },
            Formula::If(condition, a, b) => (
                format!("if {} {{ {} }} else {{ {} }}", condition.written(style), a.written(style), b.written(style)),
                Rank::Or,
            ),
            Formula::Except { points, rule, is_truth: true } => {
                let [left_out, added] = [0, 1]
                    .map(|truth| points.iter().filter(|it| *it.1 == truth).map(|it| tuple(it.0)).collect::<Vec<_>>());
                let among = |points: &[String], [one, many]: [&str; 2]| match points {
                    [] => None,
                    [only] => Some(format!("{} {one} {only}", style.point())),
                    _ => Some(format!("{} {many} {{{}}}", style.point(), joined(points))),
                };
                let rule = (!matches!(**rule, Formula::Truth(_))).then(|| rule.within(Rank::And, style));
                let usual: Vec<_> = among(&left_out, ["!=", "not in"]).into_iter().chain(rule).collect();
                let cases =
                    among(&added, ["==", "in"]).into_iter().chain((!usual.is_empty()).then(|| usual.join(" and ")));
                (cases.collect::<Vec<_>>().join(" or "), Rank::Or)
            }
            Formula::Except { points, rule, .. } => {
                let point = style.point();
                let otherwise = rule.written(style);
                let listed = joined(points.iter().map(|(at, value)| format!("{}: {value}", tuple(at))));
                let text = match points.first_key_value() {
                    Some((at, value)) if points.len() == 1 => {
                        format!("if {point} == {} {{ {value} }} else {{ {otherwise} }}", tuple(at))
                    }
                    _ if points.keys().all(|at| rule.at(at).is_some()) => {
                        format!("get({{{listed}}}, {point}, {otherwise})")
                    }
                    _ => format!(
                        "if {point} in {{{}}} {{ {{{listed}}}[{point}] }} else {{ {otherwise} }}",
                        joined(points.keys().map(|at| tuple(at)))
                    ),
                };
                (text, Rank::Or)
            }
        }
    }
}

fn unary(operator: Unary, x: &Formula, style: Style) -> (String, Rank) {
    let whole = x.written(style);
    let atom = x.within(Rank::Atom, style);
    match operator {
        Unary::Square => (format!("{atom} ** 2"), Rank::Power),
        Unary::PowerOfTwo => (format!("2 ** {atom}"), Rank::Power),
        Unary::OddPart => (format!("{atom} >> valuation({whole})"), Rank::Bits),
        Unary::Root => (format!("isqrt({whole})"), Rank::Atom),
        Unary::Popcount => (format!("popcount({whole})"), Rank::Atom),
        Unary::BitLength => (format!("len(digits({whole}, 2))"), Rank::Atom),
        Unary::DigitSum(base) => (format!("sum(digits({whole}, {base}))"), Rank::Atom),
        Unary::LeadingDigit(base) => (format!("digits({whole}, {base})[1]"), Rank::Atom),
        Unary::LeastFibonacci => (format!("last(zeckendorf({whole}))"), Rank::Atom),
        Unary::FibonacciCount => (format!("len(zeckendorf({whole}))"), Rank::Atom),
        Unary::Valuation(2) => (format!("valuation({whole})"), Rank::Atom),
        Unary::Valuation(base) => (format!("valuation({whole}, {base})"), Rank::Atom),
    }
}

fn binary(operator: Binary, a: &Formula, b: &Formula, style: Style) -> (String, Rank) {
    use Rank::*;
    if let (Formula::Name(index), Binary::Equal | Binary::Unequal, Formula::Number(truth @ (0 | 1))) = (a, operator, b)
        && let Name { text, is_truth: true } = &style.names[*index]
    {
        return if (*truth == 1) == (operator == Binary::Equal) {
            (text.clone(), Atom)
        } else {
            (format!("not {text}"), And)
        };
    }
    let (sign, rank, [left, right]) = match operator {
        Binary::AtMost if matches!(a, Formula::Number(_)) => {
            return (format!("{} >= {}", b.within(Sum, style), a.written(style)), Comparison);
        }
        Binary::Min => return (format!("min({}, {})", a.written(style), b.written(style)), Atom),
        Binary::Max => return (format!("max({}, {})", a.written(style), b.written(style)), Atom),
        Binary::Distance => return (format!("abs({})", binary(Binary::Subtract, a, b, style).0), Atom),
        Binary::Add if std::ptr::eq(a, b) => return (format!("2 * {}", a.within(Power, style)), Product),
        Binary::Add => ("+", Sum, [Sum, Sum]),
        Binary::Subtract => ("-", Sum, [Sum, Product]),
        Binary::Multiply => ("*", Product, [Power, Power]),
        Binary::Divide => ("//", Product, [Product, Power]),
        Binary::Remainder => ("%", Product, [Product, Power]),
        Binary::Xor => ("xor", Bits, [Product, Product]),
        Binary::BitAnd => ("&", Bits, [Product, Product]),
        Binary::BitOr => ("|", Bits, [Product, Product]),
        Binary::Equal => ("==", Comparison, [Sum, Sum]),
        Binary::Unequal => ("!=", Comparison, [Sum, Sum]),
        Binary::Less => ("<", Comparison, [Sum, Sum]),
        Binary::AtMost => ("<=", Comparison, [Sum, Sum]),
        Binary::And => ("and", And, [And, And]),
        Binary::Or => ("or", Or, [And, And]),
    };
    let side = |operand: &Formula, least| match operand {
        Formula::Binary(same, ..) if *same == operator && matches!(rank, Bits | Or) => operand.written(style),
        _ => operand.within(least, style),
    };
    (format!("{} {sign} {}", side(a, left), side(b, right)), rank)
}
