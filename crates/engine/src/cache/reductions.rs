//! What is kept of partizan sums whose small parts have been replaced by their forms.

use std::sync::Arc;

use foldhash::fast::FixedState;
use hissho_language::value::{Exact, Part};
use hissho_theory::forms::Form;
use indexmap::{IndexMap, IndexSet};
use smallvec::SmallVec;

/// Some parts: the numbers of the large ones, ascending, and the form of the others.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Rest {
    pub large: SmallVec<[u32; 2]>,
    pub small: Form,
}

/// What is kept from one try to the next.
#[derive(Default)]
pub struct Reduction {
    /// Each with its first player to move.
    pub parts: IndexMap<Exact<Part>, Known, FixedState>,
    /// Each with the side to move.
    pub sums: IndexSet<(Rest, usize), FixedState>,
}

#[derive(Default)]
pub struct Known {
    pub form: Option<Form>,
    /// Left's moves less Right's.
    pub balance: i64,
    pub options: [Option<Arc<[Rest]>>; 2],
}
