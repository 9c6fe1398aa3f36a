//! Tests of all the members of a set at once, as a few operations on whole words.
//!
//! The test is lowered once, for any member, into a region that never runs. `ir::lanes` finds out which bits it reads for
//! each member, so it does not matter how the test is written.

use std::sync::Arc;

use hissho_base::Span;
use hissho_language::check::tree::{self, Expr};
use hissho_language::value::{Kind, Value};

use super::bits::{constant, zeros};
use super::iterate::{Filter, Source};
use super::sets::{Bits, board_of};
use super::val::{Val, Words};
use super::{Flow, Lowerer, Scope};
use crate::ir::decision::{Decision, Decisions};
use crate::ir::pattern::Pattern;
use crate::ir::region::Region;
use crate::ir::{FALSE, Op, Word};
use crate::types::{Domain, MOST_BITS, Type};

pub type Ask<'b, 'a, T> = &'b mut dyn FnMut(&mut Lowerer<'a>, Val) -> Flow<T>;

/// The items of a collection as a set.
pub struct Members {
    pub bits: Bits,
    /// Whether the collection has them in the same order, each once.
    pub are_in_order: bool,
}

/// The members for which a test holds, or if that could not be had, some more.
pub struct Sifted {
    pub bits: Words,
    pub is_exact: bool,
}

/// A region, and what its results depend on.
pub struct Decided {
    region: Region,
    decisions: Arc<Decisions>,
}

impl Decided {
    pub fn results(&self) -> &[Vec<Decision>] {
        &self.decisions.results
    }

    fn failures(&self) -> &[Vec<Decision>] {
        &self.decisions.failures
    }
}

fn are_sure(decisions: &[Vec<Decision>]) -> bool {
    decisions.iter().flatten().all(Decision::is_sure)
}

fn or_else_true(decisions: &[Decision]) -> Vec<Decision> {
    let certain = |leaf: &Decision| if *leaf == Decision::Unknown { Decision::Is(1) } else { leaf.clone() };
    decisions.iter().map(|decision| decision.map(&mut { certain })).collect()
}

impl<'a> Lowerer<'a> {
    /// Arithmetic on constant integers is better left to a loop, where their ranges are known.
    pub fn members_of(&mut self, collection: &Val) -> Flow<Option<Members>> {
        let is_numbers = collection.constant().is_some() && collection.ty.item().kind() == Some(Kind::Integer);
        if is_numbers { Ok(None) } else { self.any_members_of(collection) }
    }

    pub fn any_members_of(&mut self, collection: &Val) -> Flow<Option<Members>> {
        let bits = match &collection.ty {
            Type::Const(Value::Cells(_)) => self.bits(collection)?,
            Type::Const(_) | Type::Choice(_) => return Ok(self.listed_members(collection)),
            Type::PartialMap(_) => {
                let keys = self.keys_of(collection);
                self.bits(&keys)?
            }
            _ if collection.is(Kind::Set) => self.bits(collection)?,
            _ => None,
        };
        Ok(bits.filter(|bits| bits.domain.len() > 1).map(|bits| Members { bits, are_in_order: true }))
    }

    fn listed_members(&mut self, collection: &Val) -> Option<Members> {
        let items = |it: &Value| it.to_size().filter(|&size| size <= MOST_BITS).and_then(|_| it.to_vec().ok());
        let rows = collection.ty.constants().iter().map(items).collect::<Option<Vec<_>>>()?;
        let own = Domain::sorted(rows.iter().flatten().cloned(), MOST_BITS).filter(|own| own.len() > 1)?;
        // Cells lie on some board that is at hand, whose bits then need not move.
        let mut boards = self.env.slots.iter().flatten().filter_map(board_of).map(Domain::Cells);
        let domain = boards.find(|board| own.iter().all(|item| board.find_identical(&item).is_some())).unwrap_or(own);
        let mask = |row: &Vec<Value>| {
            let indices: Vec<_> = row.iter().filter_map(|item| domain.find(item)).collect();
            domain.mask(|index| indices.contains(&index))
        };
        let masks: Vec<_> = rows.iter().map(mask).collect();
        let index = collection.words.first().copied().unwrap_or(FALSE);
        let column = |at: usize| masks.iter().map(|mask| Some(mask[at] as i64)).collect::<Vec<_>>();
        let words = (0..domain.words()).map(|at| self.ir.table(index, &column(at))).collect();
        Some(Members {
            bits: Bits { domain, words },
            are_in_order: rows.iter().all(|row| row.is_sorted_by(|a, b| a < b)),
        })
    }

    /// Calls that are the same for all members are made before it, so that their results are single words in it.
    fn region(&mut self, members: &Bits, ask: Ask<'_, 'a, Option<Words>>) -> Flow<Option<(Region, Pattern)>> {
        let is_possible =
            |lane: usize| members.words[lane / 64].known().is_none_or(|word| word >> (lane % 64) & 1 == 1);
        let scope = Scope { is_sliced: true, ..self.scope };
        let mut hoisted = Vec::new();
        self.retry(|this, round| {
            std::mem::take(&mut hoisted).into_iter().try_for_each(|call| this.make_call(call).map(drop))?;
            let calls = this.terms.calls.len();
            let outside = this.ir.checkpoint();
            let written = this.aside(|this| {
                let mut region = this.ir.open_region(members.domain.len());
                let member = this.member(&members.domain, region.lane)?;
                let words = this.with_scope(scope, |this| ask(this, member))?;
                let lanes = (0..members.domain.len()).map(is_possible).collect();
                Ok(words.and_then(|words| region.close(&mut this.ir, &words, lanes)).map(|pattern| (region, pattern)))
            })?;
            hoisted = this.invariant_calls(calls, outside, None);
            Ok((hoisted.is_empty() || round > 0).then_some(written))
        })
    }

    /// What the words that `ask` gives depend on. It is for an attempt, since it leaves code behind.
    pub fn decisions(&mut self, members: &Bits, ask: Ask<'_, 'a, Option<Words>>) -> Flow<Option<Decided>> {
        let Some((region, pattern)) = self.region(members, ask)? else { return Ok(None) };
        let mut known = self.precomputed.decisions.borrow_mut();
        let decisions = known.entry(pattern).or_insert_with_key(|pattern| pattern.decide().into()).clone();
        Ok(Some(Decided { region, decisions }))
    }

    /// Those of the members whose decision comes out above 0.
    pub fn mask_of(&mut self, members: &Bits, region: &Region, decisions: &[Decision]) -> Option<Words> {
        let words = decisions.chunks(64).map(|chunk| self.ir.sliced(region, chunk)).collect::<Option<Words>>()?;
        Some(self.bitwise(&members.words, Op::And, &words))
    }

    fn failing(&mut self, members: &Bits, decisions: &Decided) -> Option<Words> {
        decisions.failures().iter().try_fold(zeros(members.words.len()), |all, fails| {
            let more = self.mask_of(members, &decisions.region, &or_else_true(fails))?;
            Some(self.bitwise(&all, Op::Or, &more))
        })
    }

    /// A loop may stop before the member that fails, so only bold code fails for any.
    fn can_be_exact(&self, decisions: &Decided) -> bool {
        are_sure(decisions.results())
            && are_sure(decisions.failures())
            && (!self.style.is_wary || decisions.failures().is_empty())
    }

    /// A mask for each result. The code fails if a member would.
    pub fn exact_masks(&mut self, members: &Bits, decisions: &Decided) -> Flow<Option<Vec<Words>>> {
        let Some(failing) = self.failing(members, decisions).filter(|_| self.can_be_exact(decisions)) else {
            return Ok(None);
        };
        let fails = self.has_any(&failing);
        self.ir.fail_if(fails)?;
        Ok(decisions.results().iter().map(|result| self.mask_of(members, &decisions.region, result)).collect())
    }

    /// Keeps the code that `write` makes of the decisions if it is likely to be quicker than a loop.
    fn slice_if_cheap<T>(
        &mut self,
        place: Span,
        members: &Bits,
        test: Ask<'_, 'a, Word>,
        write: impl FnOnce(&mut Self, Decided) -> Flow<Option<T>>,
    ) -> Flow<Option<T>> {
        if self.terms.unsliceable.contains(&place) {
            return Ok(None);
        }
        // A constant set has all its members, and another perhaps few.
        let known = members.words.iter().map(|word| Some(word.known()?.count_ones() as usize)).sum::<Option<usize>>();
        let most = 48 + known.map_or(3 * members.domain.len(), |count| 12 * count);
        let result = self.attempt(|this| {
            let ask = &mut |this: &mut Self, member| Ok(Some([test(this, member)?][..].into()));
            let Some(decisions) = this.decisions(members, ask)? else { return Ok(None) };
            let size = this.ir.size();
            Ok(write(this, decisions)?.filter(|_| this.ir.size() - size <= most))
        })?;
        self.terms.unsliceable.extend(result.is_none().then_some(place));
        Ok(result)
    }

    /// The members that fail are among the more that an inexact result has.
    pub fn sift(&mut self, place: Span, members: &Bits, test: Ask<'_, 'a, Word>) -> Flow<Option<Sifted>> {
        self.slice_if_cheap(place, members, test, |this, decisions| {
            if this.can_be_exact(&decisions) {
                return Ok(this
                    .exact_masks(members, &decisions)?
                    .map(|mut masks| Sifted { bits: masks.remove(0), is_exact: true }));
            }
            let possible = this.mask_of(members, &decisions.region, &or_else_true(&decisions.results()[0]));
            let bits = possible.zip(this.failing(members, &decisions)).map(|(a, b)| this.bitwise(&a, Op::Or, &b));
            Ok(bits.filter(|bits| *bits != members.words).map(|bits| Sifted { bits, is_exact: false }))
        })
    }

    /// Whether the test holds for some item of a constant collection, which may be of any kind.
    pub fn holds_for_any(&mut self, place: Span, collection: &Value, test: Ask<'_, 'a, Word>) -> Flow<Option<Word>> {
        const FEWEST: usize = 5;
        let items = collection
            .to_size()
            .filter(|size| (FEWEST..=MOST_BITS).contains(size))
            .and_then(|_| collection.to_vec().ok());
        let Some(domain) = items.map(Domain::listed).filter(|items| !matches!(items, Domain::Integers { .. })) else {
            return Ok(None);
        };
        let members = Bits { words: constant(domain.mask(|_| true)), domain };
        self.slice_if_cheap(place, &members, test, |this, decisions| {
            let is_plain = are_sure(decisions.results()) && decisions.failures().is_empty();
            let found = is_plain.then(|| this.ir.sliced_any(&decisions.region, &decisions.results()[0])).flatten();
            Ok(found.map(|word| this.ir.not_equal(word, 0)))
        })
    }

    /// What is left of a source once masks have taken out what fails the first tests. Those that they settle are removed.
    pub fn narrowed(
        &mut self,
        source: &Source,
        pattern: &tree::Pattern,
        tests: &mut Vec<&Expr>,
    ) -> Flow<Option<Source<'static>>> {
        let Source::Collection(collection) = source else { return Ok(None) };
        if tests.is_empty() || self.scope.is_sliced {
            return Ok(None);
        } else if let Some(passing) = self.attempt(|this| this.passing_a_list(collection, pattern, tests[0]))? {
            tests.remove(0);
            let passing = Source::Collection(passing);
            return Ok(Some(self.narrowed(&passing, pattern, tests)?.unwrap_or(passing)));
        } else if self.is_worth_unrolling(collection) {
            return Ok(None);
        }
        let Some(Members { mut bits, are_in_order: true }) = self.members_of(collection)? else { return Ok(None) };
        let has_narrowed = self.narrow(&mut bits, pattern, tests)?;
        Ok(has_narrowed.then(|| Source::Collection(self.set_of(bits.domain, &bits.words, FALSE))))
    }

    /// Says whether any test was of use.
    pub fn narrow(&mut self, members: &mut Bits, pattern: &tree::Pattern, tests: &mut Vec<&Expr>) -> Flow<bool> {
        // Together, a test can show that the next cannot fail.
        if let [first, .., last] = tests[..] {
            let all_hold =
                &mut |this: &mut Self, member| this.bind(pattern, member).and_then(|()| this.all_hold(tests));
            let exactly = |this: &mut Self| {
                Ok(this.sift(first.span.to(last.span), members, all_hold)?.filter(|sifted| sifted.is_exact))
            };
            if let Some(sifted) = self.attempt(exactly)? {
                members.words = sifted.bits;
                tests.clear();
                return Ok(true);
            }
        }
        let mut has_narrowed = false;
        while let Some(&test) = tests.first() {
            let holds = &mut |this: &mut Self, member| this.bind(pattern, member).and_then(|()| this.test(test));
            let Some(sifted) = self.sift(test.span, members, holds)? else { break };
            members.words = sifted.bits;
            has_narrowed = true;
            if !sifted.is_exact {
                break;
            }
            tests.remove(0);
        }
        Ok(has_narrowed)
    }

    /// As for the directions, of which each is best known in its copy of the code. The cells of a board are not.
    pub fn is_worth_unrolling(&mut self, collection: &Val) -> bool {
        !collection.is(Kind::Cells) && self.is_unrolled(collection)
    }

    /// Whether the item passes the tests, and `holds` of what the comprehension makes of it.
    pub fn passes(&mut self, filter: &Filter, item: Val, holds: Ask<'_, 'a, Word>) -> Flow<Word> {
        self.bind(filter.pattern, item)?;
        let passes = self.all_hold(&filter.tests)?;
        let then = |this: &mut Self| this.eval(filter.item).and_then(|item| holds(this, item)).map(Val::bool);
        let truth = self.choose(passes, then, |_| Ok(Val::of(false)))?;
        self.bool_word(&truth)
    }

    /// The members of a comprehension's collection, where masks could stand for its loop.
    pub fn sliceable(&mut self, filter: &Filter) -> Flow<Option<Members>> {
        let is_pure = filter.tests.iter().chain([&filter.item]).all(|it| self.uses_of(it).is_pure());
        let is_short = !matches!(filter.collection.ty, Type::Choice(_)) && self.is_worth_unrolling(filter.collection);
        if is_pure && !is_short { self.members_of(filter.collection) } else { Ok(None) }
    }

    /// The set that a comprehension makes, if each item depends on its member alone. Then the bits just move.
    pub fn image_of(&mut self, filter: &Filter) -> Flow<Option<Val>> {
        const MOST_OPERATIONS: usize = 48;
        self.attempt(|this| {
            let Some(Members { mut bits, .. }) = this.sliceable(filter)? else { return Ok(None) };
            let mut tests = filter.tests.clone();
            this.narrow(&mut bits, filter.pattern, &mut tests)?;
            let mut images = None;
            let place = &mut |this: &mut Self, member| {
                this.bind(filter.pattern, member)?;
                let item = this.eval(filter.item)?;
                images = item.ty.values(4 * MOST_BITS).and_then(|all| Domain::sorted(all, MOST_BITS));
                images.as_ref().map(|images| Ok([this.locate(&item, images)?.0][..].into())).transpose()
            };
            let decided = if tests.is_empty() { this.decisions(&bits, place)? } else { None };
            let Some((decided, images)) = decided.zip(images) else { return Ok(None) };
            let fixed = |decision: &Decision| match *decision {
                Decision::Is(index) => Some(usize::try_from(index).ok().filter(|&index| index < images.len())),
                Decision::Unreached => Some(None),
                _ => None,
            };
            let Some(places) = decided.results()[0].iter().map(fixed).collect::<Option<Vec<_>>>() else {
                return Ok(None);
            };
            let is_sound = this.exact_masks(&bits, &decided)?.is_some();
            let size = this.ir.size();
            let moved = this.permuted(&bits.words, &places, images.words())?;
            Ok((is_sound && this.ir.size() - size <= MOST_OPERATIONS).then(|| this.set_of(images, &moved, FALSE)))
        })
    }
}
