//! What the `known` rules say at one part.

use hissho_base::{Result, Span, limits};

use super::{Machine, Played};
use crate::check::tree::{Hint, Relevance, Terminal};
use crate::syntax::ast::Side;

/// What one rule says: the value for the player to move lies between these two, ends included.
#[derive(Clone, Copy)]
pub struct Claim {
    pub lower: i64,
    pub upper: i64,
    pub is_assumed: bool,
    /// Of its condition.
    pub span: Span,
}

impl Claim {
    pub fn admits(&self, value: i64) -> bool {
        (self.lower..=self.upper).contains(&value)
    }
}

impl<'h> Machine<'h> {
    /// The first exact rule that holds, or else every limit that does.
    pub fn claims(&mut self) -> Result<Vec<Claim>> {
        let game = self.game();
        for hint in &game.exact_lemmas {
            if let Some(value) = self.result_if_it_holds(&hint.rule)? {
                let span = hint.rule.condition.body.span;
                return Ok(vec![Claim { lower: value, upper: value, is_assumed: hint.is_assumed, span }]);
            }
        }
        let best = if game.features.scores.is_some() { limits::SCORE } else { 1 };
        let mut claims = Vec::new();
        for hint in &game.limits {
            let Some(value) = self.result_if_it_holds(&hint.rule.result)? else { continue };
            let (lower, upper) = match hint.rule.side {
                Side::AtLeast => (value, best),
                Side::AtMost => (-best, value),
                Side::OrDraw => (value.min(0), value.max(0)),
            };
            claims.push(Claim {
                lower,
                upper,
                is_assumed: hint.is_assumed,
                span: hint.rule.result.condition.body.span,
            });
        }
        Ok(claims)
    }

    fn result_if_it_holds(&mut self, rule: &Terminal) -> Result<Option<i64>> {
        self.condition(&rule.condition)?.then(|| self.value_of(&rule.ending)).transpose()
    }

    /// The first `only` rule that holds and names some legal move, with those moves.
    pub fn relevant_moves(&mut self) -> Result<Option<(&'h Hint<Relevance>, Vec<Played>)>> {
        for hint in &self.game().relevance {
            if self.condition(&hint.rule.condition)? {
                let mut moves = Vec::new();
                for (index, rule) in &hint.rule.moves {
                    self.append_moves(*index, rule, usize::MAX, &mut moves)?;
                }
                if !moves.is_empty() {
                    return Ok(Some((hint, moves)));
                }
            }
        }
        Ok(None)
    }
}
