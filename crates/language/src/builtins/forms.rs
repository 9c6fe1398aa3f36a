//! The operators on canonical forms, and `form`.

use hissho_base::Result;
use hissho_theory::forms::with_forms;

use super::operators::unsuited;
use crate::check::tree::{Binary, Comparison};
use crate::value::{Kind, Value};

pub fn form(notation: &Value) -> Result<Value> {
    let form = match notation {
        Value::Str(text) => with_forms(|forms| forms.read(text)),
        _ if is_like_a_form(notation) => notation.as_form(),
        _ => Err(notation.mismatch("a string").hint("the form of a position is `canonical(p)`")),
    };
    form.map(Value::from)
}

fn is_like_a_form(value: &Value) -> bool {
    value.kind() == Kind::Form || value.is_number()
}

pub fn operate(left: &Value, operator: Binary, right: &Value) -> Result<Value> {
    let result = match (left, operator, right) {
        (&Value::Form(form), Binary::Multiply, count) | (count, Binary::Multiply, &Value::Form(form))
            if count.kind() == Kind::Integer =>
        {
            count.as_int().and_then(|count| with_forms(|forms| forms.multiple(form, count)))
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
