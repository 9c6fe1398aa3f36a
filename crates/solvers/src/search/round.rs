//! One thread of the search: is this position worth at least so much? (Alpha-beta with a null window.)
//!
//! Every answer is a bound that rests on a finite tree, so it is right also where endless play would be a draw.
//! Threads search the same tree, and one puts off a move while another is in it (Weill's ABDADA).

use std::sync::atomic::Ordering::Relaxed;

use hissho_base::watch;
use hissho_rules::{Edge, GOES_ON, Hints, Key, MoveId, Rules, Step, Wanted};

use super::ordering::Candidate;
use super::scale::LIMIT;
use super::table::{Entry, NO_MOVE, TranspositionTable, hash};
use super::worker::{DEEPEST, Level, MARKS, Shared, Stop, Worker};

/// Positions between two looks at the clock and at the other threads.
const POLL: u64 = 256;
/// What a subtree must usually cost, in positions, for threads to mark it as taken.
const WORTH_SHARING: u32 = 48;
const MOST_SAMPLES: usize = 1 << 15;

impl<K: Key> Worker<K> {
    /// `rules` is for the main thread. It pauses after `most` more positions.
    pub fn test(
        &mut self,
        shared: &Shared<K>,
        rules: Option<&mut dyn Rules<K>>,
        root: K,
        threshold: i32,
        most: u64,
    ) -> Result<i32, Stop> {
        self.edges.clear();
        self.candidates.clear();

        let charged = (self.positions, self.nodes);
        let pause_at = self.positions.saturating_add(most);
        let mut round = Round {
            poll_at: self.positions + POLL.min(most),
            worker: self,
            shared,
            rules: rules.map(|it| it as _),
            charged,
            pause_at,
        };
        let answer = match round.worker.scale.answer(threshold) {
            Some(bound) => Ok(bound),
            None => round.test(root, hash(&root), threshold, 0),
        };
        round.charge().and(answer)
    }
}

/// Is this position worth at least so much?
#[derive(Clone, Copy)]
struct Test<K> {
    key: K,
    key_hash: u64,
    threshold: i32,
    depth: usize,
    is_far: bool,
}

type Ask<'a, T, K> = &'a mut dyn FnMut(&mut dyn Rules<K>, &mut Vec<Edge<K>>) -> Step<T, K>;

pub struct Round<'a, K> {
    pub worker: &'a mut Worker<K>,
    pub shared: &'a Shared<'a, K>,
    rules: Option<&'a mut (dyn Rules<K> + 'a)>,
    charged: (u64, u64),
    poll_at: u64,
    pause_at: u64,
}

impl<K: Key> Round<'_, K> {
    /// For where the machine code has given up.
    #[inline(never)]
    fn ask_rules<T>(&mut self, ask: Ask<T, K>) -> Result<T, Stop> {
        let Some(rules) = &mut self.rules else { return Err(Stop::Halted) };
        ask(&mut **rules, &mut self.worker.edges).map_err(|halt| {
            self.worker.halt = Some(halt);
            Stop::Halted
        })
    }

    /// Gives the value of a position that has no move, and otherwise `GOES_ON`. Plain words stay in registers.
    #[inline(always)]
    pub fn list(&mut self, key: K, wanted: Wanted) -> Result<i64, Stop> {
        let before = self.worker.edges.len();
        let stuck = match self.worker.fork.as_mut().map(|fork| fork.list(key, wanted, &mut self.worker.edges)) {
            Some(Ok(stuck)) => stuck.unwrap_or(GOES_ON),
            _ => self.ask_rules(&mut |rules, edges| rules.list(key, wanted, edges))?.unwrap_or(GOES_ON),
        };
        self.worker.nodes += (self.worker.edges.len() - before) as u64;
        Ok(stuck)
    }

    /// Says whether there are any.
    #[inline(never)]
    fn list_relevant(&mut self, key: K, wanted: Wanted) -> Result<bool, Stop> {
        let before = self.worker.edges.len();
        let listed = self.worker.fork.as_mut().map(|fork| fork.list_relevant(key, wanted, &mut self.worker.edges));
        if !matches!(listed, Some(Ok(()))) {
            self.ask_rules(&mut |rules, edges| rules.list_relevant(key, wanted, edges))?;
        }
        let moves = self.worker.edges.len() - before;
        self.worker.nodes += moves as u64;
        if moves > 0 {
            self.worker.claims.offer(key, !self.worker.nature.proved.relevance_is_true);
        }
        Ok(moves > 0)
    }

    #[inline(always)]
    pub fn hints(&mut self, key: K) -> Result<Hints, Stop> {
        match self.worker.fork.as_mut().map(|fork| fork.hints(key)) {
            Some(Ok(hints)) => Ok(hints),
            _ => self.ask_rules(&mut |rules, _| rules.hints(key)),
        }
    }

    /// Whether the positions at this depth are looked for in the shared table, and not among the recent ones.
    #[inline(always)]
    pub fn is_far(&self, depth: usize) -> bool {
        self.worker.levels[depth].usual_work() >= self.worker.style.shared_from()
    }

    #[inline(always)]
    pub fn table(&self, is_far: bool) -> &TranspositionTable<K> {
        if is_far { self.shared.table } else { &self.worker.recent }
    }

    fn charge(&mut self) -> Result<(), Stop> {
        let positions = self.worker.positions - self.charged.0;
        let nodes = self.worker.nodes - self.charged.1;
        self.charged = (self.worker.positions, self.worker.nodes);
        if self.rules.is_some() {
            return self.ask_rules(&mut |rules, _| rules.charge(positions, nodes));
        }
        watch::add_positions(positions);
        Ok(())
    }

    #[cold]
    fn poll(&mut self, depth: usize) -> Result<(), Stop> {
        self.poll_at = self.pause_at.min(self.worker.positions + POLL);
        self.charge()?;
        if self.worker.positions >= self.pause_at || self.shared.is_over.load(Relaxed) {
            return Err(Stop::Paused);
        }
        let shared_levels = self.worker.levels[..depth].iter().take_while(|level| level.usual_work() >= WORTH_SHARING);
        let is_settled =
            |level: &Level<K>| self.shared.table.get(&level.key, hash(&level.key)).answer(level.threshold).is_some();
        match shared_levels.take(self.shared.marks.len()).position(is_settled) {
            Some(depth) => Err(Stop::SettledAt(depth as u16)),
            None => Ok(()),
        }
    }

    /// Gives at least `threshold` and at most the value, or less than `threshold` and at least the value.
    #[inline(always)]
    fn test(&mut self, key: K, key_hash: u64, threshold: i32, depth: usize) -> Result<i32, Stop> {
        if self.worker.positions >= self.poll_at {
            self.poll(depth)?;
        }
        // 1. Leave the last plies to the machine code.
        if self.is_left_whole(depth)
            && let Some(bound) = self.test_whole(key, threshold, depth)
        {
            return Ok(bound);
        }
        self.look_up_and_search(key, key_hash, threshold, depth)
    }

    #[inline(always)]
    pub fn is_left_whole(&self, depth: usize) -> bool {
        self.worker.levels[depth].usual_work() < self.worker.style.whole_below
    }

    #[inline(always)]
    fn test_whole(&mut self, key: K, threshold: i32, depth: usize) -> Option<i32> {
        /// How many times the usual it may take.
        const PATIENCE: u64 = 16;
        let worker = &mut *self.worker;
        let most = PATIENCE * u64::from(worker.style.whole_below);
        let (bound, positions) = worker.fork.as_mut()?.test_below(key, threshold.into(), most);
        worker.positions += positions;
        worker.nodes += positions;
        worker.whole_positions += positions;
        worker.levels[depth].note_work(positions);
        worker.scale.ending(bound?)
    }

    fn look_up_and_search(&mut self, key: K, key_hash: u64, threshold: i32, depth: usize) -> Result<i32, Stop> {
        // 2. Look the position up.
        self.worker.positions += 1;
        let is_far = self.is_far(depth);
        let entry = self.table(is_far).get(&key, key_hash);
        if let Some(bound) = entry.answer(threshold) {
            return Ok(bound);
        }
        let first = self.worker.edges.len();
        let candidates = self.worker.candidates.len();
        let answer = self.search(Test { key, key_hash, threshold, depth, is_far }, entry.best());
        self.worker.edges.truncate(first);
        self.worker.candidates.truncate(candidates);
        answer
    }

    /// Of the list that was just made, which is not empty.
    #[inline(always)]
    pub fn winning_move(&self) -> Option<MoveId> {
        self.worker.edges.last().filter(|last| last.wins_at_once() && !self.worker.scale.is_scoring).map(Edge::id)
    }

    /// Whether this one move wins at once there, which is far cheaper to ask than all of them.
    #[inline(always)]
    pub fn is_won_by(&mut self, key: K, id: MoveId) -> Result<bool, Stop> {
        let first = self.worker.edges.len();
        self.list(key, Wanted::only(id))?;
        let wins = self.worker.edges.len() > first && self.winning_move().is_some();
        self.worker.edges.truncate(first);
        Ok(wins)
    }

    /// `hinted` is the tag of the table's move.
    #[inline(always)]
    fn search(&mut self, test: Test<K>, hinted: usize) -> Result<i32, Stop> {
        let Test { key, key_hash, threshold, depth, is_far } = test;
        let scale = self.worker.scale;
        let table = self.shared.table;
        let began = self.worker.positions;
        let level = &mut self.worker.levels[depth];
        level.key = key;
        level.threshold = threshold;
        if depth == DEEPEST {
            return Err(Stop::Unsuited);
        }

        // 3. Try the table's move, before any other child is made.
        let mut tried = if hinted == NO_MOVE { Ok(None) } else { self.try_hinted(key, threshold, depth, hinted) };
        let mut twin = None;
        if tried == Ok(None) {
            // 4. List the moves that matter, as far as one that wins at once.
            let first = self.worker.edges.len();
            let wanted = Wanted::until_won(scale.is_scoring);
            let is_narrowed =
                self.worker.nature.narrows() && scale.asks_for_value(threshold) && self.list_relevant(key, wanted)?;
            let stuck = if is_narrowed { GOES_ON } else { self.list(key, wanted)? };
            match stuck {
                GOES_ON if let Some(id) = self.winning_move() => {
                    self.worker.levels[depth].killer = Some(id);
                    return Ok(LIMIT - 1);
                }
                GOES_ON => {}
                stuck => return scale.ending(stuck).ok_or(Stop::Unsuited),
            }

            // 5. Where that has paid, look up the canonical key under the symmetries.
            twin = if is_far { self.twin(key, depth)? } else { None };
            if let Some(bound) = twin.and_then(|twin| table.get(&twin, hash(&twin)).answer(threshold)) {
                self.worker.levels[depth].symmetry_hits += 1;
                return Ok(bound);
            }

            // 6. Try the moves.
            let widened = |bound| if is_narrowed { scale.at_any_distance(bound) } else { bound };
            tried = self.try_moves(key, threshold, depth, first).map(|(bound, best)| Some((widened(bound), best)));
        }
        match tried {
            Ok(found) => {
                let (bound, best) = found.ok_or(Stop::Paused)?;
                self.keep(test, twin, bound, best, self.worker.positions - began + 1);
                Ok(bound)
            }
            Err(Stop::SettledAt(at)) if usize::from(at) == depth => {
                table.get(&key, key_hash).answer(threshold).ok_or(Stop::Paused)
            }
            Err(Stop::Paused) => {
                // The largest subtrees end too seldom to say what they usually take.
                let level = &mut self.worker.levels[depth];
                level.work = level.work.max(16 * (self.worker.positions - began).min(1 << 24) as u32);
                Err(Stop::Paused)
            }
            Err(stop) => Err(stop),
        }
    }

    /// Gives its worth and its tag, if it reaches the threshold.
    #[inline(never)]
    fn try_hinted(&mut self, key: K, threshold: i32, depth: usize, tag: usize) -> Result<Option<(i32, usize)>, Stop> {
        let scale = self.worker.scale;
        let first = self.worker.edges.len();
        self.list(key, Wanted::tagged(tag))?;
        let edge = self.worker.edges.get(first).copied().filter(|edge| edge.ending().is_none());
        self.worker.edges.truncate(first);
        let Some(edge) = edge else { return Ok(None) };
        let needed = scale.threshold(&edge, threshold).ok_or(Stop::Unsuited)?;
        let value = match scale.answer(needed) {
            Some(value) => value,
            None if self.worker.nature.has_known
                && let Some(value) = self.ask_lemmas(&edge, needed)? =>
            {
                value
            }
            None => self.test(edge.to, hash(&edge.to), needed, depth + 1)?,
        };
        let worth = scale.worth(&edge, value).ok_or(Stop::Unsuited)?;
        Ok((worth >= threshold).then_some((worth, tag)))
    }

    #[inline(always)]
    fn keep(&mut self, test: Test<K>, twin: Option<K>, bound: i32, best: usize, work: u64) {
        let Test { key, key_hash, threshold, depth, is_far } = test;
        let table = self.shared.table;
        let worker = &mut *self.worker;
        worker.levels[depth].note_work(work);
        let (lower, upper) = if bound >= threshold { (bound, LIMIT) } else { (-LIMIT, bound) };
        if !is_far {
            worker.recent.put_recent(&key, key_hash, Entry::new(lower, upper, best, 0));
        }
        if is_far || work >= u64::from(worker.style.shared_from()) {
            worker.new_entries += u64::from(table.put(&key, key_hash, Entry::new(lower, upper, best, work)));
        }
        if let Some(twin) = twin {
            worker.new_entries += u64::from(table.put(&twin, hash(&twin), Entry::new(lower, upper, NO_MOVE, work)));
        }
        // By depth, not by its own work: the tests that took long are those that suit this style least.
        let is_sampled =
            (worker.levels[depth + 1].usual_work()..worker.levels[depth].usual_work()).contains(&worker.sample_size);
        if is_sampled && worker.samples.len() < MOST_SAMPLES {
            worker.samples.push((key, threshold));
        }
    }

    /// The canonical key, if it is another position and worth looking for at this depth.
    #[inline(always)]
    fn twin(&mut self, key: K, depth: usize) -> Result<Option<K>, Stop> {
        let Some(doublings) = self.worker.nature.cost_of_symmetry() else { return Ok(None) };
        let level = &mut self.worker.levels[depth];
        let cost = (u64::from(level.symmetry_tries) * 2) << doublings;
        if u64::from(level.symmetry_hits + 32) * u64::from(level.usual_work()) < cost
            || level.symmetry_tries == u32::MAX
        {
            return Ok(None);
        }
        level.symmetry_tries += 1;
        // The whole rules also spot-check the symmetries.
        let twin = match (&self.rules, &mut self.worker.fork) {
            (None, Some(fork)) => fork.canonical_key(key).unwrap_or(key),
            _ => self.ask_rules(&mut |rules, _| rules.canonical_key(key))?,
        };
        Ok((twin != key).then_some(twin))
    }

    /// Gives the bound, and the tag of the move that reached the threshold.
    #[inline(always)]
    fn try_moves(&mut self, key: K, threshold: i32, depth: usize, first: usize) -> Result<(i32, usize), Stop> {
        let scale = self.worker.scale;
        let start = self.worker.candidates.len();
        let (mut bound, best) = self.gather(key, threshold, depth, first)?;
        if bound >= threshold {
            return Ok((bound, best));
        }
        let is_shared = !self.shared.marks.is_empty() && self.worker.levels[depth + 1].usual_work() >= WORTH_SHARING;
        let end = self.worker.candidates.len();
        let mut failures = 0;
        self.worker.levels[depth + 1].killer = None;
        let mut at = start;
        while at < self.worker.candidates.len() {
            let candidate = if at < end { self.pick(at, end, first, depth) } else { self.worker.candidates[at] };
            let edge = self.worker.edges[first + candidate.index()];
            let killer = self.worker.levels[depth + 1].killer;
            let value = match killer {
                // The killer move, which refuted a sibling, often wins here too.
                Some(id) if self.is_won_by(edge.to, id)? && candidate.needed < LIMIT => Some(LIMIT - 1),
                _ if is_shared => self.test_shared(edge.to, candidate, depth + 1, at < end && failures > 0)?,
                _ => Some(self.test(edge.to, candidate.hash, candidate.needed, depth + 1)?),
            };
            at += 1;
            let Some(value) = value else {
                self.worker.candidates.push(candidate);
                continue;
            };
            let worth = scale.worth(&edge, value).ok_or(Stop::Unsuited)?;
            if worth >= threshold {
                self.worker.history.reward(candidate, failures);
                if failures > 0 && self.is_learning(depth) {
                    self.learn(key, &edge, start..at - 1, first);
                }
                return Ok((worth, edge.tag()));
            }
            bound = bound.max(worth);
            // A move that loses at once says nothing of how good it is elsewhere.
            if scale.is_scoring || value != LIMIT - 1 {
                self.worker.history.punish(candidate);
                failures += 1;
            }
        }
        Ok((bound, NO_MOVE))
    }

    /// Gives nothing if another thread is in that subtree and it may be put off.
    #[inline(never)]
    fn test_shared(&mut self, key: K, candidate: Candidate, depth: usize, may_wait: bool) -> Result<Option<i32>, Stop> {
        let hash = candidate.hash;
        let mark = &self.shared.marks[(hash >> 40) as usize % MARKS];
        if may_wait && mark.load(Relaxed) == hash {
            return Ok(None);
        }
        mark.store(hash, Relaxed);
        let answer = self.test(key, hash, candidate.needed, depth);
        mark.store(0, Relaxed);
        answer.map(Some)
    }
}
