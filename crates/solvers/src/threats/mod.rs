//! Narrow wins in wide games: sequences of threats, found by proof-number search and proved on the rules.
//!
//! 1. `lines` lets each player move again and again from the root, and notes the smallest sets of moves that win.
//! 2. `numbers` searches for a win in the simpler game in which a move only claims its place in those sets.
//! 3. This file plays that plan on the real rules, against every reply.
//!
//! Only the last step is trusted. The first two are guesses, which suit games where stones are placed and stay; in any
//! other game they lead nowhere, and the usual search takes over.

mod lines;
mod numbers;

use hissho_rules::{Edge, Key, Rules, Step, Wanted};

use super::table::Table;
use numbers::{Planner, Side};

/// Moves that the proof on the rules may make.
const MOST_MOVES: i64 = 400_000_000;

/// The outcome, 1 or -1, and a bound on the moves to the end. `fork` does the work, and `rules` is charged for it.
pub fn prove<K: Key>(
    fork: &mut dyn Rules<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    wide: usize,
) -> Step<Option<(i64, usize)>, K> {
    let mut edges = Vec::new();
    let is_wide = fork.list(root, Wanted::ALL, &mut edges).is_ok() && edges.len() >= wide;
    let Some(passed) = fork.pass(root).filter(|_| is_wide && fork.nature().only_movers_win) else { return Ok(None) };
    let lines = [lines::learn(fork, rules, root)?, lines::learn(fork, rules, passed)?];
    for (value, attacker) in [(1, 0), (-1, 1)] {
        let planner = Planner::new(&lines[attacker], &lines[1 - attacker]);
        let mut proof = Proof { fork, rules, planner, proved: Table::default(), moves_left: MOST_MOVES };
        let moves = if value > 0 { proof.attack(root)? } else { proof.defend(root)? };
        if let Some(moves) = moves {
            return Ok(Some((value, moves)));
        }
    }
    Ok(None)
}

struct Proof<'a, K> {
    fork: &'a mut dyn Rules<K>,
    rules: &'a mut dyn Rules<K>,
    planner: Planner,
    /// Positions that the attacker wins with the move, and in how many moves.
    proved: Table<K, usize>,
    moves_left: i64,
}

type MovesOrValue<K> = Result<Vec<Edge<K>>, i64>;

impl<K: Key> Proof<'_, K> {
    /// The moves, or the value if there is none. Nothing where the code gives up or the effort is spent.
    fn list(&mut self, key: K, wanted: Wanted) -> Step<Option<MovesOrValue<K>>, K> {
        let mut edges = Vec::new();
        let listed = self.fork.list(key, wanted, &mut edges).ok().filter(|_| self.moves_left > 0);
        self.moves_left -= edges.len() as i64 + 8;
        self.rules.charge(1, edges.len() as u64 + self.planner.take_effort())?;
        Ok(listed.map(|stuck| stuck.map_or(Ok(edges), Err)))
    }

    /// In how many moves the attacker, who is to move, wins by the plan.
    fn attack(&mut self, key: K) -> Step<Option<usize>, K> {
        if let Some(&moves) = self.proved.get(&key) {
            return Ok(Some(moves));
        }
        let Some(id) = self.planner.winning_move() else { return Ok(None) };
        let edges = self.list(key, Wanted::only(id))?;
        let Some(edge) = edges.and_then(|edges| edges.ok()?.pop()).filter(|edge| !edge.is_again()) else {
            return Ok(None);
        };
        if let Some(value) = edge.ending() {
            return Ok((value < 0).then_some(1));
        }
        self.planner.claim(Side::Attacker, id);
        let moves = hissho_base::memory::with_ample_stack(|| self.defend(edge.to));
        self.planner.take_back();
        let Some(moves) = moves? else { return Ok(None) };
        self.proved.insert(key, moves + 1)?;
        Ok(Some(moves + 1))
    }

    /// The same with the defender to move, against the reply that holds out longest.
    fn defend(&mut self, key: K) -> Step<Option<usize>, K> {
        let mut edges = match self.list(key, Wanted::until_won(false))? {
            Some(Ok(edges)) => edges,
            stuck => return Ok(matches!(stuck, Some(Err(-1))).then_some(0)),
        };
        // A plan that fails does so against one of the replies that bear on it.
        edges.sort_by_key(|edge| std::cmp::Reverse(self.planner.urgency(edge.id())));
        let mut longest = 0;
        for edge in edges {
            if edge.is_again() || edge.ending().is_some() {
                return Ok(None);
            }
            self.planner.claim(Side::Defender, edge.id());
            let moves = self.attack(edge.to);
            self.planner.take_back();
            let Some(moves) = moves? else { return Ok(None) };
            longest = longest.max(moves + 1);
        }
        Ok(Some(longest))
    }
}
