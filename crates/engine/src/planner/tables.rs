//! The values of all small positions of a reading, for the prover of theorems to learn from.

use std::cell::Cell;

use hissho_automata::{Automaton, Track};
use hissho_base::{Result, Severity, memory, watch};
use hissho_language::symbolic::Layout;
use hissho_prover::theorems::Tables;
use hissho_rules::Trust;
use hissho_rules::lattice::Measure;
use num_bigint::BigInt;

use super::{arrays, grundy};
use crate::{Engine, cache};

/// Where no array serves, each point is a search.
const MOST_SEARCHES: usize = 1 << 15;
const NODES: u64 = 30_000_000;

pub struct SmallPositions<'a> {
    engine: &'a Engine,
    layout: &'a Layout,
    searches: Cell<usize>,
}

impl<'a> SmallPositions<'a> {
    pub fn new(engine: &'a Engine, layout: &'a Layout) -> SmallPositions<'a> {
        SmallPositions { engine, layout, searches: Cell::new(0) }
    }

    /// As an array holds it. Nothing once there have been too many searches.
    fn searched(&self, point: &[u64], is_of_outcomes: bool) -> Result<Option<i64>> {
        if self.searches.replace(self.searches.get() + 1) > MOST_SEARCHES {
            return Ok(None);
        }
        let position = self.layout.position(self.engine, &big(point))?;
        Ok(Some(if is_of_outcomes {
            super::value(self.engine, &position)?.0
        } else {
            grundy::grundy(self.engine, &position)??
        }))
    }

    fn of_mode(
        &self,
        mode: &[(Track, usize)],
        domain: &Automaton,
        side: usize,
        is_of_outcomes: bool,
    ) -> Result<Option<Vec<Vec<u64>>>> {
        let engine = self.engine;
        let tracks = self.layout.integer_tracks();
        let corner = |number: u64| {
            let mut point = vec![number; self.layout.width];
            mode.iter().for_each(|&(track, index)| point[track as usize] = index as u64);
            point
        };
        let mut point = corner(0);
        let positions = [0, side as u64 - 1].map(|number| self.layout.position(engine, &big(&corner(number))).ok());
        let mut array = None;
        let mut fields = Vec::new();
        let mut place = Vec::new();
        if let [Some(low), Some(high)] = &positions
            && low.parts[0].variant.id == high.parts[0].variant.id
            && let [Some(first), Some(last)] = [low, high].map(|it| arrays::point_of(engine, &it.parts[0]))
            && let Some(measure) = arrays::measure_for(engine, low, is_of_outcomes)
            && is_of_outcomes == (measure != Measure::Grundy)
        {
            let entries = side.saturating_pow(tracks.len() as u32).saturating_mul(16).max(1 << 20);
            arrays::fill_array(engine, &low.parts[0], measure, [&first, &last], entries)?;
            array = cache::array(engine, &low.parts[0], measure).map(|array| (array, low.parts[0].state.turn));
            fields = tracks.iter().map(|&track| self.layout.field_on(track)).collect();
            place = first;
        }
        let mut accepted = Vec::new();
        loop {
            watch::check()?;
            for (&track, field) in tracks.iter().zip(&fields) {
                field.iter().for_each(|&field| place[field] = point[track as usize] as i64);
            }
            let held = array.as_ref().and_then(|(array, turn)| array.get(&place, *turn));
            let may_be_accepted = !is_of_outcomes || held.is_none_or(|value| value < 0);
            if may_be_accepted && domain.accepts(|track| point[track as usize].into()) {
                let Some(value) = held.map_or_else(|| self.searched(&point, is_of_outcomes), |it| Ok(Some(it)))? else {
                    return Ok(None);
                };
                if !is_of_outcomes || value < 0 {
                    memory::push(
                        &mut accepted,
                        point.iter().copied().chain((!is_of_outcomes).then_some(value as u64)).collect(),
                    )?;
                }
            }
            let Some(next) = tracks.iter().rposition(|&track| point[track as usize] + 1 < side as u64) else {
                return Ok(Some(accepted));
            };
            point[tracks[next] as usize] += 1;
            tracks[next + 1..].iter().for_each(|&track| point[track as usize] = 0);
        }
    }
}

fn big(point: &[u64]) -> Vec<BigInt> {
    point.iter().copied().map(BigInt::from).collect()
}

impl Tables for SmallPositions<'_> {
    fn accepted(&self, domain: &Automaton, side: usize, is_of_outcomes: bool) -> Result<Option<Vec<Vec<u64>>>> {
        self.searches.set(0);
        let of_all_modes = || {
            let tables = self.layout.modes.iter().map(|mode| self.of_mode(mode, domain, side, is_of_outcomes));
            Ok(tables.collect::<Result<Option<Vec<_>>>>()?.map(|tables| tables.concat()))
        };
        match self.engine.trusting(Trust::Nothing, || self.engine.within(NODES, of_all_modes)) {
            Err(error) if error.severity < Severity::Interrupted && !error.is_out_of_resources() => Ok(None),
            table => table.map(Option::flatten),
        }
    }
}
