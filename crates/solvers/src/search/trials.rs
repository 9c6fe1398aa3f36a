//! Chooses the way to search, by trying each on small pieces of the search itself.
//!
//! A few trials are held, each after eight times the work of the last and on larger pieces. They count work and not
//! seconds, so a search on one thread always takes the same course.

use std::sync::atomic::AtomicBool;

use hissho_base::memory;
use hissho_rules::{Key, Rules, Step};

use super::ordering::Style;
use super::table::TranspositionTable;
use super::worker::{Shared, Stop, Worker};

const TRIALS: u32 = 4;
const PIECES: usize = 256;
/// A piece took about this share of the work so far.
const PIECE_SHARE: u64 = 10_000;
/// The style in use takes pieces until it has done this share of the work so far. No piece may take more alone.
const TRIAL_SHARE: u64 = 32;

/// What a position costs besides its moves, in moves.
const POSITION_COST: u64 = 12;
/// The same where the machine code has the whole subtree, and how many of those count as one position.
const WHOLE_POSITION_COST: u64 = 2;
const WHOLE_POSITION_SHARE: u64 = 6;

pub struct Trials {
    /// The main thread's count of positions at which the next is held.
    due_at: u64,
    held: u32,
}

/// What has been spent after each piece, in positions and in a measure of time.
type Costs = Vec<(u64, u64)>;

impl Trials {
    pub fn new(due_at: u64) -> Trials {
        Trials { due_at, held: 0 }
    }

    pub fn positions_until_due<K>(&self, main: &Worker<K>) -> u64 {
        self.due_at.saturating_sub(main.positions)
    }

    pub fn hold_if_due<K: Key>(&mut self, workers: &mut [Worker<K>], rules: &mut dyn Rules<K>) -> Step<(), K> {
        let main = &mut workers[0];
        if main.positions >= self.due_at {
            self.held += 1;
            self.due_at = if self.held < TRIALS { 8 * main.positions.max(1) } else { u64::MAX };
            let mut pieces = std::mem::take(&mut main.samples);
            fastrand::Rng::with_seed(0).shuffle(&mut pieces);
            pieces.truncate(PIECES);
            let style = best_style(main, rules, &pieces)?;
            workers.iter_mut().for_each(|worker| worker.style = style);
        }
        workers[0].sample_size = (self.due_at / PIECE_SHARE).clamp(2, u32::MAX.into()) as u32;
        Ok(())
    }
}

/// Goes on to the best neighbour for as long as that is clearly better.
fn best_style<K: Key>(main: &mut Worker<K>, rules: &mut dyn Rules<K>, pieces: &[(K, i32)]) -> Step<Style, K> {
    let Some(first) = pieces.first() else { return Ok(main.style) };
    let can_pass = main.fork.as_ref().is_some_and(|fork| fork.pass(first.0).is_some());
    let mut best = main.style;
    let mut tried = vec![main.style];
    let mut least = costs_of(best, main, rules, pieces, &[])?;
    let pieces = &pieces[..least.len()];
    loop {
        let centre = best;
        for style in centre.neighbours(main.nature, can_pass) {
            if !tried.contains(&style) {
                let costs = costs_of(style, main, rules, pieces, &least)?;
                if costs.len() == least.len() && ratio(&costs, &least) < margin(style, best) {
                    best = style;
                    least = costs;
                }
                tried.push(style);
            }
        }
        if best == centre {
            return Ok(best);
        }
    }
}

/// How a style's cost must compare with the other's, to take its place. Pieces lie near the end of the game, where an
/// estimate is of least use, so it gets the benefit of the doubt.
fn margin(style: Style, other: Style) -> f64 {
    match (style.follows_estimate(), other.follows_estimate()) {
        (false, true) => 0.35,
        (true, false) => 1.5,
        _ => 0.8,
    }
}

/// A saving of positions compounds with depth, so in the whole search it counts for more than in a piece.
fn ratio(costs: &[(u64, u64)], rival: &[(u64, u64)]) -> f64 {
    let weight = |costs: &[(u64, u64)]| {
        costs.last().map_or(1.0, |&(positions, time)| (positions + 1) as f64 * (time + 1) as f64)
    };
    weight(costs) / weight(&rival[..costs.len()])
}

/// It stops early once it is far behind the rival.
fn costs_of<K: Key>(
    style: Style,
    main: &mut Worker<K>,
    rules: &mut dyn Rules<K>,
    pieces: &[(K, i32)],
    rival: &[(u64, u64)],
) -> Step<Costs, K> {
    let most = main.positions / TRIAL_SHARE + 1;
    let is_over = AtomicBool::new(false);
    let mut costs = Costs::new();
    let table = TranspositionTable::new((most as usize * size_of::<K>()).min(memory::available() / 4));
    let shared = Shared { table: &table, marks: &[], is_over: &is_over };
    let mut worker = Worker {
        history: main.history.clone(),
        evaluation: main.evaluation.clone(),
        ..Worker::new(main.fork.take(), main.nature, style, main.recent.bytes())
    };
    for &(key, threshold) in pieces {
        let ended = memory::with_ample_stack(|| worker.test(&shared, Some(&mut *rules), key, threshold, most));
        let listed = worker.positions - worker.whole_positions;
        let time = worker.nodes + worker.effort + POSITION_COST * listed + WHOLE_POSITION_COST * worker.whole_positions;

        costs.push((listed + worker.whole_positions / WHOLE_POSITION_SHARE, time));
        let is_done = match rival.is_empty() {
            true => worker.positions >= most,
            false => 4 * costs.len() >= rival.len() && ratio(&costs, rival) > 1.8,
        };
        if is_done || ended == Err(Stop::Halted) {
            break;
        }
    }
    main.fork = worker.fork.take();
    worker.halt.take().map_or(Ok(costs), Err)
}
