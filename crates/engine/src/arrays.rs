//! When a dense array is used, and the arrays that have been filled.

use std::collections::HashMap;
use std::rc::Rc;

use hissho_base::{Result, memory};
use hissho_compiler::Points;
use hissho_language::symbolic;
use hissho_language::value::{Part, Position, State};
use hissho_rules::lattice::{FILLED, Measure, Point};
use hissho_rules::{Halt, Step, Trust};
use hissho_solvers::Method;
use hissho_solvers::dense::{self, Array};

use super::questions::{Grundy, Worth};
use super::{Backend, Engine};

/// Expansions that a search gets before an array is tried.
const FIRST_BUDGET: u64 = 1 << 14;
/// A searched position costs about as much time and memory as this many entries.
const ENTRIES_PER_POSITION: u64 = 256;

/// Below this heap, a kernel is done before the rules would be analysed.
const SPARSE_FROM: usize = 2_000;
/// About what compiling a search for one member of a family would cost.
const ENTRIES_FOR_A_MEMBER: usize = 1 << 14;

/// By variant.
pub type Arrays = HashMap<(usize, Measure), Rc<Array>>;

impl Engine<'_> {
    /// The fields as a point, if an array could hold the position's value.
    pub(super) fn point_of(&self, part: &Part) -> Option<Point> {
        let features = self.world.game(&part.variant).features;
        let is_suited =
            self.options.backend != Backend::Interpreter && !features.is_puzzle && features.scores.is_none();
        Points::point_of(&part.state).filter(|_| is_suited)
    }

    pub(super) fn array(&self, part: &Part, measure: Measure) -> Option<Rc<Array>> {
        self.arrays.borrow().get(&(part.variant.id, measure)).cloned()
    }

    /// Fills an array around two corners, unless one holds both. Says whether a larger budget might fill more.
    pub(super) fn fill_array(
        &self,
        part: &Part,
        measure: Measure,
        corners: [&[i64]; 2],
        budget: usize,
    ) -> Result<bool> {
        let holds_both = |array: &Array| corners.iter().all(|corner| array.get(corner, part.state.turn).is_some());
        if self.array(part, measure).is_some_and(|array| holds_both(&array)) {
            return Ok(false);
        }
        if measure == Measure::Grundy && self.fill_by_sparse_space(part, corners[0][0].max(corners[1][0]), budget)? {
            return Ok(false);
        }
        let bound =
            |pick: fn(i64, i64) -> i64| corners[0].iter().zip(corners[1]).map(|(a, b)| pick(*a, *b)).collect::<Point>();
        if budget.saturating_mul(measure.bytes()) > memory::available() {
            self.arrays.take();
        }
        let Some(array) = dense::fill(
            &mut Points::new(self, part, self.family.as_ref()),
            measure,
            &bound(i64::min),
            &bound(i64::max),
            budget,
        )?
        else {
            return Ok(false);
        };
        let is_cramped = array.is_cramped;
        if !is_cramped || corners.iter().any(|corner| array.get(corner, part.state.turn).is_some()) {
            self.arrays.borrow_mut().insert((part.variant.id, measure), Rc::new(array));
        }
        Ok(is_cramped && budget < memory::available())
    }

    /// Says whether the game is a take-and-break game, and now has an array from 0 to `last`.
    fn fill_by_sparse_space(&self, part: &Part, last: i64, budget: usize) -> Result<bool> {
        let has_one_heap = self.world.game(&part.variant).features.split.is_some() && part.state.fields.len() == 1;
        if !has_one_heap || last < SPARSE_FROM as i64 || last as usize >= budget.min(memory::available() / 8) {
            return Ok(false);
        }
        let Some(rules) = symbolic::heap_rules(self, part, 0)?.filter(|rules| !rules.breaks.is_empty()) else {
            return Ok(false);
        };
        let value = |heap: usize| {
            let state = State { fields: vec![heap.into()], turn: 0 };
            // Arrays serve every query, so they rest on no assumption.
            let (value, _) = self.trusting(Trust::Nothing, || self.measure(&part.with(state), Measure::Grundy)).ok()?;
            u16::try_from(value).ok().filter(|&value| value < FILLED)
        };
        let first = rules.first_values().filter(|&count| count < SPARSE_FROM);
        let Some(mut values) = first.and_then(|count| (0..count).map(value).collect()) else { return Ok(false) };
        rules.extend(&mut values, last as usize + 1)?;
        self.arrays.borrow_mut().insert((part.variant.id, Measure::Grundy), Array::of_grundy_values(&values).into());
        Ok(true)
    }

    /// Where an array is likely to be quicker than even a short search.
    fn fill_at_once(&self, part: &Part, measure: Measure, point: &[i64]) -> Result<()> {
        let is_held = || self.array(part, measure).is_some_and(|array| array.get(point, part.state.turn).is_some());
        if let Some(family) =
            self.family.as_ref().filter(|family| !is_held() && family.suits_points.get() && family.fits(part))
        {
            self.fill_array(part, measure, [point, point], ENTRIES_FOR_A_MEMBER)?;
            family.suits_points.set(is_held());
        } else if measure == Measure::Grundy && !is_held() {
            self.fill_by_sparse_space(part, point[0].saturating_add(point[0] / 4), usize::MAX)?;
        }
        Ok(())
    }

    /// A search and an array take turns, each with eight times its last budget. Which is better depends on how much
    /// of the box play reaches, and this way the worse one costs only a share of the time.
    pub(super) fn measure(&self, part: &Part, measure: Measure) -> Step<(i64, Method), Position> {
        let point = self.point_of(part);
        point.iter().try_for_each(|point| self.fill_at_once(part, measure, point))?;
        let mut budget = if point.is_some() { FIRST_BUDGET } else { u64::MAX };
        loop {
            if let Some(value) = point.as_ref().and_then(|point| self.array(part, measure)?.get(point, part.state.turn))
            {
                return Ok((value, Method::Array));
            }
            let searched = match measure {
                Measure::Grundy => self.ask_part(part, false, &Grundy {}, budget),
                Measure::Outcome { is_misere } => self.ask_part(part, is_misere, &Worth {}, budget),
            };
            let (Err(Halt::Spent), Some(point)) = (searched.as_ref().map_err(|halt| &**halt), &point) else {
                return searched;
            };
            let may_grow = self.fill_array(part, measure, [point, point], (budget * ENTRIES_PER_POSITION) as usize)?;
            budget = if may_grow { 8 * budget } else { u64::MAX };
        }
    }
}
