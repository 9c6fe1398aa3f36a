//! Best-first search: A* with a bound on what remains, Dijkstra's method where no move gains, and otherwise the
//! Bellman-Ford method over the whole graph.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::fast::FixedState;
use hissho_base::{Diagnostic, Result, limits, memory};
use hissho_rules::{Edge, Halt, Key, Rules, Step};
use indexmap::IndexMap;

use super::{Aim, Finding, Progress, Route, remaining};
use crate::path::Path;

const NO_PARENT: u32 = u32::MAX;

/// Of a route. The number of moves breaks ties, so no cycle is free.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Price {
    cost: i64,
    moves: u32,
}

impl Price {
    fn after<K>(self, edge: &Edge<K>, aim: Aim) -> Result<Price> {
        let cost = self.cost + if aim == Aim::GreatestTotal { -edge.gain } else { 1 };
        if cost.abs() > limits::SCORE {
            return Err(limits::score_exceeded());
        }
        Ok(Price { cost, moves: self.moves.saturating_add(1) })
    }
}

/// The cheapest known way to a position.
#[derive(Clone, Copy)]
struct Label {
    price: Price,
    parent: u32,
    choice: u32,
}

/// The least comes first. Its second part breaks ties.
type Priority = (i64, i64);

/// The labelled positions, and a queue of those whose moves are still to be tried.
struct Frontier<K> {
    labels: IndexMap<K, Label, FixedState>,
    /// Each by its priority, with its number and the moves of its label when it was queued.
    queue: BinaryHeap<Reverse<(Priority, u32, u32)>>,
}

impl<K: Key> Frontier<K> {
    fn new(root: K) -> Self {
        let label = Label { price: Price::default(), parent: NO_PARENT, choice: 0 };
        Frontier { labels: [(root, label)].into_iter().collect(), queue: [Reverse(((i64::MIN, 0), 0, 0))].into() }
    }

    fn label(&mut self, key: K, label: Label) -> Result<u32> {
        if self.labels.len() == self.labels.capacity() {
            memory::ensure(self.labels.len(), 2 * size_of::<(u64, u64, K, Label)>())?;
        }
        let number = self.labels.insert_full(key, label).0;
        let number = u32::try_from(number).ok().filter(|&number| number != NO_PARENT);
        number.ok_or_else(|| Diagnostic::limit("a best-first search is limited to 2 ** 32 positions"))
    }

    fn push(&mut self, key: K, label: Label, priority: Priority) -> Result<()> {
        let number = self.label(key, label)?;
        if self.queue.len() == self.queue.capacity() {
            memory::ensure(self.queue.len(), size_of::<[u64; 3]>())?;
        }
        self.queue.push(Reverse((priority, number, label.price.moves)));
        Ok(())
    }

    fn pop(&mut self) -> Option<(Priority, u32, K, Price)> {
        loop {
            let Reverse((priority, number, moves)) = self.queue.pop()?;
            let (&key, label) = self.labels.get_index(number as usize)?;
            if label.price.moves == moves {
                return Some((priority, number, key, label.price));
            }
        }
    }

    fn parent(&self, number: u32) -> Option<u32> {
        Some(self.labels[number as usize].parent).filter(|&parent| parent != NO_PARENT)
    }

    /// Parents go round in a circle only where that lowers the cost.
    fn cycle(&self) -> Option<Vec<K>> {
        let mut first_reached_from = vec![NO_PARENT; self.labels.len()];
        for start in 0..self.labels.len() as u32 {
            let mut next = Some(start);
            while let Some(at) = next.filter(|&at| first_reached_from[at as usize] == NO_PARENT) {
                first_reached_from[at as usize] = start;
                next = self.parent(at);
            }
            if let Some(entry) = next.filter(|&at| first_reached_from[at as usize] == start) {
                let round = std::iter::successors(Some(entry), |&at| self.parent(at).filter(|&it| it != entry));
                let mut keys: Vec<_> = round.filter_map(|at| Some(*self.labels.get_index(at as usize)?.0)).collect();
                keys[1..].reverse();
                return Some(keys);
            }
        }
        None
    }
}

/// Heads for a goal by the estimate, which need be no bound. Unless any goal will do, it only notes its route.
pub fn greedy<K: Key>(rules: &mut dyn Rules<K>, root: K, aim: Aim, progress: &mut Progress) -> Step<Finding, K> {
    const MOST_POSITIONS: usize = 400_000;
    /// Of the estimate against the cost so far.
    const WEIGHT: i64 = 4;
    let mut frontier = Frontier::new(root);
    let mut edges = Vec::new();
    let most = MOST_POSITIONS.min(memory::available() / (16 * size_of::<(K, Label)>()));
    while let Some((_, parent, key, price)) = frontier.pop() {
        if frontier.labels.len() > most {
            return Ok(Finding::GaveUp);
        }
        rules.expand(key, &mut edges)?;
        for (edge, choice) in edges.drain(..).zip(0..) {
            let price = price.after(&edge, aim)?;
            if edge.ending().is_some() {
                let ancestors = std::iter::successors(Some(parent), |&at| frontier.parent(at));
                let mut route: Route = ancestors.map(|at| frontier.labels[at as usize].choice as usize).collect();
                route.pop();
                route.reverse();
                route.push(choice as usize);
                progress.best = Some((route.clone(), price.cost));
                return Ok(if aim == Aim::AnyGoal { Finding::Route(route) } else { Finding::GaveUp });
            } else if !frontier.labels.contains_key(&edge.to) {
                let priority = price.cost + WEIGHT * remaining(rules, edge.to)?;
                frontier.push(edge.to, Label { price, parent, choice }, (priority, 0))?;
            }
        }
    }
    // The whole graph may still hold a cycle that gains, which is an error.
    Ok(if aim == Aim::GreatestTotal { Finding::GaveUp } else { Finding::Unsolvable })
}

/// What is known of the cost that remains from a position.
#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Estimate,
    Zero,
    Unknown,
}

struct Search<K> {
    frontier: Frontier<K>,
    aim: Aim,
    bound: Bound,
}

/// It gives up only where an estimate that it was to trust turns out to be no bound.
pub fn best_first<K: Key>(rules: &mut dyn Rules<K>, root: K, aim: Aim, progress: &mut Progress) -> Step<Finding, K> {
    let bound = if progress.trusts_estimate {
        Bound::Estimate
    } else if aim != Aim::GreatestTotal || rules.nature().proved.no_move_gains {
        Bound::Zero
    } else {
        Bound::Unknown
    };
    progress.has_used_estimate |= bound == Bound::Estimate;
    let mut search = Search { frontier: Frontier::new(rules.canonical_key(root)?), aim, bound };
    let Some(price) = search.least_price(rules, progress)? else { return Ok(Finding::Unsolvable) };
    Ok(search.first_route(rules, root, price)?.map_or(Finding::GaveUp, Finding::Route))
}

impl<K: Key> Search<K> {
    /// The least that a whole route through this position can cost.
    fn outlook(&self, rules: &mut dyn Rules<K>, key: K, price: Price) -> Step<i64, K> {
        Ok(match self.bound {
            Bound::Estimate => price.cost + remaining(rules, key)?,
            Bound::Zero => price.cost,
            Bound::Unknown => i64::MIN,
        })
    }

    fn least_price(&mut self, rules: &mut dyn Rules<K>, progress: &mut Progress) -> Step<Option<Price>, K> {
        let has_costs = self.aim == Aim::GreatestTotal;
        let most = i64::try_from(self.aim.most_moves()).unwrap_or(i64::MAX);
        let mut best: Option<Price> = None;
        let mut edges = Vec::new();
        let mut relabelled = 0;
        while let Some(((outlook, _), parent, key, price)) = self.frontier.pop() {
            let least = Price { cost: outlook, moves: if has_costs { price.moves } else { u32::MAX } };
            if best.is_some_and(|best| best <= least) {
                break;
            } else if outlook != i64::MIN {
                progress.raise_bound(outlook);
            }
            rules.expand(key, &mut edges)?;
            for (edge, choice) in edges.drain(..).zip(0..) {
                let price = price.after(&edge, self.aim)?;
                if edge.ending().is_some() {
                    best = Some(best.map_or(price, |best| best.min(price)));
                    continue;
                }
                let class = rules.canonical_key(edge.to)?;
                match self.frontier.labels.get(&class) {
                    Some(label) if label.price <= price => continue,
                    Some(_) => relabelled += 1,
                    None => {}
                }
                let outlook = self.outlook(rules, class, price)?;
                // Where only moves count, the deepest of equals is the nearest to a goal.
                let tie = if has_costs { i64::from(price.moves) } else { -i64::from(price.moves) };
                if outlook <= most {
                    self.frontier.push(class, Label { price, parent, choice }, (outlook, tie))?;
                }
            }
            if relabelled > self.frontier.labels.len() {
                relabelled = 0;
                if let Some(cycle) = self.frontier.cycle() {
                    return Err(Halt::GainingCycle(cycle).into());
                }
            }
        }
        Ok(best.filter(|best| best.cost <= most))
    }

    /// Depth first, past every position to which a cheaper way is known.
    fn first_route(&mut self, rules: &mut dyn Rules<K>, root: K, best: Price) -> Step<Option<Route>, K> {
        const WALKED: u32 = u32::MAX;
        let mut path = Path::unchecked();
        path.enter(rules, root, Price::default)?;
        while path.depth() > 0 {
            let Some((edge, price)) = path.advance() else {
                path.leave();
                continue;
            };
            let price = price.after(&edge, self.aim)?;
            if edge.ending().is_some() && price <= best {
                return Ok(Some(path.choices().collect()));
            } else if edge.ending().is_some() || price.moves >= best.moves {
                continue;
            }
            let class = rules.canonical_key(edge.to)?;
            let is_beaten = |label: &Label| label.price < price || label.price == price && label.choice == WALKED;
            if !self.frontier.labels.get(&class).is_some_and(is_beaten)
                && self.outlook(rules, class, price)? <= best.cost
            {
                self.frontier.label(class, Label { price, parent: NO_PARENT, choice: WALKED })?;
                path.enter(rules, edge.to, || price)?;
            }
        }
        Ok(None)
    }
}
