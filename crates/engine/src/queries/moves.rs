//! The queries that give or take moves. Names and arguments are needed only here, so the interpreter lists them.

use std::collections::HashSet;
use std::sync::Arc;

use hissho_base::{Diagnostic, Result, bail, memory, mistake};
use hissho_language::check::Power;
use hissho_language::interp::{Machine, Move, move_text};
use hissho_language::value::{Part, Position, Value};
use hissho_rules::lattice::Measure;

use crate::cache::questions::{Lines, Shortest};
use crate::planner::{arrays, grundy, unknown};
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
        && let Some(line) = shortest(engine, root)?
    {
        return Ok(line);
    }
    let mut line = Vec::new();
    let mut seen = HashSet::new();
    let mut position = root.clone();
    while seen.insert(position.clone())
        && let Some(played) = self::best(engine, &position, true, 1)?.pop()
    {
        position = Position::clone(&played.to);
        memory::push(&mut line, record_of(played))?;
    }
    Ok(line.into())
}

pub fn shortest(engine: &Engine, root: &Position) -> Result<Option<Value>> {
    cache::ask(engine, root, &Shortest {})?
        .map(|choices| positions::follow(engine, root, &choices).map(Value::from))
        .transpose()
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
        records.extend(positions::follow(engine, fork.as_position()?, &choices[records.len()..])?);
        memory::push(&mut lines, Value::from(records.clone()))?;
        before = choices;
    }
    Ok(lines.into())
}
