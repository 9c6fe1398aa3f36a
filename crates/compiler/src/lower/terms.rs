//! Pure terms, which are calls of functions and comprehensions that change nothing.
//!
//! One whose inputs have few values is computed before play, for all of them. A call that has been made with the same
//! inputs is not made again, and one whose inputs a loop leaves alone is made before the loop.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use hissho_base::{Result, Span};
use hissho_language::check::tree::{Expr, FunctionId};
use hissho_language::interp::Machine;
use hissho_language::value::{Kind, State, Value};

use super::apply::{BITS_TABLE, Entries, LARGEST_TABLE, QUICK_TABLE, has_bits};
use super::boards::board_only;
use super::uses::{Need, Uses};
use super::val::Val;
use super::{Flow, Lowerer};
use crate::ir::decision::Decisions;
use crate::ir::pattern::Pattern;
use crate::ir::{BlockId, Checkpoint, Interval, Word};
use crate::types::{Shape, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Term {
    Function(FunctionId),
    /// By its place and its address. Either alone could be another's, once a REPL has added to the program.
    Expression(u32, u32, usize),
}

impl Term {
    fn of(expr: &Expr) -> Term {
        Term::Expression(expr.span.start, expr.span.end, std::ptr::from_ref(expr).addr())
    }
}

/// All that a table depends on besides its term.
#[derive(PartialEq)]
struct Setting {
    turn: usize,
    types: Vec<Type>,
    /// Each is a constant, or the number of an unknown.
    words: Vec<Result<i64, usize>>,
    ranges: Vec<Interval>,
}

#[derive(Default)]
pub struct Terms {
    uses: HashMap<Term, Rc<Uses>>,
    pub calls: Vec<MadeCall>,
    /// By the interpreter.
    pub steps_taken: u64,
    /// The tests that could not be made into masks.
    pub unsliceable: Vec<Span>,
}

/// It has no entries if they were beyond the budget.
type Tabulation = (Setting, Option<Entries>);

/// What is kept from one routine of a variant to the next. Within one too, each turn, call and attempt at a loop is
/// lowered anew.
#[derive(Default)]
pub struct Precomputed {
    tables: RefCell<HashMap<Term, Vec<Tabulation>>>,
    pub(super) decisions: RefCell<HashMap<Pattern, Arc<Decisions>>>,
}

/// A function with all that it reads.
#[derive(Clone)]
pub struct PureCall {
    pub function: FunctionId,
    pub captures: Vec<Val>,
    pub arguments: Vec<Val>,
    pub fields: Option<Vec<Val>>,
}

pub struct MadeCall {
    call: PureCall,
    turn: usize,
    result: Val,
    first_block: BlockId,
    last_block: BlockId,
    has_branches: bool,
    may_fail: bool,
}

impl PureCall {
    fn inputs(&self) -> impl Iterator<Item = &Val> {
        self.captures.iter().chain(&self.arguments).chain(self.fields.iter().flatten())
    }
}

impl<'a> Lowerer<'a> {
    pub fn uses_of(&mut self, expr: &Expr) -> Rc<Uses> {
        let term = Term::of(expr);
        self.terms.uses.entry(term).or_insert_with(|| Uses::of(self.program, [expr]).into()).clone()
    }

    fn uses_of_function(&mut self, id: FunctionId) -> Rc<Uses> {
        let uses = || Uses::of(self.program, self.program.functions[id].expressions()).into();
        self.terms.uses.entry(Term::Function(id)).or_insert_with(uses).clone()
    }

    /// The fields, with a constant in place of what is not read. Nothing if one that is read lies in memory.
    fn fields_for(&mut self, uses: &Uses, copied: Option<&[Val]>) -> Option<Vec<Val>> {
        let count = self.game.fields.len();
        let field = |index: usize| {
            let Some(&need) = uses.fields.get(&index) else { return Some(Val::NONE) };
            let val = copied.map_or_else(|| self.peek(self.scope.state + index), |fields| fields[index].clone());
            let is_board_enough = need == Need::Board || need == Need::Membership && val.is(Kind::Grid);
            board_only(&val).filter(|_| is_board_enough).or(Some(val)).filter(|val| !val.points_elsewhere())
        };
        (0..count).map(field).collect()
    }

    /// `copied` are the fields that a closure holds.
    pub fn pure_call(
        &mut self,
        id: FunctionId,
        captures: &[Val],
        arguments: Vec<Val>,
        copied: Option<&[Val]>,
    ) -> Option<PureCall> {
        let function = &self.program.functions[id];
        let uses = self.uses_of_function(id);
        if uses.acts || function.signature.has_inout() || captures.iter().chain(&arguments).any(Val::points_elsewhere) {
            return None;
        }
        let fields = if function.reads_state { Some(self.fields_for(&uses, copied)?) } else { None };
        Some(PureCall { function: id, captures: captures.to_vec(), arguments, fields })
    }

    /// From a table, or from the same call before. Otherwise `inline` lowers it.
    pub fn call_once(&mut self, call: PureCall, inline: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let is_same = |made: &&MadeCall| {
            (made.call.function, made.turn) == (call.function, self.scope.turn)
                && made.call.inputs().eq(call.inputs())
                && self.ir.dominates(made.last_block, self.ir.current)
        };
        if let Some(made) = self.terms.calls.iter().rev().find(is_same) {
            return Ok(self.refined(made.result.clone()));
        } else if let Some(result) = self.tabulate_call(&call)? {
            return Ok(result);
        }
        let before = self.ir.checkpoint();
        let first_block = self.ir.current;

        let result = inline(self)?;
        if !result.points_elsewhere() {
            self.terms.calls.push(MadeCall {
                call,
                turn: self.scope.turn,
                result: result.clone(),
                first_block,
                last_block: self.ir.current,
                has_branches: self.ir.has_branched_since(before, first_block),
                may_fail: self.ir.may_fail_since(before),
            });
        }
        Ok(result)
    }

    /// Of the calls from number `first` on, the costly ones that could be made at `outside`. Those at the head of a loop would be
    /// made anyway, so they may fail.
    pub fn invariant_calls(&self, first: usize, outside: Checkpoint, head: Option<BlockId>) -> Vec<PureCall> {
        let is_invariant = |made: &&MadeCall| {
            made.has_branches
                && made.turn == self.scope.turn
                && (!made.may_fail || Some(made.first_block) == head)
                && made.call.inputs().flat_map(|input| &input.words).all(|&word| self.ir.is_older(word, outside))
        };
        self.terms.calls[first..].iter().filter(is_invariant).map(|made| made.call.clone()).collect()
    }

    fn tabulate_call(&mut self, call: &PureCall) -> Flow<Option<Val>> {
        if self.is_beyond_folding(call.function) {
            return Ok(None);
        }
        let uses = self.uses_of_function(call.function);
        let copies = call.captures.iter().chain(call.fields.iter().flatten()).cloned().collect();
        let callee = Val::product(Shape::Closure(call.function), copies);
        let inputs: Vec<_> = [callee].into_iter().chain(call.arguments.iter().cloned()).collect();
        let run =
            |machine: &mut Machine, it: &[Value]| machine.apply(&it[0], it[1..].iter().map(|it| (None, it.clone())));
        self.tabulate_term(Term::Function(call.function), &uses, &inputs, &run)
    }

    /// For an expression with a loop in it.
    pub fn tabulate_expression(&mut self, expr: &Expr) -> Flow<Option<Val>> {
        let uses = self.uses_of(expr);
        let Some(fields) = self.fields_for(&uses, None).filter(|_| uses.is_pure() && self.family.is_none()) else {
            return Ok(None);
        };
        let frame = self.scope.frame;
        let size = self.env.slots.len() - frame;
        let slots: Vec<_> = uses.locals.iter().copied().filter(|slot| self.env.slots[frame + slot].is_some()).collect();
        let inputs: Vec<_> = slots.iter().map(|slot| self.peek(frame + slot)).chain(fields).collect();
        let host = self.host;
        let context = self.context.clone();
        let turn = self.scope.turn;
        let run = |outer: &mut Machine<'a>, values: &[Value]| {
            let (locals, fields) = values.split_at(slots.len());
            let mut frame = vec![Value::None; size];
            slots.iter().zip(locals).for_each(|(&slot, value)| frame[slot] = value.clone());
            let position = context.with(State { fields: fields.to_vec(), turn });
            *outer = Machine::at(host, position).with_steps(outer.steps_left());
            outer.evaluate_in(expr, frame)
        };
        self.tabulate_term(Term::of(expr), &uses, &inputs, &run)
    }

    fn tabulate_term(
        &mut self,
        term: Term,
        uses: &Uses,
        inputs: &[Val],
        run: &dyn Fn(&mut Machine<'a>, &[Value]) -> Result<Value>,
    ) -> Flow<Option<Val>> {
        // A used file's constant is evaluated only when it is needed, which may be never.
        let is_at_hand =
            !uses.names_a_game && uses.globals.iter().all(|&id| self.host.world().known_global(id).is_some());
        let most = match (uses.has_loop && is_at_hand, has_bits(inputs)) {
            (false, _) => 1,
            (true, true) => BITS_TABLE,
            // Of a range of integers, many values are never met.
            (true, false) if inputs.iter().any(|it| it.ty.any_within(&|ty| matches!(ty, Type::Int(_)))) => QUICK_TABLE,
            (true, false) => LARGEST_TABLE,
        };
        let Some(unknowns) = self.unknowns(inputs, most).filter(|_| self.line_watch.is_none() || !uses.asks_for_line)
        else {
            return Ok(None);
        };
        let number =
            |word: &Word| word.known().ok_or_else(|| unknowns.words.iter().take_while(|it| *it != word).count());
        let setting = Setting {
            turn: self.scope.turn,
            types: inputs.iter().map(|input| input.ty.clone()).collect(),
            words: inputs.iter().flat_map(|input| &input.words).map(number).collect(),
            ranges: unknowns.ranges.clone(),
        };
        let tables = &self.precomputed.tables;
        let known = tables
            .borrow()
            .get(&term)
            .and_then(|all| all.iter().find(|table| table.0 == setting))
            .map(|it| it.1.clone());
        let entries = known.unwrap_or_else(|| {
            let entries = self.entries(inputs, &unknowns, run);
            tables.borrow_mut().entry(term).or_default().push((setting, entries.clone()));
            entries
        });
        entries.map(|entries| self.entry_for(&unknowns, entries)).transpose()
    }
}
