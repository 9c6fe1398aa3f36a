//! Hands a [`Unit`] to Cranelift, and owns the machine code that comes back.

use std::sync::LazyLock;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{
    self, AbiParam, BlockArg, InstBuilder, MemFlagsData, Signature, StackSlot, StackSlotData, StackSlotKind,
};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module};

use super::{
    ARGUMENTS, BlockId, Callee, Definition, End, FAILED, Instruction, Interval, Memory, Op, Table, Unary, Unit, Word,
};

pub type Function = unsafe extern "C" fn(u64, u64, u64, u64) -> i64;

/// Machine code, which is freed when this is dropped.
pub struct Executable {
    module: Option<JITModule>,
    _tables: Vec<std::sync::Arc<Table>>,
    /// The unit's first function.
    pub function: Function,
}

impl Drop for Executable {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: the code is called only through a borrow of this handle, so none of it is running.
            unsafe { module.free_memory() }
        }
    }
}

fn host(opt_level: &str) -> Result<OwnedTargetIsa, String> {
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    let choices = [
        ("opt_level", opt_level),
        ("enable_verifier", verifies),
        ("unwind_info", "false"),
        ("is_pic", "false"),
        // A frame can be larger than the page that guards the stack.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    for (name, value) in choices {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    cranelift_native::builder()?.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())
}

pub fn generate(mut unit: Unit) -> Result<Executable, String> {
    static OPTIMISING: LazyLock<Result<OwnedTargetIsa, String>> = LazyLock::new(|| host("speed"));
    // The optimiser would move operations away from their marks.
    let isa = if unit.place.is_some() { host("none") } else { OPTIMISING.clone() }?;
    let mut module = JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names()));
    let mut signature = module.make_signature();
    signature.params = vec![AbiParam::new(I64); ARGUMENTS];
    signature.returns = vec![AbiParam::new(I64)];
    let ids =
        unit.entries.iter().map(|_| module.declare_anonymous_function(&signature).map_err(|error| error.to_string()));
    let ids = ids.collect::<Result<Vec<_>, _>>()?;
    let mut context = module.make_context();
    let mut builder_context = FunctionBuilderContext::new();
    for (&id, entry) in ids.iter().zip(unit.entries.clone()) {
        unit.tidy(entry, &|_| true);
        context.func.signature = signature.clone();
        let builder = FunctionBuilder::new(&mut context.func, &mut builder_context);
        Translator::translate(&unit, entry, builder, &mut module, &ids, &signature);

        module.define_function(id, &mut context).map_err(|error| format!("{error:?}"))?;
        module.clear_context(&mut context);
    }
    module.finalize_definitions().map_err(|error| error.to_string())?;
    // SAFETY: the function was defined with this signature, in the platform's C convention.
    let function = unsafe { std::mem::transmute::<*const u8, Function>(module.get_finalized_function(ids[0])) };
    Ok(Executable { module: Some(module), _tables: unit.tables.into_iter().collect(), function })
}

struct Translator<'a> {
    unit: &'a Unit,
    builder: FunctionBuilder<'a>,
    module: &'a mut JITModule,
    functions: &'a [FuncId],
    signature: &'a Signature,
    values: Vec<Option<ir::Value>>,
    blocks: Vec<Option<ir::Block>>,
    arguments: Vec<ir::Value>,
    scratch: Option<StackSlot>,
    failure: ir::Block,
}

impl<'a> Translator<'a> {
    fn translate(
        unit: &'a Unit,
        entry: BlockId,
        mut builder: FunctionBuilder<'a>,
        module: &'a mut JITModule,
        functions: &'a [FuncId],
        signature: &'a Signature,
    ) {
        let start = builder.create_block();
        let failure = builder.create_block();
        builder.append_block_params_for_function_params(start);
        let arguments = builder.block_params(start).to_vec();
        let values = vec![None; unit.values.len()];
        let blocks = vec![None; unit.blocks.len()];
        let mut this = Translator {
            unit,
            builder,
            module,
            functions,
            signature,
            values,
            blocks,
            arguments,
            scratch: None,
            failure,
        };
        this.builder.switch_to_block(start);
        this.end(&End::Jump(entry, Vec::new()));
        for id in unit.order(entry) {
            let block = this.block(id);
            this.builder.switch_to_block(block);
            let instructions = unit.blocks[id]
                .instructions
                .chunk_by(|a, b| matches!((a, b), (Instruction::Mark(_), Instruction::Mark(_))));
            instructions.for_each(|run| this.instruction(run[run.len() - 1]));
            this.end(&unit.blocks[id].end);
        }
        this.builder.switch_to_block(failure);
        this.builder.set_cold_block(failure);
        this.end(&End::Return(Word::Const(FAILED)));
        this.builder.seal_all_blocks();
        this.builder.finalize(this.module.target_config());
    }

    fn block(&mut self, id: BlockId) -> ir::Block {
        *self.blocks[id].get_or_insert_with(|| {
            let block = self.builder.create_block();
            let written = &self.unit.blocks[id];
            for &parameter in &written.parameters {
                self.values[parameter as usize] = Some(self.builder.append_block_param(block, I64));
            }
            if written.is_cold || matches!(written.end, End::Fail) {
                self.builder.set_cold_block(block);
            }
            block
        })
    }

    fn word(&mut self, word: Word) -> ir::Value {
        match word {
            Word::Const(value) => self.builder.ins().iconst(I64, value),
            Word::Argument(index) => self.arguments[usize::from(index)],
            Word::Value(id) => self.values[id as usize].expect("a definition dominates its uses"),
            Word::Scratch => {
                let data =
                    StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * self.unit.scratch_words.max(1) as u32, 3);
                let slot = *self.scratch.get_or_insert_with(|| self.builder.create_sized_stack_slot(data));
                self.builder.ins().stack_addr(I64, slot, 0)
            }
        }
    }

    fn end(&mut self, end: &End) {
        match end {
            End::Fail => self.builder.ins().jump(self.failure, &[]),
            End::Jump(to, words) => {
                let to = self.block(*to);
                let arguments = words.iter().map(|&it| self.word(it).into()).collect::<Vec<BlockArg>>();
                self.builder.ins().jump(to, &arguments)
            }
            End::Branch(condition, yes, no) => {
                let condition = self.word(*condition);
                let yes = self.block(*yes);
                let no = self.block(*no);
                self.builder.ins().brif(condition, yes, &[], no, &[])
            }
            End::Return(status) => {
                if self.unit.place.is_some() {
                    self.instruction(Instruction::Mark(0));
                }
                let status = self.word(*status);
                self.builder.ins().return_(&[status])
            }
        };
    }

    fn instruction(&mut self, instruction: Instruction) {
        match instruction {
            Instruction::Define(id) => {
                self.values[id as usize] = Some(self.definition(self.unit.values[id as usize].0))
            }
            Instruction::Store(Memory { address, offset, bytes }, word) => {
                let address = self.word(address);
                let value = self.word(word);
                let flags = MemFlagsData::trusted();
                match bytes {
                    1 => self.builder.ins().istore8(flags, value, address, offset),
                    2 => self.builder.ins().istore16(flags, value, address, offset),
                    _ => self.builder.ins().store(flags, value, address, offset),
                };
            }
            Instruction::Mark(place) => {
                let address = self.unit.place.map_or(0, |(address, _)| address as i64);
                self.instruction(Instruction::Store(Memory::word(address.into(), 0), (place as i64).into()));
            }
            Instruction::FailIf(condition) => {
                let condition = self.word(condition);
                let next = self.builder.create_block();
                self.builder.ins().brif(condition, self.failure, &[], next, &[]);
                self.builder.switch_to_block(next);
            }
        }
    }

    fn definition(&mut self, definition: Definition) -> ir::Value {
        match definition {
            Definition::Parameter => unreachable!("parameters are made with their block"),
            Definition::Alias(word) => self.word(word),
            Definition::Binary(op, a, b) if op.is_on_floats() => self.on_floats(op, a, b),
            Definition::Binary(op, a, b) => self.binary(op, a, b),
            Definition::Overflows(op, a, b) => {
                let a = self.word(a);
                let b = self.word(b);
                let (_, overflows) = match op {
                    Op::Add => self.builder.ins().sadd_overflow(a, b),
                    Op::Subtract => self.builder.ins().ssub_overflow(a, b),
                    _ => self.builder.ins().smul_overflow(a, b),
                };
                self.builder.ins().uextend(I64, overflows)
            }
            Definition::Unary(op, word) => self.unary(op, word),
            Definition::Entry(table, index) => self.entry(&self.unit.tables[table], index),
            Definition::Select(condition, yes, no) => {
                let [condition, yes, no] = [condition, yes, no].map(|word| self.word(word));
                self.builder.ins().select(condition, yes, no)
            }
            Definition::Load(Memory { address, offset, bytes }) => {
                let address = self.word(address);
                let flags = MemFlagsData::trusted();
                match bytes {
                    1 => self.builder.ins().uload8(I64, flags, address, offset),
                    2 => self.builder.ins().uload16(I64, flags, address, offset),
                    _ => self.builder.ins().load(I64, flags, address, offset),
                }
            }
            Definition::Call(callee, arguments) => self.call(callee, arguments),
        }
    }

    fn entry(&mut self, table: &Table, index: Word) -> ir::Value {
        let (start, scale) = match table {
            Table::Bytes(entries) => (entries.as_ptr().expose_provenance(), 0),
            Table::Words(entries) => (entries.as_ptr().expose_provenance(), 3),
        };
        let [start, index, scale] = [(start as i64).into(), index, scale.into()].map(|word| self.word(word));
        let offset = self.builder.ins().ishl(index, scale);
        let address = self.builder.ins().iadd(start, offset);
        let flags = MemFlagsData::trusted().with_readonly();
        match table {
            Table::Bytes(_) => self.builder.ins().uload8(I64, flags, address, 0),
            Table::Words(_) => self.builder.ins().load(I64, flags, address, 0),
        }
    }

    fn float(&mut self, word: Word) -> ir::Value {
        let bits = self.word(word);
        self.builder.ins().bitcast(F64, MemFlagsData::new(), bits)
    }

    fn unary(&mut self, op: Unary, word: Word) -> ir::Value {
        let takes_float = matches!(op, Unary::FromFloat | Unary::FloatFloor | Unary::FloatSqrt);
        let value = if takes_float { self.float(word) } else { self.word(word) };
        let emit = self.builder.ins();
        let float = match op {
            Unary::Ones => return emit.popcnt(value),
            Unary::TrailingZeros => return emit.ctz(value),
            Unary::LeadingZeros => return emit.clz(value),
            Unary::FromFloat => return emit.fcvt_to_sint_sat(I64, value),
            Unary::ToFloat => emit.fcvt_from_sint(F64, value),
            Unary::FloatFloor => emit.floor(value),
            Unary::FloatSqrt => emit.sqrt(value),
        };
        self.builder.ins().bitcast(I64, MemFlagsData::new(), float)
    }

    fn on_floats(&mut self, op: Op, a: Word, b: Word) -> ir::Value {
        let a = self.float(a);
        let b = self.float(b);
        let emit = self.builder.ins();
        let result = match op {
            Op::FloatAdd => emit.fadd(a, b),
            Op::FloatSubtract => emit.fsub(a, b),
            Op::FloatMultiply => emit.fmul(a, b),
            Op::FloatDivide => emit.fdiv(a, b),
            Op::FloatEqual => emit.fcmp(FloatCC::Equal, a, b),
            Op::FloatLess => emit.fcmp(FloatCC::LessThan, a, b),
            _ => emit.fcmp(FloatCC::LessThanOrEqual, a, b),
        };
        if self.builder.func.dfg.value_type(result) == F64 {
            self.builder.ins().bitcast(I64, MemFlagsData::new(), result)
        } else {
            self.builder.ins().uextend(I64, result)
        }
    }

    fn call(&mut self, callee: Callee, arguments: [Word; ARGUMENTS]) -> ir::Value {
        let arguments = arguments.map(|word| self.word(word));
        let call = match callee {
            Callee::Address(address) | Callee::Harmless(address) => {
                let signature = self.builder.import_signature(self.signature.clone());
                let address = self.word(Word::Const(address as i64));
                self.builder.ins().call_indirect(signature, address, &arguments)
            }
            Callee::Function(index) => {
                let function = self.module.declare_func_in_func(self.functions[index], self.builder.func);
                // Beside huge tables, two pieces of code may lie more than 2 GB apart.
                self.builder.func.dfg.ext_funcs[function].colocated = false;
                self.builder.ins().call(function, &arguments)
            }
        };
        self.builder.inst_results(call)[0]
    }

    fn binary(&mut self, op: Op, a: Word, b: Word) -> ir::Value {
        let are_natural = self.unit.range(a).low >= 0 && self.unit.range(b).low >= 0;
        let are_narrow = [a, b].iter().all(|&word| Interval::of_bits(32).covers(self.unit.range(word)));
        let is_narrow_division = are_narrow && b.known().is_none() && matches!(op, Op::Divide | Op::Remainder);
        let a = self.word(a);
        let b = self.word(b);
        // Many processors divide far sooner in 32 bits.
        if is_narrow_division {
            let [a, b] = [a, b].map(|value| self.builder.ins().ireduce(I32, value));
            let result = if op == Op::Divide { self.builder.ins().udiv(a, b) } else { self.builder.ins().urem(a, b) };
            return self.builder.ins().uextend(I64, result);
        }
        let emit = self.builder.ins();
        let code = match op {
            Op::Add => return emit.iadd(a, b),
            Op::Subtract => return emit.isub(a, b),
            Op::Multiply => return emit.imul(a, b),
            Op::Divide => return if are_natural { emit.udiv(a, b) } else { emit.sdiv(a, b) },
            Op::Remainder => return if are_natural { emit.urem(a, b) } else { emit.srem(a, b) },
            Op::And => return emit.band(a, b),
            Op::Or => return emit.bor(a, b),
            Op::Xor => return emit.bxor(a, b),
            Op::ShiftLeft => return emit.ishl(a, b),
            Op::ShiftRight => return emit.ushr(a, b),
            Op::ShiftRightSigned => return emit.sshr(a, b),
            Op::Min => return emit.smin(a, b),
            Op::Max => return emit.smax(a, b),
            Op::Equal => IntCC::Equal,
            Op::NotEqual => IntCC::NotEqual,
            Op::Less => IntCC::SignedLessThan,
            Op::LessOrEqual => IntCC::SignedLessThanOrEqual,
            Op::Below => IntCC::UnsignedLessThan,
            Op::NotBelow => IntCC::UnsignedGreaterThanOrEqual,
            _ => unreachable!("{op:?} is on floats"),
        };
        let truth = emit.icmp(code, a, b);
        self.builder.ins().uextend(I64, truth)
    }
}
