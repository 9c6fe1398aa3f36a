//! What a person at the board asks: how it looks, what each move is worth, and which to play. None of it takes long.

use hissho_base::{Result, limits};
use hissho_language::check::Power;
use hissho_language::interp::{Machine, Move, move_text};
use hissho_language::value::{Position, Symbol, Value};
use hissho_presentation::render::Picture;

use super::questions::Guess;
use super::{Backend, Engine};

/// A move's worth is for the player who makes it, and its remoteness counts the move itself.
pub struct Rated {
    pub played: Move,
    /// `None` if it could not be solved at once.
    pub worth: Option<i64>,
    pub remoteness: Option<u64>,
}

pub enum Grounds {
    /// With the position's value.
    Solved(i64),
    /// With the number of random plays.
    Guessed(u64),
}

impl Engine<'_> {
    /// What the game's `show` gives.
    pub(super) fn shown(&self, position: &Position) -> Result<Option<Value>> {
        position.as_single().map_or(Ok(None), |part| Machine::at(self, part.clone()).show())
    }

    pub fn picture(&self, position: &Position) -> Result<Picture> {
        Ok(Picture::of_position(position, self.shown(position)?))
    }

    /// The value for the player to move, if play has ended.
    pub fn ending(&self, position: &Position) -> Result<Option<i64>> {
        Machine::new(self, Power::Pure).ending_of(position)
    }

    /// A score with its sign, or an outcome.
    pub fn value_text(&self, position: &Position, value: i64) -> String {
        match self.features(position).scores {
            Some(_) if value > 0 => format!("+{value}"),
            Some(_) => value.to_string(),
            None => Symbol::outcome(value).name().to_owned(),
        }
    }

    /// For completion, so it never takes long and never fails.
    pub fn some_move_texts(&self, position: &Position) -> Vec<String> {
        const STEPS: u64 = 100_000;
        const MOVES: usize = 1_000;
        let mut texts = Vec::new();
        for (part, number) in position.parts.iter().zip(1..).take(MOVES / 10) {
            let prefix = if position.parts.len() > 1 { format!("{number}: ") } else { String::new() };
            let moves = Machine::at(self, part.clone()).with_steps(STEPS).legal_moves(MOVES).unwrap_or_default();
            let name = |rule: usize| &self.world.game(&part.variant).moves[rule].name;
            texts.extend(moves.iter().map(|played| prefix.clone() + &move_text(name(played.rule), &played.arguments)));
        }
        texts
    }

    pub fn rated_moves(&self, position: &Position) -> Result<Vec<Rated>> {
        let moves = self.moves(position)?;
        let (mut nodes, least) = (limits::NODES_FOR_MOVES, limits::NODES_AT_ONCE / moves.len().max(1) as u64);
        // Once one question has used up the large allowance, the rest share a small one.
        let mut ask = |question: &dyn Fn() -> Result<Option<i64>>| -> Result<Option<i64>> {
            let answer = self.within(nodes, question)?;
            nodes = if answer.is_some() { nodes } else { least };
            Ok(answer.flatten())
        };
        let mut rated = Vec::new();
        for played in moves {
            let worth = ask(&|| Ok(Some(played.worth(self.sure_value(&played.to)?))))?;
            rated.push(Rated { played, worth, remoteness: None });
        }
        for it in rated.iter_mut().filter(|it| it.worth.is_some() && self.features(position).scores.is_none()) {
            let remoteness = ask(&|| Ok(self.remoteness(&it.played.to, usize::MAX)?.map(|moves| moves as i64)))?;
            it.remoteness = remoteness.map(|moves| moves as u64 + 1);
        }
        Ok(rated)
    }

    /// A perfect move where the position can be solved at once, and otherwise one that looks good.
    /// `lead` is what the player to move is ahead by.
    pub fn choose(&self, position: &Position, lead: i64) -> Result<Option<(Move, Grounds)>> {
        if let Some(value) = self.at_once(|| self.sure_value(position))?
            && let Some(played) = self.perfect_move(position, value)?
        {
            return Ok(Some((played, Grounds::Solved(value))));
        }
        let (mut moves, is_slow) =
            (self.moves(position)?, self.options.backend == Backend::Interpreter || self.falls_apart(position));
        let effort = limits::NODES_FOR_A_GUESS / if is_slow { 4 * limits::INTERPRETED_NODE as u64 } else { 1 };
        let guess = if moves.is_empty() { None } else { self.ask(position, &Guess { lead, moves: effort })? };
        Ok(guess.map(|guess| (moves.swap_remove(guess.choice), Grounds::Guessed(guess.plays))))
    }

    fn perfect_move(&self, position: &Position, value: i64) -> Result<Option<Move>> {
        if let Some(mut quickest) = self.at_once(|| self.best(position, true, 1))? {
            return Ok(quickest.pop());
        }
        // The search that found the value has left its move in the table, though the others may be costly to refute.
        let moves = self.moves(position)?;
        let share = limits::NODES_AT_ONCE / moves.len().max(1) as u64;
        for played in moves {
            if self.within(share, || self.sure_value(&played.to))?.is_some_and(|reply| played.worth(reply) == value) {
                return Ok(Some(played));
            }
        }
        Ok(None)
    }
}
