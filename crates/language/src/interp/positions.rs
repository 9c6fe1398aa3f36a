//! Makes positions from a game's arguments, and reads their members.

use std::sync::{Arc, OnceLock};

use hissho_base::{Diagnostic, Locate, Result, Severity, bail, mistake, plural, watch};
use smallvec::{SmallVec, smallvec};

use super::calls::Given;
use super::world::Family;
use super::{Machine, expressions, fields};
use crate::check::Power;
use crate::check::tree::{Game, ParameterDefault};
use crate::value::{
    Exact, FieldKind, GameHeader, GameId, Origin, Part, Position, Settings, State, Value, Variant, all_identical,
};

/// What a call gives: the parameters, then the fields.
struct Request {
    values: SmallVec<[Option<Value>; 4]>,
    origins: Vec<Origin>,
    turn: usize,
}

type Parameters = SmallVec<[Value; 4]>;

impl Machine<'_> {
    pub fn start(&mut self, id: GameId) -> Result<Value> {
        if let Some(start) = self.world.starts.borrow().get(&id) {
            return Ok(start.clone());
        }
        let position = self.call_game(id, None, &[])?;
        let is_fixed = !position.origins.contains(&Origin::Drawn);
        let start = Value::from(position);
        if is_fixed {
            self.world.starts.borrow_mut().insert(id, start.clone());
        }
        Ok(start)
    }

    pub(super) fn call_position(&mut self, position: &Position, arguments: &[Given]) -> Result<Position> {
        match position.as_single() {
            Some(part) => self.call_game(part.variant.game().id, Some(position), arguments),
            None if arguments.is_empty() => Ok(position.clone()),
            None if let [Given { name: Some("turn"), value, .. }] = arguments => {
                super::sums::with_mover(position, value)
            }
            None => bail!("a sum has no parameters or fields of its own"; hint: "set them in the parts, then add"),
        }
    }

    /// `earlier` is the position of this game that is being called, if any.
    pub(super) fn call_game(
        &mut self,
        id: GameId,
        earlier: Option<&Position>,
        arguments: &[Given],
    ) -> Result<Position> {
        let game = &self.program().games[id];
        let mut request = Request::new(&game.header, earlier);
        request.add(&game.header, arguments)?;
        self.world.nested(&game.header.name, || {
            let parameters = self.parameters(game, &mut request, earlier)?;
            let family = self.family(game, &parameters, &request.origins)?;
            let part = self.fill_fields(game, &family, &mut request)?;
            let part = if earlier.is_some_and(|it| it.parts[0].is_negated) { part.negated() } else { part };
            Ok(Position { origins: request.origins, ..Position::single(part, earlier.is_some_and(|it| it.is_misere)) })
        })
    }

    fn parameters(&self, game: &Game, request: &mut Request, earlier: Option<&Position>) -> Result<Parameters> {
        // A loop calls one game again and again, and its defaults need be evaluated only once.
        let last = || self.world.last_family.borrow().as_ref().map(|family| family.settings.clone());
        let settings = earlier.map(|position| position.parts[0].variant.settings.clone()).or_else(last);
        let settings = settings.filter(|settings| settings.game.id == game.header.id);
        let before = settings.as_ref().map_or(&[][..], |settings| &settings.parameters);
        let mut parameters = Parameters::new();
        for (at, default) in game.defaults.iter().enumerate() {
            let is_unchanged = settings.as_ref().is_some_and(|it| earlier.is_some() || !it.is_unusual[at])
                && default.reads.iter().all(|&it| before[it].is_identical(&parameters[it]));
            parameters.push(match request.values[at].take() {
                Some(given) => given,
                None if is_unchanged => before[at].clone(),
                None => {
                    let draws = self.world.draws.get();
                    // What rules make must be the same each time.
                    let power = if self.power >= Power::Draw { Power::Draw } else { Power::Query };
                    let value = Machine::new(self.host, power).default(default, &parameters)?;
                    request.origins[at] = if self.world.draws.get() == draws { Origin::Default } else { Origin::Drawn };
                    value
                }
            });
        }
        Ok(parameters)
    }

    fn default(mut self, default: &ParameterDefault, earlier: &[Value]) -> Result<Value> {
        self.stack.extend_from_slice(earlier);
        self.in_frame(0, default.code.slots, |this| this.eval(&default.code.body)).map_err(super::Exit::into_error)
    }

    fn family(&self, game: &Game, parameters: &[Value], origins: &[Origin]) -> Result<Arc<Family>> {
        let is_same = |it: &&Arc<Family>| {
            it.settings.game.id == game.header.id && all_identical(&it.settings.parameters, parameters)
        };
        if let Some(family) = self.world.last_family.borrow().as_ref().filter(is_same) {
            return Ok(family.clone());
        }
        let key = (game.header.id, Exact(parameters.to_vec()));
        if let Some(family) = self.world.families.borrow().get(&key) {
            self.world.last_family.replace(Some(family.clone()));
            return Ok(family.clone());
        }
        if !self.world.unfinished.borrow_mut().insert(key.clone()) {
            bail!("`{}` needs its own starting position to make that position", game.header.name);
        }
        let settings = watch::check().and_then(|()| self.settings(game, key.1.0.clone(), origins));
        self.world.unfinished.borrow_mut().remove(&key);
        let family = Family::new(settings?);
        self.world.families.borrow_mut().insert(key, family.clone());
        Ok(family)
    }

    fn settings(&self, game: &Game, parameters: Vec<Value>, origins: &[Origin]) -> Result<Arc<Settings>> {
        /// A default that takes longer is just printed.
        const STEPS: u64 = 100_000;
        let is_usual = |at: usize| {
            let default = || {
                Machine::new(self.host, Power::Pure).with_steps(STEPS).default(&game.defaults[at], &parameters[..at])
            };
            origins[at] == Origin::Default || default().is_ok_and(|default| default.is_identical(&parameters[at]))
        };
        let settings = Arc::new(Settings {
            game: game.header.clone(),
            is_unusual: (0..parameters.len()).map(|at| !is_usual(at)).collect(),
            parameters,
            constants: game.constants.iter().map(|_| OnceLock::new()).collect(),
            start: OnceLock::new(),
        });
        let mut machine = self.unfinished(&settings, State::default());
        for (code, constant) in game.constants.iter().zip(&settings.constants) {
            let value = machine.run(code)?;
            constant.get_or_init(|| value);
        }
        let start =
            game.fields.iter().map(|field| (!field.reads_state).then(|| machine.run(&field.initial)).transpose());
        let start = start.collect::<Result<_>>()?;
        settings.start.get_or_init(|| start);
        Ok(settings)
    }

    /// A machine for constants and initial values, at a position that lacks some of its fields.
    fn unfinished(&self, settings: &Arc<Settings>, state: State) -> Machine<'_> {
        let variant = Arc::new(Variant { id: usize::MAX, settings: settings.clone(), kinds: Vec::new() });
        let part = Part { variant, state, is_negated: false };
        Machine { part: Some(part), ..Machine::new(self.host, Power::Query) }
    }

    fn fill_fields(&self, game: &Game, family: &Family, request: &mut Request) -> Result<Part> {
        let mut state = State { fields: Vec::with_capacity(game.fields.len()), turn: request.turn };
        let start = family.settings.start.get().expect("a family is made with its start");
        let mut kinds = SmallVec::<[_; 4]>::new();
        for (at, field) in game.fields.iter().enumerate() {
            let given = request.values[game.defaults.len() + at].take();
            let computed = || self.unfinished(&family.settings, state.clone()).run(&field.initial);
            let initial = match (start[at].clone().map_or_else(computed, Ok), &given) {
                (Err(error), Some(given)) if error.severity == Severity::Mistake => given.clone(),
                (initial, _) => initial?,
            };
            fields::admit(&initial).at(field.initial.body.span)?;
            kinds.push(FieldKind::of(&initial));
            state.fields.push(match (given, kinds[at]) {
                (None, _) => initial,
                (Some(given), None) => fields::admit(&given).map(|()| given)?,
                (Some(given), Some(kind)) => {
                    fields::admit(&given)?;
                    if kind.board.is_some() && matches!(given, Value::Set(_)) {
                        request.origins[game.defaults.len() + at] = Origin::GivenAsSet;
                    }
                    fields::conform(&game.header.fields[at], kind, given)?
                }
            });
        }
        Ok(Part { variant: family.variant(&kinds), state, is_negated: false })
    }
}

impl Request {
    fn new(game: &GameHeader, earlier: Option<&Position>) -> Request {
        let count = game.parameters.len() + game.fields.len();
        let Some(earlier) = earlier else {
            return Request { values: smallvec![None; count], origins: vec![Origin::Default; count], turn: 0 };
        };
        let part = &earlier.parts[0];
        let origins = if earlier.origins.is_empty() { vec![Origin::Given; count] } else { earlier.origins.clone() };
        let values = part.variant.settings.parameters.iter().chain(&part.state.fields).zip(&origins);
        let values = values
            .map(|(value, origin)| match origin {
                Origin::Given => Some(value.clone()),
                Origin::GivenAsSet => Some(Value::set(value.items().into_iter().flatten())),
                Origin::Default | Origin::Drawn => None,
            })
            .collect();
        Request { values, origins, turn: part.side().unwrap_or(0) }
    }

    fn add(&mut self, game: &GameHeader, arguments: &[Given]) -> Result<()> {
        let positional = arguments.iter().take_while(|argument| argument.name.is_none()).count();
        if positional > game.parameters.len() {
            bail!("too many arguments: `{}` has {}", game.name, plural(game.parameters.len(), "parameter");
                hint: "a field is set by its name: `{}({} = ...)`", game.name, game.fields[0]);
        }
        for (at, Given { name, value, .. }) in arguments.iter().enumerate() {
            let index = match (*name, game.players) {
                (None, _) => at,
                (Some("turn"), Some(players)) => {
                    let turn = players.iter().position(|&player| Value::from(player) == *value);
                    self.turn =
                        turn.ok_or_else(|| value.mismatch(&format!("{} or {}", players[0].name(), players[1].name())))?;
                    continue;
                }
                (Some(name), _) => match game.parameters.iter().chain(&game.fields).position(|it| it == name) {
                    Some(index) if index < positional => bail!("`{name}` is given twice"),
                    Some(index) => index,
                    None if game.constants.iter().any(|it| it == name) => {
                        bail!("`{name}` is a constant of `{}`, so it cannot be set", game.name;
                            hint: "make it a parameter")
                    }
                    None => return Err(no_member(game, name)),
                },
            };
            self.values[index] = Some(value.clone());
            self.origins[index] = Origin::Given;
        }
        Ok(())
    }
}

fn no_member(game: &GameHeader, name: &str) -> Diagnostic {
    if name == "turn" {
        return mistake!("`{}` has no `players`, so it has no `turn`", game.name);
    }
    let names = || game.parameters.iter().chain(&game.fields).map(String::as_str);
    mistake!("`{}` has no parameter or field `{name}`", game.name)
        .hint(format!("it has: {}", names().collect::<Vec<_>>().join(", ")))
        .suggest(name, names())
}

/// `value.name`.
pub fn member(value: &Value, name: &str) -> Result<Value> {
    let position = match (value, name) {
        (Value::Record(record), _) => return record.field(name).cloned(),
        (Value::Grid(grid), "rows") => return Ok(grid.board.rows.into()),
        (Value::Grid(grid), "cols") => return Ok(grid.board.cols.into()),
        (Value::Cells(cells), "rows") => return Ok(cells.board.rows.into()),
        (Value::Cells(cells), "cols") => return Ok(cells.board.cols.into()),
        (Value::Position(position), _) => position,
        _ => {
            bail!("{} has no field `{name}`", value.described(); hint: "a function is called with parentheses: `x.f()`")
        }
    };
    if let Some(mover) = position.mover().filter(|_| name == "turn") {
        return Ok(mover.into());
    }
    let Some(part) = position.as_single() else {
        bail!("a sum has no field `{name}`"; hint: "`parts(p)` gives its parts");
    };
    let game = part.variant.game();
    let index_in = |names: &[String]| names.iter().position(|it| it == name);
    match (index_in(&game.fields), index_in(&game.parameters), index_in(&game.constants)) {
        (Some(index), ..) => Ok(part.state.fields[index].clone()),
        (_, Some(index), _) => Ok(part.variant.settings.parameters[index].clone()),
        (.., Some(index)) => expressions::constant(part, index),

        _ => Err(no_member(game, name)),
    }
}
