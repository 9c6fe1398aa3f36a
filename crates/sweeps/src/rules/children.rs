//! Where a shape leads, from one point or along one row.

use std::ops::Range;

use hissho_rules::lattice::Frame;

use super::shapes::{Coordinates, Ray, Segment, Shift};
use super::sum::{ARGUMENT, At, Sum, X, floor_quotient};
use super::{Attempt, OUT_OF_ORDER, Setback};

impl Segment {
    /// The first and the last `k`, at a point within the span of its guard.
    #[inline]
    pub fn arguments(&self, at: &At) -> Attempt<Option<[i128; 2]>> {
        if !self.guard.others_hold(at)? {
            return Ok(None);
        }
        let [mut low, mut high] = if self.is_point() { [0, 0] } else { [i128::MIN, i128::MAX] };
        for (factor, sum) in &self.bounds {
            let end = floor_quotient(sum.at(at)?, factor.abs());
            if *factor > 0 { low = low.max(-end) } else { high = high.min(end) }
        }
        Ok((low <= high).then_some([low, high]))
    }

    /// The indices of the children for these two `k`, without the turn. Both must be in the frame.
    #[inline]
    pub fn indices(&self, frame: &Frame, at: &At, arguments: [i128; 2]) -> Attempt<[i64; 2]> {
        let mut indices = [0; 2];
        for (coordinate, base) in self.base.iter().enumerate() {
            let base = base.at(at)?;
            for (index, argument) in indices.iter_mut().zip(arguments) {
                let place = base + argument * i128::from(self.step[coordinate]);
                if !(0..frame.sides[coordinate].into()).contains(&place) {
                    return Err(self.outside(at, argument));
                }
                *index += place as i64 * frame.strides[coordinate];
            }
        }
        Ok(indices)
    }

    #[cold]
    fn outside(&self, at: &At, argument: i128) -> Setback {
        let place = |(base, &step): (&Sum, &i64)| (base.clone() + Sum::number(argument * i128::from(step))).word_at(at);
        self.base
            .iter()
            .zip(&self.step)
            .map(place)
            .collect::<Attempt<_>>()
            .map_or_else(|setback| setback, Setback::Outside)
    }

    /// The lowest and the highest index of a child, for a point that has `index` and is within the span of its guard.
    #[inline]
    pub fn children(&self, frame: &Frame, at: &At, index: i64) -> Attempt<Option<[i64; 2]>> {
        let Some([first, last]) = self.arguments(at)? else { return Ok(None) };
        let turn = (frame.region.turns - 1 - self.turn) as i64;
        let ends = self.indices(frame, at, [last, first])?.map(|index| index + turn);
        if ends[1] < index { Ok(Some(ends)) } else { Err(OUT_OF_ORDER.into()) }
    }

    /// What `k` must gain with each place along a row for the child to stay the same, if the bounds then move evenly.
    pub fn drift(&self) -> Option<i128> {
        let slopes = self.base.iter().map(|it| it.slope(X)).collect::<Option<Vec<_>>>()?;
        let mut moving = slopes.iter().zip(&self.step).filter(|(_, step)| **step != 0);
        let drift = moving.next().map_or(0, |(slope, &step)| -slope / i128::from(step));
        let stays = slopes.iter().zip(&self.step).all(|(slope, &step)| slope + drift * i128::from(step) == 0);
        let is_even = self.guard.others.is_empty() && self.bounds.iter().all(|bound| bound.1.slope(X).is_some());
        (stays && is_even).then_some(drift)
    }
}

/// The ends of a segment within its own row, where they move evenly: `(slope * x + offset) / divisor`, rounded down, bounds
/// the highest child, or minus the lowest.
pub struct EvenEnds {
    below: Vec<[i64; 3]>,
    above: Vec<[i64; 3]>,
}

impl EvenEnds {
    #[inline(always)]
    pub fn at(&self, x: i64) -> [i64; 2] {
        let end = |&[slope, offset, divisor]: &[i64; 3]| match slope * x + offset {
            number if divisor & (divisor - 1) == 0 => number >> divisor.trailing_zeros(),
            number => number.div_euclid(divisor),
        };
        let least = |bounds: &[[i64; 3]]| bounds.iter().map(end).fold(i64::MAX, i64::min);
        [-least(&self.below), least(&self.above)]
    }
}

impl Segment {
    /// As `factor * child + sum`, which is not negative, if it goes by single places along a row.
    pub fn bounds_on_child(&self) -> Option<Vec<(i128, Sum)>> {
        let base = &self.base[X];
        let stays = self.base[1..].iter().all(|it| !it.has(X)) && self.step[1..].iter().all(|&it| it == 0);
        match self.step[X] {
            _ if !stays || !self.guard.others.is_empty() => None,
            _ if self.is_point() => Some(vec![(1, -base.clone()), (-1, base.clone())]),
            -1 => {
                Some(self.bounds.iter().map(|(factor, sum)| (-factor, sum.clone() + base.clone() * *factor)).collect())
            }
            _ => None,
        }
    }

    /// For the row that starts at `at`.
    pub fn even_ends(&self, at: &At, length: i64) -> Attempt<Option<EvenEnds>> {
        let keeps_its_row = (1..self.base.len()).all(|it| self.base[it] == Sum::variable(it));
        let Some(bounds) = self.bounds_on_child().filter(|_| keeps_its_row) else { return Ok(None) };
        let mut ends = EvenEnds { below: Vec::new(), above: Vec::new() };
        for (factor, sum) in bounds {
            let Some(slope) = sum.slope(X) else { return Ok(None) };
            let offset = sum.at(at)?;
            if slope.abs() * i128::from(length) + offset.abs() + factor.abs() >= 1 << 62 {
                return Ok(None);
            }
            if factor > 0 { &mut ends.below } else { &mut ends.above }
                .push([slope, offset, factor.abs()].map(|it| it as i64));
        }
        Ok(Some(ends))
    }
}

impl Shift {
    /// Where it is legal in the row of `at`, and leads into the frame. Wherever else it is legal, `has_ended` must say so.
    pub fn span(&self, frame: &Frame, at: &At, has_ended: &super::Spans) -> Attempt<Range<i64>> {
        let legal = self.guard.span(&at.with(ARGUMENT, self.argument), frame.sides[X])?;
        let within = span_within(frame, at, &self.offset);
        let span = legal.start.max(within.start)..legal.end.min(within.end);
        let starts = if span.is_empty() { [legal.start; 2] } else { [legal.start, span.end] };
        let strays = starts.map(|start| has_ended.next_gap(start));
        match strays.into_iter().find(|x| legal.contains(x) && !span.contains(x)) {
            Some(x) => {
                Err(Setback::Outside(self.offset.iter().zip(at.with(X, x).numbers).map(|(a, b)| a + b).collect()))
            }
            None => Ok(span),
        }
    }
}

/// The places in the row of `at` from which this offset leads into the frame.
fn span_within(frame: &Frame, at: &At, offset: &[i64]) -> Range<i64> {
    let is_within = (1..offset.len()).all(|it| (0..frame.sides[it]).contains(&(at.numbers[it] + offset[it])));
    if is_within { (-offset[X]).max(0)..frame.sides[X] - offset[X].max(0) } else { 0..0 }
}

impl Ray {
    /// The places in the row of `at` where the point one step on is in the frame, and those whose first child counts.
    pub fn spans(&self, frame: &Frame, at: &At) -> Attempt<[Range<i64>; 2]> {
        let mut fed = span_within(frame, at, &self.first);
        if !fed.is_empty() {
            let child: Coordinates = self.first.iter().zip(at.numbers).map(|(a, b)| a + b).collect();
            let kept = self.keeps.span(&At::new(at.host, &child), frame.sides[X])?;
            fed = fed.start.max(kept.start - self.first[X])..fed.end.min(kept.end - self.first[X]);
        }
        Ok([span_within(frame, at, &self.step), fed])
    }
}
