//! One function as WebAssembly: its locals, its frame and its jumps.

use hissho_base::memory::with_stack;
use wasm_encoder::{BlockType, Function, InstructionSink, ValType};

use super::super::{ARGUMENTS, BlockId, Callee, Definition, End, FAILED, Instruction, Unit, Word};
use super::flow::Flow;

const STACK_POINTER: u32 = 0;
/// The local that holds the address of the scratch words.
pub(super) const SCRATCH: u32 = ARGUMENTS as u32;

/// What a `br` out of a construct leads to.
#[derive(Clone, Copy, PartialEq)]
enum Label {
    Head(BlockId),
    Join(BlockId),
    Failure,
    Nothing,
}

pub struct Writer<'a> {
    pub unit: &'a Unit,
    flow: &'a Flow,
    /// For each value, its local and the block that defines it.
    pub homes: Vec<(u32, BlockId)>,
    pub block: BlockId,
    labels: Vec<Label>,
    frame_bytes: i32,
    function: Function,
}

impl Unit {
    fn words_read_in(&self, block: BlockId) -> Vec<Word> {
        let block = &self.blocks[block];
        let read = |instruction: &Instruction| match *instruction {
            Instruction::Define(id) => self.values[id as usize].0.operands(),
            Instruction::Store(memory, word) => vec![memory.address, word],
            Instruction::FailIf(word) => vec![word],
            Instruction::Mark(_) => Vec::new(),
        };
        let at_end = match &block.end {
            End::Fail => &[],
            End::Jump(_, words) => &words[..],
            End::Branch(word, ..) | End::Return(word) => std::slice::from_ref(word),
        };
        block.instructions.iter().flat_map(read).chain(at_end.iter().copied()).collect()
    }

    fn values_defined_in(&self, block: BlockId) -> impl Iterator<Item = usize> {
        let defined = |instruction: &Instruction| {
            if let Instruction::Define(id) = *instruction { Some(id as usize) } else { None }
        };
        self.blocks[block].instructions.iter().filter_map(defined)
    }
}

/// Values that no other block reads share their locals with those of other blocks. Also gives how many locals there are.
fn homes(unit: &Unit, flow: &Flow) -> (Vec<(u32, BlockId)>, u32) {
    let mut homes = vec![(0, BlockId::MAX); unit.values.len()];
    flow.order.iter().for_each(|&block| unit.values_defined_in(block).for_each(|id| homes[id].1 = block));
    let mut count = SCRATCH + 1;
    for &block in &flow.order {
        let parameters = unit.blocks[block].parameters.iter().map(|&id| Word::Value(id));
        for word in parameters.chain(unit.words_read_in(block)) {
            if let Word::Value(id) = word
                && let (local @ 0, owner) = &mut homes[id as usize]
                && *owner != block
            {
                *local = count;
                count += 1;
            }
        }
    }
    let shared_from = count;
    for &block in &flow.order {
        let own: Vec<_> = unit.values_defined_in(block).filter(|&id| homes[id].0 == 0).collect();
        count = count.max(shared_from + own.len() as u32);
        own.into_iter().zip(shared_from..).for_each(|(id, local)| homes[id].0 = local);
    }
    (homes, count)
}

/// Recursion is bounded by the stack in memory. The engine's own stack is smaller and cannot be asked how full it is, so
/// a frame in memory is made several times as large as its frame there.
fn frame_bytes(unit: &Unit, flow: &Flow, locals: u32) -> i32 {
    if !flow.order.iter().any(|&block| unit.words_read_in(block).contains(&Word::Scratch)) {
        return 0;
    }
    let recurs = unit.values.iter().any(|value| matches!(value.0, Definition::Call(Callee::Function(_), _)));
    let padding = if recurs { 4 * (8 * locals as usize + 256) } else { 0 };
    (8 * unit.scratch_words.max(1) + padding).next_multiple_of(16) as i32
}

pub fn function(unit: &Unit, flow: &Flow) -> Function {
    let (homes, locals) = homes(unit, flow);
    let frame_bytes = frame_bytes(unit, flow, locals);
    let function = Function::new([(locals - SCRATCH, ValType::I64)]);
    let entry = flow.order[0];
    let mut writer = Writer { unit, flow, homes, block: entry, labels: Vec::new(), frame_bytes, function };
    if frame_bytes > 0 {
        writer.move_stack(-frame_bytes);
        writer.code().global_get(STACK_POINTER).i64_extend_i32_u().local_set(SCRATCH);
    }
    writer.code().block(BlockType::Empty);
    writer.within(Label::Failure, |writer| writer.subtree(entry));
    writer.finish(FAILED.into());
    writer.code().end();
    writer.function
}

impl Writer<'_> {
    pub fn code(&mut self) -> InstructionSink<'_> {
        self.function.instructions()
    }

    fn move_stack(&mut self, bytes: i32) {
        self.code().global_get(STACK_POINTER).i32_const(bytes).i32_add().global_set(STACK_POINTER);
    }

    fn finish(&mut self, status: Word) {
        if self.frame_bytes > 0 {
            self.move_stack(self.frame_bytes);
        }
        self.push(status).return_();
    }

    /// Fills and ends the construct that has just been begun.
    fn within(&mut self, label: Label, write: impl FnOnce(&mut Self)) {
        self.labels.push(label);
        with_stack(|| write(self));
        self.labels.pop();
        self.code().end();
    }

    fn depth_of(&self, label: Label) -> u32 {
        self.labels.iter().rev().position(|&it| it == label).expect("a jump stays within its dominator's code") as u32
    }

    /// A block and all that it dominates. No run falls out of the end of this code.
    fn subtree(&mut self, block: BlockId) {
        let joins = self.flow.joins_below(block);
        if self.flow.is_loop_head(block) {
            self.code().loop_(BlockType::Empty);
            self.within(Label::Head(block), |writer| writer.before_joins(block, joins));
        } else {
            with_stack(|| self.before_joins(block, joins));
        }
    }

    fn before_joins(&mut self, block: BlockId, joins: &[BlockId]) {
        let Some((&last, earlier)) = joins.split_last() else { return self.body(block) };
        self.code().block(BlockType::Empty);
        self.within(Label::Join(last), |writer| writer.before_joins(block, earlier));
        self.subtree(last);
    }

    fn body(&mut self, block: BlockId) {
        let written = &self.unit.blocks[block];
        self.block = block;
        for &instruction in &written.instructions {
            match instruction {
                Instruction::Define(id) => {
                    let local = self.homes[id as usize].0;
                    self.compute(self.unit.values[id as usize].0).local_set(local);
                }
                Instruction::Store(memory, word) => self.store(memory, word),
                Instruction::FailIf(condition) => {
                    let depth = self.depth_of(Label::Failure);
                    self.test(condition).br_if(depth);
                }
                // A profile needs a second thread.
                Instruction::Mark(_) => {}
            }
        }
        match &written.end {
            End::Fail => self.leave_to(Label::Failure),
            End::Return(status) => self.finish(*status),
            End::Jump(to, words) => self.jump(block, *to, words),
            End::Branch(condition, yes, no) => {
                self.test(*condition).if_(BlockType::Empty);
                self.within(Label::Nothing, |writer| writer.jump(block, *yes, &[]));
                self.jump(block, *no, &[]);
            }
        }
    }

    fn leave_to(&mut self, label: Label) {
        let depth = self.depth_of(label);
        self.code().br(depth);
    }

    fn jump(&mut self, from: BlockId, to: BlockId, words: &[Word]) {
        // All are read before any is written, since a loop may hand its parameters round.
        for &word in words {
            self.push(word);
        }
        for &parameter in self.unit.blocks[to].parameters.iter().rev() {
            let local = self.homes[parameter as usize].0;
            self.code().local_set(local);
        }
        if self.flow.goes_back(from, to) {
            self.leave_to(Label::Head(to));
        } else if self.flow.is_join(to) {
            self.leave_to(Label::Join(to));
        } else {
            self.subtree(to);
        }
    }
}
