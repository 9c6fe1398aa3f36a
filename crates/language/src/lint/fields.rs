//! Fields that nothing reads, and moves that write none.

use std::collections::HashSet;

use hissho_base::{Diagnostic, mistake};

use crate::check::tree::{Callee, Expr, ExprKind, Game, Move, Program, Source, Statement, StatementKind};
use crate::check::walk::SyntaxNode;

/// The names that the program reads after a dot, and those that it sets as named arguments.
#[derive(Default)]
pub struct Names<'a> {
    pub read: HashSet<&'a str>,
    pub set: HashSet<&'a str>,
}

pub fn names_in(program: &Program) -> Names<'_> {
    let bodies = program.functions.iter().map(|function| &function.code.body);
    let expressions = bodies.chain(program.games.iter().flat_map(Game::expressions)).map(SyntaxNode::Expr);
    let mut names = Names::default();
    for root in expressions.chain(program.script.statements.iter().map(SyntaxNode::Statement)) {
        root.walk(&mut |node| match node {
            SyntaxNode::Expr(Expr { kind: ExprKind::Dot(_, name), .. }) => names.read.extend([&**name]),
            SyntaxNode::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
                names.set.extend(call.arguments.iter().filter_map(|it| it.name.as_deref()))
            }
            _ => {}
        });
    }
    names
}

/// A script may keep a field only to read it by name from a solution.
pub fn slips(program: &Program, game: &Game, read_by_name: &HashSet<&str>) -> Vec<Diagnostic> {
    let reads = count_reads(program, game);
    let unread = game.header.fields.iter().zip(&game.fields).zip(reads);
    let unread = unread.filter(|((name, _), reads)| *reads == 0 && !read_by_name.contains(name.as_str()));
    let unread = unread.map(|((name, field), _)| {
        let hint = "no rule depends on it, so it only tells apart positions that play the same";
        mistake!("the field `{name}` is never read").at(field.span).hint(hint)
    });
    let idle = game
        .moves
        .iter()
        .filter(|rule| !is_pass(game, rule) && !SyntaxNode::Expr(&rule.body).any(|it| acts(program, it)));
    unread.chain(idle.map(changes_nothing)).collect()
}

/// A move that is meant to change nothing but the turn.
pub fn is_pass(game: &Game, rule: &Move) -> bool {
    rule.is_fallback || rule.name == "pass" && game.header.players.is_some()
}

pub fn changes_nothing(rule: &Move) -> Diagnostic {
    mistake!("the move `{}` changes nothing", rule.name)
        .at(rule.span)
        .hint("assign to a field in its block; a pass for a player with no move is a `fallback move`")
}

fn count_reads(program: &Program, game: &Game) -> Vec<i64> {
    let mut reads = vec![0; game.fields.len()];
    let mut roots = game.expressions();
    roots.extend(game.functions.values().map(|&id| &program.functions[id].code.body));
    let mut seen: HashSet<_> = game.functions.values().copied().collect();
    roots.extend(seen.iter().flat_map(|&id| program.functions[id].defaults.iter().flatten()));
    while let Some(root) = roots.pop() {
        SyntaxNode::Expr(root).walk(&mut |node| match node {
            SyntaxNode::Expr(Expr { kind: ExprKind::Field(index), .. }) => reads[*index] += 1,
            SyntaxNode::Expr(Expr { kind: ExprKind::Function(id, _), .. })
                if program.functions[*id].needs_game && seen.insert(*id) =>
            {
                roots.push(&program.functions[*id].code.body);
            }
            SyntaxNode::Statement(Statement { kind: StatementKind::Assign(place, ..), .. }) => {
                fields_of(place).into_iter().for_each(|index| reads[index] -= 1);
            }
            _ => {}
        });
    }
    reads
}

/// The fields that a place lies in.
fn fields_of(place: &Expr) -> Vec<usize> {
    match &place.kind {
        ExprKind::Field(index) => vec![*index],
        ExprKind::Index(parts) => fields_of(&parts[0]),
        ExprKind::Tuple(places) => places.iter().flat_map(fields_of).collect(),
        _ => Vec::new(),
    }
}

fn acts(program: &Program, node: SyntaxNode) -> bool {
    match node {
        SyntaxNode::Statement(statement) => match &statement.kind {
            StatementKind::Assign(place, None, value)
                if let (ExprKind::Field(a), ExprKind::Field(b)) = (&place.kind, &value.kind) =>
            {
                a != b
            }
            StatementKind::Assign(place, ..) => !fields_of(place).is_empty(),
            StatementKind::Swap(first, second) => !(fields_of(first).is_empty() && fields_of(second).is_empty()),
            kind => matches!(kind, StatementKind::Gain(_) | StatementKind::Split(..)),
        },
        SyntaxNode::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
            let lends_field =
                call.arguments.iter().any(|it| it.source == Source::Place && !fields_of(&it.value).is_empty());
            match call.callee {
                Callee::Function(id) => {
                    program.functions[id].acts || lends_field && program.functions[id].signature.has_inout()
                }
                Callee::Value(_) => lends_field,
                Callee::Builtin(_) | Callee::Game(_) => false,
            }
        }
        SyntaxNode::Expr(_) => false,
    }
}
