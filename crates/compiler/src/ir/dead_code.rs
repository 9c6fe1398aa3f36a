//! Aggressive dead code elimination (Cytron et al., 1991): a branch or a loop stays only if it decides something that is
//! stored, checked or returned.

use super::{BlockId, Callee, Definition, End, Instruction, Unit, Word};

/// For each block, the first other one that every way from it goes through. The end of all ways is one past the last
/// block, and a block from which no way ends has none.
struct PostDominators(Vec<Option<BlockId>>);

impl PostDominators {
    /// By the iteration of Cooper, Harvey and Kennedy.
    fn of(unit: &Unit, order: &[BlockId]) -> PostDominators {
        let exit = unit.blocks.len();
        let successors = |block: BlockId| {
            let successors = unit.blocks[block].end.successors();
            if successors.is_empty() { vec![exit] } else { successors }
        };
        let mut predecessors = vec![Vec::new(); exit + 1];
        for &block in order {
            successors(block).into_iter().for_each(|to| predecessors[to].push(block));
        }
        let mut finished = Vec::new();
        let mut is_seen = vec![false; exit + 1];
        let mut path = vec![exit];
        while let Some(&block) = path.last() {
            match predecessors[block].pop() {
                Some(before) if !std::mem::replace(&mut is_seen[before], true) => path.push(before),
                Some(_) => {}
                None => finished.extend(path.pop()),
            }
        }
        let mut rank = vec![0; exit + 1];
        finished.iter().enumerate().for_each(|(at, &block)| rank[block] = at);

        let mut after = vec![None; exit + 1];
        after[exit] = Some(exit);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in finished.iter().rev().skip(1) {
                let common = |mut a: BlockId, mut b: BlockId| {
                    while a != b {
                        let nearer = if rank[a] < rank[b] { &mut a } else { &mut b };
                        *nearer = after[*nearer].unwrap_or(exit);
                    }
                    a
                };
                let found = successors(block).into_iter().filter(|&to| after[to].is_some()).reduce(common);
                has_changed |= std::mem::replace(&mut after[block], found) != found;
            }
        }
        PostDominators(after)
    }

    /// From this block on, itself included.
    fn chain(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(Some(block), |&block| self.0[block]).take_while(|&block| block + 1 < self.0.len())
    }
}

enum Need {
    Word(Word),
    Block(BlockId),
    Branch(BlockId),
}

struct Liveness {
    uses: Vec<usize>,
    is_block_live: Vec<bool>,
    is_branch_live: Vec<bool>,
}

impl Unit {
    /// Gives how often each remaining value is used.
    pub(super) fn drop_dead_code(&mut self, order: &[BlockId]) -> Vec<usize> {
        let after = PostDominators::of(self, order);
        let Liveness { uses, is_block_live, is_branch_live } = self.liveness(order, &after);
        let is_used = |id: u32| uses[id as usize] > 0;
        for &block in order {
            match self.blocks[block].end.clone() {
                End::Jump(to, mut words) => {
                    let mut parameters = self.blocks[to].parameters.iter();
                    words.retain(|_| parameters.next().is_some_and(|&id| is_used(id)));
                    self.blocks[block].end = End::Jump(to, words);
                }
                End::Branch(..) if !is_branch_live[block] => {
                    let onward = after.chain(block).skip(1).find(|&later| is_block_live[later]);
                    self.blocks[block].end = End::Jump(onward.expect("every way ends in a live block"), Vec::new());
                }
                _ => {}
            }
        }
        for &block in order {
            let block = &mut self.blocks[block];
            block.parameters.retain(|&id| is_used(id));
            block.instructions.retain(|it| !matches!(it, Instruction::Define(id) if !is_used(*id)));
            while let Some(Instruction::Mark(_)) = block.instructions.last() {
                block.instructions.pop();
            }
        }
        uses
    }

    fn liveness(&self, order: &[BlockId], after: &PostDominators) -> Liveness {
        let mut needs = Vec::new();
        let mut home = vec![0; self.values.len()];
        let mut incoming = vec![Vec::new(); self.values.len()];
        let mut deciders = vec![Vec::new(); self.blocks.len()];
        for &id in order {
            let block = &self.blocks[id];
            block.parameters.iter().for_each(|&value| home[value as usize] = id);
            for instruction in &block.instructions {
                match *instruction {
                    Instruction::Store(memory, word) => {
                        needs.extend([Need::Block(id), Need::Word(memory.address), Need::Word(word)])
                    }
                    Instruction::FailIf(word) => needs.extend([Need::Block(id), Need::Word(word)]),
                    Instruction::Define(value) => {
                        home[value as usize] = id;
                        if let Definition::Call(Callee::Address(_) | Callee::Function(_), _) =
                            self.values[value as usize].0
                        {
                            needs.push(Need::Word(Word::Value(value)));
                        }
                    }
                    Instruction::Mark(_) => {}
                }
            }
            match &block.end {
                End::Return(word) => needs.extend([Need::Block(id), Need::Word(*word)]),
                End::Fail => needs.push(Need::Block(id)),
                End::Jump(to, words) => {
                    for (&value, &word) in self.blocks[*to].parameters.iter().zip(words) {
                        incoming[value as usize].push((id, word));
                    }
                }
                &End::Branch(_, yes, no) => {
                    for side in [yes, no] {
                        let decided = after.chain(side).take_while(|&later| Some(later) != after.0[id]);
                        decided.for_each(|later| deciders[later].push(id));
                        needs.extend(after.0[side].is_none().then_some(Need::Branch(id)));
                    }
                }
            }
        }

        let mut uses = vec![0; self.values.len()];
        let mut is_block_live = vec![false; self.blocks.len()];
        let mut is_branch_live = vec![false; self.blocks.len()];
        while let Some(need) = needs.pop() {
            match need {
                Need::Word(Word::Value(id)) => {
                    let id = id as usize;
                    uses[id] += 1;
                    if uses[id] == 1 {
                        needs.push(Need::Block(home[id]));
                        needs.extend(self.values[id].0.operands().into_iter().map(Need::Word));
                        needs.extend(
                            incoming[id].iter().flat_map(|&(from, word)| [Need::Block(from), Need::Word(word)]),
                        );
                    }
                }
                Need::Block(id) if !is_block_live[id] => {
                    is_block_live[id] = true;
                    needs.extend(deciders[id].iter().copied().map(Need::Branch));
                }
                Need::Branch(id) if let (false, End::Branch(word, ..)) = (is_branch_live[id], &self.blocks[id].end) => {
                    is_branch_live[id] = true;
                    needs.extend([Need::Block(id), Need::Word(*word)]);
                }
                _ => {}
            }
        }
        Liveness { uses, is_block_live, is_branch_live }
    }
}
