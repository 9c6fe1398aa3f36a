//! The plain way to every answer: list all positions with the interpreter, and apply the definitions.

use hissho_language::check::Power;
use hissho_language::interp::{Host, Machine, Move};
use hissho_language::value::Position;
use indexmap::IndexSet;

pub struct Graph {
    /// In breadth-first order.
    pub positions: IndexSet<Position>,
    pub depths: Vec<usize>,
    pub endings: Vec<Option<i64>>,
    /// Each with the index of its child.
    pub moves: Vec<Vec<(Move, usize)>>,
}

/// A value, and how many moves it takes.
pub type Worth = (i64, u64);

pub fn after(played: &Move, (value, moves): Worth) -> Worth {
    (played.score + if played.again { value } else { -value }, moves + 1)
}

impl Graph {
    /// Gives nothing if there are more positions, a vast one, one with many moves, or an error.
    pub fn new(host: &dyn Host, root: &Position, most: usize) -> Option<Graph> {
        let machine = Machine::new(host, Power::Pure);
        let mut graph =
            Graph { positions: [root.clone()].into(), depths: vec![0], endings: Vec::new(), moves: Vec::new() };
        while let Some(position) = graph.positions.get_index(graph.moves.len()).cloned() {
            position.parts.iter().all(|part| super::is_small(&part.state)).then_some(())?;
            graph.endings.push(machine.ending_of(&position).ok()?);
            let moves = machine
                .moves_of(&position)
                .ok()?
                .into_iter()
                .map(|it| (graph.positions.insert_full(Position::clone(&it.to)).0, it));
            let moves = moves.map(|(child, played)| (played, child)).collect();
            graph.depths.resize(graph.positions.len(), graph.depths[graph.moves.len()] + 1);
            graph.moves.push(moves);
            (graph.positions.len() <= most && graph.moves.iter().all(|moves| moves.len() <= 30)).then_some(())?;
        }
        Some(graph)
    }

    /// Applies `rule` to every position at once, until nothing changes or it has been often enough for any play that
    /// goes round no cycle twice.
    fn iterate<T: Clone + PartialEq>(&self, start: T, rule: impl Fn(usize, &[T]) -> T) -> Vec<T> {
        let mut values = vec![start; self.moves.len()];
        for _ in 0..=2 * values.len() {
            let next: Vec<_> = (0..values.len()).map(|at| rule(at, &values)).collect();
            if std::mem::replace(&mut values, next) == values {
                break;
            }
        }
        values
    }

    pub fn has_cycle(&self) -> bool {
        !self.iterate(false, |at, is_finite| self.moves[at].iter().all(|it| is_finite[it.1]))[0]
    }

    /// Minimax to a depth that no forced win exceeds; what is open there is a draw. The winner hurries, and the loser
    /// delays.
    pub fn worths(&self) -> Vec<Worth> {
        let rank = |&(value, moves): &Worth| (value, -value.signum() * moves as i64);
        self.iterate((0, 0), |at, worths| {
            let best = self.moves[at].iter().map(|(played, child)| after(played, worths[*child])).max_by_key(rank);
            let (value, moves) = self.endings[at].map_or(best.unwrap_or_default(), |value| (value, 0));
            (value, if value == 0 { 0 } else { moves })
        })
    }

    /// Whether some move with a gain lies on a cycle.
    pub fn has_gaining_cycle(&self) -> bool {
        let leads_to =
            |end: usize| self.iterate(false, |at, leads| at == end || self.moves[at].iter().any(|it| leads[it.1]));
        let is_on_cycle = |from: usize| {
            let leads_back = leads_to(from);
            self.moves[from].iter().any(|(played, child)| played.gain != 0 && leads_back[*child])
        };
        (0..self.moves.len()).any(is_on_cycle)
    }

    /// Of a puzzle: from each position, the greatest total to a goal, with minus the fewest moves that bring it.
    /// Nothing if a cycle has a positive total.
    pub fn totals(&self) -> Option<Vec<Option<(i64, i64)>>> {
        let longest =
            |at: usize, totals: &[i64]| self.moves[at].iter().map(|it| it.0.gain + totals[it.1]).fold(0, i64::max);
        let totals = self.iterate(0, longest);
        (0..totals.len()).all(|at| longest(at, &totals) == totals[at]).then_some(())?;
        Some(self.iterate(None, |at, best: &[Option<(i64, i64)>]| {
            let by_move =
                |(played, child): &(Move, usize)| best[*child].map(|(total, moves)| (total + played.gain, moves - 1));
            if self.endings[at] == Some(1) { Some((0, 0)) } else { self.moves[at].iter().filter_map(by_move).max() }
        }))
    }

    pub fn grundy(&self) -> i64 {
        self.iterate(0, |at, values| {
            (0..).find(|value| self.moves[at].iter().all(|it| values[it.1] != *value)).unwrap_or(0)
        })[0]
    }

    pub fn perft(&self, at: usize, depth: usize) -> u64 {
        if depth == 0 { 1 } else { self.moves[at].iter().map(|it| self.perft(it.1, depth - 1)).sum() }
    }

    /// Counts nodes, losses, draws and wins, unless there are more than a million nodes.
    pub fn census(&self, at: usize, side: i64, lead: i64, counts: &mut [u64; 4]) -> Option<()> {
        counts[0] = Some(counts[0] + 1).filter(|&nodes| nodes <= 1_000_000)?;
        if let Some(value) = self.endings[at] {
            counts[(2 + (lead + side * value).signum()) as usize] += 1;
        }
        self.moves[at].iter().try_for_each(|(it, child)| {
            self.census(*child, if it.again { side } else { -side }, lead + side * it.score, counts)
        })
    }

    /// The first `most` plays to a goal that repeat no position.
    pub fn lines(&self, path: &mut Vec<usize>, most: usize, found: &mut Vec<Vec<usize>>) {
        let at = path[path.len() - 1];
        found.extend((self.endings[at] == Some(1)).then(|| path[1..].to_vec()));
        for (_, child) in &self.moves[at] {
            if found.len() < most && !path.contains(child) {
                path.push(*child);
                self.lines(path, most, found);
                path.pop();
            }
        }
    }
}
