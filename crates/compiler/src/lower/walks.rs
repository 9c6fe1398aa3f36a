//! The routines that walk a small tree by calling themselves on each child, which spares making edges.
//!
//! Each takes the address of a key, and fails once it has made more expansions than `Register::Result` allowed. Those that
//! count add to the runtime's counts.

use std::rc::Rc;
use std::sync::Arc;

use hissho_base::Result;

use super::entries::with_key;
use super::keys::Parent;
use super::rules::Sink;
use super::statements::SCORES;
use super::val::Val;
use super::{Flow, Job, Lowerer, RUNTIME, compile};
use crate::ir::{Callee, DONE, Interval, Memory, Word};
use crate::layout::Layout;
use crate::runtime::{Register, Routine};

const SIDE: Word = Word::Argument(2);
const LEAD: Word = Word::Argument(3);
const DEPTH: Word = Word::Argument(2);
const THRESHOLD: Word = Word::Argument(2);

/// Takes a `rules::Standing` too.
pub fn census(job: Job, layout: &Arc<Layout>) -> Result<Routine> {
    compile(job, &|lowerer| {
        begin_expansion(lowerer)?;
        with_key(lowerer, layout, &|lowerer, parent| {
            lowerer.sink = Some(Rc::new(Counter { layout: layout.clone(), parent }));
            let has_moved = lowerer.moves()?;
            let (side, lead) = standing(lowerer);
            let is_stuck = lowerer.ir.not(has_moved);
            lowerer.only_if(is_stuck, |it| it.result(&it.game.stuck).map(|value| count_leaf(it, side, lead, value)))
        })
    })
}

/// Takes the number of moves too, which is at least 1. The last are counted as they are made.
pub fn perft(job: Job, layout: &Arc<Layout>, may_be_deeper: bool) -> Result<Routine> {
    compile(job, &|lowerer| {
        begin_expansion(lowerer)?;
        with_key(lowerer, layout, &|lowerer, parent| {
            let is_last = if may_be_deeper { lowerer.ir.equal(DEPTH, 1) } else { 1.into() };
            let count_moves = |lowerer: &mut Lowerer| {
                let count = lowerer.push(Val::of(0i64));
                lowerer.sink = Some(Rc::new(LastPly { count }));
                let has_moved = lowerer.moves()?;
                let count = lowerer.pop(count);
                lowerer.int_word(&count).map(|count| add(lowerer, Register::Nodes, count))?;
                try_stuck(lowerer, has_moved)
            };
            let go_on = |lowerer: &mut Lowerer| {
                lowerer.sink = Some(Rc::new(EarlierPly { layout: layout.clone(), parent: parent.clone() }));
                let has_moved = lowerer.moves()?;
                try_stuck(lowerer, has_moved)
            };
            lowerer.choose(is_last, count_moves, go_on).map(drop)
        })
    })
}

/// Alpha-beta with a null window, for a scoring game. It takes the threshold too, and its second result is a bound as in
/// `Rules::test_below`. A child is made only once those before it have fallen short.
pub fn test(job: Job, layout: &Arc<Layout>) -> Result<Routine> {
    compile(job, &|lowerer| {
        begin_expansion(lowerer)?;
        with_key(lowerer, layout, &|lowerer, parent| {
            let best = lowerer.push(Val::of(i64::MIN));
            lowerer.sink = Some(Rc::new(Tester { layout: layout.clone(), parent, best }));
            let has_moved = lowerer.moves()?;
            let stuck = |lowerer: &mut Lowerer| lowerer.result(&lowerer.game.stuck).map(|value| lowerer.int(value));
            let bound = lowerer.choose(has_moved, |lowerer| Ok(lowerer.get(best)), stuck)?;
            lowerer.int_word(&bound).map(|bound| lowerer.set_register(Register::SecondResult, bound))
        })
    })
}

/// For a mistake in that rule, which the interpreter would report.
fn try_stuck(lowerer: &mut Lowerer, has_moved: Word) -> Flow {
    lowerer.choose(has_moved, |_| Ok(Val::NONE), |it| it.result(&it.game.stuck).map(|_| Val::NONE))
}

fn begin_expansion(lowerer: &mut Lowerer) -> Flow<()> {
    lowerer.guard_stack()?;
    let left = add(lowerer, Register::Result, (-1).into());
    Ok(lowerer.ir.require(left, Interval::NATURAL).map(drop)?)
}

/// Calls the routine on the state in hand.
fn descend(lowerer: &mut Lowerer, layout: &Layout, parent: &Parent, [first, second]: [Word; 2]) -> Flow<()> {
    let key = lowerer.pack_key(layout, parent)?;
    lowerer.store(Word::Scratch, &key);
    // The child takes what it needs above what is in use here, and all of that is free again afterwards.
    let top = lowerer.register(Register::ArenaTop);
    let boxes = lowerer.register(Register::Boxes);
    let status = lowerer.ir.call(Callee::Function(0), [RUNTIME, Word::Scratch, first, second]);
    lowerer.ir.fail_if(status)?;
    if lowerer.allocations > 0 || !lowerer.sites.is_empty() {
        lowerer.set_register(Register::ArenaTop, top);
        lowerer.set_register(Register::Boxes, boxes);
    }
    Ok(())
}

struct EarlierPly {
    layout: Arc<Layout>,
    parent: Rc<Parent>,
}

impl Sink for EarlierPly {
    fn child(&self, lowerer: &mut Lowerer, _: bool) -> Flow<()> {
        lowerer.skippable(|lowerer, done| {
            lowerer.ending(&mut |lowerer, _| lowerer.jump(done, Val::NONE))?;
            let depth = lowerer.ir.subtract(DEPTH, 1);
            descend(lowerer, &self.layout, &self.parent, [depth, 0.into()])
        })
    }
}

struct LastPly {
    /// A slot.
    count: usize,
}

impl Sink for LastPly {
    fn tally(&self) -> Option<usize> {
        Some(self.count)
    }

    /// Of the child and its ending, only what could be a mistake is left in the code.
    fn child(&self, lowerer: &mut Lowerer, _: bool) -> Flow<()> {
        lowerer.skippable(|lowerer, done| lowerer.ending(&mut |lowerer, _| lowerer.jump(done, Val::NONE)))?;
        let so_far = lowerer.get(self.count);
        let count = lowerer.int_word(&so_far).map(|so_far| lowerer.ir.add(so_far, 1))?;
        lowerer.set(self.count, lowerer.int(count));
        Ok(())
    }
}

/// What cannot change in this game is a constant.
fn standing(lowerer: &Lowerer) -> (Word, Word) {
    let features = lowerer.game.features;
    (if features.is_puzzle { 1.into() } else { SIDE }, if features.scores.is_some() { LEAD } else { 0.into() })
}

fn add(lowerer: &mut Lowerer, register: Register, amount: Word) -> Word {
    add_at(lowerer, Memory::word(RUNTIME, register as usize), amount)
}

fn add_at(lowerer: &mut Lowerer, place: Memory, amount: Word) -> Word {
    let before = lowerer.ir.load(place, Interval::FULL);
    let after = lowerer.ir.add(before, amount);
    lowerer.ir.store(place, after);
    after
}

fn count_leaf(lowerer: &mut Lowerer, side: Word, lead: Word, value: Word) {
    let for_root = lowerer.ir.multiply(side, value);
    let total = lowerer.ir.add(lead, for_root);
    let at_most_one = lowerer.ir.min(total, 1);
    let sign = lowerer.ir.max(at_most_one, -1);
    let offset = lowerer.ir.multiply(sign, 8);
    let address = lowerer.ir.add(RUNTIME, offset);
    add_at(lowerer, Memory::word(address, Register::Draws as usize), 1.into());
}

struct Counter {
    layout: Arc<Layout>,
    parent: Rc<Parent>,
}

impl Sink for Counter {
    fn child(&self, lowerer: &mut Lowerer, is_again: bool) -> Flow<()> {
        let (side, lead) = standing(lowerer);
        let gain = lowerer.get(lowerer.gain_slot());
        let for_root = lowerer.int_word(&gain).map(|gain| lowerer.ir.multiply(side, gain))?;
        let lead = if lowerer.game.features.scores.is_some() { lowerer.ir.add(lead, for_root) } else { lead };
        let lead = lowerer.ir.require(lead, SCORES)?;
        let side = lowerer.ir.multiply(side, if is_again { 1 } else { -1 });
        add(lowerer, Register::Nodes, 1.into());
        lowerer.skippable(|lowerer, done| {
            lowerer.ending(&mut |lowerer, value| {
                count_leaf(lowerer, side, lead, value);
                lowerer.jump(done, Val::NONE)
            })?;
            descend(lowerer, &self.layout, &self.parent, [side, lead])
        })
    }
}

struct Tester {
    layout: Arc<Layout>,
    parent: Rc<Parent>,
    /// The slot of the most that a move has been worth.
    best: usize,
}

impl Sink for Tester {
    fn tally(&self) -> Option<usize> {
        Some(self.best)
    }

    fn child(&self, lowerer: &mut Lowerer, is_again: bool) -> Flow<()> {
        let gain = lowerer.get(lowerer.gain_slot());
        let gain = lowerer.int_word(&gain)?;
        let value = lowerer.joined(|lowerer, done| {
            lowerer.ending(&mut |lowerer, value| lowerer.jump(done, lowerer.int(value)))?;
            let needed = lowerer.ir.subtract(THRESHOLD, gain);
            let needed = if is_again { needed } else { lowerer.ir.subtract(1, needed) };
            let needed = lowerer.ir.require(needed, SCORES)?;
            descend(lowerer, &self.layout, &self.parent, [needed, 0.into()])?;
            let bound = lowerer.register(Register::SecondResult);
            let bound = lowerer.ir.require(bound, SCORES)?;
            Ok(lowerer.int(bound))
        })?;
        let value = lowerer.int_word(&value)?;
        let worth = if is_again { lowerer.ir.add(gain, value) } else { lowerer.ir.subtract(gain, value) };
        let is_enough = lowerer.ir.less_or_equal(THRESHOLD, worth);
        lowerer.when(is_enough, |lowerer| {
            lowerer.set_register(Register::SecondResult, worth);
            Err(lowerer.ir.finish(DONE.into()).into())
        })?;
        let so_far = lowerer.get(self.best);
        let best = lowerer.int_word(&so_far).map(|so_far| lowerer.ir.max(so_far, worth))?;
        lowerer.set(self.best, lowerer.int(best));
        Ok(())
    }
}
