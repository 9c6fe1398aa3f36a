//! An estimate for a game that declares none, where a terminal rule asks for a line: the threats that each side has.

use hissho_language::check::Builtin;
use hissho_language::check::tree::{Argument, Callee, Code, Ending, ExprKind, Game};

use super::val::Val;
use super::{Flow, Lowerer, Scope, Stop};
use crate::ir::Word;

/// The condition and the arguments of a rule `has_line(..., ...) => previous wins`.
fn line_rule(game: &Game) -> Option<(&Code, &[Argument])> {
    game.terminals.iter().find_map(|rule| {
        let (ExprKind::Call(call), Ending::For(winner, 1)) = (&rule.condition.body.kind, &rule.ending) else {
            return None;
        };
        let is_line = matches!((&call.callee, &call.method), (Callee::Builtin(Builtin::HasLine), None))
            && matches!(winner.body.kind, ExprKind::Previous)
            && call.arguments.iter().all(|argument| argument.name.is_none());
        (is_line && game.header.players.is_some()).then_some((&rule.condition, &call.arguments[..]))
    })
}

pub fn has_guide(game: &Game) -> bool {
    game.estimate.is_some() || line_rule(game).is_some()
}

impl Lowerer<'_> {
    pub fn estimate(&mut self) -> Flow<Word> {
        match (&self.game.estimate, line_rule(self.game)) {
            (Some(code), _) => self.run(code).and_then(|estimate| self.int_word(&estimate)),
            (None, Some((code, [cells, length]))) => self.in_frame(code.slots, |this| {
                let waiter = this.eval(&cells.value)?;
                let length = this.eval(&length.value)?;
                let passed = Scope { turn: 1 - this.scope.turn, ..this.scope };
                let mover = this.with_scope(passed, |this| this.eval(&cells.value))?;
                let own = this.threats(&mover, &waiter, &length)?;
                let theirs = this.threats(&waiter, &mover, &length)?;
                Ok(this.ir.subtract(own, theirs))
            }),
            _ => Ok(0.into()),
        }
    }

    fn threats(&mut self, own: &Val, blocked: &Val, length: &Val) -> Flow<Word> {
        let Some(threats) = self.lines(Builtin::Threats, own, length)? else { return Ok(0.into()) };
        match (self.cells(&threats)?, self.cells(blocked)?) {
            (Some((board, threats)), Some((same, blocked))) if board == same => {
                let open = self.without_bits(&threats, &blocked);
                Ok(self.population(&open))
            }
            _ => Err(Stop::Diverged),
        }
    }
}
