//! Outcomes as bits, row by row.
//!
//! A row's bits first mark what is won, by the moves that lead to other rows, 64 positions at a time. Then one scan goes through
//! what is left. It asks the remaining moves about each such position, and from each that is lost it marks forward. Behind
//! the scan, a bit that is set means a loss.

use std::ops::Range;

use hissho_base::{memory, watch};
use hissho_compiler::{LOST_ENDING, Lister};
use smallvec::SmallVec;

use super::bits;
use super::sieve::{Repetition, Sieve};
use super::windows::Witnesses;
use crate::rules::{At, Attempt, Plan, Ray, RowEndings, Segment, Shape, Shift, Spans, X};

/// A list that is made anew for each row.
type Few<T> = SmallVec<[T; 8]>;

/// For the distances that are gathered anew wherever a guard changes.
const MOST_REGATHERED: usize = 200_000_000;

pub fn name(shape: &Shape) -> &'static str {
    match shape {
        Shape::Family(_) => "sieving forward",
        _ if shape.is_shift() => "64 outcomes to a word",
        Shape::Segment(segment) if segment.ray.is_some() => "rays",
        Shape::Segment(segment) if !segment.is_point() => "sliding windows",
        _ => "plain moves",
    }
}

/// A ray that leads across the rows.
struct Beam<'p> {
    ray: &'p Ray,
    turn: usize,
    segments: Vec<&'p Segment>,
    /// For the last few rows, a bit for each point that has a lost child on the ray.
    rows: Vec<Vec<u64>>,
}

struct Kernel<'p> {
    plan: &'p Plan<'p>,
    turns: i64,
    bits: Vec<u64>,
    across: Vec<(Shift, i64)>,
    /// The shifts within a row, the shortest first.
    along: Vec<(Shift, i64)>,
    beams: Vec<Beam<'p>>,
    windows: Vec<Witnesses<'p>>,
    lister: Option<Lister<'p>>,
}

struct Row<'p> {
    at: At<'p>,
    start: i64,
    endings: Vec<RowEndings>,
    /// For each turn, where a shift is legal. It is kept only where being stuck is won.
    has_shift: SmallVec<[Spans; 2]>,
    /// Where each window may be legal.
    spans: Few<Range<i64>>,
}

/// Of the bits of a word, in a stretch of a row where no guard changes.
#[derive(Default)]
struct Lanes {
    won: u64,
    lost: u64,
    /// These are lost unless they are marked.
    settled: u64,
}

fn leaves_its_row(offset: &[i64]) -> bool {
    offset[1..].iter().any(|&it| it != 0)
}

pub fn fill(plan: &Plan) -> Attempt<Vec<u64>> {
    let frame = &plan.frame;
    let (across, mut along): (Vec<_>, Vec<_>) = plan.shifts()?.into_iter().partition(|it| leaves_its_row(&it.0.offset));
    along.sort_by_key(|it| it.1);
    let mut beams: Vec<Beam> = Vec::new();
    let mut windows = Vec::new();
    for segment in plan.segments().filter(|it| it.as_shift().is_none()) {
        let rows_back = |offset: &[i64]| (offset[X] * frame.strides[X] - frame.offset(offset)) / frame.strides[1];
        let Some(ray) = segment.ray.as_ref().filter(|ray| rows_back(&ray.first) > 0 && rows_back(&ray.step) > 0) else {
            windows.push(Witnesses::new(segment, frame)?);
            continue;
        };
        if let Some(beam) = beams.iter_mut().find(|it| it.ray == ray && it.turn == segment.turn) {
            beam.segments.push(segment);
            continue;
        }
        let count = rows_back(&ray.step).min(frame.rows()) as usize + 1;
        memory::ensure(count, frame.strides[1] as usize / 8)?;
        let rows = vec![vec![0; frame.strides[1] as usize / 64]; count];
        beams.push(Beam { ray, turn: segment.turn, segments: vec![segment], rows });
    }
    let bits = vec![0; frame.entries() / 64];
    let mut kernel =
        Kernel { plan, turns: frame.strides[X], bits, across, along, beams, windows, lister: plan.lister()? };
    plan.rows().try_for_each(|(at, start)| kernel.fill_row(at, start))?;
    Ok(kernel.bits)
}

impl<'p> Kernel<'p> {
    fn lane(&self, turn: usize) -> u64 {
        if self.turns == 1 { u64::MAX } else { 0x5555_5555_5555_5555 << turn }
    }

    fn fill_row(&mut self, at: At<'p>, start: i64) -> Attempt<()> {
        let plan = self.plan;
        let length = plan.frame.sides[X];
        let endings = plan.endings_in_row(&at)?;
        let spans_of = |shifts: &[(Shift, i64)]| -> Attempt<Few<_>> {
            shifts.iter().map(|shift| plan.span_of(shift, &at, &endings)).collect()
        };
        let [across, along] = [spans_of(&self.across)?, spans_of(&self.along)?];
        let has_shift = (0..endings.len()).map(|turn| {
            let all = self.across.iter().zip(&across).chain(self.along.iter().zip(&along));
            all.filter(|it| it.0.0.turn == turn && !plan.stuck_is_lost[turn]).map(|it| it.1.clone()).collect()
        });
        let spans = self.windows.iter().map(|it| it.segment.guard.span(&at, length)).collect::<Attempt<_>>()?;
        let row = Row { at, start, has_shift: has_shift.collect(), endings, spans };
        self.mark_from_other_rows(&row, &across)?;

        // A guard on the parent is one on the child, whose place the sieve knows. Nothing lies beyond the row's end.
        let of_child = |((shift, _), span): (&(Shift, i64), Range<i64>)| match span {
            _ if span.is_empty() => 0..0,
            _ => span.start + shift.offset[X]..if span.end == length { length } else { span.end + shift.offset[X] },
        };
        let targets: Few<_> = self.along.iter().zip(along).map(of_child).collect();
        let sieve_changes = places(targets.iter().flat_map(|span| [span.start, span.end]).chain([0]));
        if sieve_changes.len().saturating_mul(targets.len()) > MOST_REGATHERED {
            return Err("the guards of its moves change too often".into());
        }
        let endings = row.endings.iter().flat_map(|it| it.all.ends().chain(it.lost.ends()));
        let guards =
            row.has_shift.iter().flat_map(Spans::ends).chain(row.spans.iter().flat_map(|it| [it.start, it.end]));
        let mut sieves = SmallVec::<[_; 2]>::new();
        for ends in places(endings.chain(guards).chain(sieve_changes.iter().copied()).chain([length])).windows(2) {
            if sieve_changes.binary_search(&ends[0]).is_ok() {
                sieves = (0..row.endings.len()).map(|turn| self.sieve(&targets, ends[0], turn)).collect();
            }
            self.scan(&row, ends[0]..ends[1], &sieves)?;
        }
        let padding = start + length * self.turns..start + plan.frame.strides[1];
        bits::masks(padding).for_each(|(word, mask)| self.bits[word] &= !mask);
        watch::add_positions((length * self.turns) as u64);
        Ok(())
    }

    /// For a position that is lost at this place and turn.
    fn sieve(&self, targets: &[Range<i64>], x: i64, turn: usize) -> Sieve {
        let mover = self.turns as usize - 1 - turn;
        let legal = self.along.iter().zip(targets).filter(|(it, span)| it.0.turn == mover && span.contains(&x));
        Sieve::new(&legal.map(|(it, _)| it.1 as usize).collect::<Vec<_>>())
    }

    fn mark_from_other_rows(&mut self, row: &Row, spans: &[Range<i64>]) -> Attempt<()> {
        let frame = &self.plan.frame;
        let turns = self.turns;
        let lanes = [self.lane(0), self.lane(1)];
        let in_bits = |span: &Range<i64>| span.start * turns..span.end * turns;
        let (earlier, own) = self.bits.split_at_mut(row.start as usize / 64);
        for ((shift, distance), span) in self.across.iter().zip(spans) {
            bits::or_shifted(own, in_bits(span), lanes[shift.turn], earlier, row.start - distance);
        }
        let number = (row.start / frame.strides[1]) as usize;
        for Beam { ray, turn, segments, rows } in &mut self.beams {
            let [continued, fed] = ray.spans(frame, &row.at)?;
            let count = rows.len();
            let mut sees_a_loss = std::mem::take(&mut rows[number % count]);
            sees_a_loss.fill(0);
            let one_step_on = &rows[(number + 1) % count];
            bits::or_shifted(&mut sees_a_loss, in_bits(&continued), u64::MAX, one_step_on, ray.step[X] * turns);
            let first = row.start - self.plan.distance(&ray.first, *turn);
            bits::or_shifted(&mut sees_a_loss, in_bits(&fed), lanes[*turn], earlier, first);
            for segment in segments {
                let legal = segment.guard.span(&row.at, frame.sides[X])?;
                bits::or_shifted(own, in_bits(&legal), u64::MAX, &sees_a_loss, 0);
            }
            rows[number % count] = sees_a_loss;
        }
        Ok(())
    }

    fn lanes_at(&self, row: &Row, x: i64) -> Lanes {
        let mut lanes = Lanes::default();
        for (turn, endings) in row.endings.iter().enumerate() {
            let lane = self.lane(turn);
            let has_window =
                self.windows.iter().zip(&row.spans).any(|(it, span)| it.segment.turn == turn && span.contains(&x));
            if endings.lost.contains(x) {
                lanes.lost |= lane;
                lanes.settled |= lane;
            } else if endings.all.contains(x) {
                lanes.won |= lane;
            } else if has_window || self.lister.is_some() {
            } else if self.plan.stuck_is_lost[turn] || row.has_shift[turn].contains(x) {
                lanes.settled |= lane;
            }
        }
        lanes
    }

    fn scan(&mut self, row: &Row, stretch: Range<i64>, sieves: &[Sieve]) -> Attempt<()> {
        let lanes = self.lanes_at(row, stretch.start);
        let [start, end] = [stretch.start, stretch.end].map(|x| (row.start + x * self.turns) as usize);
        let row_end = (row.start + self.plan.frame.strides[1]) as usize / 64;
        let repeats = lanes.settled | lanes.won == u64::MAX && self.plan.frame.rows() == 1 && self.windows.is_empty();
        let reach = self.along.last().map_or(0, |it| it.1.max(0) as usize) / 64 + 2;
        let mut repetition = Repetition::new(reach, if repeats { start / 64 + 1..end / 64 } else { 0..0 });
        let turn_mask = self.turns as usize - 1;
        let mut word = start / 64;
        while 64 * word < end {
            watch::check()?;
            let mut ahead =
                u64::MAX << start.saturating_sub(64 * word) & u64::MAX >> (64 * word + 64).saturating_sub(end);
            loop {
                let open = ahead & (!(self.bits[word] | lanes.won) | lanes.lost);
                let bit = open & open.wrapping_neg();
                let passed = ahead & (bit | bit.wrapping_sub(1));
                self.bits[word] &= !passed;
                ahead ^= passed;
                if bit == 0 {
                    break;
                }
                let index = 64 * word + bit.trailing_zeros() as usize;
                if bit & lanes.settled != 0 || self.is_lost(row, index as i64)? {
                    self.bits[word] |= bit;
                    sieves[index & turn_mask].mark(&mut self.bits[..row_end], index);
                }
            }
            word = repetition.skip(&mut self.bits, word + 1);
            if lanes.lost == 0 && !repeats && word < end / 64 {
                let marked = self.bits[word..end / 64].iter().take_while(|&&it| it == u64::MAX).count();
                self.bits[word..][..marked].fill(0);
                word += marked;
            }
        }
        Ok(())
    }

    /// For a position that no shift or beam wins.
    #[inline(never)]
    fn is_lost(&mut self, row: &Row, index: i64) -> Attempt<bool> {
        let plan = self.plan;
        let x = (index - row.start) >> (self.turns - 1);
        let turn = (index & (self.turns - 1)) as usize;
        let at = row.at.with(X, x);
        let lane = self.lane(turn);
        let mut is_lost = plan.stuck_is_lost[turn] || row.has_shift[turn].contains(x);
        let windows = self.windows.iter_mut().zip(&row.spans);
        for (window, span) in windows.filter(|(it, span)| it.segment.turn == turn && span.contains(&x)) {
            let Some(children) = window.segment.children(&plan.frame, &at, index)? else { continue };
            is_lost = true;
            if let Some(witness) = window.find(&self.bits, children) {
                let more = window.lasts(&at, children[1] - witness)?.min(span.end - 1 - x);
                bits::set(&mut self.bits, index + 1..index + 1 + more * self.turns, lane);
                return Ok(false);
            }
        }
        if let Some(lister) = &mut self.lister {
            let children = plan.listed(lister, &at, turn)?;
            if children.iter().any(|&it| it == LOST_ENDING || it >= 0 && bits::get(&self.bits, it as usize)) {
                return Ok(false);
            }
            is_lost |= !children.is_empty();
        }
        for segment in self.beams.iter().filter(|beam| beam.turn == turn).flat_map(|beam| &beam.segments) {
            is_lost = is_lost || segment.guard.holds(&at)? && segment.arguments(&at)?.is_some();
        }
        Ok(is_lost)
    }
}

fn places(all: impl Iterator<Item = i64>) -> Few<i64> {
    let mut places: Few<_> = all.collect();
    places.sort_unstable();
    places.dedup();
    places
}
