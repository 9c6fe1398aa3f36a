//! The moves of one round's positions, with their children dealt to the workers in ascending runs.
//!
//! In most games a move adds the same number to every key that it applies to. So sorted positions have sorted children
//! within each *lane*, which is a hash of that number. Sorting and looking up then go through memory in order. Where a
//! game has no such moves, they are merely slower.

use std::hint::select_unpredictable;

use hissho_rules::{Edge, GOES_ON};

use super::key::{Key, part_of};
use super::manifest::{OPEN, TABLES, table_for};
use super::scale::Scale;
use super::{LAST, STUCK};

const LANES: usize = 256;

/// What is kept of an edge for valuing its position.
#[derive(Clone, Copy)]
pub struct Link {
    /// The move's gain if its child is open, and else its whole worth.
    pub amount: i64,
    pub is_open: bool,
    pub is_again: bool,
    /// Whether it is its position's last.
    pub is_last: bool,
}

pub struct Batch<K> {
    workers: usize,
    /// With one, there are links.
    scale: Option<Scale>,
    pub links: Vec<Link>,
    /// In the order of the moves: each child, its pile, and its place in that.
    children: Vec<(K, u32, u32)>,
    /// The size of each pile, and once they are dealt, where each starts. Piles go by table, then worker, then lane.
    piles: Vec<u32>,
    dealt: Vec<K>,
}

impl<K: Key> Batch<K> {
    pub fn new(workers: usize, scale: Option<Scale>) -> Self {
        Batch { workers, scale, links: Vec::new(), children: Vec::new(), piles: Vec::new(), dealt: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.links.clear();
        self.children.clear();
        self.piles.clear();
        self.piles.resize((TABLES + 1) * self.workers * LANES, 0);
    }

    pub fn len(&self) -> usize {
        self.children.len()
    }

    /// Takes the edges of these parents. What stands for a stuck one goes after all tables.
    pub fn add(&mut self, parents: &[K], edges: &mut Vec<Edge<K>>) {
        if let Some(scale) = self.scale {
            self.links.extend(edges.iter().map(|edge| {
                let is_open = edge.ending == GOES_ON;
                let is_again = edge.is_again();
                let worth = if edge.flags & STUCK == 0 {
                    scale.worth(edge.gain, is_again, edge.ending)
                } else {
                    scale.turned(edge.ending)
                };
                Link {
                    amount: select_unpredictable(is_open, edge.gain, worth),
                    is_open,
                    is_again,
                    is_last: edge.flags & LAST != 0,
                }
            }));
        }
        let workers = self.workers;
        let first = self.len();
        let mut parent = 0;
        self.children.extend(edges.drain(..).map(move |edge| {
            let table = if edge.flags & STUCK == 0 { table_for(edge.ending) } else { TABLES };
            let lane = part_of(edge.to.hash_of_step(&parents[parent]), LANES);
            let worker = if workers == 1 { 0 } else { part_of(edge.to.hash(), workers) };
            let pile = (table * workers + worker) * LANES + lane;
            parent += usize::from(edge.flags & LAST != 0);
            (edge.to, pile as u32, 0)
        }));
        // In a loop of its own, since each count has to wait for the pile of the one before.
        let piles = &mut self.piles[..];
        for (_, pile, place) in &mut self.children[first..] {
            *place = piles[*pile as usize];
            piles[*pile as usize] += 1;
        }
    }

    pub fn deal(&mut self) {
        self.piles.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
        self.dealt.resize(self.dealt.len().max(self.len()), K::default());
        let piles = &self.piles[..];
        let dealt = &mut self.dealt[..];
        for (child, pile, place) in &mut self.children {
            *place += piles[*pile as usize];
            dealt[*place as usize] = std::mem::take(child);
        }
    }

    fn start(&self, table: usize, worker: usize) -> usize {
        self.piles[(table * self.workers + worker) * LANES] as usize
    }

    pub fn children(&self, table: usize, worker: usize) -> &[K] {
        &self.dealt[self.start(table, worker)..self.start(table, worker + 1)]
    }

    /// Those of all workers, in their order.
    pub fn open_children(&self) -> &[K] {
        &self.dealt[..self.start(OPEN + 1, 0)]
    }

    /// Each link, with the place of its child among those if it is open.
    pub fn placed_links(&self) -> impl Iterator<Item = (&Link, usize)> {
        self.links.iter().zip(self.children.iter().map(|child| child.2 as usize))
    }
}
