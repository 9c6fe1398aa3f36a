//! Recursive functions, as real ones. Their types are found as a loop's are: by a guess that widens until it holds.
//!
//! Arguments and results pass through the caller's scratch space.

use hissho_language::check::tree::FunctionId;

use super::control::unless_diverged;
use super::val::Val;
use super::{Flow, Lowerer, RUNTIME, Scope, Stop};
use crate::ir::{Callee, DONE, Word};
use crate::runtime::Register;
use crate::types::{Shape, Type};

/// The status of a call in which a `require` failed.
const ILLEGAL: i64 = 2;

const CALLERS_SCRATCH: Word = Word::Argument(1);

/// A function that is being lowered.
pub struct Recursion {
    function: FunctionId,
    /// Its index in the unit.
    index: usize,
    inputs: Vec<Type>,
    /// The result and then the slots that it may change. There are none until some path is seen to return.
    outputs: Option<Vec<Type>>,
    round: usize,
    has_widened: bool,
}

/// Says whether any had to grow.
fn widen(types: &mut [Type], vals: &[Val], round: usize) -> bool {
    types.iter_mut().zip(vals).fold(false, |has_widened, (ty, val)| {
        let wider = ty.widened(&val.ty, round);
        (std::mem::replace(ty, wider.clone()) != wider) | has_widened
    })
}

impl Lowerer<'_> {
    /// The slots that a call reads, and those that it may change.
    fn slots_used_by(&self, id: FunctionId) -> (Vec<usize>, Vec<usize>) {
        let function = &self.program.functions[id];
        let frame = self.scope.frame;
        let state = |is_used: bool| (self.scope.state..self.gain_slot() + 2).filter(move |_| is_used);
        let parameters = function.signature.parameters.iter().zip(frame..);
        let changed = parameters.clone().filter(|(formal, _)| formal.is_inout).map(|(_, slot)| slot);
        let read = parameters.map(|(_, slot)| slot).chain(function.captures.iter().map(|slot| frame + slot));
        (
            read.chain(state(function.reads_state || function.acts)).collect(),
            changed.chain(state(function.acts)).collect(),
        )
    }

    /// Calls a function whose frame has been filled.
    pub fn recurse(&mut self, id: FunctionId) -> Flow {
        let (read, changed) = self.slots_used_by(id);
        let inputs: Vec<_> = read.into_iter().map(|slot| self.get(slot)).collect();
        let (index, types, outputs) = match self.recursions.iter_mut().find(|it| it.function == id) {
            Some(open) => {
                open.has_widened |= widen(&mut open.inputs, &inputs, open.round);
                (open.index, open.inputs.clone(), open.outputs.clone())
            }
            None => self.define(id, &inputs).map(|it| (it.index, it.inputs, it.outputs))?,
        };
        let words = self.all_words_as(inputs.iter().zip(&types))?;
        self.store(Word::Scratch, &words);
        // The callee may take from the arena, even if it has not been lowered that far yet.
        self.allocations += 1;
        let status = self.ir.call(Callee::Function(index), [RUNTIME, Word::Scratch, 0.into(), 0.into()]);
        if self.program.functions[id].acts {
            let is_illegal = self.ir.equal(status, ILLEGAL);
            self.when(is_illegal, |this| this.go_to(this.scope.next_move, Val::NONE))?;
        }
        self.ir.fail_if(status)?;
        let mut results = self.load_all(Word::Scratch, &outputs.ok_or(Stop::Diverged)?).into_iter();
        let result = results.next().ok_or(Stop::Diverged)?;
        changed.into_iter().zip(results).for_each(|(slot, val)| self.set(slot, val));
        Ok(result)
    }

    fn load_all(&mut self, address: Word, types: &[Type]) -> Vec<Val> {
        // A closure is the one product that never comes out as a constant.
        let all = self.load(address, &Type::Product(Shape::Closure(0), types.into()));
        self.parts(&all)
    }

    fn define(&mut self, function: FunctionId, inputs: &[Val]) -> Flow<Recursion> {
        let inputs = inputs.iter().map(|val| val.ty.clone()).collect();
        self.recursions.push(Recursion { function, index: 0, inputs, outputs: None, round: 0, has_widened: false });
        let at = self.recursions.len() - 1;
        let defined = self.retry(|this, round| {
            let caller = this.ir.current;
            let env = std::mem::take(&mut this.env);
            let open = &mut this.recursions[at];
            open.index = this.ir.new_function();
            open.round = round.saturating_sub(1);
            open.has_widened = false;
            let scope = Scope {
                turn: this.scope.turn,
                inlined_calls: this.scope.inlined_calls,
                copies: 1,
                rounds: this.charged_scope().rounds,
                ..Scope::default()
            };
            unless_diverged(this.with_scope(scope, |this| this.routine(at)))?;
            this.ir.current = caller;
            this.env = env;
            Ok((!this.recursions[at].has_widened).then_some(()))
        });
        let recursion = self.recursions.pop().ok_or(Stop::Diverged);
        defined.and(recursion)
    }

    pub fn guard_stack(&mut self) -> Flow<()> {
        let floor = self.register(Register::StackFloor);
        let is_too_deep = self.ir.below(Word::Scratch, floor);
        Ok(self.ir.fail_if(is_too_deep)?)
    }

    fn routine(&mut self, at: usize) -> Flow<()> {
        let id = self.recursions[at].function;
        let types = self.recursions[at].inputs.clone();
        let function = &self.program.functions[id];
        self.guard_stack()?;
        self.charge(1.into())?;
        self.env.slots.resize(self.gain_slot() + 2, None);
        self.skippable(|this, illegal| {
            this.scope.next_move = Some(illegal);
            this.in_frame(function.code.slots, |this| {
                let (read, changed) = this.slots_used_by(id);
                read.into_iter()
                    .zip(this.load_all(CALLERS_SCRATCH, &types))
                    .for_each(|(slot, val)| this.set(slot, val));
                let result = this.body(function)?;
                let outputs: Vec<_> =
                    [result].into_iter().chain(changed.into_iter().map(|slot| this.get(slot))).collect();
                this.give_back(at, &outputs)
            })
        })?;
        Err(self.ir.finish(ILLEGAL.into()).into())
    }

    fn give_back(&mut self, at: usize, outputs: &[Val]) -> Flow<()> {
        let open = &mut self.recursions[at];
        let types = open.outputs.get_or_insert_with(|| vec![Type::Never; outputs.len()]);
        open.has_widened |= widen(types, outputs, open.round);
        let types = types.clone();
        let words = self.all_words_as(outputs.iter().zip(&types))?;
        self.ir.scratch_words = self.ir.scratch_words.max(words.len());
        self.store(CALLERS_SCRATCH, &words);
        Err(self.ir.finish(DONE.into()).into())
    }
}
