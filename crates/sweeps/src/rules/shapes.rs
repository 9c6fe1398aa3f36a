//! The kinds of move that the kernels know, in the coordinates of a frame. There, a child has a lower index than its parent.

use std::rc::Rc;

use hissho_rules::lattice::Frame;
use smallvec::SmallVec;

use super::cases::Case;
use super::family::Family;
use super::guard::Guard;
use super::polyhedron;
use super::sum::{ARGUMENT, Sum, X, floor_quotient};

pub type Coordinates = SmallVec<[i64; 3]>;

pub enum Shape {
    Segment(Segment),
    Family(Family),
    /// It leaves no part, or several.
    Parts(Guard, Vec<Vec<Sum>>),
    /// It leaves a piece, and a second that makes up this total.
    Break(Segment, Sum),
}

/// The children `base + k * step`, for each `k` within the bounds. With no step, there is just one.
#[derive(Clone)]
pub struct Segment {
    pub turn: usize,
    pub guard: Guard,
    pub base: Vec<Sum>,
    /// It leads to lower indices, by `stride`.
    pub step: Coordinates,
    pub stride: i64,
    /// `factor * k + sum` is not negative.
    pub bounds: Vec<(i128, Sum)>,
    /// What the base adds to the parent, where that is always the same.
    offset: Option<Coordinates>,
    pub ray: Option<Ray>,
}

/// Every child has the same offset from its parent.
pub struct Shift {
    pub turn: usize,
    /// All its conditions are monotone. They may have the argument.
    pub guard: Rc<Guard>,
    pub argument: i64,
    pub offset: Coordinates,
}

/// The children of a point are the one at `first`, and those of the point one step on. Only those count that `keeps` holds of.
#[derive(Clone, PartialEq)]
pub struct Ray {
    pub first: Coordinates,
    pub step: Coordinates,
    pub keeps: Guard,
}

/// What holds wherever moves are made.
pub struct Setting<'a> {
    pub frame: &'a Frame,
    pub turn: usize,
    pub walls: &'a [Sum],
    /// One of these does.
    pub goes_on: &'a [Vec<Sum>],
}

impl Setting<'_> {
    /// For each way in which the conditions may hold.
    pub fn ranges(&self, conditions: &[Sum], sum: &Sum) -> Vec<polyhedron::Bounds> {
        let range = |goes_on| polyhedron::range(self.walls.iter().chain(conditions).chain(goes_on), sum);
        self.goes_on.iter().filter_map(range).collect()
    }

    fn constant(&self, conditions: &[Sum], sum: &Sum) -> Option<i64> {
        // A bool that a move sets is pinned by its guard.
        let pinned = || match polyhedron::range(self.walls.iter().chain(conditions), sum)? {
            [Some(low), high] if high == Some(low) => Some(low),
            _ => None,
        };
        i32::try_from(sum.as_number().or_else(pinned)?).ok().map(i64::from)
    }
}

impl Shape {
    pub fn of(case: Case, setting: &Setting) -> Result<Shape, &'static str> {
        let is_affine = case.sums().all(|sum| sum.slope(ARGUMENT).is_some());
        let has_argument = case.parts.iter().flatten().chain(&case.conditions).any(|sum| sum.has(ARGUMENT));
        match &case.parts[..] {
            [_] if is_affine => Segment::of(case, setting).map(Shape::Segment),
            [_] => Family::of(case, setting.turn).map(Shape::Family),
            _ if !has_argument => Ok(Shape::Parts(Guard::new(case.conditions), case.parts)),
            [first, second] if is_affine && first[X].slope(ARGUMENT).is_some_and(|it| it.abs() == 1) => {
                let total = first[X].clone() + second[X].clone();
                let piece = Segment::of(Case { parts: vec![first.clone()], ..case.clone() }, setting)?;
                if total.has(ARGUMENT) || first[1..] != second[1..] {
                    Err("its parts have no fixed total")
                } else {
                    Ok(Shape::Break(piece, total))
                }
            }
            _ => Err("it does not simply break a heap in two"),
        }
    }

    pub fn is_shift(&self) -> bool {
        matches!(self, Shape::Segment(segment) if segment.as_shift().is_some())
    }
}

impl Segment {
    fn of(case: Case, setting: &Setting) -> Result<Segment, &'static str> {
        let slopes = |case: &Case| case.parts[0].iter().map(|it| it.slope(ARGUMENT).unwrap_or(0) as i64).collect();
        let step: Coordinates = slopes(&case);
        let is_rising = step.iter().rfind(|&&it| it != 0).is_some_and(|&it| it > 0);
        let case = if is_rising { case.with(ARGUMENT, &-Sum::variable(ARGUMENT)) } else { case };
        let step: Coordinates = slopes(&case);
        let at_zero = |sum: &Sum| sum.with(ARGUMENT, &Sum::default());
        let (bounds, guards): (Vec<_>, Vec<_>) = case.conditions.iter().partition(|it| it.has(ARGUMENT));
        let base: Vec<_> = case.parts[0].iter().map(at_zero).collect();
        let offset = |(at, sum): (usize, &Sum)| setting.constant(&case.conditions, &(sum.clone() - Sum::variable(at)));
        let mut segment = Segment {
            turn: setting.turn,
            guard: Guard::new(guards.into_iter().cloned()),
            offset: base.iter().enumerate().map(offset).collect(),
            base,
            stride: -setting.frame.offset(&step),
            step,
            bounds: bounds.into_iter().map(|it| (it.slope(ARGUMENT).unwrap_or(0), at_zero(it))).collect(),
            ray: None,
        };
        let has_both_ends = [1, -1].iter().all(|sign| segment.bounds.iter().any(|bound| bound.0 * sign > 0));
        if !segment.bounds.is_empty() && (segment.stride <= 0 || !has_both_ends) {
            return Err("its argument leads nowhere within the array");
        }
        segment.ray = segment.as_ray(&case, setting);
        Ok(segment)
    }

    pub fn is_point(&self) -> bool {
        self.bounds.is_empty()
    }

    pub fn as_shift(&self) -> Option<Shift> {
        let offset = self.offset.clone().filter(|_| self.is_point() && self.guard.others.is_empty())?;
        Some(Shift { turn: self.turn, guard: self.guard.clone().into(), argument: 0, offset })
    }

    /// Its near end must be at a fixed distance, and its far end must depend on the child alone.
    fn as_ray(&self, case: &Case, setting: &Setting) -> Option<Ray> {
        let offset = self.offset.as_ref().filter(|_| !self.is_point() && self.guard.others.is_empty())?;
        let (near, far): (Vec<_>, Vec<_>) = self.bounds.iter().partition(|bound| bound.0 > 0);
        let least = near.iter().map(|(factor, sum)| Some(-floor_quotient(sum.as_number()?, *factor)));
        let least = i64::from(i32::try_from(least.collect::<Option<Vec<_>>>()?.into_iter().max()?).ok()?);
        let first: Coordinates = offset.iter().zip(&self.step).map(|(offset, step)| offset + least * step).collect();
        // Otherwise a point on the rim has children that the point one step on, which is outside, would have to bring.
        if first.iter().zip(&self.step).any(|(first, step)| first.signum() * step.signum() < 0) {
            return None;
        }
        let parent = |at: usize| {
            let back = Sum::number(*offset.get(at)?) + Sum::variable(ARGUMENT) * self.step[at].into();
            Some(Sum::variable(at) - back)
        };
        let of_child = |(factor, sum): &&(i128, Sum)| Sum::variable(ARGUMENT) * *factor + sum.substituted(&parent);
        let mut keeps: Vec<_> = far.iter().map(of_child).collect();
        let stays_within = case.parts[0].iter().zip(&setting.frame.sides).all(|(coordinate, &side)| {
            let is_within =
                |ends: &polyhedron::Bounds| ends.iter().all(|end| end.is_some_and(|it| (0..side.into()).contains(&it)));
            setting.ranges(&case.conditions, coordinate).iter().all(is_within)
        });
        if !stays_within || keeps.iter().any(|it| it.has(ARGUMENT)) {
            return None;
        }
        keeps.retain(|it| polyhedron::range(setting.walls, it).is_some_and(|[low, _]| low < Some(0)));
        Some(Ray { first, step: self.step.clone(), keeps: Guard::new(keeps) }).filter(|ray| ray.keeps.others.is_empty())
    }
}
