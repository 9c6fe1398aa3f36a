//! Tests of each candidate against all the items of a list, such as the queens so far. One loop over the list, which sifts
//! all candidates at once, stands for a loop for each candidate.

use hissho_language::check::tree::{self, Clause, Comparison, Comprehension, Expr, ExprKind, Pattern};

use super::iterate::{Source, list_comprehension};
use super::masks::Members;
use super::sets::Bits;
use super::val::{Val, Words};
use super::{Flow, Lowerer, Stop};
use crate::ir::{FALSE, Op};
use crate::types::Type;

enum Test<'e> {
    /// All its items have this truth.
    All(&'e Comprehension, bool),
    /// The candidate is not in the list.
    Absent,
}

/// With the list that it goes through.
fn test_in(test: &Expr, candidate: tree::Slot) -> Option<(Test<'_>, &Expr)> {
    let (inner, wanted) = if let ExprKind::Not(inner) = &test.kind { (&**inner, false) } else { (test, true) };
    match &inner.kind {
        ExprKind::Call(call) if call.method.is_none() => {
            let whole = list_comprehension(&call.arguments.first()?.value)?;
            let [Clause::For(_, list)] = &whole.clauses[..] else { return None };
            (whole.stop == Some(tree::Stop::At(!wanted))).then_some((Test::All(whole, wanted), list))
        }
        ExprKind::Compare(first, rest) if matches!(first.kind, ExprKind::Local(slot) if slot == candidate) => {
            let [(comparison, list)] = &rest[..] else { return None };
            (*comparison == if wanted { Comparison::NotIn } else { Comparison::In }).then_some((Test::Absent, list))
        }
        _ => None,
    }
}

impl Lowerer<'_> {
    /// The candidates that pass, as a set. It is for an attempt.
    pub fn passing_a_list(&mut self, candidates: &Val, pattern: &Pattern, test: &Expr) -> Flow<Option<Val>> {
        let &Pattern::Local(slot) = pattern else { return Ok(None) };
        let Some((kind, list)) = test_in(test, slot).filter(|_| !self.style.is_wary) else { return Ok(None) };
        if self.uses_of(list).locals.contains(&slot) || !self.uses_of(test).is_pure() {
            return Ok(None);
        }
        let source = if let Test::Absent = kind { Source::Collection(self.eval(list)?) } else { self.source(list)? };
        let (Source::Collection(items) | Source::Enumerated(items)) = &source else { return Ok(None) };
        let members =
            if matches!(items.ty, Type::List(_) | Type::Packed(_)) { self.any_members_of(candidates)? } else { None };
        let Some(Members { bits, are_in_order: true }) = members else { return Ok(None) };
        let left = match kind {
            Test::Absent => {
                Some(self.among(items, &bits.domain).map(|listed| self.without_bits(&bits.words, &listed))?)
            }
            Test::All(whole, wanted) => self.passing_all(&bits, pattern, &source, whole, wanted)?,
        };
        Ok(left.map(|left| self.set_of(bits.domain, &left, FALSE)))
    }

    fn passing_all(
        &mut self,
        candidates: &Bits,
        pattern: &Pattern,
        list: &Source,
        whole: &Comprehension,
        wanted: bool,
    ) -> Flow<Option<Words>> {
        let [Clause::For(inner, _)] = &whole.clauses[..] else { return Ok(None) };
        let count = candidates.words.len();
        let mut is_exact = true;
        let left = self.fold(list, Val::raw(&candidates.words), &mut |this, left, item| {
            this.bind(inner, item)?;
            let passes = &mut |this: &mut Self, member| {
                this.bind(pattern, member)?;
                this.test(&whole.item).map(|truth| this.ir.equal(truth, i64::from(wanted)))
            };
            let sifted = this.sift(whole.item.span, candidates, passes)?.filter(|sifted| sifted.is_exact);
            is_exact &= sifted.is_some();
            let left = this.raw_words(&left, count)?;
            Ok(Val::raw(&this.bitwise(&left, Op::And, &sifted.ok_or(Stop::Diverged)?.bits)))
        })?;
        Ok(Some(self.raw_words(&left, count)?).filter(|_| is_exact))
    }
}
