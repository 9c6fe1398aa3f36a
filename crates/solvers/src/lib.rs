//! The methods, and the choice among them. They know a game only as [`Rules`].
//!
//! No method recurses without bound, and none scores a repetition: a depth-first one stops at a cycle,
//! and retrograde analysis takes over.

mod alpha_beta;
pub mod breadth;
mod canonical;
mod claims;
pub mod counting;
pub mod dense;
mod grundy;
pub mod monte_carlo;
mod path;
pub mod puzzle;
mod retrograde;
pub mod sampling;
mod search;
mod table;
mod threats;

use hissho_base::watch;
use hissho_rules::{Halt, Key, Rules, SlantedKeys, Step};
use hissho_theory::forms::Form;

use alpha_beta::{Bounds, Limits, Scale};
use search::Search;
pub use search::Tuning;
use table::Table;

/// An ending in `n` moves counts as `FAR - n` for its winner, so that one number holds outcome and remoteness.
const FAR: i64 = 1 << 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Ending,
    Array,
    Database,
    Known,
    AlphaBeta,
    NullWindows,
    ProofNumbers,
    Retrograde,
    Grundy,
    Forms,
    SmallForms,
    BreadthFirst,
    Backtracking,
}

impl Method {
    pub fn name_and_reason(self) -> (&'static str, &'static str) {
        match self {
            Method::Ending => ("no search", "play has ended"),
            Method::Array => ("an array filled in order", "play reaches much of a box of integers"),
            Method::Database => ("a look in a database", "`tabulate` has solved the position"),
            Method::AlphaBeta => ("alpha-beta with a table", "one value was asked for, and play met no cycle"),
            Method::Known => ("no search", "a `known` rule settles the position"),
            Method::NullWindows => {
                ("alpha-beta with null windows and a shared table", "one value of a large game was asked for")
            }
            Method::ProofNumbers => ("proof-number search", "the game is wide, and a sequence of threats decides it"),
            Method::Retrograde => ("retrograde analysis", "positions can repeat"),
            Method::Grundy => ("Grundy values of the parts", "the position falls into independent games"),
            Method::Forms => {
                ("canonical forms of the parts", "the position falls into independent games with two sides")
            }
            Method::SmallForms => (
                "alpha-beta, with canonical forms of the small parts",
                "a part is too large for its form to come sooner",
            ),
            Method::BreadthFirst => {
                ("breadth-first search", "it is a puzzle with a near goal, few positions or repeats")
            }
            Method::Backtracking => ("backtracking", "it is a large puzzle, and play met no cycle"),
        }
    }
}

/// All that is known of one game's positions. Every value is of the future alone.
pub struct Knowledge<K> {
    values: Table<K, Bounds>,
    distances: Table<K, Bounds>,
    /// Exact, on the scale of [`FAR`].
    settled: Table<K, i64>,
    grundy: Table<K, u32>,
    forms: Table<K, Form>,
    has_cycles: bool,
    puzzle: puzzle::Effort,
    claims: claims::Claims<K>,
    tuning: Tuning,
    size: Size<K>,
    /// Of the same game with its `unknown` endings decided.
    pub slanted: Option<Box<SlantedKnowledge<K>>>,
}

type SlantedKnowledge<K> = (SlantedKeys<K>, Knowledge<[u64; 1]>);

/// Which alpha-beta the game has called for so far.
enum Size<K> {
    Small,
    Large(Box<Search<K>>),
    /// Its plays are too long for the search for large games, or its scores too large.
    Long,
}

impl<K: Key> Default for Knowledge<K> {
    fn default() -> Self {
        Knowledge::new(Tuning::default())
    }
}

impl<K: Key> Knowledge<K> {
    pub fn new(tuning: Tuning) -> Self {
        let (values, distances, settled, grundy, forms, puzzle, claims) = Default::default();
        Knowledge {
            values,
            distances,
            settled,
            grundy,
            forms,
            has_cycles: false,
            puzzle,
            claims,
            tuning,
            size: Size::Small,
            slanted: None,
        }
    }

    /// The score, or 1, 0 or -1, for the player to move.
    pub fn value(&mut self, rules: &mut dyn Rules<K>, root: K) -> Step<(i64, Method), K> {
        if let Some(value) = rules.ending(root)? {
            return Ok((value, Method::Ending));
        } else if rules.nature().is_puzzle {
            let (is_solvable, method) = puzzle::is_solvable(self, rules, root)?;
            return Ok((if is_solvable { 1 } else { -1 }, method));
        }
        self.checking_claims(rules, root, |this, rules| {
            let known = if rules.nature().has_known { rules.hints(root)?.known } else { None };
            if let Some(known) = known.filter(|known| rules.nature().trust.believes(known.is_assumed)) {
                this.claims.met.offer(root, true);
                return Ok((known.value, Method::Known));
            }
            let scale = if rules.nature().is_scoring { Scale::Score } else { Scale::Outcome };
            let plain = |this: &mut Self, rules: &mut dyn Rules<K>, moves| {
                let limits = Limits { window: None, moves, claims: Some(&mut this.claims.met) };
                Ok(alpha_beta::search(rules, &mut this.values, scale, root, limits)?.map(|it| (it, Method::AlphaBeta)))
            };
            let (value, method) = match this.by_alpha_beta(rules, plain, |search, rules| search.value(rules, root))? {
                Some(found) => found,
                None => (retrograde::analyse(rules, &mut this.settled, root)?.signum(), Method::Retrograde),
            };
            match known {
                // Otherwise the fault could lie with another claim.
                Some(known) if known.value != value && !this.claims.were_believed() => {
                    Err(Halt::FalseKnown { position: root, claimed: known.value, found: Some(value) }.into())
                }
                _ => Ok((value, method)),
            }
        })
    }

    /// Whether some of it rests on a `known` rule.
    pub fn rests_on_known(&self) -> bool {
        self.claims.were_believed()
    }

    /// A puzzle gives `None` also where it needs more than `most` moves.
    pub fn remoteness(&mut self, rules: &mut dyn Rules<K>, root: K, most: usize) -> Step<Option<u64>, K> {
        if let Some(value) = rules.ending(root)? {
            return Ok((value != 0).then_some(0));
        } else if rules.nature().is_puzzle {
            return puzzle::distance(self, rules, root, most);
        }
        let (sign, window) = match self.value(rules, root)?.0 {
            0 => return Ok(None),
            1 => (1, (0, FAR)),
            _ => (-1, (-FAR, 0)),
        };
        let moves_in = |distance: i64| (FAR - distance.abs()) as u64;
        let plain = |this: &mut Self, rules: &mut dyn Rules<K>, moves| {
            let limits = Limits { window: Some(window), moves, claims: None };
            Ok(alpha_beta::search(rules, &mut this.distances, Scale::Distance, root, limits)?.map(moves_in))
        };
        self.checking_claims(rules, root, |this, rules| {
            match this.by_alpha_beta(rules, plain, |search, rules| search.distance(rules, root, sign))? {
                Some(moves) => Ok(Some(moves)),
                None => Ok(Some(moves_in(retrograde::analyse(rules, &mut this.settled, root)?))),
            }
        })
    }

    /// The plain search while the game seems small, and then the other if it suits. Gives nothing if play meets a cycle.
    fn by_alpha_beta<T>(
        &mut self,
        rules: &mut dyn Rules<K>,
        plain: impl Fn(&mut Self, &mut dyn Rules<K>, u64) -> Step<Option<T>, K>,
        large: impl Fn(&mut Search<K>, &mut dyn Rules<K>) -> Step<Option<T>, K>,
    ) -> Step<Option<T>, K> {
        while !self.has_cycles {
            let found = match &mut self.size {
                Size::Small => plain(self, rules, self.tuning.plain_moves),
                Size::Large(search) => {
                    let found = large(search, rules);
                    search.drain_claims_into(&mut self.claims.met);
                    found
                }
                Size::Long => plain(self, rules, u64::MAX),
            };
            match found {
                Ok(Some(found)) => return Ok(Some(found)),
                Ok(None) if matches!(self.size, Size::Small) => {
                    self.size = Size::Large(Search::new(rules, self.tuning)?.into())
                }
                Ok(None) => self.size = Size::Long,
                Err(halt) if matches!(*halt, Halt::Cycle(_)) && !rules.nature().is_scoring => self.has_cycles = true,
                Err(halt) => return Err(halt),
            }
        }
        Ok(None)
    }

    fn checking_claims<T>(
        &mut self,
        rules: &mut dyn Rules<K>,
        root: K,
        search: impl FnOnce(&mut Self, &mut dyn Rules<K>) -> Step<T, K>,
    ) -> Step<T, K> {
        if !rules.nature().has_known {
            return search(self, rules);
        }
        self.claims.check_around(rules, root)?;
        let before = watch::all_positions();
        let found = search(self, rules)?;
        self.claims.check_met(rules, watch::all_positions() - before)?;
        Ok(found)
    }

    pub fn form(&mut self, rules: &mut dyn Rules<K>, root: K, is_symmetric: bool) -> Step<Form, K> {
        canonical::search(rules, &mut self.forms, root, is_symmetric)
    }

    pub fn grundy(&mut self, rules: &mut dyn Rules<K>, root: K) -> Step<u32, K> {
        grundy::search(rules, &mut self.grundy, root, self.tuning.path_moves)
    }
}

fn unless_cyclic<T, K>(result: Step<T, K>) -> Step<Option<T>, K> {
    match result {
        Err(halt) if matches!(*halt, Halt::Cycle(_)) => Ok(None),
        result => result.map(Some),
    }
}
