//! One kernel for many variants of a game. The parameters and constants that differ among them are read at run time.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hissho_language::value::{GameId, Kind, Part, Value};
use hissho_rules::lattice::Region;

use super::ir::Interval;
use super::lower::kernel::Task;
use super::runtime::{Constants, Routine};
use super::types::{Type, codec};

pub struct Family {
    game: GameId,
    /// Of the parameters, then of the constants.
    pub(super) types: Vec<Type>,
    kernels: Mutex<Vec<(Arc<Routine>, Task)>>,
    /// Until an array has failed to answer for a single position.
    pub suits_points: AtomicBool,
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
        Some(Family { game, types, kernels: Mutex::default(), suits_points: true.into() })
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

    pub(super) fn kernels(&self) -> MutexGuard<'_, Vec<(Arc<Routine>, Task)>> {
        self.kernels.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// That of the latest kernel.
    pub fn ready_region(&self) -> Option<Region> {
        self.kernels().last().map(|kernel| kernel.1.region.clone())
    }

    /// The same, with room for any integer of 31 bits where they have different ones, since more members are to come.
    pub fn widened(mut self) -> Family {
        for ty in &mut self.types {
            if let Type::Int(range) = ty {
                *range = Interval::new(range.low.min(0), range.high.max(i32::MAX.into()));
            }
        }
        self
    }

    pub fn fits(&self, part: &Part) -> bool {
        self.inputs(part).is_some()
    }
}
