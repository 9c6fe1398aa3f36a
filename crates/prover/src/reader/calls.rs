//! Reads calls. A function that depends on the position is read anew at each.

use hissho_language::check::tree::{Argument, Call, Callee, Function, FunctionId, Source};
use hissho_language::value::Value;

use super::access::Place;
use super::{Exit, Flow, Reader, Term, UNREADABLE};

pub(super) type Named<'c> = (Option<&'c str>, Term);

impl Reader<'_> {
    pub(super) fn call(&mut self, call: &Call) -> Flow {
        let held = if let Callee::Value(callee) = &call.callee { self.eval(callee)? } else { Term::Unreadable };
        let functions = &self.host.world().program.functions;
        let has_inout = matches!(call.callee, Callee::Function(id) if functions[id].signature.has_inout());
        let read = call.arguments.iter().map(|argument| self.argument(argument, has_inout));
        let (arguments, places): (Vec<_>, Vec<_>) = read.collect::<Flow<_>>()?;
        let may_be_position = |term: &Term| match term {
            Term::Known(_) | Term::Cases(_) => !term.is_always(|value| !matches!(value, Value::Position(_))),
            _ => matches!(term, Term::Unreadable),
        };
        match &call.callee {
            _ if call.method.is_some() && may_be_position(&arguments[0].1) => Err(UNREADABLE),
            Callee::Builtin(builtin) => self.builtin(*builtin, arguments),
            Callee::Function(id) if is_for_the_interpreter(&functions[*id], &arguments) => {
                self.run_function(*id, arguments)
            }
            Callee::Function(id) => self.inline(&functions[*id], arguments, places),
            Callee::Value(_) => self.apply(held.known().ok_or(UNREADABLE)?, arguments),
            Callee::Game(_) => Err(UNREADABLE),
        }
    }

    fn argument<'c>(&mut self, argument: &'c Argument, may_be_inout: bool) -> Flow<(Named<'c>, Option<Place>)> {
        let is_place = may_be_inout && argument.source == Source::Place;
        let place = if is_place { Some(self.locate(&argument.value)?) } else { None };
        let term = if let Some(place) = &place { self.read(place)? } else { self.eval(&argument.value)? };
        Ok(((argument.name.as_deref(), term), place))
    }

    fn inline(&mut self, function: &Function, arguments: Vec<Named>, places: Vec<Option<Place>>) -> Flow {
        let given = arguments.into_iter().zip(places).map(|((name, term), place)| (name, (term, place)));
        let bound = function.signature.bind(given).map_err(|_| Exit::Gone)?;
        let mut written_back = Vec::new();
        let (result, parameters) = self.in_frame(vec![Term::Unreadable; function.code.slots], |this| {
            for (slot, (given, default)) in bound.slots.into_iter().zip(&function.defaults).enumerate() {
                let (term, place) = match given {
                    Some(given) => given,
                    None => (this.eval(default.as_ref().ok_or(UNREADABLE)?)?, None),
                };
                this.store.locals[slot] = term;
                written_back
                    .extend(place.filter(|_| function.signature.parameters[slot].is_inout).map(|it| (slot, it)));
            }
            this.eval(&function.code.body)
        })?;
        written_back.into_iter().try_for_each(|(slot, place)| self.write(&place, parameters[slot].clone()))?;
        Ok(result)
    }

    fn run_function(&self, id: FunctionId, arguments: Vec<Named>) -> Flow {
        self.apply(&self.interpreted(|machine| Ok(machine.closure(id, Vec::new())))?, arguments)
    }

    /// Calls a function that is known, and so does not depend on the position.
    fn apply(&self, callee: &Value, arguments: Vec<Named>) -> Flow {
        if self.interpreted(|machine| Ok(machine.takes_inout(callee).into()))? == true.into() {
            return Err(UNREADABLE);
        }
        let (names, terms): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
        self.lift(&terms, |machine, values| machine.apply(callee, names.iter().copied().zip(values.iter().cloned())))
    }
}

fn is_for_the_interpreter(function: &Function, arguments: &[Named]) -> bool {
    let is_pure = !function.reads_state && !function.acts && !function.signature.has_inout();
    is_pure && (function.is_recursive || arguments.iter().all(|argument| argument.1.known().is_some()))
}
