//! A variant whose fields are all integers, as the points of a dense array.

use std::sync::Arc;

use hissho_base::{Result, Severity, watch};
use hissho_language::interp::{Host, Machine};
use hissho_language::value::{Part, State, Value};
use hissho_rules::lattice::{Filled, Lattice, Measure, Point, Region};

use super::ir::DONE;
use super::lower::kernel::{self, OUTSIDE, STAMPS};
use super::runtime::{Constants, Register, Routine, Runtime};
use super::{Family, address};

pub struct Points<'a> {
    host: &'a dyn Host,
    part: Part,
    runtime: Runtime,
    stamps: Vec<u64>,
    kernel: Option<(Arc<Routine>, Region, Measure)>,
    /// With this variant's inputs.
    family: Option<(&'a Family, (Vec<u64>, Constants))>,
}

impl<'a> Points<'a> {
    pub fn new(host: &'a dyn Host, part: &Part, family: Option<&'a Family>) -> Points<'a> {
        let family = family.and_then(|family| Some((family, family.inputs(part)?)));
        Points { host, family, part: part.clone(), runtime: Runtime::new(), stamps: vec![0; STAMPS / 4], kernel: None }
    }

    fn kernel_for(&self, region: &Region, measure: Measure) -> Result<Arc<Routine>> {
        let compile = |types| kernel::kernel(self.host, &self.part, types, region, measure).map(Arc::new);
        let Some((family, _)) = self.family else { return compile(None) };
        let known = family.kernels.borrow().iter().find(|it| it.1 == *region && it.2 == measure).map(|it| it.0.clone());
        if let Some(routine) = known {
            return Ok(routine);
        }
        let Ok(shared) = compile(Some(&family.types)) else { return compile(None) };
        family.kernels.borrow_mut().push((shared.clone(), region.clone(), measure));
        Ok(shared)
    }

    pub fn point_of(state: &State) -> Option<Point> {
        state.fields.iter().map(Value::to_int).collect()
    }
}

impl Lattice for Points<'_> {
    fn turns(&self) -> usize {
        1 + usize::from(self.part.variant.game().players.is_some())
    }

    fn some_children(&mut self, point: &[i64]) -> Vec<Point> {
        const MOVES_OF_EACH_RULE: usize = 16;
        let children_for = |turn| {
            let part = self.part.with(State { fields: point.iter().copied().map(Value::Int).collect(), turn });
            let mut machine = Machine::at(self.host, part).with_steps(100_000);
            if machine.ending() == Ok(None) { machine.some_moves(MOVES_OF_EACH_RULE) } else { Vec::new() }
        };
        let states = (0..self.turns()).flat_map(children_for).flat_map(|played| played.to.into_states());
        states.filter_map(|state| Points::point_of(&state)).collect()
    }

    fn ready_region(&self) -> Option<Region> {
        self.family.as_ref()?.0.kernels.borrow().last().map(|kernel| kernel.1.clone())
    }

    fn prepare(&mut self, region: &Region, measure: Measure) -> Result<bool> {
        match self.kernel_for(region, measure) {
            Ok(routine) => self.kernel = Some((routine, region.clone(), measure)),
            Err(error) if error.severity == Severity::Mistake => self.kernel = None,
            Err(error) => return Err(error),
        }
        Ok(self.kernel.is_some())
    }

    fn fill(&mut self, table: &mut [u8], point: &mut [i64], count: usize) -> Filled {
        let (routine, region, measure) = self.kernel.as_ref().expect("a region is prepared before it is filled");
        let along = region.axes[region.axes.len() - 1];
        let mut last = point.to_vec();
        last[along.field] += if along.fills_down { 1 - count as i64 } else { count as i64 - 1 };
        let is_within = region.index(point, 0).is_some() && region.index(&last, 0).is_some();
        assert!(is_within && table.len() == region.entries() * measure.bytes() && count <= usize::from(u16::MAX / 2));
        let mut points = [&point[..], point].concat();
        let status = loop {
            if self.runtime[Register::SecondResult] + count as u64 >= u16::MAX.into() {
                self.stamps.fill(0);
                self.runtime[Register::SecondResult] = 0;
            }
            self.runtime[Register::Fuel] = 1;
            self.runtime[Register::Signal] = watch::signal_address();
            self.runtime[Register::Inputs] = self.family.as_ref().map_or(0, |(_, inputs)| address(inputs.0.as_ptr()));
            self.runtime[Register::Result] = address(self.stamps.as_mut_ptr());
            let arguments = [address(table.as_mut_ptr()), address(points.as_mut_ptr()), last[along.field] as u64];
            // SAFETY: the line lies within the region, the table has the region's size, and there is room for two
            // points.
            let status = unsafe { self.runtime.call(routine, self.host, arguments) };
            if !self.runtime.grow_arena() {
                break status;
            }
        };
        let child = points.split_off(point.len());
        point.copy_from_slice(&points);
        match status {
            DONE => Filled::All,
            OUTSIDE => Filled::Outside(child),
            _ if self.runtime[Register::Fuel] as i64 <= 0 => Filled::TooSlow,
            _ => Filled::Failed,
        }
    }
}
