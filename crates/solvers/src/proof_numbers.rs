//! Depth-first proof-number search (Nagai, 2002), with the 1 + ε trick (Pawlewicz and Lew, 2007). It goes where the
//! opponent has the fewest replies, however deep that is, so it suits games with forcing moves.
//!
//! It asks whether one player, the attacker, wins. A proof is a finite tree, so it is right in any game. A repetition counts
//! as the attacker's failure, which may be wrong on another path, so after one a failure is no answer.

use hissho_base::memory;
use hissho_rules::{Edge, Key, Rules, Step, Wanted};

use crate::table::hash;
use crate::{Attempt, Knowledge, Method};

const DEEPEST: usize = 600;
const INFINITE: u32 = u32::MAX;
const WAYS: usize = 4;

/// How many leaves must still be settled to show that the player to move reaches their aim, and that they do not. The
/// attacker's aim is a win, and the defender's anything but a loss.
#[derive(Clone, Copy, PartialEq)]
struct Numbers {
    proof: u32,
    disproof: u32,
}

impl Numbers {
    const REACHED: Numbers = Numbers { proof: 0, disproof: INFINITE };
    const MISSED: Numbers = Numbers { proof: INFINITE, disproof: 0 };

    fn of(is_reached: bool) -> Numbers {
        if is_reached { Numbers::REACHED } else { Numbers::MISSED }
    }

    /// As the player on the other end of the move sees them.
    fn across(self, is_again: bool) -> Numbers {
        if is_again { self } else { Numbers { proof: self.disproof, disproof: self.proof } }
    }

    fn is_settled(self) -> bool {
        self.proof == 0 || self.disproof == 0
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Node<K> {
    key: K,
    attacker_moves: bool,
}

#[derive(Clone, Copy)]
struct Entry<K> {
    node: Node<K>,
    numbers: Numbers,
    /// The moves that it took, or 0 for a free entry.
    work: u32,
}

#[derive(Clone, Copy)]
struct Child<K> {
    node: Node<K>,
    is_again: bool,
    /// As its parent sees them.
    numbers: Numbers,
}

pub(crate) struct ProofSearch<K> {
    /// Buckets of [`WAYS`] entries. The one that took the least work makes way.
    table: Vec<Entry<K>>,
    most_table_bytes: usize,
    path: Vec<Node<K>>,
    children: Vec<Child<K>>,
    edges: Vec<Edge<K>>,
    moves: u64,
    pause_at: u64,
    has_met_a_draw: bool,
    /// Whether some failure rests on a repetition, or on a play that is too long.
    has_doubts: bool,
}

/// It gives up after making so many moves, and a later call goes on from there.
pub fn solve_within<K: Key>(knowledge: &mut Knowledge<K>, rules: &mut dyn Rules<K>, root: K, moves: u64) -> Attempt<K> {
    let most_table_bytes = knowledge.tuning.most_table_bytes;
    let search = knowledge.proof_search.get_or_insert_with(|| Box::new(ProofSearch::new(most_table_bytes)));
    search.pause_at = search.moves.saturating_add(moves);
    search.grow_table();
    let key = rules.canonical_key(root)?;
    let value = memory::with_ample_stack(|| search.outcome(rules, key))?;
    Ok(value.map(|value| (value, Method::DepthFirstProofNumbers)))
}

/// The same, but only in a game that suits it.
pub(crate) fn take_turn<K: Key>(
    knowledge: &mut Knowledge<K>,
    rules: &mut dyn Rules<K>,
    root: K,
    moves: u64,
) -> Attempt<K> {
    if knowledge.has_forcing_moves.is_none() {
        knowledge.has_forcing_moves = Some(has_forcing_moves(rules, root)?);
    }
    if knowledge.has_forcing_moves == Some(false) {
        return Ok(None);
    }
    solve_within(knowledge, rules, root, moves)
}

/// Whether, in random play, a player often has far fewer moves than a turn before and a turn after.
fn has_forcing_moves<K: Key>(rules: &mut dyn Rules<K>, root: K) -> Step<bool, K> {
    const PLAYS: usize = 16;
    const LONGEST_PLAY: usize = 60;
    const TURNS_FOR_A_FORCED_ONE: usize = 50;
    let mut chance = fastrand::Rng::with_seed(0);
    let mut edges = Vec::new();
    let mut turns = 0;
    let mut forced_turns = 0;
    for _ in 0..PLAYS {
        let mut choices = Vec::new();
        let mut next = Some(root);
        while let Some(key) = next.filter(|_| choices.len() < LONGEST_PLAY) {
            edges.clear();
            rules.expand(key, &mut edges)?;
            choices.push(edges.len());
            next = chance.choice(&edges).filter(|edge| edge.ending().is_none()).map(|edge| edge.to);
        }
        turns += choices.len();
        forced_turns += choices.windows(5).filter(|around| 3 * around[2] <= around[0].min(around[4])).count();
    }
    Ok(forced_turns * TURNS_FOR_A_FORCED_ONE >= turns)
}

impl<K: Key> ProofSearch<K> {
    fn new(most_table_bytes: usize) -> Self {
        ProofSearch {
            table: Vec::new(),
            most_table_bytes,
            path: Vec::new(),
            children: Vec::new(),
            edges: Vec::new(),
            moves: 0,
            pause_at: 0,
            has_met_a_draw: false,
            has_doubts: false,
        }
    }

    fn outcome(&mut self, rules: &mut dyn Rules<K>, key: K) -> Step<Option<i64>, K> {
        let mut ask = |this: &mut Self, attacker_moves| {
            this.path.clear();
            this.children.clear();
            let node = Node { key, attacker_moves };
            match this.look_up(node).filter(|numbers| numbers.is_settled()) {
                Some(numbers) => Ok(numbers),
                None => this.search(rules, node, Numbers { proof: INFINITE, disproof: INFINITE }),
            }
        };
        match ask(self, true)? {
            Numbers::REACHED => return Ok(Some(1)),
            Numbers::MISSED if !self.has_met_a_draw && !self.has_doubts => return Ok(Some(-1)),
            Numbers::MISSED => {}
            _ => return Ok(None),
        }
        Ok(match ask(self, false)? {
            Numbers::MISSED => Some(-1),
            Numbers::REACHED if !self.has_doubts => Some(0),
            _ => None,
        })
    }

    /// Goes on until one of the node's numbers reaches its threshold.
    fn search(&mut self, rules: &mut dyn Rules<K>, node: Node<K>, thresholds: Numbers) -> Step<Numbers, K> {
        let began = self.moves;
        let first = self.children.len();
        self.path.push(node);
        let settled = self.list_children(rules, node)?;
        let numbers = loop {
            if let Some(numbers) = settled {
                break numbers;
            }
            let (numbers, best, runner_up) = survey(&self.children[first..]);
            let is_enough = numbers.proof >= thresholds.proof || numbers.disproof >= thresholds.disproof;
            if is_enough || self.moves >= self.pause_at {
                break numbers;
            }
            let child = self.children[first + best];
            let proof = thresholds.proof.min(runner_up.saturating_add(runner_up / 4).saturating_add(1));
            let disproof = thresholds.disproof - (numbers.disproof - child.numbers.disproof);
            let found = self.search(rules, child.node, Numbers { proof, disproof }.across(child.is_again))?;
            self.children[first + best].numbers = found.across(child.is_again);
        };
        self.children.truncate(first);
        self.path.pop();
        self.store(Entry { node, numbers, work: (self.moves - began + 1).min(u32::MAX.into()) as u32 });
        Ok(numbers)
    }

    /// Gives the node's numbers if it has no move, or one that reaches the aim.
    fn list_children(&mut self, rules: &mut dyn Rules<K>, node: Node<K>) -> Step<Option<Numbers>, K> {
        let mut edges = std::mem::take(&mut self.edges);
        edges.clear();
        let mut settled = self.list(rules, node, &mut edges)?;
        let count = if settled.is_some() { 0 } else { edges.len() };
        for at in 0..count {
            let edge = edges[at];
            let attacker_moves = node.attacker_moves == edge.is_again();
            let mut child = Node { key: edge.to, attacker_moves };
            let numbers = match edge.ending() {
                Some(value) => self.ending(value, attacker_moves),
                None => {
                    child.key = rules.canonical_key(edge.to)?;
                    self.first_numbers(rules, child, &mut edges)?
                }
            };
            let numbers = numbers.across(edge.is_again());
            if numbers.proof == 0 {
                settled = Some(numbers);
                break;
            }
            memory::push(&mut self.children, Child { node: child, is_again: edge.is_again(), numbers })?;
        }
        self.edges = edges;
        Ok(settled)
    }

    /// Gives the node's numbers if it has no move, or one that wins at once.
    fn list(&mut self, rules: &mut dyn Rules<K>, node: Node<K>, edges: &mut Vec<Edge<K>>) -> Step<Option<Numbers>, K> {
        let first = edges.len();
        let stuck = rules.list(node.key, Wanted::until_won(false), edges)?;
        let moves = (edges.len() - first) as u64;
        self.moves += moves + 1;
        rules.charge(1, moves)?;
        let value = stuck.or(edges[first..].last().filter(|edge| edge.wins_at_once()).map(|_| 1));
        Ok(value.map(|value| self.ending(value, node.attacker_moves)))
    }

    fn ending(&mut self, value: i64, attacker_moves: bool) -> Numbers {
        self.has_met_a_draw |= value == 0;
        Numbers::of(if attacker_moves { value > 0 } else { value >= 0 })
    }

    /// A new position is as hard to disprove as it has moves.
    fn first_numbers(&mut self, rules: &mut dyn Rules<K>, node: Node<K>, edges: &mut Vec<Edge<K>>) -> Step<Numbers, K> {
        let stored = self.look_up(node);
        if let Some(numbers) = stored.filter(|numbers| numbers.is_settled()) {
            return Ok(numbers);
        } else if self.path.len() >= DEEPEST || self.path.contains(&node) {
            self.has_doubts = true;
            return Ok(Numbers::of(!node.attacker_moves));
        } else if let Some(numbers) = stored {
            return Ok(numbers);
        }
        let first = edges.len();
        let settled = self.list(rules, node, edges)?;
        let numbers = settled.unwrap_or(Numbers { proof: 1, disproof: (edges.len() - first) as u32 });
        edges.truncate(first);
        self.store(Entry { node, numbers, work: 1 });
        Ok(numbers)
    }

    fn bucket(&self, node: Node<K>) -> std::ops::Range<usize> {
        let buckets = self.table.len() / WAYS;
        let first = WAYS * ((u128::from(hash(&node.key)) * buckets as u128) >> 64) as usize;
        first..first + WAYS
    }

    fn look_up(&self, node: Node<K>) -> Option<Numbers> {
        self.table[self.bucket(node)].iter().find(|entry| entry.work > 0 && entry.node == node).map(|it| it.numbers)
    }

    fn store(&mut self, new: Entry<K>) {
        let bucket = self.bucket(new.node);
        let worth = |entry: &&mut Entry<K>| (entry.node != new.node || entry.work == 0, entry.work);
        let entry = self.table[bucket].iter_mut().min_by_key(worth).expect("a bucket has entries");
        let earlier_work = if entry.node == new.node { entry.work } else { 0 };
        *entry = Entry { work: new.work.saturating_add(earlier_work), ..new };
    }

    /// To what the moves until the pause are likely to fill.
    fn grow_table(&mut self) {
        const MOVES_FOR_AN_ENTRY: u64 = 8;
        let room = self.most_table_bytes.min(memory::available() / 8) / size_of::<Entry<K>>();
        let wanted = (self.pause_at / MOVES_FOR_AN_ENTRY).min(room as u64) as usize;
        let entries = wanted.max(1).next_multiple_of(WAYS);
        if entries >= 2 * self.table.len() {
            let free = Entry { node: Node { key: K::ZERO, attacker_moves: false }, numbers: Numbers::MISSED, work: 0 };
            let old = std::mem::replace(&mut self.table, vec![free; entries]);
            old.into_iter().filter(|entry| entry.work > 0).for_each(|entry| self.store(entry));
        }
    }
}

/// The numbers of their parent, the index of the child that is easiest to prove, and the proof number of the next.
fn survey<K>(children: &[Child<K>]) -> (Numbers, usize, u32) {
    let mut numbers = Numbers::MISSED;
    let mut best = 0;
    let mut runner_up = INFINITE;
    for (at, child) in children.iter().enumerate() {
        if child.numbers.proof < numbers.proof {
            runner_up = std::mem::replace(&mut numbers.proof, child.numbers.proof);
            best = at;
        } else {
            runner_up = runner_up.min(child.numbers.proof);
        }
        // Transpositions are counted many times, and no such sum may pass for a proof.
        numbers.disproof = numbers.disproof.saturating_add(child.numbers.disproof).min(INFINITE - 1);
    }
    (if numbers.proof == 0 { Numbers::REACHED } else { numbers }, best, runner_up)
}
