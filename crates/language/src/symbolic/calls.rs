//! Calls along one path. What has only known arguments is left to the interpreter.

use super::evaluator::Evaluator;
use super::opaque::{Operation, is_best_called};
use super::recogniser::Recogniser;
use super::values::{Flow, NONE, Stop, Symbolic, unreadable};
use crate::check::table::TABLE;
use crate::check::tree::{Call, Callee, FunctionId};
use crate::value::{Callable, Kind, Value};

const DEEPEST_CALLS: usize = 200;

pub type Arguments<'n> = Vec<(Option<&'n str>, Symbolic)>;

impl Evaluator<'_> {
    pub fn closure(&self, id: FunctionId, slots: &[usize]) -> Symbolic {
        let captures: Vec<_> = slots.iter().map(|&slot| self.frame[slot].clone()).collect();
        match Symbolic::all_known(&captures).filter(|_| !self.host.world().program.functions[id].needs_game) {
            Some(values) => Symbolic::Known(self.machine().closure(id, values)),
            None => Symbolic::Closure(id, captures, self.fields.clone()),
        }
    }

    pub fn call(&mut self, call: &Call) -> Flow {
        let callee = match &call.callee {
            Callee::Value(callee) => self.eval(callee)?,
            Callee::Function(id) => self.closure(*id, &[]),
            Callee::Builtin(_) => NONE,
            Callee::Game(_) => return Err(unreadable("a position within the rules")),
        };
        let mut arguments = Arguments::new();
        for argument in &call.arguments {
            arguments.push((argument.name.as_deref(), self.eval(&argument.value)?));
        }
        match (&call.callee, &callee) {
            _ if call.method.is_some() && arguments[0].1.kind() == Kind::Position => {
                Err(unreadable("a position within the rules"))
            }
            (Callee::Builtin(builtin), _) => self.builtin(*builtin, arguments),
            // A game's own function works on the fields themselves.
            (Callee::Function(id), Symbolic::Closure(..)) => self.inline(*id, Vec::new(), arguments),
            _ => self.apply(&callee, arguments),
        }
    }

    pub fn apply(&mut self, callee: &Symbolic, arguments: Arguments) -> Flow {
        let function = match callee {
            Symbolic::Known(function) => function,
            Symbolic::Closure(id, captures, fields) => {
                let current = std::mem::replace(&mut self.fields, fields.clone());
                let result = self.inline(*id, captures.clone(), arguments);
                self.fields = current;
                return result;
            }
            _ => return Err(unreadable("a call of this")),
        };
        if self.machine().takes_inout(function) {
            return Err(unreadable("a function with an `inout` parameter"));
        } else if let Some(values) = Symbolic::all_known(arguments.iter().map(|it| &it.1)) {
            return Ok(Symbolic::Known(self.machine().apply(function, arguments.iter().map(|it| it.0).zip(values))?));
        } else if let Some(recogniser) = function.view::<Recogniser>() {
            return recogniser.read(self, arguments);
        }
        let Value::Function(function) = function else { return Err(unreadable("a call of this")) };
        match function.callable {
            Callable::Builtin(index) => self.builtin(TABLE[index].builtin, arguments),
            Callable::Defined(id) if function.context.is_none() => {
                self.inline(id, function.captures.iter().cloned().map(Symbolic::Known).collect(), arguments)
            }
            Callable::Defined(_) => Err(unreadable("a function of another position")),
            Callable::Parsed => self.host.world().with_parsed(&function.label, |host, function| {
                let path = std::mem::take(&mut self.path);
                let mut inner = Evaluator { path, steps: self.steps.clone(), ..Evaluator::new(host) };
                let result = inner.apply(&Symbolic::Known(function.clone()), arguments);
                self.path = inner.path;
                match result {
                    Err(Stop::Fault(error)) => Err(error),
                    result => Ok(result),
                }
            })?,
        }
    }

    pub fn nested(&mut self, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        if self.calls == DEEPEST_CALLS {
            return Err(unreadable("a recursion without a small bound"));
        }
        self.calls += 1;
        let result = work(self);
        self.calls -= 1;
        result
    }

    fn inline(&mut self, id: FunctionId, captures: Vec<Symbolic>, arguments: Arguments) -> Flow {
        let function = &self.host.world().program.functions[id];
        if function.signature.has_inout() {
            return Err(unreadable("a function with an `inout` parameter"));
        }
        if self.opaques.is_some()
            && arguments.iter().all(|it| it.0.is_none())
            && is_best_called(function)
            && let Some(captures) = Symbolic::all_known(&captures)
        {
            let callee = self.machine().closure(id, captures);
            if let Some(values) = Symbolic::all_known(arguments.iter().map(|it| &it.1)) {
                return Ok(Symbolic::Known(self.machine().apply(&callee, values.into_iter().map(|it| (None, it)))?));
            }
            let callee = Symbolic::Known(callee);
            let all: Vec<_> = [&callee].into_iter().chain(arguments.iter().map(|it| &it.1)).collect();
            if let Some(result) = self.opaque(Operation::Call, &all)? {
                return Ok(result);
            }
        }
        let bound = function.signature.bind(arguments)?;
        let work = |this: &mut Self| {
            function.captures.iter().zip(captures).for_each(|(&slot, value)| this.frame[slot] = value);
            for (slot, (given, default)) in bound.slots.into_iter().zip(&function.defaults).enumerate() {
                this.frame[slot] = match (given, default) {
                    (None, Some(default)) => this.eval(default)?,
                    (given, _) => given.unwrap_or(NONE),
                };
            }
            this.eval(&function.code.body)
        };
        match self.nested(|this| this.in_frame(Vec::new(), function.code.slots, work)) {
            Err(Stop::Return(value)) => Ok(*value),
            result => result,
        }
    }
}
