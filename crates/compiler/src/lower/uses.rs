//! What a piece of the rules reads and changes, through the functions that it calls too.

use std::collections::{BTreeMap, BTreeSet};

use hissho_base::memory;
use hissho_language::check::Builtin;
use hissho_language::check::tree::{
    Call, Callee, Comparison, Expr, ExprKind, FunctionId, GlobalId, Program, Slot, Source, StatementKind,
};
use hissho_language::check::walk::SyntaxNode;

/// How much of a field matters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Board,
    /// It stands after `in`, which asks a grid only for its board.
    Membership,
    Value,
}

#[derive(Default)]
pub struct Uses {
    pub fields: BTreeMap<usize, Need>,
    pub locals: BTreeSet<Slot>,
    pub changed_locals: BTreeSet<Slot>,
    /// Whether it may assign to a field, or do anything else that only a move may.
    pub acts: bool,
    /// Whether it has a `return`, a `break` or a `continue`, which may lead out of it.
    pub jumps: bool,
    pub has_loop: bool,
    pub globals: BTreeSet<GlobalId>,
    pub names_a_game: bool,
    pub asks_for_line: bool,
}

struct Reading<'a> {
    program: &'a Program,
    uses: Uses,
    functions: BTreeSet<FunctionId>,
    /// Whether the code in hand is in the frame of the piece itself.
    is_outermost: bool,
}

impl Uses {
    pub fn of<'e>(program: &Program, expressions: impl IntoIterator<Item = &'e Expr>) -> Uses {
        let mut reading = Reading { program, uses: Uses::default(), functions: BTreeSet::new(), is_outermost: true };
        expressions.into_iter().for_each(|expr| reading.node(SyntaxNode::Expr(expr)));
        reading.uses
    }

    /// Of an expression: whether it only gives a value.
    pub fn is_pure(&self) -> bool {
        !self.acts && !self.jumps && self.changed_locals.is_empty()
    }

    pub fn leaves_alone(&self, reader: &Uses) -> bool {
        (!self.acts || reader.fields.is_empty()) && self.changed_locals.is_disjoint(&reader.locals)
    }
}

impl Reading<'_> {
    fn node(&mut self, node: SyntaxNode) {
        match node {
            SyntaxNode::Statement(statement) => self.statement(&statement.kind),
            SyntaxNode::Expr(expr) => self.expression(&expr.kind),
        }
        let board = if let SyntaxNode::Expr(expr) = node { board_in(&expr.kind) } else { None };
        for part in node.parts() {
            match (part, board) {
                (SyntaxNode::Expr(expr @ &Expr { kind: ExprKind::Field(index), .. }), Some((board, need)))
                    if std::ptr::eq(expr, board) =>
                {
                    self.field(index, need)
                }
                _ => memory::with_stack(|| self.node(part)),
            }
        }
    }

    fn field(&mut self, index: usize, need: Need) {
        let known = self.uses.fields.entry(index).or_insert(need);
        *known = need.max(*known);
    }

    fn statement(&mut self, kind: &StatementKind) {
        use StatementKind::*;
        match kind {
            Assign(place, ..) => self.change(place),
            Swap(first, second) => [first, second].into_iter().for_each(|place| self.change(place)),
            For(..) | While(..) | DoWhile(..) => self.uses.has_loop = true,
            Break | Continue | Return(_) => self.uses.jumps |= self.is_outermost,
            Require(_) | Again | Gain(_) | Split(..) => self.uses.acts = true,
            Bind(..) | Assert(..) | Expr(_) => {}
        }
    }

    fn change(&mut self, place: &Expr) {
        match &place.kind {
            ExprKind::Local(slot) => self.uses.changed_locals.extend(self.is_outermost.then_some(slot)),
            ExprKind::Index(parts) => self.change(&parts[0]),
            ExprKind::Tuple(places) => places.iter().for_each(|place| self.change(place)),
            _ => self.uses.acts = true,
        }
    }

    fn expression(&mut self, kind: &ExprKind) {
        match kind {
            &ExprKind::Field(index) => self.field(index, Need::Value),
            ExprKind::Local(slot) => self.uses.locals.extend(self.is_outermost.then_some(slot)),
            &ExprKind::Global(id) => self.uses.globals.extend([id]),
            ExprKind::Game(_) => self.uses.names_a_game = true,
            ExprKind::Comprehension(_) => self.uses.has_loop = true,
            ExprKind::Function(id, slots) => {
                self.uses.locals.extend(slots.iter().filter(|_| self.is_outermost));
                self.function(*id);
            }
            ExprKind::Call(call) => self.call(call),
            _ => {}
        }
    }

    fn call(&mut self, call: &Call) {
        let may_write_back = match call.callee {
            Callee::Function(id) => {
                self.function(id);
                self.program.functions[id].signature.has_inout()
            }
            Callee::Game(_) => {
                self.uses.names_a_game = true;
                false
            }
            Callee::Builtin(builtin) => {
                self.uses.asks_for_line |= builtin == Builtin::HasLine;
                false
            }
            Callee::Value(_) => true,
        };
        let places = call.arguments.iter().filter(|argument| argument.source == Source::Place);
        places.filter(|_| may_write_back || call.method.is_some()).for_each(|argument| self.change(&argument.value));
    }

    fn function(&mut self, id: FunctionId) {
        let function = &self.program.functions[id];
        self.uses.has_loop |= function.is_recursive;
        if self.functions.insert(id) {
            let was_outermost = std::mem::replace(&mut self.is_outermost, false);
            function.expressions().for_each(|expr| self.node(SyntaxNode::Expr(expr)));
            self.is_outermost = was_outermost;
        }
    }
}

/// The operand whose value matters only in part.
fn board_in(kind: &ExprKind) -> Option<(&Expr, Need)> {
    match kind {
        ExprKind::Dot(base, _) => Some((base, Need::Board)),
        ExprKind::Compare(_, rest) if let [(Comparison::In | Comparison::NotIn, collection)] = &rest[..] => {
            Some((collection, Need::Membership))
        }
        ExprKind::Call(call)
            if matches!(call.callee, Callee::Builtin(Builtin::Cells | Builtin::Row | Builtin::Column)) =>
        {
            call.arguments.first().filter(|first| first.name.is_none()).map(|first| (&first.value, Need::Board))
        }
        _ => None,
    }
}
