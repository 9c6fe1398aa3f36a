//! Calls: of the user's functions, of built-ins, and of positions.

use num_bigint::{BigInt, Sign};
use smallvec::SmallVec;

use super::places::Place;
use super::{Exit, Flow, Machine, players};
use crate::base::{Locate, Result, bail, mistake};
use crate::builtins::{self, Caller};
use crate::check::table::TABLE;
use crate::check::tree::{Argument, Binary, Call, Callee, Function, FunctionId, Source};
use crate::check::{Bound, Builtin};
use crate::value::{Callable, Exact, GameId, Part, Position, Symbol, Value};

/// An evaluated argument.
pub(super) struct Given<'a> {
    pub name: Option<&'a str>,
    pub value: Value,
    source: Source,
    place: Option<Box<Place>>,
}

type Named<'a> = (Option<&'a str>, Value);
type Arguments<'a> = SmallVec<[Given<'a>; 3]>;

/// The result, and the new values for the places of `inout` arguments.
type Returned = (Value, Vec<(Box<Place>, Value)>);

enum Target<'v> {
    Defined { id: FunctionId, captures: &'v [Value], context: Option<&'v Part> },
    Builtin(Builtin),
    Game(GameId),
    Position(&'v Position),
}

impl<'a> Machine<'a> {
    #[inline(never)]
    pub(super) fn call(&mut self, call: &Call) -> Flow {
        match call.callee {
            Callee::Function(id) if call.method.is_none() && self.is_plain(id, &call.arguments) => {
                self.call_plain(&self.program().functions[id], &call.arguments)
            }
            _ => self.call_any(call),
        }
    }

    fn is_plain(&self, id: FunctionId, arguments: &[Argument]) -> bool {
        let function = &self.program().functions[id];
        let is_positional = arguments.last().is_none_or(|last| last.name.is_none());
        is_positional
            && arguments.len() == function.defaults.len()
            && !function.is_memo
            && !function.signature.has_inout()
    }

    /// The usual call, with a positional argument for each parameter, needs no binding.
    fn call_plain(&mut self, function: &Function, arguments: &[Argument]) -> Flow {
        let base = self.stack.len();
        for argument in arguments {
            let value = self.eval(&argument.value).inspect_err(|_| self.stack.truncate(base))?;
            self.stack.push(value);
        }
        self.in_frame(base, function.code.slots, |this| this.body(function))
    }

    fn body(&mut self, function: &Function) -> Flow {
        self.step()?;
        match self.world.nested(&function.signature.name, || self.eval(&function.code.body)) {
            Err(Exit::Return) => Ok(std::mem::take(&mut self.returned)),
            result => result,
        }
    }

    #[inline(never)]
    fn call_any(&mut self, call: &Call) -> Flow {
        let may_take_inout = match call.callee {
            Callee::Function(id) => self.program().functions[id].signature.has_inout(),
            Callee::Value(_) => true,
            Callee::Builtin(_) | Callee::Game(_) => false,
        } || call.method.is_some();
        let mut arguments = Arguments::new();
        let mut method = None;
        if let Some(name) = &call.method {
            arguments.push(self.argument(&call.arguments[0], may_take_inout)?);
            method = self.method(&arguments[0].value, name)?;
        }
        let written = &call.arguments[arguments.len()..];
        let held;
        let target = match (&method, &call.callee) {
            (Some((id, part)), _) => {
                arguments.clear();
                Target::Defined { id: *id, captures: &[], context: Some(part) }
            }
            (_, Callee::Function(id)) => Target::Defined { id: *id, captures: &[], context: None },
            (_, Callee::Builtin(builtin)) => Target::Builtin(*builtin),
            (_, Callee::Game(id)) => Target::Game(*id),
            (_, Callee::Value(callee)) => {
                held = self.eval(callee)?;
                target_of(&held).at(callee.span)?
            }
        };
        for argument in written {
            arguments.push(self.argument(argument, may_take_inout)?);
        }
        self.dispatch(target, arguments)
    }

    fn argument<'c>(&mut self, argument: &'c Argument, may_be_inout: bool) -> Flow<Given<'c>> {
        let Argument { name, value, source } = argument;
        let place = if may_be_inout && *source == Source::Place { Some(Box::new(self.locate(value)?)) } else { None };
        let value = match &place {
            Some(place) => self.read(place).at(value.span)?,
            None => self.eval(value)?,
        };
        Ok(Given { name: name.as_deref(), value, source: *source, place })
    }

    /// The function `name` of the receiver's game, if it is a position that has one.
    fn method(&self, receiver: &Value, name: &str) -> Result<Option<(FunctionId, Part)>> {
        let Value::Position(position) = receiver else { return Ok(None) };
        let Some(part) = position.as_single() else { return Ok(None) };
        let Some(&id) = self.world.game(&part.variant).functions.get(name) else { return Ok(None) };
        if self.program().functions[id].acts {
            bail!("`{name}` changes the state, so only a move's or a symmetry's block can call it");
        }
        Ok(Some((id, part.clone())))
    }

    /// The same, as a value.
    pub fn method_value(&self, receiver: &Value, name: &str) -> Result<Option<Value>> {
        Ok(self.method(receiver, name)?.map(|(id, part)| Machine::at(self.host, part).closure(id, Vec::new())))
    }

    pub fn takes_inout(&self, callee: &Value) -> bool {
        matches!(target_of(callee), Ok(Target::Defined { id, .. }) if self.program().functions[id].signature.has_inout())
    }

    /// Calls a function or a position with arguments that come from no place.
    pub fn apply<'n>(&mut self, callee: &Value, arguments: impl IntoIterator<Item = Named<'n>>) -> Result<Value> {
        self.apply_to(target_of(callee)?, arguments)
    }

    /// The same for a game's name, whose starting position is not made first.
    pub fn apply_game<'n>(&mut self, id: GameId, arguments: impl IntoIterator<Item = Named<'n>>) -> Result<Value> {
        self.apply_to(Target::Game(id), arguments)
    }

    fn apply_to<'n>(&mut self, target: Target, arguments: impl IntoIterator<Item = Named<'n>>) -> Result<Value> {
        let given = |(name, value)| Given { name, value, source: Source::Temporary, place: None };
        self.dispatch(target, arguments.into_iter().map(given).collect()).map_err(Exit::into_error)
    }

    fn dispatch(&mut self, target: Target, arguments: Arguments) -> Flow {
        match target {
            Target::Defined { id, captures, context: None } => self.call_defined(id, captures, arguments),
            Target::Defined { id, captures, context: Some(context) } => {
                let outer = self.part.replace(context.clone());
                let result = self.call_detached(id, captures, arguments);
                self.part = outer;
                self.write_back(result?)
            }
            Target::Builtin(builtin) => {
                let bound = builtin.signature().bind(arguments.into_iter().map(|it| (it.name, it.value)))?;
                Ok(self.builtin(builtin, bound)?)
            }
            Target::Game(id) => Ok(self.call_game(id, None, &arguments)?.into()),
            Target::Position(position) => Ok(self.call_position(position, &arguments)?.into()),
        }
    }

    fn call_defined(&mut self, id: FunctionId, captures: &[Value], arguments: Arguments) -> Flow {
        let result = self.call_detached(id, captures, arguments)?;
        self.write_back(result)
    }

    fn write_back(&mut self, (result, changed): Returned) -> Flow {
        changed.into_iter().try_for_each(|(place, value)| self.write(&place, value))?;
        Ok(result)
    }

    fn call_detached(&mut self, id: FunctionId, captures: &[Value], arguments: Arguments) -> Flow<Returned> {
        let function = &self.program().functions[id];
        let bound = function.signature.bind(arguments.into_iter().map(|given| (given.name, given)))?;
        self.in_frame(self.stack.len(), function.code.slots, |this| {
            function
                .captures
                .iter()
                .zip(captures)
                .for_each(|(slot, value)| this.stack[this.base + slot] = value.clone());
            let places = this.fill_parameters(function, bound)?;
            let result = if function.is_memo { this.remembered(id, function) } else { this.body(function) }?;
            let changed =
                places.into_iter().map(|(slot, place)| (place, std::mem::take(&mut this.stack[this.base + slot])));
            Ok((result, changed.collect()))
        })
    }

    #[inline(never)]
    fn fill_parameters(&mut self, function: &Function, bound: Bound<Given>) -> Flow<Vec<(usize, Box<Place>)>> {
        let mut places = Vec::new();
        for (slot, given) in bound.slots.into_iter().enumerate() {
            self.stack[self.base + slot] = match (given, &function.defaults[slot]) {
                (Some(given), _) if function.signature.parameters[slot].is_inout => {
                    given.source.admit_inout()?;
                    places.extend(given.place.map(|place| (slot, place)));
                    given.value
                }
                (Some(given), _) => given.value,
                (None, Some(default)) => self.world.nested(&function.signature.name, || self.eval(default))?,
                (None, None) => unreachable!("binding fills every required parameter"),
            };
        }
        Ok(places)
    }

    fn remembered(&mut self, id: FunctionId, function: &Function) -> Flow {
        let key = (id, Exact(self.stack[self.base..][..function.defaults.len()].to_vec()));
        if let Some(known) = self.world.memos.borrow().get(&key) {
            return Ok(known.clone());
        }
        let result = self.body(function)?;
        self.world.memos.borrow_mut().insert(key, result.clone());
        Ok(result)
    }

    #[inline(never)]
    pub fn builtin(&mut self, builtin: Builtin, arguments: Bound<Value>) -> Result<Value> {
        if let Some(needed) = builtin.power().filter(|&needed| needed > self.power) {
            return Err(needed.refusal(builtin));
        }
        match builtin {
            Builtin::Print => self.host.print(&builtins::join(arguments.rest, " ")?).map(|()| Value::None),
            Builtin::Random => {
                let (least, most) = (arguments[0].as_big()?, arguments[1].as_big()?);
                if most < least {
                    bail!("there is no integer in {least}..{most} to draw");
                }
                Ok((self.draw_below(&(most - &least + 1)) + least).into())
            }
            Builtin::Shuffle => {
                let mut items = arguments[0].to_vec()?;
                for last in (1..items.len()).rev() {
                    items.swap(last, usize::try_from(self.draw_below(&(last + 1).into())).unwrap_or(last));
                }
                Ok(items.into())
            }
            Builtin::Other => self.other(&arguments[0]),
            Builtin::Misere => Ok(self.misere(arguments[0].as_position()?)?.into()),
            Builtin::Parts => Ok(super::sums::parts(arguments[0].as_position()?)),
            _ if builtin.power().is_some() => {
                self.world.nested(builtin.entry().name(), || self.host.query(builtin, arguments))
            }
            _ => builtins::call(builtin, &arguments, self),
        }
    }

    fn draw_below(&mut self, count: &BigInt) -> BigInt {
        self.world.draws.set(self.world.draws.get() + 1);
        let words = count.bits().div_ceil(64);
        loop {
            let bytes: Vec<u8> = (0..words).flat_map(|_| self.host.draw().to_le_bytes()).collect();
            let drawn = BigInt::from_bytes_le(Sign::Plus, &bytes) >> (64 * words - count.bits());
            if drawn < *count {
                return drawn;
            }
        }
    }

    fn other(&self, player: &Value) -> Result<Value> {
        let Some(part) = &self.part else { bail!("`other` works only in a game's rules") };
        let players = players(part.variant.game()).map(Value::from);
        let index =
            players.iter().position(|it| it == player).ok_or_else(|| player.mismatch("one of the game's players"))?;
        Ok(players[1 - index].clone())
    }
}

fn target_of(callee: &Value) -> Result<Target<'_>> {
    match callee {
        Value::Function(function) => Ok(match function.callable {
            Callable::Defined(id) => {
                Target::Defined { id, captures: &function.captures, context: function.context.as_ref() }
            }
            Callable::Builtin(index) => Target::Builtin(TABLE[index].builtin),
        }),
        Value::Position(position) => Ok(Target::Position(position)),
        _ => Err(mistake!("{} cannot be called", callee.described())
            .hint("an index is written `xs[i]`; and a name of your own hides a built-in function")),
    }
}

impl Caller for Machine<'_> {
    fn call(&mut self, function: &Value, argument: Value) -> Result<Value> {
        self.apply(function, [(None, argument)])
    }

    fn operate(&mut self, left: &mut Value, operator: Binary, right: &Value) -> Result<()> {
        Machine::operate(self, left, operator, right)
    }

    fn is_declared(&self, symbol: Symbol) -> bool {
        self.program().symbols.contains(&symbol)
    }
}
