//! Positions and moves as the user sees and types them.

use hissho_base::text::{grouped, plain};
use hissho_base::{Result, bail, limits, plural};
use hissho_engine::Engine;
use hissho_engine::queries::why::mover;
use hissho_engine::queries::{advice, moves, why};
use hissho_language::interp::{Move, move_text};
use hissho_language::value::Position;
use hissho_presentation::render;

/// Its board or its fields, and how play stands.
pub fn describe(engine: &Engine, position: &Position) -> Result<String> {
    let status = why::ending_in_words(engine, position)?.or(mover(position).map(|player| format!("{player} to move")));
    Ok([engine.picture(position)?.numbered()].into_iter().chain(status).collect::<Vec<_>>().join("\n"))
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
    let is_numbered = are_numbered(rated.iter().map(|it| &it.played));
    rows.iter_mut().filter(|_| !is_numbered).for_each(|row| drop(row.remove(0)));
    let unsolved = format!(
        "\n? was not solved within {} nodes. `:solve` has no such limit,\nbut if play can go on for ever, it will not end either.",
        grouped(limits::NODES_FOR_MOVES)
    );
    let unsolved = if engine.has_unknown(position) {
        "\n? depends on an `unknown` ending, or was not solved at once.".to_owned()
    } else {
        unsolved
    };
    Ok(render::columns(if is_numbered { "><<><" } else { "<<><" }, &rows) + if best.is_none() { &unsolved } else { "" })
}

/// Whether these moves may go by their places in the list. They may not if a number is some move's whole argument.
pub fn are_numbered<'m>(moves: impl IntoIterator<Item = &'m Move>) -> bool {
    !moves.into_iter().any(|played| matches!(&played.arguments[..], [only] if only.is_number()))
}

/// By its text, its arguments as in `2 3`, both as in `take 1`, or its number in the list.
pub fn read_move(engine: &Engine, position: &Position, typed: &str) -> Result<Move> {
    let mut moves = engine.moves(position)?;
    let spelled = plain(typed);
    match spelled.trim().parse::<i64>() {
        Ok(number) if !are_numbered(&moves) => return moves::find_move(engine, position, &number.into()),
        Ok(number) if (1..=moves.len() as i64).contains(&number) => return Ok(moves.swap_remove(number as usize - 1)),
        Ok(number) if !moves.is_empty() => {
            bail!("there is no move number {number}"; hint: "the list has {}", plural(moves.len(), "move"))
        }
        _ => {}
    }
    let words = |text: &str| {
        let words = text.split([' ', ',', ':', '(', ')']).filter(|word| !word.is_empty());
        words.map(str::to_owned).collect::<Vec<_>>()
    };
    let wanted = words(&spelled);
    moves.retain(|played| {
        !wanted.is_empty() && [played.text(), move_text("", &played.arguments)].iter().any(|it| words(it) == wanted)
    });
    match moves::find_move(engine, position, &typed.trim().trim_matches('"').into()) {
        Err(_) if moves.len() == 1 => Ok(moves.swap_remove(0)),
        found => found,
    }
}
