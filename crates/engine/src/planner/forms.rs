//! Canonical forms of positions, and the outcomes of partizan sums that follow from them.

use hissho_base::{Result, Severity, Span, bail, mistake};
use hissho_language::check::tree::Ending;
use hissho_language::interp::Machine;
use hissho_language::value::{Part, Position};
use hissho_rules::Halt;
use hissho_solvers::Method;
use hissho_theory::forms::{Form, with_forms};

use crate::cache::questions::Canonical;
use crate::hints::HintKind;
use crate::planner::{cycles, grundy, reduced, shapes};
use crate::positions::brief;
use crate::{Engine, cache, halts, hints};

/// What each of two rival methods gets at first, in small parts.
const FIRST_BUDGET: u64 = 8;

pub fn require_summable(engine: &Engine, part: &Part, wanted: &str) -> Result<()> {
    let game = engine.world.game(&part.variant);
    match game.features.obstacle_to_sums(game.span) {
        Some((span, what)) => bail!(span, "`{}` {what}, so it has no {wanted}", game.header.name),
        None => Ok(()),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Cycles {
    Allowed,
    Refused,
}

pub fn form(engine: &Engine, position: &Position) -> Result<Form> {
    form_of_sum(engine, position, Cycles::Allowed)
}

/// A cycle is a mistake, which is found long before a loopy form would be.
pub fn short_form(engine: &Engine, position: &Position) -> Result<Form> {
    form_of_sum(engine, position, Cycles::Refused)
}

fn form_of_sum(engine: &Engine, position: &Position, cycles: Cycles) -> Result<Form> {
    if position.is_misere {
        bail!("a misère position has no canonical form"; hint: "`outcome_class` and `genus` work for it");
    }
    let sum = position.parts.iter().try_fold(Form::ZERO, |sum, part| {
        let form = form_of_part(engine, part, cycles)?;
        with_forms(|forms| forms.sum(sum, form))
    })?;
    hints::disclose(engine, position, &[HintKind::Symmetry]);
    Ok(sum)
}

fn form_of_part(engine: &Engine, part: &Part, cycles: Cycles) -> Result<Form> {
    require_summable(engine, part, "canonical form")?;
    let is_symmetric = engine.world.game(&part.variant).features.turn_in_symmetry.is_none();
    let by_search = || cache::ask_part(engine, part, false, &Canonical { is_symmetric }, u64::MAX);
    let found = match part.has_players() {
        true => shapes::form_or(engine, part, |form| form, by_search),
        false => grundy::of_part(engine, part).and_then(|value| Ok(with_forms(|forms| forms.nimber(value as u32))?)),
    };
    let found = match found {
        Err(halt) if matches!(*halt, Halt::Cycle(_)) && cycles == Cycles::Allowed => cycles::loopy_form(engine, part),
        found => found,
    };
    match found.map_err(|halt| *halt) {
        Ok(form) if part.is_negated => with_forms(|forms| forms.negative(form)),
        Ok(form) => Ok(form),
        Err(Halt::NotLost(end)) => {
            let own = brief(&Position::single(part.clone(), false));
            let error =
                mistake!("{own} has no canonical form: the player to move does not lose at the ending {}", brief(&end));
            Err(error.at(ending_rule(engine, &end.parts[0])).hint("in a sum, whoever cannot move loses"))
        }
        Err(halt) => Err(halts::worded(engine, halt)),
    }
}

fn ending_rule(engine: &Engine, part: &Part) -> Span {
    let game = engine.world.game(&part.variant);
    match (Machine::at(engine, part.clone()).terminal_rule(), &game.stuck) {
        (Ok(Some(index)), _) => game.terminals[index].condition.body.span,
        (_, Ending::For(code, _) | Ending::If(code, _)) => code.body.span,
        _ => game.span,
    }
}

/// Forms and a search take turns, with growing budgets. Many small parts favour the first, and a large one the second.
/// Both look at positions that play cannot reach, so they give up where the rules fail.
pub fn value_of_sum(engine: &Engine, position: &Position) -> Result<Option<(i64, Method)>> {
    let Some(side) = position.side() else { return Ok(None) };
    let by_forms = || {
        let sum = short_form(engine, position)?;
        Ok((with_forms(|forms| forms.outcome(sum, side))?, Method::Forms))
    };
    let found = cache::with_reduction(engine, position, |reduction, knowledge| {
        let mut budget = FIRST_BUDGET * engine.options.tuning.small_part;
        loop {
            if let Some(found) = engine.unless_spent(budget, by_forms)? {
                return Ok(found);
            }
            let by_search = || reduced::value(engine, reduction, knowledge, position, side);
            if let Some(value) = engine.unless_spent(budget, by_search)? {
                return Ok((value, Method::SmallForms));
            }
            budget = budget.saturating_mul(4);
        }
    });
    match found {
        Err(error) if error.severity == Severity::Mistake => Ok(None),
        found => found.map(Some),
    }
}

pub fn value_by_loopy_forms(engine: &Engine, position: &Position) -> Result<Option<(i64, Method)>> {
    let sum = form(engine, position)?;
    let value = position.side().map(|side| with_forms(|forms| forms.outcome(sum, side))).transpose()?;
    Ok(value.map(|value| (value, Method::Forms)))
}
