//! Resolves a game. Inherited declarations are resolved afresh, so that they see what replaced their neighbours.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use hissho_base::{Locate, Result, Span, bail, limits, memory};

use super::Checker;
use super::effects::Role;
use super::files::ModuleId;
use super::inheritance::{Declarations, member_name};
use super::resolver::{Binding, Member, Members, Resolver, no_repeats};
use super::tree::{Ending, Expr, ExprKind, Features, Field, Game, Hint, Logic, Move, ParameterDefault, Terminal};
use crate::syntax::ast::{self, MemberKind};
use crate::value::{GameHeader, GameId, Symbol};

impl Checker {
    pub(super) fn game(&mut self, id: GameId) -> Result<Game> {
        let lineage = self.lineage(id)?;
        self.mentioned.extend(lineage.iter().filter_map(|(_, game)| Some(game.base.as_ref()?.text.clone())));
        let mut declarations = Declarations::default();
        lineage.iter().try_for_each(|(module, game)| declarations.extend(*module, game))?;
        let written = self.declared_games[id].1.clone();
        let (header, members) = self.name_members(id, &written.name, &declarations)?;
        let mut game = Game {
            header: Arc::new(header),
            span: written.name.span,
            declaration: written.span,
            base: self.base_of(id)?,
            defaults: Vec::new(),
            constants: Vec::new(),
            fields: Vec::new(),
            functions: BTreeMap::new(),
            moves: Vec::new(),
            terminals: Vec::new(),
            stuck: Ending::Fixed(-1),
            symmetries: Vec::new(),
            exact_lemmas: Vec::new(),
            limits: Vec::new(),
            relevance: Vec::new(),
            assume_words: Vec::new(),
            estimate: None,
            show: None,
            features: Features { is_puzzle: written.is_puzzle, ..Features::default() },
        };
        for (at, (module, parameter)) in declarations.parameters.iter().enumerate() {
            let earlier = &game.header.parameters[..at];
            game.defaults.push(Resolver::new(self, *module, Some(&members)).parameter_default(parameter, earlier)?);
        }
        for (module, member) in &declarations.members {
            Resolver::new(self, *module, Some(&members)).member_into(&mut game, &declarations, member)?;
        }
        if written.is_puzzle && game.terminals.is_empty() {
            bail!(game.span, "the puzzle `{}` has no goal", written.name.text; hint: "add `goal CONDITION`");
        }
        Ok(game)
    }

    fn name_members(&mut self, id: GameId, name: &ast::Name, all: &Declarations) -> Result<(GameHeader, Members)> {
        let parameters: Vec<String> = all.parameters.iter().map(|(_, it)| it.name.text.clone()).collect();
        let mut names: HashMap<_, _> = parameters.iter().cloned().zip((0..).map(Member::Parameter)).collect();
        let mut constants = Vec::new();
        let mut fields = Vec::new();
        let mut players = None;
        for (_, member) in &all.members {
            let entry = match &member.kind {
                MemberKind::Constant(name, _) => Member::Constant(push(&mut constants, name)),
                MemberKind::Field(name, _) => Member::Field(push(&mut fields, name)),
                MemberKind::Function(it) => Member::Function(self.declare_function(&it.name.text, &it.parameters)),
                _ => continue,
            };
            names.extend(member_name(member).map(|name| (name.text.clone(), entry)));
        }
        for (_, member) in &all.members {
            let (MemberKind::Players(symbols) | MemberKind::Symbols(symbols)) = &member.kind else { continue };
            no_repeats(symbols)?;
            for name in symbols {
                if !matches!(
                    names.insert(name.text.clone(), Member::Symbol(Symbol::new(&name.text))),
                    None | Some(Member::Symbol(_))
                ) {
                    bail!(name.span, "`{}` is named twice", name.text);
                }
            }
            match (&member.kind, &symbols[..]) {
                (MemberKind::Players(_), [a, b]) => players = Some([a, b].map(|name| Symbol::new(&name.text))),
                (MemberKind::Players(_), _) => bail!(member.span, "a game has exactly two players"),
                _ => {}
            }
        }
        if fields.is_empty() {
            bail!(name.span, "`{}` has no state", name.text; hint: "declare a field, as in `state n = 10`");
        }
        let members = Members { game: id, names, has_players: players.is_some() };
        Ok((GameHeader { id, name: name.text.clone(), parameters, constants, fields, players }, members))
    }
}

fn push(names: &mut Vec<String>, name: &ast::Name) -> usize {
    names.push(name.text.clone());
    names.len() - 1
}

impl Resolver<'_> {
    fn parameter_default(&mut self, parameter: &ast::Parameter, earlier: &[String]) -> Result<ParameterDefault> {
        let name = &parameter.name;
        let Some(default) = parameter.default.as_ref().filter(|_| !parameter.is_inout && parameter.pattern.is_none())
        else {
            bail!(name.span, "a game's parameter is a name with a default"; hint: "write `{} = ...`", name.text);
        };
        for name in earlier {
            self.new_local(name, Binding::Constant);
        }
        let code = self.code(Role::Default, default)?;
        let reads = self.frame().reads.iter().copied().filter(|&slot| slot < earlier.len()).collect();
        Ok(ParameterDefault { code, reads })
    }

    fn member_into(&mut self, game: &mut Game, declarations: &Declarations, member: &ast::Member) -> Result<()> {
        let &ast::Member { is_assumed, span, .. } = member;
        if is_assumed {
            game.assume_words.push(span);
        }
        match &member.kind {
            MemberKind::Players(_) | MemberKind::Terminal(..) | MemberKind::Stuck(_) if game.features.is_puzzle => {
                bail!(member.span, "a puzzle has one player, and ends only by `goal CONDITION`")
            }
            MemberKind::Goal(_) if !game.features.is_puzzle => {
                bail!(member.span, "only a puzzle has a goal"; hint: "a game ends by `terminal CONDITION => RESULT`")
            }
            MemberKind::Players(_) | MemberKind::Symbols(_) => {}
            MemberKind::Constant(_, value) => game.constants.push(self.code(Role::Constant, value)?),
            MemberKind::Field(name, value) => {
                let initial = self.code(Role::Field(game.fields.len()), value)?;
                game.fields.push(Field { initial, reads_state: false, span: name.span });
            }
            MemberKind::Function(function) => {
                let Some(Member::Function(id)) = self.member(&function.name.text) else {
                    unreachable!("the game's functions are named first");
                };
                game.functions.insert(function.name.text.clone(), id);
                self.named_function(id, function)?;
            }
            MemberKind::Move(rule) => game.moves.push(self.move_rule(rule, None)?),
            MemberKind::Terminal(condition, ending) => {
                let condition = self.code(Role::Terminal, condition)?;
                game.terminals.push(Terminal { condition, ending: self.ending(ending, &mut game.features)? });
            }
            MemberKind::Goal(condition) => {
                game.terminals
                    .push(Terminal { condition: self.code(Role::Rule, condition)?, ending: Ending::Fixed(1) });
            }
            MemberKind::Stuck(ending) => game.stuck = self.ending(ending, &mut game.features)?,
            MemberKind::Symmetry(block) => {
                let rule = self.code(Role::Symmetry, block)?;
                game.symmetries.push(Hint { rule, is_assumed, number: game.symmetries.len() + 1, span });
                game.symmetries.sort_by_key(|symmetry| !symmetry.is_assumed);
            }
            MemberKind::Known(condition, claim) => self.lemma_into(game, declarations, member, condition, claim)?,
            MemberKind::Estimate(value) => {
                game.estimate = Some(Hint { rule: self.code(Role::Rule, value)?, is_assumed, number: 1, span });
            }
            MemberKind::Show(value) => game.show = Some(self.code(Role::Rule, value)?),
        }
        Ok(())
    }

    /// `filter` is one more condition on its arguments, with the file in whose scope that is read.
    pub(super) fn move_rule(&mut self, rule: &ast::Move, filter: Option<(ModuleId, &ast::Expr)>) -> Result<Move> {
        if rule.arguments.len() > limits::NESTING {
            return Err(crate::syntax::too_deep(limits::NESTING, rule.name.span));
        }
        no_repeats(rule.arguments.iter().flat_map(|(pattern, _)| pattern.names()))?;
        let (arguments, condition) = self.in_role(Role::Rule, |this| {
            let arguments = rule.arguments.iter().map(|(pattern, collection)| {
                let collection = this.value(collection)?;
                Ok((this.local_pattern(pattern, Binding::Constant)?, collection))
            });
            let arguments = arguments.collect::<Result<_>>()?;
            let condition = rule.condition.as_ref().map(|condition| this.value(condition)).transpose()?;
            let Some((module, filter)) = filter else { return Ok((arguments, condition)) };
            let own_module = std::mem::replace(&mut this.module, module);
            let filter = this.value(filter)?;
            this.module = own_module;
            let span = filter.span;
            let kind = ExprKind::Logic(Logic::And, condition.into_iter().chain([filter]).collect());
            Ok((arguments, Some(Expr { kind, span })))
        })?;
        let body = self.in_role(Role::Move, |this| this.expression(&rule.body, false))?;
        let slots = self.frame().slots;
        Ok(Move {
            name: rule.name.text.clone(),
            span: rule.name.span,
            is_fallback: rule.is_fallback,
            arguments,
            condition,
            body,
            slots,
        })
    }

    pub(super) fn ending(&mut self, ending: &ast::Ending, features: &mut Features) -> Result<Ending> {
        Ok(match ending {
            ast::Ending::Draw => Ending::Fixed(0),
            ast::Ending::Unknown(span) => {
                features.unknown.get_or_insert(*span);
                Ending::Unknown
            }
            ast::Ending::Wins(player) => Ending::For(self.code(Role::Winner, player)?, 1),
            ast::Ending::Loses(player) => Ending::For(self.code(Role::Winner, player)?, -1),
            ast::Ending::If(condition, branches) => {
                let condition = self.code(Role::Rule, condition)?;
                let mut branch = |at: usize| memory::with_stack(|| self.ending(&branches[at], features));
                Ending::If(condition, Box::new([branch(0)?, branch(1)?]))
            }
            ast::Ending::Score(points) => {
                features.scores.get_or_insert(points.span);
                Ending::Score(self.code(Role::Rule, points)?)
            }
        })
    }
}

/// Refuses features that do not go together. `previous` is where the rules use that word.
pub fn review(game: &mut Game, previous: Option<Span>) -> Result<()> {
    let features = game.features;
    if features.scores.is_some() && matches!(game.stuck, Ending::Fixed(_)) {
        game.stuck = Ending::Fixed(0);
    }
    if let (Some(span), Some(_)) = (previous, features.again) {
        bail!(span, "`previous` is ambiguous in a game that uses `again`";
            hint: "write `other(turn)`, or `turn loses`");
    }
    if let (Some(span), Some(_)) = (features.unknown, features.scores) {
        bail!(span, "a game with `score` or `gain` cannot use `unknown`"; hint: "end it with `score e`, seen from the player to move");
    }
    if let Some(span) = features.again.filter(|_| features.is_puzzle) {
        bail!(span, "a puzzle has one player, so it cannot use `again`");
    }
    for ending in game.endings() {
        match (ending, features.scores) {
            (Ending::Score(points), None) => {
                bail!(points.body.span, "this game keeps no score"; hint: "a result is `P wins`, `P loses` or `draw`")
            }
            (Ending::For(player, _), Some(_)) => {
                bail!(player.body.span, "a game with `score` or `gain` cannot use `wins` or `loses`";
                hint: "end it with `score e`, seen from the player to move")
            }
            _ => {}
        }
    }
    let Some(split) = features.split else { return Ok(()) };

    let obstacle = features.again.or(features.scores).unwrap_or(split);
    game.admit_to_sum().map_err(|error| error.hint("`split` makes a sum")).at(obstacle)
}
