//! Sets. Large, dense ones of integers take a bit for each possible member.

use std::collections::BTreeSet;

use hissho_base::{Result, memory, watch};

use super::board::ones;
use super::{Deep, Items, List, Value};

/// Smaller sets are not worth packing.
const PACKED_FROM: usize = 1_024;
/// What a member of an unpacked set costs, with its share of the tree.
const MEMBER_BYTES: usize = 2 * size_of::<Value>();

#[derive(Clone)]
pub enum Set {
    Items(Deep<BTreeSet<Value>>),
    /// Bit `i` stands for `base + i`.
    Packed {
        base: i64,
        bits: Vec<u64>,
        len: usize,
    },
}

impl Set {
    pub fn from_bits(base: i64, bits: Vec<u64>) -> Set {
        let len = bits.iter().map(|word| word.count_ones() as usize).sum();
        let packed = Set::Packed { base, bits, len };
        if len < PACKED_FROM { Set::from_iter(packed.iter()) } else { packed }
    }

    /// The set of a collection's items.
    pub fn of(collection: &Value) -> Result<Set> {
        match collection {
            Value::Set(set) => Ok(Set::clone(set)),
            Value::List(list) if let List::Range { start, len } = **list => {
                memory::ensure(len / 8, 1)?;
                let mut bits = vec![u64::MAX; len / 64];
                bits.push((1 << (len % 64)) - 1);
                Ok(Set::from_bits(start, bits))
            }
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
        }
    }

    pub fn iter(&self) -> Items<'_> {
        match self {
            Set::Items(members) => Items::Other(Box::new(members.iter().cloned())),
            Set::Packed { base, bits, .. } => {
                Items::Other(Box::new(ones(bits).map(move |bit| Value::Int(base + bit as i64))))
            }
        }
    }

    pub fn contains(&self, value: &Value) -> bool {
        match self {
            Set::Items(members) => members.contains(value),
            Set::Packed { base, bits, .. } => {
                bit_of(*base, bits, value.bare()).is_some_and(|bit| bits[bit / 64] >> (bit % 64) & 1 == 1)
            }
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
            Set::Packed { base, bits, len } => match bit_of(*base, bits, value.bare()) {
                Some(bit) if !is_member || matches!(value, Value::Int(_)) => {
                    bits[bit / 64] ^= 1 << (bit % 64);
                    *len = if is_member { *len + 1 } else { *len - 1 };
                }
                _ => {
                    memory::ensure(*len, MEMBER_BYTES)?;
                    *self = Set::from_iter(self.iter().chain([value]));
                }
            },
        }
        Ok(())
    }
}

fn bit_of(base: i64, bits: &[u64], value: &Value) -> Option<usize> {
    let number = match value {
        Value::Int(number) => *number,
        Value::Float(number) if Value::Int(*number as i64) == *value => *number as i64,
        _ => return None,
    };
    usize::try_from(number.checked_sub(base)?).ok().filter(|&bit| bit < 64 * bits.len())
}

impl FromIterator<Value> for Set {
    /// Of equal items, such as `1` and `1.0`, the first stays.
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Set {
        let mut members = BTreeSet::new();
        members.extend(items);
        Set::Items(Deep(members))
    }
}
