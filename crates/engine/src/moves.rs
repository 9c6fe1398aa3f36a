//! The queries that give or take moves. Names and arguments are needed only here, so the interpreter lists them.

use std::collections::HashSet;
use std::sync::Arc;

use hissho_base::{Diagnostic, Result, bail, memory, mistake, watch};
use hissho_language::check::Power;
use hissho_language::interp::{Machine, Move, move_text};
use hissho_language::value::{Part, Position, Record, Value};
use hissho_rules::lattice::Measure;

use super::Engine;
use super::questions::{Lines, Shortest};

pub fn record_of(played: Move) -> Value {
    let view = Box::new(played.text());
    let fields = vec![
        ("name", played.name.into()),
        ("args", played.arguments.into()),
        ("gain", played.gain.into()),
        ("part", (played.part.unwrap_or(0) + 1).into()),
        ("to", played.to.into()),
    ];
    Record { kind: "move", fields, view: Some(view) }.into()
}

/// The moves that `wanted` stands for: as a move or its text, or failing that as arguments.
fn matching<'m>(moves: &'m [Move], wanted: &Value) -> Vec<&'m Move> {
    let squeezed = |text: &str| hissho_base::text::plain(text).replace(char::is_whitespace, "");
    let text = match wanted {
        Value::Str(_) | Value::Record(_) => squeezed(&wanted.to_string()),
        _ => String::new(),
    };
    let tests: [&dyn Fn(&Move) -> bool; 6] = [
        &|it| matches!(wanted, Value::Str(text) if **text == it.text()),
        &|it| {
            matches!(wanted, Value::Record(record) if record.field("args") == Ok(&it.arguments.clone().into()))
                && squeezed(&it.text()) == text
        },
        &|it| squeezed(&it.text()) == text || squeezed(&it.text()) + "()" == text,
        &|it| squeezed(&move_text(&it.name, &it.arguments)) == text,
        &|it| {
            it.arguments == std::slice::from_ref(wanted)
                || matches!(wanted, Value::Tuple(items) if it.arguments[..] == items[..])
        },
        &|it| {
            matches!(wanted, Value::Tuple(_))
                && move_text("", &it.arguments) == move_text("", std::slice::from_ref(wanted))
        },
    ];
    tests
        .iter()
        .map(|test| moves.iter().filter(|it| test(it)).collect::<Vec<_>>())
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

impl Engine<'_> {
    pub fn moves(&self, position: &Position) -> Result<Vec<Move>> {
        watch::check()?;
        Machine::new(self, Power::Pure).moves_of(position)
    }

    /// The moves with these indices, one after another.
    pub(super) fn follow(&self, root: &Position, choices: &[usize]) -> Result<Vec<Value>> {
        let mut position = root.clone();
        let next = |&choice: &usize| {
            let played = self.moves(&position)?.swap_remove(choice);
            position = Position::clone(&played.to);
            Ok(record_of(played))
        };
        choices.iter().map(next).collect()
    }

    pub(super) fn options(&self, position: &Position) -> Result<Value> {
        let mut seen = HashSet::new();
        Ok(Value::list(self.moves(position)?.into_iter().map(|played| played.to).filter(|to| seen.insert(to.clone()))))
    }

    pub(super) fn after(&self, root: &Position, given: &[Value]) -> Result<Position> {
        let is_list_of_moves =
            matches!(given, [list @ Value::List(_)] if matching(&self.moves(root)?, list).is_empty());
        let given = if is_list_of_moves { given[0].to_vec()? } else { given.to_vec() };
        given
            .iter()
            .try_fold(root.clone(), |position, wanted| Ok(Arc::unwrap_or_clone(self.find_move(&position, wanted)?.to)))
    }

    pub fn find_move(&self, position: &Position, wanted: &Value) -> Result<Move> {
        let (moves, here) = (self.moves(position)?, || Value::from(position.clone()).brief());
        let listed = |moves: Vec<&Move>| Value::list(moves.into_iter().take(100).cloned().map(record_of)).brief();
        match &matching(&moves, wanted)[..] {
            [first, rest @ ..] if rest.iter().all(|it| it.to == first.to && it.name == first.name) => {
                Ok((*first).clone())
            }
            [] if moves.is_empty() => bail!("play has ended at {}, so {} cannot follow", here(), wanted.brief()),
            [] => Err(mistake!("{} is not a legal move at {}", wanted.brief(), here())
                .hint(format!("the moves are {}", listed(moves.iter().collect())))),
            several => Err(mistake!("{} fits more than one move at {}", wanted.brief(), here())
                .hint(format!("give the text of one of {}", listed(several.to_vec())))),
        }
    }

    /// The first `most` of the best moves.
    pub(super) fn best(&self, position: &Position, is_fastest: bool, most: usize) -> Result<Vec<Move>> {
        let (value, is_scoring) = (self.sure_value(position)?, self.features(position).scores.is_some());
        let remoteness = if is_fastest && !is_scoring { self.remoteness(position, usize::MAX)? } else { None };
        if remoteness.is_none()
            && position.parts.len() > 1
            && self.tabulated(position)?.is_none()
            && let Ok(total) = self.grundy(position)?
        {
            let mut best = self.best_by_grundy_values(position, total)?;
            best.truncate(most);
            return Ok(best);
        }
        let mut best = Vec::new();
        for played in self.moves(position)? {
            let keeps_value = || {
                Ok::<_, Diagnostic>(value == -1 && !is_scoring || played.worth(self.sure_value(&played.to)?) == value)
            };
            let is_best = match remoteness {
                // A puzzle's bounded search is the cheaper test, and all that it needs.
                Some(moves) if self.features(position).is_puzzle => {
                    self.remoteness(&played.to, moves as usize - 1)? == Some(moves - 1)
                }
                Some(moves) => keeps_value()? && self.remoteness(&played.to, usize::MAX)? == Some(moves - 1),
                None => keeps_value()?,
            };
            best.extend(is_best.then_some(played));
            if best.len() == most {
                break;
            }
        }
        Ok(best)
    }

    /// Each move is judged by its own part, so the length of the sum costs nothing. `total` is the sum's value.
    fn best_by_grundy_values(&self, position: &Position, total: i64) -> Result<Vec<Move>> {
        let value = |part: &Part| match self.measure(part, Measure::Grundy) {
            Ok((value, _)) => Ok(value),
            Err(halt) => Err(self.worded(*halt)),
        };
        Machine::new(self, Power::Pure).moves_where(position, &mut |part, successor| {
            let mut left = total ^ value(part)?;
            for state in successor.states() {
                left ^= value(&part.with(state.clone()))?;
            }
            Ok(total == 0 || left == 0)
        })
    }

    pub(super) fn best_line(&self, root: &Position) -> Result<Value> {
        if self.features(root).is_puzzle
            && let Some(line) = self.shortest(root)?
        {
            return Ok(line);
        }
        let (mut line, mut seen, mut position) = (Vec::new(), HashSet::new(), root.clone());
        while seen.insert(position.clone())
            && let Some(played) = self.best(&position, true, 1)?.pop()
        {
            position = Position::clone(&played.to);
            memory::push(&mut line, record_of(played))?;
        }
        Ok(line.into())
    }

    pub(super) fn shortest(&self, root: &Position) -> Result<Option<Value>> {
        self.ask(root, &Shortest {})?.map(|choices| self.follow(root, &choices).map(Value::from)).transpose()
    }

    /// Lines come in move order, so each shares the records of its start with the one before.
    pub(super) fn lines(&self, root: &Position, most: usize) -> Result<Value> {
        let (mut lines, mut records, mut before) = (Vec::new(), Vec::<Value>::new(), Vec::new());
        for choices in self.ask(root, &Lines { most })? {
            records.truncate(choices.iter().zip(&before).take_while(|(a, b)| a == b).count());
            let fork =
                records.last().map_or(Ok(root.clone().into()), |last| hissho_language::interp::member(last, "to"))?;
            records.extend(self.follow(fork.as_position()?, &choices[records.len()..])?);
            memory::push(&mut lines, Value::from(records.clone()))?;
            before = choices;
        }
        Ok(lines.into())
    }
}
