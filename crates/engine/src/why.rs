//! An outcome explained in words: the winning move, or the answer to each move.

use hissho_base::text::counted;
use hissho_base::{Result, Severity, limits};
use hissho_language::interp::Move;
use hissho_language::value::{Position, Symbol, Value};
use hissho_presentation::render::{columns, wrapped};

use super::Engine;

const MOST_LISTED: usize = 30;

/// The name of the player to move, where the players have names.
pub fn mover(position: &Position) -> Option<&'static str> {
    position.mover().map(Symbol::name)
}

fn listed(moves: impl ExactSizeIterator<Item = String>) -> String {
    let more = (moves.len() > MOST_LISTED).then(|| format!("and {} more", moves.len() - MOST_LISTED));
    moves.take(MOST_LISTED).chain(more).collect::<Vec<_>>().join(", ")
}

impl Engine<'_> {
    pub fn why(&self, position: &Position) -> Result<String> {
        let (features, who) = (self.features(position), mover(position).unwrap_or("the player to move"));
        if let Some(ending) = self.ending_in_words(position)? {
            return Ok(ending);
        } else if features.is_puzzle {
            return self.why_of_puzzle(position);
        } else if self.is_unknown(position)? {
            return Ok("It is unknown: neither player can force a win before play is cut off.".to_owned());
        }
        let value = self.value(position)?.0;
        let moves_left = match features.scores {
            None => self.at_once(|| self.remoteness(position, usize::MAX))?.flatten(),
            Some(_) => None,
        };
        let length =
            moves_left.map(|moves| format!(", in {} of best play", counted(moves, "move"))).unwrap_or_default();
        let best = self.surely_best(position, value, usize::MAX)?;
        let (names, subject) = (listed(best.iter().map(Move::text)), who.replace("the player", "The player"));
        let (verdict, table) = match value {
            _ if features.scores.is_some() => {
                let margin = self.value_text(position, value);
                let verdict =
                    format!("{subject} can force a margin of {margin} from here on, and no more, by {names}.");
                (verdict, self.answers(position)?)
            }
            1 => self.why_won(position, &format!("{subject} wins{length}."), &best)?,
            0 => (format!("It is a draw: no move wins, and the draw is held by {names}."), self.answers(position)?),
            _ => (format!("{subject} loses{length}: every move has an answer."), self.answers(position)?),
        };
        let words = wrapped(&(self.why_by_parts(position)? + &verdict), 0);
        Ok(if table.is_empty() { words } else { format!("{words}\n\n{table}") })
    }

    pub fn ending_in_words(&self, position: &Position) -> Result<Option<String>> {
        let (features, who) = (self.features(position), mover(position).unwrap_or("the player to move"));
        let ending = self.ending(position)?;
        let is_cut_off = ending.is_some() && self.is_unknown(position)?;
        Ok(ending.map(|value| match value {
            _ if is_cut_off => "Play is cut off here, and the result is unknown.".to_owned(),
            1 if features.is_puzzle => "The puzzle is solved.".to_owned(),
            _ if features.is_puzzle => "No move is left, and this is not a goal.".to_owned(),
            _ if features.scores.is_some() => format!("Play has ended, and the ending scores {value} for {who}."),
            0 => "Play has ended in a draw.".to_owned(),
            _ => format!("Play has ended, and {who} has {}.", if value > 0 { "won" } else { "lost" }),
        }))
    }

    fn why_won(&self, position: &Position, verdict: &str, winning: &[Move]) -> Result<(String, String)> {
        let quickest = self.at_once(|| self.best(position, true, 1))?.and_then(|mut moves| moves.pop());
        let Some(chosen) = quickest.as_ref().or(winning.first()) else { return Ok(Default::default()) };
        let (text, to) = (chosen.text(), Value::from(chosen.to.clone()).brief());
        let opening = match winning.len() {
            _ if self.has_unknown(position) => format!("{verdict} A move that surely wins is {text}."),
            1 => format!("{verdict} The only winning move is {text}."),
            _ => format!("{verdict} The winning moves are {}. Take {text}.", listed(winning.iter().map(Move::text))),
        };
        Ok(if self.ending(&chosen.to)?.is_some() {
            (format!("{opening} It ends the game."), String::new())
        } else if chosen.again {
            (format!("{opening} It keeps the turn, and {to} is won too."), String::new())
        } else {
            (format!("{opening} It leads to {to}, where every reply has an answer."), self.answers(&chosen.to)?)
        })
    }

    /// The first `most` moves that keep the value, leaving aside those whose result is unknown.
    fn surely_best(&self, position: &Position, value: i64, most: usize) -> Result<Vec<Move>> {
        if !self.has_unknown(position) {
            return self.best(position, false, most);
        }
        let mut best = Vec::new();
        for played in self.moves(position)? {
            if best.len() < most && !self.is_unknown(&played.to)? && played.worth(self.value(&played.to)?.0) == value {
                best.push(played);
            }
        }
        Ok(best)
    }

    /// Each move, its result for the player who makes it, and the best move after it.
    fn answers(&self, position: &Position) -> Result<String> {
        let mut rows = vec![["  move", "result", "answer"].map(String::from).to_vec()];
        let moves = self.moves(position)?;
        for played in moves.iter().take(MOST_LISTED) {
            let quickest =
                self.within(limits::NODES_AT_ONCE / MOST_LISTED as u64, || self.best(&played.to, true, 1))?;
            let answer = match quickest
                .map_or_else(|| self.surely_best(&played.to, self.value(&played.to)?.0, 1), Ok)?
                .first()
            {
                None if self.is_unknown(&played.to)? => String::new(),
                None => "(play has ended)".to_owned(),
                Some(next) if played.again => format!("(moves again: {})", next.text()),
                Some(answer) => answer.text(),
            };
            let result = self.value_text(position, played.worth(self.value(&played.to)?.0));
            let result = if self.is_unknown(&played.to)? { "unknown".to_owned() } else { result };
            rows.push(vec![format!("  {}", played.text()), result, answer]);
        }
        let more = moves.len().checked_sub(MOST_LISTED + 1).map(|more| format!("\n  and {} more", more + 1));
        Ok(columns("<<<", &rows) + &more.unwrap_or_default())
    }

    fn why_by_parts(&self, position: &Position) -> Result<String> {
        if position.parts.len() > 1 && position.side().is_some() && !position.is_misere {
            return self.why_by_forms(position);
        } else if position.parts.len() < 2 || self.obstacle_to_grundy(position).is_some() {
            return Ok(String::new());
        }
        let mut values = Vec::new();
        for part in &position.parts {
            let Ok(value) = self.grundy(&Position::single(part.clone(), false))? else { return Ok(String::new()) };
            values.push(value);
        }
        let (total, values) = (values.iter().fold(0, |a, b| a ^ b), listed(values.iter().map(i64::to_string)));
        Ok(format!(
            "The parts have the Grundy values {values}, whose xor is {total}; a sum is lost just when that is 0. "
        ))
    }

    fn why_by_forms(&self, position: &Position) -> Result<String> {
        let text = |position: &Position| Ok(Value::from(self.form(position)?).brief());
        let parts = || {
            position.parts.iter().map(|part| text(&Position::single(part.clone(), false))).collect::<Result<Vec<_>>>()
        };
        let words = self.at_once(|| {
            Ok(format!(
                "The parts have the values {}, whose sum is {}. ",
                listed(parts()?.into_iter()),
                text(position)?
            ))
        });
        match words {
            Err(error) if error.severity == Severity::Mistake => Ok(String::new()),
            words => words.map(Option::unwrap_or_default),
        }
    }

    fn why_of_puzzle(&self, position: &Position) -> Result<String> {
        let Some(line) = self.shortest(position)? else {
            return Ok("It cannot be solved: no position that play can reach from here is a goal.".to_owned());
        };
        let (length, moves) = (counted(line.size()? as u64, "move"), listed(line.to_vec()?.iter().map(Value::brief)));
        Ok(wrapped(&format!("It can be solved in {length}, and in no fewer: {moves}."), 0))
    }
}
