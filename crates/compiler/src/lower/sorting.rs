//! Sorting. A few items go through a network of exchanges, with no branch and no memory.

use hissho_language::check::tree::{Binary, Collect};

use super::iterate::Source;
use super::sieves::slot_if;
use super::val::Val;
use super::{Flow, Lowerer};
use crate::ir::{FALSE, Interval, Memory, TRUE};
use crate::types::{MOST_ITEMS, Shape, Type};

const WIDEST_NETWORK: usize = 16;

/// The pairs of places that Batcher's merge exchange compares. It does not keep the order of ties.
fn merge_network(count: usize) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for level in 0..count.next_power_of_two().ilog2() {
        let run = 1 << level;
        for gap in (0..=level).rev().map(|power| 1 << power) {
            let is_compared = |low: &usize| {
                let is_one_merge = low / (2 * run) == (low + gap) / (2 * run);
                is_one_merge && (low & gap == 0) == (gap == run)
            };
            pairs.extend((0..count.saturating_sub(gap)).filter(is_compared).map(|low| (low, low + gap)));
        }
    }
    pairs
}

impl Lowerer<'_> {
    /// By insertion, which keeps the order of ties.
    pub fn sorted(&mut self, collection: &Val, by: Option<&Val>) -> Flow {
        if by.is_none()
            && let Some(items) = self.known_items(collection, MOST_ITEMS)
        {
            return Ok(Val::product(Shape::List, self.in_order(items)?));
        }
        let pairs =
            self.fold(&Source::Collection(collection.clone()), Val::of(Vec::new()), &mut |this, pairs, item| {
                let key = by.map_or(Ok(item.clone()), |by| this.call_on(by, item.clone()))?;
                let earlier =
                    this.fold(&Source::Collection(pairs.clone()), Val::of(1i64), &mut |this, count, pair| {
                        let other = this.unpack(&pair, 2)?.remove(0);
                        let is_later = this.precedes(&key, &other)?;
                        let is_earlier = this.ir.not(is_later);
                        this.binary(&count, Binary::Add, &this.int(is_earlier))
                    })?;
                this.splice(&pairs, &earlier, Some(&Val::product(Shape::Tuple, vec![key, item])))
            })?;
        self.fold(&Source::Collection(pairs), Val::of(Vec::new()), &mut |this, items, pair| {
            let item = this.unpack(&pair, 2)?.remove(1);
            this.appended(&items, item)
        })
    }

    /// Only neighbours are exchanged, so ties keep their order.
    fn in_order(&mut self, mut items: Vec<Val>) -> Flow<Vec<Val>> {
        for at in (1..items.len()).flat_map(|end| (1..=end).rev()) {
            let is_inverted = self.precedes(&items[at], &items[at - 1])?;
            let lower = self.select(is_inverted, &items[at], &items[at - 1])?;
            items[at] = self.select(is_inverted, &items[at - 1], &items[at])?;
            items[at - 1] = lower;
        }
        Ok(items)
    }

    /// The members of a short set that is written out, as a list. It is for those that cannot have a bit each.
    pub fn distinct_items(&mut self, set: &Val) -> Flow<Option<Val>> {
        if !matches!(&set.ty, Type::Product(Shape::Bag, items) if items.len() <= WIDEST_NETWORK) || !set.ty.is_plain() {
            return Ok(None);
        }
        let items = self.parts(set);
        let items = self.in_order(items)?;
        let mut slots = Vec::new();
        for (at, item) in items.iter().enumerate() {
            let is_repeat = if at > 0 { self.equal(&items[at - 1], item)? } else { FALSE };
            let slot = Val::product(Shape::Tuple, vec![item.clone()]);
            match self.ir.not(is_repeat) {
                FALSE => {}
                TRUE => slots.push(slot),
                is_there => slots.push(slot_if(is_there, slot)),
            }
        }
        Ok(Some(Val::product(Shape::Sieve(Collect::List), slots)))
    }

    /// By insertion, with no branch on the items: each is passed down the sorted ones, leaving the larger at each
    /// place.
    pub fn sorted_integers(&mut self, collection: &Val, range: Interval) -> Flow {
        if let Some(items) = self.known_items(collection, WIDEST_NETWORK) {
            let mut words = items.iter().map(|item| self.int_word(item)).collect::<Flow<Vec<_>>>()?;
            for (low, high) in merge_network(words.len()) {
                let pair = (self.ir.min(words[low], words[high]), self.ir.max(words[low], words[high]));
                (words[low], words[high]) = pair;
            }
            return Ok(Val::product(Shape::List, words.into_iter().map(|word| self.int(word)).collect()));
        }
        let list = self.in_memory(collection)?;
        let item = Type::Int(range);
        let start = self.copied(&list, list.words[1], &item)?;
        self.count_up(list.words[1], &mut |this, end| {
            this.count_up(end, &mut |this, steps| {
                let place = this.ir.subtract(end, steps);
                let upper = this.address_of(start, place, &item);
                let lower = this.ir.subtract(upper, 8);
                let [a, b] = [lower, upper].map(|address| this.ir.load(Memory::word(address, 0), range));
                let pair = [this.ir.min(a, b), this.ir.max(a, b)];
                this.store(lower, &pair);
                Ok(())
            })
        })?;
        Ok(self.list_at(start, list.words[1], item))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A network that sorts all zeros and ones sorts everything.
    #[test]
    fn each_network_sorts() {
        for count in 0..=WIDEST_NETWORK {
            let network = merge_network(count);
            for bits in 0..1u32 << count {
                let mut items: Vec<_> = (0..count).map(|at| bits >> at & 1).collect();
                for &(low, high) in &network {
                    if items[low] > items[high] {
                        items.swap(low, high);
                    }
                }
                assert!(items.is_sorted(), "{bits:b} of {count}");
            }
        }
    }
}
