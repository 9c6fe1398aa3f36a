//! Each operation as WebAssembly. Every method leaves its result on the operand stack, and gives the code to go on with.

use wasm_encoder::{BlockType, InstructionSink, MemArg, MemArgTarget, ValType};

use super::super::{Callee, Definition, Interval, Memory, Op, Table, Unary, Word};
use super::writer::{SCRATCH, Writer};

const WORD: BlockType = BlockType::Result(ValType::I64);

fn place(offset: u64, align: u32) -> MemArg {
    MemArg { offset, align, target: MemArgTarget::Memory(0), ordering: None }
}

impl Op {
    fn is_comparison(self) -> bool {
        (Op::Equal..=Op::NotBelow).contains(&self) || self >= Op::FloatEqual
    }
}

impl Writer<'_> {
    pub fn push(&mut self, word: Word) -> InstructionSink<'_> {
        let local = match word {
            Word::Const(value) => return self.with(|code| code.i64_const(value)),
            Word::Argument(index) => index.into(),
            Word::Scratch => SCRATCH,
            Word::Value(id) => self.homes[id as usize].0,
        };
        self.with(|code| code.local_get(local))
    }

    fn with(
        &mut self,
        write: impl for<'c, 'f> FnOnce(&'c mut InstructionSink<'f>) -> &'c mut InstructionSink<'f>,
    ) -> InstructionSink<'_> {
        let mut code = self.code();
        write(&mut code);
        code
    }

    fn push_two(&mut self, first: Word, second: Word) -> InstructionSink<'_> {
        self.push(first);
        self.push(second)
    }

    /// Whether the word is other than zero, in 32 bits. A comparison is made again, so that it can fuse with its branch.
    pub fn test(&mut self, word: Word) -> InstructionSink<'_> {
        match (word, self.unit.definition(word)) {
            (Word::Value(id), Definition::Binary(op, a, b))
                if op.is_comparison() && self.homes[id as usize].1 == self.block =>
            {
                self.compare(op, a, b);
            }
            _ => _ = self.push(word).i64_const(0).i64_ne(),
        }
        self.code()
    }

    fn push_address(&mut self, Memory { address, offset, bytes }: Memory) -> MemArg {
        self.push(address).i32_wrap_i64();
        // An instruction's own offset cannot be negative.
        if offset < 0 {
            self.code().i32_const(offset).i32_add();
        }
        place(offset.max(0) as u64, bytes.ilog2())
    }

    pub fn store(&mut self, memory: Memory, word: Word) {
        let place = self.push_address(memory);
        let mut code = self.push(word);
        match memory.bytes {
            1 => code.i64_store8(place),
            2 => code.i64_store16(place),
            _ => code.i64_store(place),
        };
    }

    fn load(&mut self, place: MemArg) {
        let mut code = self.code();
        match place.align {
            0 => code.i64_load8_u(place),
            1 => code.i64_load16_u(place),
            _ => code.i64_load(place),
        };
    }

    pub fn compute(&mut self, definition: Definition) -> InstructionSink<'_> {
        match definition {
            Definition::Parameter => unreachable!("jumps set the parameters"),
            Definition::Alias(word) => _ = self.push(word),
            Definition::Binary(op, a, b) if op.is_comparison() => _ = self.compare(op, a, b).i64_extend_i32_u(),
            Definition::Binary(op, a, b) => self.binary(op, a, b),
            Definition::Overflows(Op::Multiply, a, b) => self.product_overflows(a, b),
            Definition::Overflows(op, a, b) => self.sum_overflows(op, a, b),
            Definition::Unary(op, word) => self.unary(op, word),
            Definition::Select(condition, yes, no) => {
                self.push_two(yes, no);
                self.test(condition).select();
            }
            Definition::Entry(table, index) => {
                let (start, align) = match &*self.unit.tables[table] {
                    Table::Bytes(entries) => (entries.as_ptr().expose_provenance(), 0),
                    Table::Words(entries) => (entries.as_ptr().expose_provenance(), 3),
                };
                self.push(index).i32_wrap_i64().i32_const(align as i32).i32_shl();
                self.load(place(start as u64, align));
            }
            Definition::Load(memory) => {
                let place = self.push_address(memory);
                self.load(place);
            }
            Definition::Call(callee, arguments) => {
                arguments.into_iter().for_each(|argument| _ = self.push(argument));
                let mut code = self.code();
                match callee {
                    Callee::Address(place) | Callee::Harmless(place) => {
                        code.i32_const(place as i32).call_indirect(0, 0)
                    }
                    Callee::Function(index) => code.call(index as u32),
                };
            }
        }
        self.code()
    }

    fn push_operands(&mut self, op: Op, a: Word, b: Word) -> InstructionSink<'_> {
        for word in [a, b] {
            let mut code = self.push(word);
            if op.is_on_floats() {
                code.f64_reinterpret_i64();
            }
        }
        self.code()
    }

    fn compare(&mut self, op: Op, a: Word, b: Word) -> InstructionSink<'_> {
        let mut code = self.push_operands(op, a, b);
        match op {
            Op::Equal => code.i64_eq(),
            Op::NotEqual => code.i64_ne(),
            Op::Less => code.i64_lt_s(),
            Op::LessOrEqual => code.i64_le_s(),
            Op::Below => code.i64_lt_u(),
            Op::NotBelow => code.i64_ge_u(),
            Op::FloatEqual => code.f64_eq(),
            Op::FloatLess => code.f64_lt(),
            Op::FloatLessOrEqual => code.f64_le(),
            _ => unreachable!("{op:?} is no comparison"),
        };
        code
    }

    fn binary(&mut self, op: Op, a: Word, b: Word) {
        let are_natural = [a, b].iter().all(|&word| Interval::of_bits(63).covers(self.unit.range(word)));
        if matches!(op, Op::Min | Op::Max) {
            self.push_two(a, b);
        }
        let mut code = self.push_operands(op, a, b);
        match op {
            Op::Add => code.i64_add(),
            Op::Subtract => code.i64_sub(),
            Op::Multiply => code.i64_mul(),
            Op::Divide if are_natural => code.i64_div_u(),
            Op::Divide => code.i64_div_s(),
            Op::Remainder if are_natural => code.i64_rem_u(),
            Op::Remainder => code.i64_rem_s(),
            Op::And => code.i64_and(),
            Op::Or => code.i64_or(),
            Op::Xor => code.i64_xor(),
            Op::ShiftLeft => code.i64_shl(),
            Op::ShiftRight => code.i64_shr_u(),
            Op::ShiftRightSigned => code.i64_shr_s(),
            Op::Min => code.i64_lt_s().select(),
            Op::Max => code.i64_gt_s().select(),
            Op::FloatAdd => code.f64_add().i64_reinterpret_f64(),
            Op::FloatSubtract => code.f64_sub().i64_reinterpret_f64(),
            Op::FloatMultiply => code.f64_mul().i64_reinterpret_f64(),
            Op::FloatDivide => code.f64_div().i64_reinterpret_f64(),
            _ => unreachable!("{op:?} is a comparison"),
        };
    }

    /// A sum is below `a` just where `b` is negative, and a difference just where it is positive, unless it has wrapped.
    fn sum_overflows(&mut self, op: Op, a: Word, b: Word) {
        self.binary(op, a, b);
        self.push(a).i64_lt_s();
        let (less, more) = if op == Op::Add { (b, 0.into()) } else { (0.into(), b) };
        self.compare(Op::Less, less, more).i32_ne().i64_extend_i32_u();
    }

    /// By a division, but for the usual case of two factors that fit 32 bits.
    fn product_overflows(&mut self, a: Word, b: Word) {
        self.push(a).i64_const(1 << 31).i64_add();
        self.push(b).i64_const(1 << 31).i64_add().i64_or().i64_const(32).i64_shr_u().i64_eqz();
        self.push(a).i64_eqz().i32_or().if_(WORD).i64_const(0).else_();
        self.compare(Op::Equal, a, (-1).into()).if_(WORD);
        self.compare(Op::Equal, b, i64::MIN.into()).i64_extend_i32_u().else_();
        self.push_two(a, b).i64_mul();
        self.push(a).i64_div_s();
        self.push(b).i64_ne().i64_extend_i32_u().end().end();
    }

    fn unary(&mut self, op: Unary, word: Word) {
        let mut code = self.push(word);
        match op {
            Unary::Ones => code.i64_popcnt(),
            Unary::TrailingZeros => code.i64_ctz(),
            Unary::LeadingZeros => code.i64_clz(),
            Unary::ToFloat => code.f64_convert_i64_s().i64_reinterpret_f64(),
            Unary::FromFloat => code.f64_reinterpret_i64().i64_trunc_sat_f64_s(),
            Unary::FloatFloor => code.f64_reinterpret_i64().f64_floor().i64_reinterpret_f64(),
            Unary::FloatSqrt => code.f64_reinterpret_i64().f64_sqrt().i64_reinterpret_f64(),
        };
    }
}
