//! The search for large games: tests with null windows, on every thread, over a transposition table that may forget.
//!
//! A test runs in rounds of growing length. Between two rounds no thread is running, so the table can grow, and trials
//! can change the way that moves are ordered. A new round loses little, since the last one's results are in the table.

mod learning;
mod ordering;
mod probes;
mod round;
mod scale;
mod table;
mod trials;
mod worker;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use hissho_base::{Diagnostic, Severity, memory, threads};
use hissho_rules::{Halt, Key, Rules, Step};

use super::{Method, proof_numbers};
use crate::{Attempt, FAR, Goal, Knowledge, Size, Tuning};
use ordering::Style;
use scale::LIMIT;
use table::{Entry, NO_MOVE, TranspositionTable, hash};
use worker::{DEEPEST, MARKS, Shared, Stop, Worker};

const HELPER_STACK: usize = 8 << 20;
/// In a wide game alpha-beta has little hope, and each of its positions costs as much as dozens in the search for threats.
const THREATS_FOR_A_POSITION: u64 = 400;

pub(crate) struct Search<K> {
    tuning: Tuning,
    table: TranspositionTable<K>,
    /// The main thread's comes first.
    workers: Vec<Worker<K>>,
    marks: Vec<AtomicU64>,
    trials: trials::Trials,
    root: K,
    can_grow: bool,
    /// How many the table has been given, and how many of those before the present root.
    entries: u64,
    earlier_entries: u64,
    /// The main thread's count of positions at which a test gives up.
    deadline: u64,
}

/// What is known of the root's value.
#[derive(Clone, Copy)]
struct Range {
    lower: i32,
    upper: i32,
}

/// Gives up where plays are too long or scores too large, and the game then counts as long.
pub fn solve<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K, goal: Goal) -> Attempt<K> {
    let found = by_turns(knowledge, rules, root, goal, u64::MAX, &|search, rules| {
        let found = match goal {
            Goal::Value => search.value(rules, root)?,
            Goal::Distance { sign, .. } => {
                search.distance(rules, root, sign as i32)?.map(|moves| sign * (FAR - moves as i64))
            }
        };
        Ok(found.map(|found| (found, Method::NullWindows)))
    })?;
    if found.is_none() {
        knowledge.size = Size::Long;
        knowledge.search = None;
    }
    Ok(found)
}

/// Looks for a win of either player in ever more moves, which no cycle can hide. It gives up after so many positions,
/// and a later call goes on from there.
pub fn solve_by_deepening<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    goal: Goal,
    positions: u64,
) -> Attempt<K> {
    by_turns(knowledge, rules, root, goal, positions, &|search, rules| {
        // Retrograde analysis needs the rest.
        search.tuning.most_table_bytes = search.tuning.most_table_bytes.min(memory::available() / 4);
        let found = search.forced_win(rules, root, goal)?;
        Ok(found.map(|distance| (goal.of_distance(distance), Method::ForcedWin)))
    })
}

type Turn<'a, K> = &'a dyn Fn(&mut Search<K>, &mut dyn Rules<K>) -> Attempt<K>;

/// Gives `attempt` so many positions in all. For an outcome in a game with forcing moves or threats, they come in turns that
/// double. The search for threats goes before each, and after it proof-number search may make as many moves.
fn by_turns<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    goal: Goal,
    mut positions: u64,
    attempt: Turn<K>,
) -> Attempt<K> {
    let wants_outcome = goal == Goal::Value && !rules.nature().is_scoring;
    let mut turn = knowledge.tuning.first_proof_search;
    while positions > 0 {
        let has_threats = wants_outcome && knowledge.threats.begin(rules, root, knowledge.tuning.wide)?;
        let has_rival = has_threats || wants_outcome && knowledge.has_forcing_moves != Some(false);
        turn = if has_rival { turn.min(positions) } else { positions };
        if has_threats
            && let Some(value) = knowledge.threats.take_turn(rules, turn.saturating_mul(THREATS_FOR_A_POSITION))?
        {
            search_of(knowledge, rules)?.note_outcome(root, value);
            return Ok(Some((value, Method::ProofNumbers)));
        }
        let search = search_of(knowledge, rules)?;
        let moves_before = search.workers[0].nodes;
        search.deadline = search.workers[0].positions.saturating_add(turn);
        let found = attempt(search, rules);
        let is_unsuited = search.workers[0].positions < search.deadline;
        let moves = search.workers[0].nodes - moves_before;
        gather_claims(knowledge);
        if !matches!(found, Ok(None)) || is_unsuited {
            return found;
        } else if has_rival && let Some(found) = proof_numbers::take_turn(knowledge, rules, root, moves)? {
            return Ok(Some(found));
        }
        positions -= turn;
        turn = turn.saturating_mul(2);
    }
    Ok(None)
}

fn gather_claims<K: Key>(knowledge: &mut Knowledge<K>) {
    for worker in knowledge.search.iter_mut().flat_map(|search| &mut search.workers) {
        worker.claims.drain_into(&mut knowledge.claims.met);
    }
}

fn search_of<'k, K: Key>(knowledge: &'k mut Knowledge<K>, rules: &mut dyn Rules<K>) -> Step<&'k mut Search<K>, K> {
    let search = match knowledge.search.take() {
        Some(search) => search,
        None => Box::new(Search::new(rules, knowledge.tuning)?),
    };
    Ok(knowledge.search.insert(search))
}

impl<K: Key> Search<K> {
    fn new(rules: &mut dyn Rules<K>, tuning: Tuning) -> Step<Search<K>, K> {
        let main = Worker::new(
            rules.fork()?,
            rules.nature(),
            Style::first(rules.nature(), tuning.whole_below),
            tuning.recent_bytes,
        );
        let table = TranspositionTable::new(tuning.table_bytes);
        let trials = trials::Trials::new(tuning.first_trial);
        Ok(Search {
            tuning,
            table,
            workers: vec![main],
            marks: Vec::new(),
            trials,
            root: K::ZERO,
            can_grow: true,
            entries: 0,
            earlier_entries: 0,
            deadline: u64::MAX,
        })
    }

    /// The score, or 1, 0 or -1. `None` if the game does not suit this search.
    fn value(&mut self, rules: &mut dyn Rules<K>, root: K) -> Step<Option<i64>, K> {
        let mut range = self.begin(root);
        let is_scoring = rules.nature().is_scoring;
        let is_open = |range: Range| {
            if is_scoring { range.lower < range.upper } else { range.lower.signum() < range.upper.signum() }
        };
        let mut stride = 1;
        while is_open(range) {
            let threshold = match (range.lower > -LIMIT, range.upper < LIMIT) {
                _ if !is_scoring => i32::from(range.upper > 0),
                (false, false) => 1,
                // Steps that grow find a far value quickly, and a near one with no test wasted.
                (true, false) => (range.lower + stride / 4 + 1).min(LIMIT - 1),
                (false, true) => (range.upper - stride / 4).max(2 - LIMIT),
                (true, true) => (range.lower + range.upper + 1).div_euclid(2),
            };
            stride = (2 * stride).min(LIMIT);
            if !self.narrow(rules, &mut range, threshold)? {
                return Ok(None);
            }
        }
        Ok(Some(if is_scoring { range.lower } else { range.lower.signum() }.into()))
    }

    /// The moves to the end of a position whose outcome is `sign`, 1 or -1.
    fn distance(&mut self, rules: &mut dyn Rules<K>, root: K, sign: i32) -> Step<Option<u64>, K> {
        let mut range = self.begin(root);
        let has_parity = self.workers[0].scale.has_parity;
        loop {
            // The fewest and the most moves that it can still be.
            let (near, far) =
                if sign > 0 { (range.upper, range.lower.max(1)) } else { (-range.lower, (-range.upper).max(1)) };
            let mut fewest = LIMIT - near;
            let mut most = LIMIT - far;
            let is_possible = |moves: i32| !has_parity || (moves % 2 == 1) == (sign > 0);
            fewest += i32::from(!is_possible(fewest));
            most -= i32::from(!is_possible(most) && far > 1);
            if fewest >= most {
                return Ok((far > 1).then_some(most as u64));
            }
            // Near ends are cheap to rule out, so the tests work outward until they can halve what is left.
            let moves = ((fewest + most) / 2).min(2 * fewest + 2);
            let moves = (moves - i32::from(!is_possible(moves))).clamp(fewest, most - 1);
            if !self.narrow(rules, &mut range, if sign > 0 { LIMIT - moves } else { moves + 1 - LIMIT })? {
                return Ok(None);
            }
        }
    }

    /// On the scale of [`FAR`]. The remoteness is right only if the goal asks for it.
    fn forced_win(&mut self, rules: &mut dyn Rules<K>, root: K, goal: Goal) -> Step<Option<i64>, K> {
        let mut range = self.begin(root);
        while range.lower < range.upper && (goal != Goal::Value || range.lower.signum() < range.upper.signum()) {
            let is_win_nearer = range.upper >= -range.lower;
            let threshold = if is_win_nearer { range.upper } else { range.lower + 1 };
            if LIMIT - threshold.abs() >= DEEPEST as i32 || !self.narrow(rules, &mut range, threshold)? {
                return Ok(None);
            }
        }
        let value = i64::from(if range.lower > 0 { range.lower } else { range.upper });
        Ok(Some(value + value.signum() * (FAR - i64::from(LIMIT))))
    }

    fn begin(&mut self, root: K) -> Range {
        if std::mem::replace(&mut self.root, root) != root {
            self.workers.iter_mut().for_each(Worker::forget_levels);
            self.earlier_entries = self.entries + self.workers.iter().map(|worker| worker.new_entries).sum::<u64>();
        }
        let entry = self.table.get(&root, hash(&root));
        Range { lower: entry.lower(), upper: entry.upper() }
    }

    /// A win or a loss that was found by other means.
    fn note_outcome(&mut self, root: K, value: i64) {
        let (lower, upper) = if value > 0 { (1, LIMIT) } else { (-LIMIT, -1) };
        self.table.put(&root, hash(&root), Entry::new(lower, upper, NO_MOVE, u64::MAX));
    }

    /// Tests the root, and says whether the game suits this search.
    fn narrow(&mut self, rules: &mut dyn Rules<K>, range: &mut Range, threshold: i32) -> Step<bool, K> {
        let is_scoring = rules.nature().is_scoring;
        let bound = self.test(rules, threshold).map_err(|halt| match *halt {
            Halt::Error(error) if error.severity >= Severity::Limit => range.told(error, is_scoring).into(),
            halt => Box::new(halt),
        })?;
        match bound {
            Some(bound) if bound >= threshold => range.lower = bound,
            Some(bound) => range.upper = bound,
            None => {}
        }
        Ok(bound.is_some())
    }

    fn test(&mut self, rules: &mut dyn Rules<K>, threshold: i32) -> Step<Option<i32>, K> {
        let mut length = self.tuning.first_round;
        let mut threads = 1;
        let mut room = self.table.capacity();
        loop {
            // A round ends before it can overfill a table that could grow. Most positions take no entry, so how long
            // that is has to be found by trying.
            room = if self.grow_table() { self.table.capacity() } else { room.saturating_mul(2) };
            self.trials.hold_if_due(&mut self.workers, rules)?;
            let Some(left @ 1..) = self.deadline.checked_sub(self.workers[0].positions) else { return Ok(None) };
            let most = length
                .min(left)
                .min(if self.can_grow { room } else { u64::MAX })
                .min(self.trials.positions_until_due(&self.workers[0]));
            match self.round(rules, threshold, threads, most.max(1)) {
                Ok(bound) => return Ok(Some(bound)),
                Err(Stop::Unsuited) => return Ok(None),
                Err(_) => self.workers[0].halt.take().map_or(Ok(()), Err)?,
            }
            length = length.saturating_mul(8);
            threads = self.hire(rules)?;
        }
    }

    /// Gives the number of threads that can work.
    fn hire(&mut self, rules: &mut dyn Rules<K>) -> Step<usize, K> {
        let nature = rules.nature();
        let main = &self.workers[0];
        let threads = if main.fork.is_some() { nature.threads.max(1) } else { 1 };
        while self.workers.len() < threads {
            self.workers.push(Worker {
                history: self.workers[0].history.clone(),
                evaluation: self.workers[0].evaluation.clone(),
                ..Worker::new(rules.fork()?, nature, self.workers[0].style, self.tuning.recent_bytes)
            });
            self.marks.resize_with(MARKS, AtomicU64::default);
        }
        Ok(threads)
    }

    fn round(&mut self, rules: &mut dyn Rules<K>, threshold: i32, threads: usize, most: u64) -> Result<i32, Stop> {
        let root = self.root;
        let is_over = AtomicBool::new(false);
        let shared =
            Shared { table: &self.table, marks: if threads > 1 { &self.marks } else { &[] }, is_over: &is_over };
        let (main, helpers) = self.workers[..threads].split_first_mut().expect("there is a main thread");
        let help = |helper: &mut Worker<K>| {
            let answer = helper.test(&shared, None, root, threshold, u64::MAX).ok();
            is_over.fetch_or(answer.is_some(), Relaxed);

            answer
        };
        std::thread::scope(|scope| {
            // A thread that cannot be started, or that meets what only the interpreter can do, is just not there.
            let start = |helper| threads::spawn(scope, HELPER_STACK, || help(helper));
            let running: Vec<_> = helpers.iter_mut().filter_map(start).collect();
            let own = memory::with_ample_stack(|| main.test(&shared, Some(rules), root, threshold, most));
            is_over.store(true, Relaxed);
            let helped = running.into_iter().filter_map(|thread| thread.join().ok().flatten()).last();
            if own == Err(Stop::Paused) { helped.ok_or(Stop::Paused) } else { own }
        })
    }

    /// Fourfold when it is half full, for as long as memory allows. The old table stands while the new one is filled.
    /// Says whether it was that full.
    fn grow_table(&mut self) -> bool {
        self.entries += self.workers.iter_mut().map(|worker| std::mem::take(&mut worker.new_entries)).sum::<u64>();
        if !self.can_grow || self.entries < self.table.capacity() / 2 {
            return false;
        }
        // A small table is faster, and what was cheap to learn about earlier roots is cheap to learn again.
        if self.earlier_entries > self.entries / 4 * 3 {
            self.entries = self.table.thin(self.table.capacity() / 8);
            self.earlier_entries = 0;
            return true;
        }
        let bytes = self.table.bytes();
        let most = (memory::available() / 8 * 7).saturating_sub(4 * memory::HUGE_PAGE);
        let most = most.min(self.tuning.most_table_bytes);
        self.can_grow = 12 * bytes < most;
        if most > bytes + bytes / 4 {
            self.table = self.table.resized(if self.can_grow { 4 * bytes } else { most });
        }
        true
    }
}

impl Range {
    /// Adds what is known so far to the news that time has run out.
    fn told(self, error: Diagnostic, is_scoring: bool) -> Diagnostic {
        let known = match (self.lower, self.upper) {
            (lower, upper) if lower == -LIMIT && upper == LIMIT => {
                return error.note("nothing is known of the value yet");
            }
            (lower, LIMIT) if is_scoring => format!("the value is at least {lower}"),
            (lower, upper) if is_scoring && lower == -LIMIT => format!("the value is at most {upper}"),
            (lower, upper) if is_scoring => format!("the value is from {lower} to {upper}"),
            (lower @ 2.., _) => format!("the player to move wins within {} moves", LIMIT - lower),
            (_, upper @ ..-1) => format!("the player to move loses within {} moves", LIMIT + upper),
            (0.., _) => "the player to move does not lose".to_owned(),
            (_, ..1) => "the player to move does not win".to_owned(),
            _ => return error,
        };
        error.note(format!("in the position being searched, which may come later in play than yours, {known}"))
    }
}
