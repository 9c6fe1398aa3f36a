//! Breadth-first search: the positions that play can reach, layer by layer and in move order.

use hissho_base::memory;
use hissho_rules::{Edge, Halt, Key, Rules, Step};

use super::table::Table;
use super::visited::Visited;

pub struct Explorer<K> {
    pub found: Vec<Found<K>>,
    /// Where the last layer starts.
    layer: usize,
    seen: Table<K, ()>,
    is_symmetric: bool,
}

#[derive(Clone, Copy)]
pub struct Found<K> {
    pub key: K,
    pub ending: Option<i8>,
    /// The index of the position that first led here, and of its move.
    parent: usize,
    choice: u32,
}

impl<K: Key> Explorer<K> {
    /// With `is_symmetric`, only the first position of each class is kept.
    pub fn new(rules: &mut dyn Rules<K>, root: K, is_symmetric: bool) -> Step<Self, K> {
        let mut explorer = Explorer { found: Vec::new(), layer: 0, seen: Table::default(), is_symmetric };
        let ending = rules.ending(root)?;
        explorer.add(rules, root, ending, (0, 0))?;
        Ok(explorer)
    }

    fn add(
        &mut self,
        rules: &mut dyn Rules<K>,
        key: K,
        ending: Option<i64>,
        (parent, choice): (usize, u32),
    ) -> Step<(), K> {
        let class = if self.is_symmetric { rules.canonical_key(key)? } else { key };
        if self.seen.insert(class, ())? {
            memory::push(
                &mut self.found,
                Found { key, ending: ending.map(|value| value.signum() as i8), parent, choice },
            )?;
        }
        Ok(())
    }

    pub fn last_layer(&self) -> std::ops::Range<usize> {
        self.layer..self.found.len()
    }

    /// Finds the next layer, and says whether it has any position.
    pub fn advance(&mut self, rules: &mut dyn Rules<K>) -> Step<bool, K> {
        let mut edges = Vec::<Edge<K>>::new();
        let end = self.found.len();
        while self.layer < end {
            if self.found[self.layer].ending.is_none() {
                rules.expand(self.found[self.layer].key, &mut edges)?;
            }
            for (edge, choice) in edges.drain(..).zip(0..) {
                self.add(rules, edge.to, edge.ending(), (self.layer, choice))?;
            }
            self.layer += 1;
        }
        Ok(self.found.len() > end)
    }

    /// The indices of the moves that first led to the position with this index.
    pub fn choices_to(&self, index: usize) -> Vec<usize> {
        let ancestors = std::iter::successors(Some(index), |&at| Some(self.found[at].parent)).take_while(|&at| at != 0);
        let mut choices: Vec<_> = ancestors.map(|at| self.found[at].choice as usize).collect();
        choices.reverse();
        choices
    }
}

pub fn reachable<K: Key>(rules: &mut dyn Rules<K>, root: K, is_symmetric: bool) -> Step<Vec<Found<K>>, K> {
    let mut explorer = Explorer::new(rules, root, is_symmetric)?;
    while explorer.advance(rules)? {}
    Ok(explorer.found)
}

/// It keeps no way back to the root, which would take more room than the keys.
pub fn layers<K: Key>(rules: &mut dyn Rules<K>, root: K, depth: usize, is_symmetric: bool) -> Step<Vec<usize>, K> {
    const BATCH: usize = 128;
    let class_of = |rules: &mut dyn Rules<K>, key| if is_symmetric { rules.canonical_key(key) } else { Ok(key) };
    let mut classes = Visited::new();
    classes.add_all(&[class_of(rules, root)?], |_| Ok(()))?;
    // For each class: whether play goes on there, and with symmetries the position that came first.
    let mut goes_on = vec![rules.ending(root)?.is_none()];
    let mut firsts = vec![root];
    let mut sizes = vec![1];
    let mut edges = Vec::new();
    let mut batch = Vec::new();
    let mut next = 0;
    while sizes.len() <= depth {
        let end = classes.len();
        while next < end {
            edges.clear();
            while edges.len() < BATCH && next < end {
                if goes_on[next] {
                    rules.expand(if is_symmetric { firsts[next] } else { classes.get(next) }, &mut edges)?;
                }
                next += 1;
            }
            batch.clear();
            for edge in &edges {
                batch.push(class_of(rules, edge.to)?);
            }
            classes.add_all(&batch, |at| {
                if is_symmetric {
                    memory::push(&mut firsts, edges[at].to)?;
                }
                memory::push(&mut goes_on, edges[at].ending().is_none())
            })?;
        }
        if classes.len() == end {
            break;
        }
        memory::push(&mut sizes, classes.len() - end)?;
    }
    Ok(sizes)
}

/// The fewest moves to a position whose expansion fails, with the failure, if there is one near.
pub fn nearest_failure<K: Key>(rules: &mut dyn Rules<K>, root: K) -> Option<(Vec<usize>, Box<Halt<K>>)> {
    const MOST_POSITIONS: usize = 100_000;
    let mut explorer = Explorer::new(rules, root, false).ok()?;
    while explorer.found.len() < MOST_POSITIONS {
        match explorer.advance(rules) {
            Ok(true) => {}
            Ok(false) => break,
            Err(halt) => return Some((explorer.choices_to(explorer.layer), halt)),
        }
    }
    None
}
