//! What is remembered of a segment from one position to the next, whose segment is mostly the same.
//!
//! Children on one line have indices with one remainder by the stride, so each remainder has a memory of its own. Nothing
//! need be monotone: a window that jumps about only costs what trying its moves would.

use hissho_base::memory;
use hissho_rules::lattice::Frame;

use super::bits;
use super::value_sets::Tally;
use crate::rules::{At, Attempt, Segment, X};

/// The lowest and the highest index of some children.
type Ends = [i64; 2];

const EMPTY: Ends = [0, -1];

fn memories<T: Clone>(segment: &Segment, frame: &Frame, fresh: T) -> Attempt<Vec<T>> {
    let count = (segment.stride.max(1) as usize).min(frame.entries());
    memory::ensure(count, size_of::<T>())?;
    Ok(vec![fresh; count])
}

#[inline]
fn remainder(index: i64, stride: i64) -> usize {
    if stride == 1 { 0 } else { (index % stride) as usize }
}

/// For outcomes.
pub struct Witnesses<'p> {
    pub segment: &'p Segment,
    stride: i64,
    drift: Option<i128>,
    /// The last lost child that was found, and some that are all won.
    memories: Vec<(Option<i64>, Ends)>,
}

impl<'p> Witnesses<'p> {
    pub fn new(segment: &'p Segment, frame: &Frame) -> Attempt<Witnesses<'p>> {
        let memories = memories(segment, frame, (None, EMPTY))?;
        Ok(Witnesses { segment, stride: segment.stride.max(1), drift: segment.drift(), memories })
    }

    /// A lost one among the children.
    #[inline]
    pub fn find(&mut self, lost: &[u64], [lowest, highest]: Ends) -> Option<i64> {
        let stride = self.stride;
        let (witness, won) = &mut self.memories[remainder(highest, stride)];
        if witness.is_some_and(|it| (lowest..=highest).contains(&it)) {
            return *witness;
        }
        let touches = won[0] <= won[1] && won[0] <= highest + stride && lowest <= won[1] + stride;
        let [from, to] = if touches { *won } else { [highest + stride, highest] };
        let above = || bits::last_set(lost, [lowest.max(to + stride), highest], stride);
        let found = above().or_else(|| bits::last_set(lost, [lowest, highest.min(from - stride)], stride));
        *won = [found.map_or(lowest.min(from), |it| it + stride), highest.max(to)];
        *witness = found.or(*witness);
        found
    }

    /// For how many more places along the row a child stays one, that is so far below the highest.
    pub fn lasts(&self, at: &At, distance: i64) -> Attempt<i64> {
        let Some((drift, [first, _])) = self.drift.zip(self.segment.arguments(at)?) else { return Ok(0) };
        let argument = first + i128::from(distance / self.stride);
        let mut more = i128::from(i64::MAX);
        for (factor, sum) in &self.segment.bounds {
            let slope = factor * drift + sum.slope(X).unwrap_or(0);
            if slope < 0 {
                more = more.min((factor * argument + sum.at(at)?) / -slope);
            }
        }
        Ok(more as i64)
    }
}

/// For Grundy values.
pub struct Counts<'p> {
    pub segment: &'p Segment,
    memories: Vec<(Ends, Option<Box<Tally>>)>,
}

impl<'p> Counts<'p> {
    pub fn new(segment: &'p Segment, frame: &Frame) -> Attempt<Counts<'p>> {
        Ok(Counts { segment, memories: memories(segment, frame, (EMPTY, None))? })
    }

    /// The values of these children.
    #[inline]
    pub fn slide(&mut self, values: &[u32], [lowest, highest]: Ends) -> &Tally {
        let stride = self.segment.stride;
        let ([from, to], tally) = &mut self.memories[remainder(highest, stride)];
        let tally = tally.get_or_insert_default();
        if *to < lowest || highest < *from {
            (*from..=*to).step_by(stride as usize).for_each(|index| tally.remove(values[index as usize]));
            [*from, *to] = [lowest, lowest - stride];
        }
        while *to < highest {
            *to += stride;
            tally.add(values[*to as usize]);
        }
        while *from > lowest {
            *from -= stride;
            tally.add(values[*from as usize]);
        }
        while *to > highest {
            tally.remove(values[*to as usize]);
            *to -= stride;
        }
        while *from < lowest {
            tally.remove(values[*from as usize]);
            *from += stride;
        }
        tally
    }
}
