//! What the engine keeps: for each game and choice of parameters, its keys, code and tables; and what is known of sums.
//!
//! A constant may ask a query while another is running, so nothing stays borrowed during one: an entry is taken out of
//! its map, used, and put back.

pub mod arrays;
#[cfg(feature = "databases")]
mod databases;
pub mod integers;
mod key_maps;
mod proving;
pub mod questions;
pub mod quotients;
pub mod reductions;
mod rules;
pub mod shapes;
#[cfg(feature = "databases")]
pub mod stored_keys;
mod sums;
pub mod theorems;
mod turns;
mod variants;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use hissho_base::{Cause, Diagnostic, Result, Severity};
use hissho_language::interp::Move;
use hissho_language::value::{GameId, Part, Position};
use hissho_rules::lattice::Measure;
use hissho_rules::{Halt, Trust};
use hissho_solvers::Knowledge;
use hissho_sweeps::Array;

use crate::cache::questions::{NearestError, Question};
use crate::halts::abridged;
use crate::positions::brief;
use crate::{Engine, halts, hints, positions};
#[cfg(feature = "databases")]
pub use databases::{keep_database, tabulated};
use reductions::Reduction;
pub use rules::{Keys, Misfit, VariantRules};
pub use sums::{NumberedParts, ask_whole};
pub use turns::ask_part;
pub use variants::{excuse, sample};

type ReductionTables = (Reduction, Knowledge<[u64; 1]>);

/// Variants go by their ids.
#[derive(Default)]
pub struct Cache {
    pub theorems: theorems::Theorems,
    pub arrays: arrays::Arrays,
    pub shapes: shapes::Shapes,
    variants: RefCell<HashMap<(usize, Trust), variants::VariantCache>>,
    proving: RefCell<HashMap<usize, proving::Proving>>,
    lines: RefCell<HashMap<usize, Option<hissho_prover::Lines>>>,
    sums: RefCell<HashMap<Trust, sums::Sums>>,
    reductions: RefCell<HashMap<Trust, ReductionTables>>,
    #[cfg(feature = "databases")]
    databases: RefCell<Vec<Arc<databases::Tabulated>>>,
    /// The games that have had their note about running in the interpreter.
    excused: RefCell<HashSet<GameId>>,
}

impl Cache {
    /// Drops the tables of these variants, and of all sums.
    pub fn forget_variants(&self, ids: &[usize]) {
        self.variants.borrow_mut().retain(|(id, _), _| !ids.contains(id));
        self.proving.borrow_mut().retain(|id, _| !ids.contains(id));
        self.lines.borrow_mut().retain(|id, _| !ids.contains(id));
        self.theorems.forget(ids);
        self.arrays.forget_variants(ids);
        self.sums.take();
        self.reductions.take();
    }

    /// Drops every table that is not in use, and says whether there was any.
    pub fn forget(&self) -> bool {
        self.reductions.take();
        self.proving.take();
        self.lines.take();
        let had_variants = !self.variants.take().is_empty();
        let had_arrays = self.arrays.forget();
        let had_sums = !self.sums.take().is_empty();
        let had_shapes = self.shapes.forget();
        had_variants || had_arrays || had_sums || had_shapes
    }
}

pub fn array(engine: &Engine, part: &Part, measure: Measure) -> Option<Arc<Array>> {
    engine.cache.arrays.get(part, measure)
}

#[cfg(not(feature = "databases"))]
pub fn tabulated(_: &Engine, _: &Position) -> Result<Option<(i64, Option<u64>)>> {
    Ok(None)
}

/// What is learned of one sum serves the next, as where `best` asks about each move.
pub fn with_reduction<T>(
    engine: &Engine,
    position: &Position,
    work: impl FnOnce(&mut Reduction, &mut Knowledge<[u64; 1]>) -> Result<T>,
) -> Result<T> {
    let trust = hints::trust_in(engine, &position.parts);
    let (mut reduction, mut knowledge) = engine.cache.reductions.borrow_mut().remove(&trust).unwrap_or_default();
    let result = work(&mut reduction, &mut knowledge);
    if !result.as_ref().is_err_and(spoils_tables) {
        engine.cache.reductions.borrow_mut().insert(trust, (reduction, knowledge));
    }
    result
}

fn spoils_tables(error: &Diagnostic) -> bool {
    error.severity == Severity::Mistake || error.cause == Cause::Memory
}

pub fn ask<Q: Question>(engine: &Engine, position: &Position, question: &Q) -> Result<Q::Answer> {
    ask_whole(engine, position, question).map_err(|halt| explained(engine, position, *halt))
}

/// An error in the rules also gets the fewest moves that lead to one.
pub fn explained(engine: &Engine, root: &Position, halt: Halt<Position>) -> Diagnostic {
    let is_in_rules =
        matches!(&halt, Halt::Error(error) if error.severity <= Severity::Mistake && !error.notes.is_empty());
    let nearest = is_in_rules.then(|| ask_whole(engine, root, &NearestError {}).ok()).flatten().flatten();
    match nearest.and_then(|(choices, error)| Some((positions::follow(engine, root, &choices).ok()?, error))) {
        Some((moves, error)) if !moves.is_empty() && error.severity <= Severity::Mistake => {
            error.note(format!("play gets there from {} by {}", brief(root), abridged(&moves, Move::text, ", ")))
        }
        _ => halts::worded(engine, halt),
    }
}
