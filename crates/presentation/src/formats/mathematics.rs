//! A theorem as LaTeX mathematics, which needs no package.

use hissho_language::check::Builtin;
use hissho_language::check::tree::{
    Binary, Call, Callee, Collect, Comparison, Expr, ExprKind, FunctionId, Logic, Program, Statement as Line,
    StatementKind,
};
use hissho_language::interp::Host;
use hissho_language::symbolic::{Statement, remark_on_variables};
use hissho_language::value::{Axis, Callable, Value};

use crate::figures::escape;

/// How tightly a text holds together, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    Logic,
    Comparison,
    Bits,
    Xor,
    Sum,
    Product,
    Atom,
}

struct Writer<'a> {
    program: &'a Program,
    /// The named functions that have been mentioned.
    mentioned: Vec<FunctionId>,
}

fn code(text: &str) -> String {
    format!("\\mbox{{\\texttt{{{}}}}}", escape::latex(text))
}

fn name(text: &str) -> String {
    match text.len() {
        1 if text.chars().all(|it| it.is_ascii_alphabetic()) => text.to_owned(),
        _ => format!("\\mbox{{\\textit{{{}}}}}", escape::latex(text)),
    }
}

/// `automaton` describes the one that stands for the claim, if there is none.
pub fn theorem(host: &dyn Host, statement: &Statement, is_of_outcomes: bool, automaton: &str) -> String {
    let mut definitions = Vec::new();
    let mut formula = |function: &Value, may_reorder: bool| {
        let text =
            format!("fn({}) = {}", statement.names().join(", "), statement.expression(host, function, may_reorder));
        let mut written = |host: &dyn Host, function: &Value| Ok(with_definitions(host, function, &mut definitions));
        match function {
            Value::Function(own) if own.callable == Callable::Parsed => {
                host.world().with_parsed(&text, written).ok()?
            }
            _ if host.world().parameter_names(function)? == statement.names() => written(host, function).ok()?,
            _ => None,
        }
    };
    let mut written = |function: &Value, may_reorder: bool| {
        let text = formula(function, may_reorder);
        let text = text.unwrap_or_else(|| code(&statement.expression(host, function, may_reorder)));
        match remark_on_variables(host, function) {
            remark if remark.is_empty() => text,
            remark => format!("{text} \\quad {}", code(remark.trim_start())),
        }
    };
    let range = |(swept, axis): &(String, Axis)| match axis {
        Axis::From(first) => format!("${} \\ge {first}$", name(swept)),
        _ => format!("${} \\in {}$", name(swept), code(&axis.to_string())),
    };
    let ranges = statement.axes.iter().map(range).collect::<Vec<_>>().join(", ");
    let only = statement.only.as_ref().map(|only| format!(" with ${}$", written(only, false))).unwrap_or_default();
    let subject = code(&statement.subject());
    let says = if is_of_outcomes { "is lost for the player to move if and only if" } else { "has the Grundy value" };
    let claim = match &statement.claim {
        Some(claim) => format!("\\[ {} \\]", written(claim, true)),
        None => format!("its digits are accepted by {}.", escape::latex(automaton).replace("\\ ", " ")),
    };
    let definitions: String = definitions.iter().map(|it| format!("\\[ {it} \\]\n")).collect();
    let ending = if definitions.is_empty() { definitions } else { format!("where\n{definitions}") };
    format!("For all {ranges}{only}, the position of ${subject}$ {says}\n{claim}\n{ending}")
}

fn with_definitions(host: &dyn Host, function: &Value, definitions: &mut Vec<String>) -> Option<String> {
    let Value::Function(function) = function else { return None };
    let Callable::Defined(id) = function.callable else { return None };
    let program = &host.world().program;
    let mut writer = Writer { program, mentioned: Vec::new() };
    let formula = writer.within(Rank::Logic, &program.functions[id].code.body);
    let mut done = 0;
    while let Some(function) = writer.mentioned.get(done).map(|&id| &program.functions[id]) {
        let parameters: Vec<_> = function.signature.parameters.iter().map(|it| name(&it.name)).collect();
        let body = writer.within(Rank::Logic, &function.code.body);
        definitions.push(format!("{}({}) = {body}", name(&function.label), parameters.join(", ")));
        done += 1;
    }
    Some(formula)
}

impl Writer<'_> {
    fn within(&mut self, least: Rank, expr: &Expr) -> String {
        let written = hissho_base::memory::with_stack(|| self.ranked(expr));
        let (text, rank) = written.unwrap_or_else(|| (code(self.program.text(expr.span)), Rank::Logic));
        bracketed(least, (text, rank))
    }

    fn listed<'e>(&mut self, items: impl IntoIterator<Item = &'e Expr>) -> String {
        items.into_iter().map(|item| self.within(Rank::Logic, item)).collect::<Vec<_>>().join(", ")
    }

    fn ranked(&mut self, expr: &Expr) -> Option<(String, Rank)> {
        Some(match &expr.kind {
            ExprKind::Literal(number @ (Value::Int(0..) | Value::Big(_))) => (number.to_string(), Rank::Atom),
            ExprKind::Local(_) | ExprKind::Global(_) => (name(self.program.text(expr.span)), Rank::Atom),
            ExprKind::Block(lines) if let [Line { kind: StatementKind::Expr(only), .. }] = &lines[..] => {
                self.ranked(only)?
            }
            ExprKind::Negate(operand) => (format!("-{}", self.within(Rank::Atom, operand)), Rank::Sum),
            ExprKind::Not(operand) => (format!("\\lnot {}", self.within(Rank::Atom, operand)), Rank::Comparison),
            ExprKind::Tuple(items) => (format!("({})", self.listed(items)), Rank::Atom),
            ExprKind::Range(ends) => (self.listed(&ends[..1]) + ", \\dots, " + &self.listed(&ends[1..]), Rank::Logic),
            ExprKind::Collection(Collect::Set, items) => {
                (format!("\\{{{}\\}}", self.listed(items.iter().map(|item| &item.value))), Rank::Atom)
            }
            ExprKind::Collection(Collect::List, items) => {
                (format!("({})", self.listed(items.iter().map(|item| &item.value))), Rank::Atom)
            }
            ExprKind::Index(parts) => {
                (format!("{{{}}}_{{{}}}", self.within(Rank::Atom, &parts[0]), self.listed(&parts[1..])), Rank::Atom)
            }
            ExprKind::Logic(logic, operands) => {
                let word = if *logic == Logic::And { " \\mbox{ and } " } else { " \\mbox{ or } " };
                (
                    operands.iter().map(|it| self.within(Rank::Comparison, it)).collect::<Vec<_>>().join(word),
                    Rank::Logic,
                )
            }
            ExprKind::Compare(first, rest) => {
                let mut text = self.within(Rank::Bits, first);
                for (comparison, operand) in rest {
                    text += &format!(" {} {}", sign_of(*comparison), self.within(Rank::Bits, operand));
                }
                (text, Rank::Comparison)
            }
            ExprKind::Binary(first, rest) => {
                let mut left = self.ranked(first)?;
                for (operator, operand) in rest {
                    left = binary(left, *operator, self.ranked(operand)?);
                }
                left
            }
            ExprKind::If(branches, Some(otherwise)) => {
                let mut rows = String::new();
                for (condition, then) in branches {
                    rows += &format!("{} & \\mbox{{if }} {} \\\\ ", self.listed([then]), self.listed([condition]));
                }
                let last = self.listed([&**otherwise]);
                (
                    format!(
                        "\\left\\{{\\begin{{array}}{{ll}} {rows}{last} & \\mbox{{otherwise}} \\end{{array}}\\right."
                    ),
                    Rank::Comparison,
                )
            }
            ExprKind::Call(call) if call.arguments.iter().all(|it| it.name.is_none()) => (self.call(call)?, Rank::Atom),
            _ => return None,
        })
    }

    fn call(&mut self, call: &Call) -> Option<String> {
        let arguments = self.listed(call.arguments.iter().map(|argument| &argument.value));
        Some(match call.callee {
            Callee::Builtin(Builtin::Abs) => format!("\\left|{arguments}\\right|"),
            Callee::Builtin(Builtin::Isqrt) => format!("\\left\\lfloor\\sqrt{{{arguments}}}\\right\\rfloor"),
            Callee::Builtin(Builtin::Floor) => format!("\\left\\lfloor {arguments}\\right\\rfloor"),
            Callee::Builtin(Builtin::Ceil) => format!("\\left\\lceil {arguments}\\right\\rceil"),
            Callee::Builtin(builtin) => format!("\\mathrm{{{}}}({arguments})", escape::latex(builtin.entry().name())),
            Callee::Function(id) => {
                if !self.mentioned.contains(&id) {
                    self.mentioned.push(id);
                }
                format!("{}({arguments})", name(&self.program.functions[id].label))
            }
            Callee::Game(_) | Callee::Value(_) => return None,
        })
    }
}

fn bracketed(least: Rank, (text, rank): (String, Rank)) -> String {
    if rank < least { format!("\\left({text}\\right)") } else { text }
}

fn sign_of(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => "=",
        Comparison::NotEqual => "\\ne",
        Comparison::Less => "<",
        Comparison::LessOrEqual => "\\le",
        Comparison::Greater => ">",
        Comparison::GreaterOrEqual => "\\ge",
        Comparison::In => "\\in",
        Comparison::NotIn => "\\notin",
    }
}

fn binary(left: (String, Rank), operator: Binary, right: (String, Rank)) -> (String, Rank) {
    let fraction = |below: &str| format!("\\frac{{{}}}{{{below}}}", left.0);
    let floor = |inner: String| (format!("\\left\\lfloor {inner}\\right\\rfloor"), Rank::Atom);
    let (sign, rank, ranks) = match operator {
        Binary::Divide => return (fraction(&right.0), Rank::Product),
        Binary::FloorDivide => return floor(fraction(&right.0)),
        Binary::ShiftRight => return floor(fraction(&format!("2^{{{}}}", right.0))),
        Binary::ShiftLeft => {
            return (format!("{} \\cdot 2^{{{}}}", bracketed(Rank::Product, left), right.0), Rank::Product);
        }
        Binary::Power => return (format!("{{{}}}^{{{}}}", bracketed(Rank::Atom, left), right.0), Rank::Product),
        Binary::Add => ("+", Rank::Sum, [Rank::Sum, Rank::Sum]),
        Binary::Subtract => ("-", Rank::Sum, [Rank::Sum, Rank::Product]),
        Binary::Multiply => ("\\cdot", Rank::Product, [Rank::Product, Rank::Product]),
        Binary::Remainder => ("\\bmod", Rank::Bits, [Rank::Atom, Rank::Atom]),
        Binary::Xor if left.1 == Rank::Xor => ("\\oplus", Rank::Xor, [Rank::Xor, Rank::Product]),
        Binary::Xor => ("\\oplus", Rank::Xor, [Rank::Product, Rank::Product]),
        Binary::And => ("\\mathbin{\\&}", Rank::Bits, [Rank::Product, Rank::Product]),
        Binary::Or => ("\\mathbin{|}", Rank::Bits, [Rank::Product, Rank::Product]),
    };
    (format!("{} {sign} {}", bracketed(ranks[0], left), bracketed(ranks[1], right)), rank)
}
