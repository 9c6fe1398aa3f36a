//! Variables, branches, and the joins where branches meet.

use super::val::{Val, Words};
use super::{Flow, Lowerer, Stop};
use crate::ir::{BlockId, Interval, Word};
use crate::types::Type;

/// What is known at one point of the code.
#[derive(Clone, Default)]
pub struct Env {
    /// Fields, the locals of every inlined frame, and the compiler's own variables.
    pub slots: Vec<Option<Val>>,
    /// What the conditions on the way here say of some words.
    facts: Vec<(Word, Interval)>,
}

#[derive(Clone, Copy)]
pub struct Label(usize);

/// The jumps to one label. Their blocks stay open until all are known.
pub struct Arrivals {
    /// Which slots were set when the label was made. Only those outlive it.
    is_live: Vec<bool>,
    facts: Vec<(Word, Interval)>,
    jumps: Vec<Jump>,
}

struct Jump {
    block: BlockId,
    /// The live slots, and last the value.
    vals: Vec<Val>,
}

/// Lets the code go on after a branch that does not.
pub fn unless_diverged<T>(result: Flow<T>) -> Flow<Option<T>> {
    match result {
        Err(Stop::Diverged) => Ok(None),
        result => result.map(Some),
    }
}

impl Lowerer<'_> {
    pub fn push(&mut self, val: Val) -> usize {
        self.env.slots.push(Some(val));
        self.env.slots.len() - 1
    }

    /// Removes this slot and all above it.
    pub fn pop(&mut self, slot: usize) -> Val {
        let val = self.get(slot);
        self.env.slots.truncate(slot);
        val
    }

    pub fn set(&mut self, slot: usize, val: Val) {
        self.env.slots[slot] = Some(val);
    }

    /// For a use that keeps no pointer to a list's items.
    pub fn peek(&mut self, slot: usize) -> Val {
        let val = self.env.slots[slot].clone().expect("a variable is set before it is read");
        self.refined(val)
    }

    /// An integer, with the range that the conditions on the way here leave it.
    pub fn refined(&mut self, val: Val) -> Val {
        let (Type::Int(_), &[mut word]) = (&val.ty, &val.words[..]) else { return val };
        for (known, range) in self.env.facts.clone() {
            if known == self.ir.original(word) {
                word = self.ir.assume(word, range);
            }
        }
        self.int(word)
    }

    pub fn get(&mut self, slot: usize) -> Val {
        let mut val = self.peek(slot);
        if matches!(&val.ty, Type::List(list) if list.is_owned) {
            val.ty = val.ty.shared();
            self.set(slot, val.clone());
        }
        val
    }

    /// Forgets the variables that `lower` declares.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let unset: Vec<_> =
            (self.scope.frame..self.env.slots.len()).filter(|&slot| self.env.slots[slot].is_none()).collect();
        let result = lower(self)?;
        unset.into_iter().for_each(|slot| self.env.slots[slot] = None);
        Ok(result)
    }

    /// Lowers `side` for where the condition holds, and goes on for where it does not. `side` jumps away, or else
    /// fails.
    pub fn when(&mut self, condition: Word, side: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        match self.ir.truth_of(condition) {
            Some(false) => Ok(()),
            Some(true) => side(self).and(Err(Stop::Diverged)),
            None => {
                let (yes, no) = self.ir.branch(condition);
                let mut env = self.env.clone();
                self.ir.current = yes;
                self.env.facts.extend(self.ir.consequences(condition, true));
                unless_diverged(side(self))?;
                env.facts.extend(self.ir.consequences(condition, false));
                self.ir.current = no;
                self.env = env;
                Ok(())
            }
        }
    }

    pub fn unless(&mut self, condition: Word, side: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        let opposite = self.ir.not(condition);
        self.when(opposite, side)
    }

    pub fn choose(
        &mut self,
        condition: Word,
        yes: impl FnOnce(&mut Self) -> Flow,
        no: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        self.joined(|this, end| {
            this.when(condition, |this| yes(this).and_then(|val| this.jump(end, val)))?;
            no(this)
        })
    }

    pub fn only_if(&mut self, condition: Word, lower: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        self.choose(condition, |this| lower(this).map(|()| Val::NONE), |_| Ok(Val::NONE)).map(drop)
    }

    pub fn jump<T>(&mut self, label: Label, value: Val) -> Flow<T> {
        let arrivals = &mut self.labels[label.0];
        let live = self.env.slots.iter().zip(&arrivals.is_live).filter(|(_, is_live)| **is_live);
        let vals = live.filter_map(|(val, _)| val.clone()).chain([value]).collect();
        arrivals.jumps.push(Jump { block: self.ir.current, vals });
        Err(Stop::Diverged)
    }

    pub fn has_arrivals(&self, label: Label) -> bool {
        !self.labels[label.0].jumps.is_empty()
    }

    /// Lowers `body`, which gives its value either by ending or by jumping to the label.
    pub fn joined(&mut self, body: impl FnOnce(&mut Self, Label) -> Flow) -> Flow {
        let label = Label(self.labels.len());
        let is_live = self.env.slots.iter().map(Option::is_some).collect();
        self.labels.push(Arrivals { is_live, facts: self.env.facts.clone(), jumps: Vec::new() });
        let lowered = body(self, label).and_then(|value| self.jump::<()>(label, value));
        let Arrivals { is_live, facts, jumps } = self.labels.pop().expect("labels nest");
        unless_diverged(lowered)?;
        let mut vals = self.merge(jumps)?.into_iter();
        self.env =
            Env { slots: is_live.into_iter().map(|is_live| is_live.then(|| vals.next()).flatten()).collect(), facts };
        Ok(vals.next().expect("the value follows the slots"))
    }

    /// The same, for a body that gives no value.
    pub fn skippable(&mut self, body: impl FnOnce(&mut Self, Label) -> Flow<()>) -> Flow<()> {
        self.joined(|this, label| body(this, label).map(|()| Val::NONE)).map(drop)
    }

    fn merge(&mut self, mut jumps: Vec<Jump>) -> Flow<Vec<Val>> {
        if jumps.len() <= 1 {
            let only = jumps.pop().ok_or(Stop::Diverged)?;
            self.ir.current = only.block;
            return Ok(only.vals);
        }
        let mut vals = jumps[0].vals.clone();
        let differing = (0..vals.len()).filter(|&at| jumps.iter().any(|jump| jump.vals[at] != vals[at]));
        let types: Vec<_> =
            differing.map(|at| (at, jumps.iter().fold(Type::Never, |all, it| all.join(&it.vals[at].ty)))).collect();
        let mut edges = Vec::new();
        for jump in &jumps {
            self.ir.current = jump.block;
            self.env = Env::default();
            let words = self.all_words_as(types.iter().map(|(at, ty)| (&jump.vals[*at], ty)));
            edges.extend(unless_diverged(words)?.map(|words| (self.ir.current, words, Vec::new())));
        }
        let join = self.ir.new_block();
        let width = edges.first().ok_or(Stop::Diverged)?.1.len();
        let mut merged = edges[0].1.clone();
        for at in 0..width {
            if edges.iter().any(|edge| edge.1[at] != merged[at]) {
                let range = edges.iter().map(|edge| self.ir.range(edge.1[at])).reduce(Interval::hull);
                merged[at] = self.ir.parameter(join, range.unwrap_or(Interval::FULL));
                edges.iter_mut().for_each(|(_, words, arguments)| arguments.push(words[at]));
            }
        }
        for (block, _, arguments) in edges {
            self.ir.current = block;
            self.ir.jump(join, arguments);
        }
        self.ir.current = join;
        let mut words = merged.into_iter();
        types
            .into_iter()
            .for_each(|(at, ty)| vals[at] = self.make(ty.clone(), words.by_ref().take(ty.width()).collect()));
        Ok(vals)
    }

    pub fn all_words_as<'v>(&mut self, vals: impl IntoIterator<Item = (&'v Val, &'v Type)>) -> Flow<Words> {
        let mut words = Words::new();
        for (val, ty) in vals {
            words.extend(self.words_as(val, ty)?);
        }
        Ok(words)
    }

    /// Lowers `attempt` again and again, each time from the same point, until it says that it has succeeded.
    pub fn retry<T>(&mut self, mut attempt: impl FnMut(&mut Self, usize) -> Flow<Option<T>>) -> Flow<T> {
        let block = self.ir.current;
        let env = self.env.clone();
        let sites = self.sites.len();
        let calls = self.terms.calls.len();
        let lines = self.line_watch.as_ref().map_or(0, |watch| watch.len());
        let checkpoint = self.ir.checkpoint();
        for round in 0.. {
            let fresh = self.ir.new_block();
            self.ir.current = block;
            self.ir.jump(fresh, Vec::new());
            self.ir.current = fresh;
            if let Some(result) = attempt(self, round)? {
                return Ok(result);
            }
            self.ir.roll_back(checkpoint);
            self.sites.truncate(sites);
            self.terms.calls.truncate(calls);
            self.line_watch.iter_mut().for_each(|watch| watch.truncate(lines));
            self.labels.iter_mut().for_each(|label| label.jumps.retain(|jump| jump.block < checkpoint.blocks));
            self.env = env.clone();
        }
        unreachable!("types stop widening when they are boxed")
    }

    /// Keeps the code only if `lower` gives something.
    pub fn attempt<T>(&mut self, lower: impl FnOnce(&mut Self) -> Flow<Option<T>>) -> Flow<Option<T>> {
        let mut lower = Some(lower);
        self.retry(|this, _| match lower.take() {
            Some(lower) => Ok(unless_diverged(lower(this))?.flatten().map(Some)),
            None => Ok(Some(None)),
        })
    }

    /// The result of `lower` if its code has no branch and no check, and is at most so long. It may then run where its
    /// guards do not hold.
    pub fn harmless<T>(&mut self, most: usize, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<Option<T>> {
        self.attempt(|this| {
            let before = this.ir.checkpoint();
            let size = this.ir.size();
            let block = this.ir.current;
            let result = lower(this)?;
            let is_straight = !this.ir.has_branched_since(before, block) && !this.ir.may_fail_since(before);
            Ok((is_straight && this.ir.size() - size <= most).then_some(result))
        })
    }

    /// Lowers code that must change no variable and jump to no label outside it, and goes on from where it began.
    pub fn aside<T>(&mut self, lower: impl FnOnce(&mut Self) -> Flow<Option<T>>) -> Flow<Option<T>> {
        let jumps = |this: &Self| this.labels.iter().map(|label| label.jumps.len()).sum::<usize>();
        let block = self.ir.current;
        let env = self.env.clone();
        let jumps_before = jumps(self);
        let result = lower(self)?;
        let after = std::mem::replace(&mut self.env, env);
        let is_same = |(before, after): (&Option<Val>, &Option<Val>)| {
            before.as_ref().is_none_or(|before| after.as_ref().is_some_and(|after| before.is_same(after)))
        };
        self.ir.current = block;
        Ok(result.filter(|_| jumps(self) == jumps_before && self.env.slots.iter().zip(&after.slots).all(is_same)))
    }
}
