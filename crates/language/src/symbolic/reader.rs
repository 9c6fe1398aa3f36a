//! One pass over the rules, from *mode* to mode: the combinations of listed values that play reaches.

use std::collections::BTreeMap;

use hissho_automata::games::{Game, MOST_PARTS, Move, track_after};
use hissho_automata::{Formula, Linear, Track};
use hissho_base::{Diagnostic, Result, mistake};
use num_bigint::BigInt;

use super::collections::membership;
use super::evaluator::{Evaluator, Parameter};
use super::layout::{Layout, Slot};
use super::paths::too_intricate;
use super::statement::Statement;
use super::values::{Flow, Stop, Symbolic, unreadable};
use crate::check::{Power, tree};
use crate::interp::{Host, Machine, players};
use crate::value::{Axis, Kind, Origin, Value};

const MOST_MODES: usize = 512;

pub type Faults = Vec<(Formula, Diagnostic)>;
/// The values of listed slots.
pub type Mode = BTreeMap<usize, Value>;
/// Its declaration, the tracks of its parts, and whether the same player moves again.
type KindOfMove = (usize, Vec<Vec<Track>>, bool);

/// The positions that the sweep makes.
pub struct Start {
    /// What each axis allows on some tracks.
    pub ranges: Vec<(Vec<Track>, Formula)>,
    /// That the fields which are not swept have their first values.
    pub initial: Formula,
    /// That `only` holds, in any mode.
    pub is_kept: Formula,
    pub faults: Faults,
}

/// What a symmetry makes of a position. The image is on the tracks of a move's first part.
pub struct Image {
    pub relation: Formula,
    pub faults: Formula,
}

/// The values of slots, from the first field on.
struct State(Vec<Symbolic>);

enum Successor {
    /// With whether the player who moved has won.
    Ended(bool),
    Parts(Vec<State>, bool),
}

/// Why a reading ends early.
pub enum Setback {
    Changes(usize),
    Error(Diagnostic),
}

impl From<Diagnostic> for Setback {
    fn from(error: Diagnostic) -> Setback {
        Setback::Error(error)
    }
}

impl Start {
    pub fn formula(&self) -> Formula {
        Formula::all(
            self.ranges.iter().map(|range| range.1.clone()).chain([self.initial.clone(), self.is_kept.clone()]),
        )
    }
}

pub struct Reader<'a> {
    pub host: &'a dyn Host,
    pub statement: &'a Statement,
    pub layout: Layout,
    pub modes: Vec<Mode>,
}

/// The formulas of a game, case by case.
#[derive(Default)]
struct Cases {
    moves: BTreeMap<KindOfMove, Vec<Formula>>,
    /// The moves that end play, by whether they win.
    last_moves: [Vec<Formula>; 2],
    has_won: Vec<Formula>,
    faults: Faults,
}

impl<'a> Reader<'a> {
    pub fn rules(&self) -> &'a tree::Game {
        self.host.world().game(&self.layout.base.parts[0].variant)
    }

    fn is_swept(&self, slot: usize) -> bool {
        self.layout.names().nth(slot).is_some_and(|name| self.statement.names().contains(&name))
    }

    fn follows_its_default(&self, slot: usize) -> bool {
        !self.is_swept(slot) && matches!(self.layout.base.origins.get(slot), Some(Origin::Default | Origin::Drawn))
    }

    /// Gives the value an index, if it is new.
    fn list(&mut self, slot: usize, value: &Value) {
        if let Slot::Listed(_, values) = &mut self.layout.slots[slot]
            && !values.iter().any(|it| it.is_identical(value))
        {
            values.push(value.clone());
        }
    }

    fn numbers_of(&self, mode: &Mode) -> Vec<(Track, usize)> {
        let number = |(&slot, value): (&usize, &Value)| match &self.layout.slots[slot] {
            Slot::Listed(track, values) => Some((*track, values.iter().position(|it| it.is_identical(value))?)),
            _ => None,
        };
        mode.iter().filter_map(number).collect()
    }

    pub fn is_in(&self, mode: &Mode) -> Formula {
        Formula::all(self.numbers_of(mode).into_iter().map(|(track, number)| Formula::holds(track, number)))
    }

    fn value(&self, slot: usize, mode: &Mode) -> Symbolic {
        let known = || Symbolic::Known(mode.get(&slot).cloned().unwrap_or_else(|| self.layout.base_value(slot)));
        self.layout.slots[slot].unknown().unwrap_or_else(known)
    }

    pub fn evaluator(&self, mode: &Mode) -> Result<Evaluator<'a>> {
        let first_field = self.layout.first_field();
        let names: Vec<_> = self.layout.names().collect();
        let given = mode.range(..first_field).map(|(&slot, value)| (Some(names[slot]), value.clone()));
        let position = Machine::new(self.host, Power::Query).apply(&self.layout.base.clone().into(), given)?;
        let mut part = position.as_position()?.parts[0].clone();
        let turn_slot = first_field + part.state.fields.len();
        if let Some(turn) = mode.get(&turn_slot) {
            part.state.turn = usize::from(*turn != players(part.variant.game())[0].into());
        }
        let mut evaluator = Evaluator::new(self.host).at(&part);
        evaluator.fields = (first_field..turn_slot).map(|slot| self.value(slot, mode)).collect();
        for (slot, default) in self.rules().defaults.iter().enumerate() {
            let is_unknown = |&earlier: &usize| !matches!(evaluator.parameters[earlier], Parameter::Known);
            if let Some(unknown) = self.layout.slots[slot].unknown() {
                evaluator.parameters[slot] = Parameter::Unknown(unknown);
            } else if self.follows_its_default(slot) && default.reads.iter().any(is_unknown) {
                evaluator.parameters[slot] = Parameter::Derived;
            }
        }
        Ok(evaluator)
    }

    /// With listed values known, and no number negative.
    fn state(&self, evaluator: &mut Evaluator, mut values: Vec<Symbolic>) -> Flow<State> {
        values.extend(evaluator.part().mover().map(|player| Symbolic::Known(player.into())));
        for (value, slot) in values.iter_mut().zip(&self.layout.slots[self.layout.first_field()..]) {
            if let Slot::Fixed = slot {
                continue;
            } else if matches!(slot, Slot::Listed(..)) || slot.numbers(value).is_none() {
                *value = Symbolic::Known(evaluator.known(value)?);
            }
            if let Slot::Integer(_) | Slot::Integers(..) = slot {
                for number in
                    slot.numbers(value).ok_or_else(|| unreadable("a field that changes its kind or length"))?
                {
                    if evaluator.path.is_negative(&number)? {
                        return Err(unreadable("play that goes on at a negative number"));
                    }
                }
            }
        }
        Ok(State(values))
    }

    /// The number for each track of the state, whose mode is then known too.
    fn numbers(&mut self, state: &State, earlier: &Mode) -> Result<BTreeMap<Track, Linear>, Setback> {
        let mut mode = earlier.clone();
        let mut numbers = BTreeMap::new();
        for (slot, value) in (self.layout.first_field()..).zip(&state.0) {
            match (&self.layout.slots[slot], value.as_known()) {
                (Slot::Fixed, Some(value)) if value.is_identical(&self.layout.base_value(slot)) => {}
                (Slot::Fixed, _) => return Err(Setback::Changes(slot)),
                (Slot::Listed(..), Some(value)) => {
                    self.list(slot, value);
                    mode.insert(slot, value.clone());
                }
                _ => {}
            }
            let slot = &self.layout.slots[slot];
            numbers.extend(slot.tracks().iter().copied().zip(slot.numbers(value).into_iter().flatten()));
        }
        let indices = self.numbers_of(&mode);
        if !self.layout.modes.contains(&indices) {
            self.layout.modes.push(indices);
            self.modes.push(mode);
        }
        if self.modes.len() > MOST_MODES { Err(too_intricate().into()) } else { Ok(numbers) }
    }

    pub fn read(&mut self) -> Result<(Game, Start), Setback> {
        let mut start = self.start()?;
        let mut cases = Cases::default();
        let mut done = 0;
        while let Some(mode) = self.modes.get(done).cloned() {
            self.read_mode(&mode, &mut cases)?;
            done += 1;
        }
        start.is_kept = match &self.statement.only {
            None => Formula::any(self.modes.iter().map(|mode| self.is_in(mode))),
            Some(only) => {
                let mut kept = Vec::new();
                for (condition, result) in self.cases(only, false, &mut start.faults)? {
                    match result {
                        Symbolic::Known(Value::Bool(is_kept)) => kept.push(condition & is_kept.into()),
                        _ => start.faults.push((condition, mistake!("`only` must give `true` or `false`"))),
                    }
                }
                Formula::any(kept)
            }
        };
        let features = self.rules().features;
        let base = &self.layout.base;
        let [loses_at_once, wins_at_once] = cases.last_moves.map(Formula::any);
        let moves =
            cases.moves.into_iter().map(|((_, parts, again), all)| Move { relation: Formula::any(all), parts, again });
        let game = Game {
            width: self.layout.width,
            moves: moves.collect(),
            wins_at_once,
            loses_at_once,
            has_won: Formula::any(cases.has_won),
            may_have_grundy_values: !base.is_misere && !base.parts[0].has_players() && features.again.is_none(),
            faults: cases.faults,
        };
        Ok((game, start))
    }

    fn start(&mut self) -> Result<Start, Setback> {
        let mut ranges = Vec::new();
        let mut choices = vec![Mode::new()];
        for (name, axis) in &self.statement.axes {
            let slot = self.layout.index_of(name)?;
            if let Slot::Listed(..) = self.layout.slots[slot] {
                let Axis::Values(values) = axis else { return Err(unsuited(name).into()) };
                if choices.len().saturating_mul(values.size()?) > MOST_MODES {
                    return Err(too_intricate().into());
                }
                let values = values.to_vec()?;
                values.iter().for_each(|value| self.list(slot, value));
                let with =
                    |mode: &Mode, value: &Value| mode.clone().into_iter().chain([(slot, value.clone())]).collect();
                choices = choices.iter().flat_map(|mode| values.iter().map(move |value| with(mode, value))).collect();
            }
            let slot = &self.layout.slots[slot];
            ranges.push((slot.tracks().to_vec(), range_of(slot, axis).ok_or_else(|| unsuited(name))?));
        }
        let mut initial = Vec::new();
        let mut faults = Faults::new();
        for mode in choices {
            let is_in = self.is_in(&mode);
            for run in self.evaluator(&mode)?.runs(|this| self.first_state(this))? {
                match &run.result {
                    Err(error) => faults.push((is_in.clone() & run.is_taken(), error.clone())),
                    Ok(state) => {
                        let numbers = self.numbers(state, &mode)?.into_iter();
                        let equations = numbers.map(|(track, number)| Formula::equal(Linear::variable(track), number));
                        initial.push(is_in.clone() & run.is_taken_with(equations));
                    }
                }
            }
        }
        Ok(Start { ranges, initial: Formula::any(initial), is_kept: true.into(), faults })
    }

    fn first_state(&self, evaluator: &mut Evaluator) -> Flow<State> {
        let first_field = self.layout.first_field();
        let given = std::mem::take(&mut evaluator.fields);
        for ((slot, field), value) in (first_field..).zip(&self.rules().fields).zip(given) {
            let may_differ = field.reads_state || !self.layout.is_of_one_variant();
            let value = match self.is_swept(slot) {
                true => value,
                false if may_differ && self.follows_its_default(slot) => evaluator.run(&field.initial)?,
                false => Symbolic::Known(self.layout.base_value(slot)),
            };
            evaluator.fields.push(value);
        }
        let fields = evaluator.fields.clone();
        self.state(evaluator, fields)
    }

    fn successor(&self, evaluator: &mut Evaluator, rule: &tree::Move) -> Flow<Successor> {
        let parts = evaluator.play(rule)?;
        let is_misere = self.layout.base.is_misere;
        let ending = match &evaluator.pieces {
            Some(pieces) if pieces.len() > MOST_PARTS => return Err(unreadable("a split into so many parts")),
            Some(pieces) => pieces.is_empty().then_some(false),
            None => evaluator.ending()?,
        };
        match ending {
            Some(is_won) => Ok(Successor::Ended((is_won != is_misere) == evaluator.again)),
            None => {
                let states = parts.into_iter().map(|fields| self.state(evaluator, fields)).collect::<Flow<_>>()?;
                Ok(Successor::Parts(states, evaluator.again))
            }
        }
    }

    fn read_mode(&mut self, mode: &Mode, cases: &mut Cases) -> Result<(), Setback> {
        let evaluator = self.evaluator(mode)?;
        let rules = self.rules();
        // A fallback move needs this, and then so does being stuck.
        let mut has_no_move = self.is_in(mode);
        for is_fallback in [false, true] {
            let mut legal = Vec::new();
            for (index, rule) in rules.moves.iter().enumerate().filter(|(_, rule)| rule.is_fallback == is_fallback) {
                let runs = evaluator.runs(|this| self.successor(this, rule)).map_err(|error| error.at(rule.span))?;
                for run in runs {
                    let provided = |formula: Formula| has_no_move.clone() & formula;
                    legal.push(run.is_taken());
                    match &run.result {
                        Err(error) => cases.faults.push((provided(run.is_taken()), error.clone().at(rule.span))),
                        Ok(Successor::Ended(wins)) => {
                            cases.last_moves[usize::from(*wins)].push(provided(run.is_taken()))
                        }
                        Ok(Successor::Parts(states, again)) => {
                            let (parts, equations) = self.changes(states, mode)?;
                            let relation = provided(run.is_taken_with(equations));
                            cases.moves.entry((index, parts, *again)).or_default().push(relation);
                        }
                    }
                }
            }
            has_no_move = has_no_move & !Formula::any(legal);
        }
        let is_won = Some(!self.layout.base.is_misere);
        let stuck = |this: &mut Evaluator| match this.ending()? {
            Some(_) => Ok(None),
            None => this.is_won(&rules.stuck).map(Some),
        };
        for (runs, condition) in
            [(evaluator.runs(Evaluator::ending)?, self.is_in(mode)), (evaluator.runs(stuck)?, has_no_move)]
        {
            for run in runs {
                match &run.result {
                    Err(error) => cases.faults.push((run.is_taken() & condition.clone(), error.clone().at(rules.span))),
                    Ok(result) if *result == is_won => cases.has_won.push(run.is_taken() & condition.clone()),
                    Ok(_) => {}
                }
            }
        }
        Ok(())
    }

    /// The tracks of each part, and what stands on those that are new.
    fn changes(&mut self, states: &[State], mode: &Mode) -> Result<(Vec<Vec<Track>>, Vec<Formula>), Setback> {
        let mut parts = Vec::new();
        let mut equations = Vec::new();
        for (part, state) in states.iter().enumerate() {
            let mut tracks: Vec<_> = (0..self.layout.width as Track).collect();
            let listed = self.numbers_of(mode);
            for (track, number) in self.numbers(state, mode)? {
                let before =
                    listed.iter().find(|it| it.0 == track).map_or(Linear::variable(track), |it| Linear::number(it.1));
                if number != before {
                    tracks[track as usize] = track_after(part, track);
                    equations.push(Formula::equal(Linear::variable(track_after(part, track)), number));
                }
            }
            parts.push(tracks);
        }
        Ok((parts, equations))
    }

    pub fn image(&mut self, symmetry: &tree::Code, modes: &[Mode]) -> Result<Image, Setback> {
        let mut cases = Vec::new();
        let mut faults = Vec::new();
        for mode in modes {
            let image = |this: &mut Evaluator| match this.run(symmetry) {
                Ok(_) | Err(Stop::Return(_)) => self.state(this, this.fields.clone()),
                Err(Stop::Fault(error)) => Err(error.into()),
                Err(_) => Err(unreadable("this symmetry")),
            };
            for run in self.evaluator(mode)?.runs(image)? {
                let Ok(state) = &run.result else {
                    faults.push(self.is_in(mode) & run.is_taken());
                    continue;
                };
                let holds = |(track, number)| Formula::equal(Linear::variable(track_after(0, track)), number);
                cases.push(self.is_in(mode) & run.is_taken_with(self.numbers(state, mode)?.into_iter().map(holds)));
            }
        }
        Ok(Image { relation: Formula::any(cases), faults: Formula::any(faults) })
    }

    /// What a function of the swept names gives, and where.
    pub fn cases(&self, function: &Value, is_by_name: bool, faults: &mut Faults) -> Result<Vec<(Formula, Symbolic)>> {
        let mut cases = Vec::new();
        let evaluator = Evaluator::new(self.host);
        for mode in &self.modes {
            let argument = |name| Ok((is_by_name.then_some(name), self.value(self.layout.index_of(name)?, mode)));
            let arguments = self.statement.names().into_iter().map(argument).collect::<Result<Vec<_>>>()?;
            for run in evaluator.runs(|this| this.apply(&Symbolic::Known(function.clone()), arguments.clone()))? {
                let condition = self.is_in(mode) & run.is_taken();
                match run.result {
                    Ok(result) => cases.push((condition, result)),
                    Err(error) => faults.push((condition, error)),
                }
            }
        }
        Ok(cases)
    }
}

fn unsuited(name: &str) -> Diagnostic {
    mistake!("the values of `{name}` are not natural numbers, lists of those with one length, or a few others")
}

fn range_of(slot: &Slot, axis: &Axis) -> Option<Formula> {
    let is_natural = |least: Value| least.kind() == Kind::Integer && least >= Value::Int(0);
    match (slot, axis) {
        (Slot::Integer(track), Axis::From(first)) => {
            (*first >= BigInt::ZERO).then(|| Formula::at_most(Linear::number(first.clone()), Linear::variable(*track)))
        }
        (Slot::Integer(track), Axis::Values(values)) => {
            let is_range = matches!(values, Value::List(list) if matches!(**list, crate::value::List::Range { .. }));
            let least = values.items().ok()?.take(if is_range { 1 } else { usize::MAX }).min()?;
            membership(&Linear::variable(*track), values).filter(|_| is_natural(least))
        }
        (Slot::Integers(_, tracks), Axis::Product(factors)) => {
            let each = tracks.iter().zip(factors).map(|(&track, factor)| range_of(&Slot::Integer(track), factor));
            each.collect::<Option<Vec<_>>>().map(Formula::all)
        }
        (_, Axis::Values(values)) => {
            let case = |value: Value| {
                Some(Formula::all(slot.holding(slot.coordinates(&value)?.into_iter().map(Linear::number).collect())))
            };
            values.items().ok()?.map(case).collect::<Option<Vec<_>>>().map(Formula::any)
        }
        _ => None,
    }
}
