//! An outcome explained in words: the winning move, or the answer to each move.

use hissho_base::text::counted;
use hissho_base::{Result, Severity, limits};
use hissho_language::interp::Move;
use hissho_language::value::{Position, Symbol, Value};
use hissho_presentation::render::{columns, wrapped};

use crate::planner::{grundy, unknown};
use crate::queries::moves;
use crate::{Engine, planner};

const MOST_LISTED: usize = 30;

/// The name of the player to move, where the players have names.
pub fn mover(position: &Position) -> Option<String> {
    position.mover().map(Symbol::name)
}

fn listed(moves: impl ExactSizeIterator<Item = String>) -> String {
    let more = (moves.len() > MOST_LISTED).then(|| format!("and {} more", moves.len() - MOST_LISTED));
    moves.take(MOST_LISTED).chain(more).collect::<Vec<_>>().join(", ")
}

pub fn why(engine: &Engine, position: &Position) -> Result<String> {
    let features = engine.features(position);
    let who = mover(position).unwrap_or("the player to move".to_owned());
    if let Some(ending) = ending_in_words(engine, position)? {
        return Ok(ending);
    } else if features.is_puzzle {
        return why_of_puzzle(engine, position);
    } else if unknown::is_unknown(engine, position)? {
        return Ok("It is unknown: neither player can force a win before play is cut off.".to_owned());
    }
    let value = planner::value(engine, position)?.0;
    let moves_left = match features.scores {
        None => engine.at_once(|| planner::remoteness(engine, position, usize::MAX))?.flatten(),
        Some(_) => None,
    };
    let length = moves_left.map(|moves| format!(", in {} of best play", counted(moves, "move"))).unwrap_or_default();
    let best = surely_best(engine, position, value, usize::MAX)?;
    let names = listed(best.iter().map(Move::text));
    let subject = who.replace("the player", "The player");
    let (verdict, table) = match value {
        _ if features.scores.is_some() => {
            let margin = engine.value_text(position, value);
            let verdict = format!("{subject} can force a margin of {margin} from here on, and no more, by {names}.");
            (verdict, answers(engine, position)?)
        }
        1 => why_won(engine, position, &format!("{subject} wins{length}."), &best)?,
        0 => (format!("It is a draw: no move wins, and the draw is held by {names}."), answers(engine, position)?),
        _ => (format!("{subject} loses{length}: every move has an answer."), answers(engine, position)?),
    };
    let words = wrapped(&(why_by_parts(engine, position)? + &verdict), 0);
    let mex = engine.at_once(|| why_by_mex(engine, position))?.flatten().map(|words| wrapped(&words, 0));
    let paragraphs: Vec<_> = [words, table].into_iter().chain(mex).filter(|it| !it.is_empty()).collect();
    Ok(paragraphs.join("\n\n"))
}

/// Of one impartial game that has a Grundy value.
fn why_by_mex(engine: &Engine, position: &Position) -> Result<Option<String>> {
    if position.parts.len() > 1 || grundy::obstacle_to_grundy(engine, position).is_some() {
        return Ok(None);
    }
    let Ok(own) = grundy::grundy(engine, position)? else { return Ok(None) };
    let mut options = Vec::new();
    let mut values = Vec::new();
    for played in engine.moves(position)? {
        let Ok(value) = grundy::grundy(engine, &played.to)? else { return Ok(None) };
        options.push(format!("{value} by {}", played.text()));
        values.push(value);
    }
    Ok(Some(format!(
        "The moves lead to the Grundy values {}. The least that is missing, mex {} = {own}, is this position's; a \
         position is lost just when that is 0.",
        listed(options.into_iter()),
        Value::set(values.into_iter().map(Value::from)).brief()
    )))
}

pub fn ending_in_words(engine: &Engine, position: &Position) -> Result<Option<String>> {
    let features = engine.features(position);
    let who = mover(position).unwrap_or("the player to move".to_owned());
    let ending = engine.ending(position)?;
    let is_cut_off = ending.is_some() && unknown::is_unknown(engine, position)?;
    Ok(ending.map(|value| match value {
        _ if is_cut_off => "Play is cut off here, and the result is unknown.".to_owned(),
        1 if features.is_puzzle => "The puzzle is solved.".to_owned(),
        _ if features.is_puzzle => "No move is left, and this is not a goal.".to_owned(),
        _ if features.scores.is_some() => format!("Play has ended, and the ending scores {value} for {who}."),
        0 => "Play has ended in a draw.".to_owned(),
        _ => format!("Play has ended, and {who} has {}.", if value > 0 { "won" } else { "lost" }),
    }))
}

fn why_won(engine: &Engine, position: &Position, verdict: &str, winning: &[Move]) -> Result<(String, String)> {
    let quickest = engine.at_once(|| moves::best(engine, position, true, 1))?.and_then(|mut moves| moves.pop());
    let Some(chosen) = quickest.as_ref().or(winning.first()) else { return Ok(Default::default()) };
    let text = chosen.text();
    let to = Value::from(chosen.to.clone()).brief();
    let opening = match winning.len() {
        _ if engine.has_unknown(position) => format!("{verdict} A move that surely wins is {text}."),
        1 => format!("{verdict} The only winning move is {text}."),
        _ => format!("{verdict} The winning moves are {}. Take {text}.", listed(winning.iter().map(Move::text))),
    };
    Ok(if engine.ending(&chosen.to)?.is_some() {
        (format!("{opening} It ends the game."), String::new())
    } else if chosen.again {
        (format!("{opening} It keeps the turn, and {to} is won too."), String::new())
    } else {
        (format!("{opening} It leads to {to}, where every reply has an answer."), answers(engine, &chosen.to)?)
    })
}

/// The first `most` moves that keep the value, leaving aside those whose result is unknown.
fn surely_best(engine: &Engine, position: &Position, value: i64, most: usize) -> Result<Vec<Move>> {
    if !engine.has_unknown(position) {
        return moves::best(engine, position, false, most);
    }
    let mut best = Vec::new();
    for played in engine.moves(position)? {
        if best.len() < most
            && !unknown::is_unknown(engine, &played.to)?
            && played.worth(planner::value(engine, &played.to)?.0) == value
        {
            best.push(played);
        }
    }
    Ok(best)
}

/// Each move, its result for the player who makes it, and the best move after it.
fn answers(engine: &Engine, position: &Position) -> Result<String> {
    let mut rows = vec![["  move", "result", "answer"].map(String::from).to_vec()];
    let moves = engine.moves(position)?;
    for played in moves.iter().take(MOST_LISTED) {
        let quickest =
            engine.within(limits::NODES_AT_ONCE / MOST_LISTED as u64, || moves::best(engine, &played.to, true, 1))?;
        let answer = match quickest
            .map_or_else(|| surely_best(engine, &played.to, planner::value(engine, &played.to)?.0, 1), Ok)?
            .first()
        {
            None if unknown::is_unknown(engine, &played.to)? => String::new(),
            None => "(play has ended)".to_owned(),
            Some(next) if played.again => format!("(moves again: {})", next.text()),
            Some(answer) => answer.text(),
        };
        let result = engine.value_text(position, played.worth(planner::value(engine, &played.to)?.0));
        let result = if unknown::is_unknown(engine, &played.to)? { "unknown".to_owned() } else { result };
        rows.push(vec![format!("  {}", played.text()), result, answer]);
    }
    let more = moves.len().checked_sub(MOST_LISTED + 1).map(|more| format!("\n  and {} more", more + 1));
    Ok(columns("<<<", &rows) + &more.unwrap_or_default())
}

fn why_by_parts(engine: &Engine, position: &Position) -> Result<String> {
    if position.parts.len() > 1 && position.side().is_some() && !position.is_misere {
        return why_by_forms(engine, position);
    } else if position.parts.len() < 2 || grundy::obstacle_to_grundy(engine, position).is_some() {
        return Ok(String::new());
    }
    let mut values = Vec::new();
    for part in &position.parts {
        let Ok(value) = grundy::grundy(engine, &Position::single(part.clone(), false))? else {
            return Ok(String::new());
        };
        values.push(value);
    }
    let total = values.iter().fold(0, |a, b| a ^ b);
    let values = listed(values.iter().map(i64::to_string));
    Ok(format!("The parts have the Grundy values {values}, whose xor is {total}; a sum is lost just when that is 0. "))
}

fn why_by_forms(engine: &Engine, position: &Position) -> Result<String> {
    let text = |position: &Position| Ok(Value::from(planner::forms::form(engine, position)?).brief());
    let parts =
        || position.parts.iter().map(|part| text(&Position::single(part.clone(), false))).collect::<Result<Vec<_>>>();
    let words = engine.at_once(|| {
        Ok(format!("The parts have the values {}, whose sum is {}. ", listed(parts()?.into_iter()), text(position)?))
    });
    match words {
        Err(error) if error.severity == Severity::Mistake => Ok(String::new()),
        words => words.map(Option::unwrap_or_default),
    }
}

fn why_of_puzzle(engine: &Engine, position: &Position) -> Result<String> {
    let Some(line) = planner::puzzles::shortest(engine, position)? else {
        return Ok("It cannot be solved: no position that play can reach from here is a goal.".to_owned());
    };
    let length = counted(line.len() as u64, "move");
    let mut words = format!("It can be solved in {length}, and in no fewer: {}.", listed(line.iter().map(Move::text)));
    if engine.features(position).costs.is_some()
        && let Some(best) = planner::puzzles::best_route(engine, position)?
    {
        let total = planner::puzzles::total(&best);
        words += &format!(" The greatest total is {total}, by {}.", listed(best.iter().map(Move::text)));
    }
    Ok(wrapped(&words, 0))
}
