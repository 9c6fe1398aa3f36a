//! Positions: a variant of a game and the values of its fields, or a sum of such parts.

use std::sync::{Arc, OnceLock};

use smallvec::{SmallVec, smallvec};

use super::{Board, Kind, Symbol, Value};

pub type GameId = usize;

/// The names of a game, which are all that a position needs to print itself.
pub struct GameHeader {
    pub id: GameId,
    pub name: String,
    pub parameters: Vec<String>,
    pub constants: Vec<String>,
    pub fields: Vec<String>,
    pub players: Option<[Symbol; 2]>,
}

/// A game with values for its parameters, and the constants that follow from them.
pub struct Settings {
    pub game: Arc<GameHeader>,
    pub parameters: Vec<Value>,
    /// Whether each parameter differs from its default, and so must be printed.
    pub is_unusual: Vec<bool>,
    /// Filled in order, since each may use those before it.
    pub constants: Vec<OnceLock<Value>>,
    /// Each field's initial value, where it does not depend on other fields.
    pub start: OnceLock<Vec<Option<Value>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldKind {
    pub kind: Kind,
    pub board: Option<Board>,
}

impl FieldKind {
    pub fn of(value: &Value) -> Option<FieldKind> {
        let board = match value {
            Value::None => return None,
            Value::Grid(grid) => Some(grid.board),
            Value::Cells(cells) => Some(cells.board),
            _ => None,
        };
        Some(FieldKind { kind: value.kind(), board })
    }
}

/// One set of rules: what is compiled, and what tables are kept for.
pub struct Variant {
    pub id: usize,
    pub settings: Arc<Settings>,
    /// A field that starts as `none` gets its kind when the rules first store one.
    pub kinds: Vec<OnceLock<FieldKind>>,
}

impl Variant {
    pub fn game(&self) -> &GameHeader {
        &self.settings.game
    }
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State {
    pub fields: Vec<Value>,
    /// The index of the player to move. Always 0 in a game without players.
    pub turn: usize,
}

#[derive(Clone)]
pub struct Part {
    pub variant: Arc<Variant>,
    pub state: State,
    /// Then each side has the other's moves. The state's turn is that of the player whose moves are next.
    pub is_negated: bool,
}

impl Part {
    pub fn with(&self, state: State) -> Part {
        Part { variant: self.variant.clone(), state, is_negated: self.is_negated }
    }

    pub fn has_players(&self) -> bool {
        self.variant.game().players.is_some()
    }

    /// The side to move, 0 for Left, in a game with players.
    pub fn side(&self) -> Option<usize> {
        self.has_players().then_some(self.state.turn ^ usize::from(self.is_negated))
    }

    /// The name of that side.
    pub fn mover(&self) -> Option<Symbol> {
        Some(self.variant.game().players?[self.side()?])
    }

    /// With the other side to move.
    pub fn passed(&self) -> Part {
        let mut part = self.clone();
        part.state.turn ^= usize::from(self.has_players());
        part
    }

    pub fn negated(&self) -> Part {
        Part { is_negated: self.has_players() && !self.is_negated, ..self.passed() }
    }
}

/// Where a parameter or a field got its value, which decides whether it follows a new argument.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Given,
    /// As a plain set, which the field holds as cells of the board that it has for now.
    GivenAsSet,
    Default,
    /// From a default that drew random numbers.
    Drawn,
}

#[derive(Clone)]
pub struct Position {
    /// In sort order. One part is an ordinary position, and none is `zero`.
    pub parts: SmallVec<[Part; 1]>,
    pub is_misere: bool,
    /// Of the parameters, then of the fields. Empty if everything counts as given.
    pub origins: Vec<Origin>,
}

impl Position {
    pub fn single(part: Part, is_misere: bool) -> Position {
        Position { parts: smallvec![part], is_misere, origins: Vec::new() }
    }

    /// The caller has dropped the parts that have no move.
    pub fn sum(parts: impl IntoIterator<Item = Part>, is_misere: bool) -> Position {
        let mut parts: SmallVec<[Part; 1]> = parts.into_iter().collect();
        parts.sort();
        Position { parts, is_misere, origins: Vec::new() }
    }

    /// All parts with players agree on it.
    pub fn side(&self) -> Option<usize> {
        self.parts.iter().find_map(Part::side)
    }

    pub fn mover(&self) -> Option<Symbol> {
        self.parts.iter().find_map(Part::mover)
    }

    pub fn as_single(&self) -> Option<&Part> {
        match &self.parts[..] {
            [part] => Some(part),
            _ => None,
        }
    }
}
