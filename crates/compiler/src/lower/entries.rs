//! The routines that work on keys. Each takes the address of a key as its second argument.

use std::rc::Rc;
use std::sync::Arc;

use hissho_base::Result;

use hissho_rules::{AGAIN, GOES_ON, ID_SHIFT, LAST_PART, MoveId, NO_PART, PART, Wanted};

use super::keys::Parent;
use super::rules::Sink;
use super::val::{Val, Words};
use super::{Flow, Job, Lowerer, Scope, compile};
use crate::ir::{DONE, Interval, Memory, Word};
use crate::layout::Layout;
use crate::runtime::{FUEL, Register, Routine};

const KEY: Word = Word::Argument(1);
const OUTPUT: Word = Word::Argument(2);
const OUTPUT_END: Word = Word::Argument(3);

/// The status of an expansion whose edges did not fit.
pub const NO_ROOM: i64 = 3;

type Body<'b> = &'b dyn Fn(&mut Lowerer, Rc<Parent>) -> Flow<()>;

/// Lowers `body` for each turn, with the key's fields as the state, and then returns.
pub(super) fn with_key(lowerer: &mut Lowerer, layout: &Layout, body: Body) -> Flow<()> {
    let key: Words = (0..layout.words).map(|at| lowerer.ir.load(Memory::word(KEY, at), Interval::FULL)).collect();
    let is_second = lowerer.ir.and(key[0], layout.turn_bits as i64);
    let parent = Rc::new(lowerer.unpack_key(layout, key)?);
    let for_turn = |lowerer: &mut Lowerer, turn| {
        let scope = Scope { turn, ..lowerer.scope };
        lowerer.with_scope(scope, |it| it.on_copy(parent.fields.clone(), |it| body(it, parent.clone())))?;
        Err(lowerer.ir.finish(DONE.into()).into())
    };
    lowerer.when(is_second, |lowerer| for_turn(lowerer, 1))?;
    for_turn(lowerer, 0)
}

fn for_key(job: Job, layout: &Layout, body: Body) -> Result<Routine> {
    compile(job, &|lowerer| lowerer.at_position(FUEL, |_| Ok(()), |lowerer| with_key(lowerer, layout, body)))
}

/// Writes edges from the third argument up to the fourth. Its results are the end of those written and, if there are
/// none, the position's value.
///
/// `is_for_search` makes it `Rules::list`, with what is wanted in its registers.
pub fn expand(job: Job, layout: &Arc<Layout>, is_for_search: bool) -> Result<Routine> {
    for_key(job, layout, &|lowerer, parent| {
        let wanted = is_for_search.then(|| lowerer.register(Register::OnlyMove));
        let cursor = lowerer.push(lowerer.int(OUTPUT));
        lowerer.sink = Some(Rc::new(Edges { layout: layout.clone(), parent, cursor, wanted }));
        lowerer.moves()?;
        let end = lowerer.get(cursor).words[0];
        lowerer.set_register(Register::Result, end);
        let is_empty = lowerer.ir.equal(end, OUTPUT);
        let are_all_wanted = lowerer.ir.less(wanted.unwrap_or((-1).into()), 0);
        let is_stuck = lowerer.ir.and(is_empty, are_all_wanted);
        lowerer.only_if(is_stuck, |it| {
            it.result(&it.game.stuck).map(|value| it.set_register(Register::SecondResult, value))
        })
    })
}

/// `Rules::list_relevant`, with the arguments and the first result of [`expand`].
pub fn list_relevant(job: Job, layout: &Arc<Layout>) -> Result<Routine> {
    for_key(job, layout, &|lowerer, parent| {
        let wanted = Some(lowerer.register(Register::OnlyMove));
        let cursor = lowerer.push(lowerer.int(OUTPUT));
        lowerer.sink = Some(Rc::new(Edges { layout: layout.clone(), parent, cursor, wanted }));
        lowerer.relevant_moves()?;
        let end = lowerer.get(cursor).words[0];
        lowerer.set_register(Register::Result, end);
        Ok(())
    })
}

/// Its results are the estimate, and the least value that `known` rules allow or else `GOES_ON`.
pub fn hints(job: Job, layout: &Layout) -> Result<Routine> {
    for_key(job, layout, &|lowerer, _| {
        lowerer.claims()?;
        lowerer.estimate().map(|word| lowerer.set_register(Register::Result, word))
    })
}

/// Writes a key at the third argument.
pub fn image(job: Job, layout: &Layout, symmetry: usize) -> Result<Routine> {
    for_key(job, layout, &|lowerer, parent| {
        lowerer.run(&lowerer.game.symmetries[symmetry].rule)?;
        lowerer.pack_key(layout, &parent).map(|key| lowerer.store(OUTPUT, &key))
    })
}

/// Writes each child as a `rules::Edge`.
struct Edges {
    layout: Arc<Layout>,
    parent: Rc<Parent>,
    /// The slot that holds the address of the next edge.
    cursor: usize,
    wanted: Option<Word>,
}

impl Edges {
    fn write(&self, lowerer: &mut Lowerer, key: Words, gain: Word, ending: Word, flags: u64) -> Flow<()> {
        let address = lowerer.get(self.cursor).words[0];
        let is_full = lowerer.ir.equal(address, OUTPUT_END);
        lowerer.when(is_full, |lowerer| {
            lowerer.ir.mark_cold();
            Err(lowerer.ir.finish(NO_ROOM.into()).into())
        })?;
        let id = lowerer.ir.and(lowerer.scope.move_id.unwrap_or(0.into()), i64::from(MoveId::MAX));
        let id = lowerer.ir.shift_left(id, i64::from(ID_SHIFT));
        let words = [&key[..], &[gain, ending, lowerer.ir.or(id, flags as i64)]].concat();
        lowerer.store(address, &words);
        let next = lowerer.ir.add(address, 8 * words.len() as i64);
        lowerer.set(self.cursor, lowerer.int(next));
        Ok(())
    }

    fn stop_if_decisive(&self, lowerer: &mut Lowerer, key: &Words, gain: Word, ending: Word) -> Flow<()> {
        let decisive = lowerer.register(Register::Decisive);
        let is_decisive = lowerer.ir.equal(ending, decisive);
        lowerer.when(is_decisive, |lowerer| {
            self.write(lowerer, key.clone(), gain, ending, 0)?;
            let end = lowerer.get(self.cursor).words[0];
            lowerer.set_register(Register::Result, end);
            Err(lowerer.ir.finish(DONE.into()).into())
        })
    }

    fn write_child(&self, lowerer: &mut Lowerer, flags: u64) -> Flow<()> {
        let key = lowerer.pack_key(&self.layout, &self.parent)?;
        let gain = lowerer.get(lowerer.gain_slot());
        let gain = lowerer.int_word(&gain)?;
        let ending = lowerer.joined(|lowerer, end| {
            if self.wanted.is_some() && lowerer.game.features.is_puzzle {
                let decisive = lowerer.register(Register::Decisive);
                let is_far = lowerer.ir.equal(decisive, Wanted::FAR_FROM_GOALS.decisive);
                lowerer.when(is_far, |lowerer| lowerer.jump(end, Val::of(GOES_ON)))?;
            }
            let ended = &mut |lowerer: &mut Lowerer, value| {
                if self.wanted.is_some() && flags == 0 {
                    self.stop_if_decisive(lowerer, &key, gain, value)?;
                }
                lowerer.jump(end, lowerer.int(value))
            };
            lowerer.ending(ended).map(|()| Val::of(GOES_ON))
        })?;
        let ending = lowerer.int_word(&ending)?;
        self.write(lowerer, key, gain, ending, flags)
    }
}

impl Sink for Edges {
    fn child(&self, lowerer: &mut Lowerer, is_again: bool) -> Flow<()> {
        self.write_child(lowerer, if is_again { AGAIN } else { 0 })
    }

    fn tally(&self) -> Option<usize> {
        Some(self.cursor)
    }

    fn wanted_id(&self) -> Option<Word> {
        self.wanted
    }

    fn begin_split(&self, _: &mut Lowerer) -> Val {
        Val::of(false)
    }

    fn part(&self, lowerer: &mut Lowerer, _: Val) -> Flow {
        self.write_child(lowerer, PART).map(|()| Val::of(true))
    }

    fn end_split(&self, lowerer: &mut Lowerer, has_parts: Val) -> Flow<()> {
        let has_parts = lowerer.bool_word(&has_parts)?;
        let mark_last = |lowerer: &mut Lowerer| {
            let address = lowerer.get(self.cursor).words[0];
            lowerer.ir.store(Memory { address, offset: -8, bytes: 8 }, ((PART | LAST_PART) as i64).into());
            Ok(Val::NONE)
        };
        let nothing = super::bits::zeros(self.layout.words);
        let write_none = |it: &mut Lowerer| {
            self.write(it, nothing, 0.into(), (-1).into(), PART | LAST_PART | NO_PART).map(|()| Val::NONE)
        };
        lowerer.choose(has_parts, mark_last, write_none).map(drop)
    }
}
