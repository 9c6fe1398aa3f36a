//! Lowers one variant's rules to words by partial evaluation: it runs them on what is known before play.
//!
//! It walks the same tree as the interpreter, with a [`Val`] in place of each value. Constants fold, functions are
//! inlined, short loops unroll, and each turn gets its own code. One rule keeps this simple and safe: **code may fail
//! at any time, for any reason**, since the interpreter then repeats that position. So it has to be right only where it
//! succeeds, and never words an error. What has no form of its own here calls the interpreter's operation as a helper,
//! so coverage is whole and only speed varies.

mod access;
mod apply;
mod bits;
mod boards;
mod builtins;
mod calls;
mod choices;
mod coerce;
mod compare;
mod connectivity;
mod control;
mod divisors;
pub mod entries;
mod expressions;
mod floats;
mod fractions;
mod grids;
pub mod guide;
mod integers;
mod interchange;
mod iterate;
pub mod kernel;
mod keys;
mod lemmas;
mod lists;
mod loops;
mod maps;
mod masks;
mod packed;
mod pools;
mod ranges;
mod recursion;
mod reductions;
mod rules;
mod sequences;
mod sets;
mod sieves;
mod sorting;
mod statements;
mod subsets;
mod terms;
mod text;
mod uses;
mod val;
pub mod walks;

use std::rc::Rc;

use hissho_base::activity::{self, Activity, Runner};
use hissho_base::{Diagnostic, Result, Span, mistake};
use hissho_language::check::tree::{Game, Program};
use hissho_language::interp::Host;
use hissho_language::value::{Part, State};

use super::ir::{self, Interval, Memory, Unit, Word, codegen};
use super::runtime::{Code, Constants, Register, Routine, Site};
use super::types::Type;
use control::{Arrivals, Env, Label};
pub use terms::Precomputed;
use val::Val;

/// Operations and blocks in one routine. Cranelift takes some seconds for this many.
const MOST_CODE: usize = 150_000;

const RUNTIME: Word = Word::Argument(0);

enum Stop {
    /// No run gets past this point: it has jumped, or it fails.
    Diverged,
    TooLarge,
    Refused(Diagnostic),
}

type Flow<T = Val> = Result<T, Stop>;

impl From<ir::Diverged> for Stop {
    fn from(_: ir::Diverged) -> Stop {
        Stop::Diverged
    }
}

/// Where the code in hand finds its variables, and where it jumps to.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// The slot of the frame's first local.
    frame: usize,
    /// The slot of the first field. The gain and `again` follow the last.
    state: usize,
    turn: usize,
    on_break: Option<Label>,
    on_continue: Option<Label>,
    on_return: Option<Label>,
    /// Where an illegal move goes, and one that has been given to the sink.
    next_move: Option<Label>,
    /// The slot that says whether any move was legal.
    has_moved: usize,
    /// Whether a loop that starts here goes through a move's arguments.
    lists_moves: bool,
    /// The id of the move being made, as far as its arguments go, where the sink wants ids.
    move_id: Option<Word>,
    inlined_calls: usize,
    /// Whether this code is only a pattern, from which code for all members of a set is made.
    is_sliced: bool,
    /// How many copies of this code unrolling has made.
    copies: usize,
    /// At most how often this code runs for each step that is charged.
    rounds: u64,
}

struct Lowerer<'a> {
    host: &'a dyn Host,
    program: &'a Program,
    game: &'a Game,
    /// The variant, with no fields.
    context: Part,
    /// The types of the parameters and constants, if the code is for a whole family. Then the interpreter must run
    /// none of the game's functions, since it would read those of `context`.
    family: Option<&'a [Type]>,
    ir: Unit,
    sites: Vec<Site>,
    constants: Constants,
    env: Env,
    scope: Scope,
    labels: Vec<Arrivals>,
    guesses: loops::Guesses,
    recursions: Vec<recursion::Recursion>,
    sink: Option<Rc<dyn rules::Sink>>,
    span: Span,
    most_copies: usize,
    /// How many places so far take from the arena or make boxes.
    allocations: usize,
    uses_fuel: bool,

    terms: terms::Terms,
    line_watch: Option<guide::LineWatch>,
    style: Style,
    precomputed: &'a Precomputed,
}

/// What a caller may choose about the code.
#[derive(Clone, Copy, Default)]
pub struct Style {
    /// Bold code counts on what is likely, such as that a list's next item fits its others' type, and fails otherwise.
    /// This is for where that has turned out wrong.
    pub is_wary: bool,
}

/// One variant, to be compiled in one way.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub host: &'a dyn Host,
    pub part: &'a Part,
    pub style: Style,
    pub precomputed: &'a Precomputed,
}

/// Compiles the function that `write` lowers. If it comes out too large, it is lowered again without unrolling.
fn compile(job: Job, write: &dyn Fn(&mut Lowerer) -> Flow<()>) -> Result<Routine> {
    compile_for(job, None, write)
}

fn compile_for(job: Job, family: Option<&[Type]>, write: &dyn Fn(&mut Lowerer) -> Flow<()>) -> Result<Routine> {
    let span = job.host.world().game(&job.part.variant).span;
    activity::as_part_of(Activity::new(Runner::Compiler, span), || lower_and_generate(job, family, write))
}

fn lower_and_generate(
    Job { host, part, style, precomputed }: Job,
    family: Option<&[Type]>,
    write: &dyn Fn(&mut Lowerer) -> Flow<()>,
) -> Result<Routine> {
    let program = &host.world().program;
    let game = host.world().game(&part.variant);
    for most_copies in [64, 1] {
        let mut lowerer = Lowerer {
            host,
            program,
            game,
            context: part.with(State::default()),
            family,
            ir: Unit::default(),
            sites: Vec::new(),
            constants: Constants::default(),
            env: Env::default(),
            scope: Scope { copies: 1, rounds: 1, ..Scope::default() },
            labels: Vec::new(),
            guesses: loops::Guesses::default(),
            recursions: Vec::new(),
            sink: None,
            span: game.span,
            most_copies,
            allocations: 0,
            uses_fuel: false,

            terms: terms::Terms::default(),
            line_watch: None,
            style,
            precomputed,
        };
        lowerer.ir.new_function();
        lowerer.ir.place = activity::profile_address().map(|address| (address, 0));
        lowerer.move_to(game.span);
        match write(&mut lowerer) {
            Err(Stop::TooLarge) => continue,
            Err(Stop::Refused(reason)) => return Err(reason),
            Ok(()) | Err(Stop::Diverged) => {}
        }
        let executable =
            codegen::generate(lowerer.ir).map_err(|cause| mistake!("no code was generated: {cause}").at(game.span))?;
        for site in &lowerer.sites {
            activity::note_choice(|| {
                format!("a helper does `{}`", program.text(site.span).lines().next().unwrap_or_default())
            });
        }
        return Ok(Routine { code: Code { executable, _constants: lowerer.constants }.into(), sites: lowerer.sites });
    }
    Err(mistake!("the rules would make too much code").at(game.span))
}

impl Lowerer<'_> {
    /// Gives the place where it was.
    fn move_to(&mut self, span: Span) -> Span {
        if let Some((_, place)) = &mut self.ir.place {
            *place = Activity::new(Runner::MachineCode, span).0;
        }
        std::mem::replace(&mut self.span, span)
    }

    fn at<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.move_to(span);
        let result = lower(self);
        self.move_to(outer);
        result
    }

    fn with_scope<T>(&mut self, scope: Scope, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = lower(self);
        self.scope = outer;
        result
    }

    /// Runs `lower` with a new frame of so many locals.
    fn in_frame<T>(&mut self, slots: usize, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let frame = self.env.slots.len();
        self.env.slots.resize(frame + slots, None);
        let result = self.with_scope(Scope { frame, on_break: None, on_continue: None, ..self.scope }, lower)?;
        self.env.slots.truncate(frame);
        Ok(result)
    }

    fn register(&mut self, register: Register) -> Word {
        self.ir.load(Memory::word(RUNTIME, register as usize), Interval::FULL)
    }

    fn set_register(&mut self, register: Register, word: Word) {
        self.ir.store(Memory::word(RUNTIME, register as usize), word);
    }

    fn load(&mut self, address: Word, ty: &Type) -> Val {
        let words =
            ty.ranges().into_iter().enumerate().map(|(at, range)| self.ir.load(Memory::word(address, at), range));
        let words = words.collect();
        self.make(ty.clone(), words)
    }

    fn store(&mut self, address: Word, words: &[Word]) {
        if address == Word::Scratch {
            self.ir.scratch_words = self.ir.scratch_words.max(words.len());
        }
        words.iter().enumerate().for_each(|(at, &word)| self.ir.store(Memory::word(address, at), word));
    }

    /// Lowers the work at one position, and before it resets what that turns out to use. `on_long_work` is lowered
    /// there too if the work is not bounded.
    fn at_position<T>(
        &mut self,
        fuel: i64,
        on_long_work: impl FnOnce(&mut Self) -> Flow<()>,
        lower: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        let before = self.ir.current;
        let body = self.ir.new_block();
        self.ir.jump(body, Vec::new());
        self.ir.current = body;
        let result = lower(self);
        let after = std::mem::replace(&mut self.ir.current, before);
        if self.allocations > 0 {
            let start = self.register(Register::ArenaStart);
            self.set_register(Register::ArenaTop, start);
        }
        if !self.sites.is_empty() {
            self.set_register(Register::Boxes, 0.into());
        }
        if self.uses_fuel || !self.sites.is_empty() {
            self.set_register(Register::Fuel, fuel.into());
            on_long_work(self)?;
        }
        self.ir.current = after;
        result
    }

    /// Gives back what `lower` takes from the arena. Nothing that it makes there may outlive it.
    fn reclaiming(&mut self, lower: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        let allocations = self.allocations;
        let sites = self.sites.len();
        let top = self.register(Register::ArenaTop);
        let boxes = self.register(Register::Boxes);
        lower(self)?;
        if self.allocations > allocations {
            self.set_register(Register::ArenaTop, top);
        }
        if self.sites.len() > sites {
            self.set_register(Register::Boxes, boxes);
        }
        Ok(())
    }
}
