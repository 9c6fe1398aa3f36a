//! The operators and the pure built-in functions, on values.

pub mod access;
pub mod arithmetic;
pub mod boards;
mod collections;
mod combinatorics;
mod connectivity;
mod forms;
mod graphs;
mod grids;
mod numbers;
pub mod operators;

use hissho_base::{Result, watch};
use num_rational::BigRational;

use crate::check::tree::{Binary, Comparison};
use crate::check::{Bound, Builtin, Pure};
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

pub fn call(function: Pure, arguments: &Arguments, caller: &mut dyn Caller) -> Result<Value> {
    let builtin = Builtin::from(function);
    let first = &arguments[0];
    match function {
        Pure::Abs => numbers::abs(first),
        Pure::Sign => numbers::sign(first),
        Pure::Sqrt => numbers::sqrt(first),
        Pure::Float => numbers::nearest_float(first),
        Pure::Floor => numbers::whole(first, BigRational::floor),
        Pure::Ceil => numbers::whole(first, BigRational::ceil),
        Pure::Isqrt => numbers::isqrt(first),
        Pure::Factorial => numbers::factorial(first),
        Pure::Popcount => numbers::popcount(first),
        Pure::IsPrime => numbers::primality(first),
        Pure::Divisors => numbers::all_divisors(first),
        Pure::Gcd | Pure::Lcm => numbers::common(builtin, &gathered(arguments)),
        Pure::Choose => numbers::choose(first, &arguments[1]),
        Pure::Log => numbers::log(first, arguments.get(1)),
        Pure::Round => numbers::round(first, given(arguments, 1)),
        Pure::Valuation => numbers::valuation(first, arguments.get(1)),
        Pure::Recurrence => numbers::recurrence(first, &arguments[1], &arguments[2], caller),
        Pure::Zeckendorf => numbers::zeckendorf(first),
        Pure::Digits => numbers::digits(first, arguments.get(1)),

        Pure::Min | Pure::Max => collections::extreme(builtin, arguments, caller),
        Pure::First | Pure::Last => collections::end(builtin, first, arguments.get(1)),
        Pure::Len => Ok(if let Value::Str(text) = first { text.chars().count() } else { first.size()? }.into()),
        Pure::Sum => collections::total(first, Binary::Add, 0, caller),
        Pure::Product => collections::total(first, Binary::Multiply, 1, caller),
        Pure::NimSum => collections::nim_sum(first),
        Pure::Any | Pure::All => collections::quantify(first, function == Pure::Any),
        Pure::Count => collections::count(first, arguments.get(1), caller),
        Pure::Mex => collections::mex(first),
        Pure::List => collections::list(first),
        Pure::Set => Ok(Set::of(first)?.into()),
        Pure::Get => {
            let found = access::find(first, &arguments[1])?.or(arguments.get(2).cloned());
            Ok(access::looked_up(found.into(), &arguments[1]))
        }
        Pure::Sort => collections::sort(first, given(arguments, 1), caller),
        Pure::Reverse => Ok(Value::list(first.to_vec()?.into_iter().rev())),
        Pure::Range => collections::range(first, &arguments[1], arguments.get(2)),
        Pure::IndexOf => collections::index_of(first, &arguments[1], caller),
        Pure::Insert => collections::splice(first, &arguments[1], arguments.get(2)),
        Pure::Without => collections::splice(first, &arguments[1], None),
        Pure::Zip => collections::zip(first, &arguments[1]),
        Pure::Enumerate => collections::zip(&operators::range(&Value::Int(1), &first.size()?.into())?, first),
        Pure::Union => collections::union(first),
        Pure::Keys | Pure::Values => collections::of_map(builtin, first),
        Pure::Subsets => combinatorics::subsets(first, given(arguments, 1)),
        Pure::Permutations => combinatorics::permutations(first),
        Pure::Cartesian => combinatorics::cartesian(&gathered(arguments)),
        Pure::Partitions => combinatorics::partitions(first),
        Pure::Str => Ok(first.to_text()?.into()),
        Pure::Join => Ok(join(first.items()?, arguments.get(1).map_or(Ok(""), Value::as_str)?)?.into()),

        Pure::Form => arguments.get(1).map_or_else(|| forms::form(first), |rights| forms::of_options([first, rights])),
        Pure::NimProduct => forms::nim_product([first, &arguments[1]]),

        Pure::PathGraph => graphs::path(first),
        Pure::CycleGraph => graphs::cycle(first),
        Pure::CompleteGraph => graphs::complete(first),
        Pure::GridGraph => graphs::grid(first, &arguments[1]),
        Pure::Graphs => graphs::all(first),

        Pure::Grid => grids::grid(arguments, caller),
        Pure::Cells => boards::all_cells(first, arguments.get(1)),
        Pure::Where => boards::holding(first, &arguments[1]),
        Pure::Row | Pure::Column => boards::line(builtin, first, &arguments[1]),
        Pure::Shift => Ok(boards::shift(first.as_cells()?, boards::direction(&arguments[1])?).into()),
        Pure::Slide => boards::slide(first, boards::direction(&arguments[1])?, arguments[2].as_cells()?),
        Pure::Ray => boards::ray(first, boards::direction(&arguments[1])?, arguments[2].as_cells()?),
        Pure::Neighbours => boards::neighbours(first.as_cells()?, arguments.get(1)),
        Pure::Orientations => boards::orientations(first),
        Pure::Flood => connectivity::flood(first, &arguments[1], arguments.get(2)),
        Pure::Regions => connectivity::regions(first, arguments.get(1)),
        Pure::Trim => Ok(boards::trim(first.as_cells()?).into()),
        Pure::HasLine | Pure::Threats => boards::lines(builtin, first.as_cells()?, &arguments[1]),
        Pure::Mirror | Pure::Flip | Pure::Transpose | Pure::Rotate => boards::reorient(builtin, first),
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
