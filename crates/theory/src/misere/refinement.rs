//! A better monoid, from the least position at which one fails (Plambeck and Siegel, 2008).
//!
//! The new one also counts that position's heaps, which sets it apart from all lesser ones. Each element then takes the outcome of
//! its least position, and those that no sum tells apart are merged. So the least failure grows each time.

use hashbrown::HashMap;
use hissho_base::{Result, memory, watch};

use super::monoid::{Element, Monoid, Position, generated};
use crate::{Meter, Sum};

/// For the monoid before it is merged.
const MOST_COUNTED_ELEMENTS: usize = 1 << 24;

/// How many copies of one heap there are: exactly below `exact`, and from there on but for a period.
struct Counter {
    heap: u32,
    exact: u32,
    period: u32,
}

/// An element is a number whose lowest digits are the counts, and whose highest is an element of the former monoid.
struct Counted<'a> {
    former: &'a Monoid,
    counters: Vec<Counter>,
}

impl Counted<'_> {
    fn product(&self, mut a: Element, mut b: Element) -> Element {
        let mut counts = 0;
        let mut place = 1;
        for &Counter { exact, period, .. } in &self.counters {
            let base = exact + period;
            let count = a % base + b % base;
            counts += place * if count < base { count } else { exact + (count - exact) % period };
            place *= base;
            a /= base;
            b /= base;
        }
        counts + place * self.former.product(a, b)
    }

    fn of_heap(&self, heap: u32) -> Element {
        let digit = |high: Element, it: &Counter| high * (it.exact + it.period) + u32::from(it.heap == heap);
        self.counters.iter().rev().fold(self.former.of_heaps[heap as usize], digit)
    }
}

/// Nearly all quotients repeat with the period 2. Where counting so has long failed, others get their turn.
fn period_for(copies: u32) -> u32 {
    if copies < 8 { 2 } else { 2 * (1 + copies % 6) }
}

/// Nothing if it would have more than `most` elements.
pub fn refined(
    former: &Monoid,
    heaps: &[Vec<Sum>],
    failure: &Position,
    most: usize,
    meter: Meter,
) -> Result<Option<Monoid>> {
    let counter = |run: &[u32]| Counter { heap: run[0], exact: run.len() as u32, period: period_for(run.len() as u32) };
    let counted = Counted { former, counters: failure.chunk_by(u32::eq).map(counter).collect() };
    let bound =
        counted.counters.iter().fold(former.order(), |all, it| all.saturating_mul((it.exact + it.period) as usize));
    if bound > MOST_COUNTED_ELEMENTS {
        return Ok(None);
    }
    memory::ensure(bound, 2 * size_of::<Element>())?;
    let product = |a, b| counted.product(a, b);
    let of_heaps: Vec<_> = (0..heaps.len() as u32).map(|heap| counted.of_heap(heap)).collect();
    let members = generated(of_heaps.iter().copied(), bound, product)?;
    let mut places = vec![0; bound];
    members.iter().enumerate().for_each(|(place, member)| places[member.0 as usize] = place as u32);
    let place_of = |element: Element| places[element as usize] as usize;

    let is_lost = outcomes(&counted, heaps, &of_heaps, &members, &place_of, meter)?;
    let generators: Vec<_> = members.iter().filter(|it| it.1.len() == 1).map(|it| it.0).collect();
    let mut steps = Vec::new();
    memory::reserve(&mut steps, members.len() * generators.len())?;
    for (element, _) in &members {
        steps.extend(generators.iter().map(|&generator| places[product(*element, generator) as usize]));
    }
    let classes = indistinguishable(&is_lost, &steps, meter)?;

    let mut firsts = Vec::new();
    for (place, &class) in classes.iter().enumerate() {
        firsts.extend((class as usize == firsts.len()).then_some(place));
    }
    if firsts.len() > most {
        return Ok(None);
    }
    meter(firsts.len().pow(2) / 4)?;
    memory::ensure(firsts.len().pow(2), size_of::<Element>())?;
    let class_of = |element| classes[place_of(element)];
    let mut monoid = Monoid {
        products: (0..firsts.len() as Element).collect(),
        is_lost: firsts.iter().map(|&place| is_lost[place]).collect(),
        least: firsts.iter().map(|&place| members[place].1.clone()).collect(),
        of_heaps: of_heaps.iter().map(|&element| class_of(element)).collect(),
    };
    // A row is that of its position's other heaps, and one step more.
    for &place in &firsts[1..] {
        let position = &members[place].1;
        let rest = class_of(position[1..].iter().fold(0, |all, &heap| product(all, of_heaps[heap as usize])));
        let generator = generators.iter().position(|&it| it == of_heaps[position[0] as usize]).unwrap_or_default();
        for at in rest as usize * firsts.len()..(rest as usize + 1) * firsts.len() {
            let step = steps[firsts[monoid.products[at] as usize] * generators.len() + generator];
            monoid.products.push(classes[step as usize]);
        }
    }
    Ok(Some(monoid))
}

/// Of each member's least position, going by the members before it.
fn outcomes(
    counted: &Counted,
    heaps: &[Vec<Sum>],
    of_heaps: &[Element],
    members: &[(Element, Position)],
    place_of: &dyn Fn(Element) -> usize,
    meter: Meter,
) -> Result<Vec<bool>> {
    let of_sum = |sum: &[u32]| sum.iter().fold(0, |all, &heap| counted.product(all, of_heaps[heap as usize]));
    let mut options = HashMap::<u32, Vec<Element>>::new();
    let mut is_lost = vec![false];
    for (_, position) in &members[1..] {
        watch::check()?;
        let mut has_winning_move = false;
        for at in (0..position.len()).filter(|&at| at == 0 || position[at] != position[at - 1]) {
            let rest = counted.product(of_sum(&position[..at]), of_sum(&position[at + 1..]));
            let options = options.entry(position[at]).or_insert_with(|| {
                let mut all: Vec<_> = heaps[position[at] as usize].iter().map(|sum| of_sum(sum)).collect();
                all.sort_unstable();
                all.dedup();
                all
            });
            meter(options.len() + position.len())?;
            has_winning_move = options.iter().any(|&option| is_lost[place_of(counted.product(rest, option))]);
            if has_winning_move {
                break;
            }
        }
        is_lost.push(!has_winning_move);
    }
    Ok(is_lost)
}

/// Moore's minimisation. `steps` has a row for each member, and the classes are numbered as they first come.
fn indistinguishable(is_lost: &[bool], steps: &[u32], meter: Meter) -> Result<Vec<u32>> {
    let width = steps.len() / is_lost.len();
    let mut classes: Vec<u32> = is_lost.iter().map(|&is_lost| is_lost.into()).collect();
    let mut count = 0;
    loop {
        let before = count;
        for generator in 0..width {
            watch::check()?;
            meter(classes.len())?;
            let mut numbers = HashMap::new();
            let number = |(member, &class): (usize, &u32)| {
                let next = numbers.len() as u32;
                *numbers.entry((class, classes[steps[member * width + generator] as usize])).or_insert(next)
            };
            classes = classes.iter().enumerate().map(number).collect();
            count = numbers.len();
        }
        if count == before {
            return Ok(classes);
        }
    }
}
