//! Sets in a [`Pool`], by calls that take no detour through the interpreter.

use std::sync::Arc;

use hissho_language::value::Kind;

use super::val::{Val, Words};
use super::{Flow, Lowerer};
use crate::ir::{Callee, Interval, Word};
use crate::runtime::words_at;
use crate::types::{Pool, Type};

/// Takes a pool, a set's number and the address of a member's code.
type Operation = unsafe extern "C" fn(&Pool, usize, u64, u64) -> i64;

unsafe extern "C" fn size(pool: &Pool, set: usize, _: u64, _: u64) -> i64 {
    pool.len(set) as i64
}

unsafe extern "C" fn has(pool: &Pool, set: usize, code: u64, _: u64) -> i64 {
    // SAFETY: the code has just put so many words there.
    pool.contains(set, unsafe { words_at(code, pool.words) }).into()
}

unsafe extern "C" fn with(pool: &Pool, set: usize, code: u64, _: u64) -> i64 {
    // SAFETY: as in `has`.
    pool.with(set, unsafe { words_at(code, pool.words) }) as i64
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

    pub fn pool_has(&mut self, pool: &Arc<Pool>, set: &Val, val: &Val) -> Flow<Option<Word>> {
        if !self.is_likely_to_fit(&val.ty, &pool.member) {
            return Ok(None);
        }
        let truth = self.ask_about(pool, has, set.words[0], val)?;
        Ok(Some(self.ir.assume(truth, Interval::BOOL)))
    }

    /// The union of two sets, where one is pooled and the other is written out.
    pub fn with_members(&mut self, a: &Val, b: &Val) -> Flow<Option<Val>> {
        let (set, more) = if let Type::Pooled(_) = a.ty { (a, b) } else { (b, a) };
        let Type::Pooled(pool) = &set.ty else { return Ok(None) };
        Ok(self.grown(pool, set.words[0], more)?.map(|words| Val { ty: set.ty.clone(), words }))
    }

    pub fn as_pooled(&mut self, set: &Val, pool: &Arc<Pool>) -> Flow<Option<Words>> {
        self.grown(pool, 0.into(), set)
    }

    fn grown(&mut self, pool: &Arc<Pool>, mut number: Word, more: &Val) -> Flow<Option<Words>> {
        let slots = self.slots_in_any_order(more).filter(|_| more.ty.kind() == Some(Kind::Set));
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
