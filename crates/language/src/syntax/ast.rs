//! A file as it was written, with names not yet resolved.

use hissho_base::Span;
use num_bigint::BigInt;

use super::operators::{Binary, Comparison, Logic};

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

pub enum Item {
    Game(Game),
    Function(Function),
    Symbols(Vec<Name>),
    UseLibrary(Name),
    UsePath(Name),
    Statement(Statement),
}

pub struct Function {
    pub name: Name,
    pub is_memo: bool,
    pub parameters: Vec<Parameter>,
    pub body: Expr,
}

pub struct Parameter {
    /// Of a pattern, its text.
    pub name: Name,
    pub pattern: Option<Pattern>,
    pub is_inout: bool,
    pub default: Option<Expr>,
}

pub struct Game {
    pub name: Name,
    pub span: Span,
    pub is_puzzle: bool,
    pub parameters: Vec<Parameter>,
    pub base: Option<Name>,
    pub members: Vec<Member>,
}

pub struct Member {
    pub kind: MemberKind,
    /// The keyword that starts it.
    pub span: Span,
    /// Whether that is `assume`, before a hint.
    pub is_assumed: bool,
}

pub enum MemberKind {
    Players(Vec<Name>),
    Symbols(Vec<Name>),
    Constant(Name, Expr),
    Field(Name, Expr),
    Function(Function),
    Move(Move),
    Terminal(Expr, Ending),
    Stuck(Ending),
    Goal(Expr),
    Symmetry(Expr),
    Known(Expr, Claim),
    Estimate(Expr),
    Show(Expr),
}

pub struct Move {
    pub name: Name,
    pub is_fallback: bool,
    pub arguments: Vec<(Pattern, Expr)>,
    pub condition: Option<Expr>,
    pub body: Expr,
}

/// What a `known` rule says.
pub enum Claim {
    Exactly(Ending),
    Limit(Side, Ending),
    /// Some best move has one of these names, and meets the condition beside it.
    Only(Vec<(Name, Option<Expr>)>),
}

/// Where the true value lies, from a result.
#[derive(Clone, Copy)]
pub enum Side {
    AtLeast,
    AtMost,
    /// It is that result or a draw, as `P cannot win` says of `P loses`.
    OrDraw,
}

pub enum Ending {
    Wins(Expr),
    Loses(Expr),
    Draw,
    Unknown(Span),
    Score(Expr),
    If(Expr, Box<[Ending; 2]>),
}

pub enum Pattern {
    Name(Name),
    Tuple(Vec<Pattern>, Span),
}

impl Pattern {
    pub fn names(&self) -> Vec<&Name> {
        match self {
            Pattern::Name(name) if name.text == "_" => Vec::new(),
            Pattern::Name(name) => vec![name],
            Pattern::Tuple(patterns, _) => patterns.iter().flat_map(Pattern::names).collect(),
        }
    }
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    Let(Pattern, Expr),
    Var(Pattern, Expr),
    Assign(Expr, Option<Binary>, Expr),
    Swap(Expr, Expr),
    For(Pattern, Expr, Expr),
    While(Expr, Expr),
    /// The body and the condition.
    DoWhile(Expr, Expr),
    Break,
    Continue,
    Return(Option<Expr>),
    Assert(Expr, Option<Expr>),
    Require(Expr),
    Again,
    Gain(Expr),
    Split(Pattern, Expr),
    Expr(Expr),
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// Runs of operators are flat, so that a long line does not make a deep tree.
pub enum ExprKind {
    Integer(BigInt),
    Float(f64),
    Bool(bool),
    None,
    Turn,
    Previous,
    String(String),
    /// The pieces of an f-string.
    Format(Vec<Expr>),
    Name(String),
    Parentheses(Box<Expr>),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Set(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    Comprehension(Collect, Box<Expr>, Vec<Clause>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Range(Box<Expr>, Box<Expr>),
    Binary(Box<Expr>, Vec<(Binary, Expr)>),
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    Logic(Logic, Vec<Expr>),
    Call(Box<Expr>, Vec<Argument>),
    Index(Box<Expr>, Vec<Expr>),
    Dot(Box<Expr>, Name),
    If(Vec<(Expr, Expr)>, Option<Box<Expr>>),
    Block(Vec<Statement>),
    Lambda(Vec<Parameter>, Box<Expr>),
}

/// What a comprehension builds. The item of a map is a tuple of key and value.
#[derive(Clone, Copy, PartialEq)]
pub enum Collect {
    List,
    Set,
    Map,
}

pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}
