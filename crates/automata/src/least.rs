//! The least number that an automaton accepts on a track, found without determinising.

use num_bigint::BigInt;

use crate::{Automaton, Order, Track};

impl Automaton {
    /// With any numbers on the other tracks.
    pub fn least(&self, track: Track) -> Option<BigInt> {
        let table = self.table();
        let Some(row) = table.tracks.iter().position(|&it| it == track) else {
            return (!self.is_empty()).then(BigInt::default);
        };
        if self.is_empty() {
            return None;
        }
        // The edges run from the highest digit down, whatever the order of reading.
        let is_downward = table.system.order == Order::HighestFirst;
        let digits: Vec<_> = (0..table.letters()).filter_map(|it| table.system.spelt(it, row + 1).last()).collect();
        let mut edges = Vec::new();
        for from in 0..table.states() {
            for (&to, &digit) in table.row(from).iter().zip(&digits) {
                edges.push(if is_downward { (from, digit, to as usize) } else { (to as usize, digit, from) });
            }
        }
        edges.sort_unstable();
        edges.dedup();
        let start: Vec<_> = (0..table.states()).map(|state| state == 0).collect();
        let ends = table.is_accepting.clone();
        let (mut here, ends) = if is_downward { (start, ends) } else { (ends, start) };
        let after = |states: &[bool], wanted: usize| {
            let mut reached = vec![false; states.len()];
            edges.iter().filter(|edge| edge.1 == wanted).for_each(|&(from, _, to)| reached[to] |= states[from]);
            reached
        };
        let meet = |a: &[bool], b: &[bool]| a.iter().zip(b).any(|(a, b)| a & b);

        // 1. The other tracks may be longer.
        while let grown = Vec::from_iter(after(&here, 0).iter().zip(&here).map(|(a, b)| a | b))
            && grown != here
        {
            here = grown;
        }
        // 2. The fewest digits, with the states from which each smaller count leads to an end.
        let mut ending_in = vec![ends];
        while let Some(last) = ending_in.last().filter(|last| !meet(last, &here)) {
            let mut before = vec![false; last.len()];
            edges.iter().for_each(|&(from, _, to)| before[from] |= last[to]);
            ending_in.push(before);
        }
        ending_in.pop();
        // 3. The least digit at each place.
        let numeration = table.system.numeration;
        let places: Vec<_> = numeration.places().take(ending_in.len()).collect();
        let mut number = BigInt::default();
        for (place, ends) in places.iter().zip(&ending_in).rev() {
            let digit = (0..numeration.radix()).find(|&digit| meet(&after(&here, digit), ends))?;
            here = after(&here, digit);
            number += place * digit;
        }
        Some(number)
    }
}
