//! Positions as the keys of a database: packed by a layout that it keeps, or else encoded.

use hissho_base::{Diagnostic, Result, limits, mistake};
use hissho_compiler::{Layout, Survey};
use hissho_database::{Database, Key, Plan};
use hissho_language::interp::Machine;
use hissho_language::value::{Part, Position, State};
use hissho_stored::{Bytes, Hex, put_position};
use indexmap::IndexSet;

use super::variants::{sample, vast_field};
use crate::cache::questions::Representative;
use crate::{Engine, cache};

/// The keys of one database.
pub struct StoredKeys {
    pub root: Position,
    pub layout: Option<Layout>,
}

pub fn senseless_key() -> Diagnostic {
    mistake!("the database holds a key that is no position")
}

impl StoredKeys {
    pub fn new(root: &Position, plan: &Plan) -> Result<StoredKeys> {
        let read = |json| root.as_single().and_then(|part| Layout::from_json(json, part));
        let layout = plan
            .layout
            .as_ref()
            .map(|json| read(json).ok_or_else(|| mistake!("the database's keys do not fit these rules")));
        Ok(StoredKeys { root: root.clone(), layout: layout.transpose()? })
    }

    /// Gives nothing for a position of other rules, or one that does not fit.
    pub fn key(&self, position: &Position) -> Result<Option<Vec<u8>>> {
        if self.layout.is_none() {
            let mut bytes = Vec::new();
            return Ok(put_position(&mut bytes, position, &self.root)?.then_some(bytes));
        }
        let is_own = |part: &&Part| {
            part.variant.id == self.root.parts[0].variant.id && position.is_misere == self.root.is_misere
        };
        Ok(position.as_single().filter(is_own).and_then(|part| self.packed(&part.state)).map(|it| Vec::from_words(&it)))
    }

    pub fn position(&self, engine: &Engine, key: Vec<u8>) -> Result<Position> {
        let Some(layout) = &self.layout else {
            return Bytes(&key).position(&self.root).ok_or_else(senseless_key);
        };
        let mut words = vec![0; layout.words];
        let part = &self.root.parts[0];
        key.to_words(&mut words);
        Ok(Position::single(
            part.with(layout.try_unpack(&words, engine, part).ok_or_else(senseless_key)?),
            self.root.is_misere,
        ))
    }

    /// An engine's own choice depends on its keys. This one is the same for all, and where there is a layout it is the
    /// one that machine code makes.
    pub fn representative(&self, engine: &Engine, position: &Position) -> Result<Position> {
        let least = |part: &Part| {
            let game = engine.world.game(&part.variant);
            let count = if engine.falls_apart(position) && game.features.turn_in_symmetry.is_some() {
                0
            } else {
                game.symmetries.len()
            };
            let mut images = IndexSet::from([part.state.clone()]);
            for at in 0..count * limits::SYMMETRY_IMAGES {
                let Some(state) = images.get_index(at / count) else { break };
                images.insert(Machine::at(engine, part.with(state.clone())).image(at % count)?);
            }
            let least = images.into_iter().min_by_key(|state| (self.packed(state), state.clone()));
            Ok(part.with(least.unwrap_or_default()))
        };
        let any = cache::ask(engine, position, &Representative {})?;
        Ok(Position::sum(any.parts.iter().map(least).collect::<Result<Vec<_>>>()?, any.is_misere))
    }

    fn packed(&self, state: &State) -> Option<Vec<u64>> {
        let mut words = vec![0; self.words()];
        self.layout.as_ref()?.pack(state, &mut words).map(|()| words)
    }

    /// 0 without a layout.
    pub fn words(&self) -> usize {
        self.layout.as_ref().map_or(0, |layout| layout.words)
    }

    /// The stored value of a position that no terminal rule ends.
    pub fn find(&self, database: &Database, position: &Position) -> Result<Option<i64>> {
        fn find<K: Key>(database: &Database, key: &[u8]) -> Result<Option<i64>> {
            K::from_bytes(key).map_or(Ok(None), |key| database.find(&key))
        }
        match (self.key(position)?, self.words()) {
            (None, _) => Ok(None),
            (Some(key), 1) => find::<[u64; 1]>(database, &key),
            (Some(key), 2) => find::<u128>(database, &key),
            (Some(key), _) => find::<Vec<u8>>(database, &key),
        }
    }
}

/// The layout for all that random plays meet, and for the states that earlier ones could not hold.
pub fn stored_layout(engine: &Engine, root: &Position, outgrown: &[Hex]) -> Option<serde_json::Value> {
    /// Each sample starts where another has been, since outgrowing a layout late costs much.
    const SAMPLES: usize = 24;
    let part = root.as_single().filter(|_| !engine.falls_apart(root))?;
    let mut survey = Survey::new(part.state.fields.len());
    let mut chance = fastrand::Rng::with_seed(0);
    let mut states = vec![part.state.clone()];
    for _ in 0..SAMPLES {
        let start = chance.choice(states).filter(|_| chance.u8(..4) > 0).unwrap_or(part.state.clone());
        states = sample(engine, &part.with(Some(start).filter(|it| vast_field(it).is_none())?));
        survey.observe(&states);
    }
    for state in outgrown {
        let state = Bytes(&state.0).state(part).filter(|it| vast_field(it).is_none())?;
        survey.blame(&survey.layout(&part.variant), &state);
        survey.observe(&sample(engine, &part.with(state)));
    }
    survey.layout(&part.variant).to_json(part)
}
