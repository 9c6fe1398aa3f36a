//! One kernel for many variants of a game. The parameters and constants that differ among them are read at run time.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use hissho_language::value::{GameId, Kind, Part, Value};
use hissho_rules::lattice::{Measure, Region};

use super::runtime::{Constants, Routine};
use super::types::{Type, codec};

pub struct Family {
    game: GameId,
    /// Of the parameters, then of the constants.
    pub(super) types: Vec<Type>,
    pub(super) kernels: RefCell<Vec<(Arc<Routine>, Region, Measure)>>,
    /// Until an array has failed to answer for a single position.
    pub suits_points: Cell<bool>,
}

fn settings(part: &Part) -> Option<Vec<Value>> {
    let settings = &part.variant.settings;
    settings
        .parameters
        .iter()
        .map(Some)
        .chain(settings.constants.iter().map(|it| it.get()))
        .map(|it| it.cloned())
        .collect()
}

impl Family {
    /// Of those that are of the first one's game.
    pub fn new(members: &[&Part]) -> Option<Family> {
        let game = members.first()?.variant.game().id;
        let all = members.iter().filter(|part| part.variant.game().id == game).map(|part| settings(part));
        let all = all.collect::<Option<Vec<_>>>()?;
        let types = (0..all[0].len()).map(|at| Type::holding(all.iter().map(|values| values[at].clone()))).collect();
        Some(Family { game, types, kernels: RefCell::default(), suits_points: Cell::new(true) })
    }

    /// The words that the kernels read, with the lists that those point at, if the variant fits them.
    pub(super) fn inputs(&self, part: &Part) -> Option<(Vec<u64>, Constants)> {
        let has_integers = part.variant.kinds.iter().all(|kind| kind.get().is_some_and(|it| it.kind == Kind::Integer));
        let mut words = Vec::new();
        let mut lists = Constants::default();
        let values = settings(part).filter(|_| part.variant.game().id == self.game && has_integers)?;
        values.iter().zip(&self.types).try_for_each(|(value, ty)| codec::encode(value, ty, &mut lists, &mut words))?;
        Some((words, lists))
    }

    pub fn fits(&self, part: &Part) -> bool {
        self.inputs(part).is_some()
    }
}
