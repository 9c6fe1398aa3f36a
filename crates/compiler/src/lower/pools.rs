//! Sets and lists in a [`Pool`], by calls that take no detour through the interpreter.

use std::sync::Arc;

use super::val::{Val, Words};
use super::{Flow, Lowerer};
use crate::ir::{Callee, Interval, Memory, Word};
use crate::runtime::words_at;
use crate::types::{Pool, Type};

/// Takes the address of a pool, a set's number and the address of a member's code.
type Operation = unsafe extern "C" fn(u64, u64, u64, u64) -> i64;

/// # Safety
/// The address must be that of a pool that the running code holds.
unsafe fn pool_at<'a>(address: u64) -> &'a Pool {
    // SAFETY: by the caller's promise.
    unsafe { &*std::ptr::with_exposed_provenance(address as usize) }
}

unsafe extern "C" fn size(pool: u64, set: u64, _: u64, _: u64) -> i64 {
    // SAFETY: the code holds the pool.
    unsafe { pool_at(pool) }.len(set as usize) as i64
}

unsafe extern "C" fn count(pool: u64, set: u64, code: u64, _: u64) -> i64 {
    // SAFETY: the code holds the pool, and has just put so many words there.
    unsafe { pool_at(pool).count(set as usize, words_at(code, pool_at(pool).words)) as i64 }
}

unsafe extern "C" fn with(pool: u64, set: u64, code: u64, _: u64) -> i64 {
    // SAFETY: as in `count`.
    unsafe { pool_at(pool).with(set as usize, words_at(code, pool_at(pool).words)) as i64 }
}

unsafe extern "C" fn item(pool: u64, set: u64, code: u64, from_end: u64) -> i64 {
    // SAFETY: the code holds the pool.
    let pool = unsafe { pool_at(pool) };
    let start = std::ptr::with_exposed_provenance_mut(code as usize);
    // SAFETY: the code has room for so many words there.
    pool.copy_item(set as usize, from_end as usize, unsafe { std::slice::from_raw_parts_mut(start, pool.words) });
    0
}

impl Lowerer<'_> {
    fn ask_pool(&mut self, pool: &Arc<Pool>, operation: Operation, set: Word) -> Word {
        self.constants.pools.push(pool.clone());
        let address = Arc::as_ptr(pool).expose_provenance() as i64;
        self.ir.call(Callee::Harmless(operation as usize), [address.into(), set, Word::Scratch, 0.into()])
    }

    fn ask_about(&mut self, pool: &Arc<Pool>, operation: Operation, set: Word, member: &Val) -> Flow<Word> {
        let code = self.code_of(member, &pool.member, pool.words)?;
        self.store(Word::Scratch, &code);
        Ok(self.ask_pool(pool, operation, set))
    }

    pub fn pooled_size(&mut self, pool: &Arc<Pool>, set: &Val) -> Word {
        let size = self.ask_pool(pool, size, set.words[0]);
        self.ir.assume(size, Pool::NUMBERS)
    }

    /// How often it has this item.
    pub fn count_in_pool(&mut self, set: &Val, val: &Val) -> Flow<Option<Word>> {
        let set = self.open(set)?;
        let Type::Pooled(pool) = &set.ty else { return Ok(None) };
        if !self.is_likely_to_fit(&val.ty, &pool.member) {
            return Ok(None);
        }
        let found = self.ask_about(pool, count, set.words[0], val)?;
        Ok(Some(self.ir.assume(found, Pool::NUMBERS)))
    }

    /// Of a list, at an index from 0 that is within it.
    pub fn pooled_item(&mut self, pool: &Arc<Pool>, list: &Val, index: Word) -> Val {
        let size = self.pooled_size(pool, list);
        let after = self.ir.add(index, 1);
        let from_end = self.ir.subtract(size, after);
        let address = Arc::as_ptr(pool).expose_provenance() as i64;
        self.ir.scratch_words = self.ir.scratch_words.max(pool.words);
        self.ir.call(
            Callee::Address(item as Operation as usize),
            [address.into(), list.words[0], Word::Scratch, from_end],
        );
        let code: Words =
            (0..pool.words).map(|at| self.ir.load(Memory::word(Word::Scratch, at), Interval::FULL)).collect();
        self.decoded(&code, &pool.member)
    }

    /// A pooled set or list with the items of one that is written out.
    pub fn with_members(&mut self, set: &Val, more: &Val) -> Flow<Option<Val>> {
        let Type::Pooled(pool) = &set.ty else { return Ok(None) };
        Ok(self.grown(pool, set.words[0], more)?.map(|words| Val { ty: set.ty.clone(), words }))
    }

    pub fn as_pooled(&mut self, set: &Val, pool: &Arc<Pool>) -> Flow<Option<Words>> {
        self.grown(pool, 0.into(), set)
    }

    fn grown(&mut self, pool: &Arc<Pool>, mut number: Word, more: &Val) -> Flow<Option<Words>> {
        let slots = self.slots_in_any_order(more).filter(|_| more.ty.kind() == Some(pool.kind));
        let Some(slots) = slots.filter(|slots| slots.iter().all(|slot| slot.0.known() == Some(1))) else {
            return Ok(None);
        };
        for (_, member) in slots {
            number = self.ask_about(pool, with, number, &member)?;
            number = self.ir.assume(number, Pool::NUMBERS);
        }
        Ok(Some([number][..].into()))
    }
}
