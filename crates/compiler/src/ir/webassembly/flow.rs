//! The shape of one function's blocks, from which their jumps become nested constructs (Ramsey, "Beyond Relooper", 2022).

use super::super::{BlockId, Unit};

pub struct Flow {
    /// Reverse postorder, in which only the jumps back to a loop's head go to an earlier block.
    pub order: Vec<BlockId>,
    ranks: Vec<usize>,
    /// For each block, how many jumps come from earlier ones, and whether any comes back.
    ways_in: Vec<(usize, bool)>,
    /// For each block, the joins that it is the nearest dominator of, in order.
    joins: Vec<Vec<BlockId>>,
}

impl Flow {
    pub fn of(unit: &Unit, entry: BlockId) -> Result<Flow, String> {
        let order = reverse_postorder(unit, entry);
        let count = unit.blocks.len();
        let mut flow =
            Flow { order, ranks: vec![0; count], ways_in: vec![(0, false); count], joins: vec![Vec::new(); count] };
        flow.order.iter().enumerate().for_each(|(rank, &block)| flow.ranks[block] = rank);
        let mut dominators = vec![entry; count];
        for &block in &flow.order {
            for to in unit.blocks[block].end.successors() {
                let is_back = flow.goes_back(block, to);
                let common = |other| flow.common_dominator(&dominators, block, other);
                if is_back && common(to) != to {
                    return Err("a loop has two ways in".to_owned());
                } else if is_back {
                    flow.ways_in[to].1 = true;
                } else {
                    dominators[to] = if flow.ways_in[to].0 == 0 { block } else { common(dominators[to]) };
                    flow.ways_in[to].0 += 1;
                }
            }
        }
        for &block in &flow.order {
            if flow.is_join(block) {
                flow.joins[dominators[block]].push(block);
            }
        }
        Ok(flow)
    }

    fn common_dominator(&self, dominators: &[BlockId], mut first: BlockId, mut second: BlockId) -> BlockId {
        while first != second {
            let later = if self.ranks[first] > self.ranks[second] { &mut first } else { &mut second };
            *later = dominators[*later];
        }
        first
    }

    pub fn goes_back(&self, from: BlockId, to: BlockId) -> bool {
        self.ranks[to] <= self.ranks[from]
    }

    pub fn is_loop_head(&self, block: BlockId) -> bool {
        self.ways_in[block].1
    }

    pub fn is_join(&self, block: BlockId) -> bool {
        self.ways_in[block].0 > 1
    }

    pub fn joins_below(&self, block: BlockId) -> &[BlockId] {
        &self.joins[block]
    }
}

fn reverse_postorder(unit: &Unit, entry: BlockId) -> Vec<BlockId> {
    let mut finished = Vec::new();
    let mut is_seen = vec![false; unit.blocks.len()];
    is_seen[entry] = true;
    let mut path = vec![(entry, unit.blocks[entry].end.successors())];
    while let Some((block, waiting)) = path.last_mut() {
        match waiting.pop() {
            Some(next) if !std::mem::replace(&mut is_seen[next], true) => {
                path.push((next, unit.blocks[next].end.successors()))
            }
            Some(_) => {}
            None => {
                finished.push(*block);
                path.pop();
            }
        }
    }
    finished.reverse();
    finished
}
