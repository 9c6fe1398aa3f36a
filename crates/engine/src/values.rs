//! Outcomes, scores, Grundy values and remoteness of whole positions, and the words for why a solver halted.

use hissho_base::{Diagnostic, Result, Severity, memory, mistake};
use hissho_language::check::tree::Features;
use hissho_language::interp::{Machine, not_lost};
use hissho_language::value::{Position, Value};
use hissho_rules::lattice::Measure;
use hissho_rules::{Halt, Step, scoring_cycle};
use hissho_solvers::Method;

use super::Engine;
use super::hints::HintKind;
use super::questions::{NearestError, Question, Remoteness, Worth};

/// Of a long list in a message, only so many items at each end are shown.
const SHOWN_AT_EACH_END: usize = 6;

pub(super) fn brief(position: &Position) -> String {
    Value::from(position.clone()).brief()
}

fn abridged<T>(items: &[T], text: impl Fn(&T) -> String, separator: &str) -> String {
    let joined = |items: &[T]| items.iter().map(&text).collect::<Vec<_>>().join(separator);
    match items.len().saturating_sub(2 * SHOWN_AT_EACH_END) {
        0 | 1 => joined(items),
        left_out => {
            let (first, last) = (joined(&items[..SHOWN_AT_EACH_END]), joined(&items[SHOWN_AT_EACH_END + left_out..]));
            [first, format!("({left_out} more)"), last].join(separator)
        }
    }
}

pub(super) fn with_cycle(error: Diagnostic, cycle: &[Position]) -> Diagnostic {
    error.note(format!(
        "the cycle: {} -> {}",
        abridged(cycle, brief, " -> "),
        cycle.first().map(brief).unwrap_or_default()
    ))
}

impl Engine<'_> {
    pub fn features(&self, position: &Position) -> Features {
        self.world.features(position)
    }

    pub(super) fn ask<Q: Question>(&self, position: &Position, question: &Q) -> Result<Q::Answer> {
        self.ask_whole(position, question).map_err(|halt| self.explained(position, *halt))
    }

    pub(super) fn worded(&self, halt: Halt<Position>) -> Diagnostic {
        match halt {
            Halt::Error(error) if error.message == memory::exhausted().message => {
                error.note("the game is too large, or play can go on for ever")
            }
            Halt::Error(error) => error,
            Halt::Cycle(cycle) if cycle.first().is_some_and(|position| self.features(position).scores.is_some()) => {
                with_cycle(scoring_cycle(), &cycle)
            }
            Halt::Cycle(cycle) => {
                with_cycle(mistake!("play can be endless, so the whole tree cannot be counted"), &cycle)
                    .hint("`perft`, `layers` and `estimate_size` can count to a depth")
            }
            Halt::NotLost(position) => not_lost(&position.parts[0]),
            Halt::FalseSymmetry(index, position, image) => mistake!("this is not a symmetry of the game")
                .at(self.world.game(&position.parts[0].variant).symmetries[index].rule.body.span)
                .note(format!("it turns {} into {}", brief(&position), brief(&image)))
                .note("their endings or their options differ"),
            Halt::FalseKnown { position, claimed, found } => self.false_claim(&position, claimed, found),
            Halt::Outgrown | Halt::Spent => unreachable!("whoever sets a layout or a budget handles its end"),
        }
    }

    fn false_claim(&self, position: &Position, claimed: i64, found: Option<i64>) -> Diagnostic {
        let part = &position.parts[0];
        let rule = Machine::at(self, part.clone()).known().ok().flatten().map_or(0, |(index, _)| index);
        let claim =
            format!("it gives {} for the player to move at {}", self.value_text(position, claimed), brief(position));
        let error = mistake!("this `known` rule is false").at(self.world.game(&part.variant).known[rule]
            .rule
            .condition
            .body
            .span);
        error.note(claim).note(match found {
            Some(value) => format!("a search without it gives {}", self.value_text(position, value)),
            None => "that contradicts what the rules claim of the positions one move later".to_owned(),
        })
    }

    /// An error in the rules also gets the fewest moves that lead to one.
    pub(super) fn explained(&self, root: &Position, halt: Halt<Position>) -> Diagnostic {
        let is_in_rules =
            matches!(&halt, Halt::Error(error) if error.severity <= Severity::Mistake && !error.notes.is_empty());
        let nearest = is_in_rules.then(|| self.ask_whole(root, &NearestError {}).ok()).flatten().flatten();
        match nearest.and_then(|(choices, error)| Some((self.follow(root, &choices).ok()?, error))) {
            Some((moves, error)) if !moves.is_empty() && error.severity <= Severity::Mistake => {
                error.note(format!("play gets there from {} by {}", brief(root), abridged(&moves, Value::brief, ", ")))
            }
            _ => self.worded(halt),
        }
    }

    pub(super) fn value(&self, position: &Position) -> Result<(i64, Method)> {
        self.tabulated(position)?
            .map_or_else(|| self.searched_value(position), |(value, _)| Ok((value, Method::Database)))
    }

    pub(super) fn searched_value(&self, position: &Position) -> Result<(i64, Method)> {
        let (value, method) = self.search(position)?;
        if !matches!(method, Method::Ending | Method::Array) {
            self.disclose(position, &[HintKind::Symmetry, HintKind::Known]);
        }
        Ok((value, method))
    }

    fn search(&self, position: &Position) -> Result<(i64, Method)> {
        let by_parts = || match self.sum_of_grundy_values(position) {
            Err(halt) if matches!(*halt, Halt::Cycle(_)) => self.ask_whole(position, &Worth {}),
            sum => sum.map(|sum| (if sum == 0 { -1 } else { 1 }, Method::Grundy)),
        };
        let value = match (self.falls_apart(position), position.is_misere) {
            (false, is_misere) => self.measure(&position.parts[0], Measure::Outcome { is_misere }),
            (true, false) if let Some(side) = position.side() => return self.value_with_sides(position, side),
            (true, false) => by_parts(),
            (true, true) => self.ask_whole(position, &Worth {}),
        };
        value.map_err(|halt| self.explained(position, *halt))
    }

    fn sum_of_grundy_values(&self, position: &Position) -> Step<i64, Position> {
        position.parts.iter().try_fold(0, |sum, part| Ok(sum ^ self.measure(part, Measure::Grundy)?.0))
    }

    /// What rules out Grundy values before any search.
    pub(super) fn obstacle_to_grundy(&self, position: &Position) -> Option<&'static str> {
        let features = self.features(position);
        let obstacles = [
            (features.is_puzzle, "it is a puzzle"),
            (position.parts.iter().any(|part| part.variant.game().players.is_some()), "its game has `players`"),
            (features.again.is_some(), "its game uses `again`"),
            (features.scores.is_some(), "its game keeps a score"),
            (position.is_misere, "in misère play the player who cannot move wins"),
        ];
        obstacles.into_iter().find_map(|(holds, obstacle)| holds.then_some(obstacle))
    }

    /// The inner error says why the position has no Grundy value.
    pub(super) fn grundy(&self, position: &Position) -> Result<Result<i64>> {
        let none =
            |why: &str| mistake!("{} has no Grundy value: {why}", brief(position)).hint("`outcome` works for any game");
        if let Some(obstacle) = self.obstacle_to_grundy(position) {
            return Ok(Err(none(obstacle)));
        }
        match self.sum_of_grundy_values(position).map_err(|halt| *halt) {
            Ok(value) => {
                self.disclose(position, &[HintKind::Symmetry]);
                Ok(Ok(value))
            }
            Err(Halt::Cycle(cycle)) => Ok(Err(with_cycle(none("play meets a cycle"), &cycle))),
            Err(Halt::NotLost(end))
                if position.parts.len() == 1 && Machine::at(self, end.parts[0].clone()).is_cut_off()? =>
            {
                Ok(Err(none(&format!("it depends on the `unknown` ending {}", brief(&end)))))
            }
            Err(Halt::NotLost(end)) if position.parts.len() == 1 => {
                Ok(Err(none(&format!("the player to move does not lose at the ending {}", brief(&end)))))
            }
            Err(halt) => Err(self.explained(position, halt)),
        }
    }

    /// A puzzle gives `None` also where it needs more than `most` moves.
    pub(super) fn remoteness(&self, position: &Position, most: usize) -> Result<Option<u64>> {
        if self.features(position).scores.is_some() {
            return Err(mistake!("a scoring game has no remoteness")
                .hint("`len(best_line(p))` gives the length of one best play"));
        }
        if let Some((_, remoteness)) = self.tabulated(position)? {
            return Ok(remoteness);
        } else if !self.has_unknown(position) {
            let remoteness = self.ask(position, &Remoteness { most })?;
            self.disclose(position, &[HintKind::Symmetry, HintKind::Known]);
            return Ok(remoteness);
        }
        self.sure_value(position)?;
        let [against, favoured] = self.both_ways(position, &Remoteness { most })?;
        if against == favoured { Ok(against) } else { Err(super::unknown::refusal(position)) }
    }
}
