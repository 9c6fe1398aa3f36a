//! An array with an entry for each point of a box of integers, filled in an order that puts children first.
//!
//! The order and the box are guesses. A wrong guess, like an error in the rules, only leaves entries without a
//! value; whoever needs one of those asks another method.

use hissho_base::memory::{self, Zeroed};
use hissho_base::{Result, watch};
use hissho_rules::lattice::{Axis, DRAW, FILLED, Filled, LOSS, Lattice, Measure, Point, Region, WIN};

/// Entries filled between two looks at the clock.
const BATCH: usize = 1 << 14;

pub struct Array {
    region: Region,
    measure: Measure,
    table: Zeroed,
    /// Whether a larger box might give more entries a value.
    pub is_cramped: bool,
}

/// Fills a box that holds the points from `low` to `high`, and grows it to at most `budget` entries where play leaves
/// it. Gives nothing if the moves have no common direction.
pub fn fill(
    lattice: &mut dyn Lattice,
    measure: Measure,
    low: &[i64],
    high: &[i64],
    budget: usize,
) -> Result<Option<Array>> {
    let Some(axes) = orient(lattice, low, high) else { return Ok(None) };
    let covers = |(ready, needed): (&Axis, &Axis)| {
        (ready.field, ready.fills_down) == (needed.field, needed.fills_down)
            && ready.low <= needed.low
            && needed.high <= ready.high
    };
    let ready =
        lattice.ready_region().filter(|ready| ready.entries() <= budget && ready.axes.iter().zip(&axes).all(covers));
    let mut region = ready.unwrap_or(Region { axes, turns: lattice.turns() });
    let width = measure.bytes();
    let budget = budget.min(memory::available() / width / 4 * 3);
    let mut margins = vec![0; region.axes.len()];
    while region.entries() <= budget && lattice.prepare(&region, measure)? {
        let mut array = Array { table: Zeroed::new(width * region.entries()), region, measure, is_cramped: false };
        match array.fill_all(lattice, &mut margins, budget)? {
            Some(larger) => region = larger,
            None => return Ok(Some(array)),
        }
    }
    Ok(None)
}

/// Orders the fields so that each move, as far as a sample shows, goes one way on the first field that it changes.
fn orient(lattice: &mut dyn Lattice, low: &[i64], high: &[i64]) -> Option<Vec<Axis>> {
    let middle = low.iter().zip(high).map(|(low, high)| low.midpoint(*high)).collect();
    let mut changes: Vec<Vec<std::cmp::Ordering>> = Vec::new();
    for mut point in [low.to_vec(), high.to_vec(), middle] {
        for _ in 0..3 {
            let mut children = lattice.some_children(&point);
            changes.extend(children.iter().map(|child| child.iter().zip(&point).map(|(a, b)| a.cmp(b)).collect()));
            let Some(child) = children.pop() else { break };
            point = child;
        }
    }
    let mut fields: Vec<usize> = (0..low.len()).collect();
    let mut axes = Vec::new();
    while !fields.is_empty() {
        let goes =
            |field: usize| [i8::is_negative, i8::is_positive].map(|is| changes.iter().any(|it| is(it[field] as i8)));
        // Fields that never change go outermost, so that the lines along the last axis are long.
        let at = (0..fields.len())
            .filter(|&at| goes(fields[at]) != [true; 2])
            .min_by_key(|&at| goes(fields[at]) != [false; 2])?;
        let field = fields.remove(at);
        axes.push(Axis { field, low: low[field], high: high[field], fills_down: goes(field)[1] });
        changes.retain(|change| change[field].is_eq());
    }
    changes.is_empty().then_some(axes)
}

fn first_of(axis: &Axis) -> i64 {
    if axis.fills_down { axis.high } else { axis.low }
}

/// Moves `point` on by `count` along the axis, and says whether it is still within it.
fn step(axis: &Axis, point: &mut [i64], count: usize) -> bool {
    let next = i128::from(point[axis.field]) + if axis.fills_down { -(count as i128) } else { count as i128 };
    let is_within = (axis.low.into()..=axis.high.into()).contains(&next);
    point[axis.field] = if is_within { next as i64 } else { first_of(axis) };
    is_within
}

impl Array {
    /// For a game with one field, from 0 on.
    pub fn of_grundy_values(values: &[u16]) -> Array {
        let axis = Axis { field: 0, low: 0, high: values.len() as i64 - 1, fills_down: false };
        let mut table = Zeroed::new(2 * values.len());
        table
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(values)
            .for_each(|(entry, value)| *entry = (value | FILLED).to_ne_bytes());
        Array { region: Region { axes: vec![axis], turns: 1 }, measure: Measure::Grundy, table, is_cramped: false }
    }
    /// Gives a larger region if that is needed and allowed.
    fn fill_all(&mut self, lattice: &mut dyn Lattice, margins: &mut [i64], budget: usize) -> Result<Option<Region>> {
        let axes = self.region.axes.clone();
        let (last, outer) = axes.split_last().expect("a game has a field");
        let mut point = vec![0; axes.len()];
        axes.iter().for_each(|axis| point[axis.field] = first_of(axis));
        loop {
            watch::check()?;
            let from = point[last.field];
            let count = BATCH.min(from.abs_diff(if last.fills_down { last.low } else { last.high }) as usize + 1);
            let filled = lattice.fill(&mut self.table, &mut point, count);
            if let Filled::TooSlow = filled {
                self.is_cramped = false;
                return Ok(None);
            } else if let Filled::Outside(child) = &filled
                && !self.is_cramped
            {
                let larger = grown(&self.region, child, margins);
                if larger.entries() <= budget {
                    return Ok(Some(larger));
                }
                self.is_cramped = true;
            }
            let done = if let Filled::All = filled { count } else { from.abs_diff(point[last.field]) as usize + 1 };
            watch::add_positions((done * self.region.turns) as u64);
            point[last.field] = from;
            if !step(last, &mut point, done) && !outer.iter().rev().any(|axis| step(axis, &mut point, 1)) {
                return Ok(None);
            }
        }
    }

    /// The outcome as 1, 0 or -1, or the Grundy value.
    #[inline]
    pub fn get(&self, point: &[i64], turn: usize) -> Option<i64> {
        self.entry(self.region.index(point, turn)?)
    }

    #[inline]
    fn entry(&self, index: usize) -> Option<i64> {
        if self.measure == Measure::Grundy {
            let entry = u16::from_ne_bytes([self.table[2 * index], self.table[2 * index + 1]]);
            return (entry != 0).then_some((entry ^ FILLED).into());
        }
        [LOSS, DRAW, WIN].iter().position(|&code| code == self.table[index]).map(|at| at as i64 - 1)
    }

    /// The index of each of `count` points from `point` up along one field, if they are all in the region.
    fn line(
        &self,
        point: &[i64],
        turn: usize,
        field: usize,
        count: usize,
    ) -> Option<impl Fn(usize) -> usize + Copy + use<>> {
        let (at, axis) = self.region.axes.iter().enumerate().find(|(_, axis)| axis.field == field)?;
        let first = self.region.index(point, turn)?;
        let offsets = self.region.offsets(at);
        let skipped = point[field].abs_diff(axis.low) as usize;
        (count <= axis.len() - skipped).then_some(move |steps| first - offsets(skipped) + offsets(skipped + steps))
    }

    /// What [`Array::get`] gives for `count` points from `point` up along one field.
    pub fn values(
        &self,
        point: &[i64],
        turn: usize,
        field: usize,
        count: usize,
    ) -> Option<impl Iterator<Item = Option<i64>> + Clone> {
        let index = self.line(point, turn, field, count)?;
        Some((0..count).map(move |at| self.entry(index(at))))
    }

    /// A bit for each such point, set if it is lost, if they all have a value.
    pub fn losses(&self, point: &[i64], turn: usize, field: usize, count: usize) -> Option<Vec<u64>> {
        let index = self.line(point, turn, field, count)?;
        let lost = if self.measure == Measure::Grundy { 0 } else { -1 };
        let mut bits = Vec::with_capacity(count.div_ceil(64));
        if index(count) - index(0) == count && self.measure != Measure::Grundy {
            for chunk in self.table[index(0)..index(count)].as_chunks::<64>().0 {
                bits.push(lost_in(chunk)?);
            }
        }
        for start in (64 * bits.len()..count).step_by(64) {
            let mut entries = (start..count.min(start + 64)).rev().map(|at| self.entry(index(at)));
            bits.push(entries.try_fold(0, |word, entry| Some(word << 1 | u64::from(entry? == lost)))?);
        }
        Some(bits)
    }
}

/// Eight outcomes at a time: the lowest bit of each says that it has a value, and the next that it is not a loss.
fn lost_in(outcomes: &[u8; 64]) -> Option<u64> {
    const LOWEST_BITS: u64 = 0x0101_0101_0101_0101;
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let words = outcomes.as_chunks::<8>().0.iter().map(|bytes| u64::from_le_bytes(*bytes));
    let are_filled = words.clone().fold(LOWEST_BITS, |all, word| all & word) == LOWEST_BITS;
    are_filled
        .then(|| words.rev().fold(0, |bits, word| bits << 8 | (!word >> 1 & LOWEST_BITS).wrapping_mul(GATHER) >> 56))
}

/// Games on integers mostly stop at zero. In other directions, each step goes further than the last.
fn grown(region: &Region, child: &Point, margins: &mut [i64]) -> Region {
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
