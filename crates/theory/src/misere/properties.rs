//! Quotients and genera against minimax on whole sums.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use hissho_base::Result;

use super::{Genus, Quotient};
use crate::Sum;

struct Minimax {
    heaps: Vec<Vec<Sum>>,
    lost: HashMap<Sum, bool>,
}

impl Minimax {
    fn options(&self, position: &Sum) -> Vec<Sum> {
        let after = |at: usize, left: &Sum| {
            let mut option: Sum = position[..at].iter().chain(&position[at + 1..]).chain(left).copied().collect();
            option.sort_unstable();
            option
        };
        let within = |at: usize| self.heaps[position[at] as usize].iter().map(move |left| after(at, left));
        (0..position.len()).flat_map(within).collect()
    }

    fn is_lost(&mut self, position: &Sum) -> bool {
        if let Some(&known) = self.lost.get(position) {
            return known;
        }
        let options = self.options(position);
        let is_lost = !options.is_empty() && !options.iter().any(|option| self.is_lost(option));
        self.lost.insert(position.clone(), is_lost);
        is_lost
    }
}

fn random_heaps(chance: &mut Rng, first: u32, count: u32) -> Vec<Vec<Sum>> {
    let sum = |chance: &mut Rng, heap| (0..1 + chance.usize(..5) / 4).map(|_| chance.u32(..heap)).collect();
    (first..first + count).map(|heap| (0..chance.usize(1..4)).map(|_| sum(chance, heap)).collect()).collect()
}

#[test]
fn a_quotient_gives_every_outcome_and_has_no_spare_element() -> Result<()> {
    let mut largest = 0;
    for seed in 0..150 {
        let mut chance = Rng::with_seed(seed);
        let mut heaps = [vec![Vec::new()], random_heaps(&mut chance, 1, 9)].concat();
        let mut quotient = Quotient::default();
        let added =
            heaps.iter().take_while(|moves| matches!(quotient.add(moves.to_vec(), 60, &|_| Ok(())), Ok(Some(_))));
        heaps.truncate(added.count());
        let count = heaps.len() as u32;
        let mut minimax = Minimax { heaps, lost: HashMap::new() };
        for _ in 0..60 {
            let position: Sum = (0..chance.usize(..7)).map(|_| chance.u32(..count)).collect();
            assert_eq!(quotient.is_lost(quotient.element_of(&position)), minimax.is_lost(&position), "seed {seed}");
        }
        let monoid = &quotient.monoid;
        let outcomes = |element| monoid.row(element).iter().map(|&it| quotient.is_lost(it)).collect::<Vec<_>>();
        assert_eq!((0..monoid.order() as u32).map(outcomes).collect::<BTreeSet<_>>().len(), monoid.order());
        assert_eq!(BTreeSet::from_iter(quotient.presentation()?.words).len(), monoid.order());
        largest = largest.max(monoid.order());
    }
    assert!(largest > 20);
    Ok(())
}

#[test]
fn a_genus_names_the_nim_heap_that_makes_each_sum_lost() {
    const NIM: u32 = 12;
    for seed in 0..60 {
        let mut chance = Rng::with_seed(seed);
        let nim = (0..NIM).map(|heap| (0..heap).map(|left| Sum::from_slice(&[left])).collect()).collect();
        let mut heaps = [nim, random_heaps(&mut chance, NIM, 8)].concat();
        heaps.iter_mut().skip(NIM as usize).flatten().for_each(|left| {
            left.truncate(1);
            left[0] = if left[0] < NIM { left[0] % 4 } else { left[0] };
        });
        let mut genera = Vec::<Genus>::new();
        for moves in &heaps {
            let genus = Genus::of_options(&moves.iter().map(|left| &genera[left[0] as usize]).collect::<Vec<_>>());
            genera.push(genus);
        }
        let mut minimax = Minimax { heaps, lost: HashMap::new() };
        for ((heap, genus), twos) in (0..).zip(&genera).flat_map(|it| std::iter::repeat(it).zip(0..7)) {
            let position = [heap, genus.beside(twos)].into_iter().chain(std::iter::repeat_n(2, twos)).collect();
            assert!(minimax.is_lost(&position), "seed {seed}");
        }
        assert_eq!([0, 1, 2, 10].map(|heap| genera[heap].to_string()), ["0^120", "1^031", "2^20", "10^(10,8)"]);
    }
}
