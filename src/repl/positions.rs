//! Positions and moves as the user sees and types them.

use hissho_base::text::{grouped, plain};
use hissho_base::{Result, bail, limits, plural};
use hissho_engine::Engine;
use hissho_engine::queries::why::mover;
use hissho_engine::queries::{advice, moves, why};
use hissho_language::interp::{Move, move_text};
use hissho_language::value::{Position, Value};
use hissho_presentation::render;
use hissho_presentation::render::Picture;

use crate::system::terminal;

/// A value, and under a position or cells its board.
pub fn show_value(engine: &Engine, value: &Value) -> Result<()> {
    terminal::write_value(value)?;
    let picture = match value {
        _ if terminal::is_json() => None,
        Value::Position(position) => engine.picture(position).ok(),
        Value::Cells(_) => Picture::of_board(value),
        _ => None,
    };
    picture.filter(Picture::has_drawing).map_or(Ok(()), |picture| terminal::write_text(&picture.numbered()))
}

/// Its board or its fields, and how play stands.
pub fn describe(engine: &Engine, position: &Position) -> Result<String> {
    let status = why::ending_in_words(engine, position)?.or(mover(position).map(|player| format!("{player} to move")));
    Ok([engine.picture(position)?.numbered()].into_iter().chain(status).collect::<Vec<_>>().join("\n"))
}

pub fn show_here(engine: &Engine, position: &Position) -> Result<()> {
    let value = Value::from(position.clone());
    if terminal::is_json() {
        return terminal::write_value(&value);
    }
    terminal::write_text(&render::clipped(&format!("here = {}", value.brief()), render::WIDTH))?;
    let name = value.brief();
    let description = describe(engine, position)?;
    // The name often says it all.
    if name.contains(description.trim()) { Ok(()) } else { terminal::write_text(&description) }
}

pub fn rated_moves(engine: &Engine, position: &Position) -> Result<String> {
    if let Some(ending) = why::ending_in_words(engine, position)? {
        return Ok(ending);
    }
    let rated = advice::rated_moves(engine, position)?;
    let is_scoring = engine.features(position).scores.is_some();
    let best = rated.iter().map(|it| it.worth).collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max());
    let mut rows =
        vec![["", "move", "result", if is_scoring { "" } else { "remoteness" }, ""].map(String::from).to_vec()];
    for (it, number) in rated.iter().zip(1u64..) {
        let result = it.worth.map_or("?".to_owned(), |worth| engine.value_text(position, worth));
        let is_worth_making = best.is_some() && it.worth == best && (is_scoring || best != Some(-1));
        let remoteness = it.remoteness.map(grouped).unwrap_or_default();
        let star = if is_worth_making { "★" } else { "" };
        rows.push(vec![number.to_string(), it.played.text(), result, remoteness, star.to_owned()]);
    }
    let unsolved = format!(
        "\n? was not solved within {} nodes. `:solve` has no such limit,\nbut if play can go on for ever, it will not end either.",
        grouped(limits::NODES_FOR_MOVES)
    );
    let unsolved = if engine.has_unknown(position) {
        "\n? depends on an `unknown` ending, or was not solved at once.".to_owned()
    } else {
        unsolved
    };
    Ok(render::columns("><<><", &rows) + if best.is_none() { &unsolved } else { "" })
}

/// By its number in the list, by its text, or by its arguments, as in `2 3`.
pub fn read_move(engine: &Engine, position: &Position, typed: &str) -> Result<Move> {
    let mut moves = engine.moves(position)?;
    let spelled = plain(typed);
    match spelled.trim().parse::<usize>() {
        Ok(number) if (1..=moves.len()).contains(&number) => return Ok(moves.swap_remove(number - 1)),
        Ok(number) if !moves.is_empty() => {
            bail!("there is no move number {number}"; hint: "the list has {}", plural(moves.len(), "move"))
        }
        _ => {}
    }
    let words: Vec<_> = spelled.split([' ', ',', '(', ')']).filter(|word| !word.is_empty()).collect();
    moves.retain(|played| move_text("", &played.arguments) == format!("({})", words.join(", ")));
    match moves::find_move(engine, position, &typed.trim().trim_matches('"').into()) {
        Err(_) if moves.len() == 1 => Ok(moves.swap_remove(0)),
        found => found,
    }
}
