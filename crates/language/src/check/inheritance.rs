//! Gathers a game's declarations, with those that it takes from the game that it extends.

use std::sync::Arc;

use hissho_base::{Locate, Result, bail, mistake};

use super::Checker;
use super::files::{Definition, ModuleId};
use super::resolver::no_repeats;
use crate::syntax::ast::{self, MemberKind, Name};
use crate::value::GameId;

/// Each declaration comes with its file, in whose scope it is read.
#[derive(Default)]
pub struct Declarations<'a> {
    pub parameters: Vec<(ModuleId, &'a ast::Parameter)>,
    pub members: Vec<(ModuleId, &'a ast::Member)>,
}

/// Two declarations with the same identity cannot stand in one game.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Named(&'a str),
    Move(&'a str),
    Only(&'static str),
}

pub fn member_name(member: &ast::Member) -> Option<&Name> {
    match &member.kind {
        MemberKind::Constant(name, _) | MemberKind::Field(name, _) => Some(name),
        MemberKind::Function(function) => Some(&function.name),
        _ => None,
    }
}

fn identity(member: &ast::Member) -> Option<Identity<'_>> {
    Some(match &member.kind {
        MemberKind::Move(rule) => Identity::Move(&rule.name.text),
        MemberKind::Players(_) => Identity::Only("players"),
        MemberKind::Stuck(_) => Identity::Only("stuck"),
        MemberKind::Estimate(_) => Identity::Only("estimate"),
        MemberKind::Show(_) => Identity::Only("show"),
        _ => Identity::Named(&member_name(member)?.text),
    })
}

impl Checker {
    pub(super) fn base_of(&self, id: GameId) -> Result<Option<GameId>> {
        let (module, game) = &self.declared_games[id];
        let Some(base) = &game.base else { return Ok(None) };
        let Some(Definition::Game(id)) = self.find(*module, &base.text, false).at(base.span)? else {
            let error = mistake!("there is no game `{}` to extend", base.text).at(base.span);
            return Err(error.suggest(&base.text, self.visible_names(*module)));
        };
        Ok(Some(id))
    }

    /// The game's oldest ancestor first, and itself last.
    pub(super) fn lineage(&self, mut id: GameId) -> Result<Vec<(ModuleId, Arc<ast::Game>)>> {
        let mut lineage = vec![self.declared_games[id].clone()];
        while let (_, game) = &self.declared_games[id]
            && let Some((base, name)) = self.base_of(id)?.zip(game.base.as_ref())
        {
            if lineage.len() >= self.declared_games.len() {
                bail!(name.span, "`{}` extends itself", name.text);
            }
            if self.declared_games[base].1.is_puzzle != game.is_puzzle {
                bail!(name.span, "a game extends a game, and a puzzle a puzzle");
            }
            lineage.push(self.declared_games[base].clone());
            id = base;
        }
        lineage.reverse();
        Ok(lineage)
    }
}

impl<'a> Declarations<'a> {
    pub fn extend(&mut self, module: ModuleId, game: &'a ast::Game) -> Result<()> {
        no_repeats(game.parameters.iter().map(|it| &it.name).chain(game.members.iter().filter_map(member_name)))?;
        let mut own = std::collections::HashSet::new();
        self.members.retain(|(_, member)| !matches!(member.kind, MemberKind::Symmetry(_) | MemberKind::Known(..)));
        for parameter in &game.parameters {
            let name = parameter.name.text.as_str();
            self.members.retain(|(_, member)| identity(member) != Some(Identity::Named(name)));
            match self.parameters.iter_mut().find(|(_, old)| old.name.text == name) {
                Some(old) => *old = (module, parameter),
                None => self.parameters.push((module, parameter)),
            }
        }
        let mut first = Vec::new();
        for member in &game.members {
            let Some(new) = identity(member) else {
                let is_terminal = matches!(member.kind, MemberKind::Terminal(..));
                if is_terminal { &mut first } else { &mut self.members }.push((module, member));
                continue;
            };
            let parameter = self.parameters.iter().position(|(_, old)| new == Identity::Named(&old.name.text));
            match self.members.iter_mut().find(|(_, old)| identity(old).as_ref() == Some(&new)) {
                Some(old) => *old = (module, member),
                // What takes a parameter's place comes before all that could use the parameter.
                None if parameter.is_some() => first.push((module, member)),
                None => self.members.push((module, member)),
            }
            parameter.map(|index| self.parameters.remove(index));
            match own.replace(new) {
                Some(Identity::Move(name)) => bail!(member.span, "the move `{name}` is declared twice"),
                Some(Identity::Only(word) | Identity::Named(word)) => {
                    bail!(member.span, "a game has only one `{word}`")
                }
                None => {}
            }
        }
        self.members.splice(0..0, first);
        Ok(())
    }
}
