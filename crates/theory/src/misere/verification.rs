//! Whether a monoid gives the outcome of every sum of heaps. This is the one step that a quotient rests on.
//!
//! It does just when no move leads from a lost element to a lost one, and every other position with a move has one to a lost
//! element. All that matters of a position is its *profile*, and there are finitely many of those.

use hashbrown::HashSet;
use hissho_base::{Result, memory, watch};

use super::monoid::{Element, Monoid, Position};
use crate::{Meter, Sum};

/// A bit for each element.
pub type Elements = Box<[u64]>;

fn elements(members: impl ExactSizeIterator<Item = bool>) -> Elements {
    let mut words = vec![0; members.len().div_ceil(64)];
    members.enumerate().for_each(|(at, is_member)| words[at / 64] |= u64::from(is_member) << (at % 64));
    words.into()
}

#[inline]
fn has(set: &[u64], element: Element) -> bool {
    set[element as usize / 64] >> (element % 64) & 1 == 1
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Profile {
    pub element: Element,
    /// The elements beside which some move in it leads to a lost one.
    pub wins_beside: Elements,
}

/// The verification of a monoid, as far as some heap.
#[derive(Clone)]
pub struct Verifier {
    /// For each element, those beside which it is lost.
    lost_beside: Vec<Elements>,
    /// Each with its least position, ascending. One that wins wherever an earlier one of its element does is left out.
    profiles: Vec<(Profile, Position)>,
    by_element: Vec<Vec<usize>>,
    heaps: HashSet<Profile>,
}

impl Verifier {
    pub fn new(monoid: &Monoid) -> Verifier {
        let lost_beside = |element| elements(monoid.row(element).iter().map(|&it| monoid.is_lost[it as usize]));
        let ended = Profile { element: 0, wins_beside: vec![0; monoid.order().div_ceil(64)].into() };
        let mut by_element = vec![Vec::new(); monoid.order()];
        by_element[0].push(0);
        Verifier {
            lost_beside: (0..monoid.order() as Element).map(lost_beside).collect(),
            profiles: vec![(ended, Position::new())],
            by_element,
            heaps: HashSet::new(),
        }
    }

    pub fn wins_beside(&self, monoid: &Monoid, moves: &[Sum]) -> Elements {
        let mut all = self.profiles[0].0.wins_beside.clone();
        for sum in moves {
            let lost = &self.lost_beside[monoid.of_sum(sum) as usize];
            all.iter_mut().zip(lost).for_each(|(word, more)| *word |= more);
        }
        all
    }

    /// The least position that counts as lost, though a move in this heap leads to another such.
    pub fn false_loss(&self, monoid: &Monoid, heap: u32, profile: &Profile) -> Option<Position> {
        let both = profile.wins_beside.iter().zip(&self.lost_beside[profile.element as usize]).map(|(a, b)| a & b);
        let (at, word) = both.enumerate().find(|it| it.1 != 0)?;
        let mut position = monoid.least[64 * at + word.trailing_zeros() as usize].clone();
        position.insert(position.partition_point(|&other| other > heap), heap);
        Some(position)
    }

    /// Takes in the next heap, unless a position that it is the last of counts as won and has no move to a lost one. Then
    /// gives the least such, and stays as it was.
    pub fn false_win(&mut self, monoid: &Monoid, heap: u32, own: &Profile, meter: Meter) -> Result<Option<Position>> {
        if self.heaps.contains(own) {
            return Ok(None);
        }
        let before = self.profiles.len();
        let found = self.extend(monoid, heap, own, meter);
        if matches!(found, Ok(None)) {
            self.heaps.insert(own.clone());
        } else {
            self.profiles.drain(before..).for_each(|(it, _)| _ = self.by_element[it.element as usize].pop());
        }
        found
    }

    fn extend(&mut self, monoid: &Monoid, heap: u32, own: &Profile, meter: Meter) -> Result<Option<Position>> {
        let mut next = 0;
        while let Some((rest, position)) = self.profiles.get(next) {
            watch::check()?;
            next += 1;
            let element = monoid.product(rest.element, own.element);
            let rivals = &self.by_element[element as usize];
            meter(8 + monoid.order() / 8 + rivals.len())?;
            let products = monoid.row(own.element).iter().zip(monoid.row(rest.element));
            let wins_beside = elements(products.map(|(&a, &b)| has(&rest.wins_beside, a) | has(&own.wins_beside, b)));
            let position = || [&[heap], &position[..]].concat();
            if !monoid.is_lost[element as usize] && !has(&wins_beside, 0) {
                return Ok(Some(position()));
            }
            let is_harder = |&rival: &usize| {
                self.profiles[rival].0.wins_beside.iter().zip(&wins_beside).all(|(few, many)| few & !many == 0)
            };
            if !rivals.iter().any(is_harder) {
                let entry = (Profile { element, wins_beside }, position());
                memory::push(&mut self.profiles, entry)?;
                self.by_element[element as usize].push(self.profiles.len() - 1);
            }
        }
        Ok(None)
    }

    /// The element of an earlier heap with just such moves.
    pub fn element_like(&self, wins_beside: &Elements) -> Option<Element> {
        self.heaps.iter().find(|heap| heap.wins_beside == *wins_beside).map(|heap| heap.element)
    }

    /// The least position of all whose outcome the monoid gives wrongly.
    pub fn least_failure(&mut self, monoid: &Monoid, heaps: &[Vec<Sum>], meter: Meter) -> Result<Option<Position>> {
        let mut false_win = None;
        let mut false_losses = Vec::new();
        for (heap, moves) in (0..).zip(heaps).filter(|heap| !heap.1.is_empty()) {
            meter(moves.len())?;
            let element = monoid.of_heaps[heap as usize];
            let profile = Profile { element, wins_beside: self.wins_beside(monoid, moves) };
            false_losses.extend(self.false_loss(monoid, heap, &profile));
            if false_win.is_none() {
                false_win = self.false_win(monoid, heap, &profile, meter)?;
            }
        }
        Ok(false_losses.into_iter().chain(false_win).min())
    }
}
