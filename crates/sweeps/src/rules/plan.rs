//! All that a kernel needs to know of a game within one frame.

use hissho_base::{activity, memory, watch};
use hissho_compiler::{Lister, Task};
use hissho_language::interp::Host;
use hissho_language::value::Part;
use hissho_rules::lattice::{Filled, Frame, Measure, Region};

use super::cases::{Case, plainer};
use super::game::{Game, Moves};
use super::guard::{Guard, Spans};
use super::shapes::{Segment, Setting, Shape, Shift};
use super::sum::{At, Sum, X};
use super::{Attempt, OUT_OF_ORDER, Setback, polyhedron};
use crate::Request;

pub struct Plan<'a> {
    pub host: &'a dyn Host,
    part: &'a Part,
    pub measure: Measure,
    pub frame: Frame,
    /// For each turn, with whether the player to move has lost.
    pub endings: Vec<Vec<(Guard, bool)>>,
    pub stuck_is_lost: Vec<bool>,
    /// Each with the index of its declaration.
    shapes: Vec<(usize, Shape)>,
    /// The declarations that have no shape, and why.
    pub plain: Vec<(usize, String)>,
}

/// Of one row and one turn.
pub struct RowEndings {
    pub all: Spans,
    pub lost: Spans,
}

impl<'a> Plan<'a> {
    pub fn new(request: &Request<'a>, game: &Game, region: &Region) -> Attempt<Plan<'a>> {
        let frame = Frame::new(region, request.measure);
        if frame.entries() == usize::MAX && frame.rows() > 1 || frame.strides[1] > i64::MAX - 128 {
            return Err(Setback::TooLarge);
        }
        let field = |field: usize| {
            let (at, axis) = frame.axes().enumerate().find(|(_, axis)| axis.field == field)?;
            let at = Sum::variable(at);
            Some(if axis.fills_down { Sum::number(axis.high) - at } else { Sum::number(axis.low) + at })
        };
        let framed = |conditions: &[Sum]| plainer(conditions.iter().map(|it| it.substituted(&field)).collect());
        let sides = frame.sides.iter().enumerate();
        let walls: Vec<_> =
            sides.flat_map(|(at, side)| [Sum::variable(at), Sum::number(side - 1) - Sum::variable(at)]).collect();
        let is_met = |conditions: &Vec<Sum>| polyhedron::may_hold(walls.iter().chain(conditions));
        let mut plan = Plan {
            host: request.host,
            part: request.part,
            measure: request.measure,
            frame: frame.clone(),
            endings: Vec::new(),
            stuck_is_lost: game.turns.iter().map(|turn| turn.stuck_is_lost).collect(),
            shapes: Vec::new(),
            plain: Vec::new(),
        };
        for (turn, own) in game.turns.iter().enumerate() {
            if let Some((_, why)) = own.faults.iter().find(|fault| is_met(&framed(&fault.0))) {
                return Err(Setback::Unsuited(format!("in an ending, {why}")));
            }
            let endings = own.endings.iter().map(|(conditions, is_lost)| (framed(conditions), *is_lost));
            plan.endings
                .push(endings.filter(|it| is_met(&it.0)).map(|(it, is_lost)| (Guard::new(it), is_lost)).collect());
            let goes_on: Vec<_> = own.goes_on.iter().map(|it| framed(it)).filter(is_met).collect();
            let setting = Setting { frame: &frame, turn, walls: &walls, goes_on: &goes_on };
            for (index, moves) in own.moves.iter().enumerate() {
                match shapes_of(moves, &setting, &field) {
                    Ok(shapes) => plan.shapes.extend(shapes.into_iter().map(|shape| (index, shape))),
                    Err(why) if plan.plain.iter().all(|it| it.0 != index) => plan.plain.push((index, why)),
                    Err(_) => {}
                }
            }
        }
        plan.shapes.retain(|(index, _)| plan.plain.iter().all(|it| it.0 != *index));
        if plan.measure == Measure::Grundy && plan.endings.iter().flatten().any(|(_, is_lost)| !is_lost) {
            return Err("some ending has no Grundy value".into());
        }
        Ok(plan)
    }

    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.shapes.iter().map(|it| &it.1)
    }

    pub fn segments(&self) -> impl Iterator<Item = &Segment> {
        self.shapes().filter_map(|shape| if let Shape::Segment(segment) = shape { Some(segment) } else { None })
    }

    /// Those of segments and of families, each with how much lower its child's index is.
    pub fn shifts(&self) -> Attempt<Vec<(Shift, i64)>> {
        let mut shifts: Vec<_> = self.segments().filter_map(Segment::as_shift).collect();
        for shape in self.shapes() {
            if let Shape::Family(family) = shape {
                shifts.extend(family.shifts(self.host, &self.frame)?);
            }
        }
        let with_distance = |shift: Shift| {
            let distance = self.distance(&shift.offset, shift.turn);
            (shift, distance)
        };
        Ok(shifts.into_iter().map(with_distance).collect())
    }

    /// How much lower the index of the child at this offset is.
    pub fn distance(&self, offset: &[i64], turn: usize) -> i64 {
        turn as i64 - (self.frame.region.turns - 1 - turn) as i64 - self.frame.offset(offset)
    }

    /// A shift's span in one row, if it leads backward.
    pub fn span_of(
        &self,
        (shift, distance): &(Shift, i64),
        at: &At,
        endings: &[RowEndings],
    ) -> Attempt<std::ops::Range<i64>> {
        let has_ended = &endings[shift.turn].all;
        match shift.span(&self.frame, at, has_ended)? {
            span if *distance > 0 => Ok(span),
            span if has_ended.next_gap(span.start) >= span.end => Ok(0..0),
            _ => Err(OUT_OF_ORDER.into()),
        }
    }

    /// Each row's first point, and the index of that.
    pub fn rows(&self) -> impl Iterator<Item = (At<'a>, i64)> {
        let of_row = |row| (At::new(self.host, &self.frame.coordinates_of_row(row)), row * self.frame.strides[1]);
        (0..self.frame.rows()).map(of_row)
    }

    /// For each turn.
    pub fn endings_in_row(&self, at: &At) -> Attempt<Vec<RowEndings>> {
        let of_turn = |endings: &Vec<(Guard, bool)>| {
            let mut spans = Vec::new();
            for (guard, is_lost) in endings {
                let span = guard.span(at, self.frame.sides[X])?;
                if guard.others.is_empty() {
                    spans.push((span, *is_lost));
                    continue;
                }
                for x in span {
                    watch::check()?;
                    if guard.others_hold(&at.with(X, x))? {
                        memory::push(&mut spans, (x..x + 1, *is_lost))?;
                    }
                }
            }
            let lost = spans.iter().filter(|it| it.1).map(|it| it.0.clone()).collect();
            Ok(RowEndings { lost, all: spans.into_iter().map(|it| it.0).collect() })
        };
        self.endings.iter().map(of_turn).collect()
    }

    /// For the declarations that have no shape, if there are any.
    pub fn lister(&self) -> Attempt<Option<Lister<'a>>> {
        if self.plain.is_empty() {
            return Ok(None);
        }
        let task =
            Task { region: self.frame.region.clone(), measure: self.measure, has_bits: true, is_wavefront: false };
        let declarations: Vec<_> = self.plain.iter().map(|it| it.0).collect();
        Ok(Some(Lister::new(self.host, self.part, &task, &declarations)?.ok_or("a move cannot be compiled")?))
    }

    pub fn listed<'l>(&self, lister: &'l mut Lister, at: &At, turn: usize) -> Attempt<&'l [i64]> {
        let frame = &self.frame;
        lister.children(frame.point(&at.numbers[..frame.sides.len()]), turn).map_err(|filled| match filled {
            Filled::Outside(child) => Setback::Outside(frame.coordinates(&child)),
            _ => watch::check().map_or_else(Setback::Stopped, |()| "a move fails at some point".into()),
        })
    }

    fn note(&self, declaration: usize, what: impl FnOnce() -> String) {
        let game = self.host.world().game(&self.part.variant);
        activity::note_choice(|| format!("`{}` of `{}` {}", game.moves[declaration].name, game.header.name, what()));
    }

    pub fn note_plain_moves(&self) {
        self.plain.iter().for_each(|(index, why)| self.note(*index, || format!("is tried move by move, since {why}")));
    }

    pub fn note_shapes(&self, what: &dyn Fn(&Shape) -> String) {
        self.shapes.iter().for_each(|(index, shape)| self.note(*index, || what(shape)));
    }

    /// Tells a profile of each move, and gives the methods in a few words.
    pub fn describe(&self, name: &dyn Fn(&Shape) -> &'static str) -> String {
        self.note_plain_moves();
        self.note_shapes(&|shape| format!("goes by {}", name(shape)));
        let mut names: Vec<_> = self.shapes().map(name).collect();
        names.extend(self.plain.first().map(|_| "plain moves"));
        names.sort_unstable();
        names.dedup();
        match names.split_last() {
            Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
            _ => names.first().copied().unwrap_or("its endings").to_owned(),
        }
    }
}

/// `field` gives each field in the frame's coordinates.
fn shapes_of(moves: &Moves, setting: &Setting, field: &dyn Fn(usize) -> Option<Sum>) -> Result<Vec<Shape>, String> {
    let may_hold = |conditions: &[Sum]| !setting.ranges(conditions, &Sum::default()).is_empty();
    let framed = |conditions: &[Sum]| conditions.iter().map(|it| it.substituted(field)).collect::<Vec<_>>();
    if let Some((_, why)) = moves.faults.iter().find(|fault| may_hold(&framed(&fault.0))) {
        return Err(why.clone());
    }
    let coordinates = |part: &Vec<Sum>| {
        let of_axis = |axis: &hissho_rules::lattice::Axis| match (part[axis.field].substituted(field), axis.fills_down)
        {
            (value, true) => Sum::number(axis.high) - value,
            (value, false) => value - Sum::number(axis.low),
        };
        setting.frame.axes().map(of_axis).collect()
    };
    let mut shapes = Vec::new();
    for case in &moves.cases {
        let case = Case { conditions: framed(&case.conditions), parts: case.parts.iter().map(coordinates).collect() };
        for case in case.simplified(&may_hold)? {
            shapes.push(Shape::of(case, setting)?);
        }
    }
    Ok(shapes)
}
