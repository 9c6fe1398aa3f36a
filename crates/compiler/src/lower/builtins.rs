//! Chooses the code for a call of a built-in.

use hissho_language::check::tree::Collect;
use hissho_language::check::{Bound, Builtin};
use hissho_language::interp::Machine;
use hissho_language::value::{Kind, Value};

use super::boards::board_only;
use super::iterate::Source;
use super::lists::LENGTHS;
use super::reductions::is_reduction;
use super::val::Val;
use super::{Flow, Lowerer, Stop};
use crate::ir::{FALSE, Interval};
use crate::types::{Domain, Shape, Type};

/// Whether the code knows how to go through it.
fn is_collection(val: &Val) -> bool {
    let is_opened = !matches!(val.ty.opened(), Type::Boxed | Type::Choice(_));
    is_opened && [Kind::List, Kind::Tuple, Kind::Set, Kind::Map].into_iter().any(|kind| val.is(kind))
}

/// The type that a helper's result most likely has.
fn likely(builtin: Builtin, first: &Val) -> Type {
    use Builtin as B;
    let list = |item| Type::list(item, LENGTHS);
    match builtin {
        B::Len | B::Count | B::Mex | B::IndexOf | B::Popcount => Type::Int(Interval::NATURAL),
        B::Isqrt if let Type::Int(range) = first.ty.opened() => Type::Int(Interval::new(0, range.high.max(0).isqrt())),
        B::Sign | B::Gcd | B::Lcm | B::Isqrt | B::Factorial | B::Choose | B::Floor | B::Ceil | B::NimSum => {
            Type::INTEGER
        }
        B::IsPrime | B::Any | B::All | B::HasLine => Type::Bool,
        B::Digits | B::Divisors => list(Type::Int(Interval::NATURAL)),
        B::Range => list(Type::INTEGER),
        B::Partitions => list(list(Type::Int(Interval::NATURAL))),
        B::Sort | B::Reverse | B::Without => list(first.ty.item().canonical()),
        B::Permutations => list(list(first.ty.item().canonical())),
        B::Subsets if let Some(members) = first.ty.item().values(64).and_then(|all| Domain::sorted(all, 64)) => {
            list(Type::Set(members))
        }
        B::Shift | B::Trim | B::Threats if let Some(board) = super::sets::board_of(first) => Type::cells(board),
        _ => Type::Boxed,
    }
}

impl Lowerer<'_> {
    pub fn builtin(&mut self, builtin: Builtin, mut arguments: Bound<Val>) -> Flow {
        if builtin.power().is_some() || !arguments.sweep.is_empty() {
            return Err(Stop::Diverged);
        } else if let Some(watch) = self.line_watch.as_mut().filter(|_| builtin == Builtin::HasLine) {
            return Ok(watch.answer(&arguments[0], &arguments[1]));
        } else if matches!(builtin, Builtin::Cells | Builtin::Row | Builtin::Column) {
            arguments.slots[0] = board_only(&arguments[0]).or(arguments.slots[0].take());
        }
        let is_given: Vec<_> = arguments.slots.iter().map(Option::is_some).collect();
        let operation = move |machine: &mut Machine, values: &[Value]| {
            let mut values = values.iter().cloned();
            let slots = is_given.iter().map(|is_given| is_given.then(|| values.next()).flatten()).collect();
            machine.builtin(builtin, Bound { slots, rest: values.collect(), sweep: Vec::new() })
        };
        let all: Vec<_> = arguments.slots.iter().flatten().chain(&arguments.rest).cloned().collect();
        self.apply(
            &all,
            operation,
            |this| this.builtin_natively(builtin, &arguments),
            || likely(builtin, &arguments[0]),
        )
    }

    fn builtin_natively(&mut self, builtin: Builtin, arguments: &Bound<Val>) -> Flow<Option<Val>> {
        use Builtin as B;
        let first = &arguments[0];
        let is_alone = arguments.slots.iter().flatten().count() == 1 && arguments.rest.is_empty();
        let constant_or = |at: usize, usual| arguments.get(at).map_or(Some(usual), |given| given.constant()?.to_int());
        match builtin {
            B::Abs | B::Sign | B::Popcount | B::Floor | B::Ceil | B::Round if first.is_int() && is_alone => {
                self.of_integer(builtin, first).map(Some)
            }
            B::Abs | B::Sign | B::Floor | B::Ceil | B::Round if first.is(Kind::Fraction) && is_alone => {
                self.of_fraction(builtin, first)
            }
            B::Abs | B::Sign | B::Floor | B::Ceil | B::Round if first.is(Kind::Float) && is_alone => {
                self.of_float(builtin, first)
            }
            B::Float | B::Sqrt | B::Log if first.is_number() && is_alone => self.of_float(builtin, first),
            B::Isqrt if first.is_int() => self.isqrt(first),
            B::IsPrime if first.is_int() => self.primality(first),
            B::Divisors if first.is_int() => self.divisors(first),
            B::List if first.is(Kind::String) => self.characters(first),
            B::Len
                if first.is(Kind::String)
                    && let Some(characters) = self.characters(first)? =>
            {
                Ok(self.length(&characters)?.map(|length| self.int(length)))
            }
            B::Str if matches!(first.ty, Type::Product(Shape::Text, _)) => Ok(Some(first.clone())),
            B::Join if arguments.get(1).is_none_or(|separator| *separator == Val::of("")) => self.text_of(first),
            B::Gcd
                if let [second] = &arguments.rest[..]
                    && first.is_int()
                    && second.is_int() =>
            {
                self.gcd(first, second).map(Some)
            }
            B::Min | B::Max if !arguments.rest.is_empty() => {
                let all = Val::product(Shape::Tuple, [first].into_iter().chain(&arguments.rest).cloned().collect());
                self.on_collection(builtin, &all, arguments)
            }
            B::Get => self.get_or(first, &arguments[1], arguments.get(2).unwrap_or(&Val::NONE)),
            B::Where if matches!(first.ty.opened(), Type::Grid(..)) => {
                self.open(first).and_then(|grid| self.holding(&grid, &arguments[1])).map(Some)
            }
            B::Row | B::Column
                if let Some(Ok(board)) = first.constant().map(hissho_language::builtins::boards::board_of) =>
            {
                // Once its range is known, the call becomes a table.
                let number = self.int_word(&arguments[1])?;
                let last = if builtin == B::Row { board.rows } else { board.cols };
                let number = self.ir.require(number, Interval::new(1, last.max(1)))?;
                let line = move |_: &mut Machine, it: &[Value]| {
                    hissho_language::builtins::boards::line(builtin, &it[0], &it[1])
                };
                self.tabulate(&[first.clone(), self.int(number)], &line, 1_024)
            }
            B::Shift => self.shift(first, &arguments[1]),
            B::Slide => self.slide(first, &arguments[1], &arguments[2]),
            B::Ray => self.ray(first, &arguments[1], &arguments[2]),
            B::Neighbours => self.neighbours(first, arguments.get(1)),
            B::HasLine | B::Threats => self.lines(builtin, first, &arguments[1]),
            B::Trim => self.trim(first),
            B::Mirror | B::Flip | B::Transpose | B::Rotate => self.reorient(builtin, first),
            B::Flood => self.connected(Some(first), &arguments[1], arguments.get(2)),
            B::Regions => self.connected(None, first, arguments.get(1)),
            B::Values => self.values_of(first),
            B::Grid if first.is(Kind::List) && is_alone => self.grid_of_rows(first),
            B::Digits
                if first.is_int()
                    && let Some(base @ 2..) = constant_or(1, 10) =>
            {
                self.digits(first, base).map(Some)
            }
            B::Range
                if first.is_int()
                    && arguments[1].is_int()
                    && let Some(step) = constant_or(2, 1).filter(|it| it.checked_abs() > Some(0)) =>
            {
                self.stepped(first, &arguments[1], step).map(Some)
            }
            _ if is_collection(first) => self.on_collection(builtin, first, arguments),
            _ => Ok(None),
        }
    }

    fn on_collection(&mut self, builtin: Builtin, collection: &Val, arguments: &Bound<Val>) -> Flow<Option<Val>> {
        use Builtin as B;
        let has_key = arguments.get(1).is_some_and(|by| *by != Val::NONE);
        let is_end = matches!(builtin, B::First | B::Last) || matches!(builtin, B::Min | B::Max) && !has_key;
        let default = arguments.get(if matches!(builtin, B::Min | B::Max) { 2 } else { 1 });
        Ok(Some(match builtin {
            B::Count
                if let Some(wanted) = arguments.get(1)
                    && matches!(collection.ty, Type::Pooled(_)) =>
            {
                return Ok(self.count_in_pool(collection, wanted)?.map(|count| self.int(count)));
            }
            B::Len => return Ok(self.length(collection)?.map(|length| self.int(length))),
            B::Set | B::First | B::Last | B::Min | B::Max if let Type::PartialMap(_) = collection.ty => {
                let keys = self.keys_of(collection);
                return self.on_collection(builtin, &keys, arguments);
            }
            _ if is_end
                && collection.is(Kind::Set)
                && let Some(bits) = self.bits(collection)? =>
            {
                self.end_member(&bits, matches!(builtin, B::First | B::Min), default)?
            }
            B::Last
                if collection.is(Kind::List)
                    && let Some(length) = self.length(collection)? =>
            {
                let has_any = self.ir.less(0, length);
                let list = self.open(collection)?;
                let last = self.ir.subtract(length, 1);
                self.item_or(&list, last, has_any, default)?
            }
            B::Set
                if collection.is(Kind::Set)
                    && let Some(bits) = self.bits(collection)? =>
            {
                self.set_of(bits.domain, &bits.words, FALSE)
            }
            B::Set => self.collect(Collect::Set, collection.clone())?,
            B::List if collection.is(Kind::List) => self.open(collection).map(|it| self.make(it.ty, it.words))?,
            B::Sum | B::Product if collection.ty.item().has_boxes() => return Ok(None),
            _ if is_reduction(builtin) => self.reduce(builtin, &Source::Collection(collection.clone()), arguments)?,
            B::Keys if collection.is(Kind::Map) => {
                self.accumulate(&Source::Collection(collection.clone()), Collect::List)?
            }
            B::Subsets if collection.is(Kind::Set) => {
                return self.subsets(collection, arguments.get(1).filter(|_| has_key));
            }
            B::Mex => return self.mex(collection),
            B::Enumerate => self.accumulate(&Source::Enumerated(collection.clone()), Collect::List)?,
            B::IndexOf => self.index_of(collection, &arguments[1])?,
            B::Reverse => self.reversed(collection)?,
            B::Sort if !has_key && collection.is(Kind::Set) => {
                self.accumulate(&Source::Collection(collection.clone()), Collect::List)?
            }
            B::Sort if !has_key && let Type::Int(range) = collection.ty.item() => {
                self.sorted_integers(collection, range)?
            }
            B::Sort if !collection.ty.item().has_boxes() => {
                self.sorted(collection, arguments.get(1).filter(|_| has_key))?
            }
            B::Insert | B::Without if collection.is(Kind::List) => {
                self.splice(collection, &arguments[1], arguments.get(2))?
            }
            B::Zip if is_collection(&arguments[1]) => self.zip(collection, &arguments[1])?,
            _ => return Ok(None),
        }))
    }
}
