//! The clean-ups that Cranelift leaves undone: it keeps dead code, tests a condition again after
//! a join that already decided it, and never turns a branch into a selection.

use super::{BlockId, Definition, End, Instruction, Op, Unit, Word};

/// A branch becomes a selection if its arms have at most so many operations. With more, what follows waits longer for
/// the selection than it would for a wrong guess.
const CHEAP_ARMS: usize = 1;

impl Definition {
    pub(super) fn operands(&self) -> Vec<Word> {
        match *self {
            Definition::Parameter => Vec::new(),
            Definition::Alias(a) | Definition::Unary(_, a) | Definition::Entry(_, a) => vec![a],
            Definition::Binary(_, a, b) | Definition::Overflows(_, a, b) => vec![a, b],
            Definition::Select(a, b, c) => vec![a, b, c],
            Definition::Load(memory) => vec![memory.address],
            Definition::Call(_, arguments) => arguments.to_vec(),
        }
    }
}

impl End {
    pub(super) fn successors(&self) -> Vec<BlockId> {
        match *self {
            End::Jump(to, _) => vec![to],
            End::Branch(_, yes, no) => vec![yes, no],
            End::Fail | End::Return(_) => Vec::new(),
        }
    }
}

impl Unit {
    /// The blocks that can be reached from `entry`, each after those that dominate it.
    pub(super) fn order(&self, entry: BlockId) -> Vec<BlockId> {
        let mut order = Vec::new();
        let mut is_seen = vec![false; self.blocks.len()];
        let mut stack = vec![entry];
        while let Some(block) = stack.pop() {
            if !std::mem::replace(&mut is_seen[block], true) {
                order.push(block);
                stack.extend(self.blocks[block].end.successors().into_iter().rev());
            }
        }
        order
    }

    /// `may_skip` says which blocks a jump may be led past.
    pub(super) fn tidy(&mut self, entry: BlockId, may_skip: &dyn Fn(BlockId) -> bool) {
        let uses = self.drop_dead_code(&self.order(entry));
        for block in self.order(entry) {
            self.thread_jump(block, &uses, may_skip);
        }
        let order = self.order(entry);
        let mut predecessors = vec![0; self.blocks.len()];
        order.iter().flat_map(|&block| self.blocks[block].end.successors()).for_each(|to| predecessors[to] += 1);
        for &block in order.iter().rev() {
            self.select_in_place_of_branch(block, &predecessors);
        }
    }

    /// Skips the empty blocks after this one whose outcome its jump already decides.
    fn thread_jump(&mut self, block: BlockId, uses: &[usize], may_skip: &dyn Fn(BlockId) -> bool) {
        // The bound is for an endless loop that does nothing.
        for _ in 0..32 {
            let End::Jump(to, arguments) = &self.blocks[block].end else { return };
            let next = &self.blocks[*to];
            let passed = |word: &Word| match next.parameters.iter().position(|&id| *word == Word::Value(id)) {
                Some(at) => arguments[at],
                None => *word,
            };
            let read = match &next.end {
                End::Jump(_, words) => &words[..],
                End::Branch(word, ..) => std::slice::from_ref(word),
                End::Fail | End::Return(_) => return,
            };
            let is_read_only_here =
                |&id: &u32| uses[id as usize] == read.iter().filter(|it| **it == Word::Value(id)).count();
            if !may_skip(*to) || !next.instructions.is_empty() || !next.parameters.iter().all(is_read_only_here) {
                return;
            }
            self.blocks[block].end = match next.end {
                // Only constants are passed on, so that the counts of uses stay true.
                End::Jump(onward, _) if read.iter().all(|it| passed(it).known().is_some()) => {
                    End::Jump(onward, read.iter().map(passed).collect())
                }
                End::Branch(word, yes, no) if let Some(truth) = passed(&word).known() => {
                    End::Jump(if truth != 0 { yes } else { no }, Vec::new())
                }
                _ => return,
            };
        }
    }

    fn select_in_place_of_branch(&mut self, block: BlockId, predecessors: &[usize]) {
        let End::Branch(condition, yes, no) = self.blocks[block].end else { return };
        let (End::Jump(to, if_yes), End::Jump(other, if_no)) =
            (self.blocks[yes].end.clone(), self.blocks[no].end.clone())
        else {
            return;
        };
        let arms = [self.blocks[yes].instructions.clone(), self.blocks[no].instructions.clone()].concat();
        let is_harmless = |instruction: &Instruction| match instruction {
            Instruction::Define(id) => !matches!(
                self.values[*id as usize].0,
                Definition::Load(_)
                    | Definition::Entry(..)
                    | Definition::Call(..)
                    | Definition::Binary(Op::Divide | Op::Remainder, ..)
            ),
            _ => false,
        };
        let is_private = |arm: BlockId| predecessors[arm] == 1 && !self.blocks[arm].is_cold;
        if to == other && is_private(yes) && is_private(no) && arms.len() <= CHEAP_ARMS && arms.iter().all(is_harmless)
        {
            // What was known may be gone, or no longer where it was.
            self.facts.truncate(0);
            self.current = block;
            self.blocks[block].instructions.extend(arms);
            let selected = if_yes.into_iter().zip(if_no).map(|(yes, no)| self.select(condition, yes, no)).collect();
            self.blocks[block].end = End::Jump(to, selected);
        }
    }
}
