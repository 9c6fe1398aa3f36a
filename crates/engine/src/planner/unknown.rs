//! Games that cut play off with `unknown`. The solvers take such an ending for a draw, so their wins and losses stand.
//! All else is asked twice, with the endings counted for the player to move and against, and must come out the same.

use hissho_base::text::counted;
use hissho_base::{Cause, Diagnostic, Result, Severity, mistake};
use hissho_language::value::{Position, Symbol, Value};
use hissho_rules::{Key, Slanted, Step};
use hissho_solvers::Knowledge;

use crate::cache::questions::{Question, Space};
use crate::planner::Worth;
use crate::{Engine, cache, planner};

struct Slant<'q, Q> {
    question: &'q Q,
    is_favoured: bool,
}

impl<K: Key> Space<[u64; 1]> for Slanted<'_, K, dyn Space<K> + '_> {
    fn position(&self, key: [u64; 1]) -> Position {
        self.rules.position(self.plain(key))
    }
}

impl<Q: Question> Question for Slant<'_, Q> {
    type Answer = Q::Answer;

    fn ask<K: Key>(&self, space: &mut dyn Space<K>, knowledge: &mut Knowledge<K>, root: K) -> Step<Q::Answer, K> {
        let (keys, knowledge) = &mut **knowledge.slanted.get_or_insert_default();
        let mut slanted = Slanted { rules: space, keys };
        let root = slanted.number(root, self.is_favoured);
        self.question.ask(&mut slanted, knowledge, root).map_err(|halt| halt.map(|key| slanted.plain(key)).into())
    }
}

/// With the `unknown` endings against the player to move, and then for them.
pub fn both_ways<Q: Question>(engine: &Engine, position: &Position, question: &Q) -> Result<[Q::Answer; 2]> {
    let ask = |is_favoured| cache::ask(engine, position, &Slant { question, is_favoured });
    Ok([ask(false)?, ask(true)?])
}

pub fn is_unknown(engine: &Engine, position: &Position) -> Result<bool> {
    let is_open = engine.has_unknown(position) && planner::value(engine, position)?.0 == 0;
    Ok(is_open && both_ways(engine, position, &Worth {})?.iter().any(|answer| answer.0 != 0))
}

pub fn outcome(engine: &Engine, position: &Position) -> Result<Symbol> {
    Ok(if is_unknown(engine, position)? {
        Symbol::UNKNOWN
    } else {
        Symbol::outcome(planner::value(engine, position)?.0)
    })
}

pub fn note_unknowns(engine: &Engine, count: u64) {
    if count > 0 {
        let note = format!("left out {} whose outcome is unknown", counted(count, "position"));
        engine.console.note(&Diagnostic::new(Severity::Note, note));
    }
}

pub fn sure_value(engine: &Engine, position: &Position) -> Result<i64> {
    if is_unknown(engine, position)? { Err(refusal(position)) } else { Ok(planner::value(engine, position)?.0) }
}

pub fn refusal(position: &Position) -> Diagnostic {
    let note = format!("play from {} is cut off too soon", Value::from(position.clone()).brief());
    mistake!("the answer depends on an `unknown` ending")
        .because(Cause::UnknownEnding)
        .note(note)
        .hint("let play go further before it is cut off; `outcome` always answers")
}
