//! Guesses the order of an array's axes, and its size.

use std::cmp::Ordering;

use hissho_language::interp::Machine;
use hissho_language::value::{Kind, State, Value};
use hissho_rules::lattice::{Axis, Point, Region};

use crate::Request;

const MOVES_OF_EACH_RULE: usize = 16;
const STEPS_FOR_MOVES: u64 = 20_000;
/// An axis that ends below this would make rows that are too short.
const SHORT: u64 = 4;

/// If all its fields are integers or bools, and some are integers.
pub fn point_of(state: &State) -> Option<Point> {
    let coordinate =
        |field: &Value| if let Value::Bool(truth) = field { Some((*truth).into()) } else { field.to_int() };
    let has_integer = state.fields.iter().any(|field| field.kind() == Kind::Integer);
    state.fields.iter().map(coordinate).collect::<Option<_>>().filter(|_| has_integer)
}

fn turns(request: &Request) -> usize {
    1 + usize::from(request.part.has_players())
}

fn some_children(request: &Request, point: &[i64]) -> Vec<Point> {
    let field = |(like, &at): (&Value, &i64)| if like.kind() == Kind::Bool { (at != 0).into() } else { at.into() };
    let children_for = |turn| {
        let state = State { fields: request.part.state.fields.iter().zip(point).map(field).collect(), turn };
        let mut machine = Machine::at(request.host, request.part.with(state)).with_steps(STEPS_FOR_MOVES);
        if machine.ending() == Ok(None) { machine.some_moves(MOVES_OF_EACH_RULE) } else { Vec::new() }
    };
    let states = (0..turns(request)).flat_map(children_for).flat_map(|played| played.to.into_states());
    states.filter_map(|state| point_of(&state)).collect()
}

/// How each field changes in some moves.
pub fn sampled_changes(request: &Request) -> Vec<Vec<Ordering>> {
    let Request { low, high, .. } = request;
    let middle = low.iter().zip(high).map(|(low, high)| low.midpoint(*high)).collect();
    let mut starts = vec![low.clone(), middle, high.clone()];
    starts.dedup();
    let mut changes = Vec::new();
    for mut point in starts {
        for _ in 0..3 {
            let mut children = some_children(request, &point);
            changes.extend(children.iter().map(|child| child.iter().zip(&point).map(|(a, b)| a.cmp(b)).collect()));
            let Some(child) = children.pop() else { break };
            point = child;
        }
    }
    changes
}

/// Orders the fields so that each move, as far as a sample shows, goes one way on the first field that it changes.
pub fn orient(request: &Request) -> Option<Region> {
    let Request { low, high, .. } = request;
    let mut changes = sampled_changes(request);
    let mut fields: Vec<usize> = (0..low.len()).collect();
    let mut axes = Vec::new();
    while !fields.is_empty() {
        let goes =
            |field: usize| [Ordering::Less, Ordering::Greater].map(|way| changes.iter().any(|it| it[field] == way));
        // Fields that never change go outermost, so that the rows are long.
        let rank = |field: usize| {
            (goes(field) != [false; 2], low[field].unsigned_abs().max(high[field].unsigned_abs()) >= SHORT)
        };
        let at = (0..fields.len()).filter(|&at| goes(fields[at]) != [true; 2]).min_by_key(|&at| rank(fields[at]))?;
        let field = fields.remove(at);
        axes.push(Axis { field, low: low[field], high: high[field], fills_down: goes(field)[1] });
        changes.retain(|change| change[field].is_eq());
    }
    changes.is_empty().then(|| Region { axes, turns: turns(request) })
}

/// Each axis goes on to just below a power of 2.
pub fn rounded(region: &Region) -> Region {
    let rounded = |axis: &Axis| Axis { high: i64::MAX >> (axis.high.max(1).leading_zeros() - 1), ..*axis };
    Region { axes: region.axes.iter().map(rounded).collect(), turns: region.turns }
}

/// Games on integers mostly stop at zero. In other directions, each step goes further than the last.
pub fn grown(region: &Region, child: &[i64], margins: &mut [i64]) -> Region {
    let mut larger = region.clone();
    for (axis, margin) in larger.axes.iter_mut().zip(margins) {
        let at = child[axis.field];
        if at > axis.high {
            axis.high = at.saturating_add(*margin);
        } else if at < axis.low {
            axis.low = if at >= 0 { 0 } else { at.saturating_sub(*margin) };
        } else {
            continue;
        }
        *margin = margin.saturating_mul(3).saturating_add(16);
    }
    larger
}
