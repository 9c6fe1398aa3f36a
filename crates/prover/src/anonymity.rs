//! Proves that the rules of a game on a graph see only the shape of what is left of it.
//!
//! The *live* nodes are those in the fields. Take two positions, maybe on different graphs, whose live nodes are matched so that
//! fields and arcs agree. Each expression gets a sort that says how its two values then correspond. Whatever could tell the nodes
//! apart, such as their order or a count of dead ones, has no sort. If all rules have one, the two positions play alike.

use std::collections::{BTreeSet, HashMap};

use hissho_base::memory;
use hissho_language::check::tree::{
    Binary, Call, Callee, Clause, Code, Collect, Comparison, Comprehension, Ending, Expr, ExprKind, FunctionId, Game,
    Logic, Move, Pattern, Program, Slot, Statement, StatementKind,
};
use hissho_language::check::{Builtin, Group};
use hissho_language::value::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// The two are equal.
    Plain,
    /// `none` or an empty collection, which fits any sort.
    Blank,
    /// A live node.
    Node,
    /// A set of live nodes.
    Nodes,
    /// A set or a list without repeats, whose live nodes correspond.
    Near,
    /// Items that correspond, in some order.
    Bag(Box<Sort>),
    Tuple(Vec<Sort>),
    Graph,
}

/// Where a game keeps its graph.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    Parameter(usize),
    Constant(usize),
}

/// The other parameters that the rules read, if they are anonymous with fields of these sorts.
pub fn parameters_read(program: &Program, game: &Game, graph: Source, fields: &[Sort]) -> Option<BTreeSet<usize>> {
    let mut typing =
        Typing { program, game, graph, fields, locals: HashMap::new(), returned: None, read: BTreeSet::new() };
    game.moves.iter().try_for_each(|rule| typing.check_move(rule))?;
    game.terminals.iter().try_for_each(|rule| typing.code(&rule.condition).filter(is_plain).map(drop))?;
    let endings = game.terminals.iter().map(|rule| &rule.ending).chain([&game.stuck]);
    for ending in endings.flat_map(Ending::alternatives) {
        if let Ending::For(code, _) | Ending::Score(code) | Ending::If(code, _) = ending {
            typing.code(code).filter(is_plain)?;
        }
    }
    Some(typing.read)
}

fn is_plain(sort: &Sort) -> bool {
    matches!(sort, Sort::Plain | Sort::Blank)
}

/// The sort that fits both.
fn joined(a: Sort, b: Sort) -> Option<Sort> {
    match (a, b) {
        (Sort::Blank, sort) | (sort, Sort::Blank) => Some(sort),
        (Sort::Nodes, Sort::Near) | (Sort::Near, Sort::Nodes) => Some(Sort::Near),
        (a, b) => (a == b).then_some(a),
    }
}

fn collected(collect: Collect, item: Sort) -> Option<Sort> {
    match (collect, item) {
        (Collect::Set, Sort::Node) => Some(Sort::Nodes),
        (Collect::Set, Sort::Plain) => Some(Sort::Plain),
        (Collect::Set, Sort::Nodes) => Some(Sort::Bag(Sort::Nodes.into())),
        (Collect::List, item) => Some(Sort::Bag(item.into())),
        _ => None,
    }
}

fn operated(left: Sort, operator: Binary, right: Sort) -> Option<Sort> {
    use Sort::{Blank, Near, Nodes};
    match (&left, operator, &right) {
        _ if is_plain(&left) && is_plain(&right) => Some(Sort::Plain),
        (Nodes | Blank, Binary::Subtract | Binary::And, Nodes | Near | Blank) | (Near, Binary::And, Nodes) => {
            Some(Nodes)
        }
        (Nodes | Near | Blank, Binary::Subtract | Binary::And | Binary::Or | Binary::Xor, Nodes | Near | Blank) => {
            joined(left, right)
        }
        _ => None,
    }
}

fn may_compare(left: &Sort, comparison: Comparison, right: &Sort) -> bool {
    use Comparison::{Equal, GreaterOrEqual, In, LessOrEqual, NotEqual, NotIn};
    use Sort::{Bag, Blank, Near, Node, Nodes};
    match (left, comparison, right) {
        (Node, In | NotIn, Bag(item)) => **item == Node,
        (Node, In | NotIn, Nodes | Near | Blank) | (Node | Blank, Equal | NotEqual, Node | Blank) => true,
        (_, In | NotIn, _) => is_plain(left) && is_plain(right),
        (Nodes, LessOrEqual, Near) | (Near, GreaterOrEqual, Nodes) | (Nodes | Blank, _, Nodes | Blank) => true,
        _ => is_plain(left) && is_plain(right),
    }
}

fn result_of(builtin: Builtin, arguments: &[Sort]) -> Option<Sort> {
    use Builtin as B;
    use Sort::{Bag, Graph, Near, Node, Nodes, Plain};
    Some(match (builtin, arguments) {
        (B::Keys, [Graph]) | (B::Set | B::List, [Near]) => Near,
        (B::Set, [Nodes]) | (B::Flood, [Nodes | Near, Nodes, Graph]) => Nodes,
        (B::Set, [Bag(item)]) => collected(Collect::Set, Sort::clone(item))?,
        (B::List, [Nodes]) => Bag(Node.into()),
        (B::Union, [Bag(item)]) if matches!(**item, Nodes | Near) => Sort::clone(item),
        (B::Regions, [Nodes, Graph]) | (B::Subsets, [Nodes] | [Nodes, Plain]) => Bag(Nodes.into()),
        (B::Len, [Nodes | Bag(_)]) => Plain,
        (B::Any | B::All | B::Count | B::Mex | B::NimSum, [Bag(item)]) if is_plain(item) => Plain,
        _ => return None,
    })
}

fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match &condition.kind {
        ExprKind::Logic(Logic::And, all) => all.iter().flat_map(conjuncts).collect(),
        _ => vec![condition],
    }
}

struct Typing<'a> {
    program: &'a Program,
    game: &'a Game,
    graph: Source,
    fields: &'a [Sort],
    /// A local keeps its sort.
    locals: HashMap<Slot, Sort>,
    /// Of the `return`s so far.
    returned: Option<Sort>,
    read: BTreeSet<usize>,
}

impl Typing<'_> {
    fn in_frame(&mut self, locals: HashMap<Slot, Sort>, work: impl FnOnce(&mut Self) -> Option<Sort>) -> Option<Sort> {
        let outer = (std::mem::replace(&mut self.locals, locals), self.returned.replace(Sort::Blank));
        let sort = work(self).and_then(|sort| joined(sort, self.returned.take()?));
        (self.locals, self.returned) = outer;
        sort
    }

    fn code(&mut self, code: &Code) -> Option<Sort> {
        self.in_frame(HashMap::new(), |typing| typing.sort(&code.body))
    }

    fn check_move(&mut self, rule: &Move) -> Option<()> {
        let check = |typing: &mut Self| {
            let guards: Vec<_> = rule.condition.iter().collect();
            rule.arguments
                .iter()
                .try_for_each(|(pattern, range)| typing.bind_each(pattern, range, &guards).map(drop))?;
            guards.iter().try_for_each(|guard| typing.plain(guard))?;
            typing.sort(&rule.body)
        };
        self.in_frame(HashMap::new(), check).map(drop)
    }

    fn plain(&mut self, expr: &Expr) -> Option<()> {
        self.sort(expr).filter(is_plain).map(drop)
    }

    fn bind(&mut self, pattern: &Pattern, sort: Sort) -> Option<()> {
        match (pattern, sort) {
            (Pattern::Ignore, _) => Some(()),
            (Pattern::Local(slot), sort) => {
                self.locals.insert(*slot, if sort == Sort::Blank { Sort::Plain } else { sort });
                Some(())
            }
            (Pattern::Tuple(patterns, _), Sort::Plain) => patterns.iter().try_for_each(|it| self.bind(it, Sort::Plain)),
            (Pattern::Tuple(patterns, _), Sort::Tuple(sorts)) if patterns.len() == sorts.len() => {
                patterns.iter().zip(sorts).try_for_each(|(pattern, sort)| self.bind(pattern, sort))
            }
            _ => None,
        }
    }

    /// Says whether the items come in the same order. A node may be dead only if one of the guards then fails.
    fn bind_each(&mut self, pattern: &Pattern, range: &Expr, guards: &[&Expr]) -> Option<bool> {
        let (item, is_ordered) = match (self.sort(range)?, pattern) {
            (Sort::Plain | Sort::Blank, _) => (Sort::Plain, true),
            (Sort::Nodes, _) => (Sort::Node, false),
            (Sort::Bag(item), _) => (*item, false),
            (Sort::Near, &Pattern::Local(slot)) if self.is_guarded(slot, guards) => (Sort::Node, false),
            _ => return None,
        };
        self.bind(pattern, item).map(|()| is_ordered)
    }

    fn is_guarded(&mut self, slot: Slot, guards: &[&Expr]) -> bool {
        self.locals.remove(&slot);
        guards.iter().flat_map(|guard| conjuncts(guard)).any(|test| match &test.kind {
            ExprKind::Compare(member, rest) if let [(Comparison::In, set)] = &rest[..] => {
                matches!(member.kind, ExprKind::Local(it) if it == slot) && self.sort(set) == Some(Sort::Nodes)
            }
            _ => false,
        })
    }

    fn sorts<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr>) -> Option<Vec<Sort>> {
        all.into_iter().map(|expr| self.sort(expr)).collect()
    }

    fn all_plain<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr>) -> Option<Sort> {
        all.into_iter().try_for_each(|expr| self.plain(expr)).map(|()| Sort::Plain)
    }

    fn sort(&mut self, expr: &Expr) -> Option<Sort> {
        memory::with_stack(|| match &expr.kind {
            ExprKind::Literal(value) if matches!(value, Value::None) || value.to_size() == Some(0) => Some(Sort::Blank),
            ExprKind::Literal(_) | ExprKind::Global(_) | ExprKind::Turn | ExprKind::Previous => Some(Sort::Plain),
            ExprKind::Local(slot) => self.locals.get(slot).cloned(),
            ExprKind::Field(index) => Some(self.fields[*index].clone()),
            &ExprKind::Parameter(index) if self.graph == Source::Parameter(index) => Some(Sort::Graph),
            &ExprKind::Constant(index) if self.graph == Source::Constant(index) => Some(Sort::Graph),
            &ExprKind::Parameter(index) => {
                self.read.insert(index);
                Some(Sort::Plain)
            }
            &ExprKind::Constant(index) => self.code(&self.game.constants[index]),
            ExprKind::Tuple(items) => {
                self.sorts(items).map(|sorts| if sorts.iter().all(is_plain) { Sort::Plain } else { Sort::Tuple(sorts) })
            }
            ExprKind::Collection(collect, items) => {
                match self.sorts(items.iter().map(|item| &item.value))?.into_iter().try_fold(Sort::Blank, joined)? {
                    _ if items.is_empty() => Some(Sort::Blank),
                    Sort::Plain | Sort::Blank => Some(Sort::Plain),
                    Sort::Nodes | Sort::Near | Sort::Bag(_) if items.iter().any(|item| item.spreads) => None,
                    item => collected(*collect, item),
                }
            }
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension, false),
            ExprKind::Negate(inner) | ExprKind::Not(inner) => self.all_plain([&**inner]),
            ExprKind::Range(ends) => self.all_plain(&ends[..]),
            ExprKind::Slice(all) => self.all_plain(&all[..]),
            ExprKind::Logic(_, all) | ExprKind::Format(all) => self.all_plain(all),
            ExprKind::Binary(first, rest) => {
                let first = self.sort(first)?;
                rest.iter().try_fold(first, |left, (operator, right)| operated(left, *operator, self.sort(right)?))
            }
            ExprKind::Compare(first, rest) => {
                let sorts = self.sorts([&**first].into_iter().chain(rest.iter().map(|it| &it.1)))?;
                sorts
                    .windows(2)
                    .zip(rest)
                    .all(|(pair, it)| may_compare(&pair[0], it.0, &pair[1]))
                    .then_some(Sort::Plain)
            }
            ExprKind::Index(both) => match self.sorts(&both[..])?[..] {
                [Sort::Graph, Sort::Node] => Some(Sort::Near),
                [Sort::Plain, Sort::Plain] => Some(Sort::Plain),
                _ => None,
            },
            ExprKind::Call(call) => self.call(call),
            ExprKind::If(branches, otherwise) => {
                self.all_plain(branches.iter().map(|branch| &branch.0))?;
                let results = branches.iter().map(|branch| &branch.1).chain(otherwise.as_deref());
                self.sorts(results)?.into_iter().try_fold(Sort::Blank, joined)
            }
            ExprKind::Block(statements) => statements.iter().try_fold(Sort::Blank, |_, it| self.statement(it)),
            ExprKind::Function(..) | ExprKind::Game(_) | ExprKind::Fail(_) | ExprKind::Dot(..) => None,
        })
    }

    /// Where false items are ignored, the item is a guard too.
    fn comprehension(&mut self, comprehension: &Comprehension, ignores_false: bool) -> Option<Sort> {
        let Comprehension { collect, item, clauses, may_act, .. } = comprehension;
        let tests = clauses.iter().filter_map(|clause| if let Clause::If(test) = clause { Some(test) } else { None });
        let guards: Vec<_> = tests.chain(ignores_false.then_some(item)).collect();
        let mut is_ordered = true;
        for clause in clauses {
            match clause {
                Clause::For(pattern, range) => is_ordered &= self.bind_each(pattern, range, &guards)?,
                Clause::If(test) => self.plain(test)?,
            }
        }
        match self.sort(item)? {
            item if is_ordered && is_plain(&item) => Some(Sort::Plain),
            item => collected(*collect, item).filter(|_| !*may_act || is_ordered),
        }
    }

    fn call(&mut self, call: &Call) -> Option<Sort> {
        let ignores_false =
            matches!(call.callee, Callee::Builtin(Builtin::Any | Builtin::Count)) && call.arguments.len() == 1;
        let mut sort = |expr: &Expr| match &expr.kind {
            ExprKind::Comprehension(it) => self.comprehension(it, ignores_false && it.collect == Collect::List),
            _ => self.sort(expr),
        };
        let sorts = call.arguments.iter().map(|argument| sort(&argument.value)).collect::<Option<Vec<_>>>()?;
        let are_plain = sorts.iter().all(is_plain);
        let are_in_order = call.arguments.iter().all(|argument| argument.name.is_none());
        match call.callee {
            _ if call.method.is_some() => None,
            Callee::Builtin(builtin) if are_plain => {
                matches!(builtin.entry().group, Group::Pure(_)).then_some(Sort::Plain)
            }
            Callee::Builtin(builtin) if are_in_order => result_of(builtin, &sorts),
            Callee::Function(id) if are_plain && !self.program.functions[id].needs_game => Some(Sort::Plain),
            Callee::Function(id) if are_in_order => self.inlined(id, sorts),
            _ => None,
        }
    }

    fn inlined(&mut self, id: FunctionId, arguments: Vec<Sort>) -> Option<Sort> {
        let function = &self.program.functions[id];
        let is_simple =
            !function.is_recursive && function.captures.is_empty() && function.defaults.len() == arguments.len();
        let settled = arguments.into_iter().map(|sort| if sort == Sort::Blank { Sort::Plain } else { sort });
        is_simple.then(|| self.in_frame(settled.enumerate().collect(), |typing| typing.sort(&function.code.body)))?
    }

    /// The sort of its value.
    fn statement(&mut self, statement: &Statement) -> Option<Sort> {
        let fits = |sort: Sort, place: Sort| (joined(sort, place.clone())? == place).then_some(());
        match &statement.kind {
            StatementKind::Expr(expr) => return self.sort(expr),
            StatementKind::Bind(pattern, value) => self.sort(value).and_then(|sort| self.bind(pattern, sort)),
            StatementKind::Assign(place, operator, value) => {
                let is_whole = matches!(place.kind, ExprKind::Local(_) | ExprKind::Field(_));
                let own = self.sort(place).filter(|own| is_whole || is_plain(own))?;
                let value = self.sort(value)?;
                fits(operator.map_or(Some(value.clone()), |operator| operated(own.clone(), operator, value))?, own)
            }
            StatementKind::Split(fields, parts) => {
                let sorts: Vec<_> = fields.iter().map(|&field| self.fields[field].clone()).collect();
                let part = if let [only] = &sorts[..] { only.clone() } else { Sort::Tuple(sorts) };
                fits(self.sort(parts)?, Sort::Bag(part.into()))
            }
            StatementKind::For(pattern, range, body) => self
                .bind_each(pattern, range, &[])
                .filter(|&is_ordered| is_ordered)
                .and_then(|_| self.sort(body))
                .map(drop),
            StatementKind::Return(value) => {
                let sort = value.as_ref().map_or(Some(Sort::Blank), |value| self.sort(value))?;
                self.returned = Some(joined(self.returned.take()?, sort)?);
                Some(())
            }
            StatementKind::Require(test) => self.plain(test),
            _ => None,
        }?;
        Some(Sort::Blank)
    }
}
