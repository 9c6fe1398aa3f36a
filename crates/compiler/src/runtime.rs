//! What compiled code has at run time: an arena, a count of steps, and the interpreter's operations as helpers.

use std::sync::Arc;

use hissho_base::activity::{self, Activity, Runner};
use hissho_base::{Result, Span, limits, memory};
use hissho_language::check::tree::FunctionId;
use hissho_language::interp::{Host, Machine};
use hissho_language::value::{Part, State, Value};

use super::ir::codegen::Executable;
use super::ir::{DONE, FAILED};
use super::types::codec::{self, HeapReader, HeapWriter};
use super::types::{Pool, Type};

/// Steps that compiled code may take at one position before it leaves the position to the interpreter.
pub const FUEL: i64 = limits::STEPS_AT_A_POSITION as i64;

/// Stack that recursion in compiled code may take. Queries start with twice as much.
const STACK_BYTES: usize = 1 << 20;

pub type Operation = Arc<dyn Fn(&mut Machine, &[Value]) -> Result<Value> + Send + Sync>;

/// A place in the code that calls a helper.
pub struct Site {
    pub operation: Operation,
    pub arguments: Vec<Type>,
    pub result: Type,
    /// The variant and the turn, without fields.
    pub context: Part,
    pub span: Span,
}

pub struct Routine {
    pub code: Arc<Code>,
    pub sites: Vec<Site>,
}

/// Machine code, with all that it points at.
pub struct Code {
    pub executable: Executable,
    pub _constants: Constants,
}

// SAFETY: neither the code nor its constants change once they are made, and each caller brings a runtime of its own.
unsafe impl Sync for Code {}
// SAFETY: the memory that it owns can be freed from any thread.
unsafe impl Send for Code {}

/// What code refers to by address.
#[derive(Default)]
pub struct Constants {
    lists: Vec<Box<[u64]>>,
    pub pools: Vec<Arc<Pool>>,
}

impl HeapWriter for Constants {
    fn put_words(&mut self, words: &[u64]) -> Option<u64> {
        self.lists.push(words.into());
        self.lists.last().map(|words| words.as_ptr().expose_provenance() as u64)
    }

    fn put_box(&mut self, _: &Value) -> Option<u64> {
        None
    }
}

/// The words of the [`Runtime`] that compiled code reads and writes.
#[derive(Clone, Copy)]
pub enum Register {
    ArenaStart,
    ArenaTop,
    ArenaEnd,
    /// The address of the settings, for code that a family shares.
    Inputs,
    /// The address of the word that says when to stop.
    Signal,
    /// How many boxed values are still needed.
    Boxes,
    Fuel,
    StackFloor,
    /// What an entry point gives besides its status.
    Result,
    /// Whether the `known` rules that gave the second result are assumed. It keeps the two results apart, since one wide load
    /// of both would stall on the stores that have just written them.
    IsAssumed,
    SecondResult,
    /// What a list of moves is wanted for: an id or -1, the bits of it that count, and the ending to stop at.
    OnlyMove,
    IdMask,
    Decisive,
    /// The most that `known` rules allow, where the second result is the least.
    UpperBound,
    /// The counts of a census.
    Nodes,
    Losses,
    Draws,
    Wins,
    /// The address of the [`Caller`].
    Caller,
}

/// Every function's first argument points here.
#[repr(C)]
pub struct Runtime {
    registers: [u64; Register::Caller as usize + 1],
    arena: Vec<u64>,
    boxes: Vec<Value>,
}

struct Caller<'a> {
    host: &'a dyn Host,
    sites: &'a [Site],
}

impl std::ops::Index<Register> for Runtime {
    type Output = u64;

    #[inline(always)]
    fn index(&self, register: Register) -> &u64 {
        &self.registers[register as usize]
    }
}

impl std::ops::IndexMut<Register> for Runtime {
    #[inline(always)]
    fn index_mut(&mut self, register: Register) -> &mut u64 {
        &mut self.registers[register as usize]
    }
}

impl Runtime {
    pub fn new() -> Runtime {
        let mut runtime = Runtime { registers: Default::default(), arena: Vec::new(), boxes: Vec::new() };
        runtime.resize_arena(1 << 9);
        runtime
    }

    fn resize_arena(&mut self, words: usize) {
        self.arena = vec![0; words];
        self[Register::ArenaStart] = self.arena.as_mut_ptr().expose_provenance() as u64;
        self[Register::ArenaTop] = self[Register::ArenaStart];
        self[Register::ArenaEnd] = self[Register::ArenaStart] + 8 * words as u64;
    }

    /// For a routine that calls itself, and so cannot do this at its start as the others do.
    #[inline(always)]
    pub fn reset(&mut self) {
        self.registers[Register::Boxes as usize..].fill(0);
        self[Register::ArenaTop] = self[Register::ArenaStart];
        self[Register::Fuel] = FUEL as u64;
    }

    /// Makes the arena larger if the last call ran out of it, and says whether it did.
    pub fn grow_arena(&mut self) -> bool {
        const MOST_WORDS: usize = 1 << 24;
        let words = 4 * self.arena.len();
        let grows = self[Register::ArenaTop] > self[Register::ArenaEnd]
            && words <= MOST_WORDS
            && memory::ensure(words, 16).is_ok();
        if grows {
            self.resize_arena(words);
        }
        grows
    }

    /// Runs a routine and gives its status.
    ///
    /// # Safety
    /// The arguments must be what this routine was written to take, and what they point at must be valid.
    #[inline(always)]
    pub unsafe fn call(&mut self, routine: &Routine, host: &dyn Host, arguments: [u64; 3]) -> i64 {
        let caller = Caller { host, sites: &routine.sites };
        self[Register::Caller] = (&raw const caller).expose_provenance() as u64;
        // SAFETY: by the caller's promise, and the helpers have their caller.
        unsafe { self.run(&routine.code, arguments) }
    }

    /// The same for code that calls no helper.
    ///
    /// # Safety
    /// As for [`Runtime::call`].
    #[inline(always)]
    pub unsafe fn run(&mut self, code: &Code, [a, b, c]: [u64; 3]) -> i64 {
        let here = 0u8;
        self[Register::StackFloor] = ((&raw const here).addr() as u64).saturating_sub(STACK_BYTES as u64);
        // SAFETY: the code touches only this runtime, its arena, the routine's constants and the arguments.
        unsafe { (code.executable.function)(std::ptr::from_mut(self).expose_provenance() as u64, a, b, c) }
    }

    /// The same, again with a larger arena for as long as that is what it lacks.
    ///
    /// # Safety
    /// As for [`Runtime::call`].
    pub unsafe fn call_with_room(&mut self, routine: &Routine, host: &dyn Host, arguments: [u64; 3]) -> i64 {
        loop {
            // SAFETY: by the caller's promise.
            let status = unsafe { self.call(routine, host, arguments) };
            if status != FAILED || !self.grow_arena() {
                return status;
            }
        }
    }

    fn help(&mut self, host: &dyn Host, site: &Site, scratch: *mut u64) -> Option<()> {
        // SAFETY: the code put the arguments' words in its scratch space, and decoding takes just those.
        let mut words = (0..).map(|at| unsafe { scratch.add(at).read() });
        let reader = Reader { host, context: &site.context, boxes: &self.boxes };
        let arguments = site.arguments.iter().map(|ty| codec::decode(&mut words, ty, &reader));
        let arguments = arguments.collect::<Option<smallvec::SmallVec<[Value; 4]>>>()?;
        let mut machine = Machine::at(host, site.context.clone()).with_steps(self[Register::Fuel].min(FUEL as u64));
        let result = (site.operation)(&mut machine, &arguments);
        self[Register::Fuel] = machine.steps_left();
        let mut words = Vec::new();
        codec::encode(&result.ok()?, &site.result, self, &mut words)?;
        // SAFETY: the scratch space was sized for the result too.
        unsafe { scratch.copy_from_nonoverlapping(words.as_ptr(), words.len()) };
        Some(())
    }
}

/// Does the operation of one site, on the words in `scratch`, and leaves its result there.
pub unsafe extern "C" fn helper(runtime: u64, site: u64, scratch: u64, _: u64) -> i64 {
    let runtime = std::ptr::with_exposed_provenance_mut::<Runtime>(runtime as usize);
    let scratch = std::ptr::with_exposed_provenance_mut(scratch as usize);
    // SAFETY: compiled code passes on the runtime that `Runtime::call` gave it, whose caller is still on the stack.
    let (runtime, caller) = unsafe {
        (&mut *runtime, &*std::ptr::with_exposed_provenance::<Caller>((&*runtime)[Register::Caller] as usize))
    };
    let site = &caller.sites[site as usize];
    let help =
        || activity::as_part_of(Activity::new(Runner::Helper, site.span), || runtime.help(caller.host, site, scratch));
    // A panic cannot unwind through machine code. The interpreter will meet it again.
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(help)).ok().flatten().map_or(FAILED, |()| DONE)
}

impl HeapWriter for Runtime {
    fn put_words(&mut self, words: &[u64]) -> Option<u64> {
        let address = self[Register::ArenaTop];
        self[Register::ArenaTop] += 8 * words.len() as u64;
        let start = (address - self[Register::ArenaStart]) as usize / 8;
        self.arena.get_mut(start..start + words.len())?.copy_from_slice(words);
        Some(address)
    }

    fn put_box(&mut self, value: &Value) -> Option<u64> {
        /// More would be garbage of a long loop, which the interpreter frees as it goes.
        const MOST_BOXES: u64 = 1 << 18;
        let index = Some(self[Register::Boxes]).filter(|&index| index < MOST_BOXES && !memory::is_tight())?;
        self.boxes.truncate(index as usize);
        self.boxes.push(value.clone());
        self[Register::Boxes] += 1;
        Some(index)
    }
}

/// Reads the words of values that compiled code or [`codec::encode`] made.
pub struct Reader<'a> {
    pub host: &'a dyn Host,
    pub context: &'a Part,
    pub boxes: &'a [Value],
}

/// # Safety
/// Unless `count` is 0, the address must be that of a live list of so many words.
pub unsafe fn words_at<'a>(address: u64, count: usize) -> &'a [u64] {
    if count == 0 {
        return &[];
    }
    // SAFETY: by the caller's promise.
    unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address as usize), count) }
}

impl HeapReader for Reader<'_> {
    fn words(&self, address: u64, count: usize) -> Option<&[u64]> {
        // SAFETY: a list's words point into the arena or into constants, and neither moves while they are read.
        Some(unsafe { words_at(address, count) })
    }

    fn boxed(&self, index: u64) -> Option<Value> {
        self.boxes.get(index as usize).cloned()
    }

    fn closure(&self, function: FunctionId, mut parts: Vec<Value>) -> Option<Value> {
        let fields = parts.split_off(self.host.world().program.functions[function].captures.len());
        let context = self.context.with(State { fields, turn: self.context.state.turn });
        Some(Machine::at(self.host, context).closure(function, parts))
    }
}
