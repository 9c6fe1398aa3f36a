//! Solves a group of layers whose moves all fit in memory.
//!
//! Each move is sent once to the owner of its child. Then positions are decided in order of remoteness, and each tells
//! its parents. What stays open is a draw.

use std::collections::BinaryHeap;
use std::ops::Range;

use hissho_base::{Result, memory};

use super::Worker;
use super::batch::Batch;
use super::blocks::Reader;
use super::key::{Key, part_of};
use super::lookup::{Lookup, inconsistent};
use super::manifest::OPEN;
use super::scale::Scale;
use super::shard::Shard;

const NO_ARROW: u32 = u32::MAX;

/// The open positions of the group from its last layer back, and then those of the next layer.
#[derive(Clone, Copy)]
struct OpenPosition {
    /// The worth of its best move so far.
    best: i64,
    open_moves: u32,
    /// The first of the moves that lead here.
    arrow: u32,
    is_decided: bool,
}

struct Arrow {
    next: u32,
    /// Its worker in the high half, and its node.
    parent: u64,
    /// Twice the gain, plus 1 if the same player moves again.
    effect: i64,
}

struct Graph {
    scale: Scale,
    nodes: Vec<OpenPosition>,
    arrows: Vec<Arrow>,
    /// Nodes that may be decided, the least remote first.
    queue: BinaryHeap<(u64, u32)>,
}

impl Graph {
    /// Queues the node if it has a result: a win as soon as one move wins, and anything else once all are known.
    fn consider(&mut self, at: usize, is_better: bool) {
        let OpenPosition { best, open_moves, .. } = self.nodes[at];
        let urgency = match self.scale.is_scoring {
            true => u64::from(open_moves == 0),
            false if best > 0 && is_better || best < 0 && open_moves == 0 => best.unsigned_abs(),
            false => 0,
        };
        self.queue.extend((urgency > 0).then_some((urgency, at as u32)));
    }
}

impl<K: Key> Worker<'_, '_, K> {
    pub(super) fn graph_fits(&self, shard: &Shard, group: Range<usize>) -> bool {
        let layers = &shard.layers()[group.start..=group.end];
        let share = |total: u64| (total as usize).div_ceil(self.team.size) * if self.team.size > 1 { 3 } else { 2 } / 2;
        let nodes = share(layers.iter().map(|it| it.open).sum());
        let arrows = share(layers[1..].iter().map(|it| it.moves).sum());
        let bytes = nodes * (self.entry_bytes(8) + 3 * size_of::<OpenPosition>()) + arrows * size_of::<Arrow>();
        bytes <= self.bytes * 3 / 4 && nodes.max(arrows) < NO_ARROW as usize / 4
    }

    pub(super) fn solve_in_memory(&mut self, shard: &mut Shard, group: Range<usize>) -> Result<()> {
        let mut graph = self.graph(shard, group.clone())?;
        let mut mail = self.team.blank_mail();
        while let urgency @ 1.. = self.team.max(graph.queue.peek().map_or(0, |top| top.0))? {
            mail.iter_mut().for_each(Vec::clear);
            let mut sent = 0;
            let most = self.round_size();
            while let Some(&(_, at)) = graph.queue.peek().filter(|top| top.0 == urgency && sent < most) {
                graph.queue.pop();
                let node = &mut graph.nodes[at as usize];
                node.is_decided = true;
                let value = self.scale.stored(node.best)?;
                let mut next = std::mem::replace(&mut node.arrow, NO_ARROW);
                while let Some(arrow) = graph.arrows.get(next as usize) {
                    let worth = self.scale.worth(arrow.effect >> 1, arrow.effect & 1 == 1, value);
                    mail[(arrow.parent >> 32) as usize].extend([arrow.parent & u64::from(u32::MAX), worth as u64]);
                    next = arrow.next;
                    sent += 1;
                }
            }
            self.team.exchange(&mut mail, 0)?;
            for &[at, worth] in mail.iter().flat_map(|letter| letter.as_chunks().0) {
                let node = &mut graph.nodes[at as usize];
                let worth = worth as i64;
                if !node.is_decided {
                    let is_better = worth > node.best;
                    node.best = node.best.max(worth);
                    node.open_moves -= 1;
                    graph.consider(at as usize, is_better);
                }
            }
        }
        let scale = self.scale;
        let mut nodes = graph.nodes.iter();
        group.rev().try_for_each(|layer| {
            shard.add_values(|shard, write| {
                let value = |node: &OpenPosition| if node.is_decided { scale.turned(node.best) } else { scale.blank() };
                nodes
                    .by_ref()
                    .take(shard.layers()[layer].count(OPEN) as usize)
                    .try_for_each(|node| write(&[value(node)]))
            })
        })
    }

    fn graph(&mut self, shard: &Shard, group: Range<usize>) -> Result<Graph> {
        let scale = self.scale;
        let workers = self.team.size;
        let parents = shard.open_column(group.clone());
        let mut entries = Vec::new();
        let mut nodes = Vec::new();
        let mut arrows = Vec::new();
        let count = shard.open_in(group.start..group.end + 1).0 as usize;
        let moves: u64 = shard.layers()[group.start + 1..=group.end].iter().map(|layer| layer.moves).sum();
        memory::reserve(&mut entries, count).and(memory::reserve(&mut nodes, count))?;
        memory::reserve(&mut arrows, moves as usize / workers)?;
        let mut add = |key: &K, best| {
            entries.push((key.clone(), nodes.len() as u32));
            nodes.push(OpenPosition { best, open_moves: 0, arrow: NO_ARROW, is_decided: false });
        };
        let mut keys = Reader::new(&shard.keys, &parents);
        while let keys @ [_, ..] = keys.take(usize::MAX)? {
            keys.iter().for_each(|key| add(key, i64::MIN));
        }
        shard.solved(group.end).for_each(|keys, values| {
            keys.iter().zip(values).for_each(|(key, &value)| add(key, scale.turned(value)));
            Ok(())
        })?;

        let numbers = Lookup::new(entries);
        let mut parents = Reader::new(&shard.keys, &parents);
        let mut batch = Batch::new(workers, Some(scale));
        let mut mail = self.team.blank_mail();
        let mut at = 0;
        let mut children = Vec::new();
        let mut links = Vec::new();
        loop {
            let has_any = self.expand_round(&mut parents, &mut batch)?;
            links.resize(batch.open_children().len(), [0; 2]);
            for (link, place) in batch.placed_links() {
                let node = nodes.get_mut(at).ok_or_else(inconsistent)?;
                if link.is_open {
                    let effect = 2 * link.amount + i64::from(link.is_again);
                    links[place] = [(self.team.index as u64) << 32 | at as u64, effect as u64];
                    node.open_moves += 1;
                } else {
                    node.best = node.best.max(link.amount);
                }
                at += usize::from(link.is_last);
            }
            mail.iter_mut().for_each(Vec::clear);
            for (child, link) in batch.open_children().iter().zip(links.drain(..)) {
                let letter = &mut mail[part_of(child.hash(), workers)];
                letter.extend(link);
                child.put(letter);
            }
            if self.team.exchange(&mut mail, has_any.into())? == 0 {
                break;
            }
            for mut letter in mail.iter().map(Vec::as_slice) {
                while let Some(&[parent, effect]) = letter.split_off(..2) {
                    links.push([parent, effect]);
                    children.push(K::take(&mut letter));
                }
            }
            memory::reserve(&mut arrows, links.len())?;
            let mut links = links.drain(..);
            numbers.find(&children, |child| {
                let next = std::mem::replace(&mut nodes[child as usize].arrow, arrows.len() as u32);
                arrows.extend(links.next().map(|[parent, effect]| Arrow { next, parent, effect: effect as i64 }));
            })?;
            children.clear();
        }
        let mut graph = Graph { scale, nodes, arrows, queue: BinaryHeap::new() };
        (0..graph.nodes.len()).for_each(|at| graph.consider(at, true));
        Ok(graph)
    }
}
