//! Move ordering. Settles what it can of a position's moves without search, as by enhanced transposition cut-offs, and
//! ranks the rest by estimates, the history heuristic and the learned evaluation.

use std::ops::Range;

use hissho_rules::{Edge, Key, MoveId, Nature, Wanted};

use super::learning::change;
use super::round::Round;
use super::scale::LIMIT;
use super::table::{Entry, NO_MOVE, hash};
use super::worker::Stop;

const SLOTS: usize = 1 << 12;
const HISTORY_BITS: u32 = 20;

pub const LARGEST_PROMISE: i64 = 1 << 20;
/// What a subtree must usually cost, in positions, for a guide to pay in a scoring game, where it finds no quick win.
const GUIDED_FROM: u32 = 4;
const WHOLE_FROM: u32 = 12;
/// The same for the learned evaluation, alone and behind an estimate, be it one that the compiler made up.
const LEARNS_FROM: u32 = 4;
const LEARNS_BEHIND_AN_ESTIMATE_FROM: u32 = 32;

/// How to search. Trials choose among these, and none changes an answer.
#[derive(Clone, Copy, PartialEq)]
pub struct Style {
    guide: Guide,
    /// Whether history knows a move by what it changes, or by its name and arguments.
    knows_by_change: bool,
    /// Whether to ask what the opponent threatens, and drop at once the moves that leave it.
    looks_for_threats: bool,
    /// What a subtree must usually cost, in positions, for its root's children to be looked up before any is searched.
    lookups_from: u32,
    /// A subtree that usually costs less is left whole to the machine code, which has no table and no order.
    pub whole_below: u32,
}

/// What orders the moves. History breaks its ties.
#[derive(Clone, Copy, PartialEq)]
enum Guide {
    History,
    Estimate,
    FewestReplies,
    /// The moves that are left to the mover, less the opponent's replies.
    Mobility,
}

impl Style {
    pub fn first(nature: Nature, whole_below: u32) -> Style {
        let guide = if nature.has_guide { Guide::Estimate } else { Guide::History };
        Style { guide, knows_by_change: !nature.is_scoring, looks_for_threats: false, lookups_from: 0, whole_below }
    }

    /// Those that differ from this one in one way.
    pub fn neighbours(self, nature: Nature, can_pass: bool) -> impl Iterator<Item = Style> {
        let possible = [
            (Style { guide: Guide::History, ..self }, true),
            (Style { guide: Guide::Estimate, ..self }, nature.has_guide),
            (Style { guide: Guide::FewestReplies, ..self }, true),
            (Style { guide: Guide::Mobility, ..self }, can_pass),
            (Style { knows_by_change: !self.knows_by_change, ..self }, true),
            (Style { looks_for_threats: !self.looks_for_threats, ..self }, can_pass && !nature.is_scoring),
            (Style { lookups_from: 8 - self.lookups_from, ..self }, true),
            (
                Style { whole_below: (3 * self.whole_below).max(WHOLE_FROM), ..self },
                nature.is_scoring && self.whole_below < 9 * WHOLE_FROM,
            ),
            (Style { whole_below: 0, ..self }, true),
        ];
        possible.into_iter().filter(move |&(style, is_possible)| is_possible && style != self).map(|it| it.0)
    }

    pub fn follows_estimate(self) -> bool {
        self.guide == Guide::Estimate
    }

    /// What a subtree must cost, in positions, to be worth a trip to the shared table.
    #[inline(always)]
    pub fn shared_from(self) -> u32 {
        if matches!(self.guide, Guide::FewestReplies | Guide::Mobility) { 6 } else { 48 }
    }
}

/// A move that is still to be searched. The better one is the larger.
#[derive(Clone, Copy)]
pub struct Candidate {
    rank: i64,
    pub hash: u64,
    /// The threshold of its test.
    pub needed: i32,
    index: u32,
    slot: u32,
}

impl Candidate {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.index as usize
    }

    #[inline(always)]
    pub fn favour(&mut self, promise: i64) {
        self.rank += promise << HISTORY_BITS;
    }
}

/// How well each move has done. It must punish as well as reward, or what was tried first stays first.
#[derive(Clone)]
pub struct History(Box<[i32; SLOTS]>);

impl Default for History {
    fn default() -> History {
        History(Box::new([0; SLOTS]))
    }
}

impl History {
    #[inline(always)]
    fn add(&mut self, candidate: Candidate, points: i32) {
        let score = &mut self.0[candidate.slot as usize % SLOTS];
        *score += points;
        if score.abs() >= 1 << (HISTORY_BITS - 1) {
            self.0.iter_mut().for_each(|score| *score /= 2);
        }
    }

    #[inline(always)]
    pub fn reward(&mut self, candidate: Candidate, failures_before: i32) {
        self.add(candidate, failures_before.min(1 << 10));
    }

    #[inline(always)]
    pub fn punish(&mut self, candidate: Candidate) {
        self.add(candidate, -1);
    }
}

#[inline(always)]
fn slot_of<K: Key>(parent: &K, edge: &Edge<K>, by_change: bool) -> u32 {
    const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
    let identity = if by_change { change(parent, &edge.to) } else { edge.id().into() };
    // The turn, where there is one, is the lowest bit.
    (identity.wrapping_mul(MIXER) >> 53 << 1 | parent.as_ref()[0] & 1) as u32
}

impl<K: Key> Round<'_, K> {
    /// Pushes the candidates, and gives the best worth of the other moves, with its tag if it reaches the threshold.
    #[inline(always)]
    pub fn gather(&mut self, key: K, threshold: i32, depth: usize, first: usize) -> Result<(i32, usize), Stop> {
        let scale = self.worker.scale;
        let style = self.worker.style;
        let end = self.worker.edges.len();
        let work = self.worker.levels[depth].usual_work();
        let start = self.worker.candidates.len();
        let is_far = self.is_far(depth + 1);
        let mut bound = i32::MIN;
        let looks_up = work >= style.lookups_from && end - first > 1 && !self.is_left_whole(depth + 1);
        let is_guided = end - first > 1 && (work >= GUIDED_FROM || !scale.is_scoring);
        let guide = if is_guided { style.guide } else { Guide::History };
        let takes_hints = guide == Guide::Estimate || self.worker.nature.has_known;
        let threat = if style.looks_for_threats { self.threat(key) } else { None };
        for index in 0..end - first {
            let edge = self.worker.edges[first + index];
            let needed = scale.threshold(&edge, threshold).ok_or(Stop::Unsuited)?;
            let mut promise = 0;
            let value = match edge.ending() {
                Some(value) => scale.ending(value).ok_or(Stop::Unsuited)?,
                None if let Some(value) = scale.answer(needed) => value,
                None if let Some(id) = threat.filter(|_| needed < LIMIT)
                    && self.is_won_by(edge.to, id)? =>
                {
                    LIMIT - 1
                }
                None if takes_hints && let Some(value) = self.take_hints(&edge, needed, guide, &mut promise)? => value,
                None => {
                    let hash = hash(&edge.to);
                    let slot = slot_of(&key, &edge, style.knows_by_change);
                    self.table(is_far).prefetch(hash);
                    let rank = (promise << HISTORY_BITS) + i64::from(self.worker.history.0[slot as usize % SLOTS]);
                    self.worker.candidates.push(Candidate { rank, hash, needed, index: index as u32, slot });
                    continue;
                }
            };
            bound = bound.max(scale.worth(&edge, value).ok_or(Stop::Unsuited)?);
            if bound >= threshold {
                return Ok((bound, edge.tag()));
            }
        }
        // An only candidate looks itself up, by when its line has arrived.
        if self.worker.candidates.len() - start < 2 {
            return Ok((bound, NO_MOVE));
        }
        if looks_up && let Some(tag) = self.look_up(start, first, threshold, is_far, &mut bound)? {
            return Ok((bound, tag));
        }
        if self.is_learning(depth) {
            self.rank_as_learned(key, start, first);
        }
        if let Some(depth) = self.depth_to_look(work, end - first) {
            self.rank_by_looking_ahead(start, first, depth)?;
        } else if matches!(guide, Guide::FewestReplies | Guide::Mobility) {
            self.count_replies(start, first, guide == Guide::Mobility)?;
        }
        Ok((bound, NO_MOVE))
    }

    /// Where play ends only for lack of a move, or has scores, history and the guides do better alone.
    #[inline(always)]
    pub fn is_learning(&self, depth: usize) -> bool {
        let nature = &self.worker.nature;
        let least_work = if nature.has_guide { LEARNS_BEHIND_AN_ESTIMATE_FROM } else { LEARNS_FROM };
        nature.has_terminals && !nature.is_scoring && self.worker.levels[depth].usual_work() >= least_work
    }

    /// History follows the latest cut-offs more quickly, so a move's place by history still counts, for the first few.
    #[inline(never)]
    fn rank_as_learned(&mut self, key: K, start: usize, first: usize) {
        const PLACES: usize = 7;
        const SCORE_FOR_A_PLACE: f32 = 0.2;
        const POINTS_FOR_A_SCORE: f32 = 4_096.0;
        let worker = &mut *self.worker;
        let history_of = |candidate: &Candidate| worker.history.0[candidate.slot as usize % SLOTS];
        let mut leaders = [i32::MIN; PLACES];
        for mut history in worker.candidates[start..].iter().map(history_of) {
            for leader in &mut leaders {
                (*leader, history) = (history.max(*leader), history.min(*leader));
            }
        }
        for candidate in &mut worker.candidates[start..] {
            let history = history_of(candidate);
            let place = leaders.iter().filter(|&&leader| leader > history).count();
            let learned = worker.evaluation.score(&key, &worker.edges[first + candidate.index()]);
            let score = learned - SCORE_FOR_A_PLACE * place as f32;
            candidate.rank += (score * POINTS_FOR_A_SCORE) as i64 - i64::from(history);
        }
        worker.effort += (worker.candidates.len() - start) as u64;
    }

    /// Hears that a move has cut off after these candidates failed.
    #[inline(never)]
    pub fn learn(&mut self, key: K, cutting: &Edge<K>, failed: Range<usize>, first: usize) {
        let worker = &mut *self.worker;
        for candidate in &worker.candidates[failed] {
            worker.evaluation.prefer(&key, cutting, &worker.edges[first + candidate.index()]);
        }
    }

    /// The move with which the opponent would win at once, if it were their turn. Play may never reach a position after a
    /// pass, so only the machine code is asked, and may fail.
    #[inline(always)]
    fn threat(&mut self, key: K) -> Option<MoveId> {
        let first = self.worker.edges.len();
        let worker = &mut *self.worker;
        let fork = worker.fork.as_mut()?;
        let listed = fork.list(fork.pass(key)?, Wanted::until_won(false), &mut worker.edges);
        worker.nodes += (worker.edges.len() - first) as u64;
        let threat = if matches!(listed, Ok(None)) { self.winning_move() } else { None };
        self.worker.edges.truncate(first);
        threat
    }

    pub fn ask_lemmas(&mut self, edge: &Edge<K>, needed: i32) -> Result<Option<i32>, Stop> {
        self.take_hints(edge, needed, Guide::History, &mut 0)
    }

    /// Notes what the move promises, and gives the child's bound if a trusted `known` rule answers its test.
    #[inline(always)]
    fn take_hints(
        &mut self,
        edge: &Edge<K>,
        needed: i32,
        guide: Guide,
        promise: &mut i64,
    ) -> Result<Option<i32>, Stop> {
        let hints = self.hints(edge.to)?;
        self.worker.effort += 2;
        if guide == Guide::Estimate {
            *promise = within_reason(edge.worth(within_reason(hints.estimate)));
        }
        let Some(known) = hints.known else { return Ok(None) };
        self.worker.claims.offer(edge.to, self.worker.nature.assumes(known));
        if !self.worker.scale.is_scoring {
            *promise += edge.worth(known.lower + known.upper) * (LARGEST_PROMISE / 2);
        }
        if !self.worker.nature.believes(known) {
            return Ok(None);
        }
        let (lower, upper) = self.worker.scale.known(known).ok_or(Stop::Unsuited)?;
        Ok(Entry::new(lower, upper, NO_MOVE, 0).answer(needed))
    }

    /// Drops the candidates from `start` on whose tests the table answers, and raises `bound` by them. Gives the tag
    /// of one that reaches the threshold.
    #[inline(always)]
    fn look_up(
        &mut self,
        start: usize,
        first: usize,
        threshold: i32,
        is_far: bool,
        bound: &mut i32,
    ) -> Result<Option<usize>, Stop> {
        let mut kept = start;
        self.worker.effort += (self.worker.candidates.len() - start) as u64;
        for at in start..self.worker.candidates.len() {
            let candidate = self.worker.candidates[at];
            let edge = &self.worker.edges[first + candidate.index()];
            let Some(value) = self.table(is_far).get(&edge.to, candidate.hash).answer(candidate.needed) else {
                self.worker.candidates[kept] = candidate;
                kept += 1;
                continue;
            };
            *bound = self.worker.scale.worth(edge, value).ok_or(Stop::Unsuited)?.max(*bound);
            if *bound >= threshold {
                return Ok(Some(edge.tag()));
            }
        }
        self.worker.candidates.truncate(kept);
        Ok(None)
    }

    /// Brings the best of the candidates from `at` to `end` to the front. A forced reply usually bears the name of
    /// the threat that it meets, so that one comes first.
    #[inline(always)]
    pub fn pick(&mut self, at: usize, end: usize, first: usize, depth: usize) -> Candidate {
        let worker = &mut *self.worker;
        let candidates = &mut worker.candidates[at..end];
        let mut best = (0, candidates[0].rank);
        match worker.levels[depth + 1].killer {
            Some(id) => {
                best.0 = candidates.iter().position(|it| worker.edges[first + it.index()].id() == id).unwrap_or(0)
            }
            None => {
                for (other, candidate) in candidates.iter().enumerate().skip(1) {
                    best = std::hint::select_unpredictable(candidate.rank > best.1, (other, candidate.rank), best);
                }
            }
        }
        candidates.swap(0, best.0);
        candidates[0]
    }
}

#[inline(always)]
pub fn within_reason(promise: i64) -> i64 {
    promise.clamp(-LARGEST_PROMISE, LARGEST_PROMISE)
}
