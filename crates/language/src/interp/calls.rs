//! Calls: what is called, how its arguments get there, and how `inout` ones come back.

use hissho_base::{Diagnostic, Locate, Result, Span, bail, mistake};
use smallvec::SmallVec;

use super::places::{Place, Root};
use super::{Exit, Flow, Machine, watcher};
use crate::check::table::TABLE;
use crate::check::tree::{Argument, Call, Callee, Function, FunctionId, Source};
use crate::check::{Bound, Builtin};
use crate::value::{Callable, Exact, GameId, Mark, Part, Position, Value};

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
    Parsed(&'v str),
    Game(GameId),
    Position(&'v Position),
    Record(&'v Value),
}

impl<'a> Machine<'a> {
    #[inline(never)]
    pub(super) fn call(&mut self, call: &Call, span: Span) -> Flow {
        let (Callee::Function(id), None) = (&call.callee, &call.method) else { return self.call_any(call, span) };
        let function = &self.program().functions[*id];
        let base = self.stack.len();
        let lent = match self.quick_arguments(function, &call.arguments) {
            Some(lent) => lent,
            None if is_plain(function, &call.arguments) => self.push_arguments(&call.arguments).map(|()| None)?,
            None => return self.call_any(call, span),
        };
        self.in_frame(base, function.code.slots, |this| {
            let result = this.body(*id);
            lent.into_iter().for_each(|(variable, parameter)| this.stack.swap(variable, parameter));
            result
        })
    }

    fn push_arguments(&mut self, arguments: &[Argument]) -> Flow<()> {
        let base = self.stack.len();
        for argument in arguments {
            let value = self.eval(&argument.value).inspect_err(|_| self.stack.truncate(base))?;
            self.stack.push(value);
        }
        Ok(())
    }

    #[inline(always)]
    fn body(&mut self, id: FunctionId) -> Flow {
        let function = &self.program().functions[id];
        self.step()?;
        if let Some(watcher) = &mut self.watcher {
            watcher.enter(id, self.base, &self.stack)?;
        }
        let result = self.world.nested(&function.signature.name, || self.eval(&function.code.body));
        match (&mut self.watcher, &result) {
            (Some(watcher), Err(Exit::Error(_))) => watcher.failing(&self.stack),
            (Some(watcher), _) => watcher.leave(),
            (None, _) => {}
        }
        match result {
            Err(Exit::Return) => Ok(std::mem::take(&mut self.returned)),
            result => result,
        }
    }

    #[inline(never)]
    fn call_any(&mut self, call: &Call, span: Span) -> Flow {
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
        let receiver_mark = method.as_ref().and_then(|_| Mark::of_result(arguments[0].value.mark()));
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
        let allowed = self.allows_open_ranges;
        self.allows_open_ranges =
            matches!(target, Target::Builtin(it) if it == Builtin::Theorem || allowed && it == Builtin::Cartesian);
        let evaluated =
            written.iter().try_for_each(|it| self.argument(it, may_take_inout).map(|it| arguments.push(it)));
        self.allows_open_ranges = allowed;
        evaluated?;
        self.call_span = Some(span);
        Ok(self.dispatch(target, arguments)?.marked(receiver_mark))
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
        let Value::Position(position) = receiver.bare() else { return Ok(None) };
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

    /// Calls a function whose first parameter is `inout`. Gives what that parameter ends as, and the result.
    pub fn apply_inout<'n>(&mut self, callee: &Value, first: Value, rest: &[Named<'n>]) -> Result<(Value, Value)> {
        let place = Some(Box::new(Place::Path(Root::Local(self.stack.len()), SmallVec::new())));
        self.stack.push(Value::None);
        let rest =
            rest.iter().cloned().map(|(name, value)| Given { name, value, source: Source::Temporary, place: None });
        let arguments =
            [Given { name: None, value: first, source: Source::Place, place }].into_iter().chain(rest).collect();
        let result = self.dispatch(target_of(callee)?, arguments).map_err(Exit::into_error);
        let changed = self.stack.pop().unwrap_or_default();
        Ok((changed, result?))
    }

    fn dispatch(&mut self, target: Target, mut arguments: Arguments) -> Flow {
        let is_computed = matches!(target, Target::Game(_) | Target::Position(_) | Target::Parsed(_));
        let mark = match self.watcher {
            Some(_) if is_computed => watcher::take_marks(arguments.iter_mut().map(|argument| &mut argument.value)),
            _ => None,
        };
        Ok(self.call_target(target, arguments)?.marked(mark))
    }

    fn call_target(&mut self, target: Target, arguments: Arguments) -> Flow {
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
            Target::Parsed(text) => {
                Ok(self.world.call_parsed(text, arguments.into_iter().map(|it| (it.name, it.value)))?)
            }
            Target::Record(callee) => {
                let view = if let Value::Record(record) = callee { record.view.as_deref() } else { None };
                let values: Vec<_> = arguments.iter().map(|it| it.value.unmarked()).collect();
                let result =
                    view.filter(|_| arguments.iter().all(|it| it.name.is_none())).and_then(|it| it.call(&values));
                Ok(result.unwrap_or_else(|| Err(not_callable(callee)))?)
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
            if places.iter().all(|(_, place)| place.as_variable().is_some()) {
                places.iter().filter_map(|(_, place)| place.as_variable()).for_each(|variable| this.lend(variable));
            }
            let result = if function.is_memo { this.remembered(id, function) } else { this.body(id) }?;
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
        // What is done to items must be seen each time.
        if self.watcher.is_some() && key.1.0.iter().any(Value::holds_items) {
            return self.body(id);
        }
        if let Some(known) = self.world.memos.borrow().get(&key) {
            return Ok(known.clone());
        }
        let result = self.body(id)?;
        self.world.memos.borrow_mut().insert(key, result.clone());
        Ok(result)
    }
}

/// The usual call, with a positional argument for each parameter, needs no binding.
fn is_plain(function: &Function, arguments: &[Argument]) -> bool {
    let is_positional = arguments.last().is_none_or(|last| last.name.is_none());
    is_positional && arguments.len() == function.defaults.len() && !function.is_memo && !function.signature.has_inout()
}

fn target_of(callee: &Value) -> Result<Target<'_>> {
    match callee.bare() {
        Value::Function(function) => Ok(match function.callable {
            Callable::Defined(id) => {
                Target::Defined { id, captures: &function.captures, context: function.context.as_ref() }
            }
            Callable::Parsed => Target::Parsed(&function.label),
            Callable::Builtin(index) => Target::Builtin(TABLE[index].builtin),
        }),
        Value::Position(position) => Ok(Target::Position(position)),
        Value::Record(_) => Ok(Target::Record(callee.bare())),
        _ => Err(not_callable(callee)),
    }
}

fn not_callable(callee: &Value) -> Diagnostic {
    mistake!("{} cannot be called", callee.described())
        .hint("an index is written `xs[i]`; and a name of your own hides a built-in function")
}
