//! Reads files, games and functions.

use hissho_base::{Result, Span, watch};
use pest::iterators::Pairs;

use super::Rule;
use super::ast::{
    Claim, Ending, ExprKind, Function, Game, Item, Member, MemberKind, Move, Name, Parameter, Pattern, Side,
};
use super::reader::{Children, Pair, Reader};

impl Reader {
    pub fn file(&mut self, pairs: Pairs<Rule>) -> Result<Vec<Item>> {
        pairs.flat_map(Children::of).flat_map(Children::of).map(|pair| self.item(pair)).collect()
    }

    fn item(&mut self, pair: Pair) -> Result<Item> {
        watch::check()?;
        Ok(match pair.as_rule() {
            Rule::game => Item::Game(self.game(pair)?),
            Rule::function => Item::Function(self.function(pair)?),
            Rule::symbols => Item::Symbols(self.names(pair)),
            Rule::import => {
                let target = self.primary(Children::of(pair).take_next())?;
                match target.kind {
                    ExprKind::Name(text) => Item::UseLibrary(Name { text, span: target.span }),
                    ExprKind::String(text) => Item::UsePath(Name { text, span: target.span }),
                    _ => unreachable!("`use` takes a name or a string"),
                }
            }
            _ => Item::Statement(self.statement(pair)?),
        })
    }

    fn names(&self, pair: Pair) -> Vec<Name> {
        Children::of(pair).map(|name| self.name(name)).collect()
    }

    fn function(&mut self, pair: Pair) -> Result<Function> {
        let mut children = Children::of(pair);
        Ok(Function {
            is_memo: children.take_if(Rule::memo).is_some(),
            name: self.name(children.take_next()),
            parameters: self.parameters(children.take_next())?,
            body: self.expression(children.take_next())?,
        })
    }

    pub fn parameters(&mut self, pair: Pair) -> Result<Vec<Parameter>> {
        Children::of(pair).map(|parameter| self.parameter(parameter)).collect()
    }

    fn parameter(&mut self, pair: Pair) -> Result<Parameter> {
        let mut children = Children::of(pair);
        let is_inout = children.take_if(Rule::inout).is_some();
        let written = children.take_next();
        let mut name = self.name(written.clone());
        let pattern = match self.pattern(written) {
            Pattern::Name(only) => {
                name = only;
                None
            }
            tuple => Some(tuple),
        };
        Ok(Parameter { name, pattern, is_inout, default: self.optional(children.next())? })
    }

    fn game(&mut self, pair: Pair) -> Result<Game> {
        let span = self.span(&pair);
        let mut children = Children::of(pair);
        Ok(Game {
            span,
            is_puzzle: children.take_next().as_str() == "puzzle",
            name: self.name(children.take_next()),
            parameters: children.take_if(Rule::parameters).map_or(Ok(Vec::new()), |pair| self.parameters(pair))?,
            base: children.take_if(Rule::name).map(|name| self.name(name)),
            members: children.map(|member| self.member(member)).collect::<Result<_>>()?,
        })
    }

    fn member(&mut self, pair: Pair) -> Result<Member> {
        let whole = self.span(&pair);
        let keyword_length = pair.as_str().bytes().take_while(u8::is_ascii_alphabetic).count() as u32;
        let span = Span { end: whole.start + keyword_length, ..whole };
        let mut children = Children::of(pair.clone());
        let is_assumed = children.take_if(Rule::assume).is_some();
        let mut next = || children.take_next();
        let kind = match pair.as_rule() {
            Rule::players => MemberKind::Players(self.names(pair)),
            Rule::symbols => MemberKind::Symbols(self.names(pair)),
            Rule::constant => MemberKind::Constant(self.name(next()), self.expression(next())?),
            Rule::field => MemberKind::Field(self.name(next()), self.expression(next())?),
            Rule::function => MemberKind::Function(self.function(pair)?),
            Rule::move_rule => MemberKind::Move(self.move_rule(pair)?),
            Rule::terminal => MemberKind::Terminal(self.expression(next())?, self.ending(next())?),
            Rule::stuck => MemberKind::Stuck(self.ending(next())?),
            Rule::goal => MemberKind::Goal(self.expression(next())?),
            Rule::symmetry => MemberKind::Symmetry(self.expression(next())?),
            Rule::known => MemberKind::Known(self.expression(next())?, self.claim(next())?),
            Rule::estimate => MemberKind::Estimate(self.expression(next())?),
            _ => MemberKind::Show(self.expression(next())?),
        };
        Ok(Member { kind, span, is_assumed })
    }

    fn move_rule(&mut self, pair: Pair) -> Result<Move> {
        let mut children = Children::of(pair);
        Ok(Move {
            is_fallback: children.take_if(Rule::fallback).is_some(),
            name: self.name(children.take_next()),
            arguments: (children.take_if(Rule::move_arguments).into_iter().flat_map(Children::of))
                .map(|argument| self.pattern_and_collection(argument))
                .collect::<Result<_>>()?,
            condition: self.optional(children.take_if(Rule::expression))?,
            body: self.expression(children.take_next())?,
        })
    }

    fn claim(&mut self, pair: Pair) -> Result<Claim> {
        let mut children = Children::of(pair.clone());
        Ok(match pair.as_rule() {
            Rule::score_limit => {
                let side = if children.take_next().as_str() == "least" { Side::AtLeast } else { Side::AtMost };
                Claim::Limit(side, Ending::Score(self.expression(children.take_next())?))
            }
            Rule::ruled_out => {
                let player = self.expression(children.take_next())?;
                let ending = if children.take_next().as_str() == "win" { Ending::Loses } else { Ending::Wins };
                Claim::Limit(Side::OrDraw, ending(player))
            }
            Rule::only => {
                let selection = |mut parts: Children| Ok((self.name(parts.take_next()), self.optional(parts.next())?));
                Claim::Only(children.map(Children::of).map(selection).collect::<Result<_>>()?)
            }
            _ => Claim::Exactly(self.ending(pair)?),
        })
    }

    fn ending(&mut self, pair: Pair) -> Result<Ending> {
        let rule = pair.as_rule();
        if rule == Rule::drawn {
            return Ok(Ending::Draw);
        } else if rule == Rule::cut_off {
            return Ok(Ending::Unknown(self.span(&pair)));
        }
        let span = self.span(&pair);
        let mut children = Children::of(pair);
        let subject = self.expression(children.take_next())?;
        if rule == Rule::chosen {
            let mut branch = || self.nested(span, |reader| reader.ending(children.take_next()));
            return Ok(Ending::If(subject, Box::new([branch()?, branch()?])));
        }
        Ok(match children.next() {
            None => Ending::Score(subject),
            Some(verdict) if verdict.as_str() == "wins" => Ending::Wins(subject),
            Some(_) => Ending::Loses(subject),
        })
    }
}
