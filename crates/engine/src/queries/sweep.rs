//! Sweeps: one query for each point of a grid of arguments, from an array where one can be filled.

use std::cell::Cell;

use hissho_base::{Diagnostic, Result, bail, memory, watch};
use hissho_language::check::Power;
use hissho_language::interp::{Machine, member};
use hissho_language::value::{Kind, Position, Set, Symbol, Value};
use hissho_presentation::render::Table;

use crate::planner::{grundy, puzzles, unknown};
use crate::queries::rows::{Block, Line};
use crate::queries::{axes, family};
use crate::{Engine, cache, planner};

#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    Outcome,
    Value,
    Remoteness,
    Grundy,
    /// Notes that there is none, in place of an error.
    GrundyIfAny,
    Genus,
    Form,
    /// What the plan's function gives.
    Applied,
}

#[derive(Clone)]
pub struct Plan<'a> {
    pub base: &'a Position,
    fixed: Vec<(&'a str, Value)>,
    pub axes: Vec<(&'a str, Value)>,
    pub only: Option<&'a Value>,
    pub function: Option<&'a Value>,
}

/// Takes a value for each axis but the last, and the line of an array that holds the rest, if there is one.
type Row<'r> = dyn FnMut(&mut Vec<Value>, Option<Line>) -> Result<Value> + 'r;

pub struct Sweep<'a> {
    pub engine: &'a Engine,
    pub plan: Plan<'a>,
    lacks_grundy: Cell<bool>,
    /// How many outcomes have been `unknown`.
    pub unknowns: Cell<u64>,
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
        cache::sample(engine, part);
    }
    let kind = field.and_then(|kind| kind.get()).map_or(current.kind(), |field| field.kind).family();
    let is_range = given.is_kept_as_ranges() && given.to_size() > Some(0);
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
        base: &'a Position,
        named: &'a [(String, Value)],
        only: Option<&'a Value>,
    ) -> Result<Self> {
        let start = Value::from(base.clone());
        let mut fixed = Vec::new();
        let mut axes = Vec::new();
        for (name, given) in named {
            match is_swept(engine, &start, name, given)? {
                true => axes.push((name.as_str(), axes::plainest(given))),
                false => fixed.push((name.as_str(), given.clone())),
            }
        }
        Ok(Sweep::of(engine, Plan { base, fixed, axes, only, function: None }))
    }

    /// Every name is swept.
    pub fn over(engine: &'a Engine, base: &'a Position, axes: &'a [(String, Value)], only: Option<&'a Value>) -> Self {
        let axes = axes.iter().map(|(name, axis)| (name.as_str(), axis.clone())).collect();
        Sweep::of(engine, Plan { base, fixed: Vec::new(), axes, only, function: None })
    }

    pub fn of(engine: &'a Engine, plan: Plan<'a>) -> Self {
        Sweep { engine, plan, lacks_grundy: Cell::new(false), unknowns: Cell::new(0) }
    }

    pub fn position(&self, point: &[Value]) -> Result<Position> {
        let Plan { base, fixed, axes, .. } = &self.plan;
        let arguments = fixed.iter().cloned().chain(axes.iter().map(|axis| axis.0).zip(point.iter().cloned()));
        let mut arguments = arguments.map(|(name, value)| (Some(name), value)).peekable();
        match arguments.peek() {
            Some(_) => Machine::new(self.engine, Power::Print)
                .apply(&Position::clone(base).into(), arguments)?
                .as_position()
                .cloned(),
            None => Ok(Position::clone(base)),
        }
    }

    fn is_kept(&self, point: &[Value]) -> Result<bool> {
        let Some(only) = self.plan.only else { return Ok(true) };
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
        self.value_of(&self.position(point)?, quantity)
    }

    pub fn value_of(&self, position: &Position, quantity: Quantity) -> Result<Value> {
        let engine = self.engine;
        Ok(match quantity {
            Quantity::Outcome => {
                let outcome = unknown::outcome(engine, position)?;
                self.unknowns.update(|count| count + u64::from(outcome == Symbol::UNKNOWN));
                outcome.into()
            }
            Quantity::Value if engine.features(position).costs.is_some() => {
                puzzles::best_route(engine, position)?.map(|route| puzzles::total(&route)).into()
            }
            Quantity::Value => unknown::sure_value(engine, position)?.into(),
            Quantity::Form => planner::forms::form(engine, position)?.into(),
            Quantity::Applied => Machine::new(engine, Power::Print)
                .apply(self.plan.function.unwrap_or(&Value::None), [(None, position.clone().into())])?,
            Quantity::Remoteness => planner::remoteness(engine, position, usize::MAX)?.into(),
            Quantity::Grundy => grundy::in_any_sense(engine, position)?,
            Quantity::Genus => planner::misere::genus(engine, position, "genus")?.to_string().into(),
            Quantity::GrundyIfAny => {
                grundy::grundy(engine, position)?.inspect_err(|_| self.lacks_grundy.set(true)).ok().into()
            }
        })
    }

    /// How many of the first axes it takes to fix the variant.
    pub fn variant_depth(&self) -> usize {
        self.plan.axes.iter().rposition(|axis| self.is_parameter(axis.0)).map_or(0, |last| last + 1)
    }

    pub fn is_parameter(&self, name: &str) -> bool {
        self.plan.base.as_single().is_some_and(|part| part.variant.game().parameters.iter().any(|it| it == name))
    }

    /// How many points there are for each choice from the first axes.
    pub fn size_below(&self, depth: usize) -> usize {
        self.plan.axes[depth..].iter().fold(1, |count, axis| count.saturating_mul(axis.1.to_size().unwrap_or(0)))
    }

    /// Calls `row` with each choice from all axes but the last, and nests the results. Once the variant is fixed, it fills an
    /// array for the remaining axes.
    fn walk(&self, point: &mut Vec<Value>, quantity: Quantity, row: &mut Row) -> Result<Value> {
        if point.len() == self.variant_depth() {
            self.fill_array(point, quantity)?;
        }
        if point.len() == self.block_depth() {
            let block = self.block(point, quantity);
            return self.walk_block(point, block.as_ref(), row);
        } else if point.len() + 1 == self.plan.axes.len() {
            return row(point, None);
        }
        self.along(point, |point| self.walk(point, quantity, row)).map(Value::from)
    }

    fn walk_block(&self, point: &mut Vec<Value>, block: Option<&Block>, row: &mut Row) -> Result<Value> {
        if point.len() + 1 == self.plan.axes.len() {
            let line = block.and_then(|block| block.line(self.engine, point));
            return row(point, line);
        }
        self.along(point, |point| self.walk_block(point, block, row)).map(Value::from)
    }

    fn along<T>(&self, point: &mut Vec<Value>, mut at: impl FnMut(&mut Vec<Value>) -> Result<T>) -> Result<Vec<T>> {
        let axis = &self.plan.axes[point.len()].1;
        let mut results = Vec::new();
        memory::reserve(&mut results, axis.size()?)?;
        for value in axis.items()? {
            point.push(value);
            results.push(at(point)?);
            point.pop();
        }
        Ok(results)
    }

    /// Nested lists of what `leaf` gives for each choice from the first axes.
    fn nested(
        &self,
        point: &mut Vec<Value>,
        depth: usize,
        leaf: &mut dyn FnMut(&[Value]) -> Result<Value>,
    ) -> Result<Value> {
        if point.len() == depth {
            leaf(point)
        } else {
            self.along(point, |point| self.nested(point, depth, leaf)).map(Value::from)
        }
    }

    /// Where the first axes are parameters, does `below` for each of their variants on every core. Gives how many axes
    /// those are, and the answers in order.
    fn by_variant(
        &self,
        below: &(dyn Fn(&Sweep, &mut Vec<Value>) -> Result<Value> + Sync),
    ) -> Result<(usize, Vec<Value>)> {
        let depth = self.variant_depth();
        if depth == 0 || !self.plan.axes[..depth].iter().all(|axis| self.is_parameter(axis.0)) {
            return Ok((0, vec![below(self, &mut Vec::new())?]));
        }
        let mut points = Vec::new();
        self.nested(&mut Vec::new(), depth, &mut |point| {
            memory::push(&mut points, point.to_vec()).map(|()| Value::None)
        })?;
        // `only` may be there to keep clear of variants that are costly to make.
        let member = |point: &Vec<Value>| self.plan.only.is_none().then(|| self.position(point).ok()).flatten();
        let members: Vec<_> = points.iter().map(member).collect();
        let plan = &self.plan;
        let answers = family::for_each_member(self.engine, &members, self.size_below(depth), &|engine, at| {
            let sweep = Sweep::of(engine, plan.clone());
            Ok((below(&sweep, &mut points[at].clone())?, sweep.lacks_grundy.get(), sweep.unknowns.get()))
        })?;
        self.lacks_grundy.set(answers.iter().any(|answer| answer.1));
        self.unknowns.set(answers.iter().map(|answer| answer.2).sum());
        Ok((depth, answers.into_iter().map(|answer| answer.0).collect()))
    }

    /// Nested lists, the first axis outermost.
    pub fn values(&self, quantity: Quantity) -> Result<Value> {
        let (depth, answers) = self.by_variant(&|sweep, point| sweep.values_below(point, quantity))?;
        let mut answers = answers.into_iter();
        self.nested(&mut Vec::new(), depth, &mut |_| Ok(answers.next().into()))
    }

    fn values_below(&self, point: &mut Vec<Value>, quantity: Quantity) -> Result<Value> {
        if point.len() == self.plan.axes.len() {
            return self.value_at(point, quantity);
        }
        self.walk(point, quantity, &mut |point, line| {
            let line = line.filter(|_| self.plan.only.is_none());
            match line.map(|line| line.values(quantity)).transpose()?.flatten() {
                Some(values) => Ok(values),
                None => self.along(point, |point| self.value_at(point, quantity)).map(Value::from),
            }
        })
    }

    pub fn with_an_axis(self, query: &str) -> Result<Self> {
        if self.plan.axes.is_empty() {
            self.position(&[])?;
            bail!("`{query}` needs a name to sweep";
                hint: "give a field or a parameter a collection, as in `n = 0..20`");
        }
        Ok(self)
    }

    /// The outcome is a win or a loss.
    pub fn points_with(&self, outcome: Symbol) -> Result<Value> {
        let (depth, mut sets) = self.by_variant(&|sweep, point| sweep.points_below(point, outcome))?;
        Ok(if depth == 0 {
            sets.remove(0)
        } else {
            Value::set(sets.iter().flat_map(|set| set.items().into_iter().flatten()))
        })
    }

    fn points_below(&self, point: &mut Vec<Value>, outcome: Symbol) -> Result<Value> {
        let mut whole = None;
        let mut found = Vec::new();
        let last = &self.plan.axes[self.plan.axes.len() - 1].1;
        let is_wanted =
            |point: &[Value]| Ok::<_, Diagnostic>(self.value_at(point, Quantity::Outcome)? == outcome.into());
        if point.len() == self.plan.axes.len() {
            return Ok(Value::set(is_wanted(point)?.then(|| member_for(point))));
        }
        self.walk(point, Quantity::Outcome, &mut |point, line| {
            match line.map(|line| line.points_with(outcome)).transpose()?.flatten() {
                Some(along) if point.is_empty() && self.plan.only.is_none() => whole = Some(along),
                Some(along) => gather(point, along.iter(), &|point| self.is_kept(point), &mut found)?,
                None => gather(point, last.items()?, &is_wanted, &mut found)?,
            }
            Ok(Value::None)
        })?;
        whole.map_or_else(|| Set::from_members(found), Ok).map(Value::from)
    }

    /// Extends `point` to the first one that `only` keeps and that passes the test, and says whether there is one.
    pub fn find(&self, point: &mut Vec<Value>, test: &mut dyn FnMut(&[Value]) -> Result<bool>) -> Result<bool> {
        let Some((_, axis)) = self.plan.axes.get(point.len()) else { return Ok(self.is_kept(point)? && test(point)?) };
        for value in axis.items()? {
            watch::check()?;
            point.push(value);
            if self.find(point, test)? {
                return Ok(true);
            }
            point.pop();
        }
        Ok(false)
    }

    pub fn table_of(&self, quantity: Quantity) -> Result<Table> {
        let heading = match quantity {
            Quantity::Grundy | Quantity::GrundyIfAny => "grundy",
            Quantity::Outcome => "outcome",
            Quantity::Applied if let Some(Value::Function(function)) = self.plan.function => &function.label,
            _ => "value",
        };
        let axes = self.plan.axes.iter().map(|(name, axis)| ((*name).to_owned(), axis.clone())).collect();
        Ok(Table { heading: heading.to_owned(), axes, values: self.values(quantity)? })
    }

    /// Of what a function gives, if one follows the position.
    pub fn table_with(&mut self, rest: &'a [Value], query: &str) -> Result<Table> {
        match rest {
            [] => self.table(),
            [function @ Value::Function(_)] => {
                self.plan.function = Some(function);
                self.table_of(Quantity::Applied)
            }
            _ => {
                bail!("after the position, `{query}` takes one function"; hint: "name what to set or sweep, as in `n = 1..10`")
            }
        }
    }

    pub fn is_scoring(&self) -> bool {
        self.engine.features(self.plan.base).scores.is_some()
    }

    /// What an integer stands for in a claim.
    pub fn integer_quantity(&self) -> Quantity {
        match self.plan.base.side() {
            _ if self.is_scoring() => Quantity::Value,
            Some(_) => Quantity::Form,
            None => Quantity::Grundy,
        }
    }

    /// Of the Grundy values if every point has one, and else of the scores or the outcomes.
    pub fn table(&self) -> Result<Table> {
        if self.is_scoring() || self.engine.features(self.plan.base).costs.is_some() {
            return self.table_of(Quantity::Value);
        }
        let table = self.table_of(Quantity::GrundyIfAny)?;
        if self.lacks_grundy.get() { self.table_of(Quantity::Outcome) } else { Ok(table) }
    }
}

/// Adds the points that end in one of `lasts` and pass the test.
fn gather(
    point: &mut Vec<Value>,
    lasts: impl Iterator<Item = Value>,
    test: &dyn Fn(&[Value]) -> Result<bool>,
    found: &mut Vec<Value>,
) -> Result<()> {
    for last in lasts {
        watch::check()?;
        point.push(last);
        if test(point)? {
            memory::push(found, member_for(point))?;
        }
        point.pop();
    }
    Ok(())
}

/// One value, or a tuple of several.
pub fn member_for(point: &[Value]) -> Value {
    if let [only] = point { only.clone() } else { Value::tuple(point.iter().cloned()) }
}
