//! Proves the `known` rules of a game without scores, by induction on the length of play: each claim must follow from
//! the endings and the claims that lie one or two moves on. They may cite each other, so they stand or fall together.

use std::collections::{HashMap, HashSet};

use crate::budget::Attempt;
use crate::circuit::{Bit, Sum, Valuation};
use crate::claims::Claims;
use crate::model::{Model, Transition};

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
    fn tightened(self) -> Bound {
        match self {
            Bound::AtLeast(value) => Bound::AtLeast(value + 1),
            Bound::AtMost(value) => Bound::AtMost(value - 1),
        }
    }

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
    claims: &'a [Claims],
    /// Without a rank, wins and losses could hold each other up round a cycle that is really a draw. What a draw meets
    /// may always be cited.
    may_cite_wins: bool,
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
    pub fn new(
        model: &'a Model,
        claims: &'a [Claims],
        may_cite_wins: bool,
        progress: &'a mut Progress,
    ) -> Induction<'a> {
        Induction { model, claims, may_cite_wins, progress }
    }

    /// Whether the claims are true wherever the invariant of the turn holds.
    pub fn proves(&mut self, invariants: &[Bit]) -> Attempt<bool> {
        let circuit = &self.model.circuit;
        for (turn, &invariant) in invariants.iter().enumerate() {
            let goes_on = !self.model.plies[turn].ending.holds;
            for bound in [Bound::AtLeast(1), Bound::AtLeast(0), Bound::AtMost(0), Bound::AtMost(-1)] {
                let stronger = self.claimed(turn, bound.tightened());
                let premise = circuit.all([invariant, goes_on, self.claimed(turn, bound), !stronger]);
                if circuit.example([premise])?.is_some() && !self.follows(turn, premise, bound)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Whether, wherever some of these moves are legal, one of them wins or all others lose. They are given for each turn.
    pub fn keeps_a_best_move(&mut self, relevant: &[Vec<Transition>], invariants: &[Bit]) -> Attempt<bool> {
        let model = self.model;
        let circuit = &model.circuit;
        for (turn, kept) in relevant.iter().enumerate() {
            let mut wins = Vec::new();
            for transition in kept {
                let shown = self.shown(model.turn_after(turn, transition), Bound::AtLeast(1).after(transition), 0)?;
                wins.push(circuit.and(transition.is_legal, model.after(transition).bit(shown)?));
            }
            let is_narrowed = circuit.any(kept.iter().map(|transition| transition.is_legal));
            let premise =
                circuit.all([invariants[turn], !model.plies[turn].ending.holds, is_narrowed, !circuit.any(wins)]);
            for (index, transition) in model.plies[turn].moves.iter().enumerate() {
                let twins = kept.iter().filter(|it| it.child == transition.child && it.again == transition.again);
                let is_left_out = circuit.and(premise, !circuit.any(twins.map(|twin| twin.is_legal)));
                let step = (turn, is_left_out, Bound::AtMost(-1), Some(index));
                if !self.progress.shown.contains(&step) && !self.follows_after(turn, transition, step.1, step.2)? {
                    return Ok(false);
                }
                self.progress.shown.insert(step);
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

    fn claimed(&self, turn: usize, bound: Bound) -> Bit {
        let circuit = &self.model.circuit;
        let claims =
            if let Bound::AtLeast(_) = bound { &self.claims[turn].floors } else { &self.claims[turn].ceilings };
        circuit.any(claims.iter().map(|claim| circuit.and(claim.holds, self.meets(&claim.value, bound))))
    }

    fn is_stuck(&self, turn: usize) -> Bit {
        !self.model.circuit.any(self.model.plies[turn].moves.iter().map(|transition| transition.is_legal))
    }

    /// Where a position after the root of the induction is shown to meet the bound, by so many more plies.
    fn shown(&mut self, turn: usize, bound: Bound, plies: usize) -> Attempt<Bit> {
        let circuit = &self.model.circuit;
        let ply = &self.model.plies[turn];
        let may_cite = self.may_cite_wins || matches!(bound, Bound::AtLeast(0) | Bound::AtMost(0));
        let by_claim = circuit.and(may_cite.into(), self.claimed(turn, bound));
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
