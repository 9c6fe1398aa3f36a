//! Where along a row some conditions hold.

use std::ops::Range;

use smallvec::SmallVec;

use super::Attempt;
use super::sum::{At, Sum, X, floor_quotient};

/// No sum of it may be negative.
#[derive(Clone, Default, PartialEq)]
pub struct Guard {
    /// Those that only rise or only fall along a row, and so leave one span of it.
    pub monotone: Vec<Sum>,
    pub others: Vec<Sum>,
}

/// The last place up to `last` where `sum + more` is negative if and only if it is so at `at`. The sum must be monotone.
pub fn last_alike(sum: &Sum, more: i128, at: &At, last: i64) -> Attempt<i64> {
    let here = at.numbers[X];
    let value = sum.at(at)? + more;
    if let Some(slope) = sum.slope(X) {
        let room = match (value >= 0, slope.signum()) {
            (true, -1) => floor_quotient(value, -slope),
            (false, 1) => floor_quotient(-value - 1, slope),
            _ => return Ok(last),
        };
        return Ok(here + room.min((last - here).into()) as i64);
    }
    let is_alike = |x: i64| Ok::<_, super::Setback>((sum.at(&at.with(X, x))? + more >= 0) == (value >= 0));
    if is_alike(last)? {
        return Ok(last);
    }
    let [mut alike, mut unlike] = [here, last];
    while unlike - alike > 1 {
        let middle = alike.midpoint(unlike);
        *(if is_alike(middle)? { &mut alike } else { &mut unlike }) = middle;
    }
    Ok(alike)
}

impl Guard {
    pub fn new(conditions: impl IntoIterator<Item = Sum>) -> Guard {
        let (monotone, others) = conditions.into_iter().partition(|it| it.trend(X).is_some());
        Guard { monotone, others }
    }

    /// Where the monotone ones hold, in the row of `at`.
    pub fn span(&self, at: &At, length: i64) -> Attempt<Range<i64>> {
        let mut span = 0..length;
        for condition in &self.monotone {
            let first = at.with(X, span.start);
            let end = last_alike(condition, 0, &first, span.end - 1)? + 1;
            *(if condition.at(&first)? >= 0 { &mut span.end } else { &mut span.start }) = end;
            if span.is_empty() {
                return Ok(0..0);
            }
        }
        Ok(span)
    }

    #[inline]
    pub fn others_hold(&self, at: &At) -> Attempt<bool> {
        all_hold(&self.others, at)
    }

    pub fn holds(&self, at: &At) -> Attempt<bool> {
        Ok(all_hold(&self.monotone, at)? && self.others_hold(at)?)
    }
}

#[inline]
pub fn all_hold(conditions: &[Sum], at: &At) -> Attempt<bool> {
    for condition in conditions {
        if condition.at(at)? < 0 {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Some places of a row, as spans that ascend and do not touch.
#[derive(Clone, Default)]
pub struct Spans(SmallVec<[Range<i64>; 2]>);

impl FromIterator<Range<i64>> for Spans {
    fn from_iter<I: IntoIterator<Item = Range<i64>>>(spans: I) -> Spans {
        let mut spans: SmallVec<[_; 2]> = spans.into_iter().filter(|span| !span.is_empty()).collect();
        spans.sort_unstable_by_key(|span| span.start);
        spans.dedup_by(|next, last| {
            let touches = next.start <= last.end;
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
        Spans(spans)
    }
}

impl Spans {
    pub fn ends(&self) -> impl Iterator<Item = i64> {
        self.0.iter().flat_map(|span| [span.start, span.end])
    }

    /// The first place from `x` on that it lacks.
    pub fn next_gap(&self, x: i64) -> i64 {
        let span = self.0.get(self.0.partition_point(|span| span.end <= x));
        span.filter(|span| span.start <= x).map_or(x, |span| span.end)
    }

    pub fn contains(&self, x: i64) -> bool {
        self.next_gap(x) > x
    }
}
