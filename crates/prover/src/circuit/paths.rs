//! Connections, as one gate for each pair of vertices. Unrolled, a flood and its mirror image have nothing in common.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Bit, Circuit, Gate};

/// The vertices stand in the order of their bits, so that graphs of one shape are equal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Graph {
    /// Whether each vertex may be passed.
    pub is_open: Arc<[Bit]>,
    pub edges: Arc<BTreeSet<[usize; 2]>>,
}

/// A graph, with the vertices numbered as they were given.
pub struct Paths {
    graph: usize,
    places: Vec<usize>,
    is_open: Vec<Bit>,
    is_undirected: bool,
}

impl Circuit {
    pub fn paths(&self, is_open: Vec<Bit>, edges: impl IntoIterator<Item = [usize; 2]>) -> Paths {
        let mut order: Vec<usize> = (0..is_open.len()).collect();
        order.sort_by_key(|&vertex| is_open[vertex]);
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &vertex)| places[vertex] = place);
        let edges: BTreeSet<_> = edges.into_iter().map(|edge| edge.map(|vertex| places[vertex])).collect();
        self.budget.charge(4 * (order.len() + edges.len()));
        let is_undirected = edges.iter().all(|&[from, to]| edges.contains(&[to, from]));
        let graph = Graph { is_open: order.iter().map(|&vertex| is_open[vertex]).collect(), edges: edges.into() };
        Paths { graph: self.graphs.borrow_mut().insert_full(graph).0, places, is_open, is_undirected }
    }

    /// Whether a path of open vertices leads from one to the other.
    pub fn path(&self, paths: &Paths, from: usize, to: usize) -> Bit {
        if from == to || paths.is_open[from] == Bit::FALSE {
            return paths.is_open[from];
        }
        let mut ends = [paths.places[from], paths.places[to]];
        if paths.is_undirected {
            ends.sort_unstable();
        }
        self.add(Gate::Path(paths.graph, ends))
    }

    pub(super) fn graph(&self, index: usize) -> Graph {
        self.graphs.borrow()[index].clone()
    }
}
