//! An estimate for a game that declares none, where a line wins: the threats that each side has.
//!
//! Which lines win, and for whom, is found by lowering the terminal rules with one `has_line` taken to hold and no other.

use hissho_language::check::Builtin;
use hissho_language::check::tree::{Game, Program};

use super::control::unless_diverged;
use super::uses::Uses;
use super::val::Val;
use super::{Flow, Lowerer, Scope};
use crate::ir::Word;

/// In one rule.
const MOST_LINES: usize = 8;

/// The calls of `has_line` that have been met.
pub struct LineWatch {
    /// The number of the one that holds.
    holding: usize,
    lines: Vec<Line>,
}

#[derive(Clone)]
struct Line {
    cells: Val,
    length: Val,
}

pub fn has_guide(program: &Program, game: &Game) -> bool {
    let conditions = game.terminals.iter().map(|rule| &rule.condition.body);
    game.estimate.is_some() || game.features.scores.is_none() && Uses::of(program, conditions).asks_for_line
}

impl LineWatch {
    /// Stands in for `has_line`.
    pub fn answer(&mut self, cells: &Val, length: &Val) -> Val {
        self.lines.push(Line { cells: cells.clone(), length: length.clone() });
        Val::of(self.lines.len() - 1 == self.holding)
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// For code that is rolled back.
    pub fn truncate(&mut self, len: usize) {
        self.lines.truncate(len);
    }
}

impl Lowerer<'_> {
    pub fn estimate(&mut self) -> Flow<Word> {
        match &self.game.estimate {
            Some(hint) => self.run(&hint.rule).and_then(|estimate| self.int_word(&estimate)),
            None if has_guide(self.program, self.game) => {
                Ok(self.attempt(Self::balance_of_threats)?.unwrap_or(0.into()))
            }
            None => Ok(0.into()),
        }
    }

    fn balance_of_threats(&mut self) -> Flow<Option<Word>> {
        let (mut own, theirs) = self.winning_lines()?;
        if own.is_empty() && self.game.header.players.is_some() {
            let passed = Scope { turn: 1 - self.scope.turn, ..self.scope };
            own = self.with_scope(passed, Self::winning_lines)?.1;
        }

        let for_mover = self.threats(&own, &theirs)?;
        let for_waiter = self.threats(&theirs, &own)?;
        Ok(Some(self.ir.subtract(for_mover, for_waiter)))
    }

    /// Those that win for the player to move, and those that win for the other.
    fn winning_lines(&mut self) -> Flow<(Vec<Line>, Vec<Line>)> {
        let mut winning = (Vec::new(), Vec::new());
        for rule in &self.game.terminals {
            for holding in 0..MOST_LINES {
                // What a call gave under one supposition must not be taken for its result under another.

                let calls = std::mem::take(&mut self.terms.calls);

                self.line_watch = Some(LineWatch { holding, lines: Vec::new() });
                let holds = self.attempt(|this| this.run(&rule.condition).map(Some));
                let line = self.line_watch.take().and_then(|watch| watch.lines.get(holding).cloned());
                self.terms.calls = calls;
                let (Some(Some(holds)), Some(line)) = (unless_diverged(holds)?, line) else { break };
                let is_at_hand =
                    [&line.cells, &line.length].iter().all(|it| it.words.iter().all(|&word| self.ir.is_at_hand(word)));
                match self.attempt(|this| Ok(this.result(&rule.ending)?.known()))? {
                    _ if holds == Val::of(false) || !is_at_hand => {}
                    Some(1) => winning.0.push(line),
                    Some(-1) => winning.1.push(line),
                    _ => {}
                }
            }
        }
        Ok(winning)
    }

    /// How many cells would complete one of the lines, and are not the other side's.
    fn threats(&mut self, lines: &[Line], others: &[Line]) -> Flow<Word> {
        let mut count = Word::Const(0);
        for (at, line) in lines.iter().enumerate() {
            let Some(threats) = self.lines(Builtin::Threats, &line.cells, &line.length)? else { continue };
            let Some((board, mut open)) = self.cells(&threats)? else { continue };
            if let Some(other) = others.get(at)
                && let Some((_, taken)) = self.cells(&other.cells)?.filter(|(same, _)| *same == board)
            {
                open = self.without_bits(&open, &taken);
            }
            let more = self.population(&open);
            count = self.ir.add(count, more);
        }
        Ok(count)
    }
}
