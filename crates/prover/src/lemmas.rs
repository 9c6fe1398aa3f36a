//! Proves the `known` rules of a game without scores, by induction on the length of play: each claim must follow from
//! the endings and the claims that lie one or two moves on. They may cite each other, so they stand or fall together.

use std::collections::{HashMap, HashSet};

use crate::budget::Attempt;
use crate::circuit::{Bit, Sum, Valuation};
use crate::model::{Model, Transition, Verdict};

const MOST_PLIES: usize = 2;
/// Where more reasons are needed, it is quicker to take all.
const FEW_REASONS: usize = 4;

/// On the value for the player to move.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bound {
    AtLeast(i64),
    AtMost(i64),
}

impl Bound {
    /// What the child must meet.
    fn after(self, transition: &Transition) -> Bound {
        match self {
            _ if transition.again => self,
            Bound::AtLeast(value) => Bound::AtMost(-value),
            Bound::AtMost(value) => Bound::AtLeast(-value),
        }
    }
}

pub struct Induction<'a> {
    model: &'a Model,
    /// For each turn.
    claims: &'a [Verdict],
    /// Without a rank, claims could hold each other up round a cycle that is really a draw.
    may_cite_claims: bool,
    progress: &'a mut Progress,
}

/// What one turn of the prover leaves to the next.
#[derive(Default)]
pub struct Progress {
    reasons: HashMap<(usize, Bound, usize), Vec<Bit>>,
    /// The turn, the premise and the bound, with the move that it was shown for, if it takes all.
    shown: HashSet<(usize, Bit, Bound, Option<usize>)>,
}

impl<'a> Induction<'a> {
    pub fn new(model: &'a Model, claims: &'a [Verdict], has_rank: bool, progress: &'a mut Progress) -> Induction<'a> {
        Induction { model, claims, may_cite_claims: has_rank, progress }
    }

    /// Whether the claims are true wherever the invariant of the turn holds.
    pub fn proves(&mut self, invariants: &[Bit]) -> Attempt<bool> {
        let circuit = &self.model.circuit;
        for (turn, claim) in self.claims.iter().enumerate() {
            let goes_on = !self.model.plies[turn].ending.holds;
            for bound in [Bound::AtLeast(1), Bound::AtLeast(0), Bound::AtMost(0), Bound::AtMost(-1)] {
                let (Bound::AtLeast(value) | Bound::AtMost(value)) = bound;
                let premise =
                    circuit.all([invariants[turn], goes_on, claim.holds, circuit.exactly(&claim.value, value)]);
                if circuit.example([premise])?.is_some() && !self.follows(turn, premise, bound)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn follows(&mut self, turn: usize, premise: Bit, bound: Bound) -> Attempt<bool> {
        let ply = &self.model.plies[turn];
        let moves = if let Bound::AtLeast(_) = bound { vec![None] } else { (0..ply.moves.len()).map(Some).collect() };
        for index in moves {
            let step = (turn, premise, bound, index);
            let follows = self.progress.shown.contains(&step)
                || match index {
                    Some(index) => self.follows_after(turn, &ply.moves[index], premise, bound)?,
                    None => self.has_reason(&[premise], None, |this, plies| this.reasons(turn, bound, plies))?,
                };
            if !follows {
                return Ok(false);
            }
            self.progress.shown.insert(step);
        }
        self.model.circuit.entails(&[premise, self.is_stuck(turn)], self.meets(&ply.stuck, bound))
    }

    fn follows_after(&mut self, turn: usize, transition: &'a Transition, premise: Bit, bound: Bound) -> Attempt<bool> {
        let turn = self.model.turn_after(turn, transition);
        let bound = bound.after(transition);
        let goes_on = !self.model.plies[turn].ending.holds;
        let reasons = |this: &mut Self, plies| match plies - 1 {
            0 => Ok(vec![this.shown(turn, bound, 0)?]),
            left => {
                Ok(this.reasons(turn, bound, left)?.iter().map(|&it| this.model.circuit.and(goes_on, it)).collect())
            }
        };
        self.has_reason(&[premise, transition.is_legal], Some(transition), reasons)
    }

    /// Whether one of the reasons holds wherever the premises do, or after the move if there is one. Few of them are
    /// needed, so each position that those so far leave out is asked for another.
    fn has_reason(
        &mut self,
        premises: &[Bit],
        transition: Option<&'a Transition>,
        reasons: impl Fn(&mut Self, usize) -> Attempt<Vec<Bit>>,
    ) -> Attempt<bool> {
        let model = self.model;
        let mut after = transition.map(|transition| model.after(transition));
        let mut conditions = premises.to_vec();
        while let Some(mut example) = model.circuit.example(conditions.clone())? {
            if let Some(transition) = transition {
                let child = transition.child.iter().map(|content| content.at(&mut example).unwrap_or(0));
                example = Valuation::new(&model.circuit, child.collect());
            }
            let mut found = None;
            for plies in 1..=MOST_PLIES {
                if found.is_none() {
                    let all = reasons(self, plies)?;
                    let takes_all = plies == 1 && conditions.len() >= premises.len() + FEW_REASONS;
                    let holding = all.iter().copied().find(|&reason| example.holds(reason));
                    found = holding.map(|reason| if takes_all { model.circuit.any(all) } else { reason });
                }
            }
            let Some(reason) = found else { return Ok(false) };
            let reason = after.as_mut().map_or(Ok(reason), |after| after.bit(reason))?;
            if conditions.contains(&!reason) {
                return Ok(false);
            }
            conditions.push(!reason);
        }
        Ok(true)
    }

    fn meets(&self, value: &Sum, bound: Bound) -> Bit {
        match bound {
            Bound::AtLeast(least) => self.model.circuit.at_least(value, least),
            Bound::AtMost(most) => self.model.circuit.at_most(value, most),
        }
    }

    fn is_stuck(&self, turn: usize) -> Bit {
        !self.model.circuit.any(self.model.plies[turn].moves.iter().map(|transition| transition.is_legal))
    }

    /// Where a position after the root of the induction is shown to meet the bound, by so many more plies.
    fn shown(&mut self, turn: usize, bound: Bound, plies: usize) -> Attempt<Bit> {
        let circuit = &self.model.circuit;
        let ply = &self.model.plies[turn];
        let claim = &self.claims[turn];
        let by_claim = circuit.all([self.may_cite_claims.into(), claim.holds, self.meets(&claim.value, bound)]);
        let by_play = circuit.any(self.reasons(turn, bound, plies)?.iter().copied().chain([by_claim]));
        Ok(circuit.if_else(ply.ending.holds, self.meets(&ply.ending.value, bound), by_play))
    }

    /// Conditions of which any one shows by so many plies that the bound is met, unless a terminal rule holds.
    fn reasons(&mut self, turn: usize, bound: Bound, plies: usize) -> Attempt<Vec<Bit>> {
        if let Some(reasons) = self.progress.reasons.get(&(turn, bound, plies)) {
            return Ok(reasons.clone());
        }
        let model = self.model;
        let circuit = &model.circuit;
        let ply = &model.plies[turn];
        let mut options = vec![(self.is_stuck(turn), self.meets(&ply.stuck, bound))];
        for transition in ply.moves.iter().filter(|_| plies > 0) {
            let shown = self.shown(model.turn_after(turn, transition), bound.after(transition), plies - 1)?;
            options.push((transition.is_legal, model.after(transition).bit(shown)?));
        }
        let reasons: Vec<_> = match bound {
            Bound::AtMost(_) if plies > 0 => vec![circuit.all(options.iter().map(|it| circuit.implies(it.0, it.1)))],
            _ => options.into_iter().map(|(is_open, meets)| circuit.and(is_open, meets)).collect(),
        };
        self.progress.reasons.insert((turn, bound, plies), reasons.clone());
        Ok(reasons)
    }
}
