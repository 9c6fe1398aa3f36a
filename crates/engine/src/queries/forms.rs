//! The queries about canonical forms.

use std::rc::Rc;

use hissho_base::{Diagnostic, Result, bail};
use hissho_language::value::{Part, Position, Record, Value};
use hissho_presentation::render::Plot;
use hissho_theory::forms::{Form, LEFT, RIGHT, Thermograph, with_forms};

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

pub fn outcome_class(engine: &Engine, subject: &Value) -> Result<Value> {
    if let Value::Position(position) = subject {
        return class_of(engine, position);
    }
    let form = subject.as_form()?;
    with_forms(|forms| Ok(class([forms.is_won(form, LEFT)?, forms.is_won(form, RIGHT)?])))
}

pub fn atomic_weight(engine: &Engine, subject: &Value) -> Result<Value> {
    let form = form_of(engine, subject)?;
    let Some(weight) = with_forms(|forms| forms.atomic_weight(form))? else {
        bail!("{} has no atomic weight, since it is not all small", Value::from(form).brief();
            hint: "in an all-small game, both players can move wherever one can");
    };
    Ok(weight.into())
}

pub fn heat(engine: &Engine, subject: &Value) -> Result<Rc<Thermograph>> {
    let form = form_of(engine, subject)?;
    with_forms(|forms| forms.thermograph(form))
}

pub fn thermograph(engine: &Engine, subject: &Value) -> Result<Value> {
    let form = form_of(engine, subject)?;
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
