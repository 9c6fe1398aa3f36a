//! Holds a theorem's automata to the interpreter at the smallest positions.
//!
//! This proves nothing. It shares no step with the proof, though, so a fault in the reading of the rules or in the
//! operations on automata would have to spare all these positions.

use hissho_automata::games::{Measure, Solution, VALUE};
use hissho_base::{Result, Severity};
use hissho_language::interp::{Machine, Sandbox};
use hissho_language::symbolic::Layout;
use hissho_language::value::Part;
use num_bigint::BigInt;

const MOST_POINTS: usize = 1_000;
const STEPS_AT_A_POINT: u64 = 5_000;
/// A position with a larger Grundy value is skipped.
const LARGEST_VALUE: u32 = 64;

struct Replay<'a> {
    sandbox: &'a Sandbox,
    layout: &'a Layout,
    solution: &'a Solution,
}

/// The first small position whose value does not follow from those of its options, as text.
pub fn first_flaw(sandbox: &Sandbox, layout: &Layout, solution: &Solution) -> Result<Option<String>> {
    let replay = Replay { sandbox, layout, solution };
    for point in small_points(layout).filter(|point| solution.domain.accepts(|track| point[track as usize].clone())) {
        let position = layout.position(sandbox, &point)?;
        let part = &position.parts[0];
        let derived = match replay.by_options(part, &point) {
            Err(error) if error.severity == Severity::Limit && !error.is_out_of_resources() => None,
            derived => derived?,
        };
        if derived.zip(replay.stated(&point)).is_some_and(|(derived, stated)| derived != stated) {
            return Ok(Some(position.to_string()));
        }
    }
    Ok(None)
}

fn small_points(layout: &Layout) -> impl Iterator<Item = Vec<BigInt>> {
    let tracks = layout.integer_tracks();
    let count = |side: usize| side.saturating_pow(tracks.len() as u32);
    let side = (2..=200).take_while(|&side| count(side).saturating_mul(layout.modes.len()) <= MOST_POINTS).last();
    let side = side.unwrap_or(1);
    let numbers = 0..count(side);
    numbers.flat_map(|number| layout.modes.iter().map(move |mode| (number, mode))).map(move |(number, mode)| {
        let mut point = vec![BigInt::ZERO; layout.width];
        mode.iter().for_each(|&(track, index)| point[track as usize] = index.into());
        (0..).zip(&tracks).for_each(|(at, &track)| point[track as usize] = (number / side.pow(at) % side).into());
        point
    })
}

impl Replay<'_> {
    /// The Grundy value; or for outcomes, 0 if it is lost and else 1.
    fn stated(&self, point: &[BigInt]) -> Option<u32> {
        let accepts = |value: BigInt| {
            self.solution.values.accepts(|track| if track == VALUE { &value } else { &point[track as usize] }.clone())
        };
        match self.solution.measure {
            Measure::Outcome => Some(u32::from(!accepts(BigInt::ZERO))),
            Measure::Grundy => (0..=LARGEST_VALUE).find(|&value| accepts(value.into())),
            Measure::PowerOfGrundy(base) => (0..=LARGEST_VALUE).find(|&value| accepts(BigInt::from(base).pow(value))),
        }
    }

    fn of_ending(&self, value: i64) -> u32 {
        u32::from((value > 0) != self.layout.base.is_misere)
    }

    fn by_options(&self, part: &Part, point: &[BigInt]) -> Result<Option<u32>> {
        let mut machine = Machine::at(self.sandbox, part.clone()).with_steps(STEPS_AT_A_POINT);
        if let Some(value) = machine.ending()? {
            return Ok(Some(self.of_ending(value)));
        }
        let moves = machine.legal_moves(usize::MAX)?;
        if moves.is_empty() {
            return Ok(Some(self.of_ending(machine.stuck()?)));
        }
        let mut seen = Vec::new();
        for played in moves {
            let mut sum = 0;
            for state in played.to.states() {
                let child = part.with(state.clone());
                let ended = Machine::at(self.sandbox, child.clone()).ending()?.map(|value| self.of_ending(value));
                let value = ended.or_else(|| self.stated(&self.layout.point_beside(point, &child)?));
                let Some(value) = value else { return Ok(None) };
                sum ^= value;
            }
            seen.push(if played.again { 1 - sum.min(1) } else { sum });
        }
        let mex = (0..).find(|value| !seen.contains(value)).unwrap_or_default();
        Ok(Some(if self.solution.measure == Measure::Outcome { mex.min(1) } else { mex }))
    }
}
