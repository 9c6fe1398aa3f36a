//! Lists all moves that some position has.
//!
//! A move that writes where the position says, such as on top of a column, is read once for each such place. Each of
//! these *ways* then changes few slots, so a child shares nearly all its gates with its parent.

use hissho_language::check::tree::{Expr, Move, Pattern};

use super::{Exit, Flow, Reader, Term, UNREADABLE, unless_gone};
use crate::budget::Attempt;
use crate::circuit::Bit;

/// Later places of one move are not told apart.
const MOST_DECISIONS: usize = 3;
const MOST_WAYS: usize = 10_000;

/// One way to make a move.
pub struct Way {
    pub is_legal: Bit,
    pub fields: Vec<Term>,
    pub gain: Term,
    pub again: Term,
}

/// The places that one reading of a move takes.
#[derive(Default)]
pub(super) struct Decisions {
    /// For each, which case is taken, and how many are left after it.
    script: Vec<(usize, usize)>,
    taken: Vec<Bit>,
}

impl Decisions {
    /// Says whether there is another way.
    fn advance(&mut self) -> bool {
        self.taken.clear();
        while let Some((case, left)) = self.script.pop() {
            if left > 0 {
                self.script.push((case + 1, left - 1));
                return true;
            }
        }
        false
    }
}

impl Reader<'_> {
    pub fn moves(&mut self) -> Attempt<Vec<Way>> {
        let mut ways: Vec<Way> = Vec::new();
        for is_fallback in [false, true] {
            let has_none = !self.circuit.any(ways.iter().map(|way| way.is_legal));
            ways.extend(self.ways(self.game.moves.iter().filter(|rule| rule.is_fallback == is_fallback), has_none)?);
        }
        Ok(ways)
    }

    /// Of these declarations, each legal only under the guard.
    pub fn ways<'m>(&mut self, rules: impl Iterator<Item = &'m Move>, guard: Bit) -> Attempt<Vec<Way>> {
        let mut ways = Vec::new();
        for rule in rules {
            self.store.locals = vec![Term::Unreadable; rule.slots];
            unless_gone(self.list(rule, &rule.arguments, guard, &mut ways))?;
        }
        Ok(ways)
    }

    fn list(&mut self, rule: &Move, arguments: &[(Pattern, Expr)], guard: Bit, ways: &mut Vec<Way>) -> Flow<()> {
        let Some(((pattern, collection), rest)) = arguments.split_first() else {
            return self.try_move(rule, guard, ways);
        };
        let collection = self.eval(collection)?;
        for (is_item, item) in self.items(&collection)? {
            let guard = self.circuit.and(guard, is_item);
            if guard != Bit::FALSE {
                unless_gone(self.bind(pattern, item).and_then(|()| self.list(rule, rest, guard, ways)))?;
            }
        }
        Ok(())
    }

    fn try_move(&mut self, rule: &Move, guard: Bit, ways: &mut Vec<Way>) -> Flow<()> {
        let condition = rule.condition.as_ref().map_or(Ok(Bit::TRUE), |condition| self.test(condition))?;
        let guard = self.circuit.and(guard, condition);
        let before = self.store.clone();
        let mut decisions = Decisions::default();
        let mut has_another = guard != Bit::FALSE;
        while has_another {
            self.decisions = Some(decisions);
            let ran = self.in_frame(before.locals.clone(), |this| this.eval(&rule.body).map(|_| Term::Unreadable));
            decisions = self.decisions.take().unwrap_or_default();
            let after = std::mem::replace(&mut self.store, before.clone());
            let is_allowed = !self.circuit.any(self.control.refusals.drain(..));
            let is_legal = self.circuit.all(decisions.taken.iter().copied().chain([guard, is_allowed]));
            if unless_gone(ran)?.is_some() && is_legal != Bit::FALSE {
                ways.push(Way { is_legal, fields: after.fields, gain: after.gain, again: after.again });
            }
            if ways.len() > MOST_WAYS {
                return Err(UNREADABLE);
            }
            has_another = decisions.advance();
        }
        Ok(())
    }

    /// The key of a place, as this way has it.
    pub(super) fn decided(&mut self, key: Term) -> Flow {
        if self.decisions.is_none() || !matches!(key, Term::Cases(_) | Term::Sum(_) | Term::Tuple(_)) {
            return Ok(key);
        }
        let cases = self.cases(&key)?;
        let circuit = self.circuit;
        let Some(Decisions { script, taken }) = &mut self.decisions else { return Ok(key) };
        // The move may get past this place where no case holds, by another branch.
        let elsewhere = (!circuit.any(cases.iter().map(|case| case.0)), None);
        let mut options: Vec<_> =
            cases.into_iter().map(|(guard, value)| (guard, Some(value))).chain([elsewhere]).collect();
        let so_far = circuit.all(taken.iter().copied());
        options.retain(|option| circuit.and(so_far, option.0) != Bit::FALSE);
        let chosen = match options.iter().position(|option| circuit.and(so_far, option.0) == so_far) {
            Some(settled) => settled,
            None if taken.len() == MOST_DECISIONS || options.is_empty() => return Ok(key),
            None => {
                if script.len() == taken.len() {
                    script.push((0, options.len() - 1));
                }
                let (chosen, _) = script[taken.len()];
                taken.push(options[chosen].0);
                chosen
            }
        };
        options.swap_remove(chosen).1.map(Term::Known).ok_or(Exit::Gone)
    }
}
