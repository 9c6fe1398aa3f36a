//! Moves whose amount is any function of their argument, such as its square. Each argument makes a shift.

use std::rc::Rc;

use hissho_base::{memory, watch};
use hissho_language::interp::Host;
use hissho_rules::lattice::Frame;

use super::cases::Case;
use super::guard::{Guard, all_hold};
use super::shapes::Shift;
use super::sum::{ARGUMENT, At, Sum, floor_quotient};
use super::{Attempt, Setback};

/// For each entry of the frame, and besides those.
const MOST_ARGUMENTS: [i128; 2] = [4, 100_000];

pub struct Family {
    turn: usize,
    /// The conditions on the argument alone, and the others.
    own: Vec<Sum>,
    guard: Rc<Guard>,
    offset: Vec<Sum>,
}

impl Family {
    pub fn of(case: Case, turn: usize) -> Result<Family, &'static str> {
        let has_coordinate = |sum: &Sum| sum.mentions(&|variable| variable < ARGUMENT);
        let offset: Vec<_> = case.parts[0].iter().enumerate().map(|(at, it)| it.clone() - Sum::variable(at)).collect();
        let (others, own): (Vec<_>, Vec<_>) = case.conditions.into_iter().partition(has_coordinate);
        let guard = Guard::new(others);
        if offset.iter().any(has_coordinate) {
            Err("how far it goes depends both on its argument and on the position")
        } else if !guard.others.is_empty() {
            Err("its condition does not simply rise or fall with the position")
        } else {
            Ok(Family { turn, own, guard: guard.into(), offset })
        }
    }

    pub fn shifts(&self, host: &dyn Host, frame: &Frame) -> Attempt<Vec<Shift>> {
        let corners = [At::new(host, &[]), At::new(host, &frame.sides.iter().map(|side| side - 1).collect::<Vec<_>>())];
        let [mut low, mut high] = [i128::from(i64::MIN), i64::MAX.into()];
        for condition in self.own.iter().chain(&self.guard.monotone) {
            let Some(slope) = condition.slope(ARGUMENT).filter(|&slope| slope != 0) else { continue };
            let Some([_, most]) = condition.bounds(&corners) else { continue };
            let end = floor_quotient(most, slope.abs());
            if slope > 0 { low = low.max(-end) } else { high = high.min(end) }
        }
        if high - low > MOST_ARGUMENTS[0] * frame.entries() as i128 + MOST_ARGUMENTS[1] {
            return Err("a move has too many arguments".into());
        }
        let mut shifts = Vec::new();
        for argument in (low..=high).map(|it| it as i64) {
            watch::check()?;
            let corners = corners.map(|corner| corner.with(ARGUMENT, argument));
            let may_hold = |condition: &Sum| condition.bounds(&corners).is_none_or(|[_, most]| most >= 0);
            if all_hold(&self.own, &corners[0])? && self.guard.monotone.iter().all(may_hold) {
                let short = |sum: &Sum| Some(sum.word_at(&corners[0]).ok()?).filter(|it| it.unsigned_abs() < 1 << 48);
                let offset = self.offset.iter().map(short).collect::<Option<_>>();
                let offset = offset.ok_or_else(|| Setback::from("an amount fails, or is too large"))?;
                memory::push(&mut shifts, Shift { turn: self.turn, guard: self.guard.clone(), argument, offset })?;
            }
        }
        Ok(shifts)
    }
}
