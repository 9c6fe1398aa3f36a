//! Lowers calls. A function is inlined, unless it is recursive or its result is already known.

use hissho_base::{Result, bail, mistake};
use hissho_language::check::table::TABLE;
use hissho_language::check::tree::{self, Argument, Call, Callee, Function, FunctionId, Slot};
use hissho_language::check::{Bound, Builtin};
use hissho_language::interp::Machine;
use hissho_language::value::{Callable, Kind, Part, Value};

use super::expressions::is_inert;
use super::iterate::list_comprehension;
use super::reductions::is_reduction;
use super::statements::Place;
use super::terms::PureCall;
use super::val::Val;
use super::{Flow, Lowerer, Scope, Stop};
use crate::types::{Shape, Type};

/// Deeper calls can come only from functions that are passed to themselves, or from very long chains.
const MOST_INLINED: usize = 48;

struct Given<'e> {
    name: Option<&'e str>,
    val: Val,
    source: tree::Source,
    place: Option<Place>,
}

impl Given<'_> {
    fn temporary(val: Val) -> Self {
        Given { name: None, val, source: tree::Source::Temporary, place: None }
    }
}

impl Lowerer<'_> {
    pub fn closure(&mut self, id: FunctionId, slots: &[Slot]) -> Val {
        let fields = if self.program.functions[id].reads_state { 0..self.game.fields.len() } else { 0..0 };
        let scope = self.scope;
        let slots = slots.iter().map(|slot| scope.frame + slot).chain(fields.map(|index| scope.state + index));
        Val::product(Shape::Closure(id), slots.map(|slot| self.get(slot)).collect())
    }

    pub fn call(&mut self, call: &Call) -> Flow {
        if let (Callee::Builtin(builtin), None) = (&call.callee, &call.method)
            && let Some(result) = self.call_without_copy(*builtin, &call.arguments)?
        {
            return Ok(result);
        }
        let mut arguments = Vec::new();
        if let Some(name) = &call.method {
            arguments.push(self.argument(&call.arguments[0], true)?);
            let receiver = &arguments[0].val;
            if receiver.ty.kind().is_none_or(|kind| kind == Kind::Position) {
                let name = name.clone();
                let find = move |machine: &mut Machine, it: &[Value]| Ok(machine.method_value(&it[0], &name)?.into());
                let method = self.apply_plainly(std::slice::from_ref(receiver), Type::Boxed, find)?;
                if method.constant().is_some_and(|method| method.kind() == Kind::Function) {
                    let arguments =
                        call.arguments[1..].iter().map(|it| self.argument(it, true)).collect::<Flow<_>>()?;
                    return self.call_value(&method, arguments);
                }
                self.coerce(&method, &Val::NONE.ty)?;
            }
        }
        let callee = match &call.callee {
            Callee::Function(id) => Val::product(Shape::Closure(*id), Vec::new()),
            Callee::Builtin(builtin) => Val::of(hissho_language::check::table::function(*builtin)),
            Callee::Game(_) => Val::NONE,
            Callee::Value(callee) => self.eval(callee)?,
        };
        let may_be_inout = matches!(call.callee, Callee::Function(_) | Callee::Value(_));
        for argument in &call.arguments[arguments.len()..] {
            arguments.push(self.argument(argument, may_be_inout)?);
        }
        match call.callee {
            Callee::Function(id) => self.call_function(id, Vec::new(), None, arguments),
            Callee::Game(id) => {
                self.call_at_run_time(Val::NONE, arguments, move |machine, _, given| machine.apply_game(id, given))
            }
            _ => self.call_value(&callee, arguments),
        }
    }

    /// A reduction of a comprehension builds no list, and `len` leaves a variable's list its own.
    fn call_without_copy(&mut self, builtin: Builtin, arguments: &[Argument]) -> Flow<Option<Val>> {
        let Some((first, rest)) = arguments.split_first().filter(|(first, _)| first.name.is_none()) else {
            return Ok(None);
        };
        // The other arguments are evaluated before the items here, so neither may change what the other reads.
        let commutes =
            |it: &&tree::Comprehension| rest.is_empty() || !it.may_act && rest.iter().all(|it| is_inert(&it.value));
        let comprehension = list_comprehension(&first.value).filter(|it| is_reduction(builtin) && commutes(it));
        if let (Builtin::Count, [wanted]) = (builtin, rest)
            && is_inert(&wanted.value)
            && wanted.name.is_none()
        {
            let count = |this: &mut Self| {
                let wanted = this.eval(&wanted.value)?;
                Ok(this.places_among(&first.value, &wanted)?.map(|places| this.population(&places)))
            };
            if let Some(count) = self.attempt(count)? {
                return Ok(Some(self.int(count)));
            }
        }
        let first = match comprehension {
            Some(_) => Val::NONE,
            None if builtin == Builtin::Len => self.glance(&first.value)?,
            None => return Ok(None),
        };
        let rest = rest.iter().map(|it| Ok((it.name.as_deref(), self.eval(&it.value)?))).collect::<Flow<Vec<_>>>()?;
        let bound = builtin.signature().bind([(None, first)].into_iter().chain(rest)).map_err(|_| Stop::Diverged)?;
        match comprehension {
            Some(_) if !bound.rest.is_empty() => Ok(None),
            Some(comprehension) => {
                self.begin(comprehension).and_then(|source| self.reduce(builtin, &source, &bound)).map(Some)
            }
            None => self.builtin(builtin, bound).map(Some),
        }
    }

    fn argument<'e>(&mut self, argument: &'e Argument, may_be_inout: bool) -> Flow<Given<'e>> {
        let place = (may_be_inout && argument.source == tree::Source::Place)
            .then(|| self.place(&argument.value))
            .transpose()?;
        let val = match &place {
            Some(place) => self.read(place)?,
            None => self.eval(&argument.value)?,
        };
        Ok(Given { name: argument.name.as_deref(), val, source: argument.source, place })
    }

    pub fn call_on(&mut self, function: &Val, val: Val) -> Flow {
        self.call_value(function, vec![Given::temporary(val)])
    }

    fn call_value(&mut self, callee: &Val, arguments: Vec<Given>) -> Flow {
        match &callee.ty {
            Type::Product(Shape::Closure(id), _) if self.scope.inlined_calls < MOST_INLINED / 4 => {
                let mut captures = self.parts(callee);
                let function = &self.program.functions[*id];
                let fields = captures.split_off(function.captures.len());
                return self.call_function(*id, captures, function.reads_state.then_some(fields), arguments);
            }
            Type::Const(Value::Function(function)) => match function.callable {
                Callable::Builtin(index) => {
                    let builtin = TABLE[index].builtin;
                    let bound = builtin.signature().bind(arguments.into_iter().map(|given| (given.name, given.val)));
                    return self.builtin(builtin, bound.map_err(|_| Stop::Diverged)?);
                }
                Callable::Defined(id) if self.scope.inlined_calls < MOST_INLINED / 4 => {
                    let is_ours = |part: &Part| {
                        std::sync::Arc::ptr_eq(&part.variant.settings, &self.context.variant.settings)
                            && !self.program.functions[id].reads_state
                            && self.family.is_none()
                    };
                    if function.context.as_ref().is_none_or(is_ours) {
                        return self.call_function(
                            id,
                            function.captures.iter().cloned().map(Val::of).collect(),
                            None,
                            arguments,
                        );
                    }
                }
                Callable::Defined(_) | Callable::Parsed => {}
            },
            _ => {}
        }
        let are_temporary = arguments.iter().all(|given| given.source == tree::Source::Temporary);
        self.call_at_run_time(callee.clone(), arguments, move |machine, callee, given| {
            if !are_temporary && machine.takes_inout(callee) {
                bail!("a helper cannot write an argument back");
            }
            machine.apply(callee, given)
        })
    }

    fn call_at_run_time(
        &mut self,
        callee: Val,
        arguments: Vec<Given>,
        call: impl Fn(&mut Machine, &Value, Vec<(Option<&str>, Value)>) -> Result<Value> + Send + Sync + 'static,
    ) -> Flow {
        let names: Vec<Option<String>> = arguments.iter().map(|given| given.name.map(str::to_owned)).collect();
        let vals: Vec<_> = [callee].into_iter().chain(arguments.into_iter().map(|given| given.val)).collect();
        self.apply_plainly(&vals, Type::Boxed, move |machine, values| {
            call(machine, &values[0], names.iter().map(Option::as_deref).zip(values[1..].iter().cloned()).collect())
        })
    }

    /// `fields` are those that a closure copied. Without them, the function sees the state as it is.
    fn call_function(
        &mut self,
        id: FunctionId,
        captures: Vec<Val>,
        fields: Option<Vec<Val>>,
        arguments: Vec<Given>,
    ) -> Flow {
        let function = &self.program.functions[id];
        if function.is_memo {
            let callee = Val::product(Shape::Closure(id), captures);
            return self.call_at_run_time(callee, arguments, |machine, callee, given| machine.apply(callee, given));
        }
        let positional =
            arguments.iter().map(|given| given.name.is_none().then(|| given.val.clone())).collect::<Option<_>>();
        let pure = positional.and_then(|vals| self.pure_call(id, &captures, vals, fields.as_deref()));
        let inline = |this: &mut Self| this.inline(id, captures, fields, arguments);
        match pure {
            Some(call) => self.call_once(call, inline),
            None => inline(self),
        }
    }

    pub fn make_call(&mut self, PureCall { function, captures, arguments, fields }: PureCall) -> Flow {
        self.call_function(function, captures, fields, arguments.into_iter().map(Given::temporary).collect())
    }

    fn inline(&mut self, id: FunctionId, captures: Vec<Val>, fields: Option<Vec<Val>>, arguments: Vec<Given>) -> Flow {
        let function = &self.program.functions[id];
        if self.scope.inlined_calls == MOST_INLINED {
            return Err(Stop::Refused(mistake!("calls nest more than {MOST_INLINED} deep here").at(self.span)));
        }
        let bound = function
            .signature
            .bind(arguments.into_iter().map(|given| (given.name, given)))
            .map_err(|_| Stop::Diverged)?;
        let top = self.env.slots.len();
        let mut scope = Scope { inlined_calls: self.scope.inlined_calls + 1, ..self.scope };
        if let Some(fields) = fields {
            scope.state = self.push_state(fields);
        }
        let (result, changed) = self.with_scope(scope, |this| {
            this.in_frame(function.code.slots, |this| {
                function.captures.iter().zip(captures).for_each(|(slot, val)| this.set(this.scope.frame + slot, val));
                let places = this.fill_parameters(function, bound)?;
                let result = if function.is_recursive { this.recurse(id) } else { this.body(function) }?;
                Ok((result, places.into_iter().map(|(slot, place)| (place, this.get(slot))).collect::<Vec<_>>()))
            })
        })?;
        self.env.slots.truncate(top);
        changed.into_iter().try_for_each(|(place, val)| self.write(&place, val)).map(|()| result)
    }

    fn fill_parameters(&mut self, function: &Function, bound: Bound<Given>) -> Flow<Vec<(usize, Place)>> {
        let mut places = Vec::new();
        for ((given, default), (at, formal)) in
            bound.slots.into_iter().zip(&function.defaults).zip(function.signature.parameters.iter().enumerate())
        {
            let val = match given {
                Some(given) if formal.is_inout => {
                    given.source.admit_inout().map_err(|_| Stop::Diverged)?;
                    places.extend(given.place.map(|place| (self.scope.frame + at, place)));
                    given.val
                }
                Some(given) => given.val,
                None => self.eval(default.as_ref().ok_or(Stop::Diverged)?)?,
            };
            self.set(self.scope.frame + at, val);
        }
        Ok(places)
    }

    pub fn body(&mut self, function: &Function) -> Flow {
        self.joined(|this, end| {
            this.with_scope(Scope { on_return: Some(end), ..this.scope }, |this| this.eval(&function.code.body))
        })
    }
}
