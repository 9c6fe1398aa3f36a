//! A row whose moves are monotone, a whole interval of equal values at a time.
//!
//! A position has its value for two reasons: some options have the values that it needs, and none has its own. Each reason rests
//! on conditions that only rise or only fall, so it holds up to the first place where one of them changes its sign.

use std::collections::BTreeMap;

use hissho_base::watch;
use hissho_rules::lattice::Measure;

use crate::rules::{At, Attempt, OUT_OF_ORDER, Plan, Segment, Setback, Shape, Sum, X, last_alike};

/// Steps that are always allowed, and the places that each further one must pay for.
const FREE_STEPS: i64 = 100;
const PLACES_PER_STEP: i64 = 1_000;
const MOST_STEPS: i64 = 2_000_000;

/// Where each starts, and its value. For outcomes, that is 0 where it is lost and 1 where it is won.
type Runs = Vec<(i64, i64)>;

struct Reach<'p> {
    segment: &'p Segment,
    /// `factor * child + sum` is not negative.
    bounds: Vec<(i128, Sum)>,
}

/// The children that one segment has at one place.
struct Children<'r> {
    reach: &'r Reach<'r>,
    ends: [i64; 2],
    /// The first and the last place of each run that they meet, and its value.
    runs: Vec<([i64; 2], i64)>,
}

impl Reach<'_> {
    fn of(shape: &Shape) -> Option<Reach<'_>> {
        let Shape::Segment(segment) = shape else { return None };
        let bounds = segment.bounds_on_child()?;
        bounds.iter().all(|it| it.1.trend(X).is_some()).then_some(Reach { segment, bounds })
    }

    /// Up to where the bounds that face this way, as 1 or -1, stay as they are on whether they let the child pass.
    fn keeps(&self, way: i128, child: i64, at: &At, last: i64) -> Attempt<Vec<(bool, i64)>> {
        let facing = self.bounds.iter().filter(|bound| bound.0.signum() == way);
        let of_bound = |(factor, sum): &(i128, Sum)| {
            let more = factor * i128::from(child);
            Ok((sum.at(at)? + more >= 0, last_alike(sum, more, at, last)?))
        };
        facing.map(of_bound).collect()
    }
}

impl Children<'_> {
    /// Up to where some child stays in this run.
    fn last_in(&self, [first, end]: [i64; 2], at: &At, last: i64) -> Attempt<i64> {
        let witness = if self.reach.segment.is_point() { [end, first] } else { [end.min(self.ends[1]); 2] };
        let both = [self.reach.keeps(1, witness[0], at, last)?, self.reach.keeps(-1, witness[1], at, last)?];
        Ok(both.concat().iter().map(|it| it.1).min().unwrap_or(last))
    }

    /// Up to where no child leaves the runs that they are in now.
    fn last_confined(&self, at: &At, mut last: i64) -> Attempt<i64> {
        for (way, beyond) in [(1, self.runs[0].0[0] - 1), (-1, self.runs[self.runs.len() - 1].0[1] + 1)] {
            let bars = self.reach.keeps(way, beyond, at, last)?.into_iter().filter(|(lets_pass, _)| !lets_pass);
            last = bars.map(|it| it.1).max().unwrap_or(at.numbers[X]);
        }
        Ok(last)
    }
}

/// For each turn, with values as an array gives them. Nothing if the moves do not suit, or the runs are short.
pub fn fill(plan: &Plan) -> Attempt<Option<Vec<Runs>>> {
    let length = plan.frame.sides[X];
    let is_short = |shift: crate::rules::Shift| shift.offset[X].abs() < PLACES_PER_STEP && length < 1 << 32;
    let suits = plan.frame.rows() == 1
        && plan.plain.is_empty()
        && plan.endings.iter().flatten().all(|ending| ending.0.others.is_empty())
        && !plan.segments().filter_map(Segment::as_shift).any(is_short);
    let Some(reaches) = plan.shapes().map(Reach::of).collect::<Option<Vec<_>>>().filter(|_| suits) else {
        return Ok(None);
    };
    let mut kernel = Kernel { plan, reaches, runs: vec![Runs::new(); plan.frame.region.turns], steps: 0 };
    let mut at = At::new(plan.host, &[]);
    while at.numbers[X] < length {
        watch::count_position()?;
        let paid = (at.numbers[X] + length / 16) / PLACES_PER_STEP;
        if kernel.steps > (FREE_STEPS + paid).min(MOST_STEPS) {
            return Ok(None);
        }
        let values = (0..kernel.runs.len()).map(|turn| kernel.value(&at, turn)).collect::<Attempt<Vec<_>>>();
        let values = match values {
            Err(Setback::Unsuited(_)) => return Ok(None),
            values => values?,
        };
        for (runs, &(value, _)) in kernel.runs.iter_mut().zip(&values) {
            if runs.last().is_none_or(|run| run.1 != value) {
                runs.push((at.numbers[X], value));
            }
        }
        at.numbers[X] = values.iter().map(|it| it.1 + 1).min().unwrap_or(length);
    }
    if plan.measure != Measure::Grundy {
        kernel.runs.iter_mut().flatten().for_each(|run| run.1 = 2 * run.1 - 1);
    }
    Ok(Some(kernel.runs))
}

struct Kernel<'p> {
    plan: &'p Plan<'p>,
    reaches: Vec<Reach<'p>>,
    runs: Vec<Runs>,
    steps: i64,
}

/// Whether all of them hold, and up to where that stays so.
fn truth(conditions: &[Sum], at: &At, mut last: i64) -> Attempt<(bool, i64)> {
    let furthest = last;
    for condition in conditions {
        if condition.at(at)? < 0 {
            return Ok((false, last_alike(condition, 0, at, furthest)?));
        }
        last = last_alike(condition, 0, at, last)?;
    }
    Ok((true, last))
}

impl Kernel<'_> {
    /// With the last place that surely has it too.
    fn value(&mut self, at: &At, turn: usize) -> Attempt<(i64, i64)> {
        let Plan { frame, endings, .. } = self.plan;
        let x = at.numbers[X];
        self.steps += 1;
        let mut goes_on = frame.sides[X] - 1;
        for (guard, is_lost) in &endings[turn] {
            match truth(&guard.monotone, at, frame.sides[X] - 1)? {
                (true, last) => return Ok(((!is_lost).into(), last)),
                (false, last) => goes_on = goes_on.min(last),
            }
        }
        // Up to `confined`, no child gets a value that none has now.
        let mut confined = goes_on;
        let mut witnesses = BTreeMap::new();
        for reach in self.reaches.iter().filter(|reach| reach.segment.turn == turn) {
            let (is_legal, last) = truth(&reach.segment.guard.monotone, at, goes_on)?;
            let Some(children) = is_legal.then(|| self.children(reach, at, turn)).transpose()?.flatten() else {
                confined = confined.min(if is_legal { x } else { last });
                continue;
            };
            self.steps += children.runs.len() as i64 - 1;
            confined = children.last_confined(at, confined)?;
            for &(run, value) in &children.runs {
                let lasts = children.last_in(run, at, last)?;
                witnesses.entry(value).and_modify(|best: &mut i64| *best = lasts.max(*best)).or_insert(lasts);
            }
        }
        let mex = (0..).find(|value| !witnesses.contains_key(value)).unwrap_or(0);
        let needed = witnesses.range(..mex).fold(goes_on, |last, (_, &lasts)| last.min(lasts));
        Ok(match (self.plan.measure, witnesses.get(&0)) {
            (Measure::Grundy, _) => (mex, needed.min(confined)),
            (_, Some(&lasts)) => (1, lasts),
            _ if self.plan.stuck_is_lost[turn] => (0, confined),
            _ => witnesses.get(&1).map_or((1, confined), |&has_a_move| (0, confined.min(has_a_move))),
        })
    }

    fn children<'r>(&self, reach: &'r Reach<'r>, at: &At, turn: usize) -> Attempt<Option<Children<'r>>> {
        let x = at.numbers[X];
        let frame = &self.plan.frame;
        let Some([first, last]) = reach.segment.arguments(at)? else { return Ok(None) };
        let ends = reach.segment.indices(frame, at, [last, first])?.map(|index| index / frame.strides[X]);
        if ends[1] >= x {
            return Err(OUT_OF_ORDER.into());
        }
        let runs = &self.runs[self.runs.len() - 1 - turn];
        let [lowest, highest] = ends.map(|child| runs.partition_point(|run| run.0 <= child) - 1);
        let run = |at: usize| ([runs[at].0, runs.get(at + 1).map_or(x, |next| next.0) - 1], runs[at].1);
        Ok(Some(Children { reach, ends, runs: (lowest..=highest).map(run).collect() }))
    }
}
