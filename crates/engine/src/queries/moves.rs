//! The queries that give or take moves. Names and arguments are needed only here, so the interpreter lists them.

use std::collections::HashSet;
use std::sync::Arc;

use hissho_base::{Diagnostic, Result, bail, memory, mistake};
use hissho_language::check::Power;
use hissho_language::interp::{Machine, Move, move_text};
use hissho_language::value::{Part, Position, Value};
use hissho_rules::lattice::Measure;

use crate::cache::questions::{Lines, Rank};
use crate::planner::{arrays, grundy, puzzles, theorems, unknown};
use crate::positions::record_of;
use crate::{Engine, cache, halts, planner, positions};

/// The moves that `wanted` stands for: as a move or its text, or failing that as arguments.
fn matching<'m>(moves: &'m [Move], wanted: &Value) -> Vec<&'m Move> {
    let squeezed = |text: &str| hissho_base::text::plain(text).replace(char::is_whitespace, "");
    let text = match wanted {
        Value::Str(_) | Value::Record(_) => squeezed(&wanted.to_string()),
        _ => String::new(),
    };
    let tests: [&dyn Fn(&Move) -> bool; 6] = [
        &|it| matches!(wanted, Value::Str(text) if **text == it.text()),
        &|it| {
            matches!(wanted, Value::Record(record) if record.field("args") == Ok(&it.arguments.clone().into()))
                && squeezed(&it.text()) == text
        },
        &|it| squeezed(&it.text()) == text || squeezed(&it.text()) + "()" == text,
        &|it| squeezed(&move_text(&it.name, &it.arguments)) == text,
        &|it| {
            it.arguments == std::slice::from_ref(wanted)
                || matches!(wanted, Value::Tuple(items) if it.arguments[..] == items[..])
        },
        &|it| {
            matches!(wanted, Value::Tuple(_))
                && move_text("", &it.arguments) == move_text("", std::slice::from_ref(wanted))
        },
    ];
    tests
        .iter()
        .map(|test| moves.iter().filter(|it| test(it)).collect::<Vec<_>>())
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

pub fn options(engine: &Engine, position: &Position) -> Result<Value> {
    let mut seen = HashSet::new();
    Ok(Value::list(engine.moves(position)?.into_iter().map(|played| played.to).filter(|to| seen.insert(to.clone()))))
}

pub fn after(engine: &Engine, root: &Position, given: &[Value]) -> Result<Position> {
    let is_list_of_moves = matches!(given, [list @ Value::List(_)] if matching(&engine.moves(root)?, list).is_empty());
    let given = if is_list_of_moves { given[0].to_vec()? } else { given.to_vec() };
    given
        .iter()
        .try_fold(root.clone(), |position, wanted| Ok(Arc::unwrap_or_clone(find_move(engine, &position, wanted)?.to)))
}

pub fn find_move(engine: &Engine, position: &Position, wanted: &Value) -> Result<Move> {
    let moves = engine.moves(position)?;
    let here = || Value::from(position.clone()).brief();
    let listed = |moves: Vec<&Move>| Value::list(moves.into_iter().take(100).cloned().map(record_of)).brief();
    match &matching(&moves, wanted)[..] {
        [first, rest @ ..] if rest.iter().all(|it| it.to == first.to && it.name == first.name) => Ok((*first).clone()),
        [] if moves.is_empty() => bail!("play has ended at {}, so {} cannot follow", here(), wanted.brief()),
        [] => Err(mistake!("{} is not a legal move at {}", wanted.brief(), here())
            .hint(format!("the moves are {}", listed(moves.iter().collect())))),
        several => Err(mistake!("{} fits more than one move at {}", wanted.brief(), here())
            .hint(format!("give the text of one of {}", listed(several.to_vec())))),
    }
}

/// The first `most` of the best moves.
pub fn best(engine: &Engine, position: &Position, is_fastest: bool, most: usize) -> Result<Vec<Move>> {
    if engine.features(position).costs.is_some() {
        return best_by_totals(engine, position, is_fastest, most);
    }
    let value = unknown::sure_value(engine, position)?;
    let is_scoring = engine.features(position).scores.is_some();
    let remoteness = if is_fastest && !is_scoring { planner::remoteness(engine, position, usize::MAX)? } else { None };
    if remoteness.is_none()
        && position.parts.len() > 1
        && cache::tabulated(engine, position)?.is_none()
        && let Ok(total) = grundy::grundy(engine, position)?
    {
        let mut best = best_by_grundy_values(engine, position, total)?;
        best.truncate(most);
        return Ok(best);
    }
    if remoteness.is_none()
        && value == 1
        && let Some(mut best) = theorems::winning_moves(engine, position)?
    {
        best.truncate(most);
        return Ok(best);
    }
    let mut best = Vec::new();
    for played in engine.moves(position)? {
        let keeps_value = || {
            Ok::<_, Diagnostic>(
                value == -1 && !is_scoring || played.worth(unknown::sure_value(engine, &played.to)?) == value,
            )
        };
        let is_best = match remoteness {
            // A puzzle's bounded search is the cheaper test, and all that it needs.
            Some(moves) if engine.features(position).is_puzzle => {
                planner::remoteness(engine, &played.to, moves as usize - 1)? == Some(moves - 1)
            }
            Some(moves) => keeps_value()? && planner::remoteness(engine, &played.to, usize::MAX)? == Some(moves - 1),
            None => keeps_value()?,
        };
        best.extend(is_best.then_some(played));
        if best.len() == most {
            break;
        }
    }
    Ok(best)
}

/// In a puzzle with `gain`: the moves that keep the greatest total, and if fastest, the fewest moves to it.
fn best_by_totals(engine: &Engine, position: &Position, is_fastest: bool, most: usize) -> Result<Vec<Move>> {
    let merit = |route: &[Move]| (puzzles::total(route), is_fastest.then_some(route.len()));
    let wanted = puzzles::best_route(engine, position)?.map(|route| merit(&route));
    let mut best = Vec::new();
    for played in engine.moves(position)? {
        let rest = if wanted.is_some() { puzzles::best_route(engine, &played.to)? } else { None };
        if rest.map(|rest| merit(&[vec![played.clone()], rest].concat())) == wanted {
            best.push(played);
        }
        if best.len() == most {
            break;
        }
    }
    Ok(best)
}

/// Each move is judged by its own part, so the length of the sum costs nothing. `total` is the sum's value.
fn best_by_grundy_values(engine: &Engine, position: &Position, total: i64) -> Result<Vec<Move>> {
    let value = |part: &Part| match arrays::measure(engine, part, Measure::Grundy) {
        Ok((value, _)) => Ok(value),
        Err(halt) => Err(halts::worded(engine, *halt)),
    };
    Machine::new(engine, Power::Pure).moves_where(position, &mut |part, successor| {
        let mut left = total ^ value(part)?;
        for state in successor.states() {
            left ^= value(&part.with(state.clone()))?;
        }
        Ok(total == 0 || left == 0)
    })
}

pub fn best_line(engine: &Engine, root: &Position) -> Result<Value> {
    if engine.features(root).is_puzzle
        && let Some(route) = puzzles::best_route(engine, root)?
    {
        return Ok(records(route));
    }
    let line = play_out(root, |position| Ok(best(engine, position, true, 1)?.pop()))?;
    let last = line.last().map_or(root, |played| &played.to);
    let forgoes_a_score = engine.features(root).scores.is_some()
        && engine.ending(last)?.is_none()
        && unknown::sure_value(engine, last)? != 0;
    Ok(records(if forgoes_a_score { play_out(root, |position| best_with_progress(engine, position))? } else { line }))
}

/// Until play ends or a position repeats.
fn play_out(root: &Position, choose: impl Fn(&Position) -> Result<Option<Move>>) -> Result<Vec<Move>> {
    let mut line = Vec::new();
    let mut seen = HashSet::new();
    let mut position = root.clone();
    while seen.insert(position.clone())
        && let Some(played) = choose(&position)?
    {
        position = Position::clone(&played.to);
        memory::push(&mut line, played)?;
    }
    Ok(line)
}

/// In a scoring game with cycles, a move can keep the value and still come no nearer to the points.
pub fn best_with_progress(engine: &Engine, position: &Position) -> Result<Option<Move>> {
    let mut ranked = Vec::new();
    cache::ask(engine, position, &Rank {})?;
    for played in best(engine, position, false, usize::MAX)? {
        ranked.push((cache::ask(engine, &played.to, &Rank {})?, played));
    }
    Ok(ranked.into_iter().min_by_key(|(rank, _)| *rank).map(|(_, played)| played))
}

pub fn records(moves: Vec<Move>) -> Value {
    Value::list(moves.into_iter().map(record_of))
}

/// Lines come in move order, so each shares the records of its start with the one before.
pub fn lines(engine: &Engine, root: &Position, most: usize) -> Result<Value> {
    let mut lines = Vec::new();
    let mut records = Vec::<Value>::new();
    let mut before = Vec::new();
    for choices in cache::ask(engine, root, &Lines { most })? {
        records.truncate(choices.iter().zip(&before).take_while(|(a, b)| a == b).count());
        let fork =
            records.last().map_or(Ok(root.clone().into()), |last| hissho_language::interp::member(last, "to"))?;
        records.extend(
            positions::follow(engine, fork.as_position()?, &choices[records.len()..])?.into_iter().map(record_of),
        );
        memory::push(&mut lines, Value::from(records.clone()))?;
        before = choices;
    }
    Ok(lines.into())
}
