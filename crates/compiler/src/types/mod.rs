//! What the compiler knows of a value, and so which words hold the rest of it at run time.

pub mod codec;
mod domain;
mod join;
mod numbers_and_text;
mod packing;
mod pool;

use std::sync::Arc;

use hissho_language::builtins::operators::is_blank;
use hissho_language::check::tree::{Collect, FunctionId};
use hissho_language::value::{Board, Kind, List, Value};

use super::ir::Interval;
pub use domain::{Domain, is_plain};
pub use join::is_atom;
pub use packing::{GraphType, PackedType, PartialMapType};
pub use pool::Pool;

/// The most members of a bit set, and so the most cells of a bitboard.
pub const MOST_BITS: usize = 1_024;
/// The most values in a grid.
pub const MOST_COLOURS: usize = 256;
/// A longer list lives in memory, and not in registers.
pub const MOST_ITEMS: usize = 8;
/// A constant with more layers is boxed, which keeps types shallow.
const DEEPEST: usize = 6;

#[derive(Clone)]
pub enum Type {
    /// No value has it: the items of an empty list.
    Never,
    Const(Value),
    Int(Interval),
    Bool,
    /// Its bits.
    Float,
    /// An index into a table of constants.
    Choice(Domain),
    /// The words of each item in turn.
    Product(Shape, Arc<[Type]>),
    /// The address of the items in the arena, and their number.
    List(Arc<ListType>),
    /// A short list of small items, as its length and the string of their codes.
    Packed(Arc<PackedType>),
    /// `a..b`, as its ends.
    Range(Interval, Interval),
    /// A bit for each member of the domain.
    Set(Domain),
    /// A bitboard. If it may be a plain set, as `{}` is, one more word says whether it is cells.
    Cells {
        board: Board,
        may_be_plain: bool,
    },
    /// A bitboard for each bit of the index of a cell's value.
    Grid(Board, Domain),
    /// A map whose keys come and go: a bit for each possible key, and the same for each bit of a value's code.
    PartialMap(Arc<PartialMapType>),
    /// A map from each node to some of its possible neighbours: a bit for each node, for each of their slots.
    Graph(Arc<GraphType>),
    /// A set or a list that only the pool holds whole, by its number there.
    Pooled(Arc<Pool>),
    /// A word that is 0 for `none`, and then the value's words, or else their [blanks](Type::blank).
    Optional(Arc<Type>),
    /// Anything at all: the index of a value that run-time helpers hold.
    Boxed,
}

#[derive(Clone, PartialEq)]
pub enum Shape {
    Tuple,
    List,
    /// A set literal, whose items may repeat and are in no order.
    Bag,
    /// The values for these keys.
    Map(Domain),
    /// What a function copied, and then the fields if it reads them.
    Closure(FunctionId),
    /// A list or a set of those slots that are not `none`. Each holds its item in a tuple of one.
    Sieve(Collect),
    /// A numerator, and a denominator above 0. It may be whole.
    Fraction {
        is_reduced: bool,
    },
    /// A string, as the list of its characters.
    Text,
}

#[derive(Clone, PartialEq)]
pub struct ListType {
    pub item: Type,
    pub length: Interval,
    /// Whether nothing else points at the items, so that they may be changed in place. Only a variable's can be.
    pub is_owned: bool,
}

/// One or two of a type's words.
pub enum Piece {
    Word(Interval),
    List(Arc<ListType>),
}

impl PartialEq for Type {
    fn eq(&self, other: &Type) -> bool {
        use Type::*;
        match (self, other) {
            (Never, Never) | (Bool, Bool) | (Float, Float) | (Boxed, Boxed) => true,
            (Packed(a), Packed(b)) => a == b,
            (PartialMap(a), PartialMap(b)) => a == b,
            (Graph(a), Graph(b)) => Arc::ptr_eq(a, b),
            (Pooled(a), Pooled(b)) => Arc::ptr_eq(a, b),
            (Const(a), Const(b)) => a.is_identical(b),
            (Int(a), Int(b)) => a == b,
            (Choice(a), Choice(b)) | (Set(a), Set(b)) => a == b,
            (Product(a, items), Product(b, others)) => a == b && items == others,
            (List(a), List(b)) => a == b,
            (Range(a, b), Range(c, d)) => (a, b) == (c, d),
            (Cells { board: a, may_be_plain: b }, Cells { board: c, may_be_plain: d }) => (a, b) == (c, d),
            (Grid(a, b), Grid(c, d)) => (a, b) == (c, d),
            (Optional(a), Optional(b)) => a == b,
            _ => false,
        }
    }
}

fn is_deeper(value: &Value, levels: usize) -> bool {
    match value {
        Value::List(list) if matches!(**list, List::Range { .. }) => false,
        Value::Tuple(_) | Value::List(_) | Value::Map(_) if levels == 0 => true,
        Value::Tuple(_) | Value::List(_) => {
            value.items().into_iter().flatten().any(|item| is_deeper(&item, levels - 1))
        }
        Value::Map(map) => map.values().any(|item| is_deeper(item, levels - 1)),
        _ => false,
    }
}

fn bit_words(bits: usize) -> impl Iterator<Item = Piece> {
    (0..bits).step_by(64).map(move |start| Piece::Word(Interval::of_bits((bits - start).min(64) as u32)))
}

impl Type {
    pub const INTEGER: Type = Type::Int(Interval::FULL);

    pub fn list(item: Type, length: Interval) -> Type {
        Type::List(Arc::new(ListType { item, length, is_owned: false }))
    }

    pub fn cells(board: Board) -> Type {
        Type::Cells { board, may_be_plain: false }
    }

    /// The type that takes one layer of a constant apart. What has no layers stays constant.
    pub fn of(value: &Value) -> Type {
        let size = value.to_size().unwrap_or(0);
        let items = || value.items().into_iter().flatten();
        let product = |shape| Type::Product(shape, items().map(Type::Const).collect());
        let opened = match value {
            _ if is_deeper(value, DEEPEST) => None,
            Value::Int(number) => Some(Type::Int(Interval::point(*number))),
            Value::Bool(_) => Some(Type::Bool),
            Value::Float(_) => Some(Type::Float),
            Value::Tuple(_) => Some(product(Shape::Tuple)),
            Value::List(_) if size <= MOST_ITEMS => Some(product(Shape::List)),
            Value::List(list) if let List::Range { start, len } = **list => {
                Some(Type::Range(Interval::point(start), Interval::point(start + (len - 1) as i64)))
            }
            Value::List(_) => Some(Type::list(Type::holding(items()), Interval::point(size as i64))),
            Value::Set(_) => Domain::sorted(items(), MOST_BITS).map(Type::Set),
            Value::Cells(cells) => (cells.board.size() <= MOST_BITS).then_some(Type::cells(cells.board)),
            Value::Map(map) => Domain::sorted(items(), MOST_BITS)
                .map(|keys| Type::Product(Shape::Map(keys), map.values().cloned().map(Type::Const).collect())),
            Value::Grid(grid) => Domain::sorted(grid.values().iter().cloned(), MOST_COLOURS)
                .filter(|_| (1..=MOST_BITS).contains(&grid.board.size()))
                .map(|colours| Type::Grid(grid.board, colours)),
            _ => return Type::Const(value.clone()),
        };
        opened.unwrap_or(Type::Boxed)
    }

    pub fn pieces(&self) -> Vec<Piece> {
        match self {
            Type::Never | Type::Const(_) => Vec::new(),
            Type::Int(range) => vec![Piece::Word(*range)],
            Type::Bool => vec![Piece::Word(Interval::BOOL)],
            Type::Float => vec![Piece::Word(Interval::FULL)],
            Type::Packed(list) => [Piece::Word(list.length)].into_iter().chain(bit_words(list.bits())).collect(),
            Type::PartialMap(map) => (0..=map.item_bits).flat_map(|_| bit_words(map.keys.len())).collect(),
            Type::Graph(graph) => graph.slots.iter().flat_map(|_| bit_words(graph.nodes.len())).collect(),
            Type::Pooled(_) => vec![Piece::Word(Pool::NUMBERS)],
            Type::Choice(domain) => vec![Piece::Word(Interval::below(domain.len()))],
            Type::Product(_, items) => items.iter().flat_map(Type::pieces).collect(),
            Type::List(list) => vec![Piece::List(list.clone())],
            Type::Range(first, last) => vec![Piece::Word(*first), Piece::Word(*last)],
            Type::Set(domain) => bit_words(domain.len()).collect(),
            Type::Cells { board, may_be_plain } => {
                bit_words(board.size()).chain(may_be_plain.then_some(Piece::Word(Interval::BOOL))).collect()
            }
            Type::Grid(board, colours) => (0..colours.index_bits()).flat_map(|_| bit_words(board.size())).collect(),
            Type::Optional(inner) => [Piece::Word(Interval::BOOL)].into_iter().chain(inner.pieces()).collect(),
            Type::Boxed => vec![Piece::Word(Interval::NATURAL)],
        }
    }

    /// The range of each word.
    pub fn ranges(&self) -> Vec<Interval> {
        let ranges = |piece| match piece {
            Piece::Word(range) => vec![range],
            Piece::List(list) => vec![Interval::FULL, list.length],
        };
        self.pieces().into_iter().flat_map(ranges).collect()
    }

    pub fn width(&self) -> usize {
        self.ranges().len()
    }

    /// Words that stand in for a value that is not there. They are never read as one.
    pub fn blank(&self) -> impl Iterator<Item = i64> {
        self.ranges().into_iter().map(|range| 0.clamp(range.low, range.high))
    }

    /// Whether `test` holds for this type or for one within it.
    pub fn any_within(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self)
            || match self {
                Type::Product(_, items) => items.iter().any(|item| item.any_within(test)),
                Type::List(list) => list.item.any_within(test),
                Type::Packed(list) => list.item.any_within(test),
                Type::PartialMap(map) => map.item.any_within(test),
                Type::Optional(inner) => inner.any_within(test),
                _ => false,
            }
    }

    pub fn has_boxes(&self) -> bool {
        self.any_within(&|ty| matches!(ty, Type::Boxed))
    }

    /// Whether `none` or `empty` is among its values.
    pub fn may_be_blank(&self) -> bool {
        matches!(self, Type::Optional(_) | Type::Boxed) || self.constants().iter().any(is_blank)
    }

    /// Whether all of its values are [plain](is_plain).
    pub fn is_plain(&self) -> bool {
        !self.any_within(&|ty| match ty {
            Type::Boxed | Type::Float | Type::Cells { .. } | Type::Product(Shape::Closure(_), _) => true,
            Type::Pooled(pool) => !pool.member.is_plain(),
            Type::Const(value) => !is_plain(value),
            Type::Choice(Domain::Listed(values)) => !values.iter().all(is_plain),
            _ => false,
        })
    }

    /// The kind of all its values, leaving aside `none` and `empty`. For cells that may be plain it is cells, and for a fraction that may be whole a fraction.
    pub fn kind(&self) -> Option<Kind> {
        Some(match self {
            Type::Const(value) => value.kind(),
            Type::Int(_) | Type::Choice(Domain::Integers { .. }) => Kind::Integer,
            Type::Bool => Kind::Bool,
            Type::Float => Kind::Float,
            Type::Product(Shape::Fraction { .. }, _) => Kind::Fraction,
            Type::Product(Shape::Text, _) => Kind::String,
            Type::Product(Shape::Sieve(Collect::Set), _) => Kind::Set,
            Type::Pooled(pool) => pool.kind,
            Type::Product(Shape::Sieve(_), _) | Type::Packed(_) => Kind::List,
            Type::PartialMap(_) | Type::Graph(_) => Kind::Map,
            Type::Product(Shape::Tuple, _) | Type::Choice(Domain::Cells(_)) => Kind::Tuple,
            Type::Choice(Domain::Listed(values)) => {
                let mut kinds = values.iter().filter(|value| !is_blank(value)).map(Value::kind);
                let first = kinds.next()?;
                let is_exact = |kind| matches!(kind, Kind::Integer | Kind::Fraction);
                kinds.try_fold(first, |all, kind| match kind {
                    _ if kind == all => Some(all),
                    _ => (is_exact(all) && is_exact(kind)).then_some(Kind::Fraction),
                })?
            }
            Type::Product(Shape::List, _) | Type::List(_) | Type::Range(..) => Kind::List,
            Type::Product(Shape::Bag, _) | Type::Set(_) => Kind::Set,
            Type::Product(Shape::Map(_), _) => Kind::Map,
            Type::Product(Shape::Closure(_), _) => Kind::Function,
            Type::Cells { .. } => Kind::Cells,
            Type::Grid(..) => Kind::Grid,
            Type::Optional(inner) => inner.kind()?,
            Type::Never | Type::Boxed => return None,
        })
    }

    /// Every value that it has, if they are few and need no memory.
    pub fn values(&self, most: usize) -> Option<Vec<Value>> {
        let is_listable =
            !self.any_within(&|ty| matches!(ty, Type::Boxed | Type::List(_) | Type::Product(Shape::Closure(_), _)));
        let ranges = self.ranges();
        let count = ranges.iter().try_fold(1, |count: u64, range| count.checked_mul(range.count()))?;
        let decoded = |number| codec::decode(&mut Interval::digits(number, &ranges).into_iter(), self, &codec::NoHeap);
        (is_listable && count <= most as u64).then(|| (0..count).filter_map(decoded).collect())
    }

    /// The type of the items of a collection.
    pub fn item(&self) -> Type {
        match self {
            Type::Const(value) if let Ok(items) = value.items() => match Type::of(value) {
                range @ Type::Range(..) => range.item(),
                _ => Type::holding(items),
            },
            Type::Const(_) | Type::Choice(_) if self.opened() != *self => self.opened().item(),
            Type::Product(Shape::Tuple | Shape::List | Shape::Bag, items) => {
                items.iter().fold(Type::Never, |all, it| all.join(it))
            }
            Type::Product(Shape::Map(domain), _) | Type::Set(domain) => Type::holding(domain.iter()),
            Type::List(list) => list.item.clone(),
            Type::Packed(list) => list.item.clone(),
            Type::Product(Shape::Sieve(_), slots) => slots.iter().fold(Type::Never, |all, slot| all.join(&slot.item())),
            Type::PartialMap(map) => Type::holding(map.keys.iter()),
            Type::Graph(graph) => Type::holding(graph.nodes.iter()),
            Type::Pooled(pool) => pool.member.clone(),
            Type::Range(first, last) => Type::Int(Interval::new(first.low, last.high.max(first.low))),
            Type::Cells { board, .. } if board.size() > 0 => Type::Choice(Domain::Cells(*board)),
            Type::Optional(inner) => inner.item(),
            _ => Type::Boxed,
        }
    }

    /// The same, as it is read from a variable: then two values point at a list's items.
    pub fn shared(&self) -> Type {
        match self {
            Type::List(list) if list.is_owned => Type::list(list.item.clone(), list.length),
            _ => self.clone(),
        }
    }
}
