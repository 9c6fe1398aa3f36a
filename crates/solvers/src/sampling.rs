//! The size of a tree, from random plays (Knuth, 1975). A play that had `b1, b2, ...` moves to choose from stands for a
//! tree in which every play does, and the mean size of such trees is the true size.

use hissho_base::memory;
use hissho_rules::{Halt, Key, Rules, Step};
use indexmap::IndexSet;

pub struct Size {
    pub nodes: f64,
    pub leaves: f64,
    /// The standard error of `nodes`, as a share of it.
    pub error: f64,
}

/// `usize::MAX` stands for no depth.
pub fn estimate_size<K: Key>(
    rules: &mut dyn Rules<K>,
    root: K,
    samples: usize,
    depth: usize,
    seed: u64,
) -> Step<Size, K> {
    let mut chance = fastrand::Rng::with_seed(seed);
    let mut sizes = Vec::new();
    let mut leaves = 0.0;
    let mut edges = Vec::new();
    let mut path = IndexSet::<K, foldhash::fast::FixedState>::default();
    let start = rules.ending(root)?.is_none().then_some(root);
    memory::reserve(&mut sizes, samples)?;
    for _ in 0..samples {
        let mut next = start;
        let mut width = 1.0;
        let mut nodes = 1.0;
        let mut moves = 0;
        path.clear();
        while let Some(key) = next.filter(|_| moves < depth) {
            if depth == usize::MAX
                && let (earlier, false) = path.insert_full(key)
            {
                return Err(Halt::Cycle(path.split_off(earlier).into_iter().collect()).into());
            }
            edges.clear();
            rules.expand(key, &mut edges)?;
            let Some(edge) = chance.choice(&edges) else { break };
            width *= edges.len() as f64;
            next = edge.ending().is_none().then_some(edge.to);
            nodes += width;
            moves += 1;
        }
        sizes.push(nodes);
        leaves += width / samples as f64;
    }
    // Each term is scaled first, since the squares would overflow long before the sizes do.
    let count = samples as f64;
    let nodes: f64 = sizes.iter().map(|size| size / count).sum();
    let spread: f64 = sizes.iter().map(|size| (size / nodes - 1.0).powi(2)).sum();
    let error = (spread / (count * (count - 1.0))).sqrt();
    let exact = sizes.iter().all(|size| *size == sizes[0]).then_some(sizes[0]);
    Ok(Size { nodes: exact.unwrap_or(nodes), leaves, error: if error.is_nan() { f64::INFINITY } else { error } })
}
