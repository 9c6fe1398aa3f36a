//! Grundy values, point by point. A ray keeps the values on each of its lines as a set, and a window counts those within it.
//! The mex is the first gap in the union of those sets.

use std::ops::Range;

use hissho_base::watch;
use hissho_compiler::{LOST_ENDING, Lister};
use smallvec::SmallVec;

use super::value_sets::{GrowingSets, Tally};
use super::windows::Counts;
use crate::rules::{At, Attempt, Plan, Ray, Segment, Shape, Shift, Spans, X};

/// Points between two looks at the clock.
const BATCH: i64 = 1 << 12;
/// With no more children than this, a word has a bit for each value that could be their mex.
const MOST_IN_A_WORD: usize = 63;

pub fn name(shape: &Shape) -> &'static str {
    match shape {
        _ if shape.is_shift() || matches!(shape, Shape::Family(_)) => "fixed steps",
        Shape::Segment(segment) if segment.ray.is_some() => "rays",
        Shape::Segment(segment) if !segment.is_point() => "sliding windows",
        _ => "plain moves",
    }
}

/// The lines of a ray. A point shares its set with the one a step on, whose index is as many lower as there are sets.
struct Lines<'p> {
    ray: &'p Ray,
    segments: Vec<&'p Segment>,
    sets: Range<usize>,
    distance: i64,
}

/// What holds of a ray in a stretch of a row.
#[derive(Clone, Copy)]
struct Cursor {
    set: usize,
    first_set: usize,
    end_set: usize,
    distance: usize,
    starts_anew: bool,
    is_fed: bool,
    is_legal: bool,
}

impl Cursor {
    /// Gives the set of the point's children.
    #[inline(always)]
    fn advance(&mut self, sets: &mut GrowingSets, values: &[u32], index: usize) -> usize {
        let set = self.set;
        self.set = if set + 1 == self.end_set { self.first_set } else { set + 1 };
        if self.starts_anew {
            sets.clear(set);
        }
        if self.is_fed {
            sets.insert(set, values[index - self.distance]);
        }
        set
    }
}

struct Kernel<'p> {
    plan: &'p Plan<'p>,
    values: Vec<u32>,
    sets: GrowingSets,
    rays: Vec<Lines<'p>>,
    windows: Vec<Counts<'p>>,
    shifts: Vec<(Shift, i64)>,
    jumps: Vec<&'p Segment>,
    lister: Option<Lister<'p>>,
    /// The values of the children that are in no set, as a list and as bits.
    singles: Vec<u32>,
    single_bits: Vec<u64>,
}

/// Where each move may be legal in one row.
struct Row<'p> {
    at: At<'p>,
    start: i64,
    shifts: Vec<Range<i64>>,
    windows: Vec<Range<i64>>,
    jumps: Vec<Range<i64>>,
}

pub fn fill(plan: &Plan) -> Attempt<Vec<u32>> {
    let frame = &plan.frame;
    if u32::try_from(frame.entries()).is_err() {
        return Err("its values might outgrow 32 bits".into());
    }
    let mut rays: Vec<Lines> = Vec::new();
    let mut windows = Vec::new();
    let mut jumps = Vec::new();
    for segment in plan.segments().filter(|it| it.as_shift().is_none()) {
        match segment.ray.as_ref().filter(|ray| plan.distance(&ray.first, 0) > 0) {
            None if segment.is_point() => jumps.push(segment),
            None => windows.push(Counts::new(segment, frame)?),
            Some(ray) if let Some(lines) = rays.iter_mut().find(|it| it.ray == ray) => lines.segments.push(segment),
            Some(ray) => {
                let first = rays.last().map_or(0, |lines| lines.sets.end);
                let sets = first..first + (segment.stride as usize).min(frame.entries());
                rays.push(Lines { ray, segments: vec![segment], sets, distance: plan.distance(&ray.first, 0) });
            }
        }
    }
    let mut kernel = Kernel {
        plan,
        values: vec![0; frame.entries()],
        sets: GrowingSets::new(rays.last().map_or(0, |lines| lines.sets.end))?,
        rays,
        windows,
        shifts: plan.shifts()?,
        jumps,
        lister: plan.lister()?,
        singles: Vec::new(),
        single_bits: Vec::new(),
    };
    plan.rows().try_for_each(|(at, start)| kernel.fill_row(at, start))?;
    Ok(kernel.values)
}

impl<'p> Kernel<'p> {
    fn fill_row(&mut self, at: At<'p>, start: i64) -> Attempt<()> {
        let plan = self.plan;
        let length = plan.frame.sides[X];
        let endings = plan.endings_in_row(&at)?;
        let span_of = |segment: &Segment| segment.guard.span(&at, length);
        let row = Row {
            at,
            start,
            shifts: self.shifts.iter().map(|it| plan.span_of(it, &at, &endings)).collect::<Attempt<_>>()?,
            windows: self.windows.iter().map(|it| span_of(it.segment)).collect::<Attempt<_>>()?,
            jumps: self.jumps.iter().map(|it| span_of(it)).collect::<Attempt<_>>()?,
        };
        let mut ends: Vec<_> =
            endings[0].all.ends().chain((0..length).step_by(BATCH as usize)).chain([length]).collect();
        let mut rays = Vec::new();
        for lines in &self.rays {
            let legal = lines.segments.iter().map(|it| span_of(it)).collect::<Attempt<Spans>>()?;
            let spans = lines.ray.spans(&plan.frame, &at)?;
            ends.extend(legal.ends().chain(spans.iter().filter(|it| !it.is_empty()).flat_map(|it| [it.start, it.end])));
            rays.push((legal, spans));
        }
        let has_only_steps = self.has_only_steps();
        let steps = row.shifts.iter().filter(|span| has_only_steps && !span.is_empty());
        ends.extend(row.windows.iter().chain(steps).flat_map(|span| [span.start, span.end]));
        ends.sort_unstable();
        ends.dedup();
        let has_no_singles = self.lister.is_none() && self.shifts.is_empty() && self.jumps.is_empty();
        let has_only_rays = has_no_singles && self.windows.is_empty();
        for stretch in ends.windows(2).map(|ends| ends[0]..ends[1]) {
            let x = stretch.start;
            let cursor = |(lines, (legal, [continued, fed])): (&Lines, &(Spans, [Range<i64>; 2]))| Cursor {
                set: lines.sets.start + (start + x) as usize % lines.sets.len(),
                first_set: lines.sets.start,
                end_set: lines.sets.end,
                distance: lines.distance as usize,
                starts_anew: !continued.contains(&x),
                is_fed: fed.contains(&x),
                is_legal: legal.contains(x),
            };
            let mut cursors: Vec<_> = self.rays.iter().zip(&rays).map(cursor).collect();
            let has_ended = endings[0].all.contains(x);
            let indices = (start + x) as usize..(start + stretch.end) as usize;
            let is_usual =
                has_only_rays && !has_ended && cursors.iter().all(|it| it.is_legal && it.is_fed && !it.starts_anew);
            watch::add_positions(indices.len() as u64);
            watch::check()?;
            let legal_windows: Vec<_> = (0..row.windows.len()).filter(|&it| row.windows[it].contains(&x)).collect();
            match cursors[..] {
                [] if has_only_steps && !has_ended => self.fill_by_steps(&row, stretch)?,
                [] if let ([only], true) = (&legal_windows[..], has_no_singles && !has_ended) => {
                    self.fill_by_window(&row, *only, stretch)?
                }
                [a] if is_usual => self.fill_by_rays([a], indices)?,
                [a, b] if is_usual => self.fill_by_rays([a, b], indices)?,
                [a, b, c] if is_usual => self.fill_by_rays([a, b, c], indices)?,
                _ => stretch.into_iter().try_for_each(|x| self.fill_point(&row, x, &mut cursors, has_ended))?,
            }
        }
        Ok(())
    }

    fn has_only_steps(&self) -> bool {
        self.lister.is_none() && self.rays.is_empty() && self.windows.is_empty() && self.jumps.is_empty()
    }

    /// The same as [`Kernel::fill_point`], where shifts are all that there is. No value then exceeds their number.
    fn fill_by_steps(&mut self, row: &Row, stretch: Range<i64>) -> Attempt<()> {
        let legal = self.shifts.iter().zip(&row.shifts).filter(|(_, span)| span.contains(&stretch.start));
        let distances: SmallVec<[usize; 8]> = legal.map(|((_, distance), _)| *distance as usize).collect();
        let indices = (row.start + stretch.start) as usize..(row.start + stretch.end) as usize;
        let values = &mut self.values[..];
        if self.shifts.len() <= MOST_IN_A_WORD {
            for index in indices {
                let seen = distances.iter().fold(0u64, |seen, distance| seen | 1 << values[index - distance]);
                values[index] = seen.trailing_ones();
            }
            return Ok(());
        }
        // For each value, the last index that had a child with it.
        let mut seen = vec![u32::MAX; self.shifts.len() + 1];
        for index in indices {
            watch::check()?;
            distances.iter().for_each(|distance| seen[values[index - distance] as usize] = index as u32);
            values[index] = seen.iter().take_while(|&&last| last == index as u32).count() as u32;
        }
        Ok(())
    }

    /// The same, with the cursors in registers.
    fn fill_by_rays<const N: usize>(&mut self, cursors: [Cursor; N], indices: Range<usize>) -> Attempt<()> {
        let mut cursors = cursors.map(|cursor| Cursor { starts_anew: false, is_fed: true, ..cursor });
        let Kernel { sets, values, .. } = self;
        for index in indices {
            let mut own = [0; N];
            for (set, cursor) in own.iter_mut().zip(&mut cursors) {
                *set = cursor.advance(sets, values, index);
            }
            let value = sets.mex(own);
            values[index] = value;
            sets.make_room(value)?;
        }
        Ok(())
    }

    /// The same, where one window is all that there is.
    fn fill_by_window(&mut self, row: &Row, window: usize, stretch: Range<i64>) -> Attempt<()> {
        let ends = self.windows[window].segment.even_ends(&row.at, self.plan.frame.sides[X])?;
        for x in stretch {
            match ends.as_ref().map(|ends| ends.at(x)) {
                Some([lowest, highest]) if 0 <= lowest && lowest <= highest && highest < x => {
                    let tally = self.windows[window].slide(&self.values, [row.start + lowest, row.start + highest]);
                    self.values[(row.start + x) as usize] = tally.mex();
                }
                _ => self.fill_point(row, x, &mut [], false)?,
            }
        }
        Ok(())
    }

    fn fill_point(&mut self, row: &Row, x: i64, cursors: &mut [Cursor], has_ended: bool) -> Attempt<()> {
        let frame = &self.plan.frame;
        let index = row.start + x;
        let mut legal = SmallVec::<[usize; 8]>::new();
        for cursor in cursors {
            let set = cursor.advance(&mut self.sets, &self.values, index as usize);
            legal.extend(cursor.is_legal.then_some(set));
        }
        if has_ended {
            return Ok(());
        }
        let at = row.at.with(X, x);
        self.gather_singles(row, &at)?;
        let mut tallies = SmallVec::<[&Tally; 4]>::new();
        for (window, _) in self.windows.iter_mut().zip(&row.windows).filter(|(_, span)| span.contains(&x)) {
            if let Some(children) = window.segment.children(frame, &at, index)? {
                tallies.push(window.slide(&self.values, children));
            }
        }
        let mut word = legal.iter().map(|&set| self.sets.full_words(set)).max().unwrap_or(0);
        let value = loop {
            word = tallies.iter().fold(word, |word, tally| tally.open_word(word));
            let of_rays = legal.iter().map(|&set| self.sets.words(set)[word]);
            let others = tallies.iter().map(|tally| tally.word(word)).chain(self.single_bits.get(word).copied());
            match of_rays.chain(others).fold(0, |union, bits| union | bits) {
                u64::MAX => word += 1,
                union => break 64 * word as u32 + union.trailing_ones(),
            }
        };
        self.values[index as usize] = value;
        Ok(self.sets.make_room(value)?)
    }

    #[inline]
    fn gather_singles(&mut self, row: &Row, at: &At) -> Attempt<()> {
        let x = at.numbers[X];
        let index = row.start + x;
        let Kernel { plan, values, singles, single_bits, .. } = self;
        singles.drain(..).for_each(|value| single_bits[value as usize / 64] = 0);
        for ((_, distance), _) in self.shifts.iter().zip(&row.shifts).filter(|(_, span)| span.contains(&x)) {
            singles.push(values[(index - distance) as usize]);
        }
        for (jump, _) in self.jumps.iter().zip(&row.jumps).filter(|(_, span)| span.contains(&x)) {
            singles.extend(jump.children(&plan.frame, at, index)?.map(|[child, _]| values[child as usize]));
        }
        if let Some(lister) = &mut self.lister {
            for &child in plan.listed(lister, at, 0)? {
                let ended = || (child == LOST_ENDING).then_some(0).ok_or("some ending has no Grundy value");
                singles.push(usize::try_from(child).map_or_else(|_| ended(), |child| Ok(values[child]))?);
            }
        }
        for value in singles.iter().map(|&value| value as usize) {
            single_bits.resize(single_bits.len().max(value / 64 + 1), 0);
            single_bits[value / 64] |= 1 << (value % 64);
        }
        Ok(())
    }
}
