//! Proof-number search (Allis, 1994) in the game where a move claims a place, and all the places of a line win.
//!
//! The attacker makes only threats: to win with the next move, or to make two such threats at once. The defender tries
//! the moves that bear on the threat, and threats of their own. Positions are known by a hash alone, which is enough
//! for a plan that is proved elsewhere.

use std::collections::HashMap;

use hissho_rules::MoveId;
use smallvec::SmallVec;

use super::lines::Line;

/// Nodes for the first plan, and for each later one.
const FIRST_NODES: usize = 1_500_000;
const LATER_NODES: usize = 200_000;
const DEEPEST: usize = 60;
const INFINITE: u32 = 1 << 30;

type Places = SmallVec<[MoveId; 8]>;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Attacker,
    Defender,
}

/// One player's lines.
struct Chances {
    lines: Vec<Line>,
    /// By place, the lines through it.
    through: Vec<Vec<u32>>,
    /// For each line, the places that are still to claim, plus 16 for each that the other player has.
    missing: Vec<u8>,
}

impl Chances {
    fn new(lines: &[Line]) -> Chances {
        let mut through = vec![Vec::new(); lines.iter().flatten().max().map_or(0, |&id| usize::from(id) + 1)];
        lines
            .iter()
            .zip(0..)
            .for_each(|(line, number)| line.iter().for_each(|&id| through[usize::from(id)].push(number)));
        Chances { lines: lines.to_vec(), through, missing: lines.iter().map(|line| line.len() as u8).collect() }
    }

    fn through(&self, id: MoveId) -> &[u32] {
        self.through.get(usize::from(id)).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, id: MoveId, change: i8) {
        for &line in self.through.get(usize::from(id)).into_iter().flatten() {
            self.missing[line as usize] = self.missing[line as usize].wrapping_add_signed(change);
        }
    }
}

#[derive(Clone, Copy)]
struct ProofNode {
    id: MoveId,
    proof: u32,
    disproof: u32,
    first_child: u32,
    children: u32,
}

pub struct Planner {
    /// The attacker's and the defender's.
    chances: [Chances; 2],
    is_taken: Vec<bool>,
    claims: Vec<(Side, MoveId)>,
    hash: u64,
    /// By hash, with the attacker to move.
    plans: HashMap<u64, Option<MoveId>, foldhash::fast::FixedState>,
    nodes_allowed: usize,
    effort: u64,
}

fn code(side: Side, id: MoveId) -> u64 {
    fastrand::Rng::with_seed(2 * u64::from(id) + side as u64).u64(..)
}

impl Planner {
    pub fn new(attacker: &[Line], defender: &[Line]) -> Planner {
        let chances = [Chances::new(attacker), Chances::new(defender)];
        let is_taken = vec![false; 1 << MoveId::BITS];
        Planner {
            chances,
            is_taken,
            claims: Vec::new(),
            hash: 0,
            plans: HashMap::default(),
            nodes_allowed: FIRST_NODES,
            effort: 0,
        }
    }

    pub fn take_effort(&mut self) -> u64 {
        std::mem::take(&mut self.effort)
    }

    fn change(&mut self, side: Side, id: MoveId, sign: i8) {
        self.chances[side as usize].add(id, -sign);
        self.chances[1 - side as usize].add(id, 16 * sign);
        self.is_taken[usize::from(id)] = sign > 0;
        self.hash ^= code(side, id);
    }

    pub fn claim(&mut self, side: Side, id: MoveId) {
        self.claims.push((side, id));
        self.change(side, id, 1);
    }

    pub fn take_back(&mut self) {
        if let Some((side, id)) = self.claims.pop() {
            self.change(side, id, -1);
        }
    }

    /// How much a place matters to either side.
    pub fn urgency(&self, id: MoveId) -> u32 {
        let weight = |chances: &Chances| {
            chances.through(id).iter().map(|&line| 4096u32 >> (3 * chances.missing[line as usize].min(5))).sum::<u32>()
        };
        2 * weight(&self.chances[0]) + weight(&self.chances[1])
    }

    fn free<'a>(&'a self, line: &'a Line) -> impl Iterator<Item = MoveId> + 'a {
        line.iter().copied().filter(|&id| !self.is_taken[usize::from(id)])
    }

    fn lines_missing(&self, side: Side, count: u8) -> impl Iterator<Item = &Line> {
        let chances = &self.chances[side as usize];
        let is_among =
            move |chunk: &(usize, &[u8])| chunk.1.iter().fold(false, |any, &missing| any | (missing == count));
        let chunks = chances.missing.chunks(32).enumerate().filter(is_among);
        chunks.flat_map(move |(at, chunk)| {
            chunk.iter().zip(&chances.lines[32 * at..]).filter(move |it| *it.0 == count).map(|it| it.1)
        })
    }

    /// The free places of the lines that lack so many.
    fn places(&self, side: Side, missing: u8) -> Places {
        let mut places: Places = self.lines_missing(side, missing).flat_map(|line| self.free(line)).collect();
        places.sort_unstable();
        places.dedup();
        places
    }

    /// A place at which the attacker would make two threats to win at once.
    fn fork(&self) -> Option<MoveId> {
        let mut pairs = SmallVec::<[(MoveId, MoveId); 32]>::new();
        for line in self.lines_missing(Side::Attacker, 2) {
            if let [a, b] = self.free(line).collect::<Places>()[..] {
                pairs.extend([(a, b), (b, a)]);
            }
        }
        pairs.sort_unstable();
        pairs.windows(2).find(|two| two[0].0 == two[1].0 && two[0].1 != two[1].1).map(|two| two[0].0)
    }

    fn with<T>(&mut self, side: Side, id: MoveId, look: impl FnOnce(&mut Self) -> T) -> T {
        self.effort += 4;
        self.claim(side, id);
        let seen = look(self);
        self.take_back();
        seen
    }

    /// The attacker's threats, or the move that wins without more search.
    fn attacks(&mut self) -> Result<Places, MoveId> {
        if let Some(&wins) = self.places(Side::Attacker, 1).first() {
            return Err(wins);
        }
        let blocks = self.places(Side::Defender, 1);
        if !blocks.is_empty() {
            return Ok(if blocks.len() == 1 { blocks } else { Places::new() });
        }
        self.fork().map_or(Ok(()), Err)?;
        let mut threats = self.places(Side::Attacker, 2);
        let mut slower = self.places(Side::Attacker, 3);
        slower.retain(|&mut id| !threats.contains(&id) && self.with(Side::Attacker, id, |it| it.fork().is_some()));
        threats.extend(slower);
        Ok(threats)
    }

    /// The replies that the defender can hope for, or nothing if there is no threat to meet.
    fn defences(&mut self) -> Option<Places> {
        let blocks = self.places(Side::Attacker, 1);
        if !self.places(Side::Defender, 1).is_empty() {
            return None;
        } else if !blocks.is_empty() {
            return Some(if blocks.len() == 1 { blocks } else { Places::new() });
        }
        self.fork()?;
        let mut replies = self.places(Side::Defender, 2);
        let mut blocks = self.places(Side::Attacker, 2);
        blocks.retain(|&mut id| !replies.contains(&id) && self.with(Side::Defender, id, |it| it.fork().is_none()));
        replies.extend(blocks);
        Some(replies)
    }

    /// With the attacker to move.
    pub fn winning_move(&mut self) -> Option<MoveId> {
        if let Err(wins) = self.attacks() {
            return Some(wins);
        } else if let Some(&plan) = self.plans.get(&self.hash) {
            return plan;
        }
        let most = std::mem::replace(&mut self.nodes_allowed, LATER_NODES);
        let mut tree = vec![ProofNode { id: 0, proof: 1, disproof: 1, first_child: 0, children: 0 }];
        while tree[0].proof > 0 && tree[0].disproof > 0 && tree.len() < most && hissho_base::watch::is_calm() {
            self.develop(&mut tree, 0, Side::Attacker, 0);
        }
        self.plans.get(&self.hash).copied().flatten()
    }

    /// Goes down to the leaf that would prove the most, opens it, and brings the numbers up to date on the way back.
    fn develop(&mut self, tree: &mut Vec<ProofNode>, at: usize, side: Side, depth: usize) {
        let range = |node: ProofNode| node.first_child as usize..(node.first_child + node.children) as usize;
        let cheapest = |tree: &[ProofNode]| {
            range(tree[at]).min_by_key(|&it| if side == Side::Attacker { tree[it].proof } else { tree[it].disproof })
        };
        match cheapest(tree) {
            Some(child) => {
                let next = if side == Side::Attacker { Side::Defender } else { Side::Attacker };
                self.with(side, tree[child].id, |this| this.develop(tree, child, next, depth + 1));
            }
            None if let Some(is_won) = self.open(tree, at, side, depth) => {
                (tree[at].proof, tree[at].disproof) = if is_won { (0, INFINITE) } else { (INFINITE, 0) };
                return;
            }
            None => {}
        }
        let children = &tree[range(tree[at])];
        let least = |number: fn(&ProofNode) -> u32| children.iter().map(number).min().unwrap_or(INFINITE);
        let sum =
            |number: fn(&ProofNode) -> u32| children.iter().map(number).fold(0, |sum, it| (sum + it).min(INFINITE));
        let (proof, disproof) = match side {
            Side::Attacker => (least(|it| it.proof), sum(|it| it.disproof)),
            Side::Defender => (sum(|it| it.proof), least(|it| it.disproof)),
        };
        if side == Side::Attacker && (proof == 0 || disproof == 0) {
            self.plans.insert(self.hash, children.iter().find(|child| child.proof == 0).map(|child| child.id));
        }
        tree[at].proof = proof;
        tree[at].disproof = disproof;
    }

    /// Says whether the attacker wins, if that is clear without children.
    fn open(&mut self, tree: &mut Vec<ProofNode>, at: usize, side: Side, depth: usize) -> Option<bool> {
        let moves = match side {
            Side::Attacker if let Some(plan) = self.plans.get(&self.hash) => return Some(plan.is_some()),
            Side::Attacker if depth >= DEEPEST => return Some(false),
            Side::Attacker => match self.attacks() {
                Ok(threats) => threats,
                Err(_) => return Some(true),
            },
            Side::Defender => match self.defences() {
                Some(replies) => replies,
                None => return Some(false),
            },
        };
        tree[at].first_child = tree.len() as u32;
        tree[at].children = moves.len() as u32;
        // Numbers that grow with the depth favour short wins, whose proofs on the rules are cheaper.
        tree.extend(moves.iter().map(|&id| ProofNode {
            id,
            proof: 1 + depth as u32 / 2,
            disproof: 1,
            first_child: 0,
            children: 0,
        }));
        None
    }
}
