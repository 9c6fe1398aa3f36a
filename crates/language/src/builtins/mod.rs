//! The operators and the pure built-in functions, on values.

pub mod access;
pub mod arithmetic;
pub mod boards;
mod collections;
mod combinatorics;
mod connectivity;
mod forms;
mod grids;
mod numbers;
pub mod operators;

use hissho_base::{Result, watch};

use crate::check::tree::{Binary, Comparison};
use crate::check::{Bound, Builtin};
use crate::value::{Set, Symbol, Value};
pub use combinatorics::next_permutation;

/// What the built-ins need of the interpreter.
pub trait Caller {
    fn call(&mut self, function: &Value, arguments: &[Value]) -> Result<Value>;
    /// As [`operators::apply`], but for positions too.
    fn operate(&mut self, left: &mut Value, operator: Binary, right: &Value) -> Result<()>;
    fn is_declared(&self, symbol: Symbol) -> bool;
    /// Hears of a comparison that a built-in made, for a trace to count.
    fn compared(&mut self, _left: &Value, _comparison: Comparison, _right: &Value, _holds: bool) {}
}

type Arguments = Bound<Value>;

/// Calls any built-in that needs neither a game nor the host.
pub fn call(builtin: Builtin, arguments: &Arguments, caller: &mut dyn Caller) -> Result<Value> {
    use Builtin as B;
    let first = &arguments[0];
    match builtin {
        B::Abs | B::Sign | B::Sqrt | B::Float | B::Floor | B::Ceil => numbers::of_number(builtin, first),
        B::Isqrt | B::Factorial | B::Popcount | B::IsPrime | B::Divisors => numbers::of_integer(builtin, first),
        B::Gcd | B::Lcm => numbers::common(builtin, &gathered(arguments)),
        B::Choose => numbers::choose(first, &arguments[1]),
        B::Log => numbers::log(first, arguments.get(1)),
        B::Round => numbers::round(first, given(arguments, 1)),
        B::Valuation => numbers::valuation(first, arguments.get(1)),
        B::Recurrence => numbers::recurrence(first, &arguments[1], &arguments[2], caller),
        B::Digits => numbers::digits(first, arguments.get(1)),

        B::Min | B::Max => collections::extreme(builtin, arguments, caller),
        B::First | B::Last => collections::end(builtin, first, arguments.get(1)),
        B::Len => Ok(if let Value::Str(text) = first { text.chars().count() } else { first.size()? }.into()),
        B::Sum => collections::total(first, Binary::Add, 0, caller),
        B::Product => collections::total(first, Binary::Multiply, 1, caller),
        B::NimSum => collections::nim_sum(first),
        B::Any | B::All => collections::quantify(first, builtin == B::Any),
        B::Count => collections::count(first, arguments.get(1), caller),
        B::Mex => collections::mex(first),
        B::List => collections::list(first),
        B::Set => Ok(Set::of(first)?.into()),
        B::Get => {
            let found = access::find(first, &arguments[1])?.or(arguments.get(2).cloned());
            Ok(access::looked_up(found.into(), &arguments[1]))
        }
        B::Sort => collections::sort(first, given(arguments, 1), caller),
        B::Reverse => Ok(Value::list(first.to_vec()?.into_iter().rev())),
        B::Range => collections::range(first, &arguments[1], arguments.get(2)),
        B::IndexOf => collections::index_of(first, &arguments[1], caller),
        B::Insert => collections::splice(first, &arguments[1], arguments.get(2)),
        B::Without => collections::splice(first, &arguments[1], None),
        B::Zip => collections::zip(first, &arguments[1]),
        B::Enumerate => collections::zip(&operators::range(&Value::Int(1), &first.size()?.into())?, first),
        B::Union => collections::union(first),
        B::Keys | B::Values => collections::of_map(builtin, first),
        B::Subsets => combinatorics::subsets(first, given(arguments, 1)),
        B::Permutations => combinatorics::permutations(first),
        B::Cartesian => combinatorics::cartesian(&gathered(arguments)),
        B::Partitions => combinatorics::partitions(first),
        B::Str => Ok(first.to_text()?.into()),
        B::Join => Ok(join(first.items()?, arguments.get(1).map_or(Ok(""), Value::as_str)?)?.into()),

        B::Form => forms::form(first),
        B::Grid => grids::grid(arguments, caller),
        B::Cells => boards::all_cells(first, arguments.get(1)),
        B::Where => boards::holding(first, &arguments[1]),
        B::Row | B::Column => boards::line(builtin, first, &arguments[1]),
        B::Shift => Ok(boards::shift(first.as_cells()?, boards::direction(&arguments[1])?).into()),
        B::Slide => boards::slide(first, boards::direction(&arguments[1])?, arguments[2].as_cells()?),
        B::Flood => connectivity::flood(first, &arguments[1], arguments.get(2)),
        B::Regions => connectivity::regions(first, arguments.get(1)),
        B::Trim => Ok(boards::trim(first.as_cells()?).into()),
        B::HasLine | B::Threats => boards::lines(builtin, first.as_cells()?, &arguments[1]),
        B::Mirror | B::Flip | B::Transpose | B::Rotate => boards::reorient(builtin, first),
        _ => unreachable!("the interpreter answers the other built-ins itself"),
    }
}

/// An optional argument for which `none` means the same as leaving it out.
pub fn given(arguments: &Arguments, index: usize) -> Option<&Value> {
    arguments.get(index).filter(|value| !matches!(value, Value::None))
}

/// One collection, or several arguments as one.
fn gathered(arguments: &Arguments) -> Value {
    match arguments.rest[..] {
        [] => arguments[0].clone(),
        _ => Value::list([&arguments[0]].into_iter().chain(&arguments.rest).cloned()),
    }
}

/// The items of a collection, for a loop that can be interrupted.
fn watched(collection: &Value) -> Result<impl Iterator<Item = Result<Value>>> {
    Ok(collection.items()?.map(|item| watch::check().map(|()| item)))
}

pub fn join(items: impl IntoIterator<Item = Value>, separator: &str) -> Result<String> {
    let mut text = String::new();
    for (at, item) in items.into_iter().enumerate() {
        let piece = item.to_text()?;
        hissho_base::memory::ensure(text.len() + separator.len() + piece.len(), 2)?;
        text.extend([if at == 0 { "" } else { separator }, &piece]);
    }
    Ok(text)
}
