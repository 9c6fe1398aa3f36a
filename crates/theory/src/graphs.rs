//! Graphs up to isomorphism, by colour refinement and individualisation (McKay, 1981).

use std::collections::BTreeSet;

use hissho_base::{Result, memory, watch};
use smallvec::SmallVec;

use crate::Meter;

pub type Neighbours = SmallVec<[u32; 8]>;

/// Its arcs may go one way, or from a node to itself. Each list of them is ascending.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Graph {
    pub colours: Vec<u64>,
    pub arcs: Vec<Neighbours>,
}

/// An ordered partition of the nodes: for each, how many lie in earlier cells.
type Ranks = Vec<u32>;

fn ranks_by<K: Ord>(keys: &[K]) -> (Ranks, usize) {
    let mut order: Vec<_> = (0..keys.len()).collect();
    order.sort_unstable_by_key(|&node| &keys[node]);
    let mut ranks = vec![0; keys.len()];
    let mut earlier = 0;
    let mut cells = 0;
    for cell in order.chunk_by(|&a, &b| keys[a] == keys[b]) {
        cell.iter().for_each(|&node| ranks[node] = earlier);
        earlier += cell.len() as u32;
        cells += 1;
    }
    (ranks, cells)
}

/// Sums of these tell most multisets of ranks apart. Where they do not, the search is only longer.
fn scattered(rank: u32) -> u64 {
    let mixed = (u64::from(rank) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

struct Labelling<'a> {
    graph: &'a Graph,
    meter: Meter<'a>,
    /// The nodes that have been given cells of their own.
    path: Vec<usize>,
    /// The least graph so far, and the path to it.
    least: Option<(Graph, Vec<usize>)>,
}

impl Labelling<'_> {
    fn refined(&self, mut ranks: Ranks) -> Result<Ranks> {
        let mut cells = 0;
        loop {
            (self.meter)(self.graph.arcs.iter().map(|near| 2 + near.len() / 4).sum())?;
            let around = |near: &Neighbours| {
                near.iter().fold(0u64, |sum, &other| sum.wrapping_add(scattered(ranks[other as usize])))
            };
            let keys: Vec<_> = ranks.iter().zip(&self.graph.arcs).map(|(&rank, near)| (rank, around(near))).collect();
            let (finer, count) = ranks_by(&keys);
            if count == cells || count == ranks.len() {
                return Ok(finer);
            }
            ranks = finer;
            cells = count;
        }
    }

    /// Gives the length of the path at which the search goes on.
    fn search(&mut self, ranks: Ranks) -> Result<usize> {
        watch::check()?;
        let ranks = self.refined(ranks)?;
        let mut sizes = vec![0; ranks.len()];
        ranks.iter().for_each(|&rank| sizes[rank as usize] += 1);
        let Some(cell) = sizes.iter().position(|&size| size > 1) else { return Ok(self.reach_leaf(&ranks)) };
        let mut tried = Vec::new();
        for node in (0..ranks.len()).filter(|&node| ranks[node] == cell as u32) {
            if tried.iter().any(|&other| self.graph.are_twins(node, other)) {
                continue;
            }
            tried.push(node);
            let apart = |(other, &rank): (usize, &u32)| rank + u32::from(rank == cell as u32 && other != node);
            self.path.push(node);
            let goes_on_at = memory::with_stack(|| self.search(ranks.iter().enumerate().map(apart).collect()))?;
            self.path.pop();
            if goes_on_at < self.path.len() {
                return Ok(goes_on_at);
            }
        }
        Ok(self.path.len())
    }

    /// The same graph again shows an automorphism, so all that lies beyond the fork of the two paths has been seen.
    fn reach_leaf(&mut self, ranks: &[u32]) -> usize {
        let graph = self.graph.renamed(ranks);
        match &self.least {
            Some((least, path)) if graph == *least => {
                return path.iter().zip(&self.path).take_while(|(a, b)| a == b).count();
            }
            Some((least, _)) if graph > *least => {}
            _ => self.least = Some((graph, self.path.clone())),
        }
        self.path.len()
    }
}

impl Graph {
    /// A copy with its nodes renamed. Where all arcs go both ways, it is the same for any two isomorphic graphs.
    pub fn canonical(&self, meter: Meter) -> Result<Graph> {
        let mut labelling = Labelling { graph: self, meter, path: Vec::new(), least: None };
        labelling.search(ranks_by(&self.colours).0)?;
        Ok(labelling.least.map(|least| least.0).unwrap_or_default())
    }

    fn renamed(&self, names: &[u32]) -> Graph {
        let mut graph = Graph { colours: self.colours.clone(), arcs: vec![Neighbours::new(); names.len()] };
        for (node, &name) in names.iter().enumerate() {
            graph.colours[name as usize] = self.colours[node];
            let near = &mut graph.arcs[name as usize];
            near.extend(self.arcs[node].iter().map(|&other| names[other as usize]));
            near.sort_unstable();
        }
        graph
    }

    fn are_twins(&self, a: usize, b: usize) -> bool {
        let others = |node: usize| self.arcs[node].iter().filter(|&&it| it as usize != a && it as usize != b);
        others(a).eq(others(b))
    }

    /// With one more node, which is joined to those whose bits are set, unless another would then have more neighbours.
    fn with_hub(&self, joined: u64) -> Option<Graph> {
        let is_joined = |node: usize| joined >> node & 1 == 1;
        let degree = |(node, near): (usize, &Neighbours)| near.len() + usize::from(is_joined(node));
        if self.arcs.iter().enumerate().any(|it| degree(it) > joined.count_ones() as usize) {
            return None;
        }
        let hub = self.arcs.len() as u32;
        let near: Neighbours = (0..hub).filter(|&node| is_joined(node as usize)).collect();
        let mut graph = self.clone();
        near.iter().for_each(|&node| graph.arcs[node as usize].push(hub));
        graph.arcs.push(near);
        graph.colours.push(0);
        Some(graph)
    }
}

/// One simple graph of each class, those with fewer edges first.
pub fn all(nodes: usize) -> Result<Vec<Graph>> {
    let mut graphs = BTreeSet::from([Graph::default()]);
    for count in 0..nodes {
        for smaller in std::mem::take(&mut graphs) {
            for graph in (0..1 << count).filter_map(|joined| smaller.with_hub(joined)) {
                graphs.insert(graph.canonical(&|_| Ok(()))?);
            }
        }
    }
    let mut graphs = Vec::from_iter(graphs);
    graphs.sort_by_key(|graph| graph.arcs.iter().map(Neighbours::len).sum::<usize>());
    Ok(graphs)
}

#[test]
fn renaming_the_nodes_keeps_the_canonical_graph() -> Result<()> {
    let mut chance = fastrand::Rng::with_seed(1);
    for round in 0..400 {
        // Unions of circulants, which refinement alone cannot tell apart.
        let mut graph = Graph::default();
        for _ in 0..chance.usize(1..4) {
            let first = graph.arcs.len() as u32;
            let count = chance.u32(1..9);
            let steps: Vec<_> = (0..chance.usize(..3)).map(|_| chance.u32(..count)).collect();
            for node in 0..count {
                let near =
                    steps.iter().flat_map(|step| [node + step, node + count - step]).map(|it| first + it % count);
                graph.arcs.push(BTreeSet::from_iter(near).into_iter().collect());
                graph.colours.push(u64::from(round % 2 == 0 && chance.u8(..5) == 0));
            }
        }
        let mut names = Vec::from_iter(0..graph.arcs.len() as u32);
        chance.shuffle(&mut names);
        assert_eq!(graph.canonical(&|_| Ok(()))?, graph.renamed(&names).canonical(&|_| Ok(()))?, "{graph:?}");
    }
    Ok(())
}
