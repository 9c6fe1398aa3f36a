//! A value of the language, as plain data.

use hissho_base::{Diagnostic, Result, limits, memory, watch};
use hissho_language::value::Value as Inner;
use num_bigint::BigInt;
use num_rational::BigRational;

use super::{Position, Rules};

/// What an expression gives. Sets and maps are in the language's sort order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `none`.
    None,
    /// `true` or `false`.
    Bool(bool),
    /// One that fits.
    Integer(i64),
    /// Only where it does not fit an [`Value::Integer`].
    BigInteger(BigInt),
    /// Never whole.
    Fraction(BigRational),
    /// Never NaN.
    Float(f64),
    /// By its name, such as `win`.
    Symbol(String),
    /// A string.
    Text(String),
    /// A canonical form that is no number, in its notation.
    Form(String),
    /// Such as a cell.
    Tuple(Vec<Value>),
    /// Also a range.
    List(Vec<Value>),
    /// Also a set of cells.
    Set(Vec<Value>),
    /// Its keys and values.
    Map(Vec<(Value, Value)>),
    /// Its rows.
    Grid(Vec<Vec<Value>>),
    /// By its name, or by its text if it has none.
    Function(String),
    /// It can be asked further questions.
    Position(Position),
    /// What a built-in gives, such as a `move` or a `report`: that name, and the fields.
    Record(&'static str, Vec<(&'static str, Value)>),
}

impl Value {
    /// `depth` is how many values hold this one. It is limited, since Rust's own code drops and prints by recursion.
    pub(super) fn new(value: &Inner, rules: &Rules, depth: usize) -> Result<Value> {
        watch::check()?;
        if depth > limits::NESTING {
            return Err(Diagnostic::limit(format!("this value nests deeper than the limit of {}", limits::NESTING)));
        }
        let within = |value: &Inner| memory::with_stack(|| Value::new(value, rules, depth + 1));
        let items = || {
            memory::ensure(value.size()?, size_of::<Value>())?;
            value.items()?.map(|item| within(&item)).collect::<Result<Vec<_>>>()
        };
        Ok(match value {
            Inner::None => Value::None,
            Inner::Bool(truth) => Value::Bool(*truth),
            Inner::Int(number) => Value::Integer(*number),
            Inner::Big(number) => Value::BigInteger(BigInt::clone(number)),
            Inner::Fraction(number) => Value::Fraction(BigRational::clone(number)),
            Inner::Float(number) => Value::Float(*number),
            Inner::Symbol(symbol) => Value::Symbol(symbol.name()),
            Inner::Str(text) => Value::Text(String::clone(text)),
            Inner::Form(_) => Value::Form(value.to_text()?),
            Inner::Function(function) => Value::Function(function.label.to_string()),
            Inner::Tuple(_) => Value::Tuple(items()?),
            Inner::List(_) => Value::List(items()?),
            Inner::Set(_) | Inner::Cells(_) => Value::Set(items()?),
            Inner::Map(map) => {
                let entries = map.iter().map(|(key, value)| Ok((within(key)?, within(value)?)));
                Value::Map(entries.collect::<Result<_>>()?)
            }
            Inner::Grid(grid) => {
                let rows = grid.values().chunks(grid.board.cols.max(1) as usize);
                Value::Grid(rows.map(|row| row.iter().map(within).collect()).collect::<Result<_>>()?)
            }
            Inner::Position(position) => Value::Position(Position::new(rules, position)),
            Inner::Record(record) => {
                let details = record.view.iter().flat_map(|view| view.details());
                let fields = record.fields.iter().cloned().chain(details);
                let fields = fields.map(|(name, value)| Ok((name, within(&value)?)));
                Value::Record(record.kind, fields.collect::<Result<_>>()?)
            }
            Inner::Item(item) => within(&item.value)?,
        })
    }
}
