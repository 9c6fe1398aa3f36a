//! Words pest's errors for people. No name of a grammar rule gets out.

use pest::error::{Error, ErrorVariant, InputLocation};

use super::{Rule, brackets};
use crate::base::{Diagnostic, FileId, Span, limits, mistake};

/// What other languages write, and what to say about it.
const HABITS: [(&str, &str); 10] = [
    ("if", "a choice of values is written `if c { a } else { b }`"),
    ("^", "write `**` for a power, or `xor` for exclusive or"),
    ("&&", "write `and`"),
    ("||", "write `or`"),
    ("!", "write `not`"),
    ("=", "write `==` to compare"),
    ("elif", "write `else if`"),
    ("def", "write `fn`"),
    ("//", "a comment starts with `#`"),
    (":", "a block is written in braces: `{ ... }`"),
];

/// What was expected, by the first of these rules that could have matched.
const EXPECTATIONS: [(Rule, &str); 15] = [
    (Rule::verdict, "a result is `P wins`, `P loses`, `draw` or `score e`"),
    (Rule::drawn, "a result is `P wins`, `P loses`, `draw` or `score e`"),
    (Rule::arrow, "expected `=>` and a result"),
    (Rule::move_rule, "a game holds `state`, `move`, `terminal`, `stuck`, `let`, `fn` and other declarations"),
    (Rule::k_in, "expected `in` and a collection"),
    (Rule::block, "expected a block in braces: `{ ... }`"),
    (Rule::close_paren, "expected `,` or `)`"),
    (Rule::close_bracket, "expected `,` or `]`"),
    (Rule::assign, "a statement ends with its line, or with `;`"),
    (Rule::expression, "expected a value"),
    (Rule::is, "expected `=` and a value"),
    (Rule::parameters, "expected parameters in parentheses"),
    (Rule::prefix, "expected a value"),
    (Rule::name, "expected a name that is not a reserved word"),
    (Rule::word, "expected a name"),
];

pub fn describe(file: FileId, text: &str, error: &Error<Rule>) -> Diagnostic {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let token = token_at(&text[at..]);
    let span = Span::new(file, at, at + token.len());
    let ErrorVariant::ParsingError { positives: expected, .. } = &error.variant else {
        // The only other error is pest's guard on its stack.
        return brackets::too_deep(limits::NESTING, span);
    };
    let previous = text[..at].trim_end_matches([' ', '\t']).rsplit(|c| !is_letter(c)).next().unwrap_or("");
    if let Some(hint) = habit(previous).filter(|_| previous != "if") {
        let end = text[..at].trim_end_matches([' ', '\t']).len();
        return mistake!("unexpected `{previous}`").at(Span::new(file, end - previous.len(), end)).hint(hint);
    }
    let error = match token {
        "" => mistake!("unexpected end of the file"),
        "\n" => mistake!("unexpected end of the line"),
        _ => mistake!("unexpected `{}`", token.chars().take(40).flat_map(visible).collect::<String>()),
    };
    let expectation = EXPECTATIONS.iter().find(|(rule, _)| expected.contains(rule)).map(|row| row.1);
    match habit(token).or(expectation) {
        Some(hint) => error.at(span).hint(hint),
        None => error.at(span),
    }
}

fn habit(token: &str) -> Option<&'static str> {
    HABITS.iter().find(|row| row.0 == token).map(|row| row.1)
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn visible(c: char) -> Vec<char> {
    if c.is_control() || c.is_whitespace() { c.escape_unicode().collect() } else { vec![c] }
}

fn token_at(rest: &str) -> &str {
    let word = rest.find(|c| !is_letter(c)).unwrap_or(rest.len());
    let pair = ["&&", "||", "//", "==", "!=", "=>", "<=", ">=", ".."].iter().any(|pair| rest.starts_with(pair));
    let single = rest.chars().next().map_or(0, char::len_utf8);
    &rest[..if word > 0 {
        word
    } else if pair {
        2
    } else {
        single
    }]
}
