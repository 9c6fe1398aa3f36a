//! Strongly connected components, by Tarjan's method without recursion.

use hissho_base::{Result, memory, watch};

/// The component of each node. No arrow leads to a higher one.
pub fn numbered<I: Iterator<Item = usize>>(nodes: usize, arrows: impl Fn(usize) -> I) -> Result<Vec<usize>> {
    const NONE: usize = usize::MAX;
    memory::ensure(nodes, size_of::<([usize; 6], I)>())?;
    let mut components = vec![NONE; nodes];
    let mut count = 0;
    // The nodes that have no component yet, and the place of each among them.
    let mut open = Vec::new();
    let mut places = vec![NONE; nodes];
    for root in 0..nodes {
        if places[root] != NONE {
            continue;
        }
        places[root] = 0;
        open.push(root);
        // Each node on the path, with its remaining arrows and the lowest place that it reaches.
        let mut path = vec![(root, arrows(root), 0)];
        while let Some((at, mut rest, lowest)) = path.pop() {
            watch::check()?;
            if let Some(to) = rest.next() {
                let reached = if components[to] == NONE { places[to] } else { NONE };
                path.push((at, rest, lowest.min(reached)));
                if places[to] == NONE {
                    places[to] = open.len();
                    path.push((to, arrows(to), open.len()));
                    open.push(to);
                }
            } else if lowest == places[at] {
                open.drain(lowest..).for_each(|member| components[member] = count);
                count += 1;
            } else if let Some(parent) = path.last_mut() {
                parent.2 = parent.2.min(lowest);
            }
        }
    }
    Ok(components)
}

/// The nodes of each component, ascending. No arrow leads to a later one.
pub fn listed<I: Iterator<Item = usize>>(nodes: usize, arrows: impl Fn(usize) -> I) -> Result<Vec<Vec<usize>>> {
    let components = numbered(nodes, arrows)?;
    let mut members = vec![Vec::new(); components.iter().max().map_or(0, |last| last + 1)];
    components.iter().enumerate().for_each(|(node, &component)| members[component].push(node));
    Ok(members)
}
