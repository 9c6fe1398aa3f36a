//! Games on one heap whose moves are alike at every large size: subtraction games, and take-and-break games.

use std::collections::{BTreeMap, BTreeSet};

use hissho_base::{Result, memory, watch};

use crate::period;
use crate::sparse::Heaps;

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

    /// Adds the Grundy values of larger heaps to those from 0 on. Once they prove a period, the rest are copied.
    pub fn extend(&self, first_values: &[u16], count: usize) -> Result<Vec<u16>> {
        let mut heaps = Heaps::new(first_values, count)?;
        for heap in first_values.len()..count {
            watch::count_position()?;
            if heap.is_power_of_two()
                && let Some((_, length)) = self.period(heaps.values())?
            {
                let mut values = heaps.into_values();
                (heap..count).for_each(|heap| values.push(values[heap - length]));
                return Ok(values);
            }
            for take in &self.takes {
                let left = take.count.map(|count| heap as i64 - count).into_iter().chain(take.beside.iter().copied());
                heaps.note_option(left.map(|heap| heap as usize));
            }
            for (&taken, &least) in self.breaks.iter().filter(|&(taken, least)| taken + 2 * least <= heap as i64) {
                let total = heap - taken as usize;
                heaps.note_breaks(least as usize..=total / 2, total);
            }
            if !heaps.push_mex() {
                break;
            }
        }
        Ok(heaps.into_values())
    }
}
