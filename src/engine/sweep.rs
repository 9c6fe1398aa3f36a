//! Sweeps: one query for each point of a grid of arguments, from an array where one can be filled.

use std::cell::Cell;
use std::rc::Rc;

use super::{Engine, owner};
use crate::base::{Result, bail, memory, watch};
use crate::check::Power;
use crate::interp::{Machine, member};
use crate::render;
use crate::rules::lattice::{Measure, Point};
use crate::solve::dense::Array;
use crate::value::{Kind, List, Position, Record, Set, Symbol, Value, ones};

/// With fewer points, a search is done before an array's code would be compiled.
const LEAST_FOR_ARRAY: usize = 200;
/// How much larger than the sweep its array may be.
const ENTRIES_PER_POINT: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    Outcome,
    Value,
    Remoteness,
    Grundy,
    /// Notes that there is none, in place of an error.
    GrundyIfAny,
}

pub struct Sweep<'a> {
    engine: &'a Engine<'a>,
    base: Value,
    fixed: Vec<(&'a str, Value)>,
    axes: Vec<(&'a str, Value)>,
    only: Option<&'a Value>,
    lacks_grundy: Cell<bool>,
}

/// The points along the last axis, as a line of an array.
struct Line {
    array: Rc<Array>,
    measure: Measure,
    start: Point,
    turn: usize,
    field: usize,
    count: usize,
}

/// How many collections of this kind lie within each other, at most.
fn nesting(value: &Value, kind: Kind) -> usize {
    let within =
        || value.items().into_iter().flatten().take(64).map(|item| memory::with_stack(|| nesting(&item, kind))).max();
    if value.kind().family() == kind { 1 + within().unwrap_or(0) } else { 0 }
}

/// Whether `given` is a collection of values for the name, and not one value.
fn is_swept(engine: &Engine, base: &Value, name: &str, given: &Value) -> Result<bool> {
    let (Ok(mut items), Ok(current)) = (given.items(), member(base, name)) else { return Ok(false) };
    let part = &base.as_position()?.parts[0];
    let field =
        part.variant.game().fields.iter().position(|field| field == name).map(|index| &part.variant.kinds[index]);
    if field.is_some_and(|kind| kind.get().is_none()) {
        // A field that starts as `none` shows its kind in play.
        owner::sample(engine, part);
    }
    let kind = field.and_then(|kind| kind.get()).map_or(current.kind(), |field| field.kind).family();
    let is_range = matches!(given, Value::List(list) if matches!(**list, List::Range { len: 1.., .. }));
    Ok(match kind {
        Kind::None => given.kind() != Kind::Tuple,
        _ if is_range => kind == Kind::Integer,
        // A list of lists just sets a field that holds a list of lists.
        _ if given.kind().family() == kind && nesting(given, kind) <= nesting(&current, kind).max(1) => false,
        _ => items.all(|item| item.kind().family() == kind || item.kind() == Kind::None),
    })
}

impl<'a> Sweep<'a> {
    pub fn new(
        engine: &'a Engine,
        base: &Position,
        named: &'a [(String, Value)],
        only: Option<&'a Value>,
    ) -> Result<Self> {
        let (base, mut fixed, mut axes) = (Value::from(base.clone()), Vec::new(), Vec::new());
        for (name, given) in named {
            if is_swept(engine, &base, name, given)? { &mut axes } else { &mut fixed }
                .push((name.as_str(), given.clone()));
        }
        Ok(Sweep { engine, base, fixed, axes, only, lacks_grundy: Cell::new(false) })
    }

    fn position(&self, point: &[Value]) -> Result<Position> {
        let arguments =
            self.fixed.iter().cloned().chain(self.axes.iter().map(|axis| axis.0).zip(point.iter().cloned()));
        let mut arguments = arguments.map(|(name, value)| (Some(name), value)).peekable();
        let position = match arguments.peek() {
            Some(_) => Machine::new(self.engine, Power::Print).apply(&self.base, arguments)?,
            None => self.base.clone(),
        };
        position.as_position().cloned()
    }

    fn is_kept(&self, point: &[Value]) -> Result<bool> {
        let Some(only) = self.only else { return Ok(true) };
        let kept = Machine::new(self.engine, Power::Print).apply(only, point.iter().map(|value| (None, value.clone())));
        kept.and_then(|kept| kept.as_bool()).map_err(|error| match error.span {
            None => error.hint("`only` takes one argument for each swept name, and gives `true` or `false`"),
            Some(_) => error,
        })
    }

    /// `none` for a point that is not kept.
    fn value_at(&self, point: &[Value], quantity: Quantity) -> Result<Value> {
        watch::check()?;
        if !self.is_kept(point)? || quantity == Quantity::GrundyIfAny && self.lacks_grundy.get() {
            return Ok(Value::None);
        }
        let (engine, position) = (self.engine, self.position(point)?);
        Ok(match quantity {
            Quantity::Outcome => Symbol::outcome(engine.value(&position)?.0).into(),
            Quantity::Value => engine.value(&position)?.0.into(),
            Quantity::Remoteness => engine.remoteness(&position, usize::MAX)?.into(),
            Quantity::Grundy => engine.grundy(&position)??.into(),
            Quantity::GrundyIfAny => engine.grundy(&position)?.inspect_err(|_| self.lacks_grundy.set(true)).ok().into(),
        })
    }

    fn measure(&self, position: &Position, quantity: Quantity) -> Option<Measure> {
        let is_outcome = matches!(quantity, Quantity::Outcome | Quantity::Value);
        match self.engine.falls_apart(position) {
            _ if quantity == Quantity::Remoteness => None,
            false if is_outcome => Some(Measure::Outcome { is_misere: position.is_misere }),
            _ => self.engine.obstacle_to_grundy(position).is_none().then_some(Measure::Grundy),
        }
    }

    /// Calls `row` with each choice from all axes but the last, and nests the results. Once the remaining axes are all
    /// fields, it fills an array for them.
    fn walk(
        &self,
        point: &mut Vec<Value>,
        quantity: Quantity,
        row: &mut dyn FnMut(&mut Vec<Value>) -> Result<Value>,
    ) -> Result<Value> {
        let parameters = self.base.as_position()?.as_single().map_or(&[][..], |part| &part.variant.game().parameters);
        if point.len()
            == self.axes.iter().rposition(|axis| parameters.iter().any(|it| it == axis.0)).map_or(0, |last| last + 1)
        {
            self.fill_array(point, quantity)?;
        }
        if point.len() + 1 == self.axes.len() {
            return row(point);
        }
        self.along(point, |point| self.walk(point, quantity, row)).map(Value::from)
    }

    fn along<T>(&self, point: &mut Vec<Value>, mut at: impl FnMut(&mut Vec<Value>) -> Result<T>) -> Result<Vec<T>> {
        let (axis, mut results) = (&self.axes[point.len()].1, Vec::new());
        memory::reserve(&mut results, axis.size()?)?;
        for value in axis.items()? {
            point.push(value);
            results.push(at(point)?);
            point.pop();
        }
        Ok(results)
    }

    fn fill_array(&self, point: &[Value], quantity: Quantity) -> Result<()> {
        let rest = &self.axes[point.len()..];
        let count = rest.iter().fold(1usize, |count, axis| count.saturating_mul(axis.1.to_size().unwrap_or(0)));
        let corner = |is_least: bool| {
            let ends = rest.iter().map(|(_, axis)| match axis {
                Value::List(list) if let List::Range { len, .. } = **list => {
                    list.get(if is_least { 0 } else { len - 1 })
                }
                _ if is_least => axis.items().ok()?.min(),
                _ => axis.items().ok()?.max(),
            });
            let position =
                self.position(&point.iter().cloned().map(Some).chain(ends).collect::<Option<Vec<_>>>()?).ok()?;
            Some((self.engine.point_of(position.as_single()?)?, position))
        };
        if count >= LEAST_FOR_ARRAY
            && let (Some((low, position)), Some((high, _))) = (corner(true), corner(false))
            && let Some(measure) = self.measure(&position, quantity)
        {
            let budget = count.saturating_mul(ENTRIES_PER_POINT).max(1 << 20);
            self.engine.fill_array(&position.parts[0], measure, [&low, &high], budget)?;
        }
        Ok(())
    }

    /// Only where the last axis is a range of one field, which no other field follows.
    fn line(&self, point: &[Value], quantity: Quantity) -> Option<Line> {
        let (name, Value::List(axis)) = &self.axes[point.len()] else { return None };
        let List::Range { start, len: count @ 1.. } = **axis else { return None };
        let position = self.position(&[point, &[start.into()]].concat()).ok()?;
        let (part, measure) = (position.as_single()?, self.measure(&position, quantity)?);
        let game = self.engine.world.game(&part.variant);
        let field = game
            .header
            .fields
            .iter()
            .position(|field| field == name)
            .filter(|_| game.fields.iter().all(|it| !it.reads_state))?;
        Some(Line {
            array: self.engine.array(part, measure)?,
            measure,
            start: self.engine.point_of(part)?,
            turn: part.state.turn,
            field,
            count,
        })
    }

    /// Nested lists, the first axis outermost.
    pub fn values(&self, quantity: Quantity) -> Result<Value> {
        if self.axes.is_empty() {
            return self.value_at(&[], quantity);
        }
        self.walk(&mut Vec::new(), quantity, &mut |point| match self
            .line(point, quantity)
            .filter(|_| self.only.is_none())
            .map(|line| line.values(quantity))
            .transpose()?
            .flatten()
        {
            Some(values) => Ok(values),
            None => self.along(point, |point| self.value_at(point, quantity)).map(Value::from),
        })
    }

    fn require_axis(&self, query: &str) -> Result<()> {
        if self.axes.is_empty() {
            self.position(&[])?;
            bail!("`{query}` needs a name to sweep";
                hint: "give a field or a parameter a collection, as in `n = 0..20`");
        }
        Ok(())
    }

    pub fn losing(&self) -> Result<Value> {
        self.require_axis("losing")?;
        let (mut lost, last) = (Set::from_iter([]), &self.axes[self.axes.len() - 1].1);
        self.walk(&mut Vec::new(), Quantity::Outcome, &mut |point| {
            let line = self.line(point, Quantity::Outcome);
            match line
                .and_then(|it| Some((it.array.losses(&it.start, it.turn, it.field, it.count)?, it.start[it.field])))
            {
                Some((bits, first)) if point.is_empty() && self.only.is_none() => lost = Set::from_bits(first, bits),
                Some((bits, first)) => ones(&bits).try_for_each(|at| {
                    let point = [&point[..], &[(first + at as i64).into()]].concat();
                    watch::check().and_then(|()| lost.put(member_for(&point), self.is_kept(&point)?))
                })?,
                None => last.items()?.try_for_each(|value| {
                    let point = [&point[..], &[value]].concat();
                    let is_lost = self.value_at(&point, Quantity::Outcome)? == Symbol::LOSS.into();
                    if is_lost { lost.put(member_for(&point), true) } else { Ok(()) }
                })?,
            }
            Ok(Value::None)
        })?;
        Ok(lost.into())
    }

    pub fn table(&self) -> Result<Value> {
        self.require_axis("table")?;
        let (mut heading, mut values) = ("grundy", self.values(Quantity::GrundyIfAny)?);
        if self.lacks_grundy.get() {
            let is_scoring = self.engine.features(self.base.as_position()?).scores.is_some();
            heading = if is_scoring { "value" } else { "outcome" };
            values = self.values(if is_scoring { Quantity::Value } else { Quantity::Outcome })?;
        }
        let axes = self.axes.iter().map(|(name, axis)| ((*name).to_owned(), axis.clone())).collect();
        Ok(Record { kind: "table", fields: Vec::new(), view: Some(Box::new(render::Table { heading, axes, values })) }
            .into())
    }
}

fn member_for(point: &[Value]) -> Value {
    if let [only] = point { only.clone() } else { Value::tuple(point.iter().cloned()) }
}

impl Line {
    /// If every point has a value.
    fn values(&self, quantity: Quantity) -> Result<Option<Value>> {
        let Some(entries) = self.array.values(&self.start, self.turn, self.field, self.count) else { return Ok(None) };
        let Some(largest) = entries.clone().try_fold(-1, |largest, entry| Some(entry?.max(largest))) else {
            return Ok(None);
        };
        let meaning = |entry: i64| {
            let value = if self.measure == Measure::Grundy { 2 * entry.signum() - 1 } else { entry };
            match quantity {
                Quantity::Outcome => Symbol::outcome(value).into(),
                Quantity::Value => Value::Int(value),
                _ => Value::Int(entry),
            }
        };
        let is_small = largest < u8::MAX.into();
        memory::ensure(self.count, if is_small { 1 } else { size_of::<Value>() })?;
        let entries = entries.map(Option::unwrap_or_default);
        Ok(Some(match is_small {
            true => List::Coded {
                palette: (-1..=largest).map(meaning).collect(),
                codes: entries.map(|it| (it + 1) as u8).collect(),
            }
            .into(),
            false => Value::list(entries.map(meaning)),
        }))
    }
}
