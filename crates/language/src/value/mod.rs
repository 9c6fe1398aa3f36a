//! Values, their order and their printed form.
//!
//! Compound values are shared and copied on write, so that every value behaves as if it were copied.

mod axis;
mod board;
mod item;
mod kind;
mod list;
mod order;
mod position;
mod print;
mod record;
mod runs;
mod set;
mod sharing;
mod smith;
mod symbol;

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use hissho_base::{Diagnostic, Result, memory, mistake};
use hissho_theory::forms::{Dyadic, Form, with_forms};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::ToPrimitive;
use smallvec::SmallVec;

pub use axis::Axis;
pub use board::{Board, Cell, Cells, Grid, ones};
pub use item::{Item, Mark};
pub use kind::Kind;
pub use list::List;
pub use order::{Exact, all_identical};
pub use position::{FieldKind, GameHeader, GameId, Origin, Part, Position, Settings, State, Variant};
pub use record::{Callable, Function, Record, View};
pub use runs::Runs;
pub use set::Set;
pub use symbol::Symbol;

pub type Tuple = SmallVec<[Value; 2]>;
pub type Map = BTreeMap<Value, Value>;

/// A tag of a whole word lets a value be copied as two words. With a byte, each copy stalls on the pieces just written.
#[repr(u64)]
#[derive(Clone, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    /// Never NaN.
    Float(f64),
    Symbol(Symbol),
    /// Never a number: those are integers and fractions.
    Form(Form),
    /// Never fits an `Int`.
    Big(Arc<BigInt>),
    /// Never whole.
    Fraction(Arc<BigRational>),
    Str(Arc<String>),
    Tuple(Arc<Deep<Tuple>>),
    List(Arc<List>),
    Set(Arc<Set>),
    Map(Arc<Deep<Map>>),
    Grid(Arc<Grid>),
    Cells(Arc<Cells>),
    Function(Arc<Function>),
    Position(Arc<Position>),
    Record(Arc<Record>),
    Item(Arc<Item>),
}

/// Holds values that may hold values, to any depth: dropping them cannot overflow the stack.
#[derive(Clone, Default)]
pub struct Deep<T: Default>(pub T);

impl<T: Default> Drop for Deep<T> {
    fn drop(&mut self) {
        memory::with_stack(|| drop(std::mem::take(&mut self.0)));
    }
}

impl<T: Default> Deref for Deep<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Default> DerefMut for Deep<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// The items of a collection, in order.
pub enum Items<'a> {
    Slice(std::slice::Iter<'a, Value>),
    Integers(std::ops::RangeInclusive<i64>),
    Other(Box<dyn Iterator<Item = Value> + 'a>),
}

impl Iterator for Items<'_> {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        match self {
            Items::Slice(items) => items.next().cloned(),
            Items::Integers(range) => range.next().map(Value::Int),
            Items::Other(items) => items.next(),
        }
    }
}

impl Value {
    pub const EMPTY: Value = Value::Symbol(Symbol::EMPTY);

    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Value {
        Value::Tuple(Arc::new(Deep(items.into_iter().collect())))
    }

    pub fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
        List::Items(Deep(items.into_iter().map(Into::into).collect())).into()
    }

    pub fn set(items: impl IntoIterator<Item = Value>) -> Value {
        Set::from_iter(items).into()
    }

    /// Whether it is a range, or a set of them. Then it may have more integers than could ever be gone through.
    pub fn is_kept_as_ranges(&self) -> bool {
        match self {
            Value::List(list) => list.is_range(),
            Value::Set(set) => matches!(**set, Set::Runs(_)),
            _ => false,
        }
    }

    #[inline(always)]
    pub fn owns_memory(&self) -> bool {
        !matches!(self, Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Symbol(_))
    }

    /// Drops it, with no call if it owns nothing.
    #[inline(always)]
    pub fn discard(self) {
        if !self.owns_memory() {
            std::mem::forget(self);
        }
    }

    /// The error for a value that is not what an operation takes.
    #[cold]
    pub fn mismatch(&self, expected: &str) -> Diagnostic {
        mistake!("expected {expected}, found {}", self.described())
    }

    #[inline]
    pub fn as_bool(&self) -> Result<bool> {
        match self {
            Value::Bool(truth) => Ok(*truth),
            Value::Item(item) if let Value::Bool(truth) = item.value => Ok(truth),
            _ => Err(self.mismatch("`true` or `false`")),
        }
    }

    #[inline]
    pub fn as_int(&self) -> Result<i64> {
        match self.bare() {
            Value::Int(number) => Ok(*number),
            Value::Big(_) => Err(Diagnostic::limit(format!("{} is past the limit of 64 bits here", self.brief()))),
            _ => Err(self.not_an_integer()),
        }
    }

    /// An integer that is not negative.
    pub fn as_count(&self) -> Result<usize> {
        let count = u64::try_from(self.as_int()?).map_err(|_| self.mismatch("an integer of at least 0"))?;
        usize::try_from(count).map_err(|_| Diagnostic::limit("this count is past the limit of 2 ** 32"))
    }

    pub fn as_big(&self) -> Result<BigInt> {
        match self.bare() {
            Value::Int(number) => Ok(BigInt::from(*number)),
            Value::Big(number) => Ok(BigInt::clone(number)),
            _ => Err(self.not_an_integer()),
        }
    }

    fn not_an_integer(&self) -> Diagnostic {
        match self {
            Value::Fraction(_) => self.mismatch("an integer").hint("use // to round down"),
            Value::List(list) if list.len() == 1 => {
                self.mismatch("an integer").hint("an index has one pair of brackets: `xs[i]`")
            }
            _ => self.mismatch("an integer"),
        }
    }

    /// An integer or a fraction.
    pub fn to_exact(&self) -> Option<BigRational> {
        match self {
            Value::Int(number) => Some(BigInt::from(*number).into()),
            Value::Big(number) => Some(BigInt::clone(number).into()),
            Value::Fraction(number) => Some(BigRational::clone(number)),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Result<f64> {
        match self {
            Value::Int(number) => Some(*number as f64),
            Value::Float(number) => Some(*number),
            Value::Big(number) => number.to_f64(),
            Value::Fraction(number) => number.to_f64(),
            _ => None,
        }
        .ok_or_else(|| self.mismatch("a number"))
    }

    pub fn as_str(&self) -> Result<&str> {
        match self {
            Value::Str(text) => Ok(text),
            _ => Err(self.mismatch("a string")),
        }
    }

    /// A tuple of two integers, such as a cell or a direction.
    pub fn to_pair(&self) -> Option<Cell> {
        match self.bare() {
            Value::Tuple(items) => match &items[..] {
                [row, col] => Some((row.to_int()?, col.to_int()?)),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn as_cells(&self) -> Result<&Cells> {
        match self {
            Value::Cells(cells) => Ok(cells),
            Value::Set(_) => Err(self.mismatch("cells").hint("give the set a board: `cells(g) & s`")),
            Value::Grid(_) => Err(self.mismatch("cells").hint("pick some with `where(g, value)`")),
            _ => Err(self.mismatch("cells")),
        }
    }

    /// A form, or a number that is one.
    pub fn as_form(&self) -> Result<Form> {
        let exact = match self.bare() {
            Value::Form(form) => return Ok(*form),
            Value::Float(number) => BigRational::from_float(*number),
            other => other.to_exact(),
        };
        let number = exact.as_ref().and_then(Dyadic::of);
        let number = number.ok_or_else(|| self.mismatch("a form, or a number whose denominator is a power of 2"))?;
        with_forms(|forms| forms.number(number))
    }

    pub fn as_position(&self) -> Result<&Position> {
        match self {
            Value::Position(position) => Ok(position),
            _ => Err(self.mismatch("a position")),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Value::Int(_) | Value::Big(_) | Value::Fraction(_) | Value::Float(_))
    }

    /// How many items a collection has.
    pub fn size(&self) -> Result<usize> {
        self.to_size().ok_or_else(|| self.not_a_collection())
    }

    /// The `to_` methods are for where another kind is no error, since wording one is slow.
    pub fn to_size(&self) -> Option<usize> {
        Some(match self.bare() {
            Value::Tuple(items) => items.len(),
            Value::List(list) => list.len(),
            Value::Set(set) => set.len(),
            Value::Map(map) => map.len(),
            Value::Cells(cells) => cells.len(),
            _ => return None,
        })
    }

    #[inline]
    pub fn to_int(&self) -> Option<i64> {
        if let Value::Int(number) = self.bare() { Some(*number) } else { None }
    }

    pub fn items(&self) -> Result<Items<'_>> {
        Ok(match self {
            Value::Tuple(items) => Items::Slice(items.iter()),
            Value::List(list) => list.iter(),
            Value::Set(set) => set.iter(),
            Value::Map(map) => Items::Other(Box::new(map.keys().cloned())),
            Value::Cells(cells) => Items::Other(Box::new(cells.iter().map(Value::from))),
            Value::Item(whole) => Items::Other(Box::new(whole.value.items()?.map(|part| whole.part(part)))),
            _ => return Err(self.not_a_collection()),
        })
    }

    /// The items of a collection, if there is room for them.
    pub fn to_vec(&self) -> Result<Vec<Value>> {
        let size = self.size()?;
        memory::ensure(size, size_of::<Value>())?;
        let mut items = Vec::with_capacity(size);
        items.extend(self.items()?);
        Ok(items)
    }

    #[cold]
    fn not_a_collection(&self) -> Diagnostic {
        let error = self.mismatch("a collection");
        match self {
            Value::Int(_) => error.hint("a range is written `1..n`"),
            Value::Grid(_) => error.hint("use `cells(g)` or `values(g)`"),
            Value::Str(_) => error.hint("`list(s)` gives the characters of a string"),
            _ => error,
        }
    }
}

macro_rules! conversions {
    ($($from:ty => |$it:ident| $value:expr;)*) => {
        $(impl From<$from> for Value {
            fn from($it: $from) -> Value {
                $value
            }
        })*
    };
}

conversions! {
    bool => |truth| Value::Bool(truth);
    i64 => |number| Value::Int(number);
    u64 => |number| i64::try_from(number).map_or_else(|_| BigInt::from(number).into(), Value::Int);
    usize => |number| (number as u64).into();
    BigInt => |number| number.to_i64().map_or_else(|| Value::Big(Arc::new(number)), Value::Int);
    BigRational => |number| if number.is_integer() { number.into_raw().0.into() } else { Value::Fraction(number.into()) };
    Symbol => |symbol| Value::Symbol(symbol);
    Form => |form| with_forms(|forms| forms.as_number(form).map(Dyadic::exact)).map_or(Value::Form(form), Value::from);
    String => |text| Value::Str(Arc::new(text));
    &str => |text| text.to_owned().into();
    Cell => |cell| Value::tuple([Value::Int(cell.0), Value::Int(cell.1)]);
    Vec<Value> => |items| List::Items(Deep(items)).into();
    List => |list| Value::List(Arc::new(list));
    Set => |set| Value::Set(Arc::new(set));
    Map => |map| Value::Map(Arc::new(Deep(map)));
    Grid => |grid| Value::Grid(Arc::new(grid));
    Cells => |cells| Value::Cells(Arc::new(cells));
    Function => |function| Value::Function(Arc::new(function));
    Position => |position| Value::Position(Arc::new(position));
    Arc<Position> => |position| Value::Position(position);
    Record => |record| Value::Record(Arc::new(record));
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::None, Into::into)
    }
}
