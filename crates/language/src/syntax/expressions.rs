//! Reads expressions, climbing the precedence of their operators.

use hissho_base::{Diagnostic, Result, Span, bail, limits};
use num_bigint::BigInt;

use super::Rule;
use super::ast::{Argument, Clause, Collect, Expr, ExprKind};
use super::operators::{Binary, Infix, NEGATE_LEVEL, NOT_LEVEL};
use super::reader::{Children, Pair, Reader};

impl Reader {
    /// Takes a block too.
    pub fn expression(&mut self, pair: Pair) -> Result<Expr> {
        let span = self.span(&pair);
        if pair.as_rule() == Rule::block {
            return self.nested(span, |reader| {
                let statements = Children::of(pair).map(|statement| reader.statement(statement));
                Ok(Expr { kind: ExprKind::Block(statements.collect::<Result<_>>()?), span })
            });
        }
        self.nested(Span { end: span.start, ..span }, |reader| reader.operators(&mut Children::of(pair), 0))
    }

    pub fn optional(&mut self, pair: Option<Pair>) -> Result<Option<Expr>> {
        pair.map(|pair| self.expression(pair)).transpose()
    }

    fn expressions(&mut self, children: &mut Children) -> Result<Vec<Expr>> {
        std::iter::from_fn(|| children.take_if(Rule::expression)).map(|pair| self.expression(pair)).collect()
    }

    /// Reads operands for as long as their operators are at least as tight as `loosest`.
    fn operators(&mut self, tokens: &mut Children, loosest: u8) -> Result<Expr> {
        let mut left = self.prefixed(tokens)?;
        let mut left_level = None;
        while let Some((infix, level)) = tokens.peek().map(|token| Infix::read(token.as_str())) {
            if level < loosest {
                break;
            }
            let operator_span = self.span(&tokens.take_next());
            let right_level = if infix == Infix::Binary(Binary::Power) { NEGATE_LEVEL } else { level + 1 };
            let right = self.nested(operator_span, |reader| reader.operators(tokens, right_level))?;
            let span = left.span.to(right.span);
            if left_level.replace(level) != Some(level) {
                self.deepen(operator_span)?;
                left = match infix {
                    Infix::Range => {
                        left = Expr { kind: ExprKind::Range(Box::new(left), Box::new(right)), span };
                        continue;
                    }
                    Infix::Logic(logic) => Expr { kind: ExprKind::Logic(logic, vec![left]), span },
                    Infix::Compare(_) => Expr { kind: ExprKind::Compare(Box::new(left), Vec::new()), span },
                    Infix::Binary(_) => Expr { kind: ExprKind::Binary(Box::new(left), Vec::new()), span },
                };
            }
            left.span = span;
            match (&mut left.kind, infix) {
                (ExprKind::Logic(_, operands), _) => operands.push(right),
                (ExprKind::Compare(_, rest), Infix::Compare(operator)) => rest.push((operator, right)),
                (ExprKind::Binary(_, rest), Infix::Binary(operator)) => rest.push((operator, right)),
                _ => bail!(operator_span, "a range has only two ends"; hint: "for steps, use `range(a, b, step)`"),
            }
        }
        Ok(left)
    }

    fn prefixed(&mut self, tokens: &mut Children) -> Result<Expr> {
        let Some(prefix) = tokens.take_if(Rule::prefix) else {
            let mut operand = self.primary(tokens.take_next())?;
            while tokens.peek().is_some_and(|token| token.as_rule() != Rule::infix) {
                operand = self.suffixed(operand, tokens.take_next())?;
            }
            return Ok(operand);
        };
        let start = self.span(&prefix);
        let is_not = prefix.as_str() == "not";
        let level = if is_not { NOT_LEVEL } else { NEGATE_LEVEL };
        let operand = Box::new(self.nested(start, |reader| reader.operators(tokens, level))?);
        let span = start.to(operand.span);
        Ok(Expr { kind: if is_not { ExprKind::Not(operand) } else { ExprKind::Negate(operand) }, span })
    }

    fn suffixed(&mut self, base: Expr, suffix: Pair) -> Result<Expr> {
        let suffix_span = self.span(&suffix);
        let rule = suffix.as_rule();
        let span = base.span.to(suffix_span);
        let mut children = Children::of(suffix);
        let kind = match rule {
            Rule::call => {
                ExprKind::Call(Box::new(base), children.map(|pair| self.argument(pair)).collect::<Result<_>>()?)
            }
            Rule::index => ExprKind::Index(Box::new(base), self.expressions(&mut children)?),
            _ => ExprKind::Dot(Box::new(base), self.name(children.take_next())),
        };
        self.deepen(suffix_span)?;
        Ok(Expr { kind, span })
    }

    fn argument(&mut self, pair: Pair) -> Result<Argument> {
        let whole = self.span(&pair);
        let mut children = Children::of(pair);
        let name = children.take_if(Rule::word).map(|word| self.name(word));
        let mut value = self.expression(children.take_next())?;
        if let Some(clauses) = children.next() {
            let clauses = self.clauses(clauses)?;
            let end = clauses.last().map_or(whole, |(Clause::For(_, last) | Clause::If(last))| last.span);
            value = Expr {
                span: value.span.to(end),
                kind: ExprKind::Comprehension(Collect::List, Box::new(value), clauses),
            };
        }
        Ok(Argument { name, value })
    }

    fn clauses(&mut self, pair: Pair) -> Result<Vec<Clause>> {
        Children::of(pair)
            .map(|clause| match clause.as_rule() {
                Rule::for_clause => self.pattern_and_collection(clause).map(|(pattern, of)| Clause::For(pattern, of)),
                _ => self.expression(Children::of(clause).take_next()).map(Clause::If),
            })
            .collect()
    }

    pub fn primary(&mut self, pair: Pair) -> Result<Expr> {
        let mut span = self.span(&pair);
        let text = pair.as_str();
        let rule = pair.as_rule();
        let mut children = Children::of(pair);
        let kind = match rule {
            Rule::integer => ExprKind::Integer(integer(text).map_err(|error| error.at(span))?),
            Rule::float => ExprKind::Float(text.replace('_', "").parse().expect("the grammar's floats are Rust's")),
            Rule::name => ExprKind::Name(text.to_owned()),
            Rule::literal => match text {
                "none" => ExprKind::None,
                "turn" => ExprKind::Turn,
                "previous" => ExprKind::Previous,
                _ => ExprKind::Bool(text == "true"),
            },
            Rule::string => self.text(children.take_next())?.kind,
            Rule::format => ExprKind::Format(children.map(|piece| self.format_piece(piece)).collect::<Result<_>>()?),
            Rule::parentheses => {
                let mut items = self.expressions(&mut children)?;
                if items.len() == 1 { ExprKind::Parentheses(Box::new(items.remove(0))) } else { ExprKind::Tuple(items) }
            }
            Rule::list => self.collection(Collect::List, children)?,
            Rule::braces => self.collection(Collect::Set, children)?,
            Rule::lambda => {
                let parameters = self.parameters(children.take_next())?;
                let body = self.expression(children.take_next())?;
                span = span.to(body.span);
                ExprKind::Lambda(parameters, Box::new(body))
            }
            _ => return self.conditional(span, children),
        };
        Ok(Expr { kind, span })
    }

    fn collection(&mut self, mut collect: Collect, mut children: Children) -> Result<ExprKind> {
        let mut items = self.expressions(&mut children)?;
        while children.take_if(Rule::colon).is_some() {
            collect = Collect::Map;
            items.append(&mut self.expressions(&mut children)?);
        }
        if let Some(clauses) = children.next() {
            let item = match collect {
                Collect::Map => Expr { span: items[0].span.to(items[1].span), kind: ExprKind::Tuple(items) },
                _ => items.remove(0),
            };
            return Ok(ExprKind::Comprehension(collect, Box::new(item), self.clauses(clauses)?));
        }
        Ok(match collect {
            Collect::List => ExprKind::List(items),
            Collect::Set => ExprKind::Set(items),
            Collect::Map => {
                let mut items = items.into_iter();
                ExprKind::Map(std::iter::from_fn(|| items.next().zip(items.next())).collect())
            }
        })
    }

    fn conditional(&mut self, mut span: Span, mut children: Children) -> Result<Expr> {
        let mut branches = Vec::new();
        while let Some(condition) = children.take_if(Rule::expression) {
            branches.push((self.expression(condition)?, self.expression(children.take_next())?));
        }
        let otherwise = self.optional(children.next())?;
        if let Some(last) = otherwise.as_ref().or(branches.last().map(|branch| &branch.1)) {
            span = span.to(last.span);
        }
        Ok(Expr { kind: ExprKind::If(branches, otherwise.map(Box::new)), span })
    }

    fn format_piece(&mut self, pair: Pair) -> Result<Expr> {
        match pair.as_rule() {
            Rule::hole => self.expression(Children::of(pair).take_next()),
            _ => self.text(pair),
        }
    }

    fn text(&self, pair: Pair) -> Result<Expr> {
        let span = self.span(&pair);
        let is_format = pair.as_rule() == Rule::format_text;
        let mut text = String::new();
        let mut characters = pair.as_str().char_indices();
        while let Some((at, character)) = characters.next() {
            let is_doubled = is_format && matches!(character, '{' | '}');
            let second = if character == '\\' || is_doubled { characters.next().map(|next| next.1) } else { None };
            text.push(match (character, second) {
                ('\\', Some('n')) => '\n',
                ('\\', Some('t')) => '\t',
                ('\\', Some(escaped @ ('"' | '\'' | '\\'))) => escaped,
                ('\\', _) => {
                    let start = span.start + at as u32;
                    bail!(Span { start, end: start + 1, ..span }, "unknown escape in a string";
                        hint: "the escapes are \\n \\t \\\" \\' and \\\\")
                }
                _ => character,
            });
        }
        Ok(Expr { kind: ExprKind::String(text), span })
    }
}

fn integer(text: &str) -> Result<BigInt> {
    if text.len() as u64 > limits::INTEGER_BITS / 4 {
        return Err(Diagnostic::limit(format!("this integer is past the limit of {} bits", limits::INTEGER_BITS)));
    }
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (text, 10),
    };
    Ok(BigInt::parse_bytes(digits.replace('_', "").as_bytes(), radix).expect("the grammar allows only digits"))
}
