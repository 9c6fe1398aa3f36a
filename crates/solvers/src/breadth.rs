//! Breadth-first search: the positions that play can reach, layer by layer and in move order.

use hissho_base::memory;
use hissho_rules::{Halt, Key, Rules, Step};

use crate::Tuning;
pub use crate::sieve::Found;
use crate::sieve::Sieve;

pub struct Explorer<K> {
    pub found: Vec<Found<K>>,
    /// Where the last layer starts.
    layer: usize,
    sieve: Sieve<K>,
}

impl<K: Key> Explorer<K> {
    /// With `is_symmetric`, only the first position of each class is kept.
    pub fn new(rules: &mut dyn Rules<K>, root: K, is_symmetric: bool, tuning: Tuning) -> Step<Self, K> {
        let ending = rules.ending(root)?.map(|value| value.signum() as i8);
        let sieve = Sieve::new(rules, root, is_symmetric, tuning.alone_for)?;
        Ok(Explorer { found: vec![Found { key: root, ending, parent: 0, choice: 0 }], layer: 0, sieve })
    }

    pub fn last_layer(&self) -> std::ops::Range<usize> {
        self.layer..self.found.len()
    }

    /// Finds the next layer, and says whether it has any position.
    pub fn advance(&mut self, rules: &mut dyn Rules<K>) -> Step<bool, K> {
        let mut parents = self.last_layer();
        while !parents.is_empty() {
            let found = &self.found;
            let new = self.sieve.sift(rules, &mut parents, &|at| found[at].ending.is_none().then(|| found[at].key))?;
            memory::reserve(&mut self.found, new.len())?;
            self.found.extend(new);
        }
        self.layer = parents.end;
        Ok(self.found.len() > self.layer)
    }

    /// The indices of the moves that first led to the position with this index.
    pub fn choices_to(&self, index: usize) -> Vec<usize> {
        let ancestors = std::iter::successors(Some(index), |&at| Some(self.found[at].parent)).take_while(|&at| at != 0);
        let mut choices: Vec<_> = ancestors.map(|at| self.found[at].choice as usize).collect();
        choices.reverse();
        choices
    }
}

pub fn reachable<K: Key>(
    rules: &mut dyn Rules<K>,
    root: K,
    is_symmetric: bool,
    tuning: Tuning,
) -> Step<Vec<Found<K>>, K> {
    let mut explorer = Explorer::new(rules, root, is_symmetric, tuning)?;
    while explorer.advance(rules)? {}
    Ok(explorer.found)
}

/// It keeps no way back to the root, which would take more room than the keys.
pub fn layers<K: Key>(
    rules: &mut dyn Rules<K>,
    root: K,
    depth: usize,
    is_symmetric: bool,
    tuning: Tuning,
) -> Step<Vec<usize>, K> {
    let mut sieve = Sieve::new(rules, root, is_symmetric, tuning.alone_for)?;
    let mut frontier = Vec::from_iter(rules.ending(root)?.is_none().then_some(root));
    let mut sizes = vec![1];
    while sizes.len() <= depth {
        let mut parents = 0..frontier.len();
        let mut next = Vec::new();
        let mut size = 0;
        while !parents.is_empty() {
            let new = sieve.sift(rules, &mut parents, &|at| Some(frontier[at]))?;
            size += new.len();
            if sizes.len() < depth {
                memory::reserve(&mut next, new.len())?;
                next.extend(new.iter().filter(|found| found.ending.is_none()).map(|found| found.key));
            }
        }
        if size == 0 {
            break;
        }
        memory::push(&mut sizes, size)?;
        frontier = next;
    }
    Ok(sizes)
}

/// The fewest moves to a position whose expansion fails, with the failure, if there is one near.
pub fn nearest_failure<K: Key>(rules: &mut dyn Rules<K>, root: K) -> Option<(Vec<usize>, Box<Halt<K>>)> {
    const MOST_POSITIONS: usize = 100_000;
    let mut explorer = Explorer::new(rules, root, false, Tuning::default()).ok()?;
    while explorer.found.len() < MOST_POSITIONS {
        let layer = explorer.last_layer();
        match explorer.advance(rules) {
            Ok(true) => {}
            Ok(false) => break,
            Err(halt) if !matches!(*halt, Halt::Error(_)) => return Some((Vec::new(), halt)),
            Err(_) => {
                let mut open = layer.filter(|&at| explorer.found[at].ending.is_none());
                let failure = |at: usize| Some((at, rules.expand(explorer.found[at].key, &mut Vec::new()).err()?));
                return open.find_map(failure).map(|(at, halt)| (explorer.choices_to(at), halt));
            }
        }
    }
    None
}
