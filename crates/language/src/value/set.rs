//! Sets. Large ones of integers are kept as their runs, or where those are many, as a bit for each possible member.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use hissho_base::{Diagnostic, Result, memory, watch};

use super::board::ones;
use super::{Deep, Items, List, Runs, Value};

/// Smaller sets are not worth packing.
const PACKED_FROM: usize = 1_024;
/// What a member of an unpacked set costs, with its share of the tree.
const MEMBER_BYTES: usize = 2 * size_of::<Value>();
/// And a run.
const RUN_BITS: u64 = 256;

#[derive(Clone)]
pub enum Set {
    Items(Deep<BTreeSet<Value>>),
    /// Only the bits at `places` count, and the first of those stands for `base`.
    Packed {
        base: i64,
        bits: Arc<Vec<u64>>,
        places: Range<usize>,
        len: usize,
    },
    /// With no more members than a list can have.
    Runs(Runs),
}

impl Set {
    pub fn from_bits(base: i64, bits: Vec<u64>) -> Set {
        let places = 0..64 * bits.len();
        Set::from_some_bits(base, bits.into(), places)
    }

    pub fn from_some_bits(base: i64, bits: Arc<Vec<u64>>, places: Range<usize>) -> Set {
        let count =
            |words: &[u64]| words.iter().filter(|&&it| it != 0).map(|it| it.count_ones() as usize).sum::<usize>();
        let within_word =
            |place: usize| count(&[bits.get(place / 64).map_or(0, |word| word & ((1 << (place % 64)) - 1))]);
        let len =
            count(&bits[places.start / 64..places.end / 64]) + within_word(places.end) - within_word(places.start);
        let packed = Set::Packed { base, bits, places, len };
        if len < PACKED_FROM { Set::from_iter(packed.iter()) } else { packed }
    }

    /// Quicker than adding them one by one, above all where they come in order.
    pub fn from_members(members: Vec<Value>) -> Result<Set> {
        memory::ensure(members.len(), MEMBER_BYTES)?;
        Ok(Set::Items(Deep(BTreeSet::from_iter(members))))
    }

    pub fn from_runs(runs: Runs) -> Result<Set> {
        if isize::try_from(runs.len()).is_err() {
            return Err(Diagnostic::limit(format!(
                "this set is larger than the limit of 2 ** {} members",
                isize::BITS - 1
            )));
        }
        let set = Set::Runs(runs);
        Ok(if set.len() < PACKED_FROM { Set::from_iter(set.iter()) } else { set })
    }

    /// Those of both, if one is kept as runs and the other has only integers too.
    pub fn runs_of_both<'s>(&'s self, other: &'s Set) -> Option<[Cow<'s, Runs>; 2]> {
        let runs = |set: &'s Set| match set {
            Set::Runs(runs) => Some(Cow::Borrowed(runs)),
            _ => {
                let run = |member| if let Value::Int(number) = member { Some([number; 2]) } else { None };
                set.iter().map(run).collect::<Option<_>>().map(Cow::Owned)
            }
        };
        // Otherwise going through the members costs no more than finding the other's runs.
        let suits = |a: &Set, b: &Set| matches!(a, Set::Runs(_)) && (matches!(b, Set::Runs(_)) || a.len() >= b.len());
        if suits(self, other) || suits(other, self) { Some([runs(self)?, runs(other)?]) } else { None }
    }

    /// The set of a collection's items.
    pub fn of(collection: &Value) -> Result<Set> {
        match collection {
            Value::Set(set) => Ok(Set::clone(set)),
            Value::List(list) if let List::Range { start, len: len @ 1.. } = **list => {
                Set::from_runs(Runs::from_iter([[start, start + (len - 1) as i64]]))
            }
            Value::List(list) if let List::Runs { values, .. } = &**list => Ok(Set::from_iter(values.iter().cloned())),
            _ => {
                let mut members = BTreeSet::new();
                for item in collection.items()? {
                    watch::check()?;
                    members.insert(item);
                }
                Ok(Set::Items(Deep(members)))
            }
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Set::Items(members) => members.len(),
            Set::Packed { len, .. } => *len,
            Set::Runs(runs) => runs.len() as usize,
        }
    }

    pub fn iter(&self) -> Items<'_> {
        match self {
            Set::Items(members) => Items::Other(Box::new(members.iter().cloned())),
            Set::Packed { base, bits, places, .. } => {
                let members = ones(bits).filter(|bit| places.contains(bit));
                Items::Other(Box::new(members.map(move |bit| Value::Int(base + (bit - places.start) as i64))))
            }
            Set::Runs(runs) => {
                Items::Other(Box::new(runs.iter().flat_map(|[first, last]| first..=last).map(Value::Int)))
            }
        }
    }

    pub fn contains(&self, value: &Value) -> bool {
        match self {
            Set::Items(members) => members.contains(value),
            Set::Packed { base, bits, places, .. } => {
                bit_of(*base, places, value.bare()).is_some_and(|bit| bits[bit / 64] >> (bit % 64) & 1 == 1)
            }
            Set::Runs(runs) => equal_integer(value.bare()).is_some_and(|number| runs.contains(number)),
        }
    }

    /// Adds `value` or removes it.
    pub fn put(&mut self, value: Value, is_member: bool) -> Result<()> {
        if self.contains(&value) == is_member {
            return Ok(());
        }
        match self {
            Set::Items(members) if is_member => drop(members.insert(value)),
            Set::Items(members) => drop(members.remove(&value)),
            Set::Packed { base, bits, places, len } => match bit_of(*base, places, value.bare()) {
                Some(bit) if !is_member || matches!(value, Value::Int(_)) => {
                    Arc::make_mut(bits)[bit / 64] ^= 1 << (bit % 64);
                    *len = if is_member { *len + 1 } else { *len - 1 };
                }
                _ => self.unpack_with(value)?,
            },
            Set::Runs(runs) => {
                match (equal_integer(value.bare()), &value) {
                    (Some(number), _) if !is_member => runs.remove([number; 2]),
                    (_, &Value::Int(number)) => runs.insert([number; 2]),
                    _ => return self.unpack_with(value),
                }
                *self = packed_if_smaller(std::mem::take(runs));
            }
        }
        Ok(())
    }

    fn unpack_with(&mut self, member: Value) -> Result<()> {
        memory::ensure(self.len(), MEMBER_BYTES)?;
        *self = Set::from_iter(self.iter().chain([member]));
        Ok(())
    }
}

fn packed_if_smaller(runs: Runs) -> Set {
    let ends = runs.iter().next().zip(runs.iter().next_back());
    let is_smaller =
        |([first, _], [_, last]): &([i64; 2], [i64; 2])| last.abs_diff(*first) / RUN_BITS < runs.count() as u64;
    let Some(([base, _], [_, last])) = ends.filter(is_smaller) else { return Set::Runs(runs) };
    let mut bits = vec![0; last.abs_diff(base) as usize / 64 + 1];
    for bit in runs.iter().flat_map(|[first, last]| first..=last).map(|member| member.abs_diff(base) as usize) {
        bits[bit / 64] |= 1 << (bit % 64);
    }
    Set::from_bits(base, bits)
}

fn equal_integer(value: &Value) -> Option<i64> {
    match value {
        Value::Int(number) => Some(*number),
        Value::Float(number) if Value::Int(*number as i64) == *value => Some(*number as i64),
        _ => None,
    }
}

fn bit_of(base: i64, places: &Range<usize>, value: &Value) -> Option<usize> {
    places.clone().nth(usize::try_from(equal_integer(value)?.checked_sub(base)?).ok()?)
}

impl FromIterator<Value> for Set {
    /// Of equal items, such as `1` and `1.0`, the first stays.
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Set {
        let mut members = BTreeSet::new();
        members.extend(items);
        Set::Items(Deep(members))
    }
}
