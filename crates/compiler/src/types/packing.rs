//! The types that hold their items as *codes*: the words of an item, each less its bias, in one string of bits.
//! That is how a key holds them too.

use std::sync::Arc;

use hissho_language::check::tree::Collect;
use hissho_language::value::Value;

use super::codec::{self, NoHeap};
use super::{Domain, Piece, Shape, Type};
use crate::ir::Interval;

/// A longer list lives in memory, where an item is quicker to reach.
const MOST_PACKED_BITS: usize = 256;

/// The bits past the last item are zeros.
#[derive(Clone, PartialEq)]
pub struct PackedType {
    pub item: Type,
    pub item_bits: usize,
    pub length: Interval,
}

/// The code of a key that is not there is 0.
#[derive(Clone, PartialEq)]
pub struct PartialMapType {
    pub keys: Domain,
    pub item: Type,
    pub item_bits: usize,
    /// Whether it is a field's, so that what does not fit is unlikely.
    pub is_settled: bool,
}

pub struct GraphType {
    pub nodes: Domain,
    /// Whether a node's neighbours are a list or a set.
    pub collect: Collect,
    /// For each slot, what each node may have there.
    pub slots: Vec<Vec<Option<Value>>>,
}

impl PackedType {
    pub fn new(item: &Type, length: Interval) -> Option<PackedType> {
        let item_bits = item.code_bits().filter(|&bits| bits <= 64)?;
        let fits = (length.high as usize).saturating_mul(item_bits.max(1)) <= MOST_PACKED_BITS;
        fits.then(|| PackedType { item: item.clone(), item_bits, length })
    }

    pub fn bits(&self) -> usize {
        self.length.high as usize * self.item_bits
    }

    pub fn words(&self) -> usize {
        self.bits().div_ceil(64)
    }
}

impl PartialMapType {
    pub fn new(keys: Domain, item: &Type) -> Option<PartialMapType> {
        let item = item.canonical().packed();
        let item_bits = item.code_bits().filter(|&bits| bits <= 64 && keys.len() > 0)?;
        Some(PartialMapType { keys, item, item_bits, is_settled: false })
    }
}

impl GraphType {
    /// As a map with a sieve for each node.
    pub fn opened(&self) -> Type {
        let slot = |item: &Value| Type::Optional(Arc::new(Type::Const(Value::tuple([item.clone()]))));
        let sieve = |node: usize| {
            let slots = self.slots.iter().filter_map(|items| items[node].as_ref().map(slot));
            Type::Product(Shape::Sieve(self.collect), slots.collect())
        };
        Type::Product(Shape::Map(self.nodes.clone()), (0..self.nodes.len()).map(sieve).collect())
    }
}

impl From<PackedType> for Type {
    fn from(list: PackedType) -> Type {
        Type::Packed(Arc::new(list))
    }
}

impl From<PartialMapType> for Type {
    fn from(map: PartialMapType) -> Type {
        Type::PartialMap(Arc::new(map))
    }
}

impl Type {
    /// The same, with each list that allows it packed. A key holds both alike.
    pub fn packed(&self) -> Type {
        match self {
            Type::List(list) => {
                let item = list.item.packed();
                PackedType::new(&item, list.length).map_or_else(|| Type::list(item, list.length), Type::from)
            }
            Type::Product(shape, items) => Type::Product(shape.clone(), items.iter().map(Type::packed).collect()),
            Type::Optional(inner) => Type::Optional(Arc::new(inner.packed())),
            _ => self.clone(),
        }
    }

    /// The length of a code, if this canonical type has one that equal values share.
    pub fn code_bits(&self) -> Option<usize> {
        let has_no_code = |ty: &Type| match ty {
            Type::Never | Type::Boxed | Type::Float | Type::Pooled(_) | Type::Product(Shape::Closure(_), _) => true,
            Type::Cells { may_be_plain, .. } => *may_be_plain,
            _ => false,
        };
        let bits = |piece| if let Piece::Word(range) = piece { Some(range.bits() as usize) } else { None };
        self.pieces().into_iter().map(bits).sum::<Option<usize>>().filter(|_| !self.any_within(&has_no_code))
    }

    /// Appends the code of a value to a string of so many bits.
    pub fn put_code(&self, value: &Value, string: &mut Vec<u64>, mut bit: usize) -> Option<()> {
        let mut words = Vec::new();
        codec::encode(value, self, &mut NoHeap, &mut words)?;
        for (word, range) in words.into_iter().zip(self.ranges()) {
            let bits = u128::from(word.wrapping_sub(range.bias() as u64)) << (bit % 64);
            let end = bit + range.bits() as usize;
            string.resize(string.len().max(end.div_ceil(64)), 0);
            string
                .iter_mut()
                .skip(bit / 64)
                .zip([bits as u64, (bits >> 64) as u64])
                .for_each(|(word, bits)| *word |= bits);
            bit = end;
        }
        Some(())
    }

    /// The value whose code starts at this bit of the string.
    pub fn take_code(&self, string: &[u64], mut bit: usize) -> Option<Value> {
        let word = |at: usize| u128::from(string.get(at).copied().unwrap_or(0));
        let mut take = |range: Interval| {
            let bits = (word(bit / 64 + 1) << 64 | word(bit / 64)) >> (bit % 64) & ((1 << range.bits()) - 1);
            bit += range.bits() as usize;
            let taken = (bits as i64).wrapping_add(range.bias());
            range.covers(Interval::point(taken)).then_some(taken as u64)
        };
        let words = self.ranges().into_iter().map(&mut take).collect::<Option<Vec<_>>>()?;
        codec::decode(&mut words.into_iter(), self, &NoHeap)
    }
}
