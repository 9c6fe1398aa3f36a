//! Chooses a kernel by the shapes of the moves.

use hissho_base::{Result, activity, memory};
use hissho_rules::lattice::{Measure, Region};

use crate::array::{Array, Entries};
use crate::kernels::{breaks, grundy, intervals, outcomes};
use crate::rules::{Attempt, Game, Plan, Setback, Shape};
use crate::{Filling, Request, regions};

/// How many of a kernel's entries cost what one does where every move is tried.
const OUTCOMES_PER_ENTRY: usize = 64;
const VALUES_PER_ENTRY: usize = 16;
const MOST_GROWTHS: usize = 12;

/// Nothing if the plain way should be taken.
pub fn fill(request: &Request, region: Region) -> Result<Option<Filling>> {
    let name = &request.part.variant.game().name;
    match attempt(request, region) {
        Ok(array) => Ok(Some(Filling::Whole(array))),
        Err(Setback::TooLarge) => Ok(Some(Filling::Cramped(None))),
        Err(Setback::Stopped(error)) => Err(error),
        Err(Setback::Outside(_)) => Ok(None),
        Err(Setback::Unsuited(why)) => {
            activity::note_choice(|| format!("every move of `{name}` is tried, since {why}"));
            Ok(None)
        }
    }
}

fn attempt(request: &Request, region: Region) -> Attempt<Array> {
    let game = Game::read(request.host, request.part, request.measure)?;
    let mut region = game.closed(region);
    let mut margins = vec![0; region.axes.len()];
    for _ in 0..MOST_GROWTHS {
        let plan = Plan::new(request, &game, &region)?;
        match run(request, &plan) {
            Err(Setback::Outside(child)) => region = regions::grown(&region, &plan.frame.point(&child), &mut margins),
            Ok((entries, method)) => return Ok(Array { measure: request.measure, entries, method }),
            Err(setback) => {
                plan.note_plain_moves();
                return Err(setback);
            }
        }
    }
    Err("play leaves every box".into())
}

/// For a shape that does not pay.
fn why_plain(shape: &Shape) -> &'static str {
    match shape {
        Shape::Parts(..) => "it leaves a sum, and not by breaking a heap in two",
        Shape::Segment(segment) if !segment.is_point() => "another move leaves a sum",
        Shape::Segment(_) if !shape.is_shift() => "its children lie apart, at no fixed distance",
        _ => "fixed steps spare work only where every move has them",
    }
}

fn run(request: &Request, plan: &Plan) -> Attempt<(Entries, String)> {
    let frame = plan.frame.clone();
    if let Some(runs) = intervals::fill(plan)? {
        return Ok((Entries::Runs(frame, runs), plan.describe(&|_| "whole intervals")));
    }
    let is_grundy = request.measure == Measure::Grundy;
    let has_splits = plan.shapes().any(|shape| matches!(shape, Shape::Parts(..) | Shape::Break(..)));
    let has_only_steps =
        plan.plain.is_empty() && plan.shapes().all(|it| it.is_shift() || matches!(it, Shape::Family(_)));
    let pays = |shape: &Shape| match shape {
        Shape::Segment(segment) => !segment.is_point() && !has_splits,
        Shape::Family(_) => !is_grundy || has_only_steps,
        Shape::Break(..) => true,
        Shape::Parts(..) => false,
    };
    if !plan.shapes().any(pays) && !has_only_steps {
        plan.note_shapes(&|shape| format!("is tried move by move, since {}", why_plain(shape)));
        return Err("none has a shape that spares work".into());
    }
    let [gain, bits] = if is_grundy { [VALUES_PER_ENTRY, 32] } else { [OUTCOMES_PER_ENTRY, 1] };
    let room = (memory::available() / 4 * 3).saturating_mul(8) / bits;
    if frame.entries() > room.min(request.budget.saturating_mul(if has_splits { 1 } else { gain })) {
        return Err(Setback::TooLarge);
    }
    Ok(match (is_grundy, has_splits) {
        (false, true) => return Err("a move leaves a sum".into()),
        (false, false) => (Entries::Lost(frame, outcomes::fill(plan)?.into()), plan.describe(&outcomes::name)),
        (true, false) => (Entries::Values(frame, grundy::fill(plan)?.into()), plan.describe(&grundy::name)),
        (true, true) => (Entries::Values(frame, breaks::fill(plan)?.into()), plan.describe(&breaks::name)),
    })
}
