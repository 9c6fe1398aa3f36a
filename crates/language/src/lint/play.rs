//! Plays out a small game from its start, to see which rules never come into it.

use hissho_base::text::counted;
use hissho_base::{Diagnostic, Result, mistake};
use indexmap::IndexSet;

use super::{Sandbox, fields};
use crate::check::Power;
use crate::check::tree::{Expr, ExprKind};
use crate::check::walk::SyntaxNode;
use crate::interp::{Host, Machine, Successor};
use crate::value::GameId;

const MOST_POSITIONS: usize = 2_000;
const MOST_STEPS: u64 = 100_000;
/// A start with fewer is only there to be replaced by a sweep.
const FEWEST_POSITIONS: usize = 3;

#[derive(Clone, Copy, Default)]
struct Usage {
    was_made: bool,
    has_changed_something: bool,
}

/// A game that is larger, or fails, gets no warning from here.
pub fn slips(sandbox: &Sandbox, id: GameId) -> Result<Vec<Diagnostic>> {
    let game = &sandbox.world().program.games[id];
    let start = Machine::new(sandbox, Power::Print).start(id)?;
    let start = &start.as_position()?.parts[0];
    let mut states = IndexSet::from([start.state.clone()]);
    let mut steps = MOST_STEPS;
    let mut at = 0;
    let mut has_ended = vec![false; game.terminals.len()];
    let mut usages = vec![Usage::default(); game.moves.len()];
    while let Some(state) = states.get_index(at).cloned() {
        let mut machine = Machine::at(sandbox, start.with(state.clone())).with_steps(steps);
        let terminal = machine.terminal_rule()?;
        terminal.into_iter().for_each(|rule| has_ended[rule] = true);
        for played in if terminal.is_none() { machine.legal_moves(usize::MAX)? } else { Vec::new() } {
            let is_same = matches!(&played.to, Successor::Whole(next) if next.fields == state.fields);
            usages[played.rule].was_made = true;
            usages[played.rule].has_changed_something |= !is_same || played.gain != 0;
            states.extend(played.to.into_states());
        }
        if states.len() > MOST_POSITIONS {
            return Ok(Vec::new());
        }
        steps = machine.steps_left();
        at += 1;
    }
    let mut slips = Vec::new();
    let is_telling = states.len() >= FEWEST_POSITIONS;
    let reach = counted(states.len() as u64, "position");
    let reach = format!("that is so in all {reach} that play reaches from the start");
    // A puzzle without a solution is no slip.
    for (terminal, _) in game.terminals.iter().zip(has_ended).filter(|it| !it.1 && !game.features.is_puzzle) {
        if is_telling && !is_optional(&terminal.condition.body) {
            slips.push(mistake!("this rule never holds").at(terminal.condition.body.span).hint(&reach));
        }
    }
    for (rule, usage) in game.moves.iter().zip(usages).filter(|(rule, _)| !fields::is_pass(game, rule)) {
        let may_be_off =
            rule.arguments.iter().map(|it| &it.1).chain(&rule.condition).chain([&rule.body]).any(is_optional);
        match usage {
            Usage { was_made: false, .. } if is_telling && !may_be_off => {
                slips.push(mistake!("the move `{}` is never legal", rule.name).at(rule.span).hint(&reach));
            }
            Usage { was_made: true, has_changed_something: false } if !may_be_off => {
                slips.push(fields::changes_nothing(rule))
            }
            _ => {}
        }
    }
    Ok(slips)
}

/// Whether other parameters could bring it into play.
fn is_optional(expr: &Expr) -> bool {
    SyntaxNode::Expr(expr)
        .any(|node| matches!(node, SyntaxNode::Expr(Expr { kind: ExprKind::Parameter(_) | ExprKind::Constant(_), .. })))
}
