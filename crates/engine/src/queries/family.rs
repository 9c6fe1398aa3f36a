//! Works through many variants on every core, each thread with engines of its own.
//!
//! A thread keeps only what is quick and quiet. A variant that takes long, fails, prints or draws is left to the main
//! engine, which does those in order and with all threads in each. So nothing that a user sees depends on the threads.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hissho_base::{Result, limits, memory, threads};
use hissho_compiler::Family;
use hissho_language::interp::{Heritage, World};
use hissho_language::value::{GameId, Position};
use hissho_rules::Trust;

use crate::console::Mute;
use crate::hints::{HintKind, Ledger};
use crate::planner::arrays;
use crate::{Backend, Engine, Options, hints};

const BYTES_PER_THREAD: usize = 64 << 20;
const HELPER_STACK: usize = 4 << 20;
const FEWEST_MEMBERS: usize = 4;
/// With more points to each, a member's own code repays its compiling.
const MOST_POINTS_SHARED: usize = 50_000;
/// What a point may cost in memory, with room for its array to grow.
const POINT_BYTES: usize = 256;
/// What the interpreter does in about the time that compiling takes.
const NODES_INTERPRETED: u64 = 1_500 * limits::INTERPRETED_NODE as u64;

type Work<'w, T> = &'w (dyn Fn(&Engine, usize) -> Result<T> + Sync);

/// `work` for each index of `members`, which hold a position of each variant where that could be made. `points` is how
/// many positions of each it asks about.
pub fn for_each_member<T: Send + Sync>(
    engine: &Engine,
    members: &[Option<Position>],
    points: usize,
    work: Work<T>,
) -> Result<Vec<T>> {
    memory::ensure(members.len(), 2 * size_of::<OnceLock<T>>())?;
    let answers: Vec<OnceLock<T>> = members.iter().map(|_| OnceLock::new()).collect();
    let threads = engine.options.threads.clamp(1, members.len().max(1)).min(memory::available() / BYTES_PER_THREAD);
    let has_room = threads > 0 && points.saturating_mul(threads * POINT_BYTES) < memory::available();
    if members.len() >= FEWEST_MEMBERS && has_room && engine.budget.is_endless() {
        let job = Job {
            members,
            answers: &answers,
            work,
            next: AtomicUsize::new(0),
            shares_kernels: points <= MOST_POINTS_SHARED,
            heritage: engine.world.heritage(),
            // Without a seed, a draw makes a note.
            options: Options { threads: 1, seed: None, ..engine.options },
            trust: engine.hints.trust(),
            beliefs: Mutex::default(),
        };
        std::thread::scope(|scope| {
            for _ in 1..threads {
                threads::spawn(scope, HELPER_STACK, || memory::with_ample_stack(|| job.serve()));
            }
            job.serve();
        });
        hints::announce(engine, job.beliefs.into_inner().unwrap_or_else(PoisonError::into_inner));
    }
    let finish = |(at, answer): (usize, OnceLock<T>)| answer.into_inner().map_or_else(|| work(engine, at), Ok);
    answers.into_iter().enumerate().map(finish).collect()
}

/// What the threads share.
struct Job<'a, T> {
    members: &'a [Option<Position>],
    answers: &'a [OnceLock<T>],
    work: Work<'a, T>,
    next: AtomicUsize,
    shares_kernels: bool,
    heritage: Heritage,
    options: Options,
    trust: Trust,
    /// The assumptions that answers have rested on.
    beliefs: Mutex<Vec<(GameId, HintKind)>>,
}

impl<T> Job<'_, T> {
    fn serve(&self) {
        let console = Arc::new(Mute::default());
        let new_engine = |backend| Engine {
            hints: Ledger::of_helper(self.trust),
            ..Engine::in_world(World::with(&self.heritage), console.clone(), Options { backend, ..self.options })
        };
        let interpreter = new_engine(Backend::Interpreter);
        let compiler = new_engine(self.options.backend);
        let parts: Vec<_> = self.members.iter().flatten().filter_map(Position::as_single).collect();
        compiler.cache.arrays.give_family(Family::new(&parts).filter(|_| self.shares_kernels));
        loop {
            let at = self.next.fetch_add(1, Relaxed);
            let Some(member) = self.members.get(at) else { break };
            let answer = attempt(&compiler, &interpreter, member.as_ref(), &|engine| (self.work)(engine, at));
            let has_noted = console.take_has_noted();
            match answer {
                Ok(Some(answer)) if !has_noted => _ = self.answers[at].set(answer),
                Ok(_) => {}
                Err(_) => self.next.store(self.members.len(), Relaxed),
            }
        }
        let mut beliefs = self.beliefs.lock().unwrap_or_else(PoisonError::into_inner);
        beliefs.extend([interpreter, compiler].iter().flat_map(|engine| engine.hints.take_announced()));
    }
}

/// First by the interpreter, unless arrays will serve, since a small variant is solved before it would be compiled.
fn attempt<T>(
    compiler: &Engine,
    interpreter: &Engine,
    member: Option<&Position>,
    work: &dyn Fn(&Engine) -> Result<T>,
) -> Result<Option<T>> {
    let part = member.and_then(Position::as_single);
    let has_kernel = part
        .is_some_and(|part| arrays::point_of(compiler, part).is_some() && arrays::family_of(compiler, part).is_some());
    let run = |engine: &Engine, nodes| {
        if let Some(part) = part {
            engine.world.adopt(&part.variant.settings);
        }
        let answer = engine.within(nodes, || work(engine));
        engine.cache.forget();
        engine.chance.take();
        answer
    };
    let is_interpreted = compiler.options.backend == Backend::Auto && !has_kernel;
    if is_interpreted && let Some(answer) = run(interpreter, NODES_INTERPRETED)? {
        return Ok(Some(answer));
    }
    run(compiler, limits::NODES_AT_ONCE)
}
