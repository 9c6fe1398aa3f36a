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
    let names: Vec<_> = sweep.plan.axes.iter().map(|axis| axis.0).collect();
    // A claim that has just the swept names takes each by its name, in whatever order they come.
    let own_names = engine.world.parameter_names(claim).unwrap_or_default();
    let is_by_name = own_names.len() == names.len() && own_names.iter().all(|name| names.contains(&name.as_str()));
    let depth = sweep.variant_depth();
    let mut filled = None;
    let mut point = Vec::new();
    let is_refuted = sweep.find(&mut point, &mut |point| {
        let arguments = names.iter().zip(point).map(|(name, value)| (is_by_name.then_some(*name), value.clone()));
        let claimed = Machine::new(engine, Power::Print).apply(claim, arguments).map_err(|error| match error.span {
            None => error
                .note(format!("at the point {}", member_for(point).brief()))
                .hint("a claim is a function of the swept names"),
            Some(_) => error.note(format!("at the point {}", member_for(point).brief())),
        })?;
        let quantity = match claimed.kind() {
            Kind::Bool => Quantity::Outcome,
            Kind::Integer if sweep.is_scoring() => Quantity::Value,
            Kind::Integer => Quantity::Grundy,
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
    unknown::note_unknowns(engine, sweep.unknowns.get());
    Ok(is_refuted.then(|| member_for(&point)).into())
}
