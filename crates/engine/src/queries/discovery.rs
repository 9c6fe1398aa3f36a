//! `classes` and `refute`.

use hissho_base::{Result, bail};
use hissho_language::check::Power;
use hissho_language::interp::Machine;
use hissho_language::value::{Kind, Symbol, Value};
use indexmap::IndexMap;

use super::sweep::{Quantity, Sweep, member_for};
use crate::Engine;
use crate::planner::unknown;
use crate::queries::family;

pub fn classes(engine: &Engine, positions: &[Value], named: &[(String, Value)], only: Option<&Value>) -> Result<Value> {
    let members =
        positions.iter().map(|position| position.as_position().cloned().map(Some)).collect::<Result<Vec<_>>>()?;
    let Some(first) = positions.first() else { return Ok(Vec::new().into()) };
    let points = Sweep::new(engine, first.as_position()?, named, only)?.size_below(0);
    let answers = family::for_each_member(engine, &members, points, &|engine, at| {
        let sweep = Sweep::new(engine, positions[at].as_position()?, named, only)?.with_an_axis("classes")?;
        Ok((sweep.points_with(Symbol::LOSS)?, sweep.unknowns.get()))
    })?;
    unknown::note_unknowns(engine, answers.iter().map(|answer| answer.1).sum());
    let mut classes = IndexMap::<Value, Vec<Value>>::new();
    answers
        .into_iter()
        .zip(positions)
        .for_each(|((lost, _), position)| classes.entry(lost).or_default().push(position.clone()));
    Ok(Value::list(classes.into_values()))
}

pub fn refute(engine: &Engine, sweep: &Sweep, claim: &Value) -> Result<Value> {
    let point = first_wrong_point(engine, sweep, claim)?;
    unknown::note_unknowns(engine, sweep.unknowns.get());
    Ok(point.map(|point| member_for(&point)).into())
}

/// What a claim says at one point.
pub fn claimed(engine: &Engine, sweep: &Sweep, claim: &Value, point: &[Value]) -> Result<Value> {
    let names: Vec<_> = sweep.plan.axes.iter().map(|axis| axis.0).collect();
    applied(engine, claim, engine.world.takes_just(claim, &names).then_some(&names), point)
}

fn applied(engine: &Engine, claim: &Value, names: Option<&[&str]>, point: &[Value]) -> Result<Value> {
    let arguments = point.iter().enumerate().map(|(at, value)| (names.map(|names| names[at]), value.clone()));
    Machine::new(engine, Power::Print).apply(claim, arguments).map_err(|error| {
        let error = error.note(format!("at the point {}", member_for(point).brief()));
        if error.span.is_none() { error.hint("a claim is a function of the swept names") } else { error }
    })
}

pub fn first_wrong_point(engine: &Engine, sweep: &Sweep, claim: &Value) -> Result<Option<Vec<Value>>> {
    let names: Vec<_> = sweep.plan.axes.iter().map(|axis| axis.0).collect();
    let names = engine.world.takes_just(claim, &names).then_some(&names[..]);
    let depth = sweep.variant_depth();
    let mut filled = None;
    let mut point = Vec::new();
    let is_refuted = sweep.find(&mut point, &mut |point| {
        let claimed = applied(engine, claim, names, point)?;
        let quantity = match claimed.kind() {
            Kind::Bool => Quantity::Outcome,
            Kind::Integer => sweep.integer_quantity(),
            Kind::Fraction | Kind::Form if sweep.integer_quantity() == Quantity::Form => Quantity::Form,
            _ => bail!("the claim gives {} at {}", claimed.described(), member_for(point).brief();
                    hint: "a bool claims that the position is lost, and an integer claims its Grundy value or score"),
        };
        if filled.replace(point[..depth].to_vec()).is_none_or(|last| last != point[..depth]) {
            sweep.fill_array(&point[..depth], quantity)?;
        }
        Ok(match sweep.value_of(&sweep.position(point)?, quantity)? {
            Value::Symbol(outcome) => outcome != Symbol::UNKNOWN && claimed != (outcome == Symbol::LOSS).into(),
            value => claimed != value,
        })
    })?;
    Ok(is_refuted.then_some(point))
}
