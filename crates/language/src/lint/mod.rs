//! Warns of likely slips in the games of a checked program. It asks no query and runs no statement of the script.

mod conditions;
mod fields;
mod play;

use std::collections::BTreeMap;

use hissho_base::{Diagnostic, Severity, Sources, Span};

use crate::check::tree::{Game, Program};
use crate::interp::{Sandbox, World};

/// Each at the span of a field, a move or a terminal condition of the script's own file, in their order there.
pub fn warnings(mut program: Program, sources: &Sources) -> Vec<Diagnostic> {
    // Nothing bounds the work of a used file's constants.
    program.globals.iter_mut().for_each(|global| global.definition = None);
    let sandbox = Sandbox(World::new(program));
    let program = &sandbox.0.program;
    let names = fields::names_in(program);
    // What a variant inherits is a slip only if it is one in every game that has it.
    let mut by_place = BTreeMap::new();
    for (id, game) in program.games.iter().enumerate().filter(|(_, game)| sources.is_first(game.span.file)) {
        let mut found = fields::slips(program, game, &names.read);
        found.extend(conditions::slips(&sandbox, game, sources));
        // Play from the start says nothing of the other positions that the script asks about.
        if !game.header.fields.iter().any(|field| names.set.contains(field.as_str())) {
            found.extend(play::slips(&sandbox, id).unwrap_or_default());
        }
        for span in declarations(game).filter(|span| span.file == game.span.file) {
            let slip = found.iter().find(|slip| slip.span == Some(span)).cloned();
            by_place.entry(span.start).or_insert(slip.clone()).take_if(|_| slip.is_none());
        }
    }
    by_place.into_values().flatten().map(|slip| slip.with_severity(Severity::Warning)).collect()
}

fn declarations(game: &Game) -> impl Iterator<Item = Span> {
    let terminals = game.terminals.iter().map(|terminal| terminal.condition.body.span);
    game.fields.iter().map(|field| field.span).chain(game.moves.iter().map(|rule| rule.span)).chain(terminals)
}
