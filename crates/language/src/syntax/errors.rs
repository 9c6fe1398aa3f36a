//! Words pest's errors for people. No name of a grammar rule gets out.

use hissho_base::diagnostic::nearest;
use hissho_base::text::is_letter;
use hissho_base::{Diagnostic, FileId, Span, limits, mistake};
use pest::error::{Error, ErrorVariant, InputLocation};

use super::{CONTEXTUAL, RESERVED, Rule, brackets, habits};

/// What was expected, by the first of these rules that could have matched.
const EXPECTATIONS: [(Rule, &str); 19] = [
    (Rule::outcome, "write `P cannot win` or `P cannot lose`"),
    (Rule::extreme, "write `score at least e` or `score at most e`"),
    (Rule::selection, "expected the name of a move, as in `only take if k > 1`"),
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
    (Rule::k_else, "a result with `if` needs an `else`"),
];

pub fn describe(file: FileId, text: &str, error: &Error<Rule>) -> Diagnostic {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let token = token_at(&text[at..]);
    let span = Span::new(file, at, at + token.len());
    let ErrorVariant::ParsingError { positives: expected, .. } = &error.variant else {
        // The only other error is pest's guard on its stack.
        return brackets::too_deep(limits::NESTING, span);
    };
    if let Some((start, foreign, hint)) = habit_near(text, at, token) {
        return unexpected(foreign).at(Span::new(file, start, start + foreign.len())).hint(hint);
    }
    let line = text[..at].rsplit('\n').next().unwrap_or("");
    let opener = line.rsplit(['{', ';']).next().unwrap_or("").trim_start();
    let (start, word) = if opener.is_empty() { (at, token) } else { (at - opener.len(), token_at(opener)) };
    let is_keyword = |word| RESERVED.contains(&word) || CONTEXTUAL.contains(&word);
    // A word that starts a line, with a value straight after it, was meant as a keyword.
    let is_misplaced = if opener.is_empty() {
        expected.contains(&Rule::move_rule)
    } else {
        opener.trim_end() == word && token.starts_with(is_letter)
    };
    if is_misplaced
        && !is_keyword(word)
        && let Some(keyword) = nearest(word, RESERVED.into_iter().chain(CONTEXTUAL))
    {
        return unexpected(word)
            .at(Span::new(file, start, start + word.len()))
            .hint(format!("did you mean `{keyword}`?"));
    }
    let expectation = EXPECTATIONS.iter().find(|(rule, _)| expected.contains(rule)).map(|row| row.1);
    match habits::in_context(line, token).or(expectation) {
        Some(hint) => unexpected(token).at(span).hint(hint),
        None => unexpected(token).at(span),
    }
}

/// The parser often gets a little past a foreign word or sign before it fails, since `def` is a name and `+` an operator.
fn habit_near<'a>(text: &'a str, at: usize, token: &'a str) -> Option<(usize, &'a str, &'static str)> {
    let before = text[..at].trim_end_matches([' ', '\t']);
    let signs = (1..=2).rev().filter_map(|back| before.len().checked_sub(back)).chain([at]).find_map(|start| {
        let (sign, hint) = habits::of_sign(text.get(start..)?)?;
        // After a value, `//` divides.
        let is_cause = start + sign.len() >= before.len() && (sign != "//" || start == at);
        is_cause.then_some((start, sign, hint))
    });
    let previous = &before[before.trim_end_matches(is_letter).len()..];
    let word = |start, word| Some((start, word, habits::of_word(word)?));
    let is_followed_by_value = token.starts_with(|it| is_letter(it) || "{:\"".contains(it));
    let line = before.rfind('\n').map_or(0, |at| at + 1);
    let first = line + before[line..].len() - before[line..].trim_start_matches([' ', '\t', '}']).len();
    let opener = token_at(&text[first..]);
    signs
        .or_else(|| {
            word(before.len() - previous.len(), previous).filter(|_| is_followed_by_value && previous != "pass")
        })
        .or_else(|| word(at, token))
        .or_else(|| word(first, opener).filter(|_| token == "{" || token == ":"))
}

fn unexpected(token: &str) -> Diagnostic {
    let visible = |c: char| if c.is_control() || c.is_whitespace() { c.escape_unicode().collect() } else { vec![c] };
    match token {
        "" => mistake!("unexpected end of the text"),
        "\n" => mistake!("unexpected end of the line"),
        _ => mistake!("unexpected `{}`", token.chars().take(40).flat_map(visible).collect::<String>()),
    }
}

fn token_at(rest: &str) -> &str {
    match rest.find(|c| !is_letter(c)).unwrap_or(rest.len()) {
        0 if ["==", "!=", "=>", "<=", ">=", ".."].iter().any(|pair| rest.starts_with(pair)) => &rest[..2],
        0 => &rest[..rest.chars().next().map_or(0, char::len_utf8)],
        word => &rest[..word],
    }
}
