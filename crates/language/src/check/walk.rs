//! Goes through every expression and statement of a checked tree, for those who look for something in it.

use hissho_base::{Span, memory};

use super::Definition;
use super::tree::{
    Callee, Clause, Ending, Expr, ExprKind, Function, Game, Program, Statement, StatementKind, Terminal,
};
use crate::value::Value;

#[derive(Clone, Copy)]
pub enum SyntaxNode<'a> {
    Expr(&'a Expr),
    Statement(&'a Statement),
}

impl<'a> SyntaxNode<'a> {
    /// Shows `visit` this node and all below it, each before its parts.
    pub fn walk(self, visit: &mut dyn FnMut(SyntaxNode<'a>)) {
        visit(self);
        memory::with_stack(|| self.parts().into_iter().for_each(|part| part.walk(visit)));
    }

    pub fn any(self, mut test: impl FnMut(SyntaxNode<'a>) -> bool) -> bool {
        let mut is_found = false;
        self.walk(&mut |node| is_found |= test(node));
        is_found
    }

    pub fn parts(self) -> Vec<SyntaxNode<'a>> {
        match self {
            SyntaxNode::Expr(Expr { kind: ExprKind::Block(statements), .. }) => {
                statements.iter().map(SyntaxNode::Statement).collect()
            }
            SyntaxNode::Expr(expr) => operands(&expr.kind).into_iter().map(SyntaxNode::Expr).collect(),
            SyntaxNode::Statement(statement) => {
                expressions(&statement.kind).into_iter().map(SyntaxNode::Expr).collect()
            }
        }
    }
}

fn operands(kind: &ExprKind) -> Vec<&Expr> {
    use ExprKind::*;
    match kind {
        Literal(_) | Local(_) | Global(_) | Parameter(_) | Constant(_) | Field(_) | Turn | Previous => Vec::new(),
        Function(..) | Game(_) | Fail(_) | Block(_) => Vec::new(),
        Format(items) | Tuple(items) | Logic(_, items) => items.iter().collect(),
        Collection(_, items) => items.iter().map(|item| &item.value).collect(),
        Comprehension(whole) => {
            whole.clauses.iter().map(|(Clause::For(_, expr) | Clause::If(expr))| expr).chain([&whole.item]).collect()
        }
        Negate(operand) | Not(operand) | Dot(operand, _) => vec![operand],
        Range(parts) | Index(parts) => parts.iter().collect(),
        Slice(parts) => parts.iter().collect(),
        Binary(first, rest) => [&**first].into_iter().chain(rest.iter().map(|it| &it.1)).collect(),
        Compare(first, rest) => [&**first].into_iter().chain(rest.iter().map(|it| &it.1)).collect(),
        Call(call) => {
            let callee = if let Callee::Value(callee) = &call.callee { Some(callee) } else { None };
            callee.into_iter().chain(call.arguments.iter().map(|argument| &argument.value)).collect()
        }
        If(branches, otherwise) => {
            branches.iter().flat_map(|(condition, then)| [condition, then]).chain(otherwise.as_deref()).collect()
        }
    }
}

fn expressions(kind: &StatementKind) -> Vec<&Expr> {
    use StatementKind::*;
    match kind {
        Break | Continue | Again => Vec::new(),
        Bind(_, only) | Require(only) | Gain(only) | Split(_, only) | Expr(only) => vec![only],
        Assign(first, _, second) | Swap(first, second) | For(_, first, second) | While(first, second, _) => {
            vec![first, second]
        }
        DoWhile(body, condition, _) => vec![body, condition],
        Return(value) => value.iter().collect(),
        Assert(claim, text) => [claim].into_iter().chain(text).collect(),
    }
}

impl Expr {
    /// The definition that this node itself names or calls.
    pub fn mention(&self) -> Option<Definition> {
        Some(match &self.kind {
            ExprKind::Global(id) => Definition::Global(*id),
            ExprKind::Function(id, _) => Definition::Function(*id),
            ExprKind::Game(id) => Definition::Game(*id),
            ExprKind::Literal(Value::Symbol(symbol)) => Definition::Symbol(*symbol),
            ExprKind::Call(call) if let Callee::Function(id) = call.callee => Definition::Function(id),
            ExprKind::Call(call) if let Callee::Game(id) = call.callee => Definition::Game(id),
            _ => return None,
        })
    }

    /// Those of all its nodes, with their places.
    pub fn mentions(&self) -> Vec<(Span, Definition)> {
        let mut mentions = Vec::new();
        SyntaxNode::Expr(self).walk(&mut |node| {
            if let SyntaxNode::Expr(expr) = node {
                mentions.extend(expr.mention().map(|definition| (expr.span, definition)));
            }
        });
        mentions
    }
}

impl Function {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.defaults.iter().flatten().chain([&self.code.body])
    }
}

impl Game {
    /// With those of its defaults and its functions.
    pub fn all_expressions<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = &'a Expr> {
        let functions = self.functions.values().flat_map(|&id| program.functions[id].expressions());
        self.defaults.iter().map(|default| &default.code.body).chain(self.expressions()).chain(functions)
    }

    /// Those that speak of the value.
    fn known_rules(&self) -> impl Iterator<Item = &Terminal> {
        let limits = self.limits.iter().map(|hint| &hint.rule.result);
        self.exact_lemmas.iter().map(|hint| &hint.rule).chain(limits)
    }

    /// Every result that its rules and lemmas can give, and the choices that lead to them.
    pub fn endings(&self) -> impl Iterator<Item = &Ending> {
        let rules = self.terminals.iter().chain(self.known_rules());
        rules.map(|rule| &rule.ending).chain([&self.stuck]).flat_map(Ending::alternatives)
    }

    /// The expressions of its rules and initial values. Its functions are the program's.
    pub fn expressions(&self) -> Vec<&Expr> {
        let endings = self.endings().filter_map(|ending| match ending {
            Ending::Fixed(_) | Ending::Unknown => None,
            Ending::For(code, _) | Ending::Score(code) | Ending::If(code, _) => Some(code),
        });
        let codes = (self.fields.iter().map(|field| &field.initial))
            .chain(self.terminals.iter().chain(self.known_rules()).map(|terminal| &terminal.condition))
            .chain(endings)
            .chain(self.symmetries.iter().chain(&self.estimate).map(|hint| &hint.rule))
            .chain(self.constants.iter().chain(&self.show))
            .chain(self.relevance.iter().map(|hint| &hint.rule.condition));
        let relevant = self.relevance.iter().flat_map(|hint| &hint.rule.moves).map(|(_, rule)| rule);
        let moves = (self.moves.iter().chain(relevant))
            .flat_map(|rule| rule.arguments.iter().map(|it| &it.1).chain(&rule.condition).chain([&rule.body]));
        codes.map(|code| &code.body).chain(moves).collect()
    }
}
