//! A finite commutative monoid with lost elements, and an element for each heap: a guess at a quotient.

use hissho_base::{Result, memory, watch};

use crate::Sum;

/// 0 is the identity.
pub type Element = u32;

/// Its heaps, descending. A heap's moves lead to earlier heaps alone, so every option is less than its position.
pub type Position = Vec<u32>;

#[derive(Clone)]
pub struct Monoid {
    /// Row by row.
    pub products: Vec<Element>,
    pub is_lost: Vec<bool>,
    /// The least position of each element, ascending.
    pub least: Vec<Position>,
    pub of_heaps: Vec<Element>,
}

impl Monoid {
    pub fn trivial() -> Monoid {
        Monoid { products: vec![0], is_lost: vec![false], least: vec![Position::new()], of_heaps: Vec::new() }
    }

    pub fn order(&self) -> usize {
        self.is_lost.len()
    }

    /// What it makes of each element.
    #[inline]
    pub fn row(&self, element: Element) -> &[Element] {
        &self.products[element as usize * self.order()..][..self.order()]
    }

    #[inline]
    pub fn product(&self, a: Element, b: Element) -> Element {
        self.products[a as usize * self.order() + b as usize]
    }

    pub fn of_sum(&self, heaps: &Sum) -> Element {
        heaps.iter().fold(0, |product, &heap| self.product(product, self.of_heaps[heap as usize]))
    }
}

/// All that the generators make, each with its least position, in that order. Elements lie below `bound`.
pub fn generated(
    generators: impl IntoIterator<Item = Element>,
    bound: usize,
    product: impl Fn(Element, Element) -> Element,
) -> Result<Vec<(Element, Position)>> {
    memory::ensure(bound, 1)?;
    let mut is_met = vec![false; bound];
    is_met[0] = true;
    let mut met = vec![(0, Position::new())];
    for (index, generator) in generators.into_iter().enumerate() {
        let mut next = if is_met[generator as usize] { met.len() } else { 0 };
        while let Some((element, position)) = met.get(next) {
            watch::check()?;
            let element = product(*element, generator);
            if !std::mem::replace(&mut is_met[element as usize], true) {
                let position = [&[index as u32], &position[..]].concat();
                memory::push(&mut met, (element, position))?;
            }
            next += 1;
        }
    }
    Ok(met)
}
