//! What any proof about a sweep needs: a domain that play cannot leave, and a rank.

use hissho_automata::{Compiler, Formula, Linear, Track};
use hissho_base::{Result, mistake};
use hissho_language::interp::Host;
use hissho_language::symbolic::Reading;

use super::{ranks, witnesses};

pub struct Ground {
    pub domain: Formula,
    pub rank: Vec<Linear>,
}

/// It has every part of the reading, and means nothing.
pub fn all_of(reading: &Reading) -> Formula {
    let game = &reading.game;
    let endings = [&game.wins_at_once, &game.loses_at_once, &game.has_won];
    let faults = game.faults.iter().chain(&reading.start.faults).map(|fault| &fault.0);
    let parts = game.moves.iter().map(|it| &it.relation).chain(endings).chain(faults).cloned();
    Formula::any(parts.chain([reading.start.formula()]).filter(|it| it.as_truth().is_none()))
}

/// The sweep, and all that `only` keeps where the integers that change are at least `floor`.
fn widened(reading: &Reading, floor: u8) -> Formula {
    let parts = || reading.game.moves.iter().flat_map(|it| &it.parts);
    let changes = |track: &Track| parts().any(|part| part[*track as usize] != *track);
    let steady = reading.start.ranges.iter().filter(|(tracks, _)| !tracks.iter().any(changes)).map(|it| it.1.clone());
    let is_above = |track| Formula::at_most(Linear::number(floor), Linear::variable(track));
    let above = reading.layout.integer_tracks().into_iter().filter(changes).map(is_above);
    reading.start.formula() | Formula::all(steady.chain(above).chain([reading.start.is_kept.clone()]))
}

impl Ground {
    pub fn find(host: &dyn Host, reading: &Reading, compiler: &mut Compiler) -> Result<Ground> {
        witnesses::refuse_any(host, reading, reading.failures(None), compiler)?;
        let mut exits = Formula::from(false);
        for domain in [reading.start.formula(), widened(reading, 1), widened(reading, 0)] {
            let automaton = compiler.automaton(&domain)?;
            let faults = reading.game.faults.iter().map(|(at, error)| (Formula::of(&automaton) & at.clone(), error));
            witnesses::refuse_any(host, reading, faults, compiler)?;
            exits = reading.game.exits(&automaton);
            if !compiler.is_satisfiable(&exits)? {
                return Ok(Ground { rank: ranks::find(host, reading, &automaton, compiler)?, domain });
            }
        }
        let error = mistake!("play can leave the positions that `only` keeps");
        witnesses::refuse_any(host, reading, [(exits, &error)], compiler)?;
        Err(error)
    }
}
