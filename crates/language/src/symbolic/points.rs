//! One variant whose fields are all integers or bools, read for a sweep.
//!
//! Field `i` is on track `i`, with the bias of [`integer_on`], and a bool counts as 0 or 1. Moves are read as if play had
//! not ended, and without a look at whether it then has.

use std::rc::Rc;

use hissho_automata::{Formula, Linear, Track};
use hissho_base::Result;

use super::evaluator::Evaluator;
use super::opaque::{Opaque, Opaques, integer_on};
use super::paths::Run;
use super::values::{Flow, Symbolic, unreadable};
use crate::check::tree::Move;
use crate::interp::Host;
use crate::value::{Kind, Part, State, Value};

/// For the ending, and for each move. A sweep must not wait long for its reading.
const STEPS: u64 = 20_000;

/// The coordinates of each part that a move leaves.
pub type Parts = Vec<Vec<Linear>>;

pub struct PointRules {
    pub turns: Vec<TurnRules>,
    /// By track, from [`super::FIRST_OPAQUE`].
    pub opaques: Vec<Rc<Opaque>>,
}

pub struct TurnRules {
    /// Whether the player to move has won, where play has ended.
    pub endings: Vec<Run<Option<bool>>>,
    pub stuck: Vec<Run<bool>>,
    /// For each declaration.
    pub moves: Vec<Result<Vec<Run<Parts>>>>,
}

pub fn point_rules(host: &dyn Host, part: &Part) -> Result<PointRules> {
    let game = host.world().game(&part.variant);
    let opaques = Opaques::default();
    let kinds: Vec<_> = part.state.fields.iter().map(Value::kind).collect();
    let mut turns = Vec::new();
    for turn in 0..=usize::from(part.has_players()) {
        let part = part.with(State { turn, ..part.state.clone() });
        let evaluator = || {
            Evaluator { opaques: Some(opaques.clone()), steps: Rc::new(STEPS.into()), ..Evaluator::new(host) }.at(&part)
        };
        let moves_of = |rule| evaluator().runs(|this| this.enter(&kinds).and_then(|()| this.parts(rule, &kinds)));
        turns.push(TurnRules {
            endings: evaluator().runs(|this| this.enter(&kinds).and_then(|()| this.ending()))?,
            stuck: evaluator().runs(|this| this.enter(&kinds).and_then(|()| this.is_won(&game.stuck)))?,
            moves: game.moves.iter().map(moves_of).collect(),
        });
    }
    Ok(PointRules { turns, opaques: opaques.take() })
}

impl Evaluator<'_> {
    /// Makes the fields unknown.
    fn enter(&mut self, kinds: &[Kind]) -> Flow<()> {
        for (field, &kind) in kinds.iter().enumerate() {
            let number = integer_on(field as Track);
            self.fields[field] = match kind {
                Kind::Bool => self.path.decide(Formula::less(Linear::default(), number))?.into(),
                _ => number.into(),
            };
        }
        Ok(())
    }

    fn parts(&mut self, rule: &Move, kinds: &[Kind]) -> Flow<Parts> {
        let parts = self.make_move(rule)?;
        if self.again {
            return Err(unreadable("a move with `again`"));
        }
        let coordinate = |(value, kind): (&Symbolic, &Kind)| match (value.as_known(), kind) {
            (Some(&Value::Bool(truth)), Kind::Bool) => Some(Linear::number(u8::from(truth))),
            _ => value.as_linear().filter(|_| *kind == Kind::Integer),
        };
        let parts =
            parts.iter().map(|fields| fields.iter().zip(kinds).map(coordinate).collect()).collect::<Option<_>>();
        parts.ok_or_else(|| unreadable("a field that is no integer"))
    }
}
