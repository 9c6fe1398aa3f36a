//! The points of a sweep or the items of a list as integers, for a formula to fit.

use std::collections::BTreeSet;

use hissho_base::{Result, Severity, bail, limits, memory, mistake};
use hissho_language::interp::Machine;
use hissho_language::value::{Axis, Items, List, Symbol, Value};
use hissho_theory::guess::{Fact, Name};
use indexmap::IndexSet;
use num_bigint::BigInt;

use super::sweep::{Plan, Quantity, Sweep};
use crate::Engine;

const LARGEST_DENOMINATOR: i64 = 64;
const MOST_FORMS: usize = 12;
const MOST_WIDER_POINTS: usize = 20_000;
/// Of all its points together. An array heeds no node budget.
const MOST_WIDER_STEPS: u64 = 400_000_000;

pub struct Facts {
    pub facts: Vec<Fact>,
    /// Such as `a = 0..40, b = 0..40`.
    pub range: String,
    pub legend: Legend,
}

/// How the integer that a formula gives stands for a partizan value.
#[derive(Clone)]
pub enum Legend {
    /// It is the numerator over this. With 1, it stands for itself.
    Over(i64),
    /// It is an index, from 0.
    Among(Vec<Value>),
}

impl Legend {
    fn of(values: &IndexSet<Value>) -> Result<Legend> {
        let denominator = |value: &Value| i64::try_from(value.to_exact()?.denom()).ok();
        let common = values.iter().try_fold(1, |common, value| Some(denominator(value)?.max(common)));
        match common.filter(|&it| it <= LARGEST_DENOMINATOR) {
            Some(denominator) => Ok(Legend::Over(denominator)),
            None if values.len() <= MOST_FORMS => Ok(Legend::Among(values.iter().cloned().collect())),
            None => bail!("a formula gives numbers with a small denominator, or one of up to {MOST_FORMS} forms";
                hint: "`table` and `period` take `canonical`, whatever the values are"),
        }
    }

    pub fn number(&self, value: &Value) -> Option<i64> {
        match self {
            Legend::Over(denominator) => Value::from(value.to_exact()? * BigInt::from(*denominator)).to_int(),
            Legend::Among(values) => values.iter().position(|it| it == value).map(|at| at as i64),
        }
    }

    /// An expression for the value that a formula stands for.
    pub fn text(&self, formula: String) -> String {
        let written = |value: &Value| if value.is_number() { value.to_string() } else { format!("form(\"{value}\")") };
        let operand = if formula.contains(' ') { format!("({formula})") } else { formula.clone() };
        match self {
            Legend::Over(1) => formula,
            Legend::Over(denominator) => format!("{operand} / {denominator}"),
            Legend::Among(values) => {
                format!("[{}][{operand} + 1]", values.iter().map(written).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// How the swept names make up the numbers of a fact: a list has one for each item.
pub struct Names {
    pub swept: Vec<String>,
    pub numbers: Vec<Name>,
    /// A value of each swept name.
    shapes: Vec<Value>,
}

impl Names {
    pub fn new<'n>(axes: impl IntoIterator<Item = (&'n str, Value)>) -> Names {
        let (swept, shapes): (Vec<_>, Vec<_>) = axes.into_iter().map(|(name, shape)| (name.to_owned(), shape)).unzip();
        let mut numbers = Vec::new();
        for (name, shape) in swept.iter().zip(&shapes) {
            match shape.to_size() {
                Some(length) => numbers.extend((1..=length).map(|at| Name::number(format!("{name}[{at}]")))),
                None => numbers.push(Name { text: name.clone(), is_truth: matches!(shape, Value::Bool(_)) }),
            }
        }
        Names { swept, numbers, shapes }
    }

    pub fn of(sweep: &Sweep) -> Names {
        let first = |axis: &Value| axis.items().ok().and_then(|mut items| items.next()).unwrap_or_default();
        Names::new(sweep.plan.axes.iter().map(|(name, axis)| (*name, first(axis))))
    }

    fn numbers_of(&self, point: &[Value]) -> Result<Vec<i64>> {
        let mut numbers = Vec::new();
        for (value, shape) in point.iter().zip(&self.shapes) {
            let of_value = match value {
                _ if value.kind() != shape.kind() || value.to_size() != shape.to_size() => None,
                Value::Bool(truth) => Some(vec![(*truth).into()]),
                Value::List(_) | Value::Tuple(_) => value.items()?.map(|item| item.to_int()).collect(),
                _ => value.to_int().map(|number| vec![number]),
            };
            let unsuited = || {
                mistake!("a formula needs integers, bools or lists of one length, but {} is swept", value.described())
            };
            numbers.extend(of_value.ok_or_else(unsuited)?);
        }
        Ok(numbers)
    }

    /// The other way.
    pub fn point_of(&self, numbers: &[i64]) -> Vec<Value> {
        let mut numbers = numbers.iter().copied().map(Value::Int);
        let value = |shape: &Value| match shape {
            Value::Bool(_) => (numbers.next() == Some(Value::Int(1))).into(),
            Value::List(list) => Value::list(numbers.by_ref().take(list.len())),
            Value::Tuple(items) => Value::tuple(numbers.by_ref().take(items.len())),
            _ => numbers.next().into(),
        };
        self.shapes.iter().map(value).collect()
    }
}

impl Facts {
    /// A value that the given legend has no number for gets one that no formula gives.
    pub fn of_sweep(sweep: &Sweep, names: &Names, quantity: Quantity, legend: Option<&Legend>) -> Result<Facts> {
        let table = sweep.table_of(quantity)?;
        let mut forms = IndexSet::new();
        if quantity == Quantity::Form {
            table.for_each(&mut |_, value| Ok(_ = forms.insert(value)))?;
        }
        let legend = legend.map_or_else(|| Legend::of(&forms), |it| Ok(it.clone()))?;
        let mut facts = Vec::new();
        table.for_each(&mut |point, value| {
            let value = match value {
                Value::Symbol(outcome) if outcome == Symbol::UNKNOWN => return Ok(()),
                Value::Symbol(outcome) => (outcome == Symbol::LOSS).into(),
                value if quantity == Quantity::Form => legend.number(&value).unwrap_or(i32::MIN.into()),
                value => value.as_int()?,
            };
            memory::push(&mut facts, Fact { point: names.numbers_of(point)?, value })
        })?;
        let values = |axis: &Value| match axis {
            Value::List(list) if let List::Range { .. } = **list => Axis::Values(axis.clone()).to_string(),
            _ if let Some(ranges) = ranges_of_product(axis) => {
                let ranges: Vec<_> = ranges.iter().map(|[first, last]| format!("{first}..{last}")).collect();
                format!("cartesian({})", ranges.join(", "))
            }
            _ => axis.brief(),
        };
        let ranges: Vec<_> = sweep.plan.axes.iter().map(|(name, axis)| format!("{name} = {}", values(axis))).collect();
        Ok(Facts { facts, range: ranges.join(", "), legend })
    }

    /// Says whether the items are bools.
    pub fn of_list(items: &Value) -> Result<(Facts, bool)> {
        memory::ensure(items.size()?, 128)?;
        let is_truth = matches!(items.items()?.next(), Some(Value::Bool(_)));
        let fact = |(index, item): (i64, Value)| {
            Ok(Fact { point: vec![index], value: if is_truth { item.as_bool()?.into() } else { item.as_int()? } })
        };
        let facts = (1..).zip(items.items()?).map(fact).collect::<Result<_>>()?;
        Ok((Facts { facts, range: format!("n = 1..{}", items.size()?), legend: Legend::Over(1) }, is_truth))
    }

    /// Nothing where that is not cheap, or where the rules fail beyond what was asked. A sweep that keeps clear of the endings
    /// is taken to mean that.
    pub fn wider(&self, engine: &Engine, sweep: &Sweep, names: &Names, quantity: Quantity) -> Result<Option<Facts>> {
        let has_ended = |fact: &Fact| {
            let position = sweep.position(&names.point_of(&fact.point));
            position.and_then(|position| engine.terminal_value(&position)).is_ok_and(|ending| ending.is_some())
        };
        let has_terminals =
            sweep.plan.base.as_single().is_some_and(|it| !engine.world.game(&it.variant).terminals.is_empty());
        for plan in [10.0, 2.5].into_iter().filter_map(|most| widened(sweep, most)) {
            let wider = Sweep::of(engine, plan);
            if !has_few_moves(engine, &wider) {
                continue;
            }
            let facts = || Facts::of_sweep(&wider, names, quantity, Some(&self.legend));
            match engine.within(limits::NODES_FOR_A_WIDER_SWEEP, facts) {
                Err(error) if error.severity == Severity::Interrupted || error.is_out_of_resources() => {
                    return Err(error);
                }
                Err(_) | Ok(None) => {}
                Ok(Some(mut wider)) => {
                    if has_terminals && !self.facts.iter().take(MOST_WIDER_POINTS).any(has_ended) {
                        wider.facts.retain(|fact| !has_ended(fact));
                    }
                    return Ok(Some(wider).filter(|wider| wider.facts.len() > self.facts.len()));
                }
            }
        }
        Ok(None)
    }
}

/// Each range goes on upward, by as much as the budget of points allows.
fn widened<'a>(sweep: &Sweep<'a>, most: f64) -> Option<Plan<'a>> {
    let mut plan = sweep.plan.clone();
    let points = sweep.size_below(0) as f64;
    let factor = (MOST_WIDER_POINTS as f64 / points).powf(1.0 / plan.axes.len() as f64);
    for (name, axis) in &mut plan.axes {
        if let Value::List(list) = axis
            && let List::Range { start, len } = **list
        {
            // Each value of a parameter is a variant to make.
            let longer = (len as f64 * factor.min(if sweep.is_parameter(name) { 2.0 } else { most })) as i64;
            *axis = List::range(start, start.checked_add(longer - 1)?).ok()?.into();
        }
    }
    (factor > 1.1).then_some(plan)
}

/// Going by its last point. A field that follows the swept names has as many values as they give it.
fn has_few_moves(engine: &Engine, sweep: &Sweep) -> bool {
    let end = |pick: fn(Items) -> Option<Value>| {
        let point = sweep.plan.axes.iter().map(|(_, axis)| pick(axis.items().ok()?)).collect::<Option<Vec<_>>>()?;
        sweep.position(&point).ok()?.as_single().cloned()
    };
    let (Some(first), Some(last)) = (end(|mut items| items.next()), end(|items| items.last())) else { return true };
    let span = |(a, b): (&Value, &Value)| Some(a.to_int()?.abs_diff(b.to_int()?).saturating_add(1));
    let positions = first.state.fields.iter().zip(&last.state.fields).filter_map(span).fold(1, u64::saturating_mul);
    let steps = MOST_WIDER_STEPS / positions.max(sweep.size_below(0) as u64);
    !Machine::at(engine, last).with_steps(steps).legal_moves(usize::MAX).is_err_and(|it| it.severity == Severity::Limit)
}

/// The ends of each range, if the axis is their `cartesian` product.
fn ranges_of_product(axis: &Value) -> Option<Vec<[i64; 2]>> {
    let items = |list: Value| matches!(list, Value::List(_)).then(|| list.to_vec().ok())?;
    let lists = axis.items().ok()?.map(items).collect::<Option<Vec<_>>>()?;
    let column = |at: usize| lists.iter().map(|list| list.get(at)?.to_int()).collect::<Option<BTreeSet<_>>>();
    let columns = (0..lists.first()?.len()).map(column).collect::<Option<Vec<_>>>()?;
    let is_whole = columns.iter().try_fold(1usize, |count, it| count.checked_mul(it.len())) == Some(lists.len());
    let ends = |column: &BTreeSet<i64>| {
        let [first, last] = [*column.first()?, *column.last()?];
        (last.abs_diff(first) + 1 == column.len() as u64).then_some([first, last])
    };
    columns.iter().map(ends).collect::<Option<_>>().filter(|_| is_whole)
}

/// The axis without its upper ends, where it has some.
pub fn left_open(axis: &Value) -> Axis {
    match axis {
        Value::List(list) if let List::Range { start, .. } = **list => Axis::From(start.into()),
        _ if let Some(ranges) = ranges_of_product(axis) => {
            Axis::Product(ranges.into_iter().map(|[first, _]| Axis::From(first.into())).collect())
        }
        _ => Axis::Values(axis.clone()),
    }
}
