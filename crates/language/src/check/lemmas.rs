//! Resolves a game's `known` rules.

use hissho_base::{Result, bail, mistake};

use super::effects::Role;
use super::inheritance::Declarations;
use super::resolver::Resolver;
use super::tree::{Ending, Features, Game, Hint, Limit, Relevance, Terminal};
use crate::syntax::ast::{self, Claim, MemberKind};

impl Resolver<'_> {
    pub(super) fn lemma_into(
        &mut self,
        game: &mut Game,
        declarations: &Declarations,
        member: &ast::Member,
        condition: &ast::Expr,
        claim: &Claim,
    ) -> Result<()> {
        let &ast::Member { is_assumed, span, .. } = member;
        let number = game.exact_lemmas.len() + game.limits.len() + game.relevance.len() + 1;
        let condition = self.code(Role::Rule, condition)?;
        match claim {
            Claim::Exactly(ending) => {
                let rule = Terminal { condition, ending: self.claimed(ending)? };
                game.exact_lemmas.push(Hint { rule, is_assumed, number, span });
            }
            Claim::Limit(side, ending) => {
                let rule = Limit { side: *side, result: Terminal { condition, ending: self.claimed(ending)? } };
                game.limits.push(Hint { rule, is_assumed, number, span });
            }
            Claim::Only(selections) => {
                let mut moves = Vec::new();
                for (name, filter) in selections {
                    let (index, module, rule) = declared_move(declarations, name)?;
                    let mut resolver = Resolver::new(self.checker, module, self.members);
                    moves.push((index, resolver.move_rule(rule, filter.as_ref().map(|it| (self.module, it)))?));
                }
                game.relevance.push(Hint { rule: Relevance { condition, moves }, is_assumed, number, span });
            }
        }
        Ok(())
    }

    fn claimed(&mut self, ending: &ast::Ending) -> Result<Ending> {
        let mut features = Features::default();
        let ending = self.ending(ending, &mut features)?;
        if let Some(span) = features.unknown {
            bail!(span, "a `known` rule must give the true result"; hint: "cut play off with `terminal CONDITION => unknown`");
        }
        Ok(ending)
    }
}

/// With its index among the game's moves, and its file.
fn declared_move<'a>(
    declarations: &Declarations<'a>,
    name: &ast::Name,
) -> Result<(usize, super::files::ModuleId, &'a ast::Move)> {
    let moves = || {
        declarations.members.iter().filter_map(|&(module, member)| match &member.kind {
            MemberKind::Move(rule) => Some((module, rule)),
            _ => None,
        })
    };
    let Some((index, (module, rule))) = moves().enumerate().find(|(_, (_, rule))| rule.name.text == name.text) else {
        let error = mistake!("the game has no move `{}`", name.text).at(name.span);
        return Err(error.suggest(&name.text, moves().map(|(_, rule)| rule.name.text.as_str())));
    };
    if rule.is_fallback {
        bail!(name.span, "`only` cannot name a `fallback move`"; hint: "where no move that it names is legal, all moves count");
    }
    Ok((index, module, rule))
}
