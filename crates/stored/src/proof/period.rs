//! Checks a period of Grundy values, by computing them as far as the theorem of Guy and Smith asks.

use hissho_base::{Result, memory, watch};
use hissho_language::interp::{Host, Machine, Sandbox};
use hissho_language::symbolic::{Statement, heap_rules, periodic_claim};
use hissho_language::value::{Axis, Part, State, Value};

use super::theorem::wrong;

/// Says how many heaps it took.
pub fn check(sandbox: &Sandbox, statement: &Statement, start: usize, length: usize) -> Result<usize> {
    let part = &statement.position.parts[0];
    let game = sandbox.world().game(&part.variant);
    let is_impartial = !statement.position.is_misere && !part.has_players() && game.admit_to_sum().is_ok();
    let unsuited = || wrong("the theorem of periods is not about this game and this sweep");
    let ([(name, Axis::From(first))], Some(Value::Function(claim))) = (&statement.axes[..], &statement.claim) else {
        return Err(unsuited());
    };
    let first = usize::try_from(first).ok().filter(|&first| first <= start && length > 0 && is_impartial);
    let field = game.header.fields.iter().position(|field| field == name);
    let (first, field) = first.zip(field).ok_or_else(unsuited)?;
    let rules = heap_rules(sandbox, part, field)?.ok_or_else(unsuited)?;

    let mut values: Vec<u32> = Vec::new();
    for heap in 0..=rules.last_needed(start as i64, length as i64) {
        watch::count_position()?;
        let options = if heap < rules.from {
            options_of(sandbox, part, field, heap)?
        } else {
            Some(Vec::from_iter(rules.options(heap)))
        };
        let value_of = |heaps: &Vec<i64>| {
            heaps.iter().try_fold(0, |sum, &heap| Some(sum ^ values.get(usize::try_from(heap).ok()?)?))
        };
        let seen =
            options.and_then(|options| options.iter().map(value_of).collect::<Option<std::collections::BTreeSet<_>>>());
        let seen = seen.ok_or_else(|| wrong(format!("the moves of the heap {heap} do not all leave smaller heaps")))?;
        memory::push(&mut values, (0..).find(|value| !seen.contains(value)).unwrap_or_default())?;
    }
    if let Some(heap) = (start..values.len() - length).find(|&heap| values[heap] != values[heap + length]) {
        return Err(wrong(format!("the heaps {heap} and {} have different values", heap + length)));
    }
    let listed: Vec<_> = values[first..start + length].iter().map(|&value| i64::from(value).into()).collect();
    if *claim.label != periodic_claim(name, first as i64, start as i64, &listed, 0) {
        return Err(wrong("its claim does not list the game's values"));
    }
    Ok(values.len())
}

/// By the interpreter, each as its heaps. Nothing if a move does more, or play ends otherwise than in a loss.
fn options_of(sandbox: &Sandbox, part: &Part, field: usize, heap: i64) -> Result<Option<Vec<Vec<i64>>>> {
    let with = |heap: Value| {
        let mut state = part.state.clone();
        state.fields[field] = heap;
        state
    };
    let mut machine = Machine::at(sandbox, part.with(with(heap.into())));
    let ending = machine.ending()?;
    let moves = if ending.is_some() { Vec::new() } else { machine.legal_moves(usize::MAX)? };
    if moves.is_empty() {
        return Ok((ending.map_or_else(|| machine.stuck(), Ok)? == -1).then(Vec::new));
    }
    let heap_of = |state: &State| state.fields[field].to_int().filter(|_| *state == with(state.fields[field].clone()));
    Ok(moves.iter().map(|played| played.to.states().iter().map(heap_of).collect()).collect())
}
