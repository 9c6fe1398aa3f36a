//! `assert`, and the explanation of one that fails.

use hissho_base::{Diagnostic, Locate, Severity, Span};

use super::{Flow, Machine};
use crate::builtins::operators;
use crate::check::Power;
use crate::check::tree::{Binary, Comparison, Expr, ExprKind, Logic, Stop};
use crate::value::{Kind, Set, Value};

/// The part of a claim that is false, and what to say about it.
type Failure = (Span, Vec<String>);

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn assert(&mut self, claim: &Expr, text: Option<&Expr>) -> Flow<()> {
        let verdict = match self.refute(claim)? {
            None => Ok(()),
            Some((span, notes)) => {
                let text = text.map(|text| self.eval(text)).transpose()?.map(|text| text.to_text()).transpose()?;
                let message = text.map_or("assertion failed".to_owned(), |text| format!("assertion failed: {text}"));
                Err(notes
                    .into_iter()
                    .fold(Diagnostic::new(Severity::FailedAssertion, message).at(span), Diagnostic::note))
            }
        };
        Ok(if self.power == Power::Print && self.watcher.is_none() { self.host.asserted(verdict) } else { verdict }?)
    }

    /// Evaluates the claim once, as `test` would, but keeps what a failure should show.
    fn refute(&mut self, claim: &Expr) -> Flow<Option<Failure>> {
        match &claim.kind {
            ExprKind::Logic(Logic::And, claims) => claims.iter().find_map(|it| self.refute(it).transpose()).transpose(),
            ExprKind::Compare(first, rest) => {
                let mut left = self.eval(first)?;
                let mut left_span = first.span;
                for (comparison, operand) in rest {
                    let right = self.eval(operand)?;
                    if !self.holds(&left, *comparison, &right, left_span.to(operand.span)).at(claim.span)? {
                        return Ok(Some((left_span.to(operand.span), sides(&left, *comparison, &right))));
                    }
                    left = right;
                    left_span = operand.span;
                }
                Ok(None)
            }
            _ => Ok((!self.test(claim)?).then(|| (claim.span, self.culprit(claim).into_iter().collect()))),
        }
    }

    /// An `all` stops at the item that breaks it, so its variables still hold that item.
    fn culprit(&self, claim: &Expr) -> Option<String> {
        let ExprKind::Call(call) = &claim.kind else { return None };
        let ExprKind::Comprehension(items) = &call.arguments.first()?.value.kind else { return None };
        let values =
            items.variables.iter().map(|(name, slot)| format!("{name} = {}", self.stack[self.base + slot].brief()));
        (items.stop == Some(Stop::At(false)))
            .then(|| format!("it is false for {}", values.collect::<Vec<_>>().join(", ")))
    }
}

fn sides(left: &Value, comparison: Comparison, right: &Value) -> Vec<String> {
    let mut notes = vec![format!("left:  {}", left.brief()), format!("right: {}", right.brief())];
    notes.extend(first_difference(left, right).filter(|_| comparison == Comparison::Equal));
    notes
}

fn first_difference(left: &Value, right: &Value) -> Option<String> {
    let shown = |value: Option<&Value>| value.map_or("nothing".to_owned(), Value::brief);
    let differ = |place: String, a, b| format!("they first differ at {place}: {} against {}", shown(a), shown(b));
    match (left, right) {
        _ if left.kind().family() != right.kind().family() => None,
        (Value::Map(a), Value::Map(b)) => {
            let key = a.keys().chain(b.keys()).filter(|key| a.get(key) != b.get(key)).min()?;
            Some(differ(format!("the key {}", key.brief()), a.get(key), b.get(key)))
        }
        (Value::Grid(a), Value::Grid(b)) if a.board == b.board => {
            let at = a.values().iter().zip(b.values()).position(|(a, b)| a != b)?;
            Some(differ(format!("the cell {:?}", a.board.cell(at)), a.values().get(at), b.values().get(at)))
        }
        (Value::Str(a), Value::Str(b)) => {
            let same = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
            Some(format!("they first differ at character {}", same + 1))
        }
        _ if left.kind().family() == Kind::Set => {
            let plain = |set| Set::of(set).ok().map(Value::from);
            let member = operators::binary(&plain(left)?, Binary::Xor, &plain(right)?).ok()?.items().ok()?.next()?;
            let side = if operators::contains(left, &member).ok()? { "left" } else { "right" };
            Some(format!("they first differ at {}, which only the {side} has", member.brief()))
        }
        _ => {
            let same = left.items().ok()?.zip(right.items().ok()?).take_while(|(a, b)| a == b).count();
            let a = left.items().ok()?.nth(same);
            let b = right.items().ok()?.nth(same);
            Some(format!(
                "they first differ at index {}: {} against {}",
                same + 1,
                shown(a.as_ref()),
                shown(b.as_ref())
            ))
        }
    }
}
