//! The quick way through a sweep: fill an array, and read whole rows from it.

use std::sync::Arc;

use hissho_base::{Result, memory};
use hissho_language::builtins::operators;
use hissho_language::check::tree::Binary;
use hissho_language::value::{List, Part, Position, Runs, Set, Symbol, Value};
use hissho_rules::lattice::{Measure, Point};
use hissho_sweeps::Array;

use super::axes;
use super::sweep::{Quantity, Sweep};
use crate::planner::arrays;
use crate::{Engine, cache};

/// The points that differ only in the last few axes, where those are fields that no other field follows.
pub struct Block {
    /// One of them, whose last axis is at its least.
    part: Part,
    measure: Measure,
    /// The field of each of those axes but the last.
    outer: Vec<usize>,
    field: usize,
    /// The last axis, unless it is a range; and its ends.
    picked: Option<Value>,
    ends: [i64; 2],
}

/// The points from one end of the last axis to the other, as a line of an array.
pub struct Line<'b> {
    block: &'b Block,
    array: Arc<Array>,
    start: Point,
}

impl Sweep<'_> {
    fn measure(&self, position: &Position, quantity: Quantity) -> Option<Measure> {
        match quantity {
            Quantity::Outcome | Quantity::Value => arrays::measure_for(self.engine, position, true),
            Quantity::Grundy | Quantity::GrundyIfAny => arrays::measure_for(self.engine, position, false),
            Quantity::Remoteness | Quantity::Genus | Quantity::Form | Quantity::Applied => None,
        }
    }

    pub fn fill_array(&self, point: &[Value], quantity: Quantity) -> Result<()> {
        let rest = &self.plan.axes[point.len()..];
        let count = self.size_below(point.len());
        let corner = |is_least: bool| {
            let ends = rest.iter().map(|(_, axis)| match axis {
                _ if let Some([least, most]) = axes::ends(axis) => Some(if is_least { least } else { most }.into()),
                _ if is_least => axis.items().ok()?.min(),
                _ => axis.items().ok()?.max(),
            });
            let position =
                self.position(&point.iter().cloned().map(Some).chain(ends).collect::<Option<Vec<_>>>()?).ok()?;
            Some((arrays::point_of(self.engine, position.as_single()?)?, position))
        };
        if arrays::may_serve(self.engine, count)
            && let (Some((low, position)), Some((high, _))) = (corner(true), corner(false))
            && let Some(budget) = arrays::budget_for_sweep(self.engine, &position.parts[0], count)
            && let Some(measure) = self.measure(&position, quantity)
        {
            arrays::fill_for_sweep(self.engine, &position.parts[0], measure, [&low, &high], budget)?;
        }
        Ok(())
    }

    fn field_named(&self, name: &str) -> Option<usize> {
        self.plan.base.as_single()?.variant.game().fields.iter().position(|field| field == name)
    }

    /// How many of the first axes it takes to leave only fields.
    pub fn block_depth(&self) -> usize {
        self.plan.axes.iter().rposition(|axis| self.field_named(axis.0).is_none()).map_or(0, |last| last + 1)
    }

    /// Only where the last axis has integers.
    pub fn block(&self, point: &[Value], quantity: Quantity) -> Option<Block> {
        let rest = &self.plan.axes[point.len()..];
        let ((name, axis), outer) = rest.split_last()?;
        let ends = axes::ends(axis)?;
        let firsts = outer.iter().map(|(_, axis)| axis.items().ok()?.next()).collect::<Option<Vec<_>>>()?;
        let position = self.position(&[point, &firsts, &[ends[0].into()]].concat()).ok()?;
        let part = position.as_single()?;
        let game = self.engine.world.game(&part.variant);
        if game.fields.iter().any(|it| it.reads_state) || game.features.unknown.is_some() {
            return None;
        }
        Some(Block {
            part: part.clone(),
            measure: self.measure(&position, quantity)?,
            outer: outer.iter().map(|axis| self.field_named(axis.0)).collect::<Option<_>>()?,
            field: self.field_named(name)?,
            picked: Some(axis.clone()).filter(|axis| !matches!(axis, Value::List(list) if list.is_range())),
            ends,
        })
    }
}

impl Block {
    /// `point` has a value for each axis but the last.
    pub fn line(&self, engine: &Engine, point: &[Value]) -> Option<Line<'_>> {
        let mut part = self.part.clone();
        for (&field, value) in self.outer.iter().rev().zip(point.iter().rev()) {
            if value.kind() != part.state.fields[field].kind() {
                return None;
            }
            part.state.fields[field] = value.clone();
        }
        Some(Line {
            block: self,
            array: cache::array(engine, &part, self.measure)?,
            start: arrays::point_of(engine, &part)?,
        })
    }
}

impl Line<'_> {
    fn read(&self) -> Option<hissho_sweeps::Line<'_>> {
        let Block { part, field, ends: [least, most], .. } = self.block;
        let count = usize::try_from(most.abs_diff(*least)).ok()?.checked_add(1)?;
        self.array.line(&self.start, part.state.turn, *field, count)
    }

    fn meaning(&self, entry: i64, quantity: Quantity) -> Value {
        let value = if self.array.measure == Measure::Grundy { 2 * entry.signum() - 1 } else { entry };
        match quantity {
            Quantity::Outcome => Symbol::outcome(value).into(),
            Quantity::Value => Value::Int(value),
            _ => Value::Int(entry),
        }
    }

    /// The coordinates of the points that are won or lost, if they all have a value.
    pub fn points_with(&self, outcome: Symbol) -> Result<Option<Set>> {
        let [least, most] = self.block.ends;
        let is_sparse = |axis: &&Value| {
            !axis.is_kept_as_ranges() && axis.to_size().is_some_and(|size| (size as u64) < most.abs_diff(least) / 64)
        };
        if let Some(axis) = self.block.picked.as_ref().filter(is_sparse) {
            let Some(outcomes) = self.values(Quantity::Outcome)? else { return Ok(None) };
            let wanted = axis.items()?.zip(outcomes.items()?).filter(|(_, own)| *own == outcome.into());
            return Ok(Some(wanted.map(|(point, _)| point).collect()));
        }
        let found = self.all_points_with(outcome)?;
        let (Some(all), Some(axis)) = (&found, &self.block.picked) else { return Ok(found) };
        let members = axes::members(axis, self.block.ends)?;
        if members.len() as u64 > most.abs_diff(least) {
            return Ok(found);
        }
        let [fewer, more] = if all.len() < members.len() { [all.clone(), members] } else { [members, all.clone()] };
        Set::of(&operators::binary(&fewer.into(), Binary::And, &more.into())?).map(Some)
    }

    fn all_points_with(&self, outcome: Symbol) -> Result<Option<Set>> {
        let Some(line) = self.read() else { return Ok(None) };
        let mut first = self.block.ends[0];
        if let Some((bits, members)) = line.shared_losses().filter(|_| outcome == Symbol::LOSS) {
            return Ok(Some(Set::from_some_bits(first, bits, members)));
        }
        let Some(runs) = line.runs() else {
            memory::ensure(line.count / 8, 1)?;
            return Ok(line.bits(outcome == Symbol::LOSS).map(|bits| Set::from_bits(first, bits)));
        };
        let mut wanted = Runs::default();
        for (entry, count) in runs {
            let last = first + (count - 1) as i64;
            if self.meaning(entry, Quantity::Outcome) == outcome.into() {
                wanted.insert([first, last]);
            }
            first = last.wrapping_add(1);
        }
        Set::from_runs(wanted).map(Some)
    }

    /// If every point has a value.
    pub fn values(&self, quantity: Quantity) -> Result<Option<Value>> {
        let Some(line) = self.read() else { return Ok(None) };
        let meaning = |entry| self.meaning(entry, quantity);
        if let Some(axis) = &self.block.picked {
            let steps = axes::steps(axis, self.block.ends[0])?;
            return self.listed(line.values_at(steps.iter().copied()), steps.len(), quantity);
        } else if let Some(runs) = line.runs() {
            return Ok(Some(List::of_runs(runs.into_iter().map(|(entry, count)| (meaning(entry), count))).into()));
        } else if let Some((all, indices)) = line.shared()
            && matches!(quantity, Quantity::Grundy | Quantity::GrundyIfAny)
        {
            return Ok(Some(List::Naturals { all, indices }.into()));
        }
        self.listed(line.values(), line.count, quantity)
    }

    fn listed(
        &self,
        entries: impl Iterator<Item = Option<i64>> + Clone,
        count: usize,
        quantity: Quantity,
    ) -> Result<Option<Value>> {
        let meaning = |entry| self.meaning(entry, quantity);
        let mut codes = Vec::new();
        memory::reserve(&mut codes, count)?;
        codes.extend(entries.clone().map_while(|entry| u8::try_from(entry? + 1).ok()));
        if codes.len() == count {
            let largest = codes.iter().max().map_or(0, |&code| i64::from(code));
            return Ok(Some(List::Coded { palette: (-1..largest).map(meaning).collect(), codes }.into()));
        }
        memory::ensure(count, size_of::<Value>())?;
        Ok(entries.map(|entry| entry.map(meaning)).collect::<Option<Vec<_>>>().map(Value::from))
    }
}
