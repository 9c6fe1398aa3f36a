//! All the symmetries that follow from those that are proved.

use std::ops::Range;

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use super::SlotMap;
use crate::circuit::{Point, Slot};

/// A canonical key takes an image by each.
const MOST_MAPS: usize = 48;

/// Each symmetry is one of the maps, and then some shuffle within the classes.
#[derive(Clone)]
pub struct Group {
    /// Items of a list that may stand in any order.
    classes: Vec<Range<Slot>>,
    /// The identity comes first.
    maps: IndexSet<SlotMap, FixedState>,
    pub(crate) generators: Vec<SlotMap>,
}

impl Group {
    pub(crate) fn trivial(sizes: &[usize]) -> Group {
        Group { classes: Vec::new(), maps: IndexSet::from_iter([SlotMap::identity(sizes)]), generators: Vec::new() }
    }

    pub fn classes(&self) -> &[Range<Slot>] {
        &self.classes
    }

    /// The identity comes first. Those that keep the turn are a group of their own.
    pub fn maps(&self, may_flip_turn: bool) -> impl Iterator<Item = &SlotMap> {
        self.maps.iter().filter(move |map| may_flip_turn || !map.flips_turn)
    }

    pub fn count_generators(&self) -> usize {
        self.generators.len()
    }

    pub fn is_trivial(&self) -> bool {
        self.generators.is_empty()
    }

    /// Each of its classes is as long as such swaps make it, once all have been added. They come before any other map.
    pub(crate) fn add_swap_of_neighbours(&mut self, first: Slot, swap: SlotMap) {
        match self.classes.last_mut() {
            Some(class) if class.end == first + 1 => class.end += 1,
            _ => self.classes.push(first..first + 2),
        }
        self.generators.push(swap);
    }

    /// The group with one more map, unless that adds nothing or too much.
    pub(crate) fn with(&self, map: &SlotMap) -> Option<Group> {
        if !map.keeps(&self.classes) || self.maps.contains(&self.unshuffled(map.clone())) {
            return None;
        }
        let mut larger = self.clone();
        larger.generators.push(map.clone());
        let mut next = 0;
        while let Some(member) = larger.maps.get_index(next).cloned() {
            larger.maps.extend(larger.generators.iter().map(|generator| self.unshuffled(member.then(generator))));
            if larger.maps.len() > MOST_MAPS {
                return None;
            }
            next += 1;
        }
        Some(larger)
    }

    fn unshuffled(&self, mut map: SlotMap) -> SlotMap {
        self.classes.iter().for_each(|class| map.sources[class.clone()].sort());
        map
    }

    /// One image for each map, with its classes sorted, and its turn.
    pub fn images(&self, point: &[i64], turn: usize, may_flip_turn: bool) -> impl Iterator<Item = (Point, usize)> {
        self.maps(may_flip_turn).map(move |map| {
            let mut image = map.apply(point);
            self.classes.iter().for_each(|class| image[class.clone()].sort_unstable());
            (image, turn ^ usize::from(map.flips_turn))
        })
    }
}
