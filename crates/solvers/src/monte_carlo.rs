//! A good guess at a move, by Monte Carlo tree search (UCT). What the tree proves overrides what the plays suggest.

use hissho_base::memory;
use hissho_rules::{Edge, Key, Rules, Step, Wanted};

/// A random play that is still going after so many moves is judged by `estimate`.
const LONGEST_PLAY: usize = 120;
const EXPLORATION: f64 = 0.9;
/// An estimate counts for as much as so many plays.
const WEIGHT_OF_ESTIMATE: f64 = 2.0;

pub struct Guess {
    /// The index of the move.
    pub choice: usize,
    pub plays: u64,
}

struct PlayoutNode<K> {
    edge: Edge<K>,
    children: std::ops::Range<usize>,
    visits: f64,
    /// For the player who moved here: 1 for each win, -1 for each loss.
    results: f64,
    /// From -1 for the move with the worst estimate to 1 for that with the best.
    promise: f64,
    /// The outcome for the player to move, in a game without scores.
    proved: Option<i64>,
}

struct Tree<'a, K> {
    rules: &'a mut dyn Rules<K>,
    nodes: Vec<PlayoutNode<K>>,
    edges: Vec<Edge<K>>,
    chance: fastrand::Rng,
    is_scoring: bool,
    moves_left: i64,
}

/// It stops after making about `moves` moves. `lead` is what the player to move is ahead by.
pub fn guess<K: Key>(rules: &mut dyn Rules<K>, root: K, lead: i64, moves: u64) -> Step<Option<Guess>, K> {
    let is_scoring = rules.nature().is_scoring;
    let chance = fastrand::Rng::with_seed(0);
    let mut tree = Tree { rules, nodes: Vec::new(), edges: Vec::new(), chance, is_scoring, moves_left: moves as i64 };
    tree.add(Edge { to: root, gain: 0, ending: hissho_rules::GOES_ON, flags: 0 }, 0.0)?;
    tree.open(0)?;
    // Whatever else is missed, a move that loses at once must not be.
    tree.nodes[0].children.clone().try_for_each(|child| tree.open(child))?;
    let mut plays = 0;
    while tree.moves_left > 0 && !tree.prove(0) {
        tree.visit(lead)?;
        plays += 1;
    }
    let merit = |&child: &usize| {
        let node = &tree.nodes[child];
        (
            node.proved.map_or(0, |value| node.edge.worth(value)),
            node.visits as u64,
            (1e6 * (node.results + node.promise)) as i64,
        )
    };
    Ok(tree.nodes[0].children.clone().rev().max_by_key(merit).map(|child| Guess { choice: child - 1, plays }))
}

impl<K: Key> Tree<'_, K> {
    fn add(&mut self, edge: Edge<K>, promise: f64) -> Step<(), K> {
        let edge = edge.scored(self.is_scoring);
        let proved = edge.ending().filter(|_| !self.is_scoring);
        Ok(memory::push(
            &mut self.nodes,
            PlayoutNode { edge, children: 0..0, visits: 0.0, results: 0.0, promise, proved },
        )?)
    }

    fn open(&mut self, at: usize) -> Step<(), K> {
        let edge = self.nodes[at].edge;
        let mut edges = Vec::new();
        if edge.ending().is_some() {
            return Ok(());
        } else if let Some(stuck) = self.rules.expand(edge.to, &mut edges)? {
            self.nodes[at].edge.ending = stuck;
            self.nodes[at].proved = (!self.is_scoring).then_some(stuck);
        }
        self.moves_left -= 2 * edges.len() as i64;
        let estimates =
            edges.iter().map(|edge| Ok(edge.worth(self.estimate(edge)?) as f64)).collect::<Step<Vec<_>, K>>()?;
        let (least, most) =
            estimates.iter().fold((f64::MAX, f64::MIN), |(least, most), &it| (least.min(it), most.max(it)));
        self.nodes[at].children = self.nodes.len()..self.nodes.len() + edges.len();
        for (edge, estimate) in edges.into_iter().zip(estimates) {
            self.add(edge, if most > least { (2.0 * estimate - most - least) / (most - least) } else { 0.0 })?;
        }
        self.prove(at);
        Ok(())
    }

    fn estimate(&mut self, edge: &Edge<K>) -> Step<i64, K> {
        let is_asked = self.rules.nature().has_estimate && edge.ending().is_none();
        Ok(if is_asked { self.rules.hints(edge.to)?.estimate.clamp(-1 << 40, 1 << 40) } else { 0 })
    }

    fn prove(&mut self, at: usize) -> bool {
        let children = &self.nodes[self.nodes[at].children.clone()];
        let best = children.iter().filter_map(|child| Some(child.edge.worth(child.proved?))).max();
        if best == Some(1) || best.is_some() && children.iter().all(|child| child.proved.is_some()) {
            self.nodes[at].proved = best;
        }
        self.nodes[at].proved.is_some()
    }

    fn select(&self, at: usize) -> Option<usize> {
        let spread = EXPLORATION * (self.nodes[at].visits + 1.0).ln().sqrt();
        let appeal = |child: usize| {
            let node = &self.nodes[child];
            let weight = node.visits + WEIGHT_OF_ESTIMATE;
            let is_lost = node.proved.is_some_and(|value| node.edge.worth(value) < 0);
            if is_lost {
                f64::MIN
            } else {
                (node.results + WEIGHT_OF_ESTIMATE * node.promise / 2.0) / weight + 2.0 * spread / weight.sqrt()
            }
        };
        self.nodes[at].children.clone().max_by(|&a, &b| appeal(a).total_cmp(&appeal(b)))
    }

    /// Down the tree, one node further, at random to the end, and back up.
    fn visit(&mut self, lead: i64) -> Step<(), K> {
        // Each node with 1 if the root's player moved there, and -1 if not.
        let mut path = Vec::new();
        let mut at = 0;
        let mut side = 1;
        let mut lead = lead;
        while self.nodes[at].proved.is_none()
            && let Some(child) = self.select(at)
        {
            self.moves_left -= self.nodes[at].children.len() as i64;
            path.push((child, side));
            let edge = &self.nodes[child].edge;
            (at, lead, side) =
                (child, lead.saturating_add(side * edge.gain), if edge.is_again() { side } else { -side });
        }
        if self.nodes[at].visits > 0.0 && self.nodes[at].proved.is_none() {
            self.open(at)?;
        }
        let future = self.nodes[at].proved.map_or_else(|| self.play_out(self.nodes[at].edge), Ok)?;
        let result = lead.saturating_add(side * future).signum();
        self.nodes[0].visits += 1.0;
        for (node, side) in path.into_iter().rev() {
            self.nodes[node].visits += 1.0;
            self.nodes[node].results += (side * result) as f64;
            self.prove(node);
        }
        Ok(())
    }

    /// What a random play is worth to the player to move after `edge`. It never passes over a win at once.
    fn play_out(&mut self, mut edge: Edge<K>) -> Step<i64, K> {
        let mut side = 1;
        let mut gained = 0i64;
        let wanted = Wanted::until_won(self.is_scoring);
        for _ in 0..LONGEST_PLAY {
            self.edges.clear();
            if let Some(value) =
                edge.ending().map_or_else(|| self.rules.list(edge.to, wanted, &mut self.edges), |it| Ok(Some(it)))?
            {
                return Ok(gained.saturating_add(side * value));
            }
            self.rules.charge(1, self.edges.len() as u64)?;
            self.moves_left -= self.edges.len() as i64;
            let winning = self.edges.last().filter(|last| !self.is_scoring && last.wins_at_once());
            edge = *winning.or(self.chance.choice(&self.edges)).expect("a position that is not stuck has a move");
            gained = gained.saturating_add(side * edge.scored(self.is_scoring).gain);
            side = if edge.is_again() { side } else { -side };
        }
        Ok(gained.saturating_add(side * edge.ending().map_or_else(|| self.estimate(&edge), Ok)?))
    }
}
