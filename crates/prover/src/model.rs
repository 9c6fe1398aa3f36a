//! A game's rules as circuits, for each player to move.

use hissho_language::check::tree::{Ending, Game, Terminal};
use hissho_language::interp::{Host, players};
use hissho_language::value::{Part, State};

use crate::budget::{Attempt, Failure};
use crate::circuit::{Bit, Circuit, Content, Substitution, Sum};
use crate::reader::{Flow, Reader, Term, Way, needed, unless_gone};
use crate::shape::{Shape, Stray};

/// Stands for the result `unknown`, which a scoring game cannot have.
const UNKNOWN: i64 = 2;

/// The rules at any position with one player to move.
pub struct Ply {
    /// Of the terminal rules.
    pub ending: Verdict,
    pub stuck: Sum,
    pub moves: Vec<Transition>,
}

/// What the first of some rules says, where any holds. Elsewhere the value is 0.
#[derive(Clone, PartialEq)]
pub struct Verdict {
    pub holds: Bit,
    pub value: Sum,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Transition {
    pub is_legal: Bit,
    pub gain: Sum,
    pub again: bool,
    pub child: Vec<Content>,
}

pub struct Model {
    pub shape: Shape,
    pub circuit: Circuit,
    /// One for each value of the turn.
    pub plies: Vec<Ply>,
}

impl Verdict {
    pub fn at(&self, other: &mut Substitution) -> Attempt<Verdict> {
        Ok(Verdict { holds: other.bit(self.holds)?, value: other.sum(&self.value)? })
    }
}

impl Model {
    /// Also gives what moves can store that the shape has no room for. Unless that is nothing, the model proves nothing.
    pub fn read(&mut self, host: &dyn Host, part: &Part) -> Attempt<Vec<Stray>> {
        let mut strays = Vec::new();
        for turn in 0..1 + usize::from(part.has_players()) {
            let ply = self.read_ply(host, part, turn, &mut strays)?;
            self.plies.push(ply);
        }
        Ok(strays)
    }

    pub fn reader<'a>(&'a self, host: &'a dyn Host, part: &Part, turn: usize) -> Reader<'a> {
        let part = part.with(State { turn, ..part.state.clone() });
        let fields = self.shape.terms(&Reader::new(host, part.clone(), &self.circuit, Vec::new()));
        Reader::new(host, part, &self.circuit, fields)
    }

    fn read_ply(&self, host: &dyn Host, part: &Part, turn: usize, strays: &mut Vec<Stray>) -> Attempt<Ply> {
        let game = host.world().game(&part.variant);
        let mut reader = self.reader(host, part, turn);
        let ending = verdict(&mut reader, game, turn, &game.terminals)?;
        let stuck = unless_gone(result(&mut reader, game, turn, &game.stuck))?.unwrap_or(Term::int(0));
        let mut moves = Vec::new();
        for way in reader.moves()? {
            let (child, lacking) = self.shape.contents(&reader, &way.fields)?;
            for stray in lacking {
                let is_new = !strays.iter().any(|(field, value, _)| (*field, value) == (stray.0, &stray.1));
                if is_new && self.circuit.example([way.is_legal, stray.2, !ending.holds])?.is_some() {
                    strays.push(stray);
                }
            }
            moves.extend(self.transitions_of(&reader, game, &way, child)?);
        }
        Ok(Ply { ending, stuck: Sum::clone(&*needed(reader.sum(&stuck))?), moves })
    }

    /// One that passes the turn and one that keeps it, as far as each can be legal.
    pub fn transitions_of(
        &self,
        reader: &Reader,
        game: &Game,
        way: &Way,
        child: Vec<Content>,
    ) -> Attempt<Vec<Transition>> {
        let gain = Sum::clone(&*needed(reader.sum(&way.gain))?);
        let moves_again = if game.features.is_puzzle { Bit::TRUE } else { needed(reader.truth(&way.again))? };
        let transition = |again: bool| {
            let is_legal = self.circuit.and(way.is_legal, moves_again.negated_if(!again));
            (is_legal != Bit::FALSE).then(|| Transition { is_legal, gain: gain.clone(), again, child: child.clone() })
        };
        Ok([false, true].into_iter().filter_map(transition).collect())
    }

    pub fn turn_after(&self, turn: usize, transition: &Transition) -> usize {
        (turn + usize::from(!transition.again)) % self.plies.len()
    }

    /// Every move, with the turn in which it is made and where it can be.
    pub fn transitions(&self) -> impl Iterator<Item = (usize, [Bit; 2], &Transition)> {
        self.plies.iter().enumerate().flat_map(|(turn, ply)| {
            ply.moves.iter().map(move |transition| (turn, [!ply.ending.holds, transition.is_legal], transition))
        })
    }

    pub fn after<'a>(&'a self, transition: &'a Transition) -> Substitution<'a> {
        Substitution::new(&self.circuit, &transition.child)
    }
}

pub fn verdict<'r>(
    reader: &mut Reader,
    game: &Game,
    turn: usize,
    rules: impl IntoIterator<Item = &'r Terminal>,
) -> Attempt<Verdict> {
    let circuit = reader.circuit;
    let mut holds = Bit::FALSE;
    let mut options = Vec::new();
    for rule in rules {
        let Some(condition) = unless_gone(reader.condition(&rule.condition))? else { continue };
        let is_first = circuit.and(condition, !holds);
        options.extend(unless_gone(result(reader, game, turn, &rule.ending))?.map(|value| (is_first, value)));
        holds = circuit.or(holds, condition);
    }
    options.push((!holds, Term::int(0)));
    let value = unless_gone(reader.choose(options))?.ok_or(Failure::Unreadable)?;
    Ok(Verdict { holds, value: Sum::clone(&*needed(reader.sum(&value))?) })
}

fn result(reader: &mut Reader, game: &Game, turn: usize, ending: &Ending) -> Flow {
    match ending {
        Ending::Fixed(value) => Ok(Term::int(*value)),
        Ending::Unknown => Ok(Term::int(UNKNOWN)),
        Ending::Score(points) => reader.run(points),
        Ending::For(player, value) => {
            let mover = players(&game.header)[turn].into();
            let player = reader.run(player)?;
            let values = reader.cases(&player)?.into_iter();
            reader.gather(values.map(|(guard, player)| (guard, if player == mover { *value } else { -value }.into())))
        }
        Ending::If(condition, branches) => {
            let holds = reader.condition(condition)?;
            let mut options = Vec::new();
            for (guard, branch) in [holds, !holds].into_iter().zip(&branches[..]) {
                options.extend(unless_gone(result(reader, game, turn, branch))?.map(|value| (guard, value)));
            }
            reader.choose(options)
        }
    }
}
