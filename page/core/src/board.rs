//! `here` as a board to click on.

use hissho_base::Result;
use hissho_engine::Engine;
use hissho_engine::queries::{advice, why};
use hissho_language::interp::Move;
use hissho_language::value::{Position, Value};
use hissho_presentation::render::Picture;
use serde_json::{Value as Json, json};

const MOST_MOVES: usize = 4_000;

/// Its row and its column, from 1.
type Cell = [i64; 2];

/// The moves that led along a trail.
fn moves_along(engine: &Engine, trail: &[Position]) -> Result<Vec<Move>> {
    let mut line = Vec::new();
    for pair in trail.windows(2) {
        line.extend(engine.moves(&pair[0])?.into_iter().find(|played| *played.to == pair[1]));
    }
    Ok(line)
}

/// Whether the player who began is to move after these moves, and what that player is ahead by.
fn standing(line: &[Move]) -> (bool, i64) {
    let after = |(is_first, lead): (bool, i64), played: &Move| {
        (is_first == played.again, lead.saturating_add(if is_first { played.gain } else { -played.gain }))
    };
    line.iter().fold((true, 0), after)
}

fn changed_cells(before: &Picture, after: &Picture) -> Vec<Cell> {
    let rows = before.cells().into_iter().flatten().zip(after.cells().into_iter().flatten()).zip(1..);
    let in_row = |((old, new), row): ((&Vec<String>, &Vec<String>), i64)| {
        old.iter().zip(new).zip(1..).filter(|((old, new), _)| old != new).map(|(_, col)| [row, col]).collect::<Vec<_>>()
    };
    rows.flat_map(in_row).collect()
}

/// For each click that makes the move, the cells that will do; and how many clicks it takes even where fewer tell it from the rest.
fn clicks(played: &Move, changed: Vec<Cell>, rows: i64) -> (Vec<Vec<Cell>>, usize) {
    let numbers = |values: &[Value]| values.iter().map(Value::to_int).collect::<Option<Vec<_>>>()?.try_into().ok();
    let as_cell = |argument: &Value| if let Value::Tuple(items) = argument { numbers(items) } else { None };
    let mut named: Vec<Cell> =
        numbers(&played.arguments).into_iter().chain(played.arguments.iter().filter_map(as_cell)).collect();
    let names_only_cells = named.len() == played.arguments.len() || numbers(&played.arguments).is_some();
    let count = named.len();
    named.retain(|cell| changed.contains(cell));
    let mut clicks: Vec<_> = named.iter().map(|&cell| vec![cell]).collect();
    let rest: Vec<_> = changed.iter().copied().filter(|cell| !named.contains(cell)).collect();
    match (&played.arguments[..], &changed[..]) {
        _ if count > 0 && names_only_cells && named.len() == count => (clicks, count),
        ([Value::Int(column)], [[_, col]]) if column == col => (vec![(1..=rows).map(|row| [row, *col]).collect()], 1),
        _ => {
            let needed = clicks.len() + usize::from(!rest.is_empty());
            clicks.extend(std::iter::repeat_n(rest.clone(), rest.len().min(3)));
            (clicks, needed)
        }
    }
}

pub fn describe(engine: &Engine, trail: &[Position]) -> Result<Json> {
    let Some(here) = trail.last() else { return Ok(Json::Null) };
    let picture = engine.picture(here)?;
    let rows = picture.cells().map_or(0, <[_]>::len) as i64;
    let moves = engine.moves(here)?;
    let listed = |played: &Move| {
        let changed = if rows > 0 { changed_cells(&picture, &engine.picture(&played.to)?) } else { Vec::new() };
        let (clicks, needed) = clicks(played, changed, rows);
        Ok(json!({ "text": played.text(), "clicks": clicks, "needed": needed }))
    };
    let line = moves_along(engine, trail)?;
    let (is_first_to_move, lead) = standing(&line);
    let features = engine.features(here);
    let previous = trail.len().checked_sub(2).map(|at| engine.picture(&trail[at])).transpose()?;
    let players = here.parts.first().and_then(|part| part.variant.game().players);
    let ending = engine.ending(here)?;
    Ok(json!({
        "name": Value::from(trail[0].clone()).brief(),
        "cells": picture.cells(),
        "drawing": picture.cells().is_none().then(|| picture.lines().join("\n")),
        "caption": picture.caption,
        "changed": previous.map(|previous| changed_cells(&previous, &picture)).unwrap_or_default(),
        "players": players.map(|players| players.map(|player| player.name())),
        "mover": why::mover(here),
        "isFirstToMove": is_first_to_move,
        "isPuzzle": features.is_puzzle,
        "lead": features.scores.or(features.costs).map(|_| lead),
        "ending": why::ending_in_words(engine, here)?,
        // For the player who began.
        "result": ending.map(|value| {
            let gained = if features.is_puzzle { 0 } else { lead };
            gained.saturating_add(if is_first_to_move { value } else { -value })
        }),
        "isScoring": features.scores.is_some(),
        "line": line.iter().map(Move::text).collect::<Vec<_>>(),
        "moves": moves.iter().take(MOST_MOVES).map(listed).collect::<Result<Vec<_>>>()?,
        "unlisted": moves.len().saturating_sub(MOST_MOVES),
    }))
}

/// For each move, its result for the player who makes it.
pub fn ratings(engine: &Engine, here: &Position) -> Result<Json> {
    let rating = |rated: advice::Rated| {
        let text = rated.worth.map_or("?".to_owned(), |worth| engine.value_text(here, worth));
        json!({ "text": text, "sign": rated.worth.map(i64::signum), "remoteness": rated.remoteness })
    };
    Ok(advice::rated_moves(engine, here)?.into_iter().take(MOST_MOVES).map(rating).collect())
}

/// Hissho's move at the end of a trail, and whether that is only a guess.
pub fn reply(engine: &Engine, trail: &[Position]) -> Result<Option<(Move, bool)>> {
    let (is_first_to_move, lead) = standing(&moves_along(engine, trail)?);
    let Some(here) = trail.last() else { return Ok(None) };
    let chosen = advice::choose(engine, here, if is_first_to_move { lead } else { -lead })?;
    Ok(chosen.map(|(played, grounds)| (played, matches!(grounds, advice::Grounds::Guessed(_)))))
}
