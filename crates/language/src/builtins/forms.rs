//! The operators on the values of games, and `form`.

use hissho_base::{Diagnostic, Result};
use hissho_theory::forms::{Options, with_forms, wrong_notation};
use hissho_theory::nimbers;
use hissho_theory::smith::Smith;
use num_bigint::BigInt;

use super::operators::unsuited;
use super::watched;
use crate::check::tree::{Binary, Comparison};
use crate::value::{Kind, Value};

pub fn form(notation: &Value) -> Result<Value> {
    let form = match notation {
        Value::Str(text) if let Some(rest) = text.trim_start().strip_prefix("inf") => return infinite(text, rest),
        Value::Str(text) => with_forms(|forms| forms.read(text)),
        _ if is_like_a_form(notation) => notation.as_form(),
        _ => Err(notation.mismatch("a string").hint("the form of a position is `canonical(p)`")),
    };
    form.map(Value::from)
}

/// `rest` is what follows `inf` in the text.
fn infinite(text: &str, rest: &str) -> Result<Value> {
    let wrong = |rest: &str, cause| {
        let place = text.chars().count() - rest.trim_start().chars().count();
        wrong_notation(text, place, cause).hint("an infinite Grundy value is written like `inf{1, 2}`")
    };
    let mut rest = rest.trim_start().strip_prefix('{').ok_or_else(|| wrong(rest, "expected `{`"))?;
    let mut exits = Vec::new();
    while let Some(end) = rest.find([',', '}']).filter(|_| !rest.trim_start().starts_with('}')) {
        exits.push(rest[..end].trim().parse().map_err(|_| wrong(rest, "expected a natural number"))?);
        rest = rest[end..].strip_prefix(',').unwrap_or(&rest[end..]);
    }
    match rest.trim_start().strip_prefix('}') {
        None => Err(wrong("", "expected `}`")),
        Some(rest) if !rest.trim().is_empty() => Err(wrong(rest, "expected the end")),
        Some(_) => Ok(Smith::infinite(exits.into_iter().collect()).into()),
    }
}

pub fn of_options(sides: [&Value; 2]) -> Result<Value> {
    let [lefts, rights] = sides.map(|side| watched(side)?.map(|option| option?.as_form()).collect::<Result<Options>>());
    let sides = [lefts?, rights?];
    with_forms(|forms| forms.of_any_options(sides)).map(Value::from)
}

pub fn nim_product(factors: [&Value; 2]) -> Result<Value> {
    let [a, b] = factors.map(|factor| match factor.as_big()? {
        number if number < BigInt::ZERO => Err(factor.mismatch("an integer that is not negative")),
        number => u64::try_from(number).map_err(|_| Diagnostic::limit("a factor here is limited to 64 bits")),
    });
    Ok(BigInt::from(nimbers::product(a?, b?)).into())
}

/// The two as Smith's values, if one of them is infinite.
pub fn with_an_infinite(left: &Value, right: &Value) -> Option<[Smith; 2]> {
    [left, right]
        .iter()
        .any(|it| matches!(it, Value::Record(_)))
        .then(|| Some([left.to_smith()?, right.to_smith()?]))?
}

fn is_like_a_form(value: &Value) -> bool {
    value.kind() == Kind::Form || value.is_number()
}

pub fn operate(left: &Value, operator: Binary, right: &Value) -> Result<Value> {
    let result = match (left, operator, right) {
        (&Value::Form(form), Binary::Multiply, count) | (count, Binary::Multiply, &Value::Form(form))
            if count.kind() == Kind::Integer =>
        {
            count.as_big().and_then(|count| with_forms(|forms| forms.multiple(form, &count)))
        }
        (_, Binary::Add | Binary::Subtract, _) if is_like_a_form(left) && is_like_a_form(right) => {
            let a = left.as_form()?;
            let b = right.as_form()?;
            if operator == Binary::Add {
                with_forms(|forms| forms.sum(a, b))
            } else {
                with_forms(|forms| forms.difference(a, b))
            }
        }
        _ => Err(unsuited(left, operator, right)),
    };
    result.map(Value::from)
}

pub fn are_compared(left: &Value, right: &Value) -> bool {
    [left, right].iter().any(|it| it.kind() == Kind::Form) && is_like_a_form(left) && is_like_a_form(right)
}

/// Two forms that are confused with each other are unequal, and no other comparison holds.
pub fn compare(left: &Value, comparison: Comparison, right: &Value) -> Result<bool> {
    let (low, high) = match comparison {
        Comparison::Equal | Comparison::NotEqual => return Ok((left == right) == (comparison == Comparison::Equal)),
        Comparison::Less | Comparison::LessOrEqual => (left.as_form()?, right.as_form()?),
        _ => (right.as_form()?, left.as_form()?),
    };
    let is_strict = matches!(comparison, Comparison::Less | Comparison::Greater);
    Ok(!(is_strict && low == high) && with_forms(|forms| forms.is_at_most(low, high))?)
}
