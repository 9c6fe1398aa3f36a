//! Operations that cannot be read for all numbers at once, but can be done on any one: squares, roots, `is_prime`, a
//! function with a loop. A sweep has a use for those, and a theorem has none.
//!
//! An opaque integer or bool gets a track of its own, so the rest of the evaluator sees one more unknown.

use std::cell::RefCell;
use std::rc::Rc;

use hissho_automata::{Formula, Linear, Track};
use hissho_base::Result;
use num_bigint::BigInt;
use num_rational::BigRational;

use super::collections::FEW_VALUES;
use super::evaluator::Evaluator;
use super::values::{Flow, Symbolic, unreadable};
use crate::builtins::{access, operators};
use crate::check::tree::{Binary, Comparison, ExprKind, Function, StatementKind};
use crate::check::walk::SyntaxNode;
use crate::check::{Builtin, Power};
use crate::interp::{Host, Machine};
use crate::value::{Kind, Part, Value};

pub const FIRST_OPAQUE: Track = 100_000;
const STEPS: u64 = 1_000_000;

/// Tracks hold natural numbers. One that stands for any 128-bit integer holds this much more.
pub fn bias() -> BigInt {
    BigInt::from(1u8) << 127
}

pub fn integer_on(track: Track) -> Linear {
    Linear::variable(track) - Linear::number(bias())
}

/// By track, from the first.
pub type Opaques = Rc<RefCell<Vec<Rc<Opaque>>>>;

pub enum Operation {
    Binary(Binary),
    Compare(Comparison),
    Builtin(Builtin),
    /// Of the first argument, which is a function.
    Call,
    Index,
}

pub struct Opaque {
    operation: Operation,
    arguments: Vec<Symbolic>,
    /// Of the result, going by one trial.
    pub(super) kind: Kind,
    part: Option<Part>,
}

impl Opaque {
    /// The unknown integers that it depends on.
    pub fn inputs(&self) -> Vec<&Linear> {
        let of_each = self.arguments.iter().flat_map(|argument| match argument {
            Symbolic::Integer(input) | Symbolic::Ratio(input, _) => vec![input],
            Symbolic::Opaque(inner) => inner.inputs(),
            _ => Vec::new(),
        });
        of_each.collect()
    }

    /// Whether it never falls as its one input rises.
    pub fn is_monotone(&self) -> bool {
        use Builtin::{Ceil, Float, Floor, Isqrt, Sqrt};
        matches!(self.operation, Operation::Builtin(Isqrt | Sqrt | Floor | Ceil | Float))
            && self.arguments.iter().all(|it| if let Symbolic::Opaque(inner) = it { inner.is_monotone() } else { true })
    }

    /// A bool counts as 0 or 1. Nothing where it fails, or gives another kind than at its trial.
    pub fn at(&self, host: &dyn Host, inputs: &[i64]) -> Option<i128> {
        if let (Operation::Builtin(Builtin::Isqrt), [Symbolic::Integer(_)]) = (&self.operation, &self.arguments[..]) {
            return inputs[0].checked_isqrt().map(i128::from);
        }
        match (self.value(host, &mut inputs.iter().copied()).ok()?, self.kind) {
            (Value::Int(number), Kind::Integer) => Some(number.into()),
            (Value::Big(number), Kind::Integer) => i128::try_from(&*number).ok(),
            (Value::Bool(truth), Kind::Bool) => Some(truth.into()),
            _ => None,
        }
    }

    fn value(&self, host: &dyn Host, inputs: &mut dyn Iterator<Item = i64>) -> Result<Value> {
        let mut values = smallvec::SmallVec::<[Value; 2]>::new();
        for argument in &self.arguments {
            values.push(match argument {
                Symbolic::Known(value) => value.clone(),
                Symbolic::Opaque(inner) => inner.value(host, inputs)?,
                Symbolic::Ratio(_, below) => BigRational::new(inputs.next().unwrap_or(0).into(), below.clone()).into(),
                _ => inputs.next().into(),
            });
        }
        let outside = || Machine::new(host, Power::Pure);
        let machine = || self.part.clone().map_or_else(outside, |part| Machine::at(host, part)).with_steps(STEPS);
        let unnamed = |first: usize| values[first..].iter().map(|value| (None, value.clone()));
        match self.operation {
            Operation::Binary(operator) => operators::binary(&values[0], operator, &values[1]),
            Operation::Compare(comparison) => operators::compare(&values[0], comparison, &values[1]).map(Value::from),
            Operation::Builtin(builtin) => machine().builtin(builtin, builtin.signature().bind(unnamed(0))?),
            Operation::Call => machine().apply(&values[0], unnamed(1)),
            Operation::Index => access::index(&values[0], &values[1]),
        }
    }
}

/// Whether it is a known collection that is not taken item by item.
pub fn is_long(value: &Symbolic) -> bool {
    value.as_known().and_then(Value::to_size).is_some_and(|size| size > FEW_VALUES)
}

/// Whether reading it would take a path for each round, and nothing is lost by only calling it.
pub fn is_best_called(function: &Function) -> bool {
    let repeats = |node| match node {
        SyntaxNode::Expr(expr) => matches!(expr.kind, ExprKind::Comprehension(_)),
        SyntaxNode::Statement(it) => {
            matches!(it.kind, StatementKind::For(..) | StatementKind::While(..) | StatementKind::DoWhile(..))
        }
    };
    !function.reads_state
        && !function.acts
        && (function.is_recursive || SyntaxNode::Expr(&function.code.body).any(repeats))
}

impl Evaluator<'_> {
    /// Nothing unless this evaluator keeps opaque operations, and these arguments can be those of one.
    pub fn opaque(&mut self, operation: Operation, arguments: &[&Symbolic]) -> Flow<Option<Symbolic>> {
        use Symbolic::{Integer, Known, Ratio};
        let are_plain =
            arguments.iter().all(|it| matches!(it, Known(_) | Integer(_) | Ratio(..) | Symbolic::Opaque(_)));
        let Some(opaques) = self.opaques.clone().filter(|_| are_plain) else { return Ok(None) };
        let arguments = arguments.iter().copied().cloned().collect();
        let mut opaque = Opaque { operation, arguments, kind: Kind::None, part: self.part.clone() };
        let trial = [4, 1, 2].into_iter().find_map(|input| opaque.value(self.host, &mut std::iter::repeat(input)).ok());
        opaque.kind = trial.ok_or_else(|| unreadable("an operation that fails"))?.kind();
        if !matches!(opaque.kind, Kind::Integer | Kind::Bool) {
            return Ok(Some(Symbolic::Opaque(opaque.into())));
        }
        let number = integer_on(FIRST_OPAQUE + opaques.borrow().len() as Track);
        let is_bool = opaque.kind == Kind::Bool;
        opaques.borrow_mut().push(opaque.into());
        Ok(Some(match is_bool {
            true => self.path.decide(Formula::less(Linear::default(), number))?.into(),
            false => number.into(),
        }))
    }

    pub fn opaque_comparison(&mut self, left: &Symbolic, how: Comparison, right: &Symbolic) -> Flow<Option<bool>> {
        use Comparison::*;
        let is_opaque = |it: &Symbolic| matches!(it, Symbolic::Opaque(_)) || it.kind() == Kind::Float;
        let is_range = matches!(right.as_known(), Some(Value::List(list)) if list.is_range());
        if self.opaques.is_none() || !(is_opaque(left) || is_opaque(right) || is_long(right) && !is_range) {
            return Ok(None);
        }
        // An integer is below a number just when it is below that number rounded, which keeps the integer in sight.
        let rounding = match how {
            LessOrEqual | Greater => Some(Builtin::Floor),
            Less | GreaterOrEqual => Some(Builtin::Ceil),
            _ => None,
        };
        if let (Symbolic::Integer(_), Some(rounding), Kind::Float) = (left, rounding, right.kind()) {
            let bound = self.builtin(rounding, vec![(None, right.clone())])?;
            return self.compare(left, how, &bound).map(Some);
        }
        self.opaque(Operation::Compare(how), &[left, right])?.map(|truth| self.truth(&truth)).transpose()
    }

    /// Those that choose among their arguments, or round a fraction, are read as they are.
    pub fn opaque_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[(Option<&str>, Symbolic)],
    ) -> Flow<Option<Symbolic>> {
        use Builtin::{Abs, Ceil, Floor, Max, Min, Range, Sign};
        let is_read = matches!(builtin, Abs | Sign | Min | Max | Floor | Ceil | Range)
            && !arguments.iter().any(|it| matches!(it.1, Symbolic::Opaque(_)));
        if is_read || arguments.iter().any(|it| it.0.is_some()) {
            return Ok(None);
        }
        self.opaque(Operation::Builtin(builtin), &arguments.iter().map(|it| &it.1).collect::<Vec<_>>())
    }
}
