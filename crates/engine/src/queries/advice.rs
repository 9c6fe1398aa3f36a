//! What a person at the board asks: how it looks, what each move is worth, and which to play. None of it takes long.

use hissho_base::{Result, limits};
use hissho_language::interp::{Machine, Move, move_text};
use hissho_language::value::Position;

use crate::cache::questions::Guess;
use crate::planner::unknown;
use crate::queries::moves;
use crate::{Backend, Engine, cache, planner};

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

/// For completion, so it never takes long and never fails.
pub fn some_move_texts(engine: &Engine, position: &Position) -> Vec<String> {
    const STEPS: u64 = 100_000;
    const MOVES: usize = 1_000;
    let mut texts = Vec::new();
    for (part, number) in position.parts.iter().zip(1..).take(MOVES / 10) {
        let prefix = if position.parts.len() > 1 { format!("{number}: ") } else { String::new() };
        let moves = Machine::at(engine, part.clone()).with_steps(STEPS).legal_moves(MOVES).unwrap_or_default();
        let name = |rule: usize| &engine.world.game(&part.variant).moves[rule].name;
        texts.extend(moves.iter().map(|played| prefix.clone() + &move_text(name(played.rule), &played.arguments)));
    }
    texts
}

pub fn rated_moves(engine: &Engine, position: &Position) -> Result<Vec<Rated>> {
    let moves = engine.moves(position)?;
    let mut nodes = limits::NODES_FOR_MOVES;
    let least = limits::NODES_AT_ONCE / moves.len().max(1) as u64;
    // Once one question has used up the large node budget, the rest share a small one.
    let mut ask = |question: &dyn Fn() -> Result<Option<i64>>| -> Result<Option<i64>> {
        let answer = engine.within(nodes, question)?;
        nodes = if answer.is_some() { nodes } else { least };
        Ok(answer.flatten())
    };
    let mut rated = Vec::new();
    for played in moves {
        let worth = ask(&|| Ok(Some(played.worth(unknown::sure_value(engine, &played.to)?))))?;
        rated.push(Rated { played, worth, remoteness: None });
    }
    for it in rated.iter_mut().filter(|it| it.worth.is_some() && engine.features(position).scores.is_none()) {
        let remoteness =
            ask(&|| Ok(planner::remoteness(engine, &it.played.to, usize::MAX)?.map(|moves| moves as i64)))?;
        it.remoteness = remoteness.map(|moves| moves as u64 + 1);
    }
    Ok(rated)
}

/// A perfect move where the position can be solved at once, and otherwise one that looks good.
/// `lead` is what the player to move is ahead by.
pub fn choose(engine: &Engine, position: &Position, lead: i64) -> Result<Option<(Move, Grounds)>> {
    if let Some(value) = engine.at_once(|| unknown::sure_value(engine, position))?
        && let Some(played) = perfect_move(engine, position, value)?
    {
        return Ok(Some((played, Grounds::Solved(value))));
    }
    let mut moves = engine.moves(position)?;
    let is_slow = engine.options.backend == Backend::Interpreter || engine.falls_apart(position);
    let effort = limits::NODES_FOR_A_GUESS / if is_slow { 4 * limits::INTERPRETED_NODE as u64 } else { 1 };
    let guess = if moves.is_empty() { None } else { cache::ask(engine, position, &Guess { lead, moves: effort })? };
    Ok(guess.map(|guess| (moves.swap_remove(guess.choice), Grounds::Guessed(guess.plays))))
}

fn perfect_move(engine: &Engine, position: &Position, value: i64) -> Result<Option<Move>> {
    if engine.features(position).scores.is_some()
        && value > 0
        && let Ok(Some(played)) = engine.at_once(|| moves::best_with_progress(engine, position))
    {
        return Ok(played);
    }
    if let Some(mut quickest) = engine.at_once(|| moves::best(engine, position, true, 1))? {
        return Ok(quickest.pop());
    }
    // The search that found the value has left its move in the table, though the others may be costly to refute.
    let moves = engine.moves(position)?;
    let share = limits::NODES_AT_ONCE / moves.len().max(1) as u64;
    for played in moves {
        if engine
            .within(share, || unknown::sure_value(engine, &played.to))?
            .is_some_and(|reply| played.worth(reply) == value)
        {
            return Ok(Some(played));
        }
    }
    Ok(None)
}
