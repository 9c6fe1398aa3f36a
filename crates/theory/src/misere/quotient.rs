//! The misère quotient of all sums of some heaps, which grows heap by heap.

use hissho_base::{Result, memory};

use super::monoid::{Element, Monoid};
use super::refinement::refined;
use super::verification::{Profile, Verifier};
use crate::{Meter, Sum};

/// It has always been verified.
pub struct Quotient {
    /// The moves of each.
    heaps: Vec<Vec<Sum>>,
    pub(super) monoid: Monoid,
    verifier: Verifier,
}

impl Default for Quotient {
    fn default() -> Quotient {
        let monoid = Monoid::trivial();
        Quotient { heaps: Vec::new(), verifier: Verifier::new(&monoid), monoid }
    }
}

impl Quotient {
    pub fn order(&self) -> usize {
        self.monoid.order()
    }

    pub fn element_of(&self, heaps: &Sum) -> Element {
        self.monoid.of_sum(heaps)
    }

    pub fn is_lost(&self, element: Element) -> bool {
        self.monoid.is_lost[element as usize]
    }

    /// Adds a heap whose moves leave earlier ones, and gives its number. Where that needs more than `most` elements on the way,
    /// or fails, the quotient stays as it was.
    pub fn add(&mut self, moves: Vec<Sum>, most: usize, meter: Meter) -> Result<Option<u32>> {
        let heap = self.heaps.len() as u32;
        let fitting = self.fitting_element(heap, &moves, meter)?;
        memory::push(&mut self.heaps, moves)?;
        let is_added = match fitting {
            Ok(element) => {
                self.monoid.of_heaps.push(element);
                Ok(true)
            }
            Err(nearest) => self.grow(nearest, most, meter),
        };
        if !matches!(is_added, Ok(true)) {
            self.heaps.pop();
        }
        Ok(is_added?.then_some(heap))
    }

    /// An element that is verified for the heap, or else the one that fails last.
    fn fitting_element(&mut self, heap: u32, moves: &[Sum], meter: Meter) -> Result<Result<Element, Element>> {
        let wins_beside = self.verifier.wins_beside(&self.monoid, moves);
        if moves.is_empty() {
            return Ok(Ok(0));
        } else if let Some(element) = self.verifier.element_like(&wins_beside) {
            return Ok(Ok(element));
        }
        let mut profile = Profile { element: 0, wins_beside };
        let mut nearest = (Vec::new(), 0);
        for element in 0..self.order() as Element {
            profile.element = element;
            if self.verifier.false_loss(&self.monoid, heap, &profile).is_some() {
                continue;
            }
            match self.verifier.false_win(&self.monoid, heap, &profile, meter)? {
                Some(failure) => nearest = nearest.max((failure, element)),
                None => return Ok(Ok(element)),
            }
        }
        Ok(Err(nearest.1))
    }

    fn grow(&mut self, guess: Element, most: usize, meter: Meter) -> Result<bool> {
        let mut monoid = self.monoid.clone();
        monoid.of_heaps.push(guess);
        // Each round should add an element that stays.
        for _ in 0..most {
            let mut verifier = Verifier::new(&monoid);
            let Some(failure) = verifier.least_failure(&monoid, &self.heaps, meter)? else {
                self.monoid = monoid;
                self.verifier = verifier;
                return Ok(true);
            };
            let Some(better) = refined(&monoid, &self.heaps, &failure, most, meter)? else { break };
            monoid = better;
        }
        Ok(false)
    }
}
