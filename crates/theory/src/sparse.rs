//! The Grundy values of heaps that break in two, by the sparse-space method (Berlekamp, Conway and Guy).
//!
//! A mask divides the values in two, so that two common ones always add up to a rare one. A common value can then come
//! only from a pair with a rare heap, and those are few. A rare value needs a scan, which nearly always soon finds it.
//! The mask decides only the time.

use std::ops::{Range, RangeInclusive};

use hissho_base::{Result, memory};

/// Grundy values from here on are left to other methods.
const VALUES: usize = 1 << 15;
/// Pairs of heaps between two looks at whether a value has turned up.
const BLOCK: usize = 48;
/// After so many pairs, a scan only compares, which vector instructions do many times faster than it notes values.
const NOTED_PAIRS: usize = 512;
/// Until it has gone through all pairs so often.
const COMPARING_PASSES: usize = 6;

/// The values of the heaps from 0 on, and the options of the next one that have been noted so far.
pub struct Heaps {
    values: Vec<u16>,
    /// The same from its end backward, so that both pieces of a break are read forward.
    reversed: Vec<u16>,
    space: Space,
    /// For each value, one more than the last heap that had it among its options.
    seen_at: Vec<usize>,
    scans: Vec<Scan>,
}

/// Breaks of `total` whose values have not all been noted.
struct Scan {
    smaller: Range<usize>,
    total: usize,
    noted: usize,
    compared: usize,
}

impl Heaps {
    /// With room for `count` values.
    pub fn new(first_values: &[u16], count: usize) -> Result<Heaps> {
        let count = count.max(first_values.len());
        memory::ensure(count, 2 * size_of::<u16>())?;
        let mut values = Vec::with_capacity(count);
        values.extend(first_values);
        let mut reversed = vec![0; count];
        reversed.iter_mut().rev().zip(first_values).for_each(|(place, value)| *place = *value);
        Ok(Heaps { space: Space::of(&values), values, reversed, seen_at: vec![0; VALUES], scans: Vec::new() })
    }

    pub fn values(&self) -> &[u16] {
        &self.values
    }

    pub fn into_values(self) -> Vec<u16> {
        self.values
    }

    /// A move that leaves these heaps.
    #[inline]
    pub fn note_option(&mut self, heaps: impl IntoIterator<Item = usize>) {
        let value = heaps.into_iter().fold(0, |sum, heap| sum ^ self.values[heap]);
        self.seen_at[usize::from(value)] = self.values.len() + 1;
    }

    /// The moves that leave one of these pieces, and the rest of `total`.
    pub fn note_breaks(&mut self, pieces: RangeInclusive<usize>, total: usize) {
        let (first, last) = pieces.into_inner();
        let half = total / 2;
        for mut smaller in [first..last.min(half) + 1, total - last..(total - first).min(half) + 1] {
            for scan in self.scans.iter().filter(|scan| scan.total == total) {
                if scan.smaller.contains(&smaller.start) {
                    smaller.start = scan.smaller.end;
                }
            }
            if smaller.is_empty() {
                continue;
            }
            for pieces in [smaller.clone(), total + 1 - smaller.end..total + 1 - smaller.start] {
                let [first, end] = [pieces.start, pieces.end].map(|at| self.space.rare.partition_point(|it| it.0 < at));
                mark_breaks(&self.space.rare[first..end], &self.values, total, &mut self.seen_at);
            }
            self.scans.push(Scan { smaller, total, noted: 0, compared: 0 });
        }
    }

    /// Gives the next heap the least value that none of its options has, and says whether that is small enough.
    pub fn push_mex(&mut self) -> bool {
        let Some(value) = (0..VALUES).find(|&value| self.is_missing(value)) else { return false };
        let heap = self.values.len();
        let place = self.reversed.len() - 1 - heap;
        self.scans.clear();
        self.values.push(value as u16);
        self.reversed[place] = value as u16;
        if self.values.len().is_power_of_two() {
            self.space = Space::of(&self.values);
        } else if self.space.mask != 0 && !self.space.is_common(value, heap) {
            self.space.rare.push((heap, value as u16));
        }
        true
    }

    #[inline]
    fn is_missing(&mut self, value: usize) -> bool {
        let stamp = self.values.len() + 1;
        self.seen_at[value] != stamp && !self.finds(value, stamp)
    }

    fn finds(&mut self, value: usize, stamp: usize) -> bool {
        let Heaps { values, reversed, space, seen_at, scans } = self;
        let could_have_it = |scan: &&mut Scan| !scan.smaller.is_empty() && !space.is_common(value, scan.total);
        let pairs = |pieces: Range<usize>, total: usize| {
            let others = reversed.len() - 1 + pieces.start - total;
            [&values[pieces.clone()], &reversed[others..][..pieces.len()]]
        };
        let only_compares =
            |scan: &Scan| scan.noted >= NOTED_PAIRS && scan.compared < COMPARING_PASSES * scan.smaller.len();
        while let Some(scan) =
            scans.iter_mut().filter(could_have_it).filter(|it| !only_compares(it)).min_by_key(|it| it.noted)
        {
            let end = (scan.smaller.start + BLOCK + scan.noted / 4).min(scan.smaller.end);
            let [lefts, rights] = pairs(scan.smaller.start..end, scan.total);
            lefts.iter().zip(rights).for_each(|(a, b)| seen_at[usize::from(a ^ b) % VALUES] = stamp);
            scan.noted += lefts.len();
            scan.smaller.start = end;
            if seen_at[value] == stamp {
                return true;
            }
        }
        scans.iter_mut().filter(could_have_it).any(|scan| {
            let found = position_of(value as u16, pairs(scan.smaller.clone(), scan.total));
            scan.compared += found.unwrap_or(scan.smaller.len());
            found.is_some()
        })
    }
}

/// About where the `xor` of a pair is the value.
fn position_of(value: u16, [lefts, rights]: [&[u16]; 2]) -> Option<usize> {
    const CHUNK: usize = 256;
    let has_it =
        |(lefts, rights): (&[u16], &[u16])| lefts.iter().zip(rights).fold(false, |is, (a, b)| is | (a ^ b == value));
    lefts.chunks(CHUNK).zip(rights.chunks(CHUNK)).position(has_it).map(|chunks| (chunks + 1) * CHUNK)
}

/// Notes the value of each way to break `total` in two that leaves one of these rare heaps. This is the hottest
/// loop, and in a function of its own its slices are known not to overlap.
#[inline(never)]
fn mark_breaks(rare: &[(usize, u16)], values: &[u16], total: usize, seen_at: &mut [usize]) {
    let seen_at = &mut seen_at[..VALUES];
    let stamp = values.len() + 1;
    for &(left, value) in rare {
        seen_at[usize::from(value ^ values[total - left]) % VALUES] = stamp;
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
