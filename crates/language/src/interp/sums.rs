//! Whole positions: sums and misère play, their moves and their endings.

use std::sync::Arc;

use hissho_base::{Diagnostic, Result, bail, limits, memory};

use super::{Machine, Played, Successor};
use crate::builtins::operators;
use crate::check::tree::{Binary, Comparison};
use crate::check::{Builtin, table};
use crate::value::{Kind, Mark, Part, Position, State, Value};

/// A move in a whole position.
#[derive(Clone)]
pub struct Move {
    pub name: String,
    pub arguments: Vec<Value>,
    pub gain: i64,
    /// The gain, but 0 in a puzzle, where it decides no outcome.
    pub score: i64,
    pub again: bool,
    /// The index of the part that is moved in, if there are several.
    pub part: Option<usize>,
    /// Shared, since equal parts of a long sum lead to the same.
    pub to: Arc<Position>,
}

impl Move {
    /// What the move is worth to its player, if the child is worth `value` to the child's.
    pub fn worth(&self, value: i64) -> i64 {
        if self.again { self.score + value } else { self.score - value }
    }

    pub fn text(&self) -> String {
        let text = super::move_text(&self.name, &self.arguments);
        self.part.map_or(text.clone(), |part| format!("{}: {text}", part + 1))
    }
}

impl Machine<'_> {
    #[inline]
    pub fn operate(&mut self, left: &mut Value, operator: Binary, right: &Value) -> Result<()> {
        if matches!(left.bare(), Value::Position(_)) || matches!(right.bare(), Value::Position(_)) {
            if let Some([own, other]) = self.as_forms(left, right, operator != Binary::Multiply)? {
                return operators::binary(&own, operator, &other).map(|form| *left = form);
            }
            let sum = self.operate_on_positions(left.bare(), operator, right.bare())?;
            *left = Value::from(sum).marked(Mark::of_result(left.mark().into_iter().chain(right.mark())));
            return Ok(());
        }
        operators::apply(left, operator, right)
    }

    /// Beside a form or a number, a position stands for its own form.
    #[cold]
    fn as_forms(&mut self, left: &Value, right: &Value, suits: bool) -> Result<Option<[Value; 2]>> {
        let is_like_a_form = |value: &Value| value.is_number() || value.kind() == Kind::Form;
        if !suits || !is_like_a_form(left.bare()) && !is_like_a_form(right.bare()) {
            return Ok(None);
        }
        let mut form = |value: &Value| match value.bare() {
            Value::Position(_) => self.apply(&table::function(Builtin::Canonical), [(None, value.clone())]),
            other => Ok(other.clone()),
        };
        Ok(Some([form(left)?, form(right)?]))
    }

    /// As [`operators::compare`], but a position compares with a form too.
    #[inline]
    pub fn relate(&mut self, left: &Value, comparison: Comparison, right: &Value) -> Result<bool> {
        let has_position = matches!(left, Value::Position(_)) || matches!(right, Value::Position(_));
        if has_position
            && let Some([a, b]) =
                self.as_forms(left, right, !matches!(comparison, Comparison::In | Comparison::NotIn))?
        {
            return operators::compare(&a, comparison, &b);
        }
        operators::compare(left, comparison, right)
    }

    #[cold]
    fn operate_on_positions(&mut self, left: &Value, operator: Binary, right: &Value) -> Result<Position> {
        match (left, operator, right) {
            (Value::Position(a), Binary::Add | Binary::Subtract, Value::Position(b)) => {
                if let (Some(first), Some(second)) = (a.mover(), b.mover())
                    && a.side() != b.side()
                {
                    bail!("a sum has one side to move, but {} is to move in one part and {} in the other", first.name(), second.name();
hint: "the first of `players` is Left and the second Right; set one with `p(turn = ...)`");
                }
                if !a.parts.is_empty() && !b.parts.is_empty() && self.keeps_score(a) != self.keeps_score(b) {
                    bail!("a game that keeps a score can be added only to others that do");
                }
                let b = if operator == Binary::Add { Position::clone(b) } else { negated(b) };
                Ok(Position::sum([self.summands(a)?, self.summands(&b)?].concat(), false))
            }
            (count, Binary::Multiply, Value::Position(position))
            | (Value::Position(position), Binary::Multiply, count) => {
                let position = if count.as_int()? < 0 { &negated(position) } else { &**position };
                let parts = self.summands(position)?;
                let count = usize::try_from(count.as_int()?.unsigned_abs()).unwrap_or(usize::MAX);
                let length = parts.len().saturating_mul(count);
                memory::ensure(length, 4 * size_of::<Part>())?;
                Ok(Position::sum(parts.iter().cycle().take(length).cloned(), false))
            }
            _ => Err(operators::unsuited(left, operator, right)),
        }
    }

    pub fn negate(&mut self, value: &Value) -> Result<Value> {
        match value.bare() {
            Value::Position(position) => Ok(Value::from(negated(position)).marked(Mark::of_result(value.mark()))),
            _ => operators::negate(value),
        }
    }

    fn summands(&self, position: &Position) -> Result<Vec<Part>> {
        if position.is_misere {
            bail!("a misère position cannot be added to"; hint: "add first: `misere(p + q)`");
        }
        let Some(part) = position.as_single() else { return Ok(position.parts.to_vec()) };
        let game = self.world.game(&part.variant);
        if self.keeps_score(position) {
            return game.admit_to_scoring_sum().map(|()| vec![part.clone()]);
        }
        game.admit_to_sum()?;
        self.alive([part.clone()])
    }

    fn keeps_score(&self, position: &Position) -> bool {
        self.world.features(position).scores.is_some()
    }

    /// A scoring part's final score for the player to move, if neither player has a move in it.
    fn final_score(&self, part: &Part) -> Result<Option<i64>> {
        let is_over = !part.has_players() || self.ending_of_part(&part.passed())?.is_some();
        Ok(self.ending_of_part(part)?.filter(|_| is_over))
    }

    /// The parts that are over go, and their scores count for the move. The last part stays.
    fn replace_scoring_part(&self, position: &Position, index: usize, played: Played) -> Result<(Position, i64)> {
        hissho_base::watch::check()?;
        let mut parts = Vec::new();
        let mut gain = played.gain;
        for other in position.parts[..index].iter().chain(&position.parts[index + 1..]) {
            match self.final_score(other)? {
                Some(score) => gain = limits::total_score(gain, score)?,
                None => parts.push(if played.again { other.clone() } else { other.passed() }),
            }
        }
        for moved in played.to.into_states().into_iter().map(|state| position.parts[index].with(state)) {
            match self.final_score(&moved)?.filter(|_| !parts.is_empty()) {
                Some(score) => gain = limits::total_score(gain, if played.again { score } else { -score })?,
                None => parts.push(moved),
            }
        }
        Ok((Position::sum(parts, false), gain))
    }

    /// The parts in which a player has a move. Whoever has none must lose there.
    fn alive(&self, parts: impl IntoIterator<Item = Part>) -> Result<Vec<Part>> {
        let mut alive = Vec::new();
        for part in parts {
            if self.has_move(&part)? | (part.has_players() && self.has_move(&part.passed())?) {
                alive.push(part);
            }
        }
        Ok(alive)
    }

    fn has_move(&self, part: &Part) -> Result<bool> {
        match self.ending_of_part(part)? {
            None => Ok(true),
            Some(-1) => Ok(false),
            Some(_) => Err(not_lost(part)),
        }
    }

    fn ending_of_part(&self, part: &Part) -> Result<Option<i64>> {
        let mut machine = Machine::at(self.host, part.clone());
        match machine.ending()? {
            None if machine.legal_moves(1)?.is_empty() => machine.stuck().map(Some),
            ending => Ok(ending),
        }
    }

    /// The value for the player to move, if play has ended.
    pub fn ending_of(&self, position: &Position) -> Result<Option<i64>> {
        let ending = match position.as_single() {
            Some(part) => self.ending_of_part(part)?,
            None if self.keeps_score(position) => {
                let scores =
                    position.parts.iter().map(|part| self.ending_of_part(part)).collect::<Result<Option<Vec<_>>>>()?;
                scores.map(|scores| scores.into_iter().try_fold(0, limits::total_score)).transpose()?
            }
            None => {
                (!position.parts.iter().try_fold(false, |so_far, part| self.has_move(part).map(|it| it || so_far))?)
                    .then_some(-1)
            }
        };
        Ok(ending.map(|value| if position.is_misere { -value } else { value }))
    }

    pub fn moves_of(&self, position: &Position) -> Result<Vec<Move>> {
        self.moves_where(position, &mut |_, _| Ok(true))
    }

    /// Only those that `is_wanted` passes, by what they make of their part. The others' positions are never built.
    pub fn moves_where(
        &self,
        position: &Position,
        is_wanted: &mut dyn FnMut(&Part, &Successor) -> Result<bool>,
    ) -> Result<Vec<Move>> {
        if position.parts.len() == 1 {
            return self.moves_in_part(position, 0, is_wanted);
        }
        let mut moves = Vec::new();
        let mut of_part = Vec::new();
        for (index, part) in position.parts.iter().enumerate() {
            if index == 0 || !part.is_identical(&position.parts[index - 1]) {
                of_part = self.moves_in_part(position, index, is_wanted)?;
            }
            let part = Some(index);
            of_part.iter().try_for_each(|played| memory::push(&mut moves, Move { part, ..played.clone() }))?;
        }
        Ok(moves)
    }

    fn moves_in_part(
        &self,
        position: &Position,
        index: usize,
        is_wanted: &mut dyn FnMut(&Part, &Successor) -> Result<bool>,
    ) -> Result<Vec<Move>> {
        let part = &position.parts[index];
        let mut machine = Machine { only_arguments: self.only_arguments, ..Machine::at(self.host, part.clone()) };
        let mut moves = Vec::new();
        if machine.ending()?.is_some() {
            return Ok(moves);
        }
        for mut played in machine.legal_moves(usize::MAX)? {
            if !is_wanted(part, &played.to)? {
                continue;
            }
            let Played { rule, gain, again, .. } = played;
            let arguments = std::mem::take(&mut played.arguments);
            let (to, gain) = match played.to {
                Successor::Whole(state) if position.parts.len() == 1 => {
                    (Position::single(part.with(state), position.is_misere), gain)
                }
                _ if self.keeps_score(position) => self.replace_scoring_part(position, index, played)?,
                successor => (self.replace_part(position, index, successor.into_states())?, gain),
            };
            let name = machine.game().moves[rule].name.clone();
            let score = if machine.game().features.is_puzzle { 0 } else { gain };
            memory::push(&mut moves, Move { name, arguments, gain, score, again, part: None, to: to.into() })?;
        }
        Ok(moves)
    }

    fn replace_part(&self, position: &Position, index: usize, states: Vec<State>) -> Result<Position> {
        hissho_base::watch::check()?;
        let new = self.alive(states.into_iter().map(|state| position.parts[index].with(state)))?;
        let others = position.parts[..index].iter().chain(&position.parts[index + 1..]);
        Ok(Position::sum(others.map(Part::passed).chain(new), position.is_misere))
    }

    pub(super) fn misere(&self, position: &Position) -> Result<Position> {
        for part in &position.parts {
            let features = self.world.game(&part.variant).features;
            let name = &part.variant.game().name;
            if features.is_puzzle || features.scores.is_some() {
                let what = if features.is_puzzle { "is a puzzle" } else { "keeps a score" };
                bail!("`{name}` {what}, so it has no misère form");
            }
        }
        Ok(Position { is_misere: !position.is_misere, ..position.clone() })
    }
}

fn negated(position: &Position) -> Position {
    match position.as_single() {
        Some(part) => Position { parts: [part.negated()].into(), ..position.clone() },
        None => Position::sum(position.parts.iter().map(Part::negated), position.is_misere),
    }
}

/// A sum whose parts with players have all been dropped is the same whoever moves.
pub(super) fn with_mover(sum: &Position, player: &Value) -> Result<Position> {
    let mut all_players = sum.parts.iter().filter_map(|part| part.variant.game().players);
    let side = all_players.find_map(|players| players.iter().position(|&it| *player == it.into()));
    match (side, sum.side()) {
        (Some(side), Some(now)) if side != now => Ok(Position::sum(sum.parts.iter().map(Part::passed), sum.is_misere)),
        (Some(_), _) => Ok(sum.clone()),
        (None, None) if matches!(player, Value::Symbol(_)) => Ok(sum.clone()),
        _ => Err(player.mismatch("a player of one of the parts")),
    }
}

pub fn not_lost(part: &Part) -> Diagnostic {
    let position = Value::from(Position::single(part.clone(), false)).brief();
    hissho_base::mistake!("a part of a sum must end in a loss for the player to move, but {position} does not")
        .hint("for the opposite rule, write `misere(p + q)`")
}

pub(super) fn parts(position: &Position) -> Value {
    match position.as_single() {
        Some(_) => Value::list([position.clone()]),
        None => Value::list(position.parts.iter().map(|part| Position::single(part.clone(), false))),
    }
}
