//! Values of positions in which play can repeat, and the outcomes of sums that follow from them.

use hissho_base::{Result, mistake};
use hissho_language::value::{Part, Position};
use hissho_rules::lattice::Measure;
use hissho_rules::{Halt, Step};
use hissho_theory::forms::{Form, Refusal, with_forms};
use hissho_theory::smith::Smith;

use crate::cache::questions::{LoopyForm, SmithValue};
use crate::planner::arrays;
use crate::positions::brief;
use crate::{Engine, cache};

pub fn smith(engine: &Engine, position: &Position) -> Step<Smith, Position> {
    position.parts.iter().try_fold(Smith::Finite(0), |sum, part| Ok(sum.plus(&smith_of_part(engine, part)?)))
}

fn smith_of_part(engine: &Engine, part: &Part) -> Step<Smith, Position> {
    match arrays::measure(engine, part, Measure::Grundy) {
        Err(halt) if matches!(*halt, Halt::Cycle(_)) => cache::ask_part(engine, part, false, &SmithValue {}, u64::MAX),
        found => found.map(|(value, _)| Smith::Finite(value as u32)),
    }
}

/// Of the part as it is before any negation.
pub fn loopy_form(engine: &Engine, part: &Part) -> Step<Form, Position> {
    if !part.has_players()
        && let Smith::Finite(heap) = cache::ask_part(engine, part, false, &SmithValue {}, u64::MAX)?
    {
        return Ok(with_forms(|forms| forms.nimber(heap))?);
    }
    let refused = |(culprit, refusal): (Position, Refusal)| {
        let why = match refusal {
            Refusal::NotStopperSided => "is not stopper-sided, as far as Hissho can find",
            Refusal::Multiplies => "has a move that splits, after which play can come back",
        };
        let own = brief(&Position::single(part.clone(), false));
        let culprit = Some(brief(&culprit))
            .filter(|it| *it != own)
            .map_or("it".to_owned(), |it| format!("play reaches {it}, which"));
        mistake!("{own} has no canonical form: {culprit} {why}").hint("`outcome` works for it, and for its sums")
    };
    let found: Result<Form> =
        cache::ask_part(engine, part, false, &LoopyForm { has_players: part.has_players() }, u64::MAX)?
            .map_err(refused);
    Ok(found?)
}
