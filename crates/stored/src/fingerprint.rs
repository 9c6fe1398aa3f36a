//! A digest of all that decides how a position's games are played.
//!
//! It takes moves, endings and functions by their text, and parameters and constants by their values. Comments, spacing,
//! hints, the game's name and all else in its file are left out, so editing those costs nobody a database.

use std::collections::HashSet;
use std::sync::Arc;

use hissho_base::text::is_letter;
use hissho_base::{Result, Span, memory};
use hissho_language::check::tree::{Ending, Expr, ExprKind, Game, Program};
use hissho_language::check::walk::SyntaxNode;
use hissho_language::check::{Definition, Power};
use hissho_language::interp::{Host, Machine};
use hissho_language::syntax::scanner::{Piece, Scanner};
use hissho_language::value::{Callable, Part, Position, Value};
use sha2::{Digest, Sha256};

use super::{Hex, put_bytes, put_number, put_signed, put_value};

pub fn fingerprint(host: &dyn Host, position: &Position) -> Result<Hex> {
    let mut digest = Sha256::new();
    for (at, part) in position.parts.iter().enumerate() {
        if position.parts[..at].iter().all(|earlier| earlier.variant.id != part.variant.id) {
            let program = &*host.world().program;
            let out = Vec::new();
            let seen = HashSet::new();
            let constants = HashSet::new();
            let mut reading = Reading { host, program, part, out, seen, constants };
            reading.variant()?;
            digest.update(Sha256::digest(reading.out));
        }
    }
    Ok(Hex(digest.finalize().to_vec()))
}

/// Without comments, with a space only between two words, and with one line end wherever a statement may end.
fn squeezed(code: &str) -> String {
    let mut text = String::new();
    let mut gap = None;
    for (piece, range) in Scanner::new(code).filter(|it| it.0 != Piece::Comment) {
        for character in code[range].chars() {
            if piece == Piece::Code && (character.is_whitespace() || character == ';') {
                gap = Some(if matches!(character, '\n' | ';') || gap == Some('\n') { '\n' } else { ' ' });
                continue;
            }
            let matters = |gap: &char| match gap {
                '\n' => !text.ends_with(['(', '[', '{', ',']) && !matches!(piece, Piece::Close(_)),
                _ => is_letter(character) && text.ends_with(is_letter),
            };
            text.extend(gap.take().filter(matters));
            text.push(character);
        }
    }
    text
}

/// Each definition is taken in where it is first mentioned.
struct Reading<'a> {
    host: &'a dyn Host,
    program: &'a Program,
    part: &'a Part,
    out: Vec<u8>,
    seen: HashSet<(Definition, bool)>,
    constants: HashSet<usize>,
}

impl<'a> Reading<'a> {
    fn variant(&mut self) -> Result<()> {
        let game: &'a Game = &self.program.games[self.part.variant.game().id];
        let header = &game.header;
        let players = header.players.iter().flatten().map(|player| player.name());
        self.value(&Value::tuple([
            game.features.is_puzzle.into(),
            game.features.scores.is_some().into(),
            Value::list(players),
            Value::list(header.fields.iter().cloned()),
            Value::list(header.parameters.iter().cloned()),
            self.part.variant.settings.parameters.clone().into(),
            game.moves.len().into(),
            game.terminals.len().into(),
        ]))?;
        for rule in &game.moves {
            self.out.push(rule.is_fallback.into());
            let expressions = rule.arguments.iter().map(|it| &it.1).chain(&rule.condition).chain([&rule.body]);
            self.code(rule.span.to(rule.body.span), expressions, true)?;
        }
        for terminal in &game.terminals {
            self.code(terminal.condition.body.span, [&terminal.condition.body], true)?;
            self.endings(&terminal.ending)?;
        }
        self.endings(&game.stuck)
    }

    fn endings(&mut self, ending: &Ending) -> Result<()> {
        ending.alternatives().into_iter().try_for_each(|alternative| self.ending(alternative))
    }

    fn ending(&mut self, ending: &Ending) -> Result<()> {
        let (kind, value, code) = match ending {
            Ending::Fixed(value) => (0, *value, None),
            Ending::For(player, value) => (1, *value, Some(player)),
            Ending::Score(points) => (2, 0, Some(points)),
            Ending::Unknown => (3, 0, None),
            Ending::If(condition, _) => (4, 0, Some(condition)),
        };
        self.out.push(kind);
        put_signed(&mut self.out, value);
        code.map_or(Ok(()), |code| self.code(code.body.span, [&code.body], true))
    }

    /// Without the word `assume`, so that writing it before a hint changes no fingerprint.
    fn text(&mut self, span: Span) {
        let mut text = self.program.text(span).to_owned();
        let assume_words = self.program.games.iter().flat_map(|game| &game.assume_words);
        for word in assume_words.filter(|word| span.contains(**word)) {
            let start = (word.start - span.start) as usize;
            let length = word.range().len();
            text.replace_range(start..start + length, &" ".repeat(length));
        }
        put_bytes(&mut self.out, squeezed(&text).as_bytes());
    }

    /// `is_own` says that the constants which it names are those of the variant.
    fn code<'e>(&mut self, span: Span, expressions: impl IntoIterator<Item = &'e Expr>, is_own: bool) -> Result<()> {
        self.text(span);
        let mut mentions = Vec::new();
        for expression in expressions {
            SyntaxNode::Expr(expression).walk(&mut |node| {
                if let SyntaxNode::Expr(expr) = node
                    && (expr.mention().is_some() || matches!(expr.kind, ExprKind::Constant(_)))
                {
                    mentions.push(expr);
                }
            });
        }
        mentions.sort_by_key(|expr| expr.span.start);
        mentions.into_iter().try_for_each(|expr| match (expr.mention(), &expr.kind) {
            (Some(definition), _) => self.definition(definition, is_own),
            (_, &ExprKind::Constant(index)) if is_own && self.constants.insert(index) => {
                self.part.variant.settings.constants[index].get().map_or(Ok(()), |value| self.value(value))
            }
            _ => Ok(()),
        })
    }

    fn definition(&mut self, definition: Definition, is_own: bool) -> Result<()> {
        if !self.seen.insert((definition, is_own)) {
            return Ok(());
        }
        memory::with_stack(|| match definition {
            Definition::Symbol(_) => Ok(()),
            Definition::Global(id) => self.value(&Machine::new(self.host, Power::Print).global(id)?),
            Definition::Function(id) => {
                let function = &self.program.functions[id];
                self.code(function.span.to(function.code.body.span), function.expressions(), is_own)
            }
            // The rules make or hold positions of it, and could ask them anything.
            Definition::Game(id) => {
                let game = &self.program.games[id];
                self.code(game.declaration, game.all_expressions(self.program), false)?;
                game.base.map_or(Ok(()), |base| self.definition(Definition::Game(base), false))
            }
        })
    }

    fn value(&mut self, value: &Value) -> Result<()> {
        put_value(&mut self.out, value)?;
        for held in value.all_within(|it| matches!(it, Value::Function(_) | Value::Position(_) | Value::Record(_))) {
            match held {
                Value::Function(function) => {
                    if let Callable::Defined(id) = function.callable {
                        let is_own = |it: &Part| Arc::ptr_eq(&it.variant.settings, &self.part.variant.settings);
                        self.definition(Definition::Function(id), function.context.as_ref().is_none_or(is_own))?;
                    }
                    put_number(&mut self.out, function.captures.len() as u64);
                    memory::with_stack(|| function.captures.iter().try_for_each(|capture| self.value(capture)))?;
                    function.context.iter().try_for_each(|part| self.part_held(part))?;
                }
                Value::Record(record) => {
                    let details = record.view.iter().flat_map(|view| view.details());
                    let mut fields = record.fields.iter().cloned().chain(details);
                    memory::with_stack(|| fields.try_for_each(|(_, field)| self.value(&field)))?;
                }
                Value::Position(position) => position.parts.iter().try_for_each(|part| self.part_held(part))?,
                _ => {}
            }
        }
        Ok(())
    }

    fn part_held(&mut self, part: &Part) -> Result<()> {
        put_value(&mut self.out, &part.state.fields.clone().into())?;

        if Arc::ptr_eq(&part.variant.settings, &self.part.variant.settings) {
            return Ok(());
        }
        memory::with_stack(|| self.value(&part.variant.settings.parameters.clone().into()))?;
        self.definition(Definition::Game(part.variant.game().id), false)
    }
}
