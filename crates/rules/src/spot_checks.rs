//! How much work the spot checks of a hint may take.

/// The checks round so many roots are paid for from the start.
const FREE_ROOTS: u64 = 8;
/// What a root earns, as a share of a whole check, so that a sweep of many roots is slowed by a constant only.
const SHARE_OF_A_ROOT: u64 = 512;
/// Units of search that earn one unit of checking.
const SEARCH_PER_CHECK: u64 = 64;

/// Two accounts, in units of the caller's choice: one for the neighbourhood of each root, and one for positions met on
/// the way. Neither can starve the other, and one costly check leaves no debt for later roots.
pub struct CheckBudget {
    whole_check: u64,
    for_roots: u64,
    for_search: i64,
    unpaid_search: u64,
}

impl CheckBudget {
    /// `whole_check` is what the neighbourhood of one root may take.
    pub fn new(whole_check: u64) -> CheckBudget {
        let for_roots = FREE_ROOTS * whole_check;
        CheckBudget { whole_check, for_roots, for_search: whole_check as i64, unpaid_search: 0 }
    }

    /// What the check round a new root may take. A sweep that has used up the free ones gets one now and then.
    pub fn grant_for_root(&mut self) -> Option<u64> {
        self.for_roots += self.whole_check.div_ceil(SHARE_OF_A_ROOT);
        (self.for_roots >= self.whole_check).then_some(self.whole_check)
    }

    pub fn spend_on_root(&mut self, work: u64) {
        self.for_roots -= work.min(self.whole_check);
    }

    #[inline]
    pub fn earn(&mut self, search: u64) {
        self.unpaid_search += search;
        let earned = self.unpaid_search / SEARCH_PER_CHECK;
        self.unpaid_search %= SEARCH_PER_CHECK;
        self.for_roots += earned;
        self.for_search += earned as i64;
    }

    #[inline]
    pub fn allows_check_in_search(&self) -> bool {
        self.for_search > 0
    }

    pub fn spend_in_search(&mut self, work: u64) {
        self.for_search -= work as i64;
    }
}
