//! What is proved of slots, on packed keys, by tables: symmetries, and an estimate that is a sum over slots.
//!
//! Each slot has bits of its own in a key, so an image is the `xor` of what each slot adds to it. Where that holds bit by
//! bit, as it does for most boards, the slots are looked up a byte at a time.

use std::collections::BTreeMap;
use std::ops::Range;

use hissho_compiler::Layout;
use hissho_language::value::{State, ones};
use hissho_prover::{Group, Shape, SlotMap};
use hissho_rules::{Images, Key, SlotSum};
use smallvec::SmallVec;

/// Of one slot.
const MOST_BITS: usize = 10;

/// The code is built for so many maps, and the identity fills the rest.
const ROW_LENGTHS: [usize; 6] = [1, 2, 4, 8, 16, 48];

/// A key for each map.
type Row<K> = Vec<K>;
type Rows<K> = Vec<Option<Row<K>>>;

pub struct KeyMaps<K> {
    /// The bits that no map touches.
    kept: K,
    constant: Row<K>,
    /// The byte's place in the key, and a row for each of its values.
    bytes: Vec<(usize, Vec<K>)>,
    /// The bits of any other slot, and a row for each of their values whose images fit.
    others: Vec<(Vec<usize>, Rows<K>)>,
    classes: Vec<Range<usize>>,
    maps: Vec<SlotMap>,
    codings: Vec<Coding<K>>,
}

/// How a key holds one slot.
struct Coding<K> {
    bits: Vec<usize>,
    /// By what those bits are, side by side.
    values: Vec<Option<i64>>,
    /// The bits in their places, for each value from the least that fits.
    codes: Vec<Option<K>>,
    least: i64,
}

#[inline(always)]
fn combined<K: Key>(mut key: K, other: &K, operate: fn(u64, u64) -> u64) -> K {
    key.as_mut().iter_mut().zip(other.as_ref()).for_each(|(word, other)| *word = operate(*word, *other));
    key
}

#[inline(always)]
fn xor<K: Key>(key: K, other: &K) -> K {
    combined(key, other, |a, b| a ^ b)
}

/// With no branch, since nothing predicts which it is.
#[inline(always)]
fn lesser<K: Key>(mut key: K, other: &K) -> K {
    let pairs = key.as_ref().iter().zip(other.as_ref()).rev();
    let is_other = pairs.fold(false, |is_less, (own, other)| (other < own) | (other == own) & is_less);
    for (own, &other) in key.as_mut().iter_mut().zip(other.as_ref()) {
        *own = std::hint::select_unpredictable(is_other, other, *own);
    }
    key
}

#[inline(always)]
fn add_row<K: Key>(images: &mut [K], row: &[K]) {
    images.iter_mut().zip(row).for_each(|(image, added)| *image = xor(*image, added));
}

#[inline(always)]
fn gather<K: Key>(key: &K, bits: &[usize]) -> usize {
    bits.iter().rev().fold(0, |code, bit| code << 1 | (key.as_ref()[bit / 64] >> (bit % 64) & 1) as usize)
}

impl<K: Key> Coding<K> {
    /// From the keys of positions that differ in this slot alone.
    fn new(keys: BTreeMap<i64, K>) -> Option<Coding<K>> {
        let (&least, first) = keys.first_key_value()?;
        let mask = keys.values().fold(K::ZERO, |mask, key| combined(mask, &xor(*key, first), |a, b| a | b));
        let bits: Vec<usize> = ones(mask.as_ref()).collect();
        let mut values = vec![None; (bits.len() <= MOST_BITS).then(|| 1 << bits.len())?];
        keys.iter().for_each(|(&value, key)| values[gather(key, &bits)] = Some(value));
        let code = |value| keys.get(&value).map(|key| combined(*key, &mask, |a, b| a & b));
        Some(Coding { bits, values, codes: (least..=*keys.last_key_value()?.0).map(code).collect(), least })
    }

    #[inline(always)]
    fn code(&self, value: i64) -> Option<&K> {
        self.codes.get(usize::try_from(value.checked_sub(self.least)?).ok()?)?.as_ref()
    }
}

/// The key of each value of the slot that fits, with the rest as at the root. Nothing if a counter has too many.
fn probe<K: Key>(layout: &Layout, shape: &Shape, root: &[i64], slot: usize, size: usize) -> Option<BTreeMap<i64, K>> {
    let key_of = |value: i64| {
        let mut point = root.to_vec();
        point[slot] = value;
        let mut key = K::ZERO;
        layout.pack(&shape.state(&point, 0)?, key.as_mut()).map(|()| (value, key))
    };
    if size > 0 {
        return Some((0..size as i64).filter_map(key_of).collect());
    }
    // The integers that fit are a range, unless a key holds a choice among a few, which `Layout` does not count as apart.
    let most = 1 << MOST_BITS;
    let outward = |step: i64| (0..=most).map_while(move |count| key_of(root[slot].checked_add(step * count)?));
    Some(outward(1).chain(outward(-1)).collect()).filter(|keys: &BTreeMap<_, _>| keys.len() <= most as usize)
}

/// The sum of these terms for each slot and value, on keys. Nothing if the layout mixes up slots that have terms.
pub fn slot_sum<K: Key>(layout: &Layout, shape: &Shape, root: &State, terms: &[Vec<i64>]) -> Option<SlotSum<K>> {
    let point = shape.point(root)?;
    let mut values = Vec::new();
    for (field, slots) in shape.slots().into_iter().enumerate() {
        for slot in slots.filter(|&slot| terms[slot].iter().any(|&term| term != 0)) {
            let keys =
                layout.keeps_items_apart(field).then(|| probe(layout, shape, &point, slot, terms[slot].len()))??;
            let coding = Coding::<K>::new(keys)?;
            values.push(
                (0..).zip(&terms[slot]).filter_map(|(value, &term)| Some((*coding.code(value)?, term))).collect(),
            );
        }
    }
    Some(SlotSum::new(values))
}

impl<K: Key> KeyMaps<K> {
    /// The root is in the shape, and fits the layout. Nothing if the layout mixes up slots that the group moves.
    pub fn new(layout: &Layout, shape: &Shape, group: &Group, root: &State, may_flip_turn: bool) -> Option<KeyMaps<K>> {
        let mut maps: Vec<SlotMap> = group.maps(may_flip_turn).cloned().collect();
        maps.resize(ROW_LENGTHS.into_iter().find(|&length| length >= maps.len())?, maps[0].clone());
        let classes = group.classes().to_vec();
        let is_in_class = |slot: &usize| classes.iter().any(|class| class.contains(slot));
        let is_moved =
            |slot: &usize| is_in_class(slot) || maps.iter().any(|map| map.sources[*slot] != maps[0].sources[*slot]);
        let point = shape.point(root)?;
        let sizes = shape.sizes();
        let mut codings = Vec::new();
        for (field, slots) in shape.slots().into_iter().enumerate() {
            for slot in slots {
                let keys = match is_moved(&slot) {
                    true if layout.keeps_items_apart(field) => probe(layout, shape, &point, slot, sizes[slot])?,
                    true => return None,
                    false => BTreeMap::from([(point[slot], K::ZERO)]),
                };
                codings.push(Coding::new(keys)?);
            }
        }
        let mut kept = combined(K::ZERO, &K::ZERO, |_, _| u64::MAX);
        codings.iter().flat_map(|coding| &coding.bits).for_each(|bit| kept.as_mut()[bit / 64] &= !(1 << (bit % 64)));
        let mut constant = vec![K::ZERO; maps.len()];
        constant.iter_mut().zip(&maps).for_each(|(key, map)| key.as_mut()[0] = map.flips_turn.into());
        let loose: Vec<usize> = (0..sizes.len()).filter(|slot| is_moved(slot) && !is_in_class(slot)).collect();
        let mut tables = KeyMaps { kept, constant, bytes: Vec::new(), others: Vec::new(), classes, maps, codings };
        loose.into_iter().for_each(|slot| tables.add_slot(slot));
        Some(tables)
    }

    fn add_slot(&mut self, slot: usize) {
        let Coding { bits, values, .. } = &self.codings[slot];
        let added_by = |map: &SlotMap, value: i64| {
            let target = map.sources.iter().position(|source| source.slot == slot)?;
            self.codings[target].code(map.sources[target].image(value)).copied()
        };
        let row_of =
            |value: &Option<i64>| self.maps.iter().map(|map| added_by(map, (*value)?)).collect::<Option<Row<K>>>();
        let rows: Vec<_> = values.iter().map(row_of).collect();
        let Some((of_zero, of_bits)) = bit_by_bit(&rows, values) else { return self.others.push((bits.clone(), rows)) };
        add_row(&mut self.constant, &of_zero);
        for (bit, row) in bits.iter().zip(of_bits) {
            let at = self.bytes.iter().position(|byte| byte.0 == bit / 8).unwrap_or(self.bytes.len());
            if at == self.bytes.len() {
                self.bytes.push((bit / 8, vec![K::ZERO; 256 * row.len()]));
            }
            let rows = self.bytes[at].1.chunks_mut(row.len()).enumerate();
            rows.filter(|(byte, _)| byte >> (bit % 8) & 1 == 1).for_each(|(_, images)| add_row(images, &row));
        }
    }

    #[inline(always)]
    fn with_images<T>(&self, key: K, read: impl FnOnce(&[K]) -> Option<T>) -> Option<T> {
        match self.maps.len() {
            1 => read(&self.images::<1>(key)?),
            2 => read(&self.images::<2>(key)?),
            4 => read(&self.images::<4>(key)?),
            8 => read(&self.images::<8>(key)?),
            16 => read(&self.images::<16>(key)?),
            _ => read(&self.images::<48>(key)?),
        }
    }

    #[inline(always)]
    fn images<const MAPS: usize>(&self, key: K) -> Option<[K; MAPS]> {
        let mut images = [combined(key, &self.kept, |a, b| a & b); MAPS];
        add_row(&mut images, &self.constant[..MAPS]);
        for (place, rows) in &self.bytes {
            let byte = (key.as_ref()[place / 8] >> (place % 8 * 8)) as u8;
            add_row(&mut images, &rows.as_chunks::<MAPS>().0[usize::from(byte)]);
        }
        for (bits, rows) in &self.others {
            add_row(&mut images, &rows[gather(&key, bits)].as_ref()?[..MAPS]);
        }
        if !self.classes.is_empty() {
            let mut sorted = [K::ZERO; MAPS];
            self.add_classes(key, &mut sorted)?;
            add_row(&mut images, &sorted);
        }
        Some(images)
    }

    #[inline(never)]
    fn add_classes(&self, key: K, images: &mut [K]) -> Option<()> {
        for class in &self.classes {
            for (image, map) in images.iter_mut().zip(&self.maps) {
                *image = xor(*image, &self.sorted(key, map, class.clone())?);
            }
        }
        Some(())
    }

    fn sorted(&self, key: K, map: &SlotMap, class: Range<usize>) -> Option<K> {
        let mut values = SmallVec::<[i64; 16]>::new();
        for source in &map.sources[class.clone()] {
            let coding = &self.codings[source.slot];
            values.push(source.image(coding.values[gather(&key, &coding.bits)]?));
        }
        values.sort_unstable();
        self.codings[class]
            .iter()
            .zip(values)
            .try_fold(K::ZERO, |bits, (coding, value)| Some(xor(bits, coding.code(value)?)))
    }
}

impl<K: Key> Images<K> for KeyMaps<K> {
    fn least(&self, key: K) -> Option<K> {
        self.with_images(
            key,
            #[inline(always)]
            |images| Some(images[1..].iter().fold(images[0], lesser)),
        )
    }

    fn list(&self, key: K, all: &mut Vec<K>) -> Option<()> {
        self.with_images(key, |images| self.classes.is_empty().then(|| all.extend(images)))
    }
}

/// The row of the code 0 and what each bit adds to it, if that gives the row of every value.
fn bit_by_bit<K: Key>(rows: &[Option<Row<K>>], values: &[Option<i64>]) -> Option<(Row<K>, Vec<Row<K>>)> {
    let of_zero = rows[0].clone()?;
    let of_bit = |bit: u32| {
        let mut row = rows[1 << bit].clone()?;
        add_row(&mut row, &of_zero);
        Some(row)
    };
    let of_bits = (0..rows.len().ilog2()).map(of_bit).collect::<Option<Vec<_>>>()?;
    let is_right = |code: usize| {
        let mut row = of_zero.clone();
        ones(&[code as u64]).for_each(|bit| add_row(&mut row, &of_bits[bit]));
        values[code].is_none() || rows[code] == Some(row)
    };
    (0..rows.len()).all(is_right).then_some((of_zero, of_bits))
}

#[cfg(test)]
mod tests {
    use hissho_compiler::Survey;
    use hissho_language::interp::Host;
    use hissho_prover::Prover;
    use hissho_testing::minimax::Graph;
    use hissho_testing::{Interpreter, for_each_seed, hinted, start};

    use super::*;

    /// Its slots hold cells and five colours, whose codes no map changes bit by bit.
    const WALKERS: &str = "game made { players X, O; symbols A, B, C
      state trail = grid('A.C/.../C.B'); state at = {X: (1, 2), O: (3, 2)}
      move step(d in sides) if get(trail, at[turn] + d) == empty { at[turn] += d; trail[at[turn]] = turn } }";

    #[test]
    fn tables_give_the_least_key_of_all_images() {
        let mut compared = 0;
        for_each_seed(60, |seed| {
            let host = &Interpreter::new(&if seed == 0 { WALKERS.to_owned() } else { hinted::game(seed) });
            let root = &start(host).parts[0];
            let mut prover = Prover::new(host.world().game(&root.variant), root);
            prover.advance(host, 1_000_000).expect("nothing stops it");
            let Some((shape, group)) = prover.symmetries().filter(|(_, group)| !group.is_trivial()) else { return };
            let graph = Graph::new(host, &start(host), 3_000).expect("these games are small");
            let states: Vec<_> = graph.positions.iter().map(|position| position.parts[0].state.clone()).collect();
            let mut survey = Survey::new(root.state.fields.len());
            survey.observe(&states);
            let layout = survey.layout(&root.variant);
            let key_of = |state: &State| {
                let mut key = [0; 2];
                layout.pack(state, &mut key).map(|()| key)
            };
            for may_flip_turn in [false, true] {
                let tables = KeyMaps::new(&layout, shape, group, &root.state, may_flip_turn).expect("slots lie apart");
                for state in &states {
                    let point = shape.point(state).expect("no move leads out of the shape");
                    let images = group.images(&point, state.turn, may_flip_turn);
                    let keys: Option<Vec<_>> =
                        images.map(|(image, turn)| key_of(&shape.state(&image, turn)?)).collect();
                    assert_eq!(
                        key_of(state).and_then(|key| tables.least(key)),
                        keys.and_then(|it| it.into_iter().min())
                    );
                    compared += 1;
                }
            }
        });
        assert!(compared > 1_000, "{compared}");
    }
}
