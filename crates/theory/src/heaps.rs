//! Games on one heap whose moves are alike at every large size: subtraction games, and take-and-break games.

use std::collections::{BTreeMap, BTreeSet};

use hissho_base::{Result, memory, watch};

use crate::period;

/// Grundy values from here on are left to other methods.
const VALUES: usize = 1 << 15;
/// Pairs of heaps between two looks at whether a value has turned up.
const BLOCK: usize = 48;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Take {
    /// How much smaller the heap gets, if any of it is left. It is positive.
    pub count: Option<i64>,
    /// The heaps of fixed size that are left too, ascending.
    pub beside: Vec<i64>,
}

/// All the moves of every heap of at least `from`. No such heap is an ending by a terminal rule.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeapRules {
    pub from: i64,
    pub takes: BTreeSet<Take>,
    /// Take the key, and leave any two heaps of at least the value, which is positive.
    pub breaks: BTreeMap<i64, i64>,
}

impl HeapRules {
    /// Each as its heaps, ascending.
    pub fn options(&self, heap: i64) -> BTreeSet<Vec<i64>> {
        let taken = self.takes.iter().map(|take| {
            let mut heaps: Vec<_> =
                take.count.map(|count| heap - count).into_iter().chain(take.beside.clone()).collect();
            heaps.sort_unstable();
            heaps
        });
        let pairs = |(&count, &least)| (least..=(heap - count) / 2).map(move |left| vec![left, heap - count - left]);
        taken.chain(self.breaks.iter().flat_map(pairs)).collect()
    }

    pub fn leave_one_heap(&self) -> bool {
        self.breaks.is_empty()
            && self.takes.iter().all(|take| take.beside.len() + usize::from(take.count.is_some()) <= 1)
    }

    fn most_taken(&self) -> i64 {
        self.takes.iter().filter_map(|take| take.count).max().unwrap_or(0)
    }

    /// If the values repeat from `start` as far as the heap that this gives, they repeat for ever.
    ///
    /// By induction, a heap and the one `length` larger have options of equal values. For a take, both lead to heaps past
    /// `start`: that is the window argument. For a break, the larger piece of the larger heap is past `start + length`, so
    /// a period can be cut from it (Guy and Smith, 1956).
    pub fn last_needed(&self, start: i64, length: i64) -> i64 {
        let breaks = self.breaks.iter().map(|(count, &least)| 2 * start.max(least) + length + count);
        breaks.fold(self.from.max(start + self.most_taken().max(1)), i64::max) - 1 + length
    }

    /// The start and the length of the least period that these values, from heap 0 on, prove.
    pub fn period(&self, values: &[u16]) -> Result<Option<(usize, usize)>> {
        memory::ensure(values.len(), size_of::<i64>())?;
        let starts = period::starts(&values.iter().map(|&value| value.into()).collect::<Vec<_>>())?;
        let is_proved =
            |&(start, length): &(usize, usize)| self.last_needed(start as i64, length as i64) < values.len() as i64;
        Ok((1..values.len()).map(|length| (starts[length], length)).find(is_proved))
    }

    /// How many values [`HeapRules::extend`] must be given, if it can serve at all.
    pub fn first_values(&self) -> Option<usize> {
        let beside = || self.takes.iter().flat_map(|take| &take.beside);
        let count = beside().fold(self.from.max(self.most_taken()).max(1), |count, heap| count.max(heap + 1));
        beside().all(|&heap| heap >= 0).then_some(count as usize)
    }

    /// Adds the Grundy values of larger heaps to those from 0 on, by the sparse-space method (Berlekamp, Conway and Guy).
    ///
    /// A mask divides the values in two, so that two common ones always add up to a rare one. A common value can then come
    /// only from a pair with a rare heap, and those are few. A rare value needs a scan, which nearly always soon finds it.
    /// The mask decides only the time. Once the values prove a period, the rest are copied.
    pub fn extend(&self, values: &mut Vec<u16>, count: usize) -> Result<()> {
        memory::reserve(values, count.saturating_sub(values.len()))?;
        let mut space = Space::of(values);
        let mut seen_at = vec![0; VALUES + 1];
        let mut scans: Vec<(usize, usize)> = Vec::new();
        for heap in values.len()..count {
            watch::count_position()?;
            if heap.is_power_of_two() {
                if let Some((_, length)) = self.period(values)? {
                    (heap..count).for_each(|heap| values.push(values[heap - length]));
                    break;
                }
                space = Space::of(values);
            }
            // 1. The takes, and the breaks that leave a rare heap.
            for take in &self.takes {
                let heaps = take.count.map(|count| heap as i64 - count).into_iter().chain(take.beside.iter().copied());
                seen_at[heaps.fold(0, |sum, left| sum ^ usize::from(values[left as usize]))] = heap;
            }
            scans.clear();
            for (&taken, &least) in self.breaks.iter().filter(|&(taken, least)| taken + 2 * least <= heap as i64) {
                let total = heap - taken as usize;
                let least = least as usize;
                let first = space.rare.partition_point(|rare| rare.0 < least);
                let end = space.rare.partition_point(|rare| rare.0 <= total - least);
                mark_breaks(&space.rare[first..end], values, total, &mut seen_at, heap);
                scans.push((least, total));
            }
            // 2. The least value that is missing, after a scan for each that two common heaps could give.
            let mut is_missing = |value: usize| {
                while seen_at[value] != heap
                    && let Some(scan) = scans
                        .iter_mut()
                        .filter(|(left, total)| 2 * left <= *total && !space.is_common(value, *total))
                        .min_by_key(|scan| scan.0)
                {
                    let first = scan.0;
                    let end = (scan.0 + BLOCK + scan.0 / 4).min(scan.1 / 2 + 1);
                    let rights = values[scan.1 + 1 - end..=scan.1 - first].iter().rev();
                    values[first..end]
                        .iter()
                        .zip(rights)
                        .for_each(|(a, b)| seen_at[usize::from(a ^ b) % VALUES] = heap);
                    scan.0 = end;
                }
                seen_at[value] != heap
            };
            let Some(value) = (0..VALUES).find(|&value| is_missing(value)) else { break };
            values.push(value as u16);
            if space.mask != 0 && !space.is_common(value, heap) {
                space.rare.push((heap, value as u16));
            }
        }
        Ok(())
    }
}

/// Notes the value of each way to break `total` in two that leaves one of these rare heaps. This is the hottest
/// loop, and in a function of its own its slices are known not to overlap.
#[inline(never)]
fn mark_breaks(rare: &[(usize, u16)], values: &[u16], total: usize, seen_at: &mut [usize], heap: usize) {
    let seen_at = &mut seen_at[..VALUES];
    for &(left, value) in rare {
        seen_at[usize::from(value ^ values[total - left]) % VALUES] = heap;
    }
}

struct Space {
    /// Over a value with the heap's parity as one more bit, since in some games that matters. With 0, nothing is skipped.
    mask: usize,
    /// Heaps and their values, ascending by heap.
    rare: Vec<(usize, u16)>,
}

impl Space {
    /// The Walsh-Hadamard transform of the counts gives, for every mask, the rare heaps less the common ones.
    fn of(values: &[u16]) -> Space {
        let size = (2 * usize::from(values.iter().copied().max().unwrap_or(0)) + 2).next_power_of_two();
        let mut balance = vec![0i64; size];
        values.iter().enumerate().for_each(|(heap, &value)| balance[2 * usize::from(value) + heap % 2] += 1);
        for bit in (0..size.ilog2()).map(|place| 1 << place) {
            for at in (0..size).filter(|at| at & bit == 0) {
                (balance[at], balance[at | bit]) = (balance[at] + balance[at | bit], balance[at] - balance[at | bit]);
            }
        }
        let pays = |mask: &usize| 2 * balance[*mask] < -(values.len() as i64);
        let mut space =
            Space { mask: (0..size).min_by_key(|&mask| balance[mask]).filter(pays).unwrap_or(0), rare: Vec::new() };
        let is_rare = |&(heap, value): &(usize, u16)| space.mask != 0 && !space.is_common(value.into(), heap);
        space.rare = values.iter().copied().enumerate().filter(is_rare).collect();
        space
    }

    #[inline]
    fn is_common(&self, value: usize, heap: usize) -> bool {
        ((2 * value + heap % 2) & self.mask).count_ones() % 2 == 1
    }
}
