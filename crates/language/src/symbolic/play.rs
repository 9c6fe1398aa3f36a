//! The moves and the endings of a game, along one path.

use hissho_base::mistake;

use super::evaluator::Evaluator;
use super::values::{Flow, Stop, Symbolic, unreadable};
use crate::check::tree::{Code, Ending, Move, Terminal};
use crate::interp::players;

impl Evaluator<'_> {
    fn holds(&mut self, condition: &Code) -> Flow<bool> {
        self.in_frame(Vec::new(), condition.slots, |this| this.test(&condition.body))
    }

    /// Whether the player to move has won, by the first of these rules that holds.
    pub fn first_result<'t>(&mut self, rules: impl IntoIterator<Item = &'t Terminal>) -> Flow<Option<bool>> {
        for rule in rules {
            if self.holds(&rule.condition)? {
                return self.is_won(&rule.ending).map(Some).map_err(|stop| stop.at(&rule.condition.body));
            }
        }
        Ok(None)
    }

    pub fn ending(&mut self) -> Flow<Option<bool>> {
        self.first_result(&self.game().terminals)
    }

    pub fn is_won(&mut self, ending: &Ending) -> Flow<bool> {
        let value = match ending {
            Ending::Fixed(value) => *value,
            Ending::Score(_) => return Err(unreadable("a score")),
            Ending::Unknown => return Err(unreadable("an `unknown` ending")),
            Ending::If(condition, branches) => {
                let holds = self.holds(condition)?;
                return self.is_won(&branches[usize::from(!holds)]);
            }
            Ending::For(code, value) => {
                let player = self.run(code).and_then(|player| self.known(&player))?;
                let index = players(self.part().variant.game()).iter().position(|&it| player == it.into());
                let is_mover = index.ok_or_else(|| player.mismatch("a player"))? == self.part().state.turn;
                if is_mover { *value } else { -value }
            }
        };
        match value {
            0 => Err(unreadable("a draw")),
            1.. if self.game().features.split.is_some() => {
                Err(mistake!("a game that uses `split` must end in a loss for the player to move").into())
            }
            _ => Ok(value > 0),
        }
    }

    /// Where play has not ended.
    pub fn play(&mut self, rule: &Move) -> Flow<Vec<Vec<Symbolic>>> {
        if self.ending()?.is_some() {
            return Err(Stop::Illegal);
        }
        self.make_move(rule)
    }

    /// Makes some move of that declaration, and gives the fields of each part that is left.
    pub fn make_move(&mut self, rule: &Move) -> Flow<Vec<Vec<Symbolic>>> {
        let made = self.in_frame(Vec::new(), rule.slots, |this| {
            for (pattern, collection) in &rule.arguments {
                let item = this.any_item(collection)?;
                this.arguments.push(item.clone());
                this.bind(pattern, item)?;
            }
            match rule.condition.as_ref().map_or(Ok(true), |condition| this.test(condition))? {
                true => this.eval(&rule.body),
                false => Err(Stop::Illegal),
            }
        });
        match made {
            Ok(_) | Err(Stop::Return(_)) => {}
            Err(stop) => return Err(stop),
        }
        if !self.again {
            self.part = Some(self.part().passed());
        }
        Ok(self.pieces.clone().unwrap_or_else(|| vec![self.fields.clone()]))
    }
}
