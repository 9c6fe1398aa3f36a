//! The costly ways to rank moves, which make the moves of each child.

use hissho_rules::{Edge, GOES_ON, Key, Wanted};

use super::ordering::{LARGEST_PROMISE, within_reason};
use super::round::Round;
use super::worker::Stop;

/// What a subtree must usually cost, in positions, for looking ahead. It may take this share of that.
const LOOKS_AHEAD_FROM: u32 = 256;
const LOOKING_SHARE: f32 = 1.0 / 32.0;
/// Against the plain estimate, which stays in the rank.
const WEIGHT_OF_LOOKING: i64 = 4;

impl<K: Key> Round<'_, K> {
    /// Where subtrees are large, a better order repays a small search: on the estimate in a scoring game, and on the
    /// balance of moves in one that has none and is lost only for lack of a move.
    #[inline(always)]
    pub fn depth_to_look(&self, work: u32, moves: usize) -> Option<u32> {
        let nature = &self.worker.nature;
        let counts_moves = !nature.has_guide && !nature.has_terminals && !nature.stuck_is_a_draw;
        let has_measure = if nature.is_scoring { nature.has_guide } else { counts_moves };
        if work < LOOKS_AHEAD_FROM || !has_measure {
            return None;
        }
        // Each move is searched with a whole window, and cuts leave about the 3/4th power of the leaves.
        let depth = (work as f32 * LOOKING_SHARE / moves as f32).log(moves.max(4) as f32) / 0.75;
        (depth >= 1.0).then_some(depth as u32)
    }

    #[inline(never)]
    pub fn rank_by_looking_ahead(&mut self, start: usize, first: usize, depth: u32) -> Result<(), Stop> {
        for at in start..self.worker.candidates.len() {
            let edge = self.worker.edges[first + self.worker.candidates[at].index()];
            let promise = self.look_ahead(&edge, depth, (-LARGEST_PROMISE, LARGEST_PROMISE))?;
            self.worker.candidates[at].favour(WEIGHT_OF_LOOKING * promise);
        }
        Ok(())
    }

    /// What the move promises its player, by plain alpha-beta.
    fn look_ahead(&mut self, edge: &Edge<K>, depth: u32, (alpha, beta): (i64, i64)) -> Result<i64, Stop> {
        let first = self.worker.edges.len();
        if edge.ending().is_some() {
            let weight = if self.worker.scale.is_scoring { 1 } else { LARGEST_PROMISE };
            return Ok(within_reason(edge.worth(edge.ending * weight)));
        } else if depth == 0 || self.list(edge.to, Wanted::ALL)? != GOES_ON {
            return Ok(within_reason(edge.worth(within_reason(self.outlook(edge.to)?))));
        }
        let (mut best, beta) = edge.window(alpha, beta);
        for at in first..self.worker.edges.len() {
            let reply = self.worker.edges[at];
            if best < beta {
                best = best.max(self.look_ahead(&reply, depth - 1, (best, beta))?);
            }
        }
        self.worker.edges.truncate(first);
        Ok(within_reason(edge.worth(best)))
    }

    fn outlook(&mut self, key: K) -> Result<i64, Stop> {
        if self.worker.nature.has_guide {
            return Ok(self.hints(key)?.estimate);
        }
        let first = self.worker.edges.len();
        self.list(key, Wanted::ALL)?;
        let own = self.worker.edges.len() - first;
        self.worker.edges.truncate(first);
        Ok(own as i64 - self.moves_after_a_pass(key))
    }

    /// Play may never reach that position, so only the machine code is asked, and may fail.
    fn moves_after_a_pass(&mut self, key: K) -> i64 {
        let first = self.worker.edges.len();
        let worker = &mut *self.worker;
        let Some(fork) = &mut worker.fork else { return 0 };
        let is_listed = fork.pass(key).is_some_and(|passed| fork.list(passed, Wanted::ALL, &mut worker.edges).is_ok());
        let count = if is_listed { worker.edges.len() - first } else { 0 };
        worker.edges.truncate(first);
        worker.nodes += count as u64;
        count as i64
    }

    #[inline(never)]
    pub fn count_replies(&mut self, start: usize, first: usize, counts_own: bool) -> Result<(), Stop> {
        let end = self.worker.edges.len();
        let wanted = Wanted::until_won(self.worker.scale.is_scoring);
        for at in start..self.worker.candidates.len() {
            let edge = self.worker.edges[first + self.worker.candidates[at].index()];
            self.list(edge.to, wanted)?;
            let replies = &self.worker.edges[end..];
            let is_lost = !self.worker.scale.is_scoring && replies.last().is_some_and(Edge::wins_at_once);
            let mut promise = if is_lost { -LARGEST_PROMISE / 2 } else { -(replies.len() as i64) };
            self.worker.edges.truncate(end);
            if counts_own {
                promise += self.moves_after_a_pass(edge.to);
            }
            self.worker.effort += 2;
            let promise = if edge.is_again() { -promise } else { promise };
            self.worker.candidates[at].favour(within_reason(promise));
        }
        Ok(())
    }
}
