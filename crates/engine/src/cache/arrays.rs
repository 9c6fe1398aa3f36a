//! The dense arrays of variants, what searches have cost without them, and the kernels that variants share.

use std::cell::{Cell, RefCell};

use std::sync::Arc;

use foldhash::HashMap;
use hissho_base::activity;
use hissho_compiler::Family;
use hissho_language::value::Part;
use hissho_rules::lattice::Measure;
use hissho_sweeps::Array;

const MOST_ARRAYS: usize = 512;
/// Variants of one game that are asked about in a row, before they count as a family; and how many of them it is made from.
const FEWEST_MEMBERS: usize = 4;
const MOST_MEMBERS: usize = 64;

/// Of the questions about one variant and measure.
#[derive(Clone, Copy)]
pub struct Effort {
    /// Positions, since an array was last tried.
    pub searched: u64,
    /// Arrays that did not answer.
    pub failures: u32,
    /// How often the array has grown for a point outside it, and whether that has always helped.
    pub growths: u32,
    pub may_grow: bool,
}

/// Variants go by their ids.
#[derive(Default)]
pub struct Arrays {
    kept: RefCell<HashMap<(usize, Measure), Arc<Array>>>,
    efforts: RefCell<HashMap<(usize, Measure), Effort>>,
    family: RefCell<Option<Arc<Family>>>,
    /// Whether the family is that of a sweep, which knows all its members.
    has_given_family: Cell<bool>,
    /// Otherwise, the variants of one game that have come up since the family was made.
    newcomers: RefCell<Vec<Part>>,
}

impl Arrays {
    pub fn get(&self, part: &Part, measure: Measure) -> Option<Arc<Array>> {
        self.kept.borrow().get(&(part.variant.id, measure)).cloned()
    }

    pub fn value(&self, part: &Part, measure: Measure, point: &[i64]) -> Option<i64> {
        self.kept.borrow().get(&(part.variant.id, measure))?.get(point, part.state.turn)
    }

    pub fn keep(&self, part: &Part, array: Array) {
        activity::note_choice(|| format!("an array filled in order, by {}", array.method));
        if self.kept.borrow().len() >= MOST_ARRAYS {
            self.forget();
        }
        self.kept.borrow_mut().insert((part.variant.id, array.measure), Arc::new(array));
    }

    pub fn effort(&self, part: &Part, measure: Measure) -> Effort {
        let kept = self.efforts.borrow().get(&(part.variant.id, measure)).copied();
        kept.unwrap_or(Effort { searched: 0, failures: 0, growths: 0, may_grow: true })
    }

    pub fn keep_effort(&self, part: &Part, measure: Measure, effort: Effort) {
        self.efforts.borrow_mut().insert((part.variant.id, measure), effort);
    }

    pub fn family(&self) -> Option<Arc<Family>> {
        self.family.borrow().clone()
    }

    pub fn give_family(&self, family: Option<Family>) {
        self.family.replace(family.map(Arc::new));
        self.has_given_family.set(true);
    }

    /// Variants that are asked about one by one, as in a comprehension, come to share their kernels too.
    pub fn meet(&self, part: &Part) {
        let mut newcomers = self.newcomers.borrow_mut();
        if self.has_given_family.get()
            || part.variant.settings.parameters.is_empty()
            || newcomers.iter().rev().any(|it| it.variant.id == part.variant.id)
            || self.family().is_some_and(|family| family.fits(part))
        {
            return;
        }
        newcomers.retain(|it| it.variant.game().id == part.variant.game().id);
        newcomers.push(part.clone());
        if newcomers.len() >= FEWEST_MEMBERS && newcomers.len().is_power_of_two() {
            let family = Family::new(&newcomers.iter().collect::<Vec<_>>());
            self.family.replace(family.map(|family| Arc::new(family.widened())));
        }
        if newcomers.len() == MOST_MEMBERS {
            newcomers.drain(..MOST_MEMBERS / 2);
        }
    }

    pub fn forget_variants(&self, ids: &[usize]) {
        self.kept.borrow_mut().retain(|(id, _), _| !ids.contains(id));
    }

    /// Says whether there was any array.
    pub fn forget(&self) -> bool {
        self.efforts.take();
        !self.kept.take().is_empty()
    }
}
