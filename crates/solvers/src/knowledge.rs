//! What the solvers keep from one question to the next.

use hissho_rules::{Key, SlantedKeys};
use hissho_theory::forms::Form;
use hissho_theory::smith::Smith;

use crate::alpha_beta::Bounds;
use crate::claims::Claims;
use crate::genus::Genera;
use crate::proof_numbers::ProofSearch;
use crate::retrograde::{Analysis, GraphSize, Scores};
use crate::search::Search;
use crate::table::Table;
use crate::threats::Threats;
use crate::{Tuning, grundy, puzzle};

/// All that is known of one game's positions. Every value is of the future alone.
pub struct Knowledge<K> {
    /// The transposition tables of plain alpha-beta.
    pub(crate) values: Table<K, Bounds>,
    pub(crate) distances: Table<K, Bounds>,
    /// Exact, on the scale of [`crate::FAR`].
    pub(crate) settled: Table<K, i64>,
    pub(crate) analysis: Option<Box<Analysis<K>>>,
    pub(crate) scores: Scores<K>,
    pub(crate) grundy: grundy::Values<K>,
    pub(crate) smith: Table<K, Smith>,
    pub(crate) genera: Genera<K>,
    /// Of positions that reach no cycle, and of any.
    pub(crate) forms: Table<K, Form>,
    pub(crate) loopy_forms: Table<K, Form>,
    pub puzzle: puzzle::Record,
    pub(crate) claims: Claims<K>,
    pub(crate) search: Option<Box<Search<K>>>,
    pub(crate) proof_search: Option<Box<ProofSearch<K>>>,
    pub(crate) threats: Threats<K>,
    /// Nothing until some search has grown long.
    pub(crate) has_forcing_moves: Option<bool>,
    pub tuning: Tuning,
    pub size: Size,
    pub has_cycles: bool,
    pub graph: GraphSize,
    /// Of the same game with its `unknown` endings decided.
    pub slanted: Option<Box<SlantedKnowledge<K>>>,
}

type SlantedKnowledge<K> = (SlantedKeys<K>, Knowledge<[u64; 1]>);

/// What searches have shown of the game so far.
#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Small,
    Large,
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
        Knowledge {
            values: Table::default(),
            distances: Table::default(),
            settled: Table::default(),
            analysis: None,
            scores: Scores::default(),
            grundy: grundy::Values::default(),
            smith: Table::default(),
            genera: Genera::default(),
            forms: Table::default(),
            loopy_forms: Table::default(),
            puzzle: puzzle::Record::default(),
            claims: Claims::default(),
            search: None,
            proof_search: None,
            threats: Threats::default(),
            has_forcing_moves: None,
            tuning,
            size: Size::Small,
            has_cycles: false,
            graph: GraphSize::Small,
            slanted: None,
        }
    }

    /// For when other symmetries or lemmas come into force. Values stay true, but these count on the former ones.
    pub fn end_searches(&mut self) {
        self.search = None;
        self.analysis = None;
    }

    /// Whether some of it rests on a `known` rule.
    pub fn rests_on_known(&self) -> bool {
        self.claims.were_believed()
    }
}
