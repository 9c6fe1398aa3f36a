//! Looks for a sequence of threats, by proof-number search (Allis, 1994). It only suggests moves, and proves nothing.
//!
//! The attacker makes only threats: to win with the next move, or to make two such threats at once. The defender tries
//! the moves that stop the threat, and threats of their own. Positions are known by a hash alone.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use foldhash::fast::FixedState;
use hissho_rules::Place;

use super::board::{Board, Places, Prospects, Side};

const DEEPEST: usize = 60;
const INFINITE: u32 = 1 << 28;
const MOST_PLANS: usize = 1 << 18;

/// How many leaves must still be settled to show that the side to move reaches its aim, and that it does not.
#[derive(Clone, Copy)]
struct Numbers {
    proof: u32,
    disproof: u32,
}

impl Numbers {
    const REACHED: Numbers = Numbers { proof: 0, disproof: INFINITE };
    const MISSED: Numbers = Numbers { proof: INFINITE, disproof: 0 };
}

#[derive(Clone, Copy)]
struct Node {
    place: Place,
    numbers: Numbers,
    first_child: u32,
    children: u16,
}

impl Node {
    fn leaf(place: Place, proof: u32, disproof: u32) -> Node {
        Node { place, numbers: Numbers { proof, disproof }, first_child: 0, children: 0 }
    }

    fn children(self) -> Range<usize> {
        self.first_child as usize..self.first_child as usize + usize::from(self.children)
    }
}

/// What the attacker can do with the move.
enum Attacks {
    Wins(Place),
    Threats(Places),
}

#[derive(Default)]
pub struct Sequences {
    tree: Vec<Node>,
    /// The winning move, if there is one, by the hash of a position with the attacker to move.
    plans: HashMap<u64, Option<Place>, FixedState>,
    /// By the hash of the attacker's stones, the move that last won with them. It mostly wins against the next defence too.
    pub habits: HashMap<u64, Place, FixedState>,
    /// By two places, the third of a line that lacks them all, with the `positions` at which it was written.
    thirds: Vec<(u32, Place)>,
    pub positions: u64,
    deadline: u64,
}

impl Sequences {
    /// With the attacker to move. It gives up after so many positions.
    pub fn winning_move(&mut self, board: &mut Board, positions: u64) -> Option<Place> {
        if let Some(&plan) = self.plans.get(&board.hash()) {
            return plan;
        } else if let Attacks::Wins(place) = self.attacks(board) {
            return Some(place);
        }
        if self.plans.len().max(self.habits.len()) > MOST_PLANS {
            self.plans.clear();
            self.habits.clear();
        }
        self.deadline = self.positions + positions;
        self.tree.clear();
        self.tree.push(Node::leaf(0, 1, 1));
        self.develop(board, 0, Side::Attacker, 0, Numbers { proof: INFINITE, disproof: INFINITE });
        self.plans.get(&board.hash()).copied().flatten()
    }

    fn attacks(&mut self, board: &Board) -> Attacks {
        self.positions += 1;
        let own = board.prospects(Side::Attacker, 3);
        if let Some(&place) = own.wins.first() {
            return Attacks::Wins(place);
        }
        let theirs = board.prospects(Side::Defender, 2);
        match theirs.wins.len() {
            0 if let Some(place) = own.fork() => Attacks::Wins(place),
            0 => Attacks::Threats(self.threats(board, &own)),
            1 => Attacks::Threats(theirs.wins),
            _ => Attacks::Threats(Places::new()),
        }
    }

    /// How many threats the attacker would have with the move.
    pub fn count_threats(&mut self, board: &Board) -> usize {
        self.positions += 1;
        self.threats(board, &board.prospects(Side::Attacker, 3)).len()
    }

    /// The places that threaten a win or a fork.
    fn threats(&mut self, board: &Board, own: &Prospects) -> Places {
        let mut threats = own.forcing_places();
        let forcing = threats.len();
        let now = self.positions as u32;
        self.thirds.resize(board.places().pow(2), (0, 0));
        for &[a, b, c] in &own.triples {
            for (first, second, third) in [(a, b, c), (a, c, b), (b, c, a)] {
                let seen = &mut self.thirds[usize::from(first) * board.places() + usize::from(second)];
                if seen.0 == now && seen.1 != third {
                    threats.extend([first, second]);
                }
                *seen = (now, third);
                if threats[..forcing].contains(&third) {
                    threats.extend([first, second]);
                }
            }
        }
        threats.sort_unstable();
        threats.dedup();
        threats
    }

    /// The replies that the defender can hope for, or nothing if there is no threat to meet.
    fn defences(&mut self, board: &Board) -> Option<Places> {
        self.positions += 1;
        let own = board.prospects(Side::Defender, 2);
        let theirs = board.prospects(Side::Attacker, 2);
        match theirs.wins.len() {
            _ if !own.wins.is_empty() => return None,
            0 if theirs.fork().is_none() || own.fork().is_some() => return None,
            0 => {}
            1 => return Some(theirs.wins),
            _ => return Some(Places::new()),
        }
        let mut replies = own.forcing_places();
        let mut blocks = theirs.forcing_places();
        blocks.retain(|&mut place| !replies.contains(&place) && theirs.fork_without(Some(place)).is_none());
        replies.insert_from_slice(0, &blocks);
        Some(replies)
    }

    /// Opens the leaves that would prove the most, until a number of this node reaches its limit.
    fn develop(&mut self, board: &mut Board, at: usize, side: Side, depth: usize, limits: Numbers) {
        if self.tree[at].children == 0
            && let Some(is_reached) = self.open(board, at, side, depth)
        {
            self.tree[at].numbers = if is_reached { Numbers::REACHED } else { Numbers::MISSED };
            return;
        }
        loop {
            let children = self.tree[at].children();
            let mut numbers = Numbers::MISSED;
            let mut best = children.start;
            let mut runner_up = INFINITE;
            for (child, node) in children.clone().zip(&self.tree[children]) {
                numbers.disproof = INFINITE.min(numbers.disproof + node.numbers.proof);
                runner_up = runner_up.min(numbers.proof.max(node.numbers.disproof));
                if node.numbers.disproof < numbers.proof {
                    numbers.proof = node.numbers.disproof;
                    best = child;
                }
            }
            self.tree[at].numbers = numbers;
            if side == Side::Attacker && numbers.proof.min(numbers.disproof) == 0 {
                let winner = (numbers.proof == 0).then(|| self.tree[best].place);
                self.plans.insert(board.hash(), winner);
                self.habits.extend(winner.map(|place| (board.hash_of(Side::Attacker), place)));
            }
            if numbers.proof >= limits.proof || numbers.disproof >= limits.disproof || self.positions >= self.deadline {
                return;
            }
            // Some way past the runner-up, so that the two do not keep changing places.
            let disproof = limits.proof.min(2 * runner_up + 1);
            let proof = limits.disproof - numbers.disproof + self.tree[best].numbers.proof;
            board.claim(side, self.tree[best].place);
            self.develop(board, best, side.other(), depth + 1, Numbers { proof, disproof });
            board.take_back();
        }
    }

    /// Says whether the side to move reaches its aim, if that is clear without children.
    fn open(&mut self, board: &Board, at: usize, side: Side, depth: usize) -> Option<bool> {
        let first_child = self.tree.len();
        // Numbers that grow with the depth favour short wins, whose proofs are cheaper and hold against more replies.
        let proof = 1 + depth as u32 / 4;
        match side {
            Side::Attacker if let Some(plan) = self.plans.get(&board.hash()) => return Some(plan.is_some()),
            Side::Attacker if depth >= DEEPEST => return Some(false),
            Side::Attacker => {
                let Attacks::Threats(mut threats) = self.attacks(board) else { return Some(true) };
                let habit = self.habits.get(&board.hash_of(Side::Attacker)).copied();
                let promise = |place| board.chances(Side::Attacker).promise(place);
                threats.sort_by_cached_key(|&place| Reverse((Some(place) == habit, promise(place))));
                let doubt = |place, rank: u32| if Some(place) == habit { 0 } else { 2 + 2 * rank };
                self.tree.extend(
                    threats.iter().zip(0..).map(|(&place, rank)| Node::leaf(place, 1, proof + doubt(place, rank))),
                );
            }
            Side::Defender => {
                let Some(replies) = self.defences(board) else { return Some(true) };
                self.tree.extend(replies.iter().map(|&place| Node::leaf(place, proof, 1)));
            }
        }
        self.tree[at].first_child = first_child as u32;
        self.tree[at].children = (self.tree.len() - first_child) as u16;
        None
    }
}
