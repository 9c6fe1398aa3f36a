//! A checked program, with every name resolved. The interpreter and the compiler both read it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use hissho_base::{Diagnostic, FileId, Span};

use super::{Builtin, Definition, Signature};
pub use crate::syntax::ast::Collect;
pub use crate::syntax::ast::Side;
pub use crate::syntax::operators::{Binary, Comparison, Logic};
use crate::value::{GameHeader, GameId, Symbol, Value};

pub type FunctionId = usize;
pub type GlobalId = usize;
/// A local's place in its frame. No two locals of one frame share a slot.
pub type Slot = usize;

#[derive(Default)]
pub struct Program {
    pub functions: Vec<Function>,
    pub games: Vec<Game>,
    pub globals: Vec<Global>,
    pub symbols: BTreeSet<Symbol>,
    pub script: Script,
    /// The library's games behind built-ins such as `octal`, once some file has named those.
    pub built_in_games: std::collections::BTreeMap<&'static str, GameId>,
    /// The name and the plain text of each file.
    pub files: BTreeMap<FileId, (String, Arc<str>)>,
}

impl Program {
    pub fn text(&self, span: Span) -> &str {
        &self.files[&span.file].1[span.range()]
    }
}

#[derive(Default)]
pub struct Script {
    pub statements: Vec<Statement>,
    pub slots: usize,
    /// The variables that are left at its end.
    pub variables: Vec<(String, Slot)>,
}

/// A constant at the top level of a file.
pub struct Global {
    pub name: String,
    /// In a used file, the `let` to run when the constant is first needed.
    pub definition: Option<Arc<Code>>,
    /// The whole `let`, and the definitions that it names.
    pub declaration: Span,
    pub mentions: Vec<(Span, Definition)>,
}

/// An expression with a frame of its own.
pub struct Code {
    pub body: Expr,
    pub slots: usize,
}

/// The parameters take the first slots.
pub struct Function {
    pub signature: Signature,
    /// The name, or the source of a function that has none.
    pub label: Arc<str>,
    /// Of that label.
    pub span: Span,
    pub defaults: Vec<Option<Expr>>,
    /// Where the copied variables go.
    pub captures: Vec<Slot>,
    pub captured_names: Vec<String>,
    pub code: Code,
    pub is_memo: bool,
    /// Whether it is declared with a name, outside any game.
    pub is_top_level: bool,
    /// Whether it names anything of its game, and so needs a position to run in.
    pub needs_game: bool,
    pub reads_state: bool,
    /// Whether it assigns to a field or uses `require`, `again` or `gain`.
    pub acts: bool,
    pub is_recursive: bool,
    pub locals: Vec<Local>,
}

/// A parameter or a variable, for a trace to show.
pub struct Local {
    pub name: String,
    pub slot: Slot,
    /// The offsets in the file at which it can be read.
    pub scope: Range<u32>,
}

pub struct Game {
    pub header: Arc<GameHeader>,
    /// Of its name, and of its whole text.
    pub span: Span,
    pub declaration: Span,
    pub base: Option<GameId>,
    pub defaults: Vec<ParameterDefault>,
    pub constants: Vec<Code>,
    pub fields: Vec<Field>,
    pub functions: BTreeMap<String, FunctionId>,
    pub moves: Vec<Move>,
    pub terminals: Vec<Terminal>,
    pub stuck: Ending,
    /// The assumed ones come first.
    pub symmetries: Vec<Hint<Code>>,
    /// The three kinds of `known` rule.
    pub exact_lemmas: Vec<Hint<Terminal>>,
    pub limits: Vec<Hint<Limit>>,
    pub relevance: Vec<Hint<Relevance>>,
    /// Where the word `assume` stands.
    pub assume_words: Vec<Span>,
    pub estimate: Option<Hint<Code>>,
    pub show: Option<Code>,
    pub features: Features,
}

/// A `symmetry`, a `known` rule or an `estimate`.
pub struct Hint<T> {
    pub rule: T,
    pub is_assumed: bool,
    /// Its place among the game's hints of its kind, from 1.
    pub number: usize,
    /// The word that starts it.
    pub span: Span,
}

/// What a game uses, with one place for each.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub is_puzzle: bool,
    pub again: Option<Span>,
    pub scores: Option<Span>,
    /// A puzzle's `gain`, which decides no outcome.
    pub costs: Option<Span>,
    pub split: Option<Span>,
    pub unknown: Option<Span>,
    pub turn_in_terminal: Option<Span>,
    /// Then a symmetry may hold only for the player to move, which does not serve a sum.
    pub turn_in_symmetry: Option<Span>,
}

impl Features {
    /// A position's value as a score, or else as an outcome.
    pub fn result(self, value: i64) -> Value {
        if self.scores.is_some() { value.into() } else { Symbol::outcome(value).into() }
    }
}

/// The earlier parameters are its first slots.
pub struct ParameterDefault {
    pub code: Code,
    pub reads: Vec<Slot>,
}

pub struct Field {
    pub initial: Code,
    pub reads_state: bool,
    pub span: Span,
}

pub struct Move {
    pub name: String,
    pub span: Span,
    pub is_fallback: bool,
    pub arguments: Vec<(Pattern, Expr)>,
    pub condition: Option<Expr>,
    pub body: Expr,
    pub slots: usize,
}

pub struct Terminal {
    pub condition: Code,
    pub ending: Ending,
}

/// A `known` rule that bounds the value.
pub struct Limit {
    pub side: Side,
    pub result: Terminal,
}

/// A `known` rule that says which moves matter.
pub struct Relevance {
    pub condition: Code,
    /// Each is the game's move with that index, under one more condition.
    pub moves: Vec<(usize, Move)>,
}

pub enum Ending {
    /// The value for the player to move.
    Fixed(i64),
    /// The player that the code gives gets this value.
    For(Code, i64),
    Score(Code),
    /// The solvers take it for a draw, which gives the right wins and losses. The engine then sorts the draws.
    Unknown,
    /// The first where the condition holds, and otherwise the second.
    If(Code, Box<[Ending; 2]>),
}

impl Ending {
    /// Itself, and all that it chooses among.
    pub fn alternatives(&self) -> Vec<&Ending> {
        let mut all = vec![self];
        let mut next = 0;
        while let Some(ending) = all.get(next) {
            if let Ending::If(_, branches) = ending {
                all.extend(&branches[..]);
            }
            next += 1;
        }
        all
    }
}

pub enum Pattern {
    Ignore,
    Local(Slot),
    Global(GlobalId),
    Tuple(Vec<Pattern>, Span),
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

/// A place is a local, a field, an index of a place, or a tuple of places.
pub enum StatementKind {
    Bind(Pattern, Expr),
    Assign(Expr, Option<Binary>, Expr),
    Swap(Expr, Expr),
    For(Pattern, Expr, Expr),
    /// With the number of slots that were in use before the loop.
    While(Expr, Expr, usize),
    /// The same, but the body comes first.
    DoWhile(Expr, Expr, usize),
    Break,
    Continue,
    Return(Option<Expr>),
    Assert(Expr, Option<Expr>),
    Require(Expr),
    Again,
    Gain(Expr),
    Split(Vec<usize>, Expr),
    Expr(Expr),
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub enum ExprKind {
    Literal(Value),
    Local(Slot),
    Global(GlobalId),
    Parameter(usize),
    Constant(usize),
    Field(usize),
    Turn,
    Previous,
    /// A function, with the slots that it copies.
    Function(FunctionId, Vec<Slot>),
    Game(GameId),
    /// A mistake that counts only if it is reached.
    Fail(Diagnostic),
    Format(Vec<Expr>),
    Tuple(Vec<Expr>),
    /// A list, a set, or a map from its pairs.
    Collection(Collect, Vec<Item>),
    Comprehension(Box<Comprehension>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Range(Box<[Expr; 2]>),
    Binary(Box<Expr>, Vec<(Binary, Expr)>),
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    Logic(Logic, Vec<Expr>),
    Call(Box<Call>),
    /// The base and the key. Several indices are one tuple.
    Index(Box<[Expr; 2]>),
    Slice(Box<[Expr; 3]>),
    Dot(Box<Expr>, Arc<str>),
    If(Vec<(Expr, Expr)>, Option<Box<Expr>>),
    Block(Vec<Statement>),
}

impl Expr {
    /// The built-in that it is a call of.
    pub fn called_builtin(&self) -> Option<Builtin> {
        match &self.kind {
            ExprKind::Call(call) if let (Callee::Builtin(builtin), None) = (&call.callee, &call.method) => {
                Some(*builtin)
            }
            _ => None,
        }
    }
}

pub struct Item {
    pub value: Expr,
    pub spreads: bool,
}

pub struct Comprehension {
    pub collect: Collect,
    pub item: Expr,
    pub clauses: Vec<Clause>,
    /// With one, the list holds only the item that decides, or nothing.
    pub stop: Option<Stop>,
    /// Whether it holds an assignment or a call that could make one.
    pub may_act: bool,
    /// The loop variables, for explaining a failed `assert`.
    pub variables: Vec<(String, Slot)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    At(bool),
    AtFirst,
}

pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

pub struct Call {
    pub callee: Callee,
    /// In `x.f(y)`, the name `f`, if some game has a function by that name.
    pub method: Option<Arc<str>>,
    pub arguments: Vec<Argument>,
}

pub enum Callee {
    Function(FunctionId),
    Builtin(Builtin),
    Game(GameId),
    Value(Expr),
}

pub struct Argument {
    pub name: Option<Arc<str>>,
    pub value: Expr,
    pub source: Source,
}

/// What an argument means to an `inout` parameter.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Place,
    Constant,
    Slice,
    Temporary,
}
