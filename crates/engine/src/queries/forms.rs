//! The queries about canonical forms.

use std::rc::Rc;

use hissho_base::{Diagnostic, Result, bail};
use hissho_language::check::Bound;
use hissho_language::value::{Part, Position, Record, Value};
use hissho_presentation::render::Plot;
use hissho_theory::forms::{Dyadic, Form, Forms, LEFT, Options, RIGHT, Thermograph, with_forms};

use super::sweep::{Quantity, Sweep};
use crate::planner::unknown;
use crate::positions::brief;
use crate::{Engine, planner};

fn form_of(engine: &Engine, subject: &Value) -> Result<Form> {
    match subject {
        Value::Position(position) => planner::forms::form(engine, position),
        _ => subject.as_form(),
    }
}

pub fn canonical(engine: &Engine, subject: &Value, named: &[(String, Value)]) -> Result<Value> {
    match subject {
        Value::Position(position) => Sweep::new(engine, position, named, None)?.values(Quantity::Form),
        _ if !named.is_empty() => Err(subject.mismatch("a position")),
        _ => subject.as_form().map(Value::from),
    }
}

/// For what is defined only where all play ends.
fn short_form_of(engine: &Engine, subject: &Value) -> Result<Form> {
    let form = form_of(engine, subject)?;
    if !with_forms(|forms| forms.is_short(form)) {
        bail!("this is for games in which all play ends, but {} is loopy", Value::from(form).brief());
    }
    Ok(form)
}

pub fn outcome_class(engine: &Engine, subject: &Value) -> Result<Value> {
    if let Value::Position(position) = subject {
        return class_of(engine, position);
    }
    let form = subject.as_form()?;
    let is_won = |side| match with_forms(|forms| forms.outcome(form, side))? {
        0 => bail!("{} can be a draw, so it has no outcome class", subject.brief()),
        value => Ok::<_, Diagnostic>(value > 0),
    };
    Ok(class([is_won(LEFT)?, is_won(RIGHT)?]))
}

pub fn options(engine: &Engine, subject: &Value, side: usize) -> Result<Value> {
    let form = form_of(engine, subject)?;
    if !with_forms(|forms| forms.is_stopper(form)) {
        bail!("{} has two sides, and no options of its own", Value::from(form).brief(); hint: "take `onside` or `offside` first");
    }
    let mut options: Vec<_> = with_forms(|forms| forms.options_of(form, side))?.into_iter().map(Value::from).collect();
    options.sort();
    Ok(options.into())
}

pub fn side(engine: &Engine, subject: &Value, favoured: usize) -> Result<Value> {
    form_of(engine, subject).map(|form| with_forms(|forms| forms.side_of(form, favoured)).into())
}

/// What an operator makes of its arguments, which are short.
pub fn operate<const N: usize, T: Into<Value>>(
    engine: &Engine,
    arguments: &Bound<Value>,
    operator: impl FnOnce(&mut Forms, [Form; N]) -> Result<T>,
) -> Result<Value> {
    let mut operands = [Form::ZERO; N];
    for (at, operand) in operands.iter_mut().enumerate() {
        *operand = short_form_of(engine, &arguments[at])?;
    }
    with_forms(|forms| operator(forms, operands)).map(T::into)
}

/// A position brings its own moves, and a form those of the canonical form.
pub fn ordinal_sum(engine: &Engine, base: &Value, branch: &Value) -> Result<Value> {
    let form = short_form_of(engine, base)?;
    let options = |side: usize| -> Result<Options> {
        let Value::Position(position) = base else { return with_forms(|forms| forms.options_of(form, side)) };
        let passed = || Position::sum(position.parts.iter().map(Part::passed), false);
        let start = if position.side().is_none_or(|own| own == side) { Position::clone(position) } else { passed() };
        engine.moves(&start)?.iter().map(|played| planner::forms::short_form(engine, &played.to)).collect()
    };
    let base = [options(LEFT)?, options(RIGHT)?];
    let branch = short_form_of(engine, branch)?;
    with_forms(|forms| forms.ordinal_sum(base, branch)).map(Value::from)
}

pub fn cool(forms: &mut Forms, [form, tax]: [Form; 2]) -> Result<Form> {
    let Some(tax) = forms.as_number(tax).filter(|&tax| *tax > Dyadic::new(-1, 0)).cloned() else {
        bail!("a game is cooled by a number above -1");
    };
    forms.cooled(form, &tax)
}

pub fn atomic_weight(engine: &Engine, subject: &Value) -> Result<Value> {
    let form = short_form_of(engine, subject)?;
    let Some(weight) = with_forms(|forms| forms.atomic_weight(form))? else {
        bail!("{} has no atomic weight", Value::from(form).brief();
            hint: "a game has one if, beside a remote star, it acts like some multiple of up; every all-small game does");
    };
    Ok(weight.into())
}

pub fn heat(engine: &Engine, subject: &Value) -> Result<Rc<Thermograph>> {
    let form = short_form_of(engine, subject)?;
    with_forms(|forms| forms.thermograph(form))
}

pub fn thermograph(engine: &Engine, subject: &Value) -> Result<Value> {
    let form = short_form_of(engine, subject)?;
    let heat = with_forms(|forms| forms.thermograph(form))?;
    let plot = Plot::of_thermograph(&heat, &form.into())?;
    let fields = vec![
        ("points", plot.points.len().into()),
        ("temperature", heat.temperature.clone().into()),
        ("mean", heat.mean.clone().into()),
    ];
    Ok(Record { kind: "plot", fields, view: Some(Box::new(plot)) }.into())
}

/// Two outcomes are far cheaper than the form, and serve misère play too.
fn class_of(engine: &Engine, position: &Position) -> Result<Value> {
    position.parts.iter().try_for_each(|part| planner::forms::require_summable(engine, part, "outcome class"))?;
    let passed = Position::sum(position.parts.iter().map(Part::passed), position.is_misere);
    let is_won = |position: &Position| match unknown::sure_value(engine, position)? {
        0 => bail!("{} is a draw, so it has no outcome class", brief(position)),
        value => Ok::<_, Diagnostic>(value > 0),
    };
    let mover = is_won(position)?;
    let waiter = is_won(&passed)?;
    Ok(class(if position.side() == Some(RIGHT) { [waiter, mover] } else { [mover, waiter] }))
}

/// From whether Left, and Right, wins moving first.
fn class(wins: [bool; 2]) -> Value {
    [["P", "R"], ["L", "N"]][usize::from(wins[LEFT])][usize::from(wins[RIGHT])].into()
}
