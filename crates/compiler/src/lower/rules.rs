//! Lowers a game's moves and endings. What becomes of each child is up to a [`Sink`].

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use hissho_language::check::tree::{Code, Ending, Expr, Move, Pattern, Terminal};
use hissho_language::interp::players;
use hissho_language::value::{Kind, Value};
use hissho_rules::MoveId;

use super::choices::Choices;
use super::expressions::is_inert;
use super::iterate::{Body, Source, conjuncts};
use super::statements::SCORES;
use super::uses::Uses;
use super::val::Val;
use super::{Flow, Lowerer, Scope, Stop};
use crate::ir::{Interval, Op, Word};
use crate::runtime::Register;
use crate::types::{Domain, Type};

/// Takes the children of a position. When it is called, the state and the turn are the child's.
pub trait Sink {
    fn child(&self, lowerer: &mut Lowerer, is_again: bool) -> Flow<()>;
    /// For a sink that wants ids: the one that it wants, or -1 for all.
    fn wanted_id(&self) -> Option<Word> {
        None
    }

    /// The slot of an integer that each child changes. Knowing it spares the loops over moves a second lowering.
    fn tally(&self) -> Option<usize> {
        None
    }

    /// Gives what the first part needs to know of those before it.
    fn begin_split(&self, _: &mut Lowerer) -> Val {
        Val::of(0i64)
    }

    /// Unless a sink takes parts, the code fails.
    fn part(&self, _: &mut Lowerer, _so_far: Val) -> Flow {
        Err(Stop::Diverged)
    }

    fn end_split(&self, _: &mut Lowerer, _all: Val) -> Flow<()> {
        Err(Stop::Diverged)
    }
}

impl<'a> Lowerer<'a> {
    /// Gives the slot of the first field.
    pub fn push_state(&mut self, fields: Vec<Val>) -> usize {
        let state = self.env.slots.len();
        self.env.slots.extend(fields.into_iter().chain([Val::of(0i64), Val::of(false)]).map(Some));
        state
    }

    pub fn fields(&mut self) -> Vec<Val> {
        (self.scope.state..self.gain_slot()).map(|slot| self.get(slot)).collect()
    }

    /// Lowers with a copy of the state, whose changes reach no join outside.
    pub fn on_copy<T>(&mut self, fields: Vec<Val>, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let state = self.push_state(fields);
        let result = self.with_scope(Scope { state, ..self.scope }, lower)?;
        self.env.slots.truncate(state);
        Ok(result)
    }

    pub fn run(&mut self, code: &Code) -> Flow {
        self.in_frame(code.slots, |this| this.until_return(&code.body))
    }

    fn until_return(&mut self, body: &Expr) -> Flow {
        self.joined(|this, end| this.with_scope(Scope { on_return: Some(end), ..this.scope }, |this| this.eval(body)))
    }

    /// Lowers `ended`, which must jump away, for each way that a terminal rule can end the game. Goes on where none
    /// does.
    pub fn ending(&mut self, ended: &mut dyn FnMut(&mut Self, Word) -> Flow<()>) -> Flow<()> {
        self.first_that_holds(&self.game.terminals, ended)
    }

    /// The same for any rules with results.
    pub fn first_that_holds(
        &mut self,
        rules: &[Terminal],
        ended: &mut dyn FnMut(&mut Self, Word) -> Flow<()>,
    ) -> Flow<()> {
        for terminal in rules {
            let holds = self.run(&terminal.condition).and_then(|holds| self.bool_word(&holds))?;
            self.when(holds, |this| this.result(&terminal.ending).and_then(|value| ended(this, value)))?;
        }
        Ok(())
    }

    pub fn result(&mut self, ending: &Ending) -> Flow<Word> {
        let value = match ending {
            Ending::Fixed(value) => (*value).into(),
            Ending::Unknown => 0.into(),
            Ending::If(condition, branches) => {
                let holds = self.run(condition).and_then(|holds| self.bool_word(&holds))?;
                let branch = |this: &mut Self, at: usize| this.result(&branches[at]).map(|value| this.int(value));
                let value = self.choose(holds, |this| branch(this, 0), |this| branch(this, 1))?;
                self.int_word(&value)?
            }
            Ending::Score(code) => self.run(code).and_then(|points| self.words_as(&points, &Type::Int(SCORES)))?[0],
            Ending::For(code, value) => {
                let player = self.run(code)?;
                let players = players(&self.game.header).map(Value::from);
                let both = Domain::sorted(players.clone(), 2).ok_or(Stop::Diverged)?;
                let index = self.words_as(&player, &Type::Choice(both.clone()))?[0];
                let is_mover = self.ir.equal(index, both.find(&players[self.scope.turn]).unwrap_or(0) as i64);
                self.ir.select(is_mover, (*value).into(), (-value).into())
            }
        };
        Ok(if self.game.features.split.is_some() { self.ir.require(value, Interval::point(-1))? } else { value })
    }

    /// Gives every child to the sink, and says whether there was one.
    pub fn moves(&mut self) -> Flow<Word> {
        let has_moved = self.push(Val::of(false));
        let wanted = self.sink.as_ref().and_then(|sink| sink.wanted_id());
        for is_fallback in [false, true] {
            let rules = self.game.moves.iter().enumerate().filter(|(_, rule)| rule.is_fallback == is_fallback);
            let so_far = self.get(has_moved);
            let mut are_offered = self.bool_word(&so_far).map(|so_far| self.ir.not(so_far))?;
            // Where moves were skipped, nobody knows whether one of them was legal.
            if let Some(wanted) = wanted.filter(|_| is_fallback) {
                let are_all_wanted = self.ir.less(wanted, 0);
                are_offered = self.ir.and(are_offered, are_all_wanted);
            }
            self.only_if(if rules.clone().next().is_some() { are_offered } else { 0.into() }, |this| {
                rules.into_iter().try_for_each(|(index, rule)| this.moves_of(index, rule, has_moved))
            })?;
        }
        let has_moved = self.pop(has_moved);
        self.bool_word(&has_moved)
    }

    /// Those of one declaration. Each sets the slot `has_moved`.
    pub fn moves_of(&mut self, index: usize, rule: &Move, has_moved: usize) -> Flow<()> {
        let wanted = self.sink.as_ref().and_then(|sink| sink.wanted_id());
        let scope = Scope { has_moved, move_id: wanted.map(|_| (index as i64).into()), ..self.scope };
        self.move_to(rule.span);
        let tests: Vec<_> = rule.condition.iter().flat_map(conjuncts).collect();
        self.with_scope(scope, |this| this.in_frame(rule.slots, |this| this.list(rule, &rule.arguments, &tests)))
    }

    /// `tests` are what is left of the move's condition.
    fn list(&mut self, rule: &Move, arguments: &[(Pattern, Expr)], tests: &[&Expr]) -> Flow<()> {
        self.reclaiming(|this| {
            let Some(((pattern, collection), rest)) = arguments.split_first() else {
                return this.try_move(rule, tests);
            };
            let (ready, tests) = tests.split_at(this.ready_before(arguments, tests)?);
            let holds = this.all_hold(ready)?;
            this.only_if(holds, |this| {
                let source = this.source(collection)?;
                let (ready, later) = tests.split_at(this.ready_before(rest, tests)?);
                let mut tests = ready.to_vec();
                let narrowed = this.narrowed(&source, pattern, &mut tests)?;
                tests.extend(later);
                this.move_to(collection.span);
                let source = narrowed.as_ref().unwrap_or(&source);
                match this.choices(source, pattern, rest, &tests)? {
                    Some(choices) => this.list_choices(rule, arguments, &choices),
                    None => this.each_argument(source, pattern, &mut |this, _| this.list(rule, rest, &tests)),
                }
            })
        })
    }

    fn each_argument(&mut self, source: &Source, pattern: &Pattern, body: Body<'_, 'a>) -> Flow<()> {
        let with_item = &mut |this: &mut Self, item: Val| {
            let move_id = this.scope.move_id.map(|id| this.with_argument(id, &item));
            this.with_scope(Scope { move_id, lists_moves: false, ..this.scope }, |this| {
                this.bind(pattern, item.clone())?;
                body(this, item)
            })
        };
        self.with_scope(Scope { lists_moves: true, ..self.scope }, |this| this.each(source, with_item))
    }

    fn list_choices(&mut self, rule: &Move, arguments: &[(Pattern, Expr)], choices: &Choices) -> Flow<()> {
        let with_row = |this: &mut Self, row: &[Value]| {
            let mut move_id = this.scope.move_id;
            for ((pattern, _), item) in arguments[1..].iter().zip(row) {
                let item = Val::of(item.clone());
                move_id = move_id.map(|id| this.with_argument(id, &item));
                this.bind(pattern, item)?;
            }
            this.with_scope(Scope { move_id, ..this.scope }, |this| this.list(rule, &[], &[]))
        };
        self.each_argument(&Source::Collection(choices.movers.clone()), &arguments[0].0, &mut |this, member| {
            let (index, _) = this.locate(&member, &choices.domain)?;
            this.copied_out(choices.masks.len(), |this| {
                choices.masks.iter().try_for_each(|(row, mask)| {
                    let is_legal = this.bit_at(mask, index);
                    this.scoped(|this| this.only_if(is_legal, |this| with_row(this, row)))
                })
            })
        })
    }

    /// How many of the first tests can come before these arguments. No mistake in their collections may go unseen by that.
    fn ready_before(&mut self, arguments: &[(Pattern, Expr)], tests: &[&Expr]) -> Flow<usize> {
        let slot = |(pattern, _): &(Pattern, Expr)| if let Pattern::Local(slot) = pattern { Some(*slot) } else { None };
        let Some(slots) = arguments.iter().map(slot).collect::<Option<BTreeSet<_>>>() else { return Ok(0) };
        let ready = tests.iter().take_while(|test| self.uses_of(test).locals.is_disjoint(&slots)).count();
        if ready == 0 || arguments.is_empty() {
            return Ok(ready);
        }
        for (_, collection) in arguments {
            let is_bound = |slot: &usize| self.env.slots[self.scope.frame + slot].is_some();
            let can_be_lowered =
                is_inert(collection) && Uses::of(self.program, [collection]).locals.iter().all(is_bound);
            let val = if can_be_lowered && !self.style.is_wary {
                self.harmless(usize::MAX, |this| this.eval(collection))?
            } else {
                None
            };
            if !val.is_some_and(|val| (val.is(Kind::List) || val.is(Kind::Set)) && !val.ty.may_be_blank()) {
                return Ok(0);
            }
        }
        Ok(ready)
    }

    fn with_argument(&mut self, id: Word, argument: &Val) -> Word {
        const SPREAD: i64 = 1021;
        let digest = |value: &Value| {
            value.to_int().unwrap_or_else(|| foldhash::fast::FixedState::default().hash_one(value) as i64)
        };
        let words = argument.constant().map_or(argument.words.clone(), |value| [digest(value).into()][..].into());
        words.into_iter().fold(id, |id, word| {
            let spread = self.ir.binary(Op::Multiply, id, SPREAD.into());
            self.ir.add(spread, word)
        })
    }

    fn try_move(&mut self, rule: &Move, tests: &[&Expr]) -> Flow<()> {
        self.skippable(|this, next| {
            if let (Some(id), Some(wanted)) = (this.scope.move_id, this.sink.as_ref().and_then(|sink| sink.wanted_id()))
            {
                let id = this.ir.and(id, i64::from(MoveId::MAX));
                // This is 0 if the two agree, and negative if all are wanted.
                let differing = this.ir.xor(id, wanted);
                let mask = this.register(Register::IdMask);
                let differing = this.ir.and(differing, mask);
                let is_other = this.ir.less(0, differing);
                this.when(is_other, |this| this.jump(next, Val::NONE))?;
            }
            let holds = this.all_hold(tests)?;
            this.unless(holds, |this| this.jump(next, Val::NONE))?;
            let fields = this.fields();
            this.with_scope(Scope { next_move: Some(next), ..this.scope }, |this| {
                this.on_copy(fields, |this| this.until_return(&rule.body).and_then(|_| this.finish_move()))
            })
        })
    }

    fn finish_move(&mut self) -> Flow<()> {
        let sink = self.sink.clone().ok_or(Stop::Diverged)?;
        let again = self.get(self.gain_slot() + 1);
        let again = if self.game.features.is_puzzle { 1.into() } else { self.bool_word(&again)? };
        self.set(self.scope.has_moved, Val::of(true));
        self.when(again, |this| sink.child(this, true).and_then(|()| this.go_to(this.scope.next_move, Val::NONE)))?;
        self.with_scope(Scope { turn: self.next_turn(), ..self.scope }, |this| sink.child(this, false))
    }

    fn next_turn(&self) -> usize {
        if self.game.header.players.is_some() { 1 - self.scope.turn } else { 0 }
    }

    pub fn split(&mut self, indices: &[usize], parts: &Expr) -> Flow<()> {
        let sink = self.sink.clone().ok_or(Stop::Diverged)?;
        let source = self.source(parts)?;
        let start = sink.begin_split(self);
        let so_far = self.push(start);
        self.each(&source, &mut |this, item| {
            let vals = if indices.len() == 1 { vec![item] } else { this.unpack(&item, indices.len())? };
            let fields = this.fields();
            this.on_copy(fields, |this| {
                indices.iter().zip(vals).try_for_each(|(&index, val)| this.write(&this.field_place(index), val))?;
                let before = this.get(so_far);
                this.with_scope(Scope { turn: this.next_turn(), ..this.scope }, |this| sink.part(this, before))
                    .map(|after| this.set(so_far, after))
            })
        })?;
        let all = self.pop(so_far);
        sink.end_split(self, all)?;
        self.set(self.scope.has_moved, Val::of(true));
        self.go_to(self.scope.next_move, Val::NONE)
    }
}
