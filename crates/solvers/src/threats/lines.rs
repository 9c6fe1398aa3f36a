//! Learns from the rules which sets of moves win, by letting one player move again and again.

use std::collections::BTreeSet;

use hissho_rules::{Key, MoveId, Rules, Step, Wanted};

/// Learning ends once so many plays in a row, and a few for each line that is known, have shown nothing new.
const PATIENCE: usize = 30;
const PATIENCE_PER_LINE: usize = 4;
const MOST_LINES: usize = 4_000;
const MOST_PLAYS: usize = 60_000;
/// A longer set is no threat that a search could use.
const LONGEST_LINE: usize = 6;

pub type Line = Vec<MoveId>;

/// The lines of the player to move at `root`.
pub fn learn<K: Key>(fork: &mut dyn Rules<K>, rules: &mut dyn Rules<K>, root: K) -> Step<Vec<Line>, K> {
    let mut edges = Vec::new();
    let mut lines = BTreeSet::new();
    let mut chance = fastrand::Rng::with_seed(0);
    let mut ids: Vec<MoveId> =
        fork.list(root, Wanted::ALL, &mut edges).map_or(Vec::new(), |_| edges.iter().map(|it| it.id()).collect());
    let mut last_news = 0;
    let mut newest = Line::new();
    for play in 0..MOST_PLAYS {
        if play - last_news > PATIENCE + PATIENCE_PER_LINE * lines.len() || lines.len() > MOST_LINES {
            break;
        }
        // Lines overlap, so starting with most of a known one finds its neighbours. Leaving its last move to the end
        // keeps the play from just finding it again.
        chance.shuffle(&mut ids);
        if play % 2 == 1 && !newest.is_empty() {
            chance.shuffle(&mut newest);
            let kept = chance.usize(..newest.len());
            ids.sort_by_key(|id| newest.iter().position(|it| it == id).map_or(1, |at| if at < kept { 0 } else { 2 }));
        }
        let (line, moves) = smallest_win(fork, root, ids.clone());
        rules.charge(1, moves)?;
        if let Some(line) = line {
            last_news = if lines.insert(line.clone()) { play } else { last_news };
            newest = line;
        }
    }
    Ok(lines.into_iter().collect())
}

/// The move that wins is needed, so it goes to the front and the play starts again, until only needed ones are made.
/// Also gives the number of moves that this took.
fn smallest_win<K: Key>(fork: &mut dyn Rules<K>, root: K, mut order: Vec<MoveId>) -> (Option<Line>, u64) {
    let mut edges = Vec::new();
    let mut moves = 0;
    for needed in 0..=LONGEST_LINE {
        let mut key = root;
        let mut winner = None;
        for (at, &id) in order.iter().enumerate() {
            edges.clear();
            moves += 1;
            let listed = fork.list(key, Wanted::only(id), &mut edges);
            match edges.last().filter(|_| listed.is_ok()) {
                Some(edge) if edge.wins_at_once() => winner = Some(at),
                Some(edge) if edge.ending().is_none() => key = fork.pass(edge.to).unwrap_or(key),
                _ => {}
            }
            if winner.is_some() {
                break;
            }
        }
        let Some(winner) = winner else { break };
        order.truncate(winner + 1);
        if winner <= needed {
            order.sort_unstable();
            return (Some(order), moves);
        }
        order.rotate_right(1);
    }
    (None, moves)
}
