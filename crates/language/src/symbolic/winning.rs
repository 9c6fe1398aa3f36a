//! The arguments of the winning moves at one position, from a solution. There may be far too many moves to try.

use std::collections::BTreeSet;
use std::sync::Arc;

use hissho_automata::games::{Solution, VALUE};
use hissho_automata::{Automaton, Budget, Compiler, Formula, Linear};
use hissho_base::Result;

use super::evaluator::Evaluator;
use super::layout::{Layout, Slot};
use super::values::{Flow, Symbolic, unreadable};
use crate::check::tree::Move;
use crate::interp::Host;
use crate::value::{Part, Value};

const MOST_VALUES: usize = 10_000;
const TRANSITIONS: u64 = 1 << 30;

/// Every integer that is an argument of some winning move. Nothing if they are many, or cannot be told.
pub fn winning_arguments(
    host: &dyn Host,
    layout: &Layout,
    solution: &Solution,
    part: &Part,
) -> Result<Option<BTreeSet<Value>>> {
    let mut compiler = Compiler::new(solution.values.table().system, Budget::new(TRANSITIONS));
    let lost = compiler.automaton(&solution.lost())?;
    let evaluator = Evaluator::new(host).at(part);
    let mut found = BTreeSet::new();
    for rule in &evaluator.game().moves {
        for run in evaluator.runs(|this| Ok((this.wins_by(rule, layout, &lost)?, this.arguments.clone())))? {
            let Ok((wins, arguments)) = &run.result else {
                if compiler.is_satisfiable(&run.is_taken())? {
                    return Ok(None);
                }
                continue;
            };
            // A track holds no negative number.
            for (argument, sign) in
                arguments.iter().filter_map(Symbolic::as_linear).flat_map(|it| [(it.clone(), 1), (-it, -1)])
            {
                let mut left = run.is_taken_with([wins.clone(), Formula::equal(Linear::variable(VALUE), argument)]);
                while let all = compiler.automaton(&left)?
                    && let Some(least) = all.least(VALUE)
                {
                    found.insert(Value::from(&least * sign));
                    if found.len() > MOST_VALUES {
                        return Ok(None);
                    }
                    left = Formula::of(&all) & Formula::less(Linear::number(least), Linear::variable(VALUE));
                }
            }
        }
    }
    Ok(Some(found))
}

impl Evaluator<'_> {
    /// Makes some move of that declaration, and gives the condition under which it wins.
    fn wins_by(&mut self, rule: &Move, layout: &Layout, lost: &Arc<Automaton>) -> Flow<Formula> {
        self.play(rule)?;
        if self.pieces.is_some() || rule.is_fallback {
            return Err(unreadable("a move that splits, or a fallback"));
        } else if let Some(is_won) = self.ending()? {
            return Ok(((is_won != layout.base.is_misere) == self.again).into());
        }
        let turn = self.part().mover().map(|player| Symbolic::Known(player.into()));
        let mut numbers = vec![Linear::default(); layout.width];
        for (value, slot) in self.fields.clone().into_iter().chain(turn).zip(&layout.slots[layout.first_field()..]) {
            let value = match slot {
                Slot::Fixed => continue,
                Slot::Listed(..) => Symbolic::Known(self.known(&value)?),
                Slot::Integer(_) | Slot::Integers(..) => value,
            };
            let own = slot.numbers(&value).ok_or_else(|| unreadable("a field that changes its kind or length"))?;
            slot.tracks().iter().zip(own).for_each(|(&track, number)| numbers[track as usize] = number);
        }
        let is_lost = Formula::accepts(lost, |track| numbers[track as usize].clone());
        Ok(if self.again { !is_lost } else { is_lost })
    }
}
