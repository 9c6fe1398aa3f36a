//! Conditions that no position at all can meet, as their text alone shows.

use std::collections::HashMap;

use hissho_base::{Diagnostic, Sources, memory, mistake};

use super::Sandbox;
use crate::builtins::operators;
use crate::check::tree::{Callee, Comparison, Expr, ExprKind, Game, Logic, Move};
use crate::check::walk::SyntaxNode;
use crate::check::{Builtin, Power};
use crate::interp::Machine;
use crate::value::Value;

/// Only so many bounds of one expression are set against each other, which keeps the work linear.
const MOST_BOUNDS: usize = 32;

/// What must all be true together: for the text of an expression, how it compares with constants.
#[derive(Clone, Default)]
struct Facts {
    bounds: HashMap<String, Vec<(Comparison, Value)>>,
    is_impossible: bool,
}

struct Reasoner<'a> {
    sandbox: &'a Sandbox,
    sources: &'a Sources,
}

pub fn slips(sandbox: &Sandbox, game: &Game, sources: &Sources) -> Vec<Diagnostic> {
    let reasoner = Reasoner { sandbox, sources };
    let mut slips = Vec::new();
    let mut none_held = Facts::default();
    for (at, condition) in game.terminals.iter().map(|terminal| &terminal.condition.body).enumerate() {
        let never = mistake!("this rule can never hold").at(condition.span);
        if reasoner.rules_out(Facts::default(), condition) {
            slips.push(never.hint("its condition is false in every position"));
        } else if at <= MOST_BOUNDS && reasoner.rules_out(none_held.clone(), condition) {
            slips.push(never.hint("whenever its condition is true, an earlier rule has ended the game"));
        }
        reasoner.assume(&mut none_held, condition, false);
    }
    let never_legal = game.moves.iter().filter(|rule| reasoner.is_never_legal(rule));
    slips.extend(never_legal.map(|rule| {
        mistake!("the move `{}` can never be made", rule.name)
            .at(rule.span)
            .hint("its condition can never hold, or an argument has nothing to range over")
    }));
    slips
}

impl Facts {
    fn add(&mut self, subject: String, comparison: Comparison, constant: Value) {
        let bounds = self.bounds.entry(subject).or_default();
        let new = (comparison, constant);
        self.is_impossible |= bounds.iter().any(|old| excludes(old, &new) || excludes(&new, old));
        if bounds.len() < MOST_BOUNDS {
            bounds.push(new);
        }
    }
}

fn excludes((first, a): &(Comparison, Value), (second, b): &(Comparison, Value)) -> bool {
    use Comparison::*;
    match (first, second) {
        (Equal, _) => operators::compare(a, *second, b) == Ok(false),
        _ if !a.is_number() || !b.is_number() => false,
        (GreaterOrEqual, LessOrEqual) => a > b,
        (Greater | GreaterOrEqual, Less | LessOrEqual) => a >= b,
        _ => false,
    }
}

/// The comparison that holds when this one does not, and the one that says the same with its sides exchanged.
fn opposite_and_mirror(comparison: Comparison) -> (Comparison, Option<Comparison>) {
    use Comparison::*;
    match comparison {
        Equal => (NotEqual, Some(Equal)),
        NotEqual => (Equal, Some(NotEqual)),
        Less => (GreaterOrEqual, Some(Greater)),
        LessOrEqual => (Greater, Some(GreaterOrEqual)),
        Greater => (LessOrEqual, Some(Less)),
        GreaterOrEqual => (Less, Some(LessOrEqual)),
        In => (NotIn, None),
        NotIn => (In, None),
    }
}

impl Reasoner<'_> {
    fn is_never_legal(&self, rule: &Move) -> bool {
        let is_empty = |collection| self.constant(collection).and_then(|it| it.to_size()) == Some(0);
        rule.arguments.iter().any(|(_, collection)| is_empty(collection))
            || rule.condition.as_ref().is_some_and(|condition| self.rules_out(Facts::default(), condition))
    }

    fn rules_out(&self, mut facts: Facts, condition: &Expr) -> bool {
        self.assume(&mut facts, condition, true);
        facts.is_impossible
    }

    /// The value of an expression that is made of literals and operators.
    fn constant(&self, expr: &Expr) -> Option<Value> {
        use ExprKind::*;
        let is_open = |node| {
            !matches!(
                node,
                SyntaxNode::Expr(Expr {
                    kind: Literal(_) | Negate(_) | Binary(..) | Range(_) | Tuple(_) | Collection(..),
                    ..
                })
            )
        };
        if SyntaxNode::Expr(expr).any(is_open) {
            None
        } else {
            Machine::new(self.sandbox, Power::Pure).evaluate(expr).ok()
        }
    }

    fn text(&self, expr: &Expr) -> String {
        self.sources.text(expr.span)
    }

    fn assume(&self, facts: &mut Facts, condition: &Expr, truth: bool) {
        memory::with_stack(|| match &condition.kind {
            ExprKind::Literal(value) => facts.is_impossible |= value.as_bool() == Ok(!truth),
            ExprKind::Not(inner) => self.assume(facts, inner, !truth),
            ExprKind::Logic(logic, parts) if truth == (*logic == Logic::And) => {
                parts.iter().for_each(|part| self.assume(facts, part, truth));
            }
            ExprKind::Logic(_, parts) if truth => {
                facts.is_impossible |= parts.iter().all(|part| self.rules_out(Facts::default(), part));
                facts.add(self.text(condition), Comparison::Equal, truth.into());
            }
            ExprKind::Compare(first, rest) if truth || rest.len() == 1 => {
                let lefts = [&**first].into_iter().chain(rest.iter().map(|pair| &pair.1));
                lefts.zip(rest).for_each(|(left, (it, right))| self.assume_comparison(facts, left, *it, right, truth));
            }
            _ => facts.add(self.text(condition), Comparison::Equal, truth.into()),
        });
    }

    fn assume_comparison(&self, facts: &mut Facts, left: &Expr, comparison: Comparison, right: &Expr, truth: bool) {
        let (subject, comparison, constant) = match (self.constant(left), self.constant(right)) {
            (Some(a), Some(b)) => return facts.is_impossible |= operators::compare(&a, comparison, &b) == Ok(!truth),
            (None, Some(constant)) => (left, comparison, constant),
            (Some(constant), None) if let (_, Some(mirror)) = opposite_and_mirror(comparison) => {
                (right, mirror, constant)
            }
            _ if self.text(left) == self.text(right) => {
                return facts.is_impossible |=
                    operators::compare(&Value::Int(0), comparison, &Value::Int(0)) == Ok(!truth);
            }
            _ => {
                let text = format!("{} {} {}", self.text(left), comparison.spelling(), self.text(right));
                return facts.add(text, Comparison::Equal, truth.into());
            }
        };
        if let ExprKind::Call(call) = &subject.kind
            && matches!(call.callee, Callee::Builtin(Builtin::Len | Builtin::Count | Builtin::Abs))
            && call.method.is_none()
        {
            facts.add(self.text(subject), Comparison::GreaterOrEqual, Value::Int(0));
        }
        facts.add(self.text(subject), if truth { comparison } else { opposite_and_mirror(comparison).0 }, constant);
    }
}
