//! The misère quotient of some parts and all that they lead to.

use hashbrown::{HashMap, HashSet};
use hissho_base::{Result, memory};
use hissho_rules::{PartId, Parts};
use hissho_theory::misere::{Element, Quotient};
use hissho_theory::{Meter, Sum};

/// Why a part is not in the quotient.
#[derive(Clone, Copy)]
pub enum Obstacle {
    /// Play can lead back to this part.
    Cycle(PartId),
    /// This part would make it too large.
    Size(PartId),
}

#[derive(Default)]
pub struct PartQuotient {
    pub quotient: Quotient,
    heaps: HashMap<PartId, u32>,
}

impl PartQuotient {
    /// If it has all of them.
    pub fn element_of(&self, parts: &[PartId]) -> Option<Element> {
        self.sum_of(parts).map(|sum| self.quotient.element_of(&sum))
    }

    fn sum_of(&self, parts: &[PartId]) -> Option<Sum> {
        parts.iter().map(|part| self.heaps.get(part).copied()).collect()
    }

    /// With up to `most` elements. What has been added before a failure stays.
    pub fn add(&mut self, parts: &mut dyn Parts, root: PartId, most: usize, meter: Meter) -> Result<Option<Obstacle>> {
        let mut waiting = vec![root];
        let mut open = HashSet::new();
        while let Some(&part) = waiting.last() {
            if self.heaps.contains_key(&part) {
                waiting.pop();
                continue;
            }
            let options = parts.options(part)?;
            let Some(moves) = options.iter().map(|option| self.sum_of(&option.alive)).collect() else {
                if !open.insert(part) {
                    return Ok(Some(Obstacle::Cycle(part)));
                }
                let mut missing: Vec<_> = options.iter().flat_map(|option| &option.alive).copied().collect();
                missing.retain(|part| !self.heaps.contains_key(part));
                // The least first, as heaps are taken.
                missing.sort_by(|&a, &b| parts.order(b, a));
                missing.dedup();
                memory::reserve(&mut waiting, missing.len())?;
                waiting.extend(missing);
                continue;
            };
            let Some(heap) = self.quotient.add(moves, most, meter)? else { return Ok(Some(Obstacle::Size(part))) };
            self.heaps.insert(part, heap);
        }
        Ok(None)
    }
}
