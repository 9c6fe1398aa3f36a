//! `flood` and `regions`, on boards and on graphs.

use std::collections::{BTreeMap, BTreeSet};

use hissho_base::{Result, watch};

use super::{boards, operators};
use crate::check::table;
use crate::check::tree::Binary;
use crate::value::{Cells, Value};

/// From each member to those that are one step from it.
type Links = BTreeMap<Value, Vec<Value>>;

fn links(members: &Value, steps: Option<&Value>) -> Result<Links> {
    let sides = table::constant("sides").unwrap_or_default();
    let steps = steps.unwrap_or(&sides);
    let directions = match (members, steps) {
        (Value::Set(_), Value::Map(_)) | (Value::Cells(_), Value::Map(_)) => Vec::new(),
        _ => members.as_cells().and_then(|_| steps.items()?.map(|it| boards::direction(&it)).collect())?,
    };
    let neighbours = |member: &Value| match (steps, member.to_pair()) {
        (Value::Map(graph), _) => graph.get(member).map_or(Ok(Vec::new()), Value::to_vec),
        (_, cell) => Ok(directions.iter().filter_map(|&it| Some(boards::step(cell?, it).into())).collect()),
    };
    let link = |member: Value| {
        watch::check()?;
        let mut near = neighbours(&member)?;
        near.retain(|other| operators::contains(members, other) == Ok(true));
        Ok((member, near))
    };
    members.items()?.map(link).collect()
}

/// Takes what is connected to `seeds` out of `links`, as a set of the same kind as `members`.
fn take_piece(links: &mut Links, mut seeds: Vec<Value>, members: &Value) -> Value {
    let mut piece = BTreeSet::new();
    while let Some(seed) = seeds.pop() {
        if let Some((member, near)) = links.remove_entry(&seed) {
            piece.insert(member);
            seeds.extend(near);
        }
    }
    match members {
        Value::Cells(cells) => Cells::new(cells.board, piece.iter().filter_map(Value::to_pair)).into(),
        _ => Value::set(piece),
    }
}

pub fn flood(from: &Value, through: &Value, steps: Option<&Value>) -> Result<Value> {
    let seeds = operators::binary(from, Binary::And, through)?;
    Ok(take_piece(&mut links(through, steps)?, seeds.to_vec()?, through))
}

/// A step joins its two ends whichever way it points, so that the pieces do not depend on their order.
pub fn regions(members: &Value, steps: Option<&Value>) -> Result<Value> {
    let mut links = links(members, steps)?;
    for (member, near) in links.clone() {
        near.into_iter().for_each(|other| links.entry(other).or_default().push(member.clone()));
    }
    let mut pieces = Vec::new();
    while let Some(first) = links.keys().next().cloned() {
        pieces.push(take_piece(&mut links, vec![first], members));
    }
    Ok(pieces.into())
}
