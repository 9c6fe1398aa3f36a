//! The routine that counts a small tree by calling itself on each child, which spares making edges.
//!
//! Its arguments are the address of a key and a `rules::Standing`. It adds to the runtime's counts, and fails once it
//! has made more expansions than `Register::Result` allowed.

use std::rc::Rc;
use std::sync::Arc;

use hissho_base::Result;
use hissho_language::interp::Host;
use hissho_language::value::Part;

use super::entries::with_key;
use super::keys::Parent;
use super::rules::Sink;
use super::statements::SCORES;
use super::val::Val;
use super::{Flow, Lowerer, RUNTIME, compile};
use crate::ir::{Callee, Interval, Memory, Word};
use crate::layout::Layout;
use crate::runtime::{Register, Routine};

const SIDE: Word = Word::Argument(2);
const LEAD: Word = Word::Argument(3);

pub fn census(host: &dyn Host, part: &Part, layout: &Arc<Layout>) -> Result<Routine> {
    compile(host, part, &|lowerer| {
        lowerer.guard_stack()?;
        let left = add(lowerer, Memory::word(RUNTIME, Register::Result as usize), -1);
        lowerer.ir.require(left, Interval::NATURAL)?;
        with_key(lowerer, layout, &|lowerer, parent| {
            lowerer.sink = Some(Rc::new(Counter { layout: layout.clone(), parent }));
            let has_moved = lowerer.moves()?;
            let (side, lead) = standing(lowerer);
            let is_stuck = lowerer.ir.not(has_moved);
            lowerer.only_if(is_stuck, |it| it.result(&it.game.stuck).map(|value| count_leaf(it, side, lead, value)))
        })
    })
}

/// What cannot change in this game is a constant.
fn standing(lowerer: &Lowerer) -> (Word, Word) {
    let features = lowerer.game.features;
    (if features.is_puzzle { 1.into() } else { SIDE }, if features.scores.is_some() { LEAD } else { 0.into() })
}

fn add(lowerer: &mut Lowerer, place: Memory, amount: i64) -> Word {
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
    add(lowerer, Memory::word(address, Register::Draws as usize), 1);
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
        let lead = lowerer.ir.add(lead, for_root);
        let lead = lowerer.ir.require(lead, SCORES)?;
        let side = lowerer.ir.multiply(side, if is_again { 1 } else { -1 });
        add(lowerer, Memory::word(RUNTIME, Register::Nodes as usize), 1);
        lowerer.skippable(|lowerer, done| {
            lowerer.ending(&mut |lowerer, value| {
                count_leaf(lowerer, side, lead, value);
                lowerer.jump(done, Val::NONE)
            })?;
            let key = lowerer.pack_key(&self.layout, &self.parent)?;
            lowerer.store(Word::Scratch, &key);
            // The child takes what it needs above what is in use here, and all of that is free again afterwards.
            let top = lowerer.register(Register::ArenaTop);
            let boxes = lowerer.register(Register::Boxes);
            let status = lowerer.ir.call(Callee::Function(0), [RUNTIME, Word::Scratch, side, lead]);
            lowerer.ir.fail_if(status)?;
            if lowerer.allocations > 0 || !lowerer.sites.is_empty() {
                lowerer.set_register(Register::ArenaTop, top);
                lowerer.set_register(Register::Boxes, boxes);
            }
            Ok(())
        })
    }
}
