//! A symmetry as what it does to each slot.

use std::sync::Arc;

use hissho_language::value::State;

use super::candidates::Candidate;
use crate::budget::Attempt;
use crate::circuit::{Bit, Content, Point, Slot};
use crate::samples::Player;
use crate::shape::Shape;

/// It can be undone: no two slots have one source, and no two values one image.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SlotMap {
    /// For each slot of the image.
    pub sources: Vec<Source>,
    pub flips_turn: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    pub slot: Slot,
    /// The image of each value. A counter has none, and stays as it is.
    values: Arc<[usize]>,
}

impl Source {
    pub fn image(&self, value: i64) -> i64 {
        if self.values.is_empty() { value } else { self.values[value as usize] as i64 }
    }
}

/// What probing a candidate shows.
pub enum Probed {
    Map(SlotMap),
    /// An image that the shape has no room for.
    Outside(State),
    /// It does not just move and rename the values of slots.
    Tangled,
}

impl SlotMap {
    pub fn identity(sizes: &[usize]) -> SlotMap {
        let sources = sizes.iter().enumerate().map(|(slot, &size)| Source { slot, values: (0..size).collect() });
        SlotMap { sources: sources.collect(), flips_turn: false }
    }

    pub fn apply(&self, point: &[i64]) -> Point {
        self.sources.iter().map(|source| source.image(point[source.slot])).collect()
    }

    pub fn apply_to_contents(&self, contents: &[Content]) -> Vec<Content> {
        let image = |source: &Source| match &contents[source.slot] {
            Content::OneOf(bits) if !source.values.is_sorted() => {
                let mut renamed = vec![Bit::FALSE; bits.len()];
                source.values.iter().zip(bits.iter()).for_each(|(&value, &bit)| renamed[value] = bit);
                Content::OneOf(renamed.into())
            }
            content => content.clone(),
        };
        self.sources.iter().map(image).collect()
    }

    pub fn then(&self, next: &SlotMap) -> SlotMap {
        let through = |outer: &Source| {
            let inner = &self.sources[outer.slot];
            Source { slot: inner.slot, values: inner.values.iter().map(|&value| outer.values[value]).collect() }
        };
        SlotMap { sources: next.sources.iter().map(through).collect(), flips_turn: self.flips_turn != next.flips_turn }
    }

    /// Changes one slot of the root at a time, and sees which slot of the image follows. The result is only a guess.
    pub fn probe(player: &Player, shape: &Shape, candidate: &Candidate) -> Attempt<Probed> {
        let sizes = shape.sizes();
        let turn = player.root.state.turn;
        let image_of = |point: &[i64]| -> Attempt<Result<(Point, usize), Probed>> {
            player.budget.spend(4 * point.len())?;
            let Some(state) = shape.state(point, turn) else { return Ok(Err(Probed::Tangled)) };
            let Some(image) = candidate.image(player, &state)? else { return Ok(Err(Probed::Tangled)) };
            Ok(shape.point(&image).map(|point| (point, image.turn)).ok_or(Probed::Outside(image)))
        };
        let Some(base) = shape.point(&player.root.state) else { return Ok(Probed::Tangled) };
        let (base_image, image_turn) = match image_of(&base)? {
            Ok(found) => found,
            Err(probed) => return Ok(probed),
        };
        let mut sources: Vec<Option<Source>> = vec![None; sizes.len()];
        for (slot, &size) in sizes.iter().enumerate().filter(|(_, size)| **size != 1) {
            let mut images = Vec::new();
            for value in if size == 0 { vec![base[slot] ^ 1] } else { (0..size as i64).collect() } {
                let mut point = base.clone();
                point[slot] = value;
                match if point == base { Ok((base_image.clone(), turn)) } else { image_of(&point)? } {
                    Ok((image, _)) => images.push(image),
                    Err(probed) => return Ok(probed),
                }
            }
            let follows = |target: &Slot| images.iter().any(|image| image[*target] != base_image[*target]);
            let [target] = (0..sizes.len()).filter(follows).collect::<Vec<_>>()[..] else { return Ok(Probed::Tangled) };
            sources[target] =
                Some(Source { slot, values: images[..size].iter().map(|it| it[target] as usize).collect() });
        }
        let unmoved = SlotMap::identity(&sizes).sources;
        let sources = sources.into_iter().zip(unmoved).map(|(found, unmoved)| found.unwrap_or(unmoved)).collect();
        let map = SlotMap { sources, flips_turn: image_turn != turn };
        Ok(if map.is_bijection(&sizes) { Probed::Map(map) } else { Probed::Tangled })
    }

    fn is_bijection(&self, sizes: &[usize]) -> bool {
        let is_permutation = |mut items: Vec<usize>, size: usize| {
            items.sort_unstable();
            items.into_iter().eq(0..size)
        };
        let renames = |(source, &size): (&Source, &usize)| {
            sizes[source.slot] == size && is_permutation(source.values.to_vec(), size)
        };
        is_permutation(self.sources.iter().map(|source| source.slot).collect(), sizes.len())
            && self.sources.iter().zip(sizes).all(renames)
    }

    /// Whether it takes each class of slots onto a class, with one renaming for all its slots.
    pub fn keeps(&self, classes: &[std::ops::Range<Slot>]) -> bool {
        classes.iter().all(|class| {
            let sources = &self.sources[class.clone()];
            let holds_all = |other: &std::ops::Range<Slot>| {
                other.len() == class.len() && sources.iter().all(|it| other.contains(&it.slot))
            };
            sources.iter().all(|source| source.values == sources[0].values) && classes.iter().any(holds_all)
        })
    }
}
