//! What the interpreter alone can say of a position.

use hissho_base::{Result, watch};
use hissho_language::check::Power;
use hissho_language::check::tree::Features;
use hissho_language::interp::{Machine, Move};
use hissho_language::value::{Position, Record, Symbol, Value};
use hissho_presentation::render::Picture;

use crate::Engine;

pub fn brief(position: &Position) -> String {
    Value::from(position.clone()).brief()
}

impl Engine {
    pub fn features(&self, position: &Position) -> Features {
        self.world.features(position)
    }

    /// Whether the position is a sum, or can become one.
    pub fn falls_apart(&self, position: &Position) -> bool {
        position.as_single().is_none_or(|part| self.world.game(&part.variant).features.split.is_some())
    }

    pub fn has_unknown(&self, position: &Position) -> bool {
        self.features(position).unknown.is_some()
    }

    pub fn moves(&self, position: &Position) -> Result<Vec<Move>> {
        watch::check()?;
        Machine::new(self, Power::Pure).moves_of(position)
    }

    /// The value for the player to move, if play has ended.
    pub fn ending(&self, position: &Position) -> Result<Option<i64>> {
        Machine::new(self, Power::Pure).ending_of(position)
    }

    /// The value for the player to move, if a terminal rule ends the game. A sum has none.
    pub fn terminal_value(&self, position: &Position) -> Result<Option<i64>> {
        let ending = position.as_single().map_or(Ok(None), |part| Machine::at(self, part.clone()).ending())?;
        Ok(ending.map(|value| if position.is_misere { -value } else { value }))
    }

    /// What the game's `show` gives.
    pub fn shown(&self, position: &Position) -> Result<Option<Value>> {
        position.as_single().map_or(Ok(None), |part| Machine::at(self, part.clone()).show())
    }

    pub fn picture(&self, position: &Position) -> Result<Picture> {
        Ok(Picture::of_position(position, self.shown(position)?))
    }

    /// A score with its sign, or an outcome.
    pub fn value_text(&self, position: &Position, value: i64) -> String {
        match self.features(position).scores {
            Some(_) if value > 0 => format!("+{value}"),
            Some(_) => value.to_string(),
            None => Symbol::outcome(value).name(),
        }
    }
}

pub fn record_of(played: Move) -> Value {
    let view = Box::new(played.text());
    let fields = vec![
        ("name", played.name.into()),
        ("args", played.arguments.into()),
        ("gain", played.gain.into()),
        ("part", (played.part.unwrap_or(0) + 1).into()),
        ("to", played.to.into()),
    ];
    Record { kind: "move", fields, view: Some(view) }.into()
}

/// The moves with these indices, one after another.
pub fn follow(engine: &Engine, root: &Position, choices: &[usize]) -> Result<Vec<Move>> {
    let mut position = root.clone();
    let next = |&choice: &usize| {
        let played = engine.moves(&position)?.swap_remove(choice);
        position = Position::clone(&played.to);
        Ok(played)
    };
    choices.iter().map(next).collect()
}
