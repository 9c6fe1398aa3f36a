//! `subsets` of a set of bits. Those of one size, each with one later member, are those of the next size in order.

use super::apply::BITS_TABLE;
use super::bits::zeros;
use super::iterate::Source;
use super::sets::Bits;
use super::val::Val;
use super::{Flow, Lowerer, Stop};
use crate::ir::{FALSE, Interval, Op, TRUE};
use crate::types::{Shape, Type};

/// On the way to larger ones, the smaller subsets could far outnumber them.
const LARGEST_SIZE: i64 = 5;

impl Lowerer<'_> {
    pub fn subsets(&mut self, set: &Val, size: Option<&Val>) -> Flow<Option<Val>> {
        let Some(members) = self.bits(set)?.filter(|bits| bits.domain.len() > BITS_TABLE.ilog2() as usize) else {
            return Ok(None);
        };
        let steps = match size {
            None => self.population(&members.words),
            Some(size) if matches!(size.ty.opened(), Type::Int(sizes) if sizes.high <= LARGEST_SIZE) => {
                self.int_word(size)?
            }
            Some(_) => return Ok(None),
        };
        let steps = self.ir.require(steps, Interval::NATURAL)?;
        let nothing = self.set_of(members.domain.clone(), &zeros(members.words.len()), FALSE);
        let smallest = Val::product(Shape::List, vec![nothing]);
        let all = self.push(smallest.clone());
        let largest = self.push(smallest);
        self.count_up(steps, &mut |this, _| {
            let smaller = this.get(largest);
            let larger = this.with_later_members(&smaller, &members)?;
            this.set(largest, larger.clone());
            if size.is_none() {
                let so_far = this.get(all);
                this.concatenate(&so_far, &larger).map(|more| this.set(all, more))?;
            }
            Ok(())
        })?;
        let largest = self.pop(largest);
        let all = self.pop(all);
        Ok(Some(if size.is_none() { all } else { largest }))
    }

    fn with_later_members(&mut self, subsets: &Val, members: &Bits) -> Flow {
        let Bits { domain, words } = members;
        let larger = self.push(Val::of(Vec::new()));
        self.each(&Source::Collection(subsets.clone()), &mut |this, subset| {
            let (chosen, _) = this.bits_in(&subset, domain)?.ok_or(Stop::Diverged)?;
            let has_any = this.has_any(&chosen);
            let last = this.end_bit(&chosen, false);
            let next = this.ir.add(last, 1);
            let next = this.ir.select(has_any, next, FALSE);
            let passed = this.low_bits(next, words.len());
            let later = this.without_bits(words, &passed);
            this.each_bit(&later, domain.len(), &mut |this, index, _| {
                let member = this.single_bit(index, TRUE, words.len());
                let more = this.bitwise(&chosen, Op::Or, &member);
                let more = this.set_of(domain.clone(), &more, FALSE);
                let so_far = this.get(larger);
                this.appended(&so_far, more).map(|all| this.set(larger, all))
            })
        })?;
        Ok(self.pop(larger))
    }
}
