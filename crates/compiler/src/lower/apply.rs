//! The four ways to do an operation, from best to worst: at compile time, by code of its own, by looking its result up
//! in a table, and by calling the interpreter's version at run time.

use std::sync::Arc;

use hissho_base::{Result, Severity};
use hissho_language::interp::Machine;
use hissho_language::value::{Part, State, Value};
use smallvec::smallvec;

use super::val::Val;
use super::{Flow, Lowerer, RUNTIME, Stop};
use crate::ir::{Callee, Interval, Word};
use crate::runtime::{self, Operation, Reader, Site};
use crate::types::codec;
use crate::types::{self, Domain, Shape, Type};

/// A table of this size beats code, where an argument is already an index into constants.
pub const QUICK_TABLE: u64 = 1_024;
/// And one of this size beats a helper.
pub const LARGEST_TABLE: u64 = 4_096;
/// Where an argument is a string of bits, whose values are slow to make.
pub const BITS_TABLE: u64 = 64;
/// Steps that the interpreter may spend at compile time on one operation, whose branch may never run.
const FOLDING_STEPS: u64 = 200_000;
/// And on all of a routine.
const ROUTINE_STEPS: u64 = 10 * FOLDING_STEPS;

pub fn has_bits(arguments: &[Val]) -> bool {
    let is_bits = |ty: &Type| {
        matches!(
            ty,
            Type::Set(_) | Type::Cells { .. } | Type::Grid(..) | Type::Packed(_) | Type::PartialMap(_) | Type::Graph(_)
        )
    };
    arguments.iter().any(|argument| argument.ty.any_within(&is_bits))
}

/// The words of some arguments that are not constant.
pub struct Unknowns {
    pub words: Vec<Word>,
    pub ranges: Vec<Interval>,
}

impl Unknowns {
    fn count(&self) -> u64 {
        self.ranges.iter().fold(1, |count: u64, range| count.saturating_mul(range.count()))
    }
}

/// A result for each value of the unknowns, or none where that is an error.
pub type Entries = Vec<Option<Value>>;

impl<'a> Lowerer<'a> {
    fn position(&self) -> Part {
        self.context.with(State { fields: Vec::new(), turn: self.scope.turn })
    }

    /// `operation` is the meaning. `native` may decline, and then `likely` gives the type for a helper's result.
    pub fn apply(
        &mut self,
        arguments: &[Val],
        operation: impl Fn(&mut Machine, &[Value]) -> Result<Value> + Send + Sync + 'static,
        native: impl FnOnce(&mut Self) -> Flow<Option<Val>>,
        likely: impl FnOnce() -> Type,
    ) -> Flow {
        let has_choice = arguments.iter().any(|it| it.ty.any_within(&|ty| matches!(ty, Type::Choice(_))));
        let has_bits = has_bits(arguments);
        let quick = if has_choice && !has_bits { QUICK_TABLE } else { 1 };
        if let Some(result) = self.tabulate(arguments, &operation, quick)? {
            return Ok(result);
        } else if let Some(result) = native(self)? {
            return Ok(result);
        } else if let Some(result) =
            self.tabulate(arguments, &operation, if has_bits { BITS_TABLE } else { LARGEST_TABLE })?
        {
            return Ok(result);
        }
        self.help(arguments, Arc::new(operation), likely())
    }

    /// For an operation that has no code of its own.
    pub fn apply_plainly(
        &mut self,
        arguments: &[Val],
        likely: Type,
        operation: impl Fn(&mut Machine, &[Value]) -> Result<Value> + Send + Sync + 'static,
    ) -> Flow {
        self.apply(arguments, operation, |_| Ok(None), || likely)
    }

    /// Calls the operation at run time. It fails if the result is not of this type.
    pub fn help(&mut self, arguments: &[Val], operation: Operation, result: Type) -> Flow {
        let words: Vec<_> = arguments.iter().flat_map(|argument| argument.words.iter().copied()).collect();
        self.store(Word::Scratch, &words);
        self.ir.scratch_words = self.ir.scratch_words.max(result.width());
        self.allocations += usize::from(result.any_within(&|ty| matches!(ty, Type::List(_))));
        let helper = Callee::Address(runtime::helper as *const () as usize);
        let status = self.ir.call(helper, [RUNTIME, (self.sites.len() as i64).into(), Word::Scratch, 0.into()]);
        let arguments = arguments.iter().map(|argument| argument.ty.clone()).collect();
        self.sites.push(Site {
            operation,
            arguments,
            result: result.clone(),
            context: self.position(),
            span: self.span,
        });
        self.ir.fail_if(status)?;
        Ok(self.load(Word::Scratch, &result))
    }

    /// Does the operation now for every value of the arguments' words, if those are at most `most`.
    pub fn tabulate(
        &mut self,
        arguments: &[Val],
        operation: &dyn Fn(&mut Machine, &[Value]) -> Result<Value>,
        most: u64,
    ) -> Flow<Option<Val>> {
        let Some(unknowns) = self.unknowns(arguments, most) else { return Ok(None) };
        let entries = self.entries(arguments, &unknowns, operation);
        entries.map(|entries| self.entry_for(&unknowns, entries)).transpose()
    }

    pub fn unknowns(&self, arguments: &[Val], most: u64) -> Option<Unknowns> {
        let mut words: Vec<Word> = Vec::new();
        for &word in arguments.iter().flat_map(|argument| &argument.words) {
            if word.known().is_none() && !words.contains(&word) {
                words.push(word);
            }
        }
        let unknowns = Unknowns { ranges: words.iter().map(|&word| self.ir.range(word)).collect(), words };
        (unknowns.count() <= most && !arguments.iter().any(Val::points_elsewhere)).then_some(unknowns)
    }

    pub fn entries(
        &mut self,
        arguments: &[Val],
        unknowns: &Unknowns,
        operation: &dyn Fn(&mut Machine<'a>, &[Value]) -> Result<Value>,
    ) -> Option<Entries> {
        let count = unknowns.count();
        let steps = FOLDING_STEPS.min(ROUTINE_STEPS - self.terms.steps_taken);
        let context = self.position();
        let mut machine = Machine::at(self.host, context.clone()).with_steps(steps);
        let reader = Reader { host: self.host, context: &context, boxes: &[] };
        let entry = |number| {
            let digits = Interval::digits(number, &unknowns.ranges);
            let value_of = |word: &Word| {
                unknowns
                    .words
                    .iter()
                    .position(|it| it == word)
                    .map_or(word.known().unwrap_or(0) as u64, |at| digits[at])
            };
            let values = arguments.iter().map(|it| codec::decode(&mut it.words.iter().map(value_of), &it.ty, &reader));
            match values.collect::<Option<Vec<_>>>().map(|values| operation(&mut machine, &values)) {
                Some(Err(error)) if error.severity >= Severity::Limit => None,
                // A table of long lists would cost more to make than it saves.
                Some(Ok(value))
                    if count > 1 && value.to_size().is_some_and(|size| size as u64 * count > 64 * LARGEST_TABLE) =>
                {
                    None
                }
                result => Some(result.and_then(Result::ok)),
            }
        };
        let entries = (0..count).map(entry).collect();
        self.terms.steps_taken += steps - machine.steps_left();
        entries
    }

    pub fn entry_for(&mut self, unknowns: &Unknowns, entries: Entries) -> Flow {
        let mut index = Word::Const(0);
        for (&word, range) in unknowns.words.iter().zip(&unknowns.ranges) {
            let scaled = self.ir.multiply(index, range.count() as i64);
            let digit = self.ir.subtract(word, range.low);
            index = self.ir.add(scaled, digit);
        }
        self.look_up(index, entries)
    }

    /// The entry at an index that is known to be within them. It fails where there is none.
    pub fn look_up(&mut self, index: Word, entries: Vec<Option<Value>>) -> Flow {
        let first = entries.iter().flatten().next().ok_or(Stop::Diverged)?.clone();
        self.fail_where_missing(index, &entries)?;
        let column = |read: fn(&Value) -> Option<i64>| {
            entries
                .iter()
                .map(|entry| entry.as_ref().map_or(Some(None), |it| read(it).map(Some)))
                .collect::<Option<Vec<_>>>()
        };
        if entries.iter().flatten().all(|entry| entry.is_identical(&first)) {
            return Ok(Val::of(first));
        } else if let Some(column) = column(|value| value.to_int()) {
            let word = self.ir.table(index, &column);
            return Ok(self.int(word));
        } else if let Some(column) =
            column(|value| if let Value::Bool(truth) = value { Some((*truth).into()) } else { None })
        {
            return Ok(Val::bool(self.ir.table(index, &column)));
        }
        let count = entries.len();
        let entries: Vec<_> = entries.into_iter().map(|entry| entry.unwrap_or_else(|| first.clone())).collect();
        let index = self.ir.assume(index, Interval::below(count));
        // Tables multiply in size from one operation to the next, unless their repeats are taken out.
        let is_long = count > 64 && entries.iter().all(types::is_atom);
        if is_long && let Some(distinct) = Domain::sorted(entries.iter().cloned(), count / 2) {
            let indices: Vec<_> = entries.iter().map(|entry| Some(distinct.find(entry)? as i64)).collect();
            let index = self.ir.table(index, &indices);
            return Ok(self.make(Type::Choice(distinct), smallvec![index]));
        }
        Ok(self.make(Type::Choice(Domain::listed(entries)), smallvec![index]))
    }

    pub fn fail_where_missing<T>(&mut self, index: Word, entries: &[Option<T>]) -> Flow<()> {
        let is_missing =
            self.ir.table(index, &entries.iter().map(|entry| Some(entry.is_none().into())).collect::<Vec<_>>());
        Ok(self.ir.fail_if(is_missing)?)
    }

    /// Lowers `case` once for each value that `val` can have, if they are few.
    pub fn by_cases(&mut self, val: &Val, case: &mut dyn FnMut(&mut Self, &Value) -> Flow) -> Flow<Option<Val>> {
        const MOST_CASES: usize = 25;
        let is_listable = !val.ty.any_within(&|ty| matches!(ty, Type::Product(Shape::Bag, _)));
        let Some(cases) = val
            .ty
            .values(LARGEST_TABLE as usize)
            .and_then(|all| Domain::sorted(all, MOST_CASES))
            .filter(|_| is_listable)
        else {
            return Ok(None);
        };
        let (index, _) = self.locate(val, &cases)?;
        let result = self.joined(|this, end| {
            for (value, at) in cases.iter().zip(0..) {
                let is_case = this.ir.equal(index, at);
                this.when(is_case, |this| case(this, &value).and_then(|result| this.jump(end, result)))?;
            }
            Err(Stop::Diverged)
        });
        result.map(Some)
    }
}
