//! The rules at one part: its ending, its moves, and its hints. Each method takes a machine made by [`Machine::at`].

use std::fmt::Write;

use hissho_base::{Diagnostic, Locate, Result, activity, bail, memory};

use super::{Deeds, Exit, Flow, Machine, fields};
use crate::builtins::operators;
use crate::check::tree::{Code, Ending, Expr, Move, Pattern};
use crate::value::{GameHeader, Position, State, Symbol, Value};

/// One legal move.
pub struct Played {
    /// The index of its declaration.
    pub rule: usize,
    pub arguments: Vec<Value>,
    pub gain: i64,
    /// Whether the same player moves next, as always in a puzzle.
    pub again: bool,
    pub to: Successor,
}

pub enum Successor {
    Whole(State),
    /// All that `split` listed, with those that have no move.
    Parts(Vec<State>),
}

impl Successor {
    pub fn states(&self) -> &[State] {
        match self {
            Successor::Whole(state) => std::slice::from_ref(state),
            Successor::Parts(states) => states,
        }
    }

    pub fn into_states(self) -> Vec<State> {
        match self {
            Successor::Whole(state) => vec![state],
            Successor::Parts(states) => states,
        }
    }
}

/// A game without `players` has two nameless ones, so that its results can say `previous wins`.
pub fn players(game: &GameHeader) -> [Symbol; 2] {
    game.players.unwrap_or(Symbol::NAMELESS_PLAYERS)
}

/// `pass`, or `step(1, 1, 1, 2)` with tuples flattened.
pub fn move_text(name: &str, arguments: &[Value]) -> String {
    fn write_flat(text: &mut String, value: &Value) {
        match value {
            Value::Tuple(items) => memory::with_stack(|| items.iter().for_each(|item| write_flat(text, item))),
            _ => write!(text, "{value:?}, ").unwrap_or_default(),
        }
    }
    let mut inner = String::new();
    arguments.iter().for_each(|argument| write_flat(&mut inner, argument));
    inner.strip_suffix(", ").map_or(name.to_owned(), |inner| format!("{name}({inner})"))
}

/// The moves found so far, and the arguments of the one being tried.
struct Listing<'m> {
    moves: &'m mut Vec<Played>,
    most: usize,
    rule: usize,
    arguments: Vec<Value>,
}

impl Machine<'_> {
    /// The value for the player to move, if a terminal rule ends the game.
    pub fn ending(&mut self) -> Result<Option<i64>> {
        self.terminal_rule()?.map(|index| self.result(&self.game().terminals[index].ending)).transpose()
    }

    /// The index of the first terminal rule that holds.
    pub fn terminal_rule(&mut self) -> Result<Option<usize>> {
        for (index, terminal) in self.game().terminals.iter().enumerate() {
            if self.condition(&terminal.condition)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    pub(super) fn condition(&mut self, condition: &Code) -> Result<bool> {
        self.rule(condition, |it| it.as_bool())
    }

    /// Of a position where play has ended: whether it was by `unknown`.
    pub fn is_cut_off(&mut self) -> Result<bool> {
        let ending = self.terminal_rule()?.map_or(&self.game().stuck, |index| &self.game().terminals[index].ending);
        Ok(matches!(self.chosen(ending)?, Ending::Unknown))
    }

    /// The result that its conditions lead to.
    fn chosen<'e>(&mut self, mut ending: &'e Ending) -> Result<&'e Ending> {
        while let Ending::If(condition, branches) = ending {
            let holds = self.condition(condition)?;
            ending = &branches[usize::from(!holds)];
        }
        Ok(ending)
    }

    /// The value for a player who has no move.
    pub fn stuck(&mut self) -> Result<i64> {
        self.result(&self.game().stuck)
    }

    pub(super) fn value_of(&mut self, ending: &Ending) -> Result<i64> {
        let players = players(self.part().variant.game());
        let turn = self.part().state.turn;
        Ok(match ending {
            Ending::Fixed(value) => *value,
            Ending::Unknown => 0,
            Ending::If(..) => self.chosen(ending).and_then(|chosen| self.value_of(chosen))?,
            Ending::Score(code) => self.rule(code, |points| fields::score(points.as_int()?))?,
            Ending::For(code, value) => {
                self.rule(code, |player| match players.iter().position(|&it| player == it.into()) {
                    Some(index) => Ok(if index == turn { *value } else { -value }),
                    None => Err(player.mismatch("a player")),
                })?
            }
        })
    }

    fn result(&mut self, ending: &Ending) -> Result<i64> {
        let value = self.value_of(ending)?;
        match self.game().features.split {
            Some(split) if value != -1 => {
                bail!(
                    split,
                    "a game that uses `split` must end in a loss for the player to move, but {} does not",
                    self.position()
                )
            }
            _ => Ok(value),
        }
    }

    fn rule<T>(&mut self, code: &Code, read: impl FnOnce(Value) -> Result<T>) -> Result<T> {
        activity::move_to(code.body.span);
        self.run(code).and_then(read).at(code.body.span).map_err(|error| self.placed(error))
    }

    fn position(&self) -> String {
        Value::from(Position::single(self.part().clone(), false)).brief()
    }

    fn placed(&self, error: Diagnostic) -> Diagnostic {
        error.note(format!("at the position {}", self.position()))
    }

    /// The first `most` legal moves. Terminal rules are not looked at.
    pub fn legal_moves(&mut self, most: usize) -> Result<Vec<Played>> {
        let mut moves = Vec::new();
        for is_fallback in [false, true] {
            for (index, rule) in
                self.game().moves.iter().enumerate().filter(|(_, rule)| rule.is_fallback == is_fallback)
            {
                self.append_moves(index, rule, most, &mut moves)?;
            }
            if !moves.is_empty() {
                break;
            }
        }
        Ok(moves)
    }

    /// Those of one declaration, until there are `most` in all.
    pub(super) fn append_moves(
        &mut self,
        index: usize,
        rule: &Move,
        most: usize,
        moves: &mut Vec<Played>,
    ) -> Result<()> {
        let mut listing = Listing { moves, most, rule: index, arguments: Vec::new() };
        activity::move_to(rule.span);
        let listed = self.in_frame(self.stack.len(), rule.slots, |this| this.list(rule, &rule.arguments, &mut listing));
        listed.map_err(|exit| {
            let tried = move_text(&rule.name, &listing.arguments);
            self.placed(exit.into_error().note(format!("in the move {tried}")))
        })
    }

    /// A sample: the first few moves of each declaration, up to its first error.
    pub fn some_moves(&mut self, of_each: usize) -> Vec<Played> {
        let mut moves = Vec::new();
        for (index, rule) in self.game().moves.iter().enumerate().filter(|(_, rule)| !rule.is_fallback) {
            if self.append_moves(index, rule, moves.len() + of_each, &mut moves).is_err() {
                return moves;
            }
        }
        if moves.is_empty() { self.legal_moves(of_each).unwrap_or_default() } else { moves }
    }

    fn list(&mut self, rule: &Move, arguments: &[(Pattern, Expr)], listing: &mut Listing) -> Flow<()> {
        let Some(((pattern, collection), rest)) = arguments.split_first() else { return self.try_move(rule, listing) };
        let mut items = self.eval(collection)?;
        if let Some(only) = self.only_arguments.filter(|_| items.is_kept_as_ranges()) {
            items = Value::list(only.iter().filter(|it| operators::contains(&items, it) == Ok(true)).cloned());
        }
        for item in items.items().at(collection.span)? {
            if listing.moves.len() >= listing.most {
                break;
            }
            self.step().at(collection.span)?;
            listing.arguments.push(item.clone());
            self.bind(pattern, item)?;
            self.list(rule, rest, listing)?;
            listing.arguments.pop();
        }
        Ok(())
    }

    fn try_move(&mut self, rule: &Move, listing: &mut Listing) -> Flow<()> {
        if listing.moves.len() >= listing.most || !rule.condition.as_ref().map_or(Ok(true), |it| self.test(it))? {
            return Ok(());
        }
        let before = self.part().state.clone();
        let ran = self.eval(&rule.body);
        let mut state = std::mem::replace(self.state_mut(), before);
        let Deeds { gain, again, mut parts } = std::mem::take(&mut self.deeds);
        match ran {
            Ok(_) | Err(Exit::Return) => {}
            Err(Exit::Illegal) => return Ok(()),
            Err(exit) => return Err(exit),
        }
        let again = again || self.game().features.is_puzzle;
        if !again && self.game().header.players.is_some() {
            parts.iter_mut().flatten().chain([&mut state]).for_each(|state| state.turn = 1 - state.turn);
        }
        let to = parts.map_or(Successor::Whole(state), Successor::Parts);
        let played = Played { rule: listing.rule, arguments: listing.arguments.clone(), gain, again, to };
        Ok(memory::push(listing.moves, played)?)
    }

    /// The state that one of the game's symmetries makes.
    pub fn image(&mut self, symmetry: usize) -> Result<State> {
        let before = self.part().state.clone();
        let ran = self.run(&self.game().symmetries[symmetry].rule);
        let image = std::mem::replace(self.state_mut(), before);
        ran.map(|_| image).map_err(|error| self.placed(error))
    }

    /// Beyond 64 bits, all estimates are alike.
    pub fn estimate(&mut self) -> Result<i64> {
        let clamped =
            |value: Value| Ok(value.as_big()?.clamp(i64::MIN.into(), i64::MAX.into()).try_into().unwrap_or(0));
        self.game().estimate.as_ref().map_or(Ok(0), |hint| self.rule(&hint.rule, clamped))
    }

    pub fn show(&mut self) -> Result<Option<Value>> {
        let checked = |value| match value {
            Value::Str(_) | Value::Grid(_) => Ok(value),
            _ => Err(value.mismatch("a string or a grid to show")),
        };
        self.game().show.as_ref().map(|code| self.rule(code, checked)).transpose()
    }
}
