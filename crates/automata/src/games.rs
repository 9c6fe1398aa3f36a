//! Games on tuples of natural numbers, and what makes an automaton their solution.
//!
//! Play stays within a *domain*, and ends, since a *rank* falls with each move. So just one assignment of values follows the
//! game's recurrence, by induction on the rank, and an automaton that has no *flaw* is that one.

use std::sync::Arc;

use hissho_base::{Diagnostic, Result};
use serde::{Deserialize, Serialize};

use crate::{Automaton, Compiler, Formula, Function, Linear, Numeration, Track};

/// A position is on the first tracks.
pub const WIDEST: usize = 16;
pub const MOST_PARTS: usize = 8;
/// The track of a Grundy value.
pub const VALUE: Track = 1_000;
const OTHER_VALUE: Track = VALUE + 1;
const FIRST_PART_VALUE: Track = VALUE + 2;
/// Tracks from here on are free for the arguments of moves.
pub const FIRST_ARGUMENT: Track = 2_000;

/// Where a move's relation has a coordinate that the move changes.
pub fn track_after(part: usize, track: Track) -> Track {
    ((part + 1) * WIDEST) as Track + track
}

pub struct Game {
    pub width: usize,
    /// The moves after which play may go on.
    pub moves: Vec<Move>,
    /// Where a move ends play in favour of its player, and where one ends it otherwise.
    pub wins_at_once: Formula,
    pub loses_at_once: Formula,
    /// Where play has ended, and the player to move has won.
    pub has_won: Formula,
    /// Whether it is impartial, with turns that alternate, in normal play.
    pub may_have_grundy_values: bool,
    /// Where the rules fail or could not be read. The other formulas say nothing true of those positions.
    pub faults: Vec<(Formula, Diagnostic)>,
}

pub struct Move {
    pub relation: Formula,
    /// For each part that it leaves, the track of each coordinate.
    pub parts: Vec<Vec<Track>>,
    pub again: bool,
}

/// What an automaton of values accepts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Measure {
    /// The positions that are lost.
    Outcome,
    /// Each position with its Grundy value.
    Grundy,
    /// The same with this base to the power of the value, which suits one that counts digits.
    PowerOfGrundy(u8),
}

#[derive(Clone)]
pub struct Solution {
    pub domain: Arc<Automaton>,
    /// Compared in dictionary order, where all negative numbers count as equal.
    pub rank: Vec<Linear>,
    pub measure: Measure,
    pub values: Arc<Automaton>,
}

impl Move {
    /// For each part, that the formula holds of it after this move. It gets the number on each of the part's tracks.
    fn leads_to(&self, holds: impl Fn(&dyn Fn(Track) -> Linear) -> Formula) -> Formula {
        let case = |part: &Vec<Track>| self.relation.clone() & holds(&|track| Linear::variable(part[track as usize]));
        Formula::any(self.parts.iter().map(case))
    }

    fn own_tracks(&self) -> Vec<Track> {
        self.parts.iter().flatten().copied().filter(|&track| track as usize >= WIDEST).collect()
    }
}

impl Game {
    /// The moves that leave a domain.
    pub fn exits(&self, domain: &Arc<Automaton>) -> Formula {
        let exit = |it: &Move| it.leads_to(|after| Formula::of(domain) & !Formula::accepts(domain, after));
        Formula::any(self.moves.iter().map(exit))
    }

    /// The moves at which the rank rises, or where that is allowed, also those at which it stays.
    pub fn rises(&self, domain: &Arc<Automaton>, rank: &[Linear], may_stay: bool) -> Formula {
        let exceeds = |a: &Linear, b: &Linear| {
            Formula::less(b.clone(), a.clone()) & Formula::at_most(Linear::default(), a.clone())
        };
        let rise = |after: &dyn Fn(Track) -> Linear| {
            rank.iter().rfold(Formula::from(!may_stay), |rest_rises, before| {
                let after = before.substituted(after);
                !exceeds(before, &after) & (exceeds(&after, before) | rest_rises)
            })
        };
        Formula::any(self.moves.iter().map(|it| it.leads_to(|after| rise(after) & Formula::of(domain))))
    }

    /// Whether the recurrence of that measure is this game's within the domain.
    pub fn suits(&self, measure: Measure, domain: &Arc<Automaton>, compiler: &mut Compiler) -> Result<bool> {
        let has_sums = self.moves.iter().any(|it| it.parts.len() > 1);
        let ends_otherwise = Formula::of(domain) & (self.has_won.clone() | self.loses_at_once.clone());
        Ok(match measure {
            Measure::Outcome => !has_sums,
            Measure::PowerOfGrundy(base) if has_sums || base < 2 => false,
            _ => self.may_have_grundy_values && !compiler.is_satisfiable(&ends_otherwise)?,
        })
    }
}

impl Measure {
    fn zero(self) -> u8 {
        matches!(self, Measure::PowerOfGrundy(_)).into()
    }

    /// That the track holds a number that stands for a Grundy value.
    pub fn is_value(self, track: Track) -> Formula {
        let Measure::PowerOfGrundy(base) = self else { return true.into() };
        let power = Linear::image(Function::LowestPlace, Numeration::Base(base), &[Linear::variable(track)]);
        Formula::equal(power, Linear::variable(track)) & !Formula::holds(track, 0)
    }
}

impl Solution {
    pub fn lost(&self) -> Formula {
        match self.measure {
            Measure::Outcome => Formula::of(&self.values),
            measure => {
                Formula::exists(&[VALUE], vec![Formula::holds(VALUE, measure.zero()), Formula::of(&self.values)])
            }
        }
    }

    /// The ways in which a position is won, if the automaton is right about its options.
    fn wins(&self, game: &Game) -> Vec<Formula> {
        let by_move = |it: &Move| {
            let is_lost = Formula::accepts(&self.values, |track| Linear::variable(it.parts[0][track as usize]));
            let is_good = if it.again { !is_lost } else { is_lost };
            Formula::exists(&it.own_tracks(), vec![it.relation.clone(), is_good])
        };
        [game.has_won.clone(), game.wins_at_once.clone()].into_iter().chain(game.moves.iter().map(by_move)).collect()
    }

    /// The ways in which some option has the value on a track. That of a sum is the `xor` of its parts'.
    pub fn options(&self, game: &Game, value: Track) -> Vec<Formula> {
        let has_value = |part: &[Track], value: Track| {
            Formula::accepts(&self.values, |it| Linear::variable(if it == VALUE { value } else { part[it as usize] }))
        };
        let by_move = |it: &Move| {
            let mut tracks = it.own_tracks();
            let mut conditions = vec![it.relation.clone()];
            if let [only] = &it.parts[..] {
                conditions.push(has_value(only, value));
            } else {
                let own = (FIRST_PART_VALUE..).take(it.parts.len());
                let xor = |a, b| Linear::image(Function::Xor, Numeration::BINARY, &[a, b]);
                let sum = own.clone().map(Linear::variable).reduce(xor).unwrap_or_default();
                conditions.push(Formula::equal(sum, Linear::variable(value)));
                conditions.extend(it.parts.iter().zip(own.clone()).map(|(part, track)| has_value(part, track)));
                tracks.extend(own);
            }
            Formula::exists(&tracks, conditions)
        };
        let ends = game.wins_at_once.clone() & Formula::holds(value, self.measure.zero());
        [ends].into_iter().chain(game.moves.iter().map(by_move)).collect()
    }

    /// The positions at which the values break the recurrence.
    pub fn flaws(&self, game: &Game) -> Formula {
        let within = Formula::of(&self.domain);
        let claimed = within.clone() & Formula::of(&self.values);
        let none_of = |first: Formula, ways: Vec<Formula>| {
            Formula::all([first].into_iter().chain(ways.into_iter().map(|it| !it)))
        };
        if self.measure == Measure::Outcome {
            let lost_with_a_win = self.wins(game).into_iter().map(|win| claimed.clone() & win);
            let won_without = none_of(within & !Formula::of(&self.values), self.wins(game));
            return Formula::any(lost_with_a_win.chain([won_without]));
        }
        let for_some_value = |flaw: Formula| Formula::exists(&[VALUE, OTHER_VALUE], vec![flaw]);
        let has_none = within & !for_some_value(Formula::of(&self.values));
        let is_no_value = claimed.clone() & !self.measure.is_value(VALUE);
        let repeats = self.options(game, VALUE).into_iter().map(|option| claimed.clone() & option);
        let is_smaller = Formula::less(Linear::variable(OTHER_VALUE), Linear::variable(VALUE));
        let smaller = Formula::all([claimed.clone(), is_smaller, self.measure.is_value(OTHER_VALUE)]);
        let skips = none_of(Formula::exists(&[VALUE], vec![smaller]), self.options(game, OTHER_VALUE));
        Formula::any([is_no_value].into_iter().chain(repeats).chain([skips]).map(for_some_value).chain([has_none]))
    }

    /// Why it does not solve the game on its domain, if it does not.
    pub fn objection(&self, game: &Game, compiler: &mut Compiler) -> Result<Option<&'static str>> {
        let is_coordinate = |track: &Track| (*track as usize) < game.width;
        let is_read = |track: &Track| is_coordinate(track) || *track == VALUE && self.measure != Measure::Outcome;
        if !self.domain.tracks().iter().all(is_coordinate) || !self.values.tracks().iter().all(is_read) {
            return Ok(Some("its automata read other numbers than the game has"));
        }
        let faults = Formula::any(game.faults.iter().map(|fault| Formula::of(&self.domain) & fault.0.clone()));
        Ok(if compiler.is_satisfiable(&faults)? {
            Some("the rules fail or cannot be read somewhere in its domain")
        } else if compiler.is_satisfiable(&game.exits(&self.domain))? {
            Some("play can leave its domain")
        } else if compiler.is_satisfiable(&game.rises(&self.domain, &self.rank, false))? {
            Some("its rank does not fall with every move, so play might never end")
        } else if !game.suits(self.measure, &self.domain, compiler)? {
            Some("the game has no such values")
        } else if compiler.is_satisfiable(&self.flaws(game))? {
            Some("the value of some position does not follow from those of its options")
        } else {
            None
        })
    }

    /// The positions at which a claim does not say what the values do. It has the same measure, or is one of outcomes.
    pub fn disagreement(&self, claim: &Formula, measure: Measure) -> Option<Formula> {
        match measure {
            Measure::Outcome => Some(claim.differs_from(&self.lost())),
            _ if measure != self.measure => None,
            _ => Some(!Formula::exists(&[VALUE], vec![claim.clone(), Formula::of(&self.values)])),
        }
    }
}
